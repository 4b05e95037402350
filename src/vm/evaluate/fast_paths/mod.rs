//! The instructions' fast paths. Each returns `None`, and changes nothing, if it does not apply.

mod arithmetic;
mod control;
mod reads;
mod vec3;
mod writes;

use std::mem::{ManuallyDrop, forget, replace};

use super::dispatch::Interpreter;
use crate::value::Value;
use crate::vm::instruction::{Operand, Register, Space, Unary};

/// With `IS_LEAF`, a fast path does not apply if it would have to call a function, as it would to
/// clone or to drop a reference.
pub(super) struct FastPath<'r, 'i, 'a, const IS_LEAF: bool>(pub &'r mut Interpreter<'i, 'a>);

impl<const IS_LEAF: bool> FastPath<'_, '_, '_, IS_LEAF> {
    /// `None` in a leaf function.
    #[inline(always)]
    fn require_calls() -> Option<()> {
        (!IS_LEAF).then_some(())
    }

    /// An exhausted budget is reported by the general form.
    #[inline(always)]
    fn charge_lookup(&mut self) -> Option<()> {
        Self::require_calls()?;
        self.0.evaluator.budget.charge(3).ok()
    }

    #[inline(always)]
    fn get(&self, operand: Operand) -> &Value {
        self.0.memory.get(operand)
    }

    #[inline(always)]
    fn locate(&self, register: Register) -> *mut Value {
        self.0.memory.locate_register(register)
    }

    /// Stores an inline `value`.
    #[inline(always)]
    fn set(&mut self, register: Register, value: impl Into<Value>) -> Option<()> {
        Self::store(self.0.memory.get_register_mut(register), value.into())
    }

    /// Stores an inline `value`.
    #[inline(always)]
    fn store(target: &mut Value, value: Value) -> Option<()> {
        let value = ManuallyDrop::new(value);
        if !target.is_inline() {
            Self::require_calls()?;
            target.release();
        }
        forget(replace(target, ManuallyDrop::into_inner(value)));
        Some(())
    }

    /// Stores a clone of `source`, which may lie inside the value that it replaces.
    ///
    /// # Safety
    /// `source` must be readable, and `target` writable.
    #[inline(always)]
    unsafe fn copy(source: *const Value, target: *mut Value) -> Option<()> {
        // Copying these by their fields avoids a wide load after narrow stores, which stalls.
        unsafe {
            if let Value::Number(number) = *source {
                return Self::store(&mut *target, number.into());
            }
            std::hint::cold_path();
            match *source {
                Value::Vec2(vector) => Self::store(&mut *target, vector.into()),
                Value::Bool(boolean) => Self::store(&mut *target, boolean.into()),
                _ => {
                    Self::require_calls()?;
                    let value = (*source).clone_in_place();
                    (*target).set(value);
                    Some(())
                }
            }
        }
    }

    /// Moves a temporary to `target`, and copies any other operand.
    ///
    /// # Safety
    /// `target` must be writable, and must not lie inside the value of `source`.
    #[inline(always)]
    unsafe fn transfer(&mut self, source: Operand, target: *mut Value) -> Option<()> {
        let value: *const Value =
            if IS_LEAF { self.get(source) } else { self.0.memory.get_present(source)? };
        unsafe {
            if !IS_LEAF && source.is_in(Space::Temporary) {
                let value = self.0.memory.take(source)?;
                (*target).set(value);
                return Some(());
            }
            Self::copy(value, target)
        }
    }

    /// Whether [`Self::try_release`] will apply to `operand`, which owns an allocation.
    #[inline(always)]
    fn check_release(operand: Operand) -> Option<()> {
        (!IS_LEAF || !operand.is_in(Space::Temporary)).then_some(())
    }

    /// Releases `operand`, after [`Self::check_release`] or if it is inline.
    #[inline(always)]
    fn release(&mut self, operand: Operand) {
        if !IS_LEAF {
            self.0.memory.release(operand);
        }
    }

    #[inline(always)]
    pub fn try_release(&mut self, temporary: Operand) -> Option<()> {
        (!IS_LEAF || self.get(temporary).is_inline()).then(|| self.release(temporary))
    }

    #[inline(always)]
    pub fn try_move(&mut self, &Unary { destination, source }: &Unary) -> Option<()> {
        // SAFETY: a register is writable, and lies inside no value.
        unsafe { self.transfer(source, self.locate(destination)) }
    }
}
