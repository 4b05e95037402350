//! `fit` and `max_size`: the even scale at which an element's box has a given size.

use glam::DVec2;

use super::Builder;
use crate::base::diagnostic::Result;
use crate::scene_graph::elements::layout::{compute_measuring_transform, measure_rest_bounds};
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::transform::WorldTransform;
use crate::schema::{Common, Optional, PropertyKey, types};

impl Builder<'_> {
    /// Sets the `fit_scale` of node `id`, whose children are already arranged.
    pub(super) fn apply_size_limits(&mut self, id: NodeId) -> Result<()> {
        if !self.node(id).has_any([Common::fit.id(), Common::max_size.id()]) {
            return Ok(());
        }
        self.partial.invalidate_geometry(id);
        let mut geometry = self.partial.geometry(self.budget);
        let parent = match geometry.local_geometry(id)?.is_in_pixels() {
            true => WorldTransform::STAGE,
            false => compute_measuring_transform(&mut geometry, id)?,
        };
        let ignored = [Common::scale.id(), Common::rotate.id(), Common::transform.id()];
        let Some(bounds) = measure_rest_bounds(&mut geometry, id, &parent, &ignored, false)? else {
            return Ok(());
        };
        let (node, size) = (self.node_mut(id), DVec2::new(bounds.width(), bounds.height()));
        let fitted = blend_scales(node, Common::fit, size, 1.0, f64::INFINITY);
        node.fit_scale = blend_scales(node, Common::max_size, size, fitted, fitted);
        Ok(())
    }
}

/// The scale, up to `max_scale`, at which `size` just fits the limit `key`, or `default_scale`
/// where that limits nothing. During a tween it is the weighted sum for the limits at both ends.
fn blend_scales(
    node: &Node,
    key: PropertyKey<types::SizeLimit, Optional>,
    size: DVec2,
    default_scale: f64,
    max_scale: f64,
) -> f64 {
    node.variants(key).into_iter().fold(default_scale, |sum, (weight, limit)| {
        // `min` skips the NaN of a side that is 0 in both.
        let scale = (limit.x / size.x).min(limit.y / size.y).min(max_scale);
        if scale.is_finite() { sum + weight * (scale - default_scale) } else { sum }
    })
}
