//! Functions of numbers.

use std::cmp::Ordering;

use super::invalid_value;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::hash;
use crate::value::complex::{self, Complex64, snap_to_zero};
use crate::value::operators::compare_values;
use crate::value::{Builtin, CallContext, Value, interpolate, text};

macro_rules! unary {
    ($name:literal, $doc:literal, $function:expr) => {
        Builtin::new($name, &["x"], $doc, |_, a| Ok(Value::Number($function(a[0].as_number()?))))
    };
    ($name:literal, $doc:literal, $function:expr, $complex_function:expr) => {
        Builtin::new($name, &["x"], $doc, |_, a| match a[0] {
            Value::Complex(number) => Ok($complex_function(number).into()),
            _ => Ok(Value::Number($function(a[0].as_number()?))),
        })
    };
}

pub const ALL: &[Builtin] = &[
    unary!(
        "abs",
        "The size of a number, without its sign, or the modulus of a complex one.",
        f64::abs,
        complex::abs
    ),
    unary!("sign", "-1, 0 or 1.", |x: f64| if x == 0.0 { 0.0 } else { x.signum() }),
    Builtin::new("min", &["a", "…"], "The least of the arguments, or of one list.", |cx, a| {
        find_extremum(cx, a, Ordering::Less)
    }),
    Builtin::new(
        "max",
        &["a", "…"],
        "The greatest of the arguments, or of one list.",
        |cx, a| find_extremum(cx, a, Ordering::Greater),
    ),
    Builtin::new("clamp", &["x", "low", "high"], "`x`, kept between two bounds.", |_, a| {
        let (x, low, high) = (a[0].as_number()?, a[1].as_number()?, a[2].as_number()?);
        Ok(if x.is_nan() { x } else { x.max(low).min(high) }.into())
    }),
    unary!("floor", "The nearest whole number that is not greater.", f64::floor),
    unary!("ceil", "The nearest whole number that is not less.", f64::ceil),
    unary!("round", "The nearest whole number; halves go away from zero.", f64::round),
    unary!("sqrt", "The square root.", f64::sqrt, complex::sqrt),
    unary!("exp", "e to the power of `x`.", libm::exp, complex::exp),
    unary!("ln", "The natural logarithm.", libm::log, complex::ln),
    unary!("log2", "The logarithm to base 2.", libm::log2),
    unary!("log10", "The logarithm to base 10.", libm::log10),
    unary!("sin", "The sine.", |x| snap_to_zero(libm::sin(x), x), complex::sin),
    unary!("cos", "The cosine.", |x| snap_to_zero(libm::cos(x), x), complex::cos),
    unary!("tan", "The tangent.", |x| snap_to_zero(libm::tan(x), x)),
    unary!("asin", "The angle with this sine.", libm::asin),
    unary!("acos", "The angle with this cosine.", libm::acos),
    unary!("atan", "The angle with this tangent.", libm::atan),
    Builtin::new("atan2", &["y", "x"], "The angle of the point `(x, y)`.", |_, a| {
        Ok(libm::atan2(a[0].as_number()?, a[1].as_number()?).into())
    }),
    unary!("sinh", "The hyperbolic sine.", libm::sinh),
    unary!("cosh", "The hyperbolic cosine.", libm::cosh),
    unary!("tanh", "The hyperbolic tangent.", libm::tanh),
    Builtin::new(
        "factorial",
        &["n"],
        "The product of the whole numbers from 1 to `n`.",
        |cx, a| {
            // From 171 on, the product is infinite.
            let n = u32::try_from(a[0].as_integer()?.min(171))
                .map_err(|_| invalid_value("`n` cannot be negative"))?;
            cx.budget().charge(n as usize / 4)?;
            Ok((1..=n).map(f64::from).fold(1.0, |product, factor| product * factor).into())
        },
    ),
    Builtin::new(
        "binomial",
        &["n", "k"],
        "The number of ways to choose `k` of `n` things.",
        binomial,
    ),
    Builtin::new(
        "gcd",
        &["a", "b"],
        "The greatest common divisor of two whole numbers.",
        |cx, a| {
            cx.budget().charge(10)?;
            let (mut x, mut y) =
                (a[0].as_integer()?.unsigned_abs(), a[1].as_integer()?.unsigned_abs());
            while y != 0 {
                (x, y) = (y, x % y);
            }
            Ok((x as f64).into())
        },
    ),
    Builtin::new(
        "complex",
        &["re", "im"],
        "A complex number, which has `.re` and `.im` and serves as a point.",
        |_, a| Ok(Complex64::new(a[0].as_number()?, a[1].as_number()?).into()),
    ),
    Builtin::new(
        "conjugate",
        &["z"],
        "A complex number mirrored in the real axis.",
        |_, a| match a[0] {
            Value::Complex(number) => Ok(number.conj().into()),
            _ => a[0].as_number().map(Value::from),
        },
    ),
    Builtin::new(
        "mix",
        &["a", "b", "u"],
        "The number, vector, colour or list that is the fraction `u` of the way from `a` to `b`.",
        |cx, a| interpolate::mix(&a[0], &a[1], a[2].as_number()?, cx.budget()),
    ),
    Builtin::new(
        "random",
        &["seed"],
        "A number from 0 up to 1 that depends only on the seed, on every machine.",
        |cx, a| Ok(random_fraction(a[0].fingerprint(cx.budget())?, 0).into()),
    ),
    Builtin::new("number", &["text"], "The number that a text spells.", |_, a| {
        if let Value::Number(_) = a[0] {
            return Ok(a[0].clone());
        }
        let parsed = a[0].as_text()?.source(0).trim().parse::<f64>().ok().filter(|x| !x.is_nan());
        let parse_error = || {
            Diagnostic::error(
                DiagnosticCode::InvalidValue,
                format!("{} is not a number", text::format_brief(&a[0])),
            )
        };
        parsed.map(Value::Number).ok_or_else(parse_error)
    }),
];

