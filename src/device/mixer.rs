//! Sums the active voices in the device's callback. Unlike `audio::Mixer`, which supplies each
//! voice's samples, it reads no file and has no lookahead, so it reacts to input within one buffer.

use std::sync::mpsc::{Receiver, TryRecvError};

use crate::audio::to_sample_index;
use crate::base::ticks::Ticks;

/// The length of the fade that prevents a click when a voice starts or stops inside its clip.
const FADE_SAMPLES: i64 = 240;
const LIMITER_CEILING: f32 = 0.98;
/// The fraction of the limiter's gain reduction that remains after one sample.
const LIMITER_RELEASE: f32 = 0.9998;

/// Consecutive samples of a voice.
#[derive(Default)]
pub struct Block {
    /// The index of the first sample, relative to the voice's origin.
    pub offset: i64,
    pub samples: Vec<f32>,
}

pub struct MixerVoice {
    id: u64,
    blocks: Receiver<Block>,
    block: Block,
    /// This and `max_delay` are in samples.
    origin: i64,
    max_delay: i64,
    /// `(sample index, gain)` points, in ascending order. There is at least one.
    envelope: Vec<(i64, f32)>,
    /// The fade's level, from 0 to `FADE_SAMPLES`; `None` until the first sample has played.
    fade_level: Option<i64>,
    is_stopping: bool,
}

impl MixerVoice {
    pub fn new(
        id: u64,
        blocks: Receiver<Block>,
        origin: Ticks,
        max_delay: Ticks,
        gain: f64,
    ) -> Self {
        Self {
            id,
            blocks,
            block: Block::default(),
            origin: to_sample_index(origin),
            max_delay: to_sample_index(max_delay),
            envelope: vec![(0, gain as f32)],
            fade_level: None,
            is_stopping: false,
        }
    }

    /// Adds the voice to `output`, whose first sample has the index `start`. Returns whether the
    /// voice is still active.
    fn mix_into(&mut self, output: &mut [f32], start: i64) -> bool {
        for (index, sum) in (start..).zip(output) {
            let sample = match self.read_sample(index) {
                Ok(sample) => sample,
                Err(TryRecvError::Empty) if !self.is_stopping => continue,
                Err(_) => return false,
            };
            let initial_level = if index == self.origin { FADE_SAMPLES } else { 0 };
            let level = match self.fade_level {
                None if self.is_stopping => return false,
                Some(0) if self.is_stopping => return false,
                Some(level) if self.is_stopping => level - 1,
                Some(level) => FADE_SAMPLES.min(level + 1),
                None => initial_level,
            };
            self.fade_level = Some(level);
            *sum += sample * self.gain_at(index) * (level as f32 / FADE_SAMPLES as f32);
        }
        true
    }

    /// Blocks that arrive late are skipped, so the voice stays synchronised.
    fn read_sample(&mut self, index: i64) -> Result<f32, TryRecvError> {
        loop {
            let Ok(offset) = usize::try_from(index - self.origin - self.block.offset) else {
                return Err(TryRecvError::Empty);
            };
            if let Some(&sample) = self.block.samples.get(offset) {
                return Ok(sample);
            }
            self.block = self.blocks.try_recv()?;
            self.origin += (index - self.origin).clamp(0, std::mem::take(&mut self.max_delay));
        }
    }

    fn gain_at(&self, index: i64) -> f32 {
        let next = self.envelope.partition_point(|&(point_index, _)| point_index <= index);
        let (start, start_gain) = self.envelope[next.saturating_sub(1)];
        match self.envelope.get(next).filter(|_| next > 0) {
            Some(&(end, end_gain)) => {
                start_gain + (end_gain - start_gain) * (index - start) as f32 / (end - start) as f32
            }
            None => start_gain,
        }
    }
}

#[derive(Default)]
pub struct LiveMixer {
    voices: Vec<MixerVoice>,
    /// 1 minus the limiter's gain.
    gain_reduction: f32,
}

impl LiveMixer {
    pub fn add_voice(&mut self, voice: MixerVoice) {
        self.voices.push(voice);
    }

