//! Estimates the time to paint items, so that a frame that is too slow can be rejected.
//!
//! Costs are in nanoseconds, for the CPU back end or for the SVG one where that is slower.

use kurbo::{Affine, PathEl, PathSeg, Point, Rect, Size};
use rustc_hash::FxHashSet;

use super::area::Area;
use super::blur::BlurPlan;
use super::commands::{self, MAX_CACHED_GLYPH_SIDE, TransformKey, transform_key};
use super::coverage::max_scale;
use super::images::{self, ResamplePlan, Sampling, SourceKey};
use super::polylines::{self, MAX_STEPS};
use super::rotsprite;
use super::stroke::MAX_DASHES;
use crate::base::limits::CACHE_BYTES;
use crate::graphics::bitmap::MipLevel;
use crate::graphics::cache::GenerationalCache;
use crate::graphics::display_list::{Blur, Geometry, Item, Paint, Stroke};
use crate::graphics::photo::Photo;
use crate::graphics::text::TextBlock;

const ITEM_COST: f64 = 150.0;
const POINT_COST: f64 = 200.0;
const DASH_COST: f64 = 150.0;
/// Per flattening step. It is charged above its time, since all points are in memory at once.
const STEP_COST: f64 = 100.0;
const RAMP_COST: f64 = 15_000.0;
const BLUR_SETUP_COST: f64 = 15_000.0;
const RESAMPLE_SETUP_COST: f64 = 15_000.0;
/// Per pixel that is blended, lies on an edge, is resampled, or is prepared for resampling.
const BLEND_PIXEL_COST: f64 = 0.3;
const EDGE_PIXEL_COST: f64 = 20.0;
const RESAMPLE_PIXEL_COST: f64 = 13.0;
const PREPARE_PIXEL_COST: f64 = 3.0;
const UPSCALE_PIXEL_COST: f64 = 20.0;
const GRADIENT_PIXEL_COST: f64 = 1.5;
const ENLARGE_PIXEL_COST: f64 = 1.5;
const BLUR_PIXEL_COST: f64 = 20.0;
const PHOTO_PIXEL_COST: f64 = 6.0;
/// Per pixel of a photo that does not fit in the cache, and is decoded in every frame.
const REDECODE_PIXEL_COST: f64 = 20.0;

/// A smaller stage is shown enlarged, and costs as one of this size does.
const MIN_STAGE_SIZE: Size = Size::new(1280.0, 720.0);
/// Each open group allocates a layer.
const MAX_LAYER_PIXELS: f64 = (128 << 20) as f64;

pub struct CostEstimator {
    view: Affine,
    pixel_art: bool,
    /// The stage and the open groups.
    layers: Vec<Layer>,
    /// Models the renderer's caches: the text transforms and images that it has already seen.
    text_transforms: FxHashSet<TransformKey>,
    prepared: GenerationalCache<SourceKey, ()>,
    resampled: GenerationalCache<(SourceKey, TransformKey), ()>,
    /// The levels of photos that the frame needs, and their total size.
    photo_levels: FxHashSet<(u128, MipLevel)>,
    photo_bytes: f64,
}

struct Layer {
    clip_rect: Rect,
    /// `None` while it is empty.
    covered: Option<Rect>,
    /// The peak number of pixels that its nested groups allocate.
    nested_pixels: f64,
}

impl CostEstimator {
    pub fn new(stage: Size, pixel_art: bool) -> Self {
        let fit = (MIN_STAGE_SIZE.width / stage.width).min(MIN_STAGE_SIZE.height / stage.height);
        let scale = if pixel_art { 1.0 } else { fit.max(1.0) };
        let clip_rect = Rect::from_center_size(Point::ZERO, stage * scale);
        Self::with_view(Affine::scale(scale), clip_rect, pixel_art)
    }

    fn with_view(view: Affine, clip_rect: Rect, pixel_art: bool) -> Self {
        Self {
            view,
            pixel_art,
            layers: vec![Layer { clip_rect, covered: None, nested_pixels: 0.0 }],
            text_transforms: FxHashSet::default(),
            prepared: GenerationalCache::new(images::PREPARED_CACHE_BYTES),
            resampled: GenerationalCache::new(images::RESAMPLED_CACHE_BYTES),
            photo_levels: FxHashSet::default(),
            photo_bytes: 0.0,
        }
    }

