//! Formatting numbers: rounding, powers of ten, signs, padding and digit grouping.

use fixed_decimal::{Decimal, SignedRoundingMode, UnsignedRoundingMode};
use icu_decimal::DecimalFormatter;
use icu_locale_core::{Locale, extensions::unicode};

/// The maximum number of decimals, of a number or its mantissa, if the format gives none.
const DEFAULT_DECIMALS: usize = 6;
/// Every decimal with at most this many significant digits round-trips through an `f64`.
const ROUND_TRIP_DIGITS: i16 = f64::DIGITS as i16;

/// The format specifier `[+][0][width][,][.decimals][e|%]`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct NumberFormat {
    pub has_plus_sign: bool,
    pub is_zero_padded: bool,
    pub width: usize,
    pub is_grouped: bool,
    pub decimals: Option<usize>,
    pub notation: Notation,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Notation {
    /// Positional, unless there are no `decimals` and [`needs_exponent`] is true.
    #[default]
    Automatic,
    Scientific,
    Percent,
}

/// The language whose conventions a number follows.
#[derive(Clone, Copy)]
pub struct NumberLocale<'a> {
    pub tag: &'a str,
    pub decimal_mark: &'a str,
}

impl NumberLocale<'_> {
    pub const DEFAULT: Self = Self { tag: "en", decimal_mark: "." };
}

/// A formatted number, which can be written as plain text or as LaTeX.
pub struct FormattedNumber {
    /// Includes the sign and the zero padding.
    mantissa: String,
    pub exponent: Option<i16>,
    is_percent: bool,
}

/// Whether the default format prints `number` with a power of ten.
pub fn needs_exponent(number: f64) -> bool {
    number != 0.0 && !(0.999_999_95e-4..1e15).contains(&number.abs())
}

/// `number` with `decimals` digits after the mark, or else in the default format. Never `-0`.
pub fn format_number(number: f64, decimals: Option<usize>, decimal_mark: &str) -> String {
    let locale = NumberLocale { decimal_mark, ..NumberLocale::DEFAULT };
    NumberFormat { decimals, ..NumberFormat::default() }.format(number, locale).into_text()
}

/// `number` with a power of ten, and a mantissa of up to `max_decimals` decimals.
pub fn format_scientific(number: f64, max_decimals: usize, decimal_mark: &str) -> String {
    let rounded = format!("{number:.max_decimals$e}").parse().unwrap_or(number);
    let digits = to_shortest_decimal(rounded);
    let decimals = (digits.nonzero_magnitude_start() - digits.nonzero_magnitude_end()) as usize;
    let (decimals, notation) = (Some(decimals), Notation::Scientific);
    let locale = NumberLocale { decimal_mark, ..NumberLocale::DEFAULT };
    NumberFormat { decimals, notation, ..NumberFormat::default() }
        .format(rounded, locale)
        .into_text()
}

/// `number` with every digit that distinguishes it from its neighbours, for an error message.
pub fn format_exact(number: f64) -> String {
    if needs_exponent(number) { format_scientific(number, 16, ".") } else { number.to_string() }
}

/// The number of decimals that positional notation needs for the digits of the default format.
pub fn count_decimals(number: f64) -> usize {
    let FormattedNumber { mantissa, exponent, .. } =
        NumberFormat::default().format(number, NumberLocale::DEFAULT);
    let mantissa_decimals = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len());
    mantissa_decimals.saturating_add_signed(-isize::from(exponent.unwrap_or(0)))
}

/// `decimal` with the decimal mark and group separators of the language `tag`, in Latin digits.
pub fn localize_decimal(decimal: &Decimal, tag: &str) -> String {
    let mut locale: Locale = tag.parse().unwrap_or(Locale::UNKNOWN);
    locale.extensions.unicode.keywords.set(unicode::key!("nu"), unicode::value!("latn"));
    DecimalFormatter::try_new(locale.into(), Default::default())
        .map_or_else(|_| decimal.to_string(), |formatter| formatter.format(decimal).to_string())
}

