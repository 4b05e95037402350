//! Viewer input. It refers to names and wait points, so it stays valid after a source edit.

use super::Timeline;
use crate::base::symbol::Symbol;
use crate::base::ticks::Ticks;
use crate::value::Value;
use crate::vm::Program;
use crate::vm::machine::{KeyName, MachineId};

#[derive(Clone, Debug)]
pub struct RecordedInput {
    /// How many `pause`s and `await`s of the scene had started.
    pub wait_point_count: usize,
    /// The time since the last of those started, or else since the scene's start.
    pub offset: Ticks,
    pub event: InputEvent,
}

#[derive(Clone, Debug)]
pub enum InputEvent {
    Key(KeyName),
    /// The names of a machine and of one of its event instances.
    MachineEvent(Symbol, String),
    /// A slider or a drag assigns to a variable, or to its part at a path.
    SetVariable(Symbol, Vec<Value>, Value),
    /// A machine's name and the values of its variables, with which the viewer reached the goal of
    /// an `await` after a takeover.
    SetMachineState(Symbol, Vec<Value>),
    /// Playback reached a wait point, which therefore blocks until the viewer acts.
    EnterWaitPoint,
    /// The presenter ends a `pause`, or leaves an open scene.
    Resume,
}

impl InputEvent {
    pub fn sets_same_variable(&self, other: &Self) -> bool {
        let (Self::SetVariable(name, path, _), Self::SetVariable(other_name, other_path, _)) =
            (self, other)
        else {
            return false;
        };
        name == other_name
            && path.len() == other_path.len()
            && path.iter().zip(other_path).all(|(a, b)| a.shallow_equals(b))
    }

    /// For each machine of `scene` that this input targets, the event indices to try in order.
    pub fn find_targets(&self, program: &Program, scene: usize) -> Vec<(MachineId, Vec<usize>)> {
        let find_events = |&id: &MachineId| {
            let machine = program.machine(id);
            let event_indices: Vec<_> = match self {
                Self::Key(key) => {
                    let bound = machine.events.iter().filter(|event| event.keys.contains(key));
                    bound.flat_map(|event| event.instances.clone()).collect()
                }
                Self::MachineEvent(name, instance_name) if *name == machine.name => Vec::from_iter(
                    machine
                        .list_external_events()
                        .find(|&it| machine.instances[it].name == *instance_name),
                ),
                _ => Vec::new(),
            };
            (!event_indices.is_empty()).then_some((id, event_indices))
        };
        program.scenes[scene].machines.iter().filter_map(find_events).collect()
    }
}

impl Timeline {
    /// Records `event` at `time`, relative to the preceding wait point.
    pub fn record_input(&self, time: Ticks, event: InputEvent) -> RecordedInput {
        let wait_point_count =
            self.wait_points.partition_point(|wait_point| wait_point.start <= time);
        RecordedInput {
            wait_point_count,
            offset: time - self.wait_point_start(wait_point_count).unwrap_or_default(),
            event,
        }
    }

    /// The scene time of `input`, or `None` if its wait point has not been reached.
    pub fn resolve_input_time(&self, input: &RecordedInput) -> Option<Ticks> {
        Some(self.wait_point_start(input.wait_point_count)? + input.offset)
    }

    fn wait_point_start(&self, wait_point_count: usize) -> Option<Ticks> {
        wait_point_count
            .checked_sub(1)
            .map_or(Some(Ticks::ZERO), |last| Some(self.wait_points.get(last)?.start))
    }
}
