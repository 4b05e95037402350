//! The compiled program, and the virtual machine that runs its bytecode.

pub mod bytecode;
pub mod dependencies;
pub mod digest;
pub mod evaluate;
pub mod host;
pub mod instruction;
pub mod machine;
pub mod motion;
pub mod program;
pub mod sound;
#[cfg(test)]
mod tests;

pub use program::Program;
