//! Visibility in three dimensions.
//!
//! A [`Primitive`] is ordinary items, or a mesh, with a depth for each point that it covers. At each
//! point the nearer primitive is painted over the farther one. Where one paint order satisfies that
//! for whole primitives, [`resolve_visibility`] emits their items in that order. The rest form a
//! [`DepthGroup`], which the back end resolves for each pixel.
//!
//! A point is (x, y, depth) in stage pixels, after the projection. Depth grows towards the eye.

mod compare;
mod face;
mod mesh;
mod order;

use glam::{DMat4, DVec2, DVec3, DVec4};
use kurbo::{Affine, Rect};

pub use self::compare::{Order, compare_primitives};
pub use self::face::{Face, Plane, clip_polygon, compute_normal};
pub use self::mesh::{ProjectedMesh, Triangle};
pub use self::order::{find_components, list_overlaps, resolve_visibility};
use super::display_list::Item;

/// Primitives without a common paint order, in source order, which decides between equal depths.
#[derive(Clone, Debug, PartialEq)]
pub struct DepthGroup {
    pub primitives: Vec<Primitive>,
    pub bounds: Rect,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Primitive {
    pub shape: DepthShape,
    /// Empty if `shape` is a mesh that is painted in its own colours.
    pub items: Vec<Item>,
    pub bounds: Rect,
}

/// The depth of each point of a primitive.
#[derive(Clone, Debug, PartialEq)]
pub enum DepthShape {
    Faces(Faces),
    Lines(Lines),
    Billboard(Billboard),
    Mesh(ProjectedMesh),
}

/// A flat shape, or the faces of a convex solid that face the eye.
#[derive(Clone, Debug, PartialEq)]
pub struct Faces {
    pub faces: Vec<Face>,
    /// How far a stroke extends past the faces.
    pub margin: f64,
    /// Above 0 for a facet of a curved surface: a line this far behind it still lies on the surface.
    pub tolerance: f64,
}

/// Each point of a stroke has the depth of its centre line, so a line that lies on a surface shows
/// its whole width.
#[derive(Clone, Debug, PartialEq)]
pub struct Lines {
    pub segments: Vec<[DVec3; 2]>,
    /// Half the width of the stroke.
    pub radius: f64,
    /// How far the items extend from the centre line, with arrowheads.
    pub extent: f64,
}

/// A dot, a text or a sprite, which stands upright at its anchor.
#[derive(Clone, Debug, PartialEq)]
pub struct Billboard {
    pub anchor: DVec3,
    /// The horizontal plane through the anchor, unless it is seen edge-on.
    pub ground: Option<Plane>,
    /// What is added to its depth against meshes, so that one on which it rests does not cut it.
    pub depth_bias: f64,
}

impl DepthGroup {
    pub fn new(primitives: Vec<Primitive>) -> Self {
        let bounds = primitives.iter().map(|primitive| primitive.bounds);
        Self { bounds: bounds.reduce(|a, b| a.union(b)).unwrap_or_default(), primitives }
    }
}

impl DepthShape {
    /// Its greatest depth at `point`, if it lies within `margin` of that. Lines and billboards
    /// have a depth everywhere.
    pub fn measure_depth(&self, point: DVec2, margin: f64) -> Option<f64> {
        let measure_face = |face: &Face| {
            let is_covered = !face.clip(&[point.extend(0.0)], false, margin).is_empty();
            is_covered.then(|| face.plane.depth_at(point))
        };
        match self {
            Self::Faces(faces) => faces.faces.iter().filter_map(measure_face).reduce(f64::max),
            Self::Mesh(mesh) => {
                let probe =
                    Rect::from_center_size((point.x, point.y), (2.0 * margin, 2.0 * margin));
                let faces = mesh.find_triangles(probe).filter_map(|triangle| triangle.to_face());
                faces.filter_map(|face| measure_face(&face)).reduce(f64::max)
            }
            Self::Lines(lines) => {
                let closest = lines.segments.iter().map(|&it| project_onto_segment(it, point));
                let get_distance = |at: &DVec3| at.truncate().distance_squared(point);
                closest.min_by(|a, b| get_distance(a).total_cmp(&get_distance(b))).map(|at| at.z)
            }
            Self::Billboard(billboard) => Some(billboard.anchor.z),
        }
    }
}

impl Primitive {
    pub fn from_mesh(mesh: ProjectedMesh) -> Self {
        let bounds = mesh.bounds().inflate(1.0, 1.0);
        Self { shape: DepthShape::Mesh(mesh), items: Vec::new(), bounds }
    }

    /// The depth difference up to which a line and another line or a billboard meet.
    pub fn get_contact_depth(&self) -> f64 {
        match &self.shape {
            DepthShape::Lines(lines) => 2.0 * lines.radius + 0.5,
            DepthShape::Billboard(_) => self.bounds.size().min_side(),
            DepthShape::Faces(_) | DepthShape::Mesh(_) => 0.0,
        }
    }
}

/// The stage rectangle around `points`.
pub fn enclose_points(points: impl IntoIterator<Item = DVec3>) -> Rect {
    let (low, high) = points.into_iter().fold((DVec2::MAX, DVec2::MIN), |(low, high), point| {
        (low.min(point.truncate()), high.max(point.truncate()))
    });
    Rect::new(low.x, low.y, high.x, high.y)
}

/// The point of `segment` that is closest to `point` on the stage.
pub fn project_onto_segment([from, to]: [DVec3; 2], point: DVec2) -> DVec3 {
    let along = (to - from).truncate();
    match along.length_squared() {
        0.0 => from.with_z(from.z.max(to.z)),
        length => from.lerp(to, ((point - from.truncate()).dot(along) / length).clamp(0.0, 1.0)),
    }
}

/// Extends a 2D transform to 3D: z is scaled by `z_scale`, then translated by `z_offset`.
pub fn extend_to_3d(plane: Affine, z_scale: f64, z_offset: f64) -> DMat4 {
    let [a, b, c, d, e, f] = plane.as_coeffs();
    let column = DVec4::new;
    DMat4::from_cols(
        column(a, b, 0.0, 0.0),
        column(c, d, 0.0, 0.0),
        DVec4::Z * z_scale,
        column(e, f, z_offset, 1.0),
    )
}
