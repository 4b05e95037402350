//! Builds expressions from flat sequences of operands and operators by precedence climbing.

use super::builder::{Builder, intern_name};
use super::grammar::{Node, Nodes, Rule};
use super::tree::{BinaryOp, Clause, Expr, ExprKind, Name, UnaryOp};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::limits::NESTING;
use crate::base::memory;

/// Operator precedence, lowest first.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Precedence {
    Any,
    Or,
    And,
    Not,
    Comparison,
    Range,
    Sum,
    Product,
    Negation,
    Power,
}

const OPERATORS: [(&str, BinaryOp, Precedence); 18] = [
    ("+", BinaryOp::Add, Precedence::Sum),
    ("-", BinaryOp::Subtract, Precedence::Sum),
    ("*", BinaryOp::Multiply, Precedence::Product),
    ("/", BinaryOp::Divide, Precedence::Product),
    ("mod", BinaryOp::Mod, Precedence::Product),
    ("div", BinaryOp::Div, Precedence::Product),
    ("^", BinaryOp::Power, Precedence::Power),
    ("..", BinaryOp::Range, Precedence::Range),
    ("..=", BinaryOp::RangeInclusive, Precedence::Range),
    ("==", BinaryOp::Equal, Precedence::Comparison),
    ("!=", BinaryOp::NotEqual, Precedence::Comparison),
    ("<", BinaryOp::Less, Precedence::Comparison),
    ("<=", BinaryOp::LessOrEqual, Precedence::Comparison),
    (">", BinaryOp::Greater, Precedence::Comparison),
    (">=", BinaryOp::GreaterOrEqual, Precedence::Comparison),
    ("in", BinaryOp::In, Precedence::Comparison),
    ("and", BinaryOp::And, Precedence::And),
    ("or", BinaryOp::Or, Precedence::Or),
];

fn find_operator(token: &str) -> Option<(BinaryOp, Precedence)> {
    OPERATORS.iter().find(|(text, ..)| *text == token).map(|&(_, op, precedence)| (op, precedence))
}

pub fn binary_operator(token: &str) -> Option<BinaryOp> {
    find_operator(token).map(|(op, _)| op)
}

fn starts_expression(rule: Rule) -> bool {
    matches!(
        rule,
        Rule::number
            | Rule::name
            | Rule::round
            | Rule::text
            | Rule::square
            | Rule::colour
            | Rule::translated
            | Rule::record
            | Rule::raw_text
            | Rule::truth
            | Rule::none
            | Rule::match_value
            | Rule::negate
            | Rule::not
            | Rule::if_then_else
    )
}

impl<'t> Builder<'t> {
    pub fn build_expression(&mut self, nodes: &mut Nodes<'t>) -> Result<Expr> {
        self.build_expression_above(Precedence::Any, nodes)
    }

    pub fn build_optional_expression(&mut self, nodes: &mut Nodes<'t>) -> Result<Option<Expr>> {
        let present = nodes.peek().is_some_and(|node| starts_expression(node.rule));
        present.then(|| self.build_expression(nodes)).transpose()
    }

    pub fn build_expressions(&mut self, nodes: &mut Nodes<'t>) -> Result<Vec<Expr>> {
        let mut all = Vec::new();
        while let Some(expr) = self.build_optional_expression(nodes)? {
            memory::push(&mut all, expr);
        }
        all.shrink_to_fit();
        Ok(all)
    }

    fn build_nested_expression(
        &mut self,
        precedence: Precedence,
        nodes: &mut Nodes<'t>,
    ) -> Result<Box<Expr>> {
        self.with_nesting(nodes.consumed_end, |this| this.build_expression_above(precedence, nodes))
            .map(Box::new)
    }

