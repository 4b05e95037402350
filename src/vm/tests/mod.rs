//! The semantics of expressions, and the resource limits, from scene source.

mod expressions;
mod limits;
mod registers;
