//! The machine events that a viewer can trigger in the current scene.

use super::session::PlaybackSession;
use crate::base::rich_text::RichText;
use crate::machine::fire::{EventOutcome, fire_event};
use crate::timeline::input::InputEvent;
use crate::vm::Program;
use crate::vm::machine::{KeyName, Machine};

#[derive(Clone, Debug)]
pub struct Binding {
    /// May be empty.
    pub keys: Vec<KeyName>,
    /// In the viewer's language.
    pub label: RichText,
    pub is_allowed: bool,
    /// The input that its button sends.
    pub event: InputEvent,
}

/// Bounds the list, because a machine may have a million event instances.
const MAX_BINDINGS: usize = 500;

/// The machine and index of each event instance in `scene`, except internal and timer-only ones.
pub fn list_viewer_events(
    program: &Program,
    scene: usize,
) -> impl Iterator<Item = (&Machine, usize)> {
    let machines = program.scenes[scene].machines.iter().map(|&id| program.machine(id));
    machines
        .flat_map(|machine| machine.list_external_events().map(move |index| (machine, index)))
        .filter(|&(machine, index)| {
            machine.instances[index].after.is_none() || !machine.event_of(index).keys.is_empty()
        })
        .take(MAX_BINDINGS)
}

impl PlaybackSession {
    /// The result of [`list_viewer_events`], with whether each event is currently allowed.
    pub fn bindings(&self) -> Vec<Binding> {
        let (program, playhead) = (&*self.presentation.program, self.playhead());
        let budget = &mut self.tree_cache.create_budget();
        let Ok(slots) = self.timeline().slots_at(playhead.time, program, budget) else {
            return Vec::new();
        };
        list_viewer_events(program, playhead.scene)
            .map(|(machine, index)| {
                let outcome = fire_event(program, machine, index, &slots, budget);
                Binding {
                    keys: machine.event_of(index).keys.clone(),
                    label: machine.instances[index].title(self.language),
                    is_allowed: matches!(outcome, Ok(EventOutcome::Accepted(_))),
                    event: InputEvent::MachineEvent(
                        machine.name,
                        machine.instances[index].name.clone(),
                    ),
                }
            })
            .collect()
    }
}
