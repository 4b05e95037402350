//! Conversions between frame indices and times.

use crate::base::ticks::Ticks;

/// A frame rate, exact to a thousandth of a frame a second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameRate {
    /// Frames in [`Self::SECONDS`].
    pub frames: u32,
}

impl FrameRate {
    pub const SECONDS: u32 = 1000;

    pub fn new(fps: f64) -> Self {
        Self { frames: ((fps * f64::from(Self::SECONDS)).round() as u32).max(1) }
    }

    pub fn fps(self) -> f64 {
        f64::from(self.frames) / f64::from(Self::SECONDS)
    }

    /// The start time of `frame`, computed directly so that rounding errors do not accumulate.
    pub fn start(self, frame: usize) -> Ticks {
        Ticks((frame as i128 * Self::ticks() / i128::from(self.frames)) as i64)
    }

    /// The nearest number of frames, and at least one.
    pub fn count(self, length: Ticks) -> usize {
        let doubled = 2 * i128::from(length.0) * i128::from(self.frames) / Self::ticks();
        ((doubled as usize).div_ceil(2)).max(1)
    }

    /// The first frame that starts at or after `time`.
    pub fn find_first_frame(self, time: Ticks) -> usize {
        ((i128::from(time.0) * i128::from(self.frames) + Self::ticks() - 1) / Self::ticks())
            as usize
    }

    /// The number of whole frames in 10 seconds, which bounds a player's cost of seeking.
    pub fn max_key_frame_interval(self) -> usize {
        (10 * self.frames / Self::SECONDS).max(1) as usize
    }

    /// Whether a frame lasts a whole number of ticks.
    pub fn has_whole_ticks(self) -> bool {
        Self::ticks() % i128::from(self.frames) == 0
    }

    fn ticks() -> i128 {
        i128::from(Self::SECONDS) * i128::from(Ticks::SECOND.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_round_to_the_nearest_frame_and_are_never_zero() {
        let count = |fps, seconds| FrameRate::new(fps).count(Ticks::from_seconds(seconds));
        assert_eq!([0.0, 0.14, 0.15, 1.0].map(|seconds| count(10.0, seconds)), [1, 1, 2, 10]);
        assert_eq!(count(29.97, 100.0), 2997);
    }
}
