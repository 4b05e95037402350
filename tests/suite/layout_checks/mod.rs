//! The layout warnings of `canal check`, on the scenes in `tests/layout`.

mod planted;

use std::fs;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{MAIN, TempProject, run_canal_on};

fn get_cases_directory() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/layout")
}

/// The diagnostics of the main file, which must have no error.
#[track_caller]
fn check_project(project: &TempProject) -> Vec<Value> {
    let run = project.run_canal(&["check", MAIN, "--format", "json"]);
    assert_eq!(run.code, Some(0), "{}{}", run.stdout, run.stderr);
    serde_json::from_str(&run.stdout).unwrap()
}

fn list_fields(diagnostics: &[Value], field: &str) -> Value {
    diagnostics.iter().map(|diagnostic| diagnostic[field].clone()).collect()
}

/// Compares the warnings of `tests/layout/NAME.scene` with its `expect:` comments.
fn assert_expected_warnings(name: &str) {
    let source = fs::read_to_string(get_cases_directory().join(format!("{name}.scene"))).unwrap();
    let (project, mut png) = (TempProject::with_scene(&source), Cursor::new(Vec::new()));
    let halves = image::GrayImage::from_fn(64, 32, |x, _| [if x < 32 { 0 } else { 255 }].into());
    halves.write_to(&mut png, image::ImageFormat::Png).unwrap();
    project.write("halves.png", png.into_inner());
    let lines = source.lines().zip(1..);
    let expected =
        lines.filter_map(|(text, line)| Some(json!([line, text.split_once("// expect: ")?.1])));
    let warnings = check_project(&project);
    let actual = Vec::from_iter(warnings.iter().map(|it| json!([it["line"], it["code"]])));
    assert_eq!(actual, Vec::from_iter(expected), "{warnings:#?}");
    assert!(warnings.iter().all(|it| it["severity"] == "warning" && it["help"].is_string()));
}

#[test]
fn visible_ink_overlaps_at_rest() {
    assert_expected_warnings("overlap");
}

#[test]
fn cut_texts_and_absent_elements_are_off_stage() {
    assert_expected_warnings("off_stage");
}

#[test]
fn the_minimum_size_applies_on_screen() {
    assert_expected_warnings("size");
}

#[test]
fn contrast_is_measured_against_what_is_painted() {
    assert_expected_warnings("contrast");
}

#[test]
fn captions_need_room_and_time() {
    assert_expected_warnings("captions");
}

#[test]
fn a_tween_detaches_a_property_from_its_variable() {
    assert_expected_warnings("overrides");
}

#[test]
fn a_comment_allows_a_code_in_one_entry() {
    assert_expected_warnings("allow");
}

#[test]
fn json_names_the_scene_time_language_and_elements() {
    let source = r#"languages en, de, fr
scene first { script { wait 5s } }
scene second {
  text west { content: { en "Gate" de "Schleusenobertor" fr "Porte" }, at: (-70, 0) }
  text east { content: "→ 1", at: (30, 0) }
  text tiny { content: "2", at: (0, 100), font_size: 5 }
  script { wait 1s; show east over 0.5s; wait 3s }
}"#;
    let warnings = check_project(&TempProject::with_scene(source));
    // A fault of every language is reported once.
    assert_eq!(list_fields(&warnings, "code"), json!(["text-overlap", "text-too-small"]));
    assert_eq!(list_fields(&warnings, "scene"), json!(["second", "second"]));
    assert_eq!(list_fields(&warnings, "time"), json!([1.5, 0.0]));
    assert_eq!(list_fields(&warnings, "language"), json!(["de", "en"]));
    assert_eq!(list_fields(&warnings, "elements"), json!([["east", "west"], ["tiny"]]));
    assert_eq!(warnings[0]["related"][0]["line"], 4);
}

#[test]
fn an_error_in_a_frame_has_its_scene_and_time() {
    let source = "scene s { var k = 0; dot { radius: [1][k] }; script { wait 2s; k = 3 } }";
    let run = run_canal_on(source, "check", &["--format", "json"]);
    let error = &serde_json::from_str::<Value>(&run.stdout).unwrap()[0];
    assert_eq!(json!([error["code"], error["scene"], error["time"]]), json!(["index", "s", 2.0]));
}

#[test]
fn deny_warnings_fails_unless_they_are_allowed() {
    let entry = "text { content: \"a\", font_size: 5 }";
    let source = format!("scene s {{\n  {entry}\n}}\n");
    run_canal_on(&source, "check", &[]).assert_failure(0, "warning[text-too-small]");
    run_canal_on(&source, "check", &["--deny-warnings"]).assert_failure(1, "text-too-small");

    let allowed = format!("scene s {{\n  // canal: allow(text-too-small)\n  {entry}\n}}\n");
    let project = TempProject::with_scene(&allowed.replace("  ", ""));
    project.run_canal(&["fmt", MAIN]).expect_success();
    assert_eq!(project.read(MAIN), allowed);
    project.run_canal(&["check", MAIN, "--deny-warnings"]).expect_success();
}

#[test]
fn other_commands_omit_an_allowed_warning() {
    let source = "// canal: allow(duplicate)\nlet map = [1: 0, 1: 0]\nscene s {}";
    assert_eq!(run_canal_on(source, "inspect", &[]).stderr, "");
}

#[test]
fn thousands_of_texts_in_one_spot_give_one_warning_within_the_work_limit() {
    let source = "scene s { for i in 0..3000 { text { content: \"{i}\" } } }";
    let warnings = check_project(&TempProject::with_scene(source));
    assert_eq!(list_fields(&warnings, "code"), json!(["text-overlap"]));
}
