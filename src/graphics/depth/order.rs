//! Sorts primitives from far to near, and groups those that have no such order.

use std::sync::Arc;

use kurbo::{Affine, Rect};

use super::{DepthGroup, DepthShape, Order, Primitive, compare_primitives};
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::graphics::display_list::Item;

/// With more overlaps than this for each primitive, resolving each pixel is quicker than sorting.
const MAX_OVERLAPS_PER_PRIMITIVE: usize = 100;

/// The items that paint `primitives`, which are in source order, with the right visibility.
pub fn resolve_visibility(
    mut primitives: Vec<Primitive>,
    budget: &mut Budget,
) -> Result<Vec<Item>> {
    set_depth_biases(&mut primitives, budget)?;
    let components = match list_overlaps(&primitives, MAX_OVERLAPS_PER_PRIMITIVE) {
        Some(overlaps) => {
            let mut predecessors = vec![Vec::new(); primitives.len()];
            for [first, second] in overlaps {
                budget
                    .reserve(estimate_comparison_cost(&primitives[first], &primitives[second]))?;
                let order = compare_primitives(&primitives[first], &primitives[second]);
                if matches!(order, Order::Behind | Order::Coincident | Order::Crossing) {
                    predecessors[second].push(first);
                }
                if matches!(order, Order::InFront | Order::Crossing) {
                    predecessors[first].push(second);
                }
            }
            find_components(&predecessors)
        }
        None => vec![Vec::from_iter(0..primitives.len())],
    };
    let (mut remaining, mut items) = (Vec::from_iter(primitives.into_iter().map(Some)), Vec::new());
    for component in components {
        let mut members =
            Vec::from_iter(component.iter().flat_map(|&index| remaining[index].take()));
        match &mut members[..] {
            [only] if !only.items.is_empty() => items.append(&mut only.items),
            _ => {
                let group = Arc::new(DepthGroup::new(members));
                items.push(Item::Depth { group, transform: Affine::IDENTITY });
            }
        }
    }
    Ok(items)
}

/// In nanoseconds.
fn estimate_comparison_cost(a: &Primitive, b: &Primitive) -> f64 {
    let [a, b] = [a, b].map(|primitive| match &primitive.shape {
        DepthShape::Faces(faces) => faces.faces.iter().map(|face| face.corners.len()).sum(),
        DepthShape::Lines(lines) => lines.segments.len() / 16 + 1,
        DepthShape::Billboard(_) => 4,
        DepthShape::Mesh(mesh) => mesh.triangles.len() / 64 + 1,
    } as f64);
    20.0 * (a + b) + a * b
}

/// Moves each billboard that rests on a mesh in front of the slope around it.
fn set_depth_biases(primitives: &mut [Primitive], budget: &mut Budget) -> Result<()> {
    let meshes = Vec::from_iter(primitives.iter().filter_map(|primitive| match &primitive.shape {
        DepthShape::Mesh(mesh) => Some((primitive.bounds, mesh.clone())),
        _ => None,
    }));
    for Primitive { shape, bounds, .. } in primitives {
        let (DepthShape::Billboard(billboard), size) = (shape, bounds.size().max_side()) else {
            continue;
        };
        let anchor = billboard.anchor;
        budget.charge(meshes.len())?;
        let mut candidates =
            meshes.iter().filter(|(bounds, _)| bounds.contains((anchor.x, anchor.y)));
        if candidates.any(|(_, mesh)| mesh.supports(anchor, size)) {
            billboard.depth_bias = 2.0 * size;
        }
    }
    Ok(())
}

/// The ascending index pairs of the primitives whose bounds overlap, or `None` if there are more than
/// `max_per_primitive` for each.
pub fn list_overlaps(
    primitives: &[Primitive],
    max_per_primitive: usize,
) -> Option<Vec<[usize; 2]>> {
    let mut sorted =
        Vec::<(Rect, usize)>::from_iter(primitives.iter().map(|it| it.bounds).zip(0..));
    sorted.sort_unstable_by(|a, b| a.0.x0.total_cmp(&b.0.x0));
    let max_overlaps = max_per_primitive.saturating_mul(primitives.len());
    let (mut overlaps, mut remaining_tests) = (Vec::new(), max_overlaps.saturating_mul(40));
    for (rank, &(bounds, index)) in sorted.iter().enumerate() {
        let later = &sorted[rank + 1..];
        let candidates = &later[..later.partition_point(|other| other.0.x0 < bounds.x1)];
        remaining_tests = remaining_tests.checked_sub(candidates.len())?;
        for &(other_bounds, other) in candidates {
            if other_bounds.y0 < bounds.y1 && bounds.y0 < other_bounds.y1 {
                overlaps.push([index.min(other), index.max(other)]);
            }
        }
        if overlaps.len() > max_overlaps {
            return None;
        }
    }
    Some(overlaps)
}

/// The strongly connected components of a graph by Tarjan's algorithm. Each is sorted, and follows
/// the components of its `predecessors`.
pub fn find_components(predecessors: &[Vec<usize>]) -> Vec<Vec<usize>> {
    const UNVISITED: usize = 0;
    const FINISHED: usize = usize::MAX;
    // For an open vertex, the least stack height that it reaches.
    let mut low_links = vec![UNVISITED; predecessors.len()];
    let (mut stack, mut components) = (Vec::new(), Vec::new());
    // Each vertex of the search path, its stack height, and its count of visited predecessors.
    let mut path = Vec::<(usize, usize, usize)>::new();
    for root in 0..predecessors.len() {
        let mut next = Some(root).filter(|&root| low_links[root] == UNVISITED);
        loop {
            if let Some(vertex) = next.take() {
                stack.push(vertex);
                low_links[vertex] = stack.len();
                path.push((vertex, stack.len(), 0));
            }
            let Some(&mut (vertex, height, ref mut visited_count)) = path.last_mut() else { break };
            match predecessors[vertex].get(*visited_count) {
                Some(&other) if low_links[other] == UNVISITED => next = Some(other),
                Some(&other) => {
                    low_links[vertex] = low_links[vertex].min(low_links[other]);
                    *visited_count += 1;
                }
                None => {
                    path.pop();
                    if low_links[vertex] == height {
                        let mut component = stack.split_off(height - 1);
                        component.iter().for_each(|&member| low_links[member] = FINISHED);
                        component.sort_unstable();
                        components.push(component);
                    }
                }
            }
        }
    }
    components
}
