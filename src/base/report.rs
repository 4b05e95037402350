//! Rendering diagnostics for a terminal and as JSON.

use std::fmt;
use std::ops::Range;

use miette::{
    GraphicalReportHandler, GraphicalTheme, LabeledSpan, MietteDiagnostic, MietteError,
    MietteSpanContents, SourceCode, SourceSpan, SpanContents,
};
use serde::Serialize;

use super::diagnostic::{Diagnostic, Severity};
use super::source::{FileId, Sources, Span};

/// The bytes of a long line that are shown before a span's start, and from it on.
const CONTEXT_BEFORE: usize = 100;
const CONTEXT_AFTER: usize = 120;
const MAX_MESSAGE_BYTES: usize = 4000;
const MAX_RELATED: usize = 12;

/// The message, an excerpt for each span, and the help, with a trailing newline.
pub fn render(diagnostic: &Diagnostic, sources: &Sources, colour: bool) -> String {
    let related = diagnostic.related.iter().take(MAX_RELATED);
    let spans = diagnostic.span.map(|span| (span, None)).into_iter();
    let spans = spans.chain(related.map(|(span, label)| (*span, Some(sanitize_message(label)))));
    let mut excerpts = Excerpts::default();
    let labels = spans
        .map(|(span, label)| LabeledSpan::new_with_span(label, excerpts.include(span, sources)));
    let mut report =
        MietteDiagnostic::new(sanitize_message(&diagnostic.message)).with_labels(labels);
    report.help = diagnostic.help.as_deref().map(sanitize_message);
    report.severity = Some(match diagnostic.severity {
        Severity::Error => miette::Severity::Error,
        Severity::Warning => miette::Severity::Warning,
        Severity::Note => miette::Severity::Advice,
    });

    let mut theme =
        if colour { GraphicalTheme::unicode() } else { GraphicalTheme::unicode_nocolor() };
    // A warning shows the code that `// canal: allow(CODE)` takes.
    let heading = match diagnostic.severity {
        Severity::Warning => format!("warning[{}]:", diagnostic.code),
        severity => format!("{}:", severity_name(severity)),
    };
    let icons = &mut theme.characters;
    (icons.error, icons.warning, icons.advice) = (heading.clone(), heading.clone(), heading);
    let handler =
        GraphicalReportHandler::new_themed(theme).with_wrap_lines(false).without_cause_chain();
    let report = miette::Report::new(report).with_source_code(excerpts);
    fmt::from_fn(|f| handler.render_report(f, report.as_ref())).to_string()
}

/// One item of `canal check --format json`. An unknown location or help is null.
#[derive(Serialize)]
pub struct JsonDiagnostic {
    severity: &'static str,
    code: String,
    message: String,
    #[serde(flatten)]
    pub location: JsonLocation,
    help: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    related: Vec<JsonRelated>,
    #[serde(flatten)]
    occurrence: Option<JsonOccurrence>,
}

#[derive(Serialize)]
struct JsonOccurrence {
    scene: String,
    time: f64,
    language: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    elements: Vec<String>,
}

#[derive(Serialize)]
struct JsonRelated {
    message: String,
    #[serde(flatten)]
    location: JsonLocation,
}

#[derive(Default, Serialize)]
pub struct JsonLocation {
    pub file: Option<String>,
    line: Option<usize>,
    column: Option<usize>,
}

pub fn to_json(diagnostic: &Diagnostic, sources: &Sources) -> JsonDiagnostic {
    let locate = |span: Span| {
        let source = sources.get(span.file);
        let (line, column) = source.line_and_column(span.start);
        JsonLocation { file: Some(source.name.clone()), line: Some(line), column: Some(column) }
    };
    let related = diagnostic.related.iter().take(MAX_RELATED);
    JsonDiagnostic {
        severity: severity_name(diagnostic.severity),
        code: diagnostic.code.to_string(),
        message: diagnostic.message.clone(),
        location: diagnostic.span.map(locate).unwrap_or_default(),
        help: diagnostic.help.clone(),
        related: related
            .map(|(span, label)| JsonRelated { message: label.clone(), location: locate(*span) })
            .collect(),
        occurrence: diagnostic.occurrence.as_ref().map(|occurrence| JsonOccurrence {
            scene: occurrence.scene.to_string(),
            time: occurrence.seconds,
            language: occurrence.language.to_string(),
            elements: occurrence.elements.clone(),
        }),
    }
}

