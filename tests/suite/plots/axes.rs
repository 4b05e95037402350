//! Log scales, `auto` ranges, legends and clipping.

use super::*;

const LOG_PLOT: &str = "size: (300, 100), x: 1..1000, y: 0.1..10, x_scale: log, y_scale: log";

#[test]
fn a_log_scale_spaces_decades_evenly() {
    let body = format!(
        "plot p {{ {LOG_PLOT}
           dot a {{ at: (10, 1), radius: 5 }}
           group {{ at: (90, 9); dot b {{ at: (10, 1) }} }}
           rect r {{ at: (10, 1), size: (90, 9), anchor: bottom_left }}
           dot above {{ at: a.top }}
           line l {{ from: a, to: (1000, 1) }}
           spline s {{ points: [(1, 0.1), (10, 1), (100, 10)] }}
           curve c {{ y: x => x / 100 }} }}"
    );
    let elements = inspect_elements(&body, "0");
    assert_near(&elements["p.a"]["at"], &[-50.0, 0.0], 1e-6);
    assert_near(&elements["p.b"]["at"], &[50.0, 50.0], 1e-6);
    assert_near(&elements["p.r"]["bounds"], &[-50.0, 0.0, 50.0, 50.0], 1e-6);
    assert_near(&elements["p.above"]["at"], &[-50.0, 5.0], 1e-6);
    assert_near(&elements["p.l"]["points"], &[-45.0, 0.0, 150.0, 0.0], 1e-3);
    assert_near(&elements["p.s"]["bounds"], &[-150.0, -50.0, 50.0, 50.0], 1e-6);
    assert_near(&elements["p.c"]["bounds"], &[-50.0, -50.0, 150.0, 50.0], 0.01);
}

#[test]
fn an_area_down_to_zero_reaches_the_edge_of_a_log_scale() {
    let body =
        format!("plot {{ {LOG_PLOT}, axes: false; curve {{ y: x => 1, under: 0, fill: red }} }}");
    let image = render_scene(&body, "0");
    assert_eq!([-49, -5].map(|y| get_colour(&image, -140, y)), [[255, 0, 0]; 2]);
    assert_eq!([-52, 5].map(|y| get_colour(&image, 140, y)), [[255; 3]; 2]);
}

#[test]
fn a_step_blends_positions_between_scales_and_zooms_a_log_scale_evenly() {
    let body = "var scale = linear; var range = 0..100
        plot p { size: (400, 100), x: range, x_scale: scale; dot a { at: (10, 0) } }
        script { scale = log; range = 1..100; step 1s ease linear; range = 1..1e6; step 1s ease linear }";
    // Halfway from 10% to 50% of the axis, and then one of four decades.
    assert_near(&inspect_elements(body, "0.5")["p.a"]["at"], &[-80.0, 0.0], 1e-6);
    assert_near(&inspect_elements(body, "1.5")["p.a"]["at"], &[-100.0, 0.0], 1e-6);
}

#[test]
fn auto_ranges_fit_the_data_with_a_margin() {
    let plot = |children: &str| {
        inspect_elements(
            &format!("plot p {{ size: (220, 110), x: auto, y: auto; {children} }}"),
            "0",
        )
    };
    let elements =
        plot("scatter a { points: [(1e-9, 100), (2e-9, 300)] }; text { content: 1, at: (9, 9) }");
    assert_near(&elements["p.a"]["points"], &[-100.0, -50.0, 100.0, 50.0], 1e-6);
    // The reader depends on the fitted range, and so needs the second pass.
    let elements = plot(
        "dot { at: (-1, -1) }; dot a { at: (1, 1), radius: 4 }; text t { content: 1, at: a.right }",
    );
    assert_near(&elements["p.t"]["at"], &[104.0, 50.0], 1e-6);
    assert_near(
        &plot("curve c { y: sin, over: 0..7 }")["p.c"]["bounds"],
        &[-110.0, -50.0, 110.0, 50.0],
        0.02,
    );
    // Bars stand on the axis.
    let bounds = &plot("bars b { values: [1, 2], gap: 0 }")["p.b"]["bounds"];
    assert_near(bounds, &[-110.0, -55.0, 110.0, -55.0 + 110.0 / 1.05], 1e-6);
}

#[test]
fn an_auto_range_includes_a_narrow_peak_and_leaves_out_a_pole() {
    let get_height = |function: &str| {
        let body = format!(
            "plot p {{ size: (200, 100), x: 0..pi, y: auto; curve {{ y: {function} }}
               text unit {{ content: 1, at: (1, 1) }}; text zero {{ content: 0, at: (1, 0) }} }}"
        );
        let elements = inspect_elements(&body, "0");
        flatten_numbers(&elements["p.unit"]["at"])[1]
            - flatten_numbers(&elements["p.zero"]["at"])[1]
    };
    assert!((get_height("x => 1 / (1 + 1e6 * (x - 1)^2)") - 100.0 / 1.05).abs() < 0.01);
    for function in ["tan", "x => 1 / (x - 1)", "x => 1 / x"] {
        assert!(get_height(function) > 1.0, "{function}");
    }
}

#[test]
fn an_auto_range_follows_only_visible_data_and_can_be_tweened() {
    let body = "plot p { size: (100, 110), x: 0..2, y: auto; polyline l { points: [(0, 1), (2, 3), (3, 99)] } }
        script { wait 1s; tween p.y to -0.9..4.9 over 1s ease linear }";
    let get_first_y =
        |seconds| flatten_numbers(&inspect_elements(body, seconds)["p.l"]["points"])[1];
    assert!((get_first_y("0") + 50.0).abs() < 1e-6);
    // Halfway from 0.9..3.1, the range is 0..4.
    assert!((get_first_y("1.5") + 27.5).abs() < 1e-6);
}

#[test]
fn labelled_series_take_the_palette_in_turn_and_appear_in_the_legend() {
    let plot = |legend: &str, [first, second]: [&str; 2]| {
        let body = format!(
            "plot {{ size: (400, 200), axes: false, legend: {legend}
               curve {{ y: x => 4, label: \"a\"{first} }}
               curve {{ y: x => 3, label: \"b\", stroke: gold }}
               scatter {{ points: [(4, -4)], label: \"c\"{second} }} }}"
        );
        render_scene(&body, "0")
    };
    let automatic = plot("true", ["", ""]);
    assert!(automatic == plot("true", [", stroke: theme.palette[0]", ", fill: theme.palette[1]"]));
    assert!(automatic == plot("bottom_left", ["", ""]), "the other corners have data");
    assert!(automatic != plot("false", ["", ""]));
}

#[test]
fn without_a_clip_a_curve_leaves_the_box() {
    let get = |clip| {
        let body =
            format!("plot {{ size: 100, clip: {clip}; curve {{ y: x => 8, stroke: red }} }}");
        get_colour(&render_scene(&body, "0"), 20, 80)
    };
    assert_eq!([true, false].map(get), [[255; 3], [255, 0, 0]]);
}

#[test]
fn a_variable_shadows_an_option() {
    let render =
        |setup: &str| render_scene(&format!("{setup}; plot {{ size: 150, grid: polar }}"), "0");
    assert!(render("let polar = false") == render_scene("plot { size: 150 }", "0"));
    assert!(render("let unused = 0") != render("let polar = true"));
}
