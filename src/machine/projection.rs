//! The states and transitions that one machine has when it runs with those linked to it.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::automaton::Automaton;
use super::encoding::Encoding;
use super::fire::{EventOutcome, fire_event};
use super::group::MachineGroup;
use super::system::ExploreOptions;
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::value::Value;
use crate::vm::Program;
use crate::vm::machine::Machine;

/// It may be nondeterministic, because the other machines' variables are left out.
pub struct Projection {
    /// The machine's variables in each state, the initial one first. A state counts even if the
    /// machine only passes through it within a step.
    pub states: Vec<Vec<Value>>,
    /// The source, the machine's own event index, and the target.
    pub transitions: BTreeSet<(usize, usize, usize)>,
}

impl Projection {
    /// Steps that involve an event for which `is_shown` is false are left out.
    pub fn derive(
        program: &Program,
        machine: &Machine,
        is_shown: impl Fn(usize) -> bool,
        options: &ExploreOptions,
        budget: &mut Budget,
    ) -> Result<Self> {
        let mut event_indices = MachineGroup::new(program, machine).list_external_events();
        event_indices.retain(|&index| index >= machine.instances.len() || is_shown(index));
        let product = Automaton::derive(program, machine, event_indices, options)?;
        let encoding = Encoding::new(&[machine]);
        let mut states = IndexSet::<_, FxBuildHasher>::default();
        let mut intern = |values: &[Value]| states.insert_full(encoding.encode(values)).0;
        intern(&machine.initial_state());
        let mut transitions = BTreeSet::new();
        let mut is_reached = vec![false; product.dfa.state_count()];
        let mut pending = std::collections::VecDeque::from([0]);
        is_reached[0] = true;
        while let Some(state) = pending.pop_front() {
            let slots = product.group.create_slots(&product.values(state));
            for (event, next) in product.dfa.row(state).enumerate() {
                let Some(next) = next else { continue };
                let (owner, event_index) =
                    product.group.resolve_event(product.event_indices[event]);
                let EventOutcome::Accepted(effect) =
                    fire_event(program, owner, event_index, &slots, budget)?
                else {
                    continue;
                };
                let own =
                    (owner.id == machine.id).then_some((&slots[machine.slots()], event_index));
                let received = effect.sends.iter().filter(|sent| sent.receiver == machine.id);
                let events = Vec::from_iter(
                    own.into_iter().chain(received.map(|it| (&it.from[..], it.event_index))),
                );
                if !events.iter().all(|&(_, event_index)| is_shown(event_index)) {
                    continue;
                }
                let after = effect.apply(&slots);
                let targets =
                    events.iter().skip(1).map(|&(from, _)| from).chain([&after[machine.slots()]]);
                for (&(from, event_index), to) in events.iter().zip(targets) {
                    transitions.insert((intern(from), event_index, intern(to)));
                }
                if !std::mem::replace(&mut is_reached[next], true) {
                    pending.push_back(next);
                }
            }
        }
        Ok(Self {
            states: states.iter().map(|cells| encoding.decode(cells)).collect(),
            transitions,
        })
    }
}
