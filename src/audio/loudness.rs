//! Measures the gain that normalises a clip's loudness (ITU-R BS.1770).

use ebur128::{EbuR128, Mode};

use super::SAMPLE_RATE;

const TARGET_LUFS: f64 = -18.0;
/// Keeps a recording of nothing but noise from being amplified to the level of speech.
const MAX_GAIN_DECIBELS: f64 = 30.0;
/// The standard's gating block of 400 ms. A shorter signal has no loudness.
const BLOCK_SAMPLES: usize = SAMPLE_RATE as usize * 2 / 5;

pub struct LoudnessMeter {
    meter: EbuR128,
    /// The first [`BLOCK_SAMPLES`] samples.
    head: Vec<f32>,
}

impl LoudnessMeter {
    pub fn new() -> Self {
        let meter = EbuR128::new(1, SAMPLE_RATE, Mode::I).expect("a supported configuration");
        Self { meter, head: Vec::new() }
    }

    pub fn push(&mut self, samples: &[f32]) {
        let head_count = samples.len().min(BLOCK_SAMPLES - self.head.len());
        self.head.extend_from_slice(&samples[..head_count]);
        self.meter.add_frames_f32(samples).expect("mono input has only whole frames");
    }

    /// The linear gain that gives the target loudness; 1 for silence.
    pub fn compute_gain(mut self) -> f32 {
        // A clip that is shorter than one block is measured as a loop.
        let missing_count = BLOCK_SAMPLES - self.head.len();
        self.push(&Vec::from_iter(self.head.iter().copied().cycle().take(missing_count)));
        match self.meter.loudness_global() {
            Ok(loudness) if loudness.is_finite() => {
                libm::exp10((TARGET_LUFS - loudness).min(MAX_GAIN_DECIBELS) / 20.0) as f32
            }
            _ => 1.0,
        }
    }
}
