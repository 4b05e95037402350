//! `box`.

use std::sync::Arc;

use glam::{DVec3, DVec4};

use super::projection::{compute_normal_matrix, list_visible_faces};
use super::solid::{SolidProjector, require_enclosing_space, set_default_paint};
use crate::base::colour::Colour;
use crate::base::diagnostic::Result;
use crate::graphics::display_list::{Geometry, Paint};
use crate::scene_graph::FrameContext;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::{LocalGeometry, Polyline, polygon_path};
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{EffectState, Painter, ShapeStyle};
use crate::scene_graph::transform::to_size_3d;
use crate::schema::ElementKind;
use crate::schema::types::{self, ValueType};

pub const ELEMENTS: &[ElementKind] = &[BoxElem::KIND];

element! {
    /// A shaded box in a `space`, whose least corner is at `at`.
    pub struct BoxElem: "box" {
        /// Its lengths along x, y and z.
        size: Size = 1.0;
    }
}

impl BoxElem {
    fn get_size(node: &Node) -> DVec3 {
        // A `Size` key reads only x and y.
        node.value(Self::size)
            .and_then(<types::Point as ValueType>::read)
            .expect("`size` has a default")
    }
}

impl Element for BoxElem {
    fn prepare(&self, node: &mut Node, context: FrameContext) {
        set_default_paint(node, context, Colour::TRANSPARENT);
        node.set(Self::size, to_size_3d(node.value(Self::size)));
    }

    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        require_enclosing_space(&builder.partial.tree, id).map(drop)
    }

    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let size = Self::get_size(&geometry.tree[id]);
        let corner =
            |bits: u32| size * DVec3::from([1, 2, 4].map(|bit| f64::from(bits & bit != 0)));
        Ok(LocalGeometry::Solid((0..8).map(corner).collect()))
    }

    fn visible_faces(&self, node: &Node, eye: DVec4) -> Vec<[DVec3; 4]> {
        list_visible_faces(Self::get_size(node), eye).map(|(_, corners)| corners).collect()
    }

    fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        let node = &painter.geometry.tree[id];
        let Some(projector) = SolidProjector::for_node(painter, id)? else {
            return Ok(());
        };
        let ShapeStyle { fill, stroke } = ShapeStyle::from_node(node);
        let transform = projector.world_transform.pixel_transform;
        let (size, normal_matrix) =
            (Self::get_size(node), compute_normal_matrix(projector.to_space));
        let outline =
            |corners: [DVec3; 4]| polygon_path(corners.map(|corner| projector.project(corner)));
        let front_faces: Vec<_> = list_visible_faces(size, projector.eye).collect();
        if let Some(stroke) = &stroke
            && !fill.as_ref().is_some_and(Paint::is_opaque)
        {
            let edges = list_back_edges(size, projector.eye);
            projector.paint_lines(painter, &edges, stroke.clone(), effects)?;
        }
        if let Some(fill) = fill {
            let is_opaque = fill.is_opaque() && effects.fallback_opacity() == 1.0;
            for (index, &(normal, corners)) in front_faces.iter().enumerate() {
                // The first face fills the whole outline, so that nothing shows through the seams.
                let silhouette = painter.geometry.local_geometry(id)?;
                let silhouette = (index == 0 && is_opaque)
                    .then(|| silhouette.to_pixel_geometry(&projector.world_transform));
                let face = silhouette
                    .flatten()
                    .unwrap_or_else(|| Geometry::Path(Arc::new(outline(corners))));
                let shade = |colour| projector.view.shade(colour, normal_matrix * normal);
                let shaded = match &fill {
                    Paint::Solid(colour) => shade(*colour).into(),
                    Paint::Gradient(placed, _) => Paint::from_gradient(
                        Arc::new(placed.gradient.map_colours(shade)),
                        placed.bounds,
                    ),
                };
                painter.paint_shape(face, transform, ShapeStyle::filled(shaded), effects);
            }
        }
        if stroke.is_some() {
            let edges = front_faces.into_iter().flat_map(|(_, corners)| outline(corners));
            painter.paint_shape(
                Geometry::Path(Arc::new(edges.collect())),
                transform,
                ShapeStyle { fill: None, stroke },
                effects,
            );
        }
        Ok(())
    }
}

/// The edges of a box of `size` between two faces that do not face `eye`.
fn list_back_edges(size: DVec3, eye: DVec4) -> Vec<Polyline> {
    let front_faces = Vec::from_iter(list_visible_faces(size, eye));
    let low = size.min(DVec3::ZERO);
    let edges = (0..12).map(|edge| {
        let [along, u, v] = [0, 1, 2].map(|shift| DVec3::AXES[(edge / 4 + shift) % 3] * size.abs());
        let start = low + u * (edge % 2) as f64 + v * (edge / 2 % 2) as f64;
        [start, start + along]
    });
    let is_in_front = |ends: &[DVec3; 2]| {
        front_faces.iter().any(|(_, corners)| ends.iter().all(|end| corners.contains(end)))
    };
    edges
        .filter(|ends| !is_in_front(ends))
        .map(|ends| Polyline { points: ends.into(), opacity: 1.0 })
        .collect()
}
