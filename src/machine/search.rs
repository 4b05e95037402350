//! Finds the shortest path to a condition, for `reach`, `plan` and `await`.

use super::explore::{CheckedProperty, ExploreError, Explorer, Progress, SearchSpace};
use super::group::MachineGroup;
use super::minimal_table::prepare_minimal_tables;
use super::system::{BudgetPolicy, Condition, ExploreOptions, MachineSystem};
use super::trace::pluralize;
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::limits;
use crate::value::Value;
use crate::vm::Program;
use crate::vm::machine::MachineId;

/// The cost of a memoised transition, in VM operations.
const COST_PER_TRANSITION: u64 = 4;

/// A condition on a scene's state.
pub struct Goal<'a> {
    /// A function without arguments.
    pub condition: &'a Value,
    /// The machines whose events may be sent, with all that are linked to them.
    pub machines: &'a [MachineId],
    /// The scene's whole state, machines included.
    pub slots: &'a [Value],
    pub time: f64,
}

/// A shortest sequence of event indices that makes the condition true, with ties broken by
/// declaration order. Of a machine's timed events, only the one due first is enabled.
pub fn find_shortest_path(
    program: &Program,
    goal: &Goal,
    budget: &mut Budget,
) -> Result<Vec<(MachineId, usize)>> {
    let group =
        MachineGroup { machines: goal.machines.iter().map(|&id| program.machine(id)).collect() };
    let options = ExploreOptions::new(budget.cancel_token());
    prepare_minimal_tables(program, group.machines.iter().copied(), &options)?;
    let (cancel, remaining_operations) = (budget.cancel_token().clone(), budget.get_remaining());
    let mut on_progress = |progress: Progress| {
        progress.transitions * COST_PER_TRANSITION <= remaining_operations && !cancel.is_cancelled()
    };
    let mut system = MachineSystem::new(program, group.clone(), BudgetPolicy::Shared(budget));
    system.conditions.push(Condition::Holds(goal.condition.clone()));
    (system.scene, system.obeys_timers) = ((goal.slots, goal.time), true);
    let scope = SearchSpace {
        start: system.encoding.encode(group.list_variables().map(|(slot, ..)| &goal.slots[slot])),
        event_indices: group.list_external_events(),
        max_states: limits::STATES,
    };
    let mut progress = Progress::default();
    let found =
        Explorer::new(&mut system, scope, false, &mut on_progress).and_then(|mut explorer| {
            let event_indices = events_to_goal(&mut explorer);
            progress = explorer.progress();
            event_indices
        });
    budget.charge(100 + (progress.transitions * COST_PER_TRANSITION) as usize)?;
    match found {
        Ok(Some(event_indices)) => {
            Ok(event_indices.into_iter().map(|index| group.resolve_event_id(index)).collect())
        }
        Ok(None) => Err(Diagnostic::error(
            DiagnosticCode::UnreachableGoal,
            "no sequence of events makes this true",
        )
        .help(format!(
            "it is false in the {} that can be reached from here",
            pluralize(progress.states, "state")
        ))),
        Err(ExploreError::Evaluation(error, _)) => Err(error),
        Err(stop) => Err(options.to_diagnostic(stop, group.first())),
    }
}

fn events_to_goal(explorer: &mut Explorer) -> Result<Option<Vec<usize>>, ExploreError> {
    let result = explorer.check_properties(&[CheckedProperty::Possible(0)], true);
    if let Some(location) = result.witnesses[0] {
        let path = explorer.path_to(location.state);
        let event_indices =
            path.windows(2).map(|pair| explorer.event_between(pair[0] as usize, pair[1] as usize));
        return event_indices.collect::<Result<_, _>>().map(Some);
    }
    // An out-of-range error may be why the goal is unreachable, so report it.
    let overflow = explorer
        .overflows()
        .next()
        .map(|(error, location)| ExploreError::Evaluation(error.clone(), location));
    result.error.or(overflow).map_or(Ok(None), Err)
}
