//! Scene functions captured with their state, so that a step can call them after the build.

use glam::{DVec3, DVec4};

use crate::base::budget::Budget;
use crate::base::diagnostic::{DiagnosticCode, Result};
use crate::scene_graph::FrameContext;
use crate::scene_graph::build::Builder;
use crate::value::Value;
use crate::vm::evaluate::Evaluator;
use crate::vm::host::SnapshotHost;

/// A scene function that returns points.
#[derive(Clone)]
pub struct PointFunction {
    pub callee: Value,
    /// Whether it returns only the last coordinate, the others being its arguments.
    pub is_graph: bool,
}

/// A function with a snapshot of the state that it reads.
pub struct CapturedFunction {
    pub function: PointFunction,
    slots: Vec<Value>,
}

/// A function in one state, and what an element has computed from it.
pub struct SampledFunction<T> {
    pub captured: CapturedFunction,
    pub result: T,
}

/// The weighted sum of the functions of a step's states.
pub struct BlendedFunction<'a> {
    context: FrameContext<'a>,
    states: Vec<(f64, &'a PointFunction, SnapshotHost<'a>)>,
}

/// Calls a function, which gives `none` outside the domain of a computed function.
pub fn call_partial(
    callee: &Value,
    arguments: &[Value],
    evaluator: &mut Evaluator,
) -> Result<Value> {
    match evaluator.call(callee, arguments) {
        Err(error) if error.code == DiagnosticCode::OutOfDomain => Ok(Value::None),
        result => result,
    }
}

impl PointFunction {
    /// `None` where it is undefined.
    pub fn evaluate<const N: usize>(
        &self,
        arguments: [f64; N],
        evaluator: &mut Evaluator,
    ) -> Result<Option<DVec3>> {
        evaluator.budget.charge(40)?;
        let point = match call_partial(&self.callee, &arguments.map(Value::from), evaluator)? {
            Value::None => return Ok(None),
            height if self.is_graph => {
                let mut point = [0.0; 3];
                point[..N].copy_from_slice(&arguments);
                point[N] = height.as_number()?;
                point.into()
            }
            point => point.as_vec3()?,
        };
        Ok(point.is_finite().then_some(point))
    }

    pub fn capture(self, builder: &mut Builder) -> Result<CapturedFunction> {
        builder.budget.charge(builder.partial.slots.len())?;
        Ok(CapturedFunction { function: self, slots: builder.partial.slots.to_vec() })
    }
}

impl<'a> BlendedFunction<'a> {
    pub fn new(
        context: FrameContext<'a>,
        states: impl Iterator<Item = (f64, &'a CapturedFunction)>,
    ) -> Self {
        let state = |(weight, state): (f64, &'a CapturedFunction)| {
            (weight, &state.function, SnapshotHost::new(&state.slots, context.time.seconds()))
        };
        Self { context, states: states.map(state).collect() }
    }

    /// An evaluator in the state at `index`.
    pub fn create_evaluator<'e>(
        &'e mut self,
        index: usize,
        budget: &'e mut Budget,
    ) -> Evaluator<'e> {
        Evaluator::new(self.context.program, &mut self.states[index].2, budget)
    }

    /// The weighted mean of the states that are defined at `arguments`, and their total weight.
    pub fn evaluate<const N: usize>(
        &mut self,
        arguments: [f64; N],
        budget: &mut Budget,
    ) -> Result<Option<(DVec3, f64)>> {
        let mean = self.evaluate_with(budget, |function, evaluator| {
            Ok(function.evaluate(arguments, evaluator)?.map(|point| point.extend(0.0)))
        })?;
        Ok(mean.map(|(point, weight)| (point.truncate(), weight)))
    }

    /// Like [`Self::evaluate`], where `call` evaluates the function of one state.
    pub fn evaluate_with(
        &mut self,
        budget: &mut Budget,
        call: impl Fn(&PointFunction, &mut Evaluator) -> Result<Option<DVec4>>,
    ) -> Result<Option<(DVec4, f64)>> {
        budget.charge(20)?;
        let (mut sum, mut total) = (DVec4::ZERO, 0.0);
        for (weight, function, host) in &mut self.states {
            // A function may fail outside the range that it had in its own state.
            if let Ok(Some(result)) =
                call(function, &mut Evaluator::new(self.context.program, host, budget))
            {
                (sum, total) = (sum + result * *weight, total + *weight);
            }
        }
        Ok((total > 0.0).then(|| (sum / total, total.min(1.0))))
    }
}
