//! The states and transitions that `diagram` and `transitions` draw for a machine.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::machine_view::MachineView;
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::limits::{DRAWN_PRODUCT_STATES, DRAWN_STATES};
use crate::graphics::resources::Resource;
use crate::machine::ExploreOptions;
use crate::machine::automaton::Automaton;
use crate::machine::group::MachineGroup;
use crate::machine::projection::Projection;
use crate::scene_graph::build::Builder;
use crate::value::Value;
use crate::vm::Program;
use crate::vm::evaluate::Evaluator;
use crate::vm::host::SnapshotHost;
use crate::vm::machine::{Construction, Machine};

#[derive(Clone, Copy, PartialEq)]
pub enum GraphKind {
    /// The reachable values of the variables.
    Reachable,
    /// `Machine::states`, with the declared arrows.
    Declared,
    /// Like `Declared`, with several states active at once.
    Nondeterministic,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Transition {
    pub from: usize,
    /// An index into `MachineView::event_indices`, or its length for an empty move.
    pub event: usize,
    pub to: usize,
    /// Whether it enters the history of `to`.
    pub is_history: bool,
}

pub struct StateGraph {
    pub kind: GraphKind,
    /// Each state's variables, or only its name unless `kind` is `Reachable`.
    pub values: Vec<Vec<Value>>,
    pub accepting: Vec<bool>,
    pub transitions: BTreeSet<Transition>,
    /// The variables that distinguish states. The others change only by excluded events.
    pub varying: Vec<usize>,
}

impl Resource for StateGraph {
    fn byte_size(&self) -> usize {
        self.values.len() * (64 + size_of_val(&*self.values[0]))
            + self.transitions.len() * size_of::<Transition>()
    }
}

pub fn are_equal(a: &Value, b: &Value) -> bool {
    a.shallow_equals(b)
        || matches!(a, Value::List(_)) && matches!(a.equals(b, &mut Budget::default()), Ok(true))
}

/// The index in `Machine::states` of the state `name`.
pub fn find_named_state(machine: &Machine, name: &Value) -> Option<usize> {
    machine.states.iter().position(|state| are_equal(&state.name, name))
}

impl StateGraph {
    /// Without `has_hierarchy`, nested states are flattened to their leaves.
    pub fn for_machine(
        builder: &mut Builder,
        view: &MachineView,
        has_hierarchy: bool,
    ) -> Result<Arc<Self>> {
        let (context, machine) = (builder.partial.frame, view.machine);
        let is_nested = machine.states.iter().any(|state| !state.is_leaf());
        let has_only_names = machine.state_variable().is_some() && machine.variables.len() == 1;
        let kind = match machine.construction {
            Some(Construction::Determinized | Construction::Minimized) => GraphKind::Reachable,
            _ if machine.nfa.is_some() => GraphKind::Nondeterministic,
            _ if is_nested && has_hierarchy => GraphKind::Declared,
            _ if !is_nested && has_only_names && machine.is_linked() => GraphKind::Declared,
            _ => GraphKind::Reachable,
        };
        let key = (context.timeline().revision, machine.id, &view.event_indices, kind as u8);
        // The result is cached, so its cost must not count against one frame.
        let budget = &mut Budget::new(builder.budget.cancel_token());
        context.resources.try_get_or_compute(key, || match kind {
            GraphKind::Reachable => Self::explore(context.program, view, budget),
            _ => Self::collect_declared(context.program, view, kind, budget),
        })
    }

    fn explore(program: &Program, view: &MachineView, budget: &mut Budget) -> Result<Self> {
        let machine = view.machine;
        let create_transition =
            |(from, event, to)| Transition { from, event, to, is_history: false };
        let has_sends = machine.is_linked() || machine.events.iter().any(|it| it.is_internal);
        let (values, accepting, transitions) = if has_sends {
            let Projection { states, transitions } = derive_projection(program, view, budget)?;
            check_state_count(machine, states.len())?;
            let accepting =
                states.iter().map(|it| evaluate_accepting(program, machine, it, budget));
            let accepting = accepting.collect::<Result<_>>()?;
            let transitions = transitions.into_iter().filter_map(|(from, event_index, to)| {
                Some(create_transition((from, view.find_event(event_index)?, to)))
            });
            (states, accepting, transitions.collect())
        } else {
            let options = ExploreOptions {
                max_states: DRAWN_STATES,
                ..ExploreOptions::new(budget.cancel_token())
            };
            let automaton =
                Automaton::derive(program, machine, view.event_indices.clone(), &options).map_err(
                    |error| match error.span == Some(machine.span) {
                        true => create_limit_error(machine),
                        false => error,
                    },
                )?;
            let values = (0..automaton.dfa.state_count()).map(|state| automaton.values(state));
            let transitions = automaton.dfa.transitions().map(create_transition).collect();
            (Vec::from_iter(values), automaton.dfa.accepting.clone(), transitions)
        };
        let varies = |&variable: &usize| {
            values.iter().any(|state| !are_equal(&state[variable], &values[0][variable]))
        };
        let varying = (0..machine.variables.len()).filter(varies).collect();
        Ok(Self { kind: GraphKind::Reachable, values, accepting, transitions, varying })
    }

