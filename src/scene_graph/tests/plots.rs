//! `plot` and `curve`.

use kurbo::{Rect, Shape};

use crate::test_support::*;

/// A plot with 100 pixels to the unit, after some declarations and before a script.
fn load_plot(declarations: &str, inside: &str, script: &str) -> Presentation {
    load_scene(&format!(
        "{declarations}\nplot p {{ x: -4..4, y: -3..3, size: (800, 600)\n{inside} }}\nscript {{ {script} }}"
    ))
}

fn inspect_curve(properties: &str) -> Json {
    inspect_end(&load_plot("", &format!("curve c {{ {properties} }}"), ""))["elements"]["p.c"]
        .take()
}

/// The texts of a frame, with the boxes of their glyphs.
pub fn collect_labels(
    presentation: &Presentation,
    seconds: f64,
    language: usize,
) -> Vec<(String, Rect)> {
    let label = |item| match item {
        Item::Text { block, transform, .. } => Some((
            block.content.source().to_owned(),
            transform.transform_rect_bbox(block.ink_bounds),
        )),
        _ => None,
    };
    build_items(presentation, seconds, language).into_iter().filter_map(label).collect()
}

fn join_labels(presentation: &Presentation, language: usize) -> String {
    Vec::from_iter(
        collect_labels(presentation, 0.0, language).into_iter().map(|(content, _)| content),
    )
    .join(" ")
}

#[track_caller]
fn assert_within_a_pixel(actual: &Json, expected: [f64; 4]) {
    let is_near = flatten_numbers(actual).iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.1);
    assert!(is_near, "{actual} is not {expected:?}");
}

#[test]
fn curves_break_at_poles_jumps_and_gaps_and_nowhere_else() {
    for (function, over, pieces) in [
        ("tan(x)", "-10..10", 7),
        ("1 / x", "-1..1", 2),
        ("sqrt(x)", "-1..1", 1),
        ("1 / (x - 0.123)^2", "-1..1", 2),
        ("0.001 / (x - 0.77)", "-4..4", 2),
        ("ln(abs(x + 0.37))", "-4..4", 2),
        ("1 / cos(x)^2", "-10..10", 7),
        ("tan(20 * x)", "-4..4", 51),
        ("sqrt(x^2 - 1)", "-4..4", 2),
        ("floor(x)", "0..3", 3),
        ("if abs(x) < 1 then none else x", "-4..4", 2),
        ("sqrt(-1 - x^2)", "-4..4", 0),
        ("atan(1e6 * (x - 0.3))", "-4..4", 1),
        ("sign(x - 0.1) * abs(x - 0.1)^(1 / 3)", "-4..4", 1),
        ("1 / (x^2 + 1e-6)", "-1..2", 1),
        ("exp(x)", "-4..100", 1),
        ("sin(x) / x", "-4..4", 1),
        ("sin(40 * x)", "-4..4", 1),
    ] {
        let actual = inspect_curve(&format!("y: x => {function}, over: {over}"));
        assert_eq!(actual["pieces"], pieces, "{function}");
    }
}

#[test]
fn a_curves_bounds_cover_its_visible_part() {
    let bounds = |properties| inspect_curve(properties)["bounds"].take();
    assert_within_a_pixel(&bounds("y: sqrt, over: -1..1"), [0.0, 0.0, 100.0, 100.0]);
    assert_within_a_pixel(&bounds("y: x => 1 / x, over: -1..1"), [-100.0, -300.0, 100.0, 300.0]);
    assert_within_a_pixel(&bounds("y: x => 3 * x"), [-100.0, -300.0, 100.0, 300.0]);
    assert_within_a_pixel(
        &bounds("y: x => x^2, over: 1..2, under: -1"),
        [100.0, -100.0, 200.0, 300.0],
    );
    assert_within_a_pixel(
        &bounds("point: t => polar(2, t), over: 0..tau"),
        [-200.0, -200.0, 200.0, 200.0],
    );
}

#[test]
fn pathological_functions_take_bounded_work() {
    let presentation =
        load_plot("", "curve { y: x => random(x * 1e9) }\ncurve { y: x => tan(1 / x) }", "");
    assert!(count_frame_operations(&presentation) < crate::base::limits::OPERATIONS / 20);
}

#[test]
fn a_step_blends_a_curve_point_for_point() {
    let presentation = load_plot(
        "var a = 1",
        "curve c { y: x => a * x^2, over: -1..1 }",
        "a = 3; step 1s ease linear",
    );
    assert_within_a_pixel(
        &get_field(&presentation, 0.25, "p.c", "bounds"),
        [-100.0, 0.0, 100.0, 150.0],
    );
}

