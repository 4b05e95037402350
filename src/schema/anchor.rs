//! The nine named points of a box.

use glam::DVec2;

pub const ANCHORS: [&str; 9] = [
    "bottom_left",
    "bottom",
    "bottom_right",
    "left",
    "center",
    "right",
    "top_left",
    "top",
    "top_right",
];

/// The anchors, then `baseline`.
pub const ALIGNMENTS: [&str; 10] = {
    let mut words = ["baseline"; 10];
    words.split_at_mut(ANCHORS.len()).0.copy_from_slice(&ANCHORS);
    words
};

/// The direction from the centre to the anchor `name`, with each component -1, 0 or 1.
pub fn anchor_direction(name: &str) -> Option<DVec2> {
    let index = ANCHORS.iter().position(|&anchor| anchor == name)?;
    Some(DVec2::new((index % 3) as f64 - 1.0, (index / 3) as f64 - 1.0))
}
