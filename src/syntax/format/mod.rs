//! The formatter. It sets spaces, indents and blank lines, and leaves line breaks to the author.

mod layout;
mod tokens;

use super::parse::{Parsed, parse_with_nodes};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::limits::SOURCE_BYTES;
use crate::base::source::{FileId, Span};

/// The formatted text, or its syntax errors with spans in the default `FileId`.
pub fn format(text: &str) -> Result<String, Vec<Diagnostic>> {
    let (Parsed { items, diagnostics }, nodes) = parse_with_nodes(FileId::default(), text);
    drop(items);
    let entries = nodes.filter(|_| diagnostics.is_empty()).ok_or(diagnostics)?;
    let windows = text.rfind('\n').is_some_and(|last| text[..last].ends_with('\r'));
    let tokens = tokens::tokenize(text, entries);
    layout::lay_out(&tokens, if windows { "\r\n" } else { "\n" }).ok_or_else(|| {
        let limit = SOURCE_BYTES >> 20;
        let message = format!("once formatted, this file would pass the limit of {limit} MiB");
        let error = Diagnostic::error(DiagnosticCode::Limit, message).at(Span::default());
        vec![error.help("split it, and `use` the parts")]
    })
}
