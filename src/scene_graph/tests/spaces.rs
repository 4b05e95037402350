//! `space`, `box` and `surface`.

use super::raster::{Raster, build_frame};
use crate::test_support::*;

/// A left-handed dimetric space with 10 pixels to the unit.
fn load_space(inside: &str) -> Presentation {
    load_scene(&format!("space s {{ projection: dimetric, handedness: left, unit: 10\n{inside} }}"))
}

/// The strongest of red, green and blue at a point of the stage, or a space for the background.
fn get_dominant_channel(presentation: &Presentation, x: f64, y: f64) -> char {
    let mut list = build_frame(presentation, 0.0).list;
    list.size = kurbo::Size::new(160.0, 160.0);
    match Raster::from_cpu(&list, 160, 160).get_pixel((80.0 + x) as usize, (80.0 - y) as usize) {
        [255, 255, 255] => ' ',
        [red, green, blue] if red > green.max(blue) => 'r',
        [_, green, blue] if green > blue => 'g',
        _ => 'b',
    }
}

#[test]
fn the_parallel_projections_map_the_axes() {
    let points = "polyline l { points: [(1, 0, 0), (0, 1, 0), (0, 0, 1)] }";
    assert_near(
        &get_field(&load_space(points), 0.0, "s.l", "points"),
        &[10.0, -5.0, -10.0, -5.0, 0.0, 10.0],
    );
    let (isometric, across) = (load_scene(&format!("space s {{ {points} }}")), 20.0 * 3f64.sqrt());
    assert_near(
        &get_field(&isometric, 0.0, "s.l", "points"),
        &[-across, -20.0, across, -20.0, 0.0, 40.0],
    );
}

#[test]
fn perspective_enlarges_what_is_near_but_not_dots() {
    let presentation = load_scene(
        "space s { projection: perspective, unit: 100, yaw: 45deg, pitch: 0deg
           dot middle { at: (0, 1, 1) }; dot near { at: (7.5, 1, 1) } }",
    );
    assert_near(&get_field(&presentation, 0.0, "s.middle", "at"), &[100.0, 100.0]);
    assert_near(&get_field(&presentation, 0.0, "s.near", "bounds"), &[194.0, 194.0, 206.0, 206.0]);
}

#[test]
fn the_view_is_tweened_from_its_defaults() {
    let presentation = load_scene(
        "space s { projection: dimetric, unit: 10; dot d { at: (0, 1, 0) } }
         script { tween s.yaw to 180deg; tween s.pitch to 150deg; tween s.unit to 30 }",
    );
    assert_near(&get_field(&presentation, 0.5, "s.d", "at"), &[10.0, 5.0]);
    assert_near(&get_field(&presentation, 1.5, "s.d", "at"), &[-10.0, 10.0]);
    assert_near(&get_field(&presentation, 2.5, "s.d", "at"), &[-20.0, 10.0]);
}

#[test]
fn a_box_is_anchored_at_its_minimum_corner_and_can_be_stacked() {
    let presentation = load_space(
        "box b { at: (1, 0, 0), size: (2, 1, 3) }
         dot top { at: b.top }; dot left { at: b.left }; box twin { at: b.at + (0, 0, b.size.z) }
         dot high { at: (2, 0.5, 10), radius: 5 }; line l { from: (2, 0.5, 6), to: high }",
    );
    assert_near(&get_field(&presentation, 0.0, "s.b", "bounds"), &[0.0, -20.0, 30.0, 25.0]);
    assert_near(&get_field(&presentation, 0.0, "s.top", "at"), &[15.0, 17.5]);
    assert_near(&get_field(&presentation, 0.0, "s.left", "at"), &[0.0, 2.5]);
    assert_near(&get_field(&presentation, 0.0, "s.twin", "at"), &[10.0, 25.0]);
    let end = flatten_numbers(&get_field(&presentation, 0.0, "s.l", "points"));
    assert!((end[2] - 15.0).abs() + (end[3] - 82.5).abs() < 1e-3, "{end:?}");
}

