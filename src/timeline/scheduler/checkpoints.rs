//! Copies of a slow run, from which a later run continues after an input or an edit.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rustc_hash::FxHashMap;

use super::signature::RunSignature;
use super::{Scheduler, SchedulerState};
use crate::base::budget::BudgetProgress;
use crate::base::diagnostic::Result;
use crate::base::symbol::Symbol;
use crate::base::ticks::Ticks;
use crate::graphics::resources::Resource;
use crate::timeline::Timeline;
use crate::timeline::input::RecordedInput;
use crate::value::Value;
use crate::vm::Program;
use crate::vm::digest::hash_debug;

/// Less work than this, a few milliseconds, is repeated instead of saved.
const MIN_OPERATIONS: u64 = if cfg!(test) { 20_000 } else { 500_000 };
/// Copying a change or a step of a timeline takes about as long as this many operations.
const OPERATIONS_PER_RECORD: u64 = 10;
/// A copy makes the running script duplicate its lists, so a larger state is not copied.
const MAX_ITEMS: usize = 100_000;

pub(super) struct Checkpoint {
    pub state: SchedulerState,
    pub timeline: Timeline,
    pub progress: BudgetProgress,
    /// The hash of each input that the run has processed.
    pub input_hashes: Vec<u128>,
    pub signature: Arc<RunSignature>,
    /// Whether it is valid for every run whose signature has the same digest.
    pub is_portable: bool,
}

/// The checkpoints of one scene of one presentation.
#[derive(Default)]
pub struct SceneCheckpoints {
    /// The version of the timeline that the scene continues. A new one invalidates the rest.
    predecessor: Option<TimelineVersion>,
    signature: Option<Arc<RunSignature>>,
    list: Vec<Arc<Checkpoint>>,
}

/// Changes with each run, and when a timer extends a run by ending an `await`.
#[derive(PartialEq)]
struct TimelineVersion {
    revision: u64,
    length: Ticks,
    change_count: usize,
    ended_wait_count: usize,
}

impl TimelineVersion {
    fn new(timeline: &Timeline) -> Self {
        Self {
            revision: timeline.revision,
            length: timeline.length,
            change_count: timeline.log.index_at(timeline.length),
            ended_wait_count: timeline.wait_points.iter().filter(|it| !it.is_waiting()).count(),
        }
    }
}

/// The portable checkpoints of a file's scenes, by name, which outlive its presentations.
#[derive(Default)]
pub struct SharedCheckpoints(Mutex<FxHashMap<Symbol, Vec<Arc<Checkpoint>>>>);

/// It shares nearly all its memory with the timelines that are playing.
impl Resource for SharedCheckpoints {
    fn byte_size(&self) -> usize {
        0
    }
}

impl SharedCheckpoints {
    fn lock(&self) -> MutexGuard<'_, FxHashMap<Symbol, Vec<Arc<Checkpoint>>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Drops the checkpoints of the scenes that `program` does not have.
    pub fn retain_scenes(&self, program: &Program) {
        self.lock().retain(|&name, _| program.scenes.iter().any(|scene| scene.name == name));
    }
}

/// Saves the checkpoints of one run.
struct CheckpointWriter<'a> {
    checkpoints: &'a mut SceneCheckpoints,
    inputs: &'a [RecordedInput],
    input_hashes: Vec<u128>,
    initial_slots: Vec<Value>,
    /// The operations spent at the last checkpoint.
    last_spent: u64,
    /// No checkpoint is attempted before this many operations.
    next_attempt: u64,
    /// The number of unprocessed inputs when nothing else kept the run going. Until the first of
    /// them is processed, a run with other inputs might not reach the current state.
    idle_input_count: Option<usize>,
}

impl Scheduler<'_, '_> {
    /// `run_until(Ticks::ZERO)` for an initialized run, from the latest checkpoint that is valid.
    pub(super) fn run_with_checkpoints(
        &mut self,
        checkpoints: &mut SceneCheckpoints,
    ) -> Result<()> {
        let scene = &self.cx.program.scenes[self.state.scene];
        let predecessor =
            scene.continues.map(|index| TimelineVersion::new(&self.cx.timelines[index]));
        if checkpoints.predecessor != predecessor {
            *checkpoints = SceneCheckpoints { predecessor, ..SceneCheckpoints::default() };
        }
        let inputs = Vec::from(self.state.inputs.clone());
        let mut writer = CheckpointWriter {
            checkpoints,
            inputs: &inputs,
            input_hashes: inputs.iter().map(hash_debug).collect(),
            initial_slots: self.state.recorder.slots.clone(),
            last_spent: 0,
            next_attempt: MIN_OPERATIONS,
            idle_input_count: None,
        };
        writer.adopt_shared(self);
        writer.restore_latest(self);
        let old_count = writer.checkpoints.list.len();
        let result = self.run_until(Ticks::ZERO, |scheduler| writer.save_if_due(scheduler));
        let list = &writer.checkpoints.list;
        if list.len() > old_count {
            let portable = list.iter().filter(|checkpoint| checkpoint.is_portable).cloned();
            self.cx.shared_checkpoints.lock().insert(scene.name, portable.collect());
        }
        result
    }

