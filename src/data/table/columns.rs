//! Decides what a column holds: numbers, truth values, dates or texts.

use std::ops::Range;

use chrono::NaiveTime;
use rustc_hash::FxHashMap;

use super::dates::{DateOrder, format_date, parse_date};
use super::grid::{Cell, Grid};
use super::numbers::{DecimalMark, parse_number};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::symbol::Symbol;
use crate::data::{create_error, create_text};
use crate::value::Value;

/// How R, pandas, databases and spreadsheets write an empty cell.
const MISSING_MARKERS: [&str; 5] = ["NA", "N/A", "#N/A", "NaN", "null"];
/// Up to one in so many different words are mistakes in a column of numbers or dates. More make it
/// a column of texts, such as house numbers.
const CELLS_PER_STRAY: usize = 20;
/// Texts beyond so many different ones in a column are not shared between its rows.
const MAX_SHARED_TEXTS: usize = 1 << 16;

pub struct ColumnReader<'a> {
    grid: &'a Grid,
    body: Range<usize>,
    /// For a column that shows no decimal mark of its own.
    default_mark: Option<DecimalMark>,
}

impl<'a> ColumnReader<'a> {
    pub fn new(grid: &'a Grid, body: Range<usize>, columns: impl Iterator<Item = usize>) -> Self {
        let mut reader = Self { grid, body, default_mark: None };
        let is_numeric = |&column: &usize| {
            reader.iterate_values(column).take(CELLS_PER_STRAY).all(|(_, it)| grid.is_numeric(it))
        };
        let marks =
            Vec::from_iter(columns.filter(is_numeric).filter_map(|it| reader.find_mark(it)));
        reader.default_mark =
            marks.first().copied().filter(|first| marks.iter().all(|it| it == first));
        reader
    }

    /// The rows and cells of `column` that are neither empty nor marked as missing.
    fn iterate_values(&self, column: usize) -> impl Iterator<Item = (usize, Cell)> + Clone {
        let cells = self.body.clone().map(move |row| (row, self.grid.get_cell(row, column)));
        cells.filter(|&(_, cell)| {
            let text = self.grid.get_text(cell);
            !matches!(cell, Cell::Empty)
                && !MISSING_MARKERS.iter().any(|it| it.eq_ignore_ascii_case(text))
        })
    }

    /// The mark of the first number that can be read in only one way.
    fn find_mark(&self, column: usize) -> Option<DecimalMark> {
        let texts = self.iterate_values(column).map(|(_, cell)| self.grid.get_text(cell));
        texts.filter(|text| text.contains(['.', ','])).find_map(|text| {
            match (parse_number(text, DecimalMark::Point), parse_number(text, DecimalMark::Comma)) {
                (Some(_), None) => Some(DecimalMark::Point),
                (None, Some(_)) => Some(DecimalMark::Comma),
                _ => None,
            }
        })
    }

    pub fn read_column(&self, column: usize, name: Symbol) -> Result<Vec<Value>> {
        if let Some(values) = self.read_numbers(column, name)? {
            return Ok(values);
        }
        if let Some(values) = self.read_dates(column, name)? {
            return Ok(values);
        }
        let grid = self.grid;
        let is_word = |cell, word: &str| grid.get_text(cell).eq_ignore_ascii_case(word);
        if self.iterate_values(column).all(|(_, it)| is_word(it, "true") || is_word(it, "false")) {
            let truths =
                self.iterate_values(column).map(|(row, it)| (row, is_word(it, "true").into()));
            return Ok(self.collect_values(truths));
        }
        // Here `NA` stays a text: it is also a country and, in other case, sodium.
        let mut shared = FxHashMap::default();
        let read_text = |row| match grid.get_cell(row, column) {
            Cell::Empty => Value::None,
            cell => share_text(&mut shared, &grid.format_cell(cell)),
        };
        Ok(self.body.clone().map(read_text).collect())
    }

    /// One value for each row of the body; `none` where `values` has none.
    fn collect_values(&self, values: impl Iterator<Item = (usize, Value)>) -> Vec<Value> {
        let mut all = vec![Value::None; self.body.len()];
        values.for_each(|(row, value)| all[row - self.body.start] = value);
        all
    }

