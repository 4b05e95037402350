//! Building the statements of scripts, functions and events.

use super::builder::Builder;
use super::expression::binary_operator;
use super::grammar::{Node, Nodes, Rule};
use super::tree::{
    Action, BinaryOp, Expr, ExprKind, Narrate, Statement, StatementKind, Targets, Timed,
    TweenChange,
};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::memory;

impl<'t> Builder<'t> {
    pub fn build_statements(&mut self, nodes: &mut Nodes<'t>) -> Result<Vec<Statement>> {
        let mut body = Vec::new();
        self.read_block(nodes, Rule::statements, |this, node| {
            this.statement_into(node, &mut body)
        })?;
        body.shrink_to_fit();
        Ok(body)
    }

    pub fn statement_into(&mut self, node: Node<'t>, body: &mut Vec<Statement>) -> Result<()> {
        let span = self.span(node.bytes());
        let (kind, outcome) = match self.read(node.clone(), Self::build_statement) {
            Ok(kind) if !node.interrupted => (kind, Ok(())),
            outcome => (StatementKind::Broken(self.declared_by(node)), outcome.map(drop)),
        };
        memory::push(body, Statement { kind, span });
        outcome
    }

    fn build_statement(&mut self, nodes: &mut Nodes<'t>) -> Result<StatementKind> {
        Ok(match nodes.parent {
            Rule::plain_statement => self.build_assignment_or_call(nodes)?,
            Rule::let_binding => StatementKind::Let(self.build_binding(nodes)?),
            Rule::var_binding => StatementKind::Var(self.build_binding(nodes)?),
            Rule::if_statement => {
                StatementKind::If(self.build_branches(nodes, Self::build_statements)?)
            }
            Rule::for_statement => StatementKind::For {
                head: self.build_loop_head(nodes)?,
                body: self.build_statements(nodes)?,
            },
            Rule::while_statement => StatementKind::While {
                condition: self.build_expression(nodes)?,
                body: self.build_statements(nodes)?,
            },
            Rule::break_statement => StatementKind::Break,
            Rule::continue_statement => StatementKind::Continue,
            Rule::return_statement => StatementKind::Return(self.build_optional_expression(nodes)?),
            Rule::require => StatementKind::Require {
                condition: self.build_expression(nodes)?,
                reason: self.build_optional_expression(nodes)?,
            },
            Rule::together => StatementKind::Together(self.build_statements(nodes)?),
            Rule::sequence => StatementKind::Sequence(self.build_statements(nodes)?),
            Rule::say => StatementKind::Say {
                live: nodes.eat(Rule::live).is_some(),
                text: self.build_expression(nodes)?,
            },
            Rule::narrate => StatementKind::Narrate(Box::new(Narrate {
                text: self.build_expression(nodes)?,
                audio: self.read_optional(nodes, Rule::audio, Self::build_expression)?,
                body: match nodes.at(Rule::statements) {
                    true => self.build_statements(nodes)?,
                    false => Vec::new(),
                },
            })),
            Rule::sound => StatementKind::Sound {
                file: self.build_expression(nodes)?,
                volume: self
                    .read_optional(nodes, Rule::volume, Self::build_expression)?
                    .map(Box::new),
            },
            Rule::note => StatementKind::Note(self.build_expression(nodes)?),
            Rule::wait_until => StatementKind::WaitUntil(self.build_name(nodes)?),
            _ => StatementKind::Timed(self.build_timed(nodes)?),
        })
    }

    fn build_assignment_or_call(&mut self, nodes: &mut Nodes<'t>) -> Result<StatementKind> {
        let first = self.build_expression(nodes)?;
        if let Some(assign) = nodes.eat(Rule::assign) {
            if !is_place(&first) {
                let help =
                    "the left of `=` is a variable or a part of one, as in `xs[i]` or `r.lo`";
                return Err(Diagnostic::error(
                    DiagnosticCode::Syntax,
                    "this cannot be assigned to",
                )
                .at(first.span)
                .help(help));
            }
            let operator = binary_operator(assign.text.trim_end_matches('='));
            return Ok(StatementKind::Assign {
                target: first,
                operator,
                value: self.build_expression(nodes)?,
            });
        }
        if nodes.peek().is_some() {
            return Err(self.syntax_error(nodes));
        }
        let source_text = &self.text[first.span.bytes()];
        let unused = Diagnostic::error(DiagnosticCode::Syntax, "a value on its own does nothing")
            .at(first.span);
        Err(match first.kind {
            ExprKind::Call(..) => return Ok(StatementKind::Call(first)),
            ExprKind::Name(_) => {
                Diagnostic::error(DiagnosticCode::Syntax, "a name on its own is not a statement")
                    .at(first.span)
                    .help("to call it, add `()`; to change it, add `=` and a value")
                    .suggest(source_text, ["step", "pause", "break", "continue", "return"])
            }
            ExprKind::Binary(BinaryOp::Equal, ..) => {
                unused.help("`==` compares; to assign, write a single `=`")
            }
            ExprKind::Text(_) | ExprKind::Translated(_) => {
                unused.help("to show it as the caption, put `say` before it")
            }
            _ => unused.help("assign it to a variable, or give it back with `return`"),
        })
    }

