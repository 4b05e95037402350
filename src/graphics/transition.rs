//! Interpolates between the display items of two elements.

use std::sync::Arc;

use kurbo::{Affine, BezPath, Rect, Size, Vec2};
use rustc_hash::FxHashMap;

use super::display_list::{Geometry, Item, Paint, Stroke};
use super::glyph_interpolation::{fade_glyph, interpolate_glyph};
use super::matching::{find_unmatched, match_sequences};
use super::morph::{self, morph_paths};
use super::text::{PositionedGlyph, TextBlock, compute_ink_bounds};
use crate::base::colour::Colour;
use crate::base::rich_text::RichText;
use crate::base::symbol::Symbol;

/// The items at fraction `u`. Equal glyphs move, shapes are paired in order and morph, and the
/// rest fades. Images and clips have no outline, so they cross-fade.
pub fn interpolate_items(from: Vec<Item>, to: Vec<Item>, u: f64) -> Vec<Item> {
    if u <= 0.0 || u >= 1.0 {
        return if u <= 0.0 { from } else { to };
    }
    let (Some(mut a), Some(mut b)) =
        (FlattenedItems::from_items(&from), FlattenedItems::from_items(&to))
    else {
        let layer = |items, opacity: f64| {
            [
                vec![Item::BeginGroup { opacity: opacity as f32, clip: None }],
                items,
                vec![Item::EndGroup],
            ]
        };
        return [layer(from, 1.0 - u), layer(to, u)].into_iter().flatten().flatten().collect();
    };
    let (mut matched, part_offsets) =
        (match_glyphs(&a.glyphs, &b.glyphs), compute_part_offsets(&a.glyphs, &b.glyphs));
    let unrelated = part_offsets.is_empty() && matched.iter().all(Option::is_none);
    if unrelated && (a.shapes.is_empty() || b.shapes.is_empty()) {
        a.convert_glyphs_to_shapes();
        b.convert_glyphs_to_shapes();
        matched.clear();
    }
    let mut items = Vec::new();
    for index in 0..a.shapes.len().max(b.shapes.len()) {
        items.extend(match (a.shapes.get(index), b.shapes.get(index)) {
            (Some(a), Some(b)) => Some(a.interpolate(b, u).to_item(1.0)),
            (a, b) => a.map(|a| a.to_item(1.0 - u)).or(b.map(|b| b.to_item(u))),
        });
    }
    let default_offset = match a.glyphs.is_empty() || b.glyphs.is_empty() {
        true => Vec2::ZERO,
        false => compute_ink_bounds(&b.glyphs).center() - compute_ink_bounds(&a.glyphs).center(),
    };
    let fade_unmatched = |glyph: &PositionedGlyph, presence: f64, fraction: f64| {
        let offset =
            glyph.part.and_then(|part| part_offsets.get(&part)).copied().unwrap_or(default_offset);
        let transform = glyph.transform.then_translate(offset * fraction);
        fade_glyph(PositionedGlyph { transform, ..glyph.clone() }, presence, Colour::TRANSPARENT)
    };
    let removed = find_unmatched(&matched, a.glyphs.len())
        .into_iter()
        .map(|index| fade_unmatched(&a.glyphs[index], 1.0 - u, u));
    let rest = b.glyphs.iter().zip(&matched).map(|(glyph, source)| match *source {
        Some(index) => interpolate_glyph(
            &[(1.0 - u, a.glyphs[index].clone()), (u, glyph.clone())],
            Colour::TRANSPARENT,
        ),
        None => fade_unmatched(glyph, u, u - 1.0),
    });
    let block =
        Arc::new(TextBlock::from_glyphs(&b.content, Size::ZERO, removed.chain(rest).collect()));
    if !block.glyphs.is_empty() {
        items.push(Item::Text { block, transform: Affine::IDENTITY, paint: Colour::BLACK.into() });
    }
    items
}

/// The estimated maximum nanoseconds that `item` adds to [`interpolate_items`].
pub fn estimate_cost(item: &Item) -> f64 {
    match item {
        Item::Shape { geometry: Geometry::Path(path), .. } => morph::estimate_cost(path),
        Item::Text { block, .. } => {
            block.glyphs.iter().map(|g| morph::estimate_cost(&g.glyph.outline)).sum()
        }
        _ => 0.0,
    }
}

/// Matches glyphs within parts of the same name first, and then the remaining ones.
fn match_glyphs(a: &[PositionedGlyph], b: &[PositionedGlyph]) -> Vec<Option<usize>> {
    let keys = |glyphs: &[PositionedGlyph]| Vec::from_iter(glyphs.iter().map(|g| (g.part, g.key)));
    let mut matched = match_sequences(&keys(a), &keys(b));
    let unmatched_a = find_unmatched(&matched, a.len());
    let unmatched_b: Vec<_> = (0..b.len()).filter(|&index| matched[index].is_none()).collect();
    let keys = |glyphs: &[PositionedGlyph], indices: &[usize]| {
        Vec::from_iter(indices.iter().map(|&index| glyphs[index].key))
    };
    for (source, &index) in match_sequences(&keys(a, &unmatched_a), &keys(b, &unmatched_b))
        .into_iter()
        .zip(&unmatched_b)
    {
        matched[index] = source.map(|source| unmatched_a[source]);
    }
    matched
}

