//! `canal new`.

use crate::support::{ProcessOutput, TempProject};

#[test]
fn the_template_is_formatted_and_written_to_the_given_path() {
    let project = TempProject::new();
    for (name, file) in [("talk", "talk.scene"), ("a/v1.2", "a/v1.2.scene"), ("b.scene", "b.scene")]
    {
        assert!(project.run_canal(&["new", name]).expect_success().contains(file));
        project.run_canal(&["fmt", "--check", file]).expect_success();
    }
    assert_eq!(
        project.run_canal(&["check", "talk.scene", "--format", "json"]).expect_success(),
        "[]\n"
    );
}

#[test]
fn nothing_is_ever_replaced() {
    let project = TempProject::with_scene("my work");
    project.run_canal(&["new", "main"]).assert_failure(1, "exists already");
    project.run_canal(&["new", "main.scene/talk"]).assert_failure(1, "cannot write");
    project.run_canal(&["new", "talks/"]).assert_failure(2, "names a directory");
    assert_eq!(project.read("main.scene"), "my work");
}

#[test]
fn every_template_is_formatted_has_no_warning_and_shows_its_feature() {
    let project = TempProject::new();
    for template in ["lecture", "slides", "data", "algorithm", "machine"] {
        let file = format!("{template}.scene");
        project.run_canal(&["new", template, "--template", template]).expect_success();
        project.run_canal(&["fmt", "--check", &file]).expect_success();
        let findings = project.run_canal(&["check", &file, "--format", "json"]).expect_success();
        assert_eq!(findings, "[]\n");
    }
    let inspect = |arguments: &[&str]| {
        project.run_canal(&[&["inspect", "--no-voice"], arguments].concat()).expect_json()
    };
    assert_eq!(inspect(&["lecture.scene", "--at", "1s"])["narration"]["source"], "estimate");
    assert!(inspect(&["slides.scene", "--at", "0.5s"])["note"].is_string());
    // Kepler's third law.
    assert!(inspect(&["data.scene"])["caption"].as_str().unwrap().contains("slope is 1.50."));
    let sorted = serde_json::json!([1, 2, 3, 4, 5, 6, 7]);
    assert_eq!(inspect(&["algorithm.scene"])["vars"]["values"], sorted);
    let machines = &inspect(&["machine.scene", "--keys", "C"])["machines"];
    assert_eq!(machines["turnstile"]["is_locked"], false);
}

#[test]
fn a_data_story_finds_its_table_under_any_name_and_replaces_none() {
    let project = TempProject::new();
    project.run_canal(&["new", "a/{x} `y`", "--template", "data"]).expect_success();
    project.run_canal(&["check", "a/{x} `y`.scene"]).expect_success();

    project.write("mine.csv", "my data");
    let run = project.run_canal(&["new", "mine", "--template", "data"]);
    run.assert_failure(1, "`mine.csv` exists already");
    assert_eq!(project.read("mine.csv"), "my data");
    assert!(!project.path("mine.scene").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn the_lecture_has_a_voice_that_is_installed() {
    let project = TempProject::new();
    let create_lecture = |name: &str, search_path: &str| {
        let mut command =
            project.command(env!("CARGO_BIN_EXE_canal"), &["new", name, "-t", "lecture"]);
        command.env("XDG_DATA_HOME", project.path("data")).env("PATH", search_path);
        ProcessOutput::capture(&mut command).expect_success();
        project.read(name)
    };
    assert!(create_lecture("a.scene", "").contains("voice: \"piper\""));
    assert!(create_lecture("b.scene", "/usr/bin").contains("voice: \"espeak-ng\""));
    for file in ["piper/bin/piper-tts", "voices/en_GB-a-low.onnx", "voices/en_GB-a-low.onnx.json"] {
        project.write(&format!("data/canal/{file}"), "");
    }
    assert!(create_lecture("c.scene", "/usr/bin").contains("voice: \"piper:en_GB-a-low\""));
}
