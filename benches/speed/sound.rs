//! The time and memory that narration and music add to a movie, with the speech already cached.

use std::fs;
use std::path::Path;

use crate::measure::{
    Cost, create_canal_command, generate_audio, measure_command, print_header, print_row,
};

/// A lecture in which a tangent moves for half of each line, and the picture then rests.
const LECTURE: &str = r#"
stage { voice: "espeak-ng:en", music: "music.ogg" }
scene lecture {
  var x = 0
  plot axes {
    x: -1.3..1.3, y: -1.3..1.3, size: (760, 560)
    curve { y: t => t^3, over: -1..1, stroke: steelblue, thickness: 4 }
    line { from: (x - 0.3, x^3 - 0.9 * x^2), to: (x + 0.3, x^3 + 0.9 * x^2), stroke: darkorange }
    dot { at: (x, x^3), fill: crimson }
  }
  text { content: "slope = {3 * x^2:.2}", at: (480, 0) }
  script {
    for n in 1..=LINE_COUNT {
      narrate "In step {n}, the tangent moves along the curve, and its slope changes with it." {
        x = sin(2 * n)
        step narration.duration / 2
      }
    }
  }
}"#;
/// Each line lasts about 4.8 seconds.
const LINES_PER_MINUTE: u32 = 13;

pub fn run(case: &str) {
    let directory = tempfile::tempdir().unwrap();
    let directory = directory.path();
    generate_audio(directory, "anoisesrc=d=180:c=pink:r=44100:seed=1", "music.ogg");

    print_header(&["Movie", "With `--no-audio`", "With audio", "Added CPU time", "Added memory"]);
    // At the smallest size, the video's memory does not hide the audio's.
    let cases =
        [("memory", "16x16", 5, 2), ("memory", "16x16", 5, 30), ("time", "1920x1080", 60, 10)];
    for (_, size, fps, minutes) in cases.into_iter().filter(|(name, ..)| name.contains(case)) {
        let line_count = (minutes * LINES_PER_MINUTE).to_string();
        fs::write(directory.join("main.scene"), LECTURE.replace("LINE_COUNT", &line_count))
            .unwrap();
        // This fills the speech cache, and fails if the lecture is shorter than `minutes`.
        measure_render(directory, &format!("-o end.srt --from {minutes}:00"));
        let options = format!("-o out.mp4 --size {size} --fps {fps} --to {minutes}:00");
        let silent = measure_render(directory, &format!("{options} --no-audio"));
        let audible = measure_render(directory, &options);
        print_row(&[
            &format!("{minutes} min, {size}, {fps} fps"),
            &silent,
            &audible,
            &format!("{:.1}%", (audible.cpu_seconds / silent.cpu_seconds - 1.0) * 100.0),
            &format!("{:.0} MiB", audible.peak_mib - silent.peak_mib),
        ]);
    }
}

fn measure_render(directory: &Path, options: &str) -> Cost {
    let mut command = create_canal_command();
    command.args(["render", "main.scene"]).args(options.split(' '));
    measure_command(command.env("XDG_CACHE_HOME", directory).current_dir(directory))
}
