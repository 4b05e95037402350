//! The branches of a script, which run by time and then in source order.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;
use std::sync::Arc;

use super::Scheduler;
use super::narration::ActiveNarration;
use super::wait_points::PendingGoal;
use crate::base::diagnostic::Result;
use crate::base::ticks::Ticks;
use crate::timeline::log::LogIndex;
use crate::timeline::{Step, Timing};
use crate::value::Value;
use crate::vm::bytecode::{Request, ScriptRequest};
use crate::vm::evaluate::{Coroutine, Outcome};

pub type BranchId = usize;

#[derive(Clone, Debug, Default)]
pub struct Branches {
    slots: Vec<Branch>,
    free: Vec<BranchId>,
    ready: BinaryHeap<Reverse<(Ticks, Vec<u32>, BranchId)>>,
    /// The branches that wait for the viewer.
    pub blocked: Vec<BranchId>,
}

#[derive(Clone, Debug, Default)]
pub struct Branch {
    pub coroutine: Coroutine,
    parent: Option<BranchId>,
    /// Its index within each enclosing `together`, outermost first.
    source_order: Vec<u32>,
    child_count: u32,
    running_child_count: usize,
    /// Assignments that the next step blends.
    pending: PendingChanges,
    /// The pending assignments of finished children, for a step after the `together`.
    child_pending: PendingChanges,
    /// The last step of a descendant, which also blends what children assign at its start.
    child_step: Option<Timing>,
    pub goal: Option<PendingGoal>,
    /// The index of the wait point that it is in.
    pub wait_point: Option<usize>,
    pub narration: Option<Arc<ActiveNarration>>,
}

/// Ranges of the log. They expire when time advances, and then apply without interpolation.
#[derive(Clone, Debug, Default)]
struct PendingChanges {
    time: Ticks,
    ranges: Vec<Range<LogIndex>>,
}

impl PendingChanges {
    fn take(&mut self, now: Ticks) -> Vec<Range<LogIndex>> {
        let ranges = std::mem::take(&mut self.ranges);
        if self.time == now { ranges } else { Vec::new() }
    }

    fn add(&mut self, now: Ticks, ranges: impl IntoIterator<Item = Range<LogIndex>>) {
        *self = Self { time: now, ranges: self.take(now) };
        self.ranges.extend(ranges.into_iter().filter(|range| !range.is_empty()));
    }
}

impl Branches {
    pub fn spawn_root(&mut self, coroutine: Coroutine) {
        self.insert(Branch { coroutine, ..Branch::default() }, Ticks::ZERO);
    }

    fn insert(&mut self, branch: Branch, now: Ticks) {
        let id = self.free.pop().unwrap_or_else(|| {
            self.slots.push(Branch::default());
            self.slots.len() - 1
        });
        self.slots[id] = branch;
        self.wake(id, now);
    }

    pub fn get_mut(&mut self, id: BranchId) -> &mut Branch {
        &mut self.slots[id]
    }

    pub fn iterate_coroutines_mut(&mut self) -> impl Iterator<Item = &mut Coroutine> {
        self.slots.iter_mut().map(|branch| &mut branch.coroutine)
    }

    pub fn iterate_pending_ranges_mut(&mut self) -> impl Iterator<Item = &mut Range<LogIndex>> {
        let changes = self.slots.iter_mut().flat_map(|it| [&mut it.pending, &mut it.child_pending]);
        changes.flat_map(|changes| &mut changes.ranges)
    }

    pub fn goals(&self) -> impl Iterator<Item = &PendingGoal> {
        self.slots.iter().filter_map(|branch| branch.goal.as_ref())
    }

    pub fn wake(&mut self, id: BranchId, time: Ticks) {
        self.ready.push(Reverse((time, self.slots[id].source_order.clone(), id)));
    }

    pub fn is_empty(&self) -> bool {
        self.slots.len() == self.free.len()
    }

    pub fn next_time(&self) -> Ticks {
        self.ready.peek().map_or(Ticks::NEVER, |Reverse((time, ..))| *time)
    }

    pub fn pop_due(&mut self, now: Ticks) -> Option<BranchId> {
        (self.next_time() <= now).then(|| self.ready.pop())?.map(|Reverse((.., id))| id)
    }

    /// Discards a branch's pending ranges, so those assignments apply without interpolation.
    pub fn discard_pending(&mut self, id: BranchId) {
        self.slots[id].pending.ranges.clear();
    }
}

impl Scheduler<'_, '_> {
    /// Runs a branch until it has to wait.
    pub(super) fn resume_branch(&mut self, id: BranchId) -> Result<()> {
        let mut coroutine = std::mem::take(&mut self.state.branches.get_mut(id).coroutine);
        let result = self
            .run_branch(id, &mut coroutine)
            .map_err(|error| coroutine.attach_location(error, self.cx.program));
        self.state.branches.get_mut(id).coroutine = coroutine;
        result
    }