    fn build_expression_above(
        &mut self,
        min_precedence: Precedence,
        nodes: &mut Nodes<'t>,
    ) -> Result<Expr> {
        let first = match nodes.peek().map(|node| node.rule) {
            Some(rule) if starts_expression(rule) => self.expect(nodes, rule)?,
            _ => return Err(self.syntax_error(nodes)),
        };
        let start = first.start;
        self.check_memory(start)?;
        let outer_max_depth = std::mem::replace(&mut self.max_depth, self.depth);
        let mut left = self.build_operand(first, nodes)?;
        let mut previous = Precedence::Any;
        while let Some(node) = nodes.peek() {
            let negated = node.text.starts_with("not");
            let infix = match node.rule {
                Rule::arguments | Rule::field | Rule::index => None,
                Rule::infix => match find_operator(if negated { "in" } else { node.text }) {
                    Some((_, precedence)) if precedence <= min_precedence => break,
                    Some(infix) => Some(infix),
                    None => return Err(self.lambda_parameter_error(start..node.end())),
                },
                _ => break,
            };
            let node = self.expect(nodes, node.rule)?;
            self.increase_depth(node.start)?;
            let kind = match infix {
                None => self.build_postfix(Box::new(left), node)?,
                Some((op, precedence)) => {
                    self.reject_chain(previous, precedence, &node)?;
                    previous = precedence;
                    // `^` is right-associative.
                    let precedence = if precedence == Precedence::Power {
                        Precedence::Negation
                    } else {
                        precedence
                    };
                    ExprKind::Binary(
                        op,
                        Box::new(left),
                        self.build_nested_expression(precedence, nodes)?,
                    )
                }
            };
            let span = self.span(start..nodes.consumed_end);
            left = Expr { kind, span };
            if negated {
                self.increase_depth(start)?;
                left = Expr { kind: ExprKind::Unary(UnaryOp::Not, Box::new(left)), span };
            }
        }
        self.max_depth = self.max_depth.max(outer_max_depth);
        Ok(left)
    }

    /// Accounts for the current expression becoming the operand of the operator at `at`.
    fn increase_depth(&mut self, at: usize) -> Result<()> {
        self.max_depth += 1;
        if self.max_depth > NESTING { Err(self.nesting_error(at)) } else { Ok(()) }
    }

    fn reject_chain(
        &self,
        previous: Precedence,
        precedence: Precedence,
        node: &Node<'t>,
    ) -> Result<()> {
        let (message, help) = match (previous, precedence) {
            (Precedence::Comparison, Precedence::Comparison) => {
                ("comparisons cannot be chained", "join two with `and`, as in `a < b and b < c`")
            }
            (Precedence::Range, Precedence::Range) => {
                ("a range has only two ends", "to count in steps, write `steps_of(from, to, by)`")
            }
            _ => return Ok(()),
        };
        Err(self.error(node.bytes(), message).help(help))
    }

    fn lambda_parameter_error(&self, bytes: std::ops::Range<usize>) -> Diagnostic {
        self.error(bytes, "only the names of parameters can stand before `=>`")
            .help("a function is `x => x^2` or `(a, b) => a + b`; a case of `match` is `a: 1`")
    }

    fn build_postfix(&mut self, left: Box<Expr>, node: Node<'t>) -> Result<ExprKind> {
        Ok(match node.rule {
            Rule::field => ExprKind::Field(left, self.read(node, Self::build_name)?),
            Rule::index => {
                ExprKind::Index(left, self.read_nested(node, Self::build_expression)?.into())
            }
            _ => ExprKind::Call(left, self.read_nested(node, Self::build_expressions)?),
        })
    }

    fn build_operand(&mut self, node: Node<'t>, nodes: &mut Nodes<'t>) -> Result<Expr> {
        let bytes = node.bytes();
        let before_arrow = nodes.peek().is_some_and(|next| next.text == "=>");
        let kind = match node.rule {
            Rule::name | Rule::round if before_arrow => {
                let parameters = self.build_lambda_parameters(node)?;
                nodes.next();
                ExprKind::Lambda {
                    parameters,
                    body: self.build_nested_expression(Precedence::Any, nodes)?,
                }
            }
            Rule::name => ExprKind::Name(intern_name(node.text)),
            Rule::number => self.build_number(&node)?,
            Rule::colour => self.build_colour(&node)?,
            Rule::truth => ExprKind::Bool(node.text == "true"),
            Rule::none => ExprKind::None,
            Rule::text => ExprKind::Text(self.read(node, Self::build_text_parts)?),
            Rule::raw_text => self.build_raw_text(&node),
            Rule::round => match self.read_nested(node, Self::build_expressions)? {
                mut parts if parts.len() == 1 => return Ok(parts.remove(0)),
                parts if matches!(parts.len(), 2 | 3) => ExprKind::Vector(parts),
                parts if parts.is_empty() => {
                    let error = self.error(bytes, "these brackets hold no value");
                    return Err(error.help("a vector is `(x, y)`, and an empty list is `[]`"));
                }
                parts => {
                    let message = format!("a vector has two or three parts, not {}", parts.len());
                    return Err(self.error(bytes, message).help("a list is written in `[ ]`"));
                }
            },
            Rule::square => self.read_nested(node, Self::build_collection)?,
            Rule::record => ExprKind::Record(self.read_nested(node, |this, fields| {
                this.read_each(fields, Rule::record_field, |this, parts| {
                    Ok((this.build_name(parts)?, this.build_expression(parts)?))
                })
            })?),
            Rule::translated => ExprKind::Translated(self.read_nested(node, |this, texts| {
                this.read_each(texts, Rule::translation, |this, parts| {
                    Ok((this.build_label(parts)?, this.build_expression(parts)?))
                })
            })?),
            Rule::match_value => self.read_nested(node, Self::build_match_value)?,
            Rule::negate => ExprKind::Unary(
                UnaryOp::Negate,
                self.build_nested_expression(Precedence::Negation, nodes)?,
            ),
            Rule::not => {
                ExprKind::Unary(UnaryOp::Not, self.build_nested_expression(Precedence::Not, nodes)?)
            }
            _ => {
                let (condition, then) = self.read_nested(node, |this, parts| {
                    Ok((this.build_expression(parts)?.into(), this.build_expression(parts)?.into()))
                })?;
                ExprKind::If {
                    condition,
                    then,
                    otherwise: self.build_nested_expression(Precedence::Any, nodes)?,
                }
            }
        };
        Ok(Expr { kind, span: self.span(bytes.start..nodes.consumed_end) })
    }

