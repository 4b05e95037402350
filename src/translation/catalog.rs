//! The usable translations of one PO file.

use ferrocat_po::{PoFile, PoItem};
use rustc_hash::FxHashMap;

use super::labels::LABEL_CONTEXT;
use super::lines::{locate_translations, syntax_error};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::source::{FileId, Span};

pub const FUZZY: &str = "fuzzy";

/// The path of the PO file for the language `tag`, beside the `main` file.
pub fn get_catalog_path(main: &str, tag: &str) -> String {
    format!("{}.{tag}.po", main.strip_suffix(".scene").unwrap_or(main))
}

#[derive(Default)]
pub struct Catalog {
    /// By `msgid`. An entry that is empty, fuzzy or obsolete is absent.
    translations: FxHashMap<String, (String, Span)>,
    /// The player's labels, likewise.
    labels: FxHashMap<String, (String, Span)>,
}

impl Catalog {
    pub fn parse(file: FileId, text: &str) -> Result<Self> {
        let (contents, spans) = parse_po(file, text)?;
        let items = contents.items.into_iter().filter(|item| !item.msgid.is_empty());
        let mut catalog = Self::default();
        for (item, span) in items.zip(spans) {
            let translation = get_translation(&item).to_owned();
            let entries = match is_label(&item) {
                _ if is_fuzzy(&item) || translation.trim().is_empty() => continue,
                true => &mut catalog.labels,
                false if is_active(&item) => &mut catalog.translations,
                false => continue,
            };
            entries.insert(item.msgid, (translation, span));
        }
        Ok(catalog)
    }

    pub fn get_label(&self, id: &str) -> Option<&str> {
        self.labels.get(id).map(|(text, _)| text.as_str())
    }

    /// The `msgstr` for the `msgid`, and its span in the PO file.
    pub fn get(&self, id: &str) -> Option<(&str, Span)> {
        self.translations.get(id).map(|(text, span)| (text.as_str(), *span))
    }
}

/// Also returns the span of the `msgstr` of each item that has a `msgid`.
pub fn parse_po(file: FileId, text: &str) -> Result<(PoFile, Vec<Span>)> {
    let spans = locate_translations(file, text)?;
    let contents = ferrocat_po::parse_po(text).map_err(|error| {
        let offset = text.floor_char_boundary(error.position().map_or(0, |at| at.offset()));
        syntax_error(Span::new(file, offset..offset), error.message())
    })?;
    let mut first_spans = FxHashMap::default();
    let items = contents.items.iter().filter(|item| !item.msgid.is_empty()).zip(&spans);
    for (item, &span) in items.filter(|(item, _)| is_active(item)) {
        if let Some(first) = first_spans.insert(&item.msgid, span) {
            let error = Diagnostic::error(DiagnosticCode::Duplicate, "this text has two entries");
            return Err(error.at(span).related(first, "the first entry").help("remove one"));
        }
    }
    Ok((contents, spans))
}

/// Control characters are written as they are, since [`parse_po`] takes an escape such as `\t` or
/// `\f` for a LaTeX command that lacks a backslash.
pub fn format_po(contents: &PoFile) -> String {
    // The library can fold a long word inside an escape sequence.
    let options = ferrocat_po::SerializeOptions::default().with_fold_length(0);
    let escaped = ferrocat_po::stringify_po(contents, &options);
    let mut text = String::with_capacity(escaped.len());
    for line in escaped.split_inclusive('\n') {
        let is_comment = line.strip_prefix("#~ ").unwrap_or(line).starts_with('#');
        let mut characters = line.chars();
        while let Some(character) = characters.next() {
            match (character == '\\' && !is_comment).then(|| characters.next()).flatten() {
                None => text.push(character),
                Some(letter) => match "abtvf".find(letter) {
                    Some(index) => text.push(b"\x07\x08\t\x0b\x0c"[index].into()),
                    None => text.extend([character, letter]),
                },
            }
        }
    }
    text
}

/// Whether `item` can translate a text. A text has no context and no plural.
fn is_active(item: &PoItem) -> bool {
    !item.obsolete && is_singular(item)
}

pub fn is_label(item: &PoItem) -> bool {
    !item.obsolete && item.msgctxt.as_deref() == Some(LABEL_CONTEXT)
}

pub fn is_singular(item: &PoItem) -> bool {
    item.msgctxt.is_none() && item.msgid_plural.is_none()
}

pub fn is_fuzzy(item: &PoItem) -> bool {
    item.flags.iter().any(|flag| flag == FUZZY)
}

pub fn get_translation(item: &PoItem) -> &str {
    item.msgstr.first().unwrap_or_default()
}

/// The PO file `text` with only its labels, and its entries whose `msgid` satisfies `is_used`.
pub fn retain_entries(text: &str, is_used: impl Fn(&str) -> bool) -> String {
    let mut contents = ferrocat_po::parse_po(text).unwrap_or_default();
    contents.items.retain(|item| is_label(item) || is_active(item) && is_used(&item.msgid));
    format_po(&contents)
}
