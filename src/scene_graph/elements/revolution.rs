//! `sphere`, `cylinder` and `cone`.

use std::f64::consts::{PI, TAU};
use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::solid::{
    estimate_pixels_per_unit, paint_mesh, require_enclosing_space, set_default_paint,
};
use crate::base::colour::Colour;
use crate::base::diagnostic::Result;
use crate::scene_graph::FrameContext;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{EffectState, Painter};
use crate::scene_graph::solid_mesh::SolidMesh;
use crate::schema::{ElementKind, properties};

pub const ELEMENTS: &[ElementKind] = &[SphereElem::KIND, CylinderElem::KIND, ConeElem::KIND];

/// In pixels: about how far a side of a circle's polygon is from the circle.
const MAX_ERROR: f64 = 0.1;
/// The lines from end to end that `stroke` paints. The sides of a circle are a multiple of this.
const MERIDIAN_COUNT: usize = 12;
const MAX_SIDES: usize = 16 * MERIDIAN_COUNT;
/// The rings of a cone's side. Its normal changes quickly near the tip, where they are densest.
const CONE_RING_COUNT: usize = 8;

element! {
    /// A shaded ball in a `space`, whose centre is at `at`.
    pub struct SphereElem: "sphere" {
        /// Its radius.
        radius: Number = 1.0, non_negative;
    }
    capabilities: { aliases: &["ball", "dot3d"] };
}

properties! {
    /// The properties of `cylinder` and `cone`.
    pub struct Axial {
        /// The centre of its base.
        from: Point = (0.0, 0.0), position;
        /// The other end of its axis: by default (0, 0, 1).
        to: Point, position;
        /// The radius of its base.
        radius: Number = 0.5, non_negative;
    }
}

element! {
    /// A shaded cylinder in a `space`.
    pub struct CylinderElem: "cylinder" {}
    include: [Axial];
}

element! {
    /// A shaded cone in a `space`, whose tip is at `to`.
    pub struct ConeElem: "cone" {}
    include: [Axial];
}

/// A point of the outline that is turned about the axis, in (radius, height).
struct ProfilePoint {
    position: DVec2,
    normal: DVec2,
    /// Whether `stroke` paints its circle.
    has_line: bool,
}

/// The smooth parts of an outline from the base upwards, each with whether it has meridians.
type Profile = Vec<(Vec<ProfilePoint>, bool)>;

/// The start of a solid's axis, the vector to its end, and its radius.
type Dimensions = (DVec3, DVec3, f64);

/// What differs between the three elements.
trait Revolution {
    fn set_defaults(node: &mut Node) {
        if !node.has(Axial::to) {
            node.set(Axial::to, DVec3::Z);
        }
    }

    fn get_dimensions(node: &Node) -> Dimensions {
        let from = node.get(Axial::from);
        (from, node.get(Axial::to).unwrap_or(DVec3::Z) - from, node.get(Axial::radius).max(0.0))
    }

    fn build_profile(radius: f64, height: f64, side_count: usize) -> Profile;
}

/// A straight part of an outline, with a point at each of `fractions`.
fn build_straight_part(
    from: DVec2,
    to: DVec2,
    fractions: impl Iterator<Item = f64>,
) -> Vec<ProfilePoint> {
    let normal = -(to - from).perp().normalize_or(DVec2::Y);
    let create_point = |fraction: f64| {
        let position = from.lerp(to, fraction);
        ProfilePoint {
            position,
            normal,
            has_line: normal.x != 0.0 && fraction.fract() == 0.0 && position.x > 0.0,
        }
    };
    fractions.map(create_point).collect()
}

impl Revolution for SphereElem {
    fn set_defaults(_: &mut Node) {}

    fn get_dimensions(node: &Node) -> Dimensions {
        (DVec3::ZERO, DVec3::Z, node.get(Self::radius).max(0.0))
    }

    fn build_profile(radius: f64, _: f64, side_count: usize) -> Profile {
        let ring_count = side_count / 2;
        let points = (0..=ring_count).map(|ring| {
            let (sin, cos) = libm::sincos(PI * ring as f64 / ring_count as f64);
            let (normal, is_pole) = (DVec2::new(sin, -cos), ring % ring_count == 0);
            let has_line = !is_pole && ring % (side_count / MERIDIAN_COUNT) == 0;
            ProfilePoint { position: normal * radius, normal, has_line }
        });
        vec![(points.collect(), true)]
    }
}

