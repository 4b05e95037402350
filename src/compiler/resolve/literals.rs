//! Evaluates and checks literals.

use glam::DVec2;
use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use super::names::Expectation;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::source::Span;
use crate::base::stack::ensure_stack;
use crate::base::symbol::Symbol;
use crate::compiler::reporter::Reporter;
use crate::schema::PropertyType;
use crate::syntax::tree::{Expr, ExprKind, TextPart, UnaryOp, Unit};
use crate::value::{Key, Value};

/// A key that has the same value at each occurrence within one expression.
#[derive(PartialEq, Eq, Hash)]
enum StaticKey {
    Literal(Key),
    Name(Symbol),
}

/// The value of an expression that consists only of literals.
pub fn evaluate_literal(expr: &Expr) -> Option<Value> {
    Some(match &expr.kind {
        ExprKind::Bool(boolean) => (*boolean).into(),
        ExprKind::None => Value::None,
        ExprKind::Colour(colour) => (*colour).into(),
        ExprKind::Vector(components) if let [x, y] = &components[..] => {
            DVec2::new(evaluate_number(x)?, evaluate_number(y)?).into()
        }
        ExprKind::Text(parts) if let [TextPart::Literal(text)] = &parts[..] => Value::text(text),
        ExprKind::Text(parts) if parts.is_empty() => Value::text(""),
        ExprKind::List(items) => {
            Value::list(ensure_stack(|| items.iter().map(evaluate_literal).collect::<Option<_>>())?)
        }
        _ => evaluate_number(expr)?.into(),
    })
}

fn evaluate_number(expr: &Expr) -> Option<f64> {
    match &expr.kind {
        &ExprKind::Number(number, _) => Some(number),
        ExprKind::Unary(UnaryOp::Negate, operand)
            if let ExprKind::Number(number, _) = operand.kind =>
        {
            Some(-number)
        }
        _ => None,
    }
}

/// Warns of each map key or `match` pattern that repeats an earlier one.
pub fn check_duplicate_keys<'e>(
    keys: impl Iterator<Item = &'e Expr>,
    message: &str,
    help: &str,
    reporter: &mut Reporter,
) {
    let mut seen = IndexMap::with_hasher(FxBuildHasher);
    for key in keys {
        let static_key = match key.kind {
            ExprKind::Name(name) => Some(StaticKey::Name(name)),
            _ => {
                evaluate_literal(key).and_then(|value| Key::new(value).ok()).map(StaticKey::Literal)
            }
        };
        if let Some(earlier) = static_key.and_then(|static_key| seen.insert(static_key, key.span)) {
            let warning =
                Diagnostic::warning(DiagnosticCode::Duplicate, message).at(key.span).help(help);
            reporter.report(warning.related(earlier, "it is also here"));
        }
    }
}

/// Reports the literal `expr` if its `value` or its unit is not the `expected` one.
pub fn check_literal(expr: &Expr, value: &Value, expected: &Expectation, reporter: &mut Reporter) {
    match (expected, value) {
        (Expectation::Choice(variable, _), Value::Text(_)) => {
            let message = format!("`{variable}` holds words, and is never a text");
            reporter.report_error(DiagnosticCode::Type, expr.span, message, "leave out the quotes");
        }
        (&Expectation::Type(value_type), _) => {
            if let Err(error) =
                check_unit(expr, value_type).and_then(|()| check_type(value, value_type))
            {
                reporter.report(error.at(expr.span));
            }
        }
        _ => {}
    }
}

fn check_unit(expr: &Expr, expected: PropertyType) -> Result<(), Diagnostic> {
    let magnitude = if let ExprKind::Unary(_, operand) = &expr.kind { operand } else { expr };
    let (Some(unit), &ExprKind::Number(number, actual)) = (expected.unit(), &magnitude.kind) else {
        return Ok(());
    };
    if number == 0.0 || actual == Some(unit) {
        return Ok(());
    }
    let (suffix, alternatives) = match unit {
        Unit::Angle => ("deg", "`rad` and `turn` are the other units"),
        _ => ("s", "`ms` is the other unit"),
    };
    Err(match actual {
        None => Diagnostic::error(
            DiagnosticCode::Type,
            format!("{} needs its unit", expected.describe()),
        )
        .help(format!("write `{number}{suffix}`; {alternatives}"))
        .fix(format!("Add `{suffix}`"), Span { start: expr.span.end, ..expr.span }, suffix),
        Some(_) => Diagnostic::error(
            DiagnosticCode::Type,
            format!("this is not the unit of {}", expected.describe()),
        )
        .help(format!("write it in `{suffix}`; {alternatives}")),
    })
}

fn check_type(value: &Value, expected: PropertyType) -> Result<(), Diagnostic> {
    if let Value::None = value {
        return Ok(());
    }
    expected.coerce(value.clone()).map(drop).map_err(|error| match (value, &error.help) {
        (Value::Text(_), _) if !expected.options().is_empty() => error.help("leave out the quotes"),
        (_, None) if expected == PropertyType::Point => error.help("write it as `(x, y)`"),
        (_, None) if matches!(expected, PropertyType::Range | PropertyType::AutoRange) => {
            error.help("write a range as `0..10`")
        }
        (_, None) => error.help(format!("write {}", expected.describe())),
        _ => error,
    })
}
