//! The instruction set of the register machine.

use super::bytecode::{ChunkId, EditKind, Request, Slot};
use crate::base::symbol::Symbol;
use crate::syntax::tree::BinaryOp;
use crate::value::{Builtin, Value};

const VALUE_SIZE: u32 = size_of::<Value>() as u32;
/// The low bits of an operand, which are zero in the byte offset of a value.
const SPACE_MASK: u32 = 7;
const _: () = assert!(VALUE_SIZE & SPACE_MASK == 0);

/// The array that an operand indexes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    /// A register of the frame.
    Local,
    /// A register that is read once. Its reader releases it, so that no stale reference forces a
    /// copy on write.
    Temporary,
    /// The chunk's constants.
    Constant,
    /// The running closure's captures.
    Capture,
    /// The variables of the scene and its machines, by `Slot`.
    Variable,
    /// The `let`s outside scripts and functions, by `ChunkId`.
    Definition,
}

/// The address of a value: a [`Space`] and a byte offset into it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand(u32);

/// The byte offset of a register in its frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Register(u32);

impl Operand {
    pub fn new(space: Space, index: u32) -> Self {
        Self(index * VALUE_SIZE + space as u32)
    }

    #[inline(always)]
    pub fn is_in(self, space: Space) -> bool {
        self.space_index() == space as usize
    }

    /// Whether reading it may have to call the host or evaluate a definition.
    #[inline(always)]
    pub fn is_external(self) -> bool {
        self.space_index() >= Space::Variable as usize
    }

    #[inline(always)]
    pub fn space_index(self) -> usize {
        (self.0 & SPACE_MASK) as usize
    }

    /// The byte offset plus [`Self::space_index`].
    #[inline(always)]
    pub fn to_bits(self) -> usize {
        self.0 as usize
    }

    #[inline(always)]
    pub fn index(self) -> u32 {
        self.0 / VALUE_SIZE
    }
}

impl Register {
    pub const FIRST: Self = Self(0);

    #[inline(always)]
    pub fn new(index: u32) -> Self {
        Self(index * VALUE_SIZE)
    }

    #[inline(always)]
    pub fn byte_offset(self) -> usize {
        self.0 as usize
    }

    /// The register that is `count` after this one.
    #[inline(always)]
    pub fn skip(self, count: u32) -> Self {
        Self(self.0 + count * VALUE_SIZE)
    }

    #[inline(always)]
    pub fn as_local(self) -> Operand {
        Operand(self.0 + Space::Local as u32)
    }

