//! Merges a scene's texts into a PO file, without losing a translator's work.

use ferrocat_po::{Header, MsgStr, PoFile, PoItem};
use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::catalog::{
    FUZZY, format_po, get_translation, is_fuzzy, is_label, is_singular, parse_po,
};
use super::labels::{LABEL_CONTEXT, list_missing_labels};
use super::message::{Message, get_message_id};
use super::similar::{MAX_CANDIDATES, SimilarTexts};
use crate::base::diagnostic::Result;
use crate::base::source::{FileId, Sources};

/// The least Sørensen–Dice similarity at which a new text counts as an edit of an old one.
const MIN_SIMILARITY: f64 = 0.5;
const PREVIOUS_TEXT: &str = "The text was: ";
const INSTRUCTIONS: [&str; 3] = [
    "Write each translation in its msgstr. An empty or fuzzy one is not used.",
    "Keep each {value} and \\mark{name} as it is; you may reorder them.",
    "Text between backticks is mathematics.",
];

pub struct CatalogUpdate {
    pub text: String,
    pub translated_count: usize,
    pub fuzzy_count: usize,
    pub empty_count: usize,
}

/// `existing` is the present PO file's id in `sources`, if there is such a file.
pub fn update_catalog(
    messages: &[Message],
    tag: &str,
    sources: &Sources,
    existing: Option<FileId>,
) -> Result<CatalogUpdate> {
    let mut contents = match existing {
        Some(file) => parse_po(file, &sources.get(file).text)?.0,
        None => PoFile { comments: INSTRUCTIONS.map(String::from).into(), ..PoFile::default() },
    };
    complete_headers(&mut contents.headers, tag, &sources.get(FileId::default()).path);
    let mut items = create_items(messages, tag, sources);
    let (labels, mut unmatched) = (extract_labels(&mut contents.items, tag), Vec::new());
    // An active entry takes precedence over an obsolete one with the same `msgid`.
    contents.items.sort_by_key(|item| (item.obsolete, !has_translator_work(item)));
    for old in contents.items.drain(..) {
        match items.get_mut(&old.msgid).filter(|_| is_singular(&old)) {
            Some(item) if !has_translator_work(item) => carry_over(old, item),
            Some(item) => keep_as_comment(old, item),
            None if has_translator_work(&old) => unmatched.push(old),
            None => {}
        }
    }
    for message in messages {
        let item = &mut items[&get_message_id(message.span, sources)];
        if let (Some(own), "") = (message.find_translation(tag), get_translation(item)) {
            item.msgstr = MsgStr::Singular(get_message_id(own, sources));
        }
    }
    let obsolete = match_edited_texts(&mut items, unmatched);

    let items = Vec::from_iter(items.into_values().chain(labels));
    let count = |test: fn(&PoItem) -> bool| items.iter().filter(|item| test(item)).count();
    let empty_count = count(|item| get_translation(item).is_empty());
    let fuzzy_count = count(|item| is_fuzzy(item) && !get_translation(item).is_empty());
    let translated_count = items.len() - empty_count - fuzzy_count;
    contents.items = items.into_iter().chain(obsolete).collect();
    let text = format_po(&contents);
    Ok(CatalogUpdate { text, translated_count, fuzzy_count, empty_count })
}

/// Removes the player's labels from `items`, and returns them with those that `tag` lacks.
fn extract_labels(items: &mut Vec<PoItem>, tag: &str) -> Vec<PoItem> {
    let mut labels = Vec::from_iter(items.extract_if(.., |item| is_label(item)));
    for id in list_missing_labels(tag) {
        if !labels.iter().any(|label| label.msgid == id) {
            labels.push(PoItem { msgctxt: Some(LABEL_CONTEXT.into()), ..create_item(id) });
        }
    }
    labels
}

fn create_item(id: &str) -> PoItem {
    PoItem { msgid: id.into(), msgstr: MsgStr::Singular(String::new()), ..PoItem::new(2) }
}

/// Adds the fields that `msgfmt -c` asks for, and declares the encoding that is written.
fn complete_headers(headers: &mut Vec<Header>, tag: &str, project: &str) {
    headers.retain(|header| header.key != "Content-Type" || header.value.ends_with("UTF-8"));
    for (key, value) in [
        ("Project-Id-Version", project),
        ("PO-Revision-Date", ""),
        ("Last-Translator", ""),
        ("Language-Team", ""),
        ("Language", &tag.replace('-', "_")),
        ("MIME-Version", "1.0"),
        ("Content-Type", "text/plain; charset=UTF-8"),
        ("Content-Transfer-Encoding", "8bit"),
    ] {
        if !headers.iter().any(|header| header.key == key) {
            headers.push(Header { key: key.into(), value: value.into() });
        }
    }
}

