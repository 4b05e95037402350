//! Checks the lines of a PO file. The PO library drops an unknown escape, accepts a missing quote
//! and reports no entry's position, so each would silently change a translation.

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::source::{FileId, Span};

/// The span of the `msgstr` of each entry with a non-empty `msgid`, obsolete ones included.
pub fn locate_translations(file: FileId, text: &str) -> Result<Vec<Span>> {
    let mut entries: Vec<EntryLines> = Vec::new();
    let mut keyword = "";
    // The library also ends a line at a lone carriage return.
    for line in text.split(['\n', '\r']).map(str::trim_ascii) {
        let line = line.strip_prefix("#~").unwrap_or(line).trim_ascii_start();
        if line.is_empty() || line.starts_with(['#', '|']) {
            continue;
        }
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        let span = Span::new(file, start..start + line.len());
        let (prefix, quoted) = line.split_at(line.find('"').unwrap_or(line.len()));
        let is_continuation = prefix.is_empty();
        keyword = if is_continuation { keyword } else { prefix.trim_ascii_end() };
        if !matches!(keyword, "msgctxt" | "msgid" | "msgid_plural" | "msgstr")
            && !is_plural_keyword(keyword)
        {
            return Err(syntax_error(span, "this line is not part of a PO entry")
                .help("write `msgstr \"…\"` with straight quotes, or start a comment with `#`"));
        }
        check_quoted_string(quoted, Span { start: span.start + prefix.len() as u32, ..span })?;
        if keyword == "msgid" && !is_continuation {
            entries.push(EntryLines { id: span, has_id_text: false, translation: None });
        }
        match (keyword, entries.last_mut()) {
            ("msgctxt" | "msgid_plural", _) => {}
            ("msgid", Some(entry)) => entry.has_id_text |= quoted.len() > 2,
            (_, Some(entry)) if entry.translation.is_none() => entry.translation = Some(span),
            (_, Some(entry)) if is_continuation || keyword != "msgstr" => {
                entry.translation = entry.translation.map(|first| first.to(span));
            }
            _ => {
                return Err(syntax_error(span, "this `msgstr` has no `msgid` of its own")
                    .help("remove it, or restore the `msgid` line above it"));
            }
        }
    }
    let locate = |entry: &EntryLines| {
        entry.translation.ok_or_else(|| {
            syntax_error(entry.id, "this `msgid` has no `msgstr`")
                .help("add `msgstr \"\"` below it")
        })
    };
    entries.iter().filter(|entry| entry.has_id_text).map(locate).collect()
}

/// The library allocates every form up to the index, and no language has more than six.
fn is_plural_keyword(keyword: &str) -> bool {
    matches!(keyword.strip_prefix("msgstr[").map(str::as_bytes), Some([b'0'..=b'9', b']']))
}

struct EntryLines {
    id: Span,
    /// False for the header.
    has_id_text: bool,
    translation: Option<Span>,
}

/// `quoted` runs from the opening quote to the end of its line, and lies at `span`.
fn check_quoted_string(quoted: &str, span: Span) -> Result<()> {
    let at = |start: usize, length: usize| {
        let start = span.start as usize + start;
        Span::new(span.file, start..start + length)
    };
    let mut characters = quoted.char_indices().skip(1);
    while let Some((index, character)) = characters.next() {
        match character {
            '"' if index + 1 == quoted.len() => return Ok(()),
            '"' => {
                return Err(syntax_error(
                    at(index, 1),
                    "this quote ends the text before its line ends",
                )
                .help("write `\\\"` for a quote inside a text"));
            }
            '\\' => match characters.next() {
                Some((_, '\\' | '"' | 'n')) | None => {}
                // `\times` and `\text` start with the escape for a tab.
                Some((_, 't')) if !quoted[index + 2..].starts_with(char::is_alphabetic) => {}
                Some((_, other)) => {
                    let message = format!("a PO file needs two backslashes before `{other}`");
                    return Err(syntax_error(at(index, 1), message)
                        .help("write `\\\\` for each backslash, as the `msgid` does")
                        .fix("Double the backslash", at(index, 1), "\\\\"));
                }
            },
            _ => {}
        }
    }
    Err(syntax_error(span, "this text has no closing quote")
        .help("start and end each line of a text with `\"`"))
}

pub fn syntax_error(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::error(DiagnosticCode::Syntax, message).at(span)
}
