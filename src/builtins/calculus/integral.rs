//! Adaptive Gauss-Kronrod quadrature.

use std::sync::LazyLock;

use glam::DVec3;

use super::VectorFunction;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::number_format::format_exact;
use crate::builtins::invalid_value;
use crate::value::text::format_brief;
use crate::value::{CallContext, Value, require_finite};

/// Relative to the integral of the absolute value: the estimated error at which refinement ends,
/// and the largest one that is accepted when no further refinement is possible.
const TARGET_ERROR: f64 = 1e-10;
const MAX_ERROR: f64 = 1e-7;
const MAX_INTERVALS: usize = 10_000;
/// Narrower intervals would overflow the substitution for an infinite limit.
const MIN_WIDTH: f64 = 1e-90;

/// The non-negative nodes of the 15-point Kronrod rule, each with its weight in that rule and in
/// the 7-point Gauss rule.
const RULE: [[f64; 3]; 8] = [
    [0.0, 0.209_482_141_084_727_82, 0.417_959_183_673_469_4],
    [0.207_784_955_007_898_48, 0.204_432_940_075_298_89, 0.0],
    [0.405_845_151_377_397_2, 0.190_350_578_064_785_42, 0.381_830_050_505_118_9],
    [0.586_087_235_467_691_1, 0.169_004_726_639_267_9, 0.0],
    [0.741_531_185_599_394_5, 0.140_653_259_715_525_92, 0.279_705_391_489_276_64],
    [0.864_864_423_359_769_1, 0.104_790_010_322_250_19, 0.0],
    [0.949_107_912_342_758_5, 0.063_092_092_629_978_56, 0.129_484_966_168_869_7],
    [0.991_455_371_120_812_6, 0.022_935_322_010_529_224, 0.0],
];

/// The node and weights at `index` of 15, from -1 to 1.
fn get_node(index: usize) -> [f64; 3] {
    let [node, kronrod_weight, gauss_weight] = RULE[index.abs_diff(7)];
    [if index < 7 { -node } else { node }, kronrod_weight, gauss_weight]
}

/// The weights that extrapolate the polynomial through the 15 nodes to 1.
static EXTRAPOLATION: LazyLock<[f64; 15]> = LazyLock::new(|| {
    std::array::from_fn(|index| {
        let others = (0..15).filter(|&other| other != index).map(|other| get_node(other)[0]);
        others.map(|other| (1.0 - other) / (get_node(index)[0] - other)).product()
    })
});

/// One half of the range, parametrised by t from 0 at `limit` to 1 at `middle`. The substitution
/// makes an inverse square root at a finite limit smooth.
#[derive(Clone, Copy)]
struct Half {
    limit: f64,
    middle: f64,
}

impl Half {
    /// x and |dx/dt|.
    fn substitute(self, t: f64) -> (f64, f64) {
        let length = self.middle - self.limit;
        if length.is_finite() {
            return (self.limit + length * t * t, 2.0 * length.abs() * t);
        }
        let scale = self.middle.abs().max(1.0);
        let distance = scale * (1.0 / (t * t) - 1.0);
        (self.middle + distance.copysign(self.limit), 2.0 * scale / (t * t * t))
    }
}

#[derive(Clone, Copy)]
struct Interval {
    half: Half,
    start: f64,
    end: f64,
    integral: DVec3,
    /// The integral of the absolute value.
    magnitude: f64,
    error: f64,
}

impl Interval {
    /// `Ok(Err(x))` if the function is not finite at `x`.
    fn new(
        function: &mut VectorFunction,
        half: Half,
        start: f64,
        end: f64,
    ) -> Result<Result<Self, f64>> {
        function.context.budget().charge(100)?;
        let (centre, radius) = (start.midpoint(end), (end - start) / 2.0);
        let mut evaluate = |t: f64| {
            let (x, slope) = half.substitute(t);
            function.evaluate(x).map(|value| value * slope * radius)
        };
        let ([mut integral, mut gauss], mut magnitude) = ([DVec3::ZERO; 2], 0.0);
        let mut extrapolated = [DVec3::ZERO; 2];
        for index in 0..15 {
            let [node, kronrod_weight, gauss_weight] = get_node(index);
            let value = evaluate(centre + radius * node)?;
            if !value.is_finite() {
                return Ok(Err(half.substitute(centre + radius * node).0));
            }
            integral += value * kronrod_weight;
            gauss += value * gauss_weight;
            magnitude += value.abs().max_element() * kronrod_weight;
            extrapolated[0] += value * EXTRAPOLATION[14 - index];
            extrapolated[1] += value * EXTRAPOLATION[index];
        }
        let mut error = (integral - gauss).abs().max_element();
        // Both rules miss a jump or a peak between the outermost node and the interval's end.
        for (t, expected) in [start, end].into_iter().zip(extrapolated).filter(|(t, _)| *t > 0.0) {
            let difference = evaluate(t)? - expected;
            if difference.is_finite() {
                error += difference.abs().max_element() * (1.0 - RULE[7][0]);
            }
        }
        Ok(Ok(Self { half, start, end, integral, magnitude, error }))
    }
}

