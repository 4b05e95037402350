//! The results that the lectures without a replaceable input display at their end.

use serde_json::json;

use super::inspect_gallery_scene;

#[test]
fn binary_search_records_lo_hi_mid_and_value_at_each_step() {
    assert_eq!(
        inspect_gallery_scene("binary_search", &["--scene", "searching"])["vars"]["steps"],
        json!([[0, 14, 7, 31], [8, 14, 11, 63], [8, 10, 9, 42], [8, 8, 8, 38]])
    );
}

#[test]
fn the_tangent_plane_ends_level_at_the_maximum() {
    let state = inspect_gallery_scene("tangent_plane", &[]);
    assert_eq!(state["vars"]["p"], json!([0, 0]));
    assert_eq!(state["elements"]["notes.slope_x"]["content"], "f_x = 0.00");
    assert_eq!(state["elements"]["notes.slope_y"]["content"], "f_y = 0.00");
}
