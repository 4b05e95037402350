//! Small ellipses, rectangles and lines, painted from their signed distance fields.
//!
//! They dominate crowded scenes, and this is several times as fast as rasterizing their paths.

use kurbo::{Affine, PathEl, Point, Vec2};

use super::area::Area;
use super::surface::{Surface, coverage_to_weight, lanes, max, min, over, pack_colour, scale};
use crate::graphics::display_list::{Geometry, Paint, Stroke};

/// A box inflated by `radius`, in units of the antialiasing width. A circle's box is a point.
pub struct SdfShape {
    centre: [f32; 2],
    /// Along the box's first axis; its length is the units in a pixel.
    axis: [f32; 2],
    half_size: [f32; 2],
    /// The shape is the ellipse inside the box instead.
    is_ellipse: bool,
    radius: f32,
    half_width: f32,
    fill: u32,
    stroke: u32,
}

impl SdfShape {
    /// `fill` and `stroke` must be solid.
    pub fn new(
        geometry: &Geometry,
        transform: Affine,
        fill: Option<&Paint>,
        stroke: Option<&Stroke>,
    ) -> Option<Self> {
        let [a, b, c, d, ..] = transform.as_coeffs();
        let (x, y) = (Vec2::new(a, b), Vec2::new(c, d));
        let is_conformal = x.dot(y).abs() + (x.hypot2() - y.hypot2()).abs() < x.hypot2() * 1e-6;
        let dashed = stroke.is_some_and(|stroke| stroke.dash.is_some());
        if !is_conformal || dashed {
            return None;
        }
        let size = x.hypot2().sqrt();
        let half_width = stroke.map_or(0.0, |stroke| stroke.width * size / 2.0);
        // A distance field is inaccurate for a stroke that is thinner than a pixel.
        if stroke.is_some() && half_width < 0.499 {
            return None;
        }
        let has_interior = |half_size: f64| half_size * size >= half_width + 1.0;
        let (centre, axis, half_size, radius, fill) = match *geometry {
            Geometry::Ellipse(radius, other) if radius == other && has_interior(radius) => {
                (Point::ZERO, x, Vec2::ZERO, radius, fill)
            }
            // The distance is an estimate, which holds near an edge that does not bend sharply.
            Geometry::Ellipse(a, b)
                if a > 0.0 && b > 0.0 && has_interior(a.min(b).powi(2) / a.max(b) / 1.5) =>
            {
                (Point::ZERO, x, Vec2::new(a, b), 0.0, fill)
            }
            Geometry::Rect(rect, corner) if has_interior(rect.size().min_side() / 2.0) => {
                let radius = corner.clamp(0.0, rect.size().min_side() / 2.0);
                (rect.center(), x, rect.size().to_vec2() / 2.0 - Vec2::splat(radius), radius, fill)
            }
            Geometry::Path(ref path) => match *path.elements() {
                [PathEl::MoveTo(from), PathEl::LineTo(to)] if from.distance(to) * size > 1e-3 => {
                    let half_size = Vec2::new(from.distance(to) / 2.0, 0.0);
                    (from.midpoint(to), transform * to - transform * from, half_size, 0.0, None)
                }
                _ => return None,
            },
            _ => return None,
        };
        let pack_solid = |paint: &Paint| pack_colour(paint.to_colour());
        let pair = |vector: Vec2| [vector.x as f32, vector.y as f32];
        // Edges that fade over this many pixels give a slanted line the same weight all along.
        let axis = axis / axis.hypot2().sqrt();
        let curved = matches!(geometry, Geometry::Ellipse(..));
        let fade = if curved { 1.0 } else { axis.x.abs().max(axis.y.abs()) };
        let (size, half_width) = (size / fade, half_width / fade);
        Some(Self {
            centre: pair((transform * centre).to_vec2() - Vec2::splat(0.5)),
            axis: pair(axis / fade),
            half_size: pair(half_size * size),
            is_ellipse: curved && half_size != Vec2::ZERO,
            radius: (radius * size) as f32,
            half_width: half_width as f32,
            fill: fill.map_or(0, pack_solid),
            stroke: stroke.map_or(0, |stroke| pack_solid(&stroke.paint)),
        })
    }

    #[inline(always)]
    pub fn paint(&self, surface: &mut Surface, area: Area) {
        let ([cos, sin], [half_x, half_y]) = (self.axis, self.half_size);
        if self.half_size == [0.0; 2] {
            return self.shade(
                surface,
                area,
                #[inline(always)]
                |x, y| (x * x + y * y).sqrt(),
            );
        }
        if self.is_ellipse {
            let (across, up, min_radius) = (1.0 / half_x, 1.0 / half_y, min(half_x, half_y));
            return self.shade(
                surface,
                area,
                #[inline(always)]
                |x, y| {
                    let (u, v) = ((x * cos + y * sin) * across, (y * cos - x * sin) * up);
                    // The small terms keep the very centre inside.
                    let level = u * u + v * v + 1e-9;
                    let slope = u * u * (across * across)
                        + v * v * (up * up)
                        + 1e-9 / (min_radius * min_radius);
                    (level - level.sqrt()) / slope.sqrt()
                },
            );
        }
        self.shade(
            surface,
            area,
            #[inline(always)]
            |x, y| {
                let (u, v) =
                    ((x * cos + y * sin).abs() - half_x, (y * cos - x * sin).abs() - half_y);
                let (out_u, out_v) = (max(u, 0.0), max(v, 0.0));
                (out_u * out_u + out_v * out_v).sqrt() + min(max(u, v), 0.0)
            },
        );
    }

    /// `distance` is from the box to an offset from its centre, and negative inside.
    #[inline(always)]
    fn shade(&self, surface: &mut Surface, area: Area, distance: impl Fn(f32, f32) -> f32) {
        let Self { centre, radius, half_width, fill, stroke, .. } = *self;
        surface.blend(
            area,
            #[inline(always)]
            |x, y| {
                lanes!(lane => {
                    let offset = (x + lane as i32) as f32 - centre[0];
                    let depth = radius + 0.5 - distance(offset, y as f32 - centre[1]);
                    let band = coverage_to_weight(depth + half_width) - coverage_to_weight(depth - half_width);
                    over(scale(stroke, band), scale(fill, coverage_to_weight(depth)))
                })
            },
        );
    }
}
