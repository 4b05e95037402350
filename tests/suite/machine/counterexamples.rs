//! `--counterexample`, which plays a finding of the checker in place of the script.

use serde_json::Value;

use crate::support::{MAIN, TempProject, run_canal_on};

/// `small` breaks after two `up`s, and `stop` then leads to a deadlock.
const COUNTER: &str = "
machine m {
  var n: 0..=3 = 0
  event up { takes: 1s; require n < 2; n += 1 }
  event stop { takes: 1s; require n == 2; n = 3 }
  always small: n < 2
}
scene title {}
scene first { diagram { machine: m }; script { send m.up; wait 9s } }
scene second continues first { script { send m.up } }";

fn inspect_counter(options: &[&str]) -> Value {
    run_canal_on(COUNTER, "inspect", options).expect_json()
}

#[test]
fn a_counterexample_is_chosen_by_name_and_starts_from_the_initial_state() {
    for (options, scene, event_count) in [
        (&["--counterexample"][..], "first", 2.0),
        (&["--counterexample=deadlock"], "first", 3.0),
        (&["--counterexample=small", "--scene", "second"], "second", 2.0),
    ] {
        let state = inspect_counter(options);
        assert_eq!(state["scene"], scene);
        assert_eq!(state["duration"].as_f64(), Some(event_count));
        assert_eq!(state["machines"]["m"]["n"].as_f64(), Some(event_count));
    }
}

#[test]
fn a_failing_event_is_not_played() {
    let source = "machine m { var n: 0..=2 = 0; event up { n += 1 } }; scene s { text { content: \"{m.n}\" } }";
    let state = run_canal_on(source, "inspect", &["--counterexample=m"]).expect_json();
    assert_eq!(state["machines"]["m"]["n"].as_f64(), Some(2.0));
}

#[test]
fn a_movie_plays_the_path_and_three_iterations_of_the_loop() {
    let project = TempProject::with_scene(
        "stage { size: (16, 16) }
         machine m {
           states start, ping, pong, done
           start -> ping on begin; ping -> pong on hit; pong -> ping on back; pong -> done on end
           final state == done
           always ends: ping leads to done
         }
         scene s { rect { size: 40, fill: if m.state == start then #ff0000 else if m.state == ping then #00ff00 else #0000ff } }",
    );
    let render = |output| {
        project.run_canal(&["render", MAIN, "--counterexample", "--fps", "2", "-o", output])
    };
    render("%04d.png").expect_success();
    let frames =
        (0..20).filter_map(|index| image::open(project.path(&format!("{index:04}.png"))).ok());
    let colours = frames.map(|frame| frame.into_rgb8()[(8, 8)].0.iter().position(|&it| it == 255));
    // Each event has one frame, with the state before it. A movie's last frame shows its end instead.
    assert_eq!(Vec::from_iter(colours.flatten()), [0, 1, 2, 1, 2, 1, 1]);
    render("loop.mp4").expect_success();
    assert_eq!(&std::fs::read(project.path("loop.mp4")).unwrap()[4..8], b"ftyp");
}

#[test]
fn a_missing_counterexample_is_a_usage_error() {
    for (source, options, message) in [
        ("scene s {}", &["--counterexample"][..], "has no counterexample"),
        (COUNTER, &["--counterexample=big"], "`deadlock`"),
        (COUNTER, &["--counterexample", "--scene", "title"], "`title` does not mention `m`"),
        (COUNTER, &["--counterexample", "--keys", "up"], "cannot be used with"),
        (
            "machine m { states a, b; a -> b on go }; scene s {}",
            &["--counterexample"],
            "no scene mentions `m`",
        ),
    ] {
        run_canal_on(source, "inspect", options).assert_failure(2, message);
    }
}