/// The displacement of each part that occurs in both `a` and `b`.
fn compute_part_offsets(a: &[PositionedGlyph], b: &[PositionedGlyph]) -> FxHashMap<Symbol, Vec2> {
    let boxes = |glyphs: &[PositionedGlyph]| {
        let mut boxes = FxHashMap::<Symbol, Rect>::default();
        for (part, bounds) in glyphs.iter().filter_map(|glyph| Some((glyph.part?, glyph.bounds())))
        {
            boxes.entry(part).and_modify(|all| *all = all.union(bounds)).or_insert(bounds);
        }
        boxes
    };
    let before = boxes(a);
    boxes(b)
        .iter()
        .filter_map(|(part, to)| Some((*part, to.center() - before.get(part)?.center())))
        .collect()
}

/// Items with their transforms and opacities applied.
#[derive(Default)]
struct FlattenedItems {
    shapes: Vec<PaintedPath>,
    glyphs: Vec<PositionedGlyph>,
    content: RichText,
}

impl FlattenedItems {
    fn from_items(items: &[Item]) -> Option<Self> {
        let (mut flattened, mut opacities) = (Self::default(), vec![1.0]);
        for item in items {
            let opacity = *opacities.last()?;
            match item {
                Item::Shape { geometry, transform, fill, stroke } => {
                    let scale = transform.determinant().abs().sqrt();
                    let flatten =
                        |paint: &Paint| paint.multiply_alpha(opacity).apply_transform(*transform);
                    let stroke = stroke.as_ref().map(|stroke| Stroke {
                        paint: flatten(&stroke.paint),
                        width: stroke.width * scale,
                        dash: stroke
                            .dash_pattern()
                            .map(|dash| dash.iter().map(|on| on * scale).collect()),
                    });
                    let (path, fill) =
                        (*transform * geometry.to_path(), fill.as_ref().map(flatten));
                    flattened.shapes.push(PaintedPath { path, fill, stroke });
                }
                Item::Text { block, transform, paint: Paint::Solid(colour) } => {
                    flattened.content.append(&block.content);
                    flattened.glyphs.extend(block.glyphs.iter().map(|glyph| PositionedGlyph {
                        transform: *transform * glyph.transform,
                        colour: Some(glyph.resolve_colour(*colour).multiply_alpha(opacity)),
                        ..glyph.clone()
                    }));
                }
                // Matched glyphs have one colour each, so a gradient's morph as outlines.
                Item::Text { block, transform, paint: paint @ Paint::Gradient(..) } => {
                    let paint = paint.multiply_alpha(opacity).apply_transform(*transform);
                    for run in block.glyphs.chunk_by(|a, b| a.colour == b.colour) {
                        let path: BezPath = run.iter().flat_map(PositionedGlyph::outline).collect();
                        let (path, fill) =
                            (*transform * path, Some(paint.resolve_glyph_paint(run[0].colour)));
                        flattened.shapes.push(PaintedPath { path, fill, stroke: None });
                    }
                }
                Item::BeginGroup { opacity: group_opacity, clip: None } => {
                    opacities.push(opacity * f64::from(*group_opacity))
                }
                Item::EndGroup => _ = opacities.pop(),
                Item::BeginGroup { .. }
                | Item::Image { .. }
                | Item::Photo { .. }
                | Item::Markers { .. }
                | Item::Depth { .. }
                | Item::Blur(_) => return None,
            }
        }
        // A formula paints its parts after the rest, but they match in reading order.
        if flattened.glyphs.iter().any(|glyph| glyph.part.is_some()) {
            flattened.glyphs.sort_by_key(|glyph| glyph.offset);
        }
        Some(flattened)
    }

    /// Replaces each run of glyphs of one colour with one shape.
    fn convert_glyphs_to_shapes(&mut self) {
        for run in std::mem::take(&mut self.glyphs).chunk_by(|a, b| a.colour == b.colour) {
            let path = run.iter().flat_map(PositionedGlyph::outline).collect();
            self.shapes.push(PaintedPath {
                path,
                fill: run[0].colour.map(Paint::Solid),
                stroke: None,
            });
        }
    }
}

struct PaintedPath {
    path: BezPath,
    fill: Option<Paint>,
    stroke: Option<Stroke>,
}

impl PaintedPath {
    fn interpolate(&self, other: &Self, u: f64) -> Self {
        let mix = |a: Option<&Paint>, b: Option<&Paint>| {
            a.unwrap_or(&Paint::TRANSPARENT).mix(b.unwrap_or(&Paint::TRANSPARENT), u)
        };
        let (from, to) = (self.stroke.as_ref(), other.stroke.as_ref());
        let stroke = from.or(to).zip(to.or(from)).map(|(a, b)| Stroke {
            paint: mix(from.map(|stroke| &stroke.paint), to.map(|stroke| &stroke.paint)),
            width: a.width + (b.width - a.width) * u,
            dash: if u < 0.5 { a } else { b }.dash.clone(),
        });
        Self {
            path: morph_paths(&self.path, &other.path, u),
            fill: Some(mix(self.fill.as_ref(), other.fill.as_ref())),
            stroke,
        }
    }

    fn to_item(&self, opacity: f64) -> Item {
        Item::Shape {
            geometry: Geometry::Path(Arc::new(self.path.clone())),
            transform: Affine::IDENTITY,
            fill: self.fill.as_ref().map(|fill| fill.multiply_alpha(opacity)),
            stroke: self.stroke.clone().map(|stroke| stroke.multiply_alpha(opacity)),
        }
    }
}
