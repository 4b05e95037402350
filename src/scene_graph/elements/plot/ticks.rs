//! Tick positions and label formatting.

use std::f64::consts::PI;
use std::sync::Arc;

use super::area::PlotArea;
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::number_format::format_scientific;
use crate::base::rich_text::RichText;
use crate::graphics::text::{TextBlock, TextStyle};
use crate::scene_graph::FrameContext;
use crate::scene_graph::elements::text;
use crate::schema::require_finite;
use crate::value::{self, Value};

pub struct Tick {
    pub value: f64,
    pub label: Option<Arc<TextBlock>>,
    /// Whether it lies between the powers of a log scale, without a label.
    pub is_minor: bool,
}

/// In pixels. Denser ticks are thinned out.
const MIN_TICK_SPACING: f64 = 4.0;
/// Maximum tick count that a step produces, whatever the plot's size.
const MAX_TICKS: f64 = 1000.0;

/// Chooses and labels the ticks of one axis.
pub struct TickGenerator<'a> {
    /// 0 for x, 1 for y.
    axis: usize,
    low: f64,
    high: f64,
    is_log: bool,
    /// In pixels.
    length: f64,
    em: f64,
    style: &'a TextStyle,
    context: FrameContext<'a>,
}

/// 1, 2, 5, 10, 20 and so on, from the first that reaches `minimum`.
fn nice_numbers_from(minimum: f64) -> impl Iterator<Item = f64> {
    let first = libm::log10(minimum).floor();
    (0..4)
        .flat_map(move |power| [1.0, 2.0, 5.0].map(|x| x * libm::exp10(first + f64::from(power))))
        .filter(move |&round| round >= minimum * (1.0 - 1e-9))
}

impl<'a> TickGenerator<'a> {
    pub fn new(
        area: &PlotArea,
        axis: usize,
        style: &'a TextStyle,
        context: FrameContext<'a>,
    ) -> Self {
        let (start, end) = area.scales[axis].range();
        let length = [area.rect.width(), area.rect.height()][axis];
        Self {
            axis,
            low: start.min(end),
            high: start.max(end),
            is_log: !area.scales[axis].is_linear(),
            length,
            em: area.font_size,
            style,
            context,
        }
    }

    /// The ticks in ascending order. `specification` is the value of `x_ticks` or `y_ticks`.
    pub fn build_ticks(
        &self,
        specification: Option<&Value>,
        budget: &mut Budget,
    ) -> Result<Vec<Tick>> {
        match specification {
            // A shorter logarithmic axis is nearly linear.
            None | Some(Value::Bool(true)) if self.is_log && self.high >= 5.0 * self.low => {
                self.build_log_ticks(10.0, budget)
            }
            Some(&Value::Number(factor)) if self.is_log => match require_finite(factor)? {
                1.0 => self.build_log_ticks(10.0, budget),
                1.01.. => self.build_log_ticks(factor, budget),
                _ => Err(Diagnostic::error(
                    DiagnosticCode::InvalidValue,
                    "on a `log` scale, the factor between ticks must be at least 1.01",
                )
                .help("write `2` or `10`, or a list of values")),
            },
            None | Some(Value::Bool(true)) => self.build_automatic_ticks(budget),
            Some(Value::Bool(false)) => Ok(Vec::new()),
            Some(&Value::Number(step)) if require_finite(step)? > 0.0 => {
                self.build_stepped_ticks(step, budget)
            }
            Some(Value::Number(_)) => Err(Diagnostic::error(
                DiagnosticCode::InvalidValue,
                "the step between ticks must be above 0",
            )
            .help("write `[]` for no ticks")),
            Some(Value::Map(map)) => self.build_listed_ticks(
                map.0.iter().map(|(position, label)| (position.value(), label)),
                budget,
            ),
            Some(positions @ (Value::List(_) | Value::Range(..))) => self.build_listed_ticks(
                positions.items(budget)?.iter().map(|position| (position, position)),
                budget,
            ),
            Some(other) => Err(other
                .type_error("a step, a list of numbers or a map from numbers to labels")
                .help("write `0.5`, `[1, 2, 5]` or `[0: \"start\", 1: \"end\"]`")),
        }
    }

