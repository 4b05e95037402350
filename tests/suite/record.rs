//! `canal record`, with a virtual microphone.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::{Child, ChildStdout, Stdio};
use std::time::{Duration, Instant};

use crate::support::{MAIN, ProcessOutput, TempProject};
use crate::virtual_device::{
    SAMPLE_RATE, configure_device, contains_tone, create_tone, read_output,
};

const LECTURE: &str = r#"scene a { script {
  narrate "Now the gate \mark{gate}opens." { wait until gate }
  narrate "The end."
  narrate "The end."
} }"#;

struct Recorder<'a> {
    project: &'a TempProject,
    process: Child,
    stdout: BufReader<ChildStdout>,
}

impl<'a> Recorder<'a> {
    /// Each take receives 0.5 s of silence, 0.5 s of a tone, and then silence.
    fn start(project: &'a TempProject, frequency: f64) -> Self {
        let input = [create_tone(0.0, 0.5), create_tone(frequency, 0.5), create_tone(0.0, 30.0)];
        let mut command = project.command(env!("CARGO_BIN_EXE_canal"), &["record", MAIN]);
        command.env("ALSA_CONFIG_PATH", configure_device(project, &input.concat()));
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Self { project, stdout: BufReader::new(process.stdout.take().unwrap()), process }
    }

    /// Reads up to the next prompt, and checks that the output contains `expected`.
    #[track_caller]
    fn expect_output(&mut self, expected: &str) -> &mut Self {
        let mut output = Vec::new();
        self.stdout.read_until(b'>', &mut output).unwrap();
        let output = String::from_utf8(output).unwrap();
        assert!(output.contains(expected), "no `{expected}` in `{output}`");
        self
    }

    fn send_line(&mut self, line: &str) -> &mut Self {
        writeln!(self.process.stdin.as_mut().unwrap(), "{line}").unwrap();
        self
    }

    /// Waits until the running take has 1.5 s of samples on disk.
    fn wait_for_samples(&mut self) -> &mut Self {
        let start = Instant::now();
        let is_complete = |path: &PathBuf| {
            hound::WavReader::open(path).is_ok_and(|wav| wav.len() as usize > SAMPLE_RATE * 3 / 2)
        };
        while !list_files(self.project, ".interrupted-").iter().any(is_complete) {
            assert!(start.elapsed() < Duration::from_secs(60), "the microphone delivers nothing");
            std::thread::sleep(Duration::from_millis(20));
        }
        self
    }
}

impl Drop for Recorder<'_> {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

/// The recordings whose names contain `pattern`, sorted.
fn list_files(project: &TempProject, pattern: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(project.path("main.recordings/en")).into_iter().flatten().flatten();
    let matching = entries.filter(|entry| entry.file_name().to_str().unwrap().contains(pattern));
    let mut paths = Vec::from_iter(matching.map(|entry| entry.path()));
    paths.sort();
    paths
}

fn read_wav(path: &PathBuf) -> Vec<f32> {
    let samples = hound::WavReader::open(path).unwrap().into_samples::<i16>();
    samples.map(|sample| f32::from(sample.unwrap()) / 32768.0).collect()
}

#[test]
fn it_records_each_line_once_and_after_an_edit_only_the_changed_line() {
    let project = &TempProject::with_scene(LECTURE);
    let recorder = &mut Recorder::start(project, 440.0);
    recorder.expect_output("Line 1 of 2 (en):\n\n  Now the gate [gate] opens.").send_line("");
    recorder.expect_output("[gate]").wait_for_samples().send_line("");
    recorder.expect_output("Enter: stop").send_line("");
    recorder.expect_output("Saved 1.0 s").send_line("l").expect_output("r: retake");
    assert!(contains_tone(&read_output(project), 440.0));
    recorder.send_line("").expect_output("The end.").send_line("");
    recorder.expect_output("Enter: stop").wait_for_samples().send_line("");
    recorder.expect_output("Saved").send_line("").expect_output("Recorded 2 of 2");
    assert!(recorder.process.wait().unwrap().success());

    let paths = list_files(project, "");
    let [marks, first, _] = &paths[..] else { panic!("{paths:?}") };
    assert!(contains_tone(&read_wav(first), 440.0));
    // The mark was set in the trailing silence, so it is at the end of the trimmed take.
    assert_eq!(fs::read_to_string(marks).unwrap(), "{\n  \"gate\": 1.0\n}\n");
    let state = project.run_canal(&["inspect", MAIN, "--at", "0.5"]).expect_json();
    assert_eq!(state["narration"]["source"], "recording");
    assert_eq!(state["narration"]["duration"], 1.0);

    let contents = Vec::from_iter(paths.iter().map(|path| fs::read(path).unwrap()));
    project.write(MAIN, LECTURE.replace("The end.", "Goodbye."));
    let recorder = &mut Recorder::start(project, 900.0);
    recorder.expect_output("Line 1 of 1 (en):\n\n  Goodbye.").send_line("s");
    recorder.expect_output("Recorded 0 of 1");
    assert!(paths.iter().map(|path| fs::read(path).unwrap()).eq(contents));
}

#[test]
fn a_retake_replaces_the_take_only_when_it_has_ended() {
    let project = &TempProject::with_scene(r#"scene a { script { narrate "Hello." } }"#);
    let recorder = &mut Recorder::start(project, 440.0);
    recorder.expect_output("Hello.").send_line("");
    for next_frequency in [700.0, 900.0] {
        recorder
            .expect_output("Enter: stop")
            .wait_for_samples()
            .send_line("")
            .expect_output("Saved");
        configure_device(
            project,
            &[create_tone(next_frequency, 1.0), create_tone(0.0, 30.0)].concat(),
        );
        recorder.send_line("r");
    }
    recorder.expect_output("Enter: stop").wait_for_samples().process.kill().unwrap();
    recorder.process.wait().unwrap();
    let paths = list_files(project, "hello");
    let [interrupted, saved] = &paths[..] else { panic!("{paths:?}") };
    assert!(contains_tone(&read_wav(saved), 700.0) && contains_tone(&read_wav(interrupted), 900.0));
}

#[test]
fn a_silent_take_is_not_saved() {
    let project = &TempProject::with_scene(r#"scene a { script { narrate "Hello." } }"#);
    let recorder = &mut Recorder::start(project, 0.0);
    recorder.expect_output("Hello.").send_line("").expect_output("stop").wait_for_samples();
    recorder.send_line("").expect_output("Is the microphone muted?");
    assert_eq!(list_files(project, ""), [] as [PathBuf; 0]);
}

#[test]
fn a_missing_microphone_is_an_error() {
    let project = TempProject::with_scene(LECTURE);
    project.write("alsa.conf", "pcm.!default { type hw card 31 }");
    project.write("answers", "\n");
    let mut command = project.command(env!("CARGO_BIN_EXE_canal"), &["record", MAIN]);
    command.env("ALSA_CONFIG_PATH", project.path("alsa.conf"));
    let output =
        ProcessOutput::capture(command.stdin(fs::File::open(project.path("answers")).unwrap()));
    assert!(!output.stderr.contains("ALSA lib"), "{}", output.stderr);
    output.assert_failure(1, "cannot use the microphone");
}
