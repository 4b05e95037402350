//! `spline`, the boolean shapes, `copy` and `number_line`.

use super::*;

const RED: [u8; 3] = [255, 0, 0];
const WHITE: [u8; 3] = [255; 3];

#[test]
fn a_spline_through_points_of_a_circle_is_that_circle() {
    let elements = inspect_scene(
        "spline whole { points: [polar(100, 45deg + i * 90deg) for i in 0..4], closed: true }
        spline upper { points: [polar(100, a) for a in [0deg, 60deg, 120deg, 180deg]] }
        spline straight { points: [(0, 0), (0, 0), (30, 40)] }
        spline empty { points: [] }",
        "0s",
    );
    assert_near(&elements["whole"]["bounds"], &[-100.0, -100.0, 100.0, 100.0]);
    assert_near(&elements["upper"]["bounds"], &[-100.0, 0.0, 100.0, 100.0]);
    assert_near(&elements["straight"]["bounds"], &[0.0, 0.0, 30.0, 40.0]);
    assert_near(&elements["empty"]["bounds"], &[0.0; 4]);
}

#[test]
fn a_library_shape_vanishes_while_an_ease_overshoots_below_zero() {
    let body = "star s {}; script { tween s.radius to 0 over 1s ease (u => 4 * u) }";
    assert_near(&inspect_scene(body, "0.5s")["s"]["bounds"], &[0.0; 4]);
}

#[test]
fn boolean_shapes_combine_moving_children_and_turn_about_their_barycentre() {
    for (kind, expected) in [
        ("union", [-20.0, -20.0, 50.0, 20.0]),
        ("intersection", [10.0, -20.0, 20.0, 20.0]),
        ("difference", [-20.0, -20.0, 10.0, 20.0]),
    ] {
        let body = format!(
            "var x = 0
            {kind} shape {{ rect {{ size: 40 }}; group {{ at: (x, 0); rect {{ size: 40 }} }} }}
            {kind} turned {{ rotate: 180deg; rect {{ size: 40 }}; rect {{ size: 40, at: (30, 0) }} }}
            plot {{
              x: -1..1, y: -2..2, size: 80
              {kind} scaled {{ rect {{ size: (1, 2) }}; rect {{ size: (1, 2), at: (0.75, 0) }} }}
            }}
            script {{ x = 60; step 1s ease linear }}"
        );
        let elements = inspect_scene(&body, "0.5s");
        for name in ["shape", "turned", "scaled"] {
            assert_near(&elements[name]["bounds"], &expected);
        }
    }
}

#[test]
fn a_difference_takes_every_other_child_from_the_first() {
    let image = render_scene(
        "difference {
          fill: red
          circle { radius: 90 }
          circle { radius: 20, at: (-50, 0) }
          difference { rect { size: 60, at: (30, 0) }; circle { radius: 10, at: (30, 0) } }
        }",
        "0s",
    );
    let colours = [-50, -15, 10, 30, 75, 95].map(|x| get_colour(&image, x, 0));
    assert_eq!(colours, [WHITE, RED, WHITE, RED, RED, WHITE]);
}

#[test]
fn a_copy_draws_its_source_as_it_is_now() {
    let body = "var x = 0
      group g {
        at: (0, 50)
        rect r { size: 10, at: (x, 0), fill: red }
        copy sibling { source: r, at: (0, -20) }
      }
      group lens { at: (0, -50), scale: 3, clip: (10, 20); copy zoomed { source: g.r, at: (40, -50) } }
      row { at: (500, 0), gap: 10; copy first { source: g.r }; copy second { source: g.r } }
      script { x = -80; step 1s ease linear }";
    let elements = inspect_scene(body, "0.5s");
    assert_near(&elements["g.sibling"]["bounds"], &[-45.0, 25.0, -35.0, 35.0]);
    assert_near(&elements["lens.zoomed"]["bounds"], &[-15.0, -65.0, 15.0, -35.0]);
    assert_near(&elements["second"]["bounds"], &[505.0, -5.0, 515.0, 5.0]);
    let image = render_scene(body, "0.5s");
    let colours =
        [(-40, 30), (-40, 40), (12, -38), (12, -30)].map(|(x, y)| get_colour(&image, x, y));
    assert_eq!(colours, [RED, WHITE, RED, WHITE]);
}

#[test]
fn copies_of_each_other_in_a_step_do_not_recurse() {
    let image = render_scene(
        "var flag = true
        if flag { group a { rect { fill: red } }; group b { copy { source: a } } }
        else { group b { rect { fill: red } }; group a { copy { source: b } } }
        script { flag = false; step 1s }",
        "0.5s",
    );
    assert_ne!(get_colour(&image, 0, 0), WHITE);
}

#[test]
fn a_number_line_maps_x_to_its_units_and_leaves_y_in_pixels() {
    let elements = inspect_scene(
        "var end = 10
        number_line n { over: 0..end, length: 400, at: (0, 100); dot d { at: (5, 30) } }
        script { end = 30; step 1s ease linear }",
        "0.5s",
    );
    assert_near(&elements["n.d"]["bounds"], &[-106.0, 124.0, -94.0, 136.0]);
}
