//! The discrete-event scheduler: runs script branches, machines and viewer input in time order.

mod actions;
mod branches;
mod checkpoints;
mod elements;
mod initial_state;
mod machine_runtime;
mod machines;
mod narration;
mod takeover;
mod restore;
mod signature;
mod variables;
mod wait_points;

use std::collections::{BTreeSet, VecDeque};

use rustc_hash::{FxHashMap, FxHashSet};

use self::branches::Branches;
pub use self::checkpoints::{SceneCheckpoints, SharedCheckpoints};
use self::machine_runtime::MachineRuntime;
use super::input::{InputEvent, RecordedInput};
use super::recorder::Recorder;
use super::{CaptionEvent, Timeline};
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::limits;
use crate::base::sound::ClipTable;
use crate::base::ticks::Ticks;
use crate::value::Value;
use crate::value::address::Path;
use crate::vm::Program;
use crate::vm::bytecode::Slot;
use crate::vm::host::{DefinitionCache, ElementField};

const PRUNE_THRESHOLD: usize = 1_000;

/// Lets a script read an element's field. The scene graph, a later stage, implements it.
pub trait ElementQuery {
    fn read_field(
        &mut self,
        scene: PartialScene,
        field: ElementField,
        budget: &mut Budget,
    ) -> Result<Value>;

    /// The identities of the elements that a `stagger` over `paths` starts in turn. Returns also
    /// whether they are the children of a lone target.
    fn list_stagger_targets(
        &mut self,
        scene: PartialScene,
        paths: &[Path],
        budget: &mut Budget,
    ) -> Result<(Vec<u64>, bool)>;
}

/// A scene whose script has run up to `time`.
pub struct PartialScene<'a> {
    pub timelines: &'a [Timeline],
    pub scene: usize,
    pub slots: &'a [Value],
    pub time: Ticks,
}

/// The scheduler's borrowed inputs and outputs.
pub struct SchedulerContext<'a> {
    pub program: &'a Program,
    /// Indexed by scene. The scenes that the current one continues have already run.
    pub timelines: &'a mut [Timeline],
    pub element_query: &'a mut dyn ElementQuery,
    pub clips: &'a ClipTable,
    pub shared_checkpoints: &'a SharedCheckpoints,
    pub budget: &'a mut Budget,
}

/// The source of a scene's events.
#[derive(Clone, Debug)]
pub enum Driver {
    /// The script, with the viewer's recorded inputs.
    Script(Vec<RecordedInput>),
    /// These events instead of the script, each after the previous one has finished.
    Events(Vec<InputEvent>),
}

/// The resumable state of a scene's scheduler. Timers can keep it running indefinitely.
#[derive(Clone, Debug, Default)]
pub struct SchedulerState {
    scene: usize,
    now: Ticks,
    recorder: Recorder,
    definitions: DefinitionCache,
    /// The running tweens of each variable, as indices into `Timeline::tweens`, ordered by the
    /// fingerprint of the tweened item (`None` for the whole variable).
    active_tweens: FxHashMap<Slot, BTreeSet<(Option<u64>, usize)>>,
    /// When each running tween ends.
    tween_ends: BTreeSet<(Ticks, usize)>,
    /// The variables whose tweened values are up to date.
    refreshed: FxHashSet<Slot>,
    branches: Branches,
    machines: Vec<MachineRuntime>,
    inputs: VecDeque<RecordedInput>,
    queued_events: VecDeque<InputEvent>,
    /// The sentences of the latest narrated line that have not started.
    pending_captions: VecDeque<CaptionEvent>,
    /// The `order` of the next visibility change, motion or reset.
    element_change_count: usize,
    /// Whether the script, if there is one, drives the scene.
    is_scripted: bool,
    /// Whether the run depends on the picture, through an `ElementQuery`.
    has_read_picture: bool,
    /// When the script ended.
    script_end: Option<Ticks>,
    /// The timeline's firing count when it was created or last pruned.
    retained_firing_count: usize,
}

