//! `--presenter`: the second window beside the audience's.

use super::harness::{Rgb, WindowHarness};
use crate::support::{MAIN, TempProject};

const TALK: &str = r#"
stage { size: (320, 180) }
scene talk {
  var colour = red
  rect { size: 400, fill: colour }
  script {
    note "\textcolor{magenta}{█}"
    pause
    colour = lime
    note "\textcolor{cyan}{█}"
    pause
    colour = blue
    pause
  }
}"#;

const PRESENTER_LEFT: u64 = 320;
/// The middle of the next stop's picture, and a row through the note's first line.
const PREVIEW: (u64, u64) = (PRESENTER_LEFT + 730, 192);
const NOTE_ROW: u64 = 100;

#[track_caller]
fn wait_for_windows(harness: &mut WindowHarness, audience: Rgb, note: Rgb, next: Rgb) {
    harness.wait_for_pixel(160, 60, audience);
    harness.wait_for_pixel(PREVIEW.0, PREVIEW.1, next);
    harness.wait_until("the note is shown", |it| {
        it.read_row(PRESENTER_LEFT, NOTE_ROW, 480).contains(&note)
    });
}

#[test]
fn the_presenter_sees_the_note_the_next_stop_and_a_running_clock() {
    let (project, mut harness) = (TempProject::with_scene(TALK), WindowHarness::new(1280, 540));
    harness.start_player(&project.path(""), &[MAIN, "--presenter"], &[]);
    harness.focus_window();
    let find_presenter =
        |it: &WindowHarness| it.run_xdotool("search --onlyvisible --name Presenter");
    harness.wait_until("the second window is open", |it| !find_presenter(it).is_empty());
    let id = find_presenter(&harness);
    harness.run_xdotool(&format!("windowmove --sync {id} {PRESENTER_LEFT} 0"));
    wait_for_windows(&mut harness, [255, 0, 0], [255, 0, 255], [0, 255, 0]);

    let read_clock = |it: &WindowHarness| it.read_row(PRESENTER_LEFT + 530, 400, 400);
    let clock = read_clock(&harness);
    harness.wait_until("the clock advances", |it| read_clock(it) != clock);

    harness.run_xdotool(&format!("windowfocus --sync {id}"));
    harness.run_xdotool("key space");
    wait_for_windows(&mut harness, [0, 255, 0], [0, 255, 255], [0, 0, 255]);

    project.write(MAIN, TALK.replace("= blue", "= yellow").replace("cyan", "orange"));
    wait_for_windows(&mut harness, [0, 255, 0], [255, 165, 0], [255, 255, 0]);
}
