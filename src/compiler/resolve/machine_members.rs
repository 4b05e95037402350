//! Resolves `machine.member`, and infers the words that a machine variable can hold.

use super::Resolver;
use super::locals::Role;
use super::names::Expectation;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::suggest::format_alternatives;
use crate::compiler::declarations::{Resolution, VariableDecl};
use crate::compiler::ir;
use crate::schema::PropertyType;
use crate::syntax::tree::{Expr, ExprKind, Name};
use crate::value::Value;
use crate::vm::bytecode::Dependency;
use crate::vm::machine::{EventId, MachineId, create_internal_event_error};

impl From<&VariableDecl<'_>> for Expectation {
    fn from(variable: &VariableDecl) -> Self {
        match &variable.choices {
            Some(choices) => Self::Choice(variable.name.symbol, choices.clone()),
            None => Self::Any,
        }
    }
}

impl Resolver<'_> {
    /// The machine that `expr` names. Indexes the use.
    fn find_machine(&mut self, expr: &Expr) -> Option<MachineId> {
        let name = self.extract_name(expr)?;
        match (self.stack.has_local(name.symbol), self.lookup(name)) {
            (false, Some((Resolution::Machine(id), declaration))) => {
                self.reporter.index_use(name.span, declaration);
                Some(id)
            }
            _ => None,
        }
    }

    /// Returns `None` unless `expr` is a field of a named machine.
    pub(super) fn resolve_machine_member(
        &mut self,
        expr: &Expr,
        expected: &Expectation,
    ) -> Option<ir::Expr> {
        let &ExprKind::Field(ref base, name) = &expr.kind else { return None };
        let id = self.find_machine(base)?;
        self.stack.add_dependency(Dependency::Machine(id), base.span);
        let (machine, members) =
            (self.declarations.machine(id), self.declarations.machine_members(id));
        let expects_event = matches!(expected, Expectation::Type(PropertyType::Event));
        Some(match (members.get(&name.symbol), machine.events.get_full(&name.symbol)) {
            (member, Some((index, _, event))) if member.is_none() || expects_event => {
                self.reporter.index_use(name.span, event.name.span);
                if event.is_internal
                    && expects_event
                    && !matches!(self.stack.role(), Role::Event | Role::Pure)
                {
                    self.reporter.report(create_internal_event_error(name.symbol).at(expr.span));
                }
                let combination = event.parameters().is_empty().then_some(0);
                let event = EventId { machine: id, event: index as u32 };
                ir::Expr::constant(Value::Event(event, combination), expr.span)
            }
            (Some(&(resolution, declaration)), _) => {
                self.reporter.index_use(name.span, declaration);
                self.lower_resolution(resolution, name)
            }
            (None, _) => {
                let names = members.keys().filter(|_| !expects_event).chain(machine.events.keys());
                let candidates: Vec<_> = names.map(|name| name.as_str()).collect();
                let message =
                    format!("the machine `{}` has no `{}`", machine.name.symbol, name.symbol);
                let error = Diagnostic::error(DiagnosticCode::UnknownName, message)
                    .at(name.span)
                    .help(format!("use {}", format_alternatives(&candidates)));
                self.reporter.report(error.suggest(name.symbol.as_str(), candidates));
                ir::Expr::invalid(expr.span)
            }
        })
    }

    /// The declaration of `expr`, if it is a name, a machine's member, or `previous` of either.
    pub(super) fn find_machine_variable(&mut self, expr: &Expr) -> Option<Resolution> {
        let found = match &expr.kind {
            ExprKind::Call(callee, arguments)
                if matches!(callee.kind, ExprKind::Name(name) if name == *"previous")
                    && let [operand] = &arguments[..] =>
            {
                return self.find_machine_variable(operand);
            }
            &ExprKind::Name(symbol) if !self.stack.has_local(symbol) => {
                self.lookup(Name { symbol, span: expr.span })
            }
            ExprKind::Field(base, name) => self
                .find_machine(base)
                .and_then(|id| self.declarations.machine_members(id).get(&name.symbol).copied()),
            _ => None,
        };
        found.map(|(resolution, _)| resolution)
    }

    /// The words that `expr` can be, if it is a machine variable or an item of one.
    pub(super) fn infer_choices(&mut self, expr: &Expr) -> Expectation {
        match (&expr.kind, self.find_machine_variable(expr)) {
            (_, Some(Resolution::MachineVar(id, index))) => {
                (&self.declarations.machine(id).variables[index]).into()
            }
            (ExprKind::Index(base, _), _) => self.infer_choices(base),
            (ExprKind::Call(callee, arguments), _)
                if matches!(callee.kind, ExprKind::Name(name) if name == *"previous")
                    && let [operand] = &arguments[..] =>
            {
                self.infer_choices(operand)
            }
            _ => Expectation::Any,
        }
    }
}
