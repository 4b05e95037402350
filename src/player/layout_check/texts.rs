//! Measures the texts of a frame: which glyphs are visible, cut or faint.

use std::sync::Arc;

use indexmap::IndexMap;
use kurbo::{Affine, PathEl, Point, Rect, Vec2};
use rustc_hash::FxBuildHasher;

use super::layers::{LayerStack, PointSample, TextItem};
use super::raster::{ItemSampler, Pixel};
use crate::base::budget::Budget;
use crate::base::colour::Colour;
use crate::base::diagnostic::Result;
use crate::graphics::display_list::{Geometry, Item, Paint};
use crate::graphics::glyph::Glyph;
use crate::graphics::text::{PositionedGlyph, TextBlock};
use crate::scene_graph::elements::text::{Halo, TextElem};
use crate::scene_graph::node::NodeId;
use crate::scene_graph::paint::TextOrigins;
use crate::scene_graph::tree::{ROOT, SceneTree};

pub const MIN_CONTRAST: f32 = 3.0;
/// A glyph that contributes less to its pixels is invisible.
const MIN_OPACITY: f32 = 0.02;
/// In em: how far ink may pass a boundary, and how far inside it a glyph must reach to be visible.
const CUT_TOLERANCE: f64 = 0.04;
/// This many consecutive glyphs of low contrast make a text illegible.
const MIN_FAINT_RUN: usize = 3;

/// One text or formula with its parts, or one label of a plot.
pub struct PaintedText {
    /// The root for the caption.
    pub node: NodeId,
    /// That of its first item.
    pub block: Arc<TextBlock>,
    /// In stage pixels.
    pub font_size: f64,
    pub ink_bounds: Rect,
    /// Those that are visible.
    pub glyphs: Vec<PaintedGlyph>,
    /// Those behind something opaque.
    pub covered_glyphs: Vec<PaintedGlyph>,
    pub is_cut_by_stage: bool,
    pub is_cut_by_clip: bool,
    pub low_contrast: Option<Contrast>,
}

pub struct PaintedGlyph {
    pub glyph: Arc<Glyph>,
    /// To the stage.
    pub transform: Affine,
    pub bounds: Rect,
    /// Its contribution to the pixels that it covers.
    pub opacity: f32,
}

#[derive(Clone, Copy)]
pub struct Contrast {
    pub ratio: f32,
    /// As they appear on screen.
    pub foreground: Colour,
    pub background: Colour,
    pub backdrop_bounds: Rect,
    /// Whether the glyph is translucent, or behind something translucent.
    pub is_dimmed: bool,
}

/// What is painted around the glyphs of a text item.
#[derive(Clone, Copy, Default)]
struct Outlines {
    halo: Option<Colour>,
    stroke: Option<Colour>,
}

/// The texts that have a visible glyph, in paint order.
pub fn measure_texts(
    stack: &LayerStack,
    tree: &SceneTree,
    origins: &TextOrigins,
    budget: &mut Budget,
) -> Result<Vec<PaintedText>> {
    let mut texts = IndexMap::<_, PaintedText, FxBuildHasher>::default();
    for (index, item) in stack.texts.iter().enumerate() {
        let origin = origins.find_origin(&item.block);
        let source = origin.map_or(ROOT, |origin| find_whole_text(tree, origin.node));
        let node = origin.and_then(|origin| origin.copy).unwrap_or(source);
        // An element that is not a text may paint several labels.
        let label_index = (!tree[source].kind.capabilities.has_baseline).then_some(index);
        let text = texts.entry((node, source, label_index)).or_insert_with(|| PaintedText {
            node,
            block: item.block.clone(),
            font_size: f64::INFINITY,
            ink_bounds: Rect::new(f64::MAX, f64::MAX, f64::MIN, f64::MIN),
            glyphs: Vec::new(),
            covered_glyphs: Vec::new(),
            is_cut_by_stage: false,
            is_cut_by_clip: false,
            low_contrast: None,
        });
        let outlines = origin.map_or_default(|origin| Outlines {
            halo: tree[origin.node].explicit(Halo::halo),
            stroke: origin.stroke,
        });
        ItemMeasurer::new(stack, item, outlines, budget).add_glyphs(text)?;
    }
    Ok(texts.into_values().filter(|text| !text.glyphs.is_empty()).collect())
}

