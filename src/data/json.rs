//! JSON as values. An object in an array is a record, as a table's row is, and any other is a map.

use std::fmt;
use std::sync::Arc;

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::{check_cell_count, create_error, create_text};
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::symbol::Symbol;
use crate::value::{Key, Map, Record, Value};

/// A larger object is a map wherever it stands, since a record's fields are searched linearly.
const MAX_RECORD_FIELDS: usize = 256;

struct Parser<'a> {
    budget: &'a mut Budget,
    value_count: usize,
    /// The field names of the last record, which the next one is likely to share.
    last_names: Arc<[Symbol]>,
    limit_error: Option<Diagnostic>,
}

struct ValueSeed<'p, 'a> {
    parser: &'p mut Parser<'a>,
    is_item: bool,
}

pub fn parse_json(bytes: &[u8], budget: &mut Budget) -> Result<Value> {
    let mut parser = Parser { budget, value_count: 0, last_names: Arc::new([]), limit_error: None };
    let mut deserializer = serde_json::Deserializer::from_slice(bytes);
    let value = ValueSeed { parser: &mut parser, is_item: false }.deserialize(&mut deserializer);
    value.and_then(|value| deserializer.end().map(|()| value)).map_err(|error| {
        let help = "JSON is one value, with no comments, trailing commas, single quotes or NaN";
        parser.limit_error.unwrap_or_else(|| create_error(error.to_string(), help))
    })
}

impl<'de> DeserializeSeed<'de> for ValueSeed<'_, '_> {
    type Value = Value;

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<Value, D::Error> {
        self.parser.value_count += 1;
        if let Err(error) =
            check_cell_count(self.parser.value_count).and(self.parser.budget.charge(10))
        {
            self.parser.limit_error = Some(error);
            return Err(de::Error::custom("over a limit"));
        }
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for ValueSeed<'_, '_> {
    type Value = Value;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a JSON value")
    }

    fn visit_unit<E>(self) -> Result<Value, E> {
        Ok(Value::None)
    }

    fn visit_bool<E>(self, boolean: bool) -> Result<Value, E> {
        Ok(boolean.into())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Value, E> {
        Ok((number as f64).into())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Value, E> {
        Ok((number as f64).into())
    }

    fn visit_f64<E>(self, number: f64) -> Result<Value, E> {
        Ok(number.into())
    }

    fn visit_str<E>(self, text: &str) -> Result<Value, E> {
        Ok(create_text(text))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut array: A) -> Result<Value, A::Error> {
        let mut items = Vec::new();
        while let Some(item) =
            array.next_element_seed(ValueSeed { parser: self.parser, is_item: true })?
        {
            items.push(item);
        }
        items.shrink_to_fit();
        Ok(Value::list(items))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut object: A) -> Result<Value, A::Error> {
        let mut map = Map::default();
        while let Some(name) = object.next_key::<String>()? {
            let key = Key::new(create_text(&name)).expect("a text is a key");
            let value =
                object.next_value_seed(ValueSeed { parser: self.parser, is_item: false })?;
            if map.0.insert(key, value).is_some() {
                return Err(de::Error::custom(format!("the key `{name}` occurs twice")));
            }
        }
        if !self.is_item || map.0.len() > MAX_RECORD_FIELDS {
            return Ok(Value::Map(Arc::new(map)));
        }
        let names = map.0.keys().flat_map(|key| key.value().as_text()).map(|name| name.source(0));
        if !names.clone().eq(self.parser.last_names.iter().map(|name| name.as_str())) {
            self.parser.last_names = names.map(Symbol::new).collect();
        }
        let values = map.0.values().cloned().collect();
        Ok(Record::create_value(self.parser.last_names.clone(), values))
    }
}
