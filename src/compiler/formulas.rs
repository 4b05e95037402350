//! Checks the formulas that are written in place, so that all of their errors are reported at once.

use super::reporter::Reporter;
use crate::base::source::{Sources, Span};
use crate::base::stack::ensure_stack;
use crate::graphics::maths::{validate_macros, validate_syntax};
use crate::syntax::tree::{Expr, ExprKind, TextPart};
use crate::syntax::walk::visit_text_parts;

/// Stands for the value of a `\val`.
const SAMPLE_VALUE: &str = " 1";

/// Reports the errors in the formulas of `expr`, if it is a text literal. That is all LaTeX if
/// `is_latex`, and otherwise has its formulas in backticks.
pub fn check_formulas(
    expr: &Expr,
    is_latex: bool,
    sources: &Sources,
    macros: &str,
    reporter: &mut Reporter,
) {
    let mut check = |parts: &[TextPart]| {
        let pieces = parts.iter().map(|part| match part {
            TextPart::Literal(literal) => literal,
            _ => SAMPLE_VALUE,
        });
        let Err(error) = validate_syntax(&String::from_iter(pieces), macros) else { return };
        let span = error.token.as_ref().and_then(|token| find_token(token, expr.span, sources));
        // Any other error may be due to the sample.
        if error.is_unknown_name || parts.iter().all(|part| matches!(part, TextPart::Literal(_))) {
            reporter.report(error.to_diagnostic(!is_latex).at(span.unwrap_or(expr.span)));
        }
    };
    match &expr.kind {
        ExprKind::RawText { text, as_maths } if is_latex => match as_maths.is_empty() {
            true => check(&[TextPart::Literal(text.to_string())]),
            false => check(as_maths),
        },
        ExprKind::Text(parts) if !is_latex => visit_text_parts(parts, &mut |part| {
            if let TextPart::Maths(parts) = part {
                check(parts);
            }
        }),
        ExprKind::Translated(translations) => {
            for (_, text) in translations {
                check_formulas(text, is_latex, sources, macros, reporter);
            }
        }
        ExprKind::If { then, otherwise, .. } => {
            for branch in [then, otherwise] {
                ensure_stack(|| check_formulas(branch, is_latex, sources, macros, reporter));
            }
        }
        ExprKind::Match { arms, .. } => {
            for (_, arm) in arms {
                ensure_stack(|| check_formulas(arm, is_latex, sources, macros, reporter));
            }
        }
        _ => {}
    }
}

/// Appends `latex`, the operand of the `macros` at `span`, to `macros` unless it is invalid.
pub fn declare_macros(
    latex: &str,
    span: Span,
    sources: &Sources,
    macros: &mut String,
    reporter: &mut Reporter,
) {
    // A used file comes after its user, whose definitions must win.
    let combined = match span.file == Default::default() {
        true => format!("{macros}{latex}\n"),
        false => format!("{latex}\n{macros}"),
    };
    match validate_macros(&combined) {
        Ok(()) => *macros = combined,
        Err(error) => {
            let token_span =
                error.token.as_ref().and_then(|token| find_token(token, span, sources));
            reporter.report(error.to_diagnostic(false).at(token_span.unwrap_or(span)));
        }
    }
}

/// The first occurrence of `token` within `span` that is not part of a longer word.
fn find_token(token: &str, span: Span, sources: &Sources) -> Option<Span> {
    let (text, start) = (sources.text(span), span.start as usize);
    let (offset, _) = text.match_indices(token).find(|&(offset, _)| {
        let is_start = token.starts_with('\\') || !text[..offset].ends_with(char::is_alphabetic);
        !token.is_empty()
            && is_start
            && !text[offset + token.len()..].starts_with(char::is_alphabetic)
    })?;
    Some(Span::new(span.file, start + offset..start + offset + token.len()))
}

#[cfg(test)]
mod tests {
    use crate::test_support::{
        check_files, collect_diagnostics, create_files, get_field, load_scene,
    };

    #[test]
    fn every_invalid_formula_is_reported_at_its_cause_and_without_a_time() {
        let source = r#"scene s {
            var n = 1
            math { content: `\foo \frac{a}{b}` }
            math { content: `\fracs + \bar_x{` }
            math { content: `\bar_x{` }
            math { content: if n > 0 then `x` else `\val{n} \cdott y` }
            text { content: "so `\textcolor{rde}{x}` and `\begin{matrx}\end{matrx}`" }
            script { say "see `\alpah`" }
        }"#;
        let (sources, diagnostics) = check_files(create_files(source));
        let underlined = diagnostics.iter().map(|error| sources.text(error.span.unwrap()));
        assert_eq!(
            Vec::from_iter(underlined),
            [r"\foo", r"\fracs", r"`\bar_x{`", r"\cdott", "rde", "matrx", r"\alpah"]
        );
        for error in &diagnostics {
            let text = format!("{} {:?} {:?}", error.message, error.help, error.related);
            assert!(!text.contains("1 s") && !text.contains("backticks"), "{text}");
        }
    }

    #[test]
    fn values_and_source_code_cause_no_false_errors() {
        let source = r#"scene s {
            let accent = #cc0000
            math { content: `\textcolor{\val{accent}}{x} \hspace{\val{2}em} y` }
            code { content: "echo `ls $HOME`", at: (0, 200) }
        }"#;
        assert_eq!(collect_diagnostics(source), [""; 0]);
    }

    #[test]
    fn a_percent_sign_after_a_value_does_not_start_a_comment() {
        let scene = load_scene(
            r#"let name = "p"
            math a { content: `\val{name}% + 1` }
            math b { content: `p\% + 1` }"#,
        );
        assert_eq!(get_field(&scene, 0.0, "a", "bounds"), get_field(&scene, 0.0, "b", "bounds"));
    }
}
