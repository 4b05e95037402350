//! Paints an axis, with an optional arrowhead.

use kurbo::{Affine, BezPath};

use crate::scene_graph::paint::{EffectState, Painter, ShapeStyle};

/// Strokes an open path, with an arrowhead at its end if `has_head`.
pub fn stroke_path(
    painter: &mut Painter,
    path: &BezPath,
    transform: Affine,
    style: ShapeStyle,
    has_head: bool,
    effects: EffectState,
) {
    if let Some(stroke) = style.stroke {
        let (widths, heads) = ([stroke.width], [0.0, f64::from(has_head)]);
        painter.paint_outline(path, transform, stroke, &widths, heads, effects);
    }
}
