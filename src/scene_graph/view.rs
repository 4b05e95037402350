//! The transform from the stage to what the cameras show.

use kurbo::Affine;

use super::geometry::GeometryContext;
use super::node::{Node, NodeId};
use super::transform::invert;
use super::tree::SceneTree;
use crate::base::affine::AffineTransformation;
use crate::base::diagnostic::Result;
use crate::schema::Common;

/// The last camera applies, weighted by its entry fade.
pub fn compute_view_transform(geometry: &mut GeometryContext) -> Result<Affine> {
    let mut view = AffineTransformation::IDENTITY;
    for (id, node) in geometry.tree.nodes.iter().enumerate() {
        if node.kind.capabilities.is_camera && !node.reveal.is_hidden {
            let camera_view = Affine::scale(node.element().zoom(node))
                * invert(geometry.world_transform(id)?.pixel_transform).unwrap_or_default();
            let camera_view = AffineTransformation::from_coefficients(camera_view.as_coeffs());
            view = match node.reveal.fade {
                1.0 => camera_view,
                weight => {
                    AffineTransformation::blend(&[(1.0 - weight, view), (weight, camera_view)])
                }
            };
        }
    }
    Ok(view.into())
}

/// From where node `target` lies on the stage to where node `reader` must lie to be seen on it. They
/// differ if only one is `fixed`.
pub fn compute_view_correction(
    geometry: &mut GeometryContext,
    reader: NodeId,
    target: NodeId,
) -> Result<Affine> {
    let tree = geometry.tree;
    if !tree.ancestors(reader).chain(tree.ancestors(target)).any(|id| tree[id].has(Common::fixed)) {
        return Ok(Affine::IDENTITY);
    }
    geometry.budget.charge(tree.nodes.len())?;
    let view = compute_view_transform(geometry)?;
    let [reader, target] = [reader, target].map(|id| {
        let path = Vec::from_iter(tree.ancestors(id));
        path.into_iter().rfold(view, |outer, id| resolve_node_view(&tree[id], outer))
    });
    Ok(invert(reader).unwrap_or_default() * target)
}

/// The view through which `node` is seen, where its parent is seen through `outer`.
#[inline]
pub fn resolve_node_view(node: &Node, outer: Affine) -> Affine {
    if node.variants.is_none() && !node.has(Common::fixed) {
        return outer;
    }
    let variants = node.variants(Common::fixed).into_iter();
    match variants.map(|(weight, is_fixed)| weight * f64::from(is_fixed)).sum() {
        0.0 => outer,
        1.0 => Affine::IDENTITY,
        weight => {
            let outer = AffineTransformation::from_coefficients(outer.as_coeffs());
            let terms = [(1.0 - weight, outer), (weight, AffineTransformation::IDENTITY)];
            AffineTransformation::blend(&terms).into()
        }
    }
}

/// The view through which node `id` is seen, where the cameras give `view`.
pub fn compute_node_view(tree: &SceneTree, id: NodeId, view: Affine) -> Affine {
    tree.ancestors(id).fold(view, |view, id| resolve_node_view(&tree[id], view))
}
