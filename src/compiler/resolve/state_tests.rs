//! Resolves comparisons with named states, where a parent stands for its leaves.

use super::Resolver;
use super::states::to_state_key;
use crate::base::diagnostic::DiagnosticCode;
use crate::compiler::declarations::{MachineDecl, Resolution};
use crate::compiler::ir;
use crate::syntax::tree::{BinaryOp, Expr, ExprKind, Name};
use crate::value::Value;

impl<'a> Resolver<'a> {
    /// The machine whose variable `state` is `expr`.
    fn find_state_owner(&mut self, expr: &Expr) -> Option<&'a MachineDecl<'a>> {
        let Resolution::MachineVar(id, index) = self.find_machine_variable(expr)? else {
            return None;
        };
        let machine = self.declarations.machine(id);
        (!machine.states.is_empty() && index == machine.state_variable).then_some(machine)
    }

    /// The state that `expr` names, in the machine of `subject` if that is known and else in each.
    fn find_named_states(
        &mut self,
        subject: &Expr,
        expr: &Expr,
    ) -> Vec<(&'a MachineDecl<'a>, usize)> {
        let ExprKind::Name(symbol) = expr.kind else { return Vec::new() };
        if self.stack.has_local(symbol) || self.lookup(Name { symbol, span: expr.span }).is_some() {
            return Vec::new();
        }
        let machines = self
            .find_state_owner(subject)
            .map_or(&self.declarations.machines[..], std::slice::from_ref);
        machines.iter().filter_map(|it| Some((it, it.states.get_index_of(&symbol)?))).collect()
    }

    pub(super) fn is_parent_state(&mut self, subject: &Expr, expr: &Expr) -> bool {
        let states = self.find_named_states(subject, expr);
        states.iter().any(|(machine, index)| !machine.states[*index].descendants.is_empty())
    }

    /// The right side of `subject in states` as a list of leaves, if it is a state or a list with a
    /// parent in it.
    pub(super) fn resolve_state_set(&mut self, subject: &Expr, states: &Expr) -> Option<ir::Expr> {
        let items = match &states.kind {
            ExprKind::List(items) if items.iter().any(|it| self.is_parent_state(subject, it)) => {
                items
            }
            _ if !self.find_named_states(subject, states).is_empty() => {
                std::slice::from_ref(states)
            }
            _ => return None,
        };
        let (expected, mut leaves) = (self.infer_choices(subject), Vec::new());
        for item in items {
            let named = self.find_named_states(subject, item);
            if named.is_empty() {
                leaves.push(self.resolve_as(item, &expected));
            }
            for (machine, index) in named {
                self.reporter.index_use(item.span, machine.states[index].name.span);
                let values =
                    machine.list_leaves(index).map(|leaf| to_state_key(&machine.states[leaf].name));
                leaves.extend(
                    values.map(|key| ir::Expr::constant(Value::clone(key.value()), item.span)),
                );
            }
        }
        Some(ir::ExprKind::List(leaves).at(states.span))
    }

    /// Reports a comparison of a machine's `state` with `other` that could never be true.
    pub(super) fn check_state_comparison(
        &mut self,
        operator: BinaryOp,
        state: &Expr,
        other: &Expr,
    ) -> bool {
        let Some(machine) = self.find_state_owner(state) else { return true };
        let first = match &other.kind {
            ExprKind::List(items) if operator == BinaryOp::In => items.first().unwrap_or(other),
            _ => other,
        };
        let is_state = matches!(first.kind, ExprKind::Number(..))
            || !self.find_named_states(state, first).is_empty();
        let name = self.files.sources.text(first.span);
        let (message, help) = if machine.is_nondeterministic && is_state {
            let message = format!(
                "the `state` of `{}` is the list of its active states",
                machine.name.symbol
            );
            (message, format!("write `{name} in state`"))
        } else if operator != BinaryOp::In && self.is_parent_state(state, other) {
            (
                format!("`state` is never `{name}`, but one of the states nested in it"),
                format!("write `state in {name}`"),
            )
        } else {
            return true;
        };
        self.reporter.report_error(DiagnosticCode::Type, other.span, message, help);
        false
    }
}
