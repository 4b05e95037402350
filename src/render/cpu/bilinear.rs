//! Samples a photo's shared bitmap, without the copy that vello's sampler needs.
//!
//! Positions are fixed-point and linear in the device pixel, so the area does not affect a pixel.

use kurbo::Affine;
use prefetch_index::prefetch_index;

use super::area::Area;
use super::surface::{Surface, coverage_to_weight, scale};
use crate::graphics::bitmap::Bitmap;

const FRACTION_BITS: u32 = 32;
const ONE: i64 = 1 << FRACTION_BITS;
/// Texels per pixel. A mip level that is minified further covers no visible part of a pixel.
const MAX_GRADIENT: f64 = 16_384.0;
/// How many device rows ahead texels are prefetched.
const PREFETCH_ROWS: i64 = 4;

/// One texel coordinate, as a function of the device pixel.
struct TexelAxis {
    origin: i64,
    x_step: i64,
    y_step: i64,
    /// The bitmap's extent.
    length: i64,
    /// Half a pixel: the distance from an edge at which coverage is 0 or 1.
    margin: i64,
}

impl TexelAxis {
    fn new(x_step: f64, y_step: f64, offset: f64, length: u32) -> Option<Self> {
        let gradient = (x_step * x_step + y_step * y_step).sqrt();
        let to_fixed = |value: f64| (value * ONE as f64).round() as i64;
        (gradient <= MAX_GRADIENT && offset.abs() < 1e9).then(|| Self {
            origin: to_fixed(offset + (x_step + y_step) / 2.0),
            x_step: to_fixed(x_step),
            y_step: to_fixed(y_step),
            length: i64::from(length) * ONE,
            margin: to_fixed(gradient / 2.0).max(1),
        })
    }

    fn position_at(&self, x: i32, y: i32) -> i64 {
        self.origin + self.x_step * i64::from(x) + self.y_step * i64::from(y)
    }

    /// The positions with full coverage and with a texel on each side.
    fn interior(&self) -> std::ops::Range<i64> {
        let inset = self.margin.max(ONE / 2);
        inset..self.length - inset
    }

    fn is_outside(&self, position: i64) -> bool {
        position <= -self.margin || position >= self.length + self.margin
    }

    fn coverage_at(&self, position: i64) -> f32 {
        let overlap = (position + self.margin).min(self.length) - (position - self.margin).max(0);
        overlap as f32 / (2 * self.margin) as f32
    }

    /// The two nearest texels, and the weight of the second.
    fn clamped_texels(&self, position: i64) -> (usize, usize, u64) {
        let (index, weight) = split_position(position.clamp(ONE / 2, self.length - ONE / 2));
        (index, index + usize::from(weight > 0), weight)
    }
}

/// The texel whose centre precedes `position`, and the weight of the next one out of 256.
#[inline(always)]
fn split_position(position: i64) -> (usize, u64) {
    let position = position - ONE / 2;
    ((position >> FRACTION_BITS) as usize, (position >> (FRACTION_BITS - 8)) as u64 & 0xff)
}

/// Interpolates the top left, top right, bottom left and bottom right texels in 16-bit lanes.
#[inline(always)]
fn interpolate(texels: [[u8; 4]; 4], x_weight: u64, y_weight: u64) -> u32 {
    const LANES: u64 = 0x00ff_00ff_00ff_00ff;
    const HALVES: u64 = 0x0080_0080_0080_0080;
    let spread = |texel| {
        let packed = u64::from(u32::from_ne_bytes(texel));
        (packed | packed << 24) & LANES
    };
    let lerp = |a: u64, b: u64, weight| ((a * (256 - weight) + b * weight + HALVES) >> 8) & LANES;
    let top = lerp(spread(texels[0]), spread(texels[1]), x_weight);
    let bottom = lerp(spread(texels[2]), spread(texels[3]), x_weight);
    let lanes = lerp(top, bottom, y_weight);
    (lanes | lanes >> 24) as u32
}

/// The pixels in `area`, where `transform` maps `bitmap` centred on the origin with y up.
pub fn sample_bitmap(bitmap: &Bitmap, transform: Affine, area: Area) -> Option<Surface> {
    let to_device = transform * Affine::FLIP_Y.pre_translate(-bitmap.rect().center().to_vec2());
    let [a, b, c, d, e, f] = to_device.inverse().as_coeffs();
    let horizontal = TexelAxis::new(a, c, e, bitmap.width)?;
    let vertical = TexelAxis::new(b, d, f, bitmap.height)?;
    let (interior_u, interior_v) = (horizontal.interior(), vertical.interior());
    let (texels, stride) = (bitmap.pixels.as_chunks::<4>().0, bitmap.width as usize);
    // A rotated row crosses the bitmap's rows, which the hardware prefetcher cannot follow.
    let lookahead = |axis: &TexelAxis| ((axis.y_step * PREFETCH_ROWS) >> FRACTION_BITS) as isize;
    let prefetch_offset = lookahead(&vertical) * stride as isize + lookahead(&horizontal);
    let mut surface = Surface::transparent(area);
    for y in area.y0..area.y1 {
        let (mut u, mut v) = (horizontal.position_at(area.x0, y), vertical.position_at(area.x0, y));
        for pixel in surface.row(area, y) {
            if interior_u.contains(&u) && interior_v.contains(&v) {
                let ((column, x_weight), (row, y_weight)) = (split_position(u), split_position(v));
                let index = row * stride + column;
                prefetch_index(texels, index.wrapping_add_signed(prefetch_offset));
                let block = &texels[index..][..stride + 2];
                let corners = [block[0], block[1], block[stride], block[stride + 1]];
                *pixel = interpolate(corners, x_weight, y_weight);
            } else if !horizontal.is_outside(u) && !vertical.is_outside(v) {
                let (left, right, x_weight) = horizontal.clamped_texels(u);
                let (top, bottom, y_weight) = vertical.clamped_texels(v);
                let corners = [(left, top), (right, top), (left, bottom), (right, bottom)]
                    .map(|(column, row)| texels[row * stride + column]);
                let coverage = horizontal.coverage_at(u) * vertical.coverage_at(v);
                *pixel =
                    scale(interpolate(corners, x_weight, y_weight), coverage_to_weight(coverage));
            }
            (u, v) = (u + horizontal.x_step, v + vertical.x_step);
        }
    }
    Some(surface)
}
