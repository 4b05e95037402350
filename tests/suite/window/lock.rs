//! Operates the canal lock scene, then reloads it with an edit, an error and a fix.

use super::harness::{Rgb, WindowHarness};
use super::{GREEN, open_window};
use crate::support::{MAIN, gallery_path};

const SKY: Rgb = [0xa9, 0xd6, 0xf5];
const SURFACE: Rgb = [0x62, 0xb6, 0xe6];
const CABIN: Rgb = [0xc8, 0x37, 0x2d];
const PADDLE: Rgb = [0xf2, 0xb1, 0x34];
const TIMBER: Rgb = [0x4a, 0x2e, 0x18];
/// The y coordinates of the water levels, and the x coordinates of the boat and the gates.
const HIGH: u64 = 320;
const LOW: u64 = 420;
const UPSTREAM: u64 = 210;
const CHAMBER: u64 = 620;
const DOWNSTREAM: u64 = 1080;
const UPPER: u64 = 408;
const LOWER: u64 = 808;
/// The y coordinates of the top of an open paddle and the bottom of a closed one.
const PADDLE_OPEN: u64 = 504;
const PADDLE_CLOSED: u64 = 576;

#[track_caller]
fn wait_for_boat(harness: &mut WindowHarness, x: u64, level: u64, cabin: Rgb) {
    let is_at_position = |harness: &mut WindowHarness| {
        [(x - 86, level - 73), (x + 77, level - 73), (x + 77, level - 46)]
            .into_iter()
            .all(|(x, y)| harness.read_pixel(x, y) == cabin)
    };
    harness.wait_until(&format!("the boat is at ({x}, {level})"), is_at_position);
}

#[track_caller]
fn wait_for_water_level(harness: &mut WindowHarness, level: u64) {
    let is_deep = |[red, _, blue]: Rgb| red < 0x40 && blue > 0xa0;
    harness.wait_until(&format!("the water is at {level}"), |harness| {
        harness.read_pixel(540, level - 2) == SURFACE && is_deep(harness.read_pixel(540, level + 1))
    });
}

fn operate_and_reload_lock(backend: &str) {
    let lock = std::fs::read_to_string(gallery_path("lock")).unwrap();
    // Without a voice, the window needs no speech engine.
    let lock = lock.replace("  voice:", "  // voice:");
    let (mut harness, project) = open_window(&lock, &["--backend", backend, "--paused"], &[]);
    let harness = &mut harness;
    wait_for_boat(harness, UPSTREAM, HIGH, CABIN);
    harness.focus_window();

    let read_scene_rows =
        |harness: &WindowHarness| Vec::from_iter((300..600).map(|y| harness.read_row(40, y, 1200)));
    let before = read_scene_rows(harness);
    harness.run_xdotool("key F6");
    harness.wait_until("the bell has rung", |harness| harness.read_stderr().contains('\x07'));
    harness.wait_until("the reason shows", |harness| {
        harness.read_row(0, 612, 1280).contains(&[0xc6, 0x28, 0x28])
    });
    assert!(read_scene_rows(harness) == before, "a forbidden key has changed the lock");

    harness.run_xdotool("key space F2 F9");
    wait_for_boat(harness, CHAMBER, HIGH, CABIN);
    harness.run_xdotool("key F4 F5");
    wait_for_water_level(harness, LOW);
    wait_for_boat(harness, CHAMBER, LOW, CABIN);
    harness.wait_for_pixel(LOWER, PADDLE_OPEN, PADDLE);
    harness.run_xdotool("key F6 F9");
    wait_for_boat(harness, DOWNSTREAM, LOW, CABIN);
    harness.run_xdotool("key F10 F8 F7 F1");
    wait_for_water_level(harness, HIGH);
    wait_for_boat(harness, CHAMBER, HIGH, CABIN);
    harness.wait_for_pixel(UPPER, PADDLE_OPEN, PADDLE);
    harness.run_xdotool("key F3");
    harness.wait_for_pixel(UPPER, PADDLE_CLOSED, PADDLE);
    assert_eq!([UPPER, LOWER].map(|x| harness.read_pixel(x, 340)), [TIMBER; 2]);

    project.write(MAIN, lock.replace("#c8372d", "#00ff00"));
    wait_for_boat(harness, CHAMBER, HIGH, GREEN);
    project.write(MAIN, lock.replace("fill: #c8372d", "fil: #c8372d"));
    let is_red = |[red, _, blue]: Rgb| red > blue.saturating_add(60);
    harness.wait_until("the message's red border shows", |harness| {
        (12..20).any(|y| is_red(harness.read_pixel(640, y)))
    });
    assert!(harness.read_stderr().contains("did you mean `fill`?"));
    harness.run_xdotool("key F2 F10");
    wait_for_boat(harness, UPSTREAM, HIGH, GREEN);
    project.write(MAIN, &lock);
    wait_for_boat(harness, UPSTREAM, HIGH, CABIN);
    harness.wait_for_pixel(110, 18, SKY);
    assert_eq!(harness.read_stderr().matches('\x07').count(), 1);
    assert!(!harness.read_stderr().contains("stands in"), "{}", harness.read_stderr());
}

#[test]
fn lock_operates_and_reloads_on_pixels() {
    operate_and_reload_lock("pixels");
}

#[test]
fn lock_operates_and_reloads_on_softbuffer() {
    operate_and_reload_lock("softbuffer");
}
