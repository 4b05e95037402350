use super::{Lcg, format_list, iterate_array, run_lecture};

type Edge = (usize, usize, i64);

/// The distances from node 0, by Bellman-Ford.
fn compute_distances(count: usize, edges: &[Edge]) -> Vec<Option<i64>> {
    let mut best = vec![None; count];
    best[0] = Some(0);
    for &(a, b, length) in edges.iter().cycle().take(count * edges.len()) {
        for (from, to) in [(a, b), (b, a)] {
            best[to] =
                best[to].into_iter().chain(best[from].map(|distance| distance + length)).min();
        }
    }
    best
}

fn assert_searches(count: usize, edges: &[Edge]) {
    let positions = format_list((0..count).map(|i| format!("\"{i}\": ({}, {})", i % 3, i / 3)));
    let edge_list =
        format_list(edges.iter().map(|(a, b, length)| format!("[\"{a}\", \"{b}\", {length}]")));
    let goal = count - 1;
    let input =
        format!("{{ nodes: {positions}, edges: {edge_list}, start: \"0\", goal: \"{goal}\" }}");
    let (vars, expected) = (run_lecture("graph_search", &input), compute_distances(count, edges));
    let actual: Vec<_> =
        (0..count).map(|i| vars["dist"][i.to_string()].as_f64().map(|d| d as i64)).collect();
    assert_eq!(actual, expected, "{input}");

    let route: Vec<usize> =
        iterate_array(&vars["route"]).map(|id| id.as_str().unwrap().parse().unwrap()).collect();
    let shortest = |leg: &[usize]| {
        let joining = edges.iter().filter(|&&(a, b, _)| leg == [a, b] || leg == [b, a]);
        joining.map(|edge| edge.2).min().unwrap()
    };
    let length = (route.first() == Some(&0) && route.last() == Some(&goal))
        .then(|| route.windows(2).map(shortest).sum());
    assert_eq!(length, expected[goal], "{input}");
}

#[test]
fn edges_may_loop_repeat_have_zero_length_or_be_missing() {
    assert_searches(1, &[]);
    assert_searches(4, &[(0, 1, 2), (2, 3, 1)]);
    assert_searches(3, &[(0, 0, 1), (0, 1, 5), (1, 0, 2), (1, 2, 0)]);
}

#[test]
fn random_graphs_get_their_shortest_paths() {
    for seed in 1..=3 {
        let mut random = Lcg(seed);
        let mut edge = |_| {
            (random.next_below(8) as usize, random.next_below(8) as usize, 1 + random.next_below(9))
        };
        assert_searches(8, &(0..14).map(&mut edge).collect::<Vec<_>>());
    }
}
