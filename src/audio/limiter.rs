//! A lookahead limiter without state: each gain depends only on the nearby blocks' peaks.

/// −2 dBFS, which leaves headroom for intersample peaks and lossy codecs.
pub const CEILING: f32 = 0.79;
/// Gains are computed at multiples of this sample index, and interpolated in between.
pub const BLOCK_SIZE: usize = 128;
const ATTACK_BLOCKS: usize = 4;
const RELEASE_BLOCKS: usize = 32;
/// The number of samples before and after a block that determine its gain.
pub const CONTEXT: (usize, usize) = (RELEASE_BLOCKS * BLOCK_SIZE, ATTACK_BLOCKS * BLOCK_SIZE);

/// Limits `samples`, a whole number of blocks, to [`CEILING`].
pub fn limit_peaks(samples: &mut [f32]) {
    // Index `i` is the boundary before block `i`.
    let mut gains = vec![1.0f32; samples.len() / BLOCK_SIZE + 1];
    for (index, block) in samples.as_chunks::<BLOCK_SIZE>().0.iter().enumerate() {
        let peak = block.iter().fold(0.0f32, |peak, sample| peak.max(sample.abs()));
        if peak <= CEILING {
            continue;
        }
        let required_gain = CEILING / peak;
        let ramp = |(distance, gain): (usize, &mut f32), length: usize| {
            let recovery = distance as f32 / length as f32;
            *gain = gain.min(required_gain + (1.0 - required_gain) * recovery);
        };
        let (before, after) = gains.split_at_mut(index + 1);
        let attack = before.iter_mut().rev().take(ATTACK_BLOCKS).enumerate();
        attack.for_each(|boundary| ramp(boundary, ATTACK_BLOCKS));
        let release = after.iter_mut().take(RELEASE_BLOCKS).enumerate();
        release.for_each(|boundary| ramp(boundary, RELEASE_BLOCKS));
    }
    for (block, &[from, to]) in
        samples.as_chunks_mut::<BLOCK_SIZE>().0.iter_mut().zip(gains.array_windows())
    {
        if from < 1.0 || to < 1.0 {
            apply_ramp(block, from, to);
            // Rounding can exceed the ceiling by one unit in the last place.
            block.iter_mut().for_each(|sample| *sample = sample.clamp(-CEILING, CEILING));
        }
    }
}

/// Multiplies one block by a gain that changes linearly.
pub fn apply_ramp(block: &mut [f32], from_gain: f32, to_gain: f32) {
    let slope = (to_gain - from_gain) / BLOCK_SIZE as f32;
    for (index, sample) in block.iter_mut().enumerate() {
        *sample *= from_gain + slope * index as f32;
    }
}
