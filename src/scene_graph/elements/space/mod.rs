//! `space`. Its descendants become the primitives of `graphics::depth`, which decides what is visible.

mod axes;
mod declaration;
mod labels;
pub(super) mod primitives;

use glam::DVec2;
use kurbo::{Affine, Point, Vec2};

pub use self::declaration::SpaceElem;
use super::projection::{compute_depth_view, get_default_pitch};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::depth::resolve_visibility;
use crate::scene_graph::FrameContext;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::Element;
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{ChildPainting, EffectState, Painter};
use crate::scene_graph::transform::{UnitTransform, WorldTransform};
use crate::schema::ElementKind;

pub const ELEMENTS: &[ElementKind] = &[SpaceElem::KIND];

impl Element for SpaceElem {
    fn prepare(&self, node: &mut Node, _: FrameContext) {
        if !node.has(Self::pitch) {
            node.set(Self::pitch, get_default_pitch(node.get(Self::projection)));
        }
    }

    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let orbits = builder.partial.frame.orbits;
        let node = builder.node_mut(id);
        if node.get(Self::light).is_some_and(|light| light.try_normalize().is_none()) {
            let error = Diagnostic::error(DiagnosticCode::InvalidValue, "`light` has no direction")
                .help("write the direction from which it comes, as in `(0, 0, 1)` for above");
            return Err(node.attach_property_span(Self::light, error));
        }
        if let Some((_, offset)) = orbits.iter().find(|orbit| orbit.0 == node.identity)
            && node.get(Self::orbit)
        {
            let angles = Self::get_angles(node) + *offset;
            node.set(Self::yaw, angles.x);
            node.set(Self::pitch, angles.y);
        }
        axes::add_axes(builder, id)
    }

    fn content_transform(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
        own: WorldTransform,
    ) -> Result<WorldTransform> {
        let to_stage =
            compute_depth_view(own.pixel_transform) * Self::get_view(&geometry.tree[id]).to_pixels;
        let units = UnitTransform {
            to_stage,
            is_spatial: true,
            screen_offset: Vec2::ZERO,
            nonlinear: None,
        };
        Ok(WorldTransform { pixel_transform: own.pixel_transform, units: Some(units) })
    }

    fn orbit_angles(&self, node: &Node) -> Option<DVec2> {
        node.get(Self::orbit).then(|| Self::get_angles(node))
    }

    fn measure_descendant_depth(
        &self,
        geometry: &mut GeometryContext,
        descendant: NodeId,
        view: Affine,
        pointer: Point,
    ) -> Result<Option<f64>> {
        primitives::measure_depth(geometry, descendant, view, pointer)
    }

    fn paint_children(
        &self,
        painter: &mut Painter,
        id: NodeId,
        effects: EffectState,
    ) -> Result<ChildPainting> {
        if painter.geometry.content_transform(id)?.stage_to_space().is_none() {
            return Ok(ChildPainting::Custom);
        }
        let tree = painter.geometry.tree;
        let mut layers = vec![(0.0, Vec::new())];
        let mut leaves = painter.paint_leaves(&tree[id].children, effects)?;
        leaves.sort_by(|a, b| a.layer.total_cmp(&b.layer));
        for leaf in leaves {
            let index = layers.partition_point(|layer| layer.0 < leaf.layer);
            if layers.get(index).is_none_or(|layer| layer.0 != leaf.layer) {
                layers.insert(index, (leaf.layer, Vec::new()));
            }
            primitives::collect_primitives(&mut painter.geometry, leaf, &mut layers[index].1)?;
        }
        for (layer, mut primitives) in layers {
            let titles = if layer == 0.0 {
                labels::paint_labels(painter, id, effects, &mut primitives)?
            } else {
                Vec::new()
            };
            painter.geometry.budget.charge(600 * primitives.len())?;
            let items = resolve_visibility(primitives, painter.geometry.budget)?;
            painter.restore_items(items);
            painter.restore_items(titles);
        }
        Ok(ChildPainting::Custom)
    }
}
