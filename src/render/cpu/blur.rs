//! Shadows, glows and blurs.
//!
//! The items are painted at the lowest resolution that the blur hides, filtered, and
//! enlarged while they are composited. The small buffer is cached, so a translation reuses it.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use kurbo::{Affine, Point, Rect, Vec2};
use rustc_hash::FxHasher;
use vello_common::fearless_simd::dispatch;
use vello_cpu::Level;

use super::area::Area;
use super::band::Band;
use super::commands::{CommandEncoder, DrawCommand, item_bounds, transform_key};
use super::coverage::max_scale;
use super::diff::{self, Entry};
use super::enlargement::Enlargement;
use super::surface::{FULL_WEIGHT, Surface, opacity_to_weight, pack_colour, scale};
use crate::graphics::cache::GenerationalCache;
use crate::graphics::depth::DepthShape;
use crate::graphics::display_list::{Blur, BlurKind, GLOW_GAIN, Geometry, Item};

const CACHE_BYTES: usize = 16 << 20;
/// The largest standard deviation in buffer pixels. Bilinear enlargement then errs by about 1%.
const MAX_STD_DEVIATION: f64 = 1.6;
/// The variance, in buffer pixels, that reducing and enlarging add.
const RESAMPLING_VARIANCE: f64 = 0.25;
/// A buffer of up to this many pixels a side is painted whole, even if part of it is out of view.
const MAX_UNCROPPED_SIDE: u32 = 128;
/// Over twice the number of buffer pixels by which a cropped buffer exceeds the view on each side.
const BUFFER_PADDING: u32 = 32;
/// Items are positioned in this many steps per buffer pixel, so that rounding errors hit the cache.
const SUBPIXEL_STEPS: f64 = 16.0;

/// The bounds of the pixels that `blur` affects.
pub fn compute_blur_bounds(blur: &Blur, view: Affine) -> Rect {
    let (view, margin) = (view.pre_translate(blur.offset), compute_margin(blur, view));
    let bounds = blur.items.iter().filter_map(|item| item_bounds(item, view));
    bounds.reduce(|a, b| a.union(b)).map_or(Rect::ZERO, |bounds| bounds.inflate(margin, margin))
}

fn compute_margin(blur: &Blur, view: Affine) -> f64 {
    3.0 * blur.std_deviation * max_scale(view) + 1.0
}

/// The buffer in which a blur is painted.
pub struct BlurPlan {
    /// Buffer pixels per device pixel: at most 1.
    scale: f64,
    /// The buffer's corner in device pixels.
    origin: Point,
    /// From the stage to buffer pixels.
    pub view: Affine,
    pub area: Area,
    /// In buffer pixels.
    std_deviation: f32,
}

impl BlurPlan {
    /// `None` if the blur affects no pixel of `visible`.
    pub fn new(blur: &Blur, view: Affine, visible: Rect) -> Option<Self> {
        let std_deviation = f64::from((blur.std_deviation * max_scale(view)) as f32);
        let scale = (MAX_STD_DEVIATION / std_deviation).min(1.0);
        let (mut region, margin) =
            (compute_blur_bounds(blur, view), compute_margin(blur, view) + 2.0 / scale);
        if region.size().max_side() * scale > MAX_UNCROPPED_SIDE.into() {
            region = region.intersect(visible.inflate(margin, margin));
        }
        let variance = match scale {
            1.0 => {
                region = region.expand();
                std_deviation * std_deviation
            }
            _ => MAX_STD_DEVIATION * MAX_STD_DEVIATION - RESAMPLING_VARIANCE,
        };
        let area = Area::enclosing((region.size() * (scale - 1e-9 * scale)).to_rect());
        let origin = region.origin();
        let view = view.pre_translate(blur.offset).then_translate(-origin.to_vec2());
        let (view, std_deviation) = (view.then_scale(scale), variance.sqrt() as f32);
        let is_visible = !area.is_empty() && !visible.is_zero_area() && region.is_finite();
        is_visible.then_some(Self { scale, origin, view, area, std_deviation })
    }
}

type BlurredBuffer = (Blur, Arc<Surface>);

pub struct BlurRenderer {
    size: (u32, u32),
    level: Level,
    aliased: bool,
    /// For the items of a blur: antialiased, and aliased.
    encoders: [Option<CommandEncoder>; 2],
    /// Keyed by a partial hash of the blur in buffer pixels, which the entry holds for comparison.
    buffers: GenerationalCache<(u64, Area), Arc<BlurredBuffer>>,
}

impl BlurRenderer {
    pub fn new(width: u32, height: u32, level: Level, aliased: bool) -> Self {
        let pad = |side: u32| side.max(MAX_UNCROPPED_SIDE) + BUFFER_PADDING;
        let (encoders, buffers) = ([None, None], GenerationalCache::new(CACHE_BYTES));
        Self { size: (pad(width), pad(height)), level, aliased, encoders, buffers }
    }

