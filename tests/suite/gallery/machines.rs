//! The machine lectures end as their narration says.

use serde_json::json;

use super::inspect_gallery_scene;

#[test]
fn twenty_two_leaves_a_remainder_of_one() {
    let end = inspect_gallery_scene("dfa", &["--scene", "reading"]);
    assert_eq!(end["machines"]["mod3"]["state"], "r1");
}

#[test]
fn the_river_takes_seven_crossings() {
    let inspect_at =
        |time| inspect_gallery_scene("river", &["--scene", "shortest_way", "--at", time]);
    let [solving, last] = ["5", "15"].map(inspect_at);
    assert_eq!(
        last["machines"]["river"],
        json!({ "boat": "far", "wolf": "far", "goat": "far", "cabbage": "far" })
    );
    let [start, end] = [solving, last].map(|it| it["narration"]["start"].as_f64().unwrap());
    assert!((end - start - 7.0 * 1.4).abs() < 1e-9, "from {start} to {end}");
}

#[test]
fn the_junctions_roads_take_turns() {
    // Each road has 5 s of the cycle, and is green from 0.5 s into it.
    let state = inspect_gallery_scene("junction", &["--scene", "two_lights", "--at", "16"]);
    assert_eq!(
        state["machines"]["junction"],
        json!({ "road": "stop", "lane": "go", "next": "lane_next" })
    );
}

#[test]
fn the_handshake_completes() {
    let end = inspect_gallery_scene("handshake", &[]);
    for machine in ["client", "server"] {
        assert_eq!(end["machines"][machine]["state"], "established");
    }
}

#[test]
fn only_the_naive_philosophers_deadlock() {
    let get_held = |scene, machine: &str| {
        inspect_gallery_scene("philosophers", &["--scene", scene])["machines"][machine]["held"]
            .take()
    };
    assert_eq!(get_held("deadlock", "naive"), json!([1, 1, 1, 1, 1]));
    assert_eq!(get_held("cure", "cured"), json!([0, 0, 0, 0, 2]));
}
