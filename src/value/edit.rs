//! Changing a part of a value in place.

use std::sync::Arc;

use super::select::{
    axis_index, field_index, find_field, item_index, missing_key_error, not_indexable_error,
};
use super::{Items, Key, Map, Value};
use crate::base::budget::{Budget, check_length};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};

#[derive(Clone, Debug)]
pub enum Edit {
    Set(Value),
    Push(Value),
    Pop,
    Insert(i64, Value),
    /// By an index or a map's key.
    Remove(Value),
    /// Replaces a range of a list's items by those of another list.
    Splice(u32, u32, Arc<Items>),
}

/// Applies `edit` to the part of `root` at `path`, and returns the removed value, if any.
/// Copying a shared list or map is charged to `budget`.
pub fn apply(root: &mut Value, path: &[Value], edit: Edit, budget: &mut Budget) -> Result<Value> {
    let mut target = root;
    for (depth, key) in path.iter().enumerate() {
        let assigned = match &edit {
            Edit::Set(value) if depth + 1 == path.len() => Some(value),
            _ => None,
        };
        target = match (target, key, assigned) {
            (Value::List(items), Value::Number(_), _) => {
                let index = item_index(key, items.len())?;
                &mut make_list_mut(items, budget)?[index]
            }
            (Value::Map(map), _, Some(_)) => {
                check_length(map.0.len())?;
                budget.charge(10)?;
                make_map_mut(map, budget)?.0.get_or_insert_none(Key::new(key.clone())?)
            }
            (Value::Map(map), ..) => {
                let entry = make_map_mut(map, budget)?.get_mut(Key::new(key.clone())?.value());
                entry.ok_or_else(|| missing_key_error(key))?
            }
            (Value::Record(record), Value::Word(name), _) => {
                let index = field_index(record, *name)?;
                &mut Arc::make_mut(record).values[index]
            }
            (Value::Record(record), Value::Text(name), _) => {
                let index = find_field(record, name.source(0))?;
                &mut Arc::make_mut(record).values[index]
            }
            (Value::Vec2(vector), _, Some(value)) => {
                vector[axis_index(key, 2)?] = value.as_number()?;
                return Ok(Value::None);
            }
            (Value::Complex(number), _, Some(value)) => {
                *[&mut number.re, &mut number.im][super::select::part_index(key)?] =
                    value.as_number()?;
                return Ok(Value::None);
            }
            (Value::Vec3(vector), _, Some(value)) => {
                Arc::make_mut(vector)[axis_index(key, 3)?] = value.as_number()?;
                return Ok(Value::None);
            }
            (range @ Value::Range(..), Value::Number(_), _) => {
                let items = as_list_mut(range, budget)?;
                let index = item_index(key, items.len())?;
                &mut items[index]
            }
            (Value::Text(_), ..) => {
                return Err(Diagnostic::error(
                    DiagnosticCode::Type,
                    "a text cannot be changed in place",
                )
                .help("keep it as a list, with `chars(text)` and `join(list, \"\")`"));
            }
            (other, ..) => return Err(not_indexable_error(other, key)),
        };
    }
    apply_to_target(target, edit, budget)
}

fn apply_to_target(target: &mut Value, edit: Edit, budget: &mut Budget) -> Result<Value> {
    match edit {
        Edit::Set(value) => *target = value,
        Edit::Push(value) => {
            let items = as_list_mut(target, budget)?;
            check_length(items.len() + 1)?;
            items.push(value);
        }
        Edit::Pop => {
            return as_list_mut(target, budget)?.pop().ok_or_else(|| {
                Diagnostic::error(DiagnosticCode::Index, "cannot pop from an empty list")
                    .help("test `len(…) > 0` first")
            });
        }
        Edit::Insert(index, value) => {
            let items = as_list_mut(target, budget)?;
            check_length(items.len() + 1)?;
            let index = match index == items.len() as i64 {
                true => items.len(),
                false => item_index(&Value::Number(index as f64), items.len())?,
            };
            budget.charge((items.len() - index) / 8)?;
            items.insert(index, value);
        }
        Edit::Remove(key) if let Value::Map(map) = target => {
            budget.charge(20)?;
            let removed = make_map_mut(map, budget)?.0.remove(&Key::new(key.clone())?);
            return removed.ok_or_else(|| missing_key_error(&key));
        }
        Edit::Remove(index) => {
            let items = as_list_mut(target, budget)?;
            let index = item_index(&index, items.len())?;
            budget.charge((items.len() - index) / 8)?;
            return Ok(items.remove(index));
        }
        Edit::Splice(start, end, new) => {
            as_list_mut(target, budget)?.splice(start as usize..end as usize, new.iter().cloned());
        }
    }
    Ok(Value::None)
}

fn as_list_mut<'a>(value: &'a mut Value, budget: &mut Budget) -> Result<&'a mut Vec<Value>> {
    if let Value::Range(..) = value {
        *value = Value::list(value.items(budget)?.into_owned());
    }
    match value {
        Value::List(items) => make_list_mut(items, budget),
        other => Err(other.type_error("a list")),
    }
}

fn make_list_mut<'a>(items: &'a mut Arc<Items>, budget: &mut Budget) -> Result<&'a mut Vec<Value>> {
    if Arc::strong_count(items) > 1 {
        budget.charge(items.len())?;
    }
    Ok(&mut Arc::make_mut(items).0)
}

fn make_map_mut<'a>(map: &'a mut Arc<Map>, budget: &mut Budget) -> Result<&'a mut Map> {
    if Arc::strong_count(map) > 1 {
        budget.charge(map.0.len() * 2)?;
    }
    Ok(Arc::make_mut(map))
}