    pub fn encode_blur(&mut self, blur: &Blur, view: Affine, area: Area) -> Option<DrawCommand> {
        let plan = BlurPlan::new(blur, view, area.rect())?;
        let (normalised, hash) = normalise_blur(blur, &plan);
        let key = (hash, plan.area);
        let cached = self.buffers.get(&key).filter(|cached| cached.0 == normalised);
        let cached = cached.unwrap_or_else(|| {
            let pixels = Arc::new(self.render_buffer(&normalised, plan.area));
            let bytes = pixels.byte_size() + estimate_retained_bytes(&normalised.items);
            self.buffers.insert(key, Arc::new((normalised, pixels)), bytes)
        });
        Some(match plan.scale {
            1.0 => {
                let offset = (plan.origin.x as i32, plan.origin.y as i32);
                DrawCommand::Blit { pixels: cached.1.clone(), offset, opacity: FULL_WEIGHT }
            }
            _ => DrawCommand::Enlarge(Box::new(Enlargement::from_surface(
                &cached.1,
                plan.origin,
                plan.scale,
                area,
            ))),
        })
    }

    /// Paints a `blur` whose items are in the pixels of `area`.
    fn render_buffer(&mut self, blur: &Blur, area: Area) -> Surface {
        let (size, level) = (self.size, self.level);
        let aliased = self.aliased && blur.std_deviation == 0.0;
        let encoder = self.encoders[usize::from(aliased)]
            .get_or_insert_with(|| CommandEncoder::new(size.0, size.1, level, aliased));
        let (mut band, mut entries) = (Band::default(), Vec::new());
        band.surface.reset(area, 0);
        diff::build_entries(blur.items.iter(), Affine::IDENTITY, area, &mut entries);
        for entry in entries.into_iter().filter(|entry| !entry.area.is_empty()) {
            let commands = Some(encoder.encode_item(&entry.item, Affine::IDENTITY, entry.area));
            let entries = [Entry { commands, ..entry }];
            dispatch!(level, _simd => band.paint(&entries, &[0]));
        }
        let mut surface = band.surface;
        if blur.std_deviation > 0.0 {
            surface.blur(blur.std_deviation);
        }
        let opacity = opacity_to_weight(blur.opacity);
        match blur.kind {
            BlurKind::Content => surface.map_pixels(|pixel| scale(pixel, opacity)),
            BlurKind::Shadow(colour) => {
                let colour = scale(pack_colour(colour), opacity);
                surface.map_pixels(|pixel| scale(colour, (pixel >> 24) + (pixel >> 31)));
            }
            BlurKind::Glow => surface.map_pixels(|pixel| {
                let gain = GLOW_GAIN.min(255.0 / (pixel >> 24) as f32) * blur.opacity;
                u32::from_le_bytes(pixel.to_le_bytes().map(|it| (f32::from(it) * gain + 0.5) as u8))
            }),
        }
        surface
    }
}

/// `blur` in buffer pixels, and a hash of enough of it to tell most blurs of a frame apart.
fn normalise_blur(blur: &Blur, plan: &BlurPlan) -> (Blur, u64) {
    let (mut items, mut hasher) = (blur.items.clone(), FxHasher::default());
    for item in &mut items {
        item.apply_transform(plan.view);
        if let Some(transform) = item.transform_mut() {
            let shift = (transform.translation() * SUBPIXEL_STEPS).round() / SUBPIXEL_STEPS;
            *transform = transform.with_translation(shift);
            transform_key(*transform).hash(&mut hasher);
        }
        item.edit_paints(|paint, _| paint.to_colour().0.map(f32::to_bits).hash(&mut hasher));
        if let Some(Rect { x0, y0, x1, y1 }) = item_bounds(item, Affine::IDENTITY) {
            [x0, y0, x1, y1].map(f64::to_bits).hash(&mut hasher);
        }
        if let Item::Shape { geometry, .. } = item {
            std::mem::discriminant(geometry).hash(&mut hasher);
        }
    }
    if let BlurKind::Shadow(colour) = blur.kind {
        colour.0.map(f32::to_bits).hash(&mut hasher);
    }
    let std_deviation = plan.std_deviation.into();
    (Blur { items, std_deviation, offset: Vec2::ZERO, ..*blur }, hasher.finish())
}

/// The heap size that a cached copy of `items` keeps alive.
fn estimate_retained_bytes(items: &[Item]) -> usize {
    let get_heap_size = |item: &Item| match item {
        Item::Shape { geometry: Geometry::Path(path), .. } => size_of_val(path.elements()),
        Item::Text { block, .. } => size_of_val(&*block.glyphs),
        Item::Image { bitmap, .. } => bitmap.pixels.len().min(CACHE_BYTES / 64),
        Item::Markers { batch, .. } => size_of_val(&*batch.positions) + size_of_val(&*batch.fills),
        Item::Depth { group, .. } => {
            let sizes = group.primitives.iter().map(|primitive| match &primitive.shape {
                DepthShape::Mesh(mesh) => size_of_val(&mesh.triangles[..]),
                _ => estimate_retained_bytes(&primitive.items),
            });
            sizes.sum()
        }
        Item::Blur(blur) => estimate_retained_bytes(&blur.items),
        _ => 0,
    };
    size_of_val(items) + items.iter().map(get_heap_size).sum::<usize>()
}
