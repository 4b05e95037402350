//! Planes and convex polygons with a depth.

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use crate::base::colour::Colour;

/// In pixels: polygons that overlap by less than this only touch.
pub const MIN_OVERLAP: f64 = 0.01;

pub type Corners = SmallVec<DVec3, 4>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Plane {
    pub origin: DVec3,
    /// A unit vector on the side of the eye.
    pub normal: DVec3,
}

impl Plane {
    /// The plane that fits `polygon`; `None` if it is seen edge-on or has no area.
    pub fn from_polygon(polygon: &[DVec3]) -> Option<Self> {
        let normal = compute_normal(polygon).try_normalize().filter(|n| n.z.abs() > 1e-6)?;
        let origin = polygon.iter().sum::<DVec3>() / polygon.len() as f64;
        Some(Self { origin, normal: normal * normal.z.signum() })
    }

    /// Positive on the side of the eye.
    pub fn distance_to(&self, point: DVec3) -> f64 {
        (point - self.origin).dot(self.normal)
    }

    pub fn depth_at(&self, point: DVec2) -> f64 {
        -self.distance_to(point.extend(0.0)) / self.normal.z
    }
}

/// The normal of `polygon` by the right-hand rule, with twice its area as its length.
pub fn compute_normal(polygon: &[DVec3]) -> DVec3 {
    polygon.windows(2).map(|side| (side[0] - polygon[0]).cross(side[1] - polygon[0])).sum()
}

/// The part of `polygon` in which the affine function `distance` is not negative. An open polygon
/// has no side from its last point to its first.
pub fn clip_polygon(
    polygon: &[DVec3],
    is_closed: bool,
    distance: impl Fn(DVec3) -> f64,
) -> Corners {
    let mut clipped = Corners::new();
    for (index, &from) in polygon.iter().enumerate() {
        let start = distance(from);
        clipped.extend((start >= 0.0).then_some(from));
        if let Some(&to) = polygon.get(index + 1).or(polygon.first().filter(|_| is_closed))
            && let end = distance(to)
            && (start >= 0.0) != (end >= 0.0)
        {
            clipped.push(from.lerp(to, start / (start - end)));
        }
    }
    clipped
}

/// A convex polygon that contains a flat shape.
#[derive(Clone, Debug, PartialEq)]
pub struct Face {
    /// Anticlockwise on the stage.
    pub corners: Corners,
    pub plane: Plane,
    /// Set if the fill of the primitive's item at the same index is exactly this polygon in this one
    /// colour. A back end can then sample it like a mesh, which leaves no seam between neighbours.
    pub colour: Option<Colour>,
}

impl Face {
    /// `corners` must be convex. `None` if they are seen edge-on.
    pub fn from_corners(mut corners: Corners) -> Option<Self> {
        let plane = Plane::from_polygon(&corners)?;
        if compute_normal(&corners).z < 0.0 {
            corners.reverse();
        }
        Some(Self { corners, plane, colour: None })
    }

    pub fn sides(&self) -> impl Iterator<Item = [DVec3; 2]> {
        let following = self.corners[1..].iter().chain(&self.corners[..1]);
        self.corners.iter().zip(following).map(|(&from, &to)| [from, to])
    }

    /// For each side, the signed stage distance of a point from it, which is positive inside.
    fn half_planes(&self) -> impl Iterator<Item = impl Fn(DVec3) -> f64> {
        self.sides().filter_map(|[from, to]| {
            let inwards = (to - from).truncate().perp().try_normalize()?;
            Some(move |point: DVec3| (point - from).truncate().dot(inwards))
        })
    }

    /// Whether one of its sides has all `points` more than `margin` outside it.
    fn separates(&self, points: &[DVec3], margin: f64) -> bool {
        self.half_planes()
            .any(|distance| points.iter().all(|&point| distance(point) < MIN_OVERLAP - margin))
    }

    /// Whether the two overlap on the stage, or are less than `margin` apart.
    pub fn overlaps(&self, other: &Self, margin: f64) -> bool {
        !self.separates(&other.corners, margin) && !other.separates(&self.corners, margin)
    }

    /// The part of `polygon` that lies over this face, enlarged by `margin`.
    pub fn clip(&self, polygon: &[DVec3], is_closed: bool, margin: f64) -> Corners {
        self.half_planes().fold(polygon.into(), |polygon: Corners, distance| {
            clip_polygon(&polygon, is_closed, |point| distance(point) + margin)
        })
    }

    /// Its point that is closest to `point` in three dimensions.
    pub fn find_closest_point(&self, point: DVec3) -> DVec3 {
        let foot = point - self.plane.normal * self.plane.distance_to(point);
        if self.half_planes().all(|distance| distance(foot) >= 0.0) {
            return foot;
        }
        let on_sides = self.sides().map(|[from, to]| {
            let length = from.distance_squared(to).max(f64::MIN_POSITIVE);
            from.lerp(to, ((point - from).dot(to - from) / length).clamp(0.0, 1.0))
        });
        on_sides
            .min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
            .unwrap_or(foot)
    }
}
