//! Converts the parse tree of a valid file to tokens with spacing attributes.

use unicode_width::UnicodeWidthStr;

use super::layout::INDENT;
use crate::base::memory;
use crate::syntax::grammar::{Node, Nodes, Rule, with_stack};
use crate::syntax::keywords::operand_of;

/// A wider cell does not widen its column.
const MAX_CELL_WIDTH: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub enum TokenKind {
    Plain,
    Comment,
    /// The `{` of an entry's body, which is indented from the entry's first line.
    Body,
    /// The `{` of a record, a `match` or a translated text.
    Fields,
    /// `(` or `[`.
    Bracket,
    Close,
}

pub struct Token<'t> {
    pub text: &'t str,
    pub kind: TokenKind,
    /// The number of line breaks before it, saturating.
    pub line_breaks: u8,
    pub tight_left: bool,
    pub tight_right: bool,
    /// For the first token of an entry: the extra indentation of its continuation lines.
    pub hanging_indent: Option<u8>,
    /// Extra spaces before it, which line up a table's columns.
    pub padding: u8,
}

pub fn tokenize<'t>(text: &'t str, entries: Nodes<'t>) -> Vec<Token<'t>> {
    let mut tokenizer = Tokenizer { text, at: 0, line_breaks: 0, tokens: Vec::new() };
    with_stack(|| {
        for entry in entries {
            let is_first = tokenizer.tokens.is_empty();
            tokenizer.read_entry(entry, is_first);
        }
    });
    tokenizer.read_separators(text.len(), true);
    tokenizer.tokens
}

struct Tokenizer<'t> {
    text: &'t str,
    at: usize,
    /// Line ends since the last token.
    line_breaks: u8,
    tokens: Vec<Token<'t>>,
}

