//! Records the viewer's inputs at the playhead.

use super::PlaybackSession;
use crate::base::ticks::Ticks;
use crate::player::Playhead;
use crate::player::captions::FLASH_DURATION;
use crate::timeline::input::{InputEvent, RecordedInput};
use crate::value::{Place, Value};

/// A drag is recorded at this rate, so that replaying it stays quick.
const DRAG_SAMPLE_INTERVAL: Ticks = Ticks::from_seconds(0.1);

impl PlaybackSession {
    /// Records `event` at the playhead and discards later inputs. Returns its effect's duration.
    pub(in crate::player) fn apply_input(&mut self, event: InputEvent) -> Ticks {
        self.advance(Ticks::ZERO);
        let Playhead { scene, time } = self.playhead;
        let mut inputs = self.inputs[scene][..self.input_count_until(time)].to_vec();
        let input = self.timeline().record_input(time, event.clone());
        if self.supersedes(&input, &inputs) {
            inputs.pop();
        }
        inputs.push(input);
        if !self.replay(scene, inputs) {
            return Ticks::ZERO;
        }
        if !matches!(event, InputEvent::Resume) {
            self.clear_inputs_from(scene + 1);
        }
        self.simulate_until(scene, time);
        self.update_bell();
        self.input_end_time(&event) - time
    }

    /// The input that assigns `value` to `place`, if that belongs to a variable of the scene.
    pub(in crate::player) fn create_assignment(
        &self,
        place: &Place,
        value: Value,
    ) -> Option<InputEvent> {
        let variables = &self.presentation.program.scenes[self.playhead.scene].variables;
        let variable = variables.iter().find(|declared| declared.slot == place.slot)?;
        Some(InputEvent::SetVariable(variable.name, place.path.clone(), value))
    }

    /// Whether `input` continues the previous input's drag closely enough to replace it.
    fn supersedes(&self, input: &RecordedInput, earlier: &[RecordedInput]) -> bool {
        let (timeline, now) = (self.timeline(), self.playhead.time);
        let Some(last) = earlier.last().filter(|last| last.event.sets_same_variable(&input.event))
        else {
            return false;
        };
        let last_time = timeline.resolve_input_time(last).unwrap_or_default();
        let has_released = timeline
            .wait_points
            .iter()
            .any(|wait_point| (last_time..=now).contains(&wait_point.end));
        last_time.0 / DRAG_SAMPLE_INTERVAL.0 == now.0 / DRAG_SAMPLE_INTERVAL.0
            && last.wait_point_count == input.wait_point_count
            && !has_released
            && timeline.activity.static_range_at(last_time).end > now
    }

    /// The time at which the machines that `event` targets have finished processing it.
    fn input_end_time(&self, event: &InputEvent) -> Ticks {
        let (timeline, Playhead { scene, time }) = (self.timeline(), self.playhead);
        let targets = event.find_targets(&self.presentation.program, scene);
        let is_target = |id| targets.iter().any(|(machine, _)| *machine == id);
        let mut end = time;
        while let Some(firing) =
            timeline.firings.active_at(end).find(|firing| is_target(firing.machine))
        {
            end = firing.end;
        }
        let rejection =
            timeline.rejections_until(end).last().filter(|last| is_target(last.machine));
        rejection.map_or(end, |rejection| end.max(rejection.start + FLASH_DURATION))
    }

    /// Makes the wait point at `index` block from `time` on, and discards the later inputs.
    pub(super) fn enter_wait_point(&mut self, index: usize, time: Ticks) {
        let scene = self.playhead.scene;
        let mut inputs = self.inputs[scene][..self.input_count_until(time)].to_vec();
        let first = inputs.partition_point(|input| input.wait_point_count <= index);
        if time > self.playhead.time {
            inputs.truncate(first);
        }
        if !inputs.get(first).is_some_and(|input| matches!(input.event, InputEvent::EnterWaitPoint))
        {
            inputs.insert(
                first,
                RecordedInput {
                    wait_point_count: index + 1,
                    offset: Ticks::ZERO,
                    event: InputEvent::EnterWaitPoint,
                },
            );
        }
        self.replay(scene, inputs);
    }

    /// How many of the scene's inputs are at or before `time`.
    pub(super) fn input_count_until(&self, time: Ticks) -> usize {
        let is_past = |input: &&RecordedInput| {
            self.timeline().resolve_input_time(input).is_some_and(|at| at <= time)
        };
        self.inputs[self.playhead.scene].iter().take_while(is_past).count()
    }
}
