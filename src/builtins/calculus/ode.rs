//! Initial value problems: the adaptive Dormand-Prince 5(4) method, with dense output.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use crate::base::budget::{Budget, check_length};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::stack::ensure_stack;
use crate::builtins::invalid_value;
use crate::value::complex::Complex64;
use crate::value::text::format_brief;
use crate::value::{CallContext, ComputedFunction, Value, require_finite};

/// The relative error of one step.
const TOLERANCE: f64 = 1e-10;
const MAX_STEPS: usize = 1_000_000;
/// After each so many steps, the total is projected, so that a stiff problem fails quickly.
const PROJECTION_INTERVAL: usize = 20_000;
/// No step is longer than this fraction of the range, so that a short impulse is sampled.
const MAX_STEP_FRACTION: f64 = 1.0 / 128.0;

/// For each stage after the first, its time as a fraction of the step, and the weights of the
/// earlier slopes. The last stage is the step's result.
const STAGES: [(f64, &[f64]); 6] = [
    (0.2, &[0.2]),
    (0.3, &[3.0 / 40.0, 9.0 / 40.0]),
    (0.8, &[44.0 / 45.0, -56.0 / 15.0, 32.0 / 9.0]),
    (8.0 / 9.0, &[19372.0 / 6561.0, -25360.0 / 2187.0, 64448.0 / 6561.0, -212.0 / 729.0]),
    (1.0, &[9017.0 / 3168.0, -355.0 / 33.0, 46732.0 / 5247.0, 49.0 / 176.0, -5103.0 / 18656.0]),
    (1.0, &[35.0 / 384.0, 0.0, 500.0 / 1113.0, 125.0 / 192.0, -2187.0 / 6784.0, 11.0 / 84.0]),
];
const ERROR_WEIGHTS: [f64; 7] = [
    71.0 / 57600.0,
    0.0,
    -71.0 / 16695.0,
    71.0 / 1920.0,
    -17253.0 / 339200.0,
    22.0 / 525.0,
    -1.0 / 40.0,
];
/// The quartic term that the dense output adds to the cubic Hermite interpolant.
const DENSE_WEIGHTS: [f64; 7] = [
    -12715105075.0 / 11282082432.0,
    0.0,
    87487479700.0 / 32700410799.0,
    -10690763975.0 / 1880347072.0,
    701980252875.0 / 199316789632.0,
    -1453857185.0 / 822651844.0,
    69997945.0 / 29380423.0,
];

/// Appends the numbers of `value` to `output`.
fn flatten(value: &Value, output: &mut Vec<f64>, budget: &mut Budget) -> Result<()> {
    match value {
        Value::Number(number) => output.push(*number),
        Value::Vec3(vector) => output.extend(vector.to_array()),
        Value::List(items) => {
            budget.charge_allocation(items.len())?;
            check_length(output.len())?;
            ensure_stack(|| items.iter().try_for_each(|item| flatten(item, output, budget)))?
        }
        _ => {
            let expected = "a number, a vector or a list of them";
            output.extend(value.as_vec2().map_err(|_| value.type_error(expected))?.to_array())
        }
    }
    Ok(())
}

/// The inverse of `flatten`: a value with the structure of `template`.
fn unflatten(template: &Value, next: &mut dyn FnMut() -> f64) -> Value {
    match template {
        Value::Vec2(_) => DVec2::new(next(), next()).into(),
        Value::Vec3(_) => DVec3::new(next(), next(), next()).into(),
        Value::Complex(_) => Value::Complex(Complex64::new(next(), next())),
        Value::List(items) => {
            ensure_stack(|| Value::list(items.iter().map(|item| unflatten(item, next)).collect()))
        }
        _ => next().into(),
    }
}

#[derive(Debug)]
struct Solution {
    initial: Value,
    /// The ends of the steps, in the direction of integration.
    times: Vec<f64>,
    /// For each step and component, the coefficients of the interpolant.
    coefficients: Vec<[f64; 5]>,
}

