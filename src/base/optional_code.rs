//! Marks the code that a page omits unless its scene can use it. `web/split` finds what only
//! [`run_optional`] reaches in the web player, and `wasm/page_needs.rs` chooses a page's features.

use std::sync::atomic::{AtomicUsize, Ordering};

pub const MATHS: usize = 0;
pub const HIGHLIGHTING: usize = 1;
pub const PHOTOS: usize = 2;
pub const SVG_IMAGES: usize = 3;
/// The playground's requests. No exported page has it.
pub const EDITOR: usize = 4;

/// A bit for each feature that this process has run.
pub static USED_FEATURES: AtomicUsize = AtomicUsize::new(0);

/// Calls `body`. In a page that lacks `FEATURE`, it traps.
#[cfg_attr(target_family = "wasm", inline(never))]
pub fn run_optional<const FEATURE: usize, T>(body: impl FnOnce() -> T) -> T {
    USED_FEATURES.fetch_or(1 << FEATURE, Ordering::Relaxed);
    body()
}
