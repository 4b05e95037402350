//! Bytecode for writes to variables and their parts.

use std::iter;

use super::Generator;
use super::access::Accessor;
use super::effects::{has_effects, may_change};
use crate::base::source::Span;
use crate::compiler::ir::{Expr, ExprKind, Place, PlaceRoot};
use crate::syntax::tree::BinaryOp;
use crate::value::Value;
use crate::vm::bytecode::EditKind;
use crate::vm::instruction::{Binary, Op, Operand, Register, Space, Unary, Variadic};

/// A place whose keys have been evaluated.
struct EvaluatedPlace {
    root: Operand,
    is_cell: bool,
    keys: Vec<Operand>,
    span: Span,
}

impl Generator<'_> {
    /// Evaluates `expr` and discards its value.
    pub(super) fn emit_effect(&mut self, Expr { kind, span }: Expr) {
        self.with_scope(|this| {
            let result = this.allocate_temporary();
            let has_result = match kind {
                ExprKind::Edit(kind, place, operands) => {
                    this.emit_edit(kind, *place, operands, result, span)
                }
                ExprKind::CompoundAssign(operator, place, value) => {
                    return this.emit_compound_assign(operator, *place, *value, span);
                }
                ExprKind::Swap(places) => return this.emit_swap(*places, span),
                kind => this.emit_expr(kind.at(span), result).is_none(),
            };
            if has_result {
                this.emit(Op::Release(result), span);
            }
        });
    }

    /// Returns whether it computes a result in `destination`.
    pub(super) fn emit_edit(
        &mut self,
        kind: EditKind,
        place: Place,
        mut operands: Vec<Expr>,
        destination: Register,
        span: Span,
    ) -> bool {
        let (root, is_cell) = self.locate_root(place.root);
        match (kind, place.keys.len(), is_cell) {
            (EditKind::Set, 0, false) => self.emit_assignment(root, operands.remove(0), span),
            (EditKind::Set, 1 | 2, false) => {
                let value = operands.remove(0);
                let should_copy = has_effects(&value) || place.keys.iter().any(has_effects);
                let keys = Vec::from_iter(place.keys.into_iter().map(|key| {
                    let key = self.emit_operand(key);
                    let is_mutable = key.is_external() || key.is_in(Space::Local);
                    self.copy_if(should_copy && is_mutable || key == root, key, span)
                }));
                let value = self.emit_operand(value);
                self.emit_write(&EvaluatedPlace { root, is_cell, keys, span }, value);
            }
            (EditKind::Push, 0, false) => {
                let value = self.emit_operand(operands.remove(0));
                let value = self.copy_if(value == root, value, span);
                self.emit(Op::Push { root, value }, span);
            }
            (EditKind::Pop, 0, false) => {
                self.emit(Op::Pop(Unary { destination, source: root }), span);
                return true;
            }
            _ => {
                let operands = self.emit_sequence(iter::chain(place.keys, operands), destination);
                self.emit(Op::Edit { kind, is_cell, root, operands }, span);
                return true;
            }
        }
        false
    }

    fn emit_assignment(&mut self, root: Operand, value: Expr, span: Span) {
        match value.kind {
            // `x = x + y` appends in place, like `x += y`.
            ExprKind::Binary(BinaryOp::Add, operands)
                if self.is_root(&operands[0], root) && !may_change(&operands[1], root) =>
            {
                let [_, term] = *operands;
                self.emit_add_assign(root, term, value.span);
            }
            // `xs = f(xs)` passes its only reference, so that `f` writes to the list in place.
            ExprKind::CallFunction(id, mut arguments)
                if root.is_in(Space::Local)
                    && let Some(index) = arguments.iter().position(|it| self.is_root(it, root))
                    && !arguments.iter().any(|argument| may_change(argument, root)) =>
            {
                let local = Register::new(root.index());
                arguments[index] = Expr::none(span);
                let arguments = self.emit_arguments(id, arguments, local, value.span);
                self.emit_move(arguments.first.skip(index as u32), local.as_temporary(), span);
                self.emit(Op::CallCode(arguments, id), value.span);
            }
            kind if root.is_in(Space::Local) => {
                self.emit_into(kind.at(value.span), Register::new(root.index()));
            }
            kind => {
                let value = self.emit_operand(kind.at(value.span));
                self.emit_write(
                    &EvaluatedPlace { root, is_cell: false, keys: vec![], span },
                    value,
                );
            }
        }
    }

    fn is_root(&self, expr: &Expr, root: Operand) -> bool {
        match expr.kind {
            ExprKind::Local(local) => self.locate_local(local) == (root, false),
            ExprKind::Var(slot) => Operand::new(Space::Variable, slot.0) == root,
            _ => false,
        }
    }

    fn emit_add_assign(&mut self, root: Operand, term: Expr, span: Span) {
        let value = self.emit_operand(term);
        let value = self.copy_if(value == root, value, span);
        self.emit(Op::AddAssign { root, value }, span);
    }

    fn emit_compound_assign(&mut self, operator: BinaryOp, place: Place, value: Expr, span: Span) {
        let (root, is_cell) = self.locate_root(place.root);
        let is_whole = place.keys.is_empty() && !is_cell && !may_change(&value, root);
        if is_whole && operator == BinaryOp::Add {
            return self.emit_add_assign(root, value, span);
        }
        let should_copy = has_effects(&value) || place.keys.iter().any(has_effects);
        let place = self.emit_keys(place, should_copy, root);
        let left = if is_whole { root } else { self.emit_read(&place) };
        let right = self.emit_operand(value);
        if is_whole && root.is_in(Space::Local) {
            let destination = Register::new(root.index());
            self.emit_binary(operator, Binary { destination, left, right }, span);
        } else {
            let destination = self.allocate_temporary();
            self.emit_binary(operator, Binary { destination, left, right }, span);
            self.emit_write(&place, destination.as_temporary());
        }
    }

    fn emit_swap(&mut self, [first, second]: [Place; 2], span: Span) {
        let should_copy = iter::chain(&first.keys, &second.keys).any(has_effects);
        let roots = [first.root, second.root].map(|root| self.locate_root(root).0);
        let first = EvaluatedPlace { span, ..self.emit_keys(first, should_copy, roots[1]) };
        let second = EvaluatedPlace { span, ..self.emit_keys(second, should_copy, roots[0]) };
        let skip = match (&first.keys[..], &second.keys[..]) {
            (&[a], &[b]) if first.root == second.root && !first.is_cell => Some(
                self.emit_jump(Op::SwapItems { root: first.root, keys: [a, b], offset: 0 }, span),
            ),
            _ => None,
        };
        let (first_value, second_value) = (self.emit_read(&first), self.emit_read(&second));
        self.emit_write(&first, second_value);
        self.emit_write(&second, first_value);
        self.patch_jumps(skip);
    }

    fn locate_root(&mut self, root: PlaceRoot) -> (Operand, bool) {
        match root {
            PlaceRoot::Local(local) => self.locate_local(local),
            PlaceRoot::Var(slot) => (self.use_variable(slot), false),
        }
    }

    /// Evaluates the keys into operands that can be read repeatedly, also after a write to the
    /// place or to `other_root`. With `should_copy`, that holds after any write.
    fn emit_keys(
        &mut self,
        place: Place,
        should_copy: bool,
        other_root: Operand,
    ) -> EvaluatedPlace {
        let (root, is_cell) = self.locate_root(place.root);
        let keys = place.keys.into_iter().map(|key| {
            let copy = self.allocate_local();
            match self.emit_expr(key, copy) {
                Some(key) if key.is_in(Space::Constant) => return key,
                Some(key)
                    if should_copy
                        || key.is_in(Space::Definition)
                        || [root, other_root].contains(&key) =>
                {
                    self.emit_move(copy, key, place.span);
                }
                Some(key) => return key,
                None => {}
            }
            copy.as_local()
        });
        EvaluatedPlace { root, is_cell, keys: keys.collect(), span: place.span }
    }

    /// Copies the value of `place` to a new temporary.
    fn emit_read(&mut self, place: &EvaluatedPlace) -> Operand {
        let (destination, mut source) = (self.allocate_temporary(), place.root);
        if place.is_cell {
            let destination =
                if place.keys.is_empty() { destination } else { self.allocate_temporary() };
            self.emit(Op::ReadCell(Unary { destination, source }), place.span);
            source = destination.as_temporary();
        } else if place.keys.is_empty() {
            self.emit_move(destination, source, place.span);
        }
        let accessors = place.keys.iter().map(|&key| match self.get_constant(key) {
            Some(&Value::Word(name)) => (Accessor::Field(name), place.span),
            _ => (Accessor::Index(key), place.span),
        });
        self.emit_chain(source, accessors.collect(), destination);
        destination.as_temporary()
    }

    fn emit_write(&mut self, place: &EvaluatedPlace, value: Operand) {
        let &EvaluatedPlace { root, is_cell, ref keys, span } = place;
        let value = self.copy_if(value == root, value, span);
        let op = match keys[..] {
            [] if !is_cell && root.is_in(Space::Local) => {
                Op::Move(Unary { destination: Register::new(root.index()), source: value })
            }
            [] if !is_cell => Op::SetVariable { root, value },
            [key] if !is_cell => Op::SetItem { root, key, value },
            [first, second] if !is_cell => Op::SetNestedItem { root, keys: [first, second], value },
            _ => {
                let (destination, count) = (self.allocate_temporary(), keys.len() as u32 + 1);
                for &operand in keys.iter().chain([&value]) {
                    self.copy_if(true, operand, span);
                }
                let operands = Variadic { destination, first: destination.skip(1), count };
                Op::Edit { kind: EditKind::Set, is_cell, root, operands }
            }
        };
        self.emit(op, span);
    }
}
