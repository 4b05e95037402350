//! The automaton of a machine and those linked to it, over some or all of their events.

use super::derive::{count_states, derive_dfa, minimise_dfa};
use super::dfa::{Dfa, StateValues};
use super::encoding::Encoding;
use super::explore::{MemoryLimit, Progress};
use super::group::MachineGroup;
use super::minimal_table::prepare_minimal_tables;
use super::system::{BudgetPolicy, ExploreOptions, MachineSystem};
use crate::base::diagnostic::Result;
use crate::value::Value;
use crate::value::text::format_brief;
use crate::vm::Program;
use crate::vm::machine::{Domain, Machine, Variable};

pub struct Automaton<'a> {
    pub group: MachineGroup<'a>,
    /// The group's event index for each of the DFA's events.
    pub event_indices: Vec<usize>,
    pub dfa: Dfa,
    states: StateValues,
    encoding: Encoding<'a>,
    pub(super) memory_limit: MemoryLimit,
}

fn create_system<'a>(
    program: &'a Program,
    group: MachineGroup<'a>,
    options: &'a ExploreOptions,
) -> Result<MachineSystem<'a>> {
    prepare_minimal_tables(program, group.machines.iter().copied(), options)?;
    Ok(MachineSystem::new(program, group, BudgetPolicy::PerRun(&options.cancel)))
}

impl<'a> Automaton<'a> {
    /// `event_indices` are those of [`MachineGroup::new`], in which `machine` keeps its own.
    pub fn derive(
        program: &'a Program,
        machine: &'a Machine,
        event_indices: Vec<usize>,
        options: &ExploreOptions,
    ) -> Result<Self> {
        let group = MachineGroup::new(program, machine);
        let system = create_system(program, group.clone(), options)?;
        let (dfa, states) = derive_dfa(system, event_indices.clone(), options)?;
        let (encoding, memory_limit) =
            (Encoding::new(&group.machines), MemoryLimit::for_states(options.max_states));
        Ok(Self { group, event_indices, dfa, states, encoding, memory_limit })
    }

    /// The size that [`Self::derive`] would give, in less time and far less memory.
    pub fn count_states(
        program: &Program,
        machine: &Machine,
        event_indices: Vec<usize>,
        options: &ExploreOptions,
    ) -> Result<Progress> {
        let system = create_system(program, MachineGroup::new(program, machine), options)?;
        count_states(system, event_indices, options)
    }

    pub fn minimised(self) -> Result<Self> {
        let (dfa, states) =
            minimise_dfa((self.dfa, self.states), self.group.first(), self.memory_limit)?;
        Ok(Self { dfa, states, ..self })
    }

    /// The values of the group's variables.
    pub fn values(&self, state: usize) -> Vec<Value> {
        self.encoding.decode(&self.states.cells(state))
    }

    pub fn event_name(&self, event: usize) -> String {
        self.group.get_event_name(self.event_indices[event])
    }

    /// Whether states are named by their values instead of their numbers.
    pub fn has_names(&self) -> bool {
        let is_plain = |variable: &Variable| !matches!(variable.domain, Domain::Array(..));
        matches!(self.group.machines[..], [machine]
            if !machine.states.is_empty() || matches!(&machine.variables[..], [only] if is_plain(only)))
    }

    /// `3`, `idle`, `{p, q}`, or with variables beside the named state `idle (2, true)`.
    pub fn state_name(&self, state: usize) -> String {
        let (machine, values) = (self.group.first(), self.values(state));
        if !self.has_names() {
            return state.to_string();
        }
        if let (Some(_), [Value::List(members)]) = (&machine.nfa, &values[..]) {
            return format!("{{{}}}", Vec::from_iter(members.iter().map(format_brief)).join(", "));
        }
        let mut values = Vec::from_iter(values.iter().map(format_brief));
        let name = values.remove(machine.state_variable().unwrap_or(0));
        if values.is_empty() { name } else { format!("{name} ({})", values.join(", ")) }
    }
}
