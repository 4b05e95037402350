//! Each file in `tests/golden` against the `.snap` beside it, which `scripts/update-golden` writes.

use std::path::Path;

use crate::base::report;
use crate::base::source::{Source, Sources};

use super::{parse, scenes_under, tree_of, tree_printer};

pub fn check_golden(scene: &Path, actual: &str) {
    let mut settings = insta::Settings::new();
    settings.set_snapshot_path(scene.parent().unwrap());
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    settings.bind(|| insta::assert_snapshot!(scene.file_stem().unwrap().to_str(), actual));
}

#[test]
fn valid_files_match_their_golden_trees() {
    for (path, text) in scenes_under("tests/golden/parses") {
        check_golden(&path, &tree_of(&text));
    }
}

#[test]
fn invalid_files_match_their_golden_errors_and_recovered_trees() {
    for (path, text) in scenes_under("tests/golden/fails") {
        let parsed = parse(&text);
        assert!(!parsed.diagnostics.is_empty(), "{} parses", path.display());
        let name = path.file_name().unwrap().display().to_string();
        let mut sources = Sources::default();
        sources.add(Source { path: name.clone(), name, text: text.into() });
        let errors = parsed.diagnostics.iter().map(|error| report::render(error, &sources, false));
        let messages = errors.collect::<Vec<_>>().join("\n");
        check_golden(&path, &format!("{messages}\n{}", tree_printer::items(&parsed.items)));
    }
}

#[test]
fn the_gallery_parses() {
    for (path, text) in scenes_under("scenes") {
        assert_eq!(parse(&text).diagnostics, [], "{}", path.display());
    }
}
