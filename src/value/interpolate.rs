//! Weighted sums of values: the interpolation behind `mix`, tweens and steps.

use std::sync::Arc;

use glam::DVec3;
use smallvec::SmallVec;

use super::{Items, Map, Record, Value, complex};
use crate::base::affine::AffineTransformation;
use crate::base::budget::Budget;
use crate::base::colour::Colour;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::gradient::Gradient;
use crate::base::stack::ensure_stack;

/// The value that is the fraction `u` of the way from `from` to `to`, exact at both ends.
pub fn mix(from: &Value, to: &Value, u: f64, budget: &mut Budget) -> Result<Value> {
    let Some(mixed) = weighted_sum(&[(1.0 - u, from), (u, to)], budget)? else {
        let message =
            format!("there is nothing between {} and {}", from.type_name(), to.type_name());
        return Err(Diagnostic::error(DiagnosticCode::Type, message).help(
            "numbers, vectors, colours, ranges and lists of them with equal lengths can blend; \
             change anything else with an assignment and a `step`",
        ));
    };
    Ok(match u {
        0.0 => from.clone(),
        1.0 => to.clone(),
        _ => mixed,
    })
}

/// The sum of values by weights that add up to 1, or `None` if they cannot blend.
pub fn weighted_sum<'a>(terms: &[(f64, &'a Value)], budget: &mut Budget) -> Result<Option<Value>> {
    budget.charge(terms.len() * 2)?;
    let first = terms[0].1;
    if terms.iter().all(|(_, value)| value.shallow_equals(first)) {
        return Ok(Some(first.clone()));
    }
    let vector = |read: fn(&Value) -> Option<DVec3>| {
        // Summing differences leaves a part that does not change exactly as it is.
        let base = read(first)?;
        terms[1..]
            .iter()
            .try_fold(base, |sum, (weight, value)| Some(sum + (read(value)? - base) * *weight))
    };
    let is_complex = |(_, value): &(f64, &Value)| matches!(value, Value::Complex(_));
    Ok(match first {
        Value::Number(_) | Value::Complex(_) if terms.iter().any(is_complex) => {
            let sum = vector(|value| match *value {
                Value::Number(real) => Some(DVec3::X * real),
                _ => Some(value.as_vec2().ok()?.extend(0.0)),
            });
            sum.map(|sum| complex::from_vector(sum.truncate()).into())
        }
        Value::Number(_) => vector(|v| Some(DVec3::X * v.as_number().ok()?)).map(|v| v.x.into()),
        Value::Vec2(_)
            if terms
                .iter()
                .all(|(_, value)| matches!(value, Value::Vec2(_) | Value::Complex(_))) =>
        {
            vector(|value| value.as_vec3().ok()).map(|sum| sum.truncate().into())
        }
        Value::Vec2(_) | Value::Vec3(_) => vector(|value| value.as_vec3().ok()).map(Value::from),
        &Value::Range(.., inclusive) => vector(|value| match value {
            Value::Range(start, end, _) => Some(DVec3::new(*start, *end, 0.0)),
            _ => None,
        })
        .map(|sum| Value::Range(sum.x, sum.y, inclusive)),
        Value::Colour(_) | Value::Gradient(_) | Value::Word(_) | Value::Builtin(_) => {
            budget.charge(40)?;
            match map_terms(terms, |value| value.as_colour().ok()) {
                Some(colours) => Some(Colour::blend(colours).into()),
                None => blend_gradients(terms, budget)?,
            }
        }
        Value::Affine(_) => {
            let affines = map_terms(terms, |value| match value {
                Value::Affine(affine) => Some(**affine),
                _ => None,
            });
            affines.map(|terms| AffineTransformation::blend(&terms).into())
        }
        Value::List(_) if let Some(points) = blend_points(terms) => {
            budget.charge(points.len())?;
            Some(Value::list(points))
        }
        Value::List(items) => {
            let item = |value: &'a Value, index| match value {
                Value::List(other) if other.len() == items.len() => other.get(index),
                _ => None,
            };
            let same_length =
                terms.iter().all(|(_, other)| other.length().ok() == Some(items.len()));
            weighted_sum_items(terms, items.len(), item, budget)?
                .filter(|_| same_length)
                .map(Value::list)
        }
        Value::Record(record) => {
            let field = |value: &'a Value, index: usize| match value {
                Value::Record(other) if other.names.len() == record.names.len() => {
                    other.get(record.names[index].as_str())
                }
                _ => None,
            };
            weighted_sum_items(terms, record.names.len(), field, budget)?.map(|values| {
                let names = record.names.clone();
                Value::Record(Arc::new(Record { names, values: Items(values) }))
            })
        }
        Value::Map(map) => {
            let keys = Vec::from_iter(map.0.keys());
            let entry = |value: &'a Value, index: usize| match value {
                Value::Map(other) if other.0.len() == keys.len() => other.get(keys[index].value()),
                _ => None,
            };
            weighted_sum_items(terms, map.0.len(), entry, budget)?.map(|values| {
                Value::Map(Arc::new(Map(map.0.keys().cloned().zip(values).collect())))
            })
        }
        _ => None,
    })
}

/// The weighted sum of gradients and colours, or `None` if a term is neither.
fn blend_gradients(terms: &[(f64, &Value)], budget: &mut Budget) -> Result<Option<Value>> {
    let Some(gradients) = map_terms(terms, |value| match value {
        Value::Gradient(gradient) => Some(gradient.clone()),
        _ => Some(Arc::new(Gradient::from_colour(value.as_colour().ok()?))),
    }) else {
        return Ok(None);
    };
    let terms = Vec::from_iter(gradients.iter().map(|(weight, term)| (*weight, &**term)));
    budget.charge(terms.iter().map(|(_, term)| 40 * terms.len() * term.stops().len()).sum())?;
    Ok(Some(Gradient::blend(&terms).into()))
}

/// The fast path for two equally long lists of 2D vectors, such as the points of a scatter plot.
fn blend_points(terms: &[(f64, &Value)]) -> Option<Vec<Value>> {
    let &[(_, Value::List(from)), (weight, Value::List(to))] = terms else { return None };
    let is_point = |value: &Value| matches!(value, Value::Vec2(_));
    if from.len() != to.len() || !from.iter().all(is_point) || !to.iter().all(is_point) {
        return None;
    }
    let blend = |pair| match pair {
        (&Value::Vec2(from), &Value::Vec2(to)) => Value::Vec2(from + (to - from) * weight),
        _ => Value::None,
    };
    Some(from.iter().zip(to.iter()).map(blend).collect())
}

fn map_terms<'a, T>(
    terms: &[(f64, &'a Value)],
    read: impl Fn(&'a Value) -> Option<T>,
) -> Option<SmallVec<(f64, T), 4>> {
    terms.iter().map(|&(weight, value)| Some((weight, read(value)?))).collect()
}

/// Blends containers item by item.
fn weighted_sum_items<'a>(
    terms: &[(f64, &'a Value)],
    length: usize,
    item: impl Fn(&'a Value, usize) -> Option<&'a Value>,
    budget: &mut Budget,
) -> Result<Option<Vec<Value>>> {
    let blend = |index| match map_terms(terms, |value| item(value, index)) {
        Some(items) => weighted_sum(&items, budget),
        None => Ok(None),
    };
    ensure_stack(|| (0..length).map(blend).collect())
}