#[test]
fn a_graph_stays_true_while_its_range_steps() {
    let presentation = load_plot(
        "var b = 0",
        "curve c { y: x => x^2 / 4, over: 0..b }",
        "b = 3; step 1s ease linear",
    );
    assert_within_a_pixel(
        &get_field(&presentation, 0.5, "p.c", "bounds"),
        [0.0, 0.0, 150.0, 56.25],
    );
}

#[test]
fn the_draw_effect_uses_the_visible_arc_length() {
    let presentation =
        load_plot("", "axes: false\ncurve c { y: x => 1 / x }", "show p.c by draw ease linear");
    let [line] = &build_shapes(&presentation, 0.499)[..] else { panic!("one line") };
    // The left branch is half of it.
    assert!(line.0.bounding_box().x1 < 0.0 && line.0.bounding_box().y0 < -290.0);
}

#[test]
fn children_are_in_data_units_but_dots_and_offsets_in_pixels() {
    let presentation = load_scene(
        "plot p { x: 2000..2020, y: 10..0, size: (400, 200), at: (50, 0), anchor: bottom_left
           dot d { at: (2005, 0), offset: (0, 10) }
           rect r { at: (2010, 5), size: (2, 2) }
           dot e { at: r.right } }",
    );
    assert_near(&get_field(&presentation, 0.0, "p.d", "bounds"), &[144.0, 204.0, 156.0, 216.0]);
    assert_near(&get_field(&presentation, 0.0, "p.r", "bounds"), &[230.0, 80.0, 270.0, 120.0]);
    assert_near(&get_field(&presentation, 0.0, "p.e", "at"), &[270.0, 100.0]);
}

#[test]
fn ranges_and_size_can_be_tweened() {
    let script = "tween p.x to -12..12 ease linear; tween p.size to (2400, 300)";
    let presentation = load_plot("", "dot d { at: (2, 3) }", script);
    assert_near(&get_field(&presentation, 0.5, "p.d", "at"), &[100.0, 300.0]);
    assert_near(&get_field(&presentation, 2.0, "p.d", "at"), &[200.0, 150.0]);
}

#[test]
fn ticks_have_no_rounding_error_and_use_the_languages_decimal_separator() {
    let presentation = load_source(
        "languages en, de\nscene s { plot { x: 0..1, y: 0..1, x_ticks: 0.1, y_ticks: [] } }",
    );
    assert_eq!(join_labels(&presentation, 0), "0 0.1 0.2 0.3 0.4 0.5 0.6 0.7 0.8 0.9 1");
    assert_eq!(join_labels(&presentation, 1), "0 0,1 0,2 0,3 0,4 0,5 0,6 0,7 0,8 0,9 1");
    let crossed = load_plot("", "x_ticks: 2, y_ticks: [-1: \"low\", 2: \"high\", 9: \"out\"]", "");
    assert_eq!(join_labels(&crossed, 0), "−4 −2 0 2 4 low high");
}

#[test]
fn labels_never_collide() {
    for properties in [
        "x: -1000000..1000000, y: -0.001..0.001, size: (300, 200)",
        "x: 0..100, x_ticks: 0.001, y_ticks: 0.01, size: (500, 300)",
        "x: -0.1..9, y: -0.1..9, x_ticks: [0, 0.01, 0.02, 5], x_label: \"a long name\", y_label: \"another\"",
        "x: 1e12..1e12 + 1, y: -9..-1",
    ] {
        let all = collect_labels(&load_scene(&format!("plot {{ {properties} }}")), 0.0, 0);
        assert!(all.len() >= 4, "{properties}");
        for (index, (content, rect)) in all.iter().enumerate() {
            let hit = all[..index].iter().find(|(_, other)| other.overlaps(*rect));
            assert_eq!(hit, None, "`{content}` in {properties}");
        }
    }
}

#[test]
fn bad_values_are_errors_at_their_property() {
    for (body, span_text, message_part) in [
        ("plot { x: 1..1 }", "1..1", "has no length"),
        ("plot { x_ticks: 0 }", "0", "above 0"),
        ("plot { y_ticks: \"many\" }", "\"many\"", "a step, a list"),
        ("plot { curve { y: x => (x, x) } }", "x => (x, x)", "expected a number"),
        ("curve { point: t => t }", "t => t", "expected a vector"),
        ("curve { over: 0..1 }", "curve", "one of `y`, `point` and `implicit`"),
        ("plot { size: (1270, 500), x_label: \"x\" }", "plot", "leaves the stage"),
    ] {
        assert_reports(&format!("scene s {{ {body} }}"), span_text, message_part);
    }
}
