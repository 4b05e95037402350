//! A space's projection and lighting.

use std::f64::consts::{FRAC_PI_4, FRAC_PI_6, SQRT_2};

use glam::{DMat3, DMat4, DVec2, DVec3, DVec4};
use kurbo::Affine;

use crate::base::colour::Colour;
use crate::graphics::depth::{ProjectedMesh, Triangle, extend_to_3d};
use crate::scene_graph::node::Weighted;
use crate::scene_graph::solid_mesh::SolidMesh;
use crate::scene_graph::spatial::clip_at_eye;
use crate::scene_graph::transform::MIN_W;

/// In pixels: the distance from the origin to the eye of a perspective projection.
const EYE_DISTANCE: f64 = 1500.0;
/// The length of the vector by which a box is lit.
const BOX_LIGHT_STRENGTH: f64 = 0.33;
/// In pixels: a line up to this far behind an exact mesh still lies on it.
const MIN_MESH_TOLERANCE: f64 = 0.6;

/// The properties of a space that determine its view.
pub struct ViewParameters<'a> {
    pub projections: Weighted<&'a str>,
    /// 1 if right-handed and 0 if left-handed; a step passes between them.
    pub right_handedness: f64,
    /// The yaw and the pitch.
    pub angles: DVec2,
    pub unit: f64,
    pub zoom: f64,
    pub target: DVec3,
    pub light: Option<DVec3>,
}

pub struct SpaceView {
    /// From the space's units to its pixels and a depth that grows towards the eye.
    pub to_pixels: DMat4,
    /// The pixels in one unit that faces the eye at `target`.
    pub scale: f64,
    /// Where the light of boxes comes from. By default it turns with the view, so no side is ever dark.
    box_light: DVec3,
    /// The unit vectors towards the light of other solids, towards the eye, and halfway between.
    light: DVec3,
    eye: DVec3,
    halfway: DVec3,
}

/// The conventional pitch of `projection`.
pub fn get_default_pitch(projection: &str) -> f64 {
    match projection {
        "isometric" => libm::atan(1.0 / SQRT_2),
        _ => FRAC_PI_6,
    }
}

/// The scale along the ground, that of heights, and the inverse of the eye's distance.
fn get_projection_parameters(projection: &str) -> DVec3 {
    match projection {
        "dimetric" => DVec3::new(SQRT_2, 2.0 / 3f64.sqrt(), 0.0),
        "perspective" => DVec3::new(1.0, 1.0, 1.0 / EYE_DISTANCE),
        _ => DVec3::new(1.5f64.sqrt(), 1.5f64.sqrt(), 0.0),
    }
}

impl SpaceView {
    pub fn new(view: ViewParameters) -> Self {
        let projections = view.projections.iter();
        let parameters: DVec3 =
            projections.map(|(weight, name)| get_projection_parameters(name) * *weight).sum();
        let orient = |x: f64, y: f64| {
            DVec3::new(x, y, 0.0) * (1.0 - view.right_handedness)
                + DVec3::new(y, x, 0.0) * view.right_handedness
        };
        let (sin, cos) = libm::sincos(FRAC_PI_4 + view.angles.x);
        let (right, near) = (orient(sin, -cos), orient(cos, sin));
        let (sin, cos) = libm::sincos(view.angles.y);
        let (up, eye) = (DVec3::Z * cos - near * sin, DVec3::Z * sin + near * cos);
        let scale = DVec3::new(parameters.x, parameters.x, parameters.y) * view.unit;
        let row =
            |direction: DVec3| (direction * scale).extend(-(direction * scale).dot(view.target));
        let [x, y, depth] = [right, up, eye].map(|direction| row(direction) * view.zoom);
        let rows = DMat4::from_cols(x, y, depth, DVec4::W - row(eye) * parameters.z);
        let given_light = view.light.and_then(DVec3::try_normalize);
        let light = given_light.unwrap_or((up * 0.6 - right * 0.45 + eye * 0.65).normalize());
        Self {
            to_pixels: rows.transpose(),
            scale: (scale.x * view.zoom).abs(),
            box_light: given_light.map_or(DVec3::Z * 0.3 - right * 0.13 + near * 0.01, |light| {
                light * BOX_LIGHT_STRENGTH
            }),
            light,
            eye,
            halfway: (light + eye).normalize_or_zero(),
        }
    }

    /// The premultiplied colour of a point of a mesh. Light wraps round it, so that its shape also
    /// shows on the far side, and a soft highlight shows it where `colour` is dark.
    pub fn shade_smoothly(
        &self,
        Colour([red, green, blue, alpha]): Colour,
        normal: DVec3,
    ) -> [u8; 4] {
        let normal = normal.normalize_or(self.eye);
        let diffuse = (1.0 + normal.dot(self.light)) / 2.0;
        let brightness =
            (0.42 + 0.5 * diffuse * diffuse + 0.14 * normal.dot(self.eye).max(0.0)) as f32;
        let highlight =
            0.2 * (0..5).fold(normal.dot(self.halfway).max(0.0), |power, _| power * power) as f32;
        let shade = |channel: f32| (channel * brightness).min(1.0) * (1.0 - highlight) + highlight;
        [shade(red), shade(green), shade(blue), 1.0]
            .map(|channel| (channel * alpha * 255.0 + 0.5) as u8)
    }

