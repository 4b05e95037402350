//! Lays out tokens as indented lines.

use unicode_width::UnicodeWidthStr;

use super::tokens::{Token, TokenKind};
use crate::base::limits::SOURCE_BYTES;

pub const INDENT: usize = 2;
/// Longer lines are excluded from the alignment of trailing comments.
const MAX_COMMENT_COLUMN: usize = 80;

/// The indentation state of the file, or of one pair of brackets.
#[derive(Clone, Copy, Default)]
struct IndentLevel {
    /// The indents of the closing bracket, and of the entries.
    outer: usize,
    inner: usize,
    /// The indents of the current entry's first line, and of its later lines.
    entry: usize,
    continued: usize,
}

#[derive(Default)]
struct Line<'t> {
    indent: usize,
    code: String,
    /// A `//` comment after code.
    trailing_comment: Option<&'t str>,
}

impl Line<'_> {
    fn width_before_comment(&self) -> Option<usize> {
        let width = self.trailing_comment.map(|_| self.indent + self.code.width());
        width.filter(|&width| width <= MAX_COMMENT_COLUMN && !self.code.contains('\n'))
    }
}

/// Streams lines, buffering only those whose trailing comments must be aligned.
struct LineWriter<'t> {
    text: String,
    line_end: &'t str,
    pending: Vec<Line<'t>>,
}

impl<'t> LineWriter<'t> {
    fn push(&mut self, line: Line<'t>) {
        if line.width_before_comment().is_some() {
            return self.pending.push(line);
        }
        self.flush();
        self.write_line(&line, 0);
    }

    fn flush(&mut self) {
        let lines = std::mem::take(&mut self.pending);
        let column = lines.iter().filter_map(Line::width_before_comment).max().unwrap_or(0);
        lines.iter().for_each(|line| self.write_line(line, column));
    }

    fn write_line(&mut self, line: &Line, column: usize) {
        if self.text.len() > SOURCE_BYTES {
            return;
        }
        self.text.extend(std::iter::repeat_n(' ', line.indent));
        self.text.push_str(&line.code);
        if let Some(trailing_comment) = line.trailing_comment {
            let padding = line.width_before_comment().map_or(0, |width| column - width);
            self.text.extend([&" ".repeat(padding + 1), trailing_comment]);
        }
        self.text.push_str(self.line_end);
    }
}

/// The formatted text, or `None` if it exceeds `SOURCE_BYTES`.
pub fn lay_out(tokens: &[Token], line_end: &str) -> Option<String> {
    let mut writer = LineWriter { text: String::new(), line_end, pending: Vec::new() };
    let mut line = Line::default();
    let (mut level_stack, mut level) = (Vec::new(), IndentLevel::default());
    // The index of the next non-comment token, whose indentation comments adopt.
    let mut code = 0;
    for (index, token) in tokens.iter().enumerate() {
        while code < index || tokens.get(code).is_some_and(|token| token.kind == TokenKind::Comment)
        {
            code += 1;
        }
        let previous = tokens[..index].last();
        if let Some(previous) = previous.filter(|_| token.line_breaks > 0) {
            writer.push(std::mem::take(&mut line));
            let at_edge = token.kind == TokenKind::Close
                || matches!(
                    previous.kind,
                    TokenKind::Body | TokenKind::Fields | TokenKind::Bracket
                );
            if token.line_breaks > 1 && !at_edge {
                writer.push(Line::default());
            }
            line.indent = match tokens.get(code) {
                _ if token.kind == TokenKind::Close => level.outer,
                None => level.inner,
                Some(next) if next.hanging_indent.is_some() || next.kind == TokenKind::Close => {
                    level.inner
                }
                Some(next) if next.kind == TokenKind::Body => level.entry,
                Some(_) => level.continued,
            };
        } else if let Some(previous) = previous {
            if token.text.starts_with("//") {
                line.trailing_comment = Some(token.text);
                continue;
            }
            if !previous.tight_right && !token.tight_left {
                line.code.extend(std::iter::repeat_n(' ', usize::from(token.padding) + 1));
            }
        }
        line.code.push_str(token.text);

        if let Some(hang) = token.hanging_indent {
            (level.entry, level.continued) = (line.indent, line.indent + usize::from(hang));
        }
        match token.kind {
            TokenKind::Body | TokenKind::Fields | TokenKind::Bracket => {
                let outer = if token.kind == TokenKind::Body { level.entry } else { line.indent };
                if token.kind == TokenKind::Body {
                    // Only `else` can follow.
                    level.continued = outer;
                }
                let inner = outer + INDENT;
                level_stack.push(level);
                level = IndentLevel { outer, inner, entry: inner, continued: inner };
            }
            TokenKind::Close => level = level_stack.pop().unwrap_or_default(),
            TokenKind::Plain | TokenKind::Comment => {}
        }
    }
    if !tokens.is_empty() {
        writer.push(line);
    }
    writer.flush();
    (writer.text.len() <= SOURCE_BYTES).then_some(writer.text)
}