pub fn severity_name(severity: Severity) -> &'static str {
    match severity {
        Severity::Error => "error",
        Severity::Warning => "warning",
        Severity::Note => "note",
    }
}

/// Replaces terminal control and bidirectional override characters with visible ones.
pub fn escape_control_characters(text: &str) -> String {
    let escape = |character| match character {
        '\n' | '\t' => character,
        '\0'..' ' => char::from_u32(0x2400 + u32::from(character)).unwrap_or_default(),
        '\u{7f}'..='\u{9f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => '\u{fffd}',
        _ => character,
    };
    text.chars().map(escape).collect()
}

fn sanitize_message(message: &str) -> String {
    let end = message.floor_char_boundary(MAX_MESSAGE_BYTES);
    escape_control_characters(&message[..end]) + if end < message.len() { "…" } else { "" }
}

/// A part of one line of a file.
struct Excerpt {
    file: FileId,
    bytes: Range<usize>,
    name: String,
    line: usize,
    column: usize,
    text: String,
    /// The offsets of `text` and of `bytes` in the virtual source that miette reads.
    offset: usize,
    first_byte: usize,
}

/// A virtual source for miette, so that rendering time is independent of file size.
#[derive(Default)]
struct Excerpts(Vec<Excerpt>);

impl Excerpts {
    /// Adds the first line of `span` if absent, and returns its range in the virtual source.
    fn include(&mut self, span: Span, sources: &Sources) -> Range<usize> {
        let text = &*sources.get(span.file).text;
        let mut start = text.floor_char_boundary(span.start as usize);
        if text[start..].starts_with('\n') && text[..start].ends_with('\r') {
            start -= 1;
        }
        let existing = self.0.iter().position(|excerpt| {
            excerpt.file == span.file && (excerpt.bytes.start..=excerpt.bytes.end).contains(&start)
        });
        let index = existing.unwrap_or_else(|| self.add(span.file, start, sources));
        let Excerpt { bytes, first_byte, .. } = &self.0[index];
        let end = text.ceil_char_boundary(span.end as usize).clamp(start, bytes.end);
        let map_offset = |at| first_byte + escape_control_characters(&text[bytes.start..at]).len();
        map_offset(start)..map_offset(end)
    }

    fn add(&mut self, file: FileId, at: usize, sources: &Sources) -> usize {
        let source = sources.get(file);
        let text = &*source.text;
        let from = text.ceil_char_boundary(at.saturating_sub(CONTEXT_BEFORE));
        let start = text[from..at].rfind('\n').map_or(from, |line_end| from + line_end + 1);
        let ahead = &text[at..text.floor_char_boundary(at + CONTEXT_AFTER)];
        let end = at + ahead.lines().next().map_or(0, |line| line.trim_end_matches('\r').len());
        let ellipsis = |adjacent: Option<char>| match adjacent {
            None | Some('\n' | '\r') => "",
            Some(_) => "…",
        };
        let (prefix, suffix) =
            (ellipsis(text[..start].chars().next_back()), ellipsis(text[end..].chars().next()));
        let (line, column) = source.line_and_column(at as u32);
        let offset = self.0.last().map_or(0, |last| last.offset + last.text.len() + 1);
        self.0.push(Excerpt {
            file,
            bytes: start..end,
            name: escape_control_characters(&source.name),
            line,
            column,
            text: format!("{prefix}{}{suffix}\n", escape_control_characters(&text[start..end])),
            offset,
            first_byte: offset + prefix.len(),
        });
        self.0.len() - 1
    }
}

