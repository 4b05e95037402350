//! DFA minimisation by Hopcroft's partition refinement.

use std::ops::Range;

use super::{Dfa, REJECTED};
use crate::base::memory;

/// The states, arranged so that each block of them is one range.
struct Partition {
    states: Vec<u32>,
    position: Vec<u32>,
    block_of: Vec<u32>,
    blocks: Vec<Range<u32>>,
    /// For each block, how many states at its start are marked.
    marked: Vec<u32>,
}

impl Partition {
    fn single_block(states: u32) -> Self {
        let all = || (0..states).collect();
        let (mut blocks, mut marked) =
            (Vec::with_capacity(states as usize), Vec::with_capacity(states as usize));
        blocks.push(0..states);
        marked.push(0);
        Self { states: all(), position: all(), block_of: vec![0; states as usize], blocks, marked }
    }

    fn members(&self, block: usize) -> &[u32] {
        let Range { start, end } = self.blocks[block];
        &self.states[start as usize..end as usize]
    }

    /// Splits `chosen`, which has no duplicates, from the rest of each block. The smaller side
    /// becomes a new block, so a state changes block at most log₂ n times.
    fn split(&mut self, chosen: impl Iterator<Item = u32>) {
        let mut touched = Vec::new();
        for state in chosen {
            let block = self.block_of[state as usize] as usize;
            if self.marked[block] == 0 {
                touched.push(block as u32);
            }
            let front = (self.blocks[block].start + self.marked[block]) as usize;
            let (old, displaced) = (self.position[state as usize], self.states[front]);
            self.states.swap(front, old as usize);
            self.position.swap(state as usize, displaced as usize);
            self.marked[block] += 1;
        }
        for block in touched.into_iter().map(|block| block as usize) {
            let Range { start, end } = self.blocks[block];
            let cut = start + std::mem::take(&mut self.marked[block]);
            let mut sides = [start..cut, cut..end];
            sides.sort_by_key(Range::len);
            let [smaller, larger] = sides;
            if !smaller.is_empty() {
                for position in smaller.clone() {
                    self.block_of[self.states[position as usize] as usize] =
                        self.blocks.len() as u32;
                }
                self.blocks[block] = larger;
                self.blocks.push(smaller);
                self.marked.push(0);
            }
        }
    }
}

impl Dfa {
    /// An upper bound on the bytes that [`Self::minimised`] allocates.
    pub fn bytes_to_minimise(&self) -> u64 {
        // Refinement indexes the table with `u32`.
        if u32::try_from(self.table.len()).is_err() {
            return u64::MAX;
        }
        // Refinement holds two transition lists, one up to half empty. The new table is built after.
        let refining = 12 * self.transitions().count() as u64;
        37 * self.state_count() as u64 + refining.max(4 * self.table.len() as u64)
    }

    /// The minimal automaton that allows and accepts the same sequences, and for each of its
    /// states the lowest equivalent state of `self`.
    pub fn minimised(&self) -> (Self, Vec<usize>) {
        let partition = self.equivalent_states();
        // The first members of the blocks come in breadth-first order, as all states do.
        let mut numbers = vec![REJECTED; partition.blocks.len()];
        let mut representatives = Vec::with_capacity(numbers.len());
        for (state, &block) in partition.block_of.iter().enumerate() {
            if numbers[block as usize] == REJECTED {
                numbers[block as usize] = representatives.len() as u32;
                representatives.push(state);
            }
        }
        let renumber =
            |to: Option<usize>| to.map_or(REJECTED, |to| numbers[partition.block_of[to] as usize]);
        let mut table = Vec::with_capacity(representatives.len() * self.event_count);
        table.extend(representatives.iter().flat_map(|&state| self.row(state)).map(renumber));
        let accepting = representatives.iter().map(|&state| self.accepting[state]).collect();
        (Self { event_count: self.event_count, table, accepting }, representatives)
    }

    /// The offsets of the table's accepted entries, sorted by the state that they lead to, and
    /// where each state's offsets start.
    pub(super) fn index_incoming_entries(&self) -> (Vec<u32>, Vec<u32>) {
        let mut starts = vec![0u32; self.state_count() + 1];
        self.transitions().for_each(|(_, _, to)| starts[to] += 1);
        (1..starts.len()).for_each(|state| starts[state] += starts[state - 1]);
        let mut entries = vec![0u32; starts[self.state_count()] as usize];
        for (from, event, to) in self.transitions() {
            starts[to] -= 1;
            entries[starts[to] as usize] = (from * self.event_count + event) as u32;
        }
        (entries, starts)
    }

    fn equivalent_states(&self) -> Partition {
        let (entries, starts) = self.index_incoming_entries();
        let mut partition = Partition::single_block(self.state_count() as u32);
        partition.split(self.accepting_states().map(|state| state as u32));
        let mut sources = vec![Vec::new(); self.event_count];
        let (mut events, mut splitter) = (Vec::new(), 0);
        while splitter < partition.blocks.len() {
            for &to in partition.members(splitter) {
                for &entry in
                    &entries[starts[to as usize] as usize..starts[to as usize + 1] as usize]
                {
                    let event = entry as usize % self.event_count;
                    if sources[event].is_empty() {
                        events.push(event);
                    }
                    memory::push(&mut sources[event], entry / self.event_count as u32);
                }
            }
            events.drain(..).for_each(|event| partition.split(sources[event].drain(..)));
            splitter += 1;
        }
        partition
    }
}
