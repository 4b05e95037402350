//! IR statements. Scripts and pictures share them: both lower to requests and control flow.

use super::{Binding, Expr, LoopHead, Spanned};
use crate::base::memory;
use crate::base::source::Span;
use crate::value::Key;
use crate::vm::bytecode::{DrawRequest, ElementSite, Request, ScriptRequest, Slot};

/// A sequence of statements, and the scope of the locals that they declare.
#[derive(Default)]
pub struct Block(pub Vec<Statement>);

pub struct Statement {
    pub kind: StatementKind,
    pub span: Span,
}

pub enum StatementKind {
    Let(Binding, Expr),
    /// Evaluates the expression and discards its value.
    Expr(Expr),
    Block(Block),
    /// Runs the first case whose condition is true, or else the last block.
    If(Vec<(Spanned, Block)>, Option<Block>),
    For(Box<LoopHead>, Block),
    While(Box<Spanned>, Block),
    Break,
    Continue,
    Return(Expr),
    /// Rejects the event unless the condition is true. The second operand is the reason.
    Require(Box<Spanned>, Expr),
    /// Takes the first enabled transition from the state in this slot, or rejects the event.
    Transitions(Slot, Vec<Transition>),
    OpenElement(ElementSite),
    /// Yields a request that has no response, with these operands.
    Request(Request, Vec<Expr>),
}

pub struct Transition {
    /// The states in which it is tried first.
    pub first_for: Vec<Key>,
    pub guard: Option<Box<Spanned>>,
    /// The index of the later transition to try if `guard` is false.
    pub fallback: Option<usize>,
    /// Changes the state, and then runs the arrow's statements.
    pub body: Block,
}

impl Block {
    pub fn push(&mut self, kind: StatementKind, span: Span) {
        memory::push(&mut self.0, Statement { kind, span });
    }

    pub fn push_draw(&mut self, request: DrawRequest, operands: impl Into<Vec<Expr>>, span: Span) {
        self.push(StatementKind::Request(Request::Draw(request), operands.into()), span);
    }

    pub fn push_script(
        &mut self,
        request: ScriptRequest,
        operands: impl Into<Vec<Expr>>,
        span: Span,
    ) {
        self.push(StatementKind::Request(Request::Script(request), operands.into()), span);
    }
}
