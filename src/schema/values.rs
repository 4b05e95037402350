//! The evaluated properties of a declaration that is not an element, such as the stage.

use super::types::ValueType;
use super::{Presence, PropertyId, PropertyInfo, PropertyKey};
use crate::base::diagnostic::Result;
use crate::base::source::Span;
use crate::value::Value;

/// The properties in the source, in evaluation order, each with the span of its value.
pub type PropertySpans = Vec<(&'static PropertyInfo, Span)>;

pub struct PropertyValues {
    /// The explicit values with their spans, followed by the defaults.
    values: Vec<(PropertyId, Value, Option<Span>)>,
}

impl PropertyValues {
    /// Takes one of `values` for each of `spans`, and coerces it. `table` supplies the defaults.
    pub fn new(
        table: &'static [PropertyInfo],
        spans: &[(&'static PropertyInfo, Span)],
        values: impl IntoIterator<Item = Value>,
    ) -> Result<Self> {
        let explicit = spans.iter().zip(values).map(|(&(property, span), value)| {
            Ok((property.id, property.coerce(value).map_err(|error| error.at(span))?, Some(span)))
        });
        let defaults =
            table.iter().filter_map(|info| Some(Ok((info.id, info.default_value()?, None))));
        Ok(Self { values: explicit.chain(defaults).collect::<Result<_>>()? })
    }

    /// The property's value or default. It is an `Option` if `key` has no default.
    pub fn get<T: ValueType, P: Presence>(
        &self,
        key: PropertyKey<T, P>,
    ) -> P::Output<T::Output<'_>> {
        key.read(self.value(key))
    }

    /// The untyped form of [`Self::get`].
    pub fn value(&self, id: impl Into<PropertyId>) -> Option<&Value> {
        self.find(id.into()).map(|(_, value, _)| value)
    }

    /// The span of the value, if the source sets the property.
    pub fn span(&self, id: impl Into<PropertyId>) -> Option<Span> {
        self.find(id.into())?.2
    }

    fn find(&self, id: PropertyId) -> Option<&(PropertyId, Value, Option<Span>)> {
        self.values.iter().find(|entry| entry.0 == id)
    }
}
