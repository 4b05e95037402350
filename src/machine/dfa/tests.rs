//! Property tests of exploration, minimisation and comparison against naive oracles.

use std::collections::{BTreeSet, VecDeque};

use proptest::collection::vec;
use proptest::prelude::*;

use super::{Dfa, Disagreement, REJECTED, StateValues};
use crate::base::diagnostic::Diagnostic;
use crate::base::{limits, seeded_config};
use crate::machine::explore::{
    Cells, CheckedProperty, ExploreError, Explorer, FireResult, SearchSpace, TransitionSystem,
};

/// Each cell holds 0, 1 or 2, times a stride that sets its bit width.
const CELLS: usize = 4;

type Table = Vec<Vec<Option<usize>>>;

/// `Require` rejects the event if a cell has a value; `Copy` and `Fetch` also add a constant.
#[derive(Clone, Copy, Debug)]
enum Instruction {
    Require(usize, u64),
    Copy { to: usize, from: usize, plus: u64 },
    Fetch { to: usize, pointer: usize, plus: u64 },
}

#[derive(Clone, Debug)]
struct TestSystem {
    stride: u64,
    events: Vec<Vec<Instruction>>,
    /// False where both cells have these values; the first is read from the state before.
    rule: [(usize, u64); 2],
}

trait Memory {
    fn get(&mut self, cell: usize) -> u64;
    fn set(&mut self, cell: usize, value: u64);
}

impl Memory for Vec<u64> {
    fn get(&mut self, cell: usize) -> u64 {
        self[cell]
    }

    fn set(&mut self, cell: usize, value: u64) {
        self[cell] = value;
    }
}

impl Memory for Cells {
    fn get(&mut self, cell: usize) -> u64 {
        self.read(cell)
    }

    fn set(&mut self, cell: usize, value: u64) {
        self.write(cell, value);
    }
}

impl TestSystem {
    fn run(&self, event: usize, memory: &mut impl Memory) -> bool {
        self.events[event].iter().all(|&instruction| {
            let (to, from, plus) = match instruction {
                Instruction::Require(cell, value) => {
                    return memory.get(cell) != value * self.stride;
                }
                Instruction::Copy { to, from, plus } => (to, from, plus),
                Instruction::Fetch { to, pointer, plus } => {
                    (to, (memory.get(pointer) / self.stride) as usize, plus)
                }
            };
            let value = (memory.get(from) / self.stride + plus) % 3;
            memory.set(to, value * self.stride);
            true
        })
    }

    fn violates_rule(&self, before: &[u64], after: &[u64]) -> bool {
        let [(old, was), (new, is)] = self.rule;
        before[old] == was * self.stride && after[new] == is * self.stride
    }

    fn search_space(&self, max_states: u64) -> SearchSpace {
        SearchSpace {
            start: vec![0; CELLS],
            event_indices: (0..self.events.len()).collect(),
            max_states,
        }
    }

    /// The states, their distances from the start, and the table.
    fn explore_naively(&self) -> (Vec<Vec<u64>>, Vec<usize>, Table) {
        let (mut states, mut depths, mut table) = (vec![vec![0; CELLS]], vec![0], Vec::new());
        while table.len() < states.len() {
            let from = table.len();
            let next = |event| {
                let mut state = states[from].clone();
                self.run(event, &mut state).then(|| {
                    states.iter().position(|known| *known == state).unwrap_or_else(|| {
                        states.push(state);
                        depths.push(depths[from] + 1);
                        states.len() - 1
                    })
                })
            };
            table.push((0..self.events.len()).map(next).collect());
        }
        (states, depths, table)
    }
}

impl TransitionSystem for TestSystem {
    fn cell_sizes(&self) -> Vec<u64> {
        vec![2 * self.stride + 1; CELLS]
    }

    fn fire(&mut self, event_index: usize, cells: &mut Cells) -> Result<FireResult, Diagnostic> {
        Ok(if self.run(event_index, cells) { FireResult::Accepted } else { FireResult::Rejected })
    }

    fn test(&mut self, _: usize, cells: &mut Cells) -> Result<bool, Diagnostic> {
        let [(old, was), (new, is)] = self.rule;
        Ok(!(cells.previous(old) == was * self.stride && cells.read(new) == is * self.stride))
    }
}