    /// Whether a copy of the state is independent of it, and makes it duplicate little memory.
    fn is_copyable(&mut self) -> bool {
        if self.state.branches.is_empty() {
            return true;
        }
        let coroutines = self.state.branches.iterate_coroutines_mut();
        let mut pending = Vec::from_iter(coroutines.flat_map(|it| it.iterate_values()));
        pending.extend(&self.state.recorder.slots);
        let mut item_count = 0;
        while let Some(value) = pending.pop() {
            item_count += 1;
            match value {
                Value::Cell(_) => return false,
                Value::List(items) => pending.extend(items.iter().take(MAX_ITEMS)),
                Value::Map(map) => pending.extend(map.0.values().take(MAX_ITEMS)),
                Value::Record(record) => pending.extend(record.values.iter()),
                Value::Function(closure) => pending.extend(closure.captures.iter()),
                Value::Text(text) => item_count += text.source(0).len() / size_of::<Value>(),
                _ => {}
            }
            if item_count + pending.len() > MAX_ITEMS {
                return false;
            }
        }
        true
    }
}

impl CheckpointWriter<'_> {
    fn get_signature(&mut self, scheduler: &Scheduler) -> Arc<RunSignature> {
        let create = || RunSignature::new(scheduler.state.scene, &self.initial_slots, scheduler.cx);
        self.checkpoints.signature.get_or_insert_with(|| Arc::new(create())).clone()
    }

    /// Takes over the checkpoints of an earlier presentation, or drops them if they are stale.
    fn adopt_shared(&mut self, scheduler: &Scheduler) {
        if !self.checkpoints.list.is_empty() {
            return;
        }
        let name = scheduler.cx.program.scenes[scheduler.state.scene].name;
        let shared = scheduler.cx.shared_checkpoints.lock().get(&name).cloned().unwrap_or_default();
        match shared.first() {
            Some(first) if first.signature.digest == self.get_signature(scheduler).digest => {
                self.checkpoints.list = shared;
            }
            Some(_) => _ = scheduler.cx.shared_checkpoints.lock().remove(&name),
            None => {}
        }
    }

    /// Also drops the checkpoints of an input history that the viewer has abandoned.
    fn restore_latest(&mut self, scheduler: &mut Scheduler) {
        let mut latest = None;
        self.checkpoints.list.retain(|checkpoint| {
            let Some(plan) = scheduler.plan_restore(checkpoint, self.inputs, &self.input_hashes)
            else {
                // The next load runs without inputs, and then with them.
                return self.inputs.is_empty() || checkpoint.is_without_input();
            };
            let spent = checkpoint.progress.spent;
            if spent > self.last_spent {
                (self.last_spent, latest) = (spent, Some((checkpoint.clone(), plan)));
            }
            true
        });
        if let Some((checkpoint, plan)) = latest {
            let signature = self.get_signature(scheduler);
            scheduler.restore(&checkpoint, plan, &signature, &self.initial_slots);
            self.next_attempt = self.last_spent + MIN_OPERATIONS;
        }
    }

    fn save_if_due(&mut self, scheduler: &mut Scheduler) {
        let (spent, input_count) = (scheduler.cx.budget.spent(), scheduler.state.inputs.len());
        if self.idle_input_count == Some(input_count) {
            return;
        }
        let is_idle = !scheduler.has_own_work();
        self.idle_input_count = is_idle.then_some(input_count);
        if !is_idle && spent < self.next_attempt || spent < self.last_spent + MIN_OPERATIONS {
            return;
        }
        let timeline = scheduler.timeline();
        let copy_cost =
            (timeline.log.end() + timeline.steps.count()) as u64 * OPERATIONS_PER_RECORD;
        // The next input usually comes just after the last one.
        let is_needed =
            is_idle || input_count == 1 && scheduler.next_input_time() <= scheduler.next_time();
        let interval = if is_needed { copy_cost } else { (20 * copy_cost).max(spent / 8) };
        if spent < self.last_spent + interval {
            return;
        }
        if !scheduler.is_copyable() {
            self.next_attempt = spent + interval.max(MIN_OPERATIONS);
            return;
        }
        self.last_spent = spent;
        let (signature, processed) =
            (self.get_signature(scheduler), self.inputs.len() - input_count);
        let is_unreachable = |input| scheduler.find_unreachable_target(input, &signature).is_some();
        let checkpoint = Checkpoint {
            is_portable: signature.digest.is_some()
                && !scheduler.state.has_read_picture
                && !self.inputs[..processed].iter().any(is_unreachable),
            state: scheduler.state.clone(),
            timeline: scheduler.timeline().clone(),
            progress: scheduler.cx.budget.get_progress(),
            input_hashes: self.input_hashes[..processed].to_vec(),
            signature,
        };
        self.checkpoints.list.push(Arc::new(checkpoint));
    }
}

impl Checkpoint {
    fn is_without_input(&self) -> bool {
        self.input_hashes.is_empty()
            && !self.timeline.wait_points.iter().any(|it| it.is_interactive)
    }
}
