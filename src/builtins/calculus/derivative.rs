//! Numerical differentiation.

use glam::DVec3;

use super::VectorFunction;
use crate::base::diagnostic::{DiagnosticCode, Result};
use crate::value::{CallContext, Value};

/// Central differences of fourth order, over ever shorter steps until two estimates agree.
/// At the boundary of the function's domain it uses one-sided differences.
pub fn differentiate(context: &mut dyn CallContext, arguments: &[Value]) -> Result<Value> {
    let x = arguments[1].as_number()?;
    let mut function = VectorFunction::new(context, &arguments[0]);
    let mut f = |argument: f64| match function.evaluate(argument) {
        Err(error) if error.code == DiagnosticCode::OutOfDomain && argument != x => Ok(DVec3::NAN),
        result => result,
    };
    // Steps that are powers of two add no rounding of their own.
    let mut step = libm::exp2(libm::log2(x.abs().max(1.0)).floor() - 8.0);
    let (mut previous, mut best, mut best_error) = (DVec3::NAN, DVec3::NAN, f64::INFINITY);
    for _ in 0..9 {
        let (right, far_right) = (f(x + step)?, f(x + 2.0 * step)?);
        let difference = 8.0 * (right - f(x - step)?) - (far_right - f(x - 2.0 * step)?);
        // A difference within the samples' rounding error is a slope of exactly 0.
        let is_zero = difference.abs().cmplt(32.0 * f64::EPSILON * right.abs());
        let estimate = DVec3::select(is_zero, DVec3::ZERO, difference) / (12.0 * step);
        let relative_error = (estimate - previous).length() / estimate.length().max(1.0);
        if relative_error < best_error {
            (best, best_error) = (estimate, relative_error);
        }
        if relative_error < 1e-8 {
            break;
        }
        (previous, step) = (estimate, step / 8.0);
    }
    for side in [1.0, -1.0] {
        if !best.is_finite() {
            let step = side * x.abs().max(1.0) / f64::from(1 << 17);
            best = (4.0 * f(x + step)? - 3.0 * f(x)? - f(x + 2.0 * step)?) / (2.0 * step);
        }
    }
    Ok(function.to_value(best))
}
