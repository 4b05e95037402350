//! H.264 encoding with OpenH264.

mod level;
mod library;
mod lookahead;
mod segment;
mod slices;
pub mod units;

use std::ops::RangeInclusive;

pub use level::raise_level;
use lookahead::LookaheadEncoder;
use segment::{MACROBLOCK_SIDE, SegmentSettings};

use super::job::ExportJob;
use super::segments::{SegmentFrames, VideoEncoder};
use super::settings::Quality;
use crate::base::diagnostic::Result;
use crate::fs::segment_cache::Packet;

/// The most macroblocks in a frame, and along a side, at OpenH264's highest level, 5.2.
const MAX_MACROBLOCKS: u32 = 36_864;
const MAX_SIDE_MACROBLOCKS: u32 = 543;

/// The largest quantiser that allows a retry, since H.264's maximum is 51.
const MAX_RETRY_QUANTISER: u8 = 40;

pub fn can_encode(width: u32, height: u32) -> bool {
    let [columns, rows] = [width, height].map(|side| side.div_ceil(MACROBLOCK_SIDE));
    columns * rows <= MAX_MACROBLOCKS && columns.max(rows) <= MAX_SIDE_MACROBLOCKS
}

pub struct OpenH264(SegmentSettings);

impl OpenH264 {
    pub fn new(job: &ExportJob) -> Self {
        let quantiser = match job.settings.quality {
            Quality::Draft => 32,
            Quality::Good => 25,
            Quality::Best => 18,
        };
        Self(SegmentSettings { width: job.width, height: job.height, rate: job.rate, quantiser })
    }
}

impl VideoEncoder for OpenH264 {
    const MOVING_FRAME_COUNTS: RangeInclusive<usize> = 30..=240;

    fn get_fingerprint(&self) -> u128 {
        self.0.quantiser.into()
    }

    fn encode_segment(&self, frames: &mut SegmentFrames) -> Result<Vec<Packet>> {
        let mut settings = self.0;
        loop {
            let (mut encoder, mut has_encoder_failed) = (LookaheadEncoder::new(settings), false);
            let result = frames.for_each(|planes, changed_area| {
                encoder.push(planes, changed_area).inspect_err(|_| has_encoder_failed = true)
            });
            let result =
                result.and_then(|()| encoder.finish().inspect_err(|_| has_encoder_failed = true));
            // OpenH264 fails on a frame larger than one byte per pixel, which noise can be.
            if !has_encoder_failed || settings.quantiser > MAX_RETRY_QUANTISER {
                return result;
            }
            settings.quantiser += 6;
        }
    }
}
