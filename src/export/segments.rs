//! Encodes a movie as independent segments, in parallel and through the segment cache.

use std::ops::RangeInclusive;

use xxhash_rust::xxh3::Xxh3Default;

use super::frame_renderer::FrameRenderer;
use super::job::ExportJob;
use super::schedule::SegmentPlan;
use super::yuv::YuvPlanes;
use crate::base::diagnostic::Result;
use crate::fs::segment_cache::{Packet, SegmentCache};
use crate::render::cpu::PixelRect;

pub trait VideoEncoder: Sync {
    /// The least and the most moving frames in a segment, unless its scene or 10 seconds end it.
    const MOVING_FRAME_COUNTS: RangeInclusive<usize>;

    /// Identifies the encoder and its settings, apart from the size and the frame rate.
    fn get_fingerprint(&self) -> u128;

    /// Returns any headers, and then one packet for each frame, in display order and starting with
    /// a key frame. The result must depend only on the frames' pixels.
    fn encode_segment(&self, frames: &mut SegmentFrames) -> Result<Vec<Packet>>;
}

/// Passes the packets of all segments to `collect` in order.
pub fn encode_segments<Encoder: VideoEncoder>(
    job: &ExportJob,
    encoder: &Encoder,
    mut collect: impl FnMut(Packet) -> Result<()>,
) -> Result<()> {
    let schedule = job.schedule();
    job.workers.run(
        schedule.split_into_segments(Encoder::MOVING_FRAME_COUNTS),
        || (FrameRenderer::new(job), YuvPlanes::new(job.width as usize, job.height as usize)),
        |(renderer, planes), plan| {
            let (hashes, reported_count) = (Vec::new(), 0);
            let mut frames = SegmentFrames { job, plan, renderer, planes, hashes, reported_count };
            let mut packets = match &job.cache {
                Some(cache) => load_or_encode(cache, encoder, &mut frames)?,
                None => encoder.encode_segment(&mut frames)?,
            };
            let SegmentPlan { times, kept_count } = &frames.plan;
            packets.truncate(packets.len() - (times.len() - kept_count));
            job.progress.inc((kept_count - frames.reported_count) as u64);
            Ok(packets)
        },
        |packets| packets.into_iter().try_for_each(&mut collect),
    )
}

/// Evaluating a frame can cost as much as drawing it. So an empty marker entry records each cached
/// segment's first frame, and a segment without a marker is hashed while it is drawn.
fn load_or_encode(
    cache: &SegmentCache,
    encoder: &impl VideoEncoder,
    frames: &mut SegmentFrames,
) -> Result<Vec<Packet>> {
    let ExportJob { width, height, rate, .. } = *frames.job;
    let frame_count = frames.plan.times.len() as u32;
    let compute_key = |kind: &str, hashes: &[u128]| {
        let mut hasher = Xxh3Default::new();
        hasher.update(kind.as_bytes());
        hasher.update(&encoder.get_fingerprint().to_le_bytes());
        hasher.update(bytemuck::bytes_of(&[width, height, rate.frames, frame_count]));
        hasher.update(bytemuck::cast_slice(hashes));
        hasher.digest128()
    };
    let marker_key = compute_key("marker", &[frames.renderer.hash_frame(frames.plan.times[0])?]);
    let has_marker = cache.load(marker_key).is_some();
    if has_marker {
        let hashes = frames.plan.times.iter().map(|&time| frames.renderer.hash_frame(time));
        let key = compute_key("video", &hashes.collect::<Result<Vec<_>>>()?);
        if let Some(packets) = cache.load(key) {
            return Ok(packets);
        }
    }
    let packets = encoder.encode_segment(frames)?;
    // These hashes are of what was drawn, even if a file has changed since the lookup.
    cache.store(compute_key("video", &frames.hashes), &packets);
    if !has_marker {
        cache.store(marker_key, &[]);
    }
    Ok(packets)
}

/// The frames of one segment, for an encoder to read.
pub struct SegmentFrames<'a, 'job> {
    job: &'job ExportJob<'job>,
    plan: SegmentPlan,
    renderer: &'a mut FrameRenderer<'job>,
    planes: &'a mut YuvPlanes,
    /// The hash of each frame that has been drawn, if the job has a cache.
    hashes: Vec<u128>,
    /// The number of frames that the progress bar has counted.
    reported_count: usize,
}

impl SegmentFrames<'_, '_> {
    pub fn count(&self) -> usize {
        self.plan.times.len()
    }

    /// Passes each frame to `consume`, with the area in which it differs from the previous one.
    /// That is arbitrary for the first frame. Each call starts again at the first frame.
    pub fn for_each(
        &mut self,
        mut consume: impl FnMut(&YuvPlanes, Option<PixelRect>) -> Result<()>,
    ) -> Result<()> {
        self.hashes.clear();
        for (index, &time) in self.plan.times.iter().enumerate() {
            let dirty_area = self.renderer.render(time)?;
            if self.job.cache.is_some() {
                self.hashes.push(self.renderer.hash_frame(time)?);
            }
            let pixels = self.renderer.cpu.pixels();
            let changed_area = dirty_area.filter(|&area| self.planes.update(pixels, area));
            consume(self.planes, changed_area)?;
            if (self.reported_count..self.plan.kept_count).contains(&index) {
                self.reported_count += 1;
                self.job.progress.inc(1);
            }
        }
        Ok(())
    }
}
