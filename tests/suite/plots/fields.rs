//! Implicit curves, areas between graphs, heat maps, contours and vector fields.

use image::AnimationDecoder;
use image::codecs::gif::GifDecoder;

use super::*;

/// A unit is 50 pixels.
const PLOT: &str = "size: (400, 200), x: -4..4, y: -2..2, axes: false";
/// The ends of viridis in Matplotlib.
const FIRST_COLOUR: [u8; 3] = [0x44, 0x01, 0x54];
const LAST_COLOUR: [u8; 3] = [0xfd, 0xe7, 0x25];

#[test]
fn an_implicit_curve_has_its_zeros_and_none_at_poles() {
    let inspect = |function: &str| {
        let body = format!("plot p {{ {PLOT}; curve c {{ implicit: (x, y) => {function} }} }}");
        inspect_elements(&body, "0")["p.c"].take()
    };
    let circle = inspect("(x - 0.13)^2 + y^2 - 1");
    assert_near(&circle["bounds"], &[-43.5, -50.0, 56.5, 50.0], 0.1);
    assert_eq!(circle["pieces"], 1);
    assert_eq!(inspect("y - tan(x)")["pieces"], 3);
    assert_eq!(inspect("floor(x) - 0.5")["pieces"], 0);
    assert_eq!(inspect("x * y - 0.1")["pieces"], 2);
}

#[test]
fn an_implicit_curve_keeps_its_corners() {
    let function = "abs(x - 0.03) + abs(y - 0.05) - 1.01";
    let body = format!("plot p {{ {PLOT}; curve c {{ implicit: (x, y) => {function} }} }}");
    assert_near(&inspect_elements(&body, "0")["p.c"]["bounds"], &[-49.0, -48.0, 52.0, 53.0], 0.6);
}

#[test]
fn a_step_blends_the_functions_of_implicit_curves_and_contours() {
    let body = format!(
        "var c = 1; plot p {{ {PLOT}; curve a {{ implicit: (x, y) => x^2 + y^2 - c }}
           contours b {{ value: (x, y) => x^2 + y^2 - c, levels: [-1, 0] }} }}
         script {{ c = 3.5; step 1s ease linear }}"
    );
    let elements = inspect_elements(&body, "0.5");
    for name in ["p.a", "p.b"] {
        assert_near(&elements[name]["bounds"], &[-75.0, -75.0, 75.0, 75.0], 0.1);
    }
    assert_eq!(elements["p.b"]["pieces"], 2);
}

#[test]
fn automatic_levels_span_a_peak_but_not_a_pole() {
    let get_radius = |function: &str| {
        let contours = format!("contours c {{ value: (x, y) => {function}, levels: 1 }}");
        let elements = inspect_elements(&format!("plot p {{ {PLOT}; {contours} }}"), "0");
        flatten_numbers(&elements["p.c"]["bounds"])[2] / 50.0
    };
    assert!((get_radius("2^(-100 * (x^2 + y^2))") - 0.1).abs() < 0.01);
    assert!(get_radius("1 / length((x, y))") > 0.5);
}

#[test]
fn the_area_between_two_graphs_ends_where_either_is_undefined() {
    let body = format!("plot {{ {PLOT}; curve {{ y: x => 1, under: sqrt, fill: red }} }}");
    let image = render_scene(&body, "0");
    let is_filled = |(x, y)| get_colour(&image, x, y) == [255, 0, 0];
    assert_eq!([(5, 40), (150, 70)].map(is_filled), [true; 2]);
    assert_eq!([(-5, 40), (25, 20), (150, 40), (150, 95)].map(is_filled), [false; 4]);
}

#[test]
fn a_heat_map_has_its_first_row_on_top_and_clamps_to_its_range() {
    let render =
        |heatmap: &str| render_scene(&format!("plot {{ {PLOT}; heatmap {{ {heatmap} }} }}"), "0");
    let image = render("rows: [[1, 5], [none, 1]]");
    let corners = [(-2, 2), (2, 2), (-2, -2), (2, -2)].map(|(x, y)| get_colour(&image, x, y));
    assert_eq!(corners, [FIRST_COLOUR, LAST_COLOUR, [255; 3], FIRST_COLOUR]);
    let image = render("value: (x, y) => y, over: -1..1");
    assert_eq!([-60, 60].map(|y| get_colour(&image, 0, y)), [FIRST_COLOUR, LAST_COLOUR]);
    let image = render("colour: (x, y) => if x < 1 then red else blue");
    assert_eq!([40, 60].map(|x| get_colour(&image, x, 0)), [[255, 0, 0], [0, 0, 255]]);
}