    fn collect_declared(
        program: &Program,
        view: &MachineView,
        kind: GraphKind,
        budget: &mut Budget,
    ) -> Result<Self> {
        let machine = view.machine;
        check_state_count(machine, machine.states.len())?;
        let state_variable = machine.state_variable().unwrap_or(0);
        let (mut transitions, mut has_arrow) = (BTreeSet::new(), vec![false; machine.events.len()]);
        for arrow in &machine.arrows {
            let events = match arrow.event {
                None => vec![view.event_indices.len()],
                Some(event) => {
                    has_arrow[event as usize] = true;
                    let instances = machine.events[event as usize].instances.clone();
                    instances.filter_map(|it| view.find_event(it)).collect()
                }
            };
            let (from, to, is_history) = (arrow.from, arrow.to, arrow.is_history);
            transitions.extend(events.into_iter().map(|event| Transition {
                from,
                event,
                to,
                is_history,
            }));
        }

        // Only exploring tells where an event that is written as statements leads.
        let lacks_arrow =
            |event_index: usize| !has_arrow[machine.instances[event_index].event as usize];
        if kind == GraphKind::Declared && view.event_indices.iter().any(|&it| lacks_arrow(it)) {
            let projection = derive_projection(program, view, budget)?;
            let find_leaf = |state: &Vec<Value>| find_named_state(machine, &state[state_variable]);
            let leaves = Vec::from_iter(projection.states.iter().map(find_leaf));
            let derived = projection.transitions.into_iter().filter(|it| lacks_arrow(it.1));
            transitions.extend(derived.filter_map(|(from, event_index, to)| {
                let event = view.find_event(event_index)?;
                Some(Transition { from: leaves[from]?, event, to: leaves[to]?, is_history: false })
            }));
        }

        let (mut variables, mut accepting) = (machine.initial_state(), Vec::new());
        for state in &machine.states {
            variables[state_variable] = match kind {
                GraphKind::Nondeterministic => Value::list(vec![state.name.clone()]),
                _ => state.name.clone(),
            };
            accepting
                .push(state.is_leaf() && evaluate_accepting(program, machine, &variables, budget)?);
        }
        let values = machine.states.iter().map(|state| vec![state.name.clone()]).collect();
        Ok(Self { kind, values, accepting, transitions, varying: Vec::new() })
    }
}

fn derive_projection(
    program: &Program,
    view: &MachineView,
    budget: &mut Budget,
) -> Result<Projection> {
    let options = ExploreOptions {
        max_states: DRAWN_PRODUCT_STATES,
        ..ExploreOptions::new(budget.cancel_token())
    };
    let is_shown = |event_index| view.find_event(event_index).is_some();
    Projection::derive(program, view.machine, is_shown, &options, budget).map_err(|error| {
        if error.code != DiagnosticCode::Limit || error.span != Some(view.machine.span) {
            return error;
        }
        let message = format!(
            "drawing `{}` passes the limit of {DRAWN_PRODUCT_STATES} states to explore",
            view.machine.name
        );
        Diagnostic::error(DiagnosticCode::Limit, message).help(LIMIT_HELP)
    })
}

const LIMIT_HELP: &str =
    "leave out events with `without`, or draw the machine's variables yourself";

fn create_limit_error(machine: &Machine) -> Diagnostic {
    let message =
        format!("`{}` passes the limit of {DRAWN_STATES} states in a drawing", machine.name);
    Diagnostic::error(DiagnosticCode::Limit, message).help(LIMIT_HELP)
}

fn check_state_count(machine: &Machine, state_count: usize) -> Result<()> {
    if state_count as u64 > DRAWN_STATES { Err(create_limit_error(machine)) } else { Ok(()) }
}

/// Whether `machine` accepts when its variables have `values`.
fn evaluate_accepting(
    program: &Program,
    machine: &Machine,
    values: &[Value],
    budget: &mut Budget,
) -> Result<bool> {
    let Some(code) = machine.accepting() else { return Ok(false) };
    let group = MachineGroup::new(program, machine);
    let mut slots = group.create_slots(&group.get_initial_values());
    slots[machine.slots()].clone_from_slice(values);
    Evaluator::new(program, &mut SnapshotHost::new(&slots, 0.0), budget).run(code, &[])?.as_bool()
}
