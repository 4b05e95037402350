//! Complex arithmetic. The transcendental functions use `libm`, so that all platforms agree.

use glam::DVec2;
pub use num_complex::Complex64;

use super::Value;
use crate::syntax::tree::BinaryOp;

/// `None` if `operator` does not apply to these operands, of which at least one is complex.
pub fn apply_binary(operator: BinaryOp, left: &Value, right: &Value) -> Option<Value> {
    let [a, b] = [left, right].map(|operand| match *operand {
        Value::Number(number) => Some(number.into()),
        Value::Complex(number) => Some(number),
        _ => None,
    });
    let Some((a, b)) = a.zip(b) else {
        // With a vector or a transformation, a complex number is a point.
        return Some(match (operator, left) {
            (BinaryOp::Add, _) => (left.as_vec2().ok()? + right.as_vec2().ok()?).into(),
            (BinaryOp::Subtract, _) => (left.as_vec2().ok()? - right.as_vec2().ok()?).into(),
            (BinaryOp::Multiply, Value::Affine(map)) => map.apply(right.as_vec2().ok()?).into(),
            _ => return None,
        });
    };
    Some(Value::Complex(match operator {
        BinaryOp::Add => a + b,
        BinaryOp::Subtract => a - b,
        BinaryOp::Multiply => a * b,
        BinaryOp::Divide => divide(a, b),
        BinaryOp::Power => power(a, b),
        _ => return None,
    }))
}

pub fn to_vector(number: Complex64) -> DVec2 {
    DVec2::new(number.re, number.im)
}

pub fn from_vector(vector: DVec2) -> Complex64 {
    Complex64::new(vector.x, vector.y)
}

/// 0 if `result`, a trigonometric function of `angle`, is within the rounding error of `angle`.
pub fn snap_to_zero(result: f64, angle: f64) -> f64 {
    let tolerance = (2.0 * f64::EPSILON * angle.abs()).min(1e-6);
    if result.abs() <= tolerance { 0.0 } else { result }
}

/// The point of the unit circle at `angle`, exact on the axes.
pub fn from_angle(angle: f64) -> Complex64 {
    let (sin, cos) = libm::sincos(angle);
    Complex64::new(snap_to_zero(cos, angle), snap_to_zero(sin, angle))
}

/// The divisor is normalised first, since its squared modulus may overflow or underflow.
fn divide(dividend: Complex64, divisor: Complex64) -> Complex64 {
    let scale = divisor.re.abs().max(divisor.im.abs());
    if scale == 0.0 || divisor.im == 0.0 {
        return dividend / divisor.re;
    }
    (dividend / scale) / (divisor / scale)
}

fn power(base: Complex64, exponent: Complex64) -> Complex64 {
    // Repeated multiplication is exact for Gaussian integers.
    if exponent.im == 0.0 && exponent.re.fract() == 0.0 && exponent.re.abs() <= 1024.0 {
        let product = base.powu(exponent.re.abs() as u32);
        return if exponent.re < 0.0 { divide(1.0.into(), product) } else { product };
    }
    if base == Complex64::ZERO && exponent.re > 0.0 { base } else { exp(exponent * ln(base)) }
}

pub fn abs(number: Complex64) -> f64 {
    libm::hypot(number.re, number.im)
}

pub fn exp(number: Complex64) -> Complex64 {
    from_angle(number.im) * libm::exp(number.re)
}

/// The principal value. The negative real axis has the angle π, whatever the sign of its zero.
pub fn ln(number: Complex64) -> Complex64 {
    Complex64::new(libm::log(abs(number)), libm::atan2(number.im + 0.0, number.re + 0.0))
}

/// The principal root, computed without cancellation.
pub fn sqrt(number: Complex64) -> Complex64 {
    let larger = (abs(number) / 2.0 + number.re.abs() / 2.0).sqrt();
    let smaller = if larger == 0.0 { 0.0 } else { number.im.abs() / larger / 2.0 };
    let (re, im) = if number.re >= 0.0 { (larger, smaller) } else { (smaller, larger) };
    Complex64::new(re, im.copysign(number.im + 0.0))
}

pub fn sin(number: Complex64) -> Complex64 {
    let unit = from_angle(number.re);
    Complex64::new(unit.im * libm::cosh(number.im), unit.re * libm::sinh(number.im))
}

pub fn cos(number: Complex64) -> Complex64 {
    let unit = from_angle(number.re);
    Complex64::new(unit.re * libm::cosh(number.im), -unit.im * libm::sinh(number.im))
}
