//! End-to-end tests of the language server.

mod client;
mod diagnostics;
mod names;
mod neovim;
mod protocol;
mod requests;

use serde_json::{Value, json};

use self::client::Client;
use crate::support::{MAIN, TempProject};

/// A server whose workspace is a temporary directory.
struct Editor {
    client: Client,
    project: TempProject,
}

fn uri(project: &TempProject, name: &str) -> String {
    let root = project.path("").canonicalize().unwrap();
    format!("file://{}/{}", root.display(), name.replace(' ', "%20").replace('ü', "%C3%BC"))
}

/// The position of the first `needle` in a text.
fn position(text: &str, needle: &str) -> Value {
    let before = &text[..text.find(needle).expect(needle)];
    let column = before.rsplit('\n').next().unwrap().encode_utf16().count();
    json!({ "line": before.matches('\n').count(), "character": column })
}

/// Applies LSP text edits to `text`.
fn apply_edits(text: &str, edits: &Value) -> String {
    let mut units = Vec::from_iter(text.encode_utf16());
    let offset = |at: &Value| {
        let lines = text.split_inclusive('\n').take(at["line"].as_u64().unwrap() as usize);
        lines.flat_map(str::encode_utf16).count() + at["character"].as_u64().unwrap() as usize
    };
    for edit in edits.as_array().unwrap().iter().rev() {
        let range = offset(&edit["range"]["start"])..offset(&edit["range"]["end"]);
        units.splice(range, edit["newText"].as_str().unwrap().encode_utf16());
    }
    String::from_utf16(&units).unwrap()
}

/// One field of each object in a list.
fn field_values<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}

impl Editor {
    fn new() -> Self {
        let project = TempProject::new();
        Self { client: Client::start(Some(&uri(&project, ""))), project }
    }

    /// With a main file that is open, and has never been saved.
    fn with_main_file(text: &str) -> Self {
        let mut editor = Self::new();
        editor.open(MAIN, text);
        editor
    }

    fn uri(&self, name: &str) -> String {
        uri(&self.project, name)
    }

    fn open(&mut self, name: &str, text: &str) {
        self.client.open(&self.uri(name), text);
    }

    fn replace_text(&mut self, name: &str, version: i32, text: &str) {
        self.client.change(&self.uri(name), version, json!([{ "text": text }]));
    }

    fn request(&mut self, name: &str, method: &str, mut params: Value) -> Result<Value, String> {
        params["textDocument"] = json!({ "uri": self.uri(name) });
        self.client.request(&format!("textDocument/{method}"), params)
    }

    fn request_at(&mut self, method: &str, text: &str, needle: &str) -> Value {
        self.request(MAIN, method, json!({ "position": position(text, needle) })).unwrap()
    }

    /// Waits for diagnostics of which one contains `message`.
    fn wait_for_diagnostic(&mut self, name: &str, message: &str) -> Value {
        let has_message =
            |list: &Value| field_values(&list["diagnostics"], "message").concat().contains(message);
        self.client.wait_for_diagnostics(&self.uri(name), has_message)
    }

    fn wait_for_no_diagnostics(&mut self, name: &str) {
        self.client.wait_for_diagnostics(&self.uri(name), |list| list["diagnostics"] == json!([]));
    }
}
