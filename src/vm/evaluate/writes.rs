//! The instructions that write to a local, a variable or a part of one.

use std::sync::{MutexGuard, PoisonError};

use super::dispatch::Interpreter;
use crate::base::diagnostic::Result;
use crate::syntax::tree::BinaryOp;
use crate::value::edit::{self, Edit};
use crate::value::{Value, operators};
use crate::vm::bytecode::{EditKind, Slot};
use crate::vm::instruction::{Operand, Space, Variadic};

impl Interpreter<'_, '_> {
    /// The value of `root`, unless the host has to see the write.
    ///
    /// # Safety
    /// The result must be dropped before `root` is accessed in another way.
    #[inline(always)]
    pub(super) unsafe fn get_root<'v>(&mut self, root: Operand) -> Option<&'v mut Value> {
        if root.is_in(Space::Variable) {
            self.memory.is_writable(root).then_some(())?;
            self.evaluator.has_direct_write = true;
        }
        Some(unsafe { &mut *self.memory.locate(root) })
    }

    pub(super) fn set_part<const N: usize>(
        &mut self,
        root: Operand,
        keys: [Operand; N],
        value: Operand,
    ) -> Result<()> {
        let mut path = [const { Value::None }; N];
        for (key, operand) in path.iter_mut().zip(keys) {
            *key = self.load(operand)?;
        }
        let value = self.load(value)?;
        self.edit(root, &path, Edit::Set(value)).map(drop)
    }

    pub(super) fn add_assign(&mut self, root: Operand, value: Operand) -> Result<()> {
        if self.memory.get_present(value).is_some()
            // SAFETY: `value` differs from `root`.
            && let Some(target) = unsafe { self.get_root(root) }
            && operators::add_in_place(target, self.memory.get(value), self.evaluator.budget)?
        {
            self.memory.release(value);
            return Ok(());
        }
        let sum = self.apply_binary(BinaryOp::Add, root, value)?;
        self.edit(root, &[], Edit::Set(sum)).map(drop)
    }

    /// Runs [`crate::vm::instruction::Op::Edit`].
    pub(super) fn edit_with_operands(
        &mut self,
        kind: EditKind,
        is_cell: bool,
        root: Operand,
        operands: Variadic,
    ) -> Result<Value> {
        self.with_operands(operands, |this, mut path| {
            let mut pop = || path.split_off_last_mut().map(std::mem::take).unwrap_or_default();
            let edit = match kind {
                EditKind::Set => Edit::Set(pop()),
                EditKind::Push => Edit::Push(pop()),
                EditKind::Pop => Edit::Pop,
                EditKind::Insert => {
                    let value = pop();
                    Edit::Insert(pop().as_integer()?, value)
                }
                EditKind::Remove => Edit::Remove(pop()),
            };
            if !is_cell {
                return this.edit(root, path, edit);
            }
            edit::apply(&mut lock_cell(this.memory.get(root)), path, edit, this.evaluator.budget)
        })
    }

    /// Applies `edit` to the part of `root` at `path`, and returns the removed value.
    pub(super) fn edit(&mut self, root: Operand, path: &[Value], edit: Edit) -> Result<Value> {
        // SAFETY: `path` and `edit` own their values.
        if let Some(target) = unsafe { self.get_root(root) } {
            return edit::apply(target, path, edit, self.evaluator.budget);
        }
        let (evaluator, slot) = (&mut *self.evaluator, Slot(root.index()));
        evaluator.budget.charge(6)?;
        let span = self.coroutine.span(evaluator.program);
        let removed = evaluator.host.edit_variable(slot, path, edit, span, evaluator.budget);
        self.memory.bind_variables(evaluator.host.get_variables(), evaluator.program);
        removed
    }
}

pub(super) fn lock_cell(cell: &Value) -> MutexGuard<'_, Value> {
    let Value::Cell(cell) = cell else { unreachable!("a shared local always holds a cell") };
    cell.lock().unwrap_or_else(PoisonError::into_inner)
}
