//! Movies at 1080p and 60 frames a second: side by side with Manim, and each encoder's quality.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::measure::{
    create_canal_command, generate_audio, get_benchmark_path, get_project_path, measure_command,
    measure_median, print_header, print_row,
};

/// Our file, its options, and the same scene's class in `benches/peers/manim_scenes.py`.
const CASES: [(&str, &[&str], &str); 6] = [
    ("mean_value", &[], "MeanValue"),
    ("lock", &["--scene", "going_down"], "Lock"),
    ("sort", &[], "Sort"),
    ("swarm", &[], "Swarm"),
    ("gaussian", &[], "Gaussian"),
    // Manim takes minutes for one second of it.
    ("turning_surface", &["--to", "1s"], "TurningSurface"),
];
/// The audio files of `gaussian`, and their ffmpeg sources.
const AUDIO_FILES: [(&str, &str); 3] = [
    ("line.wav", "anoisesrc=d=3:c=brown:r=44100:seed=1"),
    ("music.wav", "anoisesrc=d=10.6:c=pink:r=44100:seed=2"),
    ("chime.wav", "sine=f=880:d=0.5"),
];
/// The least luma PSNR that any frame from the built-in encoder may have, in dB.
const MIN_FRAME_PSNR: f64 = 36.0;

pub fn run(filter: &str) {
    print_header(&["Scene", "Manim", "Canal", "Times as fast", "In CPU time", "Size ÷ Manim's"]);
    for (name, options, class) in CASES.iter().filter(|case| case.0.contains(filter)) {
        let directory = create_project(name);
        let directory = directory.path();
        let canal_cost =
            measure_median(3, &mut create_render_command(directory, options, "canal.mp4"));
        let manim_cost = measure_command(&mut create_manim_command(class, directory));
        let manim_path = format!("media/videos/manim_scenes/1080p60/{class}.mp4");
        let [size, manim_size] = ["canal.mp4", &manim_path].map(|it| read_kilobytes(directory, it));
        print_row(&[
            name,
            &manim_cost,
            &canal_cost,
            &format!("{:.1}", manim_cost.seconds / canal_cost.seconds),
            &format!("{:.1}", manim_cost.cpu_seconds / canal_cost.cpu_seconds),
            &format!("{:.2}", size / manim_size),
        ]);
    }
}

pub fn compare_encoders(filter: &str) {
    print_header(&["Scene", "Encoder", "Render", "Size", "Median PSNR", "Worst frame's"]);
    for (name, options, _) in CASES.iter().filter(|case| case.0.contains(filter)) {
        let directory = create_project(name);
        let directory = directory.path();
        measure_command(create_render_command(directory, options, "%04d.png").arg("--no-captions"));
        for encoder in ["openh264", "x264"] {
            let mut command = create_render_command(directory, options, "canal.mp4");
            let cost = measure_command(command.args(["--encoder", encoder, "--no-audio"]));
            let mut ratios = measure_luma_psnr(directory);
            ratios.sort_by(f64::total_cmp);
            print_row(&[
                name,
                &encoder,
                &cost,
                &format!("{:.0} kB", read_kilobytes(directory, "canal.mp4")),
                &format!("{:.1} dB", ratios[ratios.len() / 2]),
                &format!("{:.1} dB", ratios[0]),
            ]);
            assert!(
                encoder == "x264" || ratios[0] >= MIN_FRAME_PSNR,
                "{name} is below {MIN_FRAME_PSNR} dB"
            );
        }
    }
}

/// A directory with the scene `name` as `main.scene`, and the audio files.
fn create_project(name: &str) -> TempDir {
    let directory = tempfile::tempdir().unwrap();
    fs::copy(get_benchmark_path(name), directory.path().join("main.scene")).unwrap();
    for (file_name, source) in AUDIO_FILES {
        generate_audio(directory.path(), source, file_name);
    }
    directory
}

fn create_render_command(directory: &Path, options: &[&str], output: &str) -> Command {
    let mut command = create_canal_command();
    command.args(["render", "main.scene", "--no-cache", "--size", "1920x1080", "--fps", "60"]);
    command.args(options).args(["-o", output]).current_dir(directory);
    command
}

fn read_kilobytes(directory: &Path, path: &str) -> f64 {
    directory.join(path).metadata().unwrap().len() as f64 / 1e3
}

fn create_manim_command(class: &str, directory: &Path) -> Command {
    let mut command = Command::new(get_project_path("target/manim/bin/manim"));
    command.args(["render", "--disable_caching", "--silent", "-r", "1920,1080", "--fps", "60"]);
    // Running a copy keeps Python's cache out of the project.
    fs::copy(get_project_path("benches/peers/manim_scenes.py"), directory.join("manim_scenes.py"))
        .unwrap();
    command.args(["manim_scenes.py", class]).current_dir(directory);
    command
}

/// For each frame of our movie against our own PNG frame, as ffmpeg measures it.
fn measure_luma_psnr(directory: &Path) -> Vec<f64> {
    let filters = "[1]scale=out_color_matrix=bt709:out_range=tv,format=yuv420p[frames];\
                   [0:v][frames]psnr=stats_file=psnr.txt";
    let mut ffmpeg = Command::new("ffmpeg");
    ffmpeg.args(["-nostdin", "-i", "canal.mp4", "-framerate", "60", "-i", "%04d.png"]);
    measure_command(ffmpeg.args(["-lavfi", filters, "-f", "null", "-"]).current_dir(directory));
    let statistics = fs::read_to_string(directory.join("psnr.txt")).unwrap();
    let values = statistics.split(' ').filter_map(|field| field.strip_prefix("psnr_y:"));
    let ratios = Vec::from_iter(values.map(|value| value.parse().unwrap()));
    let has_frame = |index: usize| directory.join(format!("{index:04}.png")).exists();
    assert!(has_frame(ratios.len() - 1) && !has_frame(ratios.len()), "a frame was not compared");
    ratios
}
