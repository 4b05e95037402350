//! Unary and binary operators.

use std::cmp::Ordering;

use super::convert::ROUNDING_SHIFT;
use super::text::Text;
use super::{Value, complex, get_unique};
use crate::base::budget::{Budget, check_length};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::stack::ensure_stack;
use crate::syntax::tree::BinaryOp;

/// The fast path for two numbers. `None` if `operator` does not apply to numbers.
#[inline(always)]
pub fn apply_to_numbers(operator: BinaryOp, a: f64, b: f64) -> Option<Value> {
    Some(match operator {
        BinaryOp::Add => Value::Number(a + b),
        BinaryOp::Subtract => Value::Number(a - b),
        BinaryOp::Multiply => Value::Number(a * b),
        BinaryOp::Divide => Value::Number(a / b),
        BinaryOp::Mod => Value::Number(modulo(a, b)),
        BinaryOp::Div => Value::Number(divide_floored(a, b)),
        BinaryOp::Power => Value::Number(raise_to_power(a, b)),
        BinaryOp::Equal => Value::Bool(a == b),
        BinaryOp::NotEqual => Value::Bool(a != b),
        BinaryOp::Less => Value::Bool(a < b),
        BinaryOp::LessOrEqual => Value::Bool(a <= b),
        BinaryOp::Greater => Value::Bool(a > b),
        BinaryOp::GreaterOrEqual => Value::Bool(a >= b),
        BinaryOp::Range => Value::Range(a, b, false),
        BinaryOp::RangeInclusive => Value::Range(a, b, true),
        BinaryOp::In | BinaryOp::And | BinaryOp::Or => return None,
    })
}

/// The floored quotient and the remainder, if `a` and `b` are integers below 2^51 and `b` is
/// positive. It is several times as fast as `fmod`, and every step is exact.
#[inline(always)]
pub fn divide_integers(a: f64, b: f64) -> Option<(f64, f64)> {
    let round = |number: f64| number + ROUNDING_SHIFT - ROUNDING_SHIFT;
    const LIMIT: f64 = (1u64 << 51) as f64;
    if !(round(a) == a && round(b) == b && a.abs() < LIMIT && b > 0.0 && b < LIMIT) {
        return None;
    }
    let quotient = round(a / b);
    // Adding 0 turns -0 into 0.
    let remainder = a - quotient * b + 0.0;
    let correction = f64::from_bits(u64::from(remainder < 0.0) * 1f64.to_bits());
    Some((quotient - correction, remainder + correction * b))
}

/// The floored remainder, which has the sign of `b`.
pub fn modulo(a: f64, b: f64) -> f64 {
    if let Some((_, remainder)) = divide_integers(a, b) {
        return remainder;
    }
    // A linear congruential generator's products are larger.
    let (integer_a, integer_b) = (a as i64, b as i64);
    if (0..i64::MAX).contains(&integer_a)
        && (1..i64::MAX).contains(&integer_b)
        && (integer_a as f64, integer_b as f64) == (a, b)
    {
        return (integer_a % integer_b) as f64;
    }
    let remainder = a % b;
    if remainder != 0.0 && (remainder < 0.0) != (b < 0.0) { remainder + b } else { remainder }
}

pub fn divide_floored(a: f64, b: f64) -> f64 {
    divide_integers(a, b).map_or_else(|| ((a - modulo(a, b)) / b).round(), |(quotient, _)| quotient)
}

#[inline(always)]
pub fn raise_to_power(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 { base * base } else { libm::pow(base, exponent) }
}

/// `*left += right` for a list or a text that has no other owner. Returns whether it applies.
pub fn add_in_place(left: &mut Value, right: &Value, budget: &mut Budget) -> Result<bool> {
    match (left, right) {
        (Value::List(items), Value::List(added)) => {
            let Some(items) = get_unique(items) else { return Ok(false) };
            check_length(items.len() + added.len())?;
            budget.charge(added.len())?;
            items.extend_from_slice(added);
            Ok(true)
        }
        (Value::Text(text), Value::Text(added)) => {
            let Some(text) = get_unique(text) else { return Ok(false) };
            budget.charge(2 + added.source(0).len() / 32)?;
            Ok(text.try_append(added))
        }
        _ => Ok(false),
    }
}

