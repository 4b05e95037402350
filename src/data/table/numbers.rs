//! Numbers as spreadsheets display them.

#[derive(Clone, Copy, PartialEq)]
pub enum DecimalMark {
    Point,
    Comma,
}

const CURRENCY_SIGNS: [char; 5] = ['$', '€', '£', '¥', '₹'];
const GROUP_SPACES: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// Accepts grouped digits, an exponent, a currency sign, a percentage, and a minus sign as `−`,
/// at the end or as brackets.
pub fn parse_number(text: &str, mark: DecimalMark) -> Option<f64> {
    if !text.contains(char::is_numeric) {
        return None;
    }
    let is_plain = mark == DecimalMark::Point || !text.contains('.');
    let number = text.parse().ok().filter(|_| is_plain).or_else(|| parse_formatted(text, mark));
    number.filter(|number: &f64| number.is_finite())
}

fn parse_formatted(text: &str, mark: DecimalMark) -> Option<f64> {
    let text = String::from_iter(text.chars().map(|character| match character {
        '−' | '–' => '-',
        // Full-width forms. NFKC would also turn `10²` into `102`.
        '！'..='～' => char::from_u32(character as u32 - 0xfee0).unwrap_or(character),
        _ => character,
    }));
    let strip_currency = |text| -> &str { str::trim_matches(text, CURRENCY_SIGNS).trim() };
    let text = strip_currency(&text);
    let negated = (text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')))
        .or_else(|| text.strip_prefix('-'))
        .or_else(|| text.strip_suffix('-'));
    let magnitude = strip_currency(negated.or_else(|| text.strip_prefix('+')).unwrap_or(text));
    let percentage = magnitude.strip_suffix('%').map(str::trim_end);
    let magnitude = percentage.unwrap_or(magnitude);
    let (mantissa, exponent) = magnitude.split_once(['e', 'E']).unwrap_or((magnitude, "0"));
    let exponent = exponent.parse::<i16>().ok()? as i32 - if percentage.is_some() { 2 } else { 0 };
    let (decimal, separator) = if mark == DecimalMark::Point { ('.', ',') } else { (',', '.') };
    let (integer, fraction) = mantissa.split_once(decimal).unwrap_or((mantissa, ""));
    let groups = Vec::from_iter(integer.split(|c| c == separator || GROUP_SPACES.contains(&c)));
    let is_grouped = match &groups[..] {
        // In India, all groups but the last have two digits.
        [first, inner @ .., last] => {
            (1..=3).contains(&first.len())
                && !first.starts_with('0')
                && last.len() == 3
                && inner
                    .iter()
                    .all(|group| group.len() == 3 || group.len() == 2 && integer.contains(','))
        }
        _ => true,
    };
    let (sign, integer) = (if negated.is_some() { "-" } else { "" }, groups.concat());
    let has_only_digits = integer.bytes().chain(fraction.bytes()).all(|byte| byte.is_ascii_digit());
    format!("{sign}{integer}.{fraction}e{exponent}")
        .parse()
        .ok()
        .filter(|_| is_grouped && has_only_digits)
}
