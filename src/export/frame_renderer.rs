//! Per-thread frame rendering for an export.

use std::ops::Range;
use std::sync::Arc;

use super::display_list_hash::DisplayListHasher;
use super::job::ExportJob;
use crate::base::diagnostic::Result;
use crate::base::ticks::Ticks;
use crate::graphics::display_list::DisplayList;
use crate::render::cpu::{CpuRenderer, PixelRect};
use crate::scene_graph::cache::SceneTreeCache;

pub struct FrameRenderer<'a> {
    job: &'a ExportJob<'a>,
    cache: SceneTreeCache,
    pub cpu: CpuRenderer,
    hasher: DisplayListHasher,
    current: Option<EvaluatedFrame>,
}

struct EvaluatedFrame {
    list: DisplayList,
    valid_times: Range<Ticks>,
    is_drawn: bool,
    hash: Option<u128>,
}

impl<'a> FrameRenderer<'a> {
    pub fn new(job: &'a ExportJob<'a>) -> Self {
        Self::with_size(job, job.width, job.height)
    }

    pub fn with_size(job: &'a ExportJob<'a>, width: u32, height: u32) -> Self {
        Self {
            job,
            cache: SceneTreeCache::default(),
            cpu: CpuRenderer::new(width, height),
            hasher: DisplayListHasher::default(),
            current: None,
        }
    }

    /// Renders the frame at `time` and returns the area that may differ from the previous frame.
    pub fn render(&mut self, time: Ticks) -> Result<Option<PixelRect>> {
        let frame = self.take_frame(time)?;
        let dirty_area = if frame.is_drawn { None } else { self.cpu.draw(&frame.list) };
        self.current = Some(EvaluatedFrame { is_drawn: true, ..frame });
        Ok(dirty_area)
    }

    /// A hash of what the frame at `time` shows. It draws nothing.
    pub fn hash_frame(&mut self, time: Ticks) -> Result<u128> {
        let frame = self.take_frame(time)?;
        let hash = frame.hash.unwrap_or_else(|| self.hasher.hash_list(&frame.list));
        self.current = Some(EvaluatedFrame { hash: Some(hash), ..frame });
        Ok(hash)
    }

    /// The current frame if it is valid at `time`, or else a new one.
    fn take_frame(&mut self, time: Ticks) -> Result<EvaluatedFrame> {
        if let Some(frame) = self.current.take().filter(|it| it.valid_times.contains(&time)) {
            return Ok(frame);
        }
        let frame = self.job.build_frame(&mut self.cache, time)?;
        let valid_times = time..frame.valid_until.max(time + Ticks(1));
        Ok(EvaluatedFrame { list: frame.list, valid_times, is_drawn: false, hash: None })
    }
}

/// Passes each frame to `collect` in order. `encode` must depend only on the pixels, because
/// its result is reused for unchanged frames.
pub fn for_each_frame(
    job: &ExportJob,
    encode: impl Fn(&CpuRenderer) -> Result<Vec<u8>> + Sync,
    mut collect: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let schedule = job.schedule();
    job.workers.run(
        schedule.split_into_batches(1),
        || (FrameRenderer::new(job), Arc::default()),
        |(renderer, bytes), batch| {
            batch
                .map(|frame| {
                    if renderer.render(schedule.time(frame))?.is_some() {
                        *bytes = Arc::new(encode(&renderer.cpu)?);
                    }
                    Ok(Arc::clone(bytes))
                })
                .collect()
        },
        |frames: Vec<Arc<Vec<u8>>>| {
            job.progress.inc(frames.len() as u64);
            frames.iter().try_for_each(|bytes| collect(bytes))
        },
    )
}
