//! Continuing from a checkpoint, with the inputs that its run did not have.

use std::mem;
use std::sync::Arc;

use super::Scheduler;
use super::checkpoints::Checkpoint;
use super::signature::RunSignature;
use super::wait_points::is_wait_point_entered;
use crate::base::budget::Budget;
use crate::base::ticks::Ticks;
use crate::timeline::input::{InputEvent, RecordedInput};
use crate::timeline::log::LogIndex;
use crate::value::edit::{self, Edit};
use crate::value::{Place, Value};
use crate::vm::bytecode::Slot;

/// How a checkpoint becomes the state that a run with other inputs would have at its time.
pub(super) struct RestorePlan {
    /// The number of inputs that precede the checkpoint.
    input_count: usize,
    /// Those of them that only assign to a variable that the script cannot reach, in time order.
    insertions: Vec<(Ticks, Place, Value)>,
}

impl Scheduler<'_, '_> {
    /// The variable that `input` assigns to, if the script cannot reach it.
    pub(super) fn find_unreachable_target(
        &self,
        input: &RecordedInput,
        signature: &RunSignature,
    ) -> Option<Slot> {
        let InputEvent::SetVariable(name, ..) = input.event else { return None };
        let slot = self.cx.program.scenes[self.state.scene].find_variable(name)?;
        (!signature.variables.contains(&slot)).then_some(slot)
    }

    /// `None` if a run with `inputs`, whose hashes are `input_hashes`, differs from `checkpoint`.
    pub(super) fn plan_restore(
        &self,
        checkpoint: &Checkpoint,
        inputs: &[RecordedInput],
        input_hashes: &[u128],
    ) -> Option<RestorePlan> {
        let Checkpoint { state, timeline, signature, .. } = checkpoint;
        let first_changes = &self.cx.timelines[self.state.scene].first_changes;
        let is_first_run = timeline.first_changes.is_empty()
            && checkpoint.input_hashes.is_empty()
            && !state.has_read_picture;
        let has_same_waits = timeline.wait_points.iter().enumerate().all(|(index, wait_point)| {
            wait_point.is_interactive == is_wait_point_entered(inputs, index)
        });
        (has_same_waits && (is_first_run || timeline.first_changes == *first_changes))
            .then_some(())?;

        // An input follows the script's events of its tick, but may precede a machine's.
        let has_machines = !state.machines.is_empty();
        let mut processed = checkpoint.input_hashes.as_slice();
        let mut plan = RestorePlan { input_count: 0, insertions: Vec::new() };
        let mut previous_time = Ticks::ZERO;
        for (input, hash) in inputs.iter().zip(input_hashes) {
            let time =
                timeline.resolve_input_time(input).unwrap_or(Ticks::NEVER).max(previous_time);
            let target = self.find_unreachable_target(input, signature);
            if processed.first() == Some(hash) {
                let is_reordered = |(inserted_time, place, _): &(Ticks, Place, Value)| {
                    *inserted_time == time || Some(place.slot) == target
                };
                (!plan.insertions.iter().any(is_reordered)).then_some(())?;
                processed = &processed[1..];
            } else if time > state.now || time == state.now && !has_machines {
                break;
            } else {
                let InputEvent::SetVariable(_, path, value) = &input.event else { return None };
                // An `await` tests its condition again at each input.
                let is_awaiting = (timeline.wait_points.iter())
                    .any(|it| !it.is_pause && (it.start..=it.end).contains(&time));
                let is_simultaneous = time == state.now
                    || timeline.log.index_at(time) != timeline.log.index_at(time - Ticks(1));
                if state.has_read_picture || is_awaiting || has_machines && is_simultaneous {
                    return None;
                }
                plan.insertions.push((
                    time,
                    Place { slot: target?, path: path.clone() },
                    value.clone(),
                ));
            }
            (plan.input_count, previous_time) = (plan.input_count + 1, time);
        }
        processed.is_empty().then_some(plan)
    }

    /// Replaces the initialized run, which has `signature` and `initial_slots`.
    pub(super) fn restore(
        &mut self,
        checkpoint: &Checkpoint,
        plan: RestorePlan,
        signature: &Arc<RunSignature>,
        initial_slots: &[Value],
    ) {
        let mut initial_state = mem::replace(self.state, checkpoint.state.clone());
        self.state.scene = initial_state.scene;
        self.state.inputs = initial_state.inputs.split_off(plan.input_count);
        self.cx.budget.set_progress(checkpoint.progress);
        let timeline = &mut self.cx.timelines[self.state.scene];
        let initial_timeline = mem::replace(timeline, checkpoint.timeline.clone());
        timeline.revision = initial_timeline.revision;
        if !Arc::ptr_eq(signature, &checkpoint.signature) {
            let run = (&mut *self.state, &mut *timeline);
            signature.relocate_run(&checkpoint.signature, run, initial_slots, self.cx.program);
        }
        timeline.first_changes = initial_timeline.first_changes;
        timeline.history.inherited = initial_timeline.history.inherited;
        for (time, place, value) in plan.insertions {
            self.insert_assignment(time, &place, value);
        }
    }

    /// Assigns `value` at a past `time`, after which the log has no write to that variable.
    fn insert_assignment(&mut self, time: Ticks, place: &Place, value: Value) {
        if !self.accepts_input(place.slot, &place.path, &value) {
            return;
        }
        let assign = |slots: &mut [Value]| {
            let (variable, edit) = (&mut slots[place.slot.index()], Edit::Set(value.clone()));
            // `accepts_input` has found the part, and only a text's cannot be assigned to.
            _ = edit::apply(variable, &place.path, edit, &mut Budget::default());
        };
        assign(&mut self.state.recorder.slots);
        let timeline = &mut self.cx.timelines[self.state.scene];
        let index = timeline.log.insert_assignment(time, place, value.clone(), assign);
        let later_waits = timeline.wait_points.iter_mut().filter(|it| it.start > time);
        for goal in later_waits.filter_map(|wait_point| wait_point.goal.as_mut()) {
            assign(&mut Arc::make_mut(goal).slots);
        }
        timeline.activity.insert_instant(time);
        let shift_range = |start: &mut LogIndex, end: &mut LogIndex| {
            *start += usize::from(*start >= index);
            *end += usize::from(*end > index);
        };
        timeline.steps.values_mut().for_each(|step| shift_range(&mut step.before, &mut step.after));
        for range in self.state.branches.iterate_pending_ranges_mut() {
            shift_range(&mut range.start, &mut range.end);
        }
        for tween in timeline.tweens.values_mut() {
            let range = &mut tween.log_range;
            range.start += usize::from(tween.timing.start > time);
            range.end = range.end.saturating_add(usize::from(range.end > index));
        }
    }
}
