//! Returns a scene to its script after the viewer has taken over.

use super::PlaybackSession;
use crate::base::diagnostic::Result;
use crate::base::ticks::Ticks;
use crate::player::Playhead;
use crate::timeline::AwaitGoal;
use crate::timeline::input::{InputEvent, RecordedInput};
use crate::vm::evaluate::Evaluator;
use crate::vm::host::SnapshotHost;

impl PlaybackSession {
    /// The scene time at which the viewer stopped the script, unless that is after the playhead.
    pub fn takeover_time(&self) -> Option<Ticks> {
        self.timeline().takeover_time.filter(|&time| time <= self.playhead.time)
    }

    /// Discards the inputs from the takeover on and seeks to it. Returns whether there was one.
    pub(in crate::player) fn resume_script(&mut self) -> bool {
        let Some(time) = self.takeover_time() else { return false };
        self.truncate_inputs(self.playhead.scene, self.input_count_until(time - Ticks(1)));
        self.set_time(time);
        true
    }

    /// If the viewer has reached the goal of an `await` that the takeover preceded, continues the
    /// script from that `await`.
    pub(super) fn resume_at_reached_goal(&mut self) {
        let Some(takeover_time) = self.takeover_time() else { return };
        let played = &self.timeline().wait_points;
        let first = played.iter().position(|wait_point| wait_point.end >= takeover_time);
        let first = first.unwrap_or(played.len());
        let planned = &self.chapter_index.chapter(self.playhead.scene).wait_points;
        let reached = planned.iter().enumerate().skip(first).find_map(|(index, wait_point)| {
            let goal = wait_point.goal.as_ref()?;
            // A condition that fails outside its place in the script is not satisfied.
            self.has_reached(goal, takeover_time).unwrap_or(false).then(|| (index, goal.clone()))
        });
        let Some((index, goal)) = reached else { return };
        let Ok(inputs) = self.move_inputs_to_await(takeover_time, first, index, &goal) else {
            return;
        };
        let (scene, previous_inputs) = (self.playhead.scene, self.scene_inputs().to_vec());
        if !self.replay(scene, inputs) {
            return;
        }
        match self.timeline().wait_points.get(index).filter(|_| self.takeover_time().is_none()) {
            Some(wait_point) => self.set_time(wait_point.start),
            // Earlier inputs have led the script past this `await`.
            None => _ = self.replay(scene, previous_inputs),
        }
    }

    /// Whether `goal` holds with its machines at rest, and was false before one of the viewer's
    /// inputs since `takeover_time`.
    fn has_reached(&self, goal: &AwaitGoal, takeover_time: Ticks) -> Result<bool> {
        let (timeline, now) = (self.timeline(), self.playhead.time);
        let mut firings = timeline.firings.active_at(now);
        if firings.any(|firing| goal.machines.contains(&firing.machine))
            || !self.evaluate_goal(goal, now)?
        {
            return Ok(false);
        }
        let times = self.scene_inputs().iter().filter_map(|it| timeline.resolve_input_time(it));
        for time in times.filter(|time| (takeover_time..=now).contains(time)) {
            if !self.evaluate_goal(goal, (time - Ticks(1)).max(self.pruned_until()))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The earliest time whose state the timeline has. Before 0 that is the initial state.
    fn pruned_until(&self) -> Ticks {
        Some(self.timeline().retained_from).filter(|&it| it > Ticks::ZERO).unwrap_or(Ticks(-1))
    }

    /// Evaluates `goal` on the script's variables at its `await`, and on the machines and the
    /// viewer's variables at `time`.
    fn evaluate_goal(&self, goal: &AwaitGoal, time: Ticks) -> Result<bool> {
        let (program, budget) = (&*self.presentation.program, &mut self.tree_cache.create_budget());
        let (current, mut slots) =
            (self.timeline().slots_at(time, program, budget)?, goal.slots.clone());
        let is_set_by_viewer = |name| {
            let mut events = self.scene_inputs().iter().map(|input| &input.event);
            events.any(|event| matches!(event, InputEvent::SetVariable(set, ..) if *set == name))
        };
        let variables = program.scenes[self.playhead.scene].variables.iter();
        let variable_slots =
            variables.filter(|it| is_set_by_viewer(it.name)).map(|it| it.slot.index());
        for slot in
            goal.machines.iter().flat_map(|&id| program.machine(id).slots()).chain(variable_slots)
        {
            slots[slot] = current[slot].clone();
        }
        let host = &mut SnapshotHost::new(&slots, time.seconds());
        Evaluator::new(program, host, budget).call(&goal.condition, &[])?.as_bool()
    }

    /// The inputs with which the script runs as in a movie from the wait point `first` to the
    /// `await` at `index`, and there receives the viewer's variables and machine states.
    fn move_inputs_to_await(
        &self,
        takeover_time: Ticks,
        first: usize,
        index: usize,
        goal: &AwaitGoal,
    ) -> Result<Vec<RecordedInput>> {
        let (program, Playhead { scene, time }) = (&*self.presentation.program, self.playhead);
        let inputs = &self.scene_inputs()[..self.input_count_until(time)];
        let kept_count = inputs[..self.input_count_until(takeover_time - Ticks(1))]
            .partition_point(|input| input.wait_point_count <= first);
        let (kept, moved) = inputs.split_at(kept_count);
        let mut machines = goal.machines.clone();
        let mut events = vec![InputEvent::EnterWaitPoint];
        for RecordedInput { event, .. } in moved {
            machines.extend(event.find_targets(program, scene).into_iter().map(|(id, _)| id));
            events.extend(matches!(event, InputEvent::SetVariable(..)).then(|| event.clone()));
        }
        let slots =
            self.timeline().slots_at(time, program, &mut self.tree_cache.create_budget())?;
        let changed =
            program.add_linked_machines(&machines).into_iter().map(|id| program.machine(id));
        events.extend(changed.map(|machine| {
            InputEvent::SetMachineState(machine.name, slots[machine.slots()].to_vec())
        }));
        let at_await =
            |event| RecordedInput { wait_point_count: index + 1, offset: Ticks::ZERO, event };
        Ok(kept.iter().cloned().chain(events.into_iter().map(at_await)).collect())
    }
}
