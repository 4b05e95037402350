//! Gradients: vello_cpu renders the colour ramp once, and each pixel is a lookup in it.

use std::sync::Arc;

use kurbo::{Affine, Rect};
use vello_cpu::peniko::{self, ColorStop};
use vello_cpu::{Pixmap, RenderContext, Resources};

use super::area::Area;
use super::coverage::max_scale;
use super::surface::{
    Chunk, FULL_WEIGHT, LANES, Surface, lanes, max, min, opacity_to_weight, scale,
};
use crate::base::gradient::Gradient;
use crate::graphics::cache::GenerationalCache;
use crate::graphics::display_list::{GradientGeometry, PlacedGradient};

const RAMP_CACHE_BYTES: usize = 2 << 20;
/// A ramp has about one entry for each pixel of the gradient's length, within these bounds.
const MIN_RAMP_LENGTH: f64 = 128.0;
const MAX_RAMP_LENGTH: f64 = 2048.0;

/// Gives the colour of a gradient at each pixel.
pub struct GradientShader {
    /// Premultiplied colours at evenly spaced offsets from 0 to 1.
    ramp: Arc<[u32]>,
    /// From pixel indices to gradient space, in units of ramp entries.
    from_pixels: [f32; 6],
    /// For a radial gradient, the distance of offset 0 from the origin.
    inner_radius: Option<f32>,
    opacity: u32,
}

impl GradientShader {
    /// Resizes `surface` to `area` and fills it with the gradient.
    #[inline(always)]
    pub fn fill(&self, surface: &mut Surface, area: Area) {
        surface.reset(area, 0);
        for row in 0..area.height() {
            for column in (0..area.width()).step_by(LANES) {
                let chunk = self.shade(area.x0 + column as i32, area.y0 + row as i32);
                surface.set_chunk(column, row, chunk);
            }
        }
    }

    /// The chunk that starts at pixel (`x`, `y`).
    #[inline(always)]
    pub fn shade(&self, x: i32, y: i32) -> Chunk {
        let ([a, b, c, d, e, f], y) = (self.from_pixels, y as f32);
        let mut positions: [f32; _] = lanes!(lane => a * (x + lane as i32) as f32 + (c * y + e));
        if let Some(inner_radius) = self.inner_radius {
            positions = lanes!(lane => {
                let (u, v) = (positions[lane], b * (x + lane as i32) as f32 + (d * y + f));
                (u * u + v * v).sqrt() - inner_radius
            });
        }
        let last = (self.ramp.len() - 1) as f32;
        // Adding 2²³ leaves the rounded number in the low bits.
        let indices: Chunk =
            lanes!(lane => (min(max(positions[lane], 0.0), last) + 8_388_608.0).to_bits() & 0xffff);
        let colours: Chunk = lanes!(lane => self.ramp[indices[lane] as usize]);
        match self.opacity {
            FULL_WEIGHT => colours,
            opacity => lanes!(lane => scale(colours[lane], opacity)),
        }
    }
}

/// Ramps by the hash of their stops and their length.
pub struct RampCache(GenerationalCache<(u64, u16), Arc<[u32]>>);

impl Default for RampCache {
    fn default() -> Self {
        Self(GenerationalCache::new(RAMP_CACHE_BYTES))
    }
}

impl RampCache {
    /// `transform` maps the coordinates of the item to pixels.
    pub fn create_shader(
        &mut self,
        placed: &PlacedGradient,
        opacity: f32,
        transform: Affine,
    ) -> GradientShader {
        let GradientGeometry { transform: to_item, inner_radius } = placed.compute_geometry();
        let (to_pixels, span) = (transform * to_item, 1.0 - inner_radius.unwrap_or(0.0));
        let pixel_length = (max_scale(to_pixels) * span).max(MIN_RAMP_LENGTH);
        let length = (pixel_length.min(MAX_RAMP_LENGTH) as u16).next_power_of_two();
        let key = (placed.gradient.hash_stops(), length);
        let ramp = self.0.get(&key).unwrap_or_else(|| {
            self.0.insert(key, render_ramp(&placed.gradient, length), 4 * usize::from(length))
        });
        let entries_per_unit = f64::from(length - 1) / span;
        let from_pixels =
            to_pixels.inverse().pre_translate((0.5, 0.5).into()).then_scale(entries_per_unit);
        GradientShader {
            ramp,
            from_pixels: from_pixels.as_coeffs().map(|coefficient| coefficient as f32),
            inner_radius: inner_radius.map(|radius| (radius * entries_per_unit) as f32),
            opacity: opacity_to_weight(opacity),
        }
    }
}

fn render_ramp(gradient: &Gradient, length: u16) -> Arc<[u32]> {
    let stops = gradient.to_srgb_stops().into_iter();
    let stops = Vec::from_iter(stops.map(|it| ColorStop::from((it.offset, it.colour.to_srgb()))));
    let (mut context, width) = (RenderContext::new(length, 1), f64::from(length));
    context.set_paint(
        peniko::Gradient::new_linear((0.5, 0.0), (width - 0.5, 0.0)).with_stops(&stops[..]),
    );
    context.fill_rect(&Rect::new(0.0, 0.0, width, 1.0));
    context.flush();
    let mut pixmap = Pixmap::new(length, 1);
    context.render(&mut pixmap, &mut Resources::new());
    pixmap.data().iter().map(|colour| colour.to_u32()).collect()
}
