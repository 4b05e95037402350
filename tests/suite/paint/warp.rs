use super::*;

const PARABOLA: &str = "p => p + (0, p.x ^ 2 / 100)";
const LINE: &str = "line l { from: (-90, 0), to: (90, 0), stroke: black, thickness: 6 }";

#[test]
fn a_warp_bends_straight_lines_and_keeps_their_width() {
    let body = format!("group g {{ warp: {PARABOLA}; {LINE} }}");
    assert_pixels(&body, &[(-50, 25, BLACK), (80, 64, BLACK), (50, 0, WHITE)]);
    assert!((render_body(&body)[0].measure_coverage(0) - 6.0).abs() < 0.2);
    assert_bounds(&create_project(&body), "g.l", [-90.0, 0.0, 90.0, 81.0]);
}

#[test]
fn a_warp_blends_in_steps_and_tweens_and_reads_variables() {
    for body in [
        format!(
            "var on = false; group g {{ warp: if on then ({PARABOLA}) else none; {LINE} }}
                 script {{ on = true; step 1s ease linear }}"
        ),
        format!(
            "var k = 0; group g {{ warp: p => p + (0, k * p.x ^ 2 / 100); {LINE} }}
                 script {{ k = 1; step 1s ease linear }}"
        ),
        format!(
            "group g {{ {LINE} }}; script {{ tween g.warp to ({PARABOLA}) over 1s ease linear }}"
        ),
        format!("duration: 1s; group g {{ warp: p => p + (0, time * p.x ^ 2 / 100); {LINE} }}"),
    ] {
        assert_pixels(&body, &[(80, 32, BLACK), (80, 0, WHITE), (80, 64, WHITE)]);
        assert_bounds(&create_project(&body), "g", [-90.0, 0.0, 90.0, 40.5]);
    }
}

#[test]
fn a_warp_is_in_the_units_of_its_plot() {
    let project = create_project(
        "plot { x: -5..5, y: -5..5, size: 200
           group g { warp: p => (p.x, p.x ^ 2); line l { from: (0, 0), to: (2, 0) } } }",
    );
    assert_bounds(&project, "g.l", [0.0, 0.0, 40.0, 80.0]);
}

#[test]
fn an_element_is_warped_once_for_lines_inside_and_outside_the_group() {
    let project = create_project(
        "group g { warp: p => p + (0, 50); rect a { size: 20 }; line inner { from: a, to: (60, 0) } }
         line outer { from: g.a, to: (-60, 50) }",
    );
    assert_bounds(&project, "g.inner", [10.0, 50.0, 60.0, 50.0]);
    assert_bounds(&project, "outer", [-60.0, 50.0, -10.0, 50.0]);
}

#[test]
fn a_line_breaks_where_the_warp_jumps_or_is_undefined() {
    let jump = format!("group {{ warp: p => p + (0, if p.x > 3 then 60 else 0); {LINE} }}");
    assert_pixels(&jump, &[(-3, 0, BLACK), (3, 30, WHITE), (9, 60, BLACK)]);
    let root = format!("group {{ warp: p => (p.x, sqrt(p.x)); {LINE} }}");
    assert_pixels(&root, &[(-9, 0, WHITE), (64, 8, BLACK)]);
}

#[test]
fn texts_and_bitmaps_are_warped() {
    let sprite = "sprite { rows: [\"ab\"], palette: [\"a\": red, \"b\": blue], scale: (80, 20) }";
    let expected = [(-70, 49, RED), (-70, 0, WHITE), (70, 49, BLUE), (9, 0, BLUE)];
    assert_pixels(&format!("group {{ warp: {PARABOLA}; {sprite} }}"), &expected);
    let text = "text { content: \"I\", font_size: 90, weight: bold, fill: black }";
    let body = format!("group {{ warp: p => (p.y, p.x + 50); {text} }}");
    assert_pixels(&body, &[(-20, 50, BLACK), (20, 50, BLACK), (0, 0, WHITE)]);
}

#[test]
fn an_invalid_warp_is_an_error() {
    assert_error("group { warp: p => p.x; rect {} }", "maps a point to a point");
    assert_error("space { group { warp: p => p; box {} } }", "not a `space`");
}
