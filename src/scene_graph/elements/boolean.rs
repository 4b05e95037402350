//! `union`, `intersection` and `difference`.

use kurbo::{Affine, BezPath};

use super::layout::compute_measuring_transform;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::boolean::{BinaryOp, combine_areas};
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::NodeId;
use crate::scene_graph::paint::{ChildPainting, EffectState, Painter};
use crate::scene_graph::transform::WorldTransform;
use crate::schema::{ChildSpace, Common, DefaultPaint, ElementKind, Font};

pub const ELEMENTS: &[ElementKind] =
    &[UnionElem::KIND, IntersectionElem::KIND, DifferenceElem::KIND];

macro_rules! boolean_element {
    ($(#[doc = $doc:literal])+ $element:ident: $name:literal = $operation:ident) => {
        element! {
            $(#[doc = $doc])+
            pub struct $element: $name {}
            include: [Font];
            capabilities: {
                default_paint: DefaultPaint::Outlined,
                child_space: ChildSpace::Transparent,
                passes_style: true,
            };
        }

        impl Element for $element {
            fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
                combine_children(geometry, id, BinaryOp::$operation)
            }

            fn paint_children(&self, _: &mut Painter, _: NodeId, _: EffectState) -> Result<ChildPainting> {
                Ok(ChildPainting::Custom)
            }

            fn find_warning(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<Option<Diagnostic>> {
                Ok(find_unused_paint(geometry, id))
            }
        }
    };
}

boolean_element! {
    /// One shape: the area that any of its children covers.
    UnionElem: "union" = Union
}

boolean_element! {
    /// One shape: the area that all of its children cover.
    IntersectionElem: "intersection" = Intersection
}

boolean_element! {
    /// One shape: the area of its first child, without those of the others.
    DifferenceElem: "difference" = Difference
}

fn combine_children(
    geometry: &mut GeometryContext,
    id: NodeId,
    operation: BinaryOp,
) -> Result<LocalGeometry> {
    let (tree, mut areas) = (geometry.tree, Vec::new());
    // A child that reads the transform of its parent does not need this shape.
    if tree[id].is_open {
        return Ok(LocalGeometry::None);
    }
    let transform = compute_measuring_transform(geometry, id)?;
    for &child in &tree[id].children {
        // A hidden first child leaves nothing to subtract from. Any other is left out.
        if !tree[child].reveal.is_hidden || operation == BinaryOp::Difference {
            areas.push(build_area(geometry, child, transform)?);
        }
    }
    // Such a child has cached that transform without this shape's barycentre.
    geometry.cache.invalidate(id);
    Ok(LocalGeometry::from_path(combine_areas(areas, operation, geometry.budget)?))
}

/// The area of node `id` under the transform `parent`: its shape, its glyphs, or its descendants'.
fn build_area(
    geometry: &mut GeometryContext,
    id: NodeId,
    parent: WorldTransform,
) -> Result<BezPath> {
    let (tree, mut stack, mut areas) = (geometry.tree, vec![(id, parent)], Vec::new());
    while let Some((id, parent)) = stack.pop() {
        let node = &tree[id];
        if node.reveal.is_hidden {
            continue;
        }
        geometry.budget.charge(40)?;
        let transform = geometry.world_transform_as(id, node, &parent)?;
        match geometry.local_geometry(id)? {
            LocalGeometry::Text(block, rect) => {
                let to_pixels = Affine::scale(rect.height() / block.size.height)
                    .then_translate(rect.center().to_vec2());
                areas.push(transform.pixel_transform * to_pixels * block.outline());
            }
            _ if node.kind.capabilities.default_paint == DefaultPaint::None
                && !node.children.is_empty() =>
            {
                let inner = node.element().content_transform(geometry, id, transform)?;
                stack.extend(node.children.iter().map(|&child| (child, inner)));
            }
            local => {
                let shape = local.to_pixel_geometry(&transform);
                areas.extend(shape.map(|shape| transform.pixel_transform * shape.to_path()));
            }
        }
    }
    combine_areas(areas, BinaryOp::Union, geometry.budget)
}

/// A warning for the first child that sets its own `fill` or `stroke`.
fn find_unused_paint(geometry: &GeometryContext, id: NodeId) -> Option<Diagnostic> {
    let (tree, node) = (geometry.tree, &geometry.tree[id]);
    let mut keys = node
        .children
        .iter()
        .flat_map(|&child| [Common::fill, Common::stroke].map(|key| (&tree[child], key)));
    // A default has the span of its element, and an inherited value that of its source.
    let (child, key) = keys.find(|&(child, key)| {
        ![child.span, node.property_span(key)].contains(&child.property_span(key))
    })?;
    let message =
        format!("this `{}` has no effect, since only the shape's area counts", key.name());
    let warning = Diagnostic::warning(DiagnosticCode::InvalidValue, message);
    Some(
        warning.at(child.property_span(key)).help(format!("give it to the `{}`", node.kind.name())),
    )
}
