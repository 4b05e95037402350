//! Known values in the benchmark scenes, which `benches/peers/manim_scenes.py` matches.

use serde_json::json;

use crate::test_support::*;

#[test]
fn the_lock_carries_the_boat_down() {
    let presentation = load_source(include_str!("../../../benches/scenes/lock.scene"));
    // The paddles are open from 11 s to 13 s, and the ease is even about its middle.
    assert_near(&get_field(&presentation, 12.0, "canal.boat", "at"), &[0.0, -70.0]);
    assert_near(
        &get_field(&presentation, 12.0, "canal.basin", "bounds"),
        &[-180.0, -240.0, 180.0, -70.0],
    );
    assert_eq!(inspect_at(&presentation, 19.0)["refused"], json!(["open_lower_gate"]));
    assert_near(&get_field(&presentation, 19.0, "canal.boat", "at"), &[410.0, -140.0]);
    assert_eq!(inspect_end(&presentation)["machines"]["lock"]["boat"], "upstream");
}

#[test]
fn the_bars_end_sorted() {
    assert_eq!(
        inspect_end(&load_source(include_str!("../../../benches/scenes/sort.scene")))["vars"]["values"],
        json!((1..=24).collect::<Vec<_>>())
    );
}

#[test]
fn the_tangent_stops_where_the_slopes_match() {
    let presentation = load_source(include_str!("../../../benches/scenes/mean_value.scene"));
    assert_eq!(inspect_end(&presentation)["duration"], 10.0);
    assert_near(&inspect_end(&presentation)["vars"]["matches"], &[-0.58, 0.58]);
    assert_eq!(
        inspect_in_language(&presentation, 3.5, 1)["caption"],
        "Bei x = -0,58 sind beide Steigungen gleich."
    );
}
