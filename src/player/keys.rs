//! Parses `--keys`: keys and event names, separated by spaces or commas.

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::suggest::format_alternatives;
use crate::timeline::input::InputEvent;
use crate::vm::Program;
use crate::vm::machine::{KeyName, create_internal_event_error};

pub fn parse_inputs(text: &str, program: &Program, scene: usize) -> Result<Vec<InputEvent>> {
    let mut events = Vec::new();
    for word in split_words(text, char::is_whitespace) {
        match parse_input(word, program, scene) {
            // A comma can be a key too.
            Ok(event) => events.push(event),
            Err(_) => {
                for word in split_words(word, |character| character == ',') {
                    events.push(parse_input(word, program, scene)?);
                }
            }
        }
    }
    Ok(events)
}

/// Splits `text`, except within an event's argument list. A lone parenthesis is a key.
pub fn split_words(text: &str, is_separator: fn(char) -> bool) -> impl Iterator<Item = &str> {
    let (mut in_arguments, mut follows_name) = (false, false);
    let words = text.split(move |character: char| {
        in_arguments = character == '(' && follows_name || in_arguments && character != ')';
        follows_name = !character.is_whitespace() && character != ',';
        !in_arguments && is_separator(character)
    });
    words.map(str::trim).filter(|word| !word.is_empty())
}

/// A key that the scene binds, or else `event`, `machine.event` or `event(0, 2)`.
pub fn parse_input(word: &str, program: &Program, scene: usize) -> Result<InputEvent> {
    let key = KeyName::parse(word).map(InputEvent::Key);
    if let Some(key) = key.filter(|key| !key.find_targets(program, scene).is_empty()) {
        return Ok(key);
    }
    let machines = || program.scenes[scene].machines.iter().map(|&id| program.machine(id));
    let mut internal_event = None;
    for machine in machines() {
        let unqualified =
            word.strip_prefix(machine.name.as_str()).and_then(|rest| rest.strip_prefix('.'));
        if let Ok(range) = machine.find_instances(unqualified.unwrap_or(word))
            && let [instance] = &machine.instances[range]
        {
            let event = &machine.events[instance.event as usize];
            if event.is_internal {
                internal_event = Some(event.name);
                continue;
            }
            return Ok(InputEvent::MachineEvent(machine.name, instance.name.clone()));
        }
    }
    if let Some(name) = internal_event {
        return Err(create_internal_event_error(name));
    }
    let events = || machines().flat_map(|machine| &machine.events).filter(|it| !it.is_internal);
    let known: Vec<_> = events()
        .flat_map(|event| &event.keys)
        .map(|key| key.0)
        .chain(events().map(|event| event.name))
        .collect();
    let error = Diagnostic::error(
        DiagnosticCode::UnknownName,
        format!("the scene `{}` has no key or event `{word}`", program.scenes[scene].name),
    );
    Err(error.help(match known.is_empty() {
        true => "it mentions no machine; choose another scene with `--scene`".into(),
        false => format!("use {}", format_alternatives(known)),
    }))
}
