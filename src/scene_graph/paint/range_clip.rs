//! Exempts from a plot's clip the elements that lie within its ranges, so that a dot, a label or a
//! stroke on the boundary is drawn whole.

use glam::DVec3;
use kurbo::{Affine, Point, Rect};

use super::Painter;
use crate::base::diagnostic::Result;
use crate::graphics::display_list::{Geometry, Item};
use crate::render::cpu::item_bounds;
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::{LocalGeometry, transformed_bounds};
use crate::scene_graph::node::NodeId;
use crate::scene_graph::transform::invert;

/// In pixels: the rounding error up to which a point on the boundary is in range.
const TOLERANCE: f64 = 1e-3;

/// Whether the descendant `id` of `plot` is drawn whole: a dot or a text if its position is in range,
/// and a shape if all its geometry is.
pub fn is_in_range(geometry: &mut GeometryContext, plot: NodeId, id: NodeId) -> Result<bool> {
    let Some((clip, to_stage)) = geometry.stage_shape(plot)? else { return Ok(false) };
    let Some(from_stage) = invert(to_stage) else { return Ok(false) };
    let area = clip.bounds().inflate(TOLERANCE, TOLERANCE);
    // A part, such as that of a formula, follows the element that is positioned in the plot's units.
    let tree = geometry.tree;
    let Some(id) = tree.ancestors(id).find(|&id| tree.enclosing_plot(id) == Some(plot)) else {
        return Ok(false);
    };
    if tree[id].kind.capabilities.is_annotation {
        return Ok(true);
    }
    let transform = geometry.world_transform(id)?;
    let contains = |&point: &DVec3| area.contains(from_stage * transform.project_to_stage(point));
    Ok(match geometry.local_geometry(id)? {
        LocalGeometry::Text(..) | LocalGeometry::PixelShape(Geometry::Ellipse(..)) => {
            transform.units.is_some_and(|units| {
                let position = units.without_screen_offset().w_axis;
                area.contains(from_stage * Point::new(position.x, position.y))
            })
        }
        LocalGeometry::Points(points, _) => points.iter().all(contains),
        LocalGeometry::Curve(curve) => {
            curve.segments.iter().flat_map(|segment| &segment.points).all(contains)
        }
        // Those out of range are not painted.
        LocalGeometry::Markers(_) => true,
        LocalGeometry::Shape(_) => geometry
            .stage_shape(id)?
            .and_then(|(shape, to_stage)| transformed_bounds(&shape, from_stage * to_stage))
            .is_some_and(|bounds| area.contains_rect(bounds)),
        _ => false,
    })
}

/// Replaces the clip of `plot`, from the item at `clip_index` to the last item, with clips around
/// only the items that need one. Does nothing if no exempt item crosses the boundary.
pub fn exempt_nodes_in_range(painter: &mut Painter, plot: NodeId, clip_index: usize) -> Result<()> {
    let first_owner = painter.owners.partition_point(|&(index, _)| index <= clip_index);
    let owners = painter.owners.split_off(first_owner);
    let Item::BeginGroup { clip: Some((clip, transform)), .. } = &painter.items[clip_index] else {
        return Ok(());
    };
    let (area, transform, to_plot) = (clip.bounds(), *transform, transform.inverse());
    let (mut clipped, mut has_exemption, mut last_result) = (Vec::new(), false, None);
    for (index, item) in painter.items.iter().enumerate().skip(clip_index + 1) {
        let Some(bounds) = item_bounds(item, to_plot) else { continue };
        if matches!(item, Item::BeginGroup { .. })
            || area.inflate(TOLERANCE, TOLERANCE).contains_rect(bounds)
        {
            continue;
        }
        let owner = owners[..owners.partition_point(|&(start, _)| start <= index)].last();
        let is_exempt = match (owner, last_result) {
            (Some(&(_, id)), Some((last_id, is_exempt))) if id == last_id => is_exempt,
            (Some(&(_, id)), _) => {
                last_result.insert((id, is_in_range(&mut painter.geometry, plot, id)?)).1
            }
            (None, _) => false,
        };
        has_exemption |= is_exempt;
        clipped.extend((!is_exempt).then_some((index, bounds)));
    }
    if has_exemption {
        clip_items(&mut painter.items, clip_index, &clipped, area, transform);
    }
    Ok(())
}

/// Removes the group that starts at `clip_index`, and clips each run of the items in `clipped`, which
/// holds their indices and bounds. A clip is no larger than its run, so that many stay cheap.
fn clip_items(
    items: &mut Vec<Item>,
    clip_index: usize,
    clipped: &[(usize, Rect)],
    area: Rect,
    transform: Affine,
) {
    items.pop();
    let mut remaining = items.split_off(clip_index).into_iter().skip(1);
    let mut next_index = clip_index + 1;
    for run in clipped.chunk_by(|a, b| a.0 + 1 == b.0) {
        items.extend(remaining.by_ref().take(run[0].0 - next_index));
        next_index = run[0].0 + run.len();
        let bounds = run.iter().fold(run[0].1, |union, (_, bounds)| union.union(*bounds));
        let run_items = remaining.by_ref().take(run.len());
        if !bounds.overlaps(area) {
            run_items.for_each(drop);
            continue;
        }
        // The margin keeps antialiased edges inside the clip at small output sizes.
        let clip = Geometry::Rect(bounds.inflate(8.0, 8.0).intersect(area), 0.0);
        items.push(Item::BeginGroup { opacity: 1.0, clip: Some((clip, transform)) });
        items.extend(run_items);
        items.push(Item::EndGroup);
    }
    items.extend(remaining);
}
