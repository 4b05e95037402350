//! A suspendable computation, with its registers and call frames on the heap.

use std::sync::Arc;

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::limits;
use crate::base::source::Span;
use crate::value::{Closure, Value, arity_error};
use crate::vm::bytecode::{Chunk, ChunkId};
use crate::vm::instruction::{Op, Register};
use crate::vm::program::Program;

/// It points into its program, so it must be resumed only while that program exists.
#[derive(Clone, Debug, Default)]
pub struct Coroutine {
    /// The registers of all frames. A callee's start at its arguments in the caller's.
    pub(super) stack: Vec<Value>,
    pub(super) frames: Vec<Frame>,
    /// The call depth of the coroutines that started this one.
    pub(super) outer_depth: usize,
    /// The index in `stack` after the last operand of the yielded request.
    pub(super) operand_end: usize,
    /// Owns the captures of a branch's first frame.
    function: Option<Arc<Closure>>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Frame {
    pub code: ChunkId,
    /// The caller's register for the return value.
    pub destination: Register,
    /// The next instruction. The running frame's is updated only before it can be read.
    pub next: *const Op,
    /// The byte offset of its registers in the stack.
    pub base: usize,
    pub constants: *const [Value],
    /// Owned by the called value, which the caller retains.
    pub captures: *const [Value],
}

// SAFETY: the pointers are to immutable data that is `Sync`.
unsafe impl Send for Frame {}
unsafe impl Sync for Frame {}

impl Coroutine {
    /// A coroutine that will run `code`.
    pub fn new(program: &Program, code: ChunkId, arguments: &[Value]) -> Result<Self> {
        let mut coroutine = Self::default();
        coroutine.start(program, code, &[], arguments)?;
        Ok(coroutine)
    }

    /// A coroutine that will run `function` as if this one had called it.
    pub fn spawn_branch(&self, program: &Program, function: Arc<Closure>) -> Result<Self> {
        let mut coroutine = Self { outer_depth: self.depth(), ..Self::default() };
        coroutine.start(program, function.code, &function.captures, &[])?;
        coroutine.function = Some(function);
        Ok(coroutine)
    }

    /// Pushes the first frame. `captures` must outlive it.
    #[inline]
    pub(super) fn start(
        &mut self,
        program: &Program,
        code: ChunkId,
        captures: &[Value],
        arguments: &[Value],
    ) -> Result<()> {
        let chunk = program.chunk(code);
        check_arity(chunk, arguments.len())?;
        self.reserve_frame(0, chunk)?;
        let (given, omitted) = self.stack[..chunk.parameters.len()].split_at_mut(arguments.len());
        given.iter_mut().zip(arguments).for_each(|(register, value)| register.set_copy(value));
        omitted.fill(Value::Absent);
        self.frames.push(Frame::new(code, chunk, 0, Register::FIRST, captures));
        Ok(())
    }

    /// Checks the call depth, and grows the stack for a frame of `chunk` at the byte offset `base`.
    #[inline]
    pub(super) fn reserve_frame(&mut self, base: usize, chunk: &Chunk) -> Result<()> {
        if self.depth() > limits::CALL_DEPTH {
            return Err(call_depth_error());
        }
        let end = base / size_of::<Value>() + chunk.register_count;
        if end > self.stack.len() {
            self.stack.resize(end, Value::None);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn depth(&self) -> usize {
        self.outer_depth + self.frames.len()
    }

    /// Responds to a request, after all its operands have been popped.
    #[inline]
    pub fn push(&mut self, value: Value) {
        self.stack[self.operand_end] = value;
    }

    /// Takes the last remaining operand of the request.
    #[inline]
    pub fn pop(&mut self) -> Value {
        self.operand_end -= 1;
        std::mem::take(&mut self.stack[self.operand_end])
    }

    #[inline(always)]
    pub(super) fn top_frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a running coroutine has a frame")
    }

    /// The top frame's chunk and registers, which start with its parameters.
    pub fn current_chunk_and_locals<'a>(
        &mut self,
        program: &'a Program,
    ) -> (&'a Chunk, &mut [Value]) {
        let &mut Frame { code, base, .. } = self.top_frame();
        let chunk = program.chunk(code);
        (chunk, &mut self.stack[base / size_of::<Value>()..][..chunk.register_count])
    }

    /// The values that it owns.
    pub fn iterate_values(&self) -> impl Iterator<Item = &Value> {
        self.stack.iter().chain(self.function.iter().flat_map(|closure| closure.captures.iter()))
    }

    /// Moves it to `program`. For each chunk of the old program, `find_chunk` returns the address of
    /// its first instruction, and a chunk of `program` with the same instructions.
    pub fn relocate(
        &mut self,
        program: &Program,
        find_chunk: impl Fn(ChunkId) -> (usize, ChunkId),
    ) {
        for frame in &mut self.frames {
            let (address, code) = find_chunk(frame.code);
            let (chunk, offset) = (program.chunk(code), frame.next.addr() - address);
            *frame = Frame::new(code, chunk, frame.base, frame.destination, frame.captures);
            frame.next = &chunk.ops[offset / size_of::<Op>()];
        }
    }

    /// The span of the last executed operation outside the standard library.
    pub fn span(&self, program: &Program) -> Span {
        let mut spans = self.frames.iter().rev().map(|frame| frame.span(program));
        spans.find(|span| !span.is_in_stdlib()).unwrap_or_default()
    }

    /// Adds the current span and the call site to an `error` that has no span.
    #[cold]
    pub fn attach_location(&self, error: Diagnostic, program: &Program) -> Diagnostic {
        let is_in_stdlib = |frame: &Frame| frame.span(program).is_in_stdlib();
        if error.span.is_some() || self.frames.iter().all(is_in_stdlib) {
            return error;
        }
        let error = error.at(self.span(program));
        match &self.frames[..] {
            [.., caller, callee]
                if let Some(name) = program.chunk(callee.code).name
                    && !is_in_stdlib(caller)
                    && !is_in_stdlib(callee) =>
            {
                error.related(caller.span(program), format!("`{name}` is used here"))
            }
            _ => error,
        }
    }
}

impl Frame {
    #[inline(always)]
    pub fn new(
        code: ChunkId,
        chunk: &Chunk,
        base: usize,
        destination: Register,
        captures: *const [Value],
    ) -> Self {
        let (next, constants) = (chunk.ops.as_ptr(), &raw const *chunk.constants.as_slice());
        Self { code, destination, next, base, constants, captures }
    }

    /// The index of `next` in `chunk`, which is the frame's.
    fn get_next_index(&self, chunk: &Chunk) -> usize {
        self.next.addr().wrapping_sub(chunk.ops.as_ptr().addr()) / size_of::<Op>()
    }

    fn span(&self, program: &Program) -> Span {
        let chunk = program.chunk(self.code);
        chunk.spans.get(self.get_next_index(chunk).saturating_sub(1)).copied().unwrap_or(chunk.span)
    }
}

#[inline]
pub(super) fn check_arity(chunk: &Chunk, argument_count: usize) -> Result<()> {
    let (min, max) = (chunk.required_count, chunk.parameters.len());
    if (min..=max).contains(&argument_count) {
        return Ok(());
    }
    Err(arity_error(chunk.name.map(|name| name.as_str()), min, max, argument_count))
}

#[cold]
fn call_depth_error() -> Diagnostic {
    Diagnostic::error(
        DiagnosticCode::Limit,
        format!("calls go deeper than the limit on call depth, {}", limits::CALL_DEPTH),
    )
    .help("check that the recursion has a case that ends it, or use a loop")
}
