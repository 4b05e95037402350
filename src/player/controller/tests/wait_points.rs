//! `pause`, `await`, events and taking over.

use super::*;

const SLIDES: &str = "
scene a { var x = 0; script { wait 3s; pause; x = 1; wait 3s; pause 0s; pause; x = 2; wait 3s } }
scene b { script { wait 5s } }";

#[test]
fn a_pause_waits_for_space_a_click_or_page_down() {
    let mut viewer = Viewer::new(SLIDES);
    assert_eq!(viewer.wait(100.0).variable("x"), 0);
    assert_eq!((viewer.playhead(), viewer.sleep_time()), ((0, 100.0), None));
    assert_eq!(viewer.0.session.elapsed().seconds(), 3.0);
    assert_eq!(viewer.press("Space").wait(50.0).variable("x"), 1);
    assert_eq!(viewer.click(0.0, 0.0).wait(50.0).variable("x"), 1);
    assert_eq!(viewer.press("PageDown").variable("x"), 2);
    assert_eq!(viewer.wait(4.0).playhead(), (1, 1.0));
}

#[test]
fn a_pause_waits_again_after_seeking_back() {
    let mut viewer = Viewer::new(SLIDES);
    assert_eq!(
        viewer.wait(100.0).press("Space").wait(1.0).press("Left").wait(50.0).variable("x"),
        0
    );
    assert_eq!(viewer.press("Left").playhead(), (0, 1.0));
    assert_eq!(viewer.wait(500.0).variable("x"), 0);
    assert_eq!(viewer.press("Space").variable("x"), 1);
}

#[test]
fn presenter_keys_go_from_stop_to_stop() {
    let mut viewer = Viewer::new(&SLIDES.replace("pause 0s;", ""));
    assert_eq!(viewer.press("PageDown").wait(20.0).variable("x"), 0);
    assert_eq!(viewer.press("PageDown PageDown").wait(20.0).variable("x"), 1);
    assert_eq!(viewer.press("PageDown PageDown").wait(0.5).playhead(), (1, 0.5));
    assert_eq!(viewer.press("PageUp").wait(20.0).variable("x"), 1);
    assert_eq!(viewer.press("PageUp").wait(20.0).variable("x"), 0);
    assert_eq!(viewer.press("PageUp").playhead(), (0, 0.0));
}

#[test]
fn seeking_counts_as_a_movie_does_however_long_the_presenter_took() {
    let mut viewer = Viewer::new(SLIDES);
    viewer.wait(100.0).press("Space").wait(100.0).0.set_paused(true);
    for (time, x) in [(8.5, 2), (3.5, 0), (4.0, 1), (2.0, 0), (10.0, 2)] {
        viewer.0.seek(Ticks::from_seconds(time));
        let state = viewer.inspect();
        assert_eq!(state["vars"]["x"], x);
        assert_eq!((state["time"].as_f64(), state["duration"].as_f64()), (Some(time), Some(16.0)));
    }
}

const PUZZLE: &str = "
scene a { var x = 0; script { wait 1s; await counter.n == 2; x = 1; wait 1s } }
scene b continues a { duration: 9s }";

#[test]
fn an_await_goes_on_once_the_viewers_events_have_played() {
    let mut viewer = Viewer::new(PUZZLE);
    assert_eq!(viewer.wait(30.0).counter_value(), 0);
    assert_eq!(viewer.press("U U").wait(1.5).variable("x"), 0);
    assert_eq!(viewer.wait(0.5).variable("x"), 1);
    assert_eq!(viewer.wait(2.0).playhead(), (1, 1.0));
    viewer.0.seek(Ticks::ZERO);
    assert_eq!(viewer.wait(60.0).counter_value(), 0);
    assert_eq!(viewer.press("PageDown").counter_value(), 2);
}

#[test]
fn an_await_that_is_true_or_that_a_timer_meets_needs_no_viewer() {
    assert_eq!(Viewer::new(&PUZZLE.replace("== 2", "== 0")).wait(2.5).playhead(), (1, 0.5));
    let mut viewer = Viewer::new(
        "machine egg { states raw, done; raw -> done after 3s }
         scene a { circle c {}; script { await egg.state == done; show c over 1s; pause } }",
    );
    assert!(viewer.wait(3.25).inspect()["elements"]["c"].is_null());
    assert_eq!(viewer.wait(0.75).inspect()["elements"]["c"]["opacity"], 0.5);
    assert!(viewer.wait(9.0).0.session.active_wait_point().unwrap().is_pause);
}

const DRIVEN: &str = "
scene a { script { say \"Up.\"; for i in 0..3 { wait 2s; send counter.up } } }
scene b continues a { duration: 9s }";

#[test]
fn a_key_takes_over_once_the_running_change_is_done() {
    let mut viewer = Viewer::new(DRIVEN);
    assert_eq!(viewer.wait(2.5).press("D").counter_value(), 1);
    assert_eq!(viewer.wait(0.5).counter_value(), 0);
    assert_eq!(viewer.wait(60.0).counter_value(), 0);
    assert_eq!((viewer.playhead().0, viewer.0.caption()), (0, None));
    assert_eq!(viewer.press("U PageDown").counter_value(), 1);
    assert_eq!(viewer.playhead(), (1, 0.0));
    assert_eq!(viewer.press("Home").wait(10.0).counter_value(), 3);
}

#[test]
fn playing_from_before_a_take_over_gives_the_scene_back_to_the_script() {
    let mut viewer = Viewer::new(DRIVEN);
    viewer.wait(3.5).press("D").wait(2.0).0.seek(Ticks::SECOND);
    assert_eq!(viewer.0.caption().unwrap(), "Up.");
    assert_eq!(viewer.wait(9.0).counter_value(), 3);
    assert_eq!(viewer.playhead(), (1, 1.0));
}

#[test]
fn new_input_discards_later_input() {
    let mut viewer = Viewer::new("scene a { controls { machine: counter } }");
    viewer.wait(5.0).press("U").wait(5.0).press("U").0.seek(Ticks::SECOND);
    assert_eq!(viewer.wait(20.0).counter_value(), 2);
    viewer.0.seek(Ticks::SECOND);
    assert_eq!(viewer.press("U").wait(20.0).counter_value(), 1);
}

#[test]
fn a_rejection_rings_the_bell_in_playback_but_not_on_seek() {
    let mut viewer = Viewer::new("scene a { controls { machine: counter } }");
    assert_eq!(viewer.wait(1.0).press("U D D").bell_count(), 0);
    assert_eq!(viewer.wait(2.0).bell_count(), 1);
    assert_eq!(viewer.0.rejection_reason().unwrap(), "Empty.");
    let bindings = viewer.0.session.bindings();
    let seen: Vec<_> =
        bindings.iter().map(|bound| (bound.label.source(), bound.is_allowed)).collect();
    assert_eq!(seen, [("More", true), ("down", false)]);
    assert_eq!(viewer.press("Left Right Right").wait(1.0).bell_count(), 0);
}

#[test]
fn a_key_event_plays_to_its_end_while_paused() {
    let mut viewer = Viewer::new("scene a { circle c { at: (100 * counter.n, 0) } }");
    let at = |viewer: &mut Viewer| viewer.inspect()["elements"]["c"]["at"][0].take();
    assert_eq!(at(viewer.press("Space U U").wait(0.5)), 50);
    assert_eq!(at(viewer.wait(30.0)), 200);
    assert_eq!((viewer.playhead(), viewer.sleep_time()), ((0, 2.0), None));
}