    fn build_lambda_parameters(&mut self, node: Node<'t>) -> Result<Vec<Name>> {
        if node.rule == Rule::name {
            return Ok(vec![self.name_of(&node)]);
        }
        let bytes = node.bytes();
        let name = |child: Node<'t>| match child.rule {
            Rule::name => Ok(self.name_of(&child)),
            _ => Err(self.lambda_parameter_error(bytes.clone())),
        };
        node.children().map(name).collect()
    }

    fn build_match_value(&mut self, nodes: &mut Nodes<'t>) -> Result<ExprKind> {
        let subject = Box::new(self.build_expression(nodes)?);
        let arms = self.expect(nodes, Rule::arms)?;
        let arms = self.read(arms, |this, arms| {
            this.read_each(arms, Rule::arm, |this, parts| {
                let pattern = this.build_expression(parts)?;
                if let ExprKind::Lambda { .. } = pattern.kind {
                    let error = Diagnostic::error(
                        DiagnosticCode::Syntax,
                        "a case of `match` takes `:`, not `=>`",
                    );
                    return Err(error.at(pattern.span).help("write `match v { a: 1, _: 2 }`"));
                }
                let matches_all = matches!(pattern.kind, ExprKind::Name(name) if name == *"_");
                Ok(((!matches_all).then_some(pattern), this.build_expression(parts)?))
            })
        })?;
        Ok(ExprKind::Match { subject, arms })
    }

    /// The contents of `[ ]`. The first member determines whether it is a list or a map.
    fn build_collection(&mut self, nodes: &mut Nodes<'t>) -> Result<ExprKind> {
        if nodes.eat(Rule::colon).is_some() {
            return Ok(ExprKind::Map(Vec::new()));
        }
        let (mut list, mut map) = (Vec::new(), Vec::new());
        while let Some(first) = self.build_optional_expression(nodes)? {
            let span = first.span;
            let (key, value) = match nodes.eat(Rule::colon) {
                Some(_) => (Some(first), self.build_expression(nodes)?),
                None => (None, first),
            };
            if nodes.at(Rule::for_clause) {
                let (key, value) = (key.map(Box::new), Box::new(value));
                return Ok(ExprKind::Comprehension {
                    key,
                    value,
                    clauses: self.build_clauses(nodes)?,
                });
            }
            match key {
                Some(key) => memory::push(&mut map, (key, value)),
                None => memory::push(&mut list, value),
            }
            if !list.is_empty() && !map.is_empty() {
                let error = Diagnostic::error(
                    DiagnosticCode::Syntax,
                    "only some of these items have a key",
                )
                .at(span);
                return Err(error.help("a list is `[1, 2]`, and a map is `[\"A\": 1, \"B\": 2]`"));
            }
        }
        list.shrink_to_fit();
        Ok(if map.is_empty() { ExprKind::List(list) } else { ExprKind::Map(map) })
    }

    fn build_clauses(&mut self, nodes: &mut Nodes<'t>) -> Result<Vec<Clause>> {
        let mut clauses = Vec::new();
        loop {
            if let Some(head) =
                self.read_optional(nodes, Rule::for_clause, Self::build_loop_head)?
            {
                clauses.push(Clause::For(head));
            } else if let Some(test) =
                self.read_optional(nodes, Rule::if_clause, Self::build_expression)?
            {
                clauses.push(Clause::If(test));
            } else {
                return Ok(clauses);
            }
            // Each clause is a loop or a test inside the one before.
            if self.depth + clauses.len() > NESTING {
                return Err(self.nesting_error(nodes.consumed_end));
            }
        }
    }
}
