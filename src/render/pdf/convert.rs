//! Converts geometry and paint to krilla's types.

use krilla::color::rgb;
use krilla::geom::{Path, PathBuilder, Transform};
use krilla::num::NormalizedF32;
use krilla::paint::{
    self, Fill, FillRule, LineCap, LineJoin, LinearGradient, RadialGradient, SpreadMethod, Stop,
    StrokeDash,
};
use kurbo::{Affine, BezPath, PathEl};

use crate::base::colour::Colour;
use crate::graphics::display_list::{GradientGeometry, Paint, Stroke};

pub fn convert_transform(transform: Affine) -> Transform {
    let [a, b, c, d, e, f] = transform.as_coeffs().map(|coefficient| coefficient as f32);
    Transform::from_row(a, b, c, d, e, f)
}

/// `None` if it has no segment.
pub fn convert_path(path: &BezPath) -> Option<Path> {
    let mut builder = PathBuilder::new();
    for element in path.iter() {
        match element {
            PathEl::MoveTo(a) => builder.move_to(a.x as f32, a.y as f32),
            PathEl::LineTo(a) => builder.line_to(a.x as f32, a.y as f32),
            PathEl::QuadTo(a, b) => builder.quad_to(a.x as f32, a.y as f32, b.x as f32, b.y as f32),
            PathEl::CurveTo(a, b, c) => builder
                .cubic_to(a.x as f32, a.y as f32, b.x as f32, b.y as f32, c.x as f32, c.y as f32),
            PathEl::ClosePath => builder.close(),
        }
    }
    builder.finish()
}

pub fn convert_opacity(opacity: f32) -> NormalizedF32 {
    NormalizedF32::new(opacity.clamp(0.0, 1.0)).unwrap_or(NormalizedF32::ZERO)
}

fn convert_colour(colour: Colour) -> rgb::Color {
    let [red, green, blue, _] = colour.to_rgba8();
    rgb::Color::new(red, green, blue)
}

pub fn convert_fill(paint: &Paint) -> Fill {
    let (paint, opacity) = match paint {
        Paint::Solid(colour) => (convert_colour(*colour).into(), colour.alpha()),
        Paint::Gradient(placed, opacity) => {
            let GradientGeometry { transform, inner_radius } = placed.compute_geometry();
            let start = inner_radius.unwrap_or(0.0) as f32;
            let stops = placed.gradient.to_srgb_stops().into_iter().map(|stop| Stop {
                offset: convert_opacity(start + (1.0 - start) * stop.offset),
                color: convert_colour(stop.colour).into(),
                opacity: convert_opacity(stop.colour.alpha()),
            });
            let (stops, transform) = (stops.collect(), convert_transform(transform));
            let (spread_method, anti_alias) = (SpreadMethod::Pad, false);
            let gradient = match inner_radius {
                None => LinearGradient {
                    x1: 0.0,
                    y1: 0.0,
                    x2: 1.0,
                    y2: 0.0,
                    transform,
                    spread_method,
                    stops,
                    anti_alias,
                }
                .into(),
                Some(_) => {
                    let [fx, fy, fr, cx, cy] = [0.0; 5];
                    RadialGradient {
                        fx,
                        fy,
                        fr,
                        cx,
                        cy,
                        cr: 1.0,
                        transform,
                        spread_method,
                        stops,
                        anti_alias,
                    }
                    .into()
                }
            };
            (gradient, *opacity)
        }
    };
    Fill { paint, opacity: convert_opacity(opacity), rule: FillRule::NonZero }
}

pub fn convert_stroke(stroke: &Stroke) -> paint::Stroke {
    let Fill { paint, opacity, .. } = convert_fill(&stroke.paint);
    let dash = stroke.dash_pattern().map(|lengths| StrokeDash {
        array: lengths.iter().map(|&length| length as f32).collect(),
        offset: 0.0,
    });
    paint::Stroke {
        paint,
        opacity,
        width: stroke.width as f32,
        line_cap: if dash.is_some() && !stroke.has_dots() { LineCap::Butt } else { LineCap::Round },
        line_join: LineJoin::Round,
        dash,
        ..paint::Stroke::default()
    }
}
