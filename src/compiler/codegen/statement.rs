//! Bytecode for statements.

use rustc_hash::FxHashMap;

use super::{Generator, Jump, Loop, append};
use crate::base::source::Span;
use crate::compiler::ir::{Block, Expr, Spanned, Statement, StatementKind, Transition};
use crate::vm::bytecode::{DrawRequest, Request, Slot};
use crate::vm::instruction::Op;

impl Generator<'_> {
    pub(super) fn emit_block(&mut self, Block(statements): Block) {
        self.with_scope(|this| {
            for statement in statements {
                if this.reporter.should_stop(statement.span) {
                    return;
                }
                this.emit_statement(statement);
            }
        });
    }

    fn emit_statement(&mut self, Statement { kind, span }: Statement) {
        match kind {
            StatementKind::Let(binding, value) => {
                let register = self.allocate_local();
                self.emit_into(value, register);
                self.bind_local(binding, register);
            }
            StatementKind::Expr(expr) => self.emit_effect(expr),
            StatementKind::Block(block) => self.emit_block(block),
            StatementKind::If(cases, otherwise) => self.emit_if(cases, otherwise),
            StatementKind::For(head, body) => self.with_scope(|this| {
                let open_loop = this.begin_loop(*head, None);
                let breaks = this.emit_loop_body(body);
                this.end_loop(open_loop, span);
                this.patch_jumps(breaks);
            }),
            StatementKind::While(condition, body) => self.emit_while(*condition, body, span),
            StatementKind::Break => {
                let jump = self.emit_jump(Op::Jump(0), span);
                self.innermost_loop().breaks.push(jump);
            }
            StatementKind::Continue => {
                let jump = self.emit_jump(Op::Jump(0), span);
                self.innermost_loop().continues.push(jump);
            }
            StatementKind::Return(value) => self.emit_return(value),
            StatementKind::Require(condition, reason) => {
                let accepts = self.emit_branch(*condition, true);
                self.emit_request_statement(Request::Reject, vec![reason], span);
                self.patch_jumps(accepts);
            }
            StatementKind::Transitions(slot, transitions) => {
                self.emit_transitions(slot, transitions, span);
            }
            StatementKind::OpenElement(site) => {
                let request = DrawRequest::Open(append(&mut self.chunk.sites, site));
                self.emit_request_statement(Request::Draw(request), Vec::new(), span);
            }
            StatementKind::Request(request, operands) => {
                self.emit_request_statement(request, operands, span);
            }
        }
    }

    fn emit_request_statement(&mut self, request: Request, operands: Vec<Expr>, span: Span) {
        self.with_scope(|this| this.emit_request(request, operands, span));
    }

    fn emit_if(&mut self, cases: Vec<(Spanned, Block)>, otherwise: Option<Block>) {
        let (case_count, mut exits) = (cases.len(), Vec::new());
        for (index, (condition, body)) in cases.into_iter().enumerate() {
            let span = condition.span;
            let skips = self.emit_branch(condition, false);
            self.emit_block(body);
            if index + 1 < case_count || otherwise.is_some() {
                exits.push(self.emit_jump(Op::Jump(0), span));
            }
            self.patch_jumps(skips);
        }
        if let Some(body) = otherwise {
            self.emit_block(body);
        }
        self.patch_jumps(exits);
    }

    /// The condition follows the body, so that an iteration takes one jump.
    fn emit_while(&mut self, condition: Spanned, body: Block, span: Span) {
        let entry = self.emit_jump(Op::Jump(0), span);
        let (start, breaks) = (entry.0 + 1, self.emit_loop_body(body));
        self.patch_jump(entry);
        for repeat in self.emit_branch(condition, true) {
            self.patch_jump_to(repeat, start);
        }
        self.patch_jumps(breaks);
    }

    fn innermost_loop(&mut self) -> &mut Loop {
        self.loops.last_mut().expect("the resolver rejects `break` and `continue` outside a loop")
    }

    /// Returns the jumps of its `break`s.
    fn emit_loop_body(&mut self, body: Block) -> Vec<Jump> {
        self.loops.push(Loop::default());
        self.emit_block(body);
        let finished = self.loops.pop().expect("the loop was pushed above");
        self.patch_jumps(finished.continues);
        finished.breaks
    }

    /// A jump table leads to each state's first transition, and a failed guard to its next.
    fn emit_transitions(&mut self, slot: Slot, transitions: Vec<Transition>, span: Span) {
        let (table, root) =
            (append(&mut self.chunk.switches, FxHashMap::default()), self.use_variable(slot));
        self.emit(Op::Switch(root, table), span);
        let no_transition = self.emit_jump(Op::Jump(0), span);
        let (mut failed_guards, mut exits) = (FxHashMap::<_, Vec<_>>::default(), Vec::new());
        for (index, transition) in transitions.into_iter().enumerate() {
            let Transition { first_for, guard, fallback, body } = transition;
            let offset = (self.chunk.ops.len() - no_transition.0) as i32;
            self.chunk.switches[table as usize]
                .extend(first_for.into_iter().map(|it| (it, offset)));
            self.patch_jumps(failed_guards.remove(&Some(index)).unwrap_or_default());
            if let Some(guard) = guard {
                failed_guards.entry(fallback).or_default().extend(self.emit_branch(*guard, false));
            }
            self.emit_block(body);
            exits.push(self.emit_jump(Op::Jump(0), span));
        }
        self.patch_jumps(failed_guards.into_values().flatten().chain([no_transition]));
        self.emit_request_statement(Request::Reject, vec![Expr::none(span)], span);
        self.patch_jumps(exits);
    }
}
