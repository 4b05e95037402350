//! The view, the solids, their light, and axes.

use super::visibility::SIDE_VIEW;
use super::*;

fn inspect_side_view(children: &str, seconds: f64, script: &str) -> Vec<f64> {
    let body = format!("var k = 0; space s {{ {SIDE_VIEW}\n{children} }}\nscript {{ {script} }}");
    inspect_numbers(&body, seconds, "s.it", "bounds")
}

#[test]
fn the_axes_are_right_handed_from_above_unless_handedness_is_left() {
    for yaw in (0..360).step_by(50) {
        for (handedness, sign) in [("", 1.0), ("handedness: left", -1.0)] {
            let body = format!(
                "space s {{ yaw: {yaw}deg; dot x {{ at: (1, 0, 0) }}; dot y {{ at: (0, 1, 0) }}; {handedness} }}"
            );
            let [x, y] = ["s.x", "s.y"].map(|path| inspect_numbers(&body, 0.0, path, "at"));
            assert!(sign * (x[0] * y[1] - x[1] * y[0]) > 0.0, "{body}");
        }
    }
}

#[test]
fn zoom_magnifies_about_the_target() {
    let children = "zoom: 2, target: (5, 1, 0); dot it { at: (0, 1.5, 0.25), radius: 3 }";
    assert_all_near(&inspect_side_view(children, 0.0, ""), &[37.0, 17.0, 43.0, 23.0], 0.01);
}

#[test]
fn each_solid_has_its_size() {
    for (solid, expected) in [
        ("sphere it { at: (0, 1, 0), radius: 0.5 }", [20.0, -20.0, 60.0, 20.0]),
        ("cylinder it {}", [-20.0, 0.0, 20.0, 40.0]),
        (
            "cylinder it { from: (0, -1, 0), to: (0, 2, 0), radius: 0.25 }",
            [-40.0, -10.0, 80.0, 10.0],
        ),
        ("cone it { from: (0, 0, 1), to: (0, 0, -1), radius: 1 }", [-40.0, -40.0, 40.0, 40.0]),
        (
            "mesh it { vertices: [(0, 0, 0), (0, 2, 0), (0, 0, 1)], faces: [(0, 1, 2)] }",
            [0.0, 0.0, 80.0, 40.0],
        ),
        ("surface it { point: (u, v) => (0, u, u * v), u: 0..2 }", [0.0, 0.0, 80.0, 80.0]),
    ] {
        assert_all_near(&inspect_side_view(solid, 0.0, ""), &expected, 0.01);
    }
}

#[test]
fn each_solid_blends_in_a_step() {
    for solid in [
        "sphere it { radius: 1 + k }",
        "cone it { to: (0, 0, 1 + k) }",
        "mesh it { vertices: [(0, 0, 0), (0, 2, 0), (0, 0, 1 + k)], faces: [[0, 1, 2]] }",
        "surface it { point: (u, v) => (0, u, v), v: 0..1 + k }",
        "surface it { z: (x, y) => y * (1 + k) }",
    ] {
        assert_all_near(&inspect_side_view(solid, 0.5, "k = 1; step 1s")[3..], &[60.0], 0.01);
    }
}

#[test]
fn a_concave_face_of_a_mesh_keeps_its_notch() {
    let pixels = render_png(&format!(
        "space {{ {SIDE_VIEW}; mesh {{ fill: red, faces: [[0, 1, 2, 3]]
           vertices: [(0, -1, -1), (0, 0, 0), (0, 1, -1), (0, 0, 1)] }} }}"
    ));
    assert_eq!(
        [(0.0, -15.0), (0.0, 15.0), (-20.0, -10.0)].map(|(x, y)| pixels.get_dominant_channel(x, y)),
        [' ', 'r', 'r']
    );
}

#[test]
fn a_surface_is_sampled_as_finely_as_it_bends() {
    // The spike is narrower than the initial cells, and its tip lies between two samples.
    let spike = "surface it { z: (x, y) => exp(-((y - 0.02) / 0.03)^2) }";
    assert_all_near(&inspect_side_view(spike, 0.0, "")[3..], &[40.0], 0.5);
}

#[test]
fn a_fill_function_takes_the_point_and_blends_in_a_step() {
    let mut file = load_scene(&format!(
        "var k = 1; space {{ {SIDE_VIEW}
           surface {{ point: (u, v) => (0, 2 * u - 1, v), fill: p => if k * p.y > 0 then red else blue, stroke: none }} }}
         script {{ k = -1; step 1s }}"
    ));
    let channels = |pixels: Pixels| [-2.0, 2.0].map(|x| pixels.get_dominant_channel(x, 20.0));
    assert_eq!(
        [0.0, 1.0].map(|seconds| channels(draw_frame(&mut file, seconds))),
        [['b', 'r'], ['r', 'b']]
    );
    let [red, _, blue, _] = draw_frame(&mut file, 0.5).get_on_stage(20.0, 20.0);
    assert!(red > 80 && blue > 80, "{red} and {blue}");
}

