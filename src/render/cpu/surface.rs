//! Blending premultiplied pixels, a chunk at a time so that the compiler uses vector instructions.
//!
//! Everything here is inlined into one function for each instruction set.

use super::area::Area;
use super::coverage::Coverage;
use super::gaussian::apply_gaussian;
use crate::base::colour::Colour;

pub const LANES: usize = 8;
/// From `LANES - n` on, this masks the first `n` lanes.
static MASKS: [[u32; LANES]; 2] = [[u32::MAX; LANES], [0; LANES]];
pub type Chunk = [u32; LANES];

/// The weight that leaves a pixel as it is.
pub const FULL_WEIGHT: u32 = 256;

/// Premultiplied, with red in the low byte.
pub fn pack_colour(colour: Colour) -> u32 {
    colour.to_srgb().premultiply().to_rgba8().to_u32()
}

pub fn opacity_to_weight(opacity: f32) -> u32 {
    (opacity.clamp(0.0, 1.0) * FULL_WEIGHT as f32 + 0.5) as u32
}

/// Masks two channels, which are then multiplied at once, and rounds their products.
const PAIR: u32 = 0x00ff_00ff;
const HALVES: u32 = 0x0080_0080;

#[inline(always)]
pub fn scale(pixel: u32, weight: u32) -> u32 {
    ((((pixel & PAIR) * weight + HALVES) >> 8) & PAIR)
        | ((((pixel >> 8) & PAIR) * weight + HALVES) & !PAIR)
}

/// The pixel that is `weight` of the way from `from` to `to`.
#[inline(always)]
pub fn lerp(from: u32, to: u32, weight: u32) -> u32 {
    let mix =
        |from: u32, to: u32| (from & PAIR) * (FULL_WEIGHT - weight) + (to & PAIR) * weight + HALVES;
    ((mix(from, to) >> 8) & PAIR) | (mix(from >> 8, to >> 8) & !PAIR)
}

#[inline(always)]
fn alpha_weight(alpha: u32) -> u32 {
    alpha + (alpha >> 7)
}

#[inline(always)]
pub fn over(top: u32, bottom: u32) -> u32 {
    top + scale(bottom, FULL_WEIGHT - alpha_weight(top >> 24))
}

/// The weight of a pixel that is covered to `depth`.
#[inline(always)]
pub fn coverage_to_weight(depth: f32) -> u32 {
    // Adding 2²³ leaves the rounded number in the low bits; a cast would not become one instruction.
    (min(max(depth, 0.0), 1.0) * FULL_WEIGHT as f32 + 8_388_608.0).to_bits() & 0x1ff
}

