//! VP9 encoding with libvpx, through an installed ffmpeg, and the IVF container.

use std::ops::RangeInclusive;

use super::ffmpeg::{Ffmpeg, WriteInput};
use super::frame_rate::FrameRate;
use super::segments::{SegmentFrames, VideoEncoder, encode_segments};
use super::settings::Quality;
use crate::base::diagnostic::Result;
use crate::fs::segment_cache::Packet;

const FILE_HEADER_BYTES: usize = 32;
/// A frame's size in 4 bytes, and its timestamp in 8.
const FRAME_HEADER_BYTES: usize = 12;

/// ffmpeg's output options for the codec.
pub fn format_options(quality: Quality) -> String {
    let crf = match quality {
        Quality::Draft => 38,
        Quality::Good => 20,
        Quality::Best => 12,
    };
    format!(
        "-c:v libvpx-vp9 -b:v 0 -crf {crf} -deadline realtime -cpu-used 7 -row-mt 1 -threads 4 \
         -tune-content screen"
    )
}

pub struct Vp9<'a> {
    ffmpeg: &'a Ffmpeg<'a>,
    options: String,
    fingerprint: u128,
}

impl<'a> Vp9<'a> {
    /// Fails if ffmpeg or libvpx is missing.
    pub fn new(ffmpeg: &'a Ffmpeg<'a>) -> Result<Self> {
        let options = format!("{} -g 600 -f ivf", format_options(ffmpeg.job.settings.quality));
        let fingerprint = ffmpeg.fingerprint_encoder("libvpx", &options)?;
        Ok(Self { ffmpeg, options, fingerprint })
    }

    /// Writes all frames of the job as an IVF stream.
    pub fn write_ivf(&self, write_input: WriteInput) -> Result<()> {
        let job = self.ffmpeg.job;
        let sizes = [0, FILE_HEADER_BYTES as u16].map(u16::to_le_bytes);
        let sides = [job.width as u16, job.height as u16].map(u16::to_le_bytes);
        let frame_count = job.rate.count(job.duration()) as u32;
        let timing = [job.rate.frames, FrameRate::SECONDS, frame_count, 0].map(u32::to_le_bytes);
        let header: [&[u8]; _] =
            [b"DKIF", sizes.as_flattened(), b"VP90", sides.as_flattened(), timing.as_flattened()];
        write_input(&header.concat())?;
        let mut timestamp = 0u64;
        encode_segments(job, self, |packet| {
            let size = (packet.len() as u32).to_le_bytes();
            write_input(&[&size[..], &timestamp.to_le_bytes(), &packet].concat())?;
            timestamp += 1;
            Ok(())
        })
    }
}

impl VideoEncoder for Vp9<'_> {
    const MOVING_FRAME_COUNTS: RangeInclusive<usize> = 240..=240;

    fn get_fingerprint(&self) -> u128 {
        self.fingerprint
    }

    fn encode_segment(&self, frames: &mut SegmentFrames) -> Result<Vec<Packet>> {
        let stream = self.ffmpeg.encode_frames(&self.options, frames)?;
        let mut rest = stream.get(FILE_HEADER_BYTES..).unwrap_or_default();
        let packets = Vec::from_iter(std::iter::from_fn(|| {
            let size = u32::from_le_bytes(*rest.first_chunk()?) as usize;
            Some(rest.split_off(..FRAME_HEADER_BYTES + size)?[FRAME_HEADER_BYTES..].to_vec())
        }));
        self.ffmpeg.check_frame_count(packets.len(), frames)?;
        Ok(packets)
    }
}
