//! Operates the picture's interactive elements without a pointer.

use kurbo::Vec2;

use super::Player;
use crate::base::diagnostic::Result;
use crate::scene_graph::accessibility::{PictureDescription, describe_picture};
use crate::scene_graph::geometry::{GeometryCache, GeometryContext};
use crate::scene_graph::hit_test::{self, HitTarget};
use crate::timeline::input::InputEvent;
use crate::value::select::get_at_path;
use crate::value::{Place, Value};
use crate::vm::machine::MachineId;

impl Player {
    /// Runs `query` on the displayed frame. That has been painted, so measuring it does not fail.
    pub(super) fn query_frame<T>(
        &mut self,
        query: impl FnOnce(&mut GeometryContext) -> Result<T>,
    ) -> Option<T> {
        self.refresh_frame();
        let geometry = &mut GeometryContext {
            frame: self.session.frame_context(),
            tree: &self.cached_frame.frame()?.scene.tree,
            cache: &mut GeometryCache::default(),
            budget: &mut self.session.tree_cache.create_budget(),
        };
        query(geometry).ok()
    }

    pub fn describe_picture(&mut self) -> PictureDescription {
        let mut description = self.query_frame(describe_picture).unwrap_or_default();
        // After an error the displayed frame is older than the variables.
        for slider in description.controls.iter_mut().filter_map(|it| it.slider.as_mut()) {
            slider.value = self.read_number(&slider.place).unwrap_or(slider.value);
        }
        description
    }

    fn read_number(&self, place: &Place) -> Option<f64> {
        let (context, budget) =
            (self.session.frame_context(), &mut self.session.tree_cache.create_budget());
        let slots = context.timeline().slots_at(context.time, context.program, budget).ok()?;
        match get_at_path(&slots[place.slot.index()], &place.path, budget).ok()? {
            Value::Number(number) => Some(number),
            _ => None,
        }
    }

    /// Clicks the element whose `Control::identity` is `identity`.
    pub fn click_control(&mut self, identity: u64) {
        if let Some(HitTarget { click: Some(event), .. }) = self.find_control(identity) {
            self.click_event(event);
        }
    }

    /// Drags that element by `offset` stage pixels.
    pub fn move_control(&mut self, identity: u64, offset: Vec2) {
        if let Some(handle) = self.find_control(identity).and_then(|target| target.handle)
            && let Some(value) = handle.value_at(handle.start + offset)
        {
            self.assign(&handle.place, value);
        }
    }

    /// Sets that slider to its step that is nearest to `value`.
    pub fn set_control(&mut self, identity: u64, value: f64) {
        if let Some(handle) = self.find_control(identity).and_then(|target| target.handle)
            && let Some(value) = handle.snap(value)
        {
            self.assign(&handle.place, value);
        }
    }

    fn find_control(&mut self, identity: u64) -> Option<HitTarget> {
        self.query_frame(|geometry| hit_test::find_target_by_identity(geometry, identity))?
    }

    fn assign(&mut self, place: &Place, value: Value) {
        if let Some(event) = self.session.create_assignment(place, value) {
            self.apply_input(event);
        }
    }

    pub(super) fn click_event(&mut self, (machine, event_index): (MachineId, usize)) {
        let machine = self.session.presentation.program.machine(machine);
        let instance_name = machine.instances[event_index].name.clone();
        self.apply_input(InputEvent::MachineEvent(machine.name, instance_name));
    }
}
