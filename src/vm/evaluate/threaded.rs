//! Threaded code: a handler for each instruction, which ends by calling the next one's.
//!
//! An optimised native build turns those calls into jumps, which takes about half the time of a
//! `match` in a loop. In any other build, each handler returns to the interpreter's loop.

use std::hint::{cold_path, unreachable_unchecked};

use glam::DVec2;

use super::dispatch::{Cursor, Interpreter};
use super::fast_paths::FastPath;
use crate::value::operators::{divide_floored, modulo, raise_to_power};
use crate::vm::bytecode::Request;
use crate::vm::instruction::{Binary, Op, Register, Unary};

const IS_THREADED: bool = !cfg!(any(debug_assertions, target_family = "wasm"));

type Handler = fn(&mut Interpreter, Cursor) -> Cursor;

/// Runs instructions from `cursor` on, at most until the quantum ends or one needs its general form.
#[inline(always)]
pub(super) fn run_fast_paths(interpreter: &mut Interpreter, cursor: Cursor) -> Cursor {
    if cursor.has_ended_quantum() {
        cold_path();
        return cursor;
    }
    // SAFETY: a chunk ends with `Return`, and its jumps stay inside it. `Op` starts with its tag,
    // which indexes `HANDLERS`.
    let handler = unsafe { HANDLERS.get_unchecked(usize::from(*cursor.next.cast::<u8>())) };
    handler(interpreter, cursor)
}

/// Defines `HANDLERS`. Each body gives the next cursor, or `None` if its fast path does not apply.
/// It is compiled twice: as a leaf function, which saves no machine registers, and in full.
macro_rules! define_handlers {
    (|$this:ident, $cursor:ident| $($pattern:pat => $body:expr,)*) => {
        static HANDLERS: [Handler; [$(stringify!($pattern)),*].len()] = [$({
            #[inline(never)]
            fn handle<const IS_LEAF: bool>(interpreter: &mut Interpreter, cursor: Cursor) -> Cursor {
                // SAFETY: the handlers are in the order of the variants, as debug builds assert.
                let $pattern = (unsafe { &*cursor.next }) else { unsafe { unreachable_unchecked() } };
                #[allow(unused_mut, unused_variables, reason = "some bodies use neither")]
                let (mut $this, $cursor) = (FastPath::<IS_LEAF>(interpreter), cursor.advance(1));
                let result: Option<Cursor> = $body;
                match result {
                    Some(next) if IS_THREADED => run_fast_paths(interpreter, next),
                    Some(next) => next,
                    None if IS_LEAF => {
                        cold_path();
                        handle::<false>(interpreter, cursor)
                    }
                    None => {
                        interpreter.needs_general_form = true;
                        cursor
                    }
                }
            }
            handle::<true>
        }),*];
    };
}

/// The cursor after an instruction that does not jump.
#[inline(always)]
fn proceed(cursor: Cursor, result: Option<()>) -> Option<Cursor> {
    result.map(|()| cursor)
}

#[inline(always)]
fn branch(cursor: Cursor, is_taken: Option<bool>, offset: i32) -> Option<Cursor> {
    // A conditional move would make the next dispatch wait for the condition.
    if is_taken? {
        return Some(cursor.jump(offset));
    }
    cold_path();
    Some(cursor)
}