    fn run_branch(&mut self, id: BranchId, coroutine: &mut Coroutine) -> Result<()> {
        let now = self.state.now;
        if self.advance_goal(id)? {
            return Ok(());
        }
        if let Some(wait_point) = self.state.branches.get_mut(id).wait_point.take() {
            self.timeline().wait_points[wait_point].end = now;
        }
        loop {
            let before = self.timeline().log.end();
            let stop = self.evaluate(|evaluator| evaluator.resume(coroutine))?;
            self.commit();
            let after = self.timeline().log.end();
            self.state.branches.get_mut(id).pending.add(now, Some(before..after));
            self.cx.budget.charge(40)?;
            let request = match stop {
                Outcome::Request(Request::Script(request)) => request,
                Outcome::Request(_) => unreachable!("a script neither draws nor refuses"),
                Outcome::Done(_) => {
                    self.finish_branch(id);
                    return Ok(());
                }
            };
            let waits = match request {
                ScriptRequest::Say { live } => self.run_say(coroutine, live).map(|()| false)?,
                ScriptRequest::Note => self.run_note(coroutine).map(|()| false)?,
                ScriptRequest::Plan => self.run_plan(coroutine).map(|()| false)?,
                ScriptRequest::Branch => self.fork_branch(id, coroutine).map(|()| false)?,
                ScriptRequest::Join => self.state.branches.get_mut(id).running_child_count > 0,
                ScriptRequest::Sound(request) => self.run_sound_request(id, request, coroutine)?,
                ScriptRequest::Timed(action) => self.start_action(id, action, coroutine)?,
            };
            if waits {
                return Ok(());
            }
        }
    }

    fn fork_branch(&mut self, id: BranchId, coroutine: &mut Coroutine) -> Result<()> {
        let Value::Function(body) = coroutine.pop() else { unreachable!("a branch is a function") };
        let coroutine = coroutine.spawn_branch(self.cx.program, body)?;
        let parent = self.state.branches.get_mut(id);
        let source_order = [&parent.source_order[..], &[parent.child_count]].concat();
        let narration = parent.narration.clone();
        parent.child_count += 1;
        parent.running_child_count += 1;
        self.cx.budget.charge(60 + source_order.len())?;
        self.state.branches.insert(
            Branch { coroutine, parent: Some(id), source_order, narration, ..Branch::default() },
            self.state.now,
        );
        Ok(())
    }

    fn finish_branch(&mut self, id: BranchId) {
        let (now, branches) = (self.state.now, &mut self.state.branches);
        let mut finished = std::mem::take(branches.get_mut(id));
        branches.free.push(id);
        let Some(parent_id) = finished.parent else {
            self.state.script_end = Some(now);
            return;
        };
        let parent = branches.get_mut(parent_id);
        parent.child_pending.add(now, finished.pending.take(now));
        parent.running_child_count -= 1;
        if parent.running_child_count == 0 {
            parent.child_step = None;
            parent.pending.add(now, parent.child_pending.take(now));
            branches.wake(parent_id, now);
        } else if let Some(timing) = parent.child_step.clone().filter(|step| step.start == now) {
            let ranges = parent.child_pending.take(now);
            ranges.into_iter().for_each(|range| self.add_step(range, &timing));
        }
    }

    /// Adds steps for the pending assignments of a branch, its ancestors and their finished children.
    pub(super) fn blend_pending(&mut self, id: BranchId, timing: &Timing) {
        let (mut ranges, mut next) = (Vec::new(), Some(id));
        while let Some(branch) = next.map(|id| self.state.branches.get_mut(id)) {
            ranges.extend(branch.pending.take(self.state.now));
            ranges.extend(branch.child_pending.take(self.state.now));
            if branch.running_child_count > 0 && timing.start < timing.end {
                branch.child_step = Some(timing.clone());
            }
            next = branch.parent;
        }
        ranges.sort_by_key(|range| range.start);
        ranges.into_iter().for_each(|range| self.add_step(range, timing));
    }

    pub(super) fn add_step(
        &mut self,
        Range { start: before, end: after }: Range<LogIndex>,
        timing: &Timing,
    ) {
        if before == after || timing.start == timing.end {
            return;
        }
        let timeline = self.timeline();
        timeline.activity.add(timing.start, timing.end);
        match timeline.steps.last_mut() {
            // Merges steps that have the same timing and are adjacent in the log.
            Some(last)
                if last.after == before
                    && (last.timing.start, last.timing.end) == (timing.start, timing.end)
                    && last.timing.ease.shallow_equals(&timing.ease) =>
            {
                last.after = after;
            }
            _ => drop(timeline.steps.push(
                timing.start,
                timing.end,
                Step { before, after, timing: timing.clone() },
            )),
        }
    }
}
