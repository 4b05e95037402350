//! Collects the writes of a running script, and commits them to the log.

use std::sync::Arc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::column::Column;
use super::log::{Log, Write};
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::ticks::Ticks;
use crate::value::edit::{self, Edit};
use crate::value::{Items, Value};
use crate::vm::bytecode::Slot;
use crate::vm::host::Variables;

/// A shorter list is logged as a value.
const MIN_COLUMN_LENGTH: usize = 16;
/// A logged write takes about as much memory as this many items of a [`Column`].
const ITEMS_PER_WRITE: usize = 8;

/// The variables of a running script, and its uncommitted writes.
#[derive(Clone, Debug, Default)]
pub struct Recorder {
    pub slots: Vec<Value>,
    /// In the order of each variable's first write.
    pending: Vec<(Slot, PendingWrites)>,
    /// By slot, its index in `pending` plus 1, or else 0.
    pending_positions: Vec<u32>,
    /// By slot, whether it is `PendingWrites::Whole`, so that a write needs no record.
    is_logged_whole: Vec<bool>,
    /// By slot, the last column that was logged, with which the next shares what is unchanged.
    last_columns: FxHashMap<Slot, Column>,
    /// How many writes have been logged since the last checkpoint.
    write_count: usize,
    /// How many items have been copied since the last checkpoint, which shares them.
    copied_item_count: u64,
}

#[derive(Clone, Debug)]
enum PendingWrites {
    Edits(Vec<Write>),
    /// The whole value will be logged, as a difference from the old value if that is present.
    Whole(Option<Value>),
}

impl Recorder {
    pub fn new(slots: Vec<Value>) -> Self {
        Self {
            pending_positions: vec![0; slots.len()],
            is_logged_whole: vec![false; slots.len()],
            slots,
            ..Self::default()
        }
    }

    /// `slots` may have another length, but must keep the variables that have been written.
    pub fn replace_slots(&mut self, slots: Vec<Value>) {
        self.pending_positions.resize(slots.len(), 0);
        self.is_logged_whole.resize(slots.len(), false);
        self.slots = slots;
    }

    pub fn get_variables(&mut self) -> Variables<'_> {
        Variables::Writable { values: &mut self.slots, is_writable: &self.is_logged_whole }
    }

    pub fn edit(
        &mut self,
        slot: Slot,
        path: &[Value],
        edit: Edit,
        budget: &mut Budget,
    ) -> Result<Value> {
        let (value, position) =
            (&mut self.slots[slot.index()], &mut self.pending_positions[slot.index()]);
        let replaces = path.is_empty() && matches!(edit, Edit::Set(_));
        if *position == 0 {
            let writes = match replaces {
                true => PendingWrites::Whole(Some(value.clone())),
                false => PendingWrites::Edits(Vec::new()),
            };
            self.pending.push((slot, writes));
            *position = self.pending.len() as u32;
        }
        let (_, pending) = &mut self.pending[*position as usize - 1];
        if let PendingWrites::Edits(writes) = pending {
            if replaces || writes.len() > get_max_write_count(value) {
                *pending = PendingWrites::Whole(None);
            } else {
                writes.push(Write::Edit(slot, path.into(), edit.clone()));
            }
        }
        self.is_logged_whole[slot.index()] = matches!(pending, PendingWrites::Whole(_));
        let spent = budget.spent();
        let removed = edit::apply(value, path, edit, budget)?;
        self.copied_item_count += budget.spent() - spent;
        Ok(removed)
    }

    /// Commits the pending writes as one change. Returns whether there were any.
    pub fn commit(&mut self, time: Ticks, log: &mut Log) -> bool {
        if self.pending.is_empty() {
            return false;
        }
        let mut writes = Vec::new();
        for (slot, pending) in self.pending.drain(..) {
            let index = slot.index();
            (self.is_logged_whole[index], self.pending_positions[index]) = (false, 0);
            match pending {
                PendingWrites::Edits(edits) => writes.extend(edits),
                PendingWrites::Whole(old) => {
                    let new = &self.slots[index];
                    if !old.is_some_and(|old| log_difference(slot, &old, new, &mut writes)) {
                        writes.push(log_whole(slot, new, &mut self.last_columns));
                    }
                }
            }
        }
        self.write_count += writes.len();
        log.add_change(time, writes);
        // Checkpoints stay about as large as the writes between them.
        if self.write_count >= 1024.max(self.slots.len() + self.copied_item_count as usize / 4) {
            log.add_checkpoint(&self.slots);
            (self.write_count, self.copied_item_count) = (0, 0);
        }
        true
    }
}

/// Beyond this many writes between two steps, logging all of `value` takes less memory.
fn get_max_write_count(value: &Value) -> usize {
    16 + match value {
        Value::List(items) => {
            let item_size = match items.first() {
                Some(Value::List(row)) => row.len(),
                Some(Value::Map(map)) => map.0.len() * ITEMS_PER_WRITE,
                _ => 1,
            };
            items.len().saturating_mul(item_size.max(1)) / ITEMS_PER_WRITE
        }
        Value::Map(map) => map.0.len(),
        _ => 0,
    }
}

fn log_whole(slot: Slot, value: &Value, last_columns: &mut FxHashMap<Slot, Column>) -> Write {
    // A list with another owner costs nothing to retain.
    if let Value::List(items) = value
        && items.len() >= MIN_COLUMN_LENGTH
        && Arc::strong_count(items) == 1
        && let Some(column) = Column::pack(items, last_columns.get(&slot))
    {
        last_columns.insert(slot, column.clone());
        return Write::List(slot, column);
    }
    Write::Edit(slot, SmallVec::new(), Edit::Set(value.clone()))
}

/// Logs a rebuilt list, as in `xs = xs + [x]`, if its difference from `old` is small.
fn log_difference(slot: Slot, old: &Value, new: &Value, writes: &mut Vec<Write>) -> bool {
    let (Value::List(old), Value::List(items)) = (old, new) else { return false };
    if old.len() == items.len() {
        let changed =
            || (0..items.len()).filter(|&index| !old[index].shallow_equals(&items[index]));
        if changed().nth(items.len() / ITEMS_PER_WRITE).is_none() {
            writes.extend(changed().map(|index| {
                Write::Edit(slot, [index.into()].into(), Edit::Set(items[index].clone()))
            }));
            return true;
        }
    }
    let prefix_length =
        old.iter().zip(items.iter()).take_while(|(a, b)| a.shallow_equals(b)).count();
    let pairs = old[prefix_length..].iter().rev().zip(items[prefix_length..].iter().rev());
    let suffix_length = pairs.take_while(|(a, b)| a.shallow_equals(b)).count();
    let middle = &items[prefix_length..items.len() - suffix_length];
    if middle.len() > items.len() / 2 {
        return false;
    }
    let (start, end) = (prefix_length as u32, (old.len() - suffix_length) as u32);
    let splice = Edit::Splice(start, end, Arc::new(Items(middle.to_vec())));
    writes.push(Write::Edit(slot, SmallVec::new(), splice));
    true
}
