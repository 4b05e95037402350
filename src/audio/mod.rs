//! Decodes audio files and mixes a soundtrack. All samples are mono `f32` at [`SAMPLE_RATE`].

mod clip_store;
mod codec;
mod container;
mod decode;
mod edit_list;
mod limiter;
mod loudness;
mod mixer;
mod resample;
#[cfg(test)]
mod tests;

pub use clip_store::ClipStore;
pub use decode::measure_duration;
pub use mixer::{Mixer, Soundtrack};

use crate::base::ticks::Ticks;

pub const SAMPLE_RATE: u32 = 48_000;
const TICKS_PER_SAMPLE: i64 = Ticks::SECOND.0 / SAMPLE_RATE as i64;

/// The index of the sample that is nearest to `time`.
pub fn to_sample_index(time: Ticks) -> i64 {
    time.0.saturating_add(TICKS_PER_SAMPLE / 2).div_euclid(TICKS_PER_SAMPLE)
}

pub fn to_ticks(sample_index: i64) -> Ticks {
    Ticks(sample_index.saturating_mul(TICKS_PER_SAMPLE))
}
