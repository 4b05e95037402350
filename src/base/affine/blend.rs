//! Interpolation of transformations by decomposition.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use glam::{DMat2, DVec2};

use super::AffineTransformation;

/// Keeps rounding error from choosing between the two directions of rotation.
const TIE_TOLERANCE: f64 = 1e-9;

impl AffineTransformation {
    /// A weighted sum of the angles, signed scales, shears and translations of `terms`. The weights
    /// add up to 1 and may be negative. Turns go the short way and keep their size, and a mirror
    /// is reached by a flip along the axis that needs the least turn.
    pub fn blend(terms: &[(f64, Self)]) -> Self {
        let linears = || terms.iter().map(|(_, term)| term.0.matrix2);
        let is_mirror = |linear: &DMat2| linear.determinant() < 0.0;
        let unmirrored_angle =
            linears().filter(|linear| !is_mirror(linear)).find_map(rotation_angle);
        // All mirrors flip the same axis, or one would pass through a point to reach another.
        let flip_x = linears().find(is_mirror).and_then(rotation_angle).is_some_and(|angle| {
            (unwrap_angle(angle, unmirrored_angle.unwrap_or(0.0)) - unmirrored_angle.unwrap_or(0.0))
                .abs()
                > FRAC_PI_2 + TIE_TOLERANCE
        });
        let angle_of = |linear: DMat2| {
            rotation_angle(if flip_x && is_mirror(&linear) { -linear } else { linear })
        };
        let reference = linears().find_map(angle_of).unwrap_or(0.0);

        let (mut angle, mut stretch, mut translation) = (0.0, DMat2::ZERO, DVec2::ZERO);
        for &(weight, Self(term)) in terms {
            let own = angle_of(term.matrix2).map_or(reference, |own| unwrap_angle(own, reference));
            angle += weight * own;
            stretch += Self::rotation(-own).0.matrix2 * term.matrix2 * weight;
            translation += term.translation * weight;
        }
        Self::from_linear(Self::rotation(angle).0.matrix2 * stretch, translation)
    }
}

/// The angle of the x axis, derived from the y axis if the x axis is zero.
fn rotation_angle(linear: DMat2) -> Option<f64> {
    let axis = [linear.x_axis, -linear.y_axis.perp()].into_iter().find(|&v| v != DVec2::ZERO)?;
    let angle = libm::atan2(axis.y, axis.x);
    Some(if angle < TIE_TOLERANCE - PI { angle + TAU } else { angle })
}

/// The same direction as `angle`, within a half turn of `reference`.
fn unwrap_angle(angle: f64, reference: f64) -> f64 {
    let difference = angle - reference;
    if difference.abs() > PI + TIE_TOLERANCE { angle - TAU.copysign(difference) } else { angle }
}
