//! Orders the `let`s in the body of a picture, which can be used before their declaration.

use super::Resolver;
use crate::base::stack::ensure_stack;
use crate::base::symbol::Symbol;
use crate::compiler::SymbolMap;
use crate::compiler::ir::{self, Block};
use crate::syntax::tree::{Binding, Expr, ExprKind, Item, ItemKind};

/// The IR of a picture body under construction.
pub struct BodyBuilder<'a> {
    pub block: Block,
    /// The body's `let`s that are not yet in `block`.
    pending_lets: SymbolMap<&'a Binding>,
}

impl<'a> Resolver<'a> {
    pub(super) fn begin_body(&mut self, items: &'a [Item]) -> BodyBuilder<'a> {
        let mut pending_lets = SymbolMap::default();
        for item in items {
            if let ItemKind::Let(binding) = &item.kind
                && let Some(first) = pending_lets.insert(binding.name.symbol, binding)
            {
                self.reporter.report_duplicate(binding.name, first.name.span);
            }
        }
        BodyBuilder { block: Block::default(), pending_lets }
    }

    /// Appends the `let` with this name if it is pending, after the ones that it reads.
    pub(super) fn resolve_pending_let(&mut self, symbol: Symbol, body: &mut BodyBuilder<'a>) {
        let Some(Binding { name, value }) = body.pending_lets.swap_remove(&symbol) else { return };
        ensure_stack(|| self.hoist_lets(value, body));
        let value = self.resolve_expr(value);
        body.block.push(ir::StatementKind::Let(self.declare_local(*name, false), value), name.span);
    }

    /// Appends the pending `let`s that `expr` reads.
    pub(super) fn hoist_lets(&mut self, expr: &Expr, body: &mut BodyBuilder<'a>) {
        match expr.kind {
            _ if body.pending_lets.is_empty() => {}
            ExprKind::Name(symbol) => self.resolve_pending_let(symbol, body),
            _ => ensure_stack(|| expr.for_each_child(&mut |child| self.hoist_lets(child, body))),
        }
    }

    /// Appends the pending `let`s that `item` or its descendants read.
    pub(super) fn hoist_lets_for_item(&mut self, item: &Item, body: &mut BodyBuilder<'a>) {
        let (mut exprs, mut children): (Vec<&Expr>, Vec<&Vec<Item>>) = Default::default();
        match &item.kind {
            _ if body.pending_lets.is_empty() => {}
            ItemKind::Let(binding) => exprs.push(&binding.value),
            ItemKind::Property(property) => {
                exprs.extend([&property.value].into_iter().chain(&property.condition));
            }
            ItemKind::Element(element) => children.push(&element.body),
            ItemKind::For { head, key, body } => {
                exprs.extend([&head.source].into_iter().chain(key));
                children.push(body);
            }
            ItemKind::If(branches) => {
                (exprs, children) =
                    branches.cases.iter().map(|(condition, body)| (condition, body)).unzip();
                children.push(&branches.otherwise);
            }
            _ => {}
        }
        exprs.into_iter().for_each(|expr| self.hoist_lets(expr, body));
        for child in children.into_iter().flatten() {
            ensure_stack(|| self.hoist_lets_for_item(child, body));
        }
    }
}