// Unlike the methods of `f32`, these are one instruction each.
#[inline(always)]
pub fn max(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub fn min(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// A chunk of `$value`, for each `$lane`.
macro_rules! lanes {
    ($lane:ident => $value:expr) => {{
        let mut chunk = [Default::default(); $crate::render::cpu::surface::LANES];
        let mut $lane = 0;
        while $lane < chunk.len() {
            chunk[$lane] = $value;
            $lane += 1;
        }
        chunk
    }};
}
pub(super) use lanes;

#[inline(always)]
fn chunk_at(values: &[u32], index: usize) -> Chunk {
    *values[index..].first_chunk().expect("buffers are padded by a chunk")
}

/// Pixels that cover `area`. Each row is padded by a chunk.
#[derive(Default)]
pub struct Surface {
    pub area: Area,
    pixels: Vec<u32>,
}

impl Surface {
    pub fn transparent(area: Area) -> Self {
        Self { area, pixels: vec![0; (area.width() + LANES) * area.height()] }
    }

    /// Writes `chunk` at `column` and `row`, relative to the origin of `area`.
    #[inline(always)]
    pub fn set_chunk(&mut self, column: usize, row: usize, chunk: Chunk) {
        let index = row * self.stride() + column;
        self.pixels[index..index + LANES].copy_from_slice(&chunk);
    }

    /// Resizes the surface to `area` and fills it with `colour`.
    pub fn reset(&mut self, area: Area, colour: u32) {
        self.area = area;
        let length = self.stride() * area.height();
        if self.pixels.len() < length {
            self.pixels = vec![0; length];
        }
        self.fill(area, colour);
    }

    pub fn byte_size(&self) -> usize {
        size_of_val(&*self.pixels)
    }

    #[inline(always)]
    fn stride(&self) -> usize {
        self.area.width() + LANES
    }

    #[inline(always)]
    fn index(&self, x: i32, y: i32) -> usize {
        (y - self.area.y0) as usize * self.stride() + (x - self.area.x0) as usize
    }

    #[inline(always)]
    pub fn row(&mut self, area: Area, y: i32) -> &mut [u32] {
        let start = self.index(area.x0, y);
        &mut self.pixels[start..start + area.width()]
    }

    pub fn get_row(&self, y: i32) -> &[u32] {
        &self.pixels[self.index(self.area.x0, y)..][..self.area.width()]
    }

    /// The padding must be transparent, and `std_deviation` at most a third of its width.
    pub fn blur(&mut self, std_deviation: f64) {
        let stride = self.stride();
        apply_gaussian(&mut self.pixels, stride, std_deviation);
    }

    pub fn map_pixels(&mut self, map: impl Fn(u32) -> u32) {
        self.pixels.iter_mut().for_each(|pixel| *pixel = map(*pixel));
    }

    #[inline(always)]
    fn fill(&mut self, area: Area, colour: u32) {
        if area.is_empty() {
            return;
        }
        self.row(area, area.y0).fill(colour);
        let first = self.index(area.x0, area.y0);
        for y in area.y0 + 1..area.y1 {
            let start = self.index(area.x0, y);
            self.pixels.copy_within(first..first + area.width(), start);
        }
    }

    /// Composites `source(x, y)`, the chunk that starts at that pixel, over `area`.
    #[inline(always)]
    pub fn blend(&mut self, area: Area, source: impl Fn(i32, i32) -> Chunk) {
        let width = area.width();
        for y in area.y0..area.y1 {
            let start = self.index(area.x0, y);
            let row = &mut self.pixels[start..start + width.next_multiple_of(LANES)];
            let mut done = 0;
            for chunk in row.as_chunks_mut::<LANES>().0 {
                let (top, bottom) = (source(area.x0 + done as i32, y), *chunk);
                let mask = chunk_at(MASKS.as_flattened(), (done + LANES).saturating_sub(width));
                *chunk = lanes!(lane => over(top[lane] & mask[lane], bottom[lane]));
                done += LANES;
            }
        }
    }

    /// Paints `colour` through `coverage`, whose origin is at `offset`.
    #[inline(always)]
    pub fn fill_mask(&mut self, area: Area, coverage: &Coverage, offset: (i32, i32), colour: u32) {
        for span in coverage.spans_in(area.translated((-offset.0, -offset.1))) {
            let span_area = span.area.translated(offset);
            let part = span_area.intersect(area);
            match span.columns {
                None if colour >> 24 == 255 => self.fill(part, colour),
                None => self.blend(
                    part,
                    #[inline(always)]
                    |_, _| [colour; LANES],
                ),
                Some(start) => self.blend(
                    part,
                    #[inline(always)]
                    |x, y| {
                        let weights =
                            coverage_weights(coverage, start, x - span_area.x0, y - span_area.y0);
                        lanes!(lane => scale(colour, weights[lane]))
                    },
                ),
            }
        }
    }

    /// Like [`Self::fill_mask`], with the colours from `source(x, y)`.
    #[inline(always)]
    pub fn shade_mask(
        &mut self,
        area: Area,
        coverage: &Coverage,
        offset: (i32, i32),
        source: impl Fn(i32, i32) -> Chunk + Copy,
    ) {
        for span in coverage.spans_in(area.translated((-offset.0, -offset.1))) {
            let span_area = span.area.translated(offset);
            let part = span_area.intersect(area);
            match span.columns {
                None => self.blend(part, source),
                Some(start) => self.blend(
                    part,
                    #[inline(always)]
                    |x, y| {
                        let weights =
                            coverage_weights(coverage, start, x - span_area.x0, y - span_area.y0);
                        let colours = source(x, y);
                        lanes!(lane => scale(colours[lane], weights[lane]))
                    },
                ),
            }
        }
    }

    /// Composites `layer`, translated by `offset`, over `area`.
    #[inline(always)]
    pub fn composite(&mut self, area: Area, layer: &Self, offset: (i32, i32), opacity: u32) {
        let area = area.intersect(layer.area.translated(offset));
        if opacity == FULL_WEIGHT {
            return self.blend(
                area,
                #[inline(always)]
                |x, y| layer.chunk(x - offset.0, y - offset.1),
            );
        }
        self.blend(
            area,
            #[inline(always)]
            |x, y| {
                let pixels = layer.chunk(x - offset.0, y - offset.1);
                lanes!(lane => scale(pixels[lane], opacity))
            },
        );
    }

    #[inline(always)]
    pub fn chunk(&self, x: i32, y: i32) -> Chunk {
        chunk_at(&self.pixels, self.index(x, y))
    }

    #[inline(always)]
    pub fn composite_clipped(&mut self, layer: &Self, clip: &Coverage, opacity: u32) {
        for span in clip.spans_in(layer.area) {
            let part = span.area.intersect(layer.area);
            match span.columns {
                None => self.composite(part, layer, (0, 0), opacity),
                Some(start) => self.blend(
                    part,
                    #[inline(always)]
                    |x, y| {
                        let weights =
                            coverage_weights(clip, start, x - span.area.x0, y - span.area.y0);
                        let pixels = layer.chunk(x, y);
                        lanes!(lane => scale(pixels[lane], (weights[lane] * opacity) >> 8))
                    },
                ),
            }
        }
    }
}

#[inline(always)]
fn coverage_weights(coverage: &Coverage, start: u32, column: i32, row: i32) -> Chunk {
    let columns = chunk_at(&coverage.columns, start as usize + column as usize);
    lanes!(lane => alpha_weight((columns[lane] >> (8 * row)) & 255))
}

#[cfg(test)]
mod tests {
    use super::over;

    #[test]
    fn white_over_white_stays_white_at_every_alpha() {
        for alpha in 0..=255 {
            assert_eq!(over(alpha * 0x0101_0101, u32::MAX), u32::MAX);
        }
    }
}
