//! Code that the solids of a space share.

use std::sync::Arc;

use glam::{DMat4, DVec3, DVec4};
use kurbo::{Affine, Point};

use super::projection::{
    SpaceView, compute_depth_view, compute_eye, compute_normal_matrix, project_outline,
    project_triangles,
};
use super::space::SpaceElem;
use super::space::primitives::{compute_item_bounds, list_segments};
use crate::base::colour::Colour;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::depth::{DepthGroup, DepthShape, Lines, Primitive};
use crate::graphics::display_list::{Geometry, GradientGeometry, Item, Paint, Stroke};
use crate::scene_graph::FrameContext;
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::{LocalGeometry, Polyline};
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{EffectState, Painter, ShapeStyle};
use crate::scene_graph::solid_mesh::SolidMesh;
use crate::scene_graph::transform::{WorldTransform, invert};
use crate::scene_graph::tree::SceneTree;
use crate::schema::Common;

/// The space that encloses the solid `id`, or an error if there is none.
pub fn require_enclosing_space(tree: &SceneTree, id: NodeId) -> Result<NodeId> {
    tree.enclosing_space(id).ok_or_else(|| {
        let name = tree[id].kind.name();
        Diagnostic::error(DiagnosticCode::Semantic, format!("a `{name}` must stand in a `space`"))
            .help(format!("write `space {{ {name} {{ … }} }}`; a `rect` and a `circle` are flat"))
    })
}

/// The pixels that one unit of the solid `id` spans, whatever the direction of view.
pub fn estimate_pixels_per_unit(geometry: &mut GeometryContext, id: NodeId) -> Result<f64> {
    let (node, space) = (&geometry.tree[id], require_enclosing_space(geometry.tree, id)?);
    let own = geometry.content_transform(node.parent)?.child(node, DVec3::ZERO, false);
    let transform = geometry.content_transform(space)?;
    let Some((from_stage, units)) = transform.stage_to_space().zip(own.units) else {
        return Ok(0.0);
    };
    let to_space = from_stage * units.without_screen_offset();
    let stretch = (0..3).map(|axis| to_space.col(axis).length()).fold(0.0, f64::max);
    let space_scale = transform.pixel_transform.determinant().abs().sqrt();
    Ok(stretch * space_scale * SpaceElem::get_view(&geometry.tree[space]).scale)
}

/// The projection of a solid.
pub struct SolidProjector {
    pub view: SpaceView,
    pub world_transform: WorldTransform,
    /// From the stage to the node's own pixels.
    to_pixels: Affine,
    pub to_space: DMat4,
    /// To the coordinates of `graphics::depth`.
    to_depth: DMat4,
    /// In its own units.
    pub eye: DVec4,
}

impl SolidProjector {
    /// `None` if a transform is singular.
    pub fn for_node(painter: &mut Painter, id: NodeId) -> Result<Option<Self>> {
        let geometry = &mut painter.geometry;
        let (space, world_transform) =
            (require_enclosing_space(geometry.tree, id)?, geometry.world_transform(id)?);
        let (Some(from_stage), Some(to_pixels), Some(units)) = (
            geometry.content_transform(space)?.stage_to_space(),
            invert(world_transform.pixel_transform),
            world_transform.units,
        ) else {
            return Ok(None);
        };
        Ok(Some(Self {
            view: SpaceElem::get_view(&geometry.tree[space]),
            world_transform,
            to_pixels,
            to_space: from_stage * units.without_screen_offset(),
            to_depth: compute_depth_view(painter.view) * units.to_stage,
            eye: compute_eye(units.to_stage),
        }))
    }

    pub fn project(&self, local: DVec3) -> Point {
        self.to_pixels * self.world_transform.project_to_stage(local)
    }

