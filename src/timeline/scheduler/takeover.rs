//! A viewer's events for a machine that the script controls.

use super::Scheduler;
use super::actions::{SMOOTH, TimingOverride};
use super::branches::Branches;
use crate::base::diagnostic::Result;
use crate::base::symbol::Symbol;
use crate::base::ticks::Ticks;
use crate::machine::fire::{EventEffect, EventOutcome};
use crate::timeline::Caption;
use crate::value::Value;
use crate::vm::machine::MachineId;

impl Scheduler<'_, '_> {
    /// Queues `event_indices` for `machine`. If the script controls that machine, an accepted event
    /// stops the script, and a rejected one is reported at once and changes nothing.
    pub(super) fn submit_viewer_events(
        &mut self,
        machine: MachineId,
        event_indices: Vec<usize>,
    ) -> Result<()> {
        if self.is_script_controlled(machine) {
            let index = self.ensure_runtime(machine)?;
            if !self.accepts_any(index, &event_indices)? {
                return self.process_viewer_events(index, &event_indices);
            }
            self.stop_script();
        }
        self.enqueue_viewer_events(machine, event_indices)
    }

    /// A running firing has already written its state, so this also holds for the time it ends.
    fn accepts_any(&mut self, index: usize, event_indices: &[usize]) -> Result<bool> {
        for &event_index in event_indices {
            if matches!(self.try_event(index, event_index)?, EventOutcome::Accepted(_)) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_script_controlled(&mut self, machine: MachineId) -> bool {
        let branches = &mut self.state.branches;
        let is_awaited = branches.blocked.clone().into_iter().any(|id| {
            branches.get_mut(id).goal.as_ref().is_some_and(|goal| goal.machines.contains(&machine))
        });
        let is_driven = self.cx.program.scenes[self.state.scene].driven.contains(&machine);
        let is_reaching = branches.goals().any(|goal| goal.machines.contains(&machine));
        !branches.is_empty() && (is_driven || is_reaching) && !is_awaited
    }

    fn stop_script(&mut self) {
        let now = self.state.now;
        self.state.branches = Branches::default();
        self.state.machines.iter_mut().for_each(|runtime| runtime.cancel_script_commands());
        self.record_caption(Caption::None, Default::default());
        let timeline = self.timeline();
        timeline.takeover_time = Some(now);
        timeline
            .wait_points
            .iter_mut()
            .for_each(|wait_point| wait_point.end = wait_point.end.min(now));
    }

    /// Ignores `state` if a source edit has removed the machine `name` or changed its variables.
    pub(super) fn set_machine_state(&mut self, name: Symbol, state: &[Value]) -> Result<()> {
        let machine = self.cx.program.machines.iter().find(|machine| {
            let mut pairs = machine.variables.iter().zip(state);
            machine.name == name
                && machine.variables.len() == state.len()
                && pairs.all(|(variable, value)| variable.domain.index_of(value).is_some())
        });
        let Some(machine) = machine else { return Ok(()) };
        let index = self.ensure_runtime(machine.id)?;
        let timing = self.resolve_timing(&TimingOverride::default(), Ticks::ZERO, &SMOOTH)?;
        self.record_firing(index, None, EventEffect::from_values(machine, state.to_vec()), &timing)
    }
}
