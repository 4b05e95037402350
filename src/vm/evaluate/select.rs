//! The general forms of indexing and of reading a field.

use super::dispatch::Interpreter;
use crate::base::diagnostic::Result;
use crate::base::symbol::Symbol;
use crate::value::address::LoopKey;
use crate::value::{Value, select, text};
use crate::vm::bytecode::Slot;
use crate::vm::host::ElementField;
use crate::vm::instruction::{Operand, Space};
use crate::vm::machine::{MachineId, Member};
use crate::vm::program::title_or;

impl Interpreter<'_, '_> {
    pub(super) fn read_item(&mut self, container: Operand, key: Operand) -> Result<Value> {
        let (program, key) = (self.evaluator.program, self.load(key)?);
        let loaded;
        let value = match self.memory.get_present(container) {
            Some(value) => value,
            None => {
                // The host learns which item is read. An error recurs below, with its location.
                let evaluator = &mut *self.evaluator;
                if container.is_in(Space::Variable)
                    && let slot = Slot(container.index())
                    && let Ok(item) =
                        evaluator.host.read_variable_item(slot, &key, evaluator.budget)
                {
                    return Ok(item);
                }
                loaded = self.load(container)?;
                &loaded
            }
        };
        let budget = &mut *self.evaluator.budget;
        let item = match *value {
            Value::Element(ref address) => address.path.with_key(LoopKey::new(key, budget)?).into(),
            Value::Machine(machine) => {
                let name = text::to_text(&key, program, budget)?;
                program.linked_machine(machine)?.find_event(name.source(0))?
            }
            _ => select::get_item(value, &key, budget)
                .or_else(|error| program.stage.index_palette(value, &key).ok_or(error))?,
        };
        self.memory.release(container);
        Ok(item)
    }

    pub(super) fn read_child(&mut self, parent: Operand, name: Symbol) -> Result<Value> {
        match self.load(parent)? {
            Value::Element(address) => Ok(address.child(name).into()),
            other => select::get_item(&other, &Value::Word(name), self.evaluator.budget),
        }
    }

    pub(super) fn read_field(&mut self, container: Operand, name: Symbol) -> Result<Value> {
        let container = self.load(container)?;
        let (program, evaluator) = (self.evaluator.program, &mut *self.evaluator);
        let on_stage = !evaluator.active_definitions.is_empty();
        let field = ElementField { element: None, name, on_stage, stage_size: program.stage.size };
        match container {
            Value::Machine(machine) => self.read_member(machine, name),
            Value::Stage if name == *"title" => Ok(title_or(&program.stage.title, "")),
            Value::Stage if name == *"theme" => Ok(program.stage.theme_record.clone()),
            Value::Stage => evaluator.host.read_element_field(field, evaluator.budget),
            Value::Element(address) if !program.library.is_readable(name.as_str()) => {
                Ok(address.child(name).into())
            }
            Value::Element(address) => {
                let field = ElementField { element: Some(&address), ..field };
                evaluator.host.read_element_field(field, evaluator.budget)
            }
            container => select::get_item(&container, &Value::Word(name), evaluator.budget),
        }
    }

    /// A field of a machine that was passed as a value.
    fn read_member(&mut self, machine: MachineId, name: Symbol) -> Result<Value> {
        let machine = self.evaluator.program.linked_machine(machine)?;
        match machine.member(name) {
            Some(Member::Variable(slot)) => self.evaluator.host.read_variable(slot),
            Some(Member::Definition(id)) => {
                self.with_nested_depth(|evaluator| evaluator.evaluate_definition(id))
            }
            None => machine.find_event(name.as_str()),
        }
    }
}
