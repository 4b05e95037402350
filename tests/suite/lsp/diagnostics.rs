//! Errors while typing.

use serde_json::json;

use super::{Client, Editor, apply_edits, field_values, position, uri};
use crate::support::{MAIN, TempProject};

#[test]
fn columns_are_utf_16_with_crlf_and_a_byte_order_mark() {
    let text = "\u{feff}let a = oops\r\nscene s { text { content: \"😀\", raduis: 1 } }\r\n";
    let name = "über uns.scene";
    let mut editor = Editor::new();
    editor.open(name, text);
    let diagnostics = editor.wait_for_diagnostic(name, "raduis");
    assert_eq!(diagnostics[0]["range"]["start"], json!({ "line": 0, "character": 9 }));
    assert_eq!(diagnostics[1]["range"]["start"], json!({ "line": 1, "character": 32 }));
    let edits = [0, 1].map(
        |index| json!({ "range": diagnostics[index]["range"], "text": (["1", "wrap"][index]) }),
    );
    editor.client.change(&editor.uri(name), 1, json!(edits));
    editor.wait_for_no_diagnostics(name);
    assert_eq!(editor.client.shutdown(), Some(0));
}

#[test]
fn syntax_errors_do_not_hide_other_errors() {
    let mut editor = Editor::with_main_file(
        "scene a {\n  circle { at: }\n\nscene b { rect { fill: tomatoe } }\n",
    );
    let diagnostics = editor.wait_for_diagnostic(MAIN, "did you mean `tomato`?");
    assert!(diagnostics.as_array().unwrap().len() >= 2, "{diagnostics}");
}

#[test]
fn full_check_runs_in_the_background_and_is_cancelled() {
    let infinite_loop =
        "fn spin() { while true {} }\nlet stuck = spin()\nscene s { script { while true {} } }";
    let mut editor = Editor::with_main_file(infinite_loop);
    editor.wait_for_no_diagnostics(MAIN);
    std::thread::sleep(std::time::Duration::from_millis(300));
    assert!(
        field_values(&editor.request_at("completion", infinite_loop, "while")["items"], "label")
            .contains(&"return")
    );
    editor.replace_text(MAIN, 1, "scene s { var xs = [1]\nscript { xs[0] = xs[1] } }");
    // Had the endless check run to its limit, its error would come first.
    let diagnostics = editor
        .client
        .wait_for_diagnostics(&editor.uri(MAIN), |list| list["diagnostics"] != json!([]));
    assert_eq!(diagnostics[0]["range"]["start"]["line"], 1);
    assert!(!field_values(&diagnostics, "message").concat().contains("limit"), "{diagnostics}");
}

#[test]
fn rule_violations_and_layout_warnings_are_published() {
    let mut editor =
        Editor::with_main_file("machine m { var n: 0..2; event up { n = 1 }; always low: n == 0 }");
    editor.wait_for_diagnostic(MAIN, "the rule `low` is broken");
    editor.replace_text(MAIN, 1, "scene s { text { content: \"Far\", at: (900, 0) } }");
    let warning = &editor.wait_for_diagnostic(MAIN, "never on the stage")[0];
    assert_eq!((&warning["severity"], &warning["code"]), (&2.into(), &"off-stage".into()));
    let allowed = "scene s {\n// canal: allow(off-stage)\ntext { content: \"Far\", at: (900, 0) }\n\
        text { content: \"Faint\", fill: yellow } }";
    editor.replace_text(MAIN, 2, allowed);
    assert_eq!(
        field_values(&editor.wait_for_diagnostic(MAIN, "contrast"), "code"),
        ["low-contrast"]
    );
}

#[test]
fn open_documents_override_the_disk_and_update_importers() {
    let (part, main) =
        ("parts/size.scene", "use \"parts/size.scene\"\nscene s { dot { radius: big } }");
    let mut editor = Editor::new();
    editor.project.write(part, "let big = 9");
    editor.open(MAIN, main);
    editor.wait_for_no_diagnostics(MAIN);
    editor.open(part, "let large = 9");
    editor.wait_for_diagnostic(MAIN, "nothing is called `big`");
    editor
        .client
        .notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri(part) } }));
    editor.wait_for_no_diagnostics(MAIN);

    editor.project.write(part, "let big = nine");
    let changes = json!({ "changes": [{ "uri": editor.uri(part), "type": 2 }] });
    editor.client.notify("workspace/didChangeWatchedFiles", changes);
    editor.wait_for_diagnostic(part, "nothing is called `nine`");
    assert_eq!(
        editor.wait_for_diagnostic(MAIN, "has an error")[0]["range"]["start"],
        position(main, "\"parts")
    );
    editor
        .client
        .notify("textDocument/didClose", json!({ "textDocument": { "uri": editor.uri(MAIN) } }));
    editor.wait_for_no_diagnostics(part);
}

