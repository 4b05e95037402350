//! Affine transformations of the plane, with their powers and blends.

mod blend;
mod logarithm;
#[cfg(test)]
pub(super) mod tests;
mod trigonometry;

use std::ops::Mul;

use glam::{DAffine2, DMat2, DVec2};
pub(super) use logarithm::Logarithm;
pub use logarithm::NoLogarithm;

/// A linear map followed by a translation. The y axis points up and angles turn anticlockwise.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AffineTransformation(pub(super) DAffine2);

impl AffineTransformation {
    /// Leaves every point where it is.
    pub const IDENTITY: Self = Self(DAffine2::IDENTITY);

    /// Scales, then rotates by `angle` radians, then translates. Quarter turns are exact.
    ///
    /// ```
    /// use canal::{AffineTransformation, DVec2};
    /// use std::f64::consts::FRAC_PI_2;
    ///
    /// const TURN: AffineTransformation =
    ///     AffineTransformation::new(DVec2::splat(2.0), FRAC_PI_2, DVec2::new(10.0, 0.0));
    /// assert_eq!(TURN.apply(DVec2::X), DVec2::new(10.0, 2.0));
    /// ```
    pub const fn new(scale: DVec2, angle: f64, translation: DVec2) -> Self {
        let (sin, cos) = trigonometry::sin_cos(angle);
        let (DVec2 { x, y }, DVec2 { x: e, y: f }) = (scale, translation);
        Self::from_coefficients([x * cos, x * sin, 0.0 - y * sin, y * cos, e, f])
    }

    /// Scales about (0, 0).
    pub const fn scaling(x: f64, y: f64) -> Self {
        Self::new(DVec2::new(x, y), 0.0, DVec2::ZERO)
    }

    /// Rotates about (0, 0) by `angle` radians.
    pub const fn rotation(angle: f64) -> Self {
        Self::new(DVec2::ONE, angle, DVec2::ZERO)
    }

    /// Moves every point by (x, y).
    pub const fn translation(x: f64, y: f64) -> Self {
        Self::from_coefficients([1.0, 0.0, 0.0, 1.0, x, y])
    }

    /// From `[a, b, c, d, e, f]`, where x′ = ax + cy + e and y′ = bx + dy + f.
    pub const fn from_coefficients(coefficients: [f64; 6]) -> Self {
        let [a, b, c, d, e, f] = coefficients;
        Self(DAffine2::from_cols(DVec2::new(a, b), DVec2::new(c, d), DVec2::new(e, f)))
    }

    /// The inverse of [`Self::from_coefficients`].
    pub fn coefficients(self) -> [f64; 6] {
        self.0.to_cols_array()
    }

    /// The rows of the 3×3 matrix that acts on (x, y, 1).
    ///
    /// ```
    /// let moved = canal::AffineTransformation::translation(3.0, 4.0);
    /// assert_eq!(moved.augmented(), [[1.0, 0.0, 3.0], [0.0, 1.0, 4.0], [0.0, 0.0, 1.0]]);
    /// ```
    pub fn augmented(self) -> [[f64; 3]; 3] {
        let [a, b, c, d, e, f] = self.coefficients();
        [[a, c, e], [b, d, f], [0.0, 0.0, 1.0]]
    }

    /// Where `point` goes.
    pub fn apply(self, point: DVec2) -> DVec2 {
        self.0.transform_point2(point)
    }

    /// The transformation that undoes this one, unless this one flattens the plane.
    pub fn inverse(self) -> Option<Self> {
        let inverse = (self.0.matrix2.determinant() != 0.0).then(|| self.0.inverse())?;
        inverse.is_finite().then_some(Self(inverse))
    }

    /// The same transformation with `centre` in the role of (0, 0).
    pub fn about(self, centre: DVec2) -> Self {
        let fixed = centre - self.0.matrix2 * centre;
        Self::from_linear(self.0.matrix2, fixed + self.0.translation)
    }

    /// exp(`exponent` × log self), by the principal logarithm; a half turn goes anticlockwise.
    ///
    /// # Errors
    /// A mirror or a zero scale has no real logarithm, and so has only whole powers: negative
    /// ones too, if it has an inverse.
    pub fn pow(self, exponent: f64) -> Result<Self, NoLogarithm> {
        if exponent.fract() != 0.0 {
            return Ok(Logarithm::from_transformation(self)?.exp(exponent));
        }
        let base = if exponent < 0.0 { self.inverse().ok_or(NoLogarithm::Flat)? } else { self };
        Ok(integer_power(base, exponent.abs(), Self::IDENTITY, Self::mul))
    }

    /// The transformation that gives this one when applied `n` times.
    ///
    /// ```
    /// use canal::{AffineTransformation, DVec2};
    ///
    /// let half_turn = AffineTransformation::rotation(std::f64::consts::PI);
    /// let quarter_turn = half_turn.root(2)?;
    /// assert!(quarter_turn.apply(DVec2::X).abs_diff_eq(DVec2::Y, 1e-15));
    /// assert!(AffineTransformation::scaling(-1.0, 1.0).root(2).is_err());
    /// # Ok::<(), canal::NoLogarithm>(())
    /// ```
    ///
    /// # Errors
    /// As for [`Self::pow`].
    ///
    /// # Panics
    /// If `n` is zero.
    pub fn root(self, n: u32) -> Result<Self, NoLogarithm> {
        assert!(n > 0, "there is no zeroth root");
        self.pow(1.0 / f64::from(n))
    }

    pub(super) fn from_linear(linear: DMat2, translation: DVec2) -> Self {
        Self(DAffine2::from_mat2_translation(linear, translation))
    }
}

/// Exponentiation by squaring, for a non-negative integer `exponent`.
pub(super) fn integer_power<T: Copy>(
    mut base: T,
    mut exponent: f64,
    identity: T,
    compose: fn(T, T) -> T,
) -> T {
    let mut power = identity;
    while (1.0..f64::INFINITY).contains(&exponent) {
        let half = (exponent / 2.0).floor();
        if half * 2.0 != exponent {
            power = compose(power, base);
        }
        (base, exponent) = (compose(base, base), half);
    }
    power
}

impl Default for AffineTransformation {
    fn default() -> Self {
        Self::IDENTITY
    }
}

/// `a * b` applies `b` first.
impl Mul for AffineTransformation {
    type Output = Self;

    fn mul(self, first: Self) -> Self {
        Self(self.0 * first.0)
    }
}

impl From<AffineTransformation> for kurbo::Affine {
    fn from(transformation: AffineTransformation) -> Self {
        Self::new(transformation.coefficients())
    }
}
