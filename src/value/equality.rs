//! Equality and hashing of values: for `==`, element identities and map keys.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use indexmap::Equivalent;

use super::Value;
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::hash;
use crate::base::stack::ensure_stack;
use crate::base::symbol::Symbol;

/// A value that can be a map's key.
#[derive(Clone, Debug)]
pub struct Key(Value);

impl Value {
    /// Equality as `==` sees it.
    pub fn equals(&self, other: &Value, budget: &mut Budget) -> Result<bool> {
        fn all_equal<'a>(
            pairs: impl Iterator<Item = (&'a Value, Option<&'a Value>)>,
            budget: &mut Budget,
        ) -> Result<bool> {
            ensure_stack(|| {
                for (a, b) in pairs {
                    budget.charge(1)?;
                    if !b.map_or(Ok(false), |b| a.equals(b, budget))? {
                        return Ok(false);
                    }
                }
                Ok(true)
            })
        }
        Ok(match (self, other) {
            (Self::List(a), Self::List(b)) => {
                a.len() == b.len() && all_equal(a.iter().zip(b.iter().map(Some)), budget)?
            }
            (Self::Map(a), Self::Map(b)) => {
                a.0.len() == b.0.len()
                    && all_equal(a.0.iter().map(|(k, v)| (v, b.get(k.value()))), budget)?
            }
            (Self::Record(a), Self::Record(b)) => {
                let fields = a.names.iter().zip(a.values.iter());
                a.names.len() == b.names.len()
                    && all_equal(fields.map(|(name, value)| (value, b.get(name.as_str()))), budget)?
            }
            (Self::Text(a), Self::Text(b)) => {
                budget.charge(a.source(0).len() / 64)?;
                a.equals(b)
            }
            (Self::Colour(colour), name @ Self::Word(_))
            | (name @ Self::Word(_), Self::Colour(colour)) => {
                name.as_colour().is_ok_and(|named| named.to_rgba8() == colour.to_rgba8())
            }
            (Self::Complex(complex), Self::Number(real))
            | (Self::Number(real), Self::Complex(complex)) => *complex == real.into(),
            _ => self.shallow_equals(other),
        })
    }

    /// Equality that compares containers by pointer.
    pub fn shallow_equals(&self, other: &Value) -> bool {
        match (self, other) {
            (Self::None, Self::None) | (Self::Stage, Self::Stage) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::Vec2(a), Self::Vec2(b)) => a == b,
            (Self::Complex(a), Self::Complex(b)) => a == b,
            (Self::Vec3(a), Self::Vec3(b)) => a == b,
            (Self::Colour(a), Self::Colour(b)) => a == b,
            (Self::Word(a), Self::Word(b)) => a == b,
            (Self::Range(a, b, c), Self::Range(d, e, f)) => (a, b, c) == (d, e, f),
            (Self::Builtin(a), Self::Builtin(b)) => a.name == b.name,
            (Self::Node(a), Self::Node(b)) => a == b,
            (Self::Machine(a), Self::Machine(b)) => a == b,
            (Self::Event(a, b), Self::Event(c, d)) => (a, b) == (c, d),
            (Self::Text(a), Self::Text(b)) => a == b,
            (Self::Affine(a), Self::Affine(b)) => a == b,
            (Self::Gradient(a), Self::Gradient(b)) => a == b,
            (Self::Ease(a), Self::Ease(b)) => a == b,
            (Self::Element(a), Self::Element(b)) => a.path.hash() == b.path.hash(),
            (Self::List(a), Self::List(b)) => Arc::ptr_eq(a, b),
            (Self::Map(a), Self::Map(b)) => Arc::ptr_eq(a, b),
            (Self::Record(a), Self::Record(b)) => Arc::ptr_eq(a, b),
            (Self::Function(a), Self::Function(b)) => Arc::ptr_eq(a, b),
            (Self::Computed(a), Self::Computed(b)) => Arc::ptr_eq(a, b),
            (Self::Motion(a), Self::Motion(b)) => Arc::ptr_eq(a, b),
            _ => false,
        }
    }

    /// A platform-independent hash of the contents, consistent with [`Value::equals`].
    pub fn fingerprint(&self, budget: &mut Budget) -> Result<u64> {
        let mut nested = |value: &Value| {
            budget.charge(2)?;
            ensure_stack(|| value.fingerprint(budget))
        };
        match self {
            Self::List(items) => {
                items.iter().try_fold(1, |all, item| Ok(hash::combine(all, nested(item)?)))
            }
            Self::Map(map) => map.0.iter().try_fold(2u64, |all, (key, value)| {
                Ok(all.wrapping_add(hash::combine(key.0.flat_fingerprint(), nested(value)?)))
            }),
            Self::Record(record) => record.fields().try_fold(3u64, |all, (name, value)| {
                Ok(all.wrapping_add(hash::combine(hash::hash_str(name.as_str()), nested(value)?)))
            }),
            _ => Ok(self.flat_fingerprint()),
        }
    }

    fn flat_fingerprint(&self) -> u64 {
        let numbers = |parts: &[f64]| parts.iter().fold(4, |all, &x| hash::combine_number(all, x));
        match self {
            Self::Bool(boolean) => 5 + u64::from(*boolean),
            Self::Number(number) => numbers(&[*number]),
            Self::Vec2(vector) => numbers(&vector.to_array()),
            Self::Complex(number) if number.im == 0.0 => numbers(&[number.re]),
            Self::Complex(number) => numbers(&[number.re, number.im]),
            Self::Vec3(vector) => numbers(&vector.to_array()),
            Self::Colour(colour) => numbers(&colour.0.map(f64::from)),
            Self::Gradient(gradient) => gradient.hash_stops(),
            Self::Range(start, end, _) => numbers(&[*start, *end]),
            Self::Affine(affine) => numbers(&affine.coefficients()),
            Self::Word(word) => !hash::hash_str(word.as_str()),
            Self::Text(text) => text.get(0).stable_hash(),
            Self::Element(address) => address.path.hash(),
            Self::Machine(machine) => hash::combine(7, machine.0.into()),
            Self::Event(id, combination) => {
                numbers(&[id.machine.0, id.event, combination.unwrap_or(0)].map(f64::from))
            }
            _ => 0,
        }
    }
}

