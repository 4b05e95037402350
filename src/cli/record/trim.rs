//! Finds the speech in a take, excluding the silence and the key clicks around it.

use std::ops::Range;

const WINDOWS_PER_SECOND: usize = 100;
/// A sound of fewer windows than this, such as a key click, is not speech.
const MIN_SPEECH_WINDOWS: usize = 8;
/// The windows that are kept on each side, for quiet consonants and reverberation.
const PADDING_WINDOWS: usize = 25;
/// The RMS level of speech relative to the loudest sustained level: -30 dB.
const RELATIVE_THRESHOLD: f32 = 0.032;
/// A take that never sustains this RMS level, -60 dBFS, is silent.
const SILENCE_THRESHOLD: f32 = 0.001;

/// The range of `samples` to keep, or `None` if they are silent.
pub fn find_speech_range(samples: &[f32], sample_rate: u32) -> Option<Range<usize>> {
    let window_length = (sample_rate as usize / WINDOWS_PER_SECOND).max(1);
    let compute_rms = |window: &[f32]| {
        (window.iter().map(|sample| sample * sample).sum::<f32>() / window.len() as f32).sqrt()
    };
    let levels = Vec::from_iter(samples.chunks(window_length).map(compute_rms));
    let runs = levels.windows(MIN_SPEECH_WINDOWS);
    let sustained = Vec::from_iter(runs.map(|run| run.iter().copied().fold(f32::MAX, f32::min)));
    let loudest = sustained.iter().copied().fold(0.0, f32::max);
    let is_speech = |&level: &f32| level >= (loudest * RELATIVE_THRESHOLD).max(SILENCE_THRESHOLD);
    let start = sustained.iter().position(is_speech)?.saturating_sub(PADDING_WINDOWS);
    let end = sustained.iter().rposition(is_speech)? + MIN_SPEECH_WINDOWS + PADDING_WINDOWS;
    Some(start * window_length..samples.len().min(end * window_length))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clicks_and_silence_are_trimmed_but_inner_pauses_are_kept() {
        let mut samples = vec![0.0001; 5000];
        samples[..30].fill(0.9);
        samples[1000..1500].fill(0.1);
        samples[2500..3000].fill(0.02);
        samples[4970..].fill(0.9);
        assert_eq!(find_speech_range(&samples, 1000), Some(750..3250));
        assert_eq!(find_speech_range(&samples[..900], 1000), None);
        assert_eq!(find_speech_range(&[], 1000), None);
    }
}
