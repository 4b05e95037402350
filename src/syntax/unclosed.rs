//! Infers from indentation which `{` is unclosed.
//!
//! The grammar pairs each `}` with the nearest `{`, so it always reports the outermost one.

use super::grammar::{Node, Rule};
use super::keywords::{Scope, words_in};

/// Whether the entry ends inside a block.
pub fn lacks_brace(entry: Node<'_>) -> bool {
    let last_nodes = std::iter::successors(Some(entry), |node| node.clone().children().last());
    last_nodes.last().is_some_and(|node| node.rule == Rule::unclosed_block)
}

/// The start of the first line after `from` that is not indented and starts a declaration.
pub fn next_declaration(text: &str, from: usize) -> Option<usize> {
    let declarations = Vec::from_iter(words_in(Scope::DECLARATIONS));
    let line_starts = text[from..].match_indices('\n').map(|(at, _)| from + at + 1);
    line_starts.into_iter().find(|&start| {
        declarations.iter().any(|word| {
            text[start..].strip_prefix(word).is_some_and(|after| after.starts_with(' '))
        })
    })
}

/// The offset of the first block, in post-order, whose `}` is indented less than the line of its
/// `{`. That `}` probably belongs to an enclosing block.
pub fn find_misindented_block(text: &str, node: Node<'_>) -> Option<usize> {
    if !node.text.contains('\n') {
        return None;
    }
    let (start, source_text) = (node.start, node.text);
    node.children().find_map(|child| find_misindented_block(text, child)).or_else(|| {
        let (_, last_line) = source_text.strip_prefix('{')?.strip_suffix('}')?.rsplit_once('\n')?;
        let first_line = text[..start].rsplit('\n').next()?;
        let indent = first_line.len() - first_line.trim_start().len();
        (last_line.trim().is_empty() && last_line.len() < indent).then_some(start)
    })
}
