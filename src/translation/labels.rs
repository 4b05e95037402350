//! The player's own labels: built in for the major languages, and otherwise from a PO file.

use std::collections::BTreeMap;

use super::catalog::{Catalog, get_catalog_path};
use crate::base::files::Files;
use crate::base::limits::SOURCE_BYTES;

/// A row for each label and a column for each language. The first row has the language tags, and
/// the first column the English labels, which identify them.
const TABLE: &str = include_str!("labels.tsv");

/// The `msgctxt` of a label in a PO file.
pub const LABEL_CONTEXT: &str = "player";

/// Maps each English label to its translation.
pub struct Labels(pub BTreeMap<&'static str, String>);

impl Labels {
    /// Prefers the PO file beside `main`, then the built-in translation, then English.
    pub fn load(files: &dyn Files, main: &str, tag: &str) -> Self {
        let bytes = files.read(&get_catalog_path(main, tag), SOURCE_BYTES).unwrap_or_default();
        // The compiler reports a file that it cannot parse.
        let text = str::from_utf8(&bytes).unwrap_or_default().trim_start_matches('\u{feff}');
        let catalog = Catalog::parse(Default::default(), text).unwrap_or_default();
        let built_in = iterate_column(find_column(tag).unwrap_or(0));
        let translate = |(id, text)| (id, catalog.get_label(id).unwrap_or(text).to_owned());
        Self(iterate_column(0).zip(built_in).map(translate).collect())
    }

    pub fn get(&self, english: &str) -> &str {
        &self.0[english]
    }
}

/// The labels that a PO file must supply for the language `tag`: all or none.
pub fn list_missing_labels(tag: &str) -> impl Iterator<Item = &'static str> {
    let is_missing = find_column(tag).is_none();
    iterate_column(0).filter(move |_| is_missing)
}

fn iterate_column(column: usize) -> impl Iterator<Item = &'static str> {
    TABLE.lines().skip(1).filter_map(move |row| row.split('\t').nth(column))
}

fn find_column(tag: &str) -> Option<usize> {
    let tag = tag.to_ascii_lowercase();
    let subtags = Vec::from_iter(tag.split('-'));
    let is_traditional = !subtags.contains(&"hans")
        && ["hant", "tw", "hk", "mo"].iter().any(|subtag| subtags.contains(subtag));
    let heading = match subtags[0] {
        "zh" if is_traditional => "zh-Hant",
        "zh" => "zh-Hans",
        language => language,
    };
    TABLE.lines().next()?.split('\t').position(|other| other == heading)
}
