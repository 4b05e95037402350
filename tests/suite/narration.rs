//! Narration through the programs: engines, the speech cache, voices and per-language output.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{MAIN, ProcessOutput, TempProject};

const PIPER_VOICE: &str = "en_US-ljspeech-medium";

/// A command whose speech cache is in `project`, and which prefers the programs in its `bin`.
fn create_command(project: &TempProject, arguments: &[&str]) -> Command {
    let mut command = project.command(env!("CARGO_BIN_EXE_canal"), arguments);
    let search_path = format!("{}:{}", project.path("bin").display(), env!("PATH"));
    command.env("XDG_CACHE_HOME", project.path("cache")).env("PATH", search_path);
    command
}

fn run_canal(project: &TempProject, arguments: &[&str]) -> ProcessOutput {
    ProcessOutput::capture(&mut create_command(project, arguments))
}

/// Runs on a system that has only the programs and the voices in `project`.
fn run_without_engines(project: &TempProject, arguments: &[&str]) -> ProcessOutput {
    let mut command = create_command(project, arguments);
    command.env("PATH", project.path("bin")).env("XDG_DATA_HOME", project.path("data"));
    ProcessOutput::capture(&mut command)
}

fn inspect_start(project: &TempProject, options: &[&str]) -> Value {
    run_canal(project, &[&["inspect", MAIN, "--at", "0"], options].concat()).expect_json()
}

fn get_line_duration(project: &TempProject, options: &[&str]) -> f64 {
    let state = inspect_start(project, options);
    assert_eq!(state["narration"]["source"], "synthesis");
    state["narration"]["duration"].as_f64().unwrap()
}