pub fn apply_binary(
    operator: BinaryOp,
    left: &Value,
    right: &Value,
    budget: &mut Budget,
) -> Result<Value> {
    use BinaryOp::*;
    use Value::{Affine, List, Number, Vec2, Vec3};
    Ok(match (operator, left, right) {
        (In, ..) => contains(right, left, budget)?.into(),
        (_, Number(a), Number(b)) if let Some(value) = apply_to_numbers(operator, *a, *b) => value,
        (Equal, ..) => left.equals(right, budget)?.into(),
        (NotEqual, ..) => (!left.equals(right, budget)?).into(),
        (Add, Vec2(a), Vec2(b)) => (a + b).into(),
        (Add, Vec3(a), Vec3(b)) => (**a + **b).into(),
        (Subtract, Vec2(a), Vec2(b)) => (a - b).into(),
        (Subtract, Vec3(a), Vec3(b)) => (**a - **b).into(),
        (Multiply, Vec2(v), Number(n)) | (Multiply, Number(n), Vec2(v)) => (v * n).into(),
        (Multiply, Vec3(v), Number(n)) | (Multiply, Number(n), Vec3(v)) => (**v * n).into(),
        (Divide, Vec2(v), Number(n)) => (v / n).into(),
        (Divide, Vec3(v), Number(n)) => (**v / n).into(),
        (Multiply, Affine(a), Affine(b)) => (**a * **b).into(),
        (Multiply, Affine(affine), Vec2(point)) => affine.apply(*point).into(),
        (Power, Affine(affine), Number(power)) => {
            budget.charge(60)?;
            let help = "a mirror or a zero scale has only whole powers";
            affine
                .pow(*power)
                .map_err(|e| {
                    Diagnostic::error(DiagnosticCode::InvalidValue, e.to_string()).help(help)
                })?
                .into()
        }
        (Add, Value::Text(a), Value::Text(b)) => Text::join(&[a, b], budget)?.into(),
        (Add, List(_) | Value::Range(..), List(_) | Value::Range(..)) => {
            budget.charge_allocation(left.length()?.saturating_add(right.length()?))?;
            Value::list([left.items(budget)?, right.items(budget)?].concat())
        }
        (Less | LessOrEqual | Greater | GreaterOrEqual, Value::Text(_), Value::Text(_))
        | (Less | LessOrEqual | Greater | GreaterOrEqual, List(_), List(_)) => {
            let sign = f64::from(compare_values(left, right, budget)? as i8);
            apply_to_numbers(operator, sign, 0.0).unwrap_or_default()
        }
        (_, Value::Complex(_), _) | (_, _, Value::Complex(_))
            if let Some(value) = complex::apply_binary(operator, left, right) =>
        {
            value
        }
        _ => return Err(operand_type_error(operator, left, right)),
    })
}

pub fn negate(value: &Value) -> Result<Value> {
    Ok(match value {
        Value::Number(number) => (-number).into(),
        Value::Vec2(vector) => (-vector).into(),
        Value::Complex(number) => (-number).into(),
        Value::Vec3(vector) => (-**vector).into(),
        _ => return Err(value.type_error("a number or a vector after `-`")),
    })
}

fn contains(container: &Value, item: &Value, budget: &mut Budget) -> Result<bool> {
    Ok(match (container, item) {
        (Value::List(items), _) => find_index(items, item, budget)?.is_some(),
        (Value::Map(map), _) => map.get(item).is_some(),
        (Value::Record(record), Value::Text(name)) => record.get(name.source(0)).is_some(),
        (&Value::Range(start, end, inclusive), _) => {
            let number = item.as_number()?;
            start <= number && (number < end || inclusive && number == end)
        }
        (Value::Text(text), _) => {
            budget.charge(text.source(0).len() / 16)?;
            text.get(0).contains(item.as_text()?.get(0))
        }
        _ => return Err(container.type_error("a list, range, map or text after `in`")),
    })
}

