//! Paints a stroke that tapers or has arrowheads.

use std::sync::Arc;

use kurbo::{Affine, BezPath, PathEl, Point};

use super::{EffectState, Painter, ShapeStyle, dashes};
use crate::graphics::display_list::{Geometry, Item, Stroke};
use crate::graphics::path_ops::{measure_path, slice_path};
use crate::graphics::taper::{TaperedPath, sample_width};
use crate::scene_graph::local_geometry::polygon_path;

/// The distance from the tip to the end of the shaft, as a fraction of the arrowhead's length.
const NECK_FRACTION: f64 = 0.8;
/// In stage pixels: how far the centre line of a tapered stroke may stray from its curve.
const TOLERANCE: f64 = 0.02;

impl Painter<'_> {
    /// Strokes `path` with `widths`, which are evenly spaced along it. `heads` are the sizes, from
    /// 0 to 1, of the arrowheads at the start and the end of the part that is drawn.
    pub fn paint_outline(
        &mut self,
        path: &BezPath,
        transform: Affine,
        stroke: Stroke,
        widths: &[f64],
        heads: [f64; 2],
        effects: EffectState,
    ) {
        let total_length = measure_path(path.elements(), 1e-3);
        let length = total_length * effects.progress();
        // The shaft overlaps the heads, so all are painted opaque and fade as one layer.
        let opacity = effects.opacity as f32 * stroke.paint.max_alpha();
        if !(length > 1e-9 && length.is_finite() && opacity > 0.0) {
            return;
        }
        let mut stroke = Stroke { paint: stroke.paint.normalise_alpha(), ..stroke };
        if opacity < 1.0 {
            self.push(Item::BeginGroup { opacity, clip: None });
        }
        let (heads, mut shaft) =
            (heads.map(|size| size.clamp(0.0, 1.0)), effects.get_drawn_range());
        let max_head_length = 0.6 * length / (0.75 * (heads[0] + heads[1])).max(1.0);
        for (end, size) in [&mut shaft.start, &mut shaft.end].into_iter().zip([heads[0], -heads[1]])
        {
            if size == 0.0 {
                continue;
            }
            // A short arrow has a short head, which stays at least twice as wide as the shaft.
            let width = sample_width(widths, *end);
            let head_length = (9.0 + 2.6 * width).min(max_head_length);
            stroke.width = stroke.width.min(head_length);
            let tip = *end;
            *end += size * NECK_FRACTION * head_length / total_length;
            let [first, last] = get_end_points(&slice_path(path, tip.min(*end)..tip.max(*end)));
            let (tip, neck) = if size > 0.0 { (first, last) } else { (last, first) };
            let back = (neck - tip) / NECK_FRACTION;
            let side = back.turn_90() * (width / head_length).clamp(0.4, 1.0);
            let head = polygon_path([tip, tip + back + side, neck, tip + back - side]);
            let style = ShapeStyle::filled(stroke.paint.clone());
            self.push_shape(Geometry::Path(Arc::new(head)), transform, style, 1.0);
        }
        if widths.len() == 1 {
            let shaft = Geometry::Path(Arc::new(slice_path(path, shaft)));
            let style = ShapeStyle { fill: None, stroke: Some(stroke) };
            self.paint_plain_shape(shaft, transform, style, EffectState::NONE);
        } else {
            let tolerance = TOLERANCE / (self.view * transform).determinant().abs().sqrt();
            let stroke = dashes::fit_dashes(&stroke, path.elements());
            let dash = stroke.dash_pattern().unwrap_or_default();
            match TaperedPath::new(path, widths, tolerance, self.geometry.budget) {
                Ok(tapered) => {
                    let outline = tapered.build_outline(shaft, dash, stroke.has_dots());
                    let style = ShapeStyle::filled(stroke.paint);
                    self.push_shape(Geometry::Path(Arc::new(outline)), transform, style, 1.0);
                }
                // Charging this when the node ends repeats the budget's error.
                Err(_) => self.pending_cost = f64::INFINITY,
            }
        }
        if opacity < 1.0 {
            self.push(Item::EndGroup);
        }
    }
}

fn get_end_points(path: &BezPath) -> [Point; 2] {
    let first = path.elements().first().and_then(PathEl::end_point);
    [first, path.current_position()].map(Option::unwrap_or_default)
}