/// The text or formula of which node `id` is a `\part`, or else `id`.
fn find_whole_text(tree: &SceneTree, id: NodeId) -> NodeId {
    let is_part = |id: NodeId| {
        let (node, parent) = (&tree[id], &tree[tree[id].parent]);
        parent.has(TextElem::content) && parent.span == node.span
    };
    tree.ancestors(id).find(|&id| !is_part(id)).unwrap_or(ROOT)
}

struct ItemMeasurer<'a> {
    stack: &'a LayerStack,
    item: &'a TextItem,
    outlines: Outlines,
    font_size: f64,
    /// The text's paint over its whole box, if it is a gradient.
    gradient: Option<ItemSampler>,
    /// The last pair of colours and its ratio, which most glyphs of a text share.
    last_ratio: Option<([Pixel; 2], f32)>,
    budget: &'a mut Budget,
}

impl<'a> ItemMeasurer<'a> {
    fn new(
        stack: &'a LayerStack,
        item: &'a TextItem,
        outlines: Outlines,
        budget: &'a mut Budget,
    ) -> Self {
        let gradient = matches!(item.paint, Paint::Gradient(..)).then(|| {
            let geometry = Geometry::Rect(item.block.ink_bounds.inflate(1.0, 1.0), 0.0);
            let (transform, fill) = (item.transform, Some(item.paint.clone()));
            ItemSampler::new(Item::Shape { geometry, transform, fill, stroke: None }, stack.stage)
        });
        let font_size = item.measure_font_size();
        Self { stack, item, outlines, font_size, gradient, last_ratio: None, budget }
    }

    fn add_glyphs(&mut self, text: &mut PaintedText) -> Result<()> {
        let (item, first_index) = (self.item, text.glyphs.len());
        let (mut run_length, mut last_contrast) = (0, None);
        for placed in item.block.glyphs.iter().filter(|it| !it.glyph.is_blank()) {
            self.budget.charge(40)?;
            let alpha = item.paint.resolve_glyph_paint(placed.colour).max_alpha();
            if alpha < MIN_OPACITY {
                continue;
            }
            let transform = item.transform * placed.transform;
            let bounds = transform.transform_rect_bbox(get_ink_box(&placed.glyph));
            text.ink_bounds = text.ink_bounds.union(bounds);
            let Some(point) = self.clip_glyph(&placed.glyph, transform, bounds, text) else {
                continue;
            };
            let sample = self.stack.sample_point(item, point, false, self.budget)?;
            let opacity = alpha * self.stack.compute_transmission(&sample);
            let glyph = PaintedGlyph { glyph: placed.glyph.clone(), transform, bounds, opacity };
            if opacity < MIN_OPACITY {
                text.covered_glyphs.push(glyph);
                continue;
            }
            text.glyphs.push(glyph);
            last_contrast = self.find_low_contrast(placed, &sample, point, bounds, opacity)?;
            run_length = if last_contrast.is_some() { run_length + 1 } else { 0 };
            // A span in a colour of its own may be a single symbol.
            if run_length >= MIN_FAINT_RUN || placed.colour.is_some() {
                text.low_contrast = text.low_contrast.or(last_contrast);
            }
        }
        if text.glyphs.len() > first_index {
            text.font_size = text.font_size.min(self.font_size);
        }
        if run_length == text.glyphs.len() - first_index {
            text.low_contrast = text.low_contrast.or(last_contrast);
        }
        Ok(())
    }

