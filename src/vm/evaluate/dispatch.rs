//! The interpreter's loop, which starts threaded code and runs what that cannot.

use std::ptr::null_mut;

use super::coroutine::Frame;
use super::memory::Memory;
use super::threaded::run_fast_paths;
use super::{Coroutine, Evaluator, Outcome};
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::limits;
use crate::value::Value;
use crate::vm::bytecode::Chunk;
use crate::vm::instruction::{Op, Operand, Register};

/// This many instructions on their fast paths take about as long as one operation of the `Budget`.
const INSTRUCTIONS_PER_OPERATION: usize = 2;
/// How many instructions run between two charges to the `Budget`. It also bounds the depth of the
/// native stack, should a call between two handlers not become a jump.
const QUANTUM: usize = 256 * INSTRUCTIONS_PER_OPERATION;

/// One resumption of a coroutine.
pub(super) struct Interpreter<'i, 'a> {
    pub memory: Memory,
    pub evaluator: &'i mut Evaluator<'a>,
    pub coroutine: &'i mut Coroutine,
    pub chunks: &'a [Chunk],
    /// The running frame. Like the next three fields, it is valid until a general form pushes one.
    pub frame: *mut Frame,
    pub stack: *mut Value,
    pub stack_bytes: usize,
    /// How many frames fit into the coroutine's allocation and the limit on call depth.
    pub max_frame_count: usize,
    /// For `Map::get_with_hint`.
    pub last_map_index: usize,
    /// Whether threaded code has stopped at an instruction whose fast paths do not apply.
    pub needs_general_form: bool,
}

/// The program counter. It counts executed instructions at the cost of one addition per jump.
#[derive(Clone, Copy)]
pub(super) struct Cursor {
    pub next: *const Op,
    /// The address that `next` would have at the end of the quantum, without a further jump.
    quantum_end: usize,
}

/// Where execution continues after an instruction's general form.
pub(super) enum Continuation {
    Jump(i32),
    /// In the frame that has become the top one.
    SwitchFrame,
}

impl Cursor {
    #[inline(always)]
    fn new(next: *const Op) -> Self {
        Self { next, quantum_end: next.addr().wrapping_add(QUANTUM * size_of::<Op>()) }
    }

    /// Counts `count` instructions as executed.
    #[inline(always)]
    pub fn advance(self, count: usize) -> Self {
        Self { next: self.next.wrapping_add(count), ..self }
    }

    #[inline(always)]
    pub fn move_to(self, next: *const Op) -> Self {
        let distance = next.addr().wrapping_sub(self.next.addr());
        Self { next, quantum_end: self.quantum_end.wrapping_add(distance) }
    }

    #[inline(always)]
    pub fn jump(self, offset: i32) -> Self {
        self.move_to(self.next.wrapping_offset(offset as isize))
    }

    #[inline(always)]
    pub fn has_ended_quantum(self) -> bool {
        self.next.addr().wrapping_sub(self.quantum_end) as isize >= 0
    }

    /// Charges for the instructions since [`Self::new`].
    #[inline(always)]
    fn charge(self, budget: &mut Budget) -> Result<()> {
        let start = self.quantum_end.wrapping_sub(QUANTUM * size_of::<Op>());
        let count = self.next.addr().wrapping_sub(start) / size_of::<Op>();
        budget.charge(count.div_ceil(INSTRUCTIONS_PER_OPERATION))
    }
}

impl<'i, 'a> Interpreter<'i, 'a> {
    #[inline(always)]
    pub fn new(evaluator: &'i mut Evaluator<'a>, coroutine: &'i mut Coroutine) -> Self {
        let (chunks, mut memory) = (evaluator.program.chunks(), Memory::new(evaluator.program));
        memory.bind_variables(evaluator.host.get_variables(), evaluator.program);
        Self {
            memory,
            evaluator,
            coroutine,
            chunks,
            frame: null_mut(),
            stack: null_mut(),
            stack_bytes: 0,
            max_frame_count: 0,
            last_map_index: 0,
            needs_general_form: false,
        }
    }

    #[inline(always)]
    pub fn get_frame(&mut self) -> &mut Frame {
        // SAFETY: a running coroutine has a frame.
        unsafe { &mut *self.frame }
    }

    /// Binds the memory to the top frame, and returns its next instruction.
    #[inline(always)]
    fn activate_top_frame(&mut self) -> *const Op {
        let Coroutine { frames, stack, outer_depth, .. } = &mut *self.coroutine;
        self.max_frame_count = frames.capacity().min(limits::CALL_DEPTH + 1 - *outer_depth);
        self.frame = frames.as_mut_ptr().wrapping_add(frames.len() - 1);
        (self.stack, self.stack_bytes) = (stack.as_mut_ptr(), stack.len() * size_of::<Value>());
        let frame = *self.get_frame();
        self.memory.bind_frame(&frame, self.stack, self.stack_bytes);
        frame.next
    }

    #[inline(always)]
    pub fn run(&mut self) -> Result<Outcome> {
        let mut cursor = Cursor::new(self.activate_top_frame());
        loop {
            cursor = run_fast_paths(self, cursor);
            if !std::mem::take(&mut self.needs_general_form) {
                if cursor.has_ended_quantum() {
                    // An error is located at the next instruction.
                    self.get_frame().next = cursor.advance(1).next;
                    cursor.charge(self.evaluator.budget)?;
                    cursor = Cursor::new(cursor.next);
                }
                continue;
            }
            // SAFETY: a chunk ends with `Return`, and its jumps stay inside it.
            let op = unsafe { &*cursor.next };
            cursor = cursor.advance(1);
            let frame = self.get_frame();
            frame.next = cursor.next;
            match *op {
                Op::Yield { count, first, request } => {
                    let end = frame.base + first.skip(count.into()).byte_offset();
                    self.coroutine.operand_end = end / size_of::<Value>();
                    cursor.charge(self.evaluator.budget)?;
                    return Ok(Outcome::Request(request));
                }
                Op::Return { value, local_count } if self.coroutine.frames.len() == 1 => {
                    cursor.charge(self.evaluator.budget)?;
                    if let Value::Number(number) = *self.memory.get(value) {
                        self.pop_frame(local_count);
                        return Ok(Outcome::Done(number.into()));
                    }
                    let value = self.load(value)?;
                    self.pop_frame(local_count);
                    return Ok(Outcome::Done(value));
                }
                _ => {}
            }
            cursor = match self.execute_general(op)? {
                Continuation::Jump(offset) => cursor.jump(offset),
                Continuation::SwitchFrame => cursor.move_to(self.activate_top_frame()),
            };
        }
    }

    #[inline(always)]
    fn pop_frame(&mut self, local_count: u32) {
        let locals = self.memory.get_registers_mut(Register::FIRST, local_count);
        locals.iter_mut().for_each(Value::release);
        self.coroutine.frames.pop();
    }

    pub(super) fn return_to_caller(
        &mut self,
        value: Operand,
        local_count: u32,
    ) -> Result<Continuation> {
        let (value, destination) = (self.load(value)?, self.get_frame().destination);
        self.pop_frame(local_count);
        self.activate_top_frame();
        self.memory.set(destination, value);
        Ok(Continuation::SwitchFrame)
    }
}
