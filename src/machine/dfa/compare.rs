//! Whether two automata allow and accept the same sequences.

use super::Dfa;
use crate::base::memory;

/// A shortest sequence of events that distinguishes two automata.
#[derive(Debug, PartialEq)]
pub struct Difference {
    pub events: Vec<usize>,
    pub disagreement: Disagreement,
    /// Whether it is the first automaton that allows or accepts.
    pub holds_for_first: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Disagreement {
    /// Only one allows the last event.
    Allows,
    /// Only one ends in an accepting state.
    Accepts,
}

/// A state of each automaton, and the preceding pair and event. The first pair refers to itself.
struct StatePair {
    states: [u32; 2],
    from: (u32, u32),
}

impl Dfa {
    /// An upper bound on the bytes that [`Self::difference`] allocates.
    pub fn bytes_to_compare(&self, other: &Self) -> u64 {
        match u32::try_from(self.state_count() + other.state_count()) {
            Ok(states) => {
                22 * u64::from(states) + 8 * self.state_count().max(other.state_count()) as u64
            }
            Err(_) => u64::MAX,
        }
    }

    /// Compares with an automaton over the same events. States once paired are taken as equal from
    /// then on (Hopcroft and Karp), so the work grows with the sum of the sizes, not the product.
    pub fn difference(&self, other: &Self) -> Option<Difference> {
        let mut parents: Vec<u32> =
            (0..(self.state_count() + other.state_count()) as u32).collect();
        let mut pairs = vec![StatePair { states: [0, 0], from: (0, 0) }];
        let differ = |pairs: &[StatePair], last, disagreement, holds_for_first| {
            let before = |&(pair, _): &(u32, u32)| (pair > 0).then(|| pairs[pair as usize].from);
            let steps = std::iter::successors(last, before);
            let mut events = Vec::with_capacity(steps.clone().count());
            events.extend(steps.map(|(_, event)| event as usize));
            events.reverse();
            Some(Difference { events, disagreement, holds_for_first })
        };
        if self.accepting[0] != other.accepting[0] {
            return differ(&pairs, None, Disagreement::Accepts, self.accepting[0]);
        }
        union_sets(&mut parents, 0, self.state_count());
        let mut done = 0;
        while let Some(&StatePair { states: [left, right], .. }) = pairs.get(done as usize) {
            for (event, next) in (0..).zip(self.row(left as usize).zip(other.row(right as usize))) {
                let from = (done, event);
                match next {
                    (None, None) => {}
                    (Some(left), Some(right)) if self.accepting[left] != other.accepting[right] => {
                        return differ(
                            &pairs,
                            Some(from),
                            Disagreement::Accepts,
                            self.accepting[left],
                        );
                    }
                    (Some(left), Some(right)) => {
                        if union_sets(&mut parents, left, self.state_count() + right) {
                            memory::push(
                                &mut pairs,
                                StatePair { states: [left as u32, right as u32], from },
                            );
                        }
                    }
                    (left, _) => {
                        return differ(&pairs, Some(from), Disagreement::Allows, left.is_some());
                    }
                }
            }
            done += 1;
        }
        None
    }
}

/// Merges the union-find sets of `a` and `b`. Returns whether they were distinct.
fn union_sets(parents: &mut [u32], a: usize, b: usize) -> bool {
    let [a, b] = [a, b].map(|mut member| {
        while parents[member] as usize != member {
            parents[member] = parents[parents[member] as usize];
            member = parents[member] as usize;
        }
        member
    });
    parents[a.max(b)] = a.min(b) as u32;
    a != b
}