/// An untranslated item for each distinct text, in source order.
fn create_items(messages: &[Message], tag: &str, sources: &Sources) -> IndexMap<String, PoItem> {
    let mut items = IndexMap::new();
    // `messages` is sorted, so line numbers are counted from the previous message.
    let (mut file, mut offset, mut line) = (FileId::default(), 0, 1);
    for message in messages {
        let (source, start) = (sources.get(message.span.file), message.span.start as usize);
        if message.span.file != file {
            (file, offset, line) = (message.span.file, 0, 1);
        }
        line += source.text[offset..start].matches('\n').count();
        offset = start;
        let item = items
            .entry(get_message_id(message.span, sources))
            .or_insert_with_key(|id: &String| create_item(id));
        let reference = format!("{}:{line}", source.path.escape_debug());
        if message.find_translation(tag).is_some() {
            let comment = format!("{reference} has its own translation, which is used there.");
            item.extracted_comments.push(comment);
        }
        if item.references.as_slice().last() != Some(&reference) {
            item.references.push(reference);
        }
    }
    items
}

fn has_translator_work(item: &PoItem) -> bool {
    item.msgstr.iter().any(|text| !text.is_empty()) || !item.comments.is_empty()
}

/// Moves what a translator wrote from `old` to `item`.
fn carry_over(old: PoItem, item: &mut PoItem) {
    if is_fuzzy(&old) {
        let previous = old.extracted_comments.iter().find(|text| text.starts_with(PREVIOUS_TEXT));
        previous.into_iter().for_each(|comment| item.extracted_comments.push(comment.clone()));
    }
    let PoItem { msgstr, comments, flags, metadata, .. } = old;
    (item.msgstr, item.comments, item.flags, item.metadata) = (msgstr, comments, flags, metadata);
}

/// A PO file cannot have an obsolete entry beside an active one for the same text.
fn keep_as_comment(old: PoItem, item: &mut PoItem) {
    let translation = Some(get_translation(&old)).filter(|text| *text != get_translation(item));
    let lines = translation.into_iter().flat_map(str::lines).map(String::from);
    lines.chain(old.comments.iter().cloned()).for_each(|line| item.comments.push(line));
}

/// Gives each untranslated item the translation of the most similar `unmatched` one, marked
/// fuzzy. Returns the rest, as obsolete.
fn match_edited_texts(items: &mut IndexMap<String, PoItem>, unmatched: Vec<PoItem>) -> Vec<PoItem> {
    let is_candidate = |old: &PoItem| !old.obsolete && is_singular(old);
    let candidates = Vec::from_iter(unmatched.iter().enumerate().filter(|it| is_candidate(it.1)));
    let index = SimilarTexts::new(candidates.iter().map(|(_, old)| old.msgid.as_str()));
    let mut by_reference = FxHashMap::<&str, Vec<usize>>::default();
    for (candidate, (_, old)) in candidates.iter().enumerate() {
        old.references.iter().for_each(|at| by_reference.entry(at).or_default().push(candidate));
    }
    let mut pairs = Vec::new();
    for (new_index, item) in items.values().enumerate().filter(|it| !has_translator_work(it.1)) {
        let on_same_line = item.references.iter().filter_map(|at| by_reference.get(at.as_str()));
        let on_same_line = Vec::from_iter(on_same_line.flatten().copied().take(MAX_CANDIDATES));
        let mut selected = index.find_candidates(&item.msgid);
        selected.extend(&on_same_line);
        for candidate in selected {
            let (old_index, old) = candidates[candidate];
            let similarity = strsim::sorensen_dice(&item.msgid, &old.msgid);
            if similarity >= MIN_SIMILARITY || on_same_line.contains(&candidate) {
                pairs.push((similarity, new_index, old_index));
            }
        }
    }
    pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
    let mut remaining = Vec::from_iter(unmatched.into_iter().map(Some));
    for (_, new_index, old_index) in pairs {
        let item = &mut items[new_index];
        let Some(old) = remaining[old_index].take_if(|_| !has_translator_work(item)) else {
            continue;
        };
        let previous = format!("{PREVIOUS_TEXT}{}", old.msgid.replace('\n', " "));
        carry_over(old, item);
        if !is_fuzzy(item) {
            item.flags.push(FUZZY.into());
            item.extracted_comments.push(previous);
        }
    }
    let make_obsolete = |old| PoItem { obsolete: true, references: Default::default(), ..old };
    remaining.into_iter().flatten().map(make_obsolete).collect()
}
