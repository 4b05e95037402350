//! `scatter`, `bars`, long lines, and the layouts of `graph`.

use super::*;

fn compute_max_difference(a: &RgbaImage, b: &RgbaImage) -> u8 {
    a.iter().zip(b.iter()).map(|(a, b)| a.abs_diff(*b)).max().unwrap()
}

#[test]
fn a_batch_of_markers_looks_like_separate_dots() {
    let points = "let ps = [((i mod 30) * 13.07 - 190, (i div 30) * 9.93 - 95) for i in 0..600]
        let colours = [hsl(i * 7deg, 80%, 40%, 0.7) for i in 0..600]";
    for (fill, own_fill) in [
        ("teal", "teal"),
        ("colours", "colours[i]"),
        ("colours, stroke: black", "colours[i], stroke: black"),
    ] {
        let batch = format!("{points}; scatter {{ points: ps, radius: 4, fill: {fill} }}");
        let dots =
            format!("{points}; for i, p in ps {{ dot {{ at: p, radius: 4, fill: {own_fill} }} }}");
        // An eighth of a pixel along both axes changes a coverage by up to 45 of 255.
        let difference =
            compute_max_difference(&render_scene(&batch, "0"), &render_scene(&dots, "0"));
        assert!(difference < 64, "{fill}: {difference}");
    }
}

#[test]
fn an_svg_has_every_marker_in_range() {
    let body = "plot { x: 0..999, axes: false; scatter { points: [(i, 0) for i in 0..2000], fill: #123456 } }";
    let project = TempProject::with_scene(&wrap_scene(body));
    project.run_canal(&["render", MAIN, "-o", "frame.svg"]).expect_success();
    assert_eq!(project.read("frame.svg").matches("#123456").count(), 1000);
}

#[test]
fn in_a_step_points_glide_and_new_ones_fade_in() {
    let body = "var ps = [(0, 0)]; scatter a { points: ps, fill: black }
        script { ps = [(100, 0), (-100, 50)]; step 1s ease linear }";
    assert_near(&inspect_elements(body, "0.5")["a"]["points"], &[50.0, 0.0, -100.0, 50.0], 1e-9);
    let image = render_scene(body, "0.5");
    assert_eq!(get_colour(&image, 50, 0), [0; 3]);
    assert!(get_colour(&image, -100, 50)[0].abs_diff(128) <= 1);
}

#[test]
fn bars_fill_their_range_and_blend_through_zero() {
    let body = "var ys = [2, -1]
        plot p { size: (400, 200), x: 0..4, y: -2..2; bars b { values: ys, over: 1..3, gap: 20 } }
        script { ys = [1, 2]; step 1s ease linear }";
    let start = inspect_elements(body, "0");
    assert_near(&start["p.b.bar[0]"]["bounds"], &[-90.0, 0.0, -10.0, 100.0], 1e-6);
    assert_near(&start["p.b.bar[1]"]["bounds"], &[10.0, -50.0, 90.0, 0.0], 1e-6);
    let middle = inspect_elements(body, "0.5");
    assert_near(&middle["p.b.bar[1]"]["bounds"], &[10.0, 0.0, 90.0, 25.0], 1e-6);
}

#[test]
fn the_keys_of_a_map_label_the_bars() {
    let plot = |rest: &str| {
        render_scene(&format!("plot {{ size: (300, 120), x: 0..2, y: 0..3, {rest} }}"), "0")
    };
    let listed = plot(r#"axes: edge, x_ticks: [0.5: "a", 1.5: "b"]; bars { values: [1, 2] }"#);
    assert!(plot(r#"bars { values: ["a": 1, "b": 2] }"#) == listed);
}

#[test]
fn a_long_line_keeps_its_spikes_and_its_opacity() {
    let body = "let ps = [(i / 25 - 200, if i == 5012 then 80 else 0) for i in 0..10000]
        polyline { points: ps, stroke: black, thickness: 4, opacity: 0.5 }";
    let image = render_scene(body, "0");
    assert!(get_colour(&image, 0, 78)[0].abs_diff(128) <= 1);
    assert!((-198..198).all(|x| get_colour(&image, x, -1)[0].abs_diff(128) <= 1));
}

#[test]
fn a_long_line_is_drawn_by_length() {
    // The points are unevenly spaced, and some repeat.
    let body = "polyline { points: [(400 * (floor(i / 2) / 500)^2 - 200, 0) for i in 0..=1000]
        stroke: black, drawn: 0.25..0.75 }";
    let image = render_scene(body, "0");
    assert_eq!([-103, -99, 98, 102].map(|x| get_colour(&image, x, 0)[0]), [255, 0, 0, 255]);
}

fn get_node_positions(graph: &str, count: usize) -> Vec<[f64; 2]> {
    let elements = inspect_elements(&format!("graph g {{ {graph} }}"), "0");
    let get = |id| flatten_numbers(&elements[format!("g.node[{id}]")]["at"]).try_into().unwrap();
    (0..count).map(get).collect()
}

#[test]
fn a_child_lies_on_its_side_whatever_the_order_of_the_edges() {
    let edges = "edges: [{ from: 0, to: 1, side: right }, { from: 0, to: 2, side: left },
        { from: 1, to: 3, side: left }, { from: 2, to: 4, side: right }, { from: 4, to: 5, side: right }]";
    let xs = Vec::from_iter(get_node_positions(edges, 6).iter().map(|position| position[0]));
    assert!(xs[2] + 5.0 < xs[0] && xs[0] + 5.0 < xs[1] && xs[3] + 5.0 < xs[1], "{xs:?}");
    assert!(xs[2] + 5.0 < xs[4] && xs[4] + 5.0 < xs[5], "{xs:?}");
}

#[test]
fn a_force_layout_untangles_a_grid() {
    // The ids are scrambled, so that their order gives no hint.
    let graph = "layout: force, nodes: 0..16, edges: [[i * 7 mod 16, (i + 1) * 7 mod 16] for i in 0..16 if i mod 4 < 3] +
        [[i * 7 mod 16, (i + 4) * 7 mod 16] for i in 0..12]";
    let positions = get_node_positions(graph, 16);
    let get_distance = |a: usize, b: usize| {
        let [a, b] = [a, b].map(|index| positions[index * 7 % 16]);
        (a[0] - b[0]).hypot(a[1] - b[1])
    };
    for (a, b) in (0..16_usize).flat_map(|a| (0..a).map(move |b| (a, b))) {
        let expected = ((a % 4).abs_diff(b % 4) as f64).hypot((a / 4).abs_diff(b / 4) as f64);
        let ratio = get_distance(a, b) / get_distance(0, 1) / expected;
        assert!((0.85..1.15).contains(&ratio), "{a}, {b}: {ratio}");
    }
}
