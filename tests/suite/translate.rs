//! `canal translate`, and the PO files that it writes.

use crate::support::{MAIN, ProcessOutput, TempProject};

const SCENE: &str = r#"languages en, de, fr
use "part.scene"
scene talk {
  let a = 0.5; let b = 2
  text first { content: "{a} of {b}" }
  text second { content: { en "Gate" de "Tor" fr "Vanne" }, at: (0, 90) }
  Sign sign { at: (0, 180) }
  script { say { en "The \"gate\" `\pi`" de "Das Tor" }; wait 2s }
}"#;

const CATALOG: &str = r#"# For the editor only.
msgid "{a} of {b}"
msgstr "sur {b}, { a }"

msgid "Gate"
msgstr "Porte"

msgid "Keep out"
msgstr ""
"Entrée "
"interdite"

msgid "The \\\"gate\\\" `\\pi`"
msgstr "La \"porte\" `\\pi`"
"#;

fn create_project() -> TempProject {
    let project = TempProject::with_scene(SCENE);
    project.write("part.scene", "component Sign() { text words { content: \"Keep out\" } }");
    project
}

#[track_caller]
fn assert_shows(project: &TempProject, language: &str, expected: &[&str]) {
    let report =
        project.run_canal(&["inspect", MAIN, "--at", "1s", "--lang", language]).expect_json();
    for text in expected {
        let quoted = serde_json::to_string(text).unwrap();
        assert!(report.to_string().contains(&quoted), "no {quoted} in {report}");
    }
}

#[test]
fn a_catalog_translates_its_language_alone_however_it_is_saved() {
    let project = create_project();
    for catalog in [CATALOG.to_owned(), format!("\u{feff}{}", CATALOG.replace('\n', " \r\n"))] {
        project.write("main.fr.po", catalog);
        assert_eq!(project.run_canal(&["check", MAIN]).stderr, "");
        assert_shows(
            &project,
            "fr",
            &["sur 2, 0,5", "Vanne", "Entrée interdite", "La \"porte\" `\\pi`"],
        );
        assert_shows(&project, "de", &["0.5 of 2", "Tor", "Keep out", "Das Tor"]);
    }
}

#[test]
fn msgfmt_accepts_a_new_and_an_updated_catalog() {
    let project = create_project();
    let translate_and_compile = || {
        let summary = project.run_canal(&["translate", MAIN, "--lang", "fr"]).expect_success();
        let mut msgfmt = project.command("msgfmt", &["-c", "-o", "fr.mo", "main.fr.po"]);
        ProcessOutput::capture(&mut msgfmt).expect_success();
        summary
    };
    assert_eq!(translate_and_compile(), "main.fr.po: 1 translated, 0 fuzzy, 3 empty\n");
    assert!(project.read("main.fr.po").contains("#: part.scene:1\nmsgid \"Keep out\""));

    let outdated = CATALOG.replace("Keep out", "Keep out!");
    project.write("main.fr.po", outdated + "\n# Old.\nmsgid \"Removed\"\nmsgstr \"Retiré\"\n");
    assert_eq!(translate_and_compile(), "main.fr.po: 3 translated, 1 fuzzy, 0 empty\n");
    let updated = project.read("main.fr.po");
    assert!(updated.contains("Retiré") && updated.contains("# Old."));
    assert_shows(&project, "fr", &["sur 2, 0,5", "Keep out"]);
}

#[test]
fn a_failed_update_leaves_the_catalog_unchanged() {
    let project = create_project();
    let damaged = CATALOG.replace("\"Porte\"", "\"Porte");
    project.write("main.fr.po", &damaged);
    project.run_canal(&["translate", MAIN, "--lang", "fr"]).assert_failure(1, "main.fr.po:6:");
    assert_eq!(project.read("main.fr.po"), damaged);

    project.write("main.fr.po", CATALOG);
    project.write("part.scene", "component Sign( {");
    project.run_canal(&["translate", MAIN, "--lang", "fr"]).assert_failure(1, "part.scene:1:");
    assert_eq!(project.read("main.fr.po"), CATALOG);
}

#[test]
fn the_language_must_be_a_tag_other_than_the_default() {
    let project = create_project();
    project.run_canal(&["translate", MAIN, "--lang", "../x"]).assert_failure(2, "--lang");
    project.run_canal(&["translate", MAIN, "--lang", "en"]).assert_failure(2, "is written");
    let output = project.run_canal(&["translate", MAIN, "--lang", "pt-br"]).expect_success();
    assert!(output.contains("main.pt-BR.po") && output.contains("add `pt-BR`"), "{output}");
}

#[test]
fn a_catalog_with_control_characters_stays_readable_after_an_update() {
    let project = create_project();
    let catalog = CATALOG.replace("Entrée ", "Entrée\tn\x0c");
    project.write("main.fr.po", catalog);
    for _ in 0..2 {
        project.run_canal(&["translate", MAIN, "--lang", "fr"]).expect_success();
    }
    assert!(project.read("main.fr.po").contains("Entrée\tn\x0cinterdite"));
}

#[test]
fn a_huge_plural_index_is_an_error() {
    let project = create_project();
    project.write("main.fr.po", "msgid \"Gate\"\nmsgstr[4294967296] \"Porte\"\n");
    project.run_canal(&["check", MAIN]).assert_failure(1, "main.fr.po:2:1");
}

#[test]
fn a_long_word_with_escapes_stays_readable_after_an_update() {
    let project = create_project();
    let entries = (60..90).map(|length| {
        format!("msgid \"old {length}\"\nmsgstr \"{}{}\"\n\n", "a".repeat(length), r#"\\\"b"#)
    });
    project.write("main.fr.po", String::from_iter(entries));
    for _ in 0..2 {
        project.run_canal(&["translate", MAIN, "--lang", "fr"]).expect_success();
    }
}
