//! Warnings of events that never fire and of named states that are never reached.

use std::collections::BTreeSet;

use super::encoding::Encoding;
use super::explore::Explorer;
use super::group::MachineGroup;
use super::system::Arrival;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, MAX_DIAGNOSTICS};
use crate::value::text::format_brief;
use crate::vm::machine::{Machine, MachineId};

/// What a complete exploration has met.
pub struct Coverage {
    /// By their index in `Machine::events`.
    fired_events: BTreeSet<(MachineId, u32)>,
    /// For each deterministic machine with named states, whether each leaf is reached.
    reached_leaves: Vec<Option<Vec<bool>>>,
}

impl Coverage {
    /// For each machine, the cell of its variable `state` if that holds one named state.
    pub fn find_state_cells(group: &MachineGroup, encoding: &Encoding) -> Vec<Option<usize>> {
        let find_cell = |machine: &&Machine| {
            let variable = machine.state_variable().filter(|_| machine.nfa.is_none())?;
            encoding.find_first_cell(machine.first_slot.index() + variable)
        };
        group.machines.iter().map(find_cell).collect()
    }

    pub fn new(group: &MachineGroup, state_cells: &[Option<usize>], explorer: &Explorer) -> Self {
        let fired = explorer.fired_events().map(|event_index| group.resolve_event(event_index));
        let fired_events =
            fired.map(|(machine, index)| (machine.id, machine.instances[index].event)).collect();
        let reached_leaves = group.machines.iter().zip(state_cells).map(|(machine, &cell)| {
            let mut is_reached =
                vec![false; machine.states.iter().filter(|it| it.is_leaf()).count()];
            let (cell, mut unreached_count) = (cell?, is_reached.len());
            for state in 0..explorer.progress().states {
                let leaf = explorer.cell_of(state, cell) as usize;
                unreached_count -= usize::from(!std::mem::replace(&mut is_reached[leaf], true));
                if unreached_count == 0 {
                    break;
                }
            }
            Some(is_reached)
        });
        Self { fired_events, reached_leaves: reached_leaves.collect() }
    }

    /// A constructed machine gets none, because they would repeat those of its operand.
    pub fn into_warnings(
        mut self,
        group: &MachineGroup,
        arrivals: &BTreeSet<Arrival>,
    ) -> Vec<Diagnostic> {
        self.fired_events.extend(arrivals.iter().map(|it| (it.receiver, it.event)));
        let mut warnings = Vec::new();
        let machines = group.machines.iter().zip(self.reached_leaves);
        for (machine, reached) in machines.filter(|(machine, _)| machine.construction.is_none()) {
            warnings.extend(warn_of_dead_events(machine, &self.fired_events));
            match reached {
                Some(mut reached) => {
                    let own = arrivals.iter().filter(|it| it.receiver == machine.id);
                    own.filter_map(|it| it.leaf).for_each(|leaf| reached[leaf as usize] = true);
                    warnings.extend(warn_of_unreached_leaves(machine, reached));
                }
                None if machine.nfa.is_some() => {
                    warnings.extend(warn_of_unreachable_nfa_states(machine))
                }
                None => {}
            }
        }
        warnings
    }
}

fn warn_of_dead_events(
    machine: &Machine,
    fired: &BTreeSet<(MachineId, u32)>,
) -> impl Iterator<Item = Diagnostic> {
    let dead_events =
        (0..).zip(&machine.events).filter(|&(index, _)| !fired.contains(&(machine.id, index)));
    dead_events.take(MAX_DIAGNOSTICS + 1).map(|(_, event)| {
        let message = format!("the event `{}` can never fire", event.name);
        Diagnostic::warning(DiagnosticCode::DeadEvent, message).at(event.span).help(match event.is_internal {
            true => "it is internal, and no event that is allowed sends it; `send` it, or remove it",
            false => "every state that the machine reaches refuses it; ease its conditions, or remove it",
        })
    })
}

pub fn warn_of_unreachable_nfa_states(machine: &Machine) -> impl Iterator<Item = Diagnostic> {
    let mut targets = vec![Vec::new(); machine.states.len()];
    machine.arrows.iter().for_each(|arrow| targets[arrow.from].push(arrow.to));
    let (mut is_reached, mut pending) = (vec![false; targets.len()], vec![0]);
    while let Some(state) = pending.pop() {
        is_reached[state] = true;
        pending.append(&mut targets[state]);
    }
    warn_of_unreached_leaves(machine, is_reached)
}

fn warn_of_unreached_leaves(
    machine: &Machine,
    is_reached: Vec<bool>,
) -> impl Iterator<Item = Diagnostic> {
    let leaves = machine.states.iter().filter(|state| state.is_leaf());
    leaves.zip(is_reached).filter(|(_, is_reached)| !is_reached).take(MAX_DIAGNOSTICS + 1).map(
        |(state, _)| {
            let message = format!("the state `{}` cannot be reached", format_brief(&state.name));
            Diagnostic::warning(DiagnosticCode::UnreachableState, message)
                .at(state.span)
                .help("add a transition that leads to it, or remove it")
        },
    )
}
