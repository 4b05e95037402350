//! Formats a counterexample trace: its events, its states, and the keys that replay it.

use std::fmt::Write;

use super::encoding::Encoding;
use super::explore::{Explorer, Lasso, TraceLocation};
use super::group::MachineGroup;
use crate::base::diagnostic::Diagnostic;
use crate::value::Value;
use crate::vm::Program;
use crate::vm::machine::{KeyName, Machine, MachineId};

/// A longer trace is elided to this many events at each end.
const EVENTS_SHOWN_AT_EACH_END: usize = 10;
/// Longer replay options would be truncated in a message, so they are omitted.
const MAX_REPLAY_OPTIONS_BYTES: usize = 2_500;
/// A longer trace would take hours to watch.
const MAX_COUNTEREXAMPLE_EVENTS: usize = 10_000;

/// The events that lead from the initial state to a finding.
#[derive(Clone, Debug, PartialEq)]
pub struct Counterexample {
    /// The finding, without the trace in its help.
    pub diagnostic: Diagnostic,
    /// The first of the linked machines.
    pub machine: MachineId,
    /// The first scene that mentions the machines.
    pub scene: Option<usize>,
    /// Each event's machine and instance index. A last event that fails is left out.
    pub events: Vec<(MachineId, usize)>,
    /// For a run that never ends, the index in `events` from which they repeat.
    pub loop_start: Option<usize>,
}

/// A shortest path from the initial state, and then any further transitions.
pub struct Trace<'a, 'b> {
    program: &'a Program,
    group: &'a MachineGroup<'a>,
    encoding: Encoding<'a>,
    explorer: &'a mut Explorer<'b>,
    path: Vec<u32>,
    /// Each is a state and a position in the explorer's alphabet. The last may fail.
    suffix: Vec<(u32, usize)>,
    loop_start: Option<usize>,
}

/// `1 event`, `2 events`.
pub fn pluralize(count: impl TryInto<u64> + std::fmt::Display + Copy, noun: &str) -> String {
    format!(
        "{count} {noun}{}",
        if count.try_into().is_ok_and(|count| count == 1) { "" } else { "s" }
    )
}

/// `from the start`, `after 2 events`.
pub fn describe_event_count(event_count: usize) -> String {
    match event_count {
        0 => "from the start".into(),
        _ => format!("after {}", pluralize(event_count, "event")),
    }
}

impl<'a, 'b> Trace<'a, 'b> {
    pub fn new(
        program: &'a Program,
        group: &'a MachineGroup<'a>,
        explorer: &'a mut Explorer<'b>,
        to: TraceLocation,
    ) -> Self {
        let (encoding, path) = (Encoding::new(&group.machines), explorer.path_to(to.state));
        let suffix = Vec::from_iter(to.event_index.map(|position| (to.state as u32, position)));
        Self { program, group, encoding, explorer, path, suffix, loop_start: None }
    }

    /// Continues a trace that ends at `lasso.start`.
    pub fn with_lasso(self, lasso: Lasso) -> Self {
        let has_loop = lasso.loop_start < lasso.transitions.len();
        let loop_start = has_loop.then_some(self.event_count() + lasso.loop_start);
        Self { suffix: lasso.transitions, loop_start, ..self }
    }

    pub fn event_count(&self) -> usize {
        self.path.len() - 1 + self.suffix.len()
    }

    /// Appends the trace to the diagnostic's help.
    pub fn append_to_help(&mut self, diagnostic: Diagnostic) -> Diagnostic {
        let mut help = diagnostic.help.as_ref().map_or(String::new(), |help| format!("{help}\n"));
        help += &self.format_steps().unwrap_or_default();
        diagnostic.help(help.trim_end())
    }

    pub fn create_counterexample(&mut self, diagnostic: Diagnostic) -> Option<Counterexample> {
        let event_count = Some(self.event_count()).filter(|&it| it <= MAX_COUNTEREXAMPLE_EVENTS)?;
        let mut events = Vec::new();
        for event in 0..event_count {
            let (_, event_index, after) = self.transition_at(event)?;
            events.extend(after.map(|_| self.group.resolve_event_id(event_index)));
        }
        let (machine, scene) = (self.group.first().id, self.find_scene());
        Some(Counterexample { diagnostic, machine, scene, events, loop_start: self.loop_start })
    }

    fn find_scene(&self) -> Option<usize> {
        self.program.scenes.iter().position(|scene| scene.machines.contains(&self.group.first().id))
    }

