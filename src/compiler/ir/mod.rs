//! The intermediate representation (IR): checked trees in which every name is resolved.
//!
//! It borrows nothing from the syntax tree, and assumes neither a stack nor a register machine.
//! Operands are evaluated in the order of their fields.
//!
//! Its depth is at most a small multiple of `limits::NESTING`, so dropping it cannot overflow the
//! stack. To keep that true, a sequence of unbounded length must be a `Vec` and not a chain of
//! nodes, and a closure refers to its body by `ChunkId`.

mod expression;
mod manifest;
mod statement;

pub use self::expression::*;
pub use self::manifest::*;
pub use self::statement::*;
use crate::base::source::Span;
use crate::base::symbol::Symbol;
use crate::syntax::tree::{self, Name};
use crate::vm::bytecode::Dependency;

pub struct Module {
    /// Indexed by `ChunkId`.
    pub functions: Vec<Function>,
    pub manifest: Manifest,
}

/// Anything that is executed: a function, closure, definition, script, picture or event.
pub struct Function {
    pub signature: Signature,
    pub parameters: Vec<Parameter>,
    pub body: Block,
    /// The return value if `body` runs to its end. It is outside the scope of `body`.
    pub result: Expr,
    /// Every [`LocalId`] in the function is below this.
    pub local_count: usize,
    /// The locals whose cells a branch captures.
    pub shared_locals: Vec<LocalId>,
    /// Its direct dependencies, in source order.
    pub dependencies: Vec<(Dependency, Span)>,
}

impl From<Signature> for Function {
    /// A function with an empty body.
    fn from(signature: Signature) -> Self {
        let result = Expr::none(signature.span);
        let (parameters, body, shared_locals, dependencies) = Default::default();
        Self { signature, parameters, body, result, local_count: 0, shared_locals, dependencies }
    }
}

#[derive(Clone, Default)]
pub struct Signature {
    pub name: Option<Symbol>,
    pub span: Span,
    pub parameters: Vec<Symbol>,
    /// The minimum number of arguments.
    pub required_count: usize,
}

impl Signature {
    pub fn named(name: Name, parameters: &[tree::Parameter]) -> Self {
        Self { name: Some(name.symbol), ..Self::anonymous(name.span, parameters) }
    }

    pub fn anonymous(span: Span, parameters: &[tree::Parameter]) -> Self {
        let last_required = parameters.iter().rposition(|parameter| parameter.default.is_none());
        Self {
            name: None,
            span,
            parameters: parameters.iter().map(|parameter| parameter.name.symbol).collect(),
            required_count: last_required.map_or(0, |index| index + 1),
        }
    }
}

pub struct Parameter {
    pub binding: Binding,
    pub default: Option<Spanned>,
}

/// Identifies a local variable within its function. Code generation assigns its storage.
#[derive(Clone, Copy, PartialEq)]
pub struct LocalId(pub u32);

/// The declaration of a local variable.
#[derive(Clone, Copy)]
pub struct Binding {
    pub id: LocalId,
    /// Whether the value is boxed in a cell, which the branches of a `together` share.
    pub is_cell: bool,
    pub span: Span,
}

/// A use of a local variable.
#[derive(Clone, Copy)]
pub struct LocalRef {
    pub storage: Storage,
    /// Whether the access goes through the cell that `storage` holds.
    pub is_cell: bool,
}

#[derive(Clone, Copy)]
pub enum Storage {
    Local(LocalId),
    /// An index into the captures of the running closure.
    Capture(u32),
}
