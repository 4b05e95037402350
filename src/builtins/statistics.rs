//! Descriptive statistics and the normal distribution.

use std::f64::consts::{SQRT_2, TAU};
use std::sync::Arc;

use super::numbers::random_fraction;
use super::{compute_binary_scale, invalid_value};
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::number_format::format_exact;
use crate::base::symbol::Symbol;
use crate::syntax::tree::BinaryOp;
use crate::value::operators::apply_binary;
use crate::value::{Builtin, CallContext, Items, Record, Value, require_finite};

pub const ALL: &[Builtin] = &[
    Builtin::new("mean", &["xs"], "The mean of numbers or of vectors, skipping `none`.", mean),
    Builtin::new("median", &["xs"], "The middle number, skipping `none`.", |cx, a| {
        Ok(compute_quantile(read_sample(&a[0], 1, cx.budget())?, 0.5).into())
    }),
    Builtin::new(
        "quantile",
        &["xs", "p"],
        "The number with the fraction `p` of the others below it, interpolated, skipping `none`.",
        |cx, a| match a[1].as_number()? {
            p @ 0.0..=1.0 => Ok(compute_quantile(read_sample(&a[0], 1, cx.budget())?, p).into()),
            p => Err(invalid_value(format!("`p` must be from 0 to 1, but is {}", format_exact(p)))
                .help("write the upper quartile as `0.75` or `75%`")),
        },
    ),
    Builtin::new(
        "variance",
        &["xs"],
        "The sample variance, by n − 1, skipping `none`.",
        |cx, a| {
            let sample = CentredSample::new(read_sample(&a[0], 2, cx.budget())?);
            Ok((sample.compute_covariance(&sample) * sample.scale * sample.scale).into())
        },
    ),
    Builtin::new("stddev", &["xs"], "The square root of the `variance`.", |cx, a| {
        let sample = CentredSample::new(read_sample(&a[0], 2, cx.budget())?);
        Ok((sample.compute_covariance(&sample).sqrt() * sample.scale).into())
    }),
    Builtin::new(
        "histogram",
        &["xs", "range", "bin_count"],
        "How many numbers lie in each of equal bins of `range`. The last bin includes its end.",
        histogram,
    ),
    Builtin::new(
        "linear_regression",
        &["xs", "ys"],
        "The least-squares line as `{ slope, intercept, r }`, skipping pairs with `none`.",
        linear_regression,
    ),
    Builtin::new(
        "normal_pdf",
        &["x", "mean?", "stddev?"],
        "The density of a normal distribution, by default the standard one.",
        |_, a| {
            let (mean, stddev) = read_normal_parameters(a)?;
            let z = (a[0].as_number()? - mean) / stddev;
            Ok((libm::exp(-z * z / 2.0) / (stddev * TAU.sqrt())).into())
        },
    ),
    Builtin::new(
        "normal_cdf",
        &["x", "mean?", "stddev?"],
        "The probability that a normally distributed number is below `x`.",
        |_, a| {
            let (mean, stddev) = read_normal_parameters(a)?;
            Ok((libm::erfc((mean - a[0].as_number()?) / stddev / SQRT_2) / 2.0).into())
        },
    ),
    Builtin::new(
        "random_normal",
        &["seed", "mean?", "stddev?"],
        "A normally distributed number that depends only on the seed, on every machine.",
        |cx, a| {
            cx.budget().charge(10)?;
            let (mean, stddev) = read_normal_parameters(a)?;
            // The Box-Muller transform. Index 0 is left to `random`, so that the two are independent.
            let seed = a[0].fingerprint(cx.budget())?;
            let radius = (-2.0 * libm::log(1.0 - random_fraction(seed, 1))).sqrt();
            Ok((mean + stddev * radius * libm::cos(TAU * random_fraction(seed, 2))).into())
        },
    ),
];

fn read_normal_parameters(arguments: &[Value]) -> Result<(f64, f64)> {
    let mean = require_finite(arguments.get(1).map_or(Ok(0.0), Value::as_number)?)?;
    let stddev = require_finite(arguments.get(2).map_or(Ok(1.0), Value::as_number)?)?;
    if stddev > 0.0 {
        return Ok((mean, stddev));
    }
    Err(invalid_value(format!("`stddev` must be above 0, but is {}", format_exact(stddev))))
}

/// The items of a list or range, with `None` for each `none`.
fn read_column(column: &Value, budget: &mut Budget) -> Result<Vec<Option<f64>>> {
    if let Value::Map(_) = column {
        return Err(column.type_error("a list of numbers").help("use `values(map)`"));
    }
    let items = column.items(budget)?;
    budget.charge(items.len() * 4)?;
    let read = |(index, item): (usize, &Value)| match item {
        Value::None => Ok(None),
        Value::Number(number) => Ok(Some(*number)),
        _ => Err(item.type_error(&format!("a number or `none` at index {index}"))),
    };
    items.iter().enumerate().map(read).collect()
}

/// The numbers of a column, of which there must be `min_count`.
fn read_sample(column: &Value, min_count: usize, budget: &mut Budget) -> Result<Vec<f64>> {
    let numbers = Vec::from_iter(read_column(column, budget)?.into_iter().flatten());
    if numbers.len() >= min_count {
        return Ok(numbers);
    }
    let (count, plural) = (numbers.len(), if min_count == 1 { "" } else { "s" });
    Err(invalid_value(format!("this needs at least {min_count} number{plural}, but gets {count}"))
        .help(format!("test `len(…) >= {min_count}` first; `none` does not count")))
}

