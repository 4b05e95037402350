use std::collections::BTreeSet;

use super::plane::{
    Point, contains_point, edges, format_points, is_on_segment, orientation, parse_points,
    scale_points, segments_cross,
};
use super::{Lcg, iterate_array, run_lecture};

fn double_area(polygon: &[Point]) -> i64 {
    edges(polygon).map(|(a, b)| orientation((0, 0), a, b)).sum()
}

/// An x-monotone polygon with random lower and upper chains.
fn generate_monotone_polygon(seed: u64) -> Vec<Point> {
    let mut random = Lcg(seed);
    let floor: Vec<_> = (0..9).map(|x| (x, random.next_below(5))).collect();
    let ceiling: Vec<_> =
        floor.iter().rev().map(|&(x, y)| (x, y + 1 + random.next_below(3))).collect();
    [floor, ceiling].concat()
}

fn assert_triangulates(polygon: &[Point]) {
    let vars = run_lecture("triangulation", &format_points(polygon));
    let triangles: Vec<_> = iterate_array(&vars["triangles"]).map(parse_points).collect();
    let corners: BTreeSet<_> = polygon.iter().copied().collect();
    assert_eq!(triangles.len(), corners.len() - 2, "{polygon:?}");
    let area: i64 = triangles.iter().map(|triangle| double_area(triangle)).sum();
    assert_eq!(area, double_area(polygon).abs(), "{polygon:?}");

    let sides: Vec<_> = triangles.iter().flat_map(|triangle| edges(triangle)).collect();
    assert_eq!(sides.iter().collect::<BTreeSet<_>>().len(), sides.len(), "{polygon:?}");
    for &side in &sides {
        assert!(
            !edges(polygon).chain(sides.iter().copied()).any(|other| segments_cross(side, other))
        );
        assert_eq!(corners.iter().filter(|&&p| is_on_segment(p, side)).count(), 2, "{polygon:?}");
    }
    let guards = parse_points(&vars["guards"]);
    assert!(guards.len() <= corners.len() / 3, "{polygon:?}");
    for triangle in &triangles {
        let centre = triangle.iter().fold((0, 0), |sum, p| (sum.0 + p.0, sum.1 + p.1));
        assert!(
            double_area(triangle) > 0 && contains_point(&scale_points(polygon, 3), centre),
            "{polygon:?}"
        );
        assert!(triangle.iter().all(|p| corners.contains(p)), "{polygon:?}");
        assert!(triangle.iter().any(|p| guards.contains(p)), "{polygon:?}");
    }
}

#[test]
fn vertices_may_be_collinear_repeated_or_clockwise() {
    assert_triangulates(&[(0, 0), (0, 3), (4, 0)]);
    assert_triangulates(&[(0, 0), (1, 0), (2, 0), (3, 0), (1, 2)]);
    assert_triangulates(&[(0, 0), (2, 0), (4, 0), (4, 2), (4, 4), (2, 4), (0, 4), (0, 2)]);
    assert_triangulates(&[(0, 0), (4, 0), (4, 0), (4, 4), (2, 2), (0, 4), (0, 0)]);
    assert_triangulates(&[(0, 0), (0, 3), (1, 3), (1, 1), (2, 1), (2, 3), (3, 3), (3, 0)]);
}

#[test]
fn random_monotone_polygons_are_triangulated() {
    (1..=4).for_each(|seed| assert_triangulates(&generate_monotone_polygon(seed)));
}

#[test]
fn a_polygon_without_area_ends_without_triangles() {
    let vars = run_lecture("triangulation", "[(0, 0), (1, 1), (2, 2)]");
    assert_eq!(iterate_array(&vars["triangles"]).count(), 0);
}
