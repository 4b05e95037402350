//! The depth and the colour of what covers a point, and the order of two such fragments.

use glam::{DVec3, Vec2, Vec3, Vec4};

use crate::graphics::depth::Triangle;

/// In pixels: the distance below which rounding errors hide which of two points is nearer.
const EPSILON: f32 = 0.01;
/// The slope up to which a line or a billboard is compared with the plane of an area.
const MAX_SLOPE: f32 = 8.0;

#[derive(Clone, Copy, PartialEq)]
pub enum SourceKind {
    Area,
    Segment,
    Billboard,
}

/// A triangle, a face, a segment or a billboard, in device pixels.
#[derive(Clone, Copy)]
pub struct Source {
    pub kind: SourceKind,
    /// Its rank in the source, which decides between equal depths.
    pub order: u32,
    /// A point of an area, the start of a segment, or an anchor.
    pub origin: Vec3,
    /// For an area, the change of depth along x and y, and the depth that one pixel along its normal
    /// spans. For a segment, the vector to its end.
    pub gradient: Vec3,
    /// For an area, the tolerance of its mesh, or 0. Otherwise the depth at which it meets a line.
    pub tolerance: f32,
    /// Half the width of a segment's stroke, or the size of a billboard.
    pub radius: f32,
    depth_bias: f32,
    /// A triangle's colour at `origin`, and its change along x and y.
    pub colours: [Vec4; 3],
    /// Equal for neighbouring triangles between which no edge is visible.
    pub patch_hash: u32,
}

impl Source {
    pub const BACKGROUND: Self = Self {
        kind: SourceKind::Area,
        order: 0,
        origin: Vec3::new(0.0, 0.0, -1e30),
        gradient: Vec3::Z,
        tolerance: 0.0,
        radius: 0.0,
        depth_bias: 0.0,
        colours: [Vec4::ZERO; 3],
        patch_hash: 0,
    };

    pub fn for_plane(origin: DVec3, normal: DVec3, order: u32) -> Self {
        let gradient = (-normal.truncate() / normal.z).extend(normal.length() / normal.z.abs());
        let gradient = Some(gradient.as_vec3()).filter(|it| it.is_finite()).unwrap_or(Vec3::Z);
        Self { origin: origin.as_vec3(), gradient, order, ..Self::BACKGROUND }
    }

    pub fn for_segment([from, to]: [DVec3; 2], radius: f32, tolerance: f32, order: u32) -> Self {
        let (kind, origin, gradient) = (SourceKind::Segment, from.as_vec3(), (to - from).as_vec3());
        Self { kind, origin, gradient, radius, tolerance, order, ..Self::BACKGROUND }
    }

    pub fn for_billboard(
        anchor: DVec3,
        depth_bias: f32,
        size: f32,
        tolerance: f32,
        order: u32,
    ) -> Self {
        let (kind, origin, radius) = (SourceKind::Billboard, anchor.as_vec3(), size / 2.0);
        Self { kind, origin, depth_bias, radius, tolerance, order, ..Self::BACKGROUND }
    }

    /// `None` if the triangle has no area.
    #[inline(always)]
    pub fn for_triangle(triangle: &Triangle, tolerance: f32, order: u32) -> Option<Self> {
        let [origin, second, third] = triangle.corners;
        let (u, v) = (second - origin, third - origin);
        let determinant = u.x * v.y - u.y * v.x;
        if determinant.abs() < 1e-9 {
            return None;
        }
        // The change of the weights of `second` and `third` along x, and along y.
        let inverse = determinant.recip();
        let (along_x, along_y) = (Vec2::new(v.y, -u.y) * inverse, Vec2::new(-v.x, u.x) * inverse);
        let slope = Vec2::new(along_x.dot(Vec2::new(u.z, v.z)), along_y.dot(Vec2::new(u.z, v.z)));
        let unpack = |colour| unpack_colour(u32::from_le_bytes(colour));
        let colour = unpack(triangle.colours[0]);
        let (du, dv) = (unpack(triangle.colours[1]) - colour, unpack(triangle.colours[2]) - colour);
        let patch_hash = (triangle.patch.wrapping_mul(0x9e37_79b1)
            ^ order.wrapping_mul(0x85eb_ca6b))
        .wrapping_add(0x27d4_eb2f)
        .rotate_left(15)
        .wrapping_mul(0xc2b2_ae35);
        Some(Self {
            origin,
            gradient: slope.extend((1.0 + slope.length_squared()).sqrt()),
            colours: [colour, du * along_x.x + dv * along_x.y, du * along_y.x + dv * along_y.y],
            patch_hash,
            tolerance,
            order,
            ..Self::BACKGROUND
        })
    }

    /// The depth of an area's plane.
    #[inline(always)]
    pub fn depth_at(&self, point: Vec2) -> f32 {
        self.origin.z + self.gradient.truncate().dot(point - self.origin.truncate())
    }

