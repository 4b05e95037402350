//! Derivatives, integrals, roots and differential equations.

mod derivative;
mod integral;
mod ode;
mod root;

use glam::DVec3;

use crate::base::diagnostic::Result;
use crate::value::{Builtin, CallContext, Value, complex};

pub const ALL: &[Builtin] = &[
    Builtin::new(
        "derivative",
        &["f", "x"],
        "The slope of a function at `x`, found numerically. It may give numbers or vectors.",
        derivative::differentiate,
    ),
    Builtin::new(
        "integral",
        &["f", "a", "b"],
        "The integral of a function from `a` to `b`, which may be infinite. It may give numbers or vectors.",
        integral::integrate,
    ),
    Builtin::new(
        "find_root",
        &["f", "a", "b"],
        "An x from `a` to `b` at which `f(x)` is 0. `f(a)` and `f(b)` must differ in sign.",
        root::find_root,
    ),
    Builtin::new(
        "solve_ode",
        &["f", "initial", "t_range"],
        "The function y of t whose slope is `f(t, y)`, and which is `initial` at the start of `t_range`. y is a number, a vector or a list.",
        ode::solve_ode,
    ),
];

/// A scene's function from a number to a number, a complex number or a vector.
struct VectorFunction<'a> {
    context: &'a mut dyn CallContext,
    callee: &'a Value,
    /// The latest result, whose type `to_value` gives.
    sample: Value,
}

impl<'a> VectorFunction<'a> {
    fn new(context: &'a mut dyn CallContext, callee: &'a Value) -> Self {
        Self { context, callee, sample: 0.0.into() }
    }

    fn evaluate(&mut self, x: f64) -> Result<DVec3> {
        let result = self.context.call(self.callee, &[x.into()])?;
        if let Value::Number(y) = result {
            return Ok(DVec3::new(y, 0.0, 0.0));
        }
        self.sample = result;
        self.sample.as_vec3().map_err(|_| self.sample.type_error("a function that gives numbers"))
    }

    fn to_value(&self, vector: DVec3) -> Value {
        match self.sample {
            Value::Number(_) => vector.x.into(),
            Value::Vec2(_) => vector.truncate().into(),
            Value::Complex(_) => Value::Complex(complex::from_vector(vector.truncate())),
            _ => vector.into(),
        }
    }
}
