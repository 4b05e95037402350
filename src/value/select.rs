//! Reading a part of a value: an item, a slice, a map's entry or a field.

use std::cell::Cell;

use super::characters::get_ascii_text;
use super::convert::ROUNDING_SHIFT;
use super::text::format_brief;
use super::{Key, Record, Value, complex};
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::graphemes::{estimate_segmentation_cost, slice_graphemes};
use crate::base::suggest::format_alternatives;
use crate::base::symbol::Symbol;

/// `container[key]`. A field's key is its name as a word.
pub fn get_item(container: &Value, key: &Value, budget: &mut Budget) -> Result<Value> {
    Ok(match (container, key) {
        (Value::List(items), Value::Number(_)) => items[item_index(key, items.len())?].clone(),
        (Value::Map(map), _) => match (map.get(key), key) {
            (Some(value), _) => value.clone(),
            // The keys of a JSON object are texts, and can be read as fields.
            (None, Value::Word(name)) if let Some(value) = map.get(&Value::text(name.as_str())) => {
                value.clone()
            }
            _ => return Err(missing_key_error(Key::new(key.clone())?.value())),
        },
        (Value::Record(record), Value::Text(name)) => {
            record.values[find_field(record, name.source(0))?].clone()
        }
        (Value::Record(record), Value::Word(name)) => {
            record.values[field_index(record, *name)?].clone()
        }
        (Value::Vec2(vector), _) => vector[axis_index(key, 2)?].into(),
        (Value::Complex(number), _) => complex::to_vector(*number)[part_index(key)?].into(),
        (Value::Vec3(vector), _) => vector[axis_index(key, 3)?].into(),
        (Value::Range(start, ..), Value::Word(name)) if name == "start" => (*start).into(),
        (Value::Range(_, end, _), Value::Word(name)) if name == "end" => (*end).into(),
        (Value::Range(start, ..), Value::Number(_)) => {
            (start + item_index(key, container.length()?)? as f64).into()
        }
        (Value::Text(text), Value::Number(_) | Value::Range(..))
            if let Some(bytes) = text.as_ascii() =>
        {
            let range = resolve_range(key, bytes.len())?;
            budget.charge(range.len() / 32)?;
            match bytes[range.clone()] {
                [character] => get_ascii_text(character).clone(),
                _ => budget.charge(10).map(|()| Value::text(&text.source(0)[range]))?,
            }
        }
        (Value::Text(text), Value::Number(_) | Value::Range(..)) => {
            let source = text.source(0);
            budget.charge(10 + estimate_segmentation_cost(source).max(source.len() / 4))?;
            Value::text(slice_graphemes(source, resolve_range(key, container.length()?)?))
        }
        (Value::List(_) | Value::Range(..), Value::Range(..)) => {
            let items = container.items(budget)?;
            let slice = &items[resolve_range(key, items.len())?];
            budget.charge_allocation(slice.len())?;
            Value::list(slice.to_vec())
        }
        _ => return Err(not_indexable_error(container, key)),
    })
}

pub fn get_at_path(root: &Value, path: &[Value], budget: &mut Budget) -> Result<Value> {
    path.iter().try_fold(root.clone(), |value, key| get_item(&value, key, budget))
}

/// [`item_index`] without an error value, for an `index` that is not negative.
#[inline(always)]
pub fn find_list_index(index: f64, length: usize) -> Option<usize> {
    let shifted = index + ROUNDING_SHIFT;
    let integer = shifted.to_bits().wrapping_sub(ROUNDING_SHIFT.to_bits());
    // Comparing the bits is faster than comparing the numbers, and fails only for -0.
    (integer < length as u64 && (shifted - ROUNDING_SHIFT).to_bits() == index.to_bits())
        .then_some(integer as usize)
}

/// Resolves `index` in a list of `length` items; a negative one counts from the end.
#[inline]
pub fn item_index(index: &Value, length: usize) -> Result<usize> {
    let signed = index.as_integer()?;
    let from_start = if signed < 0 { signed.saturating_add(length as i64) } else { signed };
    match usize::try_from(from_start) {
        Ok(index) if index < length => Ok(index),
        _ => Err(index_out_of_range_error(signed, length)),
    }
}

