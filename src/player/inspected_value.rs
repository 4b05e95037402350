//! The JSON representation of a scene's values in `canal inspect`.

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;
use serde::{Serialize, Serializer};

use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::stack::ensure_stack;
use crate::scene_graph::FrameContext;
use crate::value::{Value, text};

/// Collections nested deeper than this are given as text, because JSON parsers limit nesting.
const MAX_DEPTH: usize = 100;

#[derive(Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum InspectedValue {
    Null,
    Bool(bool),
    Number(Number),
    Text(String),
    List(Vec<InspectedValue>),
    Object(Box<Object<InspectedValue>>),
}

/// Serialises a whole number without a fraction, and a non-finite one as a string.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Number(pub f64);

/// A JSON object that keeps its insertion order.
#[derive(Debug, PartialEq)]
pub struct Object<T>(pub IndexMap<String, T, FxBuildHasher>);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self.0 {
            f64::INFINITY => serializer.serialize_str("inf"),
            f64::NEG_INFINITY => serializer.serialize_str("-inf"),
            number if number.is_nan() => serializer.serialize_str("nan"),
            number if number.abs() < 1e15 && number.fract() == 0.0 => {
                serializer.serialize_i64(number as i64)
            }
            number => serializer.serialize_f64(number),
        }
    }
}

impl<T: Serialize> Serialize for Object<T> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(&self.0)
    }
}

impl<T> FromIterator<(String, T)> for Object<T> {
    fn from_iter<I: IntoIterator<Item = (String, T)>>(entries: I) -> Self {
        Self(entries.into_iter().collect())
    }
}

impl InspectedValue {
    pub fn new(value: &Value, context: FrameContext, budget: &mut Budget) -> Result<Self> {
        Self::at_depth(value, 0, context, budget)
    }

    fn at_depth(
        value: &Value,
        depth: usize,
        context: FrameContext,
        budget: &mut Budget,
    ) -> Result<Self> {
        budget.charge(20)?;
        let format = |value: &Value, budget: &mut Budget| -> Result<String> {
            Ok(text::to_text(value, context.program, budget)?.source(context.language).to_owned())
        };
        let convert = |value: &Value, budget: &mut Budget| {
            ensure_stack(|| Self::at_depth(value, depth + 1, context, budget))
        };
        Ok(match value {
            Value::None => Self::Null,
            Value::Bool(flag) => Self::Bool(*flag),
            Value::Number(number) => Self::Number(Number(*number)),
            Value::Vec2(vector) => Self::from_numbers(&vector.to_array()),
            Value::Complex(number) => Self::from_numbers(&[number.re, number.im]),
            Value::Vec3(vector) => Self::from_numbers(&vector.to_array()),
            Value::Affine(affine) => Self::from_numbers(&affine.coefficients()),
            Value::List(items) if depth < MAX_DEPTH => {
                Self::List(items.iter().map(|item| convert(item, budget)).collect::<Result<_>>()?)
            }
            Value::Map(map) if depth < MAX_DEPTH => {
                let entries = map.0.iter().map(|(key, value)| {
                    Ok((format(key.value(), budget)?, convert(value, budget)?))
                });
                Self::Object(Box::new(entries.collect::<Result<_>>()?))
            }
            Value::Record(record) if depth < MAX_DEPTH => {
                let fields = record
                    .fields()
                    .map(|(name, value)| Ok((name.to_string(), convert(value, budget)?)));
                Self::Object(Box::new(fields.collect::<Result<_>>()?))
            }
            _ => Self::Text(format(value, budget)?),
        })
    }

    fn from_numbers(numbers: &[f64]) -> Self {
        Self::List(numbers.iter().map(|&number| Self::Number(Number(number))).collect())
    }
}
