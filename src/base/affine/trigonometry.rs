//! Sine and cosine for `const` code, which can call neither `std`'s nor `libm`'s.

use std::f64::consts::{FRAC_PI_2, TAU};

/// π/2 − `FRAC_PI_2`.
const FRAC_PI_2_RESIDUAL: f64 = 6.123_233_995_736_766e-17;

/// Correct to the last digit or two. An angle within rounding of a quarter turn is that turn.
pub const fn sin_cos(angle: f64) -> (f64, f64) {
    // Beyond this, neighbouring floats are an eighth of a radian apart.
    let angle = if angle.abs() > 1e15 { angle % TAU } else { angle };
    let quarters = (angle / FRAC_PI_2).round();
    let remainder = quarters.mul_add(-FRAC_PI_2_RESIDUAL, quarters.mul_add(-FRAC_PI_2, angle));
    let (mut sin, mut cos) = (0.0, 1.0);
    if remainder.is_nan() || remainder.abs() > angle.abs() * f64::EPSILON {
        let square = remainder * remainder;
        (sin, cos) = (remainder * taylor_series(square, 1.0), taylor_series(square, 0.0));
    }
    match quarters as i64 & 3 {
        0 => (sin, cos),
        1 => (cos, 0.0 - sin),
        2 => (0.0 - sin, -cos),
        _ => (-cos, sin),
    }
}

/// Σ (−square)ᵏ / (2k + offset)!, for a square of at most (π/4)².
const fn taylor_series(square: f64, offset: f64) -> f64 {
    let (mut sum, mut n) = (1.0, 18.0 + offset);
    while n > 1.0 {
        sum = 1.0 - sum * (square / (n * (n - 1.0)));
        n -= 2.0;
    }
    sum
}
