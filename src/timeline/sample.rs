//! The states that a frame interpolates: the current one and the endpoints of each active step.

use super::log::LogIndex;
use super::route::bend_value;
use super::{Timeline, Timing, Tween};
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::ticks::Ticks;
use crate::value::edit::{self, Edit};
use crate::value::{Value, interpolate};
use crate::vm::Program;
use crate::vm::evaluate::Evaluator;
use crate::vm::host::SnapshotHost;

pub struct TimelineSample<'a> {
    /// In log order; the current state is last.
    pub states: Vec<StateKey>,
    pub steps: Vec<ActiveStep<'a>>,
}

/// A log index, and the tweens whose values override the logged ones.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct StateKey {
    pub log_index: LogIndex,
    tweens: Vec<usize>,
}

impl StateKey {
    pub fn is_tweened(&self) -> bool {
        !self.tweens.is_empty()
    }
}

pub struct ActiveStep<'a> {
    /// Indices into [`TimelineSample::states`].
    pub before: usize,
    pub after: usize,
    pub timing: &'a Timing,
}

impl Tween {
    pub fn value_at(&self, time: Ticks, evaluator: &mut Evaluator) -> Result<Value> {
        let progress = self
            .timing
            .progress(time.min(self.stop), evaluator)
            .map_err(|error| error.at(self.span))?;
        let value = interpolate::mix(&self.from, &self.to, progress, evaluator.budget)?;
        bend_value(value, self.route.as_ref(), [&self.from, &self.to], progress, evaluator)
            .map_err(|error| error.at(self.span))
    }
}

impl Timeline {
    fn state_at(&self, time: Ticks) -> StateKey {
        let running = self.tweens.overlapping(time, time).filter(|(_, tween)| time < tween.stop);
        StateKey {
            log_index: self.log.index_at(time),
            tweens: running.map(|(index, _)| index).collect(),
        }
    }

    pub fn sample_at(&self, time: Ticks) -> TimelineSample<'_> {
        let mut ends = Vec::new();
        for step in self.steps.active_at(time) {
            let tweens: Vec<_> = self.tweens.overlapping(step.timing.start, time).collect();
            let state = |log_index| {
                let applies = |tween: &Tween| {
                    // A later tween applies to both endpoints, unless the step writes its variable.
                    let is_later = tween.log_range.start >= step.after;
                    tween.log_range.contains(&log_index)
                        || is_later
                            && !self.log.is_written(tween.place.slot, step.before, step.after)
                };
                let applied = tweens.iter().filter(|(_, tween)| applies(tween));
                StateKey { log_index, tweens: applied.map(|&(index, _)| index).collect() }
            };
            ends.push((state(step.before), state(step.after), &step.timing));
        }
        let current = self.state_at(time);
        let mut states: Vec<_> =
            ends.iter().flat_map(|(before, after, _)| [before, after]).cloned().collect();
        states.retain(|state| *state != current);
        states.sort();
        states.dedup();
        let index = |state| states.binary_search(state).unwrap_or(states.len());
        let steps = ends.iter().map(|(before, after, timing)| ActiveStep {
            before: index(before),
            after: index(after),
            timing,
        });
        let steps = steps.collect();
        states.push(current);
        TimelineSample { states, steps }
    }

    /// Applies the tweens of `state` to `slots`, the logged values at its log index.
    pub fn apply_tweens(
        &self,
        mut slots: Vec<Value>,
        state: &StateKey,
        time: Ticks,
        program: &Program,
        budget: &mut Budget,
    ) -> Result<Vec<Value>> {
        for tween in state.tweens.iter().map(|&index| &self.tweens[index]) {
            let value = tween.value_at(
                time,
                &mut Evaluator::new(
                    program,
                    &mut SnapshotHost::new(&slots, time.seconds()),
                    budget,
                ),
            )?;
            // An older state may lack the item that a later tween moves.
            let variable = &mut slots[tween.place.slot.index()];
            if let Err(error) = edit::apply(variable, &tween.place.path, Edit::Set(value), budget)
                && error.code.is_fatal()
            {
                return Err(error);
            }
        }
        Ok(slots)
    }

    /// The value of every slot at `time`.
    pub fn slots_at(
        &self,
        time: Ticks,
        program: &Program,
        budget: &mut Budget,
    ) -> Result<Vec<Value>> {
        let state = self.state_at(time);
        self.apply_tweens(
            self.log.reconstruct_state(state.log_index, None, budget)?,
            &state,
            time,
            program,
            budget,
        )
    }
}
