//! Streams the cells of an Excel sheet.

use std::io::{Read, Seek};

use calamine::{DataType, Reader, SheetType, SheetVisible, Xlsx};

use super::{GridBuilder, convert_error, create_missing_sheet_error, create_unsaved_result_error};
use crate::base::diagnostic::Result;

/// Reads the sheet named `sheet`, or else the first visible one.
pub fn read_sheet(
    file: impl Read + Seek,
    sheet: Option<&str>,
    builder: &mut GridBuilder,
) -> Result<()> {
    let mut workbook = Xlsx::new(file).map_err(convert_error)?;
    let sheets = workbook.sheets_metadata().iter().filter(|it| it.typ == SheetType::WorkSheet);
    let found = sheets
        .clone()
        .find(|it| sheet.map_or(it.visible == SheetVisible::Visible, |name| name == it.name));
    let Some(name) = found.map(|sheet| sheet.name.clone()) else {
        let names = Vec::from_iter(sheets.map(|it| it.name.clone()));
        return Err(create_missing_sheet_error(sheet, &names));
    };
    // A range is dense, so one stray cell far from the table would take gigabytes.
    let mut reader = workbook.worksheet_cells_reader(&name).map_err(convert_error)?;
    // Unlike `next_cell_with_formula`, this does not copy a shared formula into each of its cells.
    while let Some(cell) = reader.next_cell_with_formula_metadata().map_err(convert_error)? {
        let position = (cell.pos.0 as usize, cell.pos.1 as usize);
        if cell.formula.is_some() && cell.value.is_empty() {
            return Err(create_unsaved_result_error(position));
        }
        builder.add_cell(position, &cell.value)?;
    }
    Ok(())
}
