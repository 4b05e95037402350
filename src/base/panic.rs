//! Contains the panics of libraries on an author's input.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

thread_local! {
    static IS_CONTAINED: Cell<bool> = const { Cell::new(false) };
}

/// Returns `None` if `job` panics, and prints no panic message: the caller reports a diagnostic.
pub fn contain_panic<T>(job: impl FnOnce() -> T) -> Option<T> {
    static INSTALL_HOOK: Once = Once::new();
    // A panic in WebAssembly aborts.
    if cfg!(target_family = "wasm") {
        return Some(job());
    }
    INSTALL_HOOK.call_once(|| {
        let previous_hook = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if !IS_CONTAINED.get() {
                previous_hook(info);
            }
        }));
    });
    let was_contained = IS_CONTAINED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(job));
    IS_CONTAINED.set(was_contained);
    result.ok()
}
