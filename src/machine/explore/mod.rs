//! Breadth-first exploration of a machine's states, packed into bits.
//!
//! The explorer is independent of the language. It runs events and conditions through a
//! [`TransitionSystem`], records which cells each run reads and writes, and memoises the result.

mod cells;
mod clusters;
mod components;
mod interface;
mod liveness;
mod memo;
mod properties;
mod store;

use std::rc::Rc;

pub use cells::{Cells, Packing};
use clusters::EventClusters;
pub use interface::{
    ExploreError, FireResult, MemoryLimit, Progress, ProgressCallback, SearchSpace, TraceLocation,
    TransitionSystem, get_subset_operation_limit,
};
pub use liveness::Lasso;
use memo::{Leaf, Memo};
pub use properties::CheckedProperty;
use store::StateStore;

use crate::base::diagnostic::Diagnostic;

/// The memory for memos, divided evenly among the events, and again among the rules.
const MEMO_BYTES: usize = 48 << 20;
/// The cost between two progress reports, in memo lookups.
const COST_PER_REPORT: usize = 1 << 20;
const COST_PER_RUN: usize = 200;

pub struct Explorer<'a> {
    system: &'a mut dyn TransitionSystem,
    on_progress: ProgressCallback<'a>,
    packing: Rc<Packing>,
    cells: Cells,
    event_indices: Vec<usize>,
    memos: Vec<Memo>,
    events: EventClusters,
    store: StateStore,
    transitions: u64,
    cost: usize,
    subset_operation_limit: u64,
    /// For each event instance, the nearest state in which it leaves a range.
    overflows: Vec<Option<(Diagnostic, usize)>>,
    /// A state before and after one transition.
    buffers: [Vec<u64>; 2],
}

/// The transitions out of one state.
struct Successors {
    state: Vec<u64>,
    /// Its first `changed_count` states are the successors that differ from `state`.
    after: Vec<u64>,
    changed_count: usize,
    has_loop: bool,
}

impl<'a> Explorer<'a> {
    /// Only a `numbered` explorer supports [`Self::visit_row`]; an unnumbered one is faster.
    pub fn new(
        system: &'a mut dyn TransitionSystem,
        search_space: SearchSpace,
        numbered: bool,
        on_progress: ProgressCallback<'a>,
    ) -> Result<Self, ExploreError> {
        let packing = Rc::new(Packing::new(system.cell_sizes()));
        let SearchSpace { start, event_indices, max_states } = search_space;
        let mut store = StateStore::new(&packing, numbered, max_states);
        store.memory_limit.check_memo_allocation(event_indices.len(), packing.words)?;
        store.add_all(&packing.pack(&start), packing.words, 0)?;
        let memo = |_| Memo::new(packing.words, MEMO_BYTES / event_indices.len());
        let (memos, overflows) =
            (event_indices.iter().map(memo).collect(), vec![None; event_indices.len()]);
        let cells = Cells::new(packing.clone());
        let events = EventClusters {
            singles: (0..event_indices.len()).collect(),
            ..EventClusters::default()
        };
        let (transitions, cost) = (0, 0);
        Ok(Self {
            system,
            on_progress,
            packing,
            cells,
            event_indices,
            memos,
            events,
            store,
            transitions,
            cost,
            subset_operation_limit: get_subset_operation_limit(max_states),
            overflows,
            buffers: Default::default(),
        })
    }

    pub fn progress(&self) -> Progress {
        Progress { states: self.store.len(), transitions: self.transitions }
    }

    pub fn memory_limit(&self) -> MemoryLimit {
        self.store.memory_limit
    }

    pub fn cell_of(&self, state: usize, cell: usize) -> u64 {
        self.packing.fields[cell].get(self.store.state(state))
    }

    pub fn cells_of(&self, state: usize) -> Vec<u64> {
        self.packing.unpack(self.store.state(state))
    }