    pub fn stop_voice(&mut self, id: u64) {
        self.voices.iter_mut().for_each(|voice| voice.is_stopping |= voice.id == id);
    }

    pub fn stop_all(&mut self) {
        self.voices.iter_mut().for_each(|voice| voice.is_stopping = true);
    }

    pub fn set_envelope(&mut self, id: u64, points: &[(Ticks, f64)]) {
        if let Some(voice) = self.voices.iter_mut().find(|voice| voice.id == id) {
            let convert = |&(time, gain): &(Ticks, f64)| (to_sample_index(time), gain as f32);
            voice.envelope = points.iter().map(convert).collect();
        }
    }

    pub fn is_idle(&self) -> bool {
        self.voices.is_empty()
    }

    /// Writes the mono mix from the clock time `time` on.
    pub fn fill(&mut self, output: &mut [f32], time: Ticks) {
        output.fill(0.0);
        self.voices.retain_mut(|voice| voice.mix_into(output, to_sample_index(time)));
        for sample in output {
            let required = 1.0 - LIMITER_CEILING / sample.abs().max(LIMITER_CEILING);
            self.gain_reduction = required.max(self.gain_reduction * LIMITER_RELEASE);
            *sample *= 1.0 - self.gain_reduction;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc::channel;

    use super::*;
    use crate::audio::to_ticks;

    /// A voice of 2,000 samples in two blocks, whose sample `n` is `n / 4096`.
    fn create_ramp(origin: i64, max_delay: i64, gain: f64) -> MixerVoice {
        let (sender, blocks) = channel();
        for offset in [0, 1000] {
            let samples = (offset..offset + 1000).map(|index| index as f32 / 4096.0).collect();
            sender.send(Block { offset, samples }).unwrap();
        }
        MixerVoice::new(1, blocks, to_ticks(origin), to_ticks(max_delay), gain)
    }

    /// `count` samples from the index `start`, scaled so that a ramp yields its clip indices.
    fn mix_samples(mixer: &mut LiveMixer, start: i64, count: usize) -> Vec<f32> {
        let mut output = vec![1.0; count];
        mixer.fill(&mut output, to_ticks(start));
        output.iter().map(|sample| sample * 4096.0).collect()
    }

    fn create_mixer(voice: MixerVoice) -> LiveMixer {
        LiveMixer { voices: vec![voice], ..LiveMixer::default() }
    }

    #[test]
    fn a_voice_starts_at_its_origin_and_is_removed_at_its_end() {
        let mixer = &mut create_mixer(create_ramp(100, 0, 1.0));
        let expected = (0..2200).map(|i| if (100..2100).contains(&i) { i - 100 } else { 0 } as f32);
        assert_eq!(mix_samples(mixer, 0, 2200), Vec::from_iter(expected));
        assert!(mixer.is_idle());
    }

    #[test]
    fn a_late_voice_is_delayed_by_at_most_max_delay() {
        for (max_delay, expected) in [(0, 1500.0), (200, 1300.0), (5000, 300.0)] {
            let mixer = &mut create_mixer(create_ramp(0, max_delay, 1.0));
            assert_eq!(mix_samples(mixer, 1200, 400)[300], expected);
        }
    }

    #[test]
    fn a_stopped_voice_fades_out() {
        let mixer = &mut create_mixer(create_ramp(0, 0, 1.0));
        mix_samples(mixer, 0, 1000);
        mixer.stop_voice(1);
        let output = mix_samples(mixer, 1000, 300);
        assert!(output[0] > 990.0 && (500.0..600.0).contains(&output[120]) && output[240] == 0.0);
        assert!(mixer.is_idle());
    }

    #[test]
    fn the_envelope_is_interpolated_and_the_mix_never_clips() {
        let mixer = &mut create_mixer(create_ramp(0, 0, 1.0));
        mixer.set_envelope(1, &[(Ticks::ZERO, 0.0), (to_ticks(1000), 1.0)]);
        assert_eq!(mix_samples(mixer, 0, 1000)[500], 250.0);
        mixer.add_voice(create_ramp(0, 0, 50.0));
        assert!(mix_samples(mixer, 1000, 1000).iter().all(|&sample| sample <= 4096.0));
    }
}