fn write_program(project: &TempProject, name: &str, script: &str) {
    let path = format!("bin/{name}");
    project.write(&path, format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(project.path(&path), fs::Permissions::from_mode(0o755)).unwrap();
}

/// Wraps the real eSpeak NG, and appends each text that it reads to `spoken.log`.
fn log_espeak_input(project: &TempProject) {
    project.write("spoken.log", "");
    let script = r#"for argument; do
        [ "$previous" = -f ] && { cat "$argument"; echo; } >> spoken.log
        previous=$argument
    done
    PATH=${PATH#*:} exec espeak-ng "$@""#;
    write_program(project, "espeak-ng", script);
}

fn create_scene(stage: &str, script: &str) -> String {
    format!("stage {{ size: (64, 36), {stage} }}\nscene s {{ script {{ {script} }} }}")
}

fn write_silence(path: &Path, sample_count: u32) {
    let sample_format = hound::SampleFormat::Int;
    let spec =
        hound::WavSpec { channels: 1, sample_rate: 8000, bits_per_sample: 16, sample_format };
    let mut writer = hound::WavWriter::create(path, spec).unwrap();
    (0..sample_count).for_each(|_| writer.write_sample(0_i16).unwrap());
    writer.finalize().unwrap();
}

#[test]
fn editing_one_line_synthesises_only_that_line_and_check_never_synthesises() {
    let scene =
        create_scene(r#"voice: "espeak-ng""#, r#"narrate "One."; narrate "Two."; narrate "One.""#);
    let project = TempProject::with_scene(&scene);
    log_espeak_input(&project);
    run_canal(&project, &["check", MAIN]).expect_success();
    assert_eq!(project.read("spoken.log"), "");
    inspect_start(&project, &[]);
    project.write(MAIN, scene.replace("Two", "Three"));
    inspect_start(&project, &[]);
    assert_eq!(project.read("spoken.log"), "One.\nTwo.\nThree.\n");
}

#[test]
fn a_truncated_cache_entry_is_synthesised_again() {
    let project =
        TempProject::with_scene(&create_scene(r#"voice: "espeak-ng""#, r#"narrate "One.""#));
    let duration = get_line_duration(&project, &[]);
    let entry = fs::read_dir(project.path("cache/canal/speech")).unwrap().next().unwrap().unwrap();
    let bytes = fs::read(entry.path()).unwrap();
    fs::write(entry.path(), &bytes[..bytes.len() / 2]).unwrap();
    assert_eq!(get_line_duration(&project, &[]), duration);
    assert_eq!(fs::read(entry.path()).unwrap(), bytes);
}

#[test]
fn a_text_is_neither_an_option_nor_markup() {
    let script = r#"narrate "--help [[h@loU]] \u{1}9S <break/>\nend""#;
    let project = TempProject::with_scene(&create_scene(r#"voice: "espeak-ng""#, script));
    log_espeak_input(&project);
    assert!(get_line_duration(&project, &[]) > 1.0);
    assert_eq!(project.read("spoken.log"), "--help ((h@loU))  9S <break/> end\n");
}

#[test]
fn a_higher_speech_rate_shortens_the_line() {
    let measure = |rate: &str| {
        let stage = format!("voice: \"espeak-ng\", speech_rate: {rate}");
        let scene = create_scene(&stage, r#"narrate "The water rises in the chamber.""#);
        get_line_duration(&TempProject::with_scene(&scene), &[])
    };
    let ratio = measure("1") / measure("2");
    assert!((1.6..2.4).contains(&ratio), "{ratio}");
}

#[test]
fn a_text_that_reads_the_time_gets_speech_for_its_final_value() {
    let scene = create_scene(r#"voice: "espeak-ng""#, r#"narrate "One."; narrate "At {time:.2}.""#);
    let project = TempProject::with_scene(&scene);
    let start = get_line_duration(&project, &[]) + 0.3;
    let state = run_canal(&project, &["inspect", MAIN, "--at", &format!("{}", start + 0.1)]);
    let narration = &state.expect_json()["narration"];
    assert_eq!(narration["text"], format!("At {start:.2}."));
    assert_eq!(narration["source"], "synthesis");
}

#[test]
fn render_fails_with_the_install_command_and_inspect_estimates() {
    let project = TempProject::new();
    let render = ["render", MAIN, "-o", "out.vtt"];
    project.write(MAIN, create_scene(r#"voice: "espeak-ng""#, r#"narrate "Hello.""#));
    run_without_engines(&project, &render).assert_failure(1, "install espeak-ng");
    project.write(MAIN, create_scene(r#"voice: "espeak-ng:zz""#, r#"narrate "Hello.""#));
    run_canal(&project, &render).assert_failure(1, "no voice `zz`");
    project.write(MAIN, create_scene(r#"voice: "piper""#, r#"narrate "Hello.""#));
    run_without_engines(&project, &render).assert_failure(1, "pip install piper-tts");
    write_program(&project, "piper-tts", "exit 1");
    let install_command = format!("canal voices install {PIPER_VOICE}");
    run_without_engines(&project, &render).assert_failure(1, &install_command);
    assert!(!project.path("out.vtt").exists());

    let inspected = run_without_engines(&project, &["inspect", MAIN, "--at", "0"]);
    assert!(inspected.stderr.contains(&install_command), "{}", inspected.stderr);
    assert_eq!(inspected.expect_json()["narration"]["source"], "estimate");
    run_without_engines(&project, &[&render[..], &["--no-voice"]].concat()).expect_success();
}

#[test]
fn check_reports_missing_and_damaged_audio_files() {
    let project = TempProject::new();
    project.write("damaged.wav", "not audio");
    for (scene, name) in [
        (create_scene("", r#"narrate "a" audio "absent.wav""#), "absent.wav"),
        (create_scene("", r#"sound "damaged.wav""#), "damaged.wav"),
        (create_scene(r#"music: "absent.ogg""#, ""), "absent.ogg"),
    ] {
        project.write(MAIN, scene);
        let run = run_canal(&project, &["check", MAIN, "--format", "json"]);
        let errors: Value = serde_json::from_str(&run.stdout).unwrap();
        assert!(errors[0]["message"].as_str().unwrap().contains(name), "{errors}");
        assert_eq!(run.code, Some(1));
    }
}

#[test]
fn each_language_alone_has_its_own_timing_and_output() {
    let script =
        r#"narrate { en "One" de "Eins" it "Uno" } audio { en "en.wav" de "de.wav" it "it.wav" }"#;
    let project =
        TempProject::with_scene(&format!("languages en, de, it\n{}", create_scene("", script)));
    for (name, seconds) in [("en.wav", 4), ("de.wav", 2), ("it.wav", 1)] {
        write_silence(&project.path(name), seconds * 8000);
    }
    assert_eq!(inspect_start(&project, &["--lang", "it"])["duration"], 4.3);
    let state = inspect_start(&project, &["--languages", "it,de"]);
    assert_eq!((&state["caption"], &state["duration"]), (&"Uno".into(), &2.3.into()));
    run_canal(&project, &["inspect", MAIN, "--languages", "fr"])
        .assert_failure(2, "no language `fr`");

    run_canal(&project, &["render", MAIN, "-o", "{lang}/a.{lang}.vtt"]).expect_success();
    for (tag, cue) in [("en", "04.300\nOne"), ("de", "02.300\nEins"), ("it", "01.300\nUno")] {
        let subtitles = project.read(&format!("{tag}/a.{tag}.vtt"));
        assert!(subtitles.contains(cue), "{subtitles}");
    }
}

#[test]
fn a_used_file_may_have_texts_in_the_excluded_languages() {
    let project = TempProject::with_scene(
        "use \"part.scene\"\nlanguages en, de\nscene s { script { narrate greeting } }",
    );
    project.write("part.scene", r#"let greeting = { en "Hello" de "Hallo" }"#);
    assert_eq!(inspect_start(&project, &["--languages", "de"])["caption"], "Hallo");

    project.write("part.scene", r#"let greeting = { en "Hello" de "Hallo" fr "Salut" }"#);
    run_canal(&project, &["inspect", MAIN, "--languages", "de"])
        .assert_failure(1, "the language `fr` is not declared");
}

/// Serves each file of the voice `en_US-test-low` with its own path as the body.
fn start_voice_server() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let header = Vec::from_iter(lines.take_while(|line| !line.is_empty()));
            let path = header[0].split(' ').nth(1).unwrap();
            let status = if path.contains("/en_US-test-low.") { "200 OK" } else { "404 Not Found" };
            let length = path.len();
            write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {length}\r\n\r\n{path}").unwrap();
        }
    });
    url
}

#[test]
fn an_installed_voice_is_listed_and_a_failed_download_leaves_nothing() {
    let (project, url) = (TempProject::new(), start_voice_server());
    write_program(&project, "piper-tts", "exit 1");
    let run_voices = |arguments: &[&str]| {
        let mut command = create_command(&project, &[&["voices"], arguments].concat());
        ProcessOutput::capture(
            command.env("HF_ENDPOINT", &url).env("XDG_DATA_HOME", project.path("data")),
        )
    };
    run_voices(&["install", "en_US-other-low"]).assert_failure(1, "404");
    run_voices(&["install", "../en_US-test-low"]).assert_failure(2, "not a voice name");
    assert_eq!(fs::read_dir(project.path("data/canal/voices")).unwrap().count(), 0);
    run_voices(&["install", "en_US-test-low"]).expect_success();
    assert_eq!(
        project.read("data/canal/voices/en_US-test-low.onnx"),
        "/rhasspy/piper-voices/resolve/main/en/en_US/test/low/en_US-test-low.onnx"
    );
    let listing = run_voices(&[]).expect_success();
    assert!(listing.starts_with("piper:en_US-test-low\n"), "{listing}");
    assert!(listing.contains("\nespeak-ng:de "), "{listing}");
}

/// `scripts/setup` installs Piper and the voice.
#[test]
fn a_real_piper_voice_speaks_each_line() {
    let long_line =
        "The water in the chamber falls slowly, until it is level with the canal below.";
    let script = format!("narrate \"{long_line}\"; narrate \"Done.\"");
    let project =
        TempProject::with_scene(&create_scene(&format!("voice: \"piper:{PIPER_VOICE}\""), &script));
    run_canal(&project, &["render", MAIN, "-o", "out.vtt"]).expect_success();
    // Read speech has 100 to 240 words a minute.
    let duration = get_line_duration(&project, &[]);
    assert!((3.7..9.0).contains(&duration), "{duration} s for 15 words");
    let total = inspect_start(&project, &[])["duration"].as_f64().unwrap();
    assert!((0.2..1.5).contains(&(total - duration - 0.6)), "{total} s in total");
    for entry in fs::read_dir(project.path("cache/canal/speech")).unwrap() {
        let reader = hound::WavReader::open(entry.unwrap().path()).unwrap();
        assert!(reader.into_samples::<i16>().any(|sample| sample.unwrap() > 8000));
    }
}

#[test]
fn an_environment_that_is_not_on_the_path_supplies_its_piper_and_voice() {
    let project = TempProject::with_scene(&create_scene(r#"voice: "piper""#, r#"narrate "Hi.""#));
    write_program(&project, "piper-tts", r#"echo "called with $2" >&2; exit 1"#);
    fs::create_dir(project.path("venv")).unwrap();
    fs::rename(project.path("bin"), project.path("venv/bin")).unwrap();
    let model = format!("venv/share/canal/voices/{PIPER_VOICE}.onnx");
    project.write(&model, "");
    project.write(&format!("{model}.json"), "");
    // A file that this process copied could still be open in a child that another test has forked.
    let mut copy = project.command("cp", &[env!("CARGO_BIN_EXE_canal"), "venv/bin"]);
    ProcessOutput::capture(&mut copy).expect_success();
    let program = project.path("venv/bin/canal");
    let mut command = project.command(program.to_str().unwrap(), &["render", MAIN, "-o", "a.wav"]);
    command.env_clear().env("HOME", project.path("home"));
    ProcessOutput::capture(&mut command).assert_failure(1, &model);
}