#[test]
fn motions_are_3d_and_leave_what_is_upright_so() {
    let presentation = load_scene(
        "motion m { duration: 1s; at 100% { rotate: 90deg, pivot: (0, 0), translate: (0, 0, 2) } }
         space s { projection: dimetric, unit: 10; text t { at: (1, 0, 0), content: \"a\" } }
         script { play m on s.t }",
    );
    assert_near(&get_field(&presentation, 1.0, "s.t", "matrix"), &[1.0, 0.0, 0.0, 1.0, 10.0, 15.0]);
}

#[test]
fn layer_decides_first_then_what_is_behind_then_the_source() {
    let near = "box { at: (1, 0, 0), size: (1, 4, 4), fill: red }";
    let far = |more: &str| format!("group {{ box {{ size: (1, 4, 4), fill: blue, {more} }} }}");
    assert_eq!(get_dominant_channel(&load_space(&format!("{near}\n{}", far(""))), 0.0, 5.0), 'r');
    assert_eq!(
        get_dominant_channel(&load_space(&format!("{near}\n{}", far("layer: 1"))), 0.0, 5.0),
        'b'
    );
    assert_eq!(
        get_dominant_channel(&load_space(&format!("{near}\n{}", far("at: (1, 0, 0)"))), 0.0, 5.0),
        'b'
    );
    assert_eq!(
        get_dominant_channel(&load_space(&format!("yaw: 180deg\n{}\n{near}", far(""))), 0.0, 30.0),
        'b'
    );
}

#[test]
fn what_is_upright_passes_behind_a_house_and_over_the_floor() {
    let street = |y: f64| {
        load_space(&format!(
            "dot {{ at: (1, {y}, 0), radius: 30, fill: red }}
             box {{ size: (2, 2, 4), fill: blue }}
             rect {{ at: (3, 5, 0), size: 3, fill: lime }}"
        ))
    };
    assert_eq!(get_dominant_channel(&street(-0.5), 5.0, 0.0), 'b');
    assert_eq!(get_dominant_channel(&street(2.5), -5.0, -5.0), 'r');
    assert_eq!(get_dominant_channel(&street(2.5), -20.0, -40.0), 'r');
}

#[test]
fn flat_shapes_in_one_plane_keep_their_source_order() {
    let presentation = load_space(
        "rect { size: (2, 40), fill: blue }; rect { size: (40, 2), fill: blue }
         rect { at: (-5, 0), size: 1, fill: red }; rect { at: (0, -5), size: 1, fill: red }",
    );
    assert_eq!(
        [
            get_dominant_channel(&presentation, -50.0, 25.0),
            get_dominant_channel(&presentation, 50.0, 25.0)
        ],
        ['r', 'r']
    );
}

#[test]
fn thousands_of_boxes_are_sorted_in_near_linear_time() {
    let block = |side: usize| {
        load_space(&format!(
            "for x in 0..{side} {{ for y in 0..{side} {{ for z in 0..2 {{
               box {{ at: (-x, -y, -z), fill: if x + y + z == 0 then red else blue }} }} }} }}"
        ))
    };
    let large = block(30);
    assert_eq!(
        [(0.0, 5.0), (-5.0, -4.0), (5.0, -4.0)].map(|(x, y)| get_dominant_channel(&large, x, y)),
        ['r'; 3]
    );
    assert!(count_frame_operations(&large) < 10 * count_frame_operations(&block(10)));
}

#[test]
fn a_tangent_plane_cuts_a_saddle() {
    let saddle = "surface { z: (x, y) => (x^2 - y^2) / 80, x: -10..10, y: -10..10, fill: blue, stroke: none }";
    for plane in [
        "rect { size: 16, fill: red }",
        "surface { z: (x, y) => 0, x: -8..8, y: -8..8, fill: red }",
    ] {
        for presentation in
            [load_space(&format!("{saddle}\n{plane}")), load_space(&format!("{plane}\n{saddle}"))]
        {
            // The saddle rises over the plane along x, and sinks under it along y.
            let along = [(51.0, -25.0), (-51.0, 25.0), (-51.0, -25.0), (51.0, 25.0)];
            assert_eq!(
                along.map(|(x, y)| get_dominant_channel(&presentation, x, y)),
                ['b', 'b', 'r', 'r'],
                "{plane}"
            );
        }
    }
}

