//! Annotations, slides, derived shapes, copies and traces, observed through `inspect` and `render`.

mod annotations;
mod shapes;
mod slides;
mod traces;

use image::RgbaImage;
use serde_json::Value as Json;

use crate::support::{assert_all_near, flatten_numbers, render_still, run_canal_on, wrap_in_scene};

#[track_caller]
fn inspect_file(source: &str, options: &[&str]) -> Json {
    run_canal_on(source, "inspect", options).expect_json()["elements"].take()
}

/// The elements of the scene with `body` at `time`.
#[track_caller]
fn inspect_scene(body: &str, time: &str) -> Json {
    inspect_file(&wrap_in_scene(body), &["--at", time])
}

/// The scene with `body` at `time`, on a stage of 200 × 200.
#[track_caller]
fn render_scene(body: &str, time: &str) -> RgbaImage {
    render_still(&format!("stage {{ size: (200, 200) }}\n{}", wrap_in_scene(body)), time, "200x200")
}

/// The colour at a point of the stage of [`render_scene`].
fn get_colour(image: &RgbaImage, x: i32, y: i32) -> [u8; 3] {
    let [red, green, blue, _] = image.get_pixel((100 + x) as u32, (100 - y) as u32).0;
    [red, green, blue]
}

#[track_caller]
fn get_bounds(element: &Json) -> [f64; 4] {
    flatten_numbers(&element["bounds"]).try_into().expect("the element is present")
}

#[track_caller]
fn assert_near(actual: &Json, expected: &[f64]) {
    assert_all_near(&flatten_numbers(actual), expected, 0.01_f64.next_down());
}

#[test]
fn invalid_properties_are_reported() {
    for (body, expected) in [
        ("brace {}", "needs either `target`"),
        ("dot d {}; brace { target: d, to: (1, 1) }", "needs either `target`"),
        ("surround { target: (1, 2) }", "an element or a list"),
        ("dot d {}; surround { target: [d, 3] }", "expected an element"),
        ("surround { target: d }; dot d {}", "before this point"),
        ("dot d {}; copy { source: [d] }", "expected an element"),
        ("group g { copy { source: g } }", "before this point"),
        ("dot d {}; trace { target: d, duration: -1s }", "negative"),
        ("bullets { items: \"one\" }", "a list of texts"),
        ("bullets { items: [(1, 2)] }", "a text"),
        ("bullets { items: [[[[[[[[[1]]]]]]]]] }", "limit of 8 levels"),
        ("number_line { over: 1..1 }", "has no length"),
        ("number_line { length: 0 }", "above 0"),
        ("union { circle { fill: red } }", "has no effect"),
        ("plot { angle_mark { from: (1, 0), to: (1, 1), radius: 0.5 } }", "in pixels"),
    ] {
        let output = run_canal_on(&wrap_in_scene(body), "check", &[]);
        assert!((output.stdout + &output.stderr).contains(expected), "{body}: {}", output.stderr);
    }
}

#[test]
fn an_element_takes_precedence_over_an_option_or_a_function_of_its_name() {
    let elements = inspect_scene(
        "rect box { size: 20 }; rect cross { size: 20, at: (100, 0) }
        for each in [box, cross] { surround s { target: each, shape: box, padding: 0 } }",
        "0s",
    );
    assert_near(&elements["s[0]"]["bounds"], &[-10.0, -10.0, 10.0, 10.0]);
    assert_near(&elements["s[1]"]["bounds"], &[90.0, -10.0, 110.0, 10.0]);
}
