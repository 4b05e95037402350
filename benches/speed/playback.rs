//! From a file to pixels through the library: loading, seeking and playing, with the window's
//! threads to paint.

use std::sync::Arc;
use std::time::Instant;

use canal::internals::CancelToken;
use canal::internals::CpuRenderer;
use canal::internals::DiskFiles;
use canal::internals::SceneTreeCache;
use canal::internals::Ticks;
use canal::internals::create_executor;
use canal::internals::{Files, MemoryFiles};
use canal::internals::{FrameOptions, Presentation, Selection};

use crate::measure::{
    create_canal_command, get_project_path, measure_command, print_header, print_row,
};

const LONG_SCRIPT: &str = "scene long {
  var values = shuffle(0..1000, 1)
  for i, v in values key v {
    rect bar { at: (i * 1.2 - 600, -300), size: (1, v * 0.6), anchor: bottom, fill: steelblue }
  }
  script {
    for n in 0..100000 {
      swap(values[n mod 1000], values[floor(random(n) * 1000)])
      step 0.1s
    }
  }
}";

pub const VARIED: &str = "stage { size: (1920, 1080), background: black }
scene varied {
  duration: 5s
  for i in 0..2000 {
    let position = polar(11 * sqrt(i), i * 2.4 + time * (0.5 + random(i)))
    let size = 8 + 24 * random(i + 0.5) + 2 * sin(time + i)
    let colour = oklch(75%, 0.14, i * 1deg, 0.6)
    if i mod 3 == 0 {
      ellipse { at: position, size: (size, size * 0.6), rotate: time + i, fill: colour, stroke: white }
    } else if i mod 3 == 1 {
      rect { at: position, size: (size, 14), rotate: i - time, fill: colour, stroke: white }
    } else {
      polygon { at: position, points: [polar(size / 2, time + k * 72deg) for k in 0..5], fill: colour, stroke: white }
    }
  }
}";

const TRACE: &str = "stage { size: (1920, 1080), theme: dark }
scene epicycles {
  duration: 20s
  fn locate_tip(count) = sum([polar(280 / k, k * k * time * 0.1turn) for k in 1..=count])
  for k in 1..=6 {
    let centre = if k == 1 then (0, 0) else locate_tip(k - 1)
    circle { at: centre, radius: 280 / k, stroke: theme.muted }
    line { from: centre, to: locate_tip(k) }
  }
  dot pen { at: locate_tip(6) }
  trace { target: pen, duration: 10s, fade: true }
}";

/// Shapes with gradients and shadows. `TURN` stands for their rotation.
const SHADED: &str = "stage { size: (1920, 1080) }
scene shaded {
  duration: 5s
  for i in 0..500 {
    let position = (900 * sin(i + time * (0.2 + random(i))), 500 * cos(1.7 * i + time * 0.6))
    let size = 30 + 40 * random(i + 0.5)
    let colours = [oklch(85%, 0.12, i * 1deg), oklch(50%, 0.2, i * 1deg + 40deg)]
    if i mod 2 == 0 {
      circle { at: position, radius: size / 2, rotate: TURN, fill: radial_gradient(colours), shadow: true }
    } else {
      rect { at: position, size: size, corner: 8, rotate: TURN, fill: linear_gradient(colours, 45deg), shadow: true }
    }
  }
}";

/// Each is the body of a plot that fills most of the stage, after the declarations of `PLOT_DATA`.
const PLOTS: [(&str, &str); 7] = [
    ("plot: 100,000 points, zooming", "x: -4 - time..4 + time; scatter { points: cloud }"),
    (
        "plot: 100,000 coloured points, moving",
        "scatter { points: if is_after then moved else cloud, fill: colours }",
    ),
    (
        "plot: a line that grows to 100,000 points",
        "polyline { points: walk[0..floor(time * 20000)] }",
    ),
    ("plot: a line of 100,000 points, drawn", "polyline { points: walk, drawn: time / 5 }"),
    (
        "plot: a growing line with auto ranges",
        "x: auto, y: auto; polyline { points: walk[0..floor(time * 20000)] }",
    ),
    (
        "plot: 200 × 200 heat map of a function",
        "heatmap { value: (x, y) => sin(3 * length((x, y)) - 5 * time), resolution: 200 }",
    ),
    (
        "plot: 200 × 200 heat map of rows",
        "heatmap { rows: [[sin(i * j / 900 + time) for j in 0..200] for i in 0..200] }",
    ),
];

const PLOT_DATA: &str = "
let cloud = [(random_normal(i), random_normal(-i)) for i in 1..=100000]
let moved = [(p.y + 1, -p.x) for p in cloud]
let colours = [colormap(viridis, length(p) / 3) for p in cloud]
fn integrate_steps() {
  var points = [(-5, 0)]
  for p in cloud[1..100000] { push(points, points[-1] + (1e-4, p.x / 150)) }
  return points
}
let walk = integrate_steps()";

