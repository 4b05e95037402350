use std::collections::BTreeSet;

use super::plane::{
    Point, edges, format_points, generate_point_sets, is_on_segment, orientation, parse_points,
};
use super::run_lecture;

/// A side of the hull has every point to its left or on it.
fn find_hull_edges(points: &[Point]) -> BTreeSet<(Point, Point)> {
    let pairs = points.iter().flat_map(|&a| points.iter().map(move |&b| (a, b)));
    pairs
        .filter(|&(a, b)| {
            points.iter().all(|&p| orientation(a, b, p) > 0 || is_on_segment(p, (a, b)))
        })
        .collect()
}

#[test]
fn the_stack_ends_as_the_hull_anticlockwise() {
    for points in generate_point_sets() {
        let hull = parse_points(&run_lecture("convex_hull", &format_points(&points))["hull"]);
        assert_eq!(edges(&hull).collect::<BTreeSet<_>>(), find_hull_edges(&points), "{points:?}");
        assert_eq!(hull.len(), find_hull_edges(&points).len(), "{points:?}");
    }
}