#[test]
fn a_large_heat_map_has_the_pixels_of_a_small_one() {
    // From some size on, the renderer enlarges a bitmap by another method.
    for (smooth, middle) in [(false, 255), (true, 130)] {
        let heatmap = format!(
            "heatmap {{ colour: (x, y) => if x < 0 and y > 0 then black else white, resolution: 2, smooth: {smooth} }}"
        );
        let project =
            TempProject::with_scene(&wrap_scene(&format!("plot {{ {PLOT}; {heatmap} }}")));
        for (size, factor) in [("400x200", 1), ("1200x600", 3)] {
            project
                .run_canal(&["render", MAIN, "--size", size, "-o", "frame.png"])
                .expect_success();
            let image = image::open(project.path("frame.png")).unwrap().into_rgba8();
            for (x, y, expected) in [(0, 0, 0), (90, 40, 0), (201, 40, middle), (90, 160, 255)] {
                let actual = image.get_pixel(x * factor, y * factor)[0];
                assert!(actual.abs_diff(expected) <= 2, "{size}, {smooth}, {x}, {y}: {actual}");
            }
        }
    }
}

#[test]
fn a_step_blends_the_numbers_of_a_heat_map() {
    for heatmap in
        ["rows: [[0, v, 4]], over: 0..4", "value: (x, y) => v + x, x: -v - 1..v + 1, over: 0..4"]
    {
        let render = |start: u32, end: u32| {
            let script = format!("script {{ v = {end}; step 1s ease linear }}");
            render_scene(
                &format!("var v = {start}; plot {{ {PLOT}; heatmap {{ {heatmap} }} }}; {script}"),
                "0.5",
            )
        };
        let (blended, still) = (render(0, 2), render(1, 1));
        assert!(blended.iter().zip(still.iter()).all(|(a, b)| a.abs_diff(*b) <= 3), "{heatmap}");
    }
}

#[test]
fn a_field_follows_what_it_reads_through_a_definition_or_a_capture() {
    let body = format!(
        "var a = 0; var b = 0; let level = a
         plot {{ {PLOT}; for captured in [b] {{ heatmap {{ value: (x, y) => level + captured, over: 0..1 }} }} }}
         script {{ wait 1s; a = 1; wait 1s; b = -1; wait 1s }}"
    );
    // One process renders all frames, so that a stale result would be reused.
    let project = TempProject::with_scene(&wrap_scene(&body));
    project
        .run_canal(&["render", MAIN, "--fps", "2", "--size", "400x200", "-o", "frames.gif"])
        .expect_success();
    let file = std::io::Cursor::new(std::fs::read(project.path("frames.gif")).unwrap());
    let frames = GifDecoder::new(file).unwrap().into_frames();
    let mut colours =
        Vec::from_iter(frames.map(|frame| get_colour(frame.unwrap().buffer(), 0, 0)[0] > 128));
    colours.dedup();
    assert_eq!(colours, [false, true, false]);
}

#[test]
fn arrows_point_along_the_field_on_the_screen() {
    // One arrow, at the origin, in a plot whose unit is twice as wide as high.
    let body = "plot p { size: (400, 200), x: -4..4, y: -4..4
        vector_field f { vector: p => if p == (0, 0) then (1, 1) else none, spacing: 2 } }";
    let half = 0.88 * 50.0 / 2.0 / 5_f64.sqrt();
    let bounds = &inspect_elements(body, "0")["p.f"]["bounds"];
    assert_near(bounds, &[-2.0 * half, -half, 2.0 * half, half], 1e-6);
}

#[test]
fn a_vector_field_in_a_space_has_three_dimensions() {
    let render = |vector: &str| {
        render_scene(
            &format!("space {{ vector_field {{ vector: p => {vector}, z: -1..1 }} }}"),
            "0",
        )
    };
    assert!(render("(0, 0, p.z)") != render("(0, 0, -p.z)"));
}

#[test]
fn the_streamlines_of_a_rotation_are_closed_circles() {
    let body = format!(
        "plot {{ {PLOT}; streamlines {{ vector: p => (-p.y, p.x), stroke: black, thickness: 4 }} }}"
    );
    let image = render_scene(&body, "0");
    let is_dark = |radius: i32, degrees: i32| {
        let (sin, cos) = f64::from(degrees).to_radians().sin_cos();
        let [x, y] = [cos, sin].map(|factor| (factor * f64::from(radius)).floor() as i32);
        get_colour(&image, x, y)[0] < 128
    };
    let radii =
        Vec::from_iter((15..95).filter(|&radius| (0..360).all(|angle| is_dark(radius, angle))));
    let circle_count = radii.chunk_by(|a, b| b - a == 1).count();
    assert!((2..=3).contains(&circle_count), "{radii:?}");
}
