//! `math`. A formula paints the glyphs that lie in no part, and each part is a formula inside it.
//! The parts of a `text` are such formulas too.

use std::sync::Arc;

use glam::DVec2;
use indexmap::IndexMap;
use kurbo::{Affine, Point, Size, Vec2};

use super::glyph_runs;
use super::text_painter::{WriteProgress, compute_block_size};
use crate::base::diagnostic::Result;
use crate::base::stack::ensure_stack;
use crate::base::symbol::Symbol;
use crate::base::text_style::PART_SEPARATOR;
use crate::graphics::display_list::Geometry;
use crate::graphics::glyph_interpolation::GlyphRuns;
use crate::graphics::maths::{Formula, FormulaGlyph, formula};
use crate::graphics::text::{PositionedGlyph, TextBlock, compute_ink_bounds};
use crate::scene_graph::build::{Builder, PartKey};
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{ChildPainting, EffectState, Painter, ShapeStyle};
use crate::schema::{Anchored, Common, DefaultPaint, ElementKind, PropertyId, properties};
use crate::value::Value;

pub const ELEMENTS: &[ElementKind] = &[MathElem::KIND];

/// How far a halo extends from the glyphs, in em.
const HALO_RADIUS: f64 = 0.14;

properties! {
    /// The properties of `text` and `math`.
    pub struct Halo {
        /// The colour of an outline that keeps it readable over lines, such as `theme.background`.
        halo: Paint = transparent, inherited;
    }
}

element! {
    /// A formula. `\part{name}{…}` makes a named child, and `\val{x}` prints a value.
    pub struct MathElem: "math" {
        /// Its LaTeX, best written as raw text.
        content: Text, required, content, latex;
        /// The size of its letters, in pixels.
        font_size: Number = 40.0, inherited, non_negative;
    }
    include: [Halo, Anchored];
    state: MathState;
    capabilities: {
        default_paint: DefaultPaint::Text,
        generates_children: true,
        has_baseline: true,
        passes_style: true,
        aliases: &["tex", "latex", "mathtex", "maths", "formula", "equation"],
    };
}

struct MathState {
    /// The glyphs that lie in no part.
    runs: GlyphRuns,
    /// The index of its first glyph, and its glyph count including parts, so that the `write`
    /// effect follows the reading order of the whole formula.
    glyph_range: DVec2,
}

impl Element for MathElem {
    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let (node, context) = (builder.node(id), builder.partial.frame);
        // A part has no `content`; its formula populates it.
        let Some(content) = node.get(Self::content) else { return Ok(()) };
        let latex = content.latex(context.language);
        let formula =
            formula(context.resources, &latex, context.language_tag()).map_err(|error| {
                node.attach_property_span(Self::content, error.to_diagnostic(false))
            })?;
        builder.budget.charge(500 + 100 * formula.glyphs.len())?;
        FormulaPart::from_whole(&formula).populate(builder, id, &formula, &latex, formula.size)
    }

    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let node = &geometry.tree[id];
        let states = node.states(Self::STATE).into_iter();
        Ok(glyph_runs::build_geometry(node, states.map(|(weight, state)| (weight, &state.runs))))
    }

    fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        if !is_part(&painter.geometry.tree[id]) {
            paint_halos(painter, id, None, effects)?;
        }
        let (write_progress, first) = get_write_progress(&painter.geometry.tree[id], effects);
        glyph_runs::paint_glyphs(painter, id, effects, |_, glyph| {
            write_progress.progress(glyph.offset.saturating_sub(first), 1)
        })
    }

    fn paint_children(
        &self,
        painter: &mut Painter,
        id: NodeId,
        effects: EffectState,
    ) -> Result<ChildPainting> {
        paint_parts(painter, id, effects, get_write_progress(&painter.geometry.tree[id], effects))
    }
}

/// Whether `node` is a `\part` of a formula or a text.
pub(super) fn is_part(node: &Node) -> bool {
    node.kind == MathElem::KIND && !node.has(MathElem::content)
}