/// Neumaier's compensated sum.
fn sum_accurately(numbers: impl Iterator<Item = f64>) -> f64 {
    let (mut sum, mut compensation) = (0.0_f64, 0.0);
    for number in numbers {
        let next = sum + number;
        compensation +=
            if sum.abs() >= number.abs() { sum - next + number } else { number - next + sum };
        sum = next;
    }
    if sum.is_finite() { sum + compensation } else { sum }
}

/// Deviations from the mean in units of `scale`, so that their squares stay in range.
struct CentredSample {
    mean: f64,
    scale: f64,
    deviations: Vec<f64>,
}

impl CentredSample {
    fn new(mut numbers: Vec<f64>) -> Self {
        let scale = compute_binary_scale(numbers.iter().copied());
        let mean = match numbers.iter().all(|&number| number == numbers[0]) {
            true => numbers[0] / scale,
            false => sum_accurately(numbers.iter().map(|x| x / scale)) / numbers.len() as f64,
        };
        numbers.iter_mut().for_each(|number| *number = *number / scale - mean);
        Self { mean: mean * scale, scale, deviations: numbers }
    }

    /// In units of both scales. The second term corrects for the rounding error of the means.
    fn compute_covariance(&self, other: &Self) -> f64 {
        let products = self.deviations.iter().zip(&other.deviations).map(|(x, y)| x * y);
        let [x_sum, y_sum] = [self, other].map(|sample| sample.deviations.iter().sum::<f64>());
        let count = self.deviations.len() as f64;
        (sum_accurately(products) - x_sum * y_sum / count) / (count - 1.0)
    }
}

fn mean(context: &mut dyn CallContext, arguments: &[Value]) -> Result<Value> {
    let budget = context.budget();
    if let Value::List(items) = &arguments[0]
        && let mut present = items.iter().filter(|item| !matches!(item, Value::None))
        && let Some(first) = present.next().filter(|first| first.as_vec3().is_ok())
    {
        budget.charge(items.len() * 3)?;
        let count = present.clone().count() + 1;
        let sum = present
            .try_fold(first.clone(), |sum, item| apply_binary(BinaryOp::Add, &sum, item, budget))?;
        return apply_binary(BinaryOp::Divide, &sum, &count.into(), budget);
    }
    Ok(CentredSample::new(read_sample(&arguments[0], 1, budget)?).mean.into())
}

fn compute_quantile(mut numbers: Vec<f64>, p: f64) -> f64 {
    if numbers.iter().any(|number| number.is_nan()) {
        return f64::NAN;
    }
    let position = p * (numbers.len() - 1) as f64;
    let (_, &mut below, above) = numbers.select_nth_unstable_by(position as usize, f64::total_cmp);
    let (above, fraction) = (above.iter().copied().reduce(f64::min), position.fract());
    match above {
        Some(above) if fraction > 0.0 && above != below => {
            below * (1.0 - fraction) + above * fraction
        }
        _ => below,
    }
}

fn histogram(context: &mut dyn CallContext, arguments: &[Value]) -> Result<Value> {
    let Value::Range(start, end, _) = arguments[1] else {
        return Err(arguments[1].type_error("a range such as `0..10`"));
    };
    if require_finite(end - start)? <= 0.0 {
        return Err(invalid_value("the end of `range` must be above its start"));
    }
    let bin_count = usize::try_from(arguments[2].as_integer()?.max(0)).unwrap_or(usize::MAX);
    if bin_count == 0 {
        return Err(invalid_value("`bin_count` must be at least 1"));
    }
    context.budget().charge_allocation(bin_count)?;
    let mut counts = vec![0_usize; bin_count];
    let get_edge = |index: usize| start + index as f64 * ((end - start) / bin_count as f64);
    for number in read_sample(&arguments[0], 0, context.budget())? {
        if number.is_nan() {
            require_finite(number)?;
        }
        if (start..=end).contains(&number) {
            // Rounding can put the estimate one bin away from the edges' verdict.
            let estimate = ((number - start) / (end - start) * bin_count as f64) as usize;
            let index = estimate + usize::from(number >= get_edge(estimate + 1))
                - usize::from(number < get_edge(estimate));
            counts[index.min(bin_count - 1)] += 1;
        }
    }
    Ok(Value::list(counts.into_iter().map(Value::from).collect()))
}

fn linear_regression(context: &mut dyn CallContext, arguments: &[Value]) -> Result<Value> {
    let xs = read_column(&arguments[0], context.budget())?;
    let ys = read_column(&arguments[1], context.budget())?;
    if xs.len() != ys.len() {
        let (x_count, y_count) = (xs.len(), ys.len());
        return Err(invalid_value(format!("`xs` has {x_count} items, but `ys` has {y_count}"))
            .help("take both from the same rows; a pair with `none` is skipped"));
    }
    let (xs, ys): (Vec<_>, Vec<_>) = xs.iter().zip(ys).filter_map(|(x, y)| x.zip(y)).unzip();
    if xs.iter().all(|&x| x == xs[0]) {
        return Err(invalid_value("a line needs at least two points with different x"));
    }
    let (xs, ys) = (CentredSample::new(xs), CentredSample::new(ys));
    let (covariance, x_variance) = (xs.compute_covariance(&ys), xs.compute_covariance(&xs));
    let slope = covariance / x_variance * (ys.scale / xs.scale);
    let r = (covariance / (x_variance * ys.compute_covariance(&ys)).sqrt()).clamp(-1.0, 1.0);
    let intercept = super::subtract_snapping(ys.mean, slope * xs.mean);
    Ok(Value::Record(Arc::new(Record {
        names: ["slope", "intercept", "r"].map(Symbol::new).into(),
        values: Items([slope, intercept, r].map(Value::from).into()),
    })))
}
