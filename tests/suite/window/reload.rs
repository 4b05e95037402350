//! Live reload, for each way of saving a file.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::symlink;
use std::thread::sleep;
use std::time::{Duration, SystemTime};

use super::harness::{Rgb, WindowHarness};
use super::{BLUE, GREEN, RED, WHITE, open_window};
use crate::support::{MAIN, TempProject};

/// Gives an unexpected reload time to occur. Later assertions do not depend on its length.
const SETTLE_DELAY: Duration = Duration::from_millis(700);

fn filled_rect_scene([red, green, blue]: Rgb) -> String {
    format!("scene a {{ rect {{ size: (99, 99), fill: rgb({red}, {green}, {blue}) }} }}\n")
}

#[track_caller]
fn wait_for_centre_colour(harness: &mut WindowHarness, colour: Rgb) {
    harness.wait_for_pixel(640, 360, colour);
}

#[track_caller]
fn wait_for_error(harness: &mut WindowHarness, message: &str) {
    harness.wait_until(message, |harness| harness.read_stderr().contains(message));
    harness.wait_until("the message shows", |harness| {
        harness.read_pixel(600, 16)[0] > harness.read_pixel(600, 16)[2]
    });
}

fn count_reloads(harness: &WindowHarness) -> usize {
    harness.read_stderr().matches("reloaded").count()
}

/// A graphics driver may write to the terminal too, but not about the scene.
fn count_errors(harness: &WindowHarness) -> usize {
    harness.read_stderr().matches("main.scene:").count()
}

fn replace_atomically(project: &TempProject, name: &str, text: String) {
    project.write("temp", text);
    fs::rename(project.path("temp"), project.path(name)).unwrap();
}

#[test]
fn each_atomic_save_of_main_or_import_reloads_once() {
    let main = |red: u8| {
        format!(
            "use \"parts/g.scene\"\nscene a {{ rect {{ size: (99, 99), fill: rgb({red}, g, 0) }} }}"
        )
    };
    let (mut harness, project) = open_window(&main(0), &[], &[]);
    wait_for_error(&mut harness, "there is no file");
    project.write("parts/g.scene", "let g = 0");
    harness.wait_for_pixel(640, 16, WHITE);
    for save in 1..=10 {
        replace_atomically(&project, MAIN, main(save));
        wait_for_centre_colour(&mut harness, [save, save - 1, 0]);
        replace_atomically(&project, "parts/g.scene", format!("let g = {save}"));
        wait_for_centre_colour(&mut harness, [save, save, 0]);
    }
    assert_eq!(count_reloads(&harness), 21);
}

#[test]
fn reads_touches_and_partial_writes_do_not_reload() {
    let (mut harness, project) = open_window(&filled_rect_scene(RED), &[], &[]);
    wait_for_centre_colour(&mut harness, RED);
    project.write(MAIN, project.read(MAIN));
    File::open(project.path(MAIN)).unwrap().set_modified(SystemTime::now()).unwrap();
    sleep(SETTLE_DELAY);
    project.write(MAIN, "");
    sleep(SETTLE_DELAY);
    let (text, mut file) = (filled_rect_scene(GREEN), File::create(project.path(MAIN)).unwrap());
    file.write_all(&text.as_bytes()[..20]).unwrap();
    sleep(SETTLE_DELAY);
    assert_eq!([harness.read_pixel(640, 360), harness.read_pixel(640, 16)], [RED, WHITE]);
    file.write_all(&text.as_bytes()[20..]).unwrap();
    drop(file);
    wait_for_centre_colour(&mut harness, GREEN);
    assert_eq!((count_reloads(&harness), count_errors(&harness)), (1, 0));
}

#[test]
fn symlinks_and_recreated_files_are_watched() {
    let (mut harness, project) = (WindowHarness::new(1280, 720), TempProject::new());
    project.write("talks/one.scene", filled_rect_scene(RED));
    symlink("talks/one.scene", project.path("today.scene")).unwrap();
    harness.start_player(&project.path(""), &["./today.scene"], &[]);
    wait_for_centre_colour(&mut harness, RED);
    replace_atomically(&project, "talks/one.scene", filled_rect_scene(GREEN));
    wait_for_centre_colour(&mut harness, GREEN);
    fs::remove_dir_all(project.path("talks")).unwrap();
    wait_for_error(&mut harness, "there is no file");
    assert_eq!(harness.read_pixel(640, 360), GREEN);
    project.write("talks/one.scene", filled_rect_scene(BLUE));
    wait_for_centre_colour(&mut harness, BLUE);
    project.write("other/two.scene", filled_rect_scene(RED));
    fs::remove_file(project.path("today.scene")).unwrap();
    symlink("other/two.scene", project.path("today.scene")).unwrap();
    wait_for_centre_colour(&mut harness, RED);
}

#[test]
fn an_image_that_is_first_read_while_playing_is_watched_even_while_it_is_missing() {
    let svg = |colour: &str| {
        format!(
            "<svg xmlns='http://www.w3.org/2000/svg' width='99' height='99'><rect width='99' height='99' fill='{colour}'/></svg>"
        )
    };
    let (mut harness, project) =
        open_window("scene a { if time > 1.5 { image { file: \"art/a.svg\" } } }", &[], &[]);
    wait_for_error(&mut harness, "there is no file");
    project.write("art/a.svg", svg("#f00"));
    wait_for_centre_colour(&mut harness, RED);
    project.write("art/a.svg", svg("#00f"));
    wait_for_centre_colour(&mut harness, BLUE);
}

