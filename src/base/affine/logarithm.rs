//! The principal logarithm of an affine transformation, and its exponential.
//!
//! A 2×2 matrix is m·I + N, where N has no trace and so N² is a number. Every function of the
//! matrix is then p·I + q·N. Working on the pair (p, q) needs no eigenvectors, which is what keeps
//! shears and repeated eigenvalues accurate.

use std::f64::consts::PI;
use std::fmt;

use glam::{DMat2, DVec2};

use super::AffineTransformation;

/// Why a transformation cannot be reached gradually, and so has no fractional powers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoLogarithm {
    /// It turns the plane over.
    Mirror,
    /// It squashes the plane onto a line or a point.
    Flat,
    /// It is a half turn together with a shear or with unequal scales.
    UnevenHalfTurn,
    /// A coefficient is infinite or not a number.
    NotFinite,
}

impl fmt::Display for NoLogarithm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reason = match self {
            Self::Mirror => "it is a mirror",
            Self::Flat => "it has a zero scale",
            Self::UnevenHalfTurn => "it is a half turn with a shear or with unequal scales",
            Self::NotFinite => "it holds a number that is not finite",
        };
        write!(f, "this transformation has no real logarithm: {reason}")
    }
}

impl std::error::Error for NoLogarithm {}

/// p·I + q·N.
type Pair = DVec2;

/// The steady flow x′ = (p·I + q·N)x + velocity that makes a transformation in unit time.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Logarithm {
    traceless: DMat2,
    /// N², as a multiple of I.
    square: f64,
    rate: Pair,
    velocity: DVec2,
}

impl Logarithm {
    pub fn from_transformation(transformation: AffineTransformation) -> Result<Self, NoLogarithm> {
        let [a, b, c, d, e, f] = transformation.coefficients();
        let determinant = a * d - b * c;
        if !transformation.0.is_finite() || !determinant.is_finite() {
            return Err(NoLogarithm::NotFinite);
        } else if determinant.abs() <= 2.0 * f64::EPSILON * (a * d).abs() {
            return Err(NoLogarithm::Flat);
        } else if determinant < 0.0 {
            return Err(NoLogarithm::Mirror);
        }
        let (mean, skew) = ((a + d) / 2.0, (a - d) / 2.0);
        let mut traceless = DMat2::from_cols_array(&[skew, b, c, -skew]);
        let mut square = skew * skew + b * c;
        let spread = square.abs().sqrt();
        let q = if skew.abs().max(b.abs()).max(c.abs()) < -mean * 1e-13 {
            // A half turn up to rounding error, which must not choose the direction.
            (traceless, square) = (DMat2::from_cols(DVec2::Y, DVec2::NEG_X), -1.0);
            PI
        } else if square < 0.0 {
            libm::atan2(spread, mean) / spread
        } else if mean < 0.0 {
            return Err(NoLogarithm::UnevenHalfTurn);
        } else if square > 0.0 {
            let lesser_eigenvalue = determinant / (mean + spread);
            libm::log1p(2.0 * spread / lesser_eigenvalue) / (2.0 * spread)
        } else {
            1.0 / mean
        };
        let rate = Pair::new(libm::log(determinant) / 2.0, q);
        let linear_only = Self { traceless, square, rate, velocity: DVec2::ZERO };
        let (_, drift) = linear_only.flow(1.0);
        let conjugate = Pair::new(drift.x, -drift.y);
        let velocity = linear_only.matrix(conjugate / linear_only.product(drift, conjugate).x)
            * DVec2::new(e, f);
        Ok(Self { velocity, ..linear_only })
    }

    /// The transformation that the flow makes in `time`.
    pub fn exp(self, time: f64) -> AffineTransformation {
        let (linear, drift) = self.flow(time);
        AffineTransformation::from_linear(self.matrix(linear), self.matrix(drift) * self.velocity)
    }

    /// exp(time × rate) and its integral from 0, by a series for a short time that is then doubled.
    fn flow(self, time: f64) -> (Pair, Pair) {
        let norm = (self.rate.x.abs() + self.rate.y.abs() * self.square.abs().sqrt()) * time.abs();
        let doublings = libm::frexp(norm).1.max(0);
        let scaled_time = libm::scalbn(time, -doublings);
        let step = self.rate * scaled_time;
        let series =
            (2..=19).rev().fold(Pair::X, |sum, n| Pair::X + self.product(sum, step / f64::from(n)));
        let first = (Pair::X + self.product(series, step), series * scaled_time);
        (0..doublings).fold(first, |(linear, drift), _| {
            (self.product(linear, linear), drift + self.product(linear, drift))
        })
    }

    fn product(self, a: Pair, b: Pair) -> Pair {
        Pair::new(a.x * b.x + a.y * b.y * self.square, a.x * b.y + a.y * b.x)
    }

    fn matrix(self, pair: Pair) -> DMat2 {
        DMat2::IDENTITY * pair.x + self.traceless * pair.y
    }
}