/// Paints the children of `id`. `whole` is the progress of its glyphs, which begin at index `start`.
pub(super) fn paint_parts(
    painter: &mut Painter,
    id: NodeId,
    effects: EffectState,
    (whole, start): (WriteProgress, usize),
) -> Result<ChildPainting> {
    let tree = painter.geometry.tree;
    for &child in &tree[id].children {
        let [first, count] = interpolate_glyph_range(&tree[child]).map(|part| part as usize);
        let written = whole.progress(first.saturating_sub(start), count);
        painter.paint_node(child, EffectState { drawn: 1.0, skipped: 0.0, written, ..effects })?;
    }
    Ok(ChildPainting::Custom)
}

/// Paints the halos of `root` and of all its parts, so that none covers a glyph. `own_glyphs`
/// replaces the glyphs of its geometry.
pub(super) fn paint_halos(
    painter: &mut Painter,
    root: NodeId,
    own_glyphs: Option<&TextBlock>,
    effects: EffectState,
) -> Result<()> {
    let tree = painter.geometry.tree;
    if tree[root].children.is_empty() && !tree[root].has(Halo::halo) {
        return Ok(());
    }
    let mut pending = vec![(root, effects)];
    while let Some((id, effects)) = pending.pop() {
        let node = &tree[id];
        let parts = node.children.iter().map(|&child| (child, &tree[child]));
        let parts = parts.filter(|(_, part)| is_part(part) && !part.reveal.is_hidden);
        pending.extend(
            parts.map(|(child, part)| (child, effects.combined_with(part, part.reveal.fade))),
        );
        let colour = node.get(Halo::halo);
        if colour.alpha() > 0.0
            && let LocalGeometry::Text(block, rect) = painter.geometry.local_geometry(id)?
        {
            let block = own_glyphs.filter(|_| id == root).unwrap_or(&block);
            painter.geometry.budget.charge(2000 * block.glyphs.len())?;
            let font_size = node.get(MathElem::font_size).max(0.0);
            let outline = Geometry::Path(Arc::new(Affine::scale(font_size) * block.outline()));
            let transform = painter.geometry.world_transform(id)?.pixel_transform
                * Affine::translate(rect.center().to_vec2());
            let style = ShapeStyle::stroked(colour, 2.0 * HALO_RADIUS * font_size);
            let effects = EffectState { opacity: effects.fallback_opacity(), ..EffectState::NONE };
            painter.paint_shape(outline, transform, style, effects);
        }
    }
    Ok(())
}

/// Adds the parts of the text `id`, whose `block` is centred at `centre` in its pixels.
pub(super) fn add_text_parts(
    builder: &mut Builder,
    id: NodeId,
    block: &TextBlock,
    centre: Point,
) -> Result<()> {
    let glyphs = block.glyphs.iter().map(|glyph| FormulaGlyph {
        glyph: glyph.glyph.clone(),
        transform: glyph.transform,
        key: glyph.key,
        colour: glyph.colour,
        parts: glyph
            .part
            .iter()
            .flat_map(|path| path.as_str().split(PART_SEPARATOR))
            .map(Symbol::new)
            .collect(),
    });
    let (missing_characters, fonts) = Default::default();
    let TextBlock { size, baseline, .. } = *block;
    let formula = Formula { size, baseline, glyphs: glyphs.collect(), missing_characters, fonts };
    // A text passes no style to its other children.
    let style = [
        Common::fill.id(),
        Common::stroke.id(),
        Common::thickness.id(),
        MathElem::font_size.id(),
        Halo::halo.id(),
    ];
    let node = builder.node(id);
    let style =
        Vec::from_iter(style.into_iter().filter_map(|id| Some((id, node.value(id)?.clone()))));
    FormulaPart::from_whole(&formula).add_parts(builder, id, &formula, centre, &style)
}

