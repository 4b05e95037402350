//! `group`, which also represents a component instance.

use glam::DVec2;
use kurbo::{Affine, Rect};

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::display_list::Geometry;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::{LocalGeometry, anchor_point};
use crate::scene_graph::node::{Node, NodeId, Weighted};
use crate::scene_graph::transform::invert;
use crate::scene_graph::warp::{WARP_STATE, WarpState};
use crate::schema::{ChildSpace, ElementKind, Font};
use crate::value::Value;

const SAMPLES_PER_SIDE: u32 = 7;

pub const ELEMENTS: &[ElementKind] = &[GroupElem::KIND];

element! {
    /// Holds children, moves them as one, and passes paint and fonts down to them.
    pub struct GroupElem: "group" {
        /// The size of a box about (0, 0) outside which nothing shows.
        clip: Size;
        /// A function that maps every point of its children, in its own coordinates.
        warp: Function, keep_variants, parameters("p");
    }
    include: [Font];
    capabilities: {
        child_space: ChildSpace::Transparent,
        passes_style: true,
        aliases: &["vgroup"],
    };
}

/// The box that its `clip` gives.
pub fn get_clip_geometry(node: &Node) -> Option<LocalGeometry> {
    let size = node.get(GroupElem::clip)?.abs();
    Some(LocalGeometry::Shape(Geometry::Rect(
        Rect::from_center_size((0.0, 0.0), (size.x, size.y)),
        0.0,
    )))
}

impl Element for GroupElem {
    fn arrange(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        if builder.node(id).has(Self::warp) { capture_warp(builder, id) } else { Ok(()) }
    }

    fn clip(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
    ) -> Result<Option<(Geometry, Affine)>> {
        let Some(clip) = get_clip_geometry(&geometry.tree[id]) else { return Ok(None) };
        let transform = geometry.world_transform(id)?;
        Ok(clip.to_pixel_geometry(&transform).map(|shape| (shape, transform.pixel_transform)))
    }
}

/// Stores the group's `warp` with the variables that it may read, since it is called while painting.
fn capture_warp(builder: &mut Builder, id: NodeId) -> Result<()> {
    let (node, span) = (builder.node(id), builder.node(id).property_span(GroupElem::warp));
    if builder.partial.tree.enclosing_space(id).is_some() {
        let error =
            Diagnostic::error(DiagnosticCode::InvalidValue, "`warp` maps a plane, not a `space`");
        return Err(error.at(span).help("put the `space` inside the group, or use a `surface`"));
    }
    let variants = node.variants(GroupElem::warp).into_iter();
    let functions = variants.filter(|(_, function)| !matches!(function, Value::None));
    let functions: Weighted<_> =
        functions.map(|(weight, function)| (weight, function.clone())).collect();
    let mut geometry = builder.partial.geometry(builder.budget);
    let from_stage = invert(geometry.content_transform(id)?.matrix()).unwrap_or_default();
    let bounds = geometry.bounds_or_point(id, from_stage)?;
    // These calls record whether the tree depends on `time`. Errors are reported while painting.
    for index in 0..SAMPLES_PER_SIDE * SAMPLES_PER_SIDE {
        let fraction =
            DVec2::new((index % SAMPLES_PER_SIDE).into(), (index / SAMPLES_PER_SIDE).into())
                / f64::from(SAMPLES_PER_SIDE - 1);
        let point = anchor_point(bounds, 2.0 * fraction - 1.0);
        for (_, function) in &functions {
            drop(builder.evaluator().call(function, &[point.into()]));
        }
    }
    builder.budget.charge(builder.partial.slots.len())?;
    let state = WarpState { functions, slots: builder.partial.slots.to_vec(), span };
    builder.node_mut(id).set_state(WARP_STATE, state);
    builder.partial.tree.has_warp = true;
    Ok(())
}
