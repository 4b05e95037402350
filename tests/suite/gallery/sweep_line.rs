use super::plane::{Point, generate_points, is_on_segment, orientation, segments_cross};
use super::{Lcg, format_list, iterate_array, run_lecture};

type Segment = (Point, Point);

/// Each point common to two or more segments, with their indices, sorted by x.
fn find_intersections(segments: &[Segment]) -> Vec<([f64; 2], Vec<usize>)> {
    // A candidate is a point over a common denominator.
    let mut candidates: Vec<_> = segments.iter().flat_map(|&(a, b)| [(a, 1), (b, 1)]).collect();
    for &(a, b) in segments {
        for &(c, d) in segments.iter().filter(|&&other| segments_cross((a, b), other)) {
            let (u, v) = (orientation(c, d, b).abs(), orientation(c, d, a).abs());
            candidates.push(((a.0 * u + b.0 * v, a.1 * u + b.1 * v), u + v));
        }
    }
    let through = |&(p, w): &(Point, i64)| {
        let up = |q: Point| (q.0 * w, q.1 * w);
        let on = (0..segments.len())
            .filter(|&i| is_on_segment(p, (up(segments[i].0), up(segments[i].1))));
        ([p.0 as f64 / w as f64, p.1 as f64 / w as f64], on.collect::<Vec<_>>())
    };
    let mut actual: Vec<_> =
        candidates.iter().map(through).filter(|(_, on)| on.len() > 1).collect();
    actual.sort_by(|a, b| a.partial_cmp(b).unwrap());
    actual.dedup();
    actual
}

/// The lecture is given the segments divided by `divisor`.
fn assert_sweeps(segments: &[Segment], divisor: f64) {
    let point = |p: Point| format!("({}, {})", p.0 as f64 / divisor, p.1 as f64 / divisor);
    let input = format_list(segments.iter().map(|&(a, b)| format_list([point(a), point(b)])));
    let (vars, expected) = (run_lecture("sweep_line", &input), find_intersections(segments));
    assert_eq!(iterate_array(&vars["intersections"]).count(), expected.len(), "{input}");
    for (actual, (at, on)) in iterate_array(&vars["intersections"]).zip(expected) {
        let ids: Vec<_> =
            iterate_array(&actual["segments"]).map(|id| id.as_f64().unwrap() as usize).collect();
        assert_eq!(ids, on, "{input}");
        for (actual, expected) in iterate_array(&actual["at"]).zip(at) {
            assert!((actual.as_f64().unwrap() - expected / divisor).abs() < 1e-6, "{input}");
        }
    }
    assert_eq!(iterate_array(&vars["status"]).count(), 0, "{input}");
}

#[test]
fn segments_may_be_vertical_overlap_repeat_or_share_a_point() {
    let cases: [&[Segment]; 7] = [
        &[((0, 0), (3, 1))],
        &[((1, 0), (1, 4)), ((3, 4), (3, 0)), ((0, 1), (4, 1)), ((0, 3), (4, 3))],
        &[((0, 0), (4, 4)), ((0, 4), (4, 0)), ((2, 0), (2, 4)), ((0, 2), (4, 2)), ((2, 2), (5, 3))],
        &[((0, 0), (4, 2)), ((2, 1), (6, 3)), ((4, 2), (0, 0)), ((3, 0), (3, 5))],
        &[((2, 0), (2, 3)), ((2, 2), (2, 6)), ((2, 6), (2, 7)), ((0, 2), (5, 3))],
        &[((0, 0), (4, 0)), ((4, 0), (2, 3)), ((2, 3), (0, 0)), ((2, 0), (2, 0))],
        &[((0, 0), (1, 1)), ((0, 1), (2, -3)), ((-1, 1), (3, -1)), ((0, 0), (0, 0))],
    ];
    cases.iter().for_each(|segments| assert_sweeps(segments, 1.0));
}

#[test]
fn random_intersections_match_brute_force_also_in_tenths() {
    for seed in 1..=4 {
        let ends = generate_points(&mut Lcg(seed), 20, 3 + 2 * seed as i64);
        let segments: Vec<_> = ends.chunks(2).map(|pair| (pair[0], pair[1])).collect();
        assert_sweeps(&segments, 1.0);
        assert_sweeps(&segments, 10.0);
    }
}