/// The weighted sum of the states' `glyph_range`; empty for a child that is not part of the formula.
fn interpolate_glyph_range(node: &Node) -> [f64; 2] {
    let Some(latest) = node.state(MathElem::STATE) else { return [0.0; 2] };
    let states = node.states(MathElem::STATE).into_iter();
    let offsets = states.map(|(weight, state)| (state.glyph_range - latest.glyph_range) * weight);
    (latest.glyph_range + offsets.sum::<DVec2>()).to_array()
}

fn get_write_progress(node: &Node, effects: EffectState) -> (WriteProgress, usize) {
    let [first, count] = interpolate_glyph_range(node).map(|part| part.round() as usize);
    (WriteProgress::new(count, effects), first)
}

/// The glyphs of a formula that lie in one part.
struct FormulaPart {
    glyph_indices: Vec<usize>,
    /// Nesting depth: 0 for the whole formula.
    depth: usize,
    centre: Vec2,
}

impl FormulaPart {
    fn from_whole(formula: &Formula) -> Self {
        Self { glyph_indices: (0..formula.glyphs.len()).collect(), depth: 0, centre: Vec2::ZERO }
    }

    fn position_glyph(&self, formula: &Formula, index: usize) -> PositionedGlyph {
        formula.glyphs[index].to_positioned(Affine::translate(-self.centre), index)
    }

    fn populate(
        &self,
        builder: &mut Builder,
        id: NodeId,
        formula: &Formula,
        latex: &str,
        size: Size,
    ) -> Result<()> {
        let own = self
            .glyph_indices
            .iter()
            .filter(|&&index| formula.glyphs[index].parts.len() == self.depth);
        let own = own.map(|&index| self.position_glyph(formula, index));
        let mut block = TextBlock::from_glyphs(latex, size, own.collect());
        block.baseline = formula.baseline - self.centre.y;
        if self.depth == 0 {
            (block.missing_characters, block.fonts) =
                (formula.missing_characters.clone(), formula.fonts.clone());
        }
        let node = builder.node_mut(id);
        let font_size = node.get(MathElem::font_size).max(0.0);
        node.extent = Some(compute_block_size(&block, font_size));

        let (first, last) =
            (self.glyph_indices.first().unwrap_or(&0), self.glyph_indices.last().unwrap_or(&0));
        let glyph_range = DVec2::new(*first as f64, (last + 1 - first) as f64);
        node.set_state(
            MathElem::STATE,
            MathState { runs: GlyphRuns::per_glyph(block), glyph_range },
        );
        self.add_parts(builder, id, formula, Point::ZERO, &[])
    }

    /// Adds a child with `properties` for each part directly inside this one. `origin` is this
    /// part's centre, in the pixels of the children of `id`.
    fn add_parts(
        &self,
        builder: &mut Builder,
        id: NodeId,
        formula: &Formula,
        origin: Point,
        properties: &[(PropertyId, Value)],
    ) -> Result<()> {
        let mut parts = IndexMap::<Symbol, Vec<usize>>::new();
        for &index in &self.glyph_indices {
            if let Some(&name) = formula.glyphs[index].parts.get(self.depth) {
                parts.entry(name).or_default().push(index);
            }
        }
        let font_size = builder.node(id).get(MathElem::font_size).max(0.0);
        for (name, glyph_indices) in parts {
            builder.budget.charge(20 * glyph_indices.len())?;
            let ink_bounds = compute_ink_bounds(&Vec::from_iter(
                glyph_indices.iter().map(|&index| self.position_glyph(formula, index)),
            ));
            let child = builder.open_part(MathElem::KIND, PartKey::Named(name, &[]), properties)?;
            let position = origin + ink_bounds.center().to_vec2() * font_size;
            builder.node_mut(child).layout_offset = DVec2::new(position.x, position.y);
            let part = Self {
                glyph_indices,
                depth: self.depth + 1,
                centre: self.centre + ink_bounds.center().to_vec2(),
            };
            ensure_stack(|| part.populate(builder, child, formula, "", ink_bounds.size()))?;
            builder.close()?;
        }
        Ok(())
    }
}
