//! Compares two machines, each with those linked to it.

use std::fmt::Write;

use indexmap::IndexMap;
use rustc_hash::FxHashMap;

use super::automaton::Automaton;
use super::dfa::{Dfa, Difference, Disagreement};
use super::group::MachineGroup;
use super::system::{ExploreOptions, out_of_memory};
use super::trace::pluralize;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::report::escape_control_characters;
use crate::vm::Program;

/// One of the two machines. Event indices are those of `group`.
pub struct Operand<'a> {
    pub group: MachineGroup<'a>,
    pub visible_events: Vec<usize>,
    /// Events that may fire at any time, without being observed.
    pub hidden_events: Vec<usize>,
}

pub struct Verdict {
    pub is_same: bool,
    pub explanation: String,
}

/// For each event's name, its index in each operand that has it.
type Alphabet = IndexMap<String, [Option<usize>; 2]>;

pub fn compare_machines(
    program: &Program,
    operands: [Operand; 2],
    options: &ExploreOptions,
) -> Result<Verdict> {
    let machines = operands.each_ref().map(|operand| operand.group.first());
    let names = format!("`{}` and `{}`", machines[0].name, machines[1].name);
    let is_by_language = machines.iter().all(|machine| machine.accepting().is_some());
    // A pattern rejects the characters that it does not mention.
    let has_all_events = is_by_language && machines.iter().any(|machine| machine.nfa.is_some());
    let mut alphabet = pair_events(&operands);
    alphabet.retain(|_, indices| has_all_events || indices.iter().all(Option::is_some));
    if alphabet.is_empty() && !has_all_events {
        let message = format!("{names} share no event, so there is nothing to compare");
        let error = Diagnostic::error(DiagnosticCode::Usage, message);
        return Err(error.help("give the events that mean the same the same names"));
    }
    let [first, second] = [0, 1].map(|side| {
        let indices = Vec::from_iter(alphabet.values().map(|indices| indices[side]));
        move |operand| Observation::derive(program, operand, &indices, is_by_language, options)
    });
    let pair = [first(&operands[0])?, second(&operands[1])?];
    let bytes = pair[0].dfa.bytes_to_compare(&pair[1].dfa);
    pair[0]
        .automaton
        .memory_limit
        .check_allocation(bytes, bytes)
        .map_err(|_| out_of_memory("comparing", machines[0]))?;
    Ok(match pair[0].dfa.difference(&pair[1].dfa) {
        None if has_all_events => Verdict {
            is_same: true,
            explanation: format!("{names} are the same: they accept one language"),
        },
        None => Verdict {
            is_same: true,
            explanation: format!("{names} are the same over the events that they share"),
        },
        Some(difference) => {
            let explanation =
                format!("{names} differ on {}", describe_difference(&pair, &alphabet, &difference));
            Verdict { is_same: false, explanation }
        }
    })
}

/// Matches events by their own names. Where linked machines share a name, that is the first
/// machine's, and the others' events go by their qualified names.
fn pair_events(operands: &[Operand; 2]) -> Alphabet {
    let mut alphabet = Alphabet::default();
    for (side, Operand { group, visible_events, .. }) in operands.iter().enumerate() {
        let get_own_name = |event_index| {
            let (machine, event_index) = group.resolve_event(event_index);
            &machine.instances[event_index].name
        };
        let mut use_counts = FxHashMap::<_, usize>::default();
        visible_events.iter().for_each(|&it| *use_counts.entry(get_own_name(it)).or_default() += 1);
        for &event_index in visible_events {
            let name = get_own_name(event_index);
            let is_qualified = use_counts[name] > 1 && event_index >= group.first().instances.len();
            let name = if is_qualified { group.get_event_name(event_index) } else { name.clone() };
            alphabet.entry(name).or_default()[side] = Some(event_index);
        }
    }
    alphabet
}

/// What an observer of the alphabet's events sees of one operand.
struct Observation<'a> {
    /// Its own `dfa` has been moved out.
    automaton: Automaton<'a>,
    dfa: Dfa,
    /// How many of the first states of `dfa` are those of `automaton`.
    shared_state_count: usize,
    has_hidden_events: bool,
}

impl<'a> Observation<'a> {
    fn derive(
        program: &'a Program,
        operand: &Operand<'a>,
        alphabet: &[Option<usize>],
        is_by_language: bool,
        options: &ExploreOptions,
    ) -> Result<Self> {
        let (machine, hidden) = (operand.group.first(), &operand.hidden_events);
        let event_indices = alphabet.iter().flatten().chain(hidden).copied().collect();
        let mut automaton = Automaton::derive(program, machine, event_indices, options)?;
        let mut dfa = std::mem::take(&mut automaton.dfa);
        let to_diagnostic = |error| options.to_diagnostic(error, machine);
        if !hidden.is_empty() {
            dfa = dfa
                .hide_last_events(hidden.len(), options.max_states, &options.cancel)
                .map_err(to_diagnostic)?;
        }
        let shared_state_count = dfa.state_count();
        if is_by_language {
            let has_event = Vec::from_iter(alphabet.iter().map(Option::is_some));
            dfa = dfa.complete(&has_event, automaton.memory_limit).map_err(to_diagnostic)?;
        }
        Ok(Self { automaton, dfa, shared_state_count, has_hidden_events: !hidden.is_empty() })
    }
}

fn describe_difference(
    pair: &[Observation; 2],
    alphabet: &Alphabet,
    difference: &Difference,
) -> String {
    let Difference { events, disagreement, holds_for_first } = difference;
    let get_name = |&event: &usize| escape_control_characters(&alphabet.keys()[event]);
    let mut text = match events.len() {
        0 => "the empty sequence".into(),
        count => format!("{}:", pluralize(count, "event")),
    };
    events.iter().for_each(|event| _ = write!(text, " {}", get_name(event)));
    for (observation, holds) in pair.iter().zip([*holds_for_first, !holds_for_first]) {
        let (prefix, outcome, link) = match (disagreement, events.split_last()) {
            (Disagreement::Allows, Some((last, prefix))) => (
                prefix,
                format!("{} {}", if holds { "allows" } else { "refuses" }, get_name(last)),
                "",
            ),
            _ => (
                &events[..],
                if holds { "accepts it" } else { "does not accept it" }.into(),
                ", ending",
            ),
        };
        let Observation { automaton, dfa, shared_state_count, has_hidden_events } = observation;
        _ = write!(text, "\n  `{}` {outcome}", automaton.group.first().name);
        match prefix.iter().try_fold(0, |state, &event| dfa.next(state, event)) {
            Some(state) if state >= *shared_state_count => text += ": it refuses one of the events",
            Some(state) if !has_hidden_events => {
                let state = automaton.group.describe_state(&automaton.values(state), None);
                _ = write!(text, "{link} where {}", escape_control_characters(&state));
            }
            _ => {}
        }
    }
    text
}