    /// Whether the finished groups inside the open one need more than `MAX_LAYER_PIXELS` at once.
    pub fn exceeds_layer_limit(&self) -> bool {
        let nested_pixels = self.layers[self.layers.len() - 1].nested_pixels;
        nested_pixels > MAX_LAYER_PIXELS && nested_pixels > 2.0 * self.layers[0].clip_rect.area()
    }

    /// The cost of `item`. Call it for the items of a list in order.
    pub fn estimate_item(&mut self, item: &Item) -> f64 {
        let (stage, clip_rect) =
            (self.layers[0].clip_rect, self.layers[self.layers.len() - 1].clip_rect);
        let on_stage =
            commands::item_bounds(item, self.view).map_or(stage, |bounds| bounds.intersect(stage));
        let visible = on_stage.intersect(clip_rect);
        // A path is flattened over the whole stage, however small its clip is.
        let [visible, traced] =
            if visible.is_zero_area() { [Rect::ZERO; 2] } else { [visible, on_stage] };
        let item_cost = match item {
            Item::Shape { geometry, transform, fill, stroke } => estimate_shape(
                geometry,
                self.view * *transform,
                fill.as_ref(),
                stroke.as_ref(),
                traced,
                visible,
            ),
            Item::Text { block, transform, paint } => {
                let shading_cost = (paint_pixel_cost(paint) - BLEND_PIXEL_COST) * visible.area();
                shading_cost
                    + paint_setup_cost(paint)
                    + self.estimate_text(block, self.view * *transform, visible)
            }
            Item::Image { bitmap, source, transform, smooth, .. } => {
                let (transform, view) = (self.view * *transform, Area::enclosing(visible));
                ResamplePlan::new(bitmap, *source, transform, *smooth, self.pixel_art, view)
                    .map_or(0.0, |plan| self.estimate_image(plan, visible))
            }
            Item::Photo { photo, transform, .. } => {
                self.estimate_photo(photo, self.view * *transform, visible)
            }
            Item::BeginGroup { clip, .. } => {
                let covered = clip.as_ref().map(|_| visible);
                self.layers.push(Layer { clip_rect: visible, covered, nested_pixels: 0.0 });
                let edge = |(geometry, transform): &(Geometry, Affine)| {
                    estimate_shape(
                        geometry,
                        self.view * *transform,
                        Some(&Paint::TRANSPARENT),
                        None,
                        traced,
                        visible,
                    )
                };
                return ITEM_COST + clip.as_ref().map_or(0.0, edge);
            }
            Item::Markers { batch, transform } => {
                let marker =
                    (self.view * *transform).transform_rect_bbox(batch.compute_marker_bounds());
                let pixel_count = marker.inflate(4.0, 1.0).area().min(visible.area());
                batch.positions.len() as f64 * (ITEM_COST + 4.0 * BLEND_PIXEL_COST * pixel_count)
            }
            Item::Blur(blur) => self.estimate_blur(blur, visible),
            Item::Depth { group, transform } => {
                super::depth::estimate_cost(group, self.view * *transform, visible)
            }
            Item::EndGroup => return self.end_group(),
        };
        self.add_coverage(visible, 0.0);
        ITEM_COST + item_cost
    }

    fn add_coverage(&mut self, visible: Rect, nested_pixels: f64) {
        if let [.., layer] = &mut self.layers[..]
            && !visible.is_zero_area()
        {
            layer.covered = Some(layer.covered.map_or(visible, |covered| covered.union(visible)));
            layer.nested_pixels = layer.nested_pixels.max(nested_pixels);
        }
    }

    fn end_group(&mut self) -> f64 {
        let is_open = self.layers.len() > 1;
        let Some(Layer { covered: Some(visible), nested_pixels, .. }) =
            self.layers.pop_if(|_| is_open)
        else {
            return ITEM_COST;
        };
        self.add_coverage(visible, nested_pixels + visible.area());
        ITEM_COST + 2.0 * BLEND_PIXEL_COST * visible.area()
    }

