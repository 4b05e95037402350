//! `brace`, `surround`, `callout` and `angle_mark`.

use super::*;

/// At 0.5 s, `g.r` covers x from 80 to 120 and y from -40 to 40.
const MOVING_TARGET: &str = "
  var x = 0
  group g { at: (x, 0), rotate: 90deg, scale: 2; rect r { size: (40, 20) } }
  script { x = 200; step 1s ease linear }";

#[test]
fn a_surround_follows_a_transformed_target_in_another_group_during_a_step() {
    for (shape, expected) in [
        ("box", [72.0, -48.0, 128.0, 48.0]),
        ("cross", [72.0, -48.0, 128.0, 48.0]),
        ("underline", [80.0, -48.0, 120.0, -48.0]),
        ("strike", [72.0, 0.0, 128.0, 0.0]),
        // The radii are 20√2 + 8 and 40√2 + 8.
        ("ellipse", [63.716, -64.569, 136.284, 64.569]),
    ] {
        let body = format!(
            "{MOVING_TARGET}\ngroup {{ at: (-300, 70); surround s {{ target: g.r, shape: {shape} }} }}"
        );
        assert_near(&inspect_scene(&body, "0.5s")["s"]["bounds"], &expected);
    }
}

#[test]
fn a_surround_takes_lists_and_loops_and_moves_between_targets() {
    let elements = inspect_scene(
        "var index = 0
        row { gap: 10; for i in 0..3 { rect cell { size: 20 } }; surround inner { target: cell[0] } }
        surround pair { target: [cell[1], cell[2]], padding: 0 }
        surround every { target: cell, padding: 0 }
        surround cursor { target: cell[index], padding: 0 }
        script { index = 2; step 1s ease linear }",
        "0.25s",
    );
    assert_near(&elements["inner"]["bounds"], &[-48.0, -18.0, -12.0, 18.0]);
    assert_near(&elements["pair"]["bounds"], &[-10.0, -10.0, 40.0, 10.0]);
    assert_near(&elements["every"]["bounds"], &[-40.0, -10.0, 40.0, 10.0]);
    assert_near(&elements["cursor"]["bounds"], &[-25.0, -10.0, -5.0, 10.0]);
}

#[test]
fn a_fixed_annotation_meets_its_target_where_the_camera_shows_it() {
    let elements = inspect_scene(
        "camera { at: (100, 0), zoom: 2 }; rect r { size: 20 }
        surround s { target: r, padding: 0, fixed: true }
        callout c { target: r, content: 1, at: (300, 0), fixed: true }",
        "0s",
    );
    assert_near(&elements["s"]["bounds"], &[-220.0, -20.0, -180.0, 20.0]);
    assert_near(&elements["c"]["points"], &[-176.0, 0.0]);
}

#[test]
fn a_brace_spans_each_side_with_its_label_beyond_its_tip() {
    // It starts 6 from the target, and is 19.75 deep, or 0.4 of its length.
    for (side, expected) in [
        ("bottom", [80.0, -46.0, 100.0, -62.0, 120.0, -46.0]),
        ("top", [120.0, 46.0, 100.0, 62.0, 80.0, 46.0]),
        ("left", [74.0, 40.0, 54.25, 0.0, 74.0, -40.0]),
        ("right", [126.0, -40.0, 145.75, 0.0, 126.0, 40.0]),
    ] {
        let body =
            format!("{MOVING_TARGET}\nbrace b {{ target: g.r, side: {side}, label: \"width\" }}");
        let elements = inspect_scene(&body, "0.5s");
        assert_near(&elements["b"]["points"], &expected);
        let [x0, y0, x1, y1] = get_bounds(&elements["b.label"]);
        let (x, y) = (expected[2], expected[3]);
        let distance = (x.clamp(x0, x1) - x).hypot(y.clamp(y0, y1) - y);
        assert!((distance - 4.0).abs() < 1e-6, "{side}: {distance}");
    }
}