impl ComputedFunction for Solution {
    fn domain(&self) -> (f64, f64) {
        (self.times[0], self.times[self.times.len() - 1])
    }

    fn evaluate(&self, t: f64, budget: &mut Budget) -> Result<Value> {
        let (start, end) = self.domain();
        // The margin allows for the rounding error of a computed end.
        let margin = 1e-9 * (end - start).abs();
        if !(start.min(end) - margin..=start.max(end) + margin).contains(&t) {
            let (range, t) =
                (format_brief(&Value::Range(start, end, false)), format_brief(&t.into()));
            let message = format!("the equation is solved for t in {range}, but this is {t}");
            return Err(Diagnostic::error(DiagnosticCode::OutOfDomain, message)
                .help("widen the `t_range` of `solve_ode`, or `clamp` t"));
        }
        let step_count = self.times.len() - 1;
        if step_count == 0 {
            return Ok(self.initial.clone());
        }
        let dimension = self.coefficients.len() / step_count;
        budget.charge(10 + 2 * dimension)?;
        let step =
            self.times[1..step_count].partition_point(|time| (t - time) * (end - start) >= 0.0);
        let u = (t - self.times[step]) / (self.times[step + 1] - self.times[step]);
        let mut components = self.coefficients[step * dimension..]
            .iter()
            .map(|[a, b, c, d, e]| a + u * (b + (1.0 - u) * (c + u * (d + (1.0 - u) * e))));
        Ok(unflatten(&self.initial, &mut || components.next().unwrap_or_default()))
    }
}

struct Solver<'a> {
    context: &'a mut dyn CallContext,
    function: &'a Value,
    initial: &'a Value,
    state: Vec<f64>,
    /// The result of the latest trial step, and the slope at each of its stages.
    next_state: Vec<f64>,
    slopes: [Vec<f64>; 7],
    /// The largest absolute value of each component so far.
    peaks: Vec<f64>,
}

