//! Bytecode for conditions, loops and the expressions that branch.

use super::{Generator, Jump};
use crate::base::source::Span;
use crate::compiler::ir::{
    Clause, Comprehension, Conditional, Expr, ExprKind, LoopHead, Match, Pattern, Spanned,
};
use crate::syntax::tree::{BinaryOp, UnaryOp};
use crate::value::Value;
use crate::vm::instruction::{Binary, Comparison, Constructor, Op, Operand, Register, Unary};

/// A `for` loop whose body is being emitted.
pub(super) struct OpenLoop {
    source: Register,
    /// The `BeginLoop`, which the body follows.
    entry: Jump,
}

impl Generator<'_> {
    /// Returns the jumps that are taken if `condition` equals `expected`.
    pub(super) fn emit_branch(&mut self, condition: Spanned, expected: bool) -> Vec<Jump> {
        let Spanned { value: Expr { kind, span }, span: whole_span } = condition;
        self.with_scope(|this| match kind {
            ExprKind::Constant(Value::Bool(actual)) => {
                Vec::from_iter((actual == expected).then(|| this.emit_jump(Op::Jump(0), span)))
            }
            ExprKind::Unary(UnaryOp::Not, operand) => {
                this.emit_branch(Spanned { value: *operand, span }, !expected)
            }
            ExprKind::If(node) => this.emit_conditional_branch(*node, expected, whole_span),
            ExprKind::Binary(operator, operands) => {
                let (left, right) = this.emit_pair(*operands);
                vec![this.emit_comparison(operator, left, right, expected, [span, whole_span])]
            }
            kind => {
                let condition = this.emit_operand(kind.at(span));
                vec![this.emit_jump(Op::JumpIf { expected, condition, offset: 0 }, whole_span)]
            }
        })
    }

    /// [`Self::emit_branch`] for `and`, `or` and `if`.
    fn emit_conditional_branch(
        &mut self,
        node: Conditional,
        expected: bool,
        span: Span,
    ) -> Vec<Jump> {
        let Conditional { condition, then, otherwise } = node;
        // The value of `condition` that decides the result, that result, and the other arm.
        let (decisive, result, rest) = match (&then.kind, &otherwise.kind) {
            (&ExprKind::Constant(Value::Bool(result)), _) => (true, result, otherwise),
            (_, &ExprKind::Constant(Value::Bool(result))) => (false, result, then),
            _ => {
                let mut jumps = Vec::new();
                self.emit_conditional(Conditional { condition, then, otherwise }, |this, value| {
                    jumps.extend(this.emit_branch(Spanned { value, span }, expected));
                });
                return jumps;
            }
        };
        let mut decided = self.emit_branch(condition, decisive);
        let mut jumps = self.emit_branch(Spanned { value: rest, span }, expected);
        if result == expected {
            jumps.append(&mut decided);
        }
        self.patch_jumps(decided);
        jumps
    }

    /// `spans` are those of the operation and of the whole condition.
    fn emit_comparison(
        &mut self,
        operator: BinaryOp,
        left: Operand,
        right: Operand,
        expected: bool,
        [span, whole_span]: [Span; 2],
    ) -> Jump {
        let comparison = Comparison { left, right, offset: 0, expected };
        let op = match operator {
            BinaryOp::Less => Op::JumpIfLess(comparison),
            BinaryOp::LessOrEqual => Op::JumpIfLessOrEqual(comparison),
            BinaryOp::Greater => Op::JumpIfGreater(comparison),
            BinaryOp::GreaterOrEqual => Op::JumpIfGreaterOrEqual(comparison),
            BinaryOp::Equal => Op::JumpIfEqual(comparison),
            BinaryOp::NotEqual => Op::JumpIfEqual(Comparison { expected: !expected, ..comparison }),
            BinaryOp::In => Op::JumpIfIn(comparison),
            _ => {
                let destination = self.allocate_temporary();
                let constant =
                    self.emit_binary(operator, Binary { destination, left, right }, span);
                let condition = constant.unwrap_or(destination.as_temporary());
                return self.emit_jump(Op::JumpIf { expected, condition, offset: 0 }, whole_span);
            }
        };
        self.emit_jump(op, span)
    }

    pub(super) fn emit_conditional(
        &mut self,
        Conditional { condition, then, otherwise }: Conditional,
        mut emit_arm: impl FnMut(&mut Self, Expr),
    ) {
        let span = condition.span;
        let skips = self.emit_branch(condition, false);
        emit_arm(self, then);
        let exit = self.emit_jump(Op::Jump(0), span);
        self.patch_jumps(skips);
        emit_arm(self, otherwise);
        self.patch_jump(exit);
    }

    /// Each arm of a conditional returns by itself.
    pub(super) fn emit_return(&mut self, value: Expr) {
        let span = value.span;
        self.with_scope(|this| match value.kind {
            ExprKind::If(conditional) => this.emit_conditional(*conditional, Self::emit_return),
            kind => {
                let value = this.emit_operand(kind.at(span));
                this.emit(Op::Return { value, local_count: 0 }, span);
            }
        });
    }

    pub(super) fn emit_match(&mut self, node: Match, destination: Register, span: Span) {
        let (subject, mut exits) = (self.allocate_local(), Vec::new());
        self.emit_into(node.subject.value, subject);
        for (pattern, result) in node.arms {
            let skip = pattern.map(|Pattern { operator, operand }| {
                self.with_scope(|this| {
                    let (left, right) = (subject.as_local(), this.emit_operand(operand.value));
                    this.emit_comparison(operator, left, right, false, [operand.span; 2])
                })
            });
            self.emit_into(result, destination);
            exits.push(self.emit_jump(Op::Jump(0), span));
            self.patch_jumps(skip);
        }
        self.emit(Op::NoMatch(subject.as_local()), node.subject.span);
        self.patch_jumps(exits);
    }

    /// Binds the variables of one iteration. If there is a `new_list`, it first becomes an empty
    /// list with the capacity for an item of each iteration.
    pub(super) fn begin_loop(&mut self, head: LoopHead, new_list: Option<Register>) -> OpenLoop {
        let [destination, index, item] = [(); 3].map(|()| self.allocate_local());
        let span = head.source.span;
        let entry = self.with_scope(|this| {
            let source = this.emit_operand(head.source.value);
            if let Some(destination) = new_list {
                this.emit(Op::NewList(Unary { destination, source }), span);
            }
            this.emit_jump(Op::BeginLoop(Unary { destination, source }, 0), span)
        });
        self.bind_local(head.index, index);
        self.bind_local(head.item, item);
        OpenLoop { source: destination, entry }
    }

    pub(super) fn end_loop(&mut self, OpenLoop { source, entry }: OpenLoop, span: Span) {
        let body = entry.0 + 1;
        self.patch_jump(entry);
        let repeat = self.emit_jump(Op::Next(source, 0), span);
        self.patch_jump_to(repeat, body);
    }

    pub(super) fn emit_comprehension(
        &mut self,
        Comprehension { clauses, key, value }: Comprehension,
        destination: Register,
        span: Span,
    ) {
        let result = self.allocate_local();
        let has_known_length = key.is_none() && matches!(clauses[..], [Clause::For(_)]);
        if !has_known_length {
            let constructor = if key.is_some() { Constructor::Map } else { Constructor::List };
            let operands = self.emit_sequence([], result);
            self.emit(Op::Construct(operands, constructor), span);
        }
        let clauses = Vec::from_iter(clauses.into_iter().map(|clause| match clause {
            Clause::For(head) => {
                (Some(self.begin_loop(head, has_known_length.then_some(result))), Vec::new())
            }
            Clause::If(condition) => (None, self.emit_branch(condition, false)),
        }));
        let root = result.as_local();
        let op = match key {
            Some(key) => {
                let (key, value) = self.emit_pair([key, value]);
                Op::SetItem { root, key, value }
            }
            None => Op::Push { root, value: self.emit_operand(value) },
        };
        self.emit(op, span);
        for (open_loop, skips) in clauses.into_iter().rev() {
            self.patch_jumps(skips);
            if let Some(open_loop) = open_loop {
                self.end_loop(open_loop, span);
            }
        }
        self.emit_move(destination, result.as_temporary(), span);
    }
}
