//! An hour of play at 60 frames a second, through the player that the window and the page share,
//! on a clock that does not wait.

use std::fs;
use std::sync::Arc;
use std::time::Instant;

use canal::internals::CancelToken;
use canal::internals::CpuRenderer;
use canal::internals::MemoryFiles;
use canal::internals::Ticks;
use canal::internals::allocated_bytes;
use canal::internals::{PlaybackSession, Player, Presentation, Selection};

use crate::measure::{get_gallery_path, print_header, print_row};

const FPS: u32 = 60;
const MINUTES: [u32; 4] = [1, 20, 40, 60];
/// A key is pressed this many seconds after the one before.
const KEY_INTERVAL_SECONDS: u32 = 3;

const STOPWATCH: &str = "scene stopwatch {
  text { content: \"{time:.2} s\", font_size: 60 }
  math { content: `\\sin t = \\val{round(sin(time) * 1000) / 1000}`, at: (0, -99) }
}";

pub fn run(case: &str) {
    let read_gallery_scene = |name| fs::read_to_string(get_gallery_path(name)).unwrap();
    let cases = [
        ("Timers and motions", read_gallery_scene("junction"), "two_lights", ""),
        ("A new text in each frame", STOPWATCH.into(), "stopwatch", ""),
        (
            "The lock, with a key every 3 s",
            read_gallery_scene("lock"),
            "free_play",
            "F2 F1 F9 F3 F4 F6 F5 F7",
        ),
    ];
    print_header(&[
        "Scene",
        "Heap after 1 min",
        "20 min",
        "40 min",
        "60 min",
        "Slowest frame at the end",
    ]);
    for (name, text, scene, keys) in cases.iter().filter(|(name, ..)| name.contains(case)) {
        let (heaps, slowest) = measure_playback(text, scene, keys);
        let [first, second, third, last] = heaps.map(|mib| format!("{mib:.1} MiB"));
        print_row(&[name, &first, &second, &third, &last, &format!("{:.1} ms", slowest * 1e3)]);
    }
}

/// The most MiB held up to each of [`MINUTES`], and the longest frame of the last minute.
fn measure_playback(text: &str, scene: &str, keys: &str) -> ([f64; 4], f64) {
    let baseline_bytes = allocated_bytes();
    let files = Arc::new(
        MemoryFiles::default()
            .with("main", text)
            .with("parts/lecture.scene", include_str!("../../scenes/parts/lecture.scene")),
    );
    let selection = Selection { scene: Some(scene.into()), ..Selection::default() };
    let show = Presentation::load(files, "main", &selection, &CancelToken::default())
        .presentation
        .unwrap();
    let mut player = Player::new(PlaybackSession::new(show), Ticks::ZERO);
    let (mut canvas, mut keys) = (CpuRenderer::new(1280, 720), keys.split_whitespace().cycle());
    let (mut frame, mut peak_bytes, mut slowest) = (0, 0, 0.0);
    let heaps = MINUTES.map(|minutes| {
        while frame < minutes * 60 * FPS {
            let start = Instant::now();
            player.tick(Ticks::from_seconds(f64::from(frame) / f64::from(FPS)));
            if frame % (KEY_INTERVAL_SECONDS * FPS) == 0
                && let Some(key) = keys.next()
            {
                assert!(player.press_key(key));
            }
            canvas.draw(player.frame());
            player.take_requests();
            let slowest_in_minute = if frame % (60 * FPS) == 0 { 0.0 } else { slowest };
            slowest = start.elapsed().as_secs_f64().max(slowest_in_minute);
            peak_bytes = peak_bytes.max(allocated_bytes() - baseline_bytes);
            frame += 1;
        }
        assert_eq!(player.message(), None);
        peak_bytes as f64 / f64::from(1 << 20)
    });
    (heaps, slowest)
}