    /// The state before an event, its event index, and the state after it unless the event fails.
    fn transition_at(&mut self, event: usize) -> Option<(Vec<Value>, usize, Option<Vec<Value>>)> {
        let (from, event_index, after) = match event.checked_sub(self.path.len() - 1) {
            None => {
                let (from, to) = (self.path[event] as usize, self.path[event + 1] as usize);
                (
                    from,
                    self.explorer.event_between(from, to).ok()?,
                    Some(self.explorer.cells_of(to)),
                )
            }
            Some(index) => {
                let (from, position) = self.suffix[index];
                let after = self.explorer.cells_after(from as usize, position).ok().flatten();
                (from as usize, self.explorer.event_indices()[position], after)
            }
        };
        let before = self.encoding.decode(&self.explorer.cells_of(from));
        Some((before, event_index, after.map(|cells| self.encoding.decode(&cells))))
    }

    fn format_steps(&mut self) -> Option<String> {
        let (group, events) = (self.group, self.event_count());
        let mut state = group.get_initial_values();
        let mut text = format!("it starts with {}\n", group.describe_state(&state, None));
        let hidden = EVENTS_SHOWN_AT_EACH_END..events.saturating_sub(EVENTS_SHOWN_AT_EACH_END);
        for event in (0..events).filter(|event| !hidden.contains(event)) {
            if event == hidden.end && !hidden.is_empty() {
                writeln!(text, "  … {} …", pluralize(hidden.len(), "more event")).ok()?;
            }
            let (before, event_index, after) = self.transition_at(event)?;
            let effect = match after.as_ref().map(|it| group.describe_state(it, Some(&before))) {
                None => "fails".into(),
                Some(changes) if changes.is_empty() => "changes nothing".into(),
                Some(changes) => format!("gives {changes}"),
            };
            writeln!(text, "  {}. {} {effect}", event + 1, group.get_event_name(event_index))
                .ok()?;
            state = after.unwrap_or(before);
        }
        match self.loop_start.map(|index| index + 1) {
            Some(first) if first == events => {
                writeln!(text, "then it loops: event {first} repeats forever").ok()?
            }
            Some(first) => {
                writeln!(text, "then it loops: events {first} to {events} repeat forever").ok()?
            }
            None if events > 1 && state.len() > 1 => {
                writeln!(text, "it ends with {}", group.describe_state(&state, None)).ok()?;
            }
            None => {}
        }
        if (1..MAX_REPLAY_OPTIONS_BYTES / 2).contains(&events)
            && let Some(options) =
                self.replay_options().filter(|options| options.len() <= MAX_REPLAY_OPTIONS_BYTES)
        {
            text += &format!("replay it with {options}");
        }
        Some(text)
    }

    /// The options with which `canal inspect` or `canal render` replays this trace in some scene.
    fn replay_options(&mut self) -> Option<String> {
        let (scenes, scene) = (&self.program.scenes, self.find_scene()?);
        let mut keys = Vec::new();
        for event in 0..self.event_count() {
            keys.push(self.find_key(event, scene)?);
        }
        let keys = keys.join(" ");
        let quoted = match keys.contains(['"', '$', '`', '\\', '!']) {
            true => format!("'{}'", keys.replace('\'', r"'\''")),
            false => format!("\"{keys}\""),
        };
        let scene =
            if scene > 0 { format!("--scene {} ", scenes[scene].name) } else { String::new() };
        Some(format!("{scene}--keys{}{quoted}", if keys.starts_with('-') { "=" } else { " " }))
    }

    /// A key that fires only the trace's `event` in `scene`, or else the event instance's name.
    fn find_key(&mut self, event: usize, scene: usize) -> Option<String> {
        let (program, group_index) = (self.program, self.transition_at(event)?.1);
        let (machine, event_index) = self.group.resolve_event(group_index);
        let offset = group_index - event_index;
        let state = self.path.get(event).filter(|_| event < self.path.len() - 1).copied();
        let state = state.unwrap_or_else(|| self.suffix[event + 1 - self.path.len()].0) as usize;
        let others = program.scenes[scene].machines.iter().filter(|&&id| id != machine.id);
        let others = others.map(|&id| program.machine(id));
        let mut is_shadowed = |key: &KeyName| {
            let binds_key = |other: &Machine| other.events.iter().any(|it| it.keys.contains(key));
            let mut earlier =
                (0..event_index).filter(|&it| machine.event_of(it).keys.contains(key));
            others.clone().any(binds_key)
                || earlier.any(|it| !self.explorer.is_rejected(state, offset + it))
        };
        let event = machine.event_of(event_index);
        if let Some(key) = event.keys.iter().find(|key| !is_shadowed(key)) {
            return Some(key.to_string());
        }
        let name = machine.instances[event_index].name.replace(' ', "");
        let owners =
            program.machines.iter().filter(|it| it.events_by_name.contains_key(&event.name));
        let is_ambiguous = owners.count() > 1 || KeyName::parse(&name).is_some();
        Some(if is_ambiguous { format!("{}.{name}", machine.name) } else { name })
    }
}
