//! The form in which a page holds a data file: JSON, where a table is an array of its column names
//! and then of each row.

use std::sync::Arc;

use super::json::parse_json;
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::symbol::Symbol;
use crate::value::{DataFormat, DataRequest, Record, Value};

pub const PACKED_EXTENSION: &str = ".data";

pub fn get_packed_path(DataRequest { path, format }: &DataRequest) -> String {
    format!("{path}#{format:?}{PACKED_EXTENSION}")
}

fn is_table(format: &DataFormat) -> bool {
    matches!(format, DataFormat::Csv | DataFormat::Spreadsheet(_))
}

pub(super) fn unpack(format: &DataFormat, bytes: &[u8], budget: &mut Budget) -> Result<Value> {
    let value = parse_json(bytes, budget)?;
    let (true, Value::List(lines)) = (is_table(format), &value) else { return Ok(value) };
    let Some((header, rows)) = lines.split_first() else { return Ok(value) };
    let create_name = |name: &Value| Ok(Symbol::new(name.as_text()?.source(0)));
    let names: Arc<[Symbol]> =
        header.items(budget)?.iter().map(create_name).collect::<Result<_>>()?;
    let rows = rows.iter().map(|row| {
        let mut values = row.items(budget)?.into_owned();
        values.resize(names.len(), Value::None);
        Ok(Record::create_value(names.clone(), values))
    });
    rows.collect::<Result<_>>().map(Value::list)
}

#[cfg(any(feature = "web", test))]
pub fn pack(format: &DataFormat, value: &Value) -> Vec<u8> {
    let json = match value {
        Value::List(rows)
            if let (true, Some(Value::Record(first))) = (is_table(format), rows.first()) =>
        {
            let header = first.names.iter().map(|name| name.as_str()).collect();
            let lines = rows.iter().map(|row| match row {
                Value::Record(row) => row.values.iter().map(convert_to_json).collect(),
                _ => unreachable!("a table's rows are records"),
            });
            serde_json::Value::Array([header].into_iter().chain(lines).collect())
        }
        _ => convert_to_json(value),
    };
    json.to_string().into_bytes()
}

#[cfg(any(feature = "web", test))]
fn convert_to_json(value: &Value) -> serde_json::Value {
    match value {
        Value::Bool(boolean) => (*boolean).into(),
        &Value::Number(number) if number as i32 as f64 == number => (number as i32).into(),
        Value::Number(number) => (*number).into(),
        Value::Text(text) => text.source(0).into(),
        Value::List(items) => items.iter().map(convert_to_json).collect(),
        Value::Record(record) => {
            record.fields().map(|(name, value)| (name.as_str(), convert_to_json(value))).collect()
        }
        Value::Map(map) => {
            let entries =
                map.0.iter().flat_map(|(key, value)| Some((key.value().as_text().ok()?, value)));
            entries.map(|(key, value)| (key.source(0), convert_to_json(value))).collect()
        }
        _ => serde_json::Value::Null,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn unpacking_restores_a_table_and_nested_json() {
        let budget = &mut Budget::default();
        for (format, json) in [
            (DataFormat::Csv, r#"[{"a b": 1.5, "c": "é"}, {"a b": null, "c": true}]"#),
            (DataFormat::Csv, "[]"),
            (DataFormat::Json, r#"{"rows": [{"a": [1, 2]}, [3]], "n": -4}"#),
            (DataFormat::Text, r#""two\nlines""#),
        ] {
            let value = parse_json(json.as_bytes(), budget).unwrap();
            let restored = unpack(&format, &pack(&format, &value), budget).unwrap();
            assert!(restored.equals(&value, budget).unwrap(), "{json}");
        }
    }
}
