//! Resolves assignments and other writes, and checks that their target is mutable.

use super::Resolver;
use super::locals::Role;
use super::names::Expectation;
use crate::base::diagnostic::DiagnosticCode;
use crate::base::source::Span;
use crate::compiler::declarations::Resolution;
use crate::compiler::ir::{self, Place, PlaceRoot};
use crate::syntax::tree::{BinaryOp, Expr, ExprKind, Name};
use crate::value::Value;
use crate::vm::bytecode::EditKind;

/// One `.field` or `[index]`.
#[derive(Clone, Copy)]
pub enum Accessor<'e> {
    Field(Name),
    Index(&'e Expr),
}

/// Splits `a.b[c]` into its first name and its accessors. `None` if `expr` is not such a path.
pub fn split_path(mut expr: &Expr) -> Option<(Name, Vec<Accessor<'_>>)> {
    let mut accessors = Vec::new();
    loop {
        expr = match &expr.kind {
            &ExprKind::Name(symbol) => {
                accessors.reverse();
                return Some((Name { symbol, span: expr.span }, accessors));
            }
            ExprKind::Field(base, name) => {
                accessors.push(Accessor::Field(*name));
                base
            }
            ExprKind::Index(base, key) => {
                accessors.push(Accessor::Index(key));
                base
            }
            _ => return None,
        };
    }
}

impl Resolver<'_> {
    pub(super) fn resolve_assignment(
        &mut self,
        target: &Expr,
        operator: Option<BinaryOp>,
        value: &Expr,
        span: Span,
    ) -> ir::Expr {
        let Some(operator) = operator else {
            return self.resolve_edit(EditKind::Set, target, std::slice::from_ref(value), span);
        };
        match (self.resolve_place(target), self.resolve_expr(value)) {
            (Some(place), value) => {
                ir::ExprKind::CompoundAssign(operator, Box::new(place), Box::new(value)).at(span)
            }
            (None, _) => ir::Expr::invalid(span),
        }
    }

    pub(super) fn resolve_edit(
        &mut self,
        kind: EditKind,
        target: &Expr,
        operands: &[Expr],
        span: Span,
    ) -> ir::Expr {
        let expected = if matches!(kind, EditKind::Set | EditKind::Push) {
            self.infer_choices(target)
        } else {
            Expectation::Any
        };
        match (self.resolve_place(target), self.resolve_all(operands, &expected)) {
            (Some(place), operands) => ir::ExprKind::Edit(kind, Box::new(place), operands).at(span),
            (None, _) => ir::Expr::invalid(span),
        }
    }

    pub(super) fn resolve_swap(&mut self, first: &Expr, second: &Expr, span: Span) -> ir::Expr {
        match (self.resolve_place(first), self.resolve_place(second)) {
            (Some(first), Some(second)) => ir::ExprKind::Swap(Box::new([first, second])).at(span),
            _ => ir::Expr::invalid(span),
        }
    }

    /// A reference to a scene variable or a part of one. `purpose` completes "can be …" in errors.
    pub(super) fn resolve_reference(&mut self, target: &Expr, purpose: &str) -> ir::Expr {
        if let Some((name, accessors)) = self.split_qualified_path(target) {
            match (self.stack.has_local(name.symbol), self.lookup(name)) {
                (false, Some((variable @ Resolution::Var(_), declaration))) => {
                    self.reporter.index_use(name.span, declaration);
                    let slot = self.use_variable(variable, name.span);
                    let keys = self.resolve_keys(&accessors);
                    return ir::ExprKind::Reference(slot, keys).at(target.span);
                }
                (false, Some((Resolution::Broken, _))) => return ir::Expr::invalid(target.span),
                (false, None) if self.is_element_name(name.symbol) => {
                    let message = format!("a whole element cannot be {purpose}");
                    let help =
                        format!("name a property, as in `tween {}.at to (0, 0)`", name.symbol);
                    return self.reject_expr(target.span, message, help);
                }
                (false, None) => {
                    self.report_unknown_name(name, &Expectation::Any);
                    return ir::Expr::invalid(target.span);
                }
                _ => {}
            }
        }
        let help = format!("declare it in the scene with `var`, so that it can be {purpose}");
        self.reject_expr(target.span, format!("only a scene's `var` can be {purpose}"), help)
    }

    fn resolve_keys(&mut self, accessors: &[Accessor]) -> Vec<ir::Expr> {
        Vec::from_iter(accessors.iter().map(|accessor| match *accessor {
            Accessor::Field(name) => ir::Expr::constant(Value::Word(name.symbol), name.span),
            Accessor::Index(key) => self.resolve_expr(key),
        }))
    }

    /// Returns `None` if the current function cannot write to `target`.
    fn resolve_place(&mut self, target: &Expr) -> Option<Place> {
        let Some((name, accessors)) = self.split_qualified_path(target) else {
            let help = "keep the value in a `var` first";
            self.reporter.report_error(
                DiagnosticCode::Semantic,
                target.span,
                "only a variable can be changed",
                help,
            );
            return None;
        };
        let root = self.resolve_place_root(name)?;
        Some(Place { root, keys: self.resolve_keys(&accessors), span: target.span })
    }

    fn resolve_place_root(&mut self, name: Name) -> Option<PlaceRoot> {
        let Name { symbol, span } = name;
        let describe_immutable =
            || (format!("`{symbol}` cannot be changed"), "only a `var` can; declare it as one");
        let (message, help) = if let Some(local) = self.stack.resolve_local(symbol) {
            self.reporter.index_use(span, local.span);
            if local.is_mutable {
                return Some(PlaceRoot::Local(local.access));
            }
            describe_immutable()
        } else if let Some((resolution, declaration)) = self.lookup(name) {
            self.reporter.index_use(span, declaration);
            match (resolution, self.stack.role()) {
                (Resolution::Var(_), Role::Script | Role::Branch)
                | (Resolution::MachineVar(..), Role::Event) => {
                    return Some(PlaceRoot::Var(self.use_variable(resolution, span)));
                }
                (Resolution::Broken, _) => return None,
                (Resolution::Var(_), _) => (
                    format!("only a script can change `{symbol}`"),
                    "an `fn`, a picture and a machine have no effect on a scene; use a `proc`",
                ),
                (Resolution::Machine(_) | Resolution::MachineVar(..), _) => (
                    "only a machine's events change its variables".into(),
                    "fire one with `send machine.event`",
                ),
                _ => describe_immutable(),
            }
        } else if self.is_element_name(symbol) {
            (
                format!("the element `{symbol}` cannot be assigned to"),
                "use `tween element.property to value`, or make the property depend on a `var`",
            )
        } else {
            self.report_unknown_name(name, &Expectation::Any);
            return None;
        };
        self.reporter.report_error(DiagnosticCode::Semantic, span, message, help);
        None
    }
}
