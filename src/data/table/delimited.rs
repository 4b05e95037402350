//! CSV and its relatives with other delimiters.

use csv::{Reader, ReaderBuilder, StringRecord};

use super::grid::{Grid, find_mode};
use super::numbers::{DecimalMark, parse_number};
use super::{SAMPLE_ROW_COUNT, convert_to_records};
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::data::{check_cell_count, create_error};
use crate::value::Value;

/// In a tie the later one wins, since a comma may also be a decimal mark.
const DELIMITERS: [u8; 4] = *b",|;\t";
/// The most text in which the delimiter is sought.
const SAMPLE_BYTES: usize = 4 << 20;

pub fn read_csv(text: &str, budget: &mut Budget) -> Result<Value> {
    // Excel reads the delimiter from a first line such as `sep=;`.
    let (text, delimiter) = match text.as_bytes() {
        [b's', b'e', b'p', b'=', delimiter, b'\r' | b'\n', ..] => (&text[5..], *delimiter),
        _ => (text, detect_delimiter(&text[..text.floor_char_boundary(SAMPLE_BYTES)])),
    };
    // The reader takes up to 16 bytes for each field of a row before that row can be checked.
    // The divisor allows for delimiters inside quotes.
    check_cell_count(memchr::memchr_iter(delimiter, text.as_bytes()).count() / 4)?;
    let (mut reader, mut grid) = (create_reader(text, delimiter), Grid::new(Some(delimiter)));
    let (mut record, mut line, mut counted_end) = (StringRecord::new(), 1, 0);
    let mut start = 0;
    while reader
        .read_record(&mut record)
        .map_err(|error| create_error(error.to_string(), "save it again as CSV"))?
    {
        budget.charge(10 * record.len())?;
        // The reader's own line numbers miss blank lines and CRLF.
        let end = reader.position().byte() as usize;
        let source = text[start..end].trim_start_matches(['\r', '\n']);
        line += count_line_ends(&text[counted_end..end - source.len()]);
        (counted_end, start) = (end - source.len(), end);
        if has_unclosed_quote(source, &record) {
            let help = "close it, and write a quote inside a quoted text as two";
            return Err(create_error(format!("row {line} has a quote that is never closed"), help));
        }
        for (column, field) in record.iter().enumerate() {
            // After `, ` the reader takes a quote as an ordinary character.
            let unquoted = field.strip_prefix(" \"").and_then(|inner| inner.strip_suffix('"'));
            let cell = grid.create_text_cell(unquoted.unwrap_or(field))?;
            grid.push_cell(column, cell)?;
        }
        grid.end_row(line, record.len());
    }
    convert_to_records(&grid, budget)
}

fn create_reader(text: &str, delimiter: u8) -> Reader<&[u8]> {
    ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes())
}

fn count_line_ends(text: &str) -> usize {
    let ends = memchr::memchr2_iter(b'\r', b'\n', text.as_bytes());
    ends.filter(|&index| !text[index..].starts_with("\r\n")).count()
}

/// The reader lets an open quote swallow the following rows, up to the end or the next quote.
fn has_unclosed_quote(source: &str, record: &StringRecord) -> bool {
    source.contains('"')
        && record.as_slice().contains(['\r', '\n'])
        && source.matches('"').count() % 2 == 1
}

/// The delimiter that gives the most rows one width.
fn detect_delimiter(text: &str) -> u8 {
    let count_consistent_rows = |delimiter: u8| {
        let records = create_reader(text, delimiter).into_byte_records().take(SAMPLE_ROW_COUNT);
        let widths = records.flatten().map(|record| record.len());
        find_mode(widths.filter(|&width| width > 1)).map_or(0, |(_, row_count)| row_count)
    };
    let mut lines = text.split(['\r', '\n']).filter(|line| !line.trim().is_empty());
    let has_one_name = lines.next().is_some_and(|header| !header.contains([',', ';', '\t']));
    let is_number = |line: &str| parse_number(line.trim(), DecimalMark::Comma).is_some();
    if has_one_name && lines.take(SAMPLE_ROW_COUNT).all(is_number) {
        // One column with decimal commas.
        return b';';
    }
    let scores = DELIMITERS.map(|delimiter| (count_consistent_rows(delimiter), delimiter));
    let best = scores.into_iter().filter(|&(score, _)| score > 0).max_by_key(|&(score, _)| score);
    best.map_or(b',', |(_, delimiter)| delimiter)
}
