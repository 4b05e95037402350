//! The states and transitions of a [`StateGraph`] that are active in a frame.

use super::machine_view::MachineView;
use super::state_graph::{GraphKind, StateGraph, Transition, are_equal, find_named_state};
use crate::base::diagnostic::Result;
use crate::scene_graph::build::Builder;
use crate::timeline::Firing;
use crate::value::Value;

pub struct Highlights {
    /// Indexed by state. A parent is active with its descendants.
    pub is_active: Vec<bool>,
    /// The transitions that are being taken.
    pub transitions: Vec<Transition>,
    /// The event that is being rejected, as an index into `MachineView::event_indices`.
    pub rejected_event: Option<usize>,
    /// Of `transitions` or of `rejected_event`, from 0 to 1.
    pub intensity: f64,
}

impl Highlights {
    pub fn new(builder: &mut Builder, view: &MachineView, graph: &StateGraph) -> Result<Self> {
        let is_active = mark_active_states(view, graph, view.state);
        let (mut transitions, mut rejected_event, mut intensity) = (Vec::new(), None, 0.0);
        for &(firing, firing_intensity) in &view.firings {
            let Some(event) = firing.event_index.and_then(|it| view.find_event(it)) else {
                continue;
            };
            transitions.extend(find_taken_transitions(builder, view, graph, firing, event)?);
            intensity = firing_intensity;
        }
        if let Some((rejection, rejection_intensity)) =
            view.rejection.filter(|_| view.firings.is_empty())
        {
            (rejected_event, intensity) =
                (view.find_event(rejection.event_index), rejection_intensity);
        }
        Ok(Self { is_active, transitions, rejected_event, intensity })
    }
}

/// No state is active if only excluded events lead to `variables`.
fn mark_active_states(view: &MachineView, graph: &StateGraph, variables: &[Value]) -> Vec<bool> {
    let machine = view.machine;
    if graph.kind == GraphKind::Reachable {
        let matches = |state: &Vec<Value>| {
            graph.varying.iter().all(|&index| are_equal(&state[index], &variables[index]))
        };
        return graph.values.iter().map(matches).collect();
    }
    let names = match &variables[machine.state_variable().unwrap_or(0)] {
        Value::List(names) => &names[..],
        name => std::slice::from_ref(name),
    };
    let mut is_active = vec![false; machine.states.len()];
    names
        .iter()
        .filter_map(|name| find_named_state(machine, name))
        .for_each(|it| is_active[it] = true);
    for (index, state) in machine.states.iter().enumerate().rev() {
        is_active[index] |= state.descendants.clone().any(|descendant| is_active[descendant]);
    }
    is_active
}

fn find_taken_transitions(
    builder: &mut Builder,
    view: &MachineView,
    graph: &StateGraph,
    firing: &Firing,
    event: usize,
) -> Result<Vec<Transition>> {
    let is_source = mark_active_states(view, graph, &firing.from);
    let transitions = || graph.transitions.iter().copied();
    let mut taken =
        Vec::from_iter(transitions().filter(|it| it.event == event && is_source[it.from]));
    if graph.kind == GraphKind::Nondeterministic {
        let is_target = mark_active_states(view, graph, &find_result(builder, view, firing)?);
        let empty_move = view.event_indices.len();
        taken.extend(transitions().filter(|it| it.event == empty_move && is_target[it.from]));
    } else if taken.len() > 1 {
        let is_target = mark_active_states(view, graph, &find_result(builder, view, firing)?);
        taken.retain(|it| is_target[it.to]);
        // A child follows its parent in the order of states, and its arrow has priority.
        taken = Vec::from_iter(taken.pop());
    }
    Ok(taken)
}

/// The machine's variables after `firing`.
fn find_result(builder: &mut Builder, view: &MachineView, firing: &Firing) -> Result<Vec<Value>> {
    let context = builder.partial.frame;
    let firings = context.timeline().firings.overlapping(context.time, firing.end);
    let mut later = firings.map(|(_, it)| it).skip_while(|&it| !std::ptr::eq(it, firing)).skip(1);
    Ok(match later.find(|it| it.machine == firing.machine) {
        Some(next) => next.from.clone(),
        None => context.timeline().slots_at(firing.end, context.program, builder.budget)?
            [view.machine.slots()]
        .to_vec(),
    })
}
