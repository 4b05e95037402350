//! The built-in eases.

use std::f64::consts::TAU;

/// A map from the fraction of time to progress. Each maps 0 to 0 and 1 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Ease {
    Linear,
    /// 3u² − 2u³.
    Smooth,
    SpeedUp,
    SlowDown,
    /// Overshoots the end by a tenth and comes back.
    Back,
    Bounce,
    Elastic,
    /// CSS's `cubic-bezier(x1, y1, x2, y2)`, with both x in 0..=1.
    Bezier([f64; 4]),
    /// CSS's `steps(n)`: it jumps at the end of each of n equal parts.
    Steps(u32),
}

impl Ease {
    pub const NAMES: [&str; 7] =
        ["linear", "smooth", "speed_up", "slow_down", "back", "bounce", "elastic"];

    pub fn named(name: &str) -> Option<Self> {
        use Ease::*;
        let index = Self::NAMES.iter().position(|&known| known == name)?;
        Some([Linear, Smooth, SpeedUp, SlowDown, Back, Bounce, Elastic][index])
    }

    /// The eased fraction; `u` is clamped to 0..=1.
    pub fn at(self, u: f64) -> f64 {
        if u <= 0.0 || u >= 1.0 {
            return u.clamp(0.0, 1.0);
        }
        let remaining = 1.0 - u;
        match self {
            Self::Linear => u,
            Self::Smooth => u * u * (3.0 - 2.0 * u),
            Self::SpeedUp => u * u,
            Self::SlowDown => 1.0 - remaining * remaining,
            Self::Back => 1.0 + remaining * remaining * (1.7 - 2.7 * remaining),
            Self::Bounce => bounce(u),
            Self::Elastic => 1.0 - remaining * libm::exp2(-8.0 * u) * libm::cos(3.25 * TAU * u),
            Self::Bezier([x1, y1, x2, y2]) => {
                evaluate_cubic(y1, y2, invert_monotonic(|t| evaluate_cubic(x1, x2, t), u))
            }
            // The epsilon keeps 0.3 × 10, slightly under 3 in floating point, on the third step.
            Self::Steps(n) => (u * f64::from(n) + 1e-9).floor() / f64::from(n),
        }
    }
}

/// A ball dropped onto 1, each of whose three bounces lasts half as long as the one before.
fn bounce(u: f64) -> f64 {
    let time = u * 2.75;
    let (apex, half) = match time {
        ..1.0 => (0.0, 1.0),
        ..2.0 => (1.5, 0.5),
        ..2.5 => (2.25, 0.25),
        _ => (2.625, 0.125),
    };
    1.0 - half * half + (time - apex) * (time - apex)
}

fn evaluate_cubic(first: f64, second: f64, t: f64) -> f64 {
    let remaining = 1.0 - t;
    3.0 * remaining * t * (remaining * first + t * second) + t * t * t
}

/// Solves `increasing(t) = target` for t in 0..=1 by bisection.
fn invert_monotonic(increasing: impl Fn(f64) -> f64, target: f64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..48 {
        let middle = (low + high) / 2.0;
        if increasing(middle) < target { low = middle } else { high = middle }
    }
    (low + high) / 2.0
}

#[cfg(test)]
mod tests {
    use super::Ease;

    #[test]
    fn named_eases_run_from_0_to_1_without_a_jump() {
        for ease in Ease::NAMES.map(|name| Ease::named(name).unwrap()) {
            assert_eq!((ease.at(0.0), ease.at(1.0)), (0.0, 1.0));
            for i in 0..1000 {
                let rise = ease.at(f64::from(i + 1) / 1000.0) - ease.at(f64::from(i) / 1000.0);
                assert!(rise.abs() < 0.02, "{ease:?} jumps at {i}");
            }
        }
    }

    #[test]
    fn a_bezier_with_even_x_and_flat_ends_is_smooth() {
        let bezier = Ease::Bezier([1.0 / 3.0, 0.0, 2.0 / 3.0, 1.0]);
        assert!((bezier.at(0.25) - 0.15625).abs() < 1e-12);
    }

    #[test]
    fn steps_jump_at_the_end_of_each_part() {
        assert_eq!([0.24, 0.25, 0.99].map(|u| Ease::Steps(4).at(u)), [0.0, 0.25, 0.75]);
    }
}