impl Solver<'_> {
    /// Sets the slope of `stage` from `next_state`.
    fn evaluate_slope(&mut self, stage: usize, t: f64) -> Result<()> {
        self.context.budget().charge(10 + 3 * self.state.len())?;
        let mut components = self.next_state.iter().copied();
        let y = unflatten(self.initial, &mut || components.next().unwrap_or_default());
        let slope = self.context.call(self.function, &[t.into(), y])?;
        self.slopes[stage].clear();
        flatten(&slope, &mut self.slopes[stage], self.context.budget())?;
        let (actual, expected) = (self.slopes[stage].len(), self.state.len());
        if actual == expected {
            return Ok(());
        }
        Err(invalid_value(format!("`f` gives {actual} numbers, but `initial` has {expected}"))
            .help("give one slope for each number of y, as in `(t, y) => (y[1], -y[0])`"))
    }

    fn combine_slopes(&self, component: usize, weights: &[f64]) -> f64 {
        weights.iter().zip(&self.slopes).map(|(weight, slope)| weight * slope[component]).sum()
    }

    fn try_step(&mut self, t: f64, step: f64) -> Result<()> {
        for (index, (fraction, weights)) in STAGES.into_iter().enumerate() {
            for component in 0..self.state.len() {
                self.next_state[component] =
                    self.state[component] + step * self.combine_slopes(component, weights);
            }
            self.evaluate_slope(index + 1, t + fraction * step)?;
        }
        Ok(())
    }

    /// The trial step's largest ratio of error to tolerance; infinite if it is not finite.
    fn estimate_error(&self, step: f64, min_scale: f64) -> f64 {
        let min_scale = self.peaks.iter().fold(min_scale, |scale, peak| scale.max(1e-8 * peak));
        let ratios = (0..self.state.len()).map(|index| {
            let size = self.state[index].abs().max(self.next_state[index].abs());
            let scale = size.max(1e-4 * self.peaks[index]).max(min_scale);
            let ratio =
                (step * self.combine_slopes(index, &ERROR_WEIGHTS)).abs() / scale / TOLERANCE;
            if ratio.is_nan() || size.is_infinite() { f64::INFINITY } else { ratio }
        });
        ratios.fold(0.0, f64::max)
    }

    fn accept_step(&mut self, step: f64, coefficients: &mut Vec<[f64; 5]>) {
        for index in 0..self.state.len() {
            let change = self.next_state[index] - self.state[index];
            let start_term = step * self.slopes[0][index] - change;
            let end_term = change - step * self.slopes[6][index] - start_term;
            let quartic_term = step * self.combine_slopes(index, &DENSE_WEIGHTS);
            coefficients.push([self.state[index], change, start_term, end_term, quartic_term]);
            self.peaks[index] = self.peaks[index].max(self.next_state[index].abs());
        }
        std::mem::swap(&mut self.state, &mut self.next_state);
        self.slopes.swap(0, 6);
    }

    fn solve(&mut self, start: f64, end: f64) -> Result<Solution> {
        let (mut times, mut coefficients) = (vec![start], Vec::new());
        let (span, mut t) = (end - start, start);
        let (mut step, mut min_scale) = (span * 1e-4, f64::MIN_POSITIVE);
        let mut trial_count = 0;
        self.evaluate_slope(0, start)?;
        while t != end {
            trial_count += 1;
            if trial_count % PROJECTION_INTERVAL == 0
                && trial_count as f64 * span / (t - start) > MAX_STEPS as f64
            {
                let cause = format!("it would need over {} million steps", MAX_STEPS / 1_000_000);
                return Err(convergence_error(t, &cause)
                    .help("the equation is stiff or not smooth there, or `t_range` is too long; shorten it, or reduce the fastest rate"));
            }
            let next_t = if step.abs() * 1.01 >= (end - t).abs() { end } else { t + step };
            step = next_t - t;
            self.try_step(t, step)?;
            let error = self.estimate_error(step, min_scale);
            let is_shortest = step.abs() <= 1e-14 * t.abs().max(1e-6 * span.abs());
            // A jump of `f` leaves an error in proportion to the step, however short that is.
            if error <= if is_shortest { 1e4 } else { 1.0 } && step != 0.0 {
                self.accept_step(step, &mut coefficients);
                t = next_t;
                times.push(t);
            } else if is_shortest {
                // A state that has always been 0 has no scale for a relative error.
                let scale = self.estimate_error(step, 1.0) * 2.0;
                if self.peaks.iter().any(|&peak| peak > 0.0)
                    || !(min_scale < scale && scale.is_finite())
                {
                    return Err(convergence_error(t, "its step size falls to the rounding error of t")
                        .help("the solution is infinite there or `f` is undefined; end `t_range` before that"));
                }
                min_scale = scale;
                continue;
            }
            let min_factor = if is_shortest { 1.0 } else { 0.2 };
            let factor = (0.9 * libm::pow(error, -0.2)).clamp(min_factor, 5.0);
            step = (step * factor).abs().min(span.abs() * MAX_STEP_FRACTION).copysign(span);
        }
        Ok(Solution { initial: self.initial.clone(), times, coefficients })
    }
}

fn convergence_error(t: f64, cause: &str) -> Diagnostic {
    let t = format_brief(&t.into());
    let message = format!("`solve_ode` cannot meet its tolerance beyond t = {t}: {cause}");
    Diagnostic::error(DiagnosticCode::NoConvergence, message)
}

pub fn solve_ode(context: &mut dyn CallContext, arguments: &[Value]) -> Result<Value> {
    let Value::Range(start, end, _) = arguments[2] else {
        return Err(arguments[2].type_error("a range of t, such as `0..10`"));
    };
    let mut state = Vec::new();
    flatten(&arguments[1], &mut state, context.budget())?;
    state.iter().chain([&(end - start)]).try_for_each(|&x| require_finite(x).map(drop))?;
    let mut solver = Solver {
        context,
        function: &arguments[0],
        initial: &arguments[1],
        peaks: state.iter().map(|component| component.abs()).collect(),
        next_state: state.clone(),
        state,
        slopes: Default::default(),
    };
    Ok(Value::Computed(Arc::new(solver.solve(start, end)?)))
}