struct Scheduler<'a, 'c> {
    state: &'a mut SchedulerState,
    cx: &'a mut SchedulerContext<'c>,
}

impl SchedulerState {
    /// Runs `scene` to its end and replaces its timeline. On error the old timeline is restored.
    pub fn new(
        scene: usize,
        driver: Driver,
        checkpoints: &mut SceneCheckpoints,
        cx: &mut SchedulerContext,
    ) -> Result<Self> {
        let replaced = std::mem::take(&mut cx.timelines[scene]);
        let result = Self::run_scene(&replaced, scene, driver, checkpoints, cx);
        result.inspect_err(|_| cx.timelines[scene] = replaced)
    }

    fn run_scene(
        old: &Timeline,
        scene: usize,
        driver: Driver,
        checkpoints: &mut SceneCheckpoints,
        cx: &mut SchedulerContext,
    ) -> Result<Self> {
        let mut state = SchedulerState { scene, ..SchedulerState::default() };
        let mut scheduler = Scheduler { state: &mut state, cx };
        scheduler.state.is_scripted = scheduler.initialize(driver, old)?;
        match scheduler.state.is_scripted {
            true => scheduler.run_with_checkpoints(checkpoints)?,
            false => scheduler.run_until(Ticks::ZERO, |_| {})?,
        }
        let length = scheduler.timeline().length;
        state.extend(length, cx)?;
        if state.next_event_time() == Ticks::NEVER {
            // Nothing can resume the run, and its variables include all the file's.
            state = SchedulerState { scene, ..SchedulerState::default() };
        }
        state.retained_firing_count = cx.timelines[scene].firings.count();
        Ok(state)
    }

    /// Prunes `timeline` before `time` if timers have added `PRUNE_THRESHOLD` firings since the
    /// last pruning. Returns whether it pruned.
    pub fn prune_history(&mut self, timeline: &mut Timeline, time: Ticks) -> bool {
        let is_due = timeline.firings.count() > self.retained_firing_count + PRUNE_THRESHOLD;
        if is_due {
            timeline.prune_before(time.max(timeline.retained_from));
            self.retained_firing_count = timeline.firings.count();
        }
        is_due
    }

    /// Fires timers up to and including `time`. If that satisfies an `await`, the script resumes.
    pub fn extend(&mut self, time: Ticks, cx: &mut SchedulerContext) -> Result<()> {
        if self.next_event_time() > time {
            Ok(())
        } else {
            Scheduler { state: self, cx }.run_until(time, |_| {})
        }
    }

    /// The time of the first event that the timeline does not contain yet.
    pub fn next_event_time(&self) -> Ticks {
        let tween = self.tween_ends.first().map_or(Ticks::NEVER, |&(end, _)| end);
        let machines = self.machines.iter().map(MachineRuntime::next_time);
        machines.fold(tween.min(self.branches.next_time()), Ticks::min)
    }
}

impl Scheduler<'_, '_> {
    fn timeline(&mut self) -> &mut Timeline {
        &mut self.cx.timelines[self.state.scene]
    }

    /// Runs at least to `time`, and for as long as any work other than timers is pending.
    /// Calls `observe` before each event, and after the last.
    fn run_until(&mut self, time: Ticks, mut observe: impl FnMut(&mut Self)) -> Result<()> {
        let mut has_changed = false;
        loop {
            observe(self);
            let (next, has_pending_work) = (self.next_time(), self.has_pending_work());
            if next == Ticks::NEVER || next > time && !has_pending_work {
                break;
            }
            has_changed |= has_pending_work || !self.state.branches.is_empty();
            self.advance(next)?;
        }
        if has_changed || time == Ticks::ZERO {
            self.update_length();
        }
        Ok(())
    }

    /// Whether any work other than timers is pending.
    fn has_pending_work(&mut self) -> bool {
        self.has_own_work() || self.next_input_time() < Ticks::NEVER
    }