fn create_plot_scene(body: &str) -> String {
    let script = if body.contains("is_after") { "is_after = true; step 5s" } else { "wait 5s" };
    format!(
        "{PLOT_DATA}
         scene s {{ var is_after = false; plot {{ size: (1100, 620); {body} }}
           script {{ {script} }} }}"
    )
}

pub fn run(case: &str) {
    print_header(&[
        "Scene, at 1080p",
        "Load and first frame",
        "Frame, median",
        "Frame, 95%",
        "Seek, worst",
    ]);
    let mut paths = Vec::from_iter(
        get_project_path("scenes").read_dir().unwrap().map(|entry| entry.unwrap().path()),
    );
    paths.sort();
    paths.push(get_project_path("benches/scenes/turning_surface.scene"));
    for path in paths.iter().filter(|path| path.is_file()) {
        let name = path.file_stem().unwrap().to_string_lossy();
        if name.contains(case) {
            let disk = Arc::new(DiskFiles::open(path, None).unwrap());
            measure_playback(&name, disk.clone(), disk.main_path());
        }
    }
    for (name, text) in [
        ("2,000 shapes that all differ", VARIED),
        ("500 moving shapes with gradients and shadows", &SHADED.replace("TURN", "0deg")),
        ("500 turning shapes with gradients and shadows", &SHADED.replace("TURN", "time + i")),
        ("100,000 steps over 1,000 bars", LONG_SCRIPT),
        ("a ten-second trace", TRACE),
    ] {
        if name.contains(case) {
            measure_playback(name, Arc::new(MemoryFiles::default().with("main", text)), "main");
        }
    }
    for (name, body) in PLOTS.into_iter().filter(|(name, _)| name.contains(case)) {
        let files = MemoryFiles::default().with("main", create_plot_scene(body));
        measure_playback(name, Arc::new(files), "main");
    }
    if "100,000 steps".contains(case) {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, LONG_SCRIPT).unwrap();
        println!(
            "\n`canal inspect` of the 100,000 steps: {}",
            measure_command(create_canal_command().arg("inspect").arg(file.path()))
        );
    }
}

/// Sorted milliseconds, one for each item.
fn measure_each<T>(items: impl Iterator<Item = T>, mut task: impl FnMut(T)) -> Vec<f64> {
    let measure_item = |item| {
        let start = Instant::now();
        task(item);
        start.elapsed().as_secs_f64() * 1e3
    };
    let mut measure_each = Vec::from_iter(items.map(measure_item));
    measure_each.sort_by(f64::total_cmp);
    measure_each
}

fn measure_playback(name: &str, files: Arc<dyn Files>, main: &str) {
    let load = || {
        Presentation::load(files.clone(), main, &Selection::default(), &CancelToken::default())
            .presentation
            .unwrap()
    };
    let draw = |presentation: &Presentation,
                tree_cache: &mut SceneTreeCache,
                renderer: &mut CpuRenderer,
                time| {
        let frame = presentation.build_frame(
            tree_cache,
            presentation.playhead_at(time),
            FrameOptions { captions: true, ..FrameOptions::default() },
        );
        renderer.draw(&frame.unwrap().list);
    };
    let create_renderer = || CpuRenderer::with_executor(1920, 1080, create_executor());
    let load_and_draw =
        |_| draw(&load(), &mut SceneTreeCache::default(), &mut create_renderer(), Ticks::ZERO);
    let loads = measure_each(0..5, load_and_draw);

    let (presentation, tree_cache, renderer) =
        (&load(), &mut SceneTreeCache::default(), &mut create_renderer());
    let duration = presentation.duration().seconds();
    let frames = (0..(duration.min(120.0) * 60.0) as u32).map(|frame| f64::from(frame) / 60.0);
    let mut draw_at =
        |seconds| draw(presentation, tree_cache, renderer, Ticks::from_seconds(seconds));
    let frames = measure_each(frames.chain([duration]), &mut draw_at);
    // The golden ratio scatters the seeks over the whole length.
    let seeks = measure_each(
        (1..=100).map(|n| (f64::from(n) * 0.618_034).fract() * duration),
        &mut draw_at,
    );
    let format_percentile = |measure_each: &[f64], percentile: usize| {
        format!("{:.1} ms", measure_each[(measure_each.len() - 1) * percentile / 100])
    };
    print_row(&[
        &name,
        &format_percentile(&loads, 50),
        &format_percentile(&frames, 50),
        &format_percentile(&frames, 95),
        &format_percentile(&seeks, 100),
    ]);
}
