//! A scene's initial state: new, or inherited from the scene that it continues.

use std::sync::atomic::{AtomicU64, Ordering};

use super::{Driver, Scheduler};
use crate::base::diagnostic::Result;
use crate::timeline::Timeline;
use crate::timeline::log::Log;
use crate::timeline::recorder::Recorder;
use crate::value::Value;
use crate::vm::evaluate::{Coroutine, Evaluator};
use crate::vm::host::SnapshotHost;

static NEXT_REVISION: AtomicU64 = AtomicU64::new(1);

impl Scheduler<'_, '_> {
    /// Returns whether the script, if there is one, drives the scene.
    pub(super) fn initialize(&mut self, driver: Driver, replaced: &Timeline) -> Result<bool> {
        let scene = &self.cx.program.scenes[self.state.scene];
        self.timeline().revision = NEXT_REVISION.fetch_add(1, Ordering::Relaxed);
        self.timeline().first_changes = replaced.first_changes.clone();
        let slots = self.create_initial_state()?;
        self.inherit_elements(&slots)?;
        let similar_scene = scene.continues.or(self.state.scene.checked_sub(1));
        let log = Log::new(&slots, similar_scene.map(|index| &self.cx.timelines[index].log));
        (self.timeline().log, self.state.recorder) = (log, Recorder::new(slots));
        self.start_machines()?;
        match driver {
            Driver::Events(events) => self.state.queued_events = events.into(),
            Driver::Script(inputs) => {
                self.state.inputs = inputs.into();
                if let Some(script) = scene.script {
                    self.state.branches.spawn_root(Coroutine::new(self.cx.program, script, &[])?);
                }
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn create_initial_state(&mut self) -> Result<Vec<Value>> {
        let (program, budget) = (self.cx.program, &mut *self.cx.budget);
        let scene = &program.scenes[self.state.scene];
        let mut slots = match scene.continues.map(|earlier| &self.cx.timelines[earlier]) {
            Some(earlier) => earlier.slots_at(earlier.length, program, budget)?,
            None => Vec::new(),
        };
        slots.resize(scene.slot_count, Value::None);
        program.initialize_playback_slots(scene, &mut slots);
        for machine in program.machines.iter().filter(|_| scene.continues.is_none()) {
            slots[machine.slots()].clone_from_slice(&machine.initial_state());
        }
        let inherited_count = scene.continues.map_or(0, |it| program.scenes[it].variables.len());
        for variable in (inherited_count..scene.variables.len()).map(|it| &scene.variables[it]) {
            // Each scene initializes the file's variables, so a constant is evaluated only once.
            let cached = program.constant(variable.initial).and_then(|constant| constant.get());
            slots[variable.slot.index()] = match cached {
                Some(value) => value.clone(),
                None => Evaluator::new(program, &mut SnapshotHost::new(&slots, 0.0), budget)
                    .evaluate_definition(variable.initial)?,
            };
        }
        Ok(slots)
    }

    fn inherit_elements(&mut self, slots: &[Value]) -> Result<()> {
        let Some(earlier) = self.cx.program.scenes[self.state.scene].continues else {
            return Ok(());
        };
        let host = &mut SnapshotHost::new(slots, 0.0);
        let evaluator = &mut Evaluator::new(self.cx.program, host, self.cx.budget);
        let history = self.cx.timelines[earlier].create_next_history(evaluator)?;
        self.state.element_change_count = history.first_order;
        self.timeline().history = history;
        Ok(())
    }
}
