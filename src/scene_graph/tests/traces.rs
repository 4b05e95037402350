//! The cache of past positions never changes a frame.

use crate::test_support::*;

#[test]
fn a_trace_is_the_same_by_seeking_as_by_playing() {
    let presentation = load_scene(
        "var x = 0; var turn = 0
        dot d { at: (x, 0) + polar(150, turn * 1turn) }
        trace { target: d }
        trace { target: d, duration: 0.7s, fade: true }
        script { tween turn to 3 over 0.81s; wait 1s; x = 90; step 0.4s; wait 0.3s; x = 0; wait 1s }",
    );
    let tree_cache = &mut SceneTreeCache::default();
    let forwards = (0..80).map(|frame| f64::from(frame) / 24.0);
    let (mut previous, mut static_count) = (None::<Frame>, 0);
    for seconds in forwards.chain([1.3, 0.2, 2.0, 1.9, 3.4]) {
        let playhead = presentation.playhead_at(Ticks::from_seconds(seconds));
        let frame =
            presentation.build_frame(tree_cache, playhead, FrameOptions::default()).unwrap();
        assert!(frame.list.items == build_items(&presentation, seconds, 0), "at {seconds} s");
        if let Some(previous) =
            previous.filter(|it| it.valid_until > playhead.time && seconds > 3.0)
        {
            assert!(previous.list.items == frame.list.items, "at {seconds} s");
            static_count += 1;
        }
        previous = Some(frame);
    }
    assert!(static_count > 0, "a trace that has ended lets the window sleep");
}
