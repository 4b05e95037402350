//! A compiled machine: finite variables, events and rules.

mod domain;
mod key_name;
mod nfa;
mod states;
mod table;

use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;
use unicode_normalization::UnicodeNormalization;

pub use self::domain::{Choices, Domain, SUBSET_CELL_BITS, decode_combination, find_choice};
pub use self::key_name::KeyName;
pub use self::nfa::Nfa;
pub use self::states::{Arrow, State};
pub use self::table::TransitionTable;
use super::bytecode::{ChunkId, Slot};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::rich_text::RichText;
use crate::base::source::Span;
use crate::base::suggest::format_alternatives;
use crate::base::symbol::Symbol;
use crate::base::ticks::Ticks;
use crate::syntax::tree::RuleKind;
use crate::value::text::Text;
pub use crate::value::{EventId, MachineId};
use crate::value::{Value, arity_error};

#[derive(Debug)]
pub struct Machine {
    pub id: MachineId,
    pub name: Symbol,
    pub span: Span,
    /// Its variables have the slots from this one on, in order.
    pub first_slot: Slot,
    pub variables: Vec<Variable>,
    pub definitions: Vec<(Symbol, ChunkId)>,
    pub events: Vec<Event>,
    pub events_by_name: FxHashMap<Symbol, u32>,
    /// Each event with each combination of its arguments, in declared order.
    pub instances: Vec<EventInstance>,
    pub rules: Vec<Rule>,
    /// The conditions after `final`.
    pub final_conditions: Vec<ChunkId>,
    /// Its named states. The variable `state` holds a leaf, or with `nfa` a list of them.
    pub states: Vec<State>,
    pub arrows: Vec<Arrow>,
    /// For a nondeterministic machine and those constructed from one, what replaces the bodies of
    /// its events.
    pub nfa: Option<Nfa>,
    pub construction: Option<Construction>,
    /// For [`Construction::Minimized`], what replaces the bodies and `nfa`. It is computed on first
    /// use, because it may pass the limit on states, which compiling does not know.
    pub minimal_table: OnceLock<Result<TransitionTable>>,
    /// Itself and the machines linked to it by reads and sends, directly or not, in ascending order.
    pub group: Arc<[MachineId]>,
}

/// The function that made a machine. The last two start from a copy of their operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Construction {
    Regex,
    Determinized,
    Minimized,
}

#[derive(Debug)]
pub struct Variable {
    pub name: Symbol,
    pub span: Span,
    pub domain: Domain,
    pub initial: Value,
}

#[derive(Debug)]
pub struct Event {
    pub name: Symbol,
    pub span: Span,
    pub parameters: Vec<(Symbol, Domain)>,
    pub keys: Vec<KeyName>,
    /// Takes the arguments, mutates variables through the host, and may yield a rejection or a `send`.
    pub body: ChunkId,
    /// Whether it fires only when another event sends it.
    pub is_internal: bool,
    pub instances: std::ops::Range<usize>,
}

#[derive(Debug)]
pub struct EventInstance {
    pub event: u32,
    /// `open`, or with arguments `move(0, 2)`.
    pub name: String,
    pub arguments: Vec<Value>,
    pub label: Option<Arc<Text>>,
    pub duration: Ticks,
    pub ease: Value,
    pub after: Option<Ticks>,
    /// The text that names an audio file, and its span.
    pub sound: Option<(Value, Span)>,
}

#[derive(Debug)]
pub struct Rule {
    pub kind: RuleKind,
    pub name: Symbol,
    pub span: Span,
    /// Gives a list of functions without arguments. The condition is that all of them are true.
    pub conjuncts: ChunkId,
    /// The condition after `leads to`.
    pub response: Option<ChunkId>,
    /// Whether it reads `previous`, and so is about transitions and not states.
    pub reads_previous: bool,
}

#[derive(Clone, Copy, Debug)]
pub enum Member {
    Variable(Slot),
    Definition(ChunkId),
}

impl Machine {
    pub fn slots(&self) -> std::ops::Range<usize> {
        self.first_slot.index()..self.first_slot.index() + self.variables.len()
    }

    pub fn initial_state(&self) -> Vec<Value> {
        self.variables.iter().map(|variable| variable.initial.clone()).collect()
    }

