//! `arc`.

use std::f64::consts::{PI, TAU};

use kurbo::{Affine, BezPath, Point, Shape};

use crate::base::diagnostic::Result;
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::NodeId;
use crate::schema::{DefaultPaint, ElementKind, OpenOutline};

pub const ELEMENTS: &[ElementKind] = &[ArcElem::KIND];

element! {
    /// A part of a circle. With a fill it is a sector.
    pub struct ArcElem: "arc" {
        /// Its radius.
        radius: Number = 50.0, non_negative;
        /// The angle at which it starts.
        from: Angle = 0.0;
        /// The angle at which it ends.
        to: Angle = { PI };
    }
    include: [OpenOutline];
    capabilities: { default_paint: DefaultPaint::Outlined };
}

impl Element for ArcElem {
    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let node = &geometry.tree[id];
        let (start, radius) = (node.get(Self::from), node.get(Self::radius).max(0.0));
        let sweep = (node.get(Self::to) - start).clamp(-TAU, TAU);
        let mut path = build_unit_arc(start, sweep);
        if node.fill().is_some() {
            if sweep.abs() < TAU {
                path.line_to(Point::ZERO);
            }
            path.close_path();
        }
        Ok(if sweep == 0.0 {
            LocalGeometry::None
        } else {
            LocalGeometry::from_path(Affine::scale(radius) * path)
        })
    }
}

/// A part of the unit circle.
pub fn build_unit_arc(start: f64, sweep: f64) -> BezPath {
    kurbo::Arc::new(Point::ZERO, (1.0, 1.0), start % TAU, sweep, 0.0).to_path(1e-6)
}
