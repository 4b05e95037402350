//! Keeps each scene's timeline consistent with the recorded inputs, by running the scene again.

use super::PlaybackSession;
use crate::base::ticks::Ticks;
use crate::player::Playhead;
use crate::timeline::WaitPoint;
use crate::timeline::input::RecordedInput;

impl PlaybackSession {
    /// Runs `scene` with `inputs` and returns whether that succeeded. On error nothing changes.
    pub(super) fn replay(&mut self, scene: usize, inputs: Vec<RecordedInput>) -> bool {
        if let Err(error) =
            self.presentation.replay(scene, inputs.clone(), &mut self.tree_cache.create_budget())
        {
            self.script_error = Some(error);
            return false;
        }
        self.inputs[scene] = inputs;
        self.input_revision += 1;
        self.invalidate_continuations(scene);
        // The scheduler stops at an `await`, even one that a later timer satisfies.
        if self.presentation.timelines[scene]
            .wait_points
            .iter()
            .any(|wait_point| wait_point.is_waiting() && !wait_point.is_pause)
        {
            self.simulate_until(scene, self.simulated_until[scene]);
        }
        true
    }

    /// Runs `scene` with its first `count` inputs, or with none if those cause an error.
    pub(super) fn truncate_inputs(&mut self, scene: usize, count: usize) {
        if self.replay(scene, self.inputs[scene][..count].to_vec()) {
            return;
        }
        if self.tree_cache.cancel.is_cancelled() {
            self.is_stale[scene] = true;
        } else if count > 0 {
            self.replay(scene, Vec::new());
        }
    }

    /// Runs `scene` again if it is stale or if `time` has been pruned.
    pub(super) fn ensure_timeline(&mut self, scene: usize, time: Ticks) {
        if std::mem::take(&mut self.is_stale[scene])
            || time < self.presentation.timelines[scene].retained_from
        {
            self.truncate_inputs(scene, self.inputs[scene].len());
        }
    }

    /// Drops the inputs of the scene `first` and of all later scenes.
    pub(super) fn clear_inputs_from(&mut self, first: usize) {
        for scene in first..self.inputs.len() {
            self.is_stale[scene] |= !std::mem::take(&mut self.inputs[scene]).is_empty();
            self.simulated_until[scene] = Ticks::ZERO;
        }
        self.input_revision += 1;
    }

    fn invalidate_continuations(&mut self, scene: usize) {
        for (is_stale, declared) in self.is_stale.iter_mut().zip(&self.presentation.program.scenes)
        {
            *is_stale |= declared.continues == Some(scene);
        }
    }

    pub(super) fn simulate_until(&mut self, scene: usize, time: Ticks) {
        self.ensure_timeline(scene, time);
        self.simulated_until[scene] = self.simulated_until[scene].max(time);
        if self.presentation.next_event_time(scene) > time {
            return;
        }
        let was_waiting =
            self.presentation.timelines[scene].wait_points.iter().any(WaitPoint::is_waiting);
        if let Err(error) =
            self.presentation.extend(Playhead { scene, time }, &self.tree_cache.cancel)
        {
            self.is_stale[scene] = self.tree_cache.cancel.is_cancelled();
            self.script_error = Some(error);
        }
        // A timer may have resumed the script, which invalidates the cached trees.
        if was_waiting {
            self.tree_cache.invalidate_trees();
            self.invalidate_continuations(scene);
        }
    }
}