    /// Strokes `lines` as a primitive with depths of its own.
    pub fn paint_lines(
        &self,
        painter: &mut Painter,
        lines: &[Polyline],
        stroke: Stroke,
        effects: EffectState,
    ) -> Result<()> {
        let transform = self.world_transform.pixel_transform;
        let radius = stroke.width * (painter.view * transform).determinant().abs().sqrt() / 2.0;
        let items = painter.capture_items(|painter| {
            let path = Geometry::Path(Arc::new(Polyline::to_path(lines, |at| self.project(at))));
            painter.paint_shape(
                path,
                transform,
                ShapeStyle { fill: None, stroke: Some(stroke) },
                effects,
            );
            Ok(())
        })?;
        let outlines =
            lines.iter().map(|line| (project_outline(&line.points, false, self.to_depth), false));
        let segments = list_segments(&Vec::from_iter(outlines));
        if let Some(bounds) = compute_item_bounds(&items) {
            let shape = DepthShape::Lines(Lines { segments, radius, extent: radius });
            push_primitive(painter, Primitive { shape, items, bounds });
        }
        Ok(())
    }

    /// Paints the shaded triangles of `mesh`. `get_colour` takes the index of a point.
    fn paint_triangles(
        &self,
        painter: &mut Painter,
        mesh: &SolidMesh,
        effects: EffectState,
        get_colour: impl Fn(usize) -> Colour,
    ) {
        let normal_matrix = compute_normal_matrix(self.to_space);
        // Each point has a colour for each side, which is computed when a triangle first needs it.
        let mut colours = vec![[None; 2]; mesh.points.len()];
        let shade_point = |index: usize, is_back: bool| {
            *colours[index][usize::from(is_back)].get_or_insert_with(|| {
                let normal = normal_matrix
                    * if is_back { -mesh.normals[index] } else { mesh.normals[index] };
                self.view.shade_smoothly(get_colour(index).multiply_alpha(effects.opacity), normal)
            })
        };
        let count = (effects.progress() * mesh.triangles.len() as f64).ceil() as usize;
        if let Some(projected) = project_triangles(mesh, self.to_depth, count, shade_point) {
            push_primitive(painter, Primitive::from_mesh(projected));
        }
    }
}

fn push_primitive(painter: &mut Painter, primitive: Primitive) {
    let group = Arc::new(DepthGroup::new(vec![primitive]));
    painter.push(Item::Depth { group, transform: Affine::IDENTITY });
}

/// Paints an element whose geometry is a [`SolidMesh`].
pub fn paint_mesh(painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
    let (LocalGeometry::Mesh(mesh), Some(projector)) =
        (painter.geometry.local_geometry(id)?, SolidProjector::for_node(painter, id)?)
    else {
        return Ok(());
    };
    painter.geometry.budget.charge(10 * mesh.triangles.len())?;
    let ShapeStyle { fill, stroke } = ShapeStyle::from_node(&painter.geometry.tree[id]);
    if !mesh.colours.is_empty() {
        projector.paint_triangles(painter, &mesh, effects, |index| mesh.colours[index]);
    } else if let Some(mut fill) = fill {
        painter.place_gradient(id, &mut fill, Affine::IDENTITY);
        match fill {
            Paint::Solid(colour) => projector.paint_triangles(painter, &mesh, effects, |_| colour),
            Paint::Gradient(placed, _) => {
                let GradientGeometry { transform, inner_radius } = placed.compute_geometry();
                let to_gradient = transform.inverse() * painter.view;
                projector.paint_triangles(painter, &mesh, effects, |index| {
                    let point = to_gradient
                        * projector.world_transform.project_to_stage(mesh.points[index]);
                    let offset = inner_radius.map_or(point.x, |inner| {
                        (point.to_vec2().length() - inner) / (1.0 - inner)
                    });
                    placed.gradient.sample_colour(offset as f32)
                });
            }
        }
    }
    stroke.map_or(Ok(()), |stroke| projector.paint_lines(painter, &mesh.lines, stroke, effects))
}

/// Sets both `fill` and `stroke`, so that a step can interpolate between any two paints. A solid with
/// `fill: none` is a wireframe, and otherwise its lines have the colour `filled_stroke`.
pub fn set_default_paint(node: &mut Node, context: FrameContext, filled_stroke: Colour) {
    if !node.has(Common::fill) {
        // A step towards the background keeps lines in the foreground colour visible on it.
        let weight = if context.background().is_dark() { 0.2 } else { 0.4 };
        node.set(Common::fill, context.theme().primary.mix(context.background(), weight));
    }
    if !node.has(Common::stroke) {
        let is_wireframe = node.explicit(Common::fill).is_some_and(|fill| fill.alpha() == 0.0);
        node.set(Common::stroke, if is_wireframe { context.foreground() } else { filled_stroke });
    }
}
