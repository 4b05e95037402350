//! Shaded triangles on the stage.

use std::sync::Arc;

use glam::{DVec3, Vec3};
use kurbo::Rect;

use super::Face;

/// Consecutive triangles share one bounding box, so that a query can skip them together.
const TRIANGLES_PER_BOX: usize = 32;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triangle {
    pub corners: [Vec3; 3],
    /// Premultiplied RGBA at the corners.
    pub colours: [[u8; 4]; 3],
    /// Equal for neighbours between which the shading is continuous.
    pub patch: u32,
}

impl Triangle {
    pub fn to_face(self) -> Option<Face> {
        Face::from_corners(self.corners.iter().map(|corner| corner.as_dvec3()).collect())
    }

    pub fn compute_bounds(&self) -> Rect {
        to_rect(self.compute_box())
    }

    /// The least and the greatest corner of its bounding box.
    pub fn compute_box(&self) -> [Vec3; 2] {
        let [a, b, c] = self.corners;
        [a.min(b).min(c), a.max(b).max(c)]
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct ProjectedMesh {
    pub triangles: Arc<Vec<Triangle>>,
    /// A line or a billboard up to this far behind a triangle lies on the surface that it approximates.
    pub tolerance: f64,
    boxes: Arc<[[Vec3; 2]]>,
    total_box: [Vec3; 2],
}

fn merge_boxes(boxes: impl Iterator<Item = [Vec3; 2]>) -> [Vec3; 2] {
    boxes.fold([Vec3::MAX, Vec3::MIN], |all, [low, high]| [all[0].min(low), all[1].max(high)])
}

fn to_rect([low, high]: [Vec3; 2]) -> Rect {
    Rect::new(low.x.into(), low.y.into(), high.x.into(), high.y.into())
}

impl ProjectedMesh {
    /// `None` if there are no `triangles`.
    pub fn new(triangles: Vec<Triangle>, tolerance: f64) -> Option<Self> {
        let chunks = triangles.chunks(TRIANGLES_PER_BOX);
        let boxes: Arc<[_]> =
            chunks.map(|chunk| merge_boxes(chunk.iter().map(Triangle::compute_box))).collect();
        let total_box = merge_boxes(boxes.iter().copied());
        (!triangles.is_empty()).then(|| Self {
            triangles: Arc::new(triangles),
            tolerance,
            boxes,
            total_box,
        })
    }

    pub fn bounds(&self) -> Rect {
        to_rect(self.total_box)
    }

    pub fn centre(&self) -> DVec3 {
        self.total_box[0].midpoint(self.total_box[1]).as_dvec3()
    }

    pub fn depth_range(&self) -> [f64; 2] {
        self.total_box.map(|corner| corner.z.into())
    }

    /// The triangles whose bounds overlap `rect`.
    pub fn find_triangles(&self, rect: Rect) -> impl Iterator<Item = &Triangle> {
        let chunks = self.triangles.chunks(TRIANGLES_PER_BOX).zip(&*self.boxes);
        chunks
            .filter(move |(_, bounds)| to_rect(**bounds).overlaps(rect))
            .flat_map(|(chunk, _)| chunk)
            .filter(move |triangle| triangle.compute_bounds().overlaps(rect))
    }

    /// Whether the mesh is directly behind `point`, by at most `max_distance`, and does not hide it.
    pub fn supports(&self, point: DVec3, max_distance: f64) -> bool {
        let probe = Rect::from_center_size((point.x, point.y), (2.0, 2.0));
        let faces = self.find_triangles(probe).filter_map(|triangle| triangle.to_face());
        let distances = faces
            .filter(|face| !face.clip(&[point], false, 0.5).is_empty())
            .map(|face| face.find_closest_point(point))
            .map(|closest| closest.distance(point).copysign(point.z - closest.z));
        let distance = distances.fold(f64::INFINITY, f64::min);
        (-2.0 * self.tolerance..=max_distance).contains(&distance)
    }
}
