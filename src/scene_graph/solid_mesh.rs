//! The triangles of a solid or a surface, in its own units.

use glam::DVec3;

use super::local_geometry::Polyline;
use crate::base::colour::Colour;

#[derive(Debug, Default, PartialEq)]
pub struct SolidMesh {
    pub points: Vec<DVec3>,
    /// One for each point, on the side from which its triangles run anticlockwise.
    pub normals: Vec<DVec3>,
    /// One for each point, or empty if the element's `fill` applies.
    pub colours: Vec<Colour>,
    /// The indices of three points, and a number that differs across a crease.
    pub triangles: Vec<([u32; 3], u32)>,
    /// What the element's `stroke` paints.
    pub lines: Vec<Polyline>,
    /// Whether it is convex and closed, so that only the triangles that face the eye are painted.
    pub is_convex: bool,
    /// How far the triangles can be from the surface that they approximate.
    pub max_error: f64,
}

impl SolidMesh {
    /// Adds the two triangles of a quadrilateral, except one that has an undefined corner.
    pub fn add_quadrilateral(&mut self, [a, b, c, d]: [usize; 4], patch: u32) {
        let is_defined = |index: usize| self.points[index].is_finite();
        let halves = if is_defined(a) && is_defined(c) {
            [[a, b, c], [a, c, d]]
        } else {
            [[a, b, d], [b, c, d]]
        };
        for corners in halves {
            if corners.iter().all(|&index| self.points[index].is_finite()) {
                self.triangles.push((corners.map(|index| index as u32), patch));
            }
        }
    }

    /// Adds a line through the points at `indices`, broken where they are undefined.
    pub fn add_line(&mut self, indices: impl Iterator<Item = usize>) {
        let points = Vec::from_iter(indices.map(|index| self.points[index]));
        let pieces = points.split(|point| !point.is_finite()).filter(|piece| piece.len() > 1);
        self.lines.extend(pieces.map(|piece| Polyline { points: piece.to_vec(), opacity: 1.0 }));
    }

    /// The centre of its bounding box, which does not depend on how finely it is sampled.
    pub fn compute_centre(&self) -> DVec3 {
        let defined = self.points.iter().filter(|point| point.is_finite());
        let (low, high) =
            defined.fold((DVec3::MAX, DVec3::MIN), |(low, high), &at| (low.min(at), high.max(at)));
        low.midpoint(high)
    }
}
