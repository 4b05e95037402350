//! Splits LaTeX source into tokens and arguments.

pub fn is_diacritic(character: char) -> bool {
    ('\u{300}'..='\u{36f}').contains(&character)
}

pub fn next_token<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let mut characters = rest.chars();
    let length = match characters.next()? {
        '\\' => {
            match characters.clone().take_while(|&c| c.is_ascii_alphabetic() || c == '@').count() {
                0 => 1 + characters.next().map_or(0, char::len_utf8),
                letters => measure_verbatim(rest).filter(|_| letters == 4).unwrap_or(1 + letters),
            }
        }
        '#' if rest[1..].starts_with(|c: char| c.is_ascii_digit()) => 2,
        other if other.is_alphabetic() => {
            rest.len() - characters.as_str().trim_start_matches(is_diacritic).len()
        }
        other => other.len_utf8(),
    };
    let token;
    (token, *rest) = rest.split_at(length);
    Some(token)
}

/// The length of the `\verb|…|` at the start of `text`.
fn measure_verbatim(text: &str) -> Option<usize> {
    let quoted = text.strip_prefix(r"\verb*").or_else(|| text.strip_prefix(r"\verb"))?;
    let mut characters = quoted.chars();
    let delimiter = characters.next()?;
    Some(text.len() - characters.as_str().split_once(delimiter)?.1.len())
}

/// Consumes the contents of the next pair of braces, or else the next token.
pub fn next_argument<'a>(rest: &mut &'a str) -> Option<&'a str> {
    *rest = rest.trim_start();
    let (start, first) = (*rest, next_token(rest)?);
    if first != "{" {
        return Some(first).filter(|&first| first != "}");
    }
    let mut depth = 1;
    while depth > 0 {
        let token = next_token(rest)?;
        depth += i32::from(token == "{") - i32::from(token == "}");
    }
    Some(&start[1..start.len() - rest.len() - 1])
}