impl SourceCode for Excerpts {
    fn read_span<'a>(
        &'a self,
        span: &SourceSpan,
        _lines_before: usize,
        _lines_after: usize,
    ) -> Result<Box<dyn SpanContents<'a> + 'a>, MietteError> {
        let contains_span = |excerpt: &&Excerpt| {
            excerpt.offset <= span.offset()
                && span.offset() + span.len() < excerpt.offset + excerpt.text.len()
        };
        let excerpt = self.0.iter().find(contains_span).ok_or(MietteError::OutOfBounds)?;
        Ok(Box::new(MietteSpanContents::new_named(
            excerpt.name.clone(),
            excerpt.text.as_bytes(),
            (excerpt.offset, excerpt.text.len()).into(),
            excerpt.line - 1,
            excerpt.column - 1,
            1,
        )))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::base::diagnostic::DiagnosticCode;
    use crate::base::source::Source;

    fn create_sources(texts: &[&str]) -> Sources {
        let mut sources = Sources::default();
        for (text, name) in texts.iter().zip(["a.scene", "b.scene"]) {
            sources.add(Source { path: name.into(), name: name.into(), text: (*text).into() });
        }
        sources
    }

    fn error_at(bytes: Range<usize>) -> Diagnostic {
        Diagnostic::error(DiagnosticCode::Syntax, "wrong").at(Span::new(FileId(0), bytes))
    }

    #[test]
    fn spans_in_two_files_are_both_rendered() {
        let sources = create_sources(&["let a = 1\r\nlet b = 2\r\n", "let b = 3"]);
        let error = error_at(15..16).related(Span::new(FileId(1), 4..5), "first").help("rename");
        let expected = "  error: wrong
   ╭─[a.scene:2:5]
 2 │ let b = 2
   ·     ─
   ╰────
   ╭─[b.scene:1:5]
 1 │ let b = 3
   ·     ┬
   ·     ╰── first
   ╰────
  help: rename
";
        assert_eq!(render(&error, &sources, false), expected);
        assert!(render(&error, &sources, true).contains("\x1b["));
    }

    #[test]
    fn a_megabyte_line_is_truncated_around_the_span() {
        let text = format!("{0}X{0}", "é".repeat(250_000));
        let report = render(&error_at(500_000..900_000), &create_sources(&[&text]), false);
        assert!(report.len() < 1000 && report.contains("a.scene:1:250001"), "{report}");
        assert!(report.contains("…éé") && report.contains("éXé") && report.contains("é…"));
    }

    #[test]
    fn control_characters_do_not_reach_the_terminal() {
        let error = error_at(5..6).help("bell \x07");
        let report = render(&error, &create_sources(&["\x1b[2J\rx\u{9b}\u{202e}"]), false);
        assert!(report.contains("␛[2J␍x\u{fffd}\u{fffd}") && report.contains("bell ␇"), "{report}");
    }

    #[test]
    fn every_span_renders_even_inside_a_character() {
        let text = "a\r\n\n😀\tb\r";
        for start in 0..text.len() + 2 {
            for end in start..text.len() + 2 {
                let report = render(&error_at(start..end), &create_sources(&[text]), false);
                assert!(report.contains("[a.scene:"), "{report}");
            }
        }
    }

    #[test]
    fn json_counts_columns_in_characters_and_allows_no_span() {
        let sources = create_sources(&["\n😀x"]);
        let expected = json!({
            "severity": "error", "message": "wrong", "file": "a.scene", "line": 2, "column": 2,
            "help": null, "code": "syntax",
        });
        assert_eq!(json!(to_json(&error_at(5..6), &sources)), expected);
        let without_span = Diagnostic::warning(DiagnosticCode::Syntax, "hm");
        assert_eq!(json!(to_json(&without_span, &sources))["line"], Value::Null);
        assert_eq!(render(&without_span, &sources, false), "  warning[syntax]: hm\n");
    }
}
