//! Taking over from the script, returning to it, and starting again.

use super::*;
use crate::player::PlaybackAction;

const LESSON: &str = "
scene a { var part = 0; var goal = 0; var level = 0
  slider { value: level, over: 0..10, by: 1, size: (400, 30) }
  script {
    say \"Watch.\"; wait 4s; send counter.up; pause; part = 1; goal = 2
    await counter.n == goal
    say \"Solved.\"; wait 2s; part = 2
  }
}
scene b { duration: 9s }";

#[test]
fn a_rejected_key_does_not_stop_the_script() {
    let mut viewer = Viewer::new(LESSON);
    assert_eq!(viewer.wait(1.0).press("D").bell_count(), 1);
    assert_eq!(viewer.0.rejection_reason().unwrap(), "Empty.");
    assert_eq!(viewer.0.caption().unwrap(), "Watch.");
    assert_eq!(viewer.wait(9.0).counter_value(), 1);
    assert_eq!(viewer.0.playback_action(), PlaybackAction::Continue);
}

#[test]
fn a_takeover_is_displayed_and_space_or_a_click_resumes() {
    for uses_key in [true, false] {
        let mut viewer = Viewer::new(LESSON);
        assert_eq!(viewer.wait(1.0).press("U").wait(30.0).0.caption(), None);
        assert_eq!(viewer.0.playback_action(), PlaybackAction::Resume);
        assert!(!viewer.0.frame().overlay.is_empty());
        _ = if uses_key { viewer.press("Space") } else { viewer.click(560.0, 330.0) };
        assert_eq!((viewer.playhead(), viewer.counter_value()), ((0, 1.0), 0.into()));
        assert_eq!(viewer.0.caption().unwrap(), "Watch.");
        assert_eq!(viewer.wait(9.0).counter_value(), 1);
    }
}

#[test]
fn reaching_a_later_goal_continues_from_its_await() {
    // The second takeover happens during the `pause`.
    for (takeover_time, keys) in [(1.0, "U U"), (20.0, "U")] {
        let mut viewer = Viewer::new(LESSON);
        viewer.wait(takeover_time).press(keys).wait(0.5).click(120.0, 0.0);
        assert_eq!(viewer.variable("part"), 0);
        assert_eq!(viewer.wait(5.0).0.caption().unwrap(), "Solved.");
        assert_eq!((viewer.variable("part"), viewer.variable("level")), (1.into(), 8.into()));
        assert_eq!(viewer.counter_value(), 2);
        assert_eq!(viewer.wait(3.0).playhead(), (1, 1.0));
    }
}

#[test]
fn a_goal_that_held_all_along_is_not_reached() {
    let mut viewer = Viewer::new(
        "scene a { script { wait 4s; send counter.up; await counter.n < 3; wait 9s } }",
    );
    assert_eq!(viewer.press("U").wait(5.0).0.playback_action(), PlaybackAction::Resume);
    assert_eq!(viewer.press("U U").wait(5.0).0.playback_action(), PlaybackAction::Resume);
    assert_eq!(viewer.press("D").wait(5.0).0.playback_action(), PlaybackAction::Pause);
}

const EXERCISE: &str = "
scene a { rect { size: (1280, 720), fill: red }; duration: 5s }
scene b { enter: fade; controls { machine: counter } }";

#[test]
fn entering_a_scene_discards_its_earlier_inputs() {
    let restarts: [fn(&mut Viewer); 3] = [
        |viewer| viewer.0.choose_scene(1),
        |viewer| _ = viewer.press("PageUp"),
        |viewer| viewer.0.seek(Ticks::SECOND),
    ];
    for restart in restarts {
        let mut viewer = Viewer::new(EXERCISE);
        assert_eq!(viewer.wait(7.0).press("U U").wait(5.0).counter_value(), 2);
        restart(&mut viewer);
        assert_eq!(viewer.wait(30.0).press("U").counter_value(), 1);
    }
}

#[test]
fn a_scene_chosen_while_paused_shows_its_own_picture() {
    let mut viewer = Viewer::new(EXERCISE);
    viewer.wait(7.0).0.set_paused(true);
    let settled_count = viewer.0.frame().items.len();
    viewer.0.seek(Ticks::from_seconds(5.0));
    assert!(viewer.0.frame().items.len() > settled_count, "a seek shows the fade");
    viewer.0.choose_scene(1);
    assert_eq!(viewer.0.frame().items.len(), settled_count);
    assert_eq!(viewer.press("Home PageDown").0.frame().items.len(), settled_count);
}

#[test]
fn play_at_the_end_replays() {
    let mut viewer = Viewer::new("scene a { duration: 2s }\nscene b { duration: 2s }");
    assert_eq!(viewer.wait(3.0).0.playback_action(), PlaybackAction::Pause);
    assert_eq!(viewer.sleep_time(), Some(1.0));
    assert_eq!(viewer.wait(3.0).0.playback_action(), PlaybackAction::Replay);
    assert_eq!(viewer.press("Space").wait(1.0).playhead(), (0, 1.0));
    let mut viewer = Viewer::new("scene a { duration: 2s; dot { at: (time, 0) } }");
    assert_eq!(viewer.wait(3.0).0.playback_action(), PlaybackAction::Pause);
    assert_eq!(viewer.press("Space").0.playback_action(), PlaybackAction::Replay);
}
