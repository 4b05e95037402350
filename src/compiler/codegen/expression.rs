//! Bytecode for expressions, with constant folding.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::effects::may_change;
use super::{Generator, append};
use crate::base::budget::Budget;
use crate::base::source::Span;
use crate::compiler::ir::{Expr, ExprKind};
use crate::syntax::tree::{BinaryOp, UnaryOp};
use crate::value::{Items, Record, Value, operators};
use crate::vm::instruction::{Binary, Constructor, Op, Operand, Register, Space, Unary, Variadic};

impl Generator<'_> {
    /// Returns the operand that holds the value of `expr`, which may be a new temporary.
    pub(super) fn emit_operand(&mut self, expr: Expr) -> Operand {
        let temporary = self.allocate_temporary();
        self.emit_expr(expr, temporary)
            .inspect(|_| self.register_count -= 1)
            .unwrap_or(temporary.as_temporary())
    }

    /// Like [`Self::emit_operand`], but the operand keeps its value while `later` are evaluated.
    pub(super) fn emit_stable_operand<'e>(
        &mut self,
        expr: Expr,
        later: impl IntoIterator<Item = &'e Expr>,
    ) -> Operand {
        let span = expr.span;
        let operand = self.emit_operand(expr);
        self.copy_if(later.into_iter().any(|later| may_change(later, operand)), operand, span)
    }

    /// `operand`, or if `should_copy` a new temporary with its value.
    pub(super) fn copy_if(&mut self, should_copy: bool, operand: Operand, span: Span) -> Operand {
        if !should_copy {
            return operand;
        }
        let temporary = self.allocate_temporary();
        self.emit_move(temporary, operand, span);
        temporary.as_temporary()
    }

    pub(super) fn emit_pair(&mut self, [left, right]: [Expr; 2]) -> (Operand, Operand) {
        (self.emit_stable_operand(left, [&right]), self.emit_operand(right))
    }

    /// Only the last instruction to run writes `destination`, so `expr` may read it.
    pub(super) fn emit_into(&mut self, expr: Expr, destination: Register) {
        let span = expr.span;
        if let Some(source) = self.emit_expr(expr, destination) {
            self.emit_move(destination, source, span);
        }
    }

    /// Evaluates `operands` into consecutive new temporaries.
    pub(super) fn emit_sequence(
        &mut self,
        operands: impl IntoIterator<Item = Expr>,
        destination: Register,
    ) -> Variadic {
        let start = self.register_count;
        for operand in operands {
            let temporary = self.allocate_temporary();
            self.emit_into(operand, temporary);
        }
        Variadic { destination, first: Register::new(start), count: self.register_count - start }
    }

    /// Returns an existing operand with the value of `expr`, or else computes it in `destination`.
    pub(super) fn emit_expr(&mut self, expr: Expr, destination: Register) -> Option<Operand> {
        if self.reporter.should_stop(expr.span) {
            return None;
        }
        self.with_scope(|this| this.emit_expr_kind(expr.kind, destination, expr.span))
    }

    fn emit_expr_kind(
        &mut self,
        kind: ExprKind,
        destination: Register,
        span: Span,
    ) -> Option<Operand> {
        let (constructor, operands) = match kind {
            ExprKind::Constant(value) => return Some(self.add_constant(value)),
            ExprKind::Local(local) => match self.locate_local(local) {
                (operand, false) => return Some(operand),
                (source, true) => {
                    self.emit(Op::ReadCell(Unary { destination, source }), span);
                    return None;
                }
            },
            ExprKind::Var(slot) => return Some(self.use_variable(slot)),
            ExprKind::Definition(id) => return Some(Operand::new(Space::Definition, id.0)),
            ExprKind::Unary(operator, operand) => {
                return self.emit_unary(operator, *operand, destination, span);
            }
            ExprKind::Binary(operator, operands) => {
                let (left, right) = self.emit_pair(*operands);
                return self.emit_binary(operator, Binary { destination, left, right }, span);
            }
            ExprKind::Vector(components) => match <[Expr; 2]>::try_from(components) {
                Ok(components) => return self.emit_vec2(components, destination, span),
                Err(components) => (Constructor::Vec3, components),
            },
            ExprKind::List(items) => (Constructor::List, items),
            ExprKind::Map(entries) => (Constructor::Map, entries.into_flattened()),
            ExprKind::Record(fields) => {
                let (names, values): (Vec<_>, _) = fields.into_iter().unzip();
                (Constructor::Record(append(&mut self.chunk.records, names.into())), values)
            }
            ExprKind::Text(template, values) => {
                (Constructor::Text(append(&mut self.chunk.templates, *template)), values)
            }
            ExprKind::Translated(texts) => (Constructor::Translated, texts),
            ExprKind::Formula(texts) => (Constructor::Formula, Vec::from(*texts)),
            ExprKind::Motion(descriptor, operands) => {
                (Constructor::Motion(append(&mut self.chunk.motions, *descriptor)), operands)
            }
            ExprKind::Closure(id, captures) => (Constructor::Closure(id), captures),
            ExprKind::Reference(slot, keys) => (Constructor::Place(slot), keys),
            ExprKind::Edit(kind, place, operands) => {
                if !self.emit_edit(kind, *place, operands, destination, span) {
                    self.emit_into(Expr::none(span), destination);
                }
                return None;
            }
            other => {
                self.emit_computation(other, destination, span);
                return None;
            }
        };
        self.emit_construction(constructor, operands, destination, span)
    }

    /// Emits the kinds of expression whose value is always computed in `destination`.
    fn emit_computation(&mut self, kind: ExprKind, destination: Register, span: Span) {
        match kind {
            ExprKind::Time => self.emit(Op::Time(destination), span),
            ExprKind::Previous(operand) => {
                self.emit(Op::Previous(true), span);
                self.emit_into(*operand, destination);
                self.emit(Op::Previous(false), span);
            }
            ExprKind::If(conditional) => self.emit_conditional(*conditional, |this, arm| {
                this.emit_into(arm, destination);
            }),
            ExprKind::Match(node) => self.emit_match(*node, destination, span),
            ExprKind::Comprehension(node) => self.emit_comprehension(*node, destination, span),
            ExprKind::VarItem(..) | ExprKind::Field(..) | ExprKind::Index(_) => {
                self.emit_access(kind.at(span), destination);
            }
            ExprKind::Descendant(base, names) => {
                let (mut source, temporary) = (self.emit_operand(*base), self.allocate_temporary());
                for name in names {
                    self.emit(Op::Child(Unary { destination: temporary, source }, name), span);
                    source = temporary.as_temporary();
                }
                self.emit_move(destination, source, span);
            }
            ExprKind::CompoundAssign(..) | ExprKind::Swap(_) => {
                self.emit_effect(kind.at(span));
                self.emit_into(Expr::none(span), destination);
            }
            ExprKind::Call(callee, arguments) => {
                self.emit_call(*callee, arguments, destination, span);
            }
            ExprKind::CallFunction(id, arguments) => {
                let arguments = self.emit_arguments(id, arguments, destination, span);
                self.emit(Op::CallCode(arguments, id), span);
            }
            ExprKind::CallBuiltin(builtin, arguments) => {
                self.emit_builtin_call(builtin, arguments, destination, span);
            }
            ExprKind::Request(request, operands) => {
                let response = self.emit_request(*request, operands, span);
                self.emit_move(destination, response.as_temporary(), span);
            }
            _ => unreachable!("`emit_expr_kind` handles the other expressions"),
        }
    }

    fn emit_unary(
        &mut self,
        operator: UnaryOp,
        operand: Expr,
        destination: Register,
        span: Span,
    ) -> Option<Operand> {
        let operands = Unary { destination, source: self.emit_operand(operand) };
        if operator == UnaryOp::Not {
            self.emit(Op::Not(operands), span);
        } else if let Some(Ok(value)) = self.get_constant(operands.source).map(operators::negate) {
            return Some(self.replace_constants(operands.source, value));
        } else {
            self.emit(Op::Negate(operands), span);
        }
        None
    }

    /// Returns the constant result, or else emits the instruction.
    pub(super) fn emit_binary(
        &mut self,
        operator: BinaryOp,
        operands: Binary,
        span: Span,
    ) -> Option<Operand> {
        let get_inline = |operand| self.get_constant(operand).filter(|value| value.is_inline());
        if let (Some(left), Some(right)) = (get_inline(operands.left), get_inline(operands.right))
            && let Ok(value) =
                operators::apply_binary(operator, left, right, &mut Budget::default())
        {
            return Some(self.replace_constants(operands.left, value));
        }
        let op = match operator {
            BinaryOp::Add => Op::Add(operands),
            BinaryOp::Subtract => Op::Subtract(operands),
            BinaryOp::Multiply => Op::Multiply(operands),
            BinaryOp::Divide => Op::Divide(operands),
            BinaryOp::Mod => Op::Mod(operands),
            BinaryOp::Div => Op::Div(operands),
            BinaryOp::Power => Op::Power(operands),
            _ => Op::Binary(operator, operands),
        };
        self.emit(op, span);
        None
    }

    fn emit_vec2(
        &mut self,
        parts: [Expr; 2],
        destination: Register,
        span: Span,
    ) -> Option<Operand> {
        let (left, right) = self.emit_pair(parts);
        if let (Some(&Value::Number(x)), Some(&Value::Number(y))) =
            (self.get_constant(left), self.get_constant(right))
        {
            return Some(self.replace_constants(left, DVec2::new(x, y).into()));
        }
        self.emit(Op::Vec2(Binary { destination, left, right }), span);
        None
    }

    /// Replaces the constants from `first` on, which no instruction reads, by `value`.
    fn replace_constants(&mut self, first: Operand, value: Value) -> Operand {
        self.chunk.constants.truncate(first.index() as usize);
        self.add_constant(value)
    }

    fn emit_construction(
        &mut self,
        constructor: Constructor,
        operands: Vec<Expr>,
        destination: Register,
        span: Span,
    ) -> Option<Operand> {
        let (op_count, constant_count) = (self.chunk.ops.len(), self.chunk.constants.len());
        let register_count = self.chunk.register_count;
        let operands = self.emit_sequence(operands, destination);
        let is_constant = |op: &Op| matches!(op, Op::Move(it) if it.source.is_in(Space::Constant));
        let chunk = &mut self.chunk;
        if chunk.ops.len() - op_count == operands.count as usize
            && chunk.ops[op_count..].iter().all(is_constant)
            && let Some(value) = match (constructor, &chunk.constants[constant_count..]) {
                (Constructor::Vec3, &[Value::Number(x), Value::Number(y), Value::Number(z)]) => {
                    Some(DVec3::new(x, y, z).into())
                }
                (Constructor::List, items) => Some(Value::list(items.to_vec())),
                (Constructor::Record(index), values) => {
                    let names = chunk.records[index as usize].clone();
                    Some(Value::Record(Arc::new(Record { names, values: Items(values.to_vec()) })))
                }
                _ => None,
            }
        {
            chunk.ops.truncate(op_count);
            chunk.spans.truncate(op_count);
            chunk.constants.truncate(constant_count);
            chunk.register_count = register_count;
            return Some(self.add_constant(value));
        }
        self.emit(Op::Construct(operands, constructor), span);
        None
    }
}
