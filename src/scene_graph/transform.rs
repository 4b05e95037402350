//! The transform from an element's local coordinates to the stage.

use glam::{DMat4, DVec2, DVec3};
use kurbo::{Affine, Point, Vec2};

use super::node::Node;
use super::scale::NonlinearUnits;
use crate::base::affine::AffineTransformation;
use crate::graphics::depth::extend_to_3d;
pub use crate::schema::to_size_3d;
use crate::schema::{Anchored, Common};

/// The homogeneous w below which a point is at or behind the eye of a perspective projection.
pub const MIN_W: f64 = 0.02;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WorldTransform {
    /// From local pixels to the stage. Thickness, dots and text are measured in these.
    pub pixel_transform: Affine,
    /// Inside a plot or a space, where positions and sizes are not in pixels.
    pub units: Option<UnitTransform>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct UnitTransform {
    /// From local units to the stage's x and y, and a depth, in homogeneous coordinates.
    pub to_stage: DMat4,
    /// Whether the units are those of a `space`, where pixel-sized content stays upright.
    pub is_spatial: bool,
    /// The accumulated `offset` in stage pixels, which does not affect 3D positions.
    pub screen_offset: Vec2,
    /// On a logarithmic scale, the exact mapping, which `to_stage` approximates near the origin.
    pub nonlinear: Option<NonlinearUnits>,
}

impl UnitTransform {
    pub fn without_screen_offset(&self) -> DMat4 {
        extend_to_3d(Affine::translate(-self.screen_offset), 1.0, 0.0) * self.to_stage
    }
}

pub fn to_point(vector: DVec2) -> Point {
    Point::new(vector.x, vector.y)
}

pub fn to_vector(point: Point) -> DVec2 {
    DVec2::new(point.x, point.y)
}

impl WorldTransform {
    pub const STAGE: Self = Self { pixel_transform: Affine::IDENTITY, units: None };

    /// The transform inside a plot, where `units` maps data units to the stage.
    pub fn planar(pixel_transform: Affine, units: Affine) -> Self {
        let to_stage = extend_to_3d(units, 1.0, 0.0);
        Self {
            pixel_transform,
            units: Some(UnitTransform {
                to_stage,
                is_spatial: false,
                screen_offset: Vec2::ZERO,
                nonlinear: None,
            }),
        }
    }

    /// The transform inside a plot that has a logarithmic scale.
    pub fn nonlinear(pixel_transform: Affine, exact: NonlinearUnits) -> Self {
        let units = Self::planar(pixel_transform, exact.linearise()).units;
        Self {
            pixel_transform,
            units: units.map(|it| UnitTransform { nonlinear: Some(exact), ..it }),
        }
    }

    #[inline]
    pub fn get_nonlinear_units(&self) -> Option<&NonlinearUnits> {
        self.units.as_ref()?.nonlinear.as_ref()
    }

    /// Maps a point from the stage to local units at z = 0; `None` if they are singular.
    pub fn unproject(&self, on_stage: Point) -> Option<DVec2> {
        let local = match self.get_nonlinear_units() {
            Some(units) => units.unproject(on_stage),
            None => self.matrix().inverse() * on_stage,
        };
        local.is_finite().then(|| to_vector(local))
    }

    /// Maps a point from local units to the stage.
    #[inline]
    pub fn project_to_stage(&self, local: DVec3) -> Point {
        match &self.units {
            Some(UnitTransform { nonlinear: Some(units), .. }) => units.project(local.truncate()),
            Some(units) => {
                // Clamping w sends points behind the eye outwards instead of mirroring them.
                let homogeneous = units.to_stage * local.extend(1.0);
                to_point(homogeneous.truncate().truncate() / homogeneous.w.max(MIN_W))
            }
            None => self.pixel_transform * to_point(local.truncate()),
        }
    }

    /// From local units at z = 0 to the stage. A perspective is linearised at the origin.
    pub fn matrix(&self) -> Affine {
        let Some(UnitTransform { to_stage, .. }) = self.units else { return self.pixel_transform };
        let origin = to_stage.w_axis / to_stage.w_axis.w;
        let [x, y] = [to_stage.x_axis, to_stage.y_axis]
            .map(|axis| (axis - origin * axis.w) / to_stage.w_axis.w);
        Affine::new([x.x, x.y, y.x, y.y, origin.x, origin.y])
    }

    /// From stage position and depth to local units; `None` outside a space or if singular.
    pub fn stage_to_space(&self) -> Option<DMat4> {
        let units = self.units.filter(|units| units.is_spatial)?;
        Some(units.without_screen_offset().inverse()).filter(DMat4::is_finite)
    }

    /// The position of the local origin of `other` in these units; `None` if they are singular.
    pub fn locate_origin_of(&self, other: &Self) -> Option<DVec3> {
        let on_stage = other.pixel_transform.translation().to_point();
        let Some(from_stage) = self.stage_to_space() else {
            return Some(self.unproject(on_stage)?.extend(0.0));
        };
        let units = other.units.filter(|units| units.is_spatial);
        let with_depth = units.map_or(to_vector(on_stage).extend(0.0), |units| {
            units.without_screen_offset().project_point3(DVec3::ZERO)
        });
        Some(from_stage.project_point3(with_depth))
    }

    /// This transform in pixel units, translated by `shift` pixels.
    pub fn with_pixel_units(&self, shift: Point) -> Self {
        Self {
            pixel_transform: self.pixel_transform * Affine::translate(shift.to_vec2()),
            units: None,
        }
    }

    /// The transform of the child `node`, which rotates and scales about `origin`. With
    /// `is_in_pixels`, its geometry and `origin` are in pixels regardless of `self.units`.
    pub fn child(&self, node: &Node, origin: DVec3, is_in_pixels: bool) -> Self {
        let at = node.get(Common::at) + node.layout_offset.extend(0.0);
        let (mut scale, pivot) = (effective_scale(node), origin.truncate());
        let fit_shift = (node.fit_scale != 1.0).then(|| compute_fit_shift(node, pivot));
        scale *= node.fit_scale;
        let mut own =
            AffineTransformation::new(scale.truncate(), node.get(Common::rotate), DVec2::ZERO);
        if let Some(transform) = node.get(Common::transform) {
            own = transform * own;
        }
        let mut own = own.about(pivot);
        if let Some(shift) = fit_shift {
            own = AffineTransformation::translation(shift.x, shift.y) * own;
        }
        let translation = AffineTransformation::translation(at.x, at.y);
        let apply_pose = |local: AffineTransformation, pivot| match &node.pose {
            Some(pose) => Affine::from(pose.about(local.apply(pivot)) * local),
            None => Affine::from(local),
        };
        let linear = self.pixel_transform.with_translation((0.0, 0.0).into());
        let offset =
            Affine::translate((linear * to_point(node.get(Common::offset).truncate())).to_vec2());
        let Some(units) = self.units else {
            return Self {
                pixel_transform: offset
                    * self.pixel_transform
                    * apply_pose(translation * own, pivot),
                units: None,
            };
        };

        let z_offset = at.z + node.pose.as_ref().map_or(0.0, |pose| pose.lift());
        // A pose is 2D, but a uniform scale applies to z too.
        let [a, b, c, d, ..] = apply_pose(AffineTransformation::IDENTITY, DVec2::ZERO).as_coeffs();
        let uniform_scale =
            if (a - d).abs() + (b + c).abs() < 1e-9 { libm::hypot(a, b) } else { 1.0 };
        let (plane, local) = if is_in_pixels {
            let plane = apply_pose(translation, DVec2::ZERO);
            (plane, extend_to_3d(Affine::translate(plane.translation()), 1.0, z_offset))
        } else {
            let plane = apply_pose(translation * own, pivot);
            let z_scale = scale.z * uniform_scale;
            (plane, extend_to_3d(plane, z_scale, z_offset + origin.z * (1.0 - z_scale)))
        };
        let nonlinear = units.nonlinear.map(|outer| NonlinearUnits {
            to_data: outer.to_data
                * if is_in_pixels { Affine::translate(plane.translation()) } else { plane },
            to_stage: offset * outer.to_stage,
            ..outer
        });
        let to_stage = match nonlinear {
            Some(nonlinear) => extend_to_3d(nonlinear.linearise(), 1.0, 0.0),
            None => extend_to_3d(offset, 1.0, 0.0) * units.to_stage * local,
        };
        let orientation = match units.is_spatial {
            true if is_in_pixels => linear * Affine::scale(uniform_scale),
            true => linear,
            false => linear * plane,
        };
        let units = Some(UnitTransform {
            to_stage,
            screen_offset: units.screen_offset + offset.translation(),
            nonlinear,
            ..units
        });
        let pixel_transform = orientation
            .with_translation(Self { units, ..*self }.project_to_stage(DVec3::ZERO).to_vec2());
        Self {
            pixel_transform: if is_in_pixels {
                pixel_transform * Affine::from(own)
            } else {
                pixel_transform
            },
            units,
        }
    }
}

/// The translation that keeps the `anchor` of a node at `at` while `fit` scales it about `pivot`.
fn compute_fit_shift(node: &Node, pivot: DVec2) -> DVec2 {
    let is_anchored = node.try_get(Anchored::anchor).is_some() && !node.has(Common::origin);
    if is_anchored { pivot * (node.fit_scale - 1.0) } else { DVec2::ZERO }
}

fn effective_scale(node: &Node) -> DVec3 {
    let scale = to_size_3d(node.explicit_value(Common::scale)) * node.reveal.grow;
    // The children of a collapsed element are still laid out against each other.
    if node.is_open && scale.x * scale.y == 0.0 { DVec3::ONE } else { scale }
}

/// Whether `origin` affects the transform. If not, the barycentre need not be computed.
pub fn needs_origin(node: &Node) -> bool {
    let has_linear_transform = node.properties.iter().any(|entry| {
        [Common::rotate.id(), Common::scale.id(), Common::transform.id()].contains(&entry.id)
    });
    has_linear_transform || node.fit_scale != 1.0 || node.pose.is_some() || node.reveal.grow != 1.0
}

/// The inverse, or `None` if `transform` is singular.
pub fn invert(transform: Affine) -> Option<Affine> {
    Some(transform.inverse()).filter(Affine::is_finite)
}
