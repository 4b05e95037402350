//! Locates the points and elements that another element refers to, in that element's pixels.

use glam::DVec3;
use kurbo::{Affine, Point, Rect, Vec2};

use crate::base::diagnostic::Result;
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::node::{NodeId, Weighted};
use crate::scene_graph::transform::{WorldTransform, invert, to_point};
use crate::scene_graph::view::compute_view_correction;
use crate::schema::Endpoint;
use crate::value::Value;

/// Results are in the pixels that the element has without its own position and transformation, so
/// that these still move it.
pub struct TargetLocator {
    id: NodeId,
    parent: WorldTransform,
    pub from_stage: Affine,
}

/// From the stage to the pixels of a child that has no position in the coordinates `parent`.
pub fn compute_rest_frame(parent: &WorldTransform) -> Affine {
    let origin = parent.project_to_stage(DVec3::ZERO).to_vec2();
    invert(parent.pixel_transform.with_translation(origin)).unwrap_or_default()
}

impl TargetLocator {
    pub fn new(geometry: &mut GeometryContext, id: NodeId) -> Result<Self> {
        let parent = geometry.content_transform(geometry.tree[id].parent)?;
        Ok(Self { id, parent, from_stage: compute_rest_frame(&parent) })
    }

    /// The union of the boxes of `elements`, which is a list.
    pub fn measure(
        &self,
        geometry: &mut GeometryContext,
        elements: &Value,
    ) -> Result<Option<Rect>> {
        let Value::List(elements) = elements else { return Ok(None) };
        let mut union = None::<Rect>;
        for element in elements.iter() {
            if let &Value::Node(identity) = element
                && let Some(rect) = self.measure_endpoint(geometry, Endpoint::Element(identity))?
            {
                union = Some(union.map_or(rect, |union| union.union(rect)));
            }
        }
        Ok(union)
    }

    /// The box of an element, or an empty box at a point. `None` if the element is absent.
    pub fn measure_endpoint(
        &self,
        geometry: &mut GeometryContext,
        endpoint: Endpoint,
    ) -> Result<Option<Rect>> {
        match endpoint {
            Endpoint::Element(identity) => blend_rects(find_versions(geometry, identity), |id| {
                let correction = compute_view_correction(geometry, self.id, id)?;
                geometry.bounds_or_point(id, self.from_stage * correction).map(Some)
            }),
            Endpoint::Point(point) => {
                let point = match self.parent.units {
                    Some(_) => self.from_stage * self.parent.project_to_stage(point),
                    None => to_point(point.truncate()),
                };
                Ok(Some(Rect::from_points(point, point)))
            }
        }
    }

    /// The weighted centre of the variants of one property.
    pub fn locate(
        &self,
        geometry: &mut GeometryContext,
        variants: Weighted<Endpoint>,
    ) -> Result<Option<Point>> {
        let rect = blend_rects(variants, |endpoint| self.measure_endpoint(geometry, endpoint))?;
        Ok(rect.map(|rect| rect.center()))
    }
}

/// The node with `identity`, after the nodes that show its older contents during a cross-fade.
pub fn find_versions(geometry: &mut GeometryContext, identity: u64) -> Weighted<NodeId> {
    let Some(last) = geometry.find_by_identity(identity) else { return Weighted::new() };
    let tree = geometry.tree;
    let count = tree.nodes[..last].iter().rev().take_while(|it| it.identity == identity).count();
    (last - count..=last).map(|id| (tree[id].reveal.cross_fade_weight, id)).collect()
}

/// The weighted mean of the point pairs that `locate` finds for `variants`.
pub fn blend_point_pairs<T>(
    variants: Weighted<T>,
    mut locate: impl FnMut(T) -> Result<Option<[Point; 2]>>,
) -> Result<Option<[Point; 2]>> {
    let (mut sums, mut total_weight) = ([Vec2::ZERO; 2], 0.0);
    for (weight, variant) in variants {
        if let Some(points) = locate(variant)? {
            sums = [0, 1].map(|index| sums[index] + points[index].to_vec2() * weight);
            total_weight += weight;
        }
    }
    Ok((total_weight > 0.0).then(|| sums.map(|sum| (sum / total_weight).to_point())))
}

/// The weighted mean of the boxes that `measure` finds for `variants`.
pub fn blend_rects<T>(
    variants: Weighted<T>,
    mut measure: impl FnMut(T) -> Result<Option<Rect>>,
) -> Result<Option<Rect>> {
    let corners = blend_point_pairs(variants, |variant| {
        Ok(measure(variant)?.map(|rect| [rect.origin(), Point::new(rect.x1, rect.y1)]))
    })?;
    Ok(corners.map(|[low, high]| Rect::from_points(low, high)))
}
