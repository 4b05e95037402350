//! Candidate positions for edge labels.

use kurbo::{CubicBez, ParamCurve, ParamCurveDeriv, Point, Rect, Size, Vec2};

use super::graph::{LABEL_MARGIN, normalize_or_x};

/// Curve parameters at which to try a label, best first.
const LABEL_PARAMETERS: [f64; 9] = [0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18, 0.82];

/// A candidate for a label's centre, and the direction away from its edge.
pub struct LabelCandidate {
    pub at: Point,
    pub out: Vec2,
}

/// Candidates for a label of `size` beside `curve`, best first: outside a bend, or above.
pub fn list_label_candidates(curve: CubicBez, size: Size) -> Vec<LabelCandidate> {
    if size.is_zero_area() {
        return vec![LabelCandidate { at: curve.eval(0.5), out: Vec2::ZERO }];
    }
    let left = |t| normalize_or_x(curve.deriv().eval(t).to_vec2()).turn_90();
    let bulge = (curve.eval(0.5) - curve.p0.midpoint(curve.p3)).dot(left(0.5));
    let is_bent = bulge.abs() > 1.0;
    let outer = if is_bent { bulge } else { left(0.5).dot(Vec2::new(0.01, 1.0)) }.signum();
    let candidate = |t: f64, side: f64| {
        let out = left(t) * side;
        LabelCandidate {
            at: curve.eval(t) + out * (half_extent_along(size, out) + LABEL_MARGIN),
            out,
        }
    };
    match is_bent {
        true => [outer, -outer]
            .iter()
            .flat_map(|&side| LABEL_PARAMETERS.map(|t| candidate(t, side)))
            .collect(),
        false => LABEL_PARAMETERS
            .iter()
            .flat_map(|&t| [candidate(t, outer), candidate(t, -outer)])
            .collect(),
    }
}

/// How far a box of `size` extends from its centre in `direction`.
pub fn half_extent_along(size: Size, direction: Vec2) -> f64 {
    (size.width * direction.x.abs() + size.height * direction.y.abs()) / 2.0
}

pub fn pad_label_rect(centre: Point, size: Size) -> Rect {
    Rect::from_center_size(centre, size).inflate(LABEL_MARGIN, LABEL_MARGIN)
}
