//! RGBA to YUV 4:2:0 conversion, BT.709 with limited range.
//!
//! Values are rounded to nearest on every CPU. Faster converters are off by one, which is visible
//! when a movie is embedded in a slide of the same colour.

use std::ops::Range;

use vello_common::fearless_simd::{Level, dispatch};

use crate::render::cpu::PixelRect;

/// The red, green and blue coefficients of Y, U and V, in Q15 fixed point.
const WEIGHTS: [[i32; 3]; 3] =
    [[5983, 20127, 2032], [-3298, -11094, 14392], [14392, -13072, -1320]];

/// A YUV frame that is updated incrementally. Both dimensions must be even.
#[derive(Clone)]
pub struct YuvPlanes {
    width: usize,
    planes: [Vec<u8>; 3],
}

/// The samples of a rectangle of a frame.
pub struct YuvPatch {
    area: PixelRect,
    samples: Vec<u8>,
}

impl YuvPlanes {
    pub fn new(width: usize, height: usize) -> Self {
        Self { width, planes: [1, 4, 4].map(|divisor| vec![0; width * height / divisor]) }
    }

    /// Y, U and V.
    pub fn as_slices(&self) -> [&[u8]; 3] {
        self.planes.each_ref().map(Vec::as_slice)
    }

    /// Converts `area` of the full RGBA frame, and returns whether any value changed.
    pub fn update(&mut self, rgba: &[u8], area: PixelRect) -> bool {
        let (columns, width) = (widen_to_even(area.x, area.width), self.width);
        let (mut converted, mut differs) = (vec![0; columns.len() * 3], false);
        let level = Level::try_detect().unwrap_or(Level::baseline());
        for row in widen_to_even(area.y, area.height).step_by(2) {
            let start = row * width + columns.start;
            let rows = [start, start + width].map(|start| &rgba[start * 4..][..columns.len() * 4]);
            let (y, chroma) = converted.split_at_mut(columns.len() * 2);
            let (u, v) = chroma.split_at_mut(columns.len() / 2);
            dispatch!(level, _simd => convert_row_pair(rows, y, u, v));
            let (top, bottom) = y.split_at(columns.len());
            let chroma = row * width / 4 + columns.start / 2;
            let parts =
                [(0, start, top), (0, start + width, bottom), (1, chroma, u), (2, chroma, v)];
            for (plane, start, new) in parts {
                let old = &mut self.planes[plane][start..][..new.len()];
                differs = differs || old != new;
                old.copy_from_slice(new);
            }
        }
        differs
    }

    pub fn copy_patch(&self, area: PixelRect) -> YuvPatch {
        let rows = list_rows(self.width, area).map(|(plane, range)| &self.planes[plane][range]);
        YuvPatch { area, samples: Vec::from_iter(rows).concat() }
    }

    pub fn apply_patch(&mut self, patch: &YuvPatch) {
        let mut samples = &patch.samples[..];
        for (plane, range) in list_rows(self.width, patch.area) {
            let row = samples.split_off(..range.len()).expect("the area is the same");
            self.planes[plane][range].copy_from_slice(row);
        }
    }
}

fn widen_to_even(start: u32, length: u32) -> Range<usize> {
    start as usize / 2 * 2..(start + length).next_multiple_of(2) as usize
}

/// The plane and the sample indices of each row of `area`, in a frame of `width`.
fn list_rows(width: usize, area: PixelRect) -> impl Iterator<Item = (usize, Range<usize>)> {
    let [columns, rows] = [widen_to_even(area.x, area.width), widen_to_even(area.y, area.height)];
    [(0, 1), (1, 2), (2, 2)].into_iter().flat_map(move |(plane, divisor)| {
        let (start, end) = (columns.start / divisor, columns.end / divisor);
        let offsets =
            (rows.start / divisor..rows.end / divisor).map(move |row| row * width / divisor);
        offsets.map(move |offset| (plane, offset + start..offset + end))
    })
}

#[inline(always)]
fn convert_row_pair([top, bottom]: [&[u8]; 2], y: &mut [u8], u: &mut [u8], v: &mut [u8]) {
    let (upper, lower) = y.split_at_mut(y.len() / 2);
    for (y, rgba) in [(upper, top), (lower, bottom)] {
        for (y, &pixel) in y.iter_mut().zip(rgba.as_chunks().0) {
            let pixel = u32::from_le_bytes(pixel);
            *y = weighted_sum(
                WEIGHTS[0],
                [pixel & 0xff, pixel >> 8 & 0xff, pixel >> 16 & 0xff],
                15,
                16,
            );
        }
    }
    let squares = top.as_chunks().0.iter().zip(bottom.as_chunks().0);
    for ((u, v), (&top, &bottom)) in u.iter_mut().zip(v).zip(squares) {
        // Mask alternate bytes, so that each 16-bit lane can hold the sum of four pixels.
        const SPACED: u64 = 0x00ff_00ff_00ff_00ff;
        let (top, bottom) = (u64::from_le_bytes(top), u64::from_le_bytes(bottom));
        let sum = |shift: u32| {
            let columns = (top >> shift & SPACED) + (bottom >> shift & SPACED);
            columns as u32 + (columns >> 32) as u32
        };
        let sums = [sum(0) & 0xffff, sum(8) & 0xffff, sum(0) >> 16];
        (*u, *v) =
            (weighted_sum(WEIGHTS[1], sums, 17, 128), weighted_sum(WEIGHTS[2], sums, 17, 128));
    }
}

#[inline(always)]
fn weighted_sum(weights: [i32; 3], [r, g, b]: [u32; 3], shift: u32, offset: i32) -> u8 {
    let sum = weights[0] * r as i32 + weights[1] * g as i32 + weights[2] * b as i32;
    ((sum + (offset << shift) + (1 << (shift - 1))) >> shift) as u8
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_the_nearest_to_the_standards_formula() {
        for rgb in (0..1u32 << 24).step_by(4999).chain([0xffffff]) {
            let [r, g, b] = [0, 1, 2].map(|at| f64::from(rgb.to_le_bytes()[at]) / 255.0);
            let luma = 0.2126 * r + 0.7152 * g + 0.0722 * b;
            let exact = [
                16.0 + 219.0 * luma,
                128.0 + 224.0 * (b - luma) / 1.8556,
                128.0 + 224.0 * (r - luma) / 1.5748,
            ];
            let mut planes = YuvPlanes::new(2, 2);
            planes.update(
                &rgb.to_le_bytes().repeat(4),
                PixelRect { x: 1, y: 1, width: 1, height: 1 },
            );
            let actual = planes.as_slices();
            assert!(
                (0..3).all(|at| (f64::from(actual[at][0]) - exact[at]).abs() < 0.51),
                "{rgb:x}"
            );
        }
    }
}
