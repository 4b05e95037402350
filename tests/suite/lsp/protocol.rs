//! URI spellings and the server's lifecycle.

use super::*;

#[test]
fn unencoded_uri_characters_are_accepted_and_echoed() {
    let project = TempProject::new();
    project.write("[a]^|100%/shared.scene", "let radius = 1");
    let mut client = Client::start(Some(&uri(&project, "[a]^|100%")));
    let main = uri(&project, "[a]^|100%/ü b/main.scene");
    let text =
        "use \"../shared.scene\"\nlet width = radius\nscene s { dot { at: (width, missing) } }";
    project.write("[a]^|100%/ü b/main.scene", text);
    client.open(&main, text);
    let diagnostics = client.wait_for_diagnostics(&main, |_| true);
    let messages = field_values(&diagnostics, "message");
    // `radius` resolves only if the workspace root was understood too.
    assert!(messages.concat().contains("`missing`"), "{messages:?}");
    assert!(!messages.concat().contains("`radius`"), "{messages:?}");

    let text = text.replace("missing", "0");
    client.change(&main, 1, json!([{ "text": text }]));
    let params = json!({
        "textDocument": { "uri": main }, "position": position(&text, "width"), "newName": "span",
    });
    let edit = client.request("textDocument/rename", params).unwrap();
    assert_eq!(apply_edits(&text, &edit["changes"][&main]), text.replace("width", "span"));
}

#[test]
fn after_shutdown_requests_fail_and_notifications_are_ignored() {
    let mut client = Client::start(None);
    client.request("shutdown", Value::Null).unwrap();
    client.notify("$/cancelRequest", json!({ "id": 1 }));
    for method in ["textDocument/hover", "shutdown"] {
        assert_eq!(client.request(method, Value::Null).unwrap_err(), "the server has shut down");
    }
    assert_eq!(client.exit(), Some(0));
    assert_eq!(Client::start(None).exit(), Some(1));
}