    /// The difference of depth up to which another area coincides with this one.
    #[inline(always)]
    pub fn depth_epsilon(&self) -> f32 {
        2.0 * EPSILON * if self.gradient.z < 20.0 { self.gradient.z } else { 20.0 }
    }

    /// A triangle's colour, premultiplied, from 0 to 255.
    #[inline(always)]
    pub fn colour_at(&self, point: Vec2) -> Vec4 {
        let offset = point - self.origin.truncate();
        self.colours[0] + self.colours[1] * offset.x + self.colours[2] * offset.y
    }

    /// The point that gives `point` its depth: on the plane, on the centre line, or the anchor.
    #[inline(always)]
    pub fn locate(&self, point: Vec2) -> Vec3 {
        match self.kind {
            SourceKind::Area => point.extend(self.depth_at(point)),
            SourceKind::Billboard => self.origin,
            SourceKind::Segment => {
                let along = self.gradient.truncate();
                let fraction = match along.length_squared() {
                    0.0 => f32::from(self.gradient.z > 0.0),
                    length => (point - self.origin.truncate()).dot(along) / length,
                };
                self.origin + self.gradient * fraction.clamp(0.0, 1.0)
            }
        }
    }
}

/// One source at one point.
#[derive(Clone, Copy)]
pub struct Fragment {
    pub source_index: u32,
    /// The result of [`Source::locate`].
    pub position: Vec3,
    pub colour: Vec4,
}

/// Whether `a` is painted over `b`, and whether that may change within the pixel.
#[inline(always)]
pub fn compare_fragments((a, at_a): (&Source, Vec3), (b, at_b): (&Source, Vec3)) -> (bool, bool) {
    let difference = at_a.z - at_b.z;
    // How much nearer `a` is, the difference that counts as equal, and its change over half a pixel.
    let (lead, epsilon, variation) = match (a.kind, b.kind) {
        (SourceKind::Area, SourceKind::Area) => {
            let slope = (a.gradient - b.gradient).truncate().abs();
            (difference, a.depth_epsilon().min(b.depth_epsilon()), slope.element_sum() / 2.0)
        }
        (_, SourceKind::Area) => compare_with_area(a, at_a, b, difference),
        (SourceKind::Area, _) => {
            let (lead, epsilon, variation) = compare_with_area(b, at_b, a, -difference);
            (-lead, epsilon, variation)
        }
        (SourceKind::Billboard, SourceKind::Billboard) => (difference, EPSILON, 0.0),
        _ => (difference, a.tolerance + b.tolerance, 0.0),
    };
    let is_over =
        if lead.abs() <= epsilon && a.order != b.order { a.order > b.order } else { lead > 0.0 };
    (is_over, lead.abs() < variation && variation > epsilon)
}

/// Compares the centre line or the anchor with the area's plane, so that the whole width of a stroke
/// or a billboard is on one side.
#[inline(always)]
fn compare_with_area(
    source: &Source,
    position: Vec3,
    area: &Source,
    difference: f32,
) -> (f32, f32, f32) {
    let is_billboard = source.kind == SourceKind::Billboard;
    if is_billboard && area.tolerance > 0.0 {
        let variation = area.gradient.truncate().abs().element_sum() / 2.0;
        return (difference + source.depth_bias, 0.0, variation);
    }
    if difference.abs() > MAX_SLOPE * (source.radius + 1.0 + area.tolerance) {
        return (difference, 0.0, 0.0);
    }
    let distance = (position.z - area.depth_at(position.truncate())) / area.gradient.z;
    if is_billboard {
        return (distance + EPSILON, 0.0, 0.0);
    }
    let along = source.gradient.truncate();
    let slope = (source.gradient.z - area.gradient.truncate().dot(along)) / along.length();
    (distance + area.tolerance, EPSILON, 0.7 * slope.abs() / area.gradient.z)
}

/// Rounds a premultiplied colour, with red in the low byte.
#[inline(always)]
pub fn pack_colour(colour: Vec4) -> u32 {
    let clamped = colour.min(Vec4::splat(colour.w)).min(Vec4::splat(255.0)).max(Vec4::ZERO);
    // Adding 2²³ leaves the rounded number in the low bits.
    let [r, g, b, a] = (clamped + 8_388_608.0).to_array();
    u32::from_le_bytes([r.to_bits() as u8, g.to_bits() as u8, b.to_bits() as u8, a.to_bits() as u8])
}

#[inline(always)]
pub fn unpack_colour(colour: u32) -> Vec4 {
    let [r, g, b, a] = colour.to_le_bytes();
    Vec4::new(r.into(), g.into(), b.into(), a.into())
}

#[inline(always)]
pub fn composite_over(top: Vec4, bottom: Vec4) -> Vec4 {
    top + bottom * (1.0 - top.w * (1.0 / 255.0))
}
