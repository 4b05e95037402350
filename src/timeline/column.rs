//! Lists stored by column, for the log of a simulation that rewrites them at every step.

use std::borrow::Borrow;
use std::sync::Arc;

use glam::{DVec2, DVec3};

use crate::base::symbol::Symbol;
use crate::value::{Items, Record, Value};

/// Containers below this depth stay values, which bounds the recursion.
const MAX_DEPTH: usize = 3;

/// The items of a list. A number takes 8 bytes, where a `Value` takes 24.
#[derive(Clone, Debug)]
pub enum Column {
    Numbers(Arc<[f64]>),
    Vec2s(Arc<[f64]>),
    Vec3s(Arc<[f64]>),
    /// A column for each field.
    Records(Arc<[Symbol]>, Arc<[Column]>),
    /// Lists of this length, concatenated.
    Rows(usize, Arc<Column>),
    Values(Arc<[Value]>),
}

impl Column {
    /// Shares the columns that equal those of `previous`. `None` if `items` differ in type.
    pub fn pack(items: &[Value], previous: Option<&Self>) -> Option<Self> {
        pack_uniform(items, previous, 0)
    }

    pub fn unpack(&self) -> Vec<Value> {
        match self {
            Self::Numbers(numbers) => numbers.iter().map(|&number| number.into()).collect(),
            Self::Vec2s(numbers) => {
                numbers.as_chunks().0.iter().map(|&xy| DVec2::from_array(xy).into()).collect()
            }
            Self::Vec3s(numbers) => {
                numbers.as_chunks().0.iter().map(|&xyz| DVec3::from_array(xyz).into()).collect()
            }
            Self::Records(names, fields) => {
                let mut fields = Vec::from_iter(fields.iter().map(|it| it.unpack().into_iter()));
                Vec::from_iter((0..fields[0].len()).map(|_| {
                    let values = Items(fields.iter_mut().filter_map(Iterator::next).collect());
                    Value::Record(Arc::new(Record { names: names.clone(), values }))
                }))
            }
            Self::Rows(length, items) => {
                items.unpack().chunks(*length).map(|row| Value::list(row.to_vec())).collect()
            }
            Self::Values(values) => values.to_vec(),
        }
    }
}

/// `None` unless all `items` have the type and the shape of the first.
fn pack_uniform(
    items: &[impl Borrow<Value>],
    previous: Option<&Column>,
    depth: usize,
) -> Option<Column> {
    let values = || items.iter().map(Borrow::<Value>::borrow);
    Some(match values().next()? {
        Value::Number(_) => Column::Numbers(pack_numbers(items, previous, |value| match value {
            Value::Number(number) => Some([*number]),
            _ => None,
        })?),
        Value::Vec2(_) => Column::Vec2s(pack_numbers(items, previous, |value| match value {
            Value::Vec2(vector) => Some(vector.to_array()),
            _ => None,
        })?),
        Value::Vec3(_) => Column::Vec3s(pack_numbers(items, previous, |value| match value {
            Value::Vec3(vector) => Some(vector.to_array()),
            _ => None,
        })?),
        Value::Record(first) if depth < MAX_DEPTH && !first.names.is_empty() => {
            let records = values().map(|value| match value {
                Value::Record(record) if record.names == first.names => Some(&record.values),
                _ => None,
            });
            let records: Vec<_> = records.collect::<Option<_>>()?;
            let fields = (0..first.names.len()).map(|index| {
                let previous = match previous {
                    Some(Column::Records(_, fields)) => fields.get(index),
                    _ => None,
                };
                let field = Vec::from_iter(records.iter().map(|values| &values[index]));
                pack_nested(&field, previous, depth + 1)
            });
            Column::Records(first.names.clone(), fields.collect())
        }
        Value::List(first) if depth < MAX_DEPTH && !first.is_empty() => {
            let mut cells = Vec::new();
            for value in values() {
                match value {
                    // A shared row costs nothing to retain, and may be repeated without limit.
                    Value::List(row) if row.len() == first.len() && Arc::strong_count(row) == 1 => {
                        cells.extend(row.iter());
                    }
                    _ => return None,
                }
            }
            let previous = match previous {
                Some(Column::Rows(_, cells)) => Some(&**cells),
                _ => None,
            };
            Column::Rows(first.len(), Arc::new(pack_nested(&cells, previous, depth + 1)))
        }
        _ => return None,
    })
}

fn pack_nested(items: &[&Value], previous: Option<&Column>, depth: usize) -> Column {
    pack_uniform(items, previous, depth).unwrap_or_else(|| match previous {
        Some(Column::Values(old))
            if old.len() == items.len()
                && old.iter().zip(items).all(|(a, b)| a.shallow_equals(b)) =>
        {
            Column::Values(old.clone())
        }
        _ => Column::Values(items.iter().map(|&item| item.clone()).collect()),
    })
}

fn pack_numbers<const N: usize>(
    items: &[impl Borrow<Value>],
    previous: Option<&Column>,
    get_components: impl Fn(&Value) -> Option<[f64; N]>,
) -> Option<Arc<[f64]>> {
    let mut numbers = vec![[0.0; N]; items.len()];
    for (components, item) in numbers.iter_mut().zip(items) {
        *components = get_components(item.borrow())?;
    }
    let numbers = numbers.as_flattened();
    Some(match previous {
        Some(Column::Numbers(old) | Column::Vec2s(old) | Column::Vec3s(old))
            if bytemuck::cast_slice::<f64, u64>(old)
                == bytemuck::cast_slice::<f64, u64>(numbers) =>
        {
            old.clone()
        }
        _ => numbers.into(),
    })
}
