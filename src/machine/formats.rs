//! Writes an automaton as a table, JSON, DOT or Mermaid.

use std::io::{Result, Write};

use serde::{Serialize, Serializer};

use super::automaton::Automaton;
use super::explore::Progress;
use super::trace::pluralize;
use crate::base::report::escape_control_characters;
use crate::value::Value;
use crate::value::text::format_brief;

/// `24 states, 158 transitions`.
pub fn format_size(size: Progress) -> String {
    format!("{}, {}", pluralize(size.states, "state"), pluralize(size.transitions, "transition"))
}

/// A row per state: its number, starred if it accepts, its variables, and its successors.
pub fn write_table(automaton: &Automaton, out: &mut dyn Write) -> Result<()> {
    let Automaton { group, dfa, .. } = automaton;
    let variables = group.list_variable_names();
    let events =
        (0..dfa.event_count).map(|event| escape_control_characters(&automaton.event_name(event)));
    let heading =
        Vec::from_iter(["#".into()].into_iter().chain(variables).chain(["|".into()]).chain(events));
    let row = |state: usize| {
        let number = format!("{state}{}", if dfa.accepting[state] { "*" } else { "" });
        let values = automaton.values(state).into_iter().map(|value| format_brief(&value));
        let targets = dfa.row(state).map(|to| to.map_or("-".into(), |to| to.to_string()));
        Vec::from_iter([number].into_iter().chain(values).chain(["|".into()]).chain(targets))
    };
    let rows = || std::iter::once(heading.clone()).chain((0..dfa.state_count()).map(row));
    let mut widths = vec![0; heading.len()];
    for cells in rows() {
        for (width, cell) in widths.iter_mut().zip(cells) {
            *width = cell.chars().count().max(*width);
        }
    }
    rows().try_for_each(|cells| {
        let padded = cells.iter().zip(&widths).map(|(cell, &width)| {
            format!("{cell}{}", " ".repeat(width + 2 - cell.chars().count()))
        });
        writeln!(out, "{}", padded.collect::<String>().trim_end())
    })
}

/// Written a row at a time, so that a large table is never held twice.
pub fn write_json(automaton: &Automaton, out: &mut dyn Write) -> Result<()> {
    let Automaton { group, dfa, .. } = automaton;
    let events = Vec::from_iter((0..dfa.event_count).map(|event| automaton.event_name(event)));
    write!(out, "{{\n  \"events\": {}", serde_json::to_string(&events)?)?;
    let states = 0..dfa.state_count();
    let variables = states.clone().map(|state| JsonState { automaton, state });
    write_json_rows("states", variables, out)?;
    write_json_rows("table", states.map(|state| Vec::from_iter(dfa.row(state))), out)?;
    if group.first().accepting().is_some() {
        write!(out, ",\n  \"accepting\": [")?;
        for (index, state) in dfa.accepting_states().enumerate() {
            write!(out, "{}{state}", if index > 0 { "," } else { "" })?;
        }
        write!(out, "]")?;
    }
    writeln!(out, "\n}}")
}

fn write_json_rows(
    key: &str,
    rows: impl Iterator<Item: Serialize>,
    out: &mut dyn Write,
) -> Result<()> {
    write!(out, ",\n  \"{key}\": [")?;
    for (index, row) in rows.enumerate() {
        let separator = if index > 0 { "," } else { "" };
        write!(out, "{separator}\n    {}", serde_json::to_string(&row)?)?;
    }
    write!(out, "\n  ]")
}

/// A state as an object with a member for each variable.
struct JsonState<'a> {
    automaton: &'a Automaton<'a>,
    state: usize,
}

impl Serialize for JsonState<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        let names = self.automaton.group.list_variable_names();
        let values = self.automaton.values(self.state);
        serializer.collect_map(names.zip(values.iter().map(JsonValue::from)))
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum JsonValue {
    Bool(bool),
    Integer(i64),
    List(Vec<JsonValue>),
    Word(String),
}

impl From<&Value> for JsonValue {
    fn from(value: &Value) -> Self {
        match value {
            Value::Bool(boolean) => Self::Bool(*boolean),
            Value::Number(number) => Self::Integer(*number as i64),
            Value::List(items) => Self::List(items.iter().map(Self::from).collect()),
            word => Self::Word(format_brief(word)),
        }
    }
}

pub fn write_dot(automaton: &Automaton, out: &mut dyn Write) -> Result<()> {
    let quoted = |text: &str| {
        let escaped = escape_control_characters(text)
            .replace('\\', r"\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;");
        format!("\"{}\"", escaped.replace('\n', r"\n"))
    };
    writeln!(out, "digraph {} {{", quoted(automaton.group.first().name.as_str()))?;
    writeln!(out, "  rankdir=LR;\n  start [shape=point];\n  start -> s0;")?;
    for (state, &accepts) in automaton.dfa.accepting.iter().enumerate() {
        let accepting_attribute = if accepts { ", peripheries=2" } else { "" };
        writeln!(
            out,
            "  s{state} [label={}{accepting_attribute}];",
            quoted(&state_label(automaton, state))
        )?;
    }
    for (from, to, events) in labelled_edges(automaton) {
        writeln!(out, "  s{from} -> s{to} [label={}];", quoted(&events))?;
    }
    writeln!(out, "}}")
}

pub fn write_mermaid(automaton: &Automaton, out: &mut dyn Write) -> Result<()> {
    // Mermaid parses labels as Markdown and HTML, so other characters become numeric entities.
    let escaped = |text: &str| -> String {
        let escape = |(at, character): (usize, char)| match character {
            '\n' => "<br>".into(),
            '_' if text[..at].ends_with(char::is_alphanumeric) => character.into(),
            ' ' | ',' | '=' | '(' | ')' => character.into(),
            _ if character.is_alphanumeric() => character.into(),
            _ => format!("#{};", u32::from(character)),
        };
        text.char_indices().map(escape).collect()
    };
    writeln!(out, "stateDiagram-v2\n  direction LR")?;
    for state in 0..automaton.dfa.state_count() {
        writeln!(out, "  state \"{}\" as s{state}", escaped(&state_label(automaton, state)))?;
    }
    writeln!(out, "  [*] --> s0")?;
    for (from, to, events) in labelled_edges(automaton) {
        writeln!(out, "  s{from} --> s{to}: {}", escaped(&events))?;
    }
    automaton.dfa.accepting_states().try_for_each(|state| writeln!(out, "  s{state} --> [*]"))
}

fn state_label(automaton: &Automaton, state: usize) -> String {
    if automaton.has_names() {
        return automaton.state_name(state);
    }
    let values = automaton.group.list_variable_names().zip(automaton.values(state));
    let lines = values.map(|(name, value)| format!("\n{name} = {}", format_brief(&value)));
    state.to_string() + &lines.collect::<String>()
}

/// Each pair of states with a transition, and the names of its events.
fn labelled_edges(automaton: &Automaton) -> impl Iterator<Item = (usize, usize, String)> {
    (0..automaton.dfa.state_count()).flat_map(move |from| {
        automaton.dfa.merged_edges(from).into_iter().map(move |(to, events)| {
            let names = Vec::from_iter(events.into_iter().map(|event| automaton.event_name(event)));
            (from, to, names.join(", "))
        })
    })
}
