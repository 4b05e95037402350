//! The lock's picture follows its machine, and water flows only while a level changes.

use serde_json::{Value, json};

use super::inspect_gallery_scene;
use crate::support::{TempProject, gallery_path};

/// The elements at `seconds` after the first of `keys` is pressed.
fn inspect_elements(keys: &str, seconds: f64) -> Value {
    let options = ["--scene", "free_play", "--keys", keys, "--at", &seconds.to_string()];
    inspect_gallery_scene("lock", &options)["elements"].take()
}

/// The arrows in the horizontal part of the tunnel under `gate`.
fn get_arrows<'a>(elements: &'a Value, gate: &str) -> &'a Value {
    &elements[format!("canal.{gate}_tunnel.current[1].arrows")]
}

/// Whether arrows are visible in the upper and in the lower tunnel.
fn detect_flows(elements: &Value) -> [bool; 2] {
    ["upper", "lower"].map(|gate| {
        let bounds = &get_arrows(elements, gate)["bounds"];
        bounds[3].as_f64().unwrap() - bounds[1].as_f64().unwrap() > 1e-6
    })
}

#[test]
fn water_flows_downstream_through_the_open_tunnel() {
    // F5 drains from 0 s to 2 s, F7 takes 0.5 s, and F1 fills from 2.5 s to 4.5 s.
    for (gate, middle, expected) in [("lower", 1.0, [false, true]), ("upper", 3.5, [true, false])] {
        let frames = [middle, middle + 0.1].map(|time| inspect_elements("F5 F7 F1", time));
        assert_eq!(detect_flows(&frames[0]), expected);
        let [earlier, later] = frames.each_ref().map(|it| get_arrows(it, gate)["at"][0].as_f64());
        assert!(later > earlier, "the {gate} arrows go from {earlier:?} to {later:?}");
        // Half-way between the levels 40 and -60.
        assert_eq!(frames[0]["canal.basin.section"]["bounds"][3], json!(-10));
    }
}

#[test]
fn no_water_flows_between_equal_levels() {
    // At rest, while F7 closes, while F1 opens on a full chamber, and while F5 opens on an empty one.
    for (keys, seconds) in [("F5", 2.0), ("F5 F7", 2.25), ("F1", 1.0), ("F5 F7 F5", 3.5)] {
        assert_eq!(detect_flows(&inspect_elements(keys, seconds)), [false; 2], "{keys}");
    }
}

#[test]
fn the_lesson_takes_the_boat_down_after_one_refusal() {
    let end = inspect_gallery_scene("lock", &["--scene", "going_down"]);
    assert_eq!(end["machines"]["lock"]["boat"], "downstream");
    assert_eq!(end["refused"], json!(["open_lower_gate"]));
}

#[test]
fn the_benchmarks_copy_has_the_same_machine() {
    let copy = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/scenes/lock.scene");
    let [gallery, benchmark] = [&gallery_path("lock"), copy].map(|file| {
        TempProject::new().run_canal(&["machine", file, "--format", "json"]).expect_json()
    });
    assert_eq!(gallery, benchmark);
}
