//! The cells of a file before their types are known.

use std::borrow::Cow;
use std::collections::BTreeMap;

use super::numbers::{DecimalMark, parse_number};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::limits::DATA_COLUMNS;
use crate::data::check_cell_count;

#[derive(Clone, Copy)]
pub enum Cell {
    Empty,
    /// A byte range of [`Grid::text`].
    Text(u32, u32),
    /// A number that a spreadsheet stores as such.
    Number(f64),
}

/// A row that has at least one value.
pub struct Row {
    /// As an editor or a spreadsheet shows it, from 1.
    pub line: usize,
    /// The number of cells in the file, including empty ones at the end.
    pub width: usize,
    /// The index in [`Grid::cells`] after its last value.
    end: usize,
}

#[derive(Default)]
pub struct Grid {
    /// `None` for a spreadsheet.
    pub delimiter: Option<u8>,
    pub rows: Vec<Row>,
    cells: Vec<Cell>,
    text: String,
}

/// The most frequent of `values`, the largest in a tie, and its count.
pub fn find_mode(values: impl Iterator<Item = usize>) -> Option<(usize, usize)> {
    let mut counts = BTreeMap::new();
    values.for_each(|value| *counts.entry(value).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(_, count)| count)
}

impl Grid {
    pub fn new(delimiter: Option<u8>) -> Self {
        Self { delimiter, ..Self::default() }
    }

    pub fn create_text_cell(&mut self, text: &str) -> Result<Cell> {
        let text = text.trim_matches(|c: char| c.is_whitespace() || c == '\0');
        // A spreadsheet can repeat one long shared string without bound.
        check_cell_count((self.text.len() + text.len()) / 32)?;
        let start = self.text.len() as u32;
        self.text.push_str(text);
        Ok(if text.is_empty() { Cell::Empty } else { Cell::Text(start, self.text.len() as u32) })
    }

    /// Sets a cell of the open row, to the right of those that it has.
    pub fn push_cell(&mut self, column: usize, cell: Cell) -> Result<()> {
        if !matches!(cell, Cell::Empty) {
            if column >= DATA_COLUMNS {
                let message = format!("this passes the limit of {DATA_COLUMNS} columns");
                return Err(Diagnostic::error(DiagnosticCode::Limit, message)
                    .help("give each observation a row of its own"));
            }
            let index = self.rows.last().map_or(0, |row| row.end) + column;
            check_cell_count(index)?;
            self.cells.resize(index, Cell::Empty);
            self.cells.push(cell);
        }
        Ok(())
    }

    /// Ends the open row, and drops it if it is empty.
    pub fn end_row(&mut self, line: usize, width: usize) {
        if self.cells.len() > self.rows.last().map_or(0, |row| row.end) {
            self.rows.push(Row { line, width, end: self.cells.len() });
        }
    }

    /// A row's cells up to its last value.
    pub fn get_cells(&self, row: usize) -> &[Cell] {
        let start = row.checked_sub(1).map_or(0, |previous| self.rows[previous].end);
        &self.cells[start..self.rows[row].end]
    }

    pub fn get_extent(&self, row: usize) -> usize {
        self.get_cells(row).len()
    }

    pub fn get_cell(&self, row: usize, column: usize) -> Cell {
        self.get_cells(row).get(column).copied().unwrap_or(Cell::Empty)
    }

    pub fn iterate_filled(&self, row: usize) -> impl Iterator<Item = Cell> {
        self.get_cells(row).iter().copied().filter(|cell| !matches!(cell, Cell::Empty))
    }

    /// Whether an empty row precedes `row`, which is not the first.
    pub fn has_gap_before(&self, row: usize) -> bool {
        self.rows.get(row).is_some_and(|it| it.line > self.rows[row - 1].line + 1)
    }

    /// Empty unless `cell` is a text.
    pub fn get_text(&self, cell: Cell) -> &str {
        match cell {
            Cell::Text(start, end) => &self.text[start as usize..end as usize],
            _ => "",
        }
    }

    pub fn format_cell(&self, cell: Cell) -> Cow<'_, str> {
        match cell {
            Cell::Number(number) => number.to_string().into(),
            _ => self.get_text(cell).into(),
        }
    }

    pub fn read_number(&self, cell: Cell, mark: DecimalMark) -> Option<f64> {
        match cell {
            Cell::Number(number) => Some(number),
            _ => parse_number(self.get_text(cell), mark),
        }
    }

    pub fn is_numeric(&self, cell: Cell) -> bool {
        self.read_number(cell, DecimalMark::Point)
            .or_else(|| self.read_number(cell, DecimalMark::Comma))
            .is_some()
    }
}
