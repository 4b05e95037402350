//! Resolves texts, with their interpolated values.

use super::Resolver;
use super::locals::Role;
use super::names::Expectation;
use crate::base::colour::Colour;
use crate::base::diagnostic::DiagnosticCode;
use crate::base::rich_text::Mark;
use crate::base::source::Span;
use crate::base::text_style::SpanStyle;
use crate::base::ticks::Ticks;
use crate::compiler::ir;
use crate::graphics::maths::parse_colour;
use crate::schema::PropertyType;
use crate::syntax::tree::{Expr, ExprKind, StyleCommand, TextPart};
use crate::value::Value;
use crate::value::template::{Format, Template, TemplatePart};

impl Resolver<'_> {
    /// A quoted or raw text. Only if `is_formula` is an unresolved `\val` an error.
    pub(super) fn resolve_text(
        &mut self,
        expr: &Expr,
        language: Option<usize>,
        is_formula: bool,
    ) -> ir::Expr {
        match &expr.kind {
            ExprKind::Text(parts) => self.resolve_template(parts, language, false, expr.span),
            ExprKind::RawText { text, as_maths } => {
                let raw = ir::Expr::constant(Value::text(text), expr.span);
                if as_maths.is_empty() {
                    return raw;
                }
                let checkpoint = self.reporter.checkpoint();
                let interpolated = self.resolve_template(as_maths, language, true, expr.span);
                // Outside a `math` element, this may be plain text that only mentions `\val`.
                if !is_formula && self.reporter.roll_back(checkpoint) {
                    return raw;
                }
                ir::ExprKind::Formula(Box::new([raw, interpolated])).at(expr.span)
            }
            _ => self.resolve_expr(expr),
        }
    }

    fn resolve_template(
        &mut self,
        parts: &[TextPart],
        language: Option<usize>,
        in_maths: bool,
        span: Span,
    ) -> ir::Expr {
        let is_drawn = matches!(self.stack.outermost_role(), Role::Picture | Role::Component);
        let mut values = Vec::new();
        let parts = self.resolve_text_parts(parts, in_maths, &mut values).into();
        let template = Template { parts, language, is_drawn };
        match template.to_constant() {
            Some(text) => ir::Expr::constant(Value::text(text), span),
            None => ir::ExprKind::Text(Box::new(template), values).at(span),
        }
    }

    /// Returns `None` for a colour whose value it appends to `values`.
    fn resolve_style_command(
        &mut self,
        command: &StyleCommand,
        values: &mut Vec<ir::Expr>,
    ) -> Option<SpanStyle> {
        match command {
            StyleCommand::Constant(style) => Some(*style),
            StyleCommand::ColourName(name) => {
                let colour = parse_colour(name.symbol.as_str()).unwrap_or_else(|_| {
                    let message = format!("`{}` is not a colour", name.symbol);
                    let help =
                        format!("use `red`, `#ff8800`, or `\\val{{{}}}` for a value", name.symbol);
                    self.reporter.report_error(
                        DiagnosticCode::InvalidValue,
                        name.span,
                        message,
                        help,
                    );
                    Colour::BLACK
                });
                Some(SpanStyle::Colour(colour.to_rgba8()))
            }
            StyleCommand::ColourValue(value) => {
                values.push(self.resolve_as(value, &Expectation::Type(PropertyType::Paint)));
                None
            }
        }
    }

    /// Appends the value of each placeholder to `values`.
    fn resolve_text_parts(
        &mut self,
        parts: &[TextPart],
        in_maths: bool,
        values: &mut Vec<ir::Expr>,
    ) -> Vec<TemplatePart> {
        Vec::from_iter(parts.iter().enumerate().map(|(index, part)| match part {
            // After `\val`, `%` is a per cent sign, whatever the value's last character.
            TextPart::Literal(text) if in_maths && index > 0 && text.starts_with('%') => {
                TemplatePart::Literal(format!("\\{text}"))
            }
            TextPart::Literal(text) => TemplatePart::Literal(text.clone()),
            TextPart::Mark { name, time } => {
                TemplatePart::Mark(Mark { name: name.symbol, time: time.map(Ticks::from_seconds) })
            }
            TextPart::Spoken { shown, said } => TemplatePart::Spoken(Box::new(
                [shown, said].map(|parts| self.resolve_text_parts(parts, false, values)),
            )),
            TextPart::Styled(command, parts) => {
                let style = self.resolve_style_command(command, values);
                TemplatePart::Styled(style, self.resolve_text_parts(parts, false, values))
            }
            TextPart::Maths(parts) => {
                TemplatePart::Maths(self.resolve_text_parts(parts, true, values))
            }
            TextPart::Value { value, format } => {
                values.push(self.resolve_expr(value));
                TemplatePart::Placeholder(Format { number: *format, in_maths })
            }
        }))
    }
}
