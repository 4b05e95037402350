//! Overwriting and mutating values without the cost of a drop or of an atomic operation.

use std::mem::{ManuallyDrop, forget, replace};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{Ordering, fence};

use super::Value;
use super::select::find_list_index;

impl Value {
    /// Whether it is known to own no allocation. These variants come first, so this is one test.
    #[inline(always)]
    pub fn is_inline(&self) -> bool {
        matches!(
            self,
            Self::None
                | Self::Bool(_)
                | Self::Number(_)
                | Self::Vec2(_)
                | Self::Complex(_)
                | Self::Colour(_)
                | Self::Word(_)
                | Self::Range(..)
                | Self::Builtin(_)
                | Self::Machine(_)
                | Self::Event(..)
                | Self::Stage
                | Self::Node(_)
                | Self::Absent
        )
    }

    /// Drops the allocation that it owns, if any. An inline value stays as it is.
    #[inline(always)]
    pub fn release(&mut self) {
        if !self.is_inline() {
            self.drop_allocation();
        }
    }

    #[inline(never)]
    fn drop_allocation(&mut self) {
        // SAFETY: the reference is read once, and then overwritten without a drop. Moving all of
        // `self` instead would stall on its narrow stores.
        unsafe {
            match &*self {
                Self::Text(text) => drop(ptr::read(text)),
                Self::List(items) => drop(ptr::read(items)),
                Self::Record(record) => drop(ptr::read(record)),
                _ => ptr::drop_in_place(self),
            }
            ptr::write(self, Self::None);
        }
    }

    /// `*self = value`, in a form that lets `value` stay in machine registers.
    #[inline(always)]
    pub fn set(&mut self, value: Value) {
        let value = ManuallyDrop::new(value);
        self.release();
        forget(replace(self, ManuallyDrop::into_inner(value)));
    }

    /// `clone`, as a copy of its bytes. Reading the result of a call instead stalls the processor,
    /// which cannot forward narrow stores to a wide load.
    #[inline(always)]
    pub fn clone_in_place(&self) -> Self {
        match self {
            Self::List(items) => forget(items.clone()),
            Self::Text(text) => forget(text.clone()),
            Self::Record(record) => forget(record.clone()),
            _ if self.is_inline() => {}
            _ => forget(self.clone()),
        }
        // SAFETY: a clone has the same bytes, and the forgotten one has counted its reference.
        unsafe { ptr::read(self) }
    }

    /// `*self = source.clone()`.
    #[inline(always)]
    pub fn set_copy(&mut self, source: &Value) {
        match *source {
            Self::Number(number) => self.set(number.into()),
            _ => self.set(source.clone_in_place()),
        }
    }

    /// The list's item or record's field at `key`, if it exists and the container has no other owner.
    #[inline(always)]
    pub fn find_unique_part(&mut self, key: &Value) -> Option<&mut Value> {
        match (self, key) {
            (Self::List(items), &Self::Number(index)) => {
                let index = find_list_index(index, items.len())?;
                get_unique(items)?.get_mut(index)
            }
            (Self::Record(record), &Self::Word(name)) => {
                let index = record.find_index(name)?;
                get_unique(record)?.values.get_mut(index)
            }
            _ => None,
        }
    }
}

/// `Arc::get_mut` without its atomic read-modify-write, which only weak references need.
#[inline(always)]
pub(crate) fn get_unique<T>(arc: &mut Arc<T>) -> Option<&mut T> {
    if Arc::strong_count(arc) != 1 {
        return None;
    }
    debug_assert_eq!(Arc::weak_count(arc), 0);
    fence(Ordering::Acquire);
    // SAFETY: this is the only strong reference, and nothing creates a weak one to a value.
    Some(unsafe { &mut *Arc::as_ptr(arc).cast_mut() })
}