    fn to_pixels(&self, step: f64) -> f64 {
        step / (self.high - self.low) * self.length
    }

    fn decimal_mark(&self) -> &str {
        &self.context.program.languages[self.context.language].decimal_mark
    }

    fn multiples(&self, step: f64) -> impl Iterator<Item = f64> + use<> {
        let (first, last) = ((self.low / step - 1e-9).ceil(), (self.high / step + 1e-9).floor());
        (0..(last - first + 1.0).min(MAX_TICKS + 1.0) as usize)
            .map(move |index| first + index as f64)
    }

    /// In pixels. Independent of the language, so that every language has the same ticks.
    fn required_label_spacing(&self, step: f64) -> f64 {
        let widths =
            self.multiples(step).map(|n| format_label(n * step, step, ".").chars().count());
        match self.axis {
            0 => (0.6 * widths.max().unwrap_or(0) as f64 + 0.5) * self.em,
            _ => 1.25 * self.em,
        }
    }

    fn build_automatic_ticks(&self, budget: &mut Budget) -> Result<Vec<Tick>> {
        let count = (self.length / ([3.6, 2.4][self.axis] * self.em).max(30.0)).clamp(2.0, 20.0);
        // Smaller steps are below the floating-point precision of the range's ends.
        let min_step = self.low.abs().max(self.high.abs()) * 1e-14;
        let mut steps = nice_numbers_from(((self.high - self.low) / count).max(min_step));
        match steps
            .find(|&step| self.to_pixels(step) >= self.required_label_spacing(step) + 0.5 * self.em)
        {
            Some(step) => self.build_stepped_ticks(step, budget),
            None => Ok(Vec::new()),
        }
    }

    fn build_stepped_ticks(&self, step: f64, budget: &mut Budget) -> Result<Vec<Tick>> {
        let min_spacing = MIN_TICK_SPACING.max(self.length / MAX_TICKS);
        let Some(thinned) = nice_numbers_from((min_spacing / self.to_pixels(step)).max(1.0)).next()
        else {
            return Ok(Vec::new());
        };
        let step = step * thinned;
        let fits =
            |every: &f64| self.to_pixels(step * every) >= self.required_label_spacing(step * every);
        let every = nice_numbers_from(1.0).find(fits).unwrap_or(f64::INFINITY);
        let tick = |multiple: f64| {
            let value = multiple * step;
            let label_text =
                (multiple % every == 0.0).then(|| format_label(value, step, self.decimal_mark()));
            let label = label_text
                .map(|label_text| {
                    text::typeset(self.context.resources, &label_text, self.style, budget)
                })
                .transpose()?;
            Ok(Tick { value, label, is_minor: false })
        };
        self.multiples(step).map(tick).collect()
    }

    /// Ticks at the powers of `base`, and for 10 also at their multiples if there is room.
    fn build_log_ticks(&self, base: f64, budget: &mut Budget) -> Result<Vec<Tick>> {
        let [low, high] = [self.low, self.high].map(|end| libm::log(end) / libm::log(base));
        let (spacing, label_spacing) =
            (self.length / (high - low), [3.5, 1.6][self.axis] * self.em);
        let min_spacing = label_spacing.max(self.length / MAX_TICKS).max(MIN_TICK_SPACING);
        let Some(every) = nice_numbers_from((min_spacing / spacing).max(1.0)).next() else {
            return Ok(Vec::new());
        };
        let is_decimal = base == 10.0;
        let has_multiples = is_decimal && every == 1.0 && spacing >= 12.0 * MIN_TICK_SPACING;
        let labels_multiples = high - low < 2.5 && 0.3 * spacing >= label_spacing;
        let is_short = low > -4.0 && high < 5.0;
        let mut ticks = Vec::new();
        for index in (low / every).floor() as i32..=(high / every).ceil() as i32 {
            let exponent = f64::from(index) * every;
            for multiple in (1..if has_multiples { 10 } else { 2 }).map(f64::from) {
                let value = multiple * libm::pow(base, exponent);
                if !(self.low * (1.0 - 1e-9)..=self.high * (1.0 + 1e-9)).contains(&value) {
                    continue;
                }
                let is_minor =
                    multiple != 1.0 && !(labels_multiples && matches!(multiple, 2.0 | 5.0));
                let label_text = match is_decimal && !is_short {
                    true => format_scientific(value, 0, ".").replace("1·", ""),
                    false => format_label(value, value.min(1.0), self.decimal_mark()),
                };
                let label = (!is_minor).then(|| {
                    text::typeset(self.context.resources, &label_text, self.style, budget)
                });
                ticks.push(Tick { value, label: label.transpose()?, is_minor });
            }
        }
        Ok(ticks)
    }

