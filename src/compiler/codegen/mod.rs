//! Pass 3: generates register bytecode from the IR. It resolves no names and checks nothing.
//!
//! It consumes the IR, so that each node's memory is freed as its bytecode is allocated.
//! Registers are allocated like a stack, so that a callee's frame can start at its arguments.

mod access;
mod calls;
mod control;
mod effects;
mod expression;
mod place;
mod statement;

use super::ir::{self, Binding, LocalId, LocalRef, Storage};
use super::reporter::Reporter;
use crate::base::memory;
use crate::base::source::Span;
use crate::base::stack::ensure_stack;
use crate::value::Value;
use crate::vm::bytecode::{Chunk, Slot};
use crate::vm::instruction::{Op, Operand, Register, Space, Unary};

/// Generates the bytecode of one function.
struct Generator<'r> {
    /// Used only to poll for cancellation and the memory limit.
    reporter: &'r mut Reporter,
    /// By `ChunkId`.
    parameter_counts: &'r [u32],
    chunk: Chunk,
    /// The register of each local, by `LocalId`.
    locals: Vec<Register>,
    /// By `LocalId`, whether a branch captures the local's cell. No other local needs one.
    is_shared: Vec<bool>,
    /// The number of registers in use.
    register_count: u32,
    /// The registers from this index on only ever hold temporaries.
    local_count: u32,
    /// The enclosing loops, innermost last.
    loops: Vec<Loop>,
}

#[derive(Default)]
struct Loop {
    continues: Vec<Jump>,
    breaks: Vec<Jump>,
}

/// The index of a jump whose target is not yet set.
#[must_use]
struct Jump(usize);

/// Returns `None` if compilation was cancelled or exceeded the memory limit.
pub fn generate_chunks(
    functions: Vec<ir::Function>,
    reporter: &mut Reporter,
) -> Option<Vec<Chunk>> {
    let parameter_counts =
        Vec::from_iter(functions.iter().map(|function| function.parameters.len() as u32));
    let mut chunks = Vec::with_capacity(functions.len());
    chunks.extend(
        functions.into_iter().map(|function| generate_chunk(function, &parameter_counts, reporter)),
    );
    (!reporter.has_errors()).then_some(chunks)
}

fn generate_chunk(
    function: ir::Function,
    parameter_counts: &[u32],
    reporter: &mut Reporter,
) -> Chunk {
    let ir::Signature { name, span, parameters, required_count } = function.signature;
    let dependencies = function.dependencies;
    let mut generator = Generator {
        reporter,
        parameter_counts,
        chunk: Chunk { name, span, parameters, required_count, dependencies, ..Chunk::default() },
        locals: vec![Register::FIRST; function.local_count],
        is_shared: vec![false; function.local_count],
        register_count: 0,
        local_count: 0,
        loops: Vec::new(),
    };
    function.shared_locals.iter().for_each(|id| generator.is_shared[id.0 as usize] = true);
    generator.emit_parameters(function.parameters);
    generator.emit_block(function.body);
    generator.emit_return(function.result);
    for op in &mut generator.chunk.ops {
        if let Op::Return { local_count, .. } = op {
            *local_count = generator.local_count;
        }
    }
    generator.chunk
}

impl Generator<'_> {
    fn emit_parameters(&mut self, parameters: Vec<ir::Parameter>) {
        // The arguments occupy the first registers, below any temporaries of the defaults.
        for parameter in &parameters {
            self.locals[parameter.binding.id.0 as usize] = self.allocate_local();
        }
        for ir::Parameter { binding, default } in parameters {
            let register = self.locals[binding.id.0 as usize];
            if let Some(ir::Spanned { value, span }) = default {
                let skip = self.emit_jump(Op::JumpIfPresent(register, 0), span);
                self.emit_into(value, register);
                self.patch_jump(skip);
            }
            self.bind_local(binding, register);
        }
    }

    fn emit(&mut self, op: Op, span: Span) {
        memory::push(&mut self.chunk.ops, op);
        memory::push(&mut self.chunk.spans, span);
    }

    fn emit_move(&mut self, destination: Register, source: Operand, span: Span) {
        self.emit(Op::Move(Unary { destination, source }), span);
    }

    fn add_constant(&mut self, value: Value) -> Operand {
        Operand::new(Space::Constant, append(&mut self.chunk.constants, value))
    }

    fn get_constant(&self, operand: Operand) -> Option<&Value> {
        operand.is_in(Space::Constant).then(|| &self.chunk.constants[operand.index() as usize])
    }

    fn use_variable(&mut self, slot: Slot) -> Operand {
        self.chunk.slot_count = self.chunk.slot_count.max(slot.index() + 1);
        Operand::new(Space::Variable, slot.0)
    }

    /// Emits `op`, whose target [`Self::patch_jump`] sets.
    fn emit_jump(&mut self, op: Op, span: Span) -> Jump {
        self.emit(op, span);
        Jump(self.chunk.ops.len() - 1)
    }

    /// Points `jump` at the instruction with the index `target`.
    fn patch_jump_to(&mut self, jump: Jump, target: usize) {
        let offset = self.chunk.ops[jump.0].offset_mut().expect("a `Jump` indexes a jump");
        *offset = target as i32 - jump.0 as i32 - 1;
    }

    /// Points `jump` at the next instruction.
    fn patch_jump(&mut self, jump: Jump) {
        self.patch_jump_to(jump, self.chunk.ops.len());
    }

    fn patch_jumps(&mut self, jumps: impl IntoIterator<Item = Jump>) {
        jumps.into_iter().for_each(|jump| self.patch_jump(jump));
    }

    /// Runs `emit_body`, and then frees the registers that it allocated.
    fn with_scope<T>(&mut self, emit_body: impl FnOnce(&mut Self) -> T) -> T {
        let register_count = self.register_count;
        let result = ensure_stack(|| emit_body(self));
        self.register_count = register_count;
        result
    }

    /// A register that is read once, by an instruction that releases it.
    fn allocate_temporary(&mut self) -> Register {
        self.register_count += 1;
        self.chunk.register_count = self.chunk.register_count.max(self.register_count as usize);
        Register::new(self.register_count - 1)
    }

    /// A register that the function releases when it returns.
    fn allocate_local(&mut self) -> Register {
        self.local_count = self.local_count.max(self.register_count + 1);
        self.allocate_temporary()
    }

    /// Declares a local, whose initial value is in `register`.
    fn bind_local(&mut self, Binding { id, is_cell, span }: Binding, register: Register) {
        self.locals[id.0 as usize] = register;
        if is_cell && self.is_shared[id.0 as usize] {
            let operands = Unary { destination: register, source: register.as_temporary() };
            self.emit(Op::MakeCell(operands), span);
        }
    }

    /// The storage of `local`, and whether the value is in a cell there.
    fn locate_local(&self, LocalRef { storage, is_cell }: LocalRef) -> (Operand, bool) {
        match storage {
            Storage::Local(LocalId(id)) => {
                (self.locals[id as usize].as_local(), is_cell && self.is_shared[id as usize])
            }
            Storage::Capture(index) => (Operand::new(Space::Capture, index), is_cell),
        }
    }
}

/// Adds `entry` to one of a chunk's tables, and returns its index.
fn append<T>(table: &mut Vec<T>, entry: T) -> u32 {
    memory::push(table, entry);
    table.len() as u32 - 1
}
