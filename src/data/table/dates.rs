//! Dates as people write them.

use chrono::{Datelike, NaiveDate, NaiveDateTime, NaiveTime};

#[derive(Clone, Copy, PartialEq)]
pub enum DateOrder {
    DayFirst,
    MonthFirst,
}

/// chrono's `%B` also takes an abbreviated month, and `%Y` fewer than four digits.
const COMMON_FORMATS: [&str; 11] = [
    "%Y-%m-%d",
    "%Y/%m/%d",
    "%Y.%m.%d",
    "%d.%m.%Y",
    "%d %B %Y",
    "%d. %B %Y",
    "%B %d, %Y",
    "%B %d %Y",
    "%d-%B-%Y",
    "%d-%B-%y",
    "%d.%m.%y",
];
const DAY_FIRST_FORMATS: [&str; 3] = ["%d/%m/%Y", "%d-%m-%Y", "%d/%m/%y"];
const MONTH_FIRST_FORMATS: [&str; 3] = ["%m/%d/%Y", "%m-%d-%Y", "%m/%d/%y"];
const TIME_FORMATS: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S %p", "%I:%M %p"];

pub fn parse_date(text: &str, order: DateOrder) -> Option<NaiveDateTime> {
    // A shorter text with points, such as `1.2.10`, is more often a version or a section.
    let min_length = if text.contains('.') { 8 } else { 6 };
    if !(min_length..40).contains(&text.len())
        || text.bytes().filter(u8::is_ascii_digit).count() < 4
    {
        return None;
    }
    let ordered =
        if order == DateOrder::DayFirst { DAY_FIRST_FORMATS } else { MONTH_FIRST_FORMATS };
    COMMON_FORMATS.iter().chain(&ordered).find_map(|format| {
        let (date, rest) = NaiveDate::parse_and_remainder(text, format).ok()?;
        let time = match rest.strip_prefix(['T', ' ', ',']) {
            _ if date.year() < 1000 => return None,
            Some(time) => TIME_FORMATS
                .iter()
                .find_map(|it| NaiveTime::parse_from_str(time.trim(), it).ok())?,
            None => rest.is_empty().then_some(NaiveTime::MIN)?,
        };
        Some(date.and_time(time))
    })
}

pub fn format_date(date: NaiveDateTime, has_time: bool) -> String {
    if has_time { format!("{}T{}", date.date(), date.time()) } else { date.date().to_string() }
}
