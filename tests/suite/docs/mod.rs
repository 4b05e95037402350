//! The manual: its examples run and its links resolve.

mod command;
mod examples;
mod links;

use std::fs;
use std::path::PathBuf;

use crate::support::get_project_path;

/// The README, every page under `docs/` and the preface of `canal docs`, with its text.
fn read_pages() -> Vec<(PathBuf, String)> {
    let listed =
        |project| fs::read_dir(get_project_path(project)).unwrap().map(|it| it.unwrap().path());
    let files = ["", "docs", "docs/guide", "src/cli/docs"].into_iter().flat_map(listed);
    let read_pages = files.filter(|path| path.extension().is_some_and(|it| it == "md"));
    read_pages.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect()
}
