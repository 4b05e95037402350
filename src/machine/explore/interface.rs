//! The inputs, results and errors of an exploration.

use std::collections::TryReserveError;

use super::cells::Cells;
use crate::base::diagnostic::Diagnostic;
use crate::base::{limits, memory};

/// The explorer's interface to a machine. A run must depend only on the cells that it reads.
pub trait TransitionSystem {
    /// How many values each cell can take.
    fn cell_sizes(&self) -> Vec<u64>;
    /// Runs an event with its arguments.
    fn fire(&mut self, event_index: usize, cells: &mut Cells) -> Result<FireResult, Diagnostic>;
    /// Evaluates a condition, such as a rule's.
    fn test(&mut self, condition: usize, cells: &mut Cells) -> Result<bool, Diagnostic>;
    /// The operations spent so far on the sets of states of nondeterministic machines.
    fn get_subset_operations(&self) -> u64 {
        0
    }
}

pub enum FireResult {
    Accepted,
    Rejected,
    /// A variable left its range. Exploration continues as if the event were rejected.
    OutOfRange(Diagnostic),
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Progress {
    pub states: usize,
    /// Accepted pairs of a state and an event.
    pub transitions: u64,
}

/// Called every few milliseconds. Returns whether to continue.
pub type ProgressCallback<'a> = &'a mut dyn FnMut(Progress) -> bool;

/// A state by its number, or a transition from it by its position in `SearchSpace::event_indices`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TraceLocation {
    pub state: usize,
    pub event_index: Option<usize>,
}

/// Why an exploration ended early.
#[derive(Debug)]
pub enum ExploreError {
    Cancelled,
    TooManyStates,
    /// A subset construction has passed [`get_subset_operation_limit`].
    TooMuchWork,
    OutOfMemory,
    Evaluation(Diagnostic, TraceLocation),
}

impl From<TryReserveError> for ExploreError {
    fn from(_: TryReserveError) -> Self {
        Self::OutOfMemory
    }
}

/// A subset construction can take any time for each state, so the state limit does not bound it.
pub fn get_subset_operation_limit(max_states: u64) -> u64 {
    limits::OPERATIONS.saturating_mul(max_states.div_ceil(limits::STATES))
}

/// The limit in bytes for exploring, minimising and comparing.
#[derive(Clone, Copy)]
pub struct MemoryLimit(u64);

impl MemoryLimit {
    /// The limit scales with `max_states`: a user who raises that is assumed to have the memory.
    pub fn for_states(max_states: u64) -> Self {
        Self(limits::EXPLORATION_BYTES.saturating_mul(max_states.div_ceil(limits::STATES)))
    }

    /// Checks that a structure can grow by `additional` bytes to `total` bytes.
    pub fn check_allocation(self, total: u64, additional: u64) -> Result<(), ExploreError> {
        if memory::fits_within_limit(total, additional, self.0) {
            Ok(())
        } else {
            Err(ExploreError::OutOfMemory)
        }
    }

    /// Each memo allocates buffers of several states before it records anything.
    pub(super) fn check_memo_allocation(
        self,
        count: usize,
        words: usize,
    ) -> Result<(), ExploreError> {
        let bytes = count as u64 * (words as u64 * 96 + 300);
        self.check_allocation(bytes, bytes)
    }
}

/// What to explore.
#[derive(Clone)]
pub struct SearchSpace {
    /// The cells of the first state.
    pub start: Vec<u64>,
    /// The event instances that may fire, in the order to try them.
    pub event_indices: Vec<usize>,
    pub max_states: u64,
}