impl NumberFormat {
    /// Parses a `specifier` that the grammar has matched. A count that overflows saturates.
    pub fn parse(specifier: &str) -> Self {
        let notation = match specifier.chars().next_back() {
            Some('e') => Notation::Scientific,
            Some('%') => Notation::Percent,
            _ => Notation::Automatic,
        };
        let counts = specifier.trim_matches(['+', 'e', '%']);
        let (width, decimals) = counts.split_once('.').unwrap_or((counts, ""));
        let parse_count =
            |digits: &str| (!digits.is_empty()).then(|| digits.parse().unwrap_or(usize::MAX));
        Self {
            has_plus_sign: specifier.starts_with('+'),
            is_zero_padded: width.starts_with('0'),
            width: parse_count(width.trim_end_matches(',')).unwrap_or(0),
            is_grouped: width.ends_with(','),
            decimals: parse_count(decimals),
            notation,
        }
    }

    /// Applies `width` only if `is_zero_padded`: the caller pads any value with spaces.
    pub fn format(self, number: f64, locale: NumberLocale) -> FormattedNumber {
        let is_percent = self.notation == Notation::Percent;
        let mut formatted = FormattedNumber { mantissa: String::new(), exponent: None, is_percent };
        if self == Self::default() && number.abs() < 1e15 && number as i64 as f64 == number {
            return FormattedNumber { mantissa: (number as i64).to_string(), ..formatted };
        }
        let mut is_negative = number < 0.0;
        if number.is_finite() {
            let decimal;
            (decimal, formatted.exponent) = self.round_magnitude(number.abs());
            is_negative &= !decimal.is_zero();
            formatted.mantissa = match (self.is_grouped, locale.decimal_mark) {
                (true, _) => localize_decimal(&decimal, locale.tag),
                (false, ".") => decimal.to_string(),
                (false, mark) => decimal.to_string().replace('.', mark),
            };
        } else {
            formatted.mantissa = number.abs().to_string();
        }
        let sign = match (is_negative, self.has_plus_sign) {
            (true, _) => "-",
            (false, true) => "+",
            (false, false) => "",
        };
        if self.is_zero_padded && number.is_finite() {
            let zero_count = self.width.saturating_sub(sign.len() + formatted.count_characters());
            formatted.mantissa.insert_str(0, &"0".repeat(zero_count));
        }
        formatted.mantissa.insert_str(0, sign);
        formatted
    }

    /// The mantissa and the exponent of a finite, non-negative `magnitude`.
    fn round_magnitude(self, magnitude: f64) -> (Decimal, Option<i16>) {
        let shift = if self.notation == Notation::Percent { 2 } else { 0 };
        let is_scientific = self.notation == Notation::Scientific
            || self.decimals.is_none()
                && needs_exponent(magnitude * if shift == 0 { 1.0 } else { 100.0 });
        let decimals = self.decimals.unwrap_or(DEFAULT_DECIMALS) as i16;
        // Rounding the shortest representation makes 1.005 a tie, as its author expects.
        let mut decimal = to_shortest_decimal(magnitude);
        let (first, last) = (decimal.nonzero_magnitude_start(), decimal.nonzero_magnitude_end());
        let last_requested = if is_scientific { first - decimals } else { -shift - decimals };
        // Further digits are exact, as for 2^64 or `{0.1:.20}`, but 6.022e23 ends in zeros.
        let is_short_integer = last >= 0 && first - last < ROUND_TRIP_DIGITS;
        if self.decimals.is_some()
            && first - last_requested >= ROUND_TRIP_DIGITS
            && last_requested < last
            && !is_short_integer
        {
            decimal = parse_decimal(&format!("{magnitude:.1074}"));
        }
        let half_away_from_zero = SignedRoundingMode::Unsigned(UnsignedRoundingMode::HalfExpand);
        decimal.round_with_mode(last_requested, half_away_from_zero);
        decimal.multiply_pow10(shift);
        let exponent = is_scientific.then(|| decimal.nonzero_magnitude_start());
        decimal.multiply_pow10(-exponent.unwrap_or(0));
        decimal.trim_start();
        decimal.trim_end();
        if self.decimals.is_some() {
            decimal.pad_end(-decimals);
        }
        (decimal, exponent)
    }
}

fn parse_decimal(digits: &str) -> Decimal {
    digits.parse().unwrap_or_default()
}

fn to_shortest_decimal(number: f64) -> Decimal {
    parse_decimal(&number.to_string())
}

