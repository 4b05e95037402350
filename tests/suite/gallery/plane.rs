//! Exact integer geometry, for the test oracles.

use serde_json::Value;

use super::{Lcg, format_list, iterate_array};

pub type Point = (i64, i64);

pub fn orientation(a: Point, b: Point, c: Point) -> i64 {
    (b.0 - a.0) * (c.1 - a.1) - (b.1 - a.1) * (c.0 - a.0)
}

pub fn is_on_segment(p: Point, (a, b): (Point, Point)) -> bool {
    orientation(a, b, p) == 0 && a.min(b) <= p && p <= a.max(b)
}

/// Whether the segments intersect at a point interior to both.
pub fn segments_cross((a, b): (Point, Point), (c, d): (Point, Point)) -> bool {
    orientation(a, b, c) * orientation(a, b, d) < 0
        && orientation(c, d, a) * orientation(c, d, b) < 0
}

pub fn edges(polygon: &[Point]) -> impl Iterator<Item = (Point, Point)> {
    polygon.iter().copied().zip(polygon.iter().copied().cycle().skip(1))
}

/// Ray casting to the right. `p` must not be on the boundary.
pub fn contains_point(polygon: &[Point], p: Point) -> bool {
    let is_hit = |&(a, b): &(Point, Point)| {
        (a.1 > p.1) != (b.1 > p.1) && (orientation(a, b, p) > 0) == (b.1 > a.1)
    };
    edges(polygon).filter(is_hit).count() % 2 == 1
}

pub fn scale_points(points: &[Point], factor: i64) -> Vec<Point> {
    points.iter().map(|p| (p.0 * factor, p.1 * factor)).collect()
}

/// Random points on a small grid, so that many are duplicate or collinear.
pub fn generate_points(random: &mut Lcg, count: usize, side: i64) -> Vec<Point> {
    (0..count).map(|_| (random.next_below(side), random.next_below(side))).collect()
}

/// Duplicate, vertical, horizontal, diagonal, grid and random point sets.
pub fn generate_point_sets() -> Vec<Vec<Point>> {
    let mut sets = vec![
        vec![(3, 4)],
        vec![(1, 1); 3],
        vec![(5, 0), (0, 2)],
        vec![(2, 3), (2, 0), (2, 7), (2, 5), (2, 3)],
        vec![(4, 1), (0, 1), (7, 1), (2, 1)],
        vec![(3, 3), (0, 6), (6, 0), (1, 5), (4, 2)],
        (0..16).map(|i| (i % 4 * 2, i / 4 * 2)).collect(),
    ];
    sets.extend(
        (1..=4)
            .map(|seed| generate_points(&mut Lcg(seed), 10 * seed as usize, 4 + 2 * seed as i64)),
    );
    sets
}

pub fn format_points(points: &[Point]) -> String {
    format_list(points.iter().map(|point| format!("{point:?}")))
}

pub fn parse_points(points: &Value) -> Vec<Point> {
    let to_integer = |number: &Value| {
        let number = number.as_f64().unwrap();
        assert_eq!(number.fract(), 0.0);
        number as i64
    };
    iterate_array(points).map(|point| (to_integer(&point[0]), to_integer(&point[1]))).collect()
}