    /// The colour of a box's face. By default a top has the colour itself.
    pub fn shade(&self, colour: Colour, normal: DVec3) -> Colour {
        let brightness = (0.7 + self.box_light.dot(normal.normalize_or(DVec3::Z))) as f32;
        let [red, green, blue, alpha] = colour.0;
        let scale_channel = |channel: f32| (channel * brightness).min(1.0);
        Colour([scale_channel(red), scale_channel(green), scale_channel(blue), alpha])
    }
}

/// A camera's or a space's `view` in three dimensions, where it scales depth too.
pub fn compute_depth_view(view: Affine) -> DMat4 {
    extend_to_3d(view, view.determinant().abs().sqrt(), 0.0)
}

/// The eye in homogeneous coordinates of the units that `to_stage` maps from.
pub fn compute_eye(to_stage: DMat4) -> DVec4 {
    to_stage.inverse().z_axis
}

/// The direction from the point `from` to `eye`.
pub fn direction_to_eye(eye: DVec4, from: DVec3) -> DVec3 {
    eye.truncate() - from * eye.w
}

/// The matrix that transforms normals under the affine `transform`.
pub fn compute_normal_matrix(transform: DMat4) -> DMat3 {
    DMat3::from_mat4(transform).inverse().transpose()
}

/// The outward normal and the corners of each face of a box of `size` that faces `eye`. The top is last.
pub fn list_visible_faces(size: DVec3, eye: DVec4) -> impl Iterator<Item = (DVec3, [DVec3; 4])> {
    let (min_corner, size) = (size.min(DVec3::ZERO), size.abs());
    (0..6).filter_map(move |face| {
        let [out, u, v] = [0, 1, 2].map(|shift| DVec3::AXES[(face / 2 + shift) % 3]);
        let (normal, corner) =
            if face % 2 == 0 { (-out, min_corner) } else { (out, min_corner + out * size) };
        let corners = [DVec3::ZERO, u, u + v, v].map(|offset| corner + offset * size);
        (direction_to_eye(eye, corner).dot(normal) > 0.0).then_some((normal, corners))
    })
}

/// The points of an outline in the coordinates of `graphics::depth`, without what is behind the eye.
pub fn project_outline(points: &[DVec3], is_closed: bool, to_depth: DMat4) -> Vec<DVec3> {
    let projected =
        clip_at_eye(points, is_closed, to_depth).into_iter().map(|at| to_depth.project_point3(at));
    projected.filter(|point| point.is_finite()).collect()
}

/// The first `count` triangles of `mesh` that can be seen. `shade_point` takes the index of a point and
/// whether the side opposite its normal is seen.
pub fn project_triangles(
    mesh: &SolidMesh,
    to_depth: DMat4,
    count: usize,
    mut shade_point: impl FnMut(usize, bool) -> [u8; 4],
) -> Option<ProjectedMesh> {
    // Farther out, `f32` is too coarse for the rasteriser.
    let is_in_range = |point: &DVec3| point.abs().cmplt(DVec3::splat(1e7)).all();
    let points = Vec::from_iter(mesh.points.iter().map(|point| {
        let point = to_depth * point.extend(1.0);
        Some(point.truncate() / point.w)
            .filter(|at| point.w >= MIN_W && is_in_range(at))
            .map(|at| at.as_vec3())
    }));
    let (is_mirrored, mut triangles) = (to_depth.determinant() < 0.0, Vec::with_capacity(count));
    for &(indices, patch) in mesh.triangles.iter().take(count) {
        let indices = indices.map(|index| index as usize);
        let mut add = |corners: [glam::Vec3; 3]| {
            let area =
                (corners[1] - corners[0]).truncate().perp_dot((corners[2] - corners[0]).truncate());
            let is_back = (area < 0.0) != is_mirrored;
            if area != 0.0 && !(is_back && mesh.is_convex) {
                let colours = indices.map(|index| shade_point(index, is_back));
                triangles.push(Triangle {
                    corners,
                    colours,
                    patch: patch << 1 | u32::from(is_back),
                });
            }
        };
        if let [Some(a), Some(b), Some(c)] = indices.map(|index| points[index]) {
            add([a, b, c]);
        } else if let [first, rest @ ..] =
            &project_outline(&indices.map(|index| mesh.points[index]), true, to_depth)[..]
        {
            let parts = rest.windows(2).map(|side| [*first, side[0], side[1]]);
            parts
                .filter(|part| part.iter().all(is_in_range))
                .for_each(|part| add(part.map(|at| at.as_vec3())));
        }
    }
    let scale = (0..3).map(|axis| to_depth.col(axis).length()).fold(0.0, f64::max);
    ProjectedMesh::new(triangles, MIN_MESH_TOLERANCE + 1.5 * mesh.max_error * scale)
}
