//! The kd-tree and the range tree, which answer the same question.

use super::plane::{Point, format_points, generate_point_sets, generate_points, parse_points};
use super::{Lcg, run_lecture};

fn assert_finds(lecture: &str, points: &[Point], query: &[Point]) {
    let input = format!("{{ points: {}, query: {} }}", format_points(points), format_points(query));
    let mut actual = parse_points(&run_lecture(lecture, &input)["found"]);
    actual.sort();
    let between = |v, a: i64, b: i64| a.min(b) <= v && v <= a.max(b);
    let mut inside = points.to_vec();
    inside.retain(|p| between(p.0, query[0].0, query[1].0) && between(p.1, query[0].1, query[1].1));
    inside.sort();
    inside.dedup();
    assert_eq!(actual, inside, "{input}");
}

fn assert_searches(lecture: &str) {
    let mut random = Lcg(7);
    for points in generate_point_sets() {
        assert_finds(lecture, &points, &[(6, 1), (2, 5)]);
        assert_finds(lecture, &points, &[points[0], generate_points(&mut random, 1, 9)[0]]);
    }
    let points = generate_points(&mut random, 12, 4);
    for query in [[(-1, -1), (9, 9)], [(7, 7), (9, 9)], [(2, -5), (2, 5)], [points[3]; 2]] {
        assert_finds(lecture, &points, &query);
    }
}

#[test]
fn the_kd_tree_finds_the_points_in_the_box() {
    assert_searches("kd_tree");
}

#[test]
fn the_range_tree_finds_the_points_in_the_box() {
    assert_searches("range_tree");
}
