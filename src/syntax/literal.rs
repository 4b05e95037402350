//! Numbers with their units, and colours.

use std::f64::consts::TAU;

use super::builder::Builder;
use super::grammar::Node;
use super::tree::{ExprKind, Unit};
use crate::base::colour::Colour;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::suggest::{find_closest_match, format_alternatives};

pub const UNITS: [&str; 6] = ["s", "ms", "deg", "rad", "turn", "%"];

impl<'t> Builder<'t> {
    pub fn build_number(&self, node: &Node<'t>) -> Result<ExprKind> {
        let (digits, unit) = split_number(node.text);
        let Some(value) = digits.parse().ok().filter(|value: &f64| value.is_finite()) else {
            let error = self.error(node.bytes(), "this number is too large");
            return Err(error.help("numbers go up to about 1.8e308; infinity is `inf`"));
        };
        Ok(match unit {
            "" => ExprKind::Number(value, None),
            "s" => ExprKind::Number(value, Some(Unit::Time)),
            "ms" => ExprKind::Number(value / 1000.0, Some(Unit::Time)),
            "deg" => ExprKind::Number(value.to_radians(), Some(Unit::Angle)),
            "rad" => ExprKind::Number(value, Some(Unit::Angle)),
            "turn" => ExprKind::Number(value * TAU, Some(Unit::Angle)),
            "%" => ExprKind::Number(value / 100.0, Some(Unit::Percent)),
            _ => return Err(self.unknown_unit(node, digits, unit)),
        })
    }

    fn unknown_unit(&self, node: &Node<'t>, digits: &str, unit: &str) -> Diagnostic {
        let (digits_shown, unit_shown) = (
            super::error_messages::truncate_token(digits),
            super::error_messages::truncate_token(unit),
        );
        let error = self.error(node.bytes(), format!("`{unit_shown}` is not a unit"));
        let suggested_unit = match unit {
            "px" | "pt" => Some(""),
            "°" | "degree" | "degrees" => Some("deg"),
            "S" | "sec" | "secs" | "second" | "seconds" => Some("s"),
            "radian" | "radians" => Some("rad"),
            _ if unit.len() > 1 => find_closest_match(unit, UNITS),
            _ => None,
        };
        match suggested_unit {
            Some(suggested_unit) => {
                let pixels =
                    if suggested_unit.is_empty() { "lengths are in pixels already: " } else { "" };
                let shown = format!("{digits_shown}{suggested_unit}");
                let span = self.span(node.bytes());
                error.help(format!("{pixels}write `{shown}`")).fix(
                    format!("Change to `{shown}`"),
                    span,
                    format!("{digits}{suggested_unit}"),
                )
            }
            None if unit.starts_with('_') => error.help("write the digits without `_`"),
            None => error.help(format!(
                "a unit is {}; to multiply, write `{digits_shown} * {unit_shown}`",
                format_alternatives(UNITS)
            )),
        }
    }

    pub fn build_colour(&self, node: &Node<'t>) -> Result<ExprKind> {
        Colour::from_hex(node.text).map(ExprKind::Colour).ok_or_else(|| {
            let message =
                format!("`{}` is not a colour", super::error_messages::truncate_token(node.text));
            self.error(node.bytes(), message).help(match &node.text[1..] {
                name if Colour::from_name(name).is_some() => {
                    format!("write `{name}` without the `#`")
                }
                _ => "write 3, 4, 6 or 8 hex digits, as in `#f80` or `#ff8800`".into(),
            })
        })
    }
}

/// The digits with their exponent, and the unit.
fn split_number(text: &str) -> (&str, &str) {
    let is_digit = |c: char| c.is_ascii_digit();
    let mut unit = text.trim_start_matches(|c| is_digit(c) || c == '.');
    if let Some(signed) = unit.strip_prefix(['e', 'E']) {
        let exponent = signed.strip_prefix(['+', '-']).unwrap_or(signed);
        if exponent.starts_with(is_digit) {
            unit = exponent.trim_start_matches(is_digit);
        }
    }
    text.split_at(text.len() - unit.len())
}
