//! Fires the machines' queued and timed events, and records the outcomes.

use super::Scheduler;
use super::actions::{HALF_SECOND, SMOOTH, TimingOverride};
use super::branches::BranchId;
use super::machine_runtime::{MachineCommand, MachineRuntime, QueueEntry};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::ticks::Ticks;
use crate::machine::fire::{EventEffect, EventOutcome, fire_event};
use crate::timeline::{Firing, RejectedEvent, Timing};
use crate::vm::machine::{Machine, create_internal_event_error};

/// Long enough for a viewer to read why a key did nothing.
const REJECTION_DISPLAY_TIME: Ticks = Ticks::from_seconds(2.5);

impl Scheduler<'_, '_> {
    /// Processes the first queue entry of a machine that is not busy. Returns whether any existed.
    pub(super) fn process_queue(&mut self) -> Result<bool> {
        let mut free =
            self.state.machines.iter_mut().filter(|runtime| runtime.busy_until.is_none());
        match free.find_map(|runtime| runtime.queue.pop_front()) {
            Some((index, QueueEntry::Viewer(event_indices))) => {
                self.process_viewer_events(index, &event_indices)?
            }
            Some((index, QueueEntry::Script(id, command, timing_override, span))) => {
                let timing = self
                    .process_script_command(index, id, command, &timing_override)
                    .map_err(|error| match error.span {
                        Some(_) => error.related(span, "sent here"),
                        None => error.at(span),
                    })?;
                self.state.branches.wake(id, timing.end);
            }
            None => return Ok(false),
        }
        Ok(true)
    }

    pub(super) fn try_event(
        &mut self,
        index: usize,
        event_index: usize,
    ) -> Result<EventOutcome<EventEffect>> {
        let machine = self.machine(index);
        fire_event(
            self.cx.program,
            machine,
            event_index,
            &self.state.recorder.slots,
            self.cx.budget,
        )
    }

    pub(super) fn process_viewer_events(
        &mut self,
        index: usize,
        event_indices: &[usize],
    ) -> Result<()> {
        let (machine, now, mut first_reason) = (self.machine(index), self.state.now, None);
        for &event_index in event_indices {
            let effect = match self.try_event(index, event_index)? {
                EventOutcome::Accepted(effect) => effect,
                EventOutcome::Rejected(reason) => {
                    first_reason.get_or_insert((event_index, reason));
                    continue;
                }
            };
            let mut is_same = effect.sends.is_empty();
            for (slot, value) in &effect.writes {
                is_same &= self.state.recorder.slots[slot.index()].equals(value, self.cx.budget)?;
            }
            let mut timing = self.declared_timing(machine, event_index);
            timing.end = if is_same { now } else { timing.end };
            return self.record_firing(index, Some(event_index), effect, &timing);
        }
        if let Some((event_index, reason)) = first_reason {
            self.record_rejection(RejectedEvent {
                machine: machine.id,
                event_index,
                reason,
                start: now,
                end: now + REJECTION_DISPLAY_TIME,
            });
        }
        Ok(())
    }

    fn declared_timing(&self, machine: &Machine, event_index: usize) -> Timing {
        let (start, instance) = (self.state.now, &machine.instances[event_index]);
        Timing { start, end: start + instance.duration, ease: instance.ease.clone() }
    }

