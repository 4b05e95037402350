use super::plane::{Point, contains_point, format_points, generate_points, scale_points};
use super::{Lcg, format_list, iterate_array, run_lecture};

/// A boundary point is perturbed slightly to the right, and further upwards.
fn find_region(polygons: &[Vec<Point>], p: Point) -> Option<usize> {
    let perturbed = (p.0 * 10_000 + 1, p.1 * 10_000 + 100);
    polygons.iter().position(|polygon| contains_point(&scale_points(polygon, 10_000), perturbed))
}

fn assert_locates(polygons: &[Vec<Point>], queries: &[Point]) {
    let shapes = format_list(polygons.iter().map(|polygon| format_points(polygon)));
    let input = format!("{{ polygons: {shapes}, queries: {} }}", format_points(queries));
    let vars = run_lecture("point_location", &input);
    let answers: Vec<_> =
        iterate_array(&vars["answers"]).map(|i| i.as_f64().map(|i| i as usize)).collect();
    let expected: Vec<_> = queries.iter().map(|&p| find_region(polygons, p)).collect();
    assert_eq!(answers, expected, "{input}");
    assert!(expected.iter().any(Option::is_some), "{input}");
}

#[test]
fn points_on_vertices_on_edges_and_in_gaps_are_located() {
    let everywhere: Vec<_> = (0..49).map(|i| (i % 7 - 1, i / 7 - 1)).collect();
    let notched = vec![(0, 0), (4, 0), (4, 1), (1, 1), (1, 3), (4, 3), (4, 4), (0, 4)];
    assert_locates(&[notched, vec![(2, 1), (2, 3), (4, 2)]], &everywhere);
    let in_line_and_repeated = vec![(0, 0), (2, 0), (4, 0), (4, 0), (4, 4), (2, 2)];
    assert_locates(&[in_line_and_repeated, vec![(0, 0), (0, 4), (4, 4)]], &everywhere);
}

#[test]
fn points_in_random_maps_are_located() {
    for seed in 1..=3 {
        let mut random = Lcg(seed);
        let mut jitter =
            |i: i64| (i % 4 * 5 + random.next_below(3), i / 4 * 5 + random.next_below(3));
        let grid: Vec<_> = (0..16).map(&mut jitter).collect();
        let cells = [0, 1, 2, 4, 6, 8, 9, 10].map(|i| [0, 1, 5, 4].map(|k| grid[i + k]).to_vec());
        assert_locates(&cells, &[generate_points(&mut random, 20, 18), grid].concat());
    }
}
