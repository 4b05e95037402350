//! `code`: a source listing on a panel, with highlighted lines.

use std::sync::Arc;

use glam::DVec2;

use super::glyph_runs;
use super::rect::add_filled_rect;
use super::text::{self, WriteProgress};
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::glyph_interpolation::GlyphRuns;
use crate::graphics::highlight::syntaxes::{find_syntax, list_languages};
use crate::graphics::highlight::{self, LINE_PITCH, MARGIN};
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::NodeId;
use crate::scene_graph::paint::{ChildPainting, EffectState, Painter};
use crate::schema::{Anchored, DefaultPaint, ElementKind, require_finite};
use crate::value::Value;

pub const ELEMENTS: &[ElementKind] = &[CodeElem::KIND];

element! {
    /// Source code in syntax colours.
    pub struct CodeElem: "code" {
        /// The code, best written as raw text.
        content: Text, required, content;
        /// Its language, as in `"python"`.
        language: Text, bare_word;
        /// A line number from 1, or a list or range of them.
        highlight: Any;
        /// The size of its letters, in pixels.
        font_size: Number = 22.0, inherited, non_negative;
    }
    include: [Anchored];
    state: Arc<GlyphRuns>;
    capabilities: {
        highlights_code: true, default_paint: DefaultPaint::Text,
        generates_children: true,
        passes_style: true,
    };
}

impl Element for CodeElem {
    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let (node, context) = (&builder.partial.tree[id], builder.partial.frame);
        let syntax = node.get(Self::language).map(|name| name.source(0).to_owned());
        if let Some(name) =
            syntax.as_deref().filter(|name| find_syntax(context.resources, name).is_none())
        {
            let error = Diagnostic::error(
                DiagnosticCode::UnknownName,
                format!("there are no syntax colours for `{name}`"),
            )
            .help(
                "name a language such as \"python\", \"c\" or \"rust\", or \"text\" for plain code",
            )
            .suggest(name, list_languages(context.resources).iter().map(String::as_str));
            return Err(node.attach_property_span(Self::language, error));
        }
        let content = node.get(Self::content).map(|text| text.get(context.language));
        if content.is_some_and(|content| !content.styles().is_empty()) {
            let error = Diagnostic::error(
                DiagnosticCode::InvalidValue,
                "code cannot hold styled spans",
            )
            .help("mark lines with `highlight`, or write the code as a raw text, in backticks");
            return Err(node.attach_property_span(Self::content, error));
        }
        let content = content.map_or("", |content| content.source());
        builder.budget.charge(500 + 200 * content.len())?;
        let options = highlight::HighlightOptions {
            syntax,
            on_dark: context.background().is_dark(),
            language: context.language_tag(),
        };
        let listing = highlight::highlight_code(context.resources, content, options);
        let highlights = node
            .get(Self::highlight)
            .map(|lines| compute_highlight_ranges(lines, listing.runs.len(), builder.budget));
        let highlights = highlights
            .transpose()
            .map_err(|error| node.attach_property_span(Self::highlight, error))?;
        let em = node.get(Self::font_size).max(0.0);
        let size = text::compute_block_size(&listing.block, em);
        let node = builder.node_mut(id);
        node.extent = Some(size);
        node.set_state(Self::STATE, listing);

        add_filled_rect(builder, 0, DVec2::ZERO, size, 0.4 * em, context.theme().surface)?;
        highlights.unwrap_or_default().into_iter().try_for_each(|(first, last)| {
            let y = size.y / 2.0 - (MARGIN.y + (first + last - 1.0) / 2.0 * LINE_PITCH) * em;
            let size =
                DVec2::new(size.x - MARGIN.x * em * 0.8, (last + 1.0 - first) * LINE_PITCH * em);
            add_filled_rect(
                builder,
                1,
                DVec2::new(0.0, y),
                size,
                0.2 * em,
                context.theme().primary.multiply_alpha(0.2),
            )
        })
    }

    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let node = &geometry.tree[id];
        let states = node.states(Self::STATE).into_iter();
        Ok(glyph_runs::build_geometry(node, states.map(|(weight, runs)| (weight, &**runs))))
    }

    /// The glyphs are painted above the children, in `paint_children`.
    fn paint(&self, _: &mut Painter, _: NodeId, _: EffectState) -> Result<()> {
        Ok(())
    }

    fn paint_children(
        &self,
        painter: &mut Painter,
        id: NodeId,
        effects: EffectState,
    ) -> Result<ChildPainting> {
        let panel_opacity = (4.0 * effects.progress()).min(1.0);
        let panel_effects =
            EffectState { opacity: effects.opacity * panel_opacity, ..EffectState::NONE };
        for &child in painter.geometry.tree.children_in_paint_order(id).iter() {
            painter.paint_node(child, panel_effects)?;
        }
        if let LocalGeometry::Text(block, _) = painter.geometry.local_geometry(id)? {
            let write_progress = WriteProgress::new(block.glyphs.len(), effects);
            glyph_runs::paint_glyphs(painter, id, effects, |index, _| {
                write_progress.progress(index, 1)
            })?;
        }
        Ok(ChildPainting::Custom)
    }
}

/// The first and last line of each highlighted run. Lines are fractional during a tween.
fn compute_highlight_ranges(
    highlight: &Value,
    count: usize,
    budget: &mut Budget,
) -> Result<Vec<(f64, f64)>> {
    let listed = match highlight {
        Value::Number(_) => std::slice::from_ref(highlight).into(),
        Value::List(_) | Value::Range(..) => highlight.items(budget)?,
        other => return Err(other.type_error("a line number, or a list of them")),
    };
    let mut lines = Vec::new();
    for line in listed.iter() {
        match require_finite(line.as_number()?)? {
            0.0 => {}
            line if line.fract() == 0.0 && !(1.0..=count as f64).contains(&line) => {
                return Err(Diagnostic::error(
                    DiagnosticCode::Index,
                    format!("there is no line {line}; the last is {count}"),
                )
                .help("lines count from 1; use 0 or `none` to highlight nothing"));
            }
            line => lines.push(line.min(count as f64).max(1.0)),
        }
    }
    lines.sort_by(f64::total_cmp);
    Ok(lines.chunk_by(|a, b| b - a <= 1.0).map(|run| (run[0], run[run.len() - 1])).collect())
}
