//! The back ends that paint a display list.

pub mod cpu;
#[cfg(not(target_family = "wasm"))]
pub mod pdf;
pub mod svg;
pub mod vector;

#[cfg(test)]
pub(crate) mod tests;
