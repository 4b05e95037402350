//! Excel and OpenDocument sheets.

mod ods;
mod xlsx;

use std::cell::OnceCell;
use std::fmt::Display;
use std::io::{self, Cursor, Read, Seek, SeekFrom};

use calamine::DataRef;
use zip::ZipArchive;

use super::convert_to_records;
use super::dates::format_date;
use super::grid::{Cell, Grid};
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::limits::SPREADSHEET_BYTES;
use crate::base::panic::contain_panic;
use crate::base::suggest::format_alternatives;
use crate::data::create_error;
use crate::value::Value;

const SECONDS_PER_DAY: f64 = 86_400.0;

/// A row index and a column index, both from 0.
type Position = (usize, usize);

/// Takes a sheet's cells in reading order.
struct GridBuilder<'a> {
    grid: Grid,
    last_position: Option<Position>,
    budget: &'a mut Budget,
}

/// A file whose reads fail past the memory limit, so that a parser that collects without bound stops.
struct MeteredFile<'a> {
    bytes: Cursor<&'a [u8]>,
    budget: Budget,
    limit_error: &'a OnceCell<Diagnostic>,
}

pub fn read_spreadsheet(bytes: &[u8], sheet: Option<&str>, budget: &mut Budget) -> Result<Value> {
    let limit_error = OnceCell::new();
    let file = MeteredFile {
        bytes: Cursor::new(bytes),
        budget: Budget::new(budget.cancel_token()),
        limit_error: &limit_error,
    };
    let mut builder = GridBuilder { grid: Grid::new(None), last_position: None, budget };
    // Some damaged input makes calamine panic.
    let result = contain_panic(|| read_archive(file, sheet, &mut builder));
    if let Some(error) = limit_error.into_inner() {
        return Err(error);
    }
    result.unwrap_or_else(|| Err(convert_error("it is damaged")))?;
    builder.end_row();
    convert_to_records(&builder.grid, builder.budget)
}

fn read_archive(file: MeteredFile, sheet: Option<&str>, builder: &mut GridBuilder) -> Result<()> {
    let mut archive = ZipArchive::new(file).map_err(convert_error)?;
    // Reading an entry fails past its declared size.
    let sizes =
        (0..archive.len()).flat_map(|index| archive.by_index_raw(index).map(|it| it.size()));
    if sizes.fold(0, u64::saturating_add) > SPREADSHEET_BYTES {
        let mebibytes = SPREADSHEET_BYTES >> 20;
        let message = format!("decompressed, this passes the limit of {mebibytes} MiB");
        return Err(Diagnostic::error(DiagnosticCode::Limit, message)
            .help("save only the sheet that the scene needs, or save it as CSV"));
    }
    match archive.index_for_name(ods::CONTENT_PATH) {
        Some(index) => {
            ods::read_sheet(archive.by_index(index).map_err(convert_error)?, sheet, builder)
        }
        None => xlsx::read_sheet(archive.into_inner(), sheet, builder),
    }
}

fn convert_error(error: impl Display) -> Diagnostic {
    let help = "save it as xlsx or ods without a password; `read_csv` reads CSV";
    create_error(format!("this is not a readable spreadsheet ({error})"), help)
}

fn create_missing_sheet_error(sheet: Option<&str>, names: &[String]) -> Diagnostic {
    let help = format!("name a sheet: {}", format_alternatives(names.iter()));
    match sheet {
        _ if names.is_empty() => convert_error("it has no sheet"),
        Some(name) => create_error(format!("there is no sheet `{name}`"), help),
        None => create_error("every sheet is hidden", help),
    }
}

fn format_position((row, column): Position) -> String {
    format!("row {}, column {}", row + 1, column + 1)
}

fn create_unsaved_result_error(position: Position) -> Diagnostic {
    let message = format!("{} has a formula without a saved result", format_position(position));
    create_error(message, "open the file in a spreadsheet program and save it")
}

impl Read for MeteredFile<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Err(error) = self.budget.check_limits() {
            _ = self.limit_error.set(error);
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        // Deflate expands this to at most 4 MiB before the next check.
        (&mut self.bytes).take(4096).read(buffer)
    }
}

impl Seek for MeteredFile<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(position)
    }
}

impl GridBuilder<'_> {
    fn end_row(&mut self) {
        if let Some((row, _)) = self.last_position {
            self.grid.end_row(row + 1, 0);
        }
    }

    fn add_cell(&mut self, position: Position, data: &DataRef) -> Result<()> {
        match self.last_position {
            Some(last) if position <= last => {
                return Err(convert_error(format!(
                    "{} is out of order",
                    format_position(position)
                )));
            }
            Some((row, _)) if row != position.0 => self.end_row(),
            _ => {}
        }
        self.last_position = Some(position);
        self.budget.charge(20)?;
        let cell = match data {
            DataRef::Empty => Cell::Empty,
            DataRef::Int(number) => Cell::Number(*number as f64),
            DataRef::Float(number) if number.is_finite() => Cell::Number(*number),
            DataRef::DateTime(time) if time.is_duration() => {
                Cell::Number(time.as_f64() * SECONDS_PER_DAY)
            }
            DataRef::DateTime(time) if let Some(date) = time.as_datetime() => {
                let is_time_of_day = time.as_f64() < 1.0;
                let text =
                    if is_time_of_day { date.time().to_string() } else { format_date(date, true) };
                self.create_text_cell(&text)?
            }
            DataRef::String(text) => self.create_text_cell(text)?,
            DataRef::SharedString(text) => self.create_text_cell(text)?,
            _ => self.create_text_cell(&calamine::Data::from(data.clone()).to_string())?,
        };
        self.grid.push_cell(position.1, cell)
    }

    fn create_text_cell(&mut self, text: &str) -> Result<Cell> {
        // Many cells can repeat one long text.
        self.budget.charge(text.len() / 8)?;
        self.grid.create_text_cell(text)
    }
}