pub fn find_index(items: &[Value], target: &Value, budget: &mut Budget) -> Result<Option<usize>> {
    if let Value::Number(target) = target {
        let index = items.iter().position(|item| matches!(item, Value::Number(it) if it == target));
        budget.charge(index.unwrap_or(items.len()) / 4)?;
        return Ok(index);
    }
    for (index, item) in items.iter().enumerate() {
        budget.charge(1)?;
        if item.equals(target, budget)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}

/// The total order of `sort`. Vectors and lists compare lexicographically.
pub fn compare_values(left: &Value, right: &Value, budget: &mut Budget) -> Result<Ordering> {
    let numbers = |a: f64, b: f64| (a + 0.0).total_cmp(&(b + 0.0));
    budget.charge(1)?;
    Ok(match (left, right) {
        (Value::Number(a), Value::Number(b)) => numbers(*a, *b),
        (Value::Bool(a), Value::Bool(b)) => a.cmp(b),
        (Value::Word(a), Value::Word(b)) => a.as_str().cmp(b.as_str()),
        (Value::Text(a), Value::Text(b)) => {
            budget.charge(a.source(0).len() / 64)?;
            a.get(0).cmp(b.get(0))
        }
        (Value::Vec2(_) | Value::Vec3(_), Value::Vec2(_) | Value::Vec3(_)) => {
            let (a, b) = (left.as_vec3()?, right.as_vec3()?);
            numbers(a.x, b.x).then(numbers(a.y, b.y)).then(numbers(a.z, b.z))
        }
        (Value::List(a), Value::List(b)) => {
            for (x, y) in a.iter().zip(b.iter()) {
                match ensure_stack(|| compare_values(x, y, budget))? {
                    Ordering::Equal => {}
                    different => return Ok(different),
                }
            }
            a.len().cmp(&b.len())
        }
        _ => {
            let message = format!("{} and {} have no order", left.type_name(), right.type_name());
            return Err(Diagnostic::error(DiagnosticCode::Type, message)
                .help("sort by a number or a text, as in `sort(xs, item => item.x)`"));
        }
    })
}

#[cold]
fn operand_type_error(operator: BinaryOp, left: &Value, right: &Value) -> Diagnostic {
    use BinaryOp::*;
    let (a, b) = (left.type_name(), right.type_name());
    let error = Diagnostic::error(
        DiagnosticCode::Type,
        match operator {
            Add => format!("cannot add {a} and {b}"),
            Subtract => format!("cannot subtract {b} from {a}"),
            Multiply => format!("cannot multiply {a} by {b}"),
            Divide | Mod | Div => format!("cannot divide {a} by {b}"),
            Power => format!("cannot raise {a} to the power of {b}"),
            Range | RangeInclusive => format!("a range runs between numbers, not {a} and {b}"),
            _ => format!("cannot compare {a} with {b}"),
        },
    );
    match (operator, left, right) {
        (Add, Value::Text(_), _) | (Add, _, Value::Text(_)) => {
            error.help("put the value inside the text, as in \"n = {n}\"")
        }
        (Add, Value::List(_), _) => error.help("write `xs + [item]`, or `push(xs, item)`"),
        (Multiply, Value::Vec2(_), Value::Vec2(_)) => {
            error.help("use `dot(a, b)` or `cross(a, b)`")
        }
        (_, Value::Element(_), _) | (_, _, Value::Element(_)) => {
            error.help("read one of the element's points, such as `.center` or `.top`")
        }
        (_, Value::Vec2(_), Value::Number(_)) | (_, Value::Number(_), Value::Vec2(_)) => {
            error.help("use a vector such as `(10, 0)`, or take a part with `.x` or `.y`")
        }
        _ => error,
    }
}
