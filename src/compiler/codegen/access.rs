//! Bytecode for chains of indexes and fields, such as `grid[y][x].colour`.

use super::Generator;
use super::effects::has_effects;
use crate::base::source::Span;
use crate::base::symbol::Symbol;
use crate::compiler::ir::{Expr, ExprKind};
use crate::vm::instruction::{Axis, Binary, Op, Operand, Register, Unary};

pub(super) enum Accessor<Key> {
    Index(Key),
    Field(Symbol),
}

impl Generator<'_> {
    /// Evaluates all keys before the first access, so that the accesses are adjacent.
    pub(super) fn emit_access(&mut self, mut base: Expr, destination: Register) {
        // Outermost first. Only the last key can have effects.
        let mut accessors: Vec<(Accessor<Expr>, Span)> = Vec::new();
        let root = loop {
            let Expr { kind, span } = base;
            let key = match accessors.last() {
                Some((Accessor::Index(key), _)) if has_effects(key) => Some(key),
                _ => None,
            };
            let accessor;
            (base, accessor) = match (kind, key) {
                (ExprKind::VarItem(slot, key), None) => {
                    accessors.push((Accessor::Index(*key), span));
                    break self.use_variable(slot);
                }
                (ExprKind::Index(operands), None) => {
                    let [container, key] = *operands;
                    (container, Accessor::Index(key))
                }
                (ExprKind::Field(container, name), None) => (*container, Accessor::Field(name)),
                (kind, key) => break self.emit_stable_operand(kind.at(span), key),
            };
            accessors.push((accessor, span));
        };
        let accessors = accessors.into_iter().rev().map(|(accessor, span)| match accessor {
            Accessor::Index(key) => (Accessor::Index(self.emit_operand(key)), span),
            Accessor::Field(name) => (Accessor::Field(name), span),
        });
        let accessors = Vec::from_iter(accessors);
        self.emit_chain(root, accessors, destination);
    }

    /// Reads the part of `root` at `accessors`, of which there is at least one.
    pub(super) fn emit_chain(
        &mut self,
        root: Operand,
        accessors: Vec<(Accessor<Operand>, Span)>,
        result: Register,
    ) {
        let (mut source, temporary) = (root, self.allocate_temporary());
        let count = accessors.len();
        for (index, (accessor, span)) in accessors.into_iter().enumerate() {
            let is_last = index + 1 == count;
            let destination = if is_last { result } else { temporary };
            let op = match accessor {
                Accessor::Index(right) => {
                    let create_op = if is_last { Op::Index } else { Op::ChainedIndex };
                    create_op(Binary { destination, left: source, right })
                }
                Accessor::Field(name) => {
                    let axis = match name.as_str() {
                        "x" => Axis::X,
                        "y" => Axis::Y,
                        "z" => Axis::Z,
                        _ => Axis::None,
                    };
                    let create_op = if is_last { Op::Field } else { Op::ChainedField };
                    create_op(axis, Unary { destination, source }, name)
                }
            };
            self.emit(op, span);
            source = temporary.as_temporary();
        }
        self.register_count -= 1;
    }
}
