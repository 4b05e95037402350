//! Converts the colours and gradients of an SVG.

use std::sync::Arc;

use kurbo::{Affine, Rect, Vec2};
use resvg::usvg::{self, BaseGradient, ColorInterpolation, SpreadMethod};

use crate::base::colour::Colour;
use crate::base::gradient::{ColourStop, Gradient};
use crate::graphics::display_list::{Paint, PlacedGradient};

/// SVG interpolates in sRGB and `Gradient` in Oklab. Over so short a part of a segment they agree.
const STOPS_PER_SEGMENT: usize = 16;
const MAX_STOPS: usize = 32;

/// `None` for a pattern, and for a gradient that repeats or has a focal point.
pub fn convert_paint(paint: &usvg::Paint, opacity: usvg::Opacity) -> Option<Paint> {
    let paint = match paint {
        usvg::Paint::Color(colour) => convert_colour(*colour).into(),
        usvg::Paint::LinearGradient(it) => {
            let axis = Vec2::new((it.x2() - it.x1()).into(), (it.y2() - it.y1()).into());
            let axes =
                Affine::new([axis.x, axis.y, -axis.y, axis.x, it.x1().into(), it.y1().into()]);
            convert_gradient(it, 0.0, Rect::new(0.0, 0.0, 1.0, 1.0), axes)?
        }
        usvg::Paint::RadialGradient(it)
            if (it.fx(), it.fy(), it.fr().get()) == (it.cx(), it.cy(), 0.0) =>
        {
            let axes = Affine::scale(it.r().get().into())
                .with_translation((it.cx().into(), it.cy().into()).into());
            convert_gradient(it, 1.0, Rect::new(-1.0, -1.0, 1.0, 1.0), axes)?
        }
        usvg::Paint::RadialGradient(_) | usvg::Paint::Pattern(_) => return None,
    };
    Some(Paint::multiply_alpha(&paint, opacity.get().into()))
}

fn convert_colour(colour: usvg::Color) -> Colour {
    Colour::hex(u32::from_be_bytes([0, colour.red, colour.green, colour.blue]))
}

fn convert_gradient(
    source: &BaseGradient,
    curvature: f64,
    bounds: Rect,
    axes: Affine,
) -> Option<Paint> {
    let transform = to_affine(source.transform()) * axes;
    let is_plain = source.spread_method() == SpreadMethod::Pad
        && source.color_interpolation() == ColorInterpolation::SRGB;
    if !is_plain
        || !(2..=MAX_STOPS).contains(&source.stops().len())
        || !transform.inverse().is_finite()
    {
        return None;
    }
    let stops = source.stops().array_windows().flat_map(|ends: &[_; 2]| {
        let [from, to] = ends.map(|it| convert_colour(it.color()).with_alpha(it.opacity().get()).0);
        let [start, end] = ends.map(|stop| stop.offset().get());
        (0..=STOPS_PER_SEGMENT).map(move |index| {
            let lerp = |a: f32, b: f32| a + (b - a) * index as f32 / STOPS_PER_SEGMENT as f32;
            let colour = Colour(std::array::from_fn(|channel| lerp(from[channel], to[channel])));
            ColourStop { offset: lerp(start, end).min(end), colour }
        })
    });
    let gradient = Arc::new(Gradient::new(0.0, curvature, stops.collect()));
    Some(PlacedGradient { gradient, bounds, transform }.into())
}

pub fn to_affine(t: usvg::Transform) -> Affine {
    Affine::new([t.sx, t.ky, t.kx, t.sy, t.tx, t.ty].map(f64::from))
}
