//! Simulates viewer input, so that the images that only interaction reaches enter the manifest.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use crate::base::budget::Budget;
use crate::base::diagnostic::Diagnostic;
use crate::base::ticks::Ticks;
use crate::machine::fire::{EventOutcome, fire_event};
use crate::machine::group::MachineGroup;
use crate::player::{FrameOptions, Playhead, Presentation};
use crate::scene_graph::cache::SceneTreeCache;
use crate::scene_graph::tree::SceneTree;
use crate::timeline::input::{InputEvent, RecordedInput};
use crate::value::Value;
use crate::vm::Program;

/// The maximum number of states per machine, and of values per input control.
const MAX_TRIALS: usize = 256;

/// Builds frames of `scene` in each nearby machine state and at each sampled control value.
/// Returns the errors, which need not stop an export: the page reports them if the viewer reaches them.
pub fn simulate_inputs(presentation: &mut Presentation, scene: usize) -> Vec<Diagnostic> {
    let (cache, mut errors) = (&mut SceneTreeCache::default(), Vec::new());
    for (time, inputs) in generate_trials(presentation, cache, scene) {
        let budget = &mut Budget::default();
        let replayed = presentation.replay(scene, inputs, budget);
        if replayed.is_ok() {
            let settled_time = presentation.timelines[scene].activity.end();
            for language in 0..presentation.program.languages.len() {
                let options = FrameOptions { language, ..FrameOptions::default() };
                for playhead in [time, settled_time].map(|time| Playhead { scene, time }) {
                    let frame =
                        presentation.build_frame_with_budget(cache, playhead, options, budget);
                    errors.extend(frame.err());
                }
            }
        }
        errors.extend(replayed.err());
        // Skip the remaining trials once one has exceeded its budget.
        if errors.iter().any(|error| error.code.aborts_batch()) {
            break;
        }
    }
    // Restore the scripted timeline, because a later scene may continue from its final state.
    let _ = presentation.replay(scene, Vec::new(), &mut Budget::default());
    errors
}

/// Each trial is a time and the inputs to apply at that time.
fn generate_trials(
    presentation: &Presentation,
    cache: &mut SceneTreeCache,
    scene: usize,
) -> Vec<(Ticks, Vec<RecordedInput>)> {
    let (program, timeline) = (&presentation.program, &presentation.timelines[scene]);
    let mut trials = Vec::new();
    let mut add_trial = |time, events: Vec<InputEvent>| {
        let inputs = events.into_iter().map(|event| timeline.record_input(time, event));
        trials.push((time, inputs.collect()));
    };
    for time in [Ticks::ZERO, timeline.length] {
        let playhead = Playhead { scene, time };
        if let Ok(frame) = presentation.build_frame(cache, playhead, FrameOptions::default()) {
            for event in sample_control_inputs(&frame.scene.tree, program, scene) {
                add_trial(time, vec![event]);
            }
        }
    }
    let machines = program.scenes[scene].machines.iter().map(|&id| program.machine(id));
    for machine in machines.filter(|machine| machine.group[0] == machine.id) {
        for events in find_shortest_event_paths(program, &MachineGroup::new(program, machine)) {
            add_trial(Ticks::ZERO, events);
        }
    }
    trials
}

/// Sample inputs for each element with which the viewer sets a variable.
fn sample_control_inputs(tree: &SceneTree, program: &Program, scene: usize) -> Vec<InputEvent> {
    let mut events = Vec::new();
    for control in tree.nodes.iter().filter_map(|node| node.element().input_control(node)) {
        let (place, variables) = (control.place(), &program.scenes[scene].variables);
        if let Some(variable) = variables.iter().find(|variable| variable.slot == place.slot) {
            let set = |value| InputEvent::SetVariable(variable.name, place.path.clone(), value);
            events.extend(control.sample_values(MAX_TRIALS).into_iter().map(set));
        }
    }
    events
}

/// A shortest event sequence to each of the first `MAX_TRIALS` states in breadth-first order.
fn find_shortest_event_paths(program: &Program, group: &MachineGroup) -> Vec<Vec<InputEvent>> {
    let (initial, events) =
        (group.create_slots(&group.get_initial_values()), group.list_external_events());
    let (mut queue, mut paths) = (VecDeque::from([(initial, Vec::new())]), Vec::new());
    let (mut seen, budget) = (FxHashSet::default(), &mut Budget::default());
    while let Some((state, path)) = queue.pop_front() {
        for (machine, index) in events.iter().map(|&event| group.resolve_event(event)) {
            if paths.len() < MAX_TRIALS
                && let Ok(EventOutcome::Accepted(effect)) =
                    fire_event(program, machine, index, &state, budget)
                && let next = effect.apply(&state)
                && Value::list(next.clone())
                    .fingerprint(budget)
                    .is_ok_and(|fingerprint| seen.insert(fingerprint))
            {
                let event =
                    InputEvent::MachineEvent(machine.name, machine.instances[index].name.clone());
                paths.push([&path[..], &[event]].concat());
                queue.push_back((next, paths[paths.len() - 1].clone()));
            }
        }
    }
    paths
}
