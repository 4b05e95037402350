//! IR expressions.

use super::{Binding, LocalRef};
use crate::base::source::Span;
use crate::base::symbol::Symbol;
use crate::builtins::Builtin;
use crate::syntax::tree::{BinaryOp, UnaryOp};
use crate::value::Value;
use crate::value::template::Template;
use crate::vm::bytecode::{ChunkId, EditKind, Request, Slot};
use crate::vm::motion::MotionDescriptor;

pub struct Expr {
    pub kind: ExprKind,
    /// Where a run-time error of this operation is reported: for `a.b`, only `b`.
    pub span: Span,
}

/// An operand with the span of its whole source, where an error about its value is reported.
pub struct Spanned {
    pub value: Expr,
    pub span: Span,
}

pub enum ExprKind {
    Constant(Value),
    Local(LocalRef),
    /// A variable of a scene or machine.
    Var(Slot),
    /// `variable[key]`, which tells the host which item is read.
    VarItem(Slot, Box<Expr>),
    /// The value of a `let` outside scripts and functions.
    Definition(ChunkId),
    Time,
    /// The operand, evaluated in the state before a transition.
    Previous(Box<Expr>),
    Unary(UnaryOp, Box<Expr>),
    /// Never `and` or `or`, which are lowered to [`ExprKind::If`].
    Binary(BinaryOp, Box<[Expr; 2]>),
    If(Box<Conditional>),
    Match(Box<Match>),
    Vector(Vec<Expr>),
    List(Vec<Expr>),
    Map(Vec<[Expr; 2]>),
    Record(Vec<(Symbol, Expr)>),
    Comprehension(Box<Comprehension>),
    /// A template and the values that it interpolates.
    Text(Box<Template>, Vec<Expr>),
    /// One text for each language.
    Translated(Vec<Expr>),
    /// A raw text, and the same text with each `\val` interpolated.
    Formula(Box<[Expr; 2]>),
    Motion(Box<MotionDescriptor>, Vec<Expr>),
    /// A function and the values that it captures.
    Closure(ChunkId, Vec<Expr>),
    /// A reference to the part of a variable at these keys.
    Reference(Slot, Vec<Expr>),
    Field(Box<Expr>, Symbol),
    /// The element at this path of names below the operand.
    Descendant(Box<Expr>, Vec<Symbol>),
    /// A collection and a key.
    Index(Box<[Expr; 2]>),
    /// Modifies a place with these operands, and evaluates to what that removes.
    Edit(EditKind, Box<Place>, Vec<Expr>),
    /// `place += value` and the like, which evaluates the keys of the place once.
    CompoundAssign(BinaryOp, Box<Place>, Box<Expr>),
    Swap(Box<[Place; 2]>),
    Call(Box<Expr>, Vec<Expr>),
    CallFunction(ChunkId, Vec<Expr>),
    CallBuiltin(&'static Builtin, Vec<Expr>),
    /// Yields a request with these operands, and evaluates to the response.
    Request(Box<Request>, Vec<Expr>),
}

pub struct Conditional {
    pub condition: Spanned,
    pub then: Expr,
    pub otherwise: Expr,
}

pub struct Match {
    pub subject: Spanned,
    /// A pattern of `None` matches every value.
    pub arms: Vec<(Option<Pattern>, Expr)>,
}

/// Matches if `subject <operator> operand` is true.
pub struct Pattern {
    pub operator: BinaryOp,
    pub operand: Spanned,
}

/// Builds a map if it has a `key`, and otherwise a list.
pub struct Comprehension {
    pub clauses: Vec<Clause>,
    pub key: Option<Expr>,
    pub value: Expr,
}

pub enum Clause {
    For(LoopHead),
    If(Spanned),
}

pub struct LoopHead {
    pub source: Spanned,
    pub index: Binding,
    pub item: Binding,
}

/// An assignable location: a variable, and the keys of a part of it.
pub struct Place {
    pub root: PlaceRoot,
    pub keys: Vec<Expr>,
    pub span: Span,
}

#[derive(Clone, Copy)]
pub enum PlaceRoot {
    Local(LocalRef),
    Var(Slot),
}

impl ExprKind {
    pub fn at(self, span: Span) -> Expr {
        Expr { kind: self, span }
    }
}

impl Expr {
    pub fn constant(value: impl Into<Value>, span: Span) -> Self {
        ExprKind::Constant(value.into()).at(span)
    }

    pub fn none(span: Span) -> Self {
        Self::constant(Value::None, span)
    }

    /// Replaces an expression that has an error, and so is never evaluated.
    pub fn invalid(span: Span) -> Self {
        Self::none(span)
    }

    pub fn not(self, span: Span) -> Self {
        ExprKind::Unary(UnaryOp::Not, Box::new(self)).at(span)
    }
}
