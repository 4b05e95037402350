//! The text part of an element that annotates something.

use glam::DVec2;
use kurbo::{Rect, Vec2};

use super::layout::measure_cell_bounds;
use super::text::TextElem;
use crate::base::diagnostic::Result;
use crate::base::symbol::Symbol;
use crate::scene_graph::build::{Builder, PartKey};
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::transform::WorldTransform;
use crate::schema::{Common, Font, PropertyId};
use crate::value::Value;

/// In pixels, between a mark and its label.
const LABEL_GAP: f64 = 4.0;

/// The key of the part `name` of `owner`. Without a named owner, the path could be that of an
/// author's element.
pub fn get_part_key<'a>(owner: &Node, name: &str, keys: &'a [Value]) -> PartKey<'a> {
    match owner.path {
        Some(_) => PartKey::Named(Symbol::new(name), keys),
        None => PartKey::Unnamed(0),
    }
}

/// Adds the text in the property `content` of element `id` as its part `label`, in its font.
/// `properties` take precedence.
pub fn add_label(
    builder: &mut Builder,
    id: NodeId,
    content: PropertyId,
    properties: &[(PropertyId, Value)],
) -> Result<()> {
    let node = builder.node(id);
    let Some(content) = node.explicit_value(content) else { return Ok(()) };
    let mut properties = [properties, &[TextElem::content.with(content.clone())]].concat();
    let font = Font::PROPERTIES.iter().filter_map(|info| node.entry(info.id));
    properties.extend(font.map(|entry| (entry.id, entry.value.clone())));
    builder.add_part(TextElem::KIND, get_part_key(node, "label", &[]), &properties).map(drop)
}

/// Like [`add_label`], in the colour of the element's stroke.
pub fn add_stroke_label(builder: &mut Builder, id: NodeId, content: PropertyId) -> Result<()> {
    let node = builder.node(id);
    let stroke = node.stroke().and(node.explicit_value(Common::stroke));
    let fill = stroke.cloned().unwrap_or_else(|| builder.partial.frame.foreground().into());
    add_label(builder, id, content, &[Common::fill.with(fill)])
}

/// Sets the `extent` of element `id` to the size of its children, so that a step blends it.
pub fn measure_label(builder: &mut Builder, id: NodeId) -> Result<()> {
    let mut geometry = builder.partial.geometry(builder.budget);
    let mut union = Rect::ZERO;
    for &child in &geometry.tree[id].children {
        let bounds = measure_cell_bounds(&mut geometry, child, &WorldTransform::STAGE)?;
        union = union.union(bounds.unwrap_or_default());
    }
    builder.node_mut(id).extent = Some(DVec2::new(union.width(), union.height()));
    builder.partial.invalidate_geometry(id);
    Ok(())
}

/// Half the extent of the label of `node` along the unit vector `direction`, and a gap.
pub fn compute_label_clearance(node: &Node, direction: Vec2) -> f64 {
    let half_size = node.extent.unwrap_or_default() / 2.0;
    LABEL_GAP + half_size.dot(DVec2::new(direction.x, direction.y).abs())
}
