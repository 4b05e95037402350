//! Keyboard layouts and presentation backends.

use super::*;

#[test]
fn unbound_non_latin_letters_fall_back_to_the_physical_key() {
    let scene = COUNTER.replace("key: F10", "key: Ф");
    let (mut harness, project) = (WindowHarness::new(1280, 720), TempProject::with_scene(&scene));
    harness.set_keyboard_layout("ru");
    harness.start_player(&project.path(""), &[MAIN], &[]);
    harness.wait_for_pixel(300, 100, RED);
    harness.focus_window();
    // These keycodes are A and B on a US layout, and Ф and И on a Russian one.
    harness.run_xdotool("key 38 sleep 0.1 key 56");
    harness.wait_for_pixel(300, 100, [254, 0, 255]);
}

#[test]
fn a_translucent_background_is_composited_over_white() {
    let scene = "stage { size: (400, 300), background: #0000ff33 }\nscene a {}";
    for backend in ["softbuffer", "pixels"] {
        let (mut harness, _project) = open_window(scene, &["--backend", backend], &[]);
        harness.wait_for_pixel(200, 100, [204, 204, 255]);
    }
}
