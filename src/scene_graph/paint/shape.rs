//! Paints one shape with its dashes and its `draw` progress.

use std::sync::Arc;

use kurbo::Affine;

use super::{EffectState, Painter, ShapeStyle, dashes, is_finite};
use crate::graphics::display_list::{Geometry, Item, Stroke};
use crate::graphics::path_ops;
use crate::schema::{Common, OpenOutline};
use crate::value::Value;

/// From this width on, a fading stroke shares a layer with its fill, which would show through it.
/// Below it the overlap is too thin to justify the cost of a layer.
const MIN_LAYERED_STROKE_WIDTH: f64 = 4.0;

impl Painter<'_> {
    /// Paints `geometry`, which `pixel_transform` maps to the stage. During `draw`, the outline is
    /// traced and the fill then fades in. A stroke takes the taper and the arrowheads of the node
    /// that is being painted.
    pub fn paint_shape(
        &mut self,
        geometry: Geometry,
        pixel_transform: Affine,
        style: ShapeStyle,
        effects: EffectState,
    ) {
        let node = &self.geometry.tree[self.geometry.cache.reader];
        let Some(stroke) = &style.stroke else {
            return self.trace_shape(geometry, pixel_transform, style, effects);
        };
        let heads = node.try_get(OpenOutline::arrowheads).unwrap_or_default().to_array();
        let widths = match node.explicit_value(Common::thickness) {
            Some(Value::List(widths)) if stroke.width == node.get(Common::thickness) => {
                widths.iter().flat_map(Value::as_number).map(|width| width.max(0.0)).collect()
            }
            _ if heads == [0.0; 2] => {
                return self.paint_plain_shape(geometry, pixel_transform, style, effects);
            }
            _ => vec![stroke.width],
        };
        let path = geometry.to_path();
        if let Some(fill) = style.fill {
            let opacity = effects.opacity * compute_fill_opacity(effects);
            self.push_shape(geometry, pixel_transform, ShapeStyle::filled(fill), opacity);
        }
        self.paint_outline(&path, pixel_transform, stroke.clone(), &widths, heads, effects);
    }

    /// Like [`Self::paint_shape`], without a taper or arrowheads.
    pub fn paint_plain_shape(
        &mut self,
        geometry: Geometry,
        pixel_transform: Affine,
        mut style: ShapeStyle,
        effects: EffectState,
    ) {
        let Some(stroke) = style.stroke.as_mut().filter(|stroke| stroke.dash.is_some()) else {
            return self.trace_shape(geometry, pixel_transform, style, effects);
        };
        let path = geometry.to_path();
        let subpaths = Vec::from_iter(path_ops::subpaths(&path));
        if subpaths.len() < 2 || !subpaths.iter().any(|subpath| dashes::is_closed(subpath)) {
            *stroke = dashes::fit_dashes(stroke, subpaths.first().copied().unwrap_or_default());
            return self.trace_shape(geometry, pixel_transform, style, effects);
        }
        // Each closed subpath needs a pattern of its own.
        let fill = ShapeStyle { fill: style.fill, stroke: None };
        self.trace_shape(geometry, pixel_transform, fill, effects);
        for subpath in subpaths {
            let style =
                ShapeStyle { fill: None, stroke: Some(dashes::fit_dashes(stroke, subpath)) };
            let geometry = Geometry::Path(Arc::new(subpath.iter().copied().collect()));
            self.trace_shape(geometry, pixel_transform, style, effects);
        }
    }

    fn trace_shape(
        &mut self,
        geometry: Geometry,
        pixel_transform: Affine,
        style: ShapeStyle,
        effects: EffectState,
    ) {
        let drawn = effects.progress();
        if drawn >= 1.0 {
            return self.push_shape(geometry, pixel_transform, style, effects.opacity);
        }
        let filled = compute_fill_opacity(effects);
        let fallback_stroke =
            style.fill.as_ref().map(|fill| Stroke::new(fill.multiply_alpha(1.0 - filled), 2.0));
        let part = match &geometry {
            Geometry::Path(path) => path_ops::slice_path(path, effects.get_drawn_range()),
            other => path_ops::slice_path(&other.to_path(), effects.get_drawn_range()),
        };
        let part = Geometry::Path(Arc::new(part));
        self.push_shape(
            geometry,
            pixel_transform,
            ShapeStyle { fill: style.fill, stroke: None },
            effects.opacity * filled,
        );
        if drawn > 0.0 {
            self.push_shape(
                part,
                pixel_transform,
                ShapeStyle { fill: None, stroke: style.stroke.or(fallback_stroke) },
                effects.opacity,
            );
        }
    }

    pub(super) fn push_shape(
        &mut self,
        geometry: Geometry,
        pixel_transform: Affine,
        ShapeStyle { fill, stroke }: ShapeStyle,
        opacity: f64,
    ) {
        let transform = self.view * pixel_transform;
        if opacity > 0.0 && (fill.is_some() || stroke.is_some()) && is_finite(&geometry, transform)
        {
            let is_wide = |stroke: &Stroke| stroke.width >= MIN_LAYERED_STROKE_WIDTH;
            if opacity < 1.0 && fill.is_some() && stroke.as_ref().is_some_and(is_wide) {
                self.push(Item::BeginGroup { opacity: opacity as f32, clip: None });
                self.push(Item::Shape { geometry, transform, fill, stroke });
                return self.push(Item::EndGroup);
            }
            let stroke = stroke.map(|stroke| stroke.multiply_alpha(opacity));
            if let (Geometry::Path(path), None, Some(stroke)) = (&geometry, &fill, &stroke)
                && self.try_push_long_line(path, transform, stroke)
            {
                return;
            }
            self.push(Item::Shape {
                geometry,
                transform,
                fill: fill.map(|fill| fill.multiply_alpha(opacity)),
                stroke,
            });
        }
    }
}

/// A fill fades in during the second half of `draw`.
fn compute_fill_opacity(effects: EffectState) -> f64 {
    (2.0 * effects.progress() - 1.0).max(0.0)
}