define_handlers! { |this, cursor|
    Op::Move(it) => proceed(cursor, this.try_move(it)),
    Op::Release(register) => proceed(cursor, this.try_release(register.as_temporary())),
    Op::Negate(it) => proceed(cursor, this.try_negate(it)),
    Op::Not(it) => proceed(cursor, this.try_not(it)),
    Op::Add(it) => proceed(cursor, this.try_additive(it, |a, b| a + b)),
    Op::Subtract(it) => proceed(cursor, this.try_additive(it, |a, b| a - b)),
    Op::Multiply(it) => proceed(cursor, this.try_multiply(it)),
    Op::Divide(it) => proceed(cursor, this.try_divide(it)),
    Op::Mod(it) => proceed(cursor, this.try_division(it, |_, remainder| remainder, modulo)),
    Op::Div(it) => proceed(cursor, this.try_division(it, |quotient, _| quotient, divide_floored)),
    Op::Power(it) => proceed(cursor, this.try_numbers(it, raise_to_power)),
    Op::Binary(operator, it) => proceed(cursor, this.try_operator(*operator, it)),
    Op::Vec2(it) => proceed(cursor, this.try_numbers(it, DVec2::new)),

    Op::Jump(offset) => Some(cursor.jump(*offset)),
    Op::JumpIf { expected, condition, offset } => {
        branch(cursor, this.get_bool(*condition).map(|actual| actual == *expected), *offset)
    },
    Op::JumpIfLess(it) => branch(cursor, this.try_comparison(it, |a, b| a < b), it.offset),
    Op::JumpIfLessOrEqual(it) => branch(cursor, this.try_comparison(it, |a, b| a <= b), it.offset),
    Op::JumpIfGreater(it) => branch(cursor, this.try_comparison(it, |a, b| a > b), it.offset),
    Op::JumpIfGreaterOrEqual(it) => branch(cursor, this.try_comparison(it, |a, b| a >= b), it.offset),
    Op::JumpIfEqual(it) => branch(cursor, this.try_equality(it), it.offset),
    Op::JumpIfIn(it) => branch(cursor, this.try_membership(it), it.offset),
    Op::JumpIfPresent(parameter, offset) => branch(cursor, Some(this.is_present(*parameter)), *offset),
    Op::Switch(..) => None,
    Op::BeginLoop(it, offset) => this.try_begin_loop(it).map(|()| cursor.jump(*offset)),
    Op::Next(source, offset) => branch(cursor, this.try_next(*source), *offset),

    Op::Index(it) => proceed(cursor, this.try_index(it)),
    Op::Field(axis, it, name) => proceed(cursor, this.try_field(*axis, it, *name)),
    Op::ChainedIndex(Binary { left, right, .. }) => this.try_indexed_chain(*left, *right, cursor),
    Op::ChainedField(_, Unary { source, .. }, name) => this.try_field_chain(*source, *name, cursor),
    Op::Child(..) => None,

    Op::SetVariable { root, value } => proceed(cursor, this.try_set(*root, &[], *value)),
    Op::AddAssign { root, value } => proceed(cursor, this.try_add_assign(*root, *value)),
    Op::SetItem { root, key, value } => proceed(cursor, this.try_set(*root, &[*key], *value)),
    Op::SetNestedItem { root, keys, value } => proceed(cursor, this.try_set(*root, keys, *value)),
    Op::SwapItems { root, keys, offset } => branch(cursor, Some(this.try_swap(*root, keys).is_some()), *offset),
    Op::Push { root, value } => proceed(cursor, this.try_push(*root, *value)),
    Op::Pop(it) => proceed(cursor, this.try_pop(it)),
    Op::Edit { .. } => None,
    Op::NewList(_) => None,
    Op::Construct(..) => None,

    Op::CallCode(arguments, code) => this.try_call(*code, arguments, &[], cursor),
    Op::Call(arguments, callee) => this.try_call_value(*callee, arguments, cursor),
    Op::CallBuiltin(..) => None,
    Op::CallUnary(..) => None,
    Op::Abs(it, _) => proceed(cursor, this.try_number(it, f64::abs)),
    Op::Sqrt(it, _) => proceed(cursor, this.try_number(it, f64::sqrt)),
    Op::Floor(it, _) => proceed(cursor, this.try_number(it, f64::floor)),
    Op::Length(it, _) => proceed(cursor, this.try_length(it)),
    Op::Len(it, _) => proceed(cursor, this.try_len(it)),
    Op::Min(it, _) => proceed(cursor, this.try_extremum(it, |a, b| b < a)),
    Op::Max(it, _) => proceed(cursor, this.try_extremum(it, |a, b| b > a)),
    Op::Dot(it, _) => proceed(cursor, this.try_dot(it)),
    Op::Return { value, local_count } => this.try_return(*value, *local_count, cursor),

    Op::MakeCell(_) => None,
    Op::ReadCell(_) => None,
    Op::Time(_) => None,
    Op::Previous(_) => None,
    Op::NoMatch(_) => None,
    Op::Yield { .. } => None,
}

// `Yield` is the last variant, so every tag has a handler.
const _: () = {
    let (first, request) = (Register::FIRST, Request::Reject);
    let last = Op::Yield { count: 0, first, request };
    // SAFETY: `Op` starts with its tag.
    assert!(unsafe { *(&raw const last).cast::<u8>() } as usize + 1 == HANDLERS.len());
};
