//! The parser generated from `grammar/scene.pest`, and a cursor over its parse tree.

use std::ops::Range;
use std::rc::Rc;

use super::chunked_parser::Match;

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/scene.pest"]
pub struct Grammar;

/// A node of the parse tree, with its byte offset in the file.
#[derive(Clone)]
pub struct Node<'t> {
    pub rule: Rule,
    pub start: usize,
    pub text: &'t str,
    /// Whether unexpected tokens follow this entry on its line, so that it may be incomplete.
    pub interrupted: bool,
    index: usize,
    all: Rc<ParseTree<'t>>,
}

/// A source text and its matches.
struct ParseTree<'t> {
    text: &'t str,
    matches: Vec<Match>,
}

impl<'t> Node<'t> {
    fn at(all: Rc<ParseTree<'t>>, index: usize) -> Self {
        let Match { rule, start, end, .. } = all.matches[index];
        let (start, text) = (start as usize, &all.text[start as usize..end as usize]);
        Self { rule, start, text, interrupted: false, index, all }
    }

    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }

    pub fn bytes(&self) -> Range<usize> {
        self.start..self.end()
    }

    pub fn children(self) -> Nodes<'t> {
        Nodes::children_of(self.all, self.index)
    }
}

/// The children of one node.
#[derive(Clone)]
pub struct Nodes<'t> {
    /// The index after the last child's subtree.
    end_index: usize,
    lookahead: Option<Node<'t>>,
    pub parent: Rule,
    pub parent_start: usize,
    /// The end offset of the last consumed node.
    pub consumed_end: usize,
}

impl<'t> Nodes<'t> {
    /// The children of the root.
    pub fn new(text: &'t str, matches: Vec<Match>) -> Self {
        Self::children_of(Rc::new(ParseTree { text, matches }), 0)
    }

    fn children_of(all: Rc<ParseTree<'t>>, index: usize) -> Self {
        let Match { rule, start, subtree_end: end_index, .. } = all.matches[index];
        let (start, end_index) = (start as usize, end_index as usize);
        let lookahead = (index + 1 < end_index).then(|| Node::at(all, index + 1));
        Self { end_index, lookahead, parent: rule, parent_start: start, consumed_end: start }
    }

    /// Consumes the next entry, with any unexpected tokens that follow it on its line.
    pub fn next_entry(&mut self) -> Option<Self> {
        let mut entry = self.clone();
        entry.parent_start = self.consumed_end;
        self.next()?;
        self.eat(Rule::rest);
        entry.end_index = self.peek().map_or(self.end_index, |next| next.index);
        Some(entry)
    }

    pub fn peek(&self) -> Option<&Node<'t>> {
        self.lookahead.as_ref()
    }

    pub fn at(&self, rule: Rule) -> bool {
        self.peek().is_some_and(|node| node.rule == rule)
    }

    /// The next node, if `rule` matched it.
    pub fn eat(&mut self, rule: Rule) -> Option<Node<'t>> {
        if self.at(rule) { self.next() } else { None }
    }
}

impl<'t> Iterator for Nodes<'t> {
    type Item = Node<'t>;

    fn next(&mut self) -> Option<Node<'t>> {
        let node = self.lookahead.take()?;
        let next = node.all.matches[node.index].subtree_end as usize;
        self.lookahead = (next < self.end_index).then(|| Node::at(node.all.clone(), next));
        self.consumed_end = node.end();
        Some(node)
    }
}

/// Runs `parse` with enough stack for pest at the nesting limit, as pest cannot grow the stack.
pub fn with_stack<T>(parse: impl FnOnce() -> T) -> T {
    const STACK_BYTES: usize = if cfg!(debug_assertions) { 16 << 20 } else { 2 << 20 };
    stacker::maybe_grow(STACK_BYTES, STACK_BYTES, parse)
}
