//! Known values in the mean value theorem, the keyframes and bubble sort.

use serde_json::{Value, json};

use super::inspect_gallery_scene;

fn parse_pair(pair: &Value) -> [f64; 2] {
    serde_json::from_value(pair.clone()).unwrap()
}

#[test]
fn the_tangent_stops_where_the_slopes_match() {
    let [left, right] = parse_pair(&inspect_gallery_scene("mean_value", &[])["vars"]["matches"]);
    // 3c² = 1.
    let root = 3f64.sqrt().recip();
    assert!((left + root).abs() < 1e-6 && (right - root).abs() < 1e-6, "{left}, {right}");
}

#[test]
fn matrix_keeps_to_the_orbit_and_parts_cuts_across() {
    let mut distances = [Vec::new(), Vec::new()];
    for second in 0..16 {
        let options = ["--scene", "blends", "--at", &second.to_string()];
        let elements = &inspect_gallery_scene("keyframes", &options)["elements"];
        for (name, distances) in ["straight", "orbiting"].iter().zip(&mut distances) {
            let [centre, rocket] = [name.to_string(), format!("{name}.rocket")]
                .map(|path| parse_pair(&elements[path]["at"]));
            distances.push((rocket[0] - centre[0]).hypot(rocket[1] - centre[1]));
        }
    }
    let [straight, orbiting] = distances;
    assert!(orbiting.iter().all(|distance| (distance - 170.0).abs() < 1e-6), "{orbiting:?}");
    // It crosses the diameter at 85 pixels a second, so one sample is within half of that.
    assert!(straight.iter().any(|&distance| distance <= 42.5), "{straight:?}");
}

#[test]
fn the_rocket_ends_at_the_sum_of_its_keys() {
    let end = inspect_gallery_scene("keyframes", &["--scene", "keys"]);
    assert_eq!(
        parse_pair(&end["elements"]["rocket"]["at"]),
        [-400.0 + 560.0 + 220.0, -40.0 + 220.0]
    );
}

#[test]
fn the_bars_end_sorted() {
    assert_eq!(inspect_gallery_scene("sort", &[])["vars"]["values"], json!(Vec::from_iter(1..=24)));
}