impl Revolution for CylinderElem {
    fn build_profile(radius: f64, height: f64, _: usize) -> Profile {
        let corners = [(0.0, 0.0), (radius, 0.0), (radius, height), (0.0, height)].map(DVec2::from);
        let build_part = |side: usize| {
            build_straight_part(corners[side], corners[side + 1], [0.0, 1.0].into_iter())
        };
        (0..3).map(|side| (build_part(side), side == 1)).collect()
    }
}

impl Revolution for ConeElem {
    fn build_profile(radius: f64, height: f64, _: usize) -> Profile {
        let (rim, tip) = (DVec2::new(radius, 0.0), DVec2::new(0.0, height));
        let fractions =
            (0..CONE_RING_COUNT).map(|ring| 1.0 - 1.0 / f64::from(1 << ring)).chain([1.0]);
        let base = build_straight_part(DVec2::ZERO, rim, [0.0, 1.0].into_iter());
        vec![(base, false), (build_straight_part(rim, tip, fractions), true)]
    }
}

fn build_mesh(
    (origin, axis, radius): Dimensions,
    side_count: usize,
    profile: &Profile,
) -> SolidMesh {
    let up = axis.normalize_or(DVec3::Z);
    let (first, _) = up.any_orthonormal_pair();
    let directions = Vec::from_iter((0..side_count).map(|side| {
        let (sin, cos) = libm::sincos(TAU * side as f64 / side_count as f64);
        first * cos + up.cross(first) * sin
    }));
    let max_error = 2.0 * radius * (1.0 - libm::cos(PI / side_count as f64));
    let mut mesh = SolidMesh { is_convex: true, max_error, ..SolidMesh::default() };
    for (patch, (points, has_meridians)) in (0..).zip(profile) {
        let start = mesh.points.len();
        let get_index = |ring: usize, side: usize| start + ring * side_count + side % side_count;
        for (ring, ProfilePoint { position, normal, has_line }) in points.iter().enumerate() {
            mesh.points
                .extend(directions.iter().map(|&out| origin + out * position.x + up * position.y));
            mesh.normals.extend(directions.iter().map(|&out| out * normal.x + up * normal.y));
            if *has_line {
                mesh.add_line((0..=side_count).map(|side| get_index(ring, side)));
            }
            for side in (0..side_count).filter(|_| ring > 0) {
                let corners =
                    [(ring - 1, side), (ring - 1, side + 1), (ring, side + 1), (ring, side)];
                mesh.add_quadrilateral(corners.map(|(ring, side)| get_index(ring, side)), patch);
            }
        }
        for side in (0..side_count).step_by(side_count / MERIDIAN_COUNT).filter(|_| *has_meridians)
        {
            mesh.add_line((0..points.len()).map(|ring| get_index(ring, side)));
        }
    }
    mesh
}

fn build_geometry(
    geometry: &mut GeometryContext,
    id: NodeId,
    dimensions @ (_, axis, radius): Dimensions,
    build_profile: fn(f64, f64, usize) -> Profile,
) -> Result<LocalGeometry> {
    let pixel_radius = radius * estimate_pixels_per_unit(geometry, id)?;
    let side_count = PI * (pixel_radius / (2.0 * MAX_ERROR)).sqrt();
    let multiple = (side_count / MERIDIAN_COUNT as f64).round() as usize;
    let side_count = MERIDIAN_COUNT * multiple.clamp(1, MAX_SIDES / MERIDIAN_COUNT);
    let mesh =
        build_mesh(dimensions, side_count, &build_profile(radius, axis.length(), side_count));
    geometry.budget.charge(10 * mesh.points.len())?;
    Ok(LocalGeometry::Mesh(Arc::new(mesh)))
}

macro_rules! implement_element {
    ($($solid:ty),+) => {$(
        impl Element for $solid {
            fn prepare(&self, node: &mut Node, context: FrameContext) {
                set_default_paint(node, context, Colour::TRANSPARENT);
                Self::set_defaults(node);
            }

            fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
                require_enclosing_space(&builder.partial.tree, id).map(drop)
            }

            fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
                build_geometry(geometry, id, Self::get_dimensions(&geometry.tree[id]), Self::build_profile)
            }

            fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
                paint_mesh(painter, id, effects)
            }
        }
    )+};
}

implement_element!(SphereElem, CylinderElem, ConeElem);
