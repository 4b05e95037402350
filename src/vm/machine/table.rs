//! The transition function of a minimised machine, on states stored as cells.

#[derive(Debug)]
pub struct TransitionTable {
    cell_count: usize,
    /// The cells of each state in turn.
    cells: Vec<u64>,
    /// The states, sorted by their cells.
    sorted_states: Vec<u32>,
    /// For each state and event instance, the next state or [`Self::REJECTED`].
    targets: Vec<u32>,
}

impl TransitionTable {
    pub const REJECTED: u32 = u32::MAX;

    pub fn new(state_count: usize, cells: Vec<u64>, targets: Vec<u32>) -> Self {
        let cell_count = cells.len() / state_count;
        let mut table = Self { cell_count, cells, sorted_states: Vec::new(), targets };
        let mut states = Vec::from_iter(0..state_count as u32);
        states.sort_unstable_by_key(|&state| table.get_cells(state));
        table.sorted_states = states;
        table
    }

    fn get_cells(&self, state: u32) -> &[u64] {
        &self.cells[state as usize * self.cell_count..][..self.cell_count]
    }

    /// The cells after the event instance `event_index`, unless it is rejected.
    pub fn find_successor(&self, before: &[u64], event_index: usize) -> Option<&[u64]> {
        let states = &self.sorted_states;
        let position = states.binary_search_by_key(&before, |&state| self.get_cells(state)).ok()?;
        let event_count = self.targets.len() / states.len();
        let target = self.targets[states[position] as usize * event_count + event_index];
        (target != Self::REJECTED).then(|| self.get_cells(target))
    }
}
