//! Machines: firing events, and exploring what they can reach.

pub mod automaton;
pub mod comparison;
mod derive;
pub mod dfa;
mod encoding;
pub mod explore;
pub mod fire;
pub mod formats;
pub mod group;
mod minimal_table;
pub mod projection;
mod run;
pub mod search;
mod system;
#[cfg(test)]
mod tests;
mod trace;
mod verify;
mod warnings;

pub use system::ExploreOptions;
pub use trace::Counterexample;
pub use verify::verify;
