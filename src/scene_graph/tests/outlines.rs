//! Arrowheads, dashes, seams and a plot's clip, in both back ends. The origin is pixel (200, 150).

use std::f64::consts::TAU;

use super::raster::{Raster, build_frame, render_with_each_back_end};
use crate::test_support::*;

/// The lengths of the runs of `true`.
fn measure_runs(samples: impl Iterator<Item = bool>) -> Vec<usize> {
    let samples = Vec::from_iter(samples);
    samples.chunk_by(|a, b| a == b).filter(|run| run[0]).map(<[_]>::len).collect()
}

#[test]
fn a_short_thick_arrow_has_a_head_wider_than_its_shaft() {
    for length in [16, 30, 60] {
        let body = format!("arrow {{ to: ({length}, 0), thickness: 14, stroke: red }}");
        for raster in render_with_each_back_end(&body) {
            let head = (200..200 + length).map(|x| raster.count_covered_rows(x)).max().unwrap();
            assert!(2 * head >= 3 * raster.count_covered_rows(202), "length {length}");
            assert_eq!(raster.count_covered_rows(201 + length), 0, "length {length}");
        }
    }
}

#[test]
fn a_translucent_arrow_has_one_tone() {
    for paint in ["stroke: black, opacity: 0.4", "stroke: alpha(black, 0.4)"] {
        let body = format!("arrow {{ to: (150, 0), thickness: 14, {paint} }}");
        for raster in render_with_each_back_end(&body) {
            assert!((200..340).all(|x| raster.get_pixel(x, 150)[0].abs_diff(153) <= 2), "{paint}");
        }
    }
}

#[test]
fn a_fill_does_not_show_through_a_fading_stroke() {
    let body = "rect { size: 100, fill: red, stroke: black, thickness: 20, opacity: 0.4 }";
    for raster in render_with_each_back_end(body) {
        assert_eq!(raster.get_pixel(245, 150), raster.get_pixel(255, 150));
    }
}

#[test]
fn dashes_on_a_closed_outline_have_equal_lengths() {
    for shape in [
        "circle { radius: 100",
        "arc { radius: 100, to: 360deg",
        "curve { point: t => polar(100, t), over: 0..tau",
        "path { d: \"M 100 0 A 100 100 0 0 1 -100 0 A 100 100 0 0 1 100 0 Z M 0 0 L 9 0 L 0 9 Z\"",
    ] {
        for raster in
            render_with_each_back_end(&format!("{shape}, dash: [40, 20], thickness: 6 }}"))
        {
            // From the middle of the last gap, so that a merged first and last dash is one run.
            let is_covered = |step: i32| {
                let (sin, cos) = (f64::from(step - 10) / 628.0 * TAU).sin_cos();
                raster.is_covered((200.0 + 100.0 * cos) as usize, (150.0 - 100.0 * sin) as usize)
            };
            // Ten periods of 62.8 pixels fit, of which two thirds are the dash.
            let runs = measure_runs((0..628).map(is_covered));
            assert!(
                runs.len() == 10 && runs.iter().all(|run| run.abs_diff(42) <= 2),
                "{shape} {runs:?}"
            );
        }
    }
}

#[test]
fn dashes_of_zero_length_are_dots() {
    for (dash, expected) in [("[0, 20]", &[6; 5][..]), ("[0, 15, 20, 15]", &[6, 20, 6, 20])] {
        let body = format!("line {{ to: (95, 0), dash: {dash}, thickness: 6, stroke: black }}");
        for raster in render_with_each_back_end(&body) {
            assert_eq!(measure_runs((0..400).map(|x| raster.is_covered(x, 150))), expected);
        }
    }
}