    /// Records in `text` what cuts the glyph, and returns a point of it that nothing cuts.
    fn clip_glyph(
        &self,
        glyph: &Glyph,
        transform: Affine,
        bounds: Rect,
        text: &mut PaintedText,
    ) -> Option<Point> {
        let (centre, tolerance) = (bounds.center(), CUT_TOLERANCE * self.font_size);
        let move_inwards = |point: Point| {
            let offset = centre - point;
            point
                + Vec2::new(
                    offset.x.clamp(-tolerance, tolerance),
                    offset.y.clamp(-tolerance, tolerance),
                )
        };
        let is_inside = |&point: &Point| {
            self.stack.stage.contains(point) && self.stack.is_inside_clips(self.item, point)
        };
        let Rect { x0, y0, x1, y1 } = bounds;
        let corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)].map(|it| move_inwards(it.into()));
        if corners.iter().all(is_inside) {
            return Some(centre);
        }
        let ink_points = glyph.outline.elements().iter().filter_map(PathEl::end_point);
        let ink_points = ink_points.map(|point| move_inwards(transform * point));
        let mut inside_point = Some(centre).filter(is_inside);
        for point in ink_points.chain(corners.into_iter().filter(|_| glyph.outline.is_empty())) {
            if !self.stack.is_inside_clips(self.item, point) {
                text.is_cut_by_clip = true;
            } else if !self.stack.stage.contains(point) {
                text.is_cut_by_stage = true;
            } else {
                inside_point.get_or_insert(point);
            }
        }
        inside_point
    }

    /// The contrast at `point`, if it is too low there and at another point of the glyph.
    fn find_low_contrast(
        &mut self,
        placed: &PositionedGlyph,
        sample: &PointSample,
        point: Point,
        bounds: Rect,
        opacity: f32,
    ) -> Result<Option<Contrast>> {
        if placed.glyph.colour_bitmap.is_some() {
            return Ok(None);
        }
        let Some(contrast) = self.measure_low_contrast(placed, sample, point)? else {
            return Ok(None);
        };
        let mut is_low_at = |point, includes_shadows| -> Result<bool> {
            let sample =
                self.stack.sample_point(self.item, point, includes_shadows, self.budget)?;
            Ok(self.measure_low_contrast(placed, &sample, point)?.is_some())
        };
        // A shadow may make a text legible, but that of a dark text does not make it illegible.
        let offset = bounds.size().to_vec2() * 0.3;
        let is_low = is_low_at(point, true)?
            && (is_low_at(point + offset, false)? || is_low_at(point - offset, false)?);
        Ok(is_low.then_some(Contrast { is_dimmed: opacity < 0.99, ..contrast }))
    }

    fn measure_low_contrast(
        &mut self,
        placed: &PositionedGlyph,
        sample: &PointSample,
        point: Point,
    ) -> Result<Option<Contrast>> {
        let (Some(backdrop_bounds), stack) = (sample.backdrop_bounds, self.stack) else {
            return Ok(None);
        };
        let fill = match (&self.gradient, self.item.paint.resolve_glyph_paint(placed.colour)) {
            (Some(gradient), Paint::Gradient(..)) => gradient.sample_pixel(point, self.budget)?,
            (_, paint) => paint.to_colour().into(),
        };
        let halo = self.outlines.halo.map_or_default(Pixel::from);
        let pixels = [fill.composite_over(halo), halo].map(|it| stack.composite_text(sample, it));
        let [foreground, background] = pixels.map(|pixel| Colour(pixel.0));
        let ratio = match self.last_ratio {
            Some((last_pixels, ratio)) if last_pixels == pixels => ratio,
            _ => self.last_ratio.insert((pixels, foreground.compute_contrast(background))).1,
        };
        // The threshold is that of the ratio as a message rounds it.
        let is_sufficient = |ratio: f32| ratio >= MIN_CONTRAST - 0.005;
        let is_outlined = |stroke: Colour| {
            let stroke = Colour(stack.composite_text(sample, stroke.into()).0);
            [foreground, background].iter().any(|it| is_sufficient(stroke.compute_contrast(*it)))
        };
        let is_low = !is_sufficient(ratio) && !self.outlines.stroke.is_some_and(is_outlined);
        Ok(is_low.then_some(Contrast {
            ratio,
            foreground,
            background,
            backdrop_bounds,
            is_dimmed: false,
        }))
    }
}

/// The bounds of a colour glyph are those of its bitmap, which has a wide margin.
fn get_ink_box(glyph: &Glyph) -> Rect {
    if glyph.colour_bitmap.is_some() { glyph.bounds.inset(-0.28) } else { glyph.bounds }
}
