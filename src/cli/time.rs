//! Times on the command line.

use crate::base::ticks::Ticks;

/// Parses `2.5s`, `250ms`, `2.5`, `1:05` or `1:02:03.5`. This is a clap `value_parser`.
pub fn parse_time(text: &str) -> Result<Ticks, String> {
    let seconds = if let Some(milliseconds) = text.strip_suffix("ms") {
        parse_decimal(milliseconds).map(|milliseconds| milliseconds / 1000.0)
    } else if let Some(seconds) = text.strip_suffix('s') {
        parse_decimal(seconds)
    } else {
        parse_clock_time(text)
    };
    seconds.map(Ticks::from_seconds).ok_or("write a time like 2.5s, 250ms, 2.5 or 1:05".into())
}

fn parse_decimal(text: &str) -> Option<f64> {
    text.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.').then(|| text.parse().ok())?
}

fn parse_clock_time(text: &str) -> Option<f64> {
    let fields: Vec<&str> = text.split(':').collect();
    let has_integer_prefix = fields[..fields.len() - 1].iter().all(|field| !field.contains('.'));
    let first = parse_decimal(fields[0]).filter(|_| has_integer_prefix && fields.len() <= 3)?;
    fields[1..].iter().try_fold(first, |sum, field| {
        Some(sum * 60.0 + parse_decimal(field).filter(|&field| field < 60.0)?)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_format_is_parsed() {
        let forms =
            [("2.5s", 2.5), ("250ms", 0.25), (".5", 0.5), ("1:05", 65.0), ("1:02:03.5", 3723.5)];
        for (text, seconds) in forms {
            assert_eq!(parse_time(text), Ok(Ticks::from_seconds(seconds)), "{text}");
        }
    }

    #[test]
    fn invalid_times_are_rejected() {
        for text in ["", "s", "-1", "nan", "inf", "2m", "1:60", "1.5:00", "1:", "1:2:3:4"] {
            assert!(parse_time(text).is_err(), "{text}");
        }
    }
}