#[cold]
fn index_out_of_range_error(index: i64, length: usize) -> Diagnostic {
    let error = Diagnostic::error(
        DiagnosticCode::Index,
        format!("there is no item {index}: the length is {length}"),
    );
    match length {
        0 => error.help("test `len(…) > 0` first"),
        _ => error.help(format!("indexes run from 0 to {}, and -1 is the last", length - 1)),
    }
}

/// Resolves an index or a range of indexes against `length`.
fn resolve_range(key: &Value, length: usize) -> Result<std::ops::Range<usize>> {
    let &Value::Range(start, end, inclusive) = key else {
        return item_index(key, length).map(|index| index..index + 1);
    };
    let resolve_bound = |bound: f64| {
        let integer = Value::Number(bound).as_integer()?;
        Ok::<_, Diagnostic>(if integer < 0 {
            integer.saturating_add(length as i64)
        } else {
            integer
        })
    };
    let (first, past) =
        (resolve_bound(start)?, resolve_bound(end)?.saturating_add(inclusive.into()));
    if first >= past {
        return Ok(0..0);
    }
    if first < 0 || past > length as i64 {
        let message = format!("{} reaches outside: the length is {length}", format_brief(key));
        return Err(Diagnostic::error(DiagnosticCode::Index, message)
            .help("limit it with `min(end, len(…))`"));
    }
    Ok(first as usize..past as usize)
}

pub fn field_index(record: &Record, name: Symbol) -> Result<usize> {
    record.find_index(name).ok_or_else(|| missing_field_error(record, name.as_str()))
}

/// Like [`field_index`], for a name that is not interned.
pub fn find_field(record: &Record, name: &str) -> Result<usize> {
    thread_local!(static LAST_INDEX: Cell<usize> = const { Cell::new(0) });
    // A loop over a wide table usually reads the same column as before, or the next.
    let (count, last) = (record.names.len(), LAST_INDEX.get());
    let mut indices = (last..count).chain(0..last.min(count));
    let index =
        indices.find(|&index| record.names[index] == *name).inspect(|&it| LAST_INDEX.set(it));
    index.ok_or_else(|| missing_field_error(record, name))
}

#[cold]
fn missing_field_error(record: &Record, name: &str) -> Diagnostic {
    Diagnostic::error(DiagnosticCode::UnknownName, format!("this record has no field `{name}`"))
        .help(format!("use {}", format_alternatives(record.names.iter())))
}

pub fn axis_index(key: &Value, dimensions: usize) -> Result<usize> {
    let Value::Word(name) = key else { return item_index(key, dimensions) };
    let axes = &["x", "y", "z"][..dimensions];
    axes.iter().position(|&axis| name == axis).ok_or_else(|| {
        Diagnostic::error(DiagnosticCode::UnknownName, format!("this vector has no field `{name}`"))
            .help(format!("use {}", format_alternatives(axes)))
    })
}

/// 0 for the real part of a complex number, and 1 for the imaginary one.
pub fn part_index(key: &Value) -> Result<usize> {
    match key {
        Value::Word(name) if name == "re" => Ok(0),
        Value::Word(name) if name == "im" => Ok(1),
        _ => axis_index(key, 2).map_err(|error| error.help("a complex number has `re` and `im`")),
    }
}

#[cold]
pub fn missing_key_error(key: &Value) -> Diagnostic {
    let key = format_brief(key);
    Diagnostic::error(DiagnosticCode::Index, format!("the map has no key {key}"))
        .help(format!("test it first with `{key} in …`"))
}

#[cold]
pub fn not_indexable_error(container: &Value, key: &Value) -> Diagnostic {
    let error = Diagnostic::error(
        DiagnosticCode::Type,
        match key {
            Value::Word(name) => format!("{} has no field `{name}`", container.type_name()),
            _ => format!("{} cannot be indexed by {}", container.type_name(), key.type_name()),
        },
    );
    match (container, key) {
        // The compiler's own fields, which no author can spell, belong to elements.
        (_, Value::Word(name)) if name.as_str().starts_with('#') => {
            container.type_error("an element")
        }
        (Value::List(_) | Value::Text(_), Value::Word(_)) => {
            error.help("functions stand in front, as in `len(xs)` and `push(xs, v)`")
        }
        _ => error,
    }
}