    fn process_script_command(
        &mut self,
        index: usize,
        id: BranchId,
        command: MachineCommand,
        timing_override: &TimingOverride,
    ) -> Result<Timing> {
        let machine = self.machine(index);
        let MachineCommand::Send { event_index, may_fail } = command else {
            let timing = self.resolve_timing(timing_override, HALF_SECOND, &SMOOTH)?;
            self.blend_pending(id, &timing);
            let effect = EventEffect::from_values(machine, machine.initial_state());
            return self.record_firing(index, None, effect, &timing).map(|()| timing);
        };
        if machine.event_of(event_index).is_internal {
            return Err(create_internal_event_error(machine.event_of(event_index).name));
        }
        let declared = &machine.instances[event_index];
        match self.try_event(index, event_index)? {
            EventOutcome::Accepted(effect) => {
                let timing =
                    self.resolve_timing(timing_override, declared.duration, &declared.ease)?;
                self.blend_pending(id, &timing);
                self.record_firing(index, Some(event_index), effect, &timing).map(|()| timing)
            }
            EventOutcome::Rejected(reason) if may_fail => {
                let timing =
                    self.resolve_timing(&TimingOverride::default(), Ticks::SECOND, &SMOOTH)?;
                self.blend_pending(id, &timing);
                self.record_rejection(RejectedEvent {
                    machine: machine.id,
                    event_index,
                    reason,
                    start: timing.start,
                    end: timing.end,
                });
                Ok(timing)
            }
            // Another event invalidated the plan of a `reach`, which then searches again.
            EventOutcome::Rejected(_) if self.state.branches.get_mut(id).goal.is_some() => {
                self.resolve_timing(&TimingOverride::default(), Ticks::ZERO, &SMOOTH)
            }
            EventOutcome::Rejected(reason) => {
                let reason = reason
                    .as_ref()
                    .map_or("it is not allowed in this state", |reason| reason.source(0));
                Err(Diagnostic::error(
                    DiagnosticCode::EventRejected,
                    format!("`{}` refuses `{}`: {reason}", machine.name, declared.name),
                )
                .help(
                    "send the events that allow it first, or write `try send` to show the refusal",
                ))
            }
        }
    }

    pub(super) fn fire_timer(&mut self) -> Result<()> {
        let due = |(index, runtime): (usize, &MachineRuntime)| {
            let (event_index, _) =
                runtime.timer.filter(|&(_, due)| runtime.is_idle() && due <= self.state.now)?;
            Some((index, event_index))
        };
        let Some((index, event_index)) = self.state.machines.iter().enumerate().find_map(due)
        else {
            return Ok(());
        };
        self.state.machines[index].timer = None;
        match self.try_event(index, event_index)? {
            EventOutcome::Accepted(effect) => self.record_firing(
                index,
                Some(event_index),
                effect,
                &self.declared_timing(self.machine(index), event_index),
            ),
            EventOutcome::Rejected(_) => Ok(()),
        }
    }

    pub(super) fn record_firing(
        &mut self,
        index: usize,
        event_index: Option<usize>,
        effect: EventEffect,
        timing: &Timing,
    ) -> Result<()> {
        let (machine, &Timing { start, end, .. }) = (self.machine(index), timing);
        let (from, before) =
            (self.state.recorder.slots[machine.slots()].to_vec(), self.timeline().log.end());
        for (slot, value) in effect.writes {
            if !value.shallow_equals(&self.state.recorder.slots[slot.index()]) {
                self.set_variable(slot, &[], value)?;
            }
        }
        self.commit();
        let after = self.timeline().log.end();
        self.add_step(before..after, timing);
        self.timeline().activity.add(start, end);
        self.push_firing(Firing {
            machine: machine.id,
            event_index,
            sender: None,
            from,
            start,
            end,
        })?;
        for sent in effect.sends {
            let (event_index, sender) = (Some(sent.event_index), Some(sent.sender));
            self.push_firing(Firing {
                machine: sent.receiver,
                event_index,
                sender,
                from: sent.from,
                start,
                end,
            })?;
        }
        self.state.machines[index].firing_count += 1;
        for &linked in machine.group.iter() {
            let index = self.ensure_runtime(linked)?;
            let runtime = &mut self.state.machines[index];
            runtime.busy_until = Some(end);
            for waiter in runtime.waiters.drain(..) {
                self.state.branches.wake(waiter, end);
            }
            self.set_timer(index, end)?;
        }
        Ok(())
    }

    /// Records `firing` and its sound, and stops its machine's timer.
    fn push_firing(&mut self, firing: Firing) -> Result<()> {
        let index = self.ensure_runtime(firing.machine)?;
        self.state.machines[index].timer = None;
        let instances = &self.machine(index).instances;
        if let Some((file, span)) = firing.event_index.and_then(|it| instances[it].sound.as_ref()) {
            self.record_sound_effect(file, 1.0, *span)?;
        }
        let timeline = self.timeline();
        if let Some(rejection) =
            timeline.rejections.last_mut().filter(|it| it.machine == firing.machine)
        {
            rejection.end = rejection.end.min(firing.start);
        }
        timeline.firings.push(firing.start, firing.end, firing);
        Ok(())
    }

    fn record_rejection(&mut self, rejection: RejectedEvent) {
        self.timeline().activity.add(rejection.start, rejection.end);
        self.timeline().rejections.push(rejection);
    }
}
