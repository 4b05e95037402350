//! The formatted and measured cells of a table.

use glam::DVec2;

use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::rich_text::{RichStr, RichText};
use crate::graphics::text::{LINE_HEIGHT, TextStyle};
use crate::scene_graph::FrameContext;
use crate::scene_graph::elements::text;
use crate::scene_graph::node::Node;
use crate::schema::{Font, Optional, PropertyKey, types};
use crate::value::template::{Format, Template};
use crate::value::{self, Record, Value};

pub const HEADING_WEIGHT: f32 = 650.0;

pub struct Cell {
    pub content: RichText,
    /// In pixels, like the other lengths.
    pub size: DVec2,
    /// For a number, the width of the text before its decimal mark.
    pub integer_width: Option<f64>,
}

/// What the cells of a column's body have in common.
#[derive(Clone, Copy, Default)]
pub struct Column {
    pub integer_width: f64,
    pub fraction_width: f64,
    pub has_numbers: bool,
    pub widest_text: f64,
}

/// The cells in lines from the top. The headings, if there are any, are the first.
pub struct TableData {
    pub lines: Vec<Vec<Cell>>,
    pub has_headings: bool,
    /// The line of `rows[0]`.
    pub first_row: usize,
}

impl Cell {
    fn new(
        value: &Value,
        style: &TextStyle,
        em: f64,
        context: FrameContext,
        budget: &mut Budget,
    ) -> Result<Self> {
        let decimal_mark = &context.program.languages[context.language].decimal_mark;
        let content = match value {
            Value::None => RichText::default(),
            Value::Number(number) => {
                value::text::format_number(*number, None, decimal_mark).replace("inf", "∞").into()
            }
            _ => {
                let template = Template {
                    language: Some(context.language),
                    ..Template::from_format(Format::default())
                };
                template.fill(std::slice::from_ref(value), context.program, budget)?.get(0).into()
            }
        };
        let mut size = |content_text: RichStr| {
            Result::<_>::Ok(text::compute_block_size(
                &*text::typeset(context.resources, content_text, style, budget)?,
                em,
            ))
        };
        // Numbers that the author has formatted line up too.
        let source = content.source();
        let integer_width = source
            .split(&**decimal_mark)
            .next()
            .and_then(|part| part.split(['·', '%']).next())
            .filter(|_| {
                matches!(value, Value::Number(_)) || is_formatted_number(source, decimal_mark)
            });
        let integer_width =
            integer_width.map(RichStr::from).map(&mut size).transpose()?.map(|size| size.x);
        Ok(Self {
            size: size((&content).into())?.max(DVec2::Y * LINE_HEIGHT * em),
            integer_width,
            content,
        })
    }
}

/// Whether `text` is a number in one of the formats of `{value:format}`.
fn is_formatted_number(text: &str, decimal_mark: &str) -> bool {
    let mantissa = text.split_once("·10").map_or(text, |(mantissa, _)| mantissa);
    let mantissa = mantissa.trim().trim_end_matches('%');
    let (integer, fraction) = mantissa.split_once(decimal_mark).unwrap_or((mantissa, ""));
    let integer = integer.replace([',', '.', '\'', '’', '\u{a0}', '\u{202f}'], "");
    let number = if fraction.is_empty() { integer } else { format!("{integer}.{fraction}") };
    text.contains(|c: char| c.is_ascii_digit()) && number.parse::<f64>().is_ok()
}

/// The values of `record` in the field order of `first`, and then its other ones.
fn align_fields(first: &Record, record: &Record) -> Value {
    let shared =
        first.names.iter().map(|name| record.get(name.as_str()).cloned().unwrap_or_default());
    let others = record.fields().filter(|(name, _)| !first.names.contains(name));
    Value::list(shared.chain(others.map(|(_, value)| value.clone())).collect())
}

impl TableData {
    /// Reads the rows and the header of `node` from the properties `rows_key` and `header_key`.
    pub fn new(
        node: &Node,
        [rows_key, header_key]: [PropertyKey<types::Any, Optional>; 2],
        context: FrameContext,
        budget: &mut Budget,
    ) -> Result<Self> {
        let (plain, em) = (text::get_text_style(node, context), node.get(Font::font_size).max(0.0));
        let bold = TextStyle { weight: HEADING_WEIGHT, ..plain.clone() };
        let mut line = |row: &Value, is_heading: bool| -> Result<Vec<Cell>> {
            let values = match row {
                Value::List(_) | Value::Range(..) => row.items(budget)?,
                Value::Record(record) => record.values[..].into(),
                _ => {
                    return Err(row
                        .type_error("a list of values for each row")
                        .help("write `[[\"a\", 1], [\"b\", 2]]`"));
                }
            };
            let style = if is_heading { &bold } else { &plain };
            values.iter().map(|value| Cell::new(value, style, em, context, budget)).collect()
        };
        let rows = match node.get(rows_key).unwrap_or(&Value::None) {
            Value::List(rows) => rows,
            other => {
                return Err(node.attach_property_span(rows_key, other.type_error("a list of rows")));
            }
        };
        let (mut lines, has_headings) = match node.get(header_key) {
            None | Some(Value::Bool(true)) if let Some(Value::Record(first)) = rows.first() => {
                let names = first.names.iter().map(|name| Value::text(name.as_str()));
                (vec![line(&Value::list(names.collect()), true)?], true)
            }
            None => (Vec::new(), false),
            Some(&Value::Bool(has_headings)) => (Vec::new(), has_headings),
            Some(headings @ (Value::List(_) | Value::Range(..))) => (
                vec![
                    line(headings, true)
                        .map_err(|error| node.attach_property_span(header_key, error))?,
                ],
                true,
            ),
            Some(other) => {
                return Err(node.attach_property_span(
                    header_key,
                    other.type_error("a list of headings, or `true`"),
                ));
            }
        };
        let first_row = lines.len();
        for row in rows.iter() {
            let row = match (&rows[0], row) {
                // The fields of JSON objects may stand in any order.
                (Value::Record(first), Value::Record(own)) if first.names != own.names => {
                    &align_fields(first, own)
                }
                _ => row,
            };
            let cells = line(row, has_headings && lines.is_empty());
            lines.push(cells.map_err(|error| node.attach_property_span(rows_key, error))?);
        }
        Ok(Self { has_headings: has_headings && !lines.is_empty(), lines, first_row })
    }

    pub fn measure_columns(&self) -> Vec<Column> {
        let mut columns =
            vec![Column::default(); self.lines.iter().map(Vec::len).max().unwrap_or(0)];
        for line in &self.lines[usize::from(self.has_headings)..] {
            for (column, cell) in columns.iter_mut().zip(line) {
                match cell.integer_width {
                    Some(integer_width) => {
                        column.has_numbers = true;
                        column.integer_width = column.integer_width.max(integer_width);
                        column.fraction_width =
                            column.fraction_width.max(cell.size.x - integer_width);
                    }
                    None => column.widest_text = column.widest_text.max(cell.size.x),
                }
            }
        }
        columns
    }
}
