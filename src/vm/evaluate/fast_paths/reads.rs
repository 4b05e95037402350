//! Reading items and fields, without a reference count for the containers on the way.

use super::FastPath;
use crate::base::symbol::Symbol;
use crate::value::Value::{self, List, Number, Text, Vec2, Vec3};
use crate::value::select::find_list_index;
use crate::vm::evaluate::dispatch::Cursor;
use crate::vm::instruction::{Axis, Binary, Op, Operand, Register, Unary};

impl<const IS_LEAF: bool> FastPath<'_, '_, '_, IS_LEAF> {
    #[inline(always)]
    pub fn try_len(&mut self, &Unary { destination, source }: &Unary) -> Option<()> {
        Self::check_release(source)?;
        let length = match self.get(source) {
            List(items) => items.len(),
            Text(text) if !IS_LEAF => text.as_ascii()?.len(),
            _ => return None,
        };
        self.set(destination, f64::from(length as u32))?;
        self.release(source);
        Some(())
    }

    #[inline(always)]
    pub fn try_index(&mut self, operands: &Binary) -> Option<()> {
        Self::check_release(operands.left)?;
        self.copy_item(self.get(operands.left), operands)?;
        self.release(operands.left);
        Some(())
    }

    #[inline(always)]
    pub fn try_field(&mut self, axis: Axis, operands: &Unary, name: Symbol) -> Option<()> {
        let container = self.get(operands.source);
        container.is_inline().then_some(()).or(Self::check_release(operands.source))?;
        self.copy_field(container, axis, name, operands.destination)?;
        self.release(operands.source);
        Some(())
    }

    #[inline(always)]
    pub fn try_indexed_chain(
        &mut self,
        root: Operand,
        key: Operand,
        cursor: Cursor,
    ) -> Option<Cursor> {
        // SAFETY: nothing is written before the end of the chain.
        let container = self.find_inner_item(unsafe { &*self.0.memory.locate(root) }, key)?;
        self.finish_chain(root, container, cursor)
    }

    #[inline(always)]
    pub fn try_field_chain(
        &mut self,
        root: Operand,
        name: Symbol,
        cursor: Cursor,
    ) -> Option<Cursor> {
        self.finish_chain(root, find_field(self.get(root), name)?, cursor)
    }

    /// Applies the rest of a chain, from `cursor` on, to `container`, which is a part of `root`.
    #[inline(always)]
    fn finish_chain(
        &mut self,
        root: Operand,
        container: *const Value,
        mut cursor: Cursor,
    ) -> Option<Cursor> {
        Self::check_release(root)?;
        // SAFETY: `container` is made from a reference, and a chain ends with `Index` or `Field`.
        let mut container = unsafe { &*container };
        loop {
            let op = unsafe { &*cursor.next };
            cursor = cursor.advance(1);
            if let Op::Index(operands) = op {
                break self.copy_item(container, operands)?;
            } else if let Op::Field(axis, operands, name) = op {
                break self.copy_field(container, *axis, *name, operands.destination)?;
            }
            Self::require_calls()?;
            container = match op {
                Op::ChainedIndex(operands) => self.find_inner_item(container, operands.right)?,
                Op::ChainedField(_, _, name) => find_field(container, *name)?,
                _ => return None,
            };
        }
        self.release(root);
        Some(cursor)
    }

    #[inline(always)]
    fn find_item<'v>(&mut self, container: &'v Value, key: Operand) -> Option<&'v Value> {
        if let (List(items), &Number(index)) = (container, self.get(key)) {
            let from_start = if !IS_LEAF && index < 0.0 && index as i32 as f64 == index {
                index + items.len() as f64
            } else {
                index
            };
            // SAFETY: `find_list_index` checks the bounds.
            return Some(unsafe { items.get_unchecked(find_list_index(from_start, items.len())?) });
        }
        self.charge_lookup()?;
        match (container, self.0.memory.get(key)) {
            (Value::Map(map), key) => map.get_with_hint(key, &mut self.0.last_map_index),
            (Text(text), &Number(index)) => text.find_ascii_character(index),
            _ => None,
        }
    }

    /// [`Self::find_item`] for a `key` that needs no release.
    #[inline(always)]
    fn find_inner_item<'v>(&mut self, container: &'v Value, key: Operand) -> Option<&'v Value> {
        (IS_LEAF || self.0.memory.needs_no_release(key)).then_some(())?;
        self.find_item(container, key)
    }

    /// `container` is made from a reference, and replaces the `left` operand.
    #[inline(always)]
    fn copy_item(&mut self, container: *const Value, operands: &Binary) -> Option<()> {
        // SAFETY: the item is cloned before the destination, which may own it, is overwritten.
        unsafe {
            let item = self.find_item(&*container, operands.right)?;
            Self::copy(item, self.locate(operands.destination))?;
        }
        self.release(operands.right);
        Some(())
    }

    /// `container` is made from a reference.
    #[inline(always)]
    fn copy_field(
        &mut self,
        container: *const Value,
        axis: Axis,
        name: Symbol,
        destination: Register,
    ) -> Option<()> {
        // SAFETY: the field is cloned before `destination`, which may own it, is overwritten.
        unsafe {
            match (&*container, axis) {
                (&Vec2(vector), Axis::X) => self.set(destination, vector.x),
                (&Vec2(vector), Axis::Y) => self.set(destination, vector.y),
                (Vec3(vector), Axis::X | Axis::Y | Axis::Z) => {
                    self.set(destination, vector[axis as usize])
                }
                (container, _) => {
                    Self::copy(find_field(container, name)?, self.locate(destination))
                }
            }
        }
    }
}

#[inline(always)]
fn find_field(container: &Value, name: Symbol) -> Option<&Value> {
    let Value::Record(record) = container else { return None };
    record.values.get(record.find_index(name)?)
}