    /// Parses each value of `column`. Returns `None` if the column is not of that `kind`, and an
    /// error if all but a few stray values are.
    fn parse_values<T>(
        &self,
        (column, name): (usize, Symbol),
        kind: &str,
        parse: impl Fn(Cell) -> Option<T>,
    ) -> Result<Option<Vec<(usize, T)>>> {
        let (mut parsed, mut strays) = (Vec::new(), Vec::new());
        let (max_stray_count, mut has_one_word) = (self.body.len() / CELLS_PER_STRAY, true);
        for (row, cell) in self.iterate_values(column) {
            match parse(cell) {
                Some(value) => parsed.push((row, value)),
                None => {
                    strays.push((row, cell));
                    has_one_word &=
                        self.grid.format_cell(cell) == self.grid.format_cell(strays[0].1);
                    if !has_one_word && strays.len() > max_stray_count {
                        return Ok(None);
                    }
                }
            }
        }
        match strays.first() {
            None => Ok(Some(parsed)),
            Some(_) if parsed.len() < strays.len() => Ok(None),
            Some(&(row, cell)) => Err(self.create_cell_error(
                (row, name, cell),
                &format!("is not a {kind}, as the column's other cells are"),
                &format!("write a {kind} in the form of the others, or leave the cell empty"),
            )),
        }
    }

    fn create_cell_error(
        &self,
        (row, name, cell): (usize, Symbol, Cell),
        cause: &str,
        help: &str,
    ) -> Diagnostic {
        let (line, text) = (self.grid.rows[row].line, self.grid.format_cell(cell));
        create_error(format!("row {line}, column `{name}`: `{text:.60}` {cause}"), help)
    }

    fn read_numbers(&self, column: usize, name: Symbol) -> Result<Option<Vec<Value>>> {
        let grid = self.grid;
        // Postcodes and long identifiers would lose digits.
        let is_identifier = |text: &str| {
            (text.len() > 15 && text.parse::<f64>().is_ok_and(|it| format!("{it:.0}") != text)
                || text.len() > 3 && text.starts_with('0'))
                && text.bytes().all(|byte| byte.is_ascii_digit())
        };
        if self.iterate_values(column).any(|(_, cell)| is_identifier(grid.get_text(cell))) {
            return Ok(None);
        }
        let known_mark = self.find_mark(column).or(self.default_mark);
        let usual_mark =
            if grid.delimiter == Some(b';') { DecimalMark::Comma } else { DecimalMark::Point };
        let mark = known_mark.unwrap_or(usual_mark);
        let parse = |cell| grid.read_number(cell, mark);
        let Some(numbers) = self.parse_values((column, name), "number", parse)? else {
            return Ok(None);
        };
        let separator = if mark == DecimalMark::Point { ',' } else { '.' };
        let mut cells = self.iterate_values(column).filter(|_| known_mark.is_none());
        if let Some((row, cell)) = cells.find(|&(_, cell)| grid.get_text(cell).contains(separator))
        {
            let cause = format!("is ambiguous: `{separator}` may mark decimals or thousands");
            let help =
                "save the numbers without thousands separators, or with another count of decimals";
            return Err(self.create_cell_error((row, name, cell), &cause, help));
        }
        Ok(Some(self.collect_values(numbers.into_iter().map(|(row, number)| (row, number.into())))))
    }

    fn read_dates(&self, column: usize, name: Symbol) -> Result<Option<Vec<Value>>> {
        let parse_both = |cell| {
            let text = self.grid.get_text(cell);
            let day_first = parse_date(text, DateOrder::DayFirst);
            let is_iso =
                day_first.is_some() && text.as_bytes()[4] == b'-' && !text[..4].contains('-');
            let both = [
                day_first,
                if is_iso { day_first } else { parse_date(text, DateOrder::MonthFirst) },
            ];
            both.iter().any(Option::is_some).then_some(both)
        };
        let Some(dates) = self.parse_values((column, name), "date", parse_both)? else {
            return Ok(None);
        };
        let fits_all = [0, 1].map(|order| dates.iter().all(|(_, both)| both[order].is_some()));
        let differing = dates.iter().find(|(_, [day_first, month_first])| day_first != month_first);
        if let Some(&(row, _)) = differing.filter(|_| fits_all[0] == fits_all[1]) {
            let cause = "is ambiguous: the column does not show whether days or months come first";
            let cell = (row, name, self.grid.get_cell(row, column));
            return Err(self.create_cell_error(cell, cause, "write the dates as 2024-03-31"));
        }
        let dates =
            dates.iter().filter_map(|&(row, both)| Some((row, both[usize::from(!fits_all[0])]?)));
        let has_time = dates.clone().any(|(_, date)| date.time() != NaiveTime::MIN);
        let mut shared = FxHashMap::default();
        let texts =
            dates.map(|(row, date)| (row, share_text(&mut shared, &format_date(date, has_time))));
        Ok(Some(self.collect_values(texts)))
    }
}

/// A text value that the equal cells of a column share.
fn share_text(shared: &mut FxHashMap<String, Value>, text: &str) -> Value {
    if let Some(value) = shared.get(text) {
        return value.clone();
    }
    let value = create_text(&text.replace("\r\n", "\n"));
    if shared.len() < MAX_SHARED_TEXTS {
        shared.insert(text.into(), value.clone());
    }
    value
}