#[test]
fn a_missing_file_is_found_after_a_save() {
    let mut editor = Editor::with_main_file("use \"late.scene\"\nscene s {}");
    editor.wait_for_diagnostic(MAIN, "there is no file `late.scene`");
    editor.project.write("late.scene", "");
    editor
        .client
        .notify("textDocument/didSave", json!({ "textDocument": { "uri": editor.uri(MAIN) } }));
    editor.wait_for_no_diagnostics(MAIN);
}

#[test]
fn imported_file_is_checked_in_its_importers_context() {
    let mut editor = Editor::new();
    editor.open("words.scene", "let hello = { en \"Hello\" de \"Hallo\" }");
    editor.wait_for_diagnostic("words.scene", "`de` is not declared");
    editor.open(MAIN, "languages en, de\nuse \"words.scene\"\nscene s {}");
    editor.wait_for_no_diagnostics("words.scene");
}

#[test]
fn files_are_read_only_within_the_workspace() {
    let project = TempProject::new();
    project.write("secret.scene", "let hidden = 1");
    project.write("talk/shared.scene", "let shared = 1");
    project.write("talk/parts/boat.scene", "");
    let boat = uri(&project, "talk/parts/boat.scene");
    let first_diagnostics = |root: Option<&str>, text: &str| {
        let mut client = Client::start(root);
        client.open(&uri(&project, "secret.scene"), "let hidden = 1");
        client.open(&boat, text);
        client.wait_for_diagnostics(&boat, |_| true)
    };
    let root = uri(&project, "talk");
    let inside = "use \"../shared.scene\"\nlet own = shared";
    assert_eq!(first_diagnostics(Some(&root), inside), json!([]));
    for (root, text, severity) in [
        (None, inside, 1),
        (Some(&*root), "use \"../../secret.scene\"", 1),
        (Some(&*root), "use \"../shared.scene\"\nscene s {}", 2),
    ] {
        let diagnostics = first_diagnostics(root, text);
        assert!(
            field_values(&diagnostics, "message")[0].contains("outside the scene's directory"),
            "{diagnostics}"
        );
        assert_eq!(diagnostics[0]["severity"], severity);
    }
}

#[test]
fn an_untitled_file_is_checked_but_reads_nothing() {
    let mut client = Client::start(None);
    client.open("untitled:Untitled-1", "use \"Cargo.toml\"");
    let diagnostics = client.wait_for_diagnostics("untitled:Untitled-1", |_| true);
    assert!(
        field_values(&diagnostics, "message")[0].contains("save this file first"),
        "{diagnostics}"
    );
}

#[test]
fn quick_fixes_correct_typos_units_and_missing_translations() {
    let cases = [
        ("scene s { circle { raduis: 4 } }", "scene s { circle { radius: 4 } }"),
        ("scene s { script { wait 2 } }", "scene s { script { wait 2s } }"),
        (
            "let t = { en \"a\" }\nlanguages en, de",
            "let t = { en \"a\" de \"\" }\nlanguages en, de",
        ),
    ];
    let mut editor = Editor::with_main_file("");
    for (version, (before, after)) in (1..).zip(cases) {
        editor.replace_text(MAIN, version, before);
        let start = json!({ "line": 0, "character": 0 });
        let params =
            json!({ "range": { "start": start, "end": start }, "context": { "diagnostics": [] } });
        let fixes = editor.request(MAIN, "codeAction", params).unwrap();
        assert_eq!(apply_edits(before, &fixes[0]["edit"]["changes"][editor.uri(MAIN)]), after);
    }
}

/// The limits on work, states and elements take too long unoptimised, and travel the same way.
#[test]
fn limits_are_reported_at_their_spans() {
    let mut editor = Editor::with_main_file("");
    let cases = [
        (" ".repeat(32 << 20) + "//", "32 MiB", 0),
        (format!("\nlet a = {}", "(".repeat(201)), "limit of 200", 1),
        ("\nfn f(n) = f(n + 1)\nlet a = f(0)".into(), "call depth, 5000", 1),
        ("\nlet a = reverse(0..1e12)".into(), "20 million items", 1),
        ("\nstage { size: (16385, 10) }".into(), "16384", 1),
        ("\nscene s { script { wait 86401s } }".into(), "24 hours", 1),
        ("\nmachine m { event e(a: 0..=1000000) {} }".into(), "1000000 events", 1),
        ("\nscene s { image { file: \"../a.png\" } }".into(), "outside the scene's directory", 1),
    ];
    for (version, (text, message, line)) in (1..).zip(cases) {
        editor.replace_text(MAIN, version, &text);
        assert_eq!(
            editor.wait_for_diagnostic(MAIN, message)[0]["range"]["start"]["line"],
            line,
            "{message}"
        );
    }
}
