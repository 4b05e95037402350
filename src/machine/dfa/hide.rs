//! Hides events, by the subset construction with those events as empty moves.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::{Dfa, REJECTED};
use crate::base::budget::CancelToken;
use crate::machine::explore::{ExploreError, MemoryLimit, get_subset_operation_limit};

/// The bytes that a set takes besides its members.
const SET_OVERHEAD: u64 = 64;

impl Dfa {
    /// The automaton over the other events, between which any number of the last `hidden_count`
    /// events may fire. A sequence is allowed, or accepted, if it is for some choice of those.
    pub fn hide_last_events(
        &self,
        hidden_count: usize,
        max_states: u64,
        cancel: &CancelToken,
    ) -> Result<Self, ExploreError> {
        let event_count = self.event_count - hidden_count;
        let mut is_member = vec![false; self.state_count()];
        let mut compute_closure = |mut pending: Vec<usize>| {
            let mut members = Vec::new();
            while let Some(state) = pending.pop() {
                if !std::mem::replace(&mut is_member[state], true) {
                    members.push(state as u32);
                    pending.extend(self.row(state).skip(event_count).flatten());
                }
            }
            members.iter().for_each(|&state| is_member[state as usize] = false);
            members.sort_unstable();
            members.into_boxed_slice()
        };
        let mut sets = IndexSet::<_, FxBuildHasher>::from_iter([compute_closure(vec![0])]);
        let (mut hidden, mut bytes) = (Self { event_count, ..Self::default() }, 0);
        let mut operations = 0;
        while let Some(set) = sets.get_index(hidden.state_count()).cloned() {
            let members = || set.iter().map(|&state| state as usize);
            for event in 0..event_count {
                cancel.check().map_err(|_| ExploreError::Cancelled)?;
                let next =
                    compute_closure(members().filter_map(|it| self.next(it, event)).collect());
                operations += (40 + set.len() + next.len() * (2 + hidden_count / 4)) as u64;
                if operations > get_subset_operation_limit(max_states) {
                    return Err(ExploreError::TooMuchWork);
                }
                if next.is_empty() {
                    hidden.table.push(REJECTED);
                    continue;
                }
                let additional = SET_OVERHEAD + 4 * (next.len() + event_count) as u64;
                let (number, is_new) = sets.insert_full(next);
                hidden.table.push(number as u32);
                if sets.len() as u64 > max_states {
                    return Err(ExploreError::TooManyStates);
                } else if is_new {
                    bytes += additional;
                    MemoryLimit::for_states(max_states).check_allocation(bytes, additional)?;
                }
            }
            hidden.accepting.push(members().any(|state| self.accepting[state]));
        }
        Ok(hidden)
    }
}
