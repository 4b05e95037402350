//! Turning a `space { orbit: true }` by dragging. This is the viewer's own view and no recorded input,
//! so it adds to what the script does, and stays through a seek or a reload.

use std::f64::consts::FRAC_PI_2;

use glam::DVec2;
use kurbo::{Point, Vec2};

use super::Player;
use super::frames::CachedFrame;
use crate::scene_graph::hit_test::find_orbit_target;

/// In radians: the turn for a drag across the stage's height.
const TURN_PER_STAGE_HEIGHT: f64 = 4.0;
/// As a fraction of the stage's height: a press that moves less than this is a click.
const CLICK_TOLERANCE: f64 = 0.005;

#[derive(Clone, Copy)]
pub(super) struct OrbitDrag {
    /// The identity of the space.
    identity: u64,
    /// At the press: the pointer's position, the viewer's turn so far, and the space's pitch.
    start: Point,
    start_offset: DVec2,
    start_pitch: f64,
    pub has_moved: bool,
}

impl Player {
    /// Whether a drag on the stage turns a space.
    pub fn can_orbit(&mut self) -> bool {
        self.find_orbit_drag(Point::ZERO).is_some()
    }

    /// Turns the space nearest to the stage's centre, as a drag by `offset` does.
    pub fn turn_view(&mut self, offset: Vec2) {
        if let Some(drag) = self.find_orbit_drag(Point::ZERO) {
            self.apply_orbit_drag(&mut OrbitDrag { has_moved: true, ..drag }, offset.to_point());
        }
    }

    /// The drag that a press at `position` would start.
    pub(super) fn find_orbit_drag(&mut self, position: Point) -> Option<OrbitDrag> {
        let (identity, angles) =
            self.query_frame(|geometry| find_orbit_target(geometry, position))??;
        let orbit = self.session.presentation.orbits.iter().find(|orbit| orbit.0 == identity);
        let start_offset = orbit.map_or(DVec2::ZERO, |orbit| orbit.1);
        Some(OrbitDrag {
            identity,
            start: position,
            start_offset,
            start_pitch: angles.y,
            has_moved: false,
        })
    }

    /// Turns the space so that its near side follows the pointer, but not past its poles.
    pub(super) fn apply_orbit_drag(&mut self, drag: &mut OrbitDrag, position: Point) {
        let moved = (position - drag.start) / self.list.size.height;
        drag.has_moved |= moved.length() > CLICK_TOLERANCE;
        if !drag.has_moved || !moved.is_finite() {
            return;
        }
        let limit = drag.start_pitch.abs().max(FRAC_PI_2);
        let pitch = (drag.start_pitch - moved.y * TURN_PER_STAGE_HEIGHT).clamp(-limit, limit);
        let offset = drag.start_offset
            + DVec2::new(moved.x * TURN_PER_STAGE_HEIGHT, pitch - drag.start_pitch);
        let orbits = &mut self.session.presentation.orbits;
        orbits.retain(|orbit| orbit.0 != drag.identity);
        orbits.push((drag.identity, offset));
        self.session.tree_cache.invalidate_trees();
        self.cached_frame = CachedFrame::Empty;
    }
}
