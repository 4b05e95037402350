//! Interaction between script and viewer: `pause`, `await`, `reach` and viewer input.

use std::collections::VecDeque;
use std::sync::Arc;

use super::Scheduler;
use super::actions::TimingOverride;
use super::branches::BranchId;
use super::machine_runtime::MachineCommand;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::ticks::Ticks;
use crate::machine::search::{Goal, find_shortest_path};
use crate::timeline::input::{InputEvent, RecordedInput};
use crate::timeline::{AwaitGoal, WaitPoint};
use crate::value::{Value, select};
use crate::vm::bytecode::Slot;
use crate::vm::evaluate::Coroutine;
use crate::vm::machine::MachineId;

/// The condition of a `reach` or an `await`, and the planned events that satisfy it.
#[derive(Clone, Debug)]
pub struct PendingGoal {
    condition: Value,
    pub(super) machines: Vec<MachineId>,
    plan: VecDeque<(MachineId, usize)>,
    /// The machines' total firing count if no other event has invalidated `plan`.
    expected_firing_count: Option<usize>,
    timing_override: TimingOverride,
    /// Scales each event's duration so that their sum equals the statement's `over`.
    time_scale: Option<f64>,
}

impl Scheduler<'_, '_> {
    fn create_goal(&self, condition: Value, timing_override: TimingOverride) -> PendingGoal {
        let Value::Function(closure) = &condition else {
            unreachable!("a condition is a function")
        };
        let mut machines = self.cx.program.find_machines_used_by(closure.code);
        for captured in closure.captures.iter() {
            if let Value::Machine(id) = captured
                && !machines.contains(id)
            {
                machines.push(*id);
            }
        }
        PendingGoal {
            condition,
            machines: self.cx.program.add_linked_machines(&machines),
            plan: VecDeque::new(),
            expected_firing_count: None,
            timing_override,
            time_scale: None,
        }
    }

    fn find_plan(
        &mut self,
        PendingGoal { condition, machines, .. }: &PendingGoal,
    ) -> Result<Vec<(MachineId, usize)>> {
        let (slots, time) = (self.current_slots()?.to_vec(), self.state.now.seconds());
        find_shortest_path(
            self.cx.program,
            &Goal { condition, machines, slots: &slots, time },
            self.cx.budget,
        )
        .map_err(|error| match machines.is_empty() && error.span.is_none() {
            true => Diagnostic::error(
                DiagnosticCode::UnreachableGoal,
                "this condition is false, and mentions no machine that could change that",
            )
            .help("write a condition on a machine, as in `door.leaf == ajar`"),
            false => error,
        })
    }

    pub(super) fn run_plan(&mut self, coroutine: &mut Coroutine) -> Result<()> {
        let plan = self.find_plan(&self.create_goal(coroutine.pop(), TimingOverride::default()))?;
        let event =
            |(machine, event_index)| self.cx.program.machine(machine).instance_value(event_index);
        coroutine.push(Value::list(plan.into_iter().map(event).collect()));
        Ok(())
    }

    pub(super) fn run_reach(
        &mut self,
        id: BranchId,
        condition: Value,
        timing_override: TimingOverride,
    ) -> Result<bool> {
        self.state.branches.get_mut(id).goal = Some(self.create_goal(condition, timing_override));
        self.advance_goal(id)
    }

    /// Sends the next planned event of a branch's goal. Returns whether there was one.
    pub(super) fn advance_goal(&mut self, id: BranchId) -> Result<bool> {
        let Some(mut goal) = self.state.branches.get_mut(id).goal.take() else { return Ok(false) };
        let involved =
            self.state.machines.iter().filter(|runtime| goal.machines.contains(&runtime.id));
        let firing_count = involved.map(|runtime| runtime.firing_count).sum();
        if goal.expected_firing_count != Some(firing_count) {
            goal.plan = self.find_plan(&goal)?.into();
        }
        let instance_of = |&(machine, event_index): &(MachineId, usize)| {
            &self.cx.program.machine(machine).instances[event_index]
        };
        let declared_time: f64 = goal
            .plan
            .iter()
            .map(instance_of)
            .map(|event_index| event_index.duration.seconds())
            .sum();
        goal.time_scale = goal.time_scale.or(goal
            .timing_override
            .duration
            .map(|total| total.seconds() / declared_time.max(1e-9)));
        let Some(next @ (machine, event_index)) = goal.plan.pop_front() else { return Ok(false) };
        let declared = instance_of(&next);
        goal.expected_firing_count = Some(firing_count + 1);
        if declared.after.is_some() {
            // The timer of a linked machine may fire first, which invalidates the plan.
            goal.expected_firing_count.take_if(|_| self.cx.program.machine(machine).is_linked());
            self.checked_end_time(Ticks::ZERO)?;
            let index = self.ensure_runtime(machine)?;
            self.state.machines[index].waiters.push(id);
        } else {
            let duration = goal
                .time_scale
                .map(|time_scale| Ticks::from_seconds(declared.duration.seconds() * time_scale));
            let timing_override =
                TimingOverride { duration, ease: goal.timing_override.ease.clone() };
            let Value::Function(closure) = &goal.condition else {
                unreachable!("a condition is a function")
            };
            let span = self.cx.program.chunk(closure.code).span;
            self.enqueue_command(
                id,
                machine,
                MachineCommand::Send { event_index, may_fail: false },
                timing_override,
                span,
            )?;
        }
        self.state.branches.get_mut(id).goal = Some(goal);
        Ok(true)
    }