    /// The event indices that some explored state accepts, or that fail only a range check.
    pub fn fired_events(&self) -> impl Iterator<Item = usize> {
        let fired = |&at: &usize| self.memos[at].ever_true || self.overflows[at].is_some();
        (0..self.event_indices.len()).filter(fired).map(|at| self.event_indices[at])
    }

    /// For each event instance that has left a range, the error and its nearest location.
    pub fn overflows(&self) -> impl Iterator<Item = (&Diagnostic, TraceLocation)> {
        self.overflows.iter().enumerate().filter_map(|(event_index, overflow)| {
            let (error, state) = overflow.as_ref()?;
            Some((error, TraceLocation { state: *state, event_index: Some(event_index) }))
        })
    }

    pub fn event_indices(&self) -> &[usize] {
        &self.event_indices
    }

    pub fn into_states(self) -> (Rc<Packing>, Vec<u64>) {
        (self.packing, self.store.into_states())
    }

    /// The states on a shortest path from the start to `state`, both included.
    pub fn path_to(&self, state: usize) -> Vec<u32> {
        let back = std::iter::successors(Some(state), |&state| self.store.parent(state));
        let mut path = Vec::with_capacity(back.clone().count());
        path.extend(back.map(|state| state as u32));
        path.reverse();
        path
    }

    /// The first event index that leads from `from` to `to`, which are adjacent on a path.
    pub fn event_between(&mut self, from: usize, to: usize) -> Result<usize, ExploreError> {
        let after = self.store.state(to).to_vec();
        self.find_transition(from, &after).map(|position| self.event_indices[position])
    }

    /// The cells after the transition at `position` out of `state`, if it is accepted.
    pub fn cells_after(
        &mut self,
        state: usize,
        position: usize,
    ) -> Result<Option<Vec<u64>>, ExploreError> {
        let before = self.store.state(state).to_vec();
        let mut after = before.clone();
        let accepted = self.step(position, state, &before, &mut after)?;
        Ok(accepted.then(|| self.packing.unpack(&after)))
    }

    /// Whether `state` rejects the event `event_index` without an error.
    pub fn is_rejected(&mut self, state: usize, event_index: usize) -> bool {
        self.cells.reset(self.store.state(state));
        matches!(self.system.fire(event_index, &mut self.cells), Ok(FireResult::Rejected))
    }

    /// Calls `visit` with the successor's number for each event, or `None` if it is rejected.
    pub fn visit_row(
        &mut self,
        state: usize,
        mut visit: impl FnMut(Option<u32>),
    ) -> Result<(), ExploreError> {
        let before = self.store.state(state).to_vec();
        let mut after = before.clone();
        for position in 0..self.event_indices.len() {
            let accepted = self.step(position, state, &before, &mut after)?;
            self.transitions += u64::from(accepted);
            visit(match accepted {
                false => None,
                true if after == before => Some(state as u32),
                true => Some(self.store.intern(&after, state)?),
            });
        }
        self.charge(self.event_indices.len() * self.packing.words + 1)
    }

    fn find_transition(&mut self, from: usize, target: &[u64]) -> Result<usize, ExploreError> {
        let before = self.store.state(from).to_vec();
        let mut after = before.clone();
        for position in 0..self.event_indices.len() {
            if self.step(position, from, &before, &mut after)? && after == target {
                return Ok(position);
            }
        }
        unreachable!("the same events gave this transition before")
    }

    fn new_successors(&self) -> Successors {
        let words = self.packing.words;
        let after = vec![0; words * self.event_indices.len()];
        Successors { state: vec![0; words], after, changed_count: 0, has_loop: false }
    }

