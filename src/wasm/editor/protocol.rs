//! The JSON messages of the playground. Offsets count UTF-16 code units in the main file.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::ide::highlight::HighlightKind;
use crate::wasm::protocol::Metadata;

/// The message's payload is the current text of the file `main`.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct EditorMessage {
    pub main: String,
    pub request: EditorRequest,
}

/// The response has the same tag as its request. Files and fonts are added beforehand.
#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum EditorRequest {
    /// Opens the file, or reloads it and keeps the playhead. After an error, the last version plays on.
    Load(()),
    /// Does what `canal check` does.
    Check(()),
    /// Strips the sources for a page, and finds what else that needs.
    PreparePage(()),
    Highlight(()),
    Complete(usize),
    Hover(usize),
    Format(()),
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum EditorResponse {
    Load(LoadOutcome),
    Check(Vec<EditorDiagnostic>),
    PreparePage(PreparedPage),
    /// The start, end and kind of each range, in ascending order.
    Highlight(Vec<(usize, usize, HighlightKind)>),
    Complete(EditorCompletions),
    Hover(Option<EditorHover>),
    /// Null if the text does not parse.
    Format(Option<String>),
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct LoadOutcome {
    /// Null if there are errors.
    pub metadata: Option<Metadata>,
    pub diagnostics: Vec<EditorDiagnostic>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct EditorDiagnostic {
    pub from: usize,
    pub to: usize,
    #[cfg_attr(test, ts(type = r#""error" | "warning" | "note""#))]
    pub severity: &'static str,
    pub code: String,
    pub message: String,
    /// The help, and the labels of related spans.
    pub details: Vec<String>,
    pub fix: Option<EditorFix>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct EditorFix {
    pub title: String,
    pub from: usize,
    pub to: usize,
    pub insert: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct EditorCompletions {
    /// The start of the word that an item replaces.
    pub from: usize,
    /// The likeliest first.
    pub items: Vec<EditorCompletion>,
    pub is_incomplete: bool,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct EditorCompletion {
    pub name: String,
    /// What is typed after the name.
    pub suffix: &'static str,
    /// The name of a variant of `ide::Category`.
    pub category: String,
    pub heading: String,
    pub doc: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct EditorHover {
    pub from: usize,
    pub to: usize,
    pub heading: String,
    pub doc: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PreparedPage {
    pub metadata: Metadata,
    /// The main file and its imports by path, without comments and notes.
    pub sources: BTreeMap<String, String>,
    /// A bit mask that selects the player's patches.
    pub features: usize,
    /// Whether it needs each of `WebRuntime::grammars`.
    pub needs_grammars: [bool; 2],
    pub needs_italics: bool,
    /// Whether `WebRuntime::basic_fonts` lack a character that it can show.
    pub needs_whole_fonts: bool,
}
