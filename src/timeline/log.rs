//! The log of writes to a scene's variables, with checkpoints for fast random access.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::column::Column;
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::ticks::Ticks;
use crate::value::edit::{self, Edit};
use crate::value::{Place, Value};
use crate::vm::bytecode::Slot;

/// Identifies a state by the number of changes that precede it.
pub type LogIndex = usize;

/// A clone shares the writes.
#[derive(Clone, Debug, Default)]
pub struct Log {
    /// The index of the first checkpoint. Earlier changes have been pruned.
    first: LogIndex,
    changes: Vec<(Ticks, Arc<[Write]>)>,
    checkpoints: Vec<(LogIndex, Snapshot)>,
}

const SLOTS_PER_CHUNK: usize = 64;

/// A state, in chunks that equal states share, since every scene has all the file's variables.
#[derive(Clone, Debug)]
struct Snapshot(Arc<[Arc<[Value]>]>);

impl Snapshot {
    fn new(slots: &[Value], similar: Option<&Self>) -> Self {
        let chunks = slots.chunks(SLOTS_PER_CHUNK).enumerate().map(|(index, chunk)| {
            let is_equal = |old: &&Arc<[Value]>| {
                old.len() == chunk.len() && old.iter().zip(chunk).all(|(a, b)| is_identical(a, b))
            };
            let shared = similar.and_then(|it| it.0.get(index)).filter(is_equal);
            shared.cloned().unwrap_or_else(|| chunk.into())
        });
        Self(chunks.collect())
    }

    fn to_vec(&self) -> Vec<Value> {
        self.0.concat()
    }
}

/// Like `shallow_equals`, but never for values that a script could tell apart, such as 0 and -0.
fn is_identical(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Number(a), Value::Number(b)) => a.to_bits() == b.to_bits(),
        (Value::Vec2(a), Value::Vec2(b)) => {
            a.to_array().map(f64::to_bits) == b.to_array().map(f64::to_bits)
        }
        (Value::Vec3(a), Value::Vec3(b)) => Arc::ptr_eq(a, b),
        (Value::Text(a), Value::Text(b)) => Arc::ptr_eq(a, b),
        (Value::Element(a), Value::Element(b)) => Arc::ptr_eq(a, b),
        (Value::Complex(_) | Value::Range(..) | Value::Affine(_), _) => false,
        _ => a.shallow_equals(b),
    }
}

#[derive(Clone, Debug)]
pub(super) enum Write {
    /// An edit of the part of a variable at a path.
    Edit(Slot, SmallVec<Value, 1>, Edit),
    /// Assigns a list to a variable.
    List(Slot, Column),
}

impl Write {
    fn get_slot(&self) -> Slot {
        let (Self::Edit(slot, ..) | Self::List(slot, _)) = self;
        *slot
    }
}

impl Log {
    /// Starts at the state `slots`, which shares memory with the first state of `similar`.
    pub(super) fn new(slots: &[Value], similar: Option<&Self>) -> Self {
        let similar = similar.and_then(|log| log.checkpoints.first()).map(|(_, it)| it);
        Self { checkpoints: vec![(0, Snapshot::new(slots, similar))], ..Self::default() }
    }

    pub fn end(&self) -> LogIndex {
        self.first + self.changes.len()
    }

    pub(super) fn add_change(&mut self, time: Ticks, writes: Vec<Write>) {
        self.changes.push((time, writes.into()));
    }

    /// Records that `slots` is the state at the end of the log.
    pub(super) fn add_checkpoint(&mut self, slots: &[Value]) {
        self.checkpoints.push((self.end(), Snapshot::new(slots, None)));
    }

    /// Replaces the state at each checkpoint.
    pub(super) fn map_checkpoints(&mut self, map_state: impl Fn(&[Value]) -> Vec<Value>) {
        for (_, snapshot) in &mut self.checkpoints {
            *snapshot = Snapshot::new(&map_state(&snapshot.to_vec()), None);
        }
    }

    /// Inserts a change after those up to `time`, and returns its index. `assign` must apply it to
    /// a later state.
    pub(super) fn insert_assignment(
        &mut self,
        time: Ticks,
        Place { slot, path }: &Place,
        value: Value,
        assign: impl Fn(&mut [Value]),
    ) -> LogIndex {
        let (index, write) =
            (self.index_at(time), Write::Edit(*slot, path[..].into(), Edit::Set(value)));
        self.changes.insert(index - self.first, (time, [write].into()));
        for (at, snapshot) in self.checkpoints.iter_mut().filter(|(at, _)| *at > index) {
            *at += 1;
            let mut slots = snapshot.to_vec();
            assign(&mut slots);
            *snapshot = Snapshot::new(&slots, None);
        }
        index
    }

    /// The index after every change at or before `time`.
    pub fn index_at(&self, time: Ticks) -> LogIndex {
        self.first + self.changes.partition_point(|&(changed, _)| changed <= time)
    }

    pub fn iterate_change_times(&self) -> impl Iterator<Item = Ticks> {
        self.changes.iter().map(|&(time, _)| time)
    }

    pub fn next_change_time(&self, time: Ticks) -> Ticks {
        let next = self.changes.get(self.index_at(time) - self.first);
        next.map_or(Ticks::NEVER, |&(changed, _)| changed)
    }

    /// Drops the entries that only states before `log_index` need.
    pub fn prune_before(&mut self, log_index: LogIndex) {
        self.checkpoints = self.checkpoints.split_off(self.find_checkpoint(log_index));
        let first = self.checkpoints[0].0;
        self.changes = self.changes.split_off(first - self.first);
        self.first = first;
    }

    fn find_checkpoint(&self, log_index: LogIndex) -> usize {
        self.checkpoints.partition_point(|(at, _)| *at <= log_index) - 1
    }

    fn iterate_writes(&self, from: LogIndex, to: LogIndex) -> impl Iterator<Item = &Write> {
        self.changes[from - self.first..to - self.first].iter().flat_map(|(_, writes)| &**writes)
    }

    pub fn is_written(&self, slot: Slot, from: LogIndex, to: LogIndex) -> bool {
        self.iterate_writes(from, to).any(|write| write.get_slot() == slot)
    }

    /// The state at `log_index`, replayed from the first of `earlier` that is nearer than a
    /// checkpoint. A list with no other owner is then mutated in place instead of copied.
    pub fn reconstruct_state(
        &self,
        log_index: LogIndex,
        earlier: impl IntoIterator<Item = (LogIndex, Vec<Value>)>,
        budget: &mut Budget,
    ) -> Result<Vec<Value>> {
        let checkpoint = &self.checkpoints[self.find_checkpoint(log_index)];
        let nearest =
            earlier.into_iter().find(|(from, _)| (checkpoint.0..=log_index).contains(from));
        let (from, mut slots) = nearest.unwrap_or_else(|| (checkpoint.0, checkpoint.1.to_vec()));
        let writes = || self.iterate_writes(from, log_index).enumerate();
        // Only a variable's last column is unpacked, and its earlier writes are skipped.
        let last_columns =
            FxHashMap::from_iter(writes().filter_map(|(index, write)| match write {
                Write::List(slot, _) => Some((*slot, index)),
                Write::Edit(..) => None,
            }));
        for (index, write) in writes() {
            let variable = &mut slots[write.get_slot().index()];
            match write {
                _ if last_columns.get(&write.get_slot()).is_some_and(|&last| index < last) => {}
                Write::Edit(_, path, edit) => {
                    _ = edit::apply(variable, path, edit.clone(), budget)?
                }
                Write::List(_, column) => *variable = Value::list(column.unpack()),
            }
        }
        Ok(slots)
    }
}
