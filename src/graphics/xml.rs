//! Escapes text for XML content and for attributes in double quotes.

use std::fmt::{self, Display, Formatter, Write};

pub struct Escaped<'a>(pub &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '<' | '>' | '&' | '"' | '\n' | '\t' => write!(f, "&#{};", u32::from(character)),
            // XML has no way to hold these.
            '\0'..' ' | '\u{fffe}' | '\u{ffff}' => Ok(()),
            _ => f.write_char(character),
        })
    }
}
