//! Computes the transition table of a machine that `minimize` constructs.

use super::derive::{derive_dfa, minimise_dfa};
use super::explore::MemoryLimit;
use super::group::MachineGroup;
use super::run::CellTransitions;
use super::system::{BudgetPolicy, ExploreOptions, MachineSystem, out_of_memory};
use crate::base::diagnostic::Result;
use crate::vm::Program;
use crate::vm::machine::{Construction, Machine, TransitionTable};

/// Fills in the `minimal_table` of each of `machines` that needs one.
pub fn prepare_minimal_tables<'a>(
    program: &Program,
    machines: impl IntoIterator<Item = &'a Machine>,
    options: &ExploreOptions,
) -> Result<()> {
    for machine in
        machines.into_iter().filter(|it| it.construction == Some(Construction::Minimized))
    {
        // Not `get_or_init`: a thread that waited for another could not be cancelled.
        if machine.minimal_table.get().is_none() {
            let table = build_table(program, machine, options);
            options.cancel.check()?;
            _ = machine.minimal_table.set(table);
        }
        if let Some(Err(error)) = machine.minimal_table.get() {
            return Err(error.clone());
        }
    }
    Ok(())
}

fn build_table(
    program: &Program,
    machine: &Machine,
    options: &ExploreOptions,
) -> Result<TransitionTable> {
    let group = MachineGroup { machines: vec![machine] };
    let mut system = MachineSystem::new(program, group, BudgetPolicy::PerRun(&options.cancel));
    // Another thread may have finished the table meanwhile.
    system.cell_transitions = vec![machine.nfa.as_ref().map(CellTransitions::Nfa)];
    let cell_count = system.encoding.sizes.len();
    let memory_limit = MemoryLimit::for_states(options.max_states);
    let full = derive_dfa(system, (0..machine.instances.len()).collect(), options)?;
    let (dfa, states) = minimise_dfa(full, machine, memory_limit)?;
    let bytes = dfa.state_count() as u64 * (8 * cell_count as u64 + 4);
    memory_limit
        .check_allocation(bytes, bytes)
        .map_err(|_| out_of_memory("minimising", machine))?;
    let cells = (0..dfa.state_count()).flat_map(|state| states.cells(state)).collect();
    Ok(TransitionTable::new(dfa.state_count(), cells, dfa.into_table()))
}