    fn estimate_text(&mut self, block: &TextBlock, transform: Affine, visible: Rect) -> f64 {
        let base_cost = 2.0 * POINT_COST * block.glyphs.len() as f64;
        if visible.is_zero_area() {
            return base_cost;
        }
        let is_new = self
            .text_transforms
            .insert(transform_key(transform.with_translation(Default::default())));
        let stage = self.layers[0].clip_rect;
        let glyphs = block.glyphs.iter().map(|positioned| {
            let bounds =
                (transform * positioned.transform).transform_rect_bbox(positioned.glyph.bounds);
            let visible_part = bounds.intersect(visible);
            let is_cached = !is_new && bounds.size().max_side() <= MAX_CACHED_GLYPH_SIDE.into();
            match positioned.glyph.colour_bitmap {
                _ if is_cached || visible_part.is_zero_area() => {
                    BLEND_PIXEL_COST * visible_part.area()
                }
                Some(_) => RESAMPLE_SETUP_COST + RESAMPLE_PIXEL_COST * visible_part.area(),
                None => {
                    let points = positioned.glyph.outline.elements().len() as f64;
                    POINT_COST * points
                        + 2.0 * EDGE_PIXEL_COST * perimeter(bounds.intersect(stage))
                        + BLEND_PIXEL_COST * visible_part.area()
                }
            }
        });
        base_cost + glyphs.sum::<f64>()
    }

    fn estimate_blur(&self, blur: &Blur, visible: Rect) -> f64 {
        let Some(plan) = BlurPlan::new(blur, self.view, visible) else {
            return ITEM_COST * blur.items.len() as f64;
        };
        let mut inner = Self::with_view(plan.view, plan.area.rect(), false);
        blur.items.iter().map(|item| inner.estimate_item(item)).sum::<f64>()
            + BLUR_SETUP_COST
            + BLUR_PIXEL_COST * plan.area.rect().area()
            + ENLARGE_PIXEL_COST * visible.area()
    }

    fn estimate_photo(&mut self, photo: &Photo, transform: Affine, visible: Rect) -> f64 {
        let level = images::select_photo_level(photo, transform, self.pixel_art);
        let mut time = PHOTO_PIXEL_COST * visible.area();
        if !visible.is_zero_area() && self.photo_levels.insert((photo.content_hash(), level)) {
            let pixel_count = photo.level_size(level).area();
            if self.photo_bytes > CACHE_BYTES as f64 {
                time += REDECODE_PIXEL_COST * pixel_count;
            }
            self.photo_bytes += 4.0 * pixel_count;
        }
        time
    }

    fn estimate_image(
        &mut self,
        ResamplePlan { source, cacheable, .. }: ResamplePlan,
        visible: Rect,
    ) -> f64 {
        let (mut time, mut resampled_pixels) = (BLEND_PIXEL_COST * visible.area(), visible.area());
        if let Some(cacheable) = cacheable.filter(|_| !visible.is_zero_area()) {
            let key = (source, transform_key(cacheable.subpixel_transform));
            if self.resampled.get(&key).is_some() {
                return time;
            }
            resampled_pixels = cacheable.area.rect().area();
            self.resampled.insert(key, (), 4 * resampled_pixels as usize);
        }
        if self.prepared.get(&source).is_none() {
            let size = source.1.rect().size();
            let (output_pixels, pixel_cost) = match source.2 {
                Sampling::Nearest => (size.area(), 0.0),
                Sampling::RotSprite => {
                    (size.area() * rotsprite::area_factor(size.max_side()), UPSCALE_PIXEL_COST)
                }
                Sampling::Smooth(level) => (size.area() / f64::from(1 << (level.x + level.y)), 0.0),
            };
            self.prepared.insert(source, (), 4 * output_pixels as usize);
            time += PREPARE_PIXEL_COST * size.area() + pixel_cost * output_pixels;
        }
        if resampled_pixels > 0.0 {
            time + RESAMPLE_SETUP_COST + RESAMPLE_PIXEL_COST * resampled_pixels
        } else {
            time
        }
    }
}

fn paint_pixel_cost(paint: &Paint) -> f64 {
    match paint {
        Paint::Solid(_) => BLEND_PIXEL_COST,
        Paint::Gradient(..) => GRADIENT_PIXEL_COST,
    }
}

