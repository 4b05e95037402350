//! A turning grid of 30 photos of 24 megapixels: rendering, playing and saving.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::thread::sleep;
use std::time::{Duration, Instant};

use canal::internals::{
    CancelToken, CpuRenderer, DiskFiles, FrameOptions, Presentation, SceneTreeCache, Selection,
    Ticks, create_executor,
};
use image::codecs::jpeg::JpegEncoder;
use image::{Rgb, RgbImage};
use tempfile::TempDir;

use crate::harness::WindowHarness;
use crate::measure::{
    compute_median, create_canal_command, measure_command, print_header, print_row,
};
use crate::window::count_frames;

const FILE: &str = "main.scene";

pub fn run(case: &str) {
    type Case = fn(&Path);
    let cases: [(&str, Case); 3] =
        [("render", measure_render), ("frames", measure_frames), ("window", measure_window)];
    let directory = TempDir::new().unwrap();
    let file_size = write_photos(directory.path());
    println!("\nEach JPEG has {:.1} MB.", file_size as f64 / 1e6);
    print_header(&["Measure", "Result"]);
    for (_, measure) in cases.into_iter().filter(|(name, _)| name.contains(case)) {
        write_scene(directory.path(), 0);
        measure(directory.path());
    }
}

/// Writes gradients with sensor-like noise, and returns the size of one file. The files differ in
/// a comment, so each is decoded separately.
fn write_photos(directory: &Path) -> usize {
    let image = RgbImage::from_fn(6000, 4000, |x, y| {
        let seed = (y * 6000 + x).wrapping_mul(0x9e37_79b9);
        let noise = (seed ^ seed >> 15).wrapping_mul(0x85eb_ca6b) >> 28;
        Rgb([x / 30, y / 20, (x + y) / 10 % 200].map(|channel| (channel + noise) as u8))
    });
    let mut jpeg = Vec::new();
    JpegEncoder::new_with_quality(&mut jpeg, 88).encode_image(&image).unwrap();
    for index in 0..30 {
        let file = [&jpeg[..2], &[0xff, 0xfe, 0, 3, index], &jpeg[2..]].concat();
        fs::write(directory.join(format!("p{index}.jpg")), file).unwrap();
    }
    jpeg.len()
}

/// Returns the background colour, which identifies `revision`.
fn write_scene(directory: &Path, revision: u8) -> [u8; 3] {
    let text = format!(
        "stage {{ background: rgb(250, 250, {revision}) }}
scene wall {{
  duration: 600s
  grid {{ columns: 6, rotate: time * 5deg
    for i in 0..30 {{ image {{ file: \"p{{i}}.jpg\", size: 180 }} }}
  }}
}}"
    );
    fs::write(directory.join(FILE), text).unwrap();
    [250, 250, revision]
}

fn measure_render(directory: &Path) {
    for (title, options) in [
        ("A PNG at 1080p (target 1 GB)", &["-o", "wall.png"][..]),
        ("3 s of MP4 at 1080p (the same target)", &["-o", "wall.mp4", "--to", "3s"]),
    ] {
        let mut command = create_canal_command();
        command.current_dir(directory).args(["render", FILE, "--size", "1920x1080"]).args(options);
        print_row(&[&title, &measure_command(&mut command)]);
    }
}

fn measure_frames(directory: &Path) {
    let files = Arc::new(DiskFiles::open(&directory.join(FILE), None).unwrap());
    let loaded = Presentation::load(files, FILE, &Selection::default(), &CancelToken::default());
    let (presentation, tree_cache) = (loaded.presentation.unwrap(), &mut SceneTreeCache::default());
    let mut renderer = CpuRenderer::with_executor(1920, 1080, create_executor());
    let frame_times = (0..300).map(|index| {
        let start = Instant::now();
        let playhead = presentation.playhead_at(Ticks::from_seconds(f64::from(index) / 60.0));
        let frame = presentation.build_frame(tree_cache, playhead, FrameOptions::default());
        renderer.draw(&frame.unwrap().list);
        start.elapsed().as_secs_f64() * 1e3
    });
    let median = format!("{:.1} ms", compute_median(frame_times));
    print_row(&[&"Building and painting a frame at 1080p, median (target 16.7 ms)", &median]);
}

fn measure_window(directory: &Path) {
    let mut window = WindowHarness::new(1920, 1080);
    let wait_for_background = |window: &mut WindowHarness, colour| {
        window.wait_until("the background shows", |window| {
            // The turning grid covers some of this row.
            window.read_row(330, 200, 1200).contains(&colour)
        });
    };
    window.start_player(directory, &[FILE], &[]);
    wait_for_background(&mut window, write_scene(directory, 0));
    sleep(Duration::from_secs(2));
    print_row(&[&"The window (target 60 frames a second)", &count_frames(&window, 700, 360)]);
    let (mut save_times, mut memory_sizes) = (Vec::new(), Vec::new());
    for revision in 1..=110 {
        let start = Instant::now();
        wait_for_background(&mut window, write_scene(directory, revision));
        save_times.push(start.elapsed().as_secs_f64() * 1e3);
        sleep(Duration::from_millis(200));
        if revision % 50 == 10 {
            memory_sizes.push(format!("{:.0} MiB", window.memory_mib()));
        }
    }
    let worst = save_times.iter().copied().fold(0.0, f64::max);
    let summary = format!("{:.0} ms, {worst:.0} ms", compute_median(save_times.into_iter()));
    print_row(&[&"A save to pixels, median and worst (target 50 ms)", &summary]);
    print_row(&[&"Memory after 10, 60 and 110 saves", &memory_sizes.join(", ")]);
}
