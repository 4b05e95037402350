//! One key of an animation, and the segment from the previous key to it.

use std::fmt;

use glam::{DVec2, DVec3};

use super::Pose;
use crate::base::affine::{AffineTransformation, Logarithm};
use crate::base::ease::Ease;

/// One transformation, applied to the pose at the previous key.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Key {
    /// When it is complete, as a fraction of the duration from 0 to 1.
    pub at: f64,
    /// What it does, in the parent's axes.
    pub change: Change,
    /// The point in the parent to scale and turn about, in place of the element's origin.
    pub pivot: Option<DVec2>,
    /// By default, [`Blend::Matrix`] for a key with a pivot or a matrix, else [`Blend::Parts`].
    pub blend: Option<Blend>,
    /// The easing of the segment from the previous key.
    pub ease: Ease,
}

/// What a key does.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Change {
    /// Scales, then rotates, then translates. Unlike a matrix, it remembers whole turns.
    Parts { scale: DVec2, angle: f64, translation: DVec3 },
    /// Any transformation that has a real logarithm.
    Matrix(AffineTransformation),
}

/// How the poses between two keys are found.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Blend {
    /// The origin moves in a straight line, while the angle and the scales change evenly.
    Parts,
    /// A root of the key is applied again and again, so a turn about a pivot is an orbit.
    Matrix,
}

/// What is wrong with an animation's keys.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct KeyError {
    /// The index of the invalid key; 0 if the duration is invalid.
    pub key: usize,
    /// What is wrong.
    pub message: String,
    /// What to try.
    pub help: String,
}

impl KeyError {
    pub(super) fn new(key: usize, message: impl ToString, help: &str) -> Self {
        Self { key, message: message.to_string(), help: help.into() }
    }
}

impl fmt::Display for KeyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "key {}: {}; {}", self.key, self.message, self.help)
    }
}

impl std::error::Error for KeyError {}

impl Key {
    /// A key with no pivot, the default blend and a linear ease.
    pub const fn new(at: f64, change: Change) -> Self {
        Self { at, change, pivot: None, blend: None, ease: Ease::Linear }
    }

    /// A key that scales, then rotates by `angle` radians, then translates.
    pub const fn parts(at: f64, scale: DVec2, angle: f64, translation: DVec2) -> Self {
        let translation = DVec3::new(translation.x, translation.y, 0.0);
        Self::new(at, Change::Parts { scale, angle, translation })
    }

    /// A key that applies `transformation`.
    pub const fn matrix(at: f64, transformation: AffineTransformation) -> Self {
        Self::new(at, Change::Matrix(transformation))
    }

    /// The same key about a point in the parent.
    #[must_use]
    pub const fn about(self, pivot: DVec2) -> Self {
        Self { pivot: Some(pivot), ..self }
    }

    /// The same key with another ease.
    #[must_use]
    pub const fn eased(self, ease: Ease) -> Self {
        Self { ease, ..self }
    }

    pub(super) fn end_pose(&self) -> Pose {
        match self.change {
            Change::Parts { scale, angle, translation } => {
                let flat = AffineTransformation::new(scale, angle, translation.truncate());
                Pose::new(flat, self.pivot, translation.z)
            }
            Change::Matrix(matrix) => Pose::new(matrix, self.pivot, 0.0),
        }
    }

    /// Validates the segment that ends at this key. `index` is for the error.
    pub(super) fn build_segment(&self, index: usize) -> Result<Segment, KeyError> {
        let fail = |message: &str, help| Err(KeyError::new(index, message, help));
        let end = self.end_pose();
        if !(end.about(DVec2::ZERO).0.is_finite() && end.lift().is_finite()) {
            return fail("this key holds a number that is not finite", "look for a division by 0");
        }
        let default = if self.pivot.is_some() { Blend::Matrix } else { Blend::Parts };
        match (self.change, self.blend.unwrap_or(default)) {
            (Change::Matrix(_), _) if self.blend == Some(Blend::Parts) => fail(
                "`blend: parts` cannot blend a `matrix:`",
                "use `blend: matrix`, or write the key with `scale`, `rotate` and `translate`",
            ),
            (Change::Matrix(matrix), _) => {
                Logarithm::from_transformation(matrix).map(Segment::Flow).map_err(|error| {
                    let help =
                        "write the key with `scale`, `rotate` and `translate`, and `blend: parts`";
                    KeyError::new(index, error, help)
                })
            }
            (Change::Parts { scale, angle, .. }, Blend::Parts) => {
                Ok(Segment::Linear { scale, angle })
            }
            (Change::Parts { scale, .. }, Blend::Matrix) if scale.min_element() <= 0.0 => fail(
                "with `blend: matrix`, the default for a key with a `pivot`, scales must be positive",
                "use `blend: parts` to flip or to shrink to nothing",
            ),
            (Change::Parts { scale, angle, translation }, Blend::Matrix) => {
                Ok(Segment::Orbit { scale, angle, translation })
            }
        }
    }
}

/// A validated combination of a key's change and blend.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Segment {
    Linear { scale: DVec2, angle: f64 },
    Orbit { scale: DVec2, angle: f64, translation: DVec3 },
    Flow(Logarithm),
}

impl Segment {
    /// The partial pose of `key` at progress `u`.
    pub(super) fn pose_at(self, key: &Key, u: f64) -> Pose {
        match self {
            Self::Linear { scale, angle } => {
                let linear =
                    AffineTransformation::new(DVec2::ONE.lerp(scale, u), angle * u, DVec2::ZERO);
                key.end_pose().interpolate_linearly(u, linear)
            }
            Self::Orbit { scale, angle, translation } => {
                let (scale, moved) = (scale.map(|factor| libm::pow(factor, u)), translation * u);
                let change = AffineTransformation::new(scale, angle * u, moved.truncate());
                Pose::new(change, key.pivot, moved.z)
            }
            Self::Flow(logarithm) => Pose::new(logarithm.exp(u), key.pivot, 0.0),
        }
    }
}