    #[inline(always)]
    pub fn as_temporary(self) -> Operand {
        Operand(self.0 + Space::Temporary as u32)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Unary {
    pub destination: Register,
    pub source: Operand,
}

#[derive(Clone, Copy, Debug)]
pub struct Binary {
    pub destination: Register,
    pub left: Operand,
    pub right: Operand,
}

/// Jumps by `offset` if the result of the comparison equals `expected`.
#[derive(Clone, Copy, Debug)]
pub struct Comparison {
    pub left: Operand,
    pub right: Operand,
    pub offset: i32,
    pub expected: bool,
}

/// An operation on the `count` temporaries from `first` on.
#[derive(Clone, Copy, Debug)]
pub struct Variadic {
    pub destination: Register,
    pub first: Register,
    pub count: u32,
}

/// The component of a vector that a field's name selects.
#[derive(Clone, Copy, Debug)]
pub enum Axis {
    X,
    Y,
    Z,
    None,
}

/// An instruction. A jump's offset counts instructions from the one after it.
///
/// The `root` of a write is a local or a variable, and differs from the write's other operands.
// The tag indexes the handlers in `evaluate/threaded.rs`, which have the same order. Fields are ordered to fit 24 bytes.
#[derive(Clone, Copy, Debug)]
#[repr(u8)]
pub enum Op {
    Move(Unary),
    /// Releases a temporary that nothing reads.
    Release(Register),
    Negate(Unary),
    Not(Unary),
    Add(Binary),
    Subtract(Binary),
    Multiply(Binary),
    Divide(Binary),
    Mod(Binary),
    Div(Binary),
    Power(Binary),
    /// Any other operator.
    Binary(BinaryOp, Binary),
    Vec2(Binary),

    Jump(i32),
    JumpIf {
        expected: bool,
        condition: Operand,
        offset: i32,
    },
    JumpIfLess(Comparison),
    JumpIfLessOrEqual(Comparison),
    JumpIfGreater(Comparison),
    JumpIfGreaterOrEqual(Comparison),
    JumpIfEqual(Comparison),
    JumpIfIn(Comparison),
    /// Jumps if the parameter was given an argument.
    JumpIfPresent(Register, i32),
    /// Jumps if the operand has an offset in this table of `Chunk::switches`.
    Switch(Operand, u32),
    /// Starts a loop, whose source, index and item are in three registers from `destination` on,
    /// and jumps to its `Next`.
    BeginLoop(Unary, i32),
    /// Advances the loop at this register, and jumps to its body unless it has ended.
    Next(Register, i32),

    Index(Binary),
    Field(Axis, Unary, Symbol),
    /// An `Index` or `Field` whose result is the container of the next instruction, which is
    /// another of these four. The chain is followed by reference.
    ChainedIndex(Binary),
    ChainedField(Axis, Unary, Symbol),
    /// The element with this name inside `source`.
    Child(Unary, Symbol),

    SetVariable {
        root: Operand,
        value: Operand,
    },
    /// `root += value`, which appends to a list or a text in place.
    AddAssign {
        root: Operand,
        value: Operand,
    },
    SetItem {
        root: Operand,
        key: Operand,
        value: Operand,
    },
    SetNestedItem {
        root: Operand,
        keys: [Operand; 2],
        value: Operand,
    },
    /// Swaps two items of a list in place and jumps, or else leaves that to the next instructions.
    SwapItems {
        root: Operand,
        keys: [Operand; 2],
        offset: i32,
    },
    Push {
        root: Operand,
        value: Operand,
    },
    /// `source` is the root.
    Pop(Unary),
    /// Any write. Its operands are the keys and then those of `kind`, and its result is the removed
    /// value. With `is_cell`, `root` is a local or a capture that holds a cell.
    Edit {
        kind: EditKind,
        is_cell: bool,
        root: Operand,
        operands: Variadic,
    },
    /// An empty list with the capacity for the items of `source`, which it does not release.
    NewList(Unary),
    Construct(Variadic, Constructor),

    /// Calls a chunk with an argument for each parameter. Its frame starts at the first.
    CallCode(Variadic, ChunkId),
    /// Calls a value, which is a register, a constant or a capture, and is not released.
    Call(Variadic, Operand),
    CallBuiltin(Variadic, &'static Builtin),
    CallUnary(Unary, &'static Builtin),
    /// Built-ins with a fast path for their usual arguments.
    Abs(Unary, &'static Builtin),
    Sqrt(Unary, &'static Builtin),
    Floor(Unary, &'static Builtin),
    Length(Unary, &'static Builtin),
    Len(Unary, &'static Builtin),
    Min(Binary, &'static Builtin),
    Max(Binary, &'static Builtin),
    Dot(Binary, &'static Builtin),
    /// Releases the first `local_count` registers, and returns.
    Return {
        value: Operand,
        local_count: u32,
    },

    MakeCell(Unary),
    ReadCell(Unary),
    Time(Register),
    /// Starts or stops reading the state from before a transition.
    Previous(bool),
    NoMatch(Operand),
    /// Suspends the coroutine. The response, if there is one, replaces the `first` operand.
    Yield {
        count: u16,
        first: Register,
        request: Request,
    },
}

/// What [`Op::Construct`] builds. A number is an index into a table of the chunk.
#[derive(Clone, Copy, Debug)]
pub enum Constructor {
    Vec3,
    List,
    /// From alternating keys and values.
    Map,
    Record(u32),
    Text(u32),
    /// From a text for each language.
    Translated,
    /// From a raw text and its filled-in form as a formula.
    Formula,
    Motion(u32),
    Closure(ChunkId),
    /// The keys and the current value that they lead to, as a [`Value::Place`].
    Place(Slot),
}

impl Op {
    pub fn visit_operands(&mut self, mut visit: impl FnMut(&mut Operand)) {
        use Op::*;
        match self {
            Move(operands)
            | Negate(operands)
            | Not(operands)
            | BeginLoop(operands, _)
            | Field(_, operands, _)
            | ChainedField(_, operands, _)
            | Child(operands, _)
            | Pop(operands)
            | NewList(operands)
            | CallUnary(operands, _)
            | Abs(operands, _)
            | Sqrt(operands, _)
            | Floor(operands, _)
            | Length(operands, _)
            | Len(operands, _)
            | MakeCell(operands)
            | ReadCell(operands) => visit(&mut operands.source),
            Add(operands)
            | Subtract(operands)
            | Multiply(operands)
            | Divide(operands)
            | Mod(operands)
            | Div(operands)
            | Power(operands)
            | Binary(_, operands)
            | Vec2(operands)
            | Index(operands)
            | ChainedIndex(operands)
            | Min(operands, _)
            | Max(operands, _)
            | Dot(operands, _) => {
                [&mut operands.left, &mut operands.right].into_iter().for_each(visit)
            }
            JumpIfLess(operands)
            | JumpIfLessOrEqual(operands)
            | JumpIfGreater(operands)
            | JumpIfGreaterOrEqual(operands)
            | JumpIfEqual(operands)
            | JumpIfIn(operands) => {
                [&mut operands.left, &mut operands.right].into_iter().for_each(visit)
            }
            JumpIf { condition: operand, .. }
            | Switch(operand, _)
            | Edit { root: operand, .. }
            | Call(_, operand)
            | Return { value: operand, .. }
            | NoMatch(operand) => visit(operand),
            SetVariable { root, value } | AddAssign { root, value } | Push { root, value } => {
                [root, value].into_iter().for_each(visit);
            }
            SetItem { root, key, value } => [root, key, value].into_iter().for_each(visit),
            SwapItems { root, keys: [first, second], .. } => {
                [root, first, second].into_iter().for_each(visit)
            }
            SetNestedItem { root, keys: [first, second], value } => {
                [root, first, second, value].into_iter().for_each(visit);
            }
            Release(_) | Jump(_) | JumpIfPresent(..) | Next(..) | Construct(..) | CallCode(..) => {}
            CallBuiltin(..) | Time(_) | Previous(_) | Yield { .. } => {}
        }
    }

    /// The offset of a jump.
    pub fn offset_mut(&mut self) -> Option<&mut i32> {
        match self {
            Self::Jump(offset)
            | Self::JumpIf { offset, .. }
            | Self::JumpIfLess(Comparison { offset, .. })
            | Self::JumpIfLessOrEqual(Comparison { offset, .. })
            | Self::JumpIfGreater(Comparison { offset, .. })
            | Self::JumpIfGreaterOrEqual(Comparison { offset, .. })
            | Self::JumpIfEqual(Comparison { offset, .. })
            | Self::JumpIfIn(Comparison { offset, .. })
            | Self::SwapItems { offset, .. }
            | Self::JumpIfPresent(_, offset)
            | Self::BeginLoop(_, offset)
            | Self::Next(_, offset) => Some(offset),
            _ => None,
        }
    }
}
