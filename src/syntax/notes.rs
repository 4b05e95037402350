//! Removes the presenter's notes from source files.

use std::ops::Range;

use super::grammar::Rule;
use super::parse::parse_with_nodes;
use crate::base::source::FileId;

/// Replaces with `none` the value of each `note` in `texts`, which must parse, and of each `let`
/// that only notes mention. Every remaining token keeps its line.
pub fn strip_notes(texts: &mut [String]) {
    let mut files = Vec::from_iter(texts.iter().map(|text| index_file(text)));
    let mut pending = Vec::new();
    for (file, index) in files.iter().enumerate() {
        pending.extend(index.notes.iter().map(|value| (file, value.clone())));
    }
    let mut removed = vec![Vec::new(); texts.len()];
    while let Some((file, value)) = pending.pop() {
        let names = files[file].names.extract_if(.., |(_, start)| value.contains(start));
        for name in Vec::from_iter(names.map(|(name, _)| name)) {
            if !files.iter().flat_map(|index| &index.names).any(|(other, _)| *other == name) {
                for (file, index) in files.iter_mut().enumerate() {
                    let unused = index.bindings.extract_if(.., |(bound, _)| *bound == name);
                    pending.extend(unused.map(|(_, value)| (file, value)));
                }
            }
        }
        removed[file].push(value);
    }
    for (text, values) in texts.iter_mut().zip(&mut removed) {
        values.sort_by_key(|value| value.start);
        // A `let` may lie inside another removed value.
        values.dedup_by(|inner, outer| inner.start < outer.end);
        for value in values.drain(..).rev() {
            let line_breaks = "\n".repeat(text[value.clone()].matches('\n').count());
            text.replace_range(value, &format!(" none{line_breaks}"));
        }
    }
}

#[derive(Default)]
struct FileIndex {
    /// The value of each `note`.
    notes: Vec<Range<usize>>,
    /// The name and value of each `let`.
    bindings: Vec<(String, Range<usize>)>,
    /// Every other name, and its offset.
    names: Vec<(String, usize)>,
}

fn index_file(text: &str) -> FileIndex {
    let mut index = FileIndex::default();
    let mut pending = Vec::from_iter(parse_with_nodes(FileId::default(), text).1);
    while let Some(siblings) = pending.last_mut() {
        let Some(node) = siblings.next() else {
            pending.pop();
            continue;
        };
        let (rule, bytes, mut children) = (node.rule, node.bytes(), node.children());
        match rule {
            Rule::note => index.notes.push(bytes.start + "note".len()..bytes.end),
            Rule::name => index.names.push((text[bytes.clone()].into(), bytes.start)),
            Rule::let_binding if let Some(name) = children.next().map(|name| name.bytes()) => {
                let equals = text[name.end..bytes.end].find('=').map(|at| name.end + at + 1);
                index.bindings.extend(equals.map(|start| (text[name].into(), start..bytes.end)));
            }
            _ => {}
        }
        pending.push(children);
    }
    index
}