    pub fn is_linked(&self) -> bool {
        self.group.len() > 1
    }

    pub fn member(&self, name: Symbol) -> Option<Member> {
        let variable = self.variables.iter().position(|variable| variable.name == name);
        let definition = || self.definitions.iter().find(|(defined, _)| *defined == name);
        variable
            .map(|index| Member::Variable(Slot(self.first_slot.0 + index as u32)))
            .or_else(|| definition().map(|&(_, code)| Member::Definition(code)))
    }

    /// The definition `accepting`, which `accept` declares.
    pub fn accepting(&self) -> Option<ChunkId> {
        self.definitions.iter().find(|(name, _)| name == "accepting").map(|&(_, code)| code)
    }

    pub fn find_event(&self, name: &str) -> Result<Value> {
        let &event = self
            .events_by_name
            .get(&Symbol::new(name))
            .ok_or_else(|| self.unknown_event_error(name))?;
        let is_complete = self.events[event as usize].parameters.is_empty();
        Ok(Value::Event(EventId { machine: self.id, event }, is_complete.then_some(0)))
    }

    /// The index of the variable that holds its named states, if it has them.
    pub fn state_variable(&self) -> Option<usize> {
        let index = self.variables.iter().position(|variable| variable.name == *"state");
        index.filter(|_| !self.states.is_empty())
    }

    /// The event instances that match a command-line `name` such as `move` or `move(0,2)`.
    pub fn find_instances(&self, name: &str) -> Result<std::ops::Range<usize>> {
        let name: String = name.nfc().collect();
        if let Some(&event) = self.events_by_name.get(&Symbol::new(&name)) {
            return Ok(self.events[event as usize].instances.clone());
        }
        let has_name =
            |instance: &EventInstance| instance.name.replace(' ', "") == name.replace(' ', "");
        let instance = self
            .instances
            .iter()
            .position(has_name)
            .ok_or_else(|| self.unknown_event_error(&name))?;
        Ok(instance..instance + 1)
    }

    fn unknown_event_error(&self, name: &str) -> Diagnostic {
        let events = self.events.iter().map(|event| event.name.as_str());
        Diagnostic::error(
            DiagnosticCode::UnknownName,
            format!("`{}` has no event `{name}`", self.name),
        )
        .help(format!("use {}", format_alternatives(events.clone())))
        .suggest(name, events)
    }

    /// The event instances that a viewer or a script can fire.
    pub fn list_external_events(&self) -> impl Iterator<Item = usize> {
        let events = self.events.iter().filter(|event| !event.is_internal);
        events.flat_map(|event| event.instances.clone())
    }

    pub fn event_of(&self, instance: usize) -> &Event {
        &self.events[self.instances[instance].event as usize]
    }

    /// An event instance as a value for `send` and `click`.
    pub fn instance_value(&self, instance: usize) -> Value {
        let id = EventId { machine: self.id, event: self.instances[instance].event };
        Value::Event(id, Some((instance - self.event_of(instance).instances.start) as u32))
    }
}

impl EventInstance {
    /// The display name: its label, or else its name with spaces.
    pub fn title(&self, language: usize) -> RichText {
        match &self.label {
            Some(label) => label.get(language).clone(),
            None => self.name.replace('_', " ").into(),
        }
    }
}

/// The error for firing the internal event `name` from outside a machine.
pub fn create_internal_event_error(name: Symbol) -> Diagnostic {
    let message = format!("`{name}` is internal, so only another event can send it");
    Diagnostic::error(DiagnosticCode::Semantic, message)
        .help("fire the event that sends it, or remove it from `internal`")
}

impl Event {
    /// The index, among this event's instances, of the one with `arguments`.
    pub fn combination_index(&self, arguments: &[Value]) -> Result<u32> {
        let count = self.parameters.len();
        if arguments.len() != count {
            return Err(arity_error(Some(self.name.as_str()), count, count, arguments.len()));
        }
        let mut combination = 0;
        for ((name, domain), argument) in self.parameters.iter().zip(arguments) {
            let index = domain
                .index_of(argument)
                .ok_or_else(|| domain.out_of_domain_error(*name, argument))?;
            combination = combination * domain.cardinality() + index;
        }
        Ok(combination as u32)
    }
}
