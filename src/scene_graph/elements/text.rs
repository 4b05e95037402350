//! `text`.

use std::sync::Arc;

use kurbo::{Affine, Point};

use super::maths;
pub use super::maths::Halo;
pub use super::text_painter::{TextPainter, WriteProgress, compute_block_size};
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::files::resolve_relative_path;
use crate::base::rich_text::{RichStr, RichText};
use crate::base::source::FileId;
use crate::base::text_style::SpanStyle;
use crate::graphics::Resources;
use crate::graphics::font_file::{is_font_file, load_font_file};
use crate::graphics::text::{Align, PositionedGlyph, TextBlock, TextStyle, shape};
use crate::scene_graph::FrameContext;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{ChildPainting, EffectState, Painter, ShapeStyle};
use crate::scene_graph::transform::WorldTransform;
use crate::scene_graph::tree::SceneTree;
use crate::schema::{Anchored, DefaultPaint, ElementKind, Font, PropertyId};
use crate::value::text::Text;

/// A larger `line_height` was meant as pixels.
const MAX_LINE_HEIGHT: f64 = 10.0;

pub const ELEMENTS: &[ElementKind] = &[TextElem::KIND];

element! {
    /// Text, which may hold maths in backticks and spans such as `\textbf{…}`. `\part{name}{…}` makes
    /// a named child.
    pub struct TextElem: "text" {
        /// What it says.
        content: Text, required, content, translatable;
        /// How its lines stand under each other. By default on the side of its `anchor` or its column.
        align: Options(&["left", "center", "right"]);
        /// The width in pixels at which lines break.
        wrap: Number;
    }
    include: [Halo, Font, Anchored];
    capabilities: {
        default_paint: DefaultPaint::Text,
        has_baseline: true,
        has_text_parts: true,
        aliases: &["label", "title"],
    };
}

/// The font that `node` sets or inherits. Its element must include [`Font`].
pub fn get_text_style(node: &Node, context: FrameContext) -> TextStyle {
    let weight = node.get(Font::weight);
    let font = node
        .get(Font::font)
        .map(|font| resolve_font(font, node.property_span(Font::font).file, context));
    TextStyle {
        font,
        weight: weight.clamp(1.0, 1000.0).round() as f32,
        is_italic: node.get(Font::font_style) == "italic",
        line_height: node.get(Font::line_height).max(0.0),
        ..TextStyle::new(context.language_tag())
    }
}

/// The family that `font` names, or else its path, resolved against the source `file`.
pub fn resolve_font(font: &Text, file: FileId, context: FrameContext) -> Arc<str> {
    match font.source(context.language) {
        path if is_font_file(path) => {
            resolve_relative_path(&context.program.sources.get(file).path, path).into()
        }
        family => family.into(),
    }
}

/// Returns an error with the property that causes it.
fn validate_style(
    resources: &Resources,
    style: &TextStyle,
) -> Result<(), (PropertyId, Diagnostic)> {
    if let Some(path) = style.font.as_deref().filter(|font| is_font_file(font)) {
        load_font_file(resources, path).map_err(|error| (Font::font.id(), error))?;
    }
    if style.line_height > MAX_LINE_HEIGHT {
        let message =
            format!("`line_height` is a multiple of `font_size`, up to {MAX_LINE_HEIGHT}");
        let error = Diagnostic::error(DiagnosticCode::InvalidValue, message);
        return Err((Font::line_height.id(), error.help("try `line_height: 1.5`")));
    }
    Ok(())
}

/// Shapes `content`, and reports an invalid style or the first error in its maths.
pub fn typeset<'a>(
    resources: &Resources,
    content: impl Into<RichStr<'a>>,
    style: &TextStyle,
    budget: &mut Budget,
) -> Result<Arc<TextBlock>> {
    let content = content.into();
    budget.charge(200 + 100 * content.source().len())?;
    validate_style(resources, style).map_err(|(_, error)| error)?;
    let block = shape(resources, content, style);
    match block.errors.first() {
        Some(error) => Err(error.to_diagnostic(true)),
        None => Ok(block),
    }
}

fn may_have_parts(content: &RichText, macros: &str) -> bool {
    content.styles().iter().any(|span| matches!(span.style, SpanStyle::Part(_)))
        || content.has_maths() && [content.source(), macros].iter().any(|it| it.contains(r"\part"))
}

