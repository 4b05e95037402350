//! The finite value sets of a machine's variables and event parameters.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::suggest::format_alternatives;
use crate::base::symbol::Symbol;
use crate::value::text::format_brief;
use crate::value::{Key, Value};

#[derive(Clone, Debug)]
pub enum Domain {
    Bool,
    Choices(Choices),
    /// The whole numbers from the first to the second, which is included.
    Range(i64, i64),
    Array(Box<Domain>, usize),
    /// The lists of at most this many items.
    List(Box<Domain>, usize),
    /// The lists of distinct choices in declared order: the active states of an NFA.
    Subset(Choices),
}

/// A subset is stored as a bit set, with this many members in each cell.
pub const SUBSET_CELL_BITS: usize = 32;

/// Words, or numbers for states that are named by digits.
pub type Choices = IndexSet<Key, FxBuildHasher>;

impl Domain {
    /// How many values it has, at most `u64::MAX`.
    pub fn cardinality(&self) -> u64 {
        match self {
            Self::Bool => 2,
            Self::Choices(choices) => choices.len() as u64,
            Self::Range(low, high) => high.abs_diff(*low).saturating_add(1),
            Self::Array(item, length) => item.cardinality().saturating_pow(*length as u32),
            Self::List(item, capacity) => item.count_shorter_lists(capacity + 1),
            Self::Subset(choices) => 2u64.saturating_pow(choices.len() as u32),
        }
    }

    /// How many lists of its values have fewer than `length` items.
    fn count_shorter_lists(&self, length: usize) -> u64 {
        let cardinality = self.cardinality();
        (0..length).fold(0u64, |count, _| count.saturating_mul(cardinality).saturating_add(1))
    }

    /// The number of scalars that store one of its values. A list's first is its length.
    pub fn cell_count(&self) -> usize {
        match self {
            Self::Array(item, length) => item.cell_count().saturating_mul(*length),
            Self::List(item, capacity) => {
                item.cell_count().saturating_mul(*capacity).saturating_add(1)
            }
            Self::Subset(choices) => choices.len().div_ceil(SUBSET_CELL_BITS),
            _ => 1,
        }
    }

    /// The value at `index` in the domain's order.
    pub fn value_at(&self, index: u64) -> Value {
        match self {
            Self::Bool => (index == 1).into(),
            Self::Choices(choices) => choices[index as usize].value().clone(),
            Self::Range(low, _) => (*low as f64 + index as f64).into(),
            Self::Array(item, length) => {
                Value::list(decode_combination(index, std::iter::repeat_n(&**item, *length)))
            }
            Self::List(item, _) => {
                let length =
                    (0..).take_while(|&n| item.count_shorter_lists(n + 1) <= index).count();
                let combination = index - item.count_shorter_lists(length);
                Value::list(decode_combination(combination, std::iter::repeat_n(&**item, length)))
            }
            Self::Subset(choices) => {
                let members = (0..64).zip(choices).filter(|(bit, _)| index >> bit & 1 == 1);
                Value::list(members.map(|(_, choice)| choice.value().clone()).collect())
            }
        }
    }

    /// The index of `value` in the domain's order, if it is a member. The index wraps when
    /// [`Domain::cardinality`] saturates.
    pub fn index_of(&self, value: &Value) -> Option<u64> {
        match (self, value) {
            (Self::Bool, Value::Bool(boolean)) => Some(u64::from(*boolean)),
            (Self::Choices(choices), _) => Some(find_choice(choices, value)? as u64),
            (Self::Range(low, high), Value::Number(number)) => {
                let integer = *number as i64;
                let is_inside = integer as f64 == *number && (low..=high).contains(&&integer);
                is_inside.then(|| integer.abs_diff(*low))
            }
            (Self::Array(item, length), Value::List(items)) if items.len() == *length => {
                item.encode_combination(items)
            }
            (Self::List(item, capacity), Value::List(items)) if items.len() <= *capacity => {
                let first = item.count_shorter_lists(items.len());
                Some(first.wrapping_add(item.encode_combination(items)?))
            }
            (Self::Subset(choices), Value::List(members)) => {
                members.iter().try_fold(0, |bits, member| {
                    Some(bits | 1u64.unbounded_shl(find_choice(choices, member)? as u32))
                })
            }
            _ => None,
        }
    }

    fn encode_combination(&self, items: &[Value]) -> Option<u64> {
        let cardinality = self.cardinality();
        items.iter().try_fold(0u64, |index, value| {
            Some(index.wrapping_mul(cardinality).wrapping_add(self.index_of(value)?))
        })
    }

    pub fn describe(&self) -> String {
        match self {
            Self::Bool => "`true` or `false`".into(),
            Self::Choices(choices) => {
                format_alternatives(choices.iter().map(Key::value).map(format_brief))
            }
            Self::Range(low, high) => format!("a whole number from {low} to {high}"),
            Self::Array(item, length) => format!("{length} items, each {}", item.describe()),
            Self::List(item, capacity) => {
                format!("at most {capacity} items, each {}", item.describe())
            }
            Self::Subset(_) => "a list of states".into(),
        }
    }

    /// The error for giving `name` a value outside the domain.
    pub fn out_of_domain_error(&self, name: Symbol, value: &Value) -> Diagnostic {
        Diagnostic::error(
            DiagnosticCode::InvalidValue,
            format!("`{name}` cannot hold {}", format_brief(value)),
        )
        .help(format!("it holds {}", self.describe()))
    }
}

pub fn find_choice(choices: &Choices, value: &Value) -> Option<usize> {
    choices.get_index_of(&Key::new(value.clone()).ok()?)
}

/// The combination with this index of one value from each domain; the last changes fastest.
pub fn decode_combination<'a>(
    mut index: u64,
    domains: impl DoubleEndedIterator<Item = &'a Domain>,
) -> Vec<Value> {
    let digit = |domain: &Domain| {
        let value = domain.value_at(index % domain.cardinality());
        index /= domain.cardinality();
        value
    };
    let mut values: Vec<_> = domains.rev().map(digit).collect();
    values.reverse();
    values
}