#[test]
fn infinite_script_keeps_the_window_responsive_and_a_save_cancels_it() {
    let (mut harness, project) = open_window(&filled_rect_scene(RED), &[], &[]);
    wait_for_centre_colour(&mut harness, RED);
    harness.focus_window();
    let before = harness.cpu_time();
    project.write(MAIN, "scene a { var x = 0; script { while true { x += 1 } } }");
    harness.wait_until("the infinite loop is running", |harness| harness.cpu_time() > before + 30);
    harness.run_xdotool("key h");
    harness.wait_until("the help shows", |harness| harness.read_pixel(5, 5) != WHITE);
    harness.run_xdotool("key h");
    project.write(MAIN, filled_rect_scene(GREEN));
    wait_for_centre_colour(&mut harness, GREEN);
    assert_eq!((count_reloads(&harness), count_errors(&harness)), (1, 0));
}

/// Scenes that show a red square until G starts an infinite loop in a frame or a script.
const INFINITE_LOOPS: [&str; 2] = [
    "fn f(go) { while go { }; return 99 }
     scene a { rect { size: f(m.go), fill: red } }",
    "scene a { rect { size: 99, fill: red }; script { await m.go; while m.fast { } } }",
];

#[test]
fn infinite_frame_or_input_is_cancelled_by_save_or_escape() {
    let machine = "\nmachine m { var go: bool = false; var fast: bool = false
        event walk { go = true }; event run { key: G; go = true; fast = true } }";
    for (infinite_loop, saves) in
        INFINITE_LOOPS.into_iter().flat_map(|text| [(text, true), (text, false)])
    {
        let (mut harness, project) =
            open_window(&[infinite_loop, machine].concat(), &["--paused"], &[]);
        wait_for_centre_colour(&mut harness, RED);
        let (id, before) = (harness.focus_window(), harness.cpu_time());
        harness.run_xdotool("key g");
        harness
            .wait_until("the infinite loop is running", |harness| harness.cpu_time() > before + 50);
        harness.run_xdotool(&format!("windowunmap --sync {id} windowmap --sync {id}"));
        wait_for_centre_colour(&mut harness, RED);
        if saves {
            project.write(MAIN, filled_rect_scene(GREEN));
            wait_for_centre_colour(&mut harness, GREEN);
        } else {
            harness.focus_window();
            harness.run_xdotool("key Escape");
            harness.wait_until("the exit code is 0", |harness| harness.exit_code() == Some(0));
        }
        assert!(!harness.read_stderr().contains("limit on work"), "it waited for the limit");
    }
}

#[test]
fn failed_reload_keeps_the_last_frame() {
    let (mut harness, project) = open_window(&filled_rect_scene(RED), &[], &[]);
    wait_for_centre_colour(&mut harness, RED);
    project.write(MAIN, "scene a { var i = 3; circle { radius: [1][i] } }");
    wait_for_error(&mut harness, "main.scene:1");
    assert_eq!((harness.read_pixel(640, 360), count_reloads(&harness)), (RED, 0));
}

#[test]
fn first_frame_precedes_verification() {
    let machine = |cells: u32, rule: &str| {
        format!(
            "machine m {{ var bits: [0..2; {cells}] = [0 for i in 0..{cells}]
               event flip(i: 0..{cells}) {{ bits[i] = 1 - bits[i] }}
               always small: {rule} }}\n"
        )
    };
    let (mut harness, project) =
        open_window(&(filled_rect_scene(RED) + &machine(25, "sum(bits) < 25")), &[], &[]);
    wait_for_centre_colour(&mut harness, RED);
    assert_eq!(count_errors(&harness), 0);
    project.write(MAIN, filled_rect_scene(GREEN) + &machine(3, "sum(bits) < 3"));
    wait_for_error(&mut harness, "`small`");
    harness.wait_for_pixel(640, 408, GREEN);
}

#[test]
fn old_versions_are_freed() {
    // Each version holds 24 MB, so keeping them would take a gigabyte.
    let version =
        |red| filled_rect_scene([red, 0, 0]).replacen('{', "{ var xs = steps_of(0, 1e6, 1);", 1);
    let (mut harness, project) = open_window(&version(255), &[], &[]);
    wait_for_centre_colour(&mut harness, RED);
    let before = harness.memory_mib();
    for red in 1..=40 {
        replace_atomically(&project, MAIN, version(red));
        wait_for_centre_colour(&mut harness, [red, 0, 0]);
    }
    harness.wait_until("memory is back to what it was", |harness| {
        harness.memory_mib() < before + 400.0
    });
}

#[test]
fn a_save_shows_the_layout_warnings_that_are_not_allowed() {
    let (mut harness, project) = open_window(&filled_rect_scene(RED), &[], &[]);
    wait_for_centre_colour(&mut harness, RED);
    let source = "scene a {\n// canal: allow(off-stage)\ndot { at: (900, 0) }\n\
        text { content: \"Faint\", fill: yellow } }";
    project.write(MAIN, source);
    wait_for_error(&mut harness, "warning[low-contrast]");
    assert_eq!(count_errors(&harness), 1);
}
