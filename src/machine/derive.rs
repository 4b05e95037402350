//! Explores a group of machines to its DFA, and minimises that.

use super::dfa::{Dfa, StateValues};
use super::explore::{ExploreError, Explorer, MemoryLimit, Progress};
use super::group::MachineGroup;
use super::system::{Condition, ExploreOptions, MachineSystem, out_of_memory};
use super::trace::Trace;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::vm::Program;
use crate::vm::machine::Machine;

/// The DFA's events are `event_indices`, and it accepts where the group's first machine does.
pub fn derive_dfa(
    mut system: MachineSystem,
    event_indices: Vec<usize>,
    options: &ExploreOptions,
) -> Result<(Dfa, StateValues)> {
    let (program, group) = (system.program, system.group.clone());
    let accepts = group.first().accepting().map(|_| system.add_condition(Condition::Accepts));
    options.explore(&mut system, event_indices, true, |mut explorer| {
        let dfa = Dfa::derive(&mut explorer, accepts);
        Ok::<_, Diagnostic>((
            report_event_errors(dfa, program, &group, options, &mut explorer)?,
            StateValues::from_explorer(explorer),
        ))
    })?
}

/// The size that [`derive_dfa`] would give, in less time and far less memory.
pub fn count_states(
    mut system: MachineSystem,
    event_indices: Vec<usize>,
    options: &ExploreOptions,
) -> Result<Progress> {
    let (program, group) = (system.program, system.group.clone());
    options.explore(&mut system, event_indices, false, |mut explorer| {
        let count =
            explorer.check_properties(&[], false).error.map_or(Ok(explorer.progress()), Err);
        report_event_errors(count, program, &group, options, &mut explorer)
    })?
}

/// Each merged state has the values of its lowest-numbered member. If `machine` declares `accept`,
/// only its language is kept, so a state that can never accept becomes a rejection.
pub fn minimise_dfa(
    (mut dfa, mut states): (Dfa, StateValues),
    machine: &Machine,
    memory_limit: MemoryLimit,
) -> Result<(Dfa, StateValues)> {
    let bytes = dfa.bytes_to_minimise();
    memory_limit
        .check_allocation(bytes, bytes)
        .map_err(|_| out_of_memory("minimising", machine))?;
    if machine.accepting().is_some() {
        states = states.retain(&dfa.remove_dead_states());
    }
    let (dfa, kept) = dfa.minimised();
    Ok((dfa, states.retain(&kept)))
}

/// `result`, unless an event failed during the exploration.
fn report_event_errors<T>(
    result: Result<T, ExploreError>,
    program: &Program,
    group: &MachineGroup,
    options: &ExploreOptions,
    explorer: &mut Explorer,
) -> Result<T> {
    let overflow = explorer.overflows().min_by_key(|(_, location)| location.state);
    match (overflow.map(|(error, location)| (error.clone(), location)), result) {
        (Some((error, location)), _) | (None, Err(ExploreError::Evaluation(error, location))) => {
            Err(Trace::new(program, group, explorer, location)
                .append_to_help(error.at(group.first().span)))
        }
        (None, result) => result.map_err(|stop| options.to_diagnostic(stop, group.first())),
    }
}
