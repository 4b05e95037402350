//! The circles and spokes of a polar grid.

use std::f64::consts::TAU;

use glam::DVec2;
use kurbo::{Affine, BezPath, Point};

use super::area::PlotArea;
use super::ticks::Tick;
use crate::graphics::display_list::Geometry;
use crate::scene_graph::transform::to_point;
use crate::value::complex;

const SPOKE_COUNT: u32 = 12;
const MAX_CIRCLES: usize = 500;

/// The origin, and the size of a unit along each axis, in the plot's pixels.
fn measure_units(area: &PlotArea) -> (DVec2, DVec2) {
    let origin = DVec2::new(area.to_pixels(0, 0.0), area.to_pixels(1, 0.0));
    let slopes = DVec2::from(area.scales.map(|scale| scale.compute_slope(0.0)));
    (origin, slopes * area.size())
}

/// The distances from the origin to the nearest and the farthest point of the plot, in its units.
fn measure_radii(area: &PlotArea) -> (f64, f64) {
    let [(left, right), (bottom, top)] = area.scales.map(|scale| scale.range());
    let (start, end) = (DVec2::new(left, bottom), DVec2::new(right, top));
    (
        DVec2::ZERO.clamp(start.min(end), start.max(end)).length(),
        start.abs().max(end.abs()).length(),
    )
}

pub fn build_spokes(area: &PlotArea) -> BezPath {
    let ((origin, unit), (_, radius)) = (measure_units(area), measure_radii(area));
    let mut path = BezPath::new();
    for index in 0..SPOKE_COUNT {
        let direction = complex::from_angle(TAU * f64::from(index) / f64::from(SPOKE_COUNT));
        path.move_to(to_point(origin));
        path.line_to(to_point(origin + complex::to_vector(direction) * radius * unit));
    }
    path
}

/// A circle through each of the x axis's `ticks`. Evenly spaced ones continue into the corners.
pub fn build_circles(area: &PlotArea, ticks: &[Tick]) -> BezPath {
    let ((origin, unit), (nearest, farthest)) = (measure_units(area), measure_radii(area));
    let mut radii = Vec::from_iter(ticks.iter().map(|tick| tick.value.abs()));
    if let [first, second, ..] = ticks
        && let step = second.value - first.value
        && ticks.array_windows().all(|[a, b]| (b.value - a.value - step).abs() < 1e-6 * step)
    {
        let start = nearest + (first.value.abs() - nearest).rem_euclid(step);
        let multiples = (0..MAX_CIRCLES).map(|index| start + index as f64 * step);
        radii = multiples.take_while(|&radius| radius < farthest).collect();
    }
    let circle = |radius: f64| {
        let radii = unit * radius;
        Affine::translate(Point::new(origin.x, origin.y).to_vec2())
            * Geometry::Ellipse(radii.x, radii.y).to_path()
    };
    radii.into_iter().filter(|&radius| radius > 1e-9 * farthest).flat_map(circle).collect()
}
