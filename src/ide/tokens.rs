//! An error-tolerant lexer for incomplete source text.

use crate::base::text_style::SpanStyle;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TokenKind {
    Word,
    Number,
    Colour,
    /// A text, or the piece of one before, between or after its values.
    Text,
    /// A bracket or an operator. The braces around a value in a text count as `(` and `)`.
    Punctuation,
    LineEnd,
    /// A text or comment that is still open where the source ends.
    Unterminated,
}

#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    pub kind: TokenKind,
    pub text: &'t str,
    pub start: usize,
}

pub fn is_word_part(character: char) -> bool {
    character.is_ascii_alphanumeric()
        || character == '_'
        || !character.is_ascii() && pest::unicode::XID_CONTINUE(character)
}

pub fn tokenize(source: &str) -> impl Iterator<Item = Token<'_>> {
    Lexer { source, at: 0, open_braces: Vec::new(), is_in_text: false, expects_argument: false }
}

struct Lexer<'t> {
    source: &'t str,
    at: usize,
    /// For each value in a text that is being read, how many of its own braces are open.
    open_braces: Vec<usize>,
    is_in_text: bool,
    /// Whether the next `}{` in a text separates the two arguments of a command.
    expects_argument: bool,
}

impl<'t> Lexer<'t> {
    fn take(&mut self, kind: TokenKind, length: usize) -> Token<'t> {
        let start = self.at;
        self.at += length;
        Token { kind, text: &self.source[start..self.at], start }
    }

    fn unterminated(&mut self) -> Token<'t> {
        self.is_in_text = false;
        self.take(TokenKind::Unterminated, self.source.len() - self.at)
    }

    /// The length of the command and brace at `offset` from the cursor, if its argument is not code.
    fn read_command(&mut self, offset: usize) -> Option<usize> {
        let rest = &self.source[self.at + offset..];
        let length = 1 + rest[1..].find(|character: char| !character.is_ascii_alphabetic())?;
        let has_two_arguments = matches!(&rest[..length], r"\textcolor" | r"\part" | r"\spoken");
        self.expects_argument |= has_two_arguments;
        let is_command = has_two_arguments || SpanStyle::from_command(&rest[..length]).is_some();
        (is_command && rest[length..].starts_with('{')).then_some(length + 1)
    }

    /// Reads a text from `skip` bytes on, up to its end or its next value.
    fn text(&mut self, skip: usize) -> Token<'t> {
        let (rest, mut length) = (&self.source.as_bytes()[self.at..], skip);
        let mut is_in_maths = false;
        loop {
            length += match rest[length..] {
                [] => return self.unterminated(),
                [b'\n', ..] => break,
                [b'\\', b'u', b'{', ..] => 3,
                [b'\\', ..] if !is_in_maths && let Some(opener) = self.read_command(length) => {
                    opener
                }
                [b'}', b'{', ..] if !is_in_maths && std::mem::take(&mut self.expects_argument) => 2,
                [b'\\', b'"' | b'\\' | b'`', ..] | [b'{', b'{', ..] => 2,
                [b'`', ..] => {
                    is_in_maths = !is_in_maths;
                    1
                }
                [b'"' | b'{', ..] if !is_in_maths => break,
                _ => 1,
            };
        }
        if length == 0 && rest[0] == b'{' {
            self.is_in_text = false;
            self.open_braces.push(0);
            return Token { text: "(", ..self.take(TokenKind::Punctuation, 1) };
        }
        self.is_in_text = rest[length] == b'{';
        self.take(TokenKind::Text, length + usize::from(rest[length] == b'"'))
    }

    fn brace(&mut self) -> Token<'t> {
        let token = self.take(TokenKind::Punctuation, 1);
        match (token.text, self.open_braces.last_mut()) {
            ("{", Some(open)) => *open += 1,
            (_, Some(0)) => {
                self.open_braces.pop();
                self.is_in_text = true;
                return Token { text: ")", ..token };
            }
            (_, Some(open)) => *open -= 1,
            (_, None) => {}
        }
        token
    }
}

impl<'t> Iterator for Lexer<'t> {
    type Item = Token<'t>;

    fn next(&mut self) -> Option<Token<'t>> {
        if self.is_in_text {
            return Some(self.text(0));
        }
        loop {
            let rest = &self.source[self.at..];
            let word_end = |from: usize| {
                rest[from..].find(|c| !is_word_part(c)).map_or(rest.len(), |end| from + end)
            };
            let end_after =
                |closer: &str| rest[closer.len()..].find(closer).map(|at| at + 2 * closer.len());
            let (kind, length) = match rest.as_bytes() {
                [] => return None,
                [b' ' | b'\t' | b'\r', ..] => (None, Some(1)),
                [b'\n', ..] => {
                    self.open_braces.clear();
                    (Some(TokenKind::LineEnd), Some(1))
                }
                [b'/', b'/', ..] => (None, rest.find('\n')),
                [b'/', b'*', ..] => (None, end_after("*/")),
                [b'`', ..] => (Some(TokenKind::Text), end_after("`")),
                [b'"', ..] => return Some(self.text(1)),
                [b'{' | b'}', ..] => return Some(self.brace()),
                [b'#', ..] => (Some(TokenKind::Colour), Some(word_end(1))),
                [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => {
                    let end = word_end(1);
                    (Some(TokenKind::Number), Some(end + usize::from(rest[end..].starts_with('%'))))
                }
                [b'=' | b'!' | b'<' | b'>' | b'+' | b'-' | b'*' | b'/', b'=', ..]
                | [b'=' | b'-', b'>', ..]
                | [b'.', b'.', ..] => (Some(TokenKind::Punctuation), Some(2)),
                _ => match word_end(0) {
                    0 => (Some(TokenKind::Punctuation), Some(rest.ceil_char_boundary(1))),
                    end => (Some(TokenKind::Word), Some(end)),
                },
            };
            match (kind, length) {
                (_, None) => return Some(self.unterminated()),
                (Some(kind), Some(length)) => return Some(self.take(kind, length)),
                (None, Some(length)) => self.at += length,
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn token_texts(source: &str) -> Vec<&str> {
        tokenize(source).map(|token| token.text).collect()
    }

    #[test]
    fn values_in_a_text_are_code_and_maths_is_not() {
        assert_eq!(
            token_texts(r#""a {x.y} `{b}`" z"#),
            ["\"a ", "(", "x", ".", "y", ")", " `{b}`\"", "z"]
        );
        assert_eq!(token_texts("0..n /* { */ #f80 // }\n"), ["0", "..", "n", "#f80", "\n"]);
    }

    #[test]
    fn the_arguments_of_a_style_command_are_text() {
        assert_eq!(
            token_texts(r#""\textbf{a {x}} \textcolor{\val{c}}{b}" z"#),
            [r#""\textbf{a "#, "(", "x", ")", r"} \textcolor{\val", "(", "c", ")", r#"}{b}""#, "z"]
        );
    }

    #[test]
    fn what_is_still_open_is_unfinished() {
        for source in ["\"ab", "\"{x}", "`a\nb", "/* a", "// a"] {
            assert_eq!(tokenize(source).last().unwrap().kind, TokenKind::Unterminated, "{source}");
        }
    }
}
