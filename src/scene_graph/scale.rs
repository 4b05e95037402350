//! Linear and logarithmic axes, and the mapping of data units through them.

use glam::DVec2;
use kurbo::{Affine, Point};

/// On a logarithmic axis, 0 and below lie this many axis lengths before its lower end.
const ZERO_DISTANCE: f64 = 20.0;

/// Maps a value to a fraction of an axis. During a step it may be partly logarithmic.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AxisScale {
    /// The start and end of the linear part. The end may be the lower one.
    pub linear: (f64, f64),
    /// The natural logarithms of the start and end of the logarithmic part.
    pub logarithmic: (f64, f64),
    /// From 0 to 1.
    pub log_weight: f64,
}

impl AxisScale {
    /// If `is_log`, both ends of `range` must be positive.
    pub fn new(range: (f64, f64), is_log: bool) -> Self {
        let logarithmic =
            if is_log { (libm::log(range.0), libm::log(range.1)) } else { (0.0, 1.0) };
        Self { linear: range, logarithmic, log_weight: f64::from(is_log) }
    }

    pub fn is_linear(&self) -> bool {
        self.log_weight == 0.0
    }

    /// The values at the start and the end of the axis.
    pub fn range(&self) -> (f64, f64) {
        match self.log_weight {
            0.0 | 1.0 => self.linear,
            _ => (self.to_value(0.0), self.to_value(1.0)),
        }
    }

    #[inline]
    pub fn to_fraction(self, value: f64) -> f64 {
        let linear = (value - self.linear.0) / (self.linear.1 - self.linear.0);
        if self.is_linear() {
            return linear;
        }
        let (start, end) = self.logarithmic;
        let logarithm = match value > 0.0 {
            true => libm::log(value),
            false => start.min(end) - ZERO_DISTANCE * (end - start).abs(),
        };
        linear * (1.0 - self.log_weight) + (logarithm - start) / (end - start) * self.log_weight
    }

    pub fn to_value(self, fraction: f64) -> f64 {
        let interpolate = |(start, end): (f64, f64)| start + (end - start) * fraction;
        let mut bracket = [interpolate(self.linear); 2];
        if self.is_linear() {
            return bracket[0];
        }
        bracket[1] = libm::exp(interpolate(self.logarithmic));
        if self.log_weight < 1.0 {
            // The value lies between those of the two parts.
            let is_before = self.to_fraction(bracket[0]) < fraction;
            for _ in 0..64 {
                let middle = bracket[0].midpoint(bracket[1]);
                bracket[usize::from((self.to_fraction(middle) < fraction) != is_before)] = middle;
            }
        }
        bracket[1]
    }

    /// The derivative of `to_fraction`. At 0 and below, it is that of the lower end.
    pub fn compute_slope(&self, value: f64) -> f64 {
        let linear = (1.0 - self.log_weight) / (self.linear.1 - self.linear.0);
        if self.is_linear() {
            return linear;
        }
        let (start, end) = self.logarithmic;
        let value = if value > 0.0 { value } else { libm::exp(start.min(end)) };
        linear + self.log_weight / (end - start) / value
    }
}

/// The mapping from local units to the stage, in a plot with a logarithmic axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct NonlinearUnits {
    /// From local units to those of the plot.
    pub to_data: Affine,
    pub scales: [AxisScale; 2],
    /// From fractions of the axes to the stage.
    pub to_stage: Affine,
}

impl NonlinearUnits {
    pub fn project(&self, local: DVec2) -> Point {
        let Point { x, y } = self.to_data * Point::new(local.x, local.y);
        self.to_stage * Point::new(self.scales[0].to_fraction(x), self.scales[1].to_fraction(y))
    }

    /// Not finite if the mapping is singular.
    pub fn unproject(&self, on_stage: Point) -> Point {
        let Point { x, y } = self.to_stage.inverse() * on_stage;
        self.to_data.inverse() * Point::new(self.scales[0].to_value(x), self.scales[1].to_value(y))
    }

    /// The affine approximation at the local origin.
    pub fn linearise(&self) -> Affine {
        let origin = self.to_data.translation();
        let slopes = Affine::scale_non_uniform(
            self.scales[0].compute_slope(origin.x),
            self.scales[1].compute_slope(origin.y),
        );
        (self.to_stage * slopes * self.to_data)
            .with_translation(self.project(DVec2::ZERO).to_vec2())
    }
}
