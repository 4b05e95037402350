//! Small value types that every layer shares.

pub mod affine;
pub mod budget;
pub mod colormap;
pub mod colour;
pub mod diagnostic;
mod diagnostic_code;
pub mod ease;
pub mod files;
pub mod gradient;
pub mod graphemes;
pub mod hash;
pub mod keyframes;
pub mod limits;
pub mod memory;
pub mod music;
pub mod number_format;
pub mod optional_code;
pub mod panic;
pub mod report;
pub mod rich_text;
pub mod sound;
pub mod source;
pub mod stack;
pub mod suggest;
pub mod symbol;
pub mod text_style;
pub mod theme;
pub mod ticks;
pub mod voice;

/// A proptest configuration with a fixed seed.
#[cfg(test)]
pub fn seeded_config() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
