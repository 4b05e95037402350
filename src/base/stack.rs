//! Stack growth for recursion whose depth depends on the input.

/// Runs `recurse`, on a new stack segment if the current one is nearly exhausted.
/// The WebAssembly stack cannot grow, so scene graph traversals use an explicit stack instead.
#[inline]
pub fn ensure_stack<T>(recurse: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, recurse)
}
