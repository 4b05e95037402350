//! Keeps a plot's tick labels from overprinting the author's texts.

use kurbo::Affine;

use crate::base::diagnostic::Result;
use crate::scene_graph::element::InternalLabel;
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::node::NodeId;
use crate::scene_graph::paint::range_clip::is_in_range;
use crate::scene_graph::transform::invert;

/// In pixels: a label fades between these depths of overlap with a text's box, which has a margin.
const FADE_START: f64 = 3.0;
const FADE_END: f64 = 7.0;

/// Fades each tick label that a text among the children of `plot` overlaps.
pub fn fade_covered_labels(
    geometry: &mut GeometryContext,
    plot: NodeId,
    labels: &mut [InternalLabel],
) -> Result<()> {
    let Some(from_stage) = invert(geometry.world_transform(plot)?.pixel_transform) else {
        return Ok(());
    };
    let tree = geometry.tree;
    for &child in &tree[plot].children {
        let node = &tree[child];
        if !node.kind.capabilities.has_baseline
            || node.reveal.is_hidden
            || !is_in_range(geometry, plot, child)?
        {
            continue;
        }
        let Some(bounds) = geometry.bounds(child, from_stage)? else { continue };
        geometry.budget.charge(labels.len())?;
        let visibility = node.opacity() * node.reveal.fade * node.reveal.draw * node.reveal.write;
        // Titles are opaque, and stay.
        for label in labels.iter_mut().filter(|label| label.opacity < 1.0) {
            let transform = label.transform * Affine::scale(label.font_size);
            let overlap = transform.transform_rect_bbox(label.block.ink_bounds).intersect(bounds);
            let fraction = (overlap.size().min_side() - FADE_START) / (FADE_END - FADE_START);
            label.opacity *= 1.0 - visibility * fraction.clamp(0.0, 1.0);
        }
    }
    Ok(())
}