    /// Whether any work other than timers and recorded inputs is pending.
    fn has_own_work(&self) -> bool {
        self.state.branches.next_time() < Ticks::NEVER
            || self.state.machines.iter().any(MachineRuntime::has_pending_work)
            || !self.state.queued_events.is_empty()
    }

    fn next_input_time(&mut self) -> Ticks {
        let timeline = &self.cx.timelines[self.state.scene];
        let input = self.state.inputs.front().and_then(|input| timeline.resolve_input_time(input));
        input.map_or(Ticks::NEVER, |time| time.max(self.state.now))
    }

    fn next_time(&mut self) -> Ticks {
        let event_time = if self.is_ready_for_event() { self.state.now } else { Ticks::NEVER };
        self.state.next_event_time().min(self.next_input_time()).min(event_time).max(self.state.now)
    }

    fn is_ready_for_event(&self) -> bool {
        !self.state.queued_events.is_empty()
            && self.state.machines.iter().all(MachineRuntime::is_idle)
    }

    /// Advances to `time` and processes the first event that is due.
    fn advance(&mut self, time: Ticks) -> Result<()> {
        let span = self.cx.program.scenes[self.state.scene].span;
        self.cx.budget.charge(30 + self.state.machines.len()).map_err(|error| error.at(span))?;
        if time > self.state.now {
            self.cx.budget.extend_for_timeline((time - self.state.now).seconds());
            self.state.now = time;
            self.state.definitions.clear();
            self.state.refreshed.clear();
        }
        self.record_due_captions();
        self.end_tweens()?;
        self.release_finished_machines();
        self.wake_awaiting()?;
        if self.process_queue()? {
            return Ok(());
        }
        let result = if let Some(branch) = self.state.branches.pop_due(time) {
            self.resume_branch(branch)
        } else if self.next_input_time() <= time {
            self.state.inputs.pop_front().map_or(Ok(()), |input| self.handle_input(&input.event))
        } else if self.is_ready_for_event() {
            self.state.queued_events.pop_front().map_or(Ok(()), |event| self.handle_input(&event))
        } else {
            self.fire_timer()
        };
        result.map_err(|error| error.at(span))
    }

    fn update_length(&mut self) {
        let is_scripted = self.state.is_scripted;
        let scene = &self.cx.program.scenes[self.state.scene];
        let is_waiting = !self.state.branches.is_empty();
        let (script_end, now) = (self.state.script_end, self.state.now);
        let machines_end = self
            .state
            .machines
            .iter()
            .filter_map(|machine| machine.busy_until)
            .fold(now, Ticks::max);
        let timeline = self.timeline();
        let is_viewer_controlled = is_waiting || timeline.takeover_time.is_some();
        timeline.is_open =
            is_viewer_controlled || is_scripted && script_end.or(scene.duration).is_none();
        timeline.length = match script_end {
            _ if is_viewer_controlled => timeline.activity.end().max(now),
            _ if !is_scripted => machines_end.max(scene.duration.unwrap_or_default()),
            Some(end) => end.max(scene.duration.unwrap_or_default()),
            None if now > Ticks::ZERO => scene.duration.unwrap_or(Ticks::SECOND.max(machines_end)),
            None => scene.duration.unwrap_or(Ticks::SECOND),
        };
    }

    /// The current time plus `duration`, or an error if that exceeds the scene length limit.
    fn checked_end_time(&self, duration: Ticks) -> Result<Ticks> {
        let end = self.state.now + duration;
        if end > Ticks::from_seconds(limits::SCENE_SECONDS) {
            return Err(Diagnostic::error(
                DiagnosticCode::Limit,
                "this passes the limit on a scene's length, 24 hours",
            )
            .help(
                "look for a loop that never ends; `repeat: forever` and timers can run without end",
            ));
        }
        Ok(end)
    }
}
