//! The interfaces through which a user runs a project, and the cost of each.

use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use canal::internals::{
    CancelToken, CpuRenderer, MemoryFiles, PlaybackSession, Player, Presentation, Selection, Ticks,
    create_executor,
};
use serde_json::json;

use crate::browser::Browser;
use crate::client::Client;
use crate::harness::WindowHarness;
use crate::inputs::{MAIN_FILE, split_files};
use crate::measure::{compute_median, create_canal_command, measure_command};

const RUNS: usize = 3;
const SEEK_COUNT: usize = 13;

pub enum Interface {
    /// The arguments of `canal`, with `FILE` for the main file.
    Command(&'static str),
    /// Its name, and what gives its seconds from a project's directory and its main file's text.
    Other(&'static str, fn(&Path, &str) -> f64),
}
use Interface::{Command, Other};

pub struct Sample {
    /// Processor time for a command or a seek on one core, and otherwise the latency.
    pub seconds: f64,
    pub peak_mib: Option<f64>,
}

/// Movies and series are of the first half second, so that only the input grows.
pub const FOR_SCENES: &[Interface] = &[
    Command("check FILE"),
    Command("inspect FILE"),
    Command("fmt FILE"),
    Command("translate FILE --lang fr"),
    Command("render FILE --at 0.4 -o out.png"),
    Command("render FILE --at 0.4 -o out.svg"),
    Command("render FILE --notes -o out.pdf"),
    Other("player: seek", measure_seek),
    Other("player: seek on one core", measure_sequential_seek),
];

/// These add an encoder, a protocol or a host to what `FOR_SCENES` measures.
pub const SECONDARY: &[Interface] = &[
    Command("render FILE --sheet 4 -o out.png"),
    Command("render FILE --to 0.5 --fps 10 -o %04d.png"),
    Command("render FILE --to 0.5 --fps 30 --no-cache -o out.mp4"),
    Command("render FILE --to 0.5 --fps 30 --no-cache -o out.mov"),
    Command("render FILE --to 0.5 --fps 10 --no-cache -o out.webm"),
    Command("render FILE --to 0.5 --fps 10 -o out.gif"),
    Command("render FILE -o out.vtt"),
    Command("render FILE -o out.srt"),
    Command("render FILE -o out.html"),
    Other("window: start", measure_start),
    Other("window: reload", measure_reload),
    Other("editor: diagnostics", measure_diagnostics),
    Other("page: start", measure_page_start),
];

/// A movie is whole here, and its picture is too small to hide the cost of the sound.
pub const FOR_SOUNDS: &[Interface] = &[
    Command("check FILE"),
    Command("inspect FILE"),
    Command("render FILE -o out.wav"),
    Command("render FILE --size 32x18 --fps 2 --no-cache -o out.mp4"),
    Command("render FILE --size 32x18 --fps 2 --no-cache -o out.webm"),
    Command("render FILE --notes -o out.pdf"),
    Command("render FILE -o out.srt"),
    Command("render FILE -o out.html"),
    Other("player: seek", measure_seek),
    Other("window: reload", measure_reload),
    Other("editor: diagnostics", measure_diagnostics),
    Other("page: start", measure_page_start),
];

pub const FOR_MACHINES: &[Interface] = &[
    Command("check FILE"),
    Command("machine FILE m --format table"),
    Command("machine FILE m --format json"),
    Command("machine FILE m --format count"),
    Command("machine FILE m --format dot"),
    Command("machine FILE m --format mermaid"),
    Command("machine FILE m --format count --minimize"),
    Command("machine FILE m --same-as twin"),
    Other("editor: diagnostics", measure_diagnostics),
];

impl Interface {
    pub fn get_name(&self) -> &'static str {
        let (Command(name) | Other(name, _)) = self;
        name
    }

    pub fn measure_cost(&self, project: &str) -> Sample {
        let (directory, files) = (tempfile::tempdir().unwrap(), split_files(project));
        let directory = directory.path();
        files.iter().for_each(|(name, text)| fs::write(directory.join(name), text).unwrap());
        write_clip(&directory.join("clip.wav"));
        match self {
            Command(arguments) => {
                let start = read_cpu_seconds(libc::RUSAGE_CHILDREN);
                let peak_mib = Some(run_canal(directory, arguments));
                Sample { seconds: read_cpu_seconds(libc::RUSAGE_CHILDREN) - start, peak_mib }
            }
            Other(_, measure) => Sample { seconds: measure(directory, files[0].1), peak_mib: None },
        }
    }
}

/// Writes 0.2 seconds of a tone.
fn write_clip(path: &Path) {
    let sample_format = hound::SampleFormat::Float;
    let format =
        hound::WavSpec { channels: 1, sample_rate: 44_100, bits_per_sample: 32, sample_format };
    let mut writer = hound::WavWriter::create(path, format).unwrap();
    (0..8_820).for_each(|index| writer.write_sample((index as f32 / 16.0).sin() / 4.0).unwrap());
    writer.finalize().unwrap();
}

/// Runs with an empty speech cache, and returns the peak memory in MiB.
fn run_canal(directory: &Path, arguments: &str) -> f64 {
    let mut command = create_canal_command();
    command.args(arguments.replace("FILE", MAIN_FILE).split(' '));
    measure_command(command.current_dir(directory).env("XDG_CACHE_HOME", directory)).peak_mib
}

/// The user and system time of `target`, which GNU time would round to 10 ms.
fn read_cpu_seconds(target: libc::c_int) -> f64 {
    // SAFETY: `rusage` holds only integers, and `getrusage` writes only to it.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(target, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime]
        .iter()
        .map(|it| it.tv_sec as f64 + it.tv_usec as f64 / 1e6)
        .sum()
}

fn measure_median_seconds(mut task: impl FnMut(usize)) -> f64 {
    compute_median((1..=RUNS).map(|run| {
        let start = Instant::now();
        task(run);
        start.elapsed().as_secs_f64()
    }))
}

/// Saves the file with a background of its own for each run, calls `after_write`, and waits to see it.
fn save_and_wait(
    window: &mut WindowHarness,
    directory: &Path,
    text: &str,
    run: usize,
    after_write: impl Fn(&mut WindowHarness),
) {
    let colour = [255, 255, 250 - run as u8];
    let stage = format!("stage {{ background: rgb(255, 255, {})", colour[2]);
    let text = match text.strip_prefix("stage {") {
        Some(rest) => format!("{stage}, {rest}"),
        None => format!("{text}\n{stage} }}"),
    };
    fs::write(directory.join(MAIN_FILE), text).unwrap();
    after_write(window);
    // A warning may cover the top.
    window.wait_for_pixel(1279, 719, colour);
}

fn start_player(window: &mut WindowHarness, directory: &Path, arguments: &[&str]) {
    window.start_player(directory, arguments, &[("XDG_CACHE_HOME", directory.to_str().unwrap())]);
}

fn measure_start(directory: &Path, text: &str) -> f64 {
    let window = &mut WindowHarness::new(1280, 720);
    measure_median_seconds(|run| {
        save_and_wait(window, directory, text, run, |it| start_player(it, directory, &[MAIN_FILE]))
    })
}

fn measure_reload(directory: &Path, text: &str) -> f64 {
    let window = &mut WindowHarness::new(1280, 720);
    save_and_wait(window, directory, text, 0, |window| {
        start_player(window, directory, &[MAIN_FILE, "--paused", "--at", "0.4"])
    });
    measure_median_seconds(|run| save_and_wait(window, directory, text, run, |_| {}))
}

/// Also returns the duration in seconds.
fn create_player(directory: &Path) -> (Player, f64) {
    let files = fs::read_dir(directory).unwrap().fold(MemoryFiles::default(), |files, entry| {
        let entry = entry.unwrap();
        files.with(entry.file_name().to_str().unwrap(), fs::read(entry.path()).unwrap())
    });
    let (selection, cancel) = (Selection::default(), CancelToken::default());
    let loaded = Presentation::load(Arc::new(files), MAIN_FILE, &selection, &cancel);
    let presentation = loaded.presentation.unwrap();
    let duration = presentation.duration().seconds();
    (Player::new(PlaybackSession::new(presentation), Ticks::ZERO), duration)
}

/// What `read_clock` counts for each seek to finished pixels, through the player that the window and
/// the page share.
fn measure_seeks(
    directory: &Path,
    mut renderer: CpuRenderer,
    read_clock: impl Fn() -> f64,
) -> Vec<f64> {
    let (mut player, duration) = create_player(directory);
    renderer.draw(player.frame());
    Vec::from_iter((1..=SEEK_COUNT).map(|run| {
        let start = read_clock();
        player.seek(Ticks::from_seconds((run as f64 * 0.618).fract() * duration));
        renderer.draw(player.frame());
        assert_eq!(player.message(), None);
        read_clock() - start
    }))
}

fn measure_seek(directory: &Path, _: &str) -> f64 {
    let (renderer, start) =
        (CpuRenderer::with_executor(1280, 720, create_executor()), Instant::now());
    compute_median(measure_seeks(directory, renderer, || start.elapsed().as_secs_f64()).into_iter())
}

fn measure_sequential_seek(directory: &Path, _: &str) -> f64 {
    let read_clock = || read_cpu_seconds(libc::RUSAGE_SELF);
    let seconds = measure_seeks(directory, CpuRenderer::new(1280, 720), read_clock);
    seconds.iter().sum::<f64>() / SEEK_COUNT as f64
}

/// From a keystroke at the top of the file.
fn measure_diagnostics(directory: &Path, text: &str) -> f64 {
    let uri = &format!("file://{}", directory.join(MAIN_FILE).display());
    let mut client = Client::start(None);
    client.open(uri, text);
    client.wait_for_diagnostics(uri, |_| true);
    let top = json!({ "line": 0, "character": 0 });
    let seconds = measure_median_seconds(|run| {
        let change = json!([{ "range": { "start": top, "end": top }, "text": " " }]);
        client.change(uri, run as i32, change);
        client.wait_for_diagnostics(uri, |list| list["version"] == run);
    });
    assert_eq!(client.shutdown(), Some(0));
    seconds
}

fn measure_page_start(directory: &Path, _: &str) -> f64 {
    run_canal(directory, "render FILE -o out.html");
    let mut browser = Browser::start();
    browser.open(&directory.join("out.html"));
    let seconds = browser.evaluate("performance.now() / 1000").as_f64().unwrap();
    assert_eq!(browser.evaluate("document.getElementById('error').textContent"), "");
    seconds
}
