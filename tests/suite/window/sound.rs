//! The window's sound, captured by a virtual device.

use std::process::Command;

use super::{BLUE, RED, WindowHarness};
use crate::support::{MAIN, ProcessOutput, TempProject};
use crate::virtual_device::{configure_device, contains_tone, create_tone, read_output, write_wav};

/// A red stage with a line of 60 s in each language. K plays a sound, and X is always rejected.
const NARRATED: &str = r#"
languages en, de
stage { size: (400, 300), background: #ff0000 }
machine m {
  var on: bool = false
  event knock { key: K, sound: "knock.wav"; on = not on }
  event forbidden { key: X; require on and not on }
}
scene a {
  if m.on { dot {} }
  script { narrate { en "Hello." de "Hallo." } audio { en "en.wav" de "de.wav" } }
}"#;

fn start_player(project: &TempProject, environment: &[(&str, &str)]) -> WindowHarness {
    let mut harness = WindowHarness::new(640, 480);
    harness.start_player(&project.path(""), &[MAIN], environment);
    harness.focus_window();
    harness
}

fn create_narrated_project() -> TempProject {
    let project = TempProject::with_scene(NARRATED);
    write_wav(&project, "en.wav", &create_tone(500.0, 60.0));
    write_wav(&project, "de.wav", &create_tone(800.0, 60.0));
    write_wav(&project, "knock.wav", &create_tone(1200.0, 2.0));
    project
}

#[test]
fn the_device_plays_speech_event_sounds_and_the_bell() {
    let project = create_narrated_project();
    let harness =
        &mut start_player(&project, &[("ALSA_CONFIG_PATH", &configure_device(&project, &[]))]);
    let wait_for_tone = |harness: &mut WindowHarness, frequency: f64| {
        let description = format!("{frequency} Hz has played");
        harness.wait_until(&description, |_| contains_tone(&read_output(&project), frequency));
    };
    wait_for_tone(harness, 500.0);
    harness.run_xdotool("key l");
    wait_for_tone(harness, 800.0);
    harness.run_xdotool("key m");
    harness.wait_until("it is muted", |_| read_output(&project).ends_with(&[0.0; 24_000]));
    harness.run_xdotool("key space m");
    // The bell lasts 0.25 s, so on a loaded machine an underrun can skip most of one.
    harness.wait_until("the bell has played", |harness| {
        harness.run_xdotool("key x sleep 0.5");
        contains_tone(&read_output(&project), 330.0)
    });
    harness.run_xdotool("key k");
    wait_for_tone(harness, 1200.0);
    assert!(!harness.read_stderr().contains('\x07'));
}

#[test]
fn without_a_device_it_plays_silently_and_prints_no_driver_message() {
    let project = create_narrated_project();
    project.write("alsa.conf", "pcm.!default { type hw card 31 }");
    let config_path = project.path("alsa.conf").display().to_string();
    let harness = &mut start_player(&project, &[("ALSA_CONFIG_PATH", &config_path)]);
    harness.wait_for_pixel(5, 150, RED);
    harness.run_xdotool("key x");
    harness.wait_until("the bell has rung", |harness| harness.read_stderr().contains('\x07'));
    assert!(!harness.read_stderr().contains("ALSA"), "{}", harness.read_stderr());
}

#[test]
fn a_missing_engine_is_reported_and_playback_continues_with_estimates() {
    let project = TempProject::with_scene(
        r#"stage { size: (400, 300), voice: "espeak-ng:en" }
        scene a { var fill = #ff0000; rect { size: (400, 300), fill: fill }
          script { narrate "Hello."; fill = #0000ff; wait 1s } }"#,
    );
    let directory = project.path("").display().to_string();
    let harness =
        &mut start_player(&project, &[("PATH", &directory), ("XDG_CACHE_HOME", &directory)]);
    harness.wait_until("it is reported", |harness| harness.read_stderr().contains("estimated"));
    assert!(harness.read_stderr().contains("install espeak-ng"), "{}", harness.read_stderr());
    harness.wait_for_pixel(5, 150, BLUE);
}

#[test]
fn only_the_player_links_to_alsa() {
    let needs_alsa = |program| {
        let output = ProcessOutput::capture(Command::new("readelf").args(["-d", program]));
        output.expect_success().contains("libasound")
    };
    assert!(needs_alsa(env!("CARGO_BIN_EXE_canal-play")));
    assert!(!needs_alsa(env!("CARGO_BIN_EXE_canal")));
}
