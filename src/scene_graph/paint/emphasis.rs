//! The marks of `indicate … by flash` and `by circumscribe`, which lie above the picture.

use std::f64::consts::TAU;
use std::sync::Arc;

use kurbo::{Affine, BezPath, Rect, Vec2};

use super::{EffectState, Painter, ShapeStyle};
use crate::base::diagnostic::Result;
use crate::graphics::display_list::Geometry;
use crate::scene_graph::view::compute_node_view;
use crate::schema::movement::Emphasis;

const STROKE_WIDTH: f64 = 4.0;
/// Between the element's box and the mark, in pixels.
const GAP: f64 = 10.0;
const RAY_LENGTH: f64 = 34.0;
const RAY_COUNT: u32 = 12;
/// The progress at which the box is complete, and that at which it starts to fade.
const BOX_PHASES: (f64, f64) = (0.55, 0.75);

pub fn paint_emphases(painter: &mut Painter) -> Result<()> {
    let (tree, view) = (painter.geometry.tree, painter.view);
    for (id, node) in tree.nodes.iter().enumerate() {
        let Some(emphasis) = node.displacement.as_ref().and_then(|it| it.emphasis) else {
            continue;
        };
        if matches!(emphasis.style, Emphasis::Pulse | Emphasis::Wiggle)
            || tree.ancestors(id).any(|id| tree[id].reveal.is_hidden)
        {
            continue;
        }
        let bounds = painter.geometry.bounds_or_point(id, Affine::IDENTITY)?.inflate(GAP, GAP);
        let get_phase = |start: f64, end: f64| {
            let linear = ((emphasis.progress - start) / (end - start)).clamp(0.0, 1.0);
            linear * linear * (3.0 - 2.0 * linear)
        };
        let mut effects = EffectState::NONE;
        let geometry = if emphasis.style == Emphasis::Flash {
            let (head, tail) = (get_phase(0.0, 0.6), get_phase(0.3, 1.0));
            effects.opacity = get_phase(0.0, 0.1) * (1.0 - get_phase(0.8, 1.0));
            Geometry::Path(Arc::new(create_rays(bounds, tail, head)))
        } else {
            effects.drawn = get_phase(0.0, BOX_PHASES.0);
            effects.opacity = 1.0 - get_phase(BOX_PHASES.1, 1.0);
            Geometry::Rect(bounds, GAP)
        };
        let style = ShapeStyle::stroked(painter.geometry.frame.theme().accent, STROKE_WIDTH);
        painter.view = compute_node_view(tree, id, view);
        painter.paint_shape(geometry, Affine::IDENTITY, style, effects);
    }
    Ok(())
}

/// Rays that leave the ellipse in `bounds`, each from the fraction `tail` of its length to `head`.
fn create_rays(bounds: Rect, tail: f64, head: f64) -> BezPath {
    let mut path = BezPath::new();
    for index in 0..RAY_COUNT {
        let (sin, cos) = libm::sincos(TAU * f64::from(index) / f64::from(RAY_COUNT));
        let start = bounds.center() + Vec2::new(cos * bounds.width(), sin * bounds.height()) / 2.0;
        let ray = Vec2::new(cos, sin) * RAY_LENGTH;
        path.move_to(start + ray * tail);
        path.line_to(start + ray * head);
    }
    path
}
