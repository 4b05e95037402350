//! The real window on an X server in memory, timed by what reaches its screen.

use std::fs;
use std::thread::sleep;
use std::time::{Duration, Instant};

use tempfile::TempDir;

use crate::harness::{Rgb, WindowHarness};
use crate::measure::{
    get_benchmark_path, get_gallery_path, get_project_path, print_header, print_row,
};
use crate::playback::VARIED;

const FILE: &str = "main.scene";
const RUNS: u32 = 21;

pub fn run(case: &str) {
    type Case = fn(&mut Bench) -> String;
    let cases: [(&str, &str, Case); _] = [
        ("save", "`lock.scene` saved to pixels, median and worst (target 50 ms)", measure_saves),
        (
            "particles",
            "A colour saved in a minute of 5,000 particles (the same target)",
            measure_particle_saves,
        ),
        (
            "start",
            "Process start to first picture, median and worst (target 300 ms)",
            measure_starts,
        ),
        ("swarm", "`swarm.scene` at 1080p (target 60 frames a second)", measure_swarm),
        ("shapes", "2,000 shapes that all differ, at 1080p (the same target)", measure_shapes),
        (
            "surface",
            "A turning surface of 20,000 triangles and a plane (the same target)",
            measure_surface,
        ),
        ("idle", "Processor time in 5 s of a still picture", measure_idle_time),
        ("memory", "Memory after 100, 1,000 and 3,000 reloads", measure_memory),
    ];
    print_header(&["Measure", "Default back end", "`--backend pixels`"]);
    for (_, title, measure) in cases.into_iter().filter(|(name, ..)| name.contains(case)) {
        let [default, pixels] = [&[][..], &["--backend", "pixels"]].map(|options| {
            let (window, directory) = (WindowHarness::new(1920, 1080), TempDir::new().unwrap());
            let lock = fs::read_to_string(get_gallery_path("lock")).unwrap();
            let mut bench = Bench { window, directory, options, lock };
            let result = measure(&mut bench);
            bench.window.focus_window();
            bench.window.run_xdotool("key Escape");
            bench.window.wait_until("it has ended", |window| window.exit_code() == Some(0));
            result
        });
        print_row(&[&title, &default, &pixels]);
    }
}

struct Bench {
    window: WindowHarness,
    directory: TempDir,
    options: &'static [&'static str],
    lock: String,
}

impl Bench {
    fn write(&self, text: &str) {
        fs::write(self.directory.path().join(FILE), text).unwrap();
    }

    fn play(&mut self, options: &[&str]) {
        self.window.start_player(
            self.directory.path(),
            &[&[FILE], self.options, options].concat(),
            &[],
        );
    }

    /// Saves the lock with a marker whose colour is derived from `number`, calls `after_write`, and
    /// waits for the marker.
    fn measure_save(&mut self, number: u32, after_write: impl FnOnce(&mut Self)) -> Duration {
        const COMPONENT: &str = "component Canal() {";
        let colour @ [red, green, blue]: Rgb = [200, (number >> 8) as u8 + 200, number as u8];
        let marker = format!(
            "rect {{ at: (0, 310), size: 40, layer: 9, fill: rgb({red}, {green}, {blue}) }}"
        );
        let text = self.lock.replace(COMPONENT, &format!("{COMPONENT}\n  {marker}"));
        let start = Instant::now();
        self.write(&text);
        after_write(self);
        // Clear of the stage's edge, which flashes when an event is refused.
        self.window.wait_for_pixel(640, 50, colour);
        start.elapsed()
    }
}

fn format_summary(times: impl Iterator<Item = Duration>) -> String {
    let mut times = Vec::from_iter(times.map(|time| time.as_secs_f64() * 1e3));
    times.sort_by(f64::total_cmp);
    format!("{:.0} ms, {:.0} ms", times[times.len() / 2], times[times.len() - 1])
}

fn measure_saves(bench: &mut Bench) -> String {
    bench.measure_save(0, |bench| bench.play(&[]));
    format_summary((1..=RUNS).map(|number| {
        sleep(Duration::from_millis(500));
        bench.measure_save(number, |_| {})
    }))
}

fn measure_particle_saves(bench: &mut Bench) -> String {
    let source = fs::read_to_string(get_project_path("benches/scripts/particles.scene")).unwrap();
    let mut times = (0..=RUNS as u8).map(|number| {
        sleep(Duration::from_millis(500));
        let colour = format!("rgb(0, 128, {number})");
        let marker = format!("  rect {{ size: 100, fill: {colour} }}\n  script");
        let start = Instant::now();
        bench.write(&source.replace("teal", &colour).replace("  script", &marker));
        if number == 0 {
            bench.play(&[]);
        }
        bench.window.wait_for_pixel(960, 540, [0, 128, number]);
        start.elapsed()
    });
    times.next();
    format_summary(times)
}

fn measure_starts(bench: &mut Bench) -> String {
    format_summary((0..RUNS).map(|number| {
        bench.window.stop_player();
        bench.measure_save(number, |bench| bench.play(&[]))
    }))
}

fn measure_swarm(bench: &mut Bench) -> String {
    measure_frame_rate(bench, &fs::read_to_string(get_gallery_path("swarm")).unwrap())
}

fn measure_shapes(bench: &mut Bench) -> String {
    measure_frame_rate(bench, VARIED)
}

fn measure_surface(bench: &mut Bench) -> String {
    let scene = fs::read_to_string(get_benchmark_path("turning_surface")).unwrap();
    measure_frame_rate(bench, &scene.replace("duration: 5s", "duration: 60s"))
}

fn measure_frame_rate(bench: &mut Bench, scene: &str) -> String {
    bench.write(scene);
    bench.play(&[]);
    bench.window.wait_until("the picture shows", |window| window.read_pixel(960, 540) != [0; 3]);
    sleep(Duration::from_secs(2));
    count_frames(&bench.window, 1000, 540)
}

/// Counts how often the 400 pixels of the screen to the right of (`x`, `y`) change.
pub fn count_frames(window: &WindowHarness, x: u64, y: u64) -> String {
    const SECONDS: u64 = 5;
    let (start, cpu, mut last, mut frames) = (Instant::now(), window.cpu_time(), Vec::new(), 0);
    while start.elapsed().as_secs() < SECONDS {
        let pixels = window.read_row(x, y, 400);
        frames += u64::from(pixels != last);
        last = pixels;
        sleep(Duration::from_millis(2));
    }
    let cpu_ms_per_frame = (window.cpu_time() - cpu) as f64 * 10.0 / frames as f64;
    format!(
        "{:.1} frames a second, {cpu_ms_per_frame:.1} ms CPU each",
        frames as f64 / SECONDS as f64
    )
}

fn measure_idle_time(bench: &mut Bench) -> String {
    bench.measure_save(0, |bench| bench.play(&["--scene", "free_play"]));
    sleep(Duration::from_secs(2));
    let before = bench.window.cpu_time();
    sleep(Duration::from_secs(5));
    format!("{} ms", (bench.window.cpu_time() - before) * 10)
}

fn measure_memory(bench: &mut Bench) -> String {
    bench.measure_save(0, |bench| bench.play(&[]));
    let sizes = [1..=100, 101..=1_000, 1_001..=3_000].map(|numbers| {
        for number in numbers {
            bench.measure_save(number, |_| {});
        }
        sleep(Duration::from_secs(2));
        format!("{:.1} MiB", bench.window.memory_mib())
    });
    sizes.join(", ")
}
