//! Delays a segment's encoding until it is known which rows move.

use std::ops::Range;

use super::segment::{MACROBLOCK_SIDE, Segment, SegmentSettings};
use crate::base::diagnostic::Result;
use crate::export::yuv::{YuvPatch, YuvPlanes};
use crate::fs::segment_cache::Packet;
use crate::render::cpu::PixelRect;

/// The most that is buffered, as a multiple of a frame's area.
const MAX_BUFFERED_FRAMES: u32 = 16;

pub struct LookaheadEncoder {
    settings: SegmentSettings,
    key_frame: Option<YuvPlanes>,
    /// What changes in each later frame.
    patches: Vec<Option<YuvPatch>>,
    buffered_pixel_count: u32,
    /// In macroblocks.
    moving_rows: Option<Range<u32>>,
    /// Set once buffering has been abandoned.
    segment: Option<Segment>,
}

impl LookaheadEncoder {
    pub fn new(settings: SegmentSettings) -> Self {
        let (key_frame, patches, buffered_pixel_count, moving_rows, segment) = Default::default();
        Self { settings, key_frame, patches, buffered_pixel_count, moving_rows, segment }
    }

    pub fn push(&mut self, planes: &YuvPlanes, changed_area: Option<PixelRect>) -> Result<()> {
        if let Some(segment) = &mut self.segment {
            return segment.push(planes, changed_area.is_some());
        }
        if self.key_frame.is_none() {
            self.key_frame = Some(planes.clone());
            return Ok(());
        }
        self.patches.push(changed_area.map(|area| planes.copy_patch(area)));
        let Some(PixelRect { y, width, height, .. }) = changed_area else { return Ok(()) };
        let (start, end) = (y / MACROBLOCK_SIDE, (y + height).div_ceil(MACROBLOCK_SIDE));
        let rows = self.moving_rows.get_or_insert(start..end);
        *rows = rows.start.min(start)..rows.end.max(end);
        self.buffered_pixel_count += width * height;
        let max_pixel_count = MAX_BUFFERED_FRAMES * self.settings.width * self.settings.height;
        if self.buffered_pixel_count > max_pixel_count || self.settings.find_band(rows).is_none() {
            self.moving_rows = None;
            self.segment = Some(self.encode_buffered_frames()?);
        }
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<Packet>> {
        Ok(self.segment.take().map_or_else(|| self.encode_buffered_frames(), Ok)?.packets)
    }

    fn encode_buffered_frames(&mut self) -> Result<Segment> {
        let mut planes = self.key_frame.take().expect("a segment has a frame");
        let mut segment = Segment::new(self.settings, &planes, self.moving_rows.take())?;
        for patch in self.patches.drain(..) {
            patch.iter().for_each(|patch| planes.apply_patch(patch));
            segment.push(&planes, patch.is_some())?;
        }
        Ok(segment)
    }
}
