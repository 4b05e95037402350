//! A plot's labels and grid. The default plot spans -400 to 400 across and -250 to 250 upwards.

use kurbo::Rect;

use super::plots::collect_labels;
use super::raster::{Raster, build_frame};
use crate::test_support::*;

/// The ink bounds of each label of a plot with `properties` that reads `content`.
fn find_labels(properties: &str, content: &str) -> Vec<Rect> {
    let labels = collect_labels(&load_scene(&format!("plot {{ {properties} }}")), 0.0, 0);
    labels.into_iter().filter(|label| label.0 == content).map(|label| label.1).collect()
}

#[test]
fn each_axis_keeps_its_own_label_where_the_axes_cross() {
    for (properties, content, y) in [
        ("x: 0..10, y: 20..100, y_ticks: 20", "20", -250.0),
        ("x: -5..5, y: 20..100, y_ticks: 20", "20", -250.0),
        ("x: 1990..2030, y: 0..1", "0", -250.0),
        ("x: -5..5, x_ticks: []", "0", 0.0),
        ("y_ticks: [0: \"ground\"]", "ground", 0.0),
        ("x: 0..15, y: -4..1, y_ticks: [0: \"`10^0`\"]", "`10^0`", 150.0),
    ] {
        let labels = find_labels(properties, content);
        assert!(
            matches!(labels[..], [label] if (label.center().y - y).abs() < 16.0),
            "{properties}: {labels:?}"
        );
    }
    assert_eq!(find_labels("x: 0..10, y: 0..10", "0").len(), 1);
}

#[test]
fn a_long_title_is_beside_an_axis_that_crosses_the_data() {
    // The x axis is at y = 150, and the y axis at x = 0.
    let properties = "y: -4..1, x_label: \"time in seconds\", y_label: \"height in m\"";
    let x_title = find_labels(properties, "time in seconds")[0];
    assert!(x_title.y0 > 80.0 && x_title.y1 < 150.0 && x_title.x0 > 0.0, "{x_title:?}");
    let y_title = find_labels(properties, "height in m")[0];
    assert!(y_title.x0 > -100.0 && y_title.x1 < 0.0, "{y_title:?}");
}

#[test]
fn a_short_title_is_clear_of_the_arrowhead() {
    // The tips are 18 pixels beyond the box.
    for title in ["`y`", "y", "`g_j`"] {
        let y_title = find_labels(&format!("y_label: \"{title}\""), title)[0];
        assert!(y_title.y0 >= 268.0 + 4.0, "{title}: {y_title:?}");
    }
}

#[test]
fn the_grid_is_visible_on_any_background() {
    for background in ["black", "white", "gray", "navy", "#101418", "red"] {
        let presentation = load_source(&format!(
            "stage {{ size: (101, 101), background: {background} }}
             scene s {{ plot {{ size: 100, grid: true, axes: false, x_ticks: [0], y_ticks: [] }} }}"
        ));
        let raster = Raster::from_cpu(&build_frame(&presentation, 0.0).list, 101, 101);
        let (line, beside) = (raster.get_pixel(50, 30), raster.get_pixel(40, 30));
        assert!(
            (0..3).any(|channel| line[channel].abs_diff(beside[channel]) >= 18),
            "{background}"
        );
    }
}

#[test]
fn a_tick_label_yields_to_a_visible_text() {
    let plot =
        "x: 0..8, y: 10..20; text { content: \"a\", at: (3, 10), anchor: top, offset: (0, -8)";
    assert!(find_labels(&format!("{plot} }}"), "3").is_empty());
    assert_eq!(find_labels(&format!("{plot} }}"), "4").len(), 1);
    assert_eq!(find_labels(&format!("{plot}, opacity: 0 }}"), "3").len(), 1);
}
