//! Conditions, loops and calls. A condition or a loop returns whether its jump is taken.

use super::FastPath;
use crate::value::Value::{self, Bool, List, Number, Range, Text, Vec2, Word};
use crate::value::select::find_list_index;
use crate::vm::bytecode::ChunkId;
use crate::vm::evaluate::coroutine::Frame;
use crate::vm::evaluate::dispatch::{Cursor, Interpreter};
use crate::vm::instruction::{Comparison, Operand, Register, Space, Unary, Variadic};

/// Comparing longer texts is charged to the budget.
const MAX_TEXT_BYTES: usize = 64;

impl<const IS_LEAF: bool> FastPath<'_, '_, '_, IS_LEAF> {
    #[inline(always)]
    pub fn get_bool(&self, operand: Operand) -> Option<bool> {
        if let Bool(boolean) = *self.get(operand) { Some(boolean) } else { None }
    }

    #[inline(always)]
    pub fn is_present(&self, parameter: Register) -> bool {
        !matches!(self.get(parameter.as_local()), Value::Absent)
    }

    #[inline(always)]
    pub fn try_comparison(
        &self,
        operands: &Comparison,
        compare: impl Fn(f64, f64) -> bool,
    ) -> Option<bool> {
        let (a, b) = self.get_numbers(operands.left, operands.right)?;
        Some(compare(a, b) == operands.expected)
    }

    #[inline(always)]
    pub fn try_equality(&mut self, operands: &Comparison) -> Option<bool> {
        if let Some(is_taken) = self.try_comparison(operands, |a, b| a == b) {
            return Some(is_taken);
        }
        Self::require_calls()?;
        let &Comparison { left, right, expected, .. } = operands;
        let is_equal = match (self.0.memory.get_present(left)?, self.get(right)) {
            (other, Value::None) => matches!(other, Value::None),
            (Text(a), Text(b)) if a.source(0).len() < MAX_TEXT_BYTES => a.equals(b),
            (Word(a), Word(b)) => a == b,
            (Bool(a), Bool(b)) => a == b,
            (Vec2(a), Vec2(b)) => a == b,
            _ => return None,
        };
        self.release(left);
        self.release(right);
        Some(is_equal == expected)
    }

    #[inline(always)]
    pub fn try_membership(&mut self, operands: &Comparison) -> Option<bool> {
        self.charge_lookup()?;
        let Interpreter { memory, last_map_index, .. } = self.0;
        let Value::Map(map) = memory.get(operands.right) else { return None };
        let is_member =
            map.get_with_hint(memory.get_present(operands.left)?, last_map_index).is_some();
        self.release(operands.left);
        self.release(operands.right);
        Some(is_member == operands.expected)
    }

    #[inline(always)]
    pub fn try_begin_loop(&mut self, operands: &Unary) -> Option<()> {
        let index = operands.destination.skip(1);
        (!IS_LEAF || self.get(index.as_local()).is_inline()).then_some(())?;
        match *self.get(operands.source) {
            Range(start, end, is_inclusive) => {
                self.set(operands.destination, Range(start, end, is_inclusive))?;
            }
            List(_) => self.try_move(operands)?,
            Text(ref text) if !IS_LEAF && text.as_ascii().is_some() => self.try_move(operands)?,
            _ => return None,
        }
        self.set(index, -1.0)
    }

    /// Sets the next index and item of the loop whose source is in `source`, if there is one.
    /// It always applies, unless `IS_LEAF`.
    #[inline(always)]
    pub fn try_next(&mut self, source: Register) -> Option<bool> {
        let (counter, item) = (source.skip(1), self.locate(source.skip(2)));
        let &Number(previous) = self.get(counter.as_local()) else { return None };
        let index = previous + 1.0;
        // SAFETY: `item` is a register, and the other pointers are made from references.
        let has_item = unsafe {
            match self.get(source.as_local()) {
                &Range(start, end, is_inclusive) => {
                    let number = start + index;
                    Self::store(&mut *item, number.into())?;
                    number < end || is_inclusive && number == end
                }
                List(items) if let Some(index) = find_list_index(index, items.len()) => {
                    Self::copy(items.get(index)?, item)?;
                    true
                }
                _ if IS_LEAF => return None,
                Text(text) if let Some(character) = text.find_ascii_character(index) => {
                    Self::copy(character, item)?;
                    true
                }
                // Dropping the reference avoids a copy on the list's next write.
                _ => {
                    self.release(source.as_temporary());
                    false
                }
            }
        };
        if let Number(counter) = self.0.memory.get_register_mut(counter) {
            *counter = index;
        }
        Some(has_item)
    }

    /// Enters `code`, unless the stack must grow first.
    #[inline(always)]
    pub fn try_call(
        &mut self,
        code: ChunkId,
        arguments: &Variadic,
        captures: *const [Value],
        cursor: Cursor,
    ) -> Option<Cursor> {
        let this = &mut *self.0;
        let (chunk, frame_count) = (this.chunks.get(code.0 as usize)?, this.coroutine.frames.len());
        let base = this.get_frame().base + arguments.first.byte_offset();
        if base + chunk.register_count * size_of::<Value>() > this.stack_bytes
            || frame_count >= this.max_frame_count
        {
            return None;
        }
        this.get_frame().next = cursor.next;
        let frame = Frame::new(code, chunk, base, arguments.destination, captures);
        // SAFETY: `max_frame_count` is at most the capacity.
        unsafe {
            this.frame = this.frame.add(1);
            this.frame.write(frame);
            this.coroutine.frames.set_len(frame_count + 1);
        }
        this.memory.bind_frame(&frame, this.stack, this.stack_bytes);
        Some(cursor.move_to(frame.next))
    }

    #[inline(always)]
    pub fn try_call_value(
        &mut self,
        callee: Operand,
        arguments: &Variadic,
        cursor: Cursor,
    ) -> Option<Cursor> {
        let Value::Function(closure) = self.get(callee) else { return None };
        let parameter_count = self.0.chunks.get(closure.code.0 as usize)?.parameters.len();
        (parameter_count == arguments.count as usize).then_some(())?;
        self.try_call(closure.code, arguments, closure.captures.as_slice(), cursor)
    }

    #[inline(always)]
    pub fn try_return(
        &mut self,
        value: Operand,
        local_count: u32,
        cursor: Cursor,
    ) -> Option<Cursor> {
        let frame_count = Some(self.0.coroutine.frames.len()).filter(|&count| count > 1)?;
        let caller = self.0.frame.wrapping_sub(1);
        // SAFETY: there are two frames.
        let offset = unsafe { (*caller).base } + self.0.get_frame().destination.byte_offset();
        let target = self.0.stack.wrapping_byte_add(offset);
        let locals = self.0.memory.get_registers_mut(Register::FIRST, local_count);
        (!IS_LEAF || locals.iter().all(Value::is_inline)).then_some(())?;
        // A local is about to be released, so it is moved like a temporary.
        let is_moved = !IS_LEAF && value.is_in(Space::Local);
        let source = if is_moved { Register::new(value.index()).as_temporary() } else { value };
        // SAFETY: `target` is a register of the caller, below the callee's. If it holds the running
        // closure, the source is cloned before that is dropped.
        unsafe { self.transfer(source, target) }?;
        if !IS_LEAF {
            let locals = self.0.memory.get_registers_mut(Register::FIRST, local_count);
            locals.iter_mut().for_each(Value::release);
        }
        // SAFETY: a frame needs no drop.
        unsafe { self.0.coroutine.frames.set_len(frame_count - 1) };
        self.0.frame = caller;
        let caller = *self.0.get_frame();
        self.0.memory.bind_frame(&caller, self.0.stack, self.0.stack_bytes);
        Some(cursor.move_to(caller.next))
    }
}