#[test]
fn annotations_in_a_plot_take_its_units_and_are_not_clipped() {
    let body = "plot {
        x: 0..10, y: 0..1, size: (160, 80), axes: false
        brace b { from: (0, 0), to: (10, 0), stroke: red, thickness: 6 }
        brace upper { from: (0, 1), to: (5, 1), side: top }
        dot d { at: (5, 0.75) }
        surround inside { target: d }
      }
      surround outside { target: d }";
    let elements = inspect_scene(body, "0s");
    assert_near(&elements["b"]["points"], &[-80.0, -46.0, 0.0, -72.0, 80.0, -46.0]);
    assert_near(&elements["upper"]["points"], &[0.0, 46.0, -40.0, 65.75, -80.0, 46.0]);
    for name in ["inside", "outside"] {
        assert_near(&elements[name]["bounds"], &[-14.0, 6.0, 14.0, 34.0]);
    }
    assert_eq!(get_colour(&render_scene(body, "0s"), 40, -59), [255, 0, 0]);
}

#[test]
fn an_annotation_in_a_space_lies_in_front_of_its_target() {
    let image = render_scene(
        "space { box b { size: 2, at: (-1, -1, -1) }; surround { target: b, shape: strike, stroke: red, thickness: 8 } }",
        "0s",
    );
    assert_eq!(get_colour(&image, 10, 0), [255, 0, 0]);
}

#[test]
fn the_pointer_of_a_callout_follows_its_target() {
    let body = format!(
        "{MOVING_TARGET}
        callout fixed {{ target: g.r, at: (-300, 0), content: \"Here\" }}
        callout free {{ target: g.r, content: \"Here\" }}
        callout corner {{ target: (630, 350), content: \"On the stage\" }}"
    );
    let elements = inspect_scene(&body, "0.5s");
    assert_near(&elements["fixed"]["points"], &[76.0, 0.0]);
    assert_near(&elements["fixed.label"]["at"], &[-300.0, 0.0]);
    assert_near(&elements["free"]["points"], &[100.0, 44.0]);
    assert!(get_bounds(&elements["free.label"])[1] > 60.0);
    let [_, _, right, top] = get_bounds(&elements["corner.label"]);
    assert!(right < 640.0 && top < 350.0, "{right}, {top}");
    let image =
        render_scene("callout { target: (0, -80), at: (0, 60), content: \"a\", fill: red }", "0s");
    assert_eq!([get_colour(&image, 0, -40), get_colour(&image, 12, -40)], [[255, 0, 0], [255; 3]]);
}

#[test]
fn an_angle_mark_is_an_arc_on_the_chosen_side_or_a_square() {
    let diagonal = 50.0 / 2f64.sqrt();
    for (properties, expected) in [
        ("from: (9, 0), to: (5, 5)", [diagonal, 0.0, 50.0, diagonal]),
        ("from: (5, 5), to: (9, 0)", [diagonal, 0.0, 50.0, diagonal]),
        ("from: (5, 5), to: (9, 0), anticlockwise: true", [-50.0, -50.0, 50.0, 50.0]),
        ("from: (9, 0), to: (-9, 0)", [-50.0, 0.0, 50.0, 50.0]),
        ("vertex: (10, 10), from: (10, 90), to: (90, 10)", [10.0, 10.0, 40.0, 40.0]),
    ] {
        let elements = inspect_scene(&format!("angle_mark a {{ radius: 50, {properties} }}"), "0s");
        assert_near(&elements["a"]["bounds"], &expected);
    }
    let elements = inspect_scene("angle_mark a { from: (3, 1), to: (1, 3), label: \"x\" }", "0s");
    let at = flatten_numbers(&elements["a.label"]["at"]);
    assert!((at[0] - at[1]).abs() < 1e-6 && at[0].hypot(at[1]) > 50.0, "{at:?}");
}

#[test]
fn annotations_and_traces_follow_a_target_on_a_logarithmic_scale() {
    let elements = inspect_scene(
        "var exponent = 0
        plot {
          x: 1..100, x_scale: log, y: -1..1, size: 200
          dot d { at: (10 ^ exponent, 0) }
          surround s { target: d }
          brace b { from: (1, 0), to: (10, 0) }
          trace t { target: d }
        }
        script { tween exponent to 1 }",
        "9s",
    );
    assert_near(&elements["s"]["bounds"], &[-14.0, -14.0, 14.0, 14.0]);
    assert_near(&elements["b"]["points"], &[-100.0, -6.0, -50.0, -25.75, 0.0, -6.0]);
    assert_near(&elements["t"]["bounds"], &[-100.0, 0.0, 0.0, 0.0]);
}
