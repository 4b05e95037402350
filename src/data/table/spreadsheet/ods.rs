//! Streams the cells of an OpenDocument sheet. calamine expands the repeated rows and cells of
//! every sheet into dense arrays, so that a file of a kilobyte can take gigabytes.

use std::borrow::Cow;
use std::io::{BufRead, BufReader, Read};

use calamine::{DataRef, DataType};
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use rustc_hash::FxHashSet;

use super::{GridBuilder, convert_error, create_missing_sheet_error, create_unsaved_result_error};
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;

pub const CONTENT_PATH: &str = "content.xml";

struct ContentReader<R>(Reader<R>);

/// Equal adjacent cells that are not empty.
struct CellRun {
    columns: std::ops::Range<usize>,
    value: DataRef<'static>,
}

/// Reads the sheet named `sheet`, or else the first visible one, from [`CONTENT_PATH`].
pub fn read_sheet(
    content: impl Read,
    sheet: Option<&str>,
    builder: &mut GridBuilder,
) -> Result<()> {
    let mut reader = ContentReader(Reader::from_reader(BufReader::new(content)));
    reader.0.config_mut().expand_empty_elements = true;
    let (mut buffer, mut names) = (Vec::new(), Vec::new());
    let (mut style, mut hidden_styles) = (None, FxHashSet::default());
    loop {
        buffer.clear();
        let element = match reader.0.read_event_into(&mut buffer).map_err(convert_error)? {
            Event::Start(element) => element,
            Event::Eof => return Err(create_missing_sheet_error(sheet, &names)),
            _ => continue,
        };
        let get_text = |name| Result::Ok(get_attribute(&element, name)?.map(Cow::into_owned));
        match element.name().0 {
            "style:style" => style = get_text("style:name")?,
            "style:table-properties" if get_text("table:display")?.as_deref() == Some("false") => {
                hidden_styles.extend(style.take());
            }
            "table:table" => {
                let name = get_text("table:name")?.unwrap_or_default();
                let style = get_text("table:style-name")?;
                let is_visible = style.is_none_or(|style| !hidden_styles.contains(&style));
                if sheet.map_or(is_visible, |sheet| sheet == name) {
                    return reader.read_rows(builder);
                }
                names.push(name);
                reader.skip_element(&element)?;
            }
            _ => {}
        }
    }
}

fn get_attribute<'a>(element: &'a BytesStart, name: &str) -> Result<Option<Cow<'a, str>>> {
    let attribute = element.try_get_attribute(name).map_err(convert_error)?;
    let value = attribute.map(|it| it.normalized_value(XmlVersion::Implicit1_0));
    value.transpose().map_err(convert_error)
}

/// The repetition count in the attribute `name`, which is 1 by default.
fn get_count(element: &BytesStart, name: &str) -> Result<usize> {
    let Some(text) = get_attribute(element, name)? else { return Ok(1) };
    let count = text.parse::<u32>().map_err(|_| convert_error(format!("`{name}` is `{text:.20}`")));
    Ok(count? as usize)
}

/// The value in the attributes of `cell`. Its children only display that.
fn get_stored_value(cell: &BytesStart) -> Result<Option<DataRef<'static>>> {
    for attribute in cell.attributes().with_checks(false) {
        let attribute = attribute.map_err(convert_error)?;
        let get_text =
            || attribute.normalized_value(XmlVersion::Implicit1_0).map_err(convert_error);
        return Ok(Some(match attribute.key.0 {
            _ if attribute.value.is_empty() => continue,
            "office:value" => DataRef::Float(get_text()?.parse().map_err(convert_error)?),
            "office:boolean-value" => DataRef::Bool(get_text()?.eq_ignore_ascii_case("true")),
            "office:string-value" | "office:date-value" | "office:time-value" => {
                DataRef::String(get_text()?.into())
            }
            _ => continue,
        }));
    }
    Ok(None)
}