#[test]
fn abutting_fills_have_no_seams() {
    let cells = "for i in -8..8 { for j in -8..8 { rect { at: (i, j) * 12.3, size: 12.3, anchor: bottom_left } } }";
    let bars = "for i in -8..8 { rect { at: (i * 12.3, -90), size: (12.3, 170 + i), anchor: bottom_left } }";
    let triangles = "polygon { points: [(-90, -80), (90, -80), (90, 80)] }
        polygon { points: [(-90, -80), (-90, 80), (90, 80)] }";
    for (properties, shapes, expected, tolerance) in [
        ("fill: black", cells, 0, 0),
        ("fill: alpha(black, 0.6)", cells, 102, 1),
        ("fill: black", bars, 0, 0),
        ("fill: black", triangles, 0, 1),
        ("fill: black, rotate: 20deg", cells, 0, 20),
    ] {
        for raster in render_with_each_back_end(&format!("group {{ {properties}\n{shapes} }}")) {
            let pixels = (150..250).flat_map(|x| (100..200).map(move |y| (x, y)));
            let error = pixels.map(|(x, y)| raster.get_pixel(x, y)[0].abs_diff(expected)).max();
            assert!(error <= Some(tolerance), "{properties} {shapes}: {error:?}");
        }
    }
}

#[test]
fn a_heatmap_has_no_seams_at_any_output_size() {
    let presentation = load_scene(
        "plot { x: -3..3, y: -3..3, size: 600, axes: false
           for i in 0..18 { for j in 0..18 {
             rect { at: (i / 3 - 3, j / 3 - 3), size: 1 / 3, anchor: bottom_left, fill: black } } } }",
    );
    let list = build_frame(&presentation, 0.0).list;
    for (width, height) in [(320, 180), (854, 480)] {
        let raster = Raster::from_cpu(&list, width as u32, height as u32);
        let mut columns = width * 3 / 10..width * 7 / 10;
        assert!(
            columns.all(|x| (height / 4..height / 2).all(|y| raster.get_pixel(x, y) == [0; 3]))
        );
    }
}

/// The plot covers columns 100 to 300 and rows 50 to 250.
fn render_plot(children: &str) -> [Raster; 2] {
    render_with_each_back_end(&format!(
        "plot {{ x: 0..4, y: 0..4, size: 200, axes: false\n{children} }}"
    ))
}

#[test]
fn elements_in_a_plots_range_are_drawn_whole() {
    for (children, x, y) in [
        ("dot { at: (0, 0), radius: 12, fill: red }", 94, 254),
        ("group { opacity: 0.9; dot { at: (4, 4), radius: 12, fill: red } }", 305, 45),
        ("line { to: (4, 0), thickness: 8, stroke: red }", 200, 252),
        ("curve { y: x => 4, thickness: 8, stroke: red }", 200, 47),
    ] {
        assert!(render_plot(children).iter().all(|raster| raster.is_covered(x, y)), "{children}");
    }
    for kind in ["text { content: \"H\"", "math { content: `\\part{h}{H}`"] {
        let label = format!("{kind}, at: (4, 2), anchor: left, offset: (10, 0), font_size: 40 }}");
        for raster in render_plot(&label) {
            assert!((310..350).any(|x| raster.count_covered_rows(x) > 5), "{kind}");
        }
    }
}

#[test]
fn elements_beyond_a_plots_range_are_clipped_beside_exempt_ones() {
    let children = "line { from: (2, 2), to: (9, 2), thickness: 8, stroke: red }
        dot { at: (0, 0), radius: 12, fill: red }
        dot { at: (5, 1), radius: 12, fill: red }
        rect { at: (4, 3), size: 1, fill: red }";
    for raster in render_plot(children) {
        assert!(
            raster.is_covered(299, 150)
                && raster.is_covered(299, 100)
                && raster.is_covered(94, 254)
        );
        assert!((300..400).all(|x| raster.count_covered_rows(x) == 0));
    }
}

#[test]
fn a_bend_in_a_plot_is_an_angle_on_the_stage() {
    for range in ["0..1", "1..0"] {
        let presentation = load_scene(&format!(
            "plot p {{ x: 1990..2030, y: {range}
               arrow a {{ from: (2000, 0.5), to: (2020, 0.5), bend: 20deg }} }}"
        ));
        // The sagitta of an arc is half its chord times the tangent of half its bend.
        let expected = [-200.0, 0.0, 200.0, 200.0 * 10f64.to_radians().tan()];
        let actual = flatten_numbers(&get_field(&presentation, 0.0, "p.a", "bounds"));
        assert!(actual.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.01), "{actual:?}");
    }
}