fn test_system() -> impl Strategy<Value = TestSystem> {
    let instruction =
        (0..4, 0..CELLS, 0..CELLS, 0..3u64).prop_map(|(kind, to, from, plus)| match kind {
            0 => Instruction::Require(to, plus),
            1 => Instruction::Fetch { to, pointer: from, plus },
            _ => Instruction::Copy { to, from, plus },
        });
    // A bitmap, one hashed word, a full word, two words and four.
    let stride = prop::sample::select(vec![1, 999, 32_767, 1 << 29, 1 << 50]);
    let cell = || (0..CELLS, 0..3u64);
    (stride, vec(vec(instruction, 0..4), 0..5), [cell(), cell()])
        .prop_map(|(stride, events, rule)| TestSystem { stride, events, rule })
}

/// Any table over two events, with only its reachable states.
fn dfa() -> impl Strategy<Value = Dfa> {
    let row = (prop::bool::weighted(0.15), [0..40u32, 0..40u32]);
    vec(row, 1..9).prop_map(|rows| {
        let (mut dfa, mut order) =
            (Dfa { event_count: 2, table: vec![], accepting: vec![] }, vec![0]);
        while let Some(&state) = order.as_slice().get(dfa.state_count()) {
            let (accepting, targets) = rows[state];
            dfa.accepting.push(accepting);
            for target in targets {
                let to = target as usize % rows.len();
                if target > 1 && !order.contains(&to) {
                    order.push(to);
                }
                let number = order.iter().position(|&known| target > 1 && known == to);
                dfa.table.push(number.map_or(REJECTED, |number| number as u32));
            }
        }
        dfa
    })
}

/// The length of a shortest sequence that distinguishes two states, by search over all pairs.
fn distance(a: &Dfa, b: &Dfa, start: (usize, usize)) -> Option<usize> {
    let (mut queue, mut seen) =
        (VecDeque::from([(Some(start.0), Some(start.1), 0)]), BTreeSet::new());
    while let Some((left, right, length)) = queue.pop_front() {
        if left.map(|state| a.accepting[state]) != right.map(|state| b.accepting[state]) {
            return Some(length);
        }
        if let Some((left, right)) = left.zip(right).filter(|&pair| seen.insert(pair)) {
            queue.extend(a.row(left).zip(b.row(right)).map(|(x, y)| (x, y, length + 1)));
        }
    }
    None
}

proptest! {
    #![proptest_config(seeded_config())]

    #[test]
    fn exploring_gives_the_naive_table(model in test_system()) {
        let (states, _, table) = model.explore_naively();
        let (mut system, mut on_progress) = (model.clone(), |_| true);
        let mut explorer = Explorer::new(&mut system, model.search_space(99), true, &mut on_progress).unwrap();
        let dfa = Dfa::derive(&mut explorer, None).unwrap();
        let found = StateValues::from_explorer(explorer);
        prop_assert_eq!((0..dfa.state_count()).map(|state| found.cells(state)).collect::<Vec<_>>(), states);
        prop_assert_eq!((0..dfa.state_count()).map(|state| dfa.row(state).collect()).collect::<Vec<Vec<_>>>(), table);
    }

    #[test]
    fn properties_are_decided_at_the_nearest_location(model in test_system()) {
        let (states, depths, table) = model.explore_naively();
        let (mut system, mut on_progress) = (model.clone(), |_| true);
        let mut explorer = Explorer::new(&mut system, model.search_space(99), false, &mut on_progress).unwrap();
        let result = explorer.check_properties(&[CheckedProperty::Always(0), CheckedProperty::AlwaysOnTransition(0), CheckedProperty::Possible(0)], false);
        prop_assert!(result.error.is_none());
        prop_assert_eq!(explorer.progress().states, states.len());
        prop_assert_eq!(explorer.progress().transitions as usize, table.iter().flatten().flatten().count());

        let all = || 0..states.len();
        let violates = |from: usize, to: usize| model.violates_rule(&states[from], &states[to]);
        let expected = [
            all().find(|&state| violates(state, state)),
            all().find(|&from| table[from].iter().flatten().any(|&to| violates(from, to))),
            all().find(|&state| !violates(state, state)),
        ];
        for (location, expected) in result.witnesses.into_iter().zip(expected) {
            prop_assert_eq!(location.map(|location| location.state), expected);
            let Some(location) = location else { continue };
            prop_assert!(location.event_index.is_none_or(|event| violates(location.state, table[location.state][event].unwrap())));
            let path = Vec::from_iter(explorer.path_to(location.state).into_iter().map(|state| state as usize));
            prop_assert_eq!(path.len(), depths[location.state] + 1);
            for pair in path.windows(2) {
                prop_assert_eq!(table[pair[0]][explorer.event_between(pair[0], pair[1]).unwrap()], Some(pair[1]));
            }
        }
    }

    #[test]
    fn minimising_keeps_the_language_and_leaves_no_two_states_alike(dfa in dfa()) {
        let (minimal, kept) = dfa.minimised();
        prop_assert_eq!(distance(&dfa, &minimal, (0, 0)), None);
        for (a, &original) in kept.iter().enumerate() {
            prop_assert_eq!(distance(&dfa, &minimal, (original, a)), None);
            prop_assert!((0..a).all(|b| distance(&minimal, &minimal, (a, b)).is_some()));
        }
        let mut newest = 0;
        for (_, _, to) in minimal.transitions() {
            prop_assert!(to <= newest + 1, "not breadth first");
            newest = newest.max(to);
        }
        prop_assert_eq!(dfa.difference(&minimal), None);
    }

    #[test]
    fn a_difference_is_real_and_shortest(a in dfa(), b in dfa()) {
        let difference = a.difference(&b);
        prop_assert_eq!(difference.as_ref().map(|found| found.events.len()), distance(&a, &b, (0, 0)));
        if let Some(difference) = difference {
            let end = |dfa: &Dfa| {
                let state = difference.events.iter().try_fold(0, |state, &event| dfa.next(state, event));
                state.is_some_and(|state| difference.disagreement == Disagreement::Allows || dfa.accepting[state])
            };
            prop_assert_eq!((end(&a), end(&b)), (difference.holds_for_first, !difference.holds_for_first));
        }
    }
}

