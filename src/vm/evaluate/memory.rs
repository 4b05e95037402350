//! Unchecked access to the values that operands address.
//!
//! It relies on three invariants of compiled code, which debug builds assert: an operand is
//! within its space; only registers and variables are written; and the root of a write differs
//! from its other operands. A bounds check on each operand would cost a third of the run time.

use std::ptr;

use super::coroutine::Frame;
use crate::value::Value;
use crate::vm::Program;
use crate::vm::host::Variables;
use crate::vm::instruction::{Operand, Register, Space};

pub(super) struct Memory {
    /// The start of each [`Space`] minus its index, to which an operand's bits are added.
    bases: [*mut Value; 8],
    #[cfg(debug_assertions)]
    lengths: [usize; 8],
    /// By slot, whether the variable may be written without a call of the host.
    is_writable: *const [bool],
}

impl Memory {
    #[inline(always)]
    pub fn new(program: &Program) -> Self {
        let mut memory = Self {
            bases: [ptr::null_mut(); 8],
            #[cfg(debug_assertions)]
            lengths: [0; 8],
            is_writable: &[],
        };
        memory.bind(Space::Definition, program.definition_values.as_slice());
        memory
    }

    #[inline(always)]
    fn bind(&mut self, space: Space, values: *const [Value]) {
        let index = space as usize;
        self.bases[index] = values.cast::<Value>().cast_mut().wrapping_byte_sub(index);
        #[cfg(debug_assertions)]
        (self.lengths[index] = values.len());
    }

    /// Must be called again after `stack` has moved.
    #[inline(always)]
    pub fn bind_frame(&mut self, frame: &Frame, stack: *mut Value, stack_bytes: usize) {
        let start = stack.wrapping_byte_add(frame.base);
        let length = (stack_bytes - frame.base) / size_of::<Value>();
        self.bind(Space::Local, ptr::slice_from_raw_parts(start, length));
        self.bind(Space::Temporary, ptr::slice_from_raw_parts(start, length));
        self.bind(Space::Constant, frame.constants);
        self.bind(Space::Capture, frame.captures);
    }

    /// Must be called again after the host has written a variable.
    #[inline(always)]
    pub fn bind_variables(&mut self, variables: Variables, program: &Program) {
        let (values, is_writable): (*const [Value], &[bool]) = match variables {
            Variables::Hidden => (program.hidden_variables.as_slice(), &[]),
            Variables::Readable(values) => (values, &[]),
            Variables::Writable { values, is_writable } => {
                (ptr::slice_from_raw_parts(values.as_mut_ptr(), values.len()), is_writable)
            }
        };
        self.bind(Space::Variable, values);
        self.is_writable = is_writable;
    }

    #[inline(always)]
    pub fn locate(&self, operand: Operand) -> *mut Value {
        #[cfg(debug_assertions)]
        assert!((operand.index() as usize) < self.lengths[operand.space_index()], "{operand:?}");
        self.bases[operand.space_index()].wrapping_byte_add(operand.to_bits())
    }

    #[inline(always)]
    pub fn locate_register(&self, register: Register) -> *mut Value {
        debug_assert!(!self.locate(register.as_local()).is_null());
        self.bases[Space::Local as usize].wrapping_byte_add(register.byte_offset())
    }

    /// A variable or a definition is `Value::Absent` if only [`super::Interpreter::load`] can
    /// read it.
    #[inline(always)]
    pub fn get(&self, operand: Operand) -> &Value {
        // SAFETY: `operand` is in bounds, and writing needs `&mut self`.
        unsafe { &*self.locate(operand) }
    }

    /// `None` if only [`super::Interpreter::load`] can read `operand`.
    #[inline(always)]
    pub fn get_present(&self, operand: Operand) -> Option<&Value> {
        match self.get(operand) {
            Value::Absent if operand.is_external() => None,
            value => Some(value),
        }
    }

    #[inline(always)]
    pub fn get_register_mut(&mut self, register: Register) -> &mut Value {
        // SAFETY: `register` is in the frame.
        unsafe { &mut *self.locate_register(register) }
    }

    #[inline(always)]
    pub fn get_registers_mut(&mut self, first: Register, count: u32) -> &mut [Value] {
        debug_assert!(count == 0 || !self.locate_register(first.skip(count - 1)).is_null());
        let start = self.bases[Space::Local as usize].wrapping_byte_add(first.byte_offset());
        // SAFETY: the registers are in the frame.
        unsafe { std::slice::from_raw_parts_mut(start, count as usize) }
    }

    #[inline(always)]
    pub fn set(&mut self, register: Register, value: impl Into<Value>) {
        self.get_register_mut(register).set(value.into());
    }

    /// Whether the variable `root` may be written without a call of the host.
    #[inline(always)]
    pub fn is_writable(&self, root: Operand) -> bool {
        // SAFETY: the host has not changed the flags since `bind_variables`.
        unsafe { &*self.is_writable }.get(root.index() as usize) == Some(&true)
    }

    #[inline(always)]
    pub fn needs_no_release(&self, operand: Operand) -> bool {
        !operand.is_in(Space::Temporary) || self.get(operand).is_inline()
    }

    /// Drops the value of `operand` if it is a temporary.
    #[inline(always)]
    pub fn release(&mut self, operand: Operand) {
        if operand.is_in(Space::Temporary) {
            // SAFETY: a temporary is a register.
            unsafe { &mut *self.locate(operand) }.release();
        }
    }

    /// Moves a temporary and clones any other operand. `None` as for [`Self::get_present`].
    #[inline(always)]
    pub fn take(&mut self, operand: Operand) -> Option<Value> {
        match operand.is_in(Space::Temporary) {
            // SAFETY: a temporary is a register.
            true => Some(std::mem::take(unsafe { &mut *self.locate(operand) })),
            false => self.get_present(operand).map(Value::clone_in_place),
        }
    }
}
