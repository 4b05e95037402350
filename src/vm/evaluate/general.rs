//! The general form of each instruction, which accepts any operands and reports errors.

use std::slice;
use std::sync::{Arc, Mutex};

use glam::DVec2;

use super::construct::get_component;
use super::dispatch::{Continuation, Interpreter};
use super::writes::lock_cell;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::source::Span;
use crate::syntax::tree::BinaryOp;
use crate::value::edit::Edit;
use crate::value::text::format_brief;
use crate::value::{Builtin, Key, Value, operators};
use crate::vm::bytecode::{Chunk, ChunkId, Dependency, Slot};
use crate::vm::instruction::{Binary, Comparison, Op, Operand, Space, Unary, Variadic};

/// The most items for which a comprehension reserves memory before it has computed them.
const MAX_RESERVED_ITEMS: usize = 1 << 20;

impl<'a> Interpreter<'_, 'a> {
    #[inline(never)]
    pub(super) fn execute_general(&mut self, op: &Op) -> Result<Continuation> {
        self.evaluator.budget.charge(2)?;
        let next = |()| Continuation::Jump(0);
        let (destination, value) = match *op {
            Op::Move(Unary { destination, source }) => (destination, self.load(source)?),
            Op::Negate(Unary { destination, source }) => {
                (destination, operators::negate(&self.load(source)?)?)
            }
            Op::Not(Unary { destination, source }) => {
                (destination, (!self.load(source)?.as_bool()?).into())
            }
            Op::Add(operands) => return self.execute_binary(BinaryOp::Add, operands),
            Op::Subtract(operands) => return self.execute_binary(BinaryOp::Subtract, operands),
            Op::Multiply(operands) => return self.execute_binary(BinaryOp::Multiply, operands),
            Op::Divide(operands) => return self.execute_binary(BinaryOp::Divide, operands),
            Op::Mod(operands) => return self.execute_binary(BinaryOp::Mod, operands),
            Op::Div(operands) => return self.execute_binary(BinaryOp::Div, operands),
            Op::Power(operands) => return self.execute_binary(BinaryOp::Power, operands),
            Op::Binary(operator, operands) => return self.execute_binary(operator, operands),
            Op::Vec2(Binary { destination, left, right }) => {
                let (x, y) = (self.load(left)?, self.load(right)?);
                (destination, DVec2::new(get_component(&x)?, get_component(&y)?).into())
            }

            Op::JumpIf { expected, condition, offset } => {
                let is_taken = self.load(condition)?.as_bool()? == expected;
                return Ok(Continuation::Jump(if is_taken { offset } else { 0 }));
            }
            Op::JumpIfLess(operands) => return self.compare(BinaryOp::Less, operands),
            Op::JumpIfLessOrEqual(operands) => {
                return self.compare(BinaryOp::LessOrEqual, operands);
            }
            Op::JumpIfGreater(operands) => return self.compare(BinaryOp::Greater, operands),
            Op::JumpIfGreaterOrEqual(operands) => {
                return self.compare(BinaryOp::GreaterOrEqual, operands);
            }
            Op::JumpIfEqual(operands) => return self.compare(BinaryOp::Equal, operands),
            Op::JumpIfIn(operands) => return self.compare(BinaryOp::In, operands),
            Op::Switch(subject, table) => {
                let key = Key::new(self.load(subject)?).ok();
                let offset =
                    key.and_then(|key| self.get_chunk().switches[table as usize].get(&key));
                return Ok(Continuation::Jump(offset.copied().unwrap_or(0)));
            }
            Op::BeginLoop(Unary { destination, source }, offset) => {
                let items = self.load_loop_source(source)?;
                self.memory.set(destination, items);
                self.memory.set(destination.skip(1), -1.0);
                return Ok(Continuation::Jump(offset));
            }

            Op::Index(operands) | Op::ChainedIndex(operands) => {
                (operands.destination, self.read_item(operands.left, operands.right)?)
            }
            Op::Field(_, operands, name) | Op::ChainedField(_, operands, name) => {
                (operands.destination, self.read_field(operands.source, name)?)
            }
            Op::Child(operands, name) => {
                (operands.destination, self.read_child(operands.source, name)?)
            }

            Op::SetVariable { root, value } => return self.set_part(root, [], value).map(next),
            Op::SetItem { root, key, value } => return self.set_part(root, [key], value).map(next),
            Op::SetNestedItem { root, keys, value } => {
                return self.set_part(root, keys, value).map(next);
            }
            Op::AddAssign { root, value } => return self.add_assign(root, value).map(next),
            Op::Push { root, value } => {
                let value = self.load(value)?;
                return self.edit(root, &[], Edit::Push(value)).map(drop).map(next);
            }
            Op::Pop(Unary { destination, source }) => {
                (destination, self.edit(source, &[], Edit::Pop)?)
            }
            Op::Edit { kind, is_cell, root, operands } => {
                (operands.destination, self.edit_with_operands(kind, is_cell, root, operands)?)
            }
            Op::NewList(Unary { destination, source }) => {
                let capacity = match self.memory.get(source) {
                    items @ (Value::List(_) | Value::Range(..)) => items.length()?,
                    _ => 0,
                };
                self.evaluator.budget.charge(8)?;
                (destination, Value::list(Vec::with_capacity(capacity.min(MAX_RESERVED_ITEMS))))
            }
            Op::Construct(operands, constructor) => {
                (operands.destination, self.construct(constructor, operands)?)
            }

            Op::CallCode(arguments, code) => return self.push_frame(code, &[], arguments),
            Op::Call(arguments, callee) => return self.call_value(callee, arguments),
            Op::CallBuiltin(arguments, builtin) => {
                let call =
                    |this: &mut Self, values: &mut [Value]| this.call_builtin(builtin, values);
                (arguments.destination, self.with_operands(arguments, call)?)
            }
            Op::CallUnary(operands, builtin)
            | Op::Abs(operands, builtin)
            | Op::Sqrt(operands, builtin)
            | Op::Floor(operands, builtin)
            | Op::Length(operands, builtin)
            | Op::Len(operands, builtin) => {
                let argument = self.load(operands.source)?;
                (operands.destination, self.call_builtin(builtin, slice::from_ref(&argument))?)
            }
            Op::Min(operands, builtin)
            | Op::Max(operands, builtin)
            | Op::Dot(operands, builtin) => {
                let arguments = [self.load(operands.left)?, self.load(operands.right)?];
                (operands.destination, self.call_builtin(builtin, &arguments)?)
            }

            Op::Return { value, local_count } => return self.return_to_caller(value, local_count),

            Op::MakeCell(Unary { destination, source }) => {
                (destination, Value::Cell(Arc::new(Mutex::new(self.load(source)?))))
            }
            Op::ReadCell(Unary { destination, source }) => {
                (destination, lock_cell(self.memory.get(source)).clone())
            }
            Op::Time(destination) => (destination, self.evaluator.host.time()?.into()),
            Op::Previous(is_previous) => {
                self.evaluator.host.read_previous(is_previous);
                return Ok(Continuation::Jump(0));
            }
            Op::NoMatch(subject) => {
                let subject = format_brief(self.memory.get(subject));
                let message = format!("this `match` has no case for {subject}");
                return Err(Diagnostic::error(DiagnosticCode::InvalidValue, message)
                    .help("add that case, or `_: …` for the rest"));
            }
            Op::Release(_)
            | Op::Jump(_)
            | Op::JumpIfPresent(..)
            | Op::Next(..)
            | Op::SwapItems { .. }
            | Op::Yield { .. } => unreachable!("{op:?} has no general form"),
        };
        self.memory.set(destination, value);
        Ok(Continuation::Jump(0))
    }

    pub(super) fn get_chunk(&mut self) -> &'a Chunk {
        self.evaluator.program.chunk(self.get_frame().code)
    }

    /// The value of `operand`, which is released if it is a temporary.
    #[inline(always)]
    pub(super) fn load(&mut self, operand: Operand) -> Result<Value> {
        match self.memory.take(operand) {
            Some(value) => Ok(value),
            None => self.load_external(operand),
        }
    }

    /// Reads a variable through the host, or evaluates a definition.
    #[inline(never)]
    fn load_external(&mut self, operand: Operand) -> Result<Value> {
        if operand.is_in(Space::Variable) {
            let slot = Slot(operand.index());
            let value = self.evaluator.host.read_variable(slot);
            return value.map_err(|error| error.at(self.find_use(Dependency::Var(slot))));
        }
        let id = ChunkId(operand.index());
        self.with_nested_depth(|evaluator| evaluator.evaluate_definition(id)).map_err(|error| {
            let (span, definition) =
                (self.find_use(Dependency::Chunk(id)), self.evaluator.program.chunk(id));
            match definition.name {
                Some(name) if error.span.is_some() && error.related.is_empty() => {
                    error.related(span, format!("`{name}` is used here"))
                }
                _ => error.at(span),
            }
        })
    }

    /// The span of the name by which the current instruction reads `dependency`.
    #[cold]
    fn find_use(&mut self, dependency: Dependency) -> Span {
        let instruction = self.coroutine.span(self.evaluator.program);
        let uses = self.get_chunk().dependencies.iter().filter(|(other, _)| *other == dependency);
        let nearest = uses.min_by_key(|(_, span)| span.start.abs_diff(instruction.start));
        nearest.map_or(instruction, |&(_, span)| span)
    }

    /// Runs `operation` on the temporaries of `operands`, and then releases them.
    #[inline(always)]
    pub(super) fn with_operands(
        &mut self,
        operands: Variadic,
        operation: impl FnOnce(&mut Self, &mut [Value]) -> Result<Value>,
    ) -> Result<Value> {
        let values: *mut [Value] = self.memory.get_registers_mut(operands.first, operands.count);
        // SAFETY: nothing else reads these temporaries, and only a new frame moves the stack.
        let values = unsafe { &mut *values };
        let result = operation(self, values);
        values.iter_mut().for_each(Value::release);
        result
    }

    #[inline(always)]
    fn call_builtin(&mut self, builtin: &Builtin, arguments: &[Value]) -> Result<Value> {
        self.with_nested_depth(|evaluator| evaluator.call_builtin(builtin, arguments))
    }

    fn execute_binary(&mut self, operator: BinaryOp, operands: Binary) -> Result<Continuation> {
        let value = self.apply_binary(operator, operands.left, operands.right)?;
        self.memory.set(operands.destination, value);
        Ok(Continuation::Jump(0))
    }

    fn compare(&mut self, operator: BinaryOp, operands: Comparison) -> Result<Continuation> {
        let actual = self.apply_binary(operator, operands.left, operands.right)?.as_bool()?;
        Ok(Continuation::Jump(if actual == operands.expected { operands.offset } else { 0 }))
    }

    #[inline(always)]
    pub(super) fn apply_binary(
        &mut self,
        operator: BinaryOp,
        left: Operand,
        right: Operand,
    ) -> Result<Value> {
        // A temporary is loaded, since `+` can reuse its allocation.
        if !(operator == BinaryOp::Add && left.is_in(Space::Temporary))
            && let (Some(a), Some(b)) =
                (self.memory.get_present(left), self.memory.get_present(right))
        {
            let result = operators::apply_binary(operator, a, b, self.evaluator.budget);
            self.memory.release(left);
            self.memory.release(right);
            return result;
        }
        let (mut a, b) = (self.load(left)?, self.load(right)?);
        if operator == BinaryOp::Add && operators::add_in_place(&mut a, &b, self.evaluator.budget)?
        {
            return Ok(a);
        }
        operators::apply_binary(operator, &a, &b, self.evaluator.budget)
    }

    /// A list or a range.
    fn load_loop_source(&mut self, source: Operand) -> Result<Value> {
        match self.load(source)? {
            source @ (Value::List(_) | Value::Range(..)) => Ok(source),
            count @ Value::Number(_) => {
                let help = format!("to count, write `0..{}`", format_brief(&count));
                Err(count.type_error("a list or a range").help(help))
            }
            other => Ok(Value::list(other.items(self.evaluator.budget)?.into_owned())),
        }
    }
}