    pub fn build_listed_ticks<'v>(
        &self,
        labels: impl Iterator<Item = (&'v Value, &'v Value)>,
        budget: &mut Budget,
    ) -> Result<Vec<Tick>> {
        let mut ticks = Vec::new();
        for (position, label_text) in labels {
            let value = require_finite(position.as_number()?)?;
            let label_text = match label_text {
                Value::Number(number) => RichText::from(format_label(
                    *number,
                    if self.is_log { number.abs() / 1e2 } else { (self.high - self.low) / 7e1 },
                    self.decimal_mark(),
                )),
                _ => value::text::to_text(label_text, self.context.program, budget)?
                    .get(self.context.language)
                    .to_owned(),
            };
            ticks.push(Tick {
                value,
                is_minor: false,
                label: Some(text::typeset(
                    self.context.resources,
                    &label_text,
                    self.style,
                    budget,
                )?),
            });
        }
        ticks.sort_by(|a, b| a.value.total_cmp(&b.value));
        Ok(ticks)
    }
}

/// Formats `value` with the precision that ticks `step` apart need.
fn format_label(value: f64, step: f64, decimal_mark: &str) -> String {
    let is_integer = |x: f64| (x - x.round()).abs() < 1e-9 && x.abs() < 1e4 && x.round() != 0.0;
    let denominator =
        [1.0, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0].into_iter().find(|n| is_integer(value / PI * n));
    let decimals = 2 - libm::log10(step).floor() as i32;
    let label_text = match denominator {
        _ if value == 0.0 => "0".into(),
        Some(denominator) => {
            let numerator = (value / PI * denominator).round();
            let numerator = if numerator.abs() == 1.0 {
                &"-"[..usize::from(numerator < 0.0)]
            } else {
                &numerator.to_string()
            };
            if denominator == 1.0 {
                format!("{numerator}π")
            } else {
                format!("{numerator}π/{denominator}")
            }
        }
        None if step >= 1e6 || value.abs() < 1e-4 && step < 1e-4 => {
            let digits = libm::log10(value.abs()).floor() as i32 + decimals;
            format_scientific(value, digits.clamp(0, 15) as usize, ".")
        }
        None => trim_trailing_zeros(&value::text::format_number(
            value,
            Some(decimals.clamp(0, 20) as usize),
            ".",
        ))
        .into(),
    };
    label_text.replace('-', "−").replace('.', decimal_mark)
}

fn trim_trailing_zeros(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn labels_omit_rounding_error() {
        assert_eq!(format_label(3.0 * 0.1, 0.1, "."), "0.3");
        assert_eq!(format_label(-0.0, 0.1, "."), "0");
        assert_eq!(format_label(-0.25, 0.25, ","), "−0,25");
        assert_eq!(format_label(2000.0, 10.0, "."), "2000");
        assert_eq!(format_label(1.000_000_2, 1e-7, "."), "1.0000002");
    }

    #[test]
    fn multiples_of_pi_and_extreme_numbers_stay_short() {
        assert_eq!(format_label(-PI, PI / 2.0, "."), "−π");
        assert_eq!(format_label(1.5 * PI, PI / 2.0, "."), "3π/2");
        assert_eq!(format_label(2.5e9, 5e8, ","), "2,5·10⁹");
        assert_eq!(format_label(-3.0 * 1e-12, 1e-12, "."), "−3·10⁻¹²");
    }
}
