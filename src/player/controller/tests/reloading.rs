//! New versions of the file, and errors that come up while playing.

use super::*;

const PLAYGROUND: &str = "languages en, de\nscene a { duration: 2s }
scene b { controls { machine: counter } }";

#[test]
fn a_reload_keeps_the_session_state_without_a_bell() {
    let mut viewer = Viewer::new(PLAYGROUND);
    assert_eq!(viewer.wait(3.0).press("D U U L").wait(4.0).press("Space").bell_count(), 1);
    let edited = PLAYGROUND.replace("en, de", "en, it, de\nscene first { duration: 7s }");
    viewer.0.reload(load_session(&edited));
    assert_eq!(viewer.wait(9.0).playhead(), (2, 5.0));
    assert_eq!(
        (viewer.counter_value(), viewer.bell_count(), viewer.0.session.language),
        (2.into(), 0, 2)
    );
    viewer.0.reload(load_session(&edited.replace("scene b", "scene renamed")));
    assert_eq!((viewer.playhead(), viewer.counter_value()), ((2, 5.0), 2.into()));
    viewer.0.reload(load_session("scene other {}"));
    assert_eq!(viewer.playhead(), (0, 0.0));
}

#[test]
fn inputs_follow_their_wait_point_and_survive_its_removal() {
    let version = |script: &str| {
        format!("scene a {{ controls {{ machine: counter }}; script {{ {script} }} }}")
    };
    let mut viewer = Viewer::new(&version("wait 1s; await counter.n == 3"));
    viewer.wait(2.0).press("U").wait(2.0);
    viewer.0.reload(load_session(&version("wait 60s; await counter.n == 3")));
    assert_eq!((viewer.playhead(), viewer.counter_value()), ((0, 63.0), 1.into()));
    assert!(viewer.0.session.active_wait_point().is_some());
    viewer.0.reload(load_session(&version("wait 1s")));
    assert_eq!(viewer.counter_value(), 1);
}

#[test]
fn inputs_after_a_timer_ended_await_reach_the_continuation_after_a_reload() {
    let scenes = "machine egg { states raw, done; raw -> done after 3s }
        scene a { script { await egg.state == done; await counter.n > 0 } }
        scene b continues a {}";
    let mut viewer = Viewer::new(scenes);
    assert_eq!(viewer.wait(9.0).press("U U").wait(9.0).counter_value(), 2);
    viewer.0.reload(load_session(scenes));
    assert_eq!((viewer.playhead().0, viewer.counter_value()), (1, 2.into()));
}

#[test]
fn a_frame_that_fails_leaves_the_last_good_one_under_the_message() {
    let mut viewer = Viewer::new(
        "scene a { var i = 0; circle { radius: [10][i] }; script { wait 1s; i = 5; wait 1s; i = 0; wait 1s } }",
    );
    let good = viewer.0.frame().clone();
    let failed = viewer.wait(1.25).wait(0.25).0.frame();
    assert!(failed.items == good.items && !failed.overlay.is_empty());
    assert!(matches!(viewer.0.take_requests()[..], [HostRequest::ReportError(_)]));
    assert!(viewer.0.message().unwrap().contains("main.scene:1"));
    assert_eq!(*viewer.wait(1.0).0.frame(), good);
}

#[test]
fn an_input_that_causes_an_error_is_reported_and_dropped() {
    let mut viewer = Viewer::new(
        "machine m { var k: 0..=1 = 0; event more { key: M; k += 1 } }
         scene a { controls { machine: m } }",
    );
    viewer.press("M").wait(1.0).press("M").wait(1.0);
    assert!(viewer.0.message().unwrap().contains("`k` cannot hold 2"));
    assert_eq!(viewer.inspect()["machines"]["m"]["k"], 1);
    assert_eq!(viewer.wait(60.0).0.message(), None);
}

#[test]
fn the_blank_stage_shows_a_report_until_it_is_clicked() {
    let mut viewer = Viewer(Player::new(PlaybackSession::blank(), Ticks::ZERO));
    viewer.0.show_diagnostics(
        &[crate::base::diagnostic::Diagnostic::error(
            crate::base::diagnostic::DiagnosticCode::Syntax,
            "broken",
        )],
        &Default::default(),
    );
    assert!(viewer.wait(600.0).0.message().unwrap().contains("broken"));
    assert_eq!(viewer.click(0.0, 320.0).0.message(), None);
}

#[test]
fn whatever_a_viewer_has_done_a_reload_of_the_same_file_changes_nothing() {
    const LECTURE: &str = "
    machine egg { states raw, done; raw -> done after 3s; done -> raw after 4s }
    scene a { var v = 0; slider { value: v }; circle c { at: (50 * counter.n, 200) }
      script { pause; try send counter.up; await counter.n == 2; hide c; pause 0s
               await egg.state == done; together { pause; tween v to 1 over 3s } } }
    scene b continues a {}
    scene c continues b { script { try send counter.down; pause; await v < 0.5; wait 1s } }
    scene d { script {} }
    scene e { enter: fade; text { content: \"{egg.state}\" }; script { pause } }";
    let keys = ["Space", "Left", "Right", "PageUp", "PageDown", ",", ".", "U", "U", "D", "Home"];
    for seed in 0..120 {
        let (mut viewer, mut actions) = (Viewer::new(LECTURE), Vec::new());
        viewer.0.overlays.bar = false;
        for iteration in 0..10 + seed % 40 {
            let random = crate::base::hash::combine(seed, iteration) >> 8;
            let (choice, amount) = (random as usize % 18, (random / 18 % 20) as f64);
            actions.push(format!(
                "{} {amount}",
                keys.get(choice).unwrap_or(&["seek", "click", "wait"][choice.clamp(11, 13) - 11])
            ));
            match choice {
                11 => viewer.0.seek(Ticks::from_seconds(amount)),
                12 => _ = viewer.click(10.0 * amount - 100.0, 0.0),
                13.. => _ = viewer.wait(amount / 4.0),
                _ => _ = viewer.0.press_key(keys[choice]),
            }
            assert!(viewer.wait(0.0).sleep_time().is_none_or(|sleep| sleep > 0.0), "{actions:?}");
        }
        let before = (viewer.playhead(), viewer.0.inspect(), viewer.0.message().is_none());
        viewer.0.reload(load_session(LECTURE));
        assert_eq!((viewer.playhead(), viewer.0.inspect(), true), before, "{actions:?}");
    }
}
