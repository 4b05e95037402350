//! Enlarges an upright image along one axis at a time, for blurs and heat maps.

use kurbo::{Affine, Point};

use super::area::Area;
use super::surface::{Surface, lanes, lerp};
use crate::graphics::bitmap::Bitmap;

/// A bitmap on fewer pixels is resampled and cached instead, with antialiased edges.
const MIN_BITMAP_AREA: f64 = 400.0 * 400.0;

/// A buffer whose rows are already enlarged, so that a pixel needs only a vertical interpolation.
pub struct Enlargement {
    pub rows: Surface,
    sampler: AxisSampler,
    area: Area,
}

impl Enlargement {
    fn new(samplers: [AxisSampler; 2], area: Area, get_pixel: impl Fn(i32, i32) -> u32) -> Self {
        let [horizontal, sampler] = samplers;
        let (first, last) = (sampler.locate(area.y0).0, sampler.locate(area.y1 - 1).1);
        let mut rows = Surface::transparent(Area { y0: first, y1: last.max(first) + 1, ..area });
        let samples = Vec::from_iter((area.x0..area.x1).map(|x| horizontal.locate(x)));
        for y in first..=last {
            for (pixel, &(left, right, weight)) in rows.row(rows.area, y).iter_mut().zip(&samples) {
                *pixel = lerp(get_pixel(left, y), get_pixel(right, y), weight);
            }
        }
        Self { rows, sampler, area }
    }

    /// `buffer` with its corner at `origin`, and `scale` of its pixels to a device pixel.
    pub fn from_surface(buffer: &Surface, origin: Point, scale: f64, area: Area) -> Self {
        let samplers = [(origin.x, buffer.area.x1), (origin.y, buffer.area.y1)]
            .map(|(origin, length)| AxisSampler::new(origin, scale, length, true));
        Self::new(samplers, area, |x, y| buffer.get_row(y)[x as usize])
    }

    /// `None` unless `transform`, that of an image item, shows `bitmap` upright, large and enlarged.
    pub fn from_bitmap(
        bitmap: &Bitmap,
        transform: Affine,
        is_smooth: bool,
        visible: Area,
    ) -> Option<Self> {
        let [x_scale, b, c, y_scale, ..] = (transform * Affine::FLIP_Y).as_coeffs();
        let rect = transform.transform_rect_bbox(bitmap.rect() - bitmap.rect().center().to_vec2());
        let area = Area::enclosing(rect.round()).intersect(visible);
        let is_upright = b.abs() + c.abs() < 1e-9;
        if !is_upright || x_scale.min(y_scale) < 1.0 || area.rect().area() < MIN_BITMAP_AREA {
            return None;
        }
        let samplers = [(rect.x0, x_scale, bitmap.width), (rect.y0, y_scale, bitmap.height)].map(
            |(origin, scale, length)| {
                AxisSampler::new(origin, 1.0 / scale, length as i32, is_smooth)
            },
        );
        Some(Self::new(samplers, area, |x, y| u32::from_le_bytes(bitmap.pixel(x as u32, y as u32))))
    }

    #[inline(always)]
    pub fn paint(&self, surface: &mut Surface, area: Area) {
        let area = area.intersect(self.area);
        for y in area.y0..area.y1 {
            let (above, below, weight) = self.sampler.locate(y);
            surface.blend(
                Area { y0: y, y1: y + 1, ..area },
                #[inline(always)]
                |x, _| {
                    let (above, below) = (self.rows.chunk(x, above), self.rows.chunk(x, below));
                    lanes!(lane => lerp(above[lane], below[lane], weight))
                },
            );
        }
    }
}

/// Maps device pixels to buffer pixels along one axis, in units of 1/256 of a buffer pixel.
struct AxisSampler {
    start: f64,
    step: f64,
    last_index: i32,
    /// The bits of a position that weight the next pixel: all, or none for the nearest pixel.
    weight_mask: u32,
}

impl AxisSampler {
    fn new(origin: f64, scale: f64, length: i32, is_smooth: bool) -> Self {
        let (shift, weight_mask) = if is_smooth { (0.5, 255) } else { (0.0, 0) };
        let start = ((0.5 - origin) * scale - shift) * 256.0;
        Self { start, step: scale * 256.0, last_index: length - 1, weight_mask }
    }

    /// The two buffer pixels around device pixel `index`, and the weight of the second.
    #[inline(always)]
    fn locate(&self, index: i32) -> (i32, i32, u32) {
        let position = (self.start + self.step * f64::from(index)) as i32;
        let position = position.clamp(0, self.last_index << 8);
        (
            position >> 8,
            ((position >> 8) + 1).min(self.last_index),
            position as u32 & self.weight_mask,
        )
    }
}
