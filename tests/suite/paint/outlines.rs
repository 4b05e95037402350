use super::*;

const LINE: &str = "from: (-100, 0), to: (100, 0), stroke: black";

/// Asserts the height that is covered in some columns, in both back ends.
#[track_caller]
fn assert_coverage(body: &str, expected: &[(i32, f64)]) {
    for raster in render_body(body) {
        for &(x, height) in expected {
            let actual = raster.measure_coverage(x);
            assert!((actual - height).abs() < 0.6, "{body}: {actual} at {x}, and not {height}");
        }
    }
}

#[test]
fn a_range_draws_that_part_of_the_outline() {
    let expected = [(-64, 0.0), (-58, 4.0), (-22, 4.0), (-16, 0.0)];
    let style = "thickness: 4, drawn: 0.2..0.4";
    assert_coverage(&format!("line {{ {LINE}, {style} }}"), &expected);
    let points = "points: [(-100, 0), (-40, 0), (100, 0)]";
    assert_coverage(&format!("polyline {{ {points}, stroke: black, {style} }}"), &expected);
    assert_coverage(
        &format!("curve {{ y: x => 0, over: -100..100, stroke: black, {style} }}"),
        &expected,
    );
}

#[test]
fn a_number_blends_with_a_range_and_draw_stays_inside_it() {
    let expected = [(-64, 0.0), (-58, 4.0), (38, 4.0), (44, 0.0)];
    let tween = "script { tween a.drawn to 0.4..0.8 over 1s ease linear }";
    assert_coverage(&format!("line a {{ {LINE}, thickness: 4, drawn: 0.6 }}; {tween}"), &expected);
    let show = "script { show a by draw over 1s ease linear }";
    let body = format!("line a {{ {LINE}, thickness: 4, drawn: 0.2..0.8 }}; {show}");
    assert_coverage(&body, &[(-64, 0.0), (-58, 4.0), (-2, 4.0), (4, 0.0)]);
}

#[test]
fn a_list_of_widths_tapers_and_blends_with_a_number() {
    let tapered = format!("{LINE}, thickness: [0, 20, 10]");
    assert_coverage(&format!("line {{ {tapered} }}"), &[(-50, 10.0), (0, 20.0), (50, 15.0)]);
    assert_coverage(
        &format!("line {{ {tapered}, dash: [40, 40] }}"),
        &[(-75, 5.0), (-40, 0.0), (0, 20.0)],
    );
    let tween = "script { tween a.thickness to 4 over 1s ease linear }";
    assert_coverage(&format!("line a {{ {tapered} }}; {tween}"), &[(-50, 7.0), (0, 12.0)]);
}

#[test]
fn every_open_outline_takes_arrowheads() {
    for element in [
        "line { from: (-90, 0), to: (90, 0)",
        "arrow { from: (-90, 0), to: (90, 0)",
        "polyline { points: [(-90, 0), (0, 0), (90, 0)]",
        "path { d: \"M -90 0 L 90 0\"",
        "curve { y: x => 0, over: -90..90",
        "arc { at: (0, -90000), radius: 90000, from: 90deg + 0.001rad, to: 90deg - 0.001rad",
    ] {
        // 10.5 pixels from its tip, a head is 0.8 times as wide.
        for (option, start, end) in [("none", 2.0, 2.0), ("start", 8.4, 2.0), ("both", 8.4, 8.4)] {
            let body = format!("{element}, stroke: black, thickness: 2, arrowheads: {option} }}");
            assert_coverage(&body, &[(-80, start), (79, end)]);
        }
    }
}

#[test]
fn invalid_outlines_are_errors() {
    assert_error("circle { arrowheads: both }", "has no property");
    assert_error("arc { arrowheads: 2 }", "`end`");
    assert_error("arc { thickness: [] }", "no widths");
    assert_error("arc { thickness: [1, -1] }", "cannot be negative");
}
