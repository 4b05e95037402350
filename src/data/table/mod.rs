//! Turns the cells of a CSV file or a sheet into records, whatever stands above and below the table.

mod columns;
mod dates;
mod delimited;
mod grid;
mod numbers;
mod spreadsheet;

use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashSet;
use unicode_normalization::UnicodeNormalization;

use self::columns::ColumnReader;
pub use self::delimited::read_csv;
use self::grid::{Cell, Grid, find_mode};
use self::numbers::DecimalMark;
pub use self::spreadsheet::read_spreadsheet;
use super::{check_cell_count, create_error};
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::symbol::Symbol;
use crate::value::{Record, Value};

/// How many rows decide the delimiter and the header.
const SAMPLE_ROW_COUNT: usize = 200;
const TOTAL_LABELS: [&str; 9] =
    ["total", "totals", "grand total", "sum", "summe", "gesamt", "totale", "totaal", "合计"];

fn convert_to_records(grid: &Grid, budget: &mut Budget) -> Result<Value> {
    if grid.rows.is_empty() {
        return Err(create_error(
            "there is no table: every cell is empty",
            "check that it was saved whole",
        ));
    }
    let header = find_header(grid);
    let mut body = header + 1..find_footer(grid, header);
    let columns = read_header(grid, header, body.clone())?;
    check_cell_count(body.len() * columns.len())?;
    if is_total_row(grid, body.clone()) {
        body.end -= 1;
    }
    let reader = ColumnReader::new(grid, body.clone(), columns.iter().map(|&(index, _)| index));
    let mut rows = Vec::from_iter(body.map(|_| Vec::with_capacity(columns.len())));
    for &(index, name) in &columns {
        budget.charge(10 * rows.len())?;
        let values = reader.read_column(index, name)?;
        rows.iter_mut().zip(values).for_each(|(row, value)| row.push(value));
    }
    let names: Arc<[Symbol]> = columns.iter().map(|&(_, name)| name).collect();
    Ok(Value::list(rows.into_iter().map(|row| Record::create_value(names.clone(), row)).collect()))
}

/// The first row that reaches as far right as most do. Titles and export details are shorter.
fn find_header(grid: &Grid) -> usize {
    let sample = 0..grid.rows.len().min(SAMPLE_ROW_COUNT);
    let extents = sample.clone().map(|row| grid.get_extent(row));
    let is_single_cell = |row| grid.iterate_filled(row).count() == 1;
    let usual_extent =
        find_mode(extents.filter(|&extent| extent > 1)).map_or(1, |(extent, _)| extent);
    let usual_width =
        find_mode(sample.clone().map(|row| grid.rows[row].width)).map(|(width, _)| width);
    let is_title = |row: usize| {
        let is_comment = grid.get_text(grid.get_cell(row, 0)).starts_with('#');
        let has_gap = grid.has_gap_before(row + 1) && is_single_cell(row) && usual_extent > 1;
        grid.get_extent(row) < usual_extent
            || has_gap
            || is_comment && Some(grid.rows[row].width) != usual_width
    };
    let header = sample.into_iter().find(|&row| !is_title(row)).unwrap_or(0);
    // A header that lacks its last name is no title: the row after it would be lost.
    let follows_short_header = header > 0
        && !grid.has_gap_before(header)
        && grid.get_extent(header - 1) + 1 == usual_extent
        && !is_single_cell(header - 1)
        && grid.iterate_filled(header).any(|cell| grid.is_numeric(cell));
    header - usize::from(follows_short_header)
}

/// The first of the notes that stand below the table, after an empty row.
fn find_footer(grid: &Grid, header: usize) -> usize {
    let has_several_names = grid.iterate_filled(header).count() > 1;
    let is_note = |&row: &usize| {
        let mut cells = grid.iterate_filled(row);
        cells.next().is_some_and(|first| !grid.is_numeric(first))
            && cells.next().is_none()
            && has_several_names
            && grid.get_extent(row) < grid.get_extent(header)
    };
    let notes = (header + 2..grid.rows.len()).rev().take_while(is_note);
    notes.filter(|&row| grid.has_gap_before(row)).last().unwrap_or(grid.rows.len())
}

/// The index and name of each column that has a name or a value.
fn read_header(grid: &Grid, header: usize, body: Range<usize>) -> Result<Vec<(usize, Symbol)>> {
    let line = grid.rows[header].line;
    if grid.iterate_filled(header).all(|cell| grid.is_numeric(cell))
        && !matches!(grid.get_cell(header, 0), Cell::Empty if grid.delimiter.is_some())
    {
        let help = "add a first row that names the columns";
        return Err(create_error(format!("row {line} has only numbers, so it is no header"), help));
    }
    let (extent, width) = (grid.get_extent(header), grid.rows[header].width);
    for row in body.clone().filter(|_| grid.delimiter.is_some()) {
        if grid.rows[row].width < extent || grid.get_extent(row) > width {
            let (row, count) = (grid.rows[row].line, grid.rows[row].width);
            return Err(create_error(
                format!("row {row} has {count} cells, but the header in row {line} has {extent}"),
                "give each row one cell for each column, and quote a text that holds the separator",
            ));
        }
    }
    let mut is_used = Vec::new();
    for row in header..body.end {
        is_used.resize(is_used.len().max(grid.get_extent(row)), false);
        let cells = is_used.iter_mut().zip(grid.get_cells(row));
        cells.for_each(|(is_used, cell)| *is_used |= !matches!(cell, Cell::Empty));
    }
    let (mut columns, mut seen) = (Vec::new(), FxHashSet::default());
    for index in (0..is_used.len()).filter(|&index| is_used[index]) {
        let name = match grid.get_cell(header, index) {
            Cell::Empty => format!("column_{}", index + 1),
            cell => {
                Vec::from_iter(grid.format_cell(cell).split_whitespace()).join(" ").nfc().collect()
            }
        };
        if !seen.insert(name.clone()) {
            let message = format!("row {line} names two columns `{name}`");
            return Err(create_error(message, "give each column its own name"));
        }
        columns.push((index, Symbol::new(&name)));
    }
    Ok(columns)
}

/// Whether the last row of `body` is labelled as a total, and has the sum of some column.
fn is_total_row(grid: &Grid, body: Range<usize>) -> bool {
    let Some(last) = body.clone().next_back().filter(|_| body.len() > 1) else { return false };
    let label = grid.iterate_filled(last).next().map_or("", |cell| grid.get_text(cell));
    let has_sum = |column: usize, mark: DecimalMark| {
        let get_number = |row| grid.read_number(grid.get_cell(row, column), mark);
        get_number(last).is_some_and(|total| {
            let sum: f64 = (body.start..last).filter_map(get_number).sum();
            // The total may have been rounded for display.
            (total - sum).abs() <= 0.005 * sum.abs()
        })
    };
    TOTAL_LABELS.contains(&label.trim_end_matches(':').to_lowercase().as_str())
        && (0..grid.get_extent(last)).any(|column| {
            has_sum(column, DecimalMark::Point) || has_sum(column, DecimalMark::Comma)
        })
}
