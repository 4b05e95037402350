//! Completion, hover, the outline, colours and formatting.

use serde_json::{Value, json};

use super::{Editor, apply_edits, field_values, position};
use crate::support::MAIN;

#[test]
fn completion_replaces_the_word_and_knows_the_latest_text() {
    let text = "scene s { text { content: \"😀\", fo } }";
    let mut editor = Editor::with_main_file(text);
    let items = editor.request_at("completion", text, " } }")["items"].take();
    let item = items.as_array().unwrap().iter().find(|item| item["label"] == "font_size").unwrap();
    assert_eq!(
        apply_edits(text, &json!([item["textEdit"]])),
        text.replace("fo }", "font_size:  }")
    );
    assert!(item["documentation"]["value"].as_str().unwrap().contains("pixels"));

    let text = "machine lock { event fill {} }\nscene s { script { send lock. } }";
    editor.replace_text(MAIN, 1, text);
    assert_eq!(
        field_values(&editor.request_at("completion", text, " } }")["items"], "label"),
        ["fill"]
    );
}

#[test]
fn hovers_explain_the_language_and_the_authors_own_names() {
    let text = "// The water's depth,\n// in pixels.\nlet depth = 120\nscene s {\n  \
                circle { radius: sqrt(depth), fill: tomato }\n  script { wait 1s }\n}";
    let mut editor = Editor::with_main_file(text);
    for (needle, expected) in [
        ("depth)", "let depth = 120\n```\n\nThe water's depth,\nin pixels."),
        ("circle", "A circle."),
        ("radius", "by default `50`"),
        ("sqrt", "sqrt(x)"),
        ("tomato", "#ff6347"),
        ("ait", "Holds the picture."),
    ] {
        let hover = editor.request_at("hover", text, needle);
        assert!(hover["contents"]["value"].as_str().expect(needle).contains(expected), "{hover}");
    }
    assert_eq!(editor.request_at("hover", text, "120"), Value::Null);
    assert_eq!(editor.request_at("documentHighlight", text, "depth)").as_array().unwrap().len(), 2);
}

#[test]
fn the_outline_nests_acts_scenes_and_elements() {
    let mut editor = Editor::with_main_file(include_str!("../../../scenes/lock.scene"));
    let outline = editor.request(MAIN, "documentSymbol", json!({})).unwrap();
    let [lock, .., watch, operate] = &outline.as_array().unwrap()[..] else { panic!("{outline}") };
    assert!(field_values(&lock["children"], "name").contains(&"open_upper_gate"));
    assert_eq!(field_values(&watch["children"], "name"), ["going_down"]);
    assert_eq!(field_values(&operate["children"][0]["children"], "name"), ["canal", "switches"]);
}

#[test]
fn colours_have_swatches_and_spellings() {
    let text = "let red = 1 // #123\nscene s { dot { fill: #00f8, stroke: lime, radius: red } }";
    let mut editor = Editor::with_main_file(text);
    let swatches = editor.request(MAIN, "documentColor", json!({})).unwrap();
    let [blue, lime] = &swatches.as_array().unwrap()[..] else { panic!("{swatches}") };
    assert_eq!(blue["range"]["start"], position(text, "#00f8"));
    assert_eq!(lime["color"], json!({ "red": 0.0, "green": 1.0, "blue": 0.0, "alpha": 1.0 }));
    let mut spellings =
        |swatch: &Value| editor.request(MAIN, "colorPresentation", swatch.clone()).unwrap();
    assert_eq!(field_values(&spellings(lime), "label"), ["lime", "#00ff00", "rgb(0, 255, 0)"]);
    assert_eq!(field_values(&spellings(blue), "label"), ["#0000ff88", "rgb(0, 0, 255, 0.53)"]);
}

#[test]
fn formatting_keeps_the_line_ends_and_leaves_a_broken_file_alone() {
    let text = "\u{feff}let  a=\"ü\"\r\n\r\n\r\nlet b = 2 \r\n";
    let mut editor = Editor::with_main_file(text);
    let edits = editor.request(MAIN, "formatting", json!({})).unwrap();
    assert_eq!(apply_edits(text, &edits), "\u{feff}let a = \"ü\"\r\n\r\nlet b = 2\r\n");
    editor.replace_text(MAIN, 1, "let  a=");
    assert_eq!(editor.request(MAIN, "formatting", json!({})), Ok(json!([])));
}

#[test]
fn a_bad_request_gets_an_error_and_the_server_goes_on() {
    let mut editor = Editor::with_main_file("let a = 1");
    assert!(editor.request(MAIN, "telepathy", json!({})).is_err());
    assert!(editor.request(MAIN, "hover", json!({ "position": "here" })).is_err());
    let far = json!({ "position": { "line": 99, "character": 99 } });
    assert_eq!(editor.request(MAIN, "hover", far.clone()), Ok(Value::Null));
    assert_eq!(editor.request("closed.scene", "completion", far), Ok(Value::Null));
    assert_eq!(editor.client.shutdown(), Some(0));
}
