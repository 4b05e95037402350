//! Root finding in a bracket: the Illinois method, with bisection where that is slow.

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::builtins::invalid_value;
use crate::value::text::format_brief;
use crate::value::{CallContext, Value, require_finite};

/// In this many steps the bracket halves at least once.
const BISECTION_PERIOD: u32 = 3;
/// The factor by which the bracket shrinks while `f` is tested for continuity.
const CONTINUITY_RATIO: f64 = 1e6;

#[derive(Clone, Copy)]
struct Sample {
    x: f64,
    y: f64,
}

pub fn find_root(context: &mut dyn CallContext, arguments: &[Value]) -> Result<Value> {
    let format = |number: f64| format_brief(&number.into());
    let mut evaluate = |x: f64| -> Result<Sample> {
        context.budget().charge(10)?;
        Ok(Sample { x, y: context.call(&arguments[0], &[x.into()])?.as_number()? })
    };
    let require_defined = |sample: Sample| match sample.y.is_nan() {
        true => Err(invalid_value(format!("`f` is undefined at {}", format(sample.x)))
            .help("choose `a` and `b` so that it is defined between them")),
        false => Ok(sample),
    };
    let mut a = require_defined(evaluate(require_finite(arguments[1].as_number()?)?)?)?;
    let mut b = require_defined(evaluate(require_finite(arguments[2].as_number()?)?)?)?;
    if let Some(root) = [a, b].iter().find(|end| end.y == 0.0) {
        return Ok(root.x.into());
    }
    if (a.y < 0.0) == (b.y < 0.0) {
        let [a, b] = [a, b].map(|end| format!("{} at {}", format(end.y), format(end.x)));
        return Err(invalid_value(format!("`f` has the same sign at both ends: {a} and {b}"))
            .help("choose `a` and `b` on either side of one root"));
    }
    // No relative tolerance is ever met at 0.
    if (a.x < 0.0) != (b.x < 0.0) && evaluate(0.0)?.y == 0.0 {
        return Ok(0.0.into());
    }
    let limits = (a.x.min(b.x), a.x.max(b.x));
    let (mut a_weight, mut checked_width) = (1.0, (b.x - a.x).abs());
    for step in 1.. {
        let middle = a.x.midpoint(b.x);
        if middle == a.x || middle == b.x {
            break;
        }
        let mut x = b.x - (b.x - a.x) * (b.y / (b.y - a.y * a_weight));
        let width = (b.x - a.x).abs();
        let is_slow = step % BISECTION_PERIOD == 0
            && width > std::mem::replace(&mut checked_width, width) / 2.0;
        if is_slow || !(a.x.min(b.x) < x && x < a.x.max(b.x)) {
            x = middle;
        }
        let next = require_defined(evaluate(x)?)?;
        if next.y == 0.0 {
            return Ok(x.into());
        }
        (a, a_weight) = if (next.y < 0.0) == (b.y < 0.0) { (a, a_weight / 2.0) } else { (b, 1.0) };
        b = next;
    }
    // Away from a root |f| grows. Beside a pole it falls, and beside a jump it stays.
    let root = if a.y.abs() < b.y.abs() { a } else { b };
    let mut is_root = false;
    for distance in [(b.x - a.x).abs() * CONTINUITY_RATIO, 1e-4 * (limits.1 - limits.0)] {
        let mut smallest = f64::INFINITY;
        for x in [root.x - distance, root.x + distance] {
            if (limits.0..=limits.1).contains(&x) {
                smallest = smallest.min(evaluate(x)?.y.abs());
            }
        }
        is_root |= smallest > 8.0 * root.y.abs() && (smallest.is_finite() || root.y.abs() < 1e-9);
    }
    if is_root {
        return Ok(root.x.into());
    }
    let message = format!("`f` changes sign at {} without reaching 0", format(root.x));
    Err(Diagnostic::error(DiagnosticCode::NoConvergence, message).help(
        "it has a pole or a jump there; choose `a` and `b` so that it is continuous between them",
    ))
}
