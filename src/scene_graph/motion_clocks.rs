//! The accumulated time for which the condition of each `motion: … while` has been true.
//!
//! A condition can depend on anything in the picture, such as a component's parameters, so the
//! picture's code is run at each state change.

use rustc_hash::{FxHashMap, FxHashSet};

use super::FrameContext;
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::ticks::Ticks;

/// The sampling interval during a tween. Bisection then finds the exact time of a change.
const SAMPLE_INTERVAL: Ticks = Ticks(Ticks::SECOND.0 / 15);

/// Returns the identities of the elements whose motion condition is true at `context.time`. This
/// is the only path by which a motion's clock depends on the picture.
pub type MotionConditionQuery = fn(FrameContext, &mut Budget) -> Result<FxHashSet<u64>>;

/// The motion clocks of one timeline revision.
#[derive(Debug, Default)]
pub struct MotionClocks {
    /// The last sampled time, and the identities of the elements whose motions ran at that time.
    last_sample: Option<(Ticks, FxHashSet<u64>)>,
    /// By identity: the time of each start or stop, the elapsed time then, and whether it started.
    transitions: FxHashMap<u64, Vec<(Ticks, Ticks, bool)>>,
}

impl MotionClocks {
    pub fn elapsed_time(&self, identity: u64, time: Ticks) -> Ticks {
        let transitions = self.transitions.get(&identity).map_or(&[][..], Vec::as_slice);
        match transitions[..transitions.partition_point(|&(at, ..)| at < time)].last() {
            Some(&(at, elapsed, true)) => elapsed + (time - at),
            Some(&(_, elapsed, false)) => elapsed,
            None => Ticks::ZERO,
        }
    }

    /// Drops the transitions that only queries before `time` need.
    pub fn discard_before(&mut self, time: Ticks) {
        for transitions in self.transitions.values_mut() {
            transitions
                .drain(..transitions.partition_point(|&(at, ..)| at < time).saturating_sub(1));
        }
    }

    /// The clocks at the start of a scene, carried over from the scenes that it continues.
    pub fn at_scene_start(
        context: FrameContext,
        query: MotionConditionQuery,
        budget: &mut Budget,
    ) -> Result<Self> {
        let mut clocks = Self::default();
        let chain = context.program.continuation_chain(context.scene);
        for scene in chain.into_iter().filter(|&scene| scene != context.scene) {
            let length = context.timelines[scene].length;
            clocks.advance(FrameContext { scene, time: length, ..context }, query, budget)?;
            let stopped = |&identity: &u64| {
                (identity, vec![(Ticks(-1), clocks.elapsed_time(identity, length), false)])
            };
            clocks = Self {
                transitions: clocks.transitions.keys().map(stopped).collect(),
                last_sample: None,
            };
        }
        Ok(clocks)
    }

    /// Records every start and stop before `context.time`.
    pub fn advance(
        &mut self,
        context: FrameContext,
        query: MotionConditionQuery,
        budget: &mut Budget,
    ) -> Result<()> {
        let timeline = context.timeline();
        let mut sample_at = |time| query(FrameContext { time, ..context }, budget);
        loop {
            let Some((last, running)) = &self.last_sample else {
                if context.time == Ticks::ZERO {
                    return Ok(());
                }
                self.record(Ticks::ZERO, sample_at(Ticks::ZERO)?);
                continue;
            };
            let change = timeline.next_state_change(*last);
            let is_tweened = timeline.has_active_tween(*last);
            let (mut unchanged_until, mut next) =
                (*last, if is_tweened { change.min(*last + SAMPLE_INTERVAL) } else { change });
            if *last >= context.time || !is_tweened && next >= context.time {
                return Ok(());
            }
            let mut sampled = sample_at(next)?;
            if is_tweened && sampled != *running && sample_at(next - Ticks(1))? != *running {
                while (next - unchanged_until).0 > 1 {
                    let middle = Ticks(unchanged_until.0.midpoint(next.0));
                    match sample_at(middle)? {
                        unchanged if unchanged == *running => unchanged_until = middle,
                        changed => (next, sampled) = (middle, changed),
                    }
                }
            }
            self.record(next, sampled);
        }
    }

    fn record(&mut self, time: Ticks, running: FxHashSet<u64>) {
        let before = self.last_sample.take().map(|(_, before)| before).unwrap_or_default();
        for &identity in running.symmetric_difference(&before) {
            let transition = (time, self.elapsed_time(identity, time), running.contains(&identity));
            self.transitions.entry(identity).or_default().push(transition);
        }
        self.last_sample = Some((time, running));
    }
}
