//! Machines that are explored together, with their events and variables numbered as one list.

use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::value::Value;
use crate::value::text::format_brief;
use crate::vm::Program;
use crate::vm::machine::{Machine, MachineId, Variable};

#[derive(Clone)]
pub struct MachineGroup<'a> {
    /// The first keeps its own event and variable indices.
    pub machines: Vec<&'a Machine>,
}

impl<'a> MachineGroup<'a> {
    /// `first`, and then the machines that are linked to it.
    pub fn new(program: &'a Program, first: &'a Machine) -> Self {
        let others =
            first.group.iter().filter(|&&id| id != first.id).map(|&id| program.machine(id));
        Self { machines: [first].into_iter().chain(others).collect() }
    }

    pub fn first(&self) -> &'a Machine {
        self.machines[0]
    }

    /// Each machine with the group's index of its first event instance.
    pub fn list_event_offsets(&self) -> impl Iterator<Item = (&'a Machine, usize)> {
        self.machines.iter().scan(0, |offset, &machine| {
            *offset += machine.instances.len();
            Some((machine, *offset - machine.instances.len()))
        })
    }

    /// The position in `machines` of the machine that owns `event_index`, and its own index.
    pub fn locate_event(&self, mut event_index: usize) -> (usize, usize) {
        let mut position = 0;
        while let Some(rest) = event_index.checked_sub(self.machines[position].instances.len()) {
            (position, event_index) = (position + 1, rest);
        }
        (position, event_index)
    }

    /// The machine that owns `event_index`, and its own index.
    pub fn resolve_event(&self, event_index: usize) -> (&'a Machine, usize) {
        let (position, event_index) = self.locate_event(event_index);
        (self.machines[position], event_index)
    }

    pub fn resolve_event_id(&self, event_index: usize) -> (MachineId, usize) {
        let (machine, event_index) = self.resolve_event(event_index);
        (machine.id, event_index)
    }

    /// The event instances that are not internal.
    pub fn list_external_events(&self) -> Vec<usize> {
        let events = self.list_event_offsets().flat_map(|(machine, offset)| {
            machine.list_external_events().map(move |event_index| offset + event_index)
        });
        events.collect()
    }

    /// The event instances that match `name`, written as `move`, `move(0, 2)` or `machine.move`.
    pub fn find_events(&self, name: &str) -> Result<Vec<usize>> {
        let mut found = Vec::new();
        for (machine, offset) in self.list_event_offsets() {
            let unqualified =
                name.strip_prefix(machine.name.as_str()).and_then(|it| it.strip_prefix('.'));
            match machine.find_instances(unqualified.unwrap_or(name)) {
                Ok(instances) => found.extend(instances.map(|event_index| offset + event_index)),
                Err(error) if unqualified.is_some() => return Err(error),
                Err(_) => {}
            }
        }
        if found.is_empty() {
            self.first().find_instances(name)?;
        }
        Ok(found)
    }

    /// `name`, after its machine's name if the group has several.
    fn qualify_name(&self, machine: &Machine, name: &str) -> String {
        if self.machines.len() > 1 { format!("{}.{name}", machine.name) } else { name.into() }
    }

    pub fn get_event_name(&self, event_index: usize) -> String {
        let (machine, event_index) = self.resolve_event(event_index);
        self.qualify_name(machine, &machine.instances[event_index].name)
    }

    /// Each variable's slot, machine and declaration.
    pub fn list_variables(&self) -> impl Iterator<Item = (usize, &'a Machine, &'a Variable)> {
        self.machines.iter().flat_map(|&machine| {
            machine.slots().zip(&machine.variables).map(move |(slot, it)| (slot, machine, it))
        })
    }

    pub fn list_variable_names(&self) -> impl Iterator<Item = String> {
        self.list_variables().map(|(_, machine, it)| self.qualify_name(machine, it.name.as_str()))
    }

    pub fn get_initial_values(&self) -> Vec<Value> {
        self.list_variables().map(|(.., variable)| variable.initial.clone()).collect()
    }

    /// A scene state in which the group's variables have `values`, for `fire_event`.
    pub fn create_slots(&self, values: &[Value]) -> Vec<Value> {
        let slot_count = self.machines.iter().map(|machine| machine.slots().end).max();
        let mut slots = vec![Value::None; slot_count.unwrap_or(0)];
        for ((slot, ..), value) in self.list_variables().zip(values) {
            slots[slot] = value.clone();
        }
        slots
    }

    /// `water = high, boat = chamber`, omitting variables that are unchanged from `before`.
    pub fn describe_state(&self, values: &[Value], before: Option<&[Value]>) -> String {
        let differs = |&(index, _): &(usize, String)| {
            before.is_none_or(|before| {
                matches!(before[index].equals(&values[index], &mut Budget::default()), Ok(false))
            })
        };
        let changed = self.list_variable_names().enumerate().filter(differs);
        let assignments =
            changed.map(|(index, name)| format!("{name} = {}", format_brief(&values[index])));
        Vec::from_iter(assignments).join(", ")
    }
}
