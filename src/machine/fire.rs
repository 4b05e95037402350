//! Firing one event on a scene's state.

use super::minimal_table::prepare_minimal_tables;
pub use super::run::EventOutcome;
use super::run::{StepRunner, read_variables};
use super::system::ExploreOptions;
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::source::Span;
use crate::value::Value;
use crate::value::edit::{self, Edit};
use crate::vm::Program;
use crate::vm::bytecode::Slot;
use crate::vm::evaluate::Evaluator;
use crate::vm::host::Host;
use crate::vm::machine::{Machine, MachineId};

/// What an accepted event does.
#[derive(Debug, Default)]
pub struct EventEffect {
    /// The final value of each variable that it wrote, of any machine.
    pub writes: Vec<(Slot, Value)>,
    /// The events that it sent, directly or not, in order.
    pub sends: Vec<SentEvent>,
}

#[derive(Debug)]
pub struct SentEvent {
    pub sender: MachineId,
    pub receiver: MachineId,
    pub event_index: usize,
    /// The receiver's variables when the event arrived.
    pub from: Vec<Value>,
}

impl EventEffect {
    /// Gives the variables of `machine` these `values`, as `reset` does.
    pub fn from_values(machine: &Machine, values: Vec<Value>) -> Self {
        let slots = machine.slots().map(|slot| Slot(slot as u32));
        Self { writes: slots.zip(values).collect(), sends: Vec::new() }
    }

    /// The scene's state after the event, given the one before it.
    pub fn apply(&self, slots: &[Value]) -> Vec<Value> {
        let mut slots = slots.to_vec();
        self.writes.iter().for_each(|(slot, value)| slots[slot.index()] = value.clone());
        slots
    }
}

/// Fires `event_index` in the scene state `slots`. A value left outside its domain is an error.
pub fn fire_event(
    program: &Program,
    machine: &Machine,
    event_index: usize,
    slots: &[Value],
    budget: &mut Budget,
) -> Result<EventOutcome<EventEffect>> {
    budget.charge(20 + machine.group.len())?;
    let machines = || machine.group.iter().map(|&id| program.machine(id));
    prepare_minimal_tables(program, machines(), &ExploreOptions::new(budget.cancel_token()))?;
    let (mut host, mut sends) = (OverlayHost { slots, writes: Vec::new() }, Vec::new());
    let mut record_send =
        |host: &mut dyn Host, sender: &Machine, receiver: &Machine, event_index| {
            let from = read_variables(host, receiver)?;
            sends.push(SentEvent { sender: sender.id, receiver: receiver.id, event_index, from });
            Ok(())
        };
    let evaluator = &mut Evaluator::new(program, &mut host, budget);
    if let EventOutcome::Rejected(reason) =
        StepRunner::new(&mut record_send).run_event(evaluator, machine, event_index)?
    {
        return Ok(EventOutcome::Rejected(reason));
    }
    for (slot, value, span) in host.writes.iter().rev() {
        let owner = machines().find(|machine| machine.slots().contains(&slot.index()));
        let owner = owner.expect("an event writes only the variables of its group");
        let variable = &owner.variables[slot.index() - owner.first_slot.index()];
        if variable.domain.index_of(value).is_none() {
            return Err(variable.domain.out_of_domain_error(variable.name, value).at(*span));
        }
    }
    let writes = host.writes.into_iter().map(|(slot, value, _)| (slot, value)).collect();
    Ok(EventOutcome::Accepted(EventEffect { writes, sends }))
}

/// The index of the timed event that fires first in `slots` if no other event is sent.
pub fn first_timer(
    program: &Program,
    machine: &Machine,
    slots: &[Value],
    budget: &mut Budget,
) -> Result<Option<usize>> {
    let mut first: Option<usize> = None;
    budget.charge(machine.instances.len() / 4)?;
    for (index, instance) in machine.instances.iter().enumerate() {
        if instance.after.is_some()
            && first.is_none_or(|first| instance.after < machine.instances[first].after)
            && matches!(
                fire_event(program, machine, index, slots, budget)?,
                EventOutcome::Accepted(_)
            )
        {
            first = Some(index);
        }
    }
    Ok(first)
}

/// Keeps the writes apart from the scene's state, so that a rejected step changes nothing.
struct OverlayHost<'a> {
    slots: &'a [Value],
    /// Each written variable, its value and its last write's span, with the latest last.
    writes: Vec<(Slot, Value, Span)>,
}

impl Host for OverlayHost<'_> {
    fn read_variable(&mut self, slot: Slot) -> Result<Value> {
        let written = self.writes.iter().rfind(|(written, ..)| *written == slot);
        Ok(written.map_or(&self.slots[slot.index()], |(_, value, _)| value).clone())
    }

    fn edit_variable(
        &mut self,
        slot: Slot,
        path: &[Value],
        edit: Edit,
        span: Span,
        budget: &mut Budget,
    ) -> Result<Value> {
        let mut value = match self.writes.iter().rposition(|(written, ..)| *written == slot) {
            Some(position) => self.writes.remove(position).1,
            None => self.slots[slot.index()].clone(),
        };
        let removed = edit::apply(&mut value, path, edit, budget)?;
        self.writes.push((slot, value, span));
        Ok(removed)
    }
}
