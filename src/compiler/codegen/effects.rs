//! Whether an operand keeps its value while another expression is evaluated.
//!
//! An instruction reads its operands when it runs, which is after all its subexpressions. An
//! operand that a later subexpression may write is therefore copied first, as `x` in `x + pop(x)`.

use crate::compiler::ir::{Expr, ExprKind};
use crate::vm::instruction::{Operand, Space};

/// A deeper expression is assumed to write, which keeps the analysis linear.
const MAX_DEPTH: usize = 8;

/// Whether evaluating `expr` may change the value of `operand`.
pub(super) fn may_change(expr: &Expr, operand: Operand) -> bool {
    (operand.is_in(Space::Local) || operand.is_external())
        && may_write(expr, operand.is_external(), MAX_DEPTH)
}

/// Whether evaluating `expr` may write anything.
pub(super) fn has_effects(expr: &Expr) -> bool {
    may_write(expr, true, MAX_DEPTH)
}

/// A `proc` can write variables, but not its caller's registers.
fn may_write(expr: &Expr, includes_calls: bool, depth: usize) -> bool {
    let Some(depth) = depth.checked_sub(1) else { return true };
    let check = |expr: &Expr| may_write(expr, includes_calls, depth);
    match &expr.kind {
        ExprKind::Constant(_)
        | ExprKind::Local(_)
        | ExprKind::Var(_)
        | ExprKind::Definition(_)
        | ExprKind::Time => false,
        ExprKind::VarItem(_, operand)
        | ExprKind::Unary(_, operand)
        | ExprKind::Field(operand, _) => check(operand),
        ExprKind::Binary(_, operands) | ExprKind::Index(operands) => operands.iter().any(check),
        ExprKind::If(node) => {
            [&node.condition.value, &node.then, &node.otherwise].into_iter().any(check)
        }
        ExprKind::Vector(operands)
        | ExprKind::List(operands)
        | ExprKind::Text(_, operands)
        | ExprKind::Closure(_, operands)
        | ExprKind::CallBuiltin(_, operands) => operands.iter().any(check),
        ExprKind::Record(fields) => fields.iter().any(|(_, value)| check(value)),
        ExprKind::CallFunction(_, arguments) => includes_calls || arguments.iter().any(check),
        ExprKind::Call(callee, arguments) => {
            includes_calls || check(callee) || arguments.iter().any(check)
        }
        _ => true,
    }
}
