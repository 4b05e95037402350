//! Runs the built programs on files in a temporary directory.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

/// The file name that [`TempProject::with_scene`] writes to.
pub const MAIN: &str = "main.scene";

/// A temporary directory, which is the working directory of the programs run in it.
pub struct TempProject {
    directory: tempfile::TempDir,
    /// Replaces the user's cache directory.
    pub cache_home: tempfile::TempDir,
}

impl Default for TempProject {
    fn default() -> Self {
        Self::new()
    }
}

impl TempProject {
    pub fn new() -> Self {
        Self { directory: tempfile::tempdir().unwrap(), cache_home: tempfile::tempdir().unwrap() }
    }

    pub fn with_scene(text: &str) -> Self {
        let project = Self::new();
        project.write(MAIN, text);
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// A command for `program` with this directory as its working directory.
    pub fn command(&self, program: &str, arguments: &[&str]) -> Command {
        let mut command = Command::new(program);
        command.args(arguments).current_dir(&self.directory).env("NO_COLOR", "1");
        command.env("XDG_CACHE_HOME", self.cache_home.path());
        command
    }

    pub fn run_canal(&self, arguments: &[&str]) -> ProcessOutput {
        ProcessOutput::capture(&mut self.command(env!("CARGO_BIN_EXE_canal"), arguments))
    }
}

/// Runs `canal COMMAND main.scene OPTIONS…` on a scene's text.
pub fn run_canal_on(scene: &str, command: &str, options: &[&str]) -> ProcessOutput {
    TempProject::with_scene(scene).run_canal(&[&[command, MAIN], options].concat())
}

/// The absolute path of `scenes/NAME.scene`. Most are narrated, so render them with `--no-voice`.
pub fn gallery_path(name: &str) -> String {
    get_project_path(&format!("scenes/{name}.scene")).display().to_string()
}

/// The exit code and output of a finished process.
#[derive(Debug)]
pub struct ProcessOutput {
    /// `None` if a signal ended it.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl ProcessOutput {
    pub fn capture(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|error| {
            panic!("cannot run {:?}: {error}; scripts/setup installs it", command.get_program())
        });
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Self {
            code: output.status.code(),
            stdout: text(&output.stdout),
            stderr: text(&output.stderr),
        }
    }

    /// Standard output, after checking that the program succeeded.
    #[track_caller]
    pub fn expect_success(self) -> String {
        assert_eq!(self.code, Some(0), "{}", self.stderr);
        self.stdout
    }

    /// Standard output as JSON, after checking that the program succeeded.
    #[track_caller]
    pub fn expect_json(self) -> serde_json::Value {
        serde_json::from_str(&self.expect_success()).unwrap()
    }

    /// Checks the exit code, and that standard error has `message`.
    #[track_caller]
    pub fn assert_failure(self, code: i32, message: &str) {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        assert!(self.stderr.contains(message), "no `{message}` in:\n{}", self.stderr);
    }
}

/// The PNG of the file `source` at `time`, with a `size` such as `400x200`.
#[track_caller]
pub fn render_still(source: &str, time: &str, size: &str) -> image::RgbaImage {
    let project = TempProject::with_scene(source);
    project
        .run_canal(&["render", MAIN, "--at", time, "--size", size, "-o", "a.png"])
        .expect_success();
    image::open(project.path("a.png")).unwrap().into_rgba8()
}

/// The numbers in nested arrays, without any other values.
pub fn flatten_numbers(json: &serde_json::Value) -> Vec<f64> {
    match json {
        serde_json::Value::Array(items) => items.iter().flat_map(flatten_numbers).collect(),
        _ => Vec::from_iter(json.as_f64()),
    }
}

#[track_caller]
pub fn assert_all_near(actual: &[f64], expected: &[f64], tolerance: f64) {
    let is_near = actual.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance);
    assert!(actual.len() == expected.len() && is_near, "{actual:?} is not {expected:?}");
}

pub fn wrap_in_scene(body: &str) -> String {
    format!("scene s {{\n{body}\n}}")
}

/// Checks that `canal check` rejects the scene with `body`, and prints `message`.
#[track_caller]
pub fn assert_error(body: &str, message: &str) {
    run_canal_on(&wrap_in_scene(body), "check", &[]).assert_failure(1, message);
}

pub fn get_project_path(relative_path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(relative_path)
}
