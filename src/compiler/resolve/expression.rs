//! Resolves expressions.

use super::locals::Role;
use super::names::Expectation;
use super::{Resolver, hints, literals};
use crate::base::diagnostic::DiagnosticCode;
use crate::base::source::Span;
use crate::base::stack::ensure_stack;
use crate::compiler::{SymbolMap, ir};
use crate::schema::PropertyType;
use crate::syntax::tree::{BinaryOp, Clause, Expr, ExprKind, LoopHead, Name, UnaryOp};

impl Resolver<'_> {
    pub(super) fn resolve_as(&mut self, expr: &Expr, expected: &Expectation) -> ir::Expr {
        if self.reporter.should_stop(expr.span) {
            return ir::Expr::invalid(expr.span);
        }
        ensure_stack(|| {
            if self.translatable.contains(&expr.span) {
                if let ExprKind::Text(_) | ExprKind::RawText { .. } = expr.kind {
                    return self.resolve_translatable(expr);
                }
            } else if let Some(value) = literals::evaluate_literal(expr) {
                literals::check_literal(expr, &value, expected, self.reporter);
                return ir::Expr::constant(value, expr.span);
            }
            self.resolve_element_path(expr, expected)
                .or_else(|| self.resolve_machine_member(expr, expected))
                .unwrap_or_else(|| self.resolve_operation(expr, expected))
        })
    }

    pub(super) fn resolve_expr(&mut self, expr: &Expr) -> ir::Expr {
        self.resolve_as(expr, &Expectation::Any)
    }

    pub(super) fn resolve_all(&mut self, exprs: &[Expr], expected: &Expectation) -> Vec<ir::Expr> {
        exprs.iter().map(|expr| self.resolve_as(expr, expected)).collect()
    }

    pub(super) fn resolve_spanned(&mut self, expr: &Expr) -> ir::Spanned {
        ir::Spanned { value: self.resolve_expr(expr), span: expr.span }
    }

    /// Reports an error, and returns the placeholder for the expression at `span`.
    pub(super) fn reject_expr(
        &mut self,
        span: Span,
        message: impl Into<String>,
        help: impl Into<String>,
    ) -> ir::Expr {
        self.reporter.report_error(DiagnosticCode::Semantic, span, message, help);
        ir::Expr::invalid(span)
    }

    /// Resolves what is not a literal, an element path or a machine member.
    fn resolve_operation(&mut self, expr: &Expr, expected: &Expectation) -> ir::Expr {
        let (span, any) = (expr.span, &Expectation::Any);
        let kind = match &expr.kind {
            ExprKind::Number(..) | ExprKind::Bool(_) | ExprKind::None | ExprKind::Colour(_) => {
                unreachable!("`resolve_as` handles literals")
            }
            &ExprKind::Name(symbol) => return self.resolve_name(Name { symbol, span }, expected),
            ExprKind::Text(_) | ExprKind::RawText { .. } => {
                return self.resolve_text(expr, None, false);
            }
            ExprKind::Translated(translations) => self.resolve_translated(translations, span),
            ExprKind::Call(callee, arguments) => return self.resolve_call(callee, arguments, span),
            ExprKind::Vector(components) => ir::ExprKind::Vector(self.resolve_all(components, any)),
            ExprKind::List(items) => {
                let expected = match expected {
                    Expectation::Choice(..) => expected,
                    Expectation::Type(PropertyType::Elements) => {
                        &Expectation::Type(PropertyType::Element)
                    }
                    _ => any,
                };
                ir::ExprKind::List(self.resolve_all(items, expected))
            }
            ExprKind::Map(entries) => self.resolve_map(entries),
            ExprKind::Record(fields) => self.resolve_record(fields, expected),
            ExprKind::Comprehension { key, value, clauses } => {
                self.resolve_comprehension(clauses, key.as_deref(), |this| this.resolve_expr(value))
            }
            ExprKind::Lambda { parameters, body } => {
                return self.resolve_closure(Role::Pure, parameters, span, |this, _| {
                    this.resolve_expr(body)
                });
            }
            ExprKind::Unary(operator, operand) => {
                ir::ExprKind::Unary(*operator, Box::new(self.resolve_expr(operand)))
            }
            ExprKind::Binary(operator, left, right) => {
                hints::check_operator(expr, expected, self.reporter);
                self.resolve_binary(*operator, left, right, span)
            }
            ExprKind::If { condition, then, otherwise } => {
                ir::ExprKind::If(Box::new(ir::Conditional {
                    condition: self.resolve_spanned(condition),
                    then: self.resolve_as(then, expected),
                    otherwise: self.resolve_as(otherwise, expected),
                }))
            }
            ExprKind::Match { subject, arms } => self.resolve_match(subject, arms, expected),
            ExprKind::Field(base, name) => {
                if let Some(qualified) = self.extract_name(expr) {
                    return self.resolve_name(qualified, expected);
                }
                let base = Box::new(self.resolve_expr(base));
                let kind = match expected {
                    Expectation::Element => ir::ExprKind::Descendant(base, vec![name.symbol]),
                    _ => ir::ExprKind::Field(base, name.symbol),
                };
                return kind.at(name.span);
            }
            ExprKind::Index(base, key) => self.resolve_index(base, key),
        };
        kind.at(span)
    }

    fn resolve_binary(
        &mut self,
        operator: BinaryOp,
        left: &Expr,
        right: &Expr,
        span: Span,
    ) -> ir::ExprKind {
        if let BinaryOp::And | BinaryOp::Or = operator {
            let (condition, right) = (self.resolve_spanned(left), self.resolve_boolean(right));
            let (then, otherwise) = match operator {
                BinaryOp::And => (right, ir::Expr::constant(false, span)),
                _ => (ir::Expr::constant(true, span), right),
            };
            return ir::ExprKind::If(Box::new(ir::Conditional { condition, then, otherwise }));
        }
        let is_comparison = matches!(operator, BinaryOp::Equal | BinaryOp::NotEqual | BinaryOp::In);
        if is_comparison
            && !(self.check_state_comparison(operator, left, right)
                && (operator == BinaryOp::In || self.check_state_comparison(operator, right, left)))
        {
            return ir::Expr::invalid(span).kind;
        }
        if operator == BinaryOp::In
            && let Some(leaves) = self.resolve_state_set(left, right)
        {
            return ir::ExprKind::Binary(operator, Box::new([self.resolve_expr(left), leaves]));
        }
        let mut resolve_operand = |operand, other| {
            let expected = if is_comparison { self.infer_choices(other) } else { Expectation::Any };
            self.resolve_as(operand, &expected)
        };
        let operands = [resolve_operand(left, right), resolve_operand(right, left)];
        ir::ExprKind::Binary(operator, Box::new(operands))
    }

    /// An expression that fails at run time unless its value is a boolean.
    pub(super) fn resolve_boolean(&mut self, expr: &Expr) -> ir::Expr {
        use BinaryOp::*;
        let value = self.resolve_expr(expr);
        match expr.kind {
            ExprKind::Binary(
                Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual | In | And | Or,
                ..,
            )
            | ExprKind::Unary(UnaryOp::Not, _) => value,
            _ => value.not(expr.span).not(expr.span),
        }
    }

    fn resolve_index(&mut self, base: &Expr, key: &Expr) -> ir::ExprKind {
        let operands = [self.resolve_expr(base), self.resolve_expr(key)];
        match (&base.kind, operands) {
            (ExprKind::Name(_), [ir::Expr { kind: ir::ExprKind::Var(slot), .. }, key]) => {
                ir::ExprKind::VarItem(slot, Box::new(key))
            }
            (_, operands) => ir::ExprKind::Index(Box::new(operands)),
        }
    }

    fn resolve_match(
        &mut self,
        subject: &Expr,
        arms: &[(Option<Expr>, Expr)],
        expected: &Expectation,
    ) -> ir::ExprKind {
        let (resolved_subject, choices) =
            (self.resolve_spanned(subject), self.infer_choices(subject));
        literals::check_duplicate_keys(
            arms.iter().flat_map(|(pattern, _)| pattern),
            "this case is given twice",
            "only the first is ever taken; remove one",
            self.reporter,
        );
        let arms = arms.iter().map(|(pattern, result)| {
            let pattern = pattern.as_ref().map(|pattern| {
                if self.is_parent_state(subject, pattern)
                    && let Some(value) = self.resolve_state_set(subject, pattern)
                {
                    let operand = ir::Spanned { value, span: pattern.span };
                    return ir::Pattern { operator: BinaryOp::In, operand };
                }
                let operator = match pattern.kind {
                    ExprKind::Binary(BinaryOp::Range | BinaryOp::RangeInclusive, ..) => {
                        BinaryOp::In
                    }
                    _ => BinaryOp::Equal,
                };
                let value = self.resolve_as(pattern, &choices);
                ir::Pattern { operator, operand: ir::Spanned { value, span: pattern.span } }
            });
            (pattern, self.resolve_as(result, expected))
        });
        ir::ExprKind::Match(Box::new(ir::Match { subject: resolved_subject, arms: arms.collect() }))
    }

    fn resolve_map(&mut self, entries: &[(Expr, Expr)]) -> ir::ExprKind {
        literals::check_duplicate_keys(
            entries.iter().map(|(key, _)| key),
            "this key is given twice",
            "only its last value is kept; remove one",
            self.reporter,
        );
        let entries =
            entries.iter().map(|(key, value)| [self.resolve_expr(key), self.resolve_expr(value)]);
        ir::ExprKind::Map(entries.collect())
    }

    fn resolve_record(&mut self, fields: &[(Name, Expr)], expected: &Expectation) -> ir::ExprKind {
        let mut seen = SymbolMap::default();
        let fields = fields.iter().map(|(name, value)| {
            if let Some(first) = seen.insert(name.symbol, name.span) {
                self.reporter.report_duplicate(*name, first);
            }
            // A theme's `base` is a theme's name even if a colour is declared as `paper`.
            let is_base = name.symbol == *"base"
                && matches!(expected, Expectation::Type(PropertyType::Theme));
            (
                name.symbol,
                self.resolve_as(value, if is_base { expected } else { &Expectation::Any }),
            )
        });
        ir::ExprKind::Record(fields.collect())
    }

    pub(super) fn resolve_comprehension(
        &mut self,
        clauses: &[Clause],
        key: Option<&Expr>,
        resolve_value: impl FnOnce(&mut Self) -> ir::Expr,
    ) -> ir::ExprKind {
        self.with_scope(|this| {
            let clauses = Vec::from_iter(clauses.iter().map(|clause| match clause {
                Clause::For(head) => ir::Clause::For(this.resolve_loop_head(head)),
                Clause::If(condition) => ir::Clause::If(this.resolve_spanned(condition)),
            }));
            let (key, value) = (key.map(|key| this.resolve_expr(key)), resolve_value(this));
            ir::ExprKind::Comprehension(Box::new(ir::Comprehension { clauses, key, value }))
        })
    }

    /// Declares the loop's variables in the current scope.
    pub(super) fn resolve_loop_head(&mut self, head: &LoopHead) -> ir::LoopHead {
        let source = self.resolve_spanned(&head.source);
        let index = match head.index {
            Some(name) => self.declare_local(name, false),
            None => self.stack.create_local(false, source.span).binding(),
        };
        ir::LoopHead { source, index, item: self.declare_local(head.item, false) }
    }
}
