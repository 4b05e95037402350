//! The runtime state of a scene's machines: command queues and timers.

use std::collections::VecDeque;

use super::Scheduler;
use super::actions::TimingOverride;
use super::branches::BranchId;
use crate::base::diagnostic::Result;
use crate::base::source::Span;
use crate::base::ticks::Ticks;
use crate::machine::fire::first_timer;
use crate::vm::machine::{Machine, MachineId};

#[derive(Clone, Debug)]
pub struct MachineRuntime {
    pub id: MachineId,
    /// Each entry with the index of its runtime. Linked machines take one step at a time, so they
    /// share the queue of the first of their group, and are all busy during a step.
    pub queue: VecDeque<(usize, QueueEntry)>,
    pub busy_until: Option<Ticks>,
    /// The index and due time of the timed event that fires unless another event does.
    pub timer: Option<(usize, Ticks)>,
    pub firing_count: usize,
    /// Branches that resume when the machine's next event has finished.
    pub waiters: Vec<BranchId>,
}

#[derive(Clone, Debug)]
pub enum MachineCommand {
    Send { event_index: usize, may_fail: bool },
    Reset,
}

#[derive(Clone, Debug)]
pub enum QueueEntry {
    /// Event indices, of which the first allowed one fires.
    Viewer(Vec<usize>),
    Script(BranchId, MachineCommand, TimingOverride, Span),
}

impl MachineRuntime {
    pub fn is_idle(&self) -> bool {
        self.busy_until.is_none() && self.queue.is_empty()
    }

    /// Whether the script or the viewer is waiting for it.
    pub fn has_pending_work(&self) -> bool {
        !self.queue.is_empty() || !self.waiters.is_empty()
    }

    pub fn next_time(&self) -> Ticks {
        match (self.busy_until, self.timer) {
            (Some(end), _) => end,
            _ if !self.queue.is_empty() => Ticks::ZERO,
            (None, timer) => timer.map_or(Ticks::NEVER, |(_, due)| due),
        }
    }

    pub fn cancel_script_commands(&mut self) {
        self.queue.retain(|(_, entry)| matches!(entry, QueueEntry::Viewer(_)));
        self.waiters.clear();
    }
}

impl<'c> Scheduler<'_, 'c> {
    pub(super) fn start_machines(&mut self) -> Result<()> {
        self.cx.program.scenes[self.state.scene]
            .machines
            .iter()
            .try_for_each(|&id| self.ensure_runtime(id).map(drop))
    }

    /// Returns the index of the machine's runtime, which is created on first use.
    pub(super) fn ensure_runtime(&mut self, id: MachineId) -> Result<usize> {
        if let Some(index) = self.state.machines.iter().position(|runtime| runtime.id == id) {
            return Ok(index);
        }
        let (queue, waiters) = (VecDeque::new(), Vec::new());
        self.state.machines.push(MachineRuntime {
            id,
            queue,
            busy_until: None,
            timer: None,
            firing_count: 0,
            waiters,
        });
        self.set_timer(
            self.state.machines.len() - 1,
            self.state.now - self.inherited_idle_time(id),
        )?;
        Ok(self.state.machines.len() - 1)
    }

    /// How long a machine had been idle at the end of the scenes that this one continues.
    fn inherited_idle_time(&self, id: MachineId) -> Ticks {
        let (program, mut idle) = (self.cx.program, Ticks::ZERO);
        let earlier = program.iterate_chain(self.state.scene).skip(1);
        for scene in earlier.take_while(|&scene| program.scenes[scene].machines.contains(&id)) {
            let timeline = &self.cx.timelines[scene];
            match timeline.firings.started_by(timeline.length).rfind(|firing| firing.machine == id)
            {
                Some(last) => return idle + (timeline.length - last.end),
                None => idle += timeline.length,
            }
        }
        idle
    }

    pub(super) fn machine(&self, index: usize) -> &'c Machine {
        self.cx.program.machine(self.state.machines[index].id)
    }

    /// Starts the timer of the first timed event that is allowed, unless it is already running.
    pub(super) fn set_timer(&mut self, index: usize, idle_from: Ticks) -> Result<()> {
        let machine = self.machine(index);
        let event_index =
            first_timer(self.cx.program, machine, &self.state.recorder.slots, self.cx.budget)?;
        let timer = &mut self.state.machines[index].timer;
        if timer.map(|(running, _)| running) != event_index {
            *timer =
                event_index.and_then(|it| Some((it, idle_from + machine.instances[it].after?)));
        }
        Ok(())
    }

    pub(super) fn release_finished_machines(&mut self) {
        for runtime in &mut self.state.machines {
            runtime.busy_until.take_if(|end| *end <= self.state.now);
        }
    }

    pub(super) fn enqueue_command(
        &mut self,
        id: BranchId,
        machine: MachineId,
        command: MachineCommand,
        timing_override: TimingOverride,
        span: Span,
    ) -> Result<()> {
        self.enqueue(machine, QueueEntry::Script(id, command, timing_override, span))
    }

    pub(super) fn enqueue_viewer_events(
        &mut self,
        machine: MachineId,
        event_indices: Vec<usize>,
    ) -> Result<()> {
        self.enqueue(machine, QueueEntry::Viewer(event_indices))
    }

    fn enqueue(&mut self, machine: MachineId, entry: QueueEntry) -> Result<()> {
        let first = self.ensure_runtime(self.cx.program.machine(machine).group[0])?;
        let index = self.ensure_runtime(machine)?;
        self.state.machines[first].queue.push_back((index, entry));
        Ok(())
    }
}
