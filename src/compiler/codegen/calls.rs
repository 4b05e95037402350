//! Bytecode for calls and requests.

use super::Generator;
use crate::base::source::Span;
use crate::compiler::ir::Expr;
use crate::value::{Builtin, Value};
use crate::vm::bytecode::{ChunkId, Request};
use crate::vm::instruction::{Binary, Op, Register, Space, Unary, Variadic};

impl Generator<'_> {
    pub(super) fn emit_call(
        &mut self,
        callee: Expr,
        arguments: Vec<Expr>,
        destination: Register,
        span: Span,
    ) {
        // The callee's frame borrows its captures from this operand.
        let callee = self.emit_stable_operand(callee, &arguments);
        let callee = self.copy_if(callee.is_external(), callee, span);
        let arguments = self.emit_sequence(arguments, destination);
        self.emit(Op::Call(arguments, callee), span);
        if callee.is_in(Space::Temporary) {
            self.emit(Op::Release(Register::new(callee.index())), span);
        }
    }

    /// Evaluates an argument for each parameter of the function `id`.
    pub(super) fn emit_arguments(
        &mut self,
        id: ChunkId,
        mut arguments: Vec<Expr>,
        destination: Register,
        span: Span,
    ) -> Variadic {
        let parameter_count = self.parameter_counts[id.0 as usize] as usize;
        arguments.resize_with(parameter_count, || Expr::constant(Value::Absent, span));
        self.emit_sequence(arguments, destination)
    }

    pub(super) fn emit_builtin_call(
        &mut self,
        builtin: &'static Builtin,
        mut arguments: Vec<Expr>,
        destination: Register,
        span: Span,
    ) {
        let op = match (builtin.name, arguments.len()) {
            (name, 1) => {
                let create_op = match name {
                    "abs" => Op::Abs,
                    "sqrt" => Op::Sqrt,
                    "floor" => Op::Floor,
                    "length" => Op::Length,
                    "len" => Op::Len,
                    _ => Op::CallUnary,
                };
                let source = self.emit_operand(arguments.remove(0));
                create_op(Unary { destination, source }, builtin)
            }
            (name @ ("min" | "max" | "dot"), 2) => {
                let create_op = match name {
                    "min" => Op::Min,
                    "max" => Op::Max,
                    _ => Op::Dot,
                };
                let (left, right) = self.emit_pair([arguments.remove(0), arguments.remove(0)]);
                create_op(Binary { destination, left, right }, builtin)
            }
            _ => Op::CallBuiltin(self.emit_sequence(arguments, destination), builtin),
        };
        self.emit(op, span);
    }

    /// Returns the register of the response.
    pub(super) fn emit_request(
        &mut self,
        request: Request,
        operands: Vec<Expr>,
        span: Span,
    ) -> Register {
        let operands = self.emit_sequence(operands, Register::FIRST);
        if operands.count == 0 {
            self.allocate_temporary();
        }
        self.emit(Op::Yield { count: operands.count as u16, first: operands.first, request }, span);
        operands.first
    }
}
