//! Converts byte offsets, diagnostics and completions to those of the protocol.

use super::protocol::{EditorCompletion, EditorCompletions, EditorDiagnostic, EditorFix};
use crate::base::diagnostic::Diagnostic;
use crate::base::report::severity_name;
use crate::base::source::{FileId, Sources, Span};
use crate::ide::completion::{Completion, CompletionList};
use crate::ide::highlight::{HighlightKind, highlight_source};

pub fn to_utf16_offset(text: &str, byte_offset: usize) -> usize {
    text[..text.floor_char_boundary(byte_offset)].encode_utf16().count()
}

pub fn to_utf16_range(text: &str, span: Span) -> (usize, usize) {
    (to_utf16_offset(text, span.start as usize), to_utf16_offset(text, span.end as usize))
}

pub fn to_byte_offset(text: &str, utf16_offset: usize) -> usize {
    let mut unit_count = 0;
    let found = text.char_indices().find(|(_, character)| {
        unit_count += character.len_utf16();
        unit_count > utf16_offset
    });
    found.map_or(text.len(), |(offset, _)| offset)
}

pub fn list_highlights(text: &str) -> Vec<(usize, usize, HighlightKind)> {
    let (mut byte_offset, mut utf16_offset) = (0, 0);
    let mut advance_to = |offset: usize| {
        utf16_offset += text[byte_offset..offset].encode_utf16().count();
        byte_offset = offset;
        utf16_offset
    };
    let ranges = highlight_source(text).into_iter();
    ranges.map(|(range, kind)| (advance_to(range.start), advance_to(range.end), kind)).collect()
}

/// The editor shows only the main file, so a diagnostic of another file lies at its first related
/// span in the main one, or else at the start.
pub fn to_diagnostic(diagnostic: &Diagnostic, sources: &Sources, text: &str) -> EditorDiagnostic {
    let is_in_main = |span: &Span| span.file == FileId::default();
    let describe_location = |span: Span| {
        let source = sources.get(span.file);
        let name = if is_in_main(&span) { "line ".into() } else { format!("{}:", source.name) };
        format!("{name}{}", source.line_and_column(span.start).0)
    };
    let related = diagnostic.related.iter();
    let mut spans = diagnostic.span.into_iter().chain(related.clone().map(|(span, _)| *span));
    let (from, to) = to_utf16_range(text, spans.find(is_in_main).unwrap_or_default());
    let labels = related.map(|(span, label)| format!("{}: {label}", describe_location(*span)));
    let fix = diagnostic.fix.as_ref().filter(|fix| is_in_main(&fix.span));
    EditorDiagnostic {
        from,
        to,
        severity: severity_name(diagnostic.severity),
        code: diagnostic.code.to_string(),
        message: match diagnostic.span.filter(|span| !is_in_main(span)) {
            Some(span) => format!("{}: {}", describe_location(span), diagnostic.message),
            None => diagnostic.message.clone(),
        },
        details: diagnostic.help.iter().cloned().chain(labels).collect(),
        fix: fix.map(|fix| {
            let (from, to) = to_utf16_range(text, fix.span);
            EditorFix { title: fix.title.clone(), from, to, insert: fix.replacement.clone() }
        }),
    }
}

/// `list` is for the word that ends at the byte `offset` of `text`.
pub fn to_completions(list: CompletionList, text: &str, offset: usize) -> EditorCompletions {
    let convert = |Completion { name, suffix, category, description }| EditorCompletion {
        name,
        suffix,
        category: format!("{category:?}"),
        heading: description.heading,
        doc: description.doc,
    };
    EditorCompletions {
        from: to_utf16_offset(text, offset - list.prefix.len()),
        is_incomplete: list.is_incomplete,
        items: list.items.into_iter().map(convert).collect(),
    }
}