    fn build_timed(&mut self, nodes: &mut Nodes<'t>) -> Result<Timed> {
        let (mut duration, mut ease) = (None, None);
        let mut action = match nodes.parent {
            rule @ (Rule::step | Rule::wait | Rule::pause) => {
                duration = self.build_optional_expression(nodes)?;
                match rule {
                    Rule::step => Action::Step,
                    Rule::wait => Action::Wait,
                    _ => Action::Pause,
                }
            }
            Rule::tween => Action::Tween(self.build_tween_changes(nodes)?),
            Rule::show => Action::Show(self.build_targets(nodes)?),
            Rule::hide => Action::Hide(self.build_targets(nodes)?),
            Rule::indicate => Action::Indicate(self.build_targets(nodes)?),
            Rule::morph => Action::Morph {
                from: self.build_expression(nodes)?,
                into: self.build_expression(nodes)?,
            },
            Rule::play => Action::Play {
                motion: self.build_expression(nodes)?,
                on: self.build_expression(nodes)?,
            },
            Rule::reach => Action::Reach(self.build_expression(nodes)?),
            Rule::await_goal => Action::Await(self.build_expression(nodes)?),
            Rule::reset => Action::Reset(self.build_operands(nodes)?),
            rule => {
                Action::Send { event: self.build_expression(nodes)?, tolerant: rule != Rule::send }
            }
        };
        while let Some(option) = nodes.peek().cloned() {
            let (slot, option_name) = match (option.rule, &mut action) {
                (Rule::over, _) => (&mut duration, "time"),
                (Rule::ease, _) => (&mut ease, "ease"),
                (Rule::via, Action::Tween(changes)) => {
                    (&mut changes.last_mut().expect("a tween has a change").via, "route")
                }
                (Rule::from, Action::Hide(_) | Action::Indicate(_)) => {
                    let error = self.error(option.bytes(), "only `show` takes `from`");
                    return Err(error.help("remove it, or write `morph a into b`"));
                }
                (rule, Action::Show(it) | Action::Hide(it) | Action::Indicate(it)) => match rule {
                    Rule::by => (&mut it.effect, "effect"),
                    Rule::stagger => (&mut it.stagger, "stagger"),
                    Rule::from => (&mut it.source, "source"),
                    _ => break,
                },
                _ => break,
            };
            if let Some(first) = slot {
                let error = self.error(option.bytes(), format!("the {option_name} is given twice"));
                return Err(error.related(first.span, "first given here").help("remove one"));
            }
            *slot = self.read_optional(nodes, option.rule, Self::build_expression)?;
        }
        Ok(Timed { action, duration: duration.map(Box::new), ease: ease.map(Box::new) })
    }

    /// At least one expression.
    fn build_operands(&mut self, nodes: &mut Nodes<'t>) -> Result<Vec<Expr>> {
        let mut operands = vec![self.build_expression(nodes)?];
        operands.extend(self.build_expressions(nodes)?);
        Ok(operands)
    }

    fn build_targets(&mut self, nodes: &mut Nodes<'t>) -> Result<Box<Targets>> {
        Ok(Box::new(Targets { elements: self.build_operands(nodes)?, ..Targets::default() }))
    }

    fn build_tween_changes(&mut self, nodes: &mut Nodes<'t>) -> Result<Vec<TweenChange>> {
        let (mut changes, mut next) = (Vec::with_capacity(1), Some(self.build_expression(nodes)?));
        while let Some(target) = next {
            let to = self.read_optional(nodes, Rule::to, Self::build_expression)?;
            let to = to.ok_or_else(|| self.syntax_error(nodes))?;
            let via = self.read_optional(nodes, Rule::via, Self::build_expression)?;
            changes.push(TweenChange { target, to, via });
            next = self.build_optional_expression(nodes)?;
        }
        Ok(changes)
    }
}

fn is_place(expr: &Expr) -> bool {
    match &expr.kind {
        ExprKind::Name(_) => true,
        ExprKind::Field(whole, _) | ExprKind::Index(whole, _) => is_place(whole),
        _ => false,
    }
}
