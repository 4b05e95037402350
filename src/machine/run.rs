//! Runs one step against any host: an event, and the events that it sends.

use std::sync::Arc;

use super::encoding::Encoding;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::limits::SEND_DEPTH;
use crate::base::stack::ensure_stack;
use crate::value::Value;
use crate::value::edit::Edit;
use crate::value::text::{Text, to_text};
use crate::vm::bytecode::{Request, Slot};
use crate::vm::evaluate::{Coroutine, Evaluator, Outcome};
use crate::vm::host::Host;
use crate::vm::machine::{Machine, Nfa, TransitionTable};

#[derive(Debug)]
pub enum EventOutcome<Effect> {
    Accepted(Effect),
    /// With the reason, if the author gave one.
    Rejected(Option<Arc<Text>>),
}

/// A transition function on a machine's cells, which replaces the bodies of its events.
#[derive(Clone, Copy)]
pub enum CellTransitions<'a> {
    Nfa(&'a Nfa),
    Table(&'a TransitionTable),
}

impl<'a> CellTransitions<'a> {
    /// A minimised machine has its table only after `prepare_minimal_tables`.
    pub fn find(machine: &'a Machine) -> Option<Self> {
        match machine.minimal_table.get() {
            Some(Ok(table)) => Some(Self::Table(table)),
            _ => machine.nfa.as_ref().map(Self::Nfa),
        }
    }

    /// If the event instance `event_index` is accepted, fills `after` and returns the cost in operations.
    pub fn apply(
        self,
        machine: &Machine,
        event_index: usize,
        before: &[u64],
        after: &mut [u64],
    ) -> Option<usize> {
        match self {
            Self::Nfa(nfa) => {
                Some(nfa.apply_event(machine.instances[event_index].event, before, after))
            }
            Self::Table(table) => {
                after.copy_from_slice(table.find_successor(before, event_index)?);
                Some(0)
            }
        }
    }
}

/// Called before a sent event runs, with the sender, the receiver and its event index.
pub type SendCallback<'a> =
    &'a mut dyn FnMut(&mut dyn Host, &Machine, &Machine, usize) -> Result<()>;

pub struct StepRunner<'a> {
    on_send: SendCallback<'a>,
    send_depth: usize,
}

impl<'a> StepRunner<'a> {
    pub fn new(on_send: SendCallback<'a>) -> Self {
        Self { on_send, send_depth: 0 }
    }

    /// After a rejection, the caller discards the host's writes.
    pub fn run_event(
        &mut self,
        evaluator: &mut Evaluator,
        machine: &Machine,
        event_index: usize,
    ) -> Result<EventOutcome<()>> {
        let Some(transitions) = CellTransitions::find(machine) else {
            return self.run_body(evaluator, machine, event_index);
        };
        let encoding = Encoding::new(&[machine]);
        evaluator.budget.charge(50 + encoding.sizes.len() + machine.arrows.len() / 8)?;
        let before = encoding.encode(&read_variables(evaluator.host, machine)?);
        let mut after = before.clone();
        let Some(operations) = transitions.apply(machine, event_index, &before, &mut after) else {
            // The body still gives the author's reason.
            return Ok(EventOutcome::Rejected(
                match self.run_body(evaluator, machine, event_index)? {
                    EventOutcome::Rejected(reason) => reason,
                    EventOutcome::Accepted(()) => None,
                },
            ));
        };
        evaluator.budget.charge(operations)?;
        for (slot, value) in machine.slots().zip(encoding.decode(&after)) {
            let (slot, edit) = (Slot(slot as u32), Edit::Set(value));
            evaluator.host.edit_variable(slot, &[], edit, machine.span, evaluator.budget)?;
        }
        Ok(EventOutcome::Accepted(()))
    }

    /// Runs the event's statements and arrows, even if [`CellTransitions`] replace them.
    pub fn run_body(
        &mut self,
        evaluator: &mut Evaluator,
        machine: &Machine,
        event_index: usize,
    ) -> Result<EventOutcome<()>> {
        let program = evaluator.program;
        let (body, arguments) =
            (machine.event_of(event_index).body, &machine.instances[event_index].arguments);
        let mut coroutine = Coroutine::new(program, body, arguments)?;
        loop {
            match evaluator.resume(&mut coroutine)? {
                Outcome::Done(_) => return Ok(EventOutcome::Accepted(())),
                Outcome::Request(Request::Reject) => {
                    return Ok(EventOutcome::Rejected(match coroutine.pop() {
                        Value::None => None,
                        reason => Some(Arc::new(to_text(&reason, program, evaluator.budget)?)),
                    }));
                }
                // The only other request of an event is `send`.
                Outcome::Request(_) => {
                    let [_ease, _duration, event] = [(); 3].map(|()| coroutine.pop());
                    let outcome = self.send_event(evaluator, machine, &event);
                    let outcome =
                        outcome.map_err(|error| coroutine.attach_location(error, program))?;
                    if let EventOutcome::Rejected(_) = outcome {
                        return Ok(outcome);
                    }
                }
            }
        }
    }

    fn send_event(
        &mut self,
        evaluator: &mut Evaluator,
        sender: &Machine,
        event: &Value,
    ) -> Result<EventOutcome<()>> {
        let (receiver, event_index) = evaluator.program.resolve_event_instance(event)?;
        let receiver = evaluator.program.machine(receiver);
        if self.send_depth == SEND_DEPTH {
            let message =
                format!("events send each other past the limit of {SEND_DEPTH} nested sends");
            let help =
                "a sent event runs at once, so a cycle of sends needs a condition that ends it";
            return Err(Diagnostic::error(DiagnosticCode::Limit, message).help(help));
        }
        evaluator.budget.charge(100 + receiver.variables.len())?;
        (self.on_send)(evaluator.host, sender, receiver, event_index)?;
        self.send_depth += 1;
        let outcome = ensure_stack(|| self.run_event(evaluator, receiver, event_index));
        self.send_depth -= 1;
        outcome
    }
}

pub fn read_variables(host: &mut dyn Host, machine: &Machine) -> Result<Vec<Value>> {
    machine.slots().map(|slot| host.read_variable(Slot(slot as u32))).collect()
}
