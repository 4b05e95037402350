//! `// canal: allow(CODE)`, which silences a warning in the entry below it.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::comments::find_comments;
use super::grammar::Nodes;
use super::parse::parse_with_nodes;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Severity};
use crate::base::source::{FileId, Sources, Span};
use crate::base::suggest::format_alternatives;

const PREFIX: &str = "canal:";
const USAGE: &str = "write `// canal: allow(text-overlap)` on its own line, above an entry";

#[derive(Default)]
pub struct AllowList {
    /// For each code, the disjoint entries in which it is allowed, in source order.
    entries: FxHashMap<DiagnosticCode, Vec<Span>>,
    /// The warnings about comments that allow nothing.
    pub warnings: Vec<Diagnostic>,
}

impl AllowList {
    pub fn new(sources: &Sources) -> Self {
        let mut list = Self::default();
        for (file, source) in sources.iter() {
            if source.text.contains(PREFIX) && !source.path.ends_with(".po") {
                list.add_file(file, &source.text);
            }
        }
        list
    }

    /// Whether one of `spans` starts in an entry that allows `code`.
    pub fn allows_any(&self, code: DiagnosticCode, mut spans: impl Iterator<Item = Span>) -> bool {
        let Some(entries) = self.entries.get(&code) else { return false };
        spans.any(|span| {
            let count =
                entries.partition_point(|it| (it.file, it.start) <= (span.file, span.start));
            entries[..count].last().is_some_and(|it| it.file == span.file && span.start < it.end)
        })
    }

    /// Removes the warnings that are allowed, and adds those about invalid comments.
    pub fn apply_to(&self, diagnostics: &mut Vec<Diagnostic>) {
        self.remove_allowed(diagnostics);
        diagnostics.extend_from_slice(&self.warnings);
    }

    pub fn remove_allowed(&self, diagnostics: &mut Vec<Diagnostic>) {
        diagnostics.retain(|it| {
            let spans = it.span.into_iter().chain(it.related.iter().map(|(span, _)| *span));
            it.severity != Severity::Warning || !self.allows_any(it.code, spans)
        });
    }

    fn add_file(&mut self, file: FileId, text: &str) {
        // A file with a syntax error has no complete parse tree, and no warnings to silence yet.
        let (parsed, Some(nodes)) = parse_with_nodes(file, text) else { return };
        if !parsed.diagnostics.is_empty() {
            return;
        }
        let (comments, mut pending) = (find_comments(text, Some(nodes.clone())), vec![nodes]);
        let skip_whitespace = |offset: usize| text.len() - text[offset..].trim_start().len();
        // The offset of the first token after each comment.
        let mut token_offsets = Vec::from_iter(comments.iter().map(|it| skip_whitespace(it.end)));
        for index in (1..comments.len()).rev() {
            if token_offsets[index - 1] == comments[index].start {
                token_offsets[index - 1] = token_offsets[index];
            }
        }
        for (comment, token_offset) in comments.into_iter().zip(token_offsets) {
            let body = text[comment.clone()].strip_prefix("//").unwrap_or_default().trim_start();
            let Some(directive) = body.strip_prefix(PREFIX) else { continue };
            let (span, codes) =
                (Span::new(file, comment.clone()), comment.end - directive.len()..comment.end);
            let codes = self.parse_codes(text, codes, span);
            let before = text[..comment.start].trim_end_matches([' ', '\t']);
            let entry = find_node_at(&mut pending, token_offset)
                .filter(|_| before.is_empty() || before.ends_with(['\n', '{']));
            let Some(entry) = entry else {
                self.add_warning(
                    DiagnosticCode::Syntax,
                    "this comment is not above an entry",
                    span,
                );
                continue;
            };
            for code in codes {
                let entries = self.entries.entry(code).or_default();
                if entries
                    .last()
                    .is_none_or(|last| last.file != file || last.bytes().end <= entry.start)
                {
                    entries.push(Span::new(file, entry.clone()));
                }
            }
        }
    }

    /// Reads `allow(CODE, …)` from the `bytes` of `text`. A reason may follow it.
    fn parse_codes(
        &mut self,
        text: &str,
        bytes: Range<usize>,
        comment: Span,
    ) -> Vec<DiagnosticCode> {
        let call = text[bytes.clone()].trim_start().strip_prefix("allow");
        let rest = call.and_then(|rest| rest.trim_start().strip_prefix('(')).unwrap_or_default();
        let Some((list, _)) = rest.split_once(')').filter(|(list, _)| !list.trim().is_empty())
        else {
            self.add_warning(
                DiagnosticCode::Syntax,
                "expected `allow(CODE)` after `canal:`",
                comment,
            );
            return Vec::new();
        };
        let known_names = DiagnosticCode::WARNINGS.map(|code| code.to_string());
        let (mut codes, mut offset) = (Vec::new(), bytes.end - rest.len());
        for item in list.split_terminator(',') {
            let (name, start) = (item.trim(), offset + item.len() - item.trim_start().len());
            offset += item.len() + 1;
            match known_names.iter().position(|known| known == name) {
                Some(index) => codes.push(DiagnosticCode::WARNINGS[index]),
                None => self.warnings.push(
                    Diagnostic::warning(
                        DiagnosticCode::UnknownName,
                        format!("no warning has the code `{name}`"),
                    )
                    .at(Span::new(comment.file, start..start + name.len()))
                    .help(format!("use {}", format_alternatives(&known_names)))
                    .suggest(name, known_names.iter().map(String::as_str)),
                ),
            }
        }
        codes
    }

    fn add_warning(&mut self, code: DiagnosticCode, message: &str, span: Span) {
        self.warnings.push(Diagnostic::warning(code, message).at(span).help(USAGE));
    }
}

/// The outermost node that starts at `offset`. `pending` is a preorder traversal, which each call
/// continues, so `offset` must not decrease.
fn find_node_at(pending: &mut Vec<Nodes>, offset: usize) -> Option<Range<usize>> {
    loop {
        let siblings = pending.last_mut()?;
        if let Some(node) = siblings.peek().filter(|node| node.start >= offset) {
            return Some(node.bytes()).filter(|bytes| bytes.start == offset && !bytes.is_empty());
        }
        match siblings.next() {
            Some(node) if node.end() > offset => pending.push(node.children()),
            Some(_) => {}
            None => drop(pending.pop()),
        }
    }
}
