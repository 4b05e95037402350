//! Entry points for parsing a file or a single expression.

use super::builder::Builder;
use super::grammar::{Nodes, Rule, with_stack};
use super::tree::{Expr, Item};
use super::{chunked_parser, decode, unclosed};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::source::FileId;

/// The maximum number of recoveries from an unclosed entry. Each reparses the rest of the file.
const MAX_RECOVERIES: usize = 8;

/// A file's syntax tree, in which an invalid entry is `Broken` or omitted.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Parsed {
    pub items: Vec<Item>,
    pub diagnostics: Vec<Diagnostic>,
}

pub fn parse(file: FileId, text: &str) -> Parsed {
    parse_with_nodes(file, text).0
}

/// Also returns the parse tree, which covers the whole file if there are no errors.
pub(super) fn parse_with_nodes(file: FileId, text: &str) -> (Parsed, Option<Nodes<'_>>) {
    let failure = |error| (Parsed { items: Vec::new(), diagnostics: vec![error] }, None);
    if let Some(size_error) = decode::check_size_limit(file, text.len()) {
        return failure(size_error);
    }
    let mut builder = Builder::new(file, text);
    let mut items = Vec::new();
    let all = with_stack(|| {
        let all = builder.parse_entries(0..text.len())?;
        let (mut remaining, mut recoveries_left) = (all.clone(), MAX_RECOVERIES);
        while builder.can_continue()
            && let Some(mut entry) = next_entry(&mut builder, &mut remaining, &mut recoveries_left)
        {
            (builder.entry, builder.unclosed_reported) = (entry.peek().cloned(), false);
            builder.items_into(&mut entry, &mut items);
        }
        Some(all)
    });
    match builder.memory_error.take() {
        Some(error) => failure(error),
        None => (Parsed { items, diagnostics: builder.into_diagnostics() }, all),
    }
}

/// An entry without its `}` would extend to the end of the file, so it is truncated before the
/// next line that starts a declaration.
fn next_entry<'t>(
    builder: &mut Builder<'t>,
    remaining: &mut Nodes<'t>,
    recoveries_left: &mut usize,
) -> Option<Nodes<'t>> {
    let (text, node) = (builder.text, remaining.peek()?.clone());
    if node.end() == text.len()
        && *recoveries_left > 0
        && unclosed::lacks_brace(node.clone())
        && let Some(end) = unclosed::next_declaration(text, node.start)
    {
        *recoveries_left -= 1;
        let mut before = builder.parse_entries(node.start..end)?;
        let entry = before.next_entry();
        *remaining = builder.parse_entries(before.consumed_end..text.len())?;
        return entry;
    }
    remaining.next_entry()
}

pub fn parse_expression(file: FileId, text: &str) -> Result<Expr> {
    if let Some(size_error) = decode::check_size_limit(file, text.len()) {
        return Err(size_error);
    }
    let mut builder = Builder::new(file, text);
    with_stack(|| {
        let matches = chunked_parser::parse_rule(Rule::lone_expression, text, 0..text.len());
        let nodes = Nodes::new(text, matches.map_err(|_| builder.nesting_error(0))?);
        builder.read_all(nodes, Builder::build_expression)
    })
}
