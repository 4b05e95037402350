//! Places each gradient across the box of the element that sets it.

use std::sync::Arc;

use kurbo::{Affine, Rect};

use super::Painter;
use crate::base::diagnostic::Result;
use crate::base::gradient::Gradient;
use crate::graphics::display_list::{Paint, PlacedGradient};
use crate::scene_graph::local_geometry::transformed_bounds;
use crate::scene_graph::node::{NodeId, PropertyEntry};
use crate::scene_graph::transform::invert;
use crate::schema::Common;

/// A box in a node's pixels, and the transform from those to the stage.
pub type GradientBox = (Rect, Affine);

impl Painter<'_> {
    /// If `paint` is a gradient without a box, gives it that of node `id`.
    /// `transform` is that of the item that has `paint`.
    #[inline]
    pub fn place_gradient(&mut self, id: NodeId, paint: &mut Paint, transform: Affine) {
        if let Paint::Gradient(placed, _) = paint
            && placed.bounds == Rect::ZERO
        {
            let owner = self.find_gradient_owner(id, &placed.gradient);
            let (bounds, to_stage) = match self.gradient_box {
                Some((id, cached)) if id == owner => cached,
                // The node's geometry is cached, so only the budget can fail, and is charged again.
                _ => self.measure_gradient_box(owner).unwrap_or_default(),
            };
            self.gradient_box = Some((owner, (bounds, to_stage)));
            let PlacedGradient { bounds: own_bounds, transform: to_item, .. } =
                Arc::make_mut(placed);
            *own_bounds = bounds;
            if self.view * to_stage != transform {
                *to_item = transform.inverse() * self.view * to_stage;
            }
        }
    }

    /// Node `id`, or the formula or text whose `gradient` it inherits as a part.
    fn find_gradient_owner(&self, id: NodeId, gradient: &Arc<Gradient>) -> NodeId {
        let tree = self.geometry.tree;
        let is_source = |&ancestor: &NodeId| {
            let node = &tree[ancestor];
            let has_gradient = |entry: &PropertyEntry| entry.value.as_gradient() == Some(gradient);
            // A generated part has the span of its owner.
            node.kind.capabilities.has_baseline
                && node.span == tree[id].span
                && node.properties.iter().any(has_gradient)
        };
        tree.ancestors(id).skip(1).take_while(is_source).last().unwrap_or(id)
    }

    fn measure_gradient_box(&mut self, id: NodeId) -> Result<GradientBox> {
        let to_stage = self.geometry.world_transform(id)?.pixel_transform;
        let bounds = match self.geometry.stage_shape(id)? {
            Some((shape, _)) => transformed_bounds(&shape, Affine::IDENTITY),
            None => self.geometry.bounds(id, invert(to_stage).unwrap_or_default())?,
        };
        // The box of a horizontal or vertical line is as wide as its stroke.
        let (bounds, min_side) =
            (bounds.unwrap_or_default(), self.geometry.tree[id].get(Common::thickness).max(1e-3));
        let size = (bounds.width().max(min_side), bounds.height().max(min_side));
        Ok((Rect::from_center_size(bounds.center(), size), to_stage))
    }
}
