//! Syntax highlighting from the lexer and the keyword table. The text need not parse.

use std::ops::Range;

use serde::Serialize;

use super::tokens::{Token, TokenKind, tokenize};
use crate::syntax::keywords::{Role, find_keyword};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum HighlightKind {
    Comment,
    Constant,
    Element,
    Function,
    Keyword,
    Property,
    Text,
}

/// The highlighted byte ranges of `source`, in ascending order.
pub fn highlight_source(source: &str) -> Vec<(Range<usize>, HighlightKind)> {
    let tokens = Vec::from_iter(tokenize(source));
    let (mut ranges, mut end) = (Vec::new(), 0);
    for (index, token) in tokens.iter().enumerate() {
        ranges.extend(find_comment(source, end..token.start));
        end = token.start + token.text.len();
        let kind = classify_token(&tokens[..index], token, &tokens[index + 1..]);
        ranges.extend(kind.map(|kind| (token.start..end, kind)));
    }
    ranges.extend(find_comment(source, end..source.len()));
    ranges
}

/// The lexer skips only white space and comments, so the rest of a `gap` between tokens is one.
fn find_comment(source: &str, gap: Range<usize>) -> Option<(Range<usize>, HighlightKind)> {
    let text = source[gap.clone()].trim_start();
    let start = gap.end - text.len();
    (!text.is_empty()).then(|| (start..start + text.trim_end().len(), HighlightKind::Comment))
}

fn classify_token(before: &[Token], token: &Token, after: &[Token]) -> Option<HighlightKind> {
    match token.kind {
        TokenKind::Number | TokenKind::Colour => Some(HighlightKind::Constant),
        TokenKind::Unterminated if token.text.starts_with('/') => Some(HighlightKind::Comment),
        TokenKind::Text | TokenKind::Unterminated => Some(HighlightKind::Text),
        TokenKind::Word => classify_word(before, token, after),
        TokenKind::Punctuation | TokenKind::LineEnd => None,
    }
}

fn classify_word(before: &[Token], word: &Token, after: &[Token]) -> Option<HighlightKind> {
    let previous = before.last().map_or("\n", |token| token.text);
    let next = after.first().map_or("\n", |token| token.text);
    let starts_entry = matches!(previous, "\n" | "{" | ";" | "," | "private" | "try");
    let follows_operand = before.last().is_some_and(|token| match token.kind {
        TokenKind::Punctuation => matches!(token.text, ")" | "]" | "}"),
        TokenKind::Word => find_keyword(token.text).is_none_or(|it| !it.is_reserved),
        kind => kind != TokenKind::LineEnd,
    });
    let is_call = next == "(" && after[0].start == word.start + word.text.len();
    let is_name =
        is_call || matches!(next, ":" | "." | "," | ")" | "]" | "->") || next.ends_with('=');
    match find_keyword(word.text).map(|keyword| (keyword.role, keyword.is_reserved)) {
        Some((Role::Constant, _)) => return Some(HighlightKind::Constant),
        Some((_, true)) => return Some(HighlightKind::Keyword),
        Some((Role::Entry(_), _)) if starts_entry && !is_name => {
            return Some(HighlightKind::Keyword);
        }
        Some((Role::Clause, _)) if follows_operand && !is_name => {
            return Some(HighlightKind::Keyword);
        }
        _ => {}
    }
    let opens_block = matches!(
        after,
        [Token { text: "{", .. }, ..]
            | [Token { kind: TokenKind::Word, .. }, Token { text: "{", .. }, ..]
    );
    match next {
        ":" if starts_entry || previous == "(" => Some(HighlightKind::Property),
        _ if is_call => Some(HighlightKind::Function),
        _ => (starts_entry && opens_block).then_some(HighlightKind::Element),
    }
}
