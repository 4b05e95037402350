//! Exact time.

use std::ops::{Add, AddAssign, Sub};

use serde::{Deserialize, Serialize};

/// An instant or a duration. Every common frame rate and decimal fraction divides `SECOND`.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize,
)]
pub struct Ticks(pub i64);

impl Ticks {
    pub const ZERO: Self = Self(0);
    pub const SECOND: Self = Self(705_600_000);
    /// Later than any instant. Addition saturates here.
    pub const NEVER: Self = Self(i64::MAX);

    /// The nearest tick.
    pub const fn from_seconds(seconds: f64) -> Self {
        Self((seconds * Self::SECOND.0 as f64).round() as i64)
    }

    pub const fn seconds(self) -> f64 {
        self.0 as f64 / Self::SECOND.0 as f64
    }

    /// Progress through `start..end`, from 0 to 1. An empty interval is complete at `start`.
    pub fn fraction(self, start: Ticks, end: Ticks) -> f64 {
        if self >= end {
            1.0
        } else if self <= start {
            0.0
        } else {
            (self - start).0 as f64 / (end - start).0 as f64
        }
    }
}

impl Add for Ticks {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }
}

impl AddAssign for Ticks {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Ticks {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0.saturating_sub(other.0))
    }
}
