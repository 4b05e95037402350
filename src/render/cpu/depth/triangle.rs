//! Scan conversion of a triangle. Two triangles compute a shared edge alike, so each sample on it
//! belongs to exactly one of them.

use std::ops::Range;

use glam::{Vec2, Vec3};
use vello_common::fearless_simd::prelude::*;

use crate::render::cpu::surface::{max, min};

/// In pixels: how far rounding can move an edge out of the bounds of its corners.
const ROUNDING_MARGIN: f32 = 0.01;

#[derive(Clone, Copy)]
pub struct Edges {
    /// From the top down.
    corners: [Vec2; 3],
    /// The change of x along y of the long edge, the upper edge and the lower edge.
    slopes: [f32; 3],
}

/// The index of the first of `count` pixels from `origin` whose centre is past `coordinate`.
#[inline(always)]
fn find_next_pixel(coordinate: f32, origin: f32, count: usize) -> usize {
    min(max(coordinate - origin + 0.5, 0.0), count as f32) as i32 as usize
}

impl Edges {
    #[inline(always)]
    pub fn new([a, b, c]: [Vec3; 3]) -> Self {
        let sort = |a: Vec2, b: Vec2| if a.y <= b.y { (a, b) } else { (b, a) };
        let (a, b) = sort(a.truncate(), b.truncate());
        let (b, bottom) = sort(b, c.truncate());
        let (top, middle) = sort(a, b);
        let slope = |from: Vec2, to: Vec2| {
            if to.y > from.y { (to.x - from.x) / (to.y - from.y) } else { 0.0 }
        };
        Self {
            corners: [top, middle, bottom],
            slopes: [slope(top, bottom), slope(top, middle), slope(middle, bottom)],
        }
    }

    /// The x of its two edges at `y`, in any order.
    #[inline(always)]
    fn intersect_row(&self, y: f32) -> (f32, f32) {
        let [top, middle, _] = self.corners;
        let upper = top.x + (y - top.y) * self.slopes[1];
        let lower = middle.x + (y - middle.y) * self.slopes[2];
        (top.x + (y - top.y) * self.slopes[0], if y <= middle.y { upper } else { lower })
    }

    #[inline(always)]
    pub fn contains_points<S: Simd, V: SimdFloat<S, Element = f32>>(
        &self,
        xs: V,
        ys: V,
    ) -> V::Mask {
        let [top, middle, bottom] = self.corners;
        let long = (ys - top.y) * self.slopes[0] + top.x;
        let upper = (ys - top.y) * self.slopes[1] + top.x;
        let short = ys.simd_le(middle.y).select(upper, (ys - middle.y) * self.slopes[2] + middle.x);
        ys.simd_gt(top.y) & ys.simd_le(bottom.y) & (xs.simd_gt(long) ^ xs.simd_gt(short))
    }

    /// The rows of a grid of pixels at `origin` whose centres it spans.
    #[inline(always)]
    pub fn find_rows(&self, origin: Vec2, row_count: usize) -> Range<usize> {
        find_next_pixel(self.corners[0].y, origin.y, row_count)
            ..find_next_pixel(self.corners[2].y, origin.y, row_count)
    }

    /// The columns of `row` whose centres it covers.
    #[inline(always)]
    pub fn find_columns(&self, origin: Vec2, row: usize, column_count: usize) -> Range<usize> {
        let (long, short) = self.intersect_row(origin.y + row as i32 as f32 + 0.5);
        find_next_pixel(min(long, short), origin.x, column_count)
            ..find_next_pixel(max(long, short), origin.x, column_count)
    }

    /// The columns of `row` of which it covers any part.
    pub fn find_touched_columns(
        &self,
        origin: Vec2,
        row: usize,
        column_count: usize,
    ) -> Range<usize> {
        let ([top, middle, bottom], y) = (self.corners, origin.y + row as f32);
        let [(a, b), (c, d)] =
            [y, y + 1.0].map(|y| self.intersect_row(min(max(y, top.y), bottom.y)));
        let corner = if (y..=y + 1.0).contains(&middle.y) { middle.x } else { a };
        let xs = [a, b, c, d];
        find_next_pixel(xs.into_iter().fold(corner, min) - 0.5, origin.x, column_count)
            ..find_next_pixel(xs.into_iter().fold(corner, max) + 0.5, origin.x, column_count)
    }

    /// The columns and the rows of a grid of pixels at `origin` whose centres are within `margin` of
    /// its bounds.
    #[inline(always)]
    pub fn find_bounds(&self, origin: Vec2, size: [usize; 2], margin: f32) -> [Range<usize>; 2] {
        let [a, b, c] = self.corners;
        let (low, high) = (
            a.min(b).min(c) - margin - ROUNDING_MARGIN,
            a.max(b).max(c) + margin + ROUNDING_MARGIN,
        );
        [
            find_next_pixel(low.x, origin.x, size[0])..find_next_pixel(high.x, origin.x, size[0]),
            find_next_pixel(low.y, origin.y, size[1])..find_next_pixel(high.y, origin.y, size[1]),
        ]
    }
}
