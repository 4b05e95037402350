//! The transition function of a nondeterministic machine, on sets of states stored as cells.

use super::domain::SUBSET_CELL_BITS;
use super::states::Arrow;

#[derive(Debug)]
pub struct Nfa {
    cell_count: usize,
    /// For each state, the cells of its ε-closure.
    closures: Vec<u64>,
    /// For each event, the source and target of each of its arrows.
    moves: Vec<Vec<(usize, usize)>>,
    accepting: Vec<u64>,
}

fn contains(set: &[u64], state: usize) -> bool {
    set[state / SUBSET_CELL_BITS] >> (state % SUBSET_CELL_BITS) & 1 == 1
}

fn insert(set: &mut [u64], state: usize) {
    set[state / SUBSET_CELL_BITS] |= 1 << (state % SUBSET_CELL_BITS);
}

impl Nfa {
    pub fn new(
        state_count: usize,
        event_count: usize,
        arrows: &[Arrow],
        accepting_states: &[usize],
    ) -> Self {
        let cell_count = state_count.div_ceil(SUBSET_CELL_BITS);
        let mut moves = vec![Vec::new(); event_count];
        let mut empty_moves = vec![Vec::new(); state_count];
        for &Arrow { from, to, event, .. } in arrows {
            match event {
                Some(event) => moves[event as usize].push((from, to)),
                None => empty_moves[from].push(to),
            }
        }
        let mut closures = vec![0; state_count * cell_count];
        for (start, closure) in closures.chunks_exact_mut(cell_count).enumerate() {
            let mut pending = vec![start];
            while let Some(state) = pending.pop() {
                if !contains(closure, state) {
                    insert(closure, state);
                    pending.extend(&empty_moves[state]);
                }
            }
        }
        let mut accepting = vec![0; cell_count];
        accepting_states.iter().for_each(|&state| insert(&mut accepting, state));
        Self { cell_count, closures, moves, accepting }
    }

    fn get_closure(&self, state: usize) -> &[u64] {
        &self.closures[state * self.cell_count..][..self.cell_count]
    }

    /// The states that are active before any event.
    pub fn list_initial_states(&self) -> impl Iterator<Item = usize> {
        let state_count = self.closures.len() / self.cell_count;
        (0..state_count).filter(|&state| contains(self.get_closure(0), state))
    }

    /// Writes to `after` the set that `event` leads to from the set `before`. Returns the cost in
    /// operations.
    pub fn apply_event(&self, event: u32, before: &[u64], after: &mut [u64]) -> usize {
        after.fill(0);
        let mut union_count = 0;
        for moves in self.moves[event as usize].chunks(64) {
            // Whether a state is active is unpredictable, so select the moves without branches.
            let select = |bits: u64, &(from, _): &(usize, usize)| {
                bits << 1 | u64::from(contains(before, from))
            };
            let mut selected = moves.iter().rev().fold(0, select);
            while selected != 0 {
                let (_, to) = moves[selected.trailing_zeros() as usize];
                selected &= selected - 1;
                after.iter_mut().zip(self.get_closure(to)).for_each(|(cell, bits)| *cell |= bits);
                union_count += 1;
            }
        }
        self.moves[event as usize].len() / 4 + union_count * (1 + self.cell_count / 16)
    }

    pub fn is_accepting(&self, set: &[u64]) -> bool {
        set.iter().zip(&self.accepting).any(|(active, accepting)| active & accepting != 0)
    }
}
