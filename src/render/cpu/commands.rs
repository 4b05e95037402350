//! Encodes display items as draw commands.

use std::borrow::Cow;
use std::sync::Arc;

use kurbo::{Affine, BezPath, Point, Rect, Vec2};
use smallvec::SmallVec;
use vello_common::fearless_simd::dispatch;
use vello_cpu::Level;

use super::area::Area;
use super::bilinear::sample_bitmap;
use super::blur::{BlurRenderer, compute_blur_bounds};
use super::coverage::{Coverage, Rasteriser, max_scale};
use super::depth::DepthCommand;
use super::enlargement::Enlargement;
use super::gradient::{GradientShader, RampCache};
use super::images::{ImageResampler, select_photo_level};
use super::markers::{MAX_STAMP_SIDE, StampedMarkers};
use super::patch::{Channel, Patch};
use super::rounded::SdfShape;
use super::surface::{FULL_WEIGHT, Surface, opacity_to_weight, pack_colour};
use crate::graphics::cache::GenerationalCache;
use crate::graphics::display_list::{Geometry, Item, Paint, Stroke};
use crate::graphics::glyph::Glyph;
use crate::graphics::markers::MarkerBatch;
use crate::graphics::photo::Photo;
use crate::graphics::text::PositionedGlyph;

/// Past this many pixels, it is cheaper to follow a shape's edge than to visit each.
const MAX_SMALL_SHAPE_PIXELS: u64 = 80 * 80;
/// The masks of glyphs up to this many pixels a side are cached.
pub const MAX_CACHED_GLYPH_SIDE: u32 = 160;
/// Cached glyphs are positioned in this many steps per pixel.
const GLYPH_SUBPIXEL_STEPS: f64 = 8.0;

pub enum DrawCommand {
    Rounded(SdfShape),
    MaskFill {
        coverage: Arc<Coverage>,
        offset: (i32, i32),
        area: Area,
        colour: u32,
    },
    MaskShade {
        coverage: Arc<Coverage>,
        offset: (i32, i32),
        area: Area,
        shader: Box<GradientShader>,
    },
    Enlarge(Box<Enlargement>),
    Markers(Box<StampedMarkers>),
    Depth(Box<DepthCommand>),
    Blit {
        pixels: Arc<Surface>,
        offset: (i32, i32),
        opacity: u32,
    },
    PushLayer {
        opacity: u32,
        clip: Option<Arc<Coverage>>,
    },
    PopLayer,
}

pub type DrawCommands = SmallVec<DrawCommand, 2>;

impl DrawCommand {
    /// The heap size that the command may retain.
    pub fn byte_size(&self) -> usize {
        match self {
            Self::MaskFill { coverage, .. }
            | Self::MaskShade { coverage, .. }
            | Self::PushLayer { clip: Some(coverage), .. } => coverage.byte_size(),
            Self::Blit { pixels, .. } => pixels.byte_size(),
            Self::Markers(markers) => markers.byte_size(),
            Self::Depth(command) => command.byte_size(),
            Self::Enlarge(enlargement) => enlargement.rows.byte_size(),
            _ => 0,
        }
    }
}

/// The bits of a transform, as a hash key.
pub type TransformKey = [u64; 6];

pub fn transform_key(transform: Affine) -> TransformKey {
    transform.as_coeffs().map(f64::to_bits)
}

/// Splits a transform into whole pixels and the rest, whose shift is rounded to `steps` a pixel.
pub fn snap_transform(transform: Affine, steps: f64) -> ((i32, i32), Affine) {
    let shift = (transform.translation() * steps + Vec2::splat(0.5)).floor() / steps;
    let integer_shift = shift.floor();
    let rest = transform.with_translation(shift - integer_shift);
    let pixels = |length: f64| length.clamp(-1e8, 1e8) as i32;
    ((pixels(integer_shift.x), pixels(integer_shift.y)), rest)
}

/// The bounds of what `item` paints, or of its clip if it begins a group.
#[inline]
pub fn item_bounds(item: &Item, view: Affine) -> Option<Rect> {
    let (local, transform) = match item {
        Item::Shape { geometry, transform, stroke, .. } => {
            return Some(shape_bounds(geometry, view * *transform, stroke.as_ref()));
        }
        Item::BeginGroup { clip: Some((geometry, transform)), .. } => {
            return Some(shape_bounds(geometry, view * *transform, None));
        }
        Item::Text { block, transform, .. } => (block.ink_bounds, transform),
        Item::Image { source, transform, .. } => (*source - source.center().to_vec2(), transform),
        Item::Photo { photo, transform, .. } => {
            (Rect::from_center_size((0.0, 0.0), photo.size()), transform)
        }
        Item::Markers { batch, transform } => (batch.bounds, transform),
        Item::Depth { group, transform } => (group.bounds, transform),
        Item::Blur(blur) => return Some(compute_blur_bounds(blur, view)),
        Item::BeginGroup { clip: None, .. } | Item::EndGroup => return None,
    };
    Some((view * *transform).transform_rect_bbox(local).inflate(1.0, 1.0))
}