    /// Fires every event in the state `number`. The next call stores the successors, as its
    /// `earlier`, so that their index slots have been prefetched by then.
    fn expand(
        &mut self,
        number: usize,
        successors: &mut Successors,
        earlier: &Successors,
    ) -> Result<(), ExploreError> {
        if self.events.is_stale {
            self.cluster_events();
        }
        // With its width a constant, the loop keeps a state of one word in a register.
        match self.packing.words {
            1 => self.expand_words(number, successors, earlier, 1),
            2 => self.expand_words(number, successors, earlier, 2),
            words => self.expand_words(number, successors, earlier, words),
        }?;
        self.charge(self.event_indices.len() * self.packing.words + 1)
    }

    #[inline(always)]
    fn expand_words(
        &mut self,
        number: usize,
        successors: &mut Successors,
        earlier: &Successors,
        words: usize,
    ) -> Result<(), ExploreError> {
        let state = &mut successors.state[..words];
        state.copy_from_slice(&self.store.state(number)[..words]);
        let (mut changed_count, mut accepted) = (0, 0);
        for cluster in 0..self.events.clusters.len() {
            let entry = match self.events.clusters[cluster].find(state) {
                Some(entry) => entry,
                None => self.evaluate_cluster(cluster, number)?,
            };
            let length = usize::from(entry.changed_count) * words;
            let deltas = &self.events.deltas[entry.start as usize..][..length];
            let after = &mut successors.after[changed_count * words..][..length];
            for (index, (after, delta)) in after.iter_mut().zip(deltas).enumerate() {
                *after = state[index % words] ^ delta;
            }
            changed_count += usize::from(entry.changed_count);
            accepted += usize::from(entry.accepted_count);
        }
        for index in 0..self.events.singles.len() {
            let position = self.events.singles[index];
            // Whether an event changes the state is unpredictable, so count it without a branch.
            let after = &mut successors.after[changed_count * words..][..words];
            accepted += usize::from(self.step(position, number, state, after)?);
            changed_count +=
                usize::from(after.iter().zip(&*state).fold(0, |all, (a, b)| all | a ^ b) != 0);
        }
        self.transitions += accepted as u64;
        (successors.changed_count, successors.has_loop) = (changed_count, accepted > changed_count);
        self.store.prefetch(&successors.after[..changed_count * words], words);
        let (new, parent) =
            (&earlier.after[..earlier.changed_count * words], number.saturating_sub(1));
        self.store.add_all(new, words, parent)
    }

    /// Whether the event at `position` is accepted. After a rejection, `after` equals `state`.
    #[inline(always)]
    fn step(
        &mut self,
        position: usize,
        number: usize,
        state: &[u64],
        after: &mut [u64],
    ) -> Result<bool, ExploreError> {
        let leaf = match self.memos[position].find(state) {
            Some(leaf) => leaf,
            None => self.evaluate_event(position, number)?,
        };
        self.memos[position].apply(leaf, state, after);
        Ok(leaf.is_true())
    }

    #[cold]
    fn evaluate_event(&mut self, position: usize, number: usize) -> Result<Leaf, ExploreError> {
        self.cost += COST_PER_RUN;
        if self.system.get_subset_operations() > self.subset_operation_limit {
            return Err(ExploreError::TooMuchWork);
        }
        let state = self.store.state(number);
        self.cells.reset(state);
        let location = TraceLocation { state: number, event_index: Some(position) };
        let fired = self.system.fire(self.event_indices[position], &mut self.cells);
        let accepted = match fired.map_err(|error| ExploreError::Evaluation(error, location))? {
            FireResult::Accepted => true,
            FireResult::Rejected => false,
            FireResult::OutOfRange(error) => {
                self.overflows[position].get_or_insert((error, number));
                false
            }
        };
        Ok(self.memos[position].record(state, &self.cells, accepted))
    }

    fn charge(&mut self, cost: usize) -> Result<(), ExploreError> {
        self.cost += cost;
        if self.cost < COST_PER_REPORT {
            return Ok(());
        }
        self.cost = 0;
        let progress = self.progress();
        if (self.on_progress)(progress) { Ok(()) } else { Err(ExploreError::Cancelled) }
    }
}
