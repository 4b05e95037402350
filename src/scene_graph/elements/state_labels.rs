//! The texts by which `diagram` and `transitions` name a machine's states and events.

use super::machine_view::MachineView;
use super::state_graph::{GraphKind, StateGraph, find_named_state};
use crate::base::rich_text::RichText;
use crate::scene_graph::build::Builder;
use crate::value::text::{self, format_brief};
use crate::value::{Record, Value};
use crate::vm::machine::{Domain, Machine};

/// Smaller text is illegible when projected.
pub const MIN_LEGIBLE_FONT_SIZE: f64 = 14.0;
pub const EMPTY_MOVE: &str = "ε";
/// A larger set of states is broken into lines in a diagram.
const MAX_MEMBERS_PER_LINE: usize = 4;

#[derive(Clone, Copy, PartialEq)]
pub enum LabelStyle {
    /// `water = cold` on a line for each variable.
    Assignments,
    /// `cold, ¬power`.
    Values,
    /// The state's name, or else its number.
    Name,
    /// Like `Name`, on one line.
    Cell,
}

pub struct StateLabels<'a> {
    machine: &'a Machine,
    graph: &'a StateGraph,
    language: usize,
    /// Whether states are named by their values instead of their numbers.
    pub has_names: bool,
}

impl<'a> StateLabels<'a> {
    pub fn new(view: &MachineView<'a>, graph: &'a StateGraph, language: usize) -> Self {
        let machine = view.machine;
        let has_names = !machine.states.is_empty()
            || matches!(&machine.variables[..], [only] if !matches!(only.domain, Domain::Array(..)));
        Self { machine, graph, language, has_names }
    }

    /// The key that identifies `state` in a scene, as in `node[idle]` and `node[3]`.
    pub fn get_key(&self, state: usize) -> Value {
        match &self.graph.values[state][..] {
            [only] if self.has_names && !matches!(only, Value::List(_)) => only.clone(),
            _ => state.into(),
        }
    }

    /// The value that `node_label` receives for `state`.
    pub fn create_argument(&self, state: usize) -> Value {
        match &self.graph.values[state][..] {
            [only] if !self.machine.states.is_empty() => only.clone(),
            values => Record::create_value(
                self.machine.variables.iter().map(|variable| variable.name).collect(),
                values.to_vec(),
            ),
        }
    }

    pub fn format(&self, state: usize, style: LabelStyle) -> RichText {
        let values = &self.graph.values[state];
        let varying = self.graph.varying.iter().map(|&index| {
            (self.machine.variables[index].name.as_str().replace('_', " "), &values[index])
        });
        match style {
            LabelStyle::Assignments if !self.graph.varying.is_empty() => {
                let lines =
                    varying.map(|(name, value)| format!("{name} = {}", format_brief(value)));
                Vec::from_iter(lines).join("\n").into()
            }
            LabelStyle::Values if !self.graph.varying.is_empty() => {
                let items = varying.map(|(name, value)| match value {
                    Value::Bool(true) => name,
                    Value::Bool(false) => format!("¬{name}"),
                    _ => format_brief(value),
                });
                join_items(items.map(RichText::from).collect(), 2)
            }
            _ if !self.has_names => state.to_string().into(),
            _ if self.graph.kind != GraphKind::Reachable => {
                self.machine.states[state].get_title(self.language)
            }
            _ => self.format_named(values, style),
        }
    }

    /// `idle`, `{p, q}`, or with variables beside the named state `idle (2, true)`.
    fn format_named(&self, values: &[Value], style: LabelStyle) -> RichText {
        let Some(state_variable) = self.machine.state_variable() else {
            return format_brief(&values[0]).into();
        };
        let name = &values[state_variable];
        if let Value::List(members) = name {
            let line_length = match style {
                LabelStyle::Cell => usize::MAX,
                _ => MAX_MEMBERS_PER_LINE.max(members.len().isqrt() + 1),
            };
            return format_set(
                members.iter().map(|it| self.format_value(it)).collect(),
                line_length,
            );
        }
        let others =
            self.graph.varying.iter().filter(|&&index| {
                index != state_variable && !self.is_history_of_ancestor(index, name)
            });
        let others = Vec::from_iter(others.map(|&index| self.format_value(&values[index])));
        let mut title = self.format_value(name);
        if !others.is_empty() {
            title.push_str(" (");
            title.append(&join_items(others, usize::MAX));
            title.push_str(")");
        }
        title
    }

    /// Whether `variable` is the history of a parent of `leaf`, which `leaf` itself determines.
    fn is_history_of_ancestor(&self, variable: usize, leaf: &Value) -> bool {
        let name = self.machine.variables[variable].name.as_str();
        let Some(parent) = name.strip_prefix("history(").and_then(|it| it.strip_suffix(')')) else {
            return false;
        };
        find_named_state(self.machine, leaf).is_some_and(|leaf| {
            let mut states = self.machine.states.iter();
            states.any(|it| it.descendants.contains(&leaf) && format_brief(&it.name) == parent)
        })
    }

    /// The title of the state that `value` names, or else the value itself.
    fn format_value(&self, value: &Value) -> RichText {
        match find_named_state(self.machine, value) {
            Some(state) => self.machine.states[state].get_title(self.language),
            None => format_brief(value).into(),
        }
    }
}

/// Joins `items` with commas, in lines of about equal length and at most `line_length` items.
pub fn join_items(items: Vec<RichText>, line_length: usize) -> RichText {
    let line_length = items.len().div_ceil(items.len().div_ceil(line_length).max(1));
    let mut text = RichText::default();
    for (index, item) in items.iter().enumerate() {
        if index > 0 {
            text.push_str(if index.is_multiple_of(line_length) { ",\n" } else { ", " });
        }
        text.append(item);
    }
    text
}

pub fn format_set(members: Vec<RichText>, line_length: usize) -> RichText {
    let mut text = RichText::from("{");
    text.append(&join_items(members, line_length));
    text.push_str("}");
    text
}

/// The full title of `event`. With `by_time`, the timer of `a -> b after 2s` shows its duration.
pub fn format_event_title(
    builder: &Builder,
    view: &MachineView,
    event: usize,
    by_time: bool,
) -> RichText {
    let (instance, context) =
        (&view.machine.instances[view.event_indices[event]], builder.partial.frame);
    match instance.after {
        Some(after)
            if by_time && instance.label.is_none() && instance.name.starts_with("leave_") =>
        {
            let decimal_mark = &context.program.languages[context.language].decimal_mark;
            format!("{} s", text::format_number(after.seconds(), None, decimal_mark)).into()
        }
        _ => instance.title(context.language),
    }
}

/// A keyboard key that is bound to `event` and to no other shown event.
pub fn find_unique_key(view: &MachineView, event: usize) -> Option<&'static str> {
    let keys = |index: usize| &view.machine.event_of(index).keys;
    let binding_count =
        |key| view.event_indices.iter().filter(|&&index| keys(index).contains(key)).take(2).count();
    keys(view.event_indices[event])
        .iter()
        .find(|key| binding_count(key) == 1)
        .map(|key| key.0.as_str())
}