/// One event that counts up to a bound, and so reads a new value in every state.
struct Counter(u64);

impl TransitionSystem for Counter {
    fn cell_sizes(&self) -> Vec<u64> {
        vec![1 << 40]
    }

    fn fire(&mut self, _: usize, cells: &mut Cells) -> Result<FireResult, Diagnostic> {
        let next = (cells.read(0) + 1) % self.0;
        cells.write(0, next);
        Ok(FireResult::Accepted)
    }

    fn test(&mut self, _: usize, _: &mut Cells) -> Result<bool, Diagnostic> {
        Ok(true)
    }
}

fn count_states(
    event_count: usize,
    bound: u64,
    max_states: u64,
    should_continue: bool,
) -> (usize, Option<ExploreError>) {
    let search_space =
        SearchSpace { start: vec![0], event_indices: vec![0; event_count], max_states };
    let (mut system, mut on_progress) = (Counter(bound), |_| should_continue);
    let mut explorer = Explorer::new(&mut system, search_space, false, &mut on_progress).unwrap();
    let stop = explorer.check_properties(&[], false).error;
    (explorer.progress().states, stop)
}

#[test]
fn exploring_stops_past_the_limit_or_when_cancelled() {
    assert!(matches!(count_states(1, 100, 100, true), (100, None)));
    assert!(matches!(count_states(1, 101, 100, true), (100, Some(ExploreError::TooManyStates))));
    assert!(matches!(count_states(1, 1 << 40, 1 << 30, false), (_, Some(ExploreError::Cancelled))));
}

#[test]
fn events_still_work_once_their_memos_are_full() {
    // With this many events, each memo has capacity for only a few runs.
    assert!(matches!(count_states(10_000, 12, 100, true), (12, None)));
}

/// A [`Counter`] whose every run costs a tenth of the limit on a subset construction.
struct CostlyCounter(Counter, u64);

impl TransitionSystem for CostlyCounter {
    fn cell_sizes(&self) -> Vec<u64> {
        self.0.cell_sizes()
    }

    fn fire(&mut self, event_index: usize, cells: &mut Cells) -> Result<FireResult, Diagnostic> {
        self.1 += limits::OPERATIONS / 10;
        self.0.fire(event_index, cells)
    }

    fn test(&mut self, _: usize, _: &mut Cells) -> Result<bool, Diagnostic> {
        Ok(true)
    }

    fn get_subset_operations(&self) -> u64 {
        self.1
    }
}

#[test]
fn the_limit_on_a_subset_construction_grows_with_the_limit_on_states() {
    let explore = |max_states| {
        let search_space = SearchSpace { start: vec![0], event_indices: vec![0], max_states };
        let (mut system, mut on_progress) = (CostlyCounter(Counter(15), 0), |_| true);
        let explorer = Explorer::new(&mut system, search_space, false, &mut on_progress);
        explorer.unwrap().check_properties(&[], false).error
    };
    assert!(matches!(explore(limits::STATES), Some(ExploreError::TooMuchWork)));
    assert!(explore(2 * limits::STATES).is_none());
}
