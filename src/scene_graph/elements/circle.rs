//! `circle`, `ellipse` and `dot`.

use crate::base::diagnostic::Result;
use crate::graphics::display_list::Geometry;
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::NodeId;
use crate::schema::{DefaultPaint, ElementKind, Series};

pub const ELEMENTS: &[ElementKind] = &[CircleElem::KIND, EllipseElem::KIND, DotElem::KIND];

element! {
    /// A circle.
    pub struct CircleElem: "circle" {
        /// Its radius.
        radius: Number = 50.0, non_negative;
    }
    capabilities: { default_paint: DefaultPaint::Outlined };
}

impl Element for CircleElem {
    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        // An ease that overshoots takes the radius below 0, where the shape must not grow again.
        let radius = geometry.tree[id].get(Self::radius).max(0.0);
        Ok(LocalGeometry::Shape(Geometry::Ellipse(radius, radius)))
    }
}

element! {
    /// An ellipse.
    pub struct EllipseElem: "ellipse" {
        /// Its width and height.
        size: Size = (160.0, 100.0);
    }
    capabilities: { default_paint: DefaultPaint::Outlined };
}

impl Element for EllipseElem {
    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let radii = geometry.tree[id].get(Self::size).abs() / 2.0;
        Ok(LocalGeometry::Shape(Geometry::Ellipse(radii.x, radii.y)))
    }
}

element! {
    /// A filled point, which keeps its size inside a plot.
    pub struct DotElem: "dot" {
        /// Its radius, in pixels.
        radius: Number = 6.0, non_negative;
    }
    include: [Series];
    capabilities: { default_paint: DefaultPaint::Filled, is_series: true, aliases: &["point"] };
}

impl Element for DotElem {
    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let radius = geometry.tree[id].get(Self::radius).max(0.0);
        Ok(LocalGeometry::PixelShape(Geometry::Ellipse(radius, radius)))
    }
}
