//! The passing movement of an element during `slide`, `grow(point)` or `indicate`.

use std::f64::consts::PI;

use glam::DVec2;
use kurbo::{Affine, Point};

use super::node::Node;
use super::transform::{WorldTransform, to_point};
use crate::graphics::depth::extend_to_3d;
use crate::schema::movement::{Effect, Emphasis, Pivot};

const PULSE_GROWTH: f64 = 0.2;
const WIGGLE_GROWTH: f64 = 0.1;
/// In radians.
const WIGGLE_ANGLE: f64 = 0.1;
const WIGGLE_COUNT: f64 = 3.0;

/// Acts on the stage, after the element's own transform. Layouts ignore it.
#[derive(Clone, Debug, Default)]
pub struct Displacement {
    /// In the parent's pixels.
    shift: DVec2,
    /// A pivot, and the scale about it.
    growth: Option<(Pivot, f64)>,
    pub emphasis: Option<ActiveEmphasis>,
}

#[derive(Clone, Copy, Debug)]
pub struct ActiveEmphasis {
    pub style: Emphasis,
    /// From 0 to 1.
    pub progress: f64,
    /// The centre of the element's box, in its own pixels.
    pub centre: Point,
}

impl ActiveEmphasis {
    /// Rises smoothly from 0 to 1 at half progress, and returns to 0.
    pub fn get_intensity(self) -> f64 {
        libm::sin(PI * self.progress).powi(2)
    }
}

impl Node {
    /// Applies `effect` at `amount`, from 0 (absent) to 1 (present). An ease may overshoot 1, and
    /// a size or position can follow it.
    pub fn apply_effect(&mut self, effect: Effect, amount: f64) {
        let clamped = amount.clamp(0.0, 1.0);
        match effect {
            _ if amount == 1.0 => {}
            Effect::Fade => self.reveal.fade *= clamped,
            Effect::Draw => self.reveal.draw *= clamped,
            Effect::Grow => self.reveal.grow *= amount.max(0.0),
            Effect::Write => self.reveal.write *= clamped,
            Effect::Slide(offset) => {
                self.reveal.fade *= clamped;
                self.displacement.get_or_insert_default().shift += offset * (1.0 - amount);
            }
            Effect::GrowFrom(pivot) => {
                let growth = &mut self.displacement.get_or_insert_default().growth;
                *growth = Some((pivot, amount.max(0.0) * growth.map_or(1.0, |(_, scale)| scale)));
            }
        }
    }
}

impl Displacement {
    /// Displaces `own`, the transform of an element whose parent's content has `parent`.
    pub fn apply(&self, mut own: WorldTransform, parent: &WorldTransform) -> WorldTransform {
        let mut change = Affine::IDENTITY;
        if let Some(emphasis) = self.emphasis {
            let (centre, intensity) =
                (own.pixel_transform * emphasis.centre, emphasis.get_intensity());
            let swing = libm::sin(2.0 * PI * WIGGLE_COUNT * emphasis.progress);
            change = match emphasis.style {
                Emphasis::Pulse => Affine::scale_about(1.0 + PULSE_GROWTH * intensity, centre),
                Emphasis::Wiggle => {
                    let (sin, cos) = libm::sincos(WIGGLE_ANGLE * intensity * swing);
                    let turn = Affine::new([cos, sin, -sin, cos, 0.0, 0.0]);
                    Affine::translate(centre.to_vec2())
                        * turn.then_scale(1.0 + WIGGLE_GROWTH * intensity)
                        * Affine::translate(-centre.to_vec2())
                }
                Emphasis::Flash | Emphasis::Circumscribe => Affine::IDENTITY,
            };
        }
        if let Some((pivot, scale)) = self.growth {
            let pivot = match pivot {
                Pivot::Parent(point) => parent.project_to_stage(point.extend(0.0)),
                Pivot::Stage(point) => to_point(point),
            };
            change = Affine::scale_about(scale, pivot) * change;
        }
        let linear = parent.pixel_transform.with_translation((0.0, 0.0).into());
        let change = change.then_translate((linear * to_point(self.shift)).to_vec2());
        own.pixel_transform = change * own.pixel_transform;
        if let Some(units) = &mut own.units {
            units.to_stage = extend_to_3d(change, 1.0, 0.0) * units.to_stage;
        }
        own
    }
}
