//! Reading data files, and dates.

use chrono::{Datelike, NaiveDate, NaiveTime, Timelike};

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::files::resolve_relative_path;
use crate::value::text::format_brief;
use crate::value::{Builtin, CallContext, DataFormat, DataRequest, Value};

pub const ALL: &[Builtin] = &[Builtin::new(
    "decimal_year",
    &["date"],
    "An ISO date as a number of years: `\"2023-07-02T12:00\"` is 2023.5. `none` stays `none`.",
    |_, a| match &a[0] {
        Value::None => Ok(Value::None),
        Value::Text(date) if let Some(year) = parse_decimal_year(date.source(0)) => Ok(year.into()),
        other => Err(Diagnostic::error(
            DiagnosticCode::InvalidValue,
            format!("{} is not a date such as \"2024-03-31\"", format_brief(other)),
        )
        .help("in a spreadsheet, give the column a date format and save it again")),
    },
)];

/// The compiler lowers the special forms of these names to calls whose first argument is the path
/// of the calling source file.
pub static READERS: [Builtin; 4] = [
    Builtin::new("read_csv", &["source", "path"], "", |cx, a| read(cx, a, DataFormat::Csv)),
    Builtin::new("read_spreadsheet", &["source", "path", "sheet?"], "", |cx, a| {
        let sheet =
            a.get(2).map(|it| it.as_text().map_err(|error| error.help("give the sheet's name")));
        read(cx, a, DataFormat::Spreadsheet(sheet.transpose()?.map(|name| name.source(0).into())))
    }),
    Builtin::new("read_json", &["source", "path"], "", |cx, a| read(cx, a, DataFormat::Json)),
    Builtin::new("read_text", &["source", "path"], "", |cx, a| read(cx, a, DataFormat::Text)),
];

fn read(context: &mut dyn CallContext, arguments: &[Value], format: DataFormat) -> Result<Value> {
    let name =
        arguments[1].as_text().map_err(|error| error.help("give the file's name in quotes"))?;
    if name.is_translated() {
        return Err(Diagnostic::error(
            DiagnosticCode::Type,
            "a data file cannot depend on the language",
        )
        .help("a script runs once for all languages; keep each language in a column"));
    }
    let path = resolve_relative_path(arguments[0].as_text()?.source(0), name.source(0));
    context.read_data(&DataRequest { path, format })
}

/// Accepts a date, a month or a year, and a time after a date.
fn parse_decimal_year(text: &str) -> Option<f64> {
    let (date, time) = text.split_once(['T', ' ']).unwrap_or((text, "00:00"));
    let padding = ["-01-01", "-01", ""].get(date.trim_start_matches('-').matches('-').count())?;
    let date: NaiveDate = format!("{date}{padding}").parse().ok()?;
    let time: NaiveTime = time.trim_end_matches('Z').parse().ok()?;
    let days = f64::from(date.ordinal0()) + f64::from(time.num_seconds_from_midnight()) / 86_400.0;
    Some(f64::from(date.year()) + days / if date.leap_year() { 366.0 } else { 365.0 })
}
