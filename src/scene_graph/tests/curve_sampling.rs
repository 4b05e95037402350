//! Compares sampled curves with dense evaluation.

use std::f64::consts::TAU;

use kurbo::{Line, ParamCurveNearest, Point};
use proptest::prelude::*;

use super::raster::render_with_each_back_end;
use crate::base::seeded_config;
use crate::test_support::*;

/// Line segments by the pixel columns within 1 pixel of them.
struct SegmentIndex(Vec<Vec<Line>>);

impl SegmentIndex {
    fn new(points: &[Point]) -> Self {
        let mut columns = vec![Vec::new(); 500];
        for &[a, b] in points.array_windows() {
            let range = (a.x.min(b.x) + 249.0) as usize..=(a.x.max(b.x) + 251.0) as usize;
            columns[range].iter_mut().for_each(|column| column.push(Line::new(a, b)));
        }
        Self(columns)
    }

    fn is_within_a_pixel(&self, point: Point) -> bool {
        let is_near = |line: &Line| line.nearest(point, 1e-6).distance_sq <= 1.0;
        self.0[(point.x + 250.0) as usize].iter().any(is_near)
    }
}

/// Asserts that the curve with `properties`, in a plot whose units are pixels, and `function` on
/// 0..1 are within a pixel of each other in both directions.
fn assert_matches_function(properties: &str, function: impl Fn(f64) -> Point) {
    let presentation = load_scene(&format!(
        "plot {{ x: -200..200, y: -200..200, size: 400, axes: false; curve {{ {properties} }} }}"
    ));
    // A long line is painted in consecutive pieces.
    let elements = build_shapes(&presentation, 0.0).into_iter().flat_map(|(path, _)| path);
    let sampled = Vec::from_iter(elements.filter_map(|element| element.end_point()));
    let dense = Vec::from_iter((0..=20_000).map(|step| function(f64::from(step) / 20_000.0)));
    let (sampled_index, dense_index) = (SegmentIndex::new(&sampled), SegmentIndex::new(&dense));
    let missed = dense.iter().find(|&&point| !sampled_index.is_within_a_pixel(point));
    assert_eq!(missed, None, "{properties}");
    let midpoints = sampled.array_windows().map(|[a, b]| a.midpoint(*b));
    let mut midpoints = midpoints.filter(|point| point.x.abs() <= 200.0);
    assert_eq!(
        midpoints.find(|&point| !dense_index.is_within_a_pixel(point)),
        None,
        "{properties}"
    );
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 16, ..seeded_config() })]

    #[test]
    fn a_graph_of_waves_and_a_spike_is_within_a_pixel(
        cycles in 1..250,
        slow_cycles in 0.0..8.0_f64,
        amplitude in 2.0..80.0_f64,
        centre in -190.0..190.0_f64,
        width in 1.0..6.0_f64,
    ) {
        let [fast, slow] = [f64::from(cycles), slow_cycles].map(|cycles| cycles * TAU / 400.0);
        let source = format!(
            "y: x => {amplitude} * sin({fast} * x) + 40 * cos({slow} * x) + 70 * exp(-(((x - ({centre})) / {width})^2))"
        );
        assert_matches_function(&source, |u| {
            let x = 400.0 * u - 200.0;
            let spike = 70.0 * (-((x - centre) / width).powi(2)).exp();
            Point::new(x, amplitude * (fast * x).sin() + 40.0 * (slow * x).cos() + spike)
        });
    }

    #[test]
    fn a_parametric_curve_is_within_a_pixel(x_cycles in 1..20, y_cycles in 1..140) {
        let source = format!("point: t => (sin({x_cycles} * tau * t), cos({y_cycles} * tau * t)) * 190");
        assert_matches_function(&source, |t| {
            let [x, y] = [x_cycles, y_cycles].map(|cycles| f64::from(cycles) * TAU * t);
            Point::new(190.0 * x.sin(), 190.0 * y.cos())
        });
    }
}

#[test]
fn a_wide_range_is_sampled_densely_where_it_is_visible() {
    let properties = "y: x => 100 * exp(-((x - 37)^2)), over: -1e6..3e6";
    assert_matches_function(properties, |u| {
        let x = 400.0 * u - 200.0;
        Point::new(x, 100.0 * (-(x - 37.0).powi(2)).exp())
    });
}

#[test]
fn cycles_finer_than_a_pixel_fill_a_band() {
    for cycles in [300, 400, 600, 1600, 44_100, 1_000_000] {
        let body = format!(
            "plot {{ x: 0..1, y: -2..2, size: 200, axes: false
               curve {{ y: t => sin(tau * {cycles} * t), stroke: black, thickness: 2 }} }}"
        );
        for raster in render_with_each_back_end(&body) {
            // The band is 100 pixels high, plus the stroke.
            let heights = Vec::from_iter((102..298).map(|x| raster.count_covered_rows(x)));
            assert!(
                heights.iter().all(|height| (100..=103).contains(height)),
                "{cycles}: {heights:?}"
            );
        }
    }
}
