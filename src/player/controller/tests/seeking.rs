//! The clock and the seek keys.

use super::*;

const THREE: &str = "
languages en, de
scene a { var x = 0; circle { at: (x, 0) }; script { tween x to 100 over 5s ease linear } }
scene b { script { say { en \"Yes\" de \"Ja\" }; wait 3s } }
scene c { var y = 0; circle { at: (0, y) }; script { wait 1s; y = 9; step 1s } }";

#[test]
fn a_slow_frame_is_dropped_even_across_scenes() {
    let mut viewer = Viewer::new(THREE);
    assert_eq!(viewer.wait(2.5).variable("x"), 50);
    assert_eq!(viewer.wait(6.0).playhead(), (2, 0.5));
}

#[test]
fn keys_pause_seek_step_and_restart() {
    let mut viewer = Viewer::new(THREE);
    assert_eq!(viewer.wait(0.5).press("Space").wait(9.0).playhead(), (0, 0.5));
    assert_eq!(viewer.press("Right Right Right").playhead(), (1, 1.5));
    assert_eq!(viewer.press("Left").playhead(), (0, 4.5));
    assert_eq!(viewer.press("Space . . . . ,").wait(1.0).playhead(), (0, 4.55));
    assert_eq!(viewer.press("Left Left Left").playhead(), (0, 0.0));
    assert_eq!(viewer.press("PageDown PageDown PageDown Right").playhead(), (2, 2.0));
    assert_eq!(viewer.press("PageUp PageUp").playhead(), (1, 0.0));
    assert_eq!(viewer.press("Home").playhead(), (0, 0.0));
}

#[test]
fn rewinding_after_idling_at_the_end_starts_from_the_end() {
    assert_eq!(Viewer::new(THREE).wait(600.0).press("Left").playhead(), (2, 0.0));
}

#[test]
fn it_sleeps_until_something_changes() {
    let mut viewer = Viewer::new(THREE);
    assert!(viewer.sleep_time().unwrap() < 1e-6);
    assert_eq!(viewer.press("Space").sleep_time(), None);
    assert_eq!(viewer.press("Space").wait(6.0).sleep_time(), Some(2.0));
    assert_eq!(viewer.wait(2.25).sleep_time(), Some(0.75));
    assert_eq!(viewer.wait(5.0).sleep_time(), None);
}

#[test]
fn l_cycles_through_the_languages() {
    let mut viewer = Viewer::new(THREE);
    assert_eq!(viewer.wait(6.0).press("l").0.caption().unwrap(), "Ja");
    assert!(!viewer.0.frame().overlay.is_empty());
    viewer.0.overlays.captions = false;
    assert!(viewer.0.frame().overlay.is_empty());
    assert_eq!(viewer.press("L").0.caption().unwrap(), "Yes");
}

#[test]
fn escape_closes_the_help_then_leaves_the_full_screen_then_quits() {
    let mut viewer = Viewer::new(THREE);
    assert_eq!(viewer.press("F11").0.take_requests(), [HostRequest::FullScreen(true)]);
    viewer.0.is_full_screen = true;
    assert!(!viewer.press("H").0.frame().overlay.is_empty());
    assert_eq!(viewer.press("Escape").0.take_requests(), []);
    assert_eq!(viewer.press("Escape").0.take_requests(), [HostRequest::FullScreen(false)]);
    viewer.0.is_full_screen = false;
    assert_eq!(viewer.press("Escape").0.take_requests(), [HostRequest::Quit]);
}

#[test]
fn a_bound_key_wins() {
    let mut viewer = Viewer::new(
        "machine m { var on: bool = false; event flip { key: [Space, H]; on = not on } }
         scene a { controls { machine: m } }",
    );
    assert_eq!(viewer.press("Space").inspect()["machines"]["m"]["on"], true);
    assert!(!viewer.press("h").0.shows_help && !viewer.0.is_paused());
}

const LIGHT: &str = "
machine light { states red, amber, green; red -> amber after 2s; amber -> green after 2s }
scene a { text { content: \"{light.state}\" } }";

#[test]
fn an_open_scene_runs_its_timers_and_a_continuation_inherits_its_state() {
    let state = |viewer: &mut Viewer| viewer.inspect()["machines"]["light"]["state"].take();
    for key in ["Right", "PageDown"] {
        let mut viewer = Viewer::new(&format!("{LIGHT}\nscene b continues a {{}}"));
        assert_eq!(viewer.wait(1.5).sleep_time(), Some(0.5));
        assert_eq!(state(viewer.wait(1.5)), "amber");
        assert_eq!(viewer.playhead(), (0, 3.0));
        assert_eq!(state(viewer.press(key)), "amber");
        assert_eq!(viewer.playhead(), (1, 0.0));
    }
    let mut viewer = Viewer::new(&LIGHT.replace("scene a {", "scene a { duration: 1s;"));
    assert_eq!(state(viewer.wait(60.0)), "green");
    assert_eq!(viewer.sleep_time(), None);
}

#[test]
fn timer_history_is_bounded_and_pruned_times_stay_seekable() {
    // It counts four times a second, and the dot moves 10 a second while the count is odd.
    let mut viewer = Viewer::new(
        "machine clock { var n: 0..100 = 0; event tick { after: 125ms, takes: 125ms; n = (n + 1) mod 100 } }
         motion drift { duration: 1s, repeat: forever; at 100% { translate: (10, 0) } }
         scene a { dot d { motion: drift while clock.n mod 2 == 1, radius: 1 + counter.n } }",
    );
    let state = |viewer: &mut Viewer| {
        let state = viewer.inspect();
        let x = state["elements"]["d"]["at"][0].as_f64().unwrap();
        (state["machines"]["clock"]["n"].as_i64().unwrap(), x.round())
    };
    viewer.press("U");
    for _ in 0..90 {
        let timeline = viewer.wait(10.0).0.session.timeline();
        assert!(timeline.firings.count().max(timeline.steps.count()) < 1_200);
    }
    assert_eq!(state(viewer.wait(2.0)), (8, 4510.0));
    viewer.0.seek(Ticks::from_seconds(4.0));
    assert_eq!((state(viewer.wait(0.0)), viewer.counter_value()), ((16, 20.0), 1.into()));
}
