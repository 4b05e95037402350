//! Language features tested through `canal`: titles, and the memory limit, which needs its allocator.

use crate::support::run_canal_on;

const LECTURE: &str = r#"
stage { title: { en "Locks" de "Schleusen" } }
languages en, de
component Heading() { text words { content: "{stage.title}/{act.title}/{scene.title}" } }
act one {
  title: "First"
  scene a { title: { en "Up" de "Hinauf" }; Heading heading {} }
}
scene b continues a {}
"#;

fn get_content(source: &str, path: &str, options: &[&str]) -> serde_json::Value {
    run_canal_on(source, "inspect", options).expect_json()["elements"][path]["content"].clone()
}

#[test]
fn a_component_reads_the_titles_in_the_viewers_language() {
    let options = ["--scene", "a", "--lang", "de"];
    assert_eq!(get_content(LECTURE, "heading.words", &options), "Schleusen/First/Hinauf");
}

#[test]
fn an_inherited_picture_reads_the_current_scene_whose_title_defaults_to_its_name() {
    assert_eq!(get_content(LECTURE, "heading.words", &["--scene", "b"]), "Locks//b");
}

#[test]
fn declared_names_shadow_the_title_objects() {
    let source = r#"choices act
        scene s { let scene = 3; text words { content: "{act} {scene}" } }"#;
    assert_eq!(get_content(source, "words", &[]), "act 3");
}

#[test]
fn a_title_cannot_depend_on_itself() {
    run_canal_on("scene s { title: scene.title }", "check", &[])
        .assert_failure(1, "must be a constant");
}

#[test]
fn unbounded_allocation_is_stopped_by_the_memory_limit() {
    let source = "scene s { script { var t = \"0123456789\"; for i in 0..20 { t += t }; var all = []; while true { push(all, t + \"!\") } } }";
    run_canal_on(source, "check", &[]).assert_failure(1, "limit on memory");
}

#[test]
fn later_scenes_are_checked_after_a_script_exceeds_the_memory_limit() {
    let source = r#"
        scene a { script { var t = "0123456789"; for i in 0..20 { t += t }; var all = []; while true { push(all, t + "!") } } }
        scene b { var xs = [1]; script { say xs[3] } }"#;
    run_canal_on(source, "check", &[]).assert_failure(1, "there is no item 3");
}

#[test]
fn check_finds_one_bad_state_in_an_hour() {
    let create_scene = |index| {
        format!(
            "scene s{index} {{ var n = 0; dot {{ radius: [1][if n + {index} * 100 == 2317 then 5 else 0] }}
              script {{ for i in 0..30 {{ n = i; step 3s }} }} }}\n"
        )
    };
    let source = String::from_iter((0..40).map(create_scene));
    for options in [&[][..], &["--full"]] {
        run_canal_on(&source, "check", options).assert_failure(1, "in this scene, at 51 s");
    }
}
