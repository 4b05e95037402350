//! A translatable text, and the syntax tree of its translation.

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::source::{Sources, Span};
use crate::base::suggest::format_alternatives;
use crate::base::text_style::SpanStyle;
use crate::syntax::parse_expression;
use crate::syntax::tree::{Expr, ExprKind, Name, StyleCommand, TextPart};
use crate::syntax::walk::visit_text_parts;

/// One occurrence of a text that a PO file can translate.
pub struct Message {
    /// The text in the default language, with its quotes.
    pub span: Span,
    /// The tag and the text of each translation in the source.
    pub translations: Vec<(Name, Span)>,
}

impl Message {
    pub fn find_translation(&self, tag: &str) -> Option<Span> {
        let mut translations = self.translations.iter();
        translations.find(|(name, _)| name.symbol.as_str().eq_ignore_ascii_case(tag)).map(|it| it.1)
    }
}

/// The `msgid` of the text at `span`: its source between the quotes.
pub fn get_message_id(span: Span, sources: &Sources) -> String {
    let source = sources.text(span);
    let delimiter = if source.starts_with('`') { '`' } else { '"' };
    let inner = source.strip_prefix(delimiter).unwrap_or(source);
    inner.strip_suffix(delimiter).unwrap_or(inner).replace("\r\n", "\n").replace('\r', "\n")
}

/// Parses `translation`, which lies at `span` of a PO file, as a text of the same form as
/// `original`. Its values are the original's expressions, so a PO file cannot run code. Also
/// returns a warning if it leaves out a value, a mark or a part.
pub fn translate_text(
    original: &Expr,
    translation: &str,
    span: Span,
    sources: &Sources,
) -> Result<(Expr, Option<Diagnostic>)> {
    let mut values = Vec::new();
    original.for_each_child(&mut |value| values.push((sources.text(value.span), value.clone())));
    let source = match original.kind {
        ExprKind::RawText { .. } => format!("`{translation}`"),
        _ => quote_translation(translation, &Vec::from_iter(values.iter().map(|value| value.0))),
    };
    let invalid = |message: &str, help: &str| {
        Diagnostic::error(DiagnosticCode::InvalidValue, message).at(span).help(help)
    };
    let mut text = parse_expression(span.file, &source).map_err(|error| {
        invalid(&error.message, error.help.as_deref().unwrap_or("compare it with the `msgid`"))
    })?;
    let (ExprKind::Text(parts) | ExprKind::RawText { as_maths: parts, .. }) = &mut text.kind else {
        return Err(invalid("this translation is not one text", "remove its stray backticks"));
    };

    let anchors = list_marks_and_parts(parts);
    let mut placeholders = Vec::new();
    collect_values(parts, span, &mut placeholders);
    let format_value =
        |source: &str| format!("{{{}}}", source.split_whitespace().collect::<String>());
    let mut expected = Vec::from_iter(values.iter().map(|(source, _)| format_value(source)));
    let mut actual = Vec::new();
    for placeholder in placeholders {
        let name = format_value(&source[placeholder.span.bytes()]);
        if let Some(index) = expected.iter().position(|original| *original == name) {
            *placeholder = values[index].1.clone();
        }
        actual.push(name);
    }
    if let ExprKind::Text(parts) = &original.kind {
        expected.extend(list_marks_and_parts(parts));
    }
    actual.extend(anchors);
    if let Some(added) = actual.iter().find(|name| !expected.contains(name)) {
        let names = Vec::from_iter(expected.iter().map(String::as_str));
        let help = match names[..] {
            [] => "remove it, or write `{{` and `}}` for braces".into(),
            _ => format!("use {}, untranslated", format_alternatives(&names)),
        };
        return Err(invalid(&format!("the original text has no `{added}`"), &help));
    }
    let warning = expected.iter().find(|name| !actual.contains(name)).map(|omitted| {
        let message = format!("this translation leaves out `{omitted}`");
        let warning = Diagnostic::warning(DiagnosticCode::MissingTranslation, message);
        warning.at(span).help("put it where it belongs in the translated sentence")
    });
    Ok((Expr { span, ..text }, warning))
}

/// Escapes the quotes and line breaks that a translator types as themselves. A formula and the
/// original's `values` keep their quotes.
fn quote_translation(translation: &str, values: &[&str]) -> String {
    let (mut quoted, mut rest, mut in_maths) = (String::from('"'), translation, false);
    while let Some(first) = rest.chars().next() {
        let value = values.iter().find(|value| quoted.ends_with('{') && rest.starts_with(**value));
        let length = match (value, first) {
            (Some(value), _) => value.len(),
            (None, '\\') => rest.ceil_char_boundary(2),
            _ => first.len_utf8(),
        };
        let token;
        (token, rest) = rest.split_at(length);
        in_maths ^= token == "`";
        quoted += match token {
            "\"" if !in_maths => "\\\"",
            // In a formula, this restores a command such as `\nu` that had one backslash.
            "\n" => "\\n",
            // Likewise for a command such as `\textbf`.
            "\t" if rest.starts_with("ext") => "\\t",
            _ => token,
        };
    }
    quoted + "\""
}

/// Also moves the span of each colour's name, which is relative to the translation, to `span`.
fn collect_values<'a>(parts: &'a mut [TextPart], span: Span, values: &mut Vec<&'a mut Expr>) {
    for part in parts {
        match part {
            TextPart::Literal(_) | TextPart::Mark { .. } => {}
            TextPart::Value { value, .. } => values.push(value),
            TextPart::Maths(parts) => collect_values(parts, span, values),
            TextPart::Styled(command, parts) => {
                match &mut **command {
                    StyleCommand::ColourValue(value) => values.push(value),
                    StyleCommand::ColourName(name) => name.span = span,
                    StyleCommand::Constant(_) => {}
                }
                collect_values(parts, span, values);
            }
            TextPart::Spoken { shown, said } => {
                collect_values(shown, span, values);
                collect_values(said, span, values);
            }
        }
    }
}

/// Each `\mark{name}` of a text, without its time, and each `\part{name}`.
fn list_marks_and_parts(parts: &[TextPart]) -> Vec<String> {
    let mut commands = Vec::new();
    visit_text_parts(parts, &mut |part| match part {
        TextPart::Mark { name, .. } => commands.push(format!("\\mark{{{}}}", name.symbol)),
        TextPart::Styled(command, _)
            if let StyleCommand::Constant(style @ SpanStyle::Part(_)) = **command =>
        {
            commands.push(style.to_command());
        }
        _ => {}
    });
    commands
}