impl FormattedNumber {
    /// The length of [`Self::into_text`].
    pub fn count_characters(&self) -> usize {
        let power_length = self.exponent.map_or(0, |exponent| 3 + exponent.to_string().len());
        self.mantissa.chars().count() + power_length + usize::from(self.is_percent)
    }

    pub fn into_text(self) -> String {
        const SUPERSCRIPTS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];
        let mut text = self.mantissa;
        if let Some(exponent) = self.exponent {
            let raise =
                |digit: char| digit.to_digit(10).map_or('⁻', |n| SUPERSCRIPTS[n as usize]);
            text.push_str("·10");
            text.extend(exponent.to_string().chars().map(raise));
        }
        text.extend(self.is_percent.then_some('%'));
        text
    }

    pub fn to_latex(&self) -> String {
        // In LaTeX a bare comma is punctuation, with a space after it.
        let mantissa = self.mantissa.replace(',', "{,}").replace("inf", r"\infty ");
        let mantissa = mantissa.replace(['\u{a0}', '\u{202f}'], r"\,");
        let mantissa = mantissa.replace(['\'', '’'], r"\text{’}");
        let percent_sign = if self.is_percent { r"\%" } else { "" };
        match self.exponent {
            // The group keeps a following `^` from being a double superscript.
            Some(exponent) => format!(r"{{{mantissa}\cdot 10^{{{exponent}}}}}{percent_sign}"),
            None => mantissa + percent_sign,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn specifiers_round_pad_and_scale() {
        for (number, specifier, expected) in [
            (0.1 + 0.2, "", "0.3"),
            (100.0, "", "100"),
            (-0.0, "", "0"),
            (1e-4, "", "0.0001"),
            (9.5e-5, "", "9.5·10⁻⁵"),
            (-6.674e-11, "", "-6.674·10⁻¹¹"),
            (6.022_140_76e23, "", "6.022141·10²³"),
            (999_999_999_999_999.0, "", "999999999999999"),
            (1e15, "", "1·10¹⁵"),
            (9.999_999_9e20, "", "1·10²¹"),
            (123_456_789_012.1, "", "123456789012.1"),
            (5e-324, "", "5·10⁻³²⁴"),
            (2.5, ".0", "3"),
            (-2.5, ".0", "-3"),
            (0.5, ".0", "1"),
            (0.125, ".2", "0.13"),
            (1.005, ".2", "1.01"),
            (-0.001, ".2", "0.00"),
            (0.1, ".20", "0.10000000000000000555"),
            (6.022e23, ".0", "602200000000000000000000"),
            (18_446_744_073_709_551_616.0, ".0", "18446744073709551616"),
            (5.0, "02", "05"),
            (-5.0, "06.1", "-005.0"),
            (2.0, "+.1", "+2.0"),
            (0.256, ".1%", "25.6%"),
            (0.07, "%", "7%"),
            (0.0, ".1%", "0.0%"),
            (0.285, ".0%", "29%"),
            (1234.5, ".2e", "1.23·10³"),
            (9.995, ".2e", "1.00·10¹"),
            (0.0, ".1e", "0.0·10⁰"),
            (1500.0, "e", "1.5·10³"),
            (-1_234_567.891, ",.2", "-1,234,567.89"),
            (f64::NEG_INFINITY, "08.2", "-inf"),
        ] {
            let formatted = NumberFormat::parse(specifier).format(number, NumberLocale::DEFAULT);
            assert_eq!(formatted.into_text(), expected, "{number}:{specifier}");
        }
    }

    #[test]
    fn exact_numbers_keep_their_last_digit() {
        assert_eq!(format_exact(2.000_000_001), "2.000000001");
        assert_eq!(format_exact(-1.000_000_01e-300), "-1.00000001·10⁻³⁰⁰");
    }

    #[test]
    fn grouping_follows_the_language() {
        for (tag, number, expected) in [
            ("de", 1_234_567.5, "1.234.567,5"),
            ("fr", 1_234_567.5, "1\u{202f}234\u{202f}567,5"),
            ("hi", 12_345_678.0, "1,23,45,678"),
            ("es", 1234.0, "1234"),
        ] {
            let locale = NumberLocale { tag, decimal_mark: "," };
            assert_eq!(NumberFormat::parse(",").format(number, locale).into_text(), expected);
        }
    }
}