#[test]
fn shading_is_smooth_and_brightest_towards_the_light() {
    for (light, side) in [("(1, 2, 0)", 1.0), ("(1, -2, 0)", -1.0)] {
        let pixels = render_png(&format!(
            "space {{ {SIDE_VIEW}, light: {light}; sphere {{ radius: 1.5, fill: gray }} }}"
        ));
        let row =
            Vec::from_iter((-52..=52).map(|x| pixels.get_on_stage(side * f64::from(x), 0.0)[0]));
        assert!(row[82] > row[22] + 40, "{row:?}");
        assert!(row.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 4), "{row:?}");
    }
}

#[test]
fn the_labels_of_axes_never_overlap_from_any_direction() {
    for (yaw, pitch) in [(0, 30), (45, 0), (40, 5), (135, 90), (200, -20), (310, 80)] {
        let project = TempProject::with_scene(&format!(
            "scene s {{ space {{ unit: 70, yaw: {yaw}deg, pitch: {pitch}deg, axes: {{ x: -3..3, z_label: \"Height\" }} }} }}"
        ));
        project.run_canal(&["render", MAIN, "-o", "out.svg"]).expect_success();
        let source = project.read("out.svg");
        assert!(source.contains("aria-label=\"Height\""));
        let mut boxes = Vec::new();
        collect_text_boxes(
            usvg::Tree::from_str(
                &source.replace("<g role=\"img\"", "<g id=\"text\""),
                &Default::default(),
                &Default::default(),
            )
            .unwrap()
            .root(),
            &mut boxes,
        );
        assert!(boxes.len() >= 3 + 8, "{} labels at {yaw}deg, {pitch}deg", boxes.len());
        for (index, rect) in boxes.iter().enumerate() {
            assert!(
                boxes[..index].iter().all(|other| other.intersect(rect).is_none()),
                "at {yaw}deg, {pitch}deg"
            );
        }
    }
}

fn collect_text_boxes(group: &usvg::Group, boxes: &mut Vec<usvg::Rect>) {
    for child in group.children() {
        match child {
            usvg::Node::Group(text) if text.id() == "text" => boxes.extend(text.abs_bounding_box()),
            usvg::Node::Group(inner) => collect_text_boxes(inner, boxes),
            _ => {}
        }
    }
}

#[test]
fn bad_values_are_errors() {
    for (body, message) in [
        ("sphere {}", "must stand in a `space`"),
        ("space { light: (0, 0, 0) }", "`light` has no direction"),
        ("space { axes: 3 }", "a record such as"),
        ("space { axes: { w: 0..1 } }", "has no field `w`"),
        ("space { z: 1..1 }", "has no length"),
        ("space { surface {} }", "either `z` or `point`"),
        ("space { surface { point: (u, v) => (u, v, 0), x: 0..1 } }", "has no use for `x`"),
        ("space { surface { z: (x, y) => 0, resolution: 0 } }", "must be from 1 to 500"),
        ("space { surface { z: (x, y) => 0, fill: p => 3 } }", "a colour"),
        (
            "space { mesh { vertices: [(0, 0, 0)], faces: [[0, 0, 1]] } }",
            "the index 1, but there are 1",
        ),
        ("space { mesh { vertices: [(0, 0, 0)], faces: [[0, 0]] } }", "at least 3 vertices"),
    ] {
        run_canal_on(&format_file(body), "check", &[]).assert_failure(1, message);
    }
}

#[test]
fn degenerate_and_huge_solids_render() {
    for solid in [
        "sphere { radius: 0 }",
        "cone { to: (0, 0, 0), radius: 0 }",
        "mesh { vertices: [(0, 0, 0)], faces: [[0, 0, 0]] }",
        "mesh { vertices: [], faces: [] }",
        "surface { z: (x, y) => sqrt(-1) }",
        "group { scale: 0; sphere {} }",
        "zoom: 0, axes: true; sphere {}",
        "sphere { at: (10^300, 0, 0) }",
    ] {
        assert_eq!(
            render_png(&format!("space {{ {solid} }}")).count(|pixel| pixel[3] > 0),
            0,
            "{solid}"
        );
    }
    let pole = render_png("space { surface { z: (x, y) => 0.01 / (x^2 + y^2), fill: red } }");
    assert_eq!([-30.0, 70.0].map(|y| pole.get_dominant_channel(0.0, y)), ['r'; 2]);
    assert_eq!(
        render_png("space { sphere { radius: 10^4, fill: red } }").get_dominant_channel(0.0, 0.0),
        'r'
    );
}