#[test]
fn a_hill_hides_what_is_behind_it_but_not_what_lies_on_it() {
    let hill = "surface { z: (x, y) => 8 - (x^2 + y^2) / 4, x: -5..5, y: -5..5, fill: blue }";
    let dot = |at: &str| load_space(&format!("dot {{ at: {at}, fill: red }}\n{hill}"));
    assert_eq!(get_dominant_channel(&dot("(2, 2, 6)"), 1.0, 40.0), 'r');
    assert_eq!(get_dominant_channel(&dot("(-4, -4, 0)"), 1.0, 40.0), 'b');
}

#[test]
fn a_step_blends_a_surface() {
    let presentation = load_scene(
        "var h = 0
         space s { projection: dimetric, unit: 10; surface f { z: (x, y) => h } }
         script { h = 4; step 1s }",
    );
    assert_near(&get_field(&presentation, 0.5, "s.f", "bounds"), &[-20.0, 10.0, 20.0, 30.0]);
}

#[test]
fn degenerate_and_undefined_elements_draw_nothing() {
    for inside in [
        "surface { z: (x, y) => sqrt(-1) }",
        "group { scale: 0; surface { z: (x, y) => x }; box {} }",
    ] {
        assert_eq!(get_dominant_channel(&load_space(inside), 0.5, 0.5), ' ', "{inside}");
    }
    assert_eq!(
        get_dominant_channel(
            &load_scene("space { unit: 0; box {}; line { to: (1, 1, 1) } }"),
            0.5,
            0.5
        ),
        ' '
    );
}

#[test]
fn bad_values_are_errors_at_their_property() {
    for (body, span_text, message_part) in [
        ("box {}", "box", "must stand in a `space`"),
        ("space { box { size: \"big\" } }", "\"big\"", "a vector or a number"),
        ("space { surface { z: x => x } }", "x => x", "takes 1 argument"),
        ("space { surface { z: (x, y) => x, y: 2..2 } }", "2..2", "has no length"),
    ] {
        assert_reports(&format!("scene s {{ {body} }}"), span_text, message_part);
    }
}

#[test]
fn the_car_in_the_street_stops_at_its_first_key() {
    let street = load_source(&read_gallery_scene("street"));
    // After its first key the car waits at (-4, 0.875), with 16 pixels to the unit.
    assert_near(&get_field(&street, 6.0, "street.car", "at"), &[-78.0, 25.0]);
}

#[test]
fn a_z_outside_a_space_is_an_error() {
    for (body, span_text) in [
        ("dot { at: (1, 2, 3) }", "(1, 2, 3)"),
        ("plot { arrow { to: (1, 2, 3) } }", "(1, 2, 3)"),
        ("polyline { points: [(0, 0), (1, 2, 3)] }", "[(0, 0), (1, 2, 3)]"),
        ("curve { point: t => (t, t, t) }", "t => (t, t, t)"),
        ("space { row { dot { at: (1, 2, 3) } } }", "(1, 2, 3)"),
        ("dot d {}; script { tween d.at to (1, 2, 3) }", "dot d"),
        ("motion up { at 1s { translate: (0, 0, 1) } }; dot { motion: up }; duration: 1s", "up"),
    ] {
        assert_reports(&format!("scene s {{ {body} }}"), span_text, "has a z");
    }
    let fine = "dot { at: (1, 2, 0) }; space { group { box { dot { at: (1, 2, 3) } } } }";
    assert_eq!(collect_diagnostics(&format!("scene s {{ {fine} }}")), [""; 0]);
}
