//! Shared by `math` and `code`: glyphs that are interpolated when the content changes in a step.

use kurbo::{Affine, Vec2};

use super::text_painter::TextPainter;
use crate::base::colour::Colour;
use crate::base::diagnostic::Result;
use crate::graphics::glyph_interpolation::{GlyphRuns, interpolate_runs};
use crate::graphics::text::PositionedGlyph;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{EffectState, Painter, ShapeStyle};
use crate::schema::{Anchored, Font};

/// Interpolates `versions`, the glyph runs of the node's states with their weights.
pub fn build_geometry<'a>(
    node: &Node,
    versions: impl Iterator<Item = (f64, &'a GlyphRuns)>,
) -> LocalGeometry {
    let (versions, anchor) = (Vec::from_iter(versions), node.get(Anchored::anchor));
    if versions.is_empty() {
        return LocalGeometry::None;
    }
    let fill = node.fill().unwrap_or(Colour::TRANSPARENT);
    let block = interpolate_runs(&versions, Vec2::new(anchor.x, anchor.y), fill);
    LocalGeometry::Text(block, node.anchored_rect(node.extent.unwrap_or_default()))
}

/// `progress` returns the write progress of the glyph at an index.
pub fn paint_glyphs(
    painter: &mut Painter,
    id: NodeId,
    effects: EffectState,
    progress: impl Fn(usize, &PositionedGlyph) -> f64,
) -> Result<()> {
    let node = &painter.geometry.tree[id];
    if let LocalGeometry::Text(block, rect) = painter.geometry.local_geometry(id)? {
        painter.geometry.budget.charge(block.glyphs.len())?;
        let transform = painter.geometry.world_transform(id)?.pixel_transform
            * Affine::translate(rect.center().to_vec2());
        let text_painter = TextPainter {
            transform,
            font_size: node.get(Font::font_size).max(0.0),
            paint: ShapeStyle::from_node(node),
            effects,
        };
        text_painter.paint_block(painter, block, progress)?;
    }
    Ok(())
}