/// The `index`th number in 0..1 of a seed's sequence.
pub(super) fn random_fraction(seed: u64, index: u64) -> f64 {
    (hash::combine(seed, index) >> 11) as f64 / (1u64 << 53) as f64
}

fn find_extremum(
    context: &mut dyn CallContext,
    arguments: &[Value],
    ordering: Ordering,
) -> Result<Value> {
    let items = match arguments {
        [list] if !matches!(list, Value::Number(_)) => list.items(context.budget())?,
        _ => arguments.into(),
    };
    let mut best = items
        .first()
        .ok_or_else(|| Diagnostic::error(DiagnosticCode::InvalidValue, "this list is empty"))?;
    context.budget().charge(items.len() / 2)?;
    for item in items.iter() {
        // The sign of NaN differs between processors, so it must not affect the result.
        if matches!(item, Value::Number(number) if number.is_nan()) {
            return Ok(item.clone());
        }
        let actual = match (item, best) {
            (Value::Number(a), Value::Number(b)) => a.partial_cmp(b),
            _ => Some(compare_values(item, best, context.budget())?),
        };
        if actual == Some(ordering) {
            best = item;
        }
    }
    Ok(best.clone())
}

/// `n` may be any number, as in the binomial series.
fn binomial(context: &mut dyn CallContext, arguments: &[Value]) -> Result<Value> {
    let (n, mut k) = (arguments[0].as_number()?, arguments[1].as_integer()? as f64);
    if n >= 0.0 && n.fract() == 0.0 {
        k = k.min(n - k);
    }
    // Each partial product is itself a binomial coefficient, so integers stay exact while they fit.
    let mut exact = (n >= 0.0 && n.fract() == 0.0 && n < 1e18).then_some(1_u128);
    let (mut product, mut index) = (f64::from(k >= 0.0), 0.0);
    while index < k && product.is_finite() {
        context.budget().charge(4)?;
        exact = exact.and_then(|x| Some(x.checked_mul((n - index) as u128)? / (index as u128 + 1)));
        product = exact.map_or(product * ((n - index) / (index + 1.0)), |exact| exact as f64);
        index += 1.0;
    }
    Ok(product.into())
}
