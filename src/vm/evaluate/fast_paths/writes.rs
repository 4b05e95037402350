//! Writing in place to a local or a variable that has no other owner.

use super::FastPath;
use crate::base::limits;
use crate::value::Value::{self, List, Number, Vec2};
use crate::value::get_unique;
use crate::value::select::find_list_index;
use crate::vm::instruction::{Operand, Unary};

impl<const IS_LEAF: bool> FastPath<'_, '_, '_, IS_LEAF> {
    #[inline(always)]
    pub fn try_set<const N: usize>(
        &mut self,
        root: Operand,
        keys: &[Operand; N],
        value: Operand,
    ) -> Option<()> {
        // SAFETY: `keys` and `value` differ from `root`, and a unique part lies in no other value.
        unsafe {
            let mut target = self.0.get_root(root)?;
            for &key in keys {
                target = match target {
                    Value::Map(map) => {
                        self.charge_lookup()?;
                        let key = self.0.memory.get(key);
                        get_unique(map)?.get_mut_with_hint(key, &mut self.0.last_map_index)?
                    }
                    other => other.find_unique_part(self.get(key))?,
                };
            }
            self.transfer(value, target)?;
        }
        keys.iter().for_each(|&key| self.release(key));
        Some(())
    }

    #[inline(always)]
    pub fn try_add_assign(&mut self, root: Operand, value: Operand) -> Option<()> {
        // SAFETY: `value` differs from `root`.
        match (unsafe { self.0.get_root(root) }?, self.get(value)) {
            (Number(sum), Number(term)) => *sum += term,
            (Vec2(sum), Vec2(term)) => *sum += term,
            (Value::Vec3(sum), Value::Vec3(term)) => *get_unique(sum)? += **term,
            _ => return None,
        }
        Some(())
    }

    #[inline(always)]
    pub fn try_swap(&mut self, root: Operand, &[first, second]: &[Operand; 2]) -> Option<()> {
        let (first, second) = self.get_numbers(first, second)?;
        // SAFETY: nothing else is accessed.
        let List(items) = unsafe { self.0.get_root(root) }? else { return None };
        let (first, second) =
            (find_list_index(first, items.len())?, find_list_index(second, items.len())?);
        get_unique(items)?.swap(first, second);
        Some(())
    }

    #[inline(always)]
    pub fn try_push(&mut self, root: Operand, value: Operand) -> Option<()> {
        // SAFETY: `value` differs from `root`.
        let List(items) = unsafe { self.0.get_root(root) }? else { return None };
        let items = &mut get_unique(items)?.0;
        let length = Some(items.len()).filter(|&length| length < limits::ITEMS)?;
        let item = items.spare_capacity_mut().first_mut()?.write(Value::None);
        // SAFETY: `item` is the initialized one after the last, and `items` has no other owner.
        unsafe {
            self.transfer(value, item)?;
            items.set_len(length + 1);
        }
        Some(())
    }

    #[inline(always)]
    pub fn try_pop(&mut self, &Unary { destination, source }: &Unary) -> Option<()> {
        Self::require_calls()?;
        // SAFETY: the reference ends before `destination` is written.
        let List(items) = unsafe { self.0.get_root(source) }? else { return None };
        let item = get_unique(items)?.pop()?;
        self.0.memory.set(destination, item);
        Some(())
    }
}
