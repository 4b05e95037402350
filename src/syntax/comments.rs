//! Finds and removes the comments of a source file.

use std::ops::Range;

use super::grammar::{Nodes, Rule};

/// `text`, which must parse, without its comments. Every token keeps its line and column.
pub fn strip_comments(text: &str) -> String {
    let nodes = super::parse::parse_with_nodes(Default::default(), text).1;
    let (mut stripped, mut copied_until) = (String::with_capacity(text.len()), 0);
    for Range { start, end } in find_comments(text, nodes) {
        stripped += &text[copied_until..start];
        copied_until = end;
        let (comment, rest) =
            (&text[start..end], text[end..].trim_start_matches([' ', '\t', '\r']));
        let blank = comment.chars().map(|character| if character == '\n' { '\n' } else { ' ' });
        if rest.is_empty() || rest.starts_with('\n') {
            stripped.extend(blank.filter(|&character| character == '\n'));
        } else if comment.contains('\n') {
            // A line break outside a comment would end the entry that continues after it.
            let blank = String::from_iter(blank);
            stripped.extend(["/*", &blank[2..blank.len() - 2], "*/"]);
        } else {
            stripped.extend(blank);
        }
    }
    stripped + &text[copied_until..]
}

/// The grammar has no node for a comment, so this scans the text outside the literals.
pub(super) fn find_comments(text: &str, nodes: Option<Nodes>) -> Vec<Range<usize>> {
    let mut pending = Vec::from_iter(nodes);
    let mut literals = Vec::new();
    while let Some(siblings) = pending.last_mut() {
        match siblings.next() {
            Some(node) if matches!(node.rule, Rule::characters | Rule::latex | Rule::raw_text) => {
                literals.push(node.bytes())
            }
            Some(node) => pending.push(node.children()),
            None => drop(pending.pop()),
        }
    }
    let (mut comments, mut offset) = (Vec::new(), 0);
    for literal in literals.into_iter().chain(std::iter::once(text.len()..text.len())) {
        while let Some(index) = text[offset..literal.start].find('/') {
            let (start, rest) = (offset + index, &text[offset + index..literal.start]);
            let length = match rest.as_bytes().get(1) {
                Some(b'/') => Some(rest.find('\n').unwrap_or(rest.len())),
                Some(b'*') => rest[2..].find("*/").map(|index| index + 4),
                _ => None,
            };
            comments.extend(length.map(|length| start..start + length));
            offset = start + length.unwrap_or(1);
        }
        offset = literal.end;
    }
    comments
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_are_removed_and_tokens_keep_their_positions() {
        for (text, expected) in [
            ("// a \"\nlet a = 6 / 2 // b `", "\nlet a = 6 / 2 "),
            ("/* a\n // b */\r\nlet a = /*é*/ 1", "\n\r\nlet a =       1"),
            ("let a = 1 /* a\nb */ + 2", "let a = 1 /*  \n  */ + 2"),
            ("let a = \"// {1 /*a*/} `/*b*/`\" //c", "let a = \"// {1      } `/*b*/`\" "),
            ("let a = `\n// b\n` /*/ c */", "let a = `\n// b\n` "),
        ] {
            assert_eq!(strip_comments(text), expected);
            assert!(crate::syntax::parse(Default::default(), expected).diagnostics.is_empty());
        }
    }
}
