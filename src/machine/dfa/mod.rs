//! The deterministic finite automaton of a machine.

mod compare;
mod hide;
mod language;
mod minimise;
#[cfg(test)]
mod tests;

use std::rc::Rc;

pub use compare::{Difference, Disagreement};

use super::explore::{ExploreError, Explorer, Packing};
use crate::vm::machine::TransitionTable;

const REJECTED: u32 = TransitionTable::REJECTED;

/// States are numbered breadth first from the initial one, and events by `SearchSpace` order.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Dfa {
    pub event_count: usize,
    table: Vec<u32>,
    /// One for each state.
    pub accepting: Vec<bool>,
}

/// The cells of each state of a [`Dfa`].
pub struct StateValues {
    packing: Rc<Packing>,
    packed: Vec<u64>,
}

impl StateValues {
    pub fn from_explorer(explorer: Explorer) -> Self {
        let (packing, mut packed) = explorer.into_states();
        packed.shrink_to_fit();
        Self { packing, packed }
    }

    /// Keeps only the states in `kept`, which is in ascending order.
    pub fn retain(mut self, kept: &[usize]) -> Self {
        let words = self.packing.words;
        for (new, &old) in kept.iter().enumerate() {
            self.packed.copy_within(old * words..(old + 1) * words, new * words);
        }
        self.packed.truncate(kept.len() * words);
        self
    }

    pub fn cells(&self, state: usize) -> Vec<u64> {
        self.packing.unpack(&self.packed[state * self.packing.words..])
    }
}

impl Dfa {
    /// Runs a fresh, numbered explorer to its end. States accept where the condition `accepts` holds.
    pub fn derive(explorer: &mut Explorer, accepts: Option<usize>) -> Result<Self, ExploreError> {
        let events = explorer.event_indices().len();
        let mut dfa = Self { event_count: events, table: Vec::new(), accepting: Vec::new() };
        while dfa.state_count() < explorer.progress().states {
            if dfa.table.capacity() - dfa.table.len() < events {
                let additional = dfa.table.len() / 8 + events;
                explorer.memory_limit().check_allocation(
                    4 * (dfa.table.len() + additional) as u64,
                    4 * additional as u64,
                )?;
                dfa.table.try_reserve_exact(additional)?;
            }
            explorer
                .visit_row(dfa.state_count(), |next| dfa.table.push(next.unwrap_or(REJECTED)))?;
            dfa.accepting.push(false);
        }
        if let Some(condition) = accepts {
            dfa.accepting = explorer.test_all_states(condition)?;
        }
        dfa.table.shrink_to_fit();
        Ok(dfa)
    }

    /// For each state and event in turn, the next state or [`TransitionTable::REJECTED`].
    pub fn into_table(self) -> Vec<u32> {
        self.table
    }

    pub fn state_count(&self) -> usize {
        self.accepting.len()
    }

    pub fn accepting_states(&self) -> impl Iterator<Item = usize> {
        (0..self.state_count()).filter(|&state| self.accepting[state])
    }

    /// The state after `event`, unless it is rejected.
    pub fn next(&self, state: usize, event: usize) -> Option<usize> {
        Some(self.table[state * self.event_count + event])
            .filter(|&to| to != REJECTED)
            .map(|to| to as usize)
    }

    pub fn row(&self, state: usize) -> impl Iterator<Item = Option<usize>> {
        (0..self.event_count).map(move |event| self.next(state, event))
    }

    /// Each accepted pair of a state and an event, as (from, event, to).
    pub fn transitions(&self) -> impl Iterator<Item = (usize, usize, usize)> {
        (0..self.state_count()).flat_map(move |from| {
            self.row(from).enumerate().filter_map(move |(event, to)| Some((from, event, to?)))
        })
    }

    /// The transitions out of `state` with parallel ones merged: each target, and its events.
    pub fn merged_edges(&self, state: usize) -> indexmap::IndexMap<usize, Vec<usize>> {
        let mut arrows = indexmap::IndexMap::<_, Vec<_>>::new();
        for (event, to) in self.row(state).enumerate() {
            to.into_iter().for_each(|to| arrows.entry(to).or_default().push(event));
        }
        arrows
    }
}
