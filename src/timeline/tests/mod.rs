//! The semantics of scripts, machines and motions, from scene source.

mod machines;
mod motions;
mod narration;
mod random_scripts;
mod scripts;
mod simulations;
mod visibility;
