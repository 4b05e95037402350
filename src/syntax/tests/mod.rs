//! Tests of the parser, the formatter and the grammars that must agree with them.

mod edge_cases;
mod editor_grammars;
mod format;
mod golden;
mod keyword_lists;
mod tree_printer;

use std::fs;
use std::path::{Path, PathBuf};

use crate::base::source::FileId;
use crate::syntax::parse::Parsed;

fn get_project_path(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

fn parse(text: &str) -> Parsed {
    crate::syntax::parse(FileId(0), text)
}

/// The printed tree of a text that must parse.
#[track_caller]
fn tree_of(text: &str) -> String {
    let parsed = parse(text);
    assert_eq!(parsed.diagnostics, [], "in:\n{text}");
    tree_printer::items(&parsed.items)
}

/// Every `.scene` file under a directory of the project, with its text.
fn scenes_under(directory: &str) -> Vec<(PathBuf, String)> {
    let mut pending = vec![get_project_path(directory)];
    let mut scenes = Vec::new();
    while let Some(path) = pending.pop() {
        let is_built = ["target", "node_modules", ".git"].iter().any(|name| path.ends_with(name));
        if path.is_dir() && !is_built {
            pending.extend(fs::read_dir(path).unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|extension| extension == "scene") {
            let text = fs::read_to_string(&path).unwrap();
            scenes.push((path, text));
        }
    }
    assert!(!scenes.is_empty(), "no scenes in {directory}");
    scenes.sort();
    scenes
}
