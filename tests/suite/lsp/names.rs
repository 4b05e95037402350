//! Definitions, references and renaming.

use serde_json::{Value, json};

use super::{Editor, apply_edits, position};
use crate::support::MAIN;

fn rename(editor: &mut Editor, name: &str, at: Value, new: &str) -> Result<Value, String> {
    let edit = editor.request(name, "rename", json!({ "position": at, "newName": new }))?;
    Ok(edit["changes"].clone())
}

#[test]
fn rename_changes_exactly_the_references_to_the_symbol() {
    // `@` is the name to change, and `old` is another thing of the same name.
    let cases = [
        "let @ = 1; fn f(old) = old; scene s { text { content: \"😀 {@:.1} old\", wrap: @ } }",
        "component C(@) { dot { radius: @ } }; let old = 1; scene s { C { @: old } }",
        "scene s { if true { dot @ {} } else { dot @ {} }; group g { dot old {} }; script { show @, g.old } }",
        "scene s { if true { dot @ {} } else { dot @ {} } }",
        "scene @ {}; scene next continues @ { var old = 1 }",
        "machine m { states @, b; @ -> b on go; accept @ }; scene s { script { reach m.state == @ } }",
        "machine m { var n: 0..2; event @ { n = 1 } }
         scene s { diagram { machine: m, without: [@] }; script { send m.@ } }",
        "scene s { var @ = 0; slider { value: @ }; script { tween @ to 1; @ += 1; for old in [@] {} } }",
    ];
    let mut editor = Editor::with_main_file("");
    for (version, case) in (1..).zip(cases) {
        let text = case.replace('@', "old");
        editor.replace_text(MAIN, version, &text);
        let changes = rename(&mut editor, MAIN, position(case, "@"), "größer").expect(case);
        assert_eq!(apply_edits(&text, &changes[editor.uri(MAIN)]), case.replace('@', "größer"));
    }
}

#[test]
fn rename_that_changes_resolution_is_rejected() {
    let cases = [
        ("let a = 1", "a =", "while", "reserved word"),
        ("let a = 1", "a =", "two words", "not a name"),
        ("let a = 1; let b = 2", "a =", "b", "declared twice"),
        ("let a = 1; fn f(x) = x + a", "a =", "x", "clash"),
        ("fn f(x) = x; let y = sin(1)", "f(", "sin", "clash"),
        ("scene s { dot p {}; dot q {} }", "p {", "q", "clash"),
        ("let y = sin(1)", "sin", "wave", "the language itself"),
        ("let a = 1\nlet b = a +", "a =", "c", "error on line 2"),
        ("proc p() { show q }; scene s { dot q {} }", "q {", "r", "any scene's element"),
    ];
    let mut editor = Editor::with_main_file("");
    for (version, (text, needle, new, reason)) in (1..).zip(cases) {
        editor.replace_text(MAIN, version, text);
        let error = rename(&mut editor, MAIN, position(text, needle), new).expect_err(text);
        assert!(error.contains(reason), "{text}: {error}");
    }
}

#[test]
fn names_are_followed_into_files_that_are_not_open() {
    let (part, boat) = ("my parts/boat.scene", "// A barge.\ncomponent Boat() {}");
    let importer = "use \"my parts/boat.scene\"\nscene s { Boat {} }";
    let mut editor = Editor::new();
    editor.project.write(part, boat);
    editor.project.write("other.scene", importer);
    editor.project.write("stranger.scene", "// Of no use here.\ncomponent Boat() {}");
    editor.open(MAIN, importer);

    let definition = editor.request_at("definition", importer, "oat {}");
    assert_eq!(definition["uri"], editor.uri(part));
    assert_eq!(definition["range"]["start"], position(boat, "Boat"));
    assert_eq!(editor.request_at("definition", importer, "parts")["uri"], editor.uri(part));
    for (with_declaration, count) in [(true, 3), (false, 2)] {
        let context = json!({ "includeDeclaration": with_declaration });
        let params = json!({ "position": position(importer, "Boat"), "context": context });
        assert_eq!(
            editor.request(MAIN, "references", params).unwrap().as_array().unwrap().len(),
            count
        );
    }

    editor.open(part, boat);
    let changes = rename(&mut editor, part, position(boat, "Boat"), "Barge").unwrap();
    assert_eq!(changes.as_object().unwrap().len(), 3);
    assert_eq!(
        apply_edits(importer, &changes[editor.uri("other.scene")]),
        importer.replace("Boat", "Barge")
    );
    editor.project.write("other.scene", format!("{importer}\ncomponent Barge() {{}}"));
    let error = rename(&mut editor, part, position(boat, "Boat"), "Barge").unwrap_err();
    assert!(error.contains("other.scene"), "{error}");
}