fn shape_bounds(geometry: &Geometry, transform: Affine, stroke: Option<&Stroke>) -> Rect {
    let rect = match *geometry {
        Geometry::Ellipse(x, y) => {
            let [a, b, c, d, e, f] = transform.pre_scale_non_uniform(x, y).as_coeffs();
            Rect::new(e, f, e, f).inflate((a * a + c * c).sqrt(), (b * b + d * d).sqrt())
        }
        Geometry::Rect(rect, _) => transform.transform_rect_bbox(rect),
        Geometry::Tile(rect, _) => transform.transform_rect_bbox(rect).inflate(0.51, 0.51),
        Geometry::Path(ref path) => transform.transform_rect_bbox(path.control_box()),
    };
    let margin = stroke.map_or(0.0, |stroke| stroke.width.max(0.0) * max_scale(transform) / 2.0);
    rect.inflate(margin, margin)
}

/// A [`Geometry::Tile`] in device pixels. `transform` must not rotate.
fn snap_tile(rect: Rect, is_snapped: [bool; 4], transform: Affine) -> Rect {
    let (from, to) = (transform * rect.origin(), transform * Point::new(rect.x1, rect.y1));
    let sides = [from.x, from.y, to.x, to.y];
    let [x0, y0, x1, y1] =
        std::array::from_fn(
            |side| if is_snapped[side] { sides[side].round() } else { sides[side] },
        );
    Rect::new(x0, y0, x1, y1).abs()
}

fn geometry_path(geometry: &Geometry) -> Cow<'_, BezPath> {
    match geometry {
        Geometry::Path(path) => Cow::Borrowed(path),
        other => Cow::Owned(other.to_path()),
    }
}

type CachedGlyph = (Arc<Glyph>, Arc<Coverage>, Area);

pub struct CommandEncoder {
    aliased: bool,
    level: Level,
    patch: Patch,
    shapes: Rasteriser,
    glyphs: Rasteriser,
    /// Keyed by the glyph's pointer. An entry retains its glyph, so the pointer is not reused.
    glyph_masks: GenerationalCache<(usize, TransformKey), CachedGlyph>,
    images: ImageResampler,
    pub ramps: RampCache,
    blurs: Box<BlurRenderer>,
}

impl CommandEncoder {
    pub fn new(width: u32, height: u32, level: Level, aliased: bool) -> Self {
        Self {
            aliased,
            level,
            patch: Patch::default(),
            shapes: Rasteriser::new(width, height, level, aliased),
            glyphs: Rasteriser::new(
                MAX_CACHED_GLYPH_SIDE + 4,
                MAX_CACHED_GLYPH_SIDE + 4,
                level,
                aliased,
            ),
            glyph_masks: GenerationalCache::new(4 << 20),
            images: ImageResampler::new(aliased),
            ramps: RampCache::default(),
            blurs: Box::new(BlurRenderer::new(width, height, level, aliased)),
        }
    }

