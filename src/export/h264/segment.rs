//! Encodes one segment, and passes to OpenH264 only the frames and the rows that change.
//!
//! OpenH264 spends as long on a static macroblock as on most moving ones. So it sees a band around
//! the moving rows as a picture of its own. The slice of those rows is moved into the full frame,
//! and all other macroblocks are written directly as skip slices of a few bytes.

use std::ops::Range;

use super::library::{RawEncoder, encoder_error};
use super::slices::{self, SlicePosition};
use super::units::join_units;
use crate::base::diagnostic::Result;
use crate::export::frame_rate::FrameRate;
use crate::export::yuv::YuvPlanes;
use crate::fs::segment_cache::Packet;

pub const MACROBLOCK_SIDE: u32 = 16;
/// Subtracted from the quantiser for key frames and for the first frame after motion stops.
const STILL_QUANTISER_OFFSET: u8 = 6;
/// The most that is added to the quantiser while frames exceed one bit per `PIXELS_PER_BIT`.
const MAX_MOTION_QUANTISER_OFFSET: u8 = 4;
const PIXELS_PER_BIT: usize = 3;
/// The static macroblock rows on each side of the moving ones. OpenH264's motion vectors reach 64
/// pixels and its interpolation 4 more, so no prediction leaves the band. The margins' own slices
/// are discarded, which loses only refinements of the key frame's quantisation.
const MARGIN_ROWS: u32 = 5;
/// OpenH264 makes one slice of a picture with at most this many macroblocks.
const MAX_UNSLICED_MACROBLOCKS: u32 = 48;

#[derive(Clone, Copy)]
pub struct SegmentSettings {
    pub width: u32,
    pub height: u32,
    pub rate: FrameRate,
    pub quantiser: u8,
}

impl SegmentSettings {
    /// The macroblock rows to encode if `moving_rows` change, unless they would save too little.
    pub fn find_band(&self, moving_rows: &Range<u32>) -> Option<Range<u32>> {
        let (column_count, row_count) = self.count_macroblocks();
        let start = moving_rows.start.saturating_sub(MARGIN_ROWS);
        let end = row_count.min(moving_rows.end + MARGIN_ROWS);
        let is_sliceable = (end - start) * column_count > MAX_UNSLICED_MACROBLOCKS;
        (is_sliceable && 5 * (end - start) <= 4 * row_count).then_some(start..end)
    }

    /// The numbers of columns and rows.
    fn count_macroblocks(&self) -> (u32, u32) {
        (self.width.div_ceil(MACROBLOCK_SIDE), self.height.div_ceil(MACROBLOCK_SIDE))
    }

    /// An encoder of the macroblock `rows`, of which `moving_rows` are one slice.
    fn create_encoder(&self, rows: &Range<u32>, moving_rows: &Range<u32>) -> Result<RawEncoder> {
        let bounds = [rows.start, moving_rows.start, moving_rows.end, rows.end];
        let sizes =
            bounds.array_windows().map(|[start, end]| (end - start) * self.count_macroblocks().0);
        let pixel_rows = rows.start * MACROBLOCK_SIDE..self.height.min(rows.end * MACROBLOCK_SIDE);
        RawEncoder::new(
            self.width,
            pixel_rows,
            self.rate,
            &Vec::from_iter(sizes.filter(|&it| it > 0)),
        )
    }
}

/// One key frame and fewer than 32,768 following frames.
pub struct Segment {
    library: RawEncoder,
    quantiser: u8,
    macroblock_count: u32,
    /// The macroblocks that can change, in the full frame.
    moving: Range<u32>,
    /// The number of macroblocks before those in OpenH264's picture.
    margin_count: u32,
    motion_offset: u8,
    /// Whether the previous frame was encoded with the motion quantiser.
    was_moving: bool,
    frame_count: u16,
    /// The number of P frames that OpenH264 has encoded, which excludes skipped frames.
    p_frame_count: u16,
    /// The parameter sets, and then each frame.
    pub packets: Vec<Packet>,
}

impl Segment {
    /// Encodes the key frame. If `moving_rows` is given, no other macroblock row may change later.
    pub fn new(
        settings: SegmentSettings,
        key_frame: &YuvPlanes,
        moving_rows: Option<Range<u32>>,
    ) -> Result<Self> {
        let (column_count, row_count) = settings.count_macroblocks();
        let band = moving_rows.and_then(|rows| Some((settings.find_band(&rows)?, rows)));
        let (rows, moving_rows) = band.unwrap_or((0..row_count, 0..row_count));
        let key_quantiser = settings.quantiser - STILL_QUANTISER_OFFSET;
        let mut library = settings.create_encoder(&(0..row_count), &moving_rows)?;
        let units = library.encode(key_frame, key_quantiser)?;
        if rows != (0..row_count) {
            // A key frame's slices are independent, so the moving rows get the same samples again.
            drop(library);
            library = settings.create_encoder(&rows, &moving_rows)?;
            library.encode(key_frame, key_quantiser)?;
        }
        let (parameter_sets, slices) = units.split_at(2);
        Ok(Self {
            library,
            quantiser: settings.quantiser,
            macroblock_count: column_count * row_count,
            moving: moving_rows.start * column_count..moving_rows.end * column_count,
            margin_count: (moving_rows.start - rows.start) * column_count,
            motion_offset: 0,
            was_moving: false,
            frame_count: 1,
            p_frame_count: 0,
            packets: parameter_sets.chunks(1).chain([slices]).map(join_units).collect(),
        })
    }

    pub fn push(&mut self, planes: &YuvPlanes, has_changed: bool) -> Result<()> {
        let packet = if has_changed {
            let packet = self.encode_p_frame(planes, self.quantiser + self.motion_offset)?;
            let pixel_count = (self.macroblock_count * MACROBLOCK_SIDE.pow(2)) as usize;
            self.motion_offset = if 8 * packet.len() * PIXELS_PER_BIT > pixel_count {
                (self.motion_offset + 2).min(MAX_MOTION_QUANTISER_OFFSET)
            } else {
                self.motion_offset.saturating_sub(1)
            };
            packet
        } else if self.was_moving {
            // Motion has stopped, so re-encode the frame once at the finer quantiser.
            self.encode_p_frame(planes, self.quantiser - STILL_QUANTISER_OFFSET)?
        } else {
            join_units(&[slices::create_skip_slice(self.frame_count, 0..self.macroblock_count)])
        };
        self.packets.push(packet);
        self.was_moving = has_changed;
        self.frame_count += 1;
        Ok(())
    }

    fn encode_p_frame(&mut self, planes: &YuvPlanes, quantiser: u8) -> Result<Packet> {
        let units = self.library.encode(planes, quantiser)?;
        self.p_frame_count += 1;
        let old =
            SlicePosition { frame_number: self.p_frame_count, first_macroblock: self.margin_count };
        let new =
            SlicePosition { frame_number: self.frame_count, first_macroblock: self.moving.start };
        let slice = units.get(usize::from(self.margin_count > 0));
        let slice = slice
            .and_then(|slice| slices::move_slice(slice, old, new))
            .ok_or_else(|| encoder_error("its slice header has an unexpected layout"))?;
        let [before, after] = [0..self.moving.start, self.moving.end..self.macroblock_count]
            .map(|it| (!it.is_empty()).then(|| slices::create_skip_slice(self.frame_count, it)));
        Ok(join_units(&Vec::from_iter([before, Some(slice), after].into_iter().flatten())))
    }
}