impl<R: BufRead> ContentReader<R> {
    /// The next event inside an open element.
    fn read_event<'b>(&mut self, buffer: &'b mut Vec<u8>) -> Result<Event<'b>> {
        buffer.clear();
        match self.0.read_event_into(buffer).map_err(convert_error)? {
            Event::Eof => Err(convert_error("it is truncated")),
            event => Ok(event),
        }
    }

    fn skip_element(&mut self, element: &BytesStart) -> Result<()> {
        self.0.read_to_end_into(element.name(), &mut Vec::new()).map(drop).map_err(convert_error)
    }

    /// Reads up to the end of the open table.
    fn read_rows(&mut self, builder: &mut GridBuilder) -> Result<()> {
        let (mut buffer, mut row_index) = (Vec::new(), 0);
        loop {
            match self.read_event(&mut buffer)? {
                Event::Start(row) if row.name().0 == "table:table-row" => {
                    let end = row_index + get_count(&row, "table:number-rows-repeated")?;
                    let runs = self.read_cells(row_index, builder.budget)?;
                    for row in (row_index..end).take_while(|_| !runs.is_empty()) {
                        for CellRun { columns, value } in &runs {
                            columns
                                .clone()
                                .try_for_each(|it| builder.add_cell((row, it), value))?;
                        }
                    }
                    row_index = end;
                }
                // A text box among the shapes may hold a table of its own.
                Event::Start(shapes) if shapes.name().0 == "table:shapes" => {
                    self.skip_element(&shapes)?;
                }
                Event::End(table) if table.name().0 == "table:table" => return Ok(()),
                _ => {}
            }
        }
    }

    /// Reads up to the end of the open row.
    fn read_cells(&mut self, row_index: usize, budget: &mut Budget) -> Result<Vec<CellRun>> {
        let (mut buffer, mut runs, mut column_index) = (Vec::new(), Vec::new(), 0);
        loop {
            let cell = match self.read_event(&mut buffer)? {
                Event::Start(cell) => cell,
                Event::End(_) => return Ok(runs),
                _ => continue,
            };
            let value = match get_stored_value(&cell)? {
                Some(value) => self.skip_element(&cell).map(|()| value)?,
                None => self.read_paragraphs(budget)?,
            };
            let columns =
                column_index..column_index + get_count(&cell, "table:number-columns-repeated")?;
            column_index = columns.end;
            if !value.is_empty() {
                runs.extend((!columns.is_empty()).then_some(CellRun { columns, value }));
            } else if get_attribute(&cell, "table:formula")?.is_some()
                && get_attribute(&cell, "office:value-type")?.is_none()
            {
                return Err(create_unsaved_result_error((row_index, columns.start)));
            }
        }
    }

    /// Reads up to the end of the open cell. A cell without a paragraph is empty.
    fn read_paragraphs(&mut self, budget: &mut Budget) -> Result<DataRef<'static>> {
        let (mut buffer, mut text, mut depth) = (Vec::new(), String::new(), 0);
        loop {
            match self.read_event(&mut buffer)? {
                // A comment or a drawing.
                Event::Start(element) if !element.name().0.starts_with("text:") => {
                    self.skip_element(&element)?;
                }
                Event::Start(element) => {
                    depth += 1;
                    match element.name().0 {
                        // The line feed before the first paragraph is trimmed later.
                        "text:p" | "text:line-break" => text.push('\n'),
                        "text:tab" => text.push('\t'),
                        "text:s" => {
                            let count = get_count(&element, "text:c")?;
                            budget.charge_allocation(count)?;
                            text.extend(std::iter::repeat_n(' ', count));
                        }
                        _ => {}
                    }
                }
                Event::Text(part) if depth > 0 => text.push_str(&part.xml10_content()),
                Event::CData(part) => text.push_str(&part.xml10_content()),
                Event::GeneralRef(name) => {
                    text.push_str(&unescape(&format!("&{};", &*name)).map_err(convert_error)?);
                }
                Event::End(_) if depth > 0 => depth -= 1,
                Event::End(_) if text.is_empty() => return Ok(DataRef::Empty),
                Event::End(_) => return Ok(DataRef::String(text)),
                _ => {}
            }
        }
    }
}
