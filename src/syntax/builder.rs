//! Shared state and combinators for building the syntax tree from the parse tree: spans, names,
//! the nesting limit and error recovery.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::chunked_parser::{self, ParseLimitError};
use super::grammar::{Node, Nodes, Rule};
use super::tree::Name;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::limits::{EXPRESSION_NODES, NESTING};
use crate::base::memory::{self, MemoryGuard};
use crate::base::source::{FileId, Span};
use crate::base::symbol::Symbol;

/// The maximum number of syntax errors reported per file.
const MAX_ERRORS: usize = 100;

pub struct Builder<'t> {
    pub file: FileId,
    pub text: &'t str,
    /// The top-level entry that is being built.
    pub entry: Option<Node<'t>>,
    /// Whether a reported error already accounts for the enclosing unclosed blocks.
    pub unclosed_reported: bool,
    /// The depth of the node being built.
    pub depth: usize,
    /// The height reached by the current expression. Each operator deepens its left operand.
    pub max_depth: usize,
    diagnostics: Vec<Diagnostic>,
    memory: MemoryGuard,
    /// Set when the memory limit is exceeded, which stops the build.
    pub memory_error: Option<Diagnostic>,
}

impl<'t> Builder<'t> {
    pub fn new(file: FileId, text: &'t str) -> Self {
        let diagnostics = Vec::new();
        Self {
            file,
            text,
            entry: None,
            unclosed_reported: false,
            depth: 0,
            max_depth: 0,
            diagnostics,
            memory: MemoryGuard::default(),
            memory_error: None,
        }
    }

    pub fn into_diagnostics(mut self) -> Vec<Diagnostic> {
        self.diagnostics.sort_by_key(|diagnostic| diagnostic.span.map(|span| span.start));
        self.diagnostics
    }

    pub fn can_continue(&self) -> bool {
        self.diagnostics.len() <= MAX_ERRORS && self.memory_error.is_none()
    }

    pub fn check_memory(&mut self, at: usize) -> Result<()> {
        let checked = self.memory.check().map_err(|error| error.at(self.span(at..at)));
        checked.inspect_err(|error| self.memory_error = Some(error.clone()))
    }

    pub fn report(&mut self, error: Diagnostic) {
        if self.diagnostics.len() < MAX_ERRORS {
            self.diagnostics.push(error);
        } else if let Some(span) = error.span.filter(|_| self.can_continue()) {
            let message = format!("more errors follow; only the first {MAX_ERRORS} are listed");
            self.diagnostics.push(Diagnostic::error(DiagnosticCode::Truncated, message).at(span));
        }
    }