impl Key {
    pub fn new(value: Value) -> Result<Self> {
        match value {
            Value::Number(number) if number.is_nan() => Err(Diagnostic::error(
                DiagnosticCode::InvalidValue,
                "a map's key cannot be an undefined number",
            )),
            Value::Number(_) | Value::Text(_) | Value::Word(_) => Ok(Self(value)),
            Value::Bool(_) | Value::Vec2(_) | Value::Vec3(_) => Ok(Self(value)),
            _ => Err(value.type_error("a text, number or word as a map's key")),
        }
    }

    /// The key of the removed entry at `index`, which equals no valid key.
    pub(super) fn create_tombstone(index: usize) -> Self {
        Self(Value::Node(index as u64))
    }

    pub(super) fn is_tombstone(&self) -> bool {
        matches!(self.0, Value::Node(_))
    }

    pub fn value(&self) -> &Value {
        &self.0
    }
}

impl From<u32> for Key {
    fn from(number: u32) -> Self {
        Self(f64::from(number).into())
    }
}

impl From<Symbol> for Key {
    fn from(word: Symbol) -> Self {
        Self(Value::Word(word))
    }
}

impl PartialEq for Key {
    fn eq(&self, other: &Self) -> bool {
        BorrowedKey(&self.0).equals(other)
    }
}

impl Eq for Key {}

impl Hash for Key {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        BorrowedKey(&self.0).hash(state);
    }
}

/// Looks up a map's entry without cloning or validating the key.
pub(super) struct BorrowedKey<'a>(pub &'a Value);

impl Equivalent<Key> for BorrowedKey<'_> {
    #[inline]
    fn equivalent(&self, key: &Key) -> bool {
        self.equals(key)
    }
}

impl BorrowedKey<'_> {
    #[inline(always)]
    pub fn equals(&self, key: &Key) -> bool {
        match (self.0, &key.0) {
            (Value::Number(a), Value::Number(b)) => a == b,
            (Value::Text(a), Value::Text(b)) => a.equals(b),
            (a, b) => a.shallow_equals(b),
        }
    }
}

/// A map iterates in insertion order, so this hash may differ between platforms.
impl Hash for BorrowedKey<'_> {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        match self.0 {
            Value::Number(number) => state.write_u64(hash::combine_number(0, *number)),
            Value::Text(text) => state.write(text.source(0).as_bytes()),
            Value::Word(word) => word.hash(state),
            Value::Node(index) => state.write_u64(*index),
            other => state.write_u64(other.flat_fingerprint()),
        }
    }
}