    /// The commands that paint `item` inside `area`.
    pub fn encode_item(&mut self, item: &Item, view: Affine, area: Area) -> DrawCommands {
        let mut commands = DrawCommands::new();
        match item {
            Item::Shape { geometry, transform, fill, stroke } => {
                let fill = fill.as_ref().filter(|fill| fill.is_visible());
                let stroke = stroke.as_ref().filter(|s| s.width > 0.0 && s.paint.is_visible());
                self.encode_shape(geometry, view * *transform, fill, stroke, area, &mut commands);
            }
            Item::Text { block, transform, paint } => {
                let glyphs = block.glyphs.iter();
                commands.extend(
                    glyphs.filter_map(|g| self.encode_glyph(g, view * *transform, paint, area)),
                );
            }
            Item::Image { bitmap, source, transform, opacity: 1.0, smooth }
                if !self.aliased
                    && *source == bitmap.rect()
                    && let Some(enlargement) =
                        Enlargement::from_bitmap(bitmap, view * *transform, *smooth, area) =>
            {
                commands.push(DrawCommand::Enlarge(Box::new(enlargement)))
            }
            Item::Image { bitmap, source, transform, opacity, smooth } => {
                let resampled =
                    self.images.resample(bitmap, *source, view * *transform, *smooth, area);
                let opacity = opacity_to_weight(*opacity);
                commands.extend(resampled.map(|(pixels, offset)| DrawCommand::Blit {
                    pixels,
                    offset,
                    opacity,
                }));
            }
            Item::Photo { photo, transform, opacity } => {
                commands.extend(self.encode_photo(photo, view * *transform, *opacity, area));
            }
            Item::BeginGroup { opacity, clip } => {
                let clip = clip.as_ref().map(|(geometry, transform)| {
                    Arc::new(
                        self.shapes.fill(geometry_path(geometry).elements(), view * *transform),
                    )
                });
                commands
                    .push(DrawCommand::PushLayer { opacity: opacity_to_weight(*opacity), clip });
            }
            Item::Markers { batch, transform } => {
                self.encode_markers(batch, view * *transform, area, &mut commands)
            }
            Item::EndGroup => commands.push(DrawCommand::PopLayer),
            Item::Depth { group, transform } => {
                let (view, options) = (view * *transform, (self.level, self.aliased));
                let command =
                    DepthCommand::new(group, view, area, options, &mut |item, area, commands| {
                        commands.extend(self.encode_item(item, view, area))
                    });
                commands.push(DrawCommand::Depth(Box::new(command)));
            }
            Item::Blur(blur) => commands.extend(self.blurs.encode_blur(blur, view, area)),
        }
        commands
    }

    fn encode_shape(
        &mut self,
        geometry: &Geometry,
        transform: Affine,
        fill: Option<&Paint>,
        stroke: Option<&Stroke>,
        area: Area,
        commands: &mut DrawCommands,
    ) {
        if let Geometry::Tile(rect, is_snapped) = *geometry {
            let snapped = Geometry::Rect(snap_tile(rect, is_snapped, transform), 0.0);
            let fill = fill.map(|fill| fill.apply_transform(transform));
            return self.encode_shape(
                &snapped,
                Affine::IDENTITY,
                fill.as_ref(),
                stroke,
                area,
                commands,
            );
        }
        let full_area = Area::enclosing(shape_bounds(geometry, transform, stroke));
        let (width, height) = (full_area.width() as u64, full_area.height() as u64);
        let is_solid = |paint: &Paint| matches!(paint, Paint::Solid(_));
        let is_small = fill.is_none_or(is_solid)
            && stroke.is_none_or(|stroke| is_solid(&stroke.paint))
            && !self.aliased
            && width * height <= MAX_SMALL_SHAPE_PIXELS
            && width.max(height) < 1000;
        if is_small && let Some(rounded) = SdfShape::new(geometry, transform, fill, stroke) {
            return commands.push(DrawCommand::Rounded(rounded));
        }
        let path = geometry_path(geometry);
        if is_small && !full_area.is_empty() {
            let fill = fill.map(|paint| pack_colour(paint.to_colour()));
            let pixels = Arc::new(self.paint_patch(&path, transform, fill, stroke, full_area));
            return commands.push(DrawCommand::Blit {
                pixels,
                offset: (0, 0),
                opacity: FULL_WEIGHT,
            });
        }
        if let Some(paint) = fill {
            let coverage = Arc::new(self.shapes.fill(path.elements(), transform));
            commands.push(self.encode_mask(coverage, (0, 0), area, paint, transform));
        }
        if let Some(stroke) = stroke {
            let paint = self.shapes.trace_stroke(path.elements(), transform, stroke);
            let coverage = Arc::new(self.shapes.compute_coverage());
            commands.push(self.encode_mask(coverage, (0, 0), area, &paint, transform));
        }
    }

    /// A small shape that lies inside `area`, with a packed `fill`.
    #[inline]
    fn paint_patch(
        &mut self,
        path: &BezPath,
        transform: Affine,
        fill: Option<u32>,
        stroke: Option<&Stroke>,
        area: Area,
    ) -> Surface {
        self.patch.reset(area);
        if fill.is_some() {
            self.shapes.trace_fill(path.elements(), transform);
            self.add_traced(Channel::Fill);
        }
        let stroke = stroke.map_or(0, |stroke| {
            let paint = self.shapes.trace_stroke(path.elements(), transform, stroke);
            self.add_traced(Channel::Stroke);
            pack_colour(paint.to_colour())
        });
        dispatch!(self.level, _simd => self.patch.paint(fill.unwrap_or(0), stroke))
    }

