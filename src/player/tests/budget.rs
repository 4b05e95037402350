//! Expensive geometry is charged to the frame's budget.

use std::sync::Arc;

use super::MAIN;
use crate::base::budget::Budget;
use crate::base::files::MemoryFiles;
use crate::base::limits::OPERATIONS;
use crate::base::ticks::Ticks;
use crate::player::{FrameOptions, Presentation, Selection};
use crate::scene_graph::cache::SceneTreeCache;

const DOUBLED: &str = "fn doubled(t, n) = if n == 0 then t else doubled(t + t, n - 1)";

/// Whether a frame fits in 1% of the operation limit, which keeps unoptimised builds fast.
fn is_cheap(body: &str) -> bool {
    let files =
        Arc::new(MemoryFiles::default().with(MAIN, format!("{DOUBLED}\nscene s {{\n{body}\n}}")));
    let presentation = Presentation::load(files, MAIN, &Selection::default(), &Default::default())
        .presentation
        .unwrap();
    let (position, budget) =
        (presentation.playhead_at(Ticks::from_seconds(0.5)), &mut Budget::default());
    budget.charge(OPERATIONS as usize / 100 * 99).unwrap();
    let frame = presentation.build_frame_with_budget(
        &mut SceneTreeCache::default(),
        position,
        FrameOptions::default(),
        budget,
    );
    frame
        .map_err(|error| assert!(error.message.contains("limit on work") && error.span.is_some()))
        .is_ok()
}

#[test]
fn outlines_and_edge_routing_are_charged() {
    let text = "content: doubled(\"888 \", 10), wrap: 900, font_size: 1, at: (0, 900)";
    let ring = "polygon p { points: [polar(50, i * 0.001rad) for i in 0..9000] }";
    let tree = "edges: [{ from: i div 2, to: i } for i in 1..800], nodes: [{ id: i, label: if i == 0 then $ else \"\" } for i in 0..800]";
    for (body, cheap, expensive) in [
        (format!("text {{ {text}, $ }}"), "fill: red", "stroke: red"),
        (format!("text a {{ {text} }}; dot b {{}}; script {{ $ }}"), "hide a", "morph a into b"),
        (format!("{ring}; for i in 0..200 {{ line {{ from: $, to: (99, 0) }} }}"), "(0, 0)", "p"),
        (format!("graph {{ {tree} }}"), "\"w\"", "doubled(\"w\", 12)"),
    ] {
        assert!(is_cheap(&body.replace('$', cheap)), "{cheap}");
        assert!(!is_cheap(&body.replace('$', expensive)), "{expensive}");
    }
}
