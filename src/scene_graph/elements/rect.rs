//! `rect`.

use glam::DVec2;

use crate::base::colour::Colour;
use crate::base::diagnostic::Result;
use crate::graphics::display_list::Geometry;
use crate::scene_graph::build::{Builder, PartKey};
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::NodeId;
use crate::schema::{Anchored, Common, DefaultPaint, ElementKind};
use crate::value::Value;

pub const ELEMENTS: &[ElementKind] = &[RectElem::KIND];

element! {
    /// A rectangle.
    pub struct RectElem: "rect" {
        /// Its width and height.
        size: Size = (100.0, 100.0);
        /// The radius of its corners, in pixels.
        corner: Number = 0.0;
    }
    include: [Anchored];
    capabilities: { default_paint: DefaultPaint::Outlined, aliases: &["square", "rectangle"] };
}

impl Element for RectElem {
    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let node = &geometry.tree[id];
        let rect = node.anchored_rect(node.get(Self::size));
        Ok(LocalGeometry::Shape(Geometry::Rect(rect, node.get(Self::corner).max(0.0))))
    }
}

/// Adds a filled rectangle without an outline to the open element, as the unnamed part `number`.
pub fn add_filled_rect(
    builder: &mut Builder,
    number: u64,
    at: DVec2,
    size: DVec2,
    corner: f64,
    fill: Colour,
) -> Result<()> {
    let properties = [
        Common::at.with(at),
        RectElem::size.with(size),
        RectElem::corner.with(corner),
        Common::fill.with(fill),
        Common::stroke.with(Value::None),
    ];
    builder.add_part(RectElem::KIND, PartKey::Unnamed(number), &properties).map(drop)
}