pub fn integrate(context: &mut dyn CallContext, arguments: &[Value]) -> Result<Value> {
    let (from, to) = (arguments[1].as_number()?, arguments[2].as_number()?);
    if from.is_nan() || to.is_nan() {
        require_finite(f64::NAN)?;
    }
    let function = &mut VectorFunction::new(context, &arguments[0]);
    if from == to {
        // Only the type of the result is needed.
        function.evaluate(from)?;
        return Ok(function.to_value(DVec3::ZERO));
    }
    let (low, high) = (from.min(to), from.max(to));
    let middle = match (low.is_finite(), high.is_finite()) {
        (true, true) => low.midpoint(high),
        (true, false) => low + low.abs().max(1.0),
        (false, true) => high - high.abs().max(1.0),
        (false, false) => 0.0,
    };
    let halves = [low, high].map(|limit| Half { limit, middle });
    let mut intervals = create_intervals(function, halves, 4)?;
    // If every sample is 0, a narrow peak may lie between them.
    if intervals.iter().all(|interval| interval.magnitude == 0.0) {
        intervals = create_intervals(function, halves, 64)?;
    }
    let integral = refine_intervals(function, intervals)?;
    Ok(function.to_value(integral * (to - from).signum() + 0.0))
}

fn create_intervals(
    function: &mut VectorFunction,
    halves: [Half; 2],
    count_per_half: u32,
) -> Result<Vec<Interval>> {
    let mut intervals = Vec::new();
    for half in halves {
        for index in 0..count_per_half {
            let [start, end] = [index, index + 1].map(|i| f64::from(i) / f64::from(count_per_half));
            intervals.push(Interval::new(function, half, start, end)?.map_err(undefined_error)?);
        }
    }
    Ok(intervals)
}

fn undefined_error(x: f64) -> Diagnostic {
    invalid_value(format!("`f` is undefined or infinite at {}", format_exact(x)))
        .help("integrate only where it is defined; a singularity may lie at `a` or `b`")
}

/// Bisects the intervals with the largest errors until the total error is small enough.
fn refine_intervals(function: &mut VectorFunction, mut intervals: Vec<Interval>) -> Result<DVec3> {
    let mut indivisible = Vec::<Interval>::new();
    let sum = |all: &[Interval], read: fn(&Interval) -> f64| all.iter().map(read).sum::<f64>();
    while intervals.len() + indivisible.len() < MAX_INTERVALS {
        function.context.budget().charge(intervals.len())?;
        let magnitude = sum(&intervals, |it| it.magnitude) + sum(&indivisible, |it| it.magnitude);
        if sum(&intervals, |it| it.error) <= TARGET_ERROR * magnitude {
            break;
        }
        let threshold = intervals.iter().map(|interval| interval.error).fold(0.0, f64::max) / 2.0;
        for interval in Vec::from_iter(intervals.extract_if(.., |it| it.error >= threshold)) {
            let Interval { half, start, end, .. } = interval;
            if end - start <= MIN_WIDTH.max(4.0 * f64::EPSILON * end) {
                indivisible.push(interval);
                continue;
            }
            let left = Interval::new(function, half, start, start.midpoint(end))?;
            match (left, Interval::new(function, half, start.midpoint(end), end)?) {
                (Ok(left), Ok(right)) => intervals.extend([left, right]),
                // A node has been rounded to the singularity.
                _ if end - start < 1e-3 => indivisible.push(interval),
                (Err(x), _) | (_, Err(x)) => return Err(undefined_error(x)),
            }
        }
    }
    intervals.extend(indivisible);
    let (integral, magnitude) =
        (intervals.iter().map(|it| it.integral).sum::<DVec3>(), sum(&intervals, |it| it.magnitude));
    if sum(&intervals, |it| it.error) <= MAX_ERROR * magnitude && magnitude.is_finite() {
        let is_rounding_error = integral.abs().cmplt(DVec3::splat(1e-14 * magnitude));
        return Ok(DVec3::select(is_rounding_error, DVec3::ZERO, integral));
    }
    let worst = intervals.iter().max_by(|a, b| a.error.total_cmp(&b.error));
    let x = worst.map_or(0.0, |worst| worst.half.substitute(worst.start).0);
    let message = format!(
        "the integral does not converge to a relative error of {MAX_ERROR:e}, near {}",
        format_brief(&x.into())
    );
    Err(Diagnostic::error(DiagnosticCode::NoConvergence, message)
        .help("look for a pole, a slow decay or an endless oscillation there, and integrate over a range without it"))
}
