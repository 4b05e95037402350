//! Resolves the statements of functions, scripts and events.

use super::Resolver;
use super::locals::{LoopKind, Role};
use super::names::Expectation;
use crate::base::diagnostic::DiagnosticCode;
use crate::base::source::Span;
use crate::compiler::formulas::check_formulas;
use crate::compiler::ir::{self, Block};
use crate::schema::PropertyType;
use crate::syntax::tree::{
    Action, Branches, Expr, ExprKind, LoopHead, Statement, StatementKind, Timed,
};
use crate::value::Value;
use crate::vm::bytecode::{ScriptRequest, SoundRequest};

impl Resolver<'_> {
    pub(super) fn resolve_block(&mut self, statements: &[Statement]) -> Block {
        self.build_block(|this, block| {
            block.0.reserve_exact(statements.len());
            statements.iter().for_each(|statement| this.resolve_statement(statement, block));
        })
    }

    /// Appends the IR of `statement` to `block`, or nothing if it has an error.
    fn resolve_statement(&mut self, statement: &Statement, block: &mut Block) {
        let (span, role) = (statement.span, self.stack.role());
        if self.reporter.should_stop(span) {
            return;
        }
        if let StatementKind::Say { text, .. }
        | StatementKind::Note(text)
        | StatementKind::Require { reason: Some(text), .. } = &statement.kind
        {
            self.mark_translatable(text);
        }
        let kind = match &statement.kind {
            StatementKind::Let(binding) | StatementKind::Var(binding) => {
                let value = self.resolve_expr(&binding.value);
                let is_mutable = matches!(statement.kind, StatementKind::Var(_));
                ir::StatementKind::Let(self.declare_local(binding.name, is_mutable), value)
            }
            StatementKind::Broken(name) => {
                return name.iter().for_each(|&name| _ = self.declare_local(name, true));
            }
            StatementKind::Assign { target, operator, value } => {
                ir::StatementKind::Expr(self.resolve_assignment(target, *operator, value, span))
            }
            StatementKind::Call(call) => ir::StatementKind::Expr(self.resolve_effect(call, span)),
            StatementKind::If(branches) => self.resolve_branches(branches, Self::resolve_block),
            StatementKind::For { head, body } => self.with_scope(|this| {
                let head = Box::new(this.resolve_loop_head(head));
                ir::StatementKind::For(head, this.resolve_loop_body(LoopKind::Sequential, body))
            }),
            StatementKind::While { condition, body } => {
                let condition = Box::new(self.resolve_spanned(condition));
                ir::StatementKind::While(
                    condition,
                    self.resolve_loop_body(LoopKind::Sequential, body),
                )
            }
            StatementKind::Break | StatementKind::Continue => {
                return self.resolve_loop_exit(statement, block);
            }
            StatementKind::Return(_) if role == Role::Branch => {
                let help = "keep the result in a `var`, and return it after the block";
                return self.reporter.report_error(
                    DiagnosticCode::Semantic,
                    span,
                    format!("`return` cannot leave a `{}`", self.branch_keyword),
                    help,
                );
            }
            StatementKind::Return(value) => ir::StatementKind::Return(match value {
                Some(value) => self.resolve_expr(value),
                None => ir::Expr::none(span),
            }),
            StatementKind::Require { .. } if role != Role::Event => {
                let message = "`require` belongs in a machine's event";
                return self.reporter.report_error(
                    DiagnosticCode::Semantic,
                    span,
                    message,
                    "use `if` here",
                );
            }
            StatementKind::Require { condition, reason } => ir::StatementKind::Require(
                Box::new(self.resolve_spanned(condition)),
                self.resolve_optional(reason.as_ref(), PropertyType::Text, Value::None, span),
            ),
            StatementKind::Timed(timed @ Timed { action: Action::Send { .. }, .. })
                if role == Role::Event =>
            {
                return self.resolve_event_send(timed, span, block);
            }
            _ if !self.stack.is_in_script() => {
                let help = "an `fn` and an event take no time; move it to the `script` or a `proc`";
                return self.reporter.report_error(
                    DiagnosticCode::Semantic,
                    span,
                    "only a script can do this",
                    help,
                );
            }
            StatementKind::Sequence(body) => ir::StatementKind::Block(self.resolve_block(body)),
            StatementKind::Together(body) => {
                let outer_keyword = std::mem::replace(&mut self.branch_keyword, "together");
                let branches = self.resolve_together(body, span);
                self.branch_keyword = outer_keyword;
                ir::StatementKind::Block(branches)
            }
            &StatementKind::Say { live, ref text } => {
                check_formulas(
                    text,
                    false,
                    &self.files.sources,
                    &self.declarations.macros,
                    self.reporter,
                );
                let operand =
                    if live { self.resolve_thunk(text) } else { self.resolve_caption(text) };
                return block.push_script(ScriptRequest::Say { live }, [operand], text.span);
            }
            StatementKind::Note(text) => {
                check_formulas(
                    text,
                    false,
                    &self.files.sources,
                    &self.declarations.macros,
                    self.reporter,
                );
                let operand = self.resolve_caption(text);
                return block.push_script(ScriptRequest::Note, [operand], text.span);
            }
            StatementKind::Narrate(narrate) => return self.resolve_narrate(narrate, span, block),
            StatementKind::Sound { file, volume } => {
                return self.resolve_sound(file, volume.as_deref(), block);
            }
            StatementKind::WaitUntil(mark) => {
                let request = ScriptRequest::Sound(SoundRequest::WaitUntil);
                let name = ir::Expr::constant(Value::Word(mark.symbol), mark.span);
                return block.push_script(request, [name], mark.span);
            }
            StatementKind::Timed(timed) => return self.resolve_timed(timed, span, block),
        };
        block.push(kind, span);
    }

    /// The text of `say` or `narrate`.
    pub(super) fn resolve_caption(&mut self, text: &Expr) -> ir::Expr {
        match text.kind {
            ExprKind::Name(_) => self.resolve_as(text, &Expectation::Type(PropertyType::Text)),
            _ => self.resolve_expr(text),
        }
    }

    /// An optional operand of the statement at `span`.
    pub(super) fn resolve_optional(
        &mut self,
        operand: Option<&Expr>,
        expected: PropertyType,
        default: Value,
        span: Span,
    ) -> ir::Expr {
        match operand {
            Some(operand) => self.resolve_as(operand, &Expectation::Type(expected)),
            None => ir::Expr::constant(default, span),
        }
    }

    /// A call whose result is discarded. That is an error for a built-in, such as `sort(xs)`.
    fn resolve_effect(&mut self, call: &Expr, span: Span) -> ir::Expr {
        let call = self.resolve_expr(call);
        if let ir::ExprKind::CallBuiltin(builtin, _) = call.kind {
            let message = format!("`{}` changes nothing, and its result is not used", builtin.name);
            let help = format!("assign it, as in `xs = {}(xs)`", builtin.name);
            self.reporter.report_error(DiagnosticCode::Semantic, span, message, help);
        }
        call
    }

    pub(super) fn resolve_branches<'t, Entry>(
        &mut self,
        Branches { cases, otherwise }: &'t Branches<Entry>,
        resolve_body: fn(&mut Self, &'t [Entry]) -> Block,
    ) -> ir::StatementKind {
        let cases = cases.iter();
        let cases = cases
            .map(|(condition, body)| (self.resolve_spanned(condition), resolve_body(self, body)));
        let cases = cases.collect();
        ir::StatementKind::If(cases, (!otherwise.is_empty()).then(|| resolve_body(self, otherwise)))
    }

    fn resolve_loop_body(&mut self, kind: LoopKind, statements: &[Statement]) -> Block {
        let outer = self.stack.current().enclosing_loop.replace(kind);
        let body = self.resolve_block(statements);
        self.stack.current().enclosing_loop = outer;
        body
    }

    fn resolve_loop_exit(&mut self, statement: &Statement, block: &mut Block) {
        let (is_break, span) = (statement.kind == StatementKind::Break, statement.span);
        let (message, help) = match (self.stack.current().enclosing_loop, is_break) {
            (Some(LoopKind::Sequential), true) => {
                return block.push(ir::StatementKind::Break, span);
            }
            (Some(LoopKind::Sequential), false) => {
                return block.push(ir::StatementKind::Continue, span);
            }
            (Some(LoopKind::Parallel), false) => {
                return block.push(ir::StatementKind::Return(ir::Expr::none(span)), span);
            }
            (Some(LoopKind::Parallel), true) => (
                "`break` cannot leave a `together`",
                "the turns all start at once; use `if` or `continue` to skip one",
            ),
            (None, _) if self.stack.role() == Role::Branch && self.branch_keyword == "narrate" => (
                "this cannot leave a `narrate`",
                "the line always plays to its end; move this after the block",
            ),
            (None, _) if self.stack.role() == Role::Branch => (
                "this cannot leave a `together`",
                "the branches of a `together` all start at once; use `if` to skip one",
            ),
            (None, _) => ("there is no loop to leave", "put it inside `for` or `while`"),
        };
        self.reporter.report_error(DiagnosticCode::Semantic, span, message, help);
    }

    /// Spawns a branch for each statement that is not a declaration, and joins them.
    fn resolve_together(&mut self, statements: &[Statement], span: Span) -> Block {
        self.build_block(|this, block| {
            for statement in statements {
                match &statement.kind {
                    StatementKind::Let(_) | StatementKind::Var(_) => {
                        this.resolve_statement(statement, block);
                    }
                    StatementKind::For { head, body } => {
                        this.spawn_branch(statement.span, block, |this, branch| {
                            let kind = this.resolve_parallel_loop(head, body, statement.span);
                            branch.push(kind, span);
                            branch.push_script(ScriptRequest::Join, [], span);
                        });
                    }
                    _ => this.spawn_branch(statement.span, block, |this, branch| {
                        this.resolve_statement(statement, branch);
                    }),
                }
            }
            block.push_script(ScriptRequest::Join, [], span);
        })
    }

    /// A loop that spawns a branch for each iteration.
    fn resolve_parallel_loop(
        &mut self,
        head: &LoopHead,
        statements: &[Statement],
        span: Span,
    ) -> ir::StatementKind {
        let (head, mut body) = (self.resolve_loop_head(head), Block::default());
        self.spawn_branch(span, &mut body, |this, iteration| {
            *iteration = this.resolve_loop_body(LoopKind::Parallel, statements);
        });
        ir::StatementKind::For(Box::new(head), body)
    }

    /// Appends to `block` the request to start a branch, whose body `fill` fills.
    pub(super) fn spawn_branch(
        &mut self,
        span: Span,
        block: &mut Block,
        fill: impl FnOnce(&mut Self, &mut Block),
    ) {
        let branch = self.resolve_closure(Role::Branch, &[], span, |this, body| {
            fill(this, body);
            ir::Expr::none(span)
        });
        block.push_script(ScriptRequest::Branch, [branch], span);
    }
}