    /// Parses the entries in `bytes`. Reports an exceeded limit and returns `None`.
    pub fn parse_entries(&mut self, bytes: Range<usize>) -> Option<Nodes<'t>> {
        let error = match chunked_parser::parse_file(self.text, bytes) {
            Ok(matches) => return Some(Nodes::new(self.text, matches)),
            Err(ParseLimitError::TooDeep(at)) => self.nesting_error(at),
            Err(ParseLimitError::TooManyParts(at)) => {
                let millions = EXPRESSION_NODES / 1_000_000;
                let message = format!(
                    "this passes the limit of {millions} million parts in one expression, \
                     or of {NESTING} levels of nesting"
                );
                self.limit_error(at..at, message)
                    .help("put its parts in a list, or name some with `let`")
            }
        };
        self.report(error);
        None
    }

    pub fn span(&self, bytes: Range<usize>) -> Span {
        Span::new(self.file, bytes)
    }

    pub fn error(&self, bytes: Range<usize>, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(DiagnosticCode::Syntax, message).at(self.span(bytes))
    }

    fn limit_error(&self, bytes: Range<usize>, message: String) -> Diagnostic {
        Diagnostic::error(DiagnosticCode::Limit, message).at(self.span(bytes))
    }

    pub fn nesting_error(&mut self, at: usize) -> Diagnostic {
        self.unclosed_reported = true;
        let message = format!("this is nested deeper than the limit of {NESTING} levels");
        self.limit_error(at..self.text.ceil_char_boundary(at + 1), message).help(
            "each bracket, block and operator of a chain is a level; name some parts with `let`",
        )
    }

    /// Runs `build` with `depth` incremented.
    pub fn with_nesting<T>(
        &mut self,
        at: usize,
        build: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        if self.depth == NESTING {
            return Err(self.nesting_error(at));
        }
        self.depth += 1;
        self.max_depth = self.max_depth.max(self.depth);
        let built = build(self);
        self.depth -= 1;
        built
    }

    /// Builds from the node's children. A child that `build` does not consume is a syntax error.
    pub fn read<T>(
        &mut self,
        node: Node<'t>,
        build: impl FnOnce(&mut Self, &mut Nodes<'t>) -> Result<T>,
    ) -> Result<T> {
        self.read_all(node.children(), build)
    }

    pub fn read_nested<T>(
        &mut self,
        node: Node<'t>,
        build: impl FnOnce(&mut Self, &mut Nodes<'t>) -> Result<T>,
    ) -> Result<T> {
        self.with_nesting(node.start, |this| this.read(node, build))
    }

    pub fn read_all<T>(
        &mut self,
        mut nodes: Nodes<'t>,
        build: impl FnOnce(&mut Self, &mut Nodes<'t>) -> Result<T>,
    ) -> Result<T> {
        let built = build(self, &mut nodes)?;
        if nodes.peek().is_some() { Err(self.syntax_error(&nodes)) } else { Ok(built) }
    }

    /// The next node, or a syntax error unless `rule` matched it.
    pub fn expect(&mut self, nodes: &mut Nodes<'t>, rule: Rule) -> Result<Node<'t>> {
        nodes.eat(rule).ok_or_else(|| self.syntax_error(nodes))
    }

    /// Builds from the next node's children, if `rule` matched it.
    pub fn read_optional<T>(
        &mut self,
        nodes: &mut Nodes<'t>,
        rule: Rule,
        build: impl FnOnce(&mut Self, &mut Nodes<'t>) -> Result<T>,
    ) -> Result<Option<T>> {
        nodes.eat(rule).map(|node| self.read(node, build)).transpose()
    }

    /// Builds from the children of each of the next nodes that `rule` matched.
    pub fn read_each<T>(
        &mut self,
        nodes: &mut Nodes<'t>,
        rule: Rule,
        mut build: impl FnMut(&mut Self, &mut Nodes<'t>) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut all = Vec::new();
        while let Some(one) = self.read_optional(nodes, rule, &mut build)? {
            memory::push(&mut all, one);
        }
        Ok(all)
    }

    /// Calls `build` on each entry of the block that comes next. See [`Self::read_entries`].
    pub fn read_block(
        &mut self,
        nodes: &mut Nodes<'t>,
        rule: Rule,
        build: impl FnMut(&mut Self, Node<'t>) -> Result<()>,
    ) -> Result<()> {
        let block = self.expect(nodes, rule)?;
        self.with_nesting(block.start, |this| {
            this.read_entries(&mut block.children(), build);
            Ok(())
        })
    }

    /// Calls `build` on each entry, and reports at most one error per entry.
    pub fn read_entries(
        &mut self,
        nodes: &mut Nodes<'t>,
        mut build: impl FnMut(&mut Self, Node<'t>) -> Result<()>,
    ) {
        let mut after_error = false;
        while self.can_continue()
            && let Some(rule) = nodes.peek().map(|node| node.rule)
        {
            let is_error_node = matches!(
                rule,
                Rule::rest | Rule::junk | Rule::stray_brace | Rule::too_deep | Rule::unclosed_block
            );
            let outcome = match rule {
                Rule::rest if after_error => Ok(()),
                Rule::unclosed_block if self.unclosed_reported => Ok(()),

                _ if is_error_node => Err(self.syntax_error(nodes)),
                _ => self.expect(nodes, rule).and_then(|mut node| {
                    self.check_memory(node.start)?;
                    node.interrupted = nodes.at(Rule::rest) && !node.text.ends_with('}');
                    build(self, node)
                }),
            };
            if is_error_node {
                nodes.next();
            }
            after_error = outcome.map_err(|error| self.report(error)).is_err();
        }
    }

    pub fn build_name(&mut self, nodes: &mut Nodes<'t>) -> Result<Name> {
        self.expect(nodes, Rule::name).map(|node| self.name_of(&node))
    }

    pub fn build_optional_name(&self, nodes: &mut Nodes<'t>) -> Option<Name> {
        nodes.eat(Rule::name).map(|node| self.name_of(&node))
    }

    pub fn name_of(&self, node: &Node<'t>) -> Name {
        Name { symbol: intern_name(node.text), span: self.span(node.bytes()) }
    }

    /// A state, event, key or language, which need not be spelt like a variable.
    pub fn build_label(&mut self, nodes: &mut Nodes<'t>) -> Result<Name> {
        self.build_optional_label(nodes)?.ok_or_else(|| self.syntax_error(nodes))
    }

    pub fn build_optional_label(&mut self, nodes: &mut Nodes<'t>) -> Result<Option<Name>> {
        if let Some(node) = nodes.eat(Rule::text) {
            let span = self.span(node.bytes());
            return Ok(Some(Name { symbol: intern_name(&self.build_plain_text(node)?), span }));
        }
        if let Some(node) = nodes.eat(Rule::empty_move) {
            return Ok(Some(Name { symbol: Symbol::new(""), span: self.span(node.bytes()) }));
        }
        let tokens = [Rule::name, Rule::digits, Rule::key_name, Rule::tag];
        Ok(tokens.into_iter().find_map(|rule| nodes.eat(rule)).map(|node| self.name_of(&node)))
    }

    pub fn build_labels(&mut self, nodes: &mut Nodes<'t>) -> Result<Vec<Name>> {
        std::iter::from_fn(|| self.build_optional_label(nodes).transpose()).collect()
    }
}

pub fn intern_name(text: &str) -> Symbol {
    if text.is_ascii() { Symbol::new(text) } else { Symbol::new(&text.nfc().collect::<String>()) }
}