    fn encode_markers(
        &mut self,
        batch: &MarkerBatch,
        transform: Affine,
        area: Area,
        commands: &mut DrawCommands,
    ) {
        let size = transform.transform_rect_bbox(batch.compute_marker_bounds()).size();
        if self.aliased || size.max_side() > MAX_STAMP_SIDE {
            for item in batch.to_items(transform) {
                let bounds = item_bounds(&item, Affine::IDENTITY).unwrap_or_default();
                let visible = Area::enclosing(bounds).intersect(area);
                if !visible.is_empty() {
                    commands.extend(self.encode_item(&item, Affine::IDENTITY, visible));
                }
            }
            return;
        }
        let path = batch.marker.to_path();
        let stroke = batch.stroke.map(|(colour, width)| Stroke::new(colour, width));
        let markers =
            StampedMarkers::new(batch, transform, area, |area, transform, fill, has_outline| {
                self.paint_patch(
                    &path,
                    transform,
                    Some(fill),
                    stroke.as_ref().filter(|_| has_outline),
                    area,
                )
            });
        commands.push(DrawCommand::Markers(Box::new(markers)));
    }

    fn encode_photo(
        &mut self,
        photo: &Photo,
        transform: Affine,
        opacity: f32,
        area: Area,
    ) -> Option<DrawCommand> {
        let level = select_photo_level(photo, transform, self.aliased);
        let (bitmap, transform) = photo.decode_scaled(level, transform)?;
        let (pixels, offset) = if self.aliased {
            self.images.resample(&bitmap, bitmap.rect(), transform, true, area)?
        } else {
            (Arc::new(sample_bitmap(&bitmap, transform, area)?), (0, 0))
        };
        Some(DrawCommand::Blit { pixels, offset, opacity: opacity_to_weight(opacity) })
    }

    fn add_traced(&mut self, channel: Channel) {
        dispatch!(self.level, _simd => self.patch.add(channel, self.shapes.traced()));
    }

    fn encode_glyph(
        &mut self,
        positioned: &PositionedGlyph,
        block: Affine,
        text_paint: &Paint,
        area: Area,
    ) -> Option<DrawCommand> {
        let (glyph, transform) = (&positioned.glyph, block * positioned.transform);
        let rect = transform.transform_rect_bbox(glyph.bounds);
        if !rect.overlaps(area.rect()) {
            return None;
        }
        let paint = text_paint.resolve_glyph_paint(positioned.colour);
        if let Some((bitmap, bitmap_transform)) = &glyph.colour_bitmap {
            let transform = transform * *bitmap_transform;
            let (pixels, offset) =
                self.images.resample(bitmap, bitmap.rect(), transform, true, area)?;
            return Some(DrawCommand::Blit {
                pixels,
                offset,
                opacity: opacity_to_weight(paint.max_alpha()),
            });
        }
        if rect.size().max_side() > MAX_CACHED_GLYPH_SIDE.into() {
            let coverage = Arc::new(self.shapes.fill(glyph.outline.elements(), transform));
            return Some(self.encode_mask(coverage, (0, 0), area, &paint, block));
        }
        let (offset, subpixel_transform) = snap_transform(transform, GLYPH_SUBPIXEL_STEPS);
        let key = (Arc::as_ptr(glyph) as usize, transform_key(subpixel_transform));
        let (_, coverage, mask_area) = self.glyph_masks.get(&key).unwrap_or_else(|| {
            let mask_area = Area::enclosing(subpixel_transform.transform_rect_bbox(glyph.bounds));
            let in_corner = subpixel_transform.then_translate(-mask_area.rect().origin().to_vec2());
            let coverage = self.glyphs.fill(glyph.outline.elements(), in_corner);
            let bytes = coverage.byte_size();
            self.glyph_masks.insert(key, (glyph.clone(), Arc::new(coverage), mask_area), bytes)
        });
        let area = mask_area.translated(offset);
        Some(self.encode_mask(coverage, (area.x0, area.y0), area, &paint, block))
    }

    /// `transform` maps the coordinates of `paint` to pixels.
    #[inline]
    fn encode_mask(
        &mut self,
        coverage: Arc<Coverage>,
        offset: (i32, i32),
        area: Area,
        paint: &Paint,
        transform: Affine,
    ) -> DrawCommand {
        match paint {
            Paint::Solid(colour) => {
                DrawCommand::MaskFill { coverage, offset, area, colour: pack_colour(*colour) }
            }
            Paint::Gradient(placed, opacity) => {
                let shader = Box::new(self.ramps.create_shader(placed, *opacity, transform));
                DrawCommand::MaskShade { coverage, offset, area, shader }
            }
        }
    }
}