impl<'t> Tokenizer<'t> {
    fn push(&mut self, length: usize, kind: TokenKind) -> &mut Token<'t> {
        let text = &self.text[self.at..self.at + length];
        self.at += length;
        memory::push(
            &mut self.tokens,
            Token {
                text: text.trim_end(),
                kind,
                line_breaks: std::mem::take(&mut self.line_breaks),
                tight_left: matches!(text, ")" | "]" | "," | ";" | ":" | "." | ".." | "..=" | "^"),
                tight_right: matches!(text, "(" | "[" | "." | ".." | "..=" | "^"),
                hanging_indent: None,
                padding: 0,
            },
        );
        self.tokens.last_mut().expect("it was pushed above")
    }

    /// Reads the keywords, punctuation and comments that have no node in the parse tree.
    fn read_gap(&mut self, end: usize) {
        while let Some(first) = self.text[self.at..end].bytes().next() {
            let rest = &self.text[self.at..end];
            let until = |found: Option<usize>| found.unwrap_or(rest.len());
            let (length, kind) = match first {
                b' ' | b'\t' | b'\r' | b'\n' => {
                    self.line_breaks = self.line_breaks.saturating_add(u8::from(first == b'\n'));
                    self.at += 1;
                    continue;
                }
                b'/' if rest.starts_with("//") => (until(rest.find('\n')), TokenKind::Comment),
                b'/' => (until(rest[2..].find("*/").map(|at| at + 4)), TokenKind::Comment),
                b'(' | b'[' => (1, TokenKind::Bracket),
                b')' | b']' => {
                    // A trailing comma is kept only at the end of a line.
                    let on_one_line = self.line_breaks == 0;
                    let comma = self.tokens.pop_if(|last| last.text == "," && on_one_line);
                    self.line_breaks = comma.map_or(self.line_breaks, |comma| comma.line_breaks);
                    (1, TokenKind::Close)
                }
                b'-' => ("->".len(), TokenKind::Plain),
                b'a'..=b'z' => {
                    (until(rest.find(|c: char| !c.is_ascii_lowercase())), TokenKind::Plain)
                }
                _ => (1, TokenKind::Plain),
            };
            self.push(length, kind);
        }
    }

    /// Keeps `,` and `;` only between entries on one line. Returns whether a line ends here.
    fn read_separators(&mut self, end: usize, at_edge: bool) -> bool {
        let from = self.tokens.len();
        self.read_gap(end);
        let line_ends =
            self.line_breaks > 0 || self.tokens[from..].iter().any(|token| token.line_breaks > 0);
        if line_ends || at_edge {
            let mut carried = 0;
            for mut token in self.tokens.split_off(from) {
                token.line_breaks = token.line_breaks.max(std::mem::take(&mut carried));
                match token.kind {
                    TokenKind::Comment => self.tokens.push(token),
                    _ => carried = token.line_breaks,
                }
            }
            self.line_breaks = self.line_breaks.max(carried);
        }
        line_ends
    }

    /// Returns the index of the entry's first token, and whether a line ends before it.
    fn read_entry(&mut self, node: Node<'t>, is_first: bool) -> (usize, bool) {
        let on_new_line = self.read_separators(node.start, is_first);
        let first = self.tokens.len();
        // A keyword has no node, unlike a name with the same spelling.
        let has_keyword = node.clone().children().next().is_some_and(|it| it.start > node.start);
        self.read_node(node);
        let token = &mut self.tokens[first];
        // The items of a list are aligned with the first one.
        let is_list = has_keyword && operand_of(token.text).is_list();
        token.hanging_indent = Some(if is_list { token.text.len() + 1 } else { INDENT } as u8);
        (first, on_new_line)
    }

    fn read_node(&mut self, node: Node<'t>) {
        self.read_gap(node.start);
        let (first, rule, end) = (self.tokens.len(), node.rule, node.end());
        match rule {
            Rule::infix if node.text.starts_with("not") => self.read_gap(end),
            Rule::length_bound => self.push(node.text.len(), TokenKind::Plain).tight_left = false,
            Rule::history => {
                self.read_gap(node.start + "history".len());
                node.children().for_each(|child| self.read_node(child));
                self.read_gap(end);
                let bracket = self.tokens[first..].iter_mut().find(|token| token.text == "(");
                bracket.into_iter().for_each(|bracket| bracket.tight_left = true);
            }
            Rule::name
            | Rule::empty_move
            | Rule::number
            | Rule::colour
            | Rule::text
            | Rule::raw_text
            | Rule::tag
            | Rule::digits
            | Rule::key_name
            | Rule::infix
            | Rule::assign
            | Rule::rejection
            | Rule::negate => {
                self.push(node.text.len(), TokenKind::Plain).tight_right |= rule == Rule::negate;
            }
            Rule::record | Rule::translated | Rule::arms => {
                self.read_block(node, TokenKind::Fields)
            }
            Rule::items
            | Rule::statements
            | Rule::properties
            | Rule::motion_entries
            | Rule::machine_entries
            | Rule::event_entries
            | Rule::state_children
            | Rule::table_rows => self.read_block(node, TokenKind::Body),
            _ => {
                for child in node.children() {
                    let from = self.tokens.len();
                    self.read_gap(child.start);
                    if matches!(rule, Rule::picture_if | Rule::if_statement) {
                        self.join_else(from);
                    }
                    self.read_node(child);
                }
                self.read_gap(end);
            }
        }
        self.tokens[first].tight_left |= matches!(
            rule,
            Rule::arguments | Rule::index | Rule::parameters | Rule::event_parameters
        );
    }

    /// Puts `else` after a `}` that has its own line, and `if` after `else`.
    fn join_else(&mut self, from: usize) {
        for index in from.max(1)..self.tokens.len() {
            let (previous, token) = (&self.tokens[index - 1], &self.tokens[index]);
            match (previous.text, token.text) {
                ("}", "else") if previous.line_breaks == 0 => {}
                ("}", "else") | ("else", "if") => self.tokens[index].line_breaks = 0,
                _ => {}
            }
        }
    }

    /// A multi-line block has a line break after its `{` and before its `}`.
    fn read_block(&mut self, node: Node<'t>, kind: TokenKind) {
        let (open, rule, end) = (self.tokens.len(), node.rule, node.end());
        let follows_code = self.tokens.last().is_some_and(|token| token.kind != TokenKind::Comment);
        if (kind == TokenKind::Body || rule == Rule::arms) && follows_code {
            self.line_breaks = 0;
        }
        self.push(1, kind);
        let mut entries = Vec::new();
        for child in node.children() {
            let (first, on_new_line) = self.read_entry(child, entries.is_empty());
            entries.push((first..self.tokens.len(), on_new_line));
        }
        let is_multiline =
            self.read_separators(end - 1, true) || entries.iter().any(|(_, new)| *new);
        if let Some((first, false)) = entries.first().filter(|_| is_multiline) {
            self.tokens[first.start].line_breaks = 1;
        }
        if rule == Rule::table_rows && is_multiline && entries.iter().skip(1).all(|(_, new)| *new) {
            self.align_columns(entries.into_iter().map(|(row, _)| row).collect());
        }
        let is_empty = self.tokens.len() == open + 1;
        self.line_breaks = u8::from(is_multiline);
        self.push(1, TokenKind::Close).tight_left = is_empty;
    }

    fn align_columns(&mut self, rows: Vec<std::ops::Range<usize>>) {
        let is_cell = |token: &&mut Token| token.kind != TokenKind::Comment && token.text != ":";
        let mut widths: Vec<usize> = Vec::new();
        for row in &rows {
            for (column, cell) in self.tokens[row.clone()].iter_mut().filter(is_cell).enumerate() {
                widths.resize(widths.len().max(column + 1), 0);
                widths[column] = widths[column].max(cell.text.width().min(MAX_CELL_WIDTH));
            }
        }
        for row in rows {
            let mut pending_padding = 0;
            for (cell, width) in self.tokens[row].iter_mut().filter(is_cell).zip(&widths) {
                cell.padding = std::mem::replace(
                    &mut pending_padding,
                    width.saturating_sub(cell.text.width()) as u8,
                );
            }
        }
    }
}
