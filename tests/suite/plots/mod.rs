//! Scales, ranges, data series and fields, observed through `inspect` and rendered pixels.

mod axes;
mod fields;
mod series;

use image::RgbaImage;
use serde_json::Value as Json;

use crate::support::{
    MAIN, TempProject, assert_all_near, flatten_numbers, render_still, run_canal_on,
};

/// A plot of this size fills the stage.
const STAGE: &str = "stage { size: (400, 200), background: white }";

fn wrap_scene(body: &str) -> String {
    format!("{STAGE}\nscene s {{ {body} }}")
}

/// The elements of a scene with `body`, at `seconds`.
#[track_caller]
fn inspect_elements(body: &str, seconds: &str) -> Json {
    run_canal_on(&wrap_scene(body), "inspect", &["--at", seconds]).expect_json()["elements"].take()
}

#[track_caller]
fn render_scene(body: &str, seconds: &str) -> RgbaImage {
    render_still(&wrap_scene(body), seconds, "400x200")
}

/// The colour of the pixel whose lower left corner is this point of the stage.
fn get_colour(image: &RgbaImage, x: i32, y: i32) -> [u8; 3] {
    let [red, green, blue, _] = image.get_pixel((200 + x) as u32, (99 - y) as u32).0;
    [red, green, blue]
}

#[track_caller]
fn assert_near(actual: &Json, expected: &[f64], tolerance: f64) {
    assert_all_near(&flatten_numbers(actual), expected, tolerance);
}

#[test]
fn invalid_properties_are_errors() {
    for (body, message) in [
        ("plot { x: 0..10, x_scale: log }", "above 0"),
        ("plot { y_scale: log, grid: polar }", "`linear` scale"),
        ("plot { x_scale: log, x_ticks: 0.5 }", "factor"),
        ("plot { legend: middle }", "top_right"),
        ("curve { y: x => x, label: \"a\" }", "not in a plot"),
        ("plot { curve { implicit: (x, y) => x, under: 0 } }", "does not apply"),
        ("plot { curve { implicit: (x, y) => x == y } }", "expected a number"),
        ("scatter { points: [(0, 0)], fill: [red, blue] }", "2 colours for 1"),
        ("bars { values: [1, 0 / 0] }", "undefined"),
        ("heatmap {}", "needs one of"),
        ("heatmap { rows: [[1, 2], [3]] }", "row 1 has 1"),
        ("heatmap { rows: [[1]], x: 1..1 }", "no length"),
        ("heatmap { value: (x, y) => x, resolution: 1e9 }", "limit"),
        ("heatmap { colour: (x, y) => red, over: 0..1 }", "does not apply"),
        ("contours { value: (x, y) => x, levels: 1e9 }", "limit"),
        ("vector_field { vector: p => 1 }", "a vector"),
        ("vector_field { vector: p => p, spacing: 0 }", "above 0"),
        ("plot { vector_field { vector: p => p, spacing: 1e-9 } }", "limit"),
        ("plot { streamlines { vector: p => p, spacing: 1e-9 } }", "increase `spacing`"),
        ("graph { edges: [{ from: 1, to: 2, side: top }] }", "`left` or `right`"),
        ("graph { layout: circle, edges: [{ from: 1, to: 2, side: left }] }", "no `side`"),
        ("graph { layout: force, edges: [[i, i + 1] for i in 0..50000] }", "limit"),
    ] {
        let output = run_canal_on(&wrap_scene(body), "check", &[]);
        assert!(output.code == Some(1) && output.stderr.contains(message), "{body}: {output:?}");
    }
}

#[test]
fn empty_and_undefined_data_draws_nothing() {
    let plot = |children: &str| {
        let body = format!("plot {{ x: auto, y: auto, axes: false, legend: true; {children} }}");
        render_scene(&body, "0")
    };
    let blank = plot("");
    for child in [
        "scatter { points: [] }",
        "bars { values: [] }",
        "heatmap { rows: [] }",
        "heatmap { value: (x, y) => none }",
        "contours { value: (x, y) => 1 }",
        "curve { implicit: (x, y) => 0 / 0 }",
        "curve { y: x => none }",
        "vector_field { vector: p => (0, 0) }",
        "streamlines { vector: p => (0, 0) }",
    ] {
        assert!(plot(child) == blank, "{child}");
    }
}
