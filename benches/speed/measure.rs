//! Timing whole processes, and printing the results as Markdown tables.

use std::fmt::{self, Display};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Instant;

/// What a process took from start to end.
#[derive(Clone, Copy)]
pub struct Cost {
    pub seconds: f64,
    /// User and system time on all cores, which other work on the machine disturbs less.
    pub cpu_seconds: f64,
    pub peak_mib: f64,
}

impl Display for Cost {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(
            out,
            "{:.2} s ({:.2} s CPU), {:.0} MiB",
            self.seconds, self.cpu_seconds, self.peak_mib
        )
    }
}

/// A path in the project.
pub fn get_project_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The path of `NAME.scene` in the gallery.
pub fn get_gallery_path(name: &str) -> PathBuf {
    get_project_path(&format!("scenes/{name}.scene"))
}

/// The path of `NAME.scene` among the scenes that Manim's match.
pub fn get_benchmark_path(name: &str) -> PathBuf {
    get_project_path(&format!("benches/scenes/{name}.scene"))
}

/// The optimised `canal` program, without the segment cache, which would speed up repeated runs.
pub fn create_canal_command() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_canal"));
    command.env("CANAL_CACHE_MIB", "0");
    command
}

/// Writes the stereo file `name` from an ffmpeg audio `source`, such as `sine=d=3`.
pub fn generate_audio(directory: &Path, source: &str, name: &str) {
    let arguments = ["-f", "lavfi", "-i", source, "-ac", "2", name];
    measure_command(Command::new("ffmpeg").args(arguments).current_dir(directory));
}

/// Runs a command, which must succeed, and discards what it prints. GNU time starts it, because
/// the peak memory of this program's own child would be at least this program's.
pub fn measure_command(command: &mut Command) -> Cost {
    let mut timed_command = Command::new("time");
    timed_command
        .args(["--format", "\n%U %S %M"])
        .arg(command.get_program())
        .args(command.get_args());
    timed_command.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
    timed_command.current_dir(command.get_current_dir().unwrap_or(Path::new(".")));
    let start = Instant::now();
    let output =
        timed_command.stdout(Stdio::null()).output().expect("scripts/bench installs GNU time");
    let seconds = start.elapsed().as_secs_f64();
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{command:?} failed:\n{stderr}");
    let values = stderr.lines().last().unwrap().split(' ').map(|it| it.parse::<f64>().unwrap());
    let [user, system, kib] = Vec::from_iter(values).try_into().unwrap();
    Cost { seconds, cpu_seconds: user + system, peak_mib: kib / 1024.0 }
}

/// The run with the median time, out of `runs`.
pub fn measure_median(runs: usize, command: &mut Command) -> Cost {
    let mut costs = Vec::from_iter((0..runs).map(|_| measure_command(command)));
    costs.sort_by(|a, b| a.seconds.total_cmp(&b.seconds));
    costs[runs / 2]
}

pub fn compute_median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

pub fn print_header(columns: &[&str]) {
    println!("\n| {} |\n|{}", columns.join(" | "), "---|".repeat(columns.len()));
}

pub fn print_row(cells: &[&dyn Display]) {
    println!("| {} |", Vec::from_iter(cells.iter().map(ToString::to_string)).join(" | "));
}
