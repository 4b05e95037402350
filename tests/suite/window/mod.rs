//! End-to-end tests of `canal-play` that assert on screen pixels.

mod counterexample;
mod devices;
mod harness;
mod lock;
mod presenter;
mod reload;
mod sound;

use std::time::Duration;

use self::harness::{Rgb, WindowHarness};
use crate::support::{MAIN, ProcessOutput, TempProject};

const RED: Rgb = [255, 0, 0];
const GREEN: Rgb = [0, 255, 0];
const BLUE: Rgb = [0, 0, 255];
const WHITE: Rgb = [255; 3];

/// A square whose colour counts the presses of F10 and the clicks on it. B makes it blue.
const COUNTER: &str = "
stage { size: (400, 300) }
machine m {
  var n: 0..=9 = 0
  var b: bool = false
  event more { key: F10, takes: 10ms; require n < 9; n += 1 }
  event mark { key: B, takes: 10ms; b = true }
}
scene a {
  rect { at: (100, 50), size: (40, 40), click: m.more, fill: rgb(255 - m.n, 0, if m.b then 255 else 0) }
}";

fn open_window(
    scene: &str,
    options: &[&str],
    environment: &[(&str, &str)],
) -> (WindowHarness, TempProject) {
    let (mut harness, project) = (WindowHarness::new(1280, 720), TempProject::with_scene(scene));
    harness.start_player(&project.path(""), &[&[MAIN], options].concat(), environment);
    (harness, project)
}

#[test]
fn repeated_keys_and_keys_held_before_the_focus_fire_nothing() {
    let (mut harness, _project) = open_window(COUNTER, &[], &[]);
    harness.wait_for_pixel(300, 100, RED);
    // The X server starts to repeat a key after 0.66 s.
    harness.run_xdotool("keydown F10");
    harness.focus_window();
    harness.run_xdotool("sleep 1.2 keyup F10 keydown F10 sleep 1.2 keyup F10 key ctrl+F10 key b");
    harness.wait_until("the last key has come", |harness| harness.read_pixel(300, 100)[2] == 255);
    assert_eq!(harness.read_pixel(300, 100), [254, 0, 255]);
}

#[test]
fn rendering_and_hit_testing_follow_the_scale_factor() {
    for (factor, right, y) in [("1.25", 400, 125), ("2", 640, 200)] {
        let (mut harness, _project) =
            open_window(COUNTER, &[], &[("WINIT_X11_SCALE_FACTOR", factor)]);
        harness.wait_for_pixel(right - 1, y, RED);
        assert_eq!(harness.read_pixel(right, y), WHITE);
        harness.run_xdotool(&format!(
            "mousemove {} {y} click 1 mousemove {} {y} click 1",
            right + 3,
            right - 3
        ));
        harness.wait_for_pixel(right - 1, y, [254, 0, 0]);
    }
}

#[test]
fn window_handles_resize_and_unmap_and_escape_quits() {
    for backend in ["pixels", "softbuffer"] {
        let (mut harness, _project) = open_window(COUNTER, &["--backend", backend], &[]);
        let id = harness.focus_window();
        assert!(harness.run_xdotool(&format!("getwindowname {id}")).starts_with(MAIN));
        harness.run_xdotool(&format!(
            "windowsize --sync {id} 1 1 key h key h sleep 0.2 windowunmap --sync {id}"
        ));
        harness.run_xdotool(&format!("windowsize {id} 800 600 windowmap --sync {id}"));
        harness.wait_for_pixel(600, 200, RED);
        harness.focus_window();
        harness.run_xdotool("key Escape");
        harness.wait_until("the exit code is 0", |harness| harness.exit_code() == Some(0));
    }
}

#[test]
fn input_is_handled_when_presenting_is_slower_than_rendering() {
    let scene = "stage { size: (2560, 1440) }
        scene s { rect { at: (-1280, 720), size: 99, fill: red }; dot { at: (sin(time), 0) } }";
    let (mut harness, project) = (WindowHarness::new(2560, 1440), TempProject::with_scene(scene));
    // Without threads, Mesa's software driver takes long over every frame.
    harness.start_player(
        &project.path(""),
        &[MAIN, "--backend", "pixels"],
        &[("LP_NUM_THREADS", "0")],
    );
    harness.wait_for_pixel(9, 9, RED);
    harness.focus_window();
    harness.run_xdotool("sleep 1 key Escape");
    harness.wait_until("the exit code is 0", |harness| harness.exit_code() == Some(0));
}

#[test]
fn missing_adapter_falls_back_to_softbuffer() {
    let (mut harness, _project) =
        open_window(COUNTER, &["--backend", "pixels"], &[("WGPU_BACKEND", "metal")]);
    harness.wait_for_pixel(300, 100, RED);
    assert!(harness.read_stderr().contains("softbuffer stands in"));
}

#[test]
fn missing_display_error_suggests_render() {
    let project = TempProject::with_scene(COUNTER);
    let play = |file| {
        let mut command = project.command(env!("CARGO_BIN_EXE_canal-play"), &[file]);
        ProcessOutput::capture(command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY"))
    };
    play(MAIN).assert_failure(1, "canal render");
    play("other.scene").assert_failure(1, "there is no file `other.scene`");
}

#[test]
fn options_select_scene_time_and_language() {
    let scenes = "languages en, de
        scene a { duration: 9s }
        scene b { rect { size: (99, 99), fill: rgb(20 * time, 0, 0) }; duration: 9s
                  text { content: { en \"\" de \"I\" }, font_size: 300, at: (300, 0), fill: #00f } }";
    let (mut harness, _project) =
        open_window(scenes, &["--scene", "b", "--at", "5s", "--lang", "de", "--paused"], &[]);
    harness.wait_for_pixel(940, 360, BLUE);
    assert_eq!(harness.read_pixel(640, 360), [100, 0, 0]);
    harness.focus_window();
    harness.run_xdotool("key Right");
    harness.wait_for_pixel(640, 360, [140, 0, 0]);
    for option in ["--scene", "--lang"] {
        let (mut harness, _project) = open_window(scenes, &[option, "zz"], &[]);
        harness.wait_until("the exit code is 2", |harness| harness.exit_code() == Some(2));
    }
}

#[test]
fn idle_window_uses_no_cpu() {
    let (mut harness, _project) = open_window(COUNTER, &[], &[]);
    harness.wait_for_pixel(300, 100, RED);
    harness.wait_until("two seconds pass without work", |harness| {
        let before = harness.cpu_time();
        std::thread::sleep(Duration::from_secs(2));
        harness.cpu_time() == before
    });
}

#[test]
fn dragging_turns_a_space_with_orbit() {
    let scene = "stage { size: (400, 300) }
        scene a { space { orbit: true, pitch: 0deg, yaw: 45deg, unit: 100 / sqrt(1.5)
          dot { at: (1, 0, 0), radius: 20, fill: red } } }";
    let (mut harness, _project) = open_window(scene, &[], &[]);
    harness.wait_for_pixel(200, 150, RED);
    // A drag of 118 pixels is a quarter turn.
    harness.run_xdotool("mousemove 100 60 mousedown 1 mousemove 150 60 mousemove 218 60 mouseup 1");
    harness.wait_for_pixel(300, 150, RED);
    assert_eq!(harness.read_pixel(200, 150), WHITE);
}