fn has_part_children(tree: &SceneTree, id: NodeId) -> bool {
    tree[id].children.iter().any(|&child| maths::is_part(&tree[child]))
}

/// The glyphs of `block` that lie in no part, with their indexes in it as their offsets.
fn remove_parts(block: &TextBlock) -> Arc<TextBlock> {
    let own = block.glyphs.iter().enumerate().filter(|(_, glyph)| glyph.part.is_none());
    let own = own.map(|(offset, glyph)| PositionedGlyph { offset, ..glyph.clone() });
    Arc::new(TextBlock::from_glyphs(&block.content, block.size, own.collect()))
}

impl Element for TextElem {
    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let (node, context) = (builder.node(id), builder.partial.frame);
        let content = node.get(Self::content).map(|text| text.get(context.language));
        if content.is_some_and(|content| may_have_parts(content, context.resources.macros()))
            && let LocalGeometry::Text(block, rect) =
                self.local_geometry(&mut builder.partial.geometry(builder.budget), id)?
        {
            maths::add_text_parts(builder, id, &block, rect.center())?;
        }
        Ok(())
    }

    /// Parts are positioned in pixels, even in a plot.
    fn content_transform(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
        own: WorldTransform,
    ) -> Result<WorldTransform> {
        Ok(if has_part_children(geometry.tree, id) {
            own.with_pixel_units(Point::ZERO)
        } else {
            own
        })
    }

    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let (node, context) = (&geometry.tree[id], geometry.frame);
        let font_size = node.get(Font::font_size).max(0.0);
        let side = match node.get(Anchored::anchor).x {
            0.0 => super::layout::find_column_side(geometry.tree, id),
            side => side,
        };
        let align = match node.get(Self::align) {
            Some("left") => Align::Left,
            Some("right") => Align::Right,
            Some(_) => Align::Centre,
            // By default, lines are aligned on the side of the anchor, or else of the column.
            None if side == 0.0 => Align::Centre,
            None if side > 0.0 => Align::Right,
            None => Align::Start,
        };
        let wrap = node.get(Self::wrap).map(|wrap| wrap.max(0.0) / font_size.max(1e-3));
        let content = node
            .get(Self::content)
            .map_or_default(|text| RichStr::from(text.get(context.language)));
        let style = TextStyle { align, wrap, ..get_text_style(node, context) };
        let block =
            typeset(context.resources, content, &style, geometry.budget).map_err(|error| {
                let cause = validate_style(context.resources, &style).err();
                node.attach_property_span(cause.map_or(Self::content.id(), |(id, _)| id), error)
            })?;
        let rect = node.anchored_rect(compute_block_size(&block, font_size));
        Ok(LocalGeometry::Text(block, rect))
    }

    fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        let node = &painter.geometry.tree[id];
        if let LocalGeometry::Text(block, rect) = painter.geometry.local_geometry(id)? {
            let transform = painter.geometry.world_transform(id)?.pixel_transform
                * Affine::translate(rect.center().to_vec2());
            let (write_progress, font_size) = (
                WriteProgress::new(block.glyphs.len(), effects),
                node.get(Font::font_size).max(0.0),
            );
            let has_parts = block.glyphs.iter().any(|glyph| glyph.part.is_some());
            let own = if has_parts { remove_parts(&block) } else { block };
            maths::paint_halos(painter, id, Some(&own), effects)?;
            let text_painter =
                TextPainter { transform, font_size, paint: ShapeStyle::from_node(node), effects };
            text_painter.paint_block(painter, own, |index, glyph| {
                write_progress.progress(if has_parts { glyph.offset } else { index }, 1)
            })?;
        }
        Ok(())
    }

    fn paint_children(
        &self,
        painter: &mut Painter,
        id: NodeId,
        effects: EffectState,
    ) -> Result<ChildPainting> {
        match painter.geometry.local_geometry(id)? {
            LocalGeometry::Text(block, _) if has_part_children(painter.geometry.tree, id) => {
                let whole = WriteProgress::new(block.glyphs.len(), effects);
                maths::paint_parts(painter, id, effects, (whole, 0))
            }
            _ => Ok(ChildPainting::Default),
        }
    }
}
