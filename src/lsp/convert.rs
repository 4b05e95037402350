//! Conversion from `ide` types to protocol types.

use std::collections::HashMap;

use lsp_types::{
    self as lsp, CompletionItem, CompletionItemKind, DiagnosticRelatedInformation,
    DiagnosticSeverity, DocumentSymbol, Documentation, Location, MarkupContent, MarkupKind, Range,
    SymbolKind, TextEdit,
};
use serde::Serialize;
use serde_json::Value;

use super::lines::LineIndex;
use super::snapshot::Snapshot;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Severity};
use crate::base::source::FileId;
use crate::ide::Category;
use crate::ide::completion::Completion;
use crate::ide::document_symbols::DocumentSymbol as SourceSymbol;

/// The maximum number of locations in a response. Each takes kilobytes as JSON.
pub const MAX_LOCATIONS: usize = 100_000;

/// A list for each source file.
pub fn to_diagnostics(snapshot: &Snapshot) -> Vec<Vec<lsp::Diagnostic>> {
    let mut lists = vec![Vec::new(); snapshot.sources().len()];
    for found in snapshot.diagnostics().iter().chain(&import_diagnostics(snapshot)) {
        lists[found.span.unwrap_or_default().file.0 as usize].push(to_diagnostic(snapshot, found));
    }
    lists
}

/// Diagnostics on the main file's `use` lines, since the imported files may not be open.
fn import_diagnostics(snapshot: &Snapshot) -> Vec<Diagnostic> {
    let analysis = snapshot.analysis();
    let errors = snapshot.diagnostics().iter().filter(|found| found.is_error());
    let errors = errors.filter_map(|error| Some((error.span?, &error.message)));
    let own = analysis.trees.imports.iter().filter(|(span, _)| span.file == FileId::default());
    let mut diagnostics = Vec::new();
    for (&span, &file) in own {
        let path = &analysis.trees.sources.get(file).path;
        if let Some((at, message)) = errors.clone().find(|(at, _)| at.file == file) {
            let error = Diagnostic::error(
                DiagnosticCode::Import,
                format!("`{path}` has an error: {message}"),
            );
            diagnostics.push(error.at(span).related(at, "it is here"));
        }
        let directory = snapshot.canonical_path.parent().unwrap_or(&snapshot.canonical_path);
        if !analysis.is_library() && !snapshot.source(file).canonical_path.starts_with(directory) {
            let warning = Diagnostic::warning(
                DiagnosticCode::File,
                format!("`{path}` is outside the scene's directory"),
            );
            diagnostics
                .push(warning.at(span).help("move it there, or play this with `--root DIR`"));
        }
    }
    diagnostics
}

pub fn to_diagnostic(snapshot: &Snapshot, found: &Diagnostic) -> lsp::Diagnostic {
    let related = found.related.iter().map(|(span, message)| DiagnosticRelatedInformation {
        location: snapshot.location(*span),
        message: message.clone(),
    });
    let help = found.help.as_ref().map_or(String::new(), |help| format!("\nhelp: {help}"));
    lsp::Diagnostic {
        range: snapshot.location(found.span.unwrap_or_default()).range,
        severity: Some(match found.severity {
            Severity::Error => DiagnosticSeverity::ERROR,
            Severity::Warning => DiagnosticSeverity::WARNING,
            Severity::Note => DiagnosticSeverity::INFORMATION,
        }),
        code: Some(lsp::NumberOrString::String(found.code.to_string())),
        source: Some("canal".into()),
        message: found.message.clone() + &help,
        related_information: (!found.related.is_empty()).then(|| related.collect()),
        ..Default::default()
    }
}

/// An edit that replaces each of `locations` with `text`.
#[expect(clippy::mutable_key_type, reason = "`Uri` hashes its text, which is immutable")]
pub fn workspace_edit(
    locations: impl IntoIterator<Item = Location>,
    text: &str,
) -> lsp::WorkspaceEdit {
    let mut changes = HashMap::<_, Vec<_>>::new();
    for Location { uri, range } in locations {
        changes.entry(uri).or_default().push(TextEdit::new(range, text.into()));
    }
    lsp::WorkspaceEdit::new(changes)
}

pub fn to_json(message: impl Serialize) -> Value {
    serde_json::to_value(message).expect("protocol types have string keys")
}

pub fn to_markdown(value: String) -> MarkupContent {
    MarkupContent { kind: MarkupKind::Markdown, value }
}

pub fn to_completion(rank: usize, completion: Completion, word: Range) -> CompletionItem {
    let Completion { name, suffix, category, description } = completion;
    let non_empty = |text: String| (!text.is_empty()).then_some(text);
    CompletionItem {
        text_edit: Some(TextEdit::new(word, format!("{name}{suffix}")).into()),
        label: name,
        kind: Some(protocol_kinds(category).0),
        detail: non_empty(description.heading),
        documentation: non_empty(description.doc)
            .map(|doc| Documentation::MarkupContent(to_markdown(doc))),
        sort_text: Some(format!("{rank:03}")),
        ..Default::default()
    }
}

/// Converts up to `capacity` symbols, outer ones first.
pub fn to_symbols(
    mut source_symbols: Vec<SourceSymbol>,
    lines: &LineIndex,
    capacity: &mut usize,
) -> Vec<DocumentSymbol> {
    source_symbols.truncate(*capacity);
    *capacity -= source_symbols.len();
    let symbol = |source: SourceSymbol| DocumentSymbol {
        name: lines.text[source.name.span.bytes()].into(),
        detail: Some(source.keyword.into()),
        kind: protocol_kinds(source.category).1,
        tags: None,
        #[expect(deprecated, reason = "the struct has no default")]
        deprecated: None,
        range: lines.range(source.span),
        selection_range: lines.range(source.name.span),
        children: Some(to_symbols(source.children, lines, capacity)),
    };
    source_symbols.into_iter().map(symbol).collect()
}

fn protocol_kinds(category: Category) -> (CompletionItemKind, SymbolKind) {
    use CompletionItemKind as Item;
    use SymbolKind as Symbol;
    match category {
        Category::Act => (Item::FOLDER, Symbol::NAMESPACE),
        Category::Scene => (Item::MODULE, Symbol::MODULE),
        Category::ElementKind | Category::Component => (Item::CLASS, Symbol::CLASS),
        Category::Element => (Item::FIELD, Symbol::OBJECT),
        Category::Property => (Item::PROPERTY, Symbol::PROPERTY),
        Category::Machine => (Item::STRUCT, Symbol::STRUCT),
        Category::Event => (Item::EVENT, Symbol::EVENT),
        Category::Motion => (Item::METHOD, Symbol::METHOD),
        Category::Function => (Item::FUNCTION, Symbol::FUNCTION),
        Category::Variable => (Item::VARIABLE, Symbol::VARIABLE),
        Category::Constant => (Item::CONSTANT, Symbol::CONSTANT),
        Category::Word => (Item::ENUM_MEMBER, Symbol::ENUM_MEMBER),
        Category::Colour => (Item::COLOR, Symbol::CONSTANT),
        Category::Keyword => (Item::KEYWORD, Symbol::KEY),
    }
}