    /// Starts a wait point, and returns whether it blocks until the viewer acts.
    fn begin_wait_point(&mut self, id: BranchId, goal: Option<Arc<AwaitGoal>>) -> bool {
        let (start, index) = (self.state.now, self.timeline().wait_points.len());
        let is_interactive = is_wait_point_entered(&self.state.inputs, index);
        self.timeline().wait_points.push(WaitPoint {
            is_pause: goal.is_none(),
            goal,
            is_interactive,
            start,
            end: Ticks::NEVER,
        });
        self.state.branches.get_mut(id).wait_point = Some(index);
        if is_interactive {
            self.state.branches.blocked.push(id);
        }
        is_interactive
    }

    pub(super) fn run_pause(
        &mut self,
        id: BranchId,
        timing_override: &TimingOverride,
    ) -> Result<bool> {
        self.state.branches.discard_pending(id);
        if !self.begin_wait_point(id, None) {
            let end = self.checked_end_time(timing_override.duration.unwrap_or(Ticks::SECOND))?;
            self.state.branches.wake(id, end);
        }
        Ok(true)
    }

    pub(super) fn run_await(
        &mut self,
        id: BranchId,
        condition: Value,
        timing_override: TimingOverride,
    ) -> Result<bool> {
        let goal = self.create_goal(condition, timing_override);
        let has_machines = !goal.machines.is_empty();
        let slots = self.current_slots()?.to_vec();
        self.cx.budget.charge(slots.len())?;
        let recorded =
            AwaitGoal { condition: goal.condition.clone(), machines: goal.machines.clone(), slots };
        let is_interactive = self.begin_wait_point(id, Some(Arc::new(recorded)));
        let is_true = self.evaluate_condition(&goal.condition)?;
        if is_interactive || has_machines {
            self.state.branches.get_mut(id).goal = Some(goal);
        }
        if is_interactive {
            self.wake_awaiting()?;
        } else {
            // A movie has no slider input, so an `await` on a slider ends like a `pause`.
            let end = self.checked_end_time(if has_machines || is_true {
                Ticks::ZERO
            } else {
                Ticks::SECOND
            })?;
            self.state.branches.wake(id, end);
        }
        Ok(true)
    }

    fn evaluate_condition(&mut self, condition: &Value) -> Result<bool> {
        self.evaluate(|evaluator| evaluator.call(condition, &[])?.as_bool())
    }

    /// Resumes each `await` whose condition is true and whose machines are not busy.
    pub(super) fn wake_awaiting(&mut self) -> Result<()> {
        for id in self.state.branches.blocked.clone() {
            let Some(PendingGoal { condition, machines, .. }) =
                &self.state.branches.get_mut(id).goal
            else {
                continue;
            };
            let is_busy = self
                .state
                .machines
                .iter()
                .any(|m| m.busy_until.is_some() && machines.contains(&m.id));
            let condition = condition.clone();
            if !is_busy && self.evaluate_condition(&condition)? {
                self.state.branches.get_mut(id).goal = None;
                self.unblock(id);
            }
        }
        Ok(())
    }

    fn unblock(&mut self, id: BranchId) {
        self.state.branches.blocked.retain(|&blocked| blocked != id);
        self.state.branches.wake(id, self.state.now);
    }

    /// False if a source edit has removed the part of `slot` at `path`, or changed its type.
    pub(super) fn accepts_input(&mut self, slot: Slot, path: &[Value], value: &Value) -> bool {
        select::get_at_path(&self.state.recorder.slots[slot.index()], path, self.cx.budget)
            .is_ok_and(|old| old.type_name() == value.type_name())
    }

    pub(super) fn handle_input(&mut self, event: &InputEvent) -> Result<()> {
        let scene = &self.cx.program.scenes[self.state.scene];
        match event {
            InputEvent::EnterWaitPoint => {}
            InputEvent::Resume => {
                for id in self.state.branches.blocked.clone() {
                    if self.state.branches.get_mut(id).goal.is_none() {
                        self.unblock(id);
                    }
                }
            }
            InputEvent::SetVariable(name, path, value) => {
                if let Some(slot) = scene.find_variable(*name)
                    && self.accepts_input(slot, path, value)
                {
                    self.set_variable(slot, path, value.clone())?;
                    self.commit();
                }
            }
            InputEvent::Key(_) | InputEvent::MachineEvent(..) => {
                for (machine, event_indices) in
                    event.find_targets(self.cx.program, self.state.scene)
                {
                    self.submit_viewer_events(machine, event_indices)?;
                }
            }
            InputEvent::SetMachineState(name, state) => self.set_machine_state(*name, state)?,
        }
        self.wake_awaiting()
    }
}

/// Whether `inputs` make the wait point at `index` block until the viewer acts.
pub(super) fn is_wait_point_entered<'a>(
    inputs: impl IntoIterator<Item = &'a RecordedInput>,
    index: usize,
) -> bool {
    inputs.into_iter().take_while(|input| input.wait_point_count <= index + 1).any(|input| {
        input.wait_point_count == index + 1 && matches!(input.event, InputEvent::EnterWaitPoint)
    })
}