fn paint_setup_cost(paint: &Paint) -> f64 {
    match paint {
        Paint::Solid(_) => 0.0,
        Paint::Gradient(placed, _) => RAMP_COST + POINT_COST * placed.gradient.stops().len() as f64,
    }
}

fn perimeter(rect: Rect) -> f64 {
    2.0 * (rect.width() + rect.height())
}

/// Metrics of a path clamped to a rectangle, in pixels.
#[derive(Default)]
struct PathMetrics {
    points: f64,
    /// The Manhattan length, which approximates the number of pixels crossed.
    length: f64,
    area: f64,
    corners: f64,
}

impl PathMetrics {
    fn new(geometry: &Geometry, transform: Affine, visible: Rect) -> Self {
        let Geometry::Path(path) = geometry else {
            return Self {
                points: 1.0,
                length: perimeter(visible),
                area: visible.area(),
                corners: 4.0,
            };
        };
        let mut metrics = Self::default();
        let within = |point: Point| {
            let Point { x, y } = transform * point;
            Point::new(x.max(visible.x0).min(visible.x1), y.max(visible.y0).min(visible.y1))
        };
        let (mut first, mut last) = (Point::ZERO, Point::ZERO);
        for &element in path.elements() {
            let points: &[Point] = match element {
                PathEl::MoveTo(to) => {
                    (first, last) = (within(to), within(to));
                    &[to]
                }
                PathEl::LineTo(to) => &[to],
                PathEl::QuadTo(a, to) => &[a, to],
                PathEl::CurveTo(a, b, to) => &[a, b, to],
                PathEl::ClosePath => &[],
            };
            for next in
                points.iter().map(|&at| within(at)).chain(points.is_empty().then_some(first))
            {
                metrics.length += (next.x - last.x).abs() + (next.y - last.y).abs();
                metrics.area += (last - first).cross(next - first).abs() / 2.0;
                last = next;
            }
            metrics.points += points.len() as f64;
            metrics.corners += points.len().min(1) as f64;
        }
        metrics
    }
}

fn estimate_shape(
    geometry: &Geometry,
    transform: Affine,
    fill: Option<&Paint>,
    stroke: Option<&Stroke>,
    traced: Rect,
    visible: Rect,
) -> f64 {
    let PathMetrics { points, length, area, corners } =
        PathMetrics::new(geometry, transform, traced);
    let mut time =
        POINT_COST * (points + stroke.and_then(Stroke::dash_pattern).map_or(0, <[_]>::len) as f64);
    if visible.is_zero_area() {
        return time;
    }
    if let Geometry::Path(path) = geometry
        && points > corners
    {
        let steps = |part: PathSeg| {
            polylines::count_flatten_steps(transform * part.to_cubic()).min(MAX_STEPS)
        };
        let curves = path.segments().filter(|part| !matches!(part, PathSeg::Line(_)));
        time += STEP_COST * curves.map(steps).sum::<f64>();
    }
    if let Some(paint) = fill {
        time += paint_setup_cost(paint)
            + EDGE_PIXEL_COST * length
            + paint_pixel_cost(paint) * area.min(visible.area());
    }
    if let Some(stroke) = stroke {
        let scale = max_scale(transform);
        time += STEP_COST * corners * (stroke.width * scale).sqrt().min(256.0);
        let width = (stroke.width * scale).min(traced.width() + traced.height());
        // A stroke that is wider than a bend adds an edge across its width at each step.
        let is_bent = !matches!(geometry, Geometry::Path(_)) || points > corners;
        let steps =
            if is_bent && width > length / corners { (corners * length).sqrt() } else { 0.0 };
        let mut across = corners + steps;
        if let Some(pattern) = stroke.dash_pattern() {
            let mean_dash_length = pattern.iter().sum::<f64>() * scale / pattern.len() as f64;
            let dashes = if mean_dash_length * pattern.len() as f64 >= 0.5 {
                length / mean_dash_length
            } else {
                0.0
            };
            let dashes = (dashes + corners * pattern.len() as f64).min(MAX_DASHES.into());
            time += DASH_COST * dashes;
            across += dashes / 2.0;
        }
        time += paint_setup_cost(&stroke.paint)
            + EDGE_PIXEL_COST * (2.0 * length + across * width)
            + paint_pixel_cost(&stroke.paint) * (length * width).min(visible.area());
    }
    time
}
