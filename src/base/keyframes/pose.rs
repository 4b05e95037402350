//! The accumulated transformation of a motion.

use glam::{DMat2, DVec2};

use crate::base::affine::AffineTransformation;

/// The effect of some keys on any element. A key turns about either the element's own origin or a
/// pivot in the parent, so the origin's transform is separate from the linear map about it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pose {
    /// Maps the origin's rest position to its current position.
    origin_transform: AffineTransformation,
    /// Acts about the origin.
    linear: DMat2,
    lift: f64,
}

impl Pose {
    /// At rest.
    pub const IDENTITY: Self = Self {
        origin_transform: AffineTransformation::IDENTITY,
        linear: DMat2::IDENTITY,
        lift: 0.0,
    };

    /// `change`, taken about `pivot` or else about the element's origin.
    pub(super) fn new(change: AffineTransformation, pivot: Option<DVec2>, lift: f64) -> Self {
        let DVec2 { x, y } = change.0.translation;
        let origin_transform =
            pivot.map_or(AffineTransformation::translation(x, y), |at| change.about(at));
        Self { origin_transform, linear: change.0.matrix2, lift }
    }

    /// Moves the origin by `fraction` of a straight line, with `local` acting about it.
    pub(super) fn interpolate_linearly(self, fraction: f64, local: AffineTransformation) -> Self {
        let end = self.origin_transform.0;
        let linear = DMat2::IDENTITY + (end.matrix2 - DMat2::IDENTITY) * fraction;
        let origin_transform =
            AffineTransformation::from_linear(linear, end.translation * fraction);
        Self { origin_transform, linear: local.0.matrix2, lift: self.lift * fraction }
    }

    /// The pose between rest, at a `fraction` of 0, and this one, at 1.
    pub(crate) fn scale_towards_identity(self, fraction: f64) -> Self {
        let local = AffineTransformation::from_linear(self.linear, DVec2::ZERO);
        let terms = [(1.0 - fraction, AffineTransformation::IDENTITY), (fraction, local)];
        self.interpolate_linearly(fraction, AffineTransformation::blend(&terms))
    }

    /// This pose, and `next` applied to the result.
    #[must_use]
    pub fn then(self, next: Self) -> Self {
        Self {
            origin_transform: next.origin_transform * self.origin_transform,
            linear: next.linear * self.linear,
            lift: self.lift + next.lift,
        }
    }

    /// The transformation, in the parent's axes, of an element whose origin rests at `origin`.
    pub fn about(self, origin: DVec2) -> AffineTransformation {
        let translation = self.origin_transform.apply(origin) - self.linear * origin;
        AffineTransformation::from_linear(self.linear, translation)
    }

    /// The shift along z.
    pub fn lift(self) -> f64 {
        self.lift
    }
}

impl Default for Pose {
    fn default() -> Self {
        Self::IDENTITY
    }
}
