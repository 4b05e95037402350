//! Bitmaps and their mip levels.

use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use kurbo::{Affine, Rect};
use vello_common::pixmap::{premultiply_rgba8, unpremultiply_rgba8};

use super::resources::Resource;

/// Premultiplied RGBA, row by row from the top.
#[derive(Debug, PartialEq, Eq)]
pub struct Bitmap {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<u8>,
}

impl Resource for Bitmap {
    fn byte_size(&self) -> usize {
        self.pixels.len()
    }
}

impl Bitmap {
    pub fn from_straight_alpha(width: u32, height: u32, mut pixels: Vec<u8>) -> Self {
        premultiply_rgba8(&mut pixels);
        Self { width, height, pixels }
    }

    pub fn from_fn(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Self {
        let mut pixels = Vec::with_capacity(width as usize * height as usize);
        for y in 0..height {
            pixels.extend((0..width).map(|x| pixel(x, y)));
        }
        Self { width, height, pixels: pixels.into_flattened() }
    }

    pub fn rect(&self) -> Rect {
        Rect::new(0.0, 0.0, self.width.into(), self.height.into())
    }

    pub fn pixel(&self, x: u32, y: u32) -> [u8; 4] {
        self.pixels.as_chunks().0[y as usize * self.width as usize + x as usize]
    }

    pub fn to_png(&self) -> Vec<u8> {
        let (mut straight, mut file) = (self.pixels.clone(), Vec::new());
        unpremultiply_rgba8(&mut straight);
        PngEncoder::new(&mut file)
            .write_image(&straight, self.width, self.height, ExtendedColorType::Rgba8)
            .map_or_else(|_| Vec::new(), |()| file)
    }

    /// The whole pixels of `region` that lie in the bitmap.
    pub fn crop(&self, region: Rect) -> Self {
        let region = region.round().intersect(self.rect());
        let (width, height) = (region.width() as usize, region.height() as usize);
        let mut pixels = Vec::with_capacity(width * height * 4);
        for y in (region.y0 as usize..).take(if width == 0 { 0 } else { height }) {
            let start = (y * self.width as usize + region.x0 as usize) * 4;
            pixels.extend_from_slice(&self.pixels[start..start + width * 4]);
        }
        Self { width: width as u32, height: height as u32, pixels }
    }

    /// Box-filters the whole pixels of `region` to a size that is no larger than theirs.
    pub fn downsample(&self, region: Rect, (width, height): (u32, u32)) -> Self {
        let (left, top) = (region.x0 as usize, region.y0 as usize);
        let (old_width, old_height) = (region.width() as usize, region.height() as usize);
        let split = |old: usize, new: u32| {
            (0..new as usize).map(move |i| i * old / new as usize..(i + 1) * old / new as usize)
        };
        let columns = Vec::from_iter(split(old_width, width));
        let mut pixels = Vec::with_capacity(width as usize * height as usize);
        let mut column_sums = vec![[0_u32; 4]; old_width];
        for rows in split(old_height, height) {
            column_sums.fill([0; 4]);
            for y in rows.clone() {
                let row = &self.pixels[((top + y) * self.width as usize + left) * 4..];
                let sums = column_sums.as_flattened_mut().iter_mut();
                sums.zip(row).for_each(|(sum, &sample)| *sum += u32::from(sample));
            }
            pixels.extend(columns.iter().map(|range| {
                let count = (range.len() * rows.len()) as u64;
                let total = column_sums[range.clone()].iter().fold([0; 4], |total, sum| {
                    std::array::from_fn(|channel| total[channel] + u64::from(sum[channel]))
                });
                total.map(|channel: u64| ((channel + count / 2) / count) as u8)
            }));
        }
        Self { width, height, pixels: pixels.into_flattened() }
    }
}

/// How many times the width and the height of a bitmap are halved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct MipLevel {
    pub x: u32,
    pub y: u32,
}

impl MipLevel {
    pub const FULL: Self = Self { x: 0, y: 0 };

    /// The level at which bilinear sampling under `transform` skips no pixels, which would shimmer.
    pub fn for_transform(transform: Affine) -> Self {
        let [a, b, c, d, ..] = transform.as_coeffs();
        let count_halvings = |x: f64, y: f64| {
            let scale = (x * x + y * y).sqrt();
            (0..14).take_while(|&n| scale * f64::from(1 << n) < 0.6).count() as u32
        };
        Self { x: count_halvings(a, b), y: count_halvings(c, d) }
    }

    pub fn reduce(self, (width, height): (u32, u32)) -> (u32, u32) {
        (width.div_ceil(1 << self.x), height.div_ceil(1 << self.y))
    }
}
