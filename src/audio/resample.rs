//! Streaming sample rate conversion.

use std::ops::RangeInclusive;

use rubato::audioadapter_buffers::direct::InterleavedSlice;
use rubato::{Fft, FixedSync, Resampler as _};

/// The FFT's size grows with the rates if they are coprime.
const SUPPORTED_RATES: RangeInclusive<u32> = 1_000..=768_000;
const CHUNK_SIZE: usize = 1024;

/// Resamples mono audio. The output is aligned with the input and has the same duration.
pub struct Resampler {
    /// `None` if the rates are equal.
    fft: Option<Fft<f32>>,
    from_rate: u64,
    to_rate: u64,
    pending_input: Vec<f32>,
    /// The number of output samples still to discard.
    remaining_delay: usize,
    input_count: u64,
    output_count: u64,
}

impl Resampler {
    /// `None` if a rate is outside 1 to 768 kHz.
    pub fn new(from_rate: u32, to_rate: u32) -> Option<Self> {
        if !SUPPORTED_RATES.contains(&from_rate) || !SUPPORTED_RATES.contains(&to_rate) {
            return None;
        }
        let create_fft =
            || Fft::new(from_rate as usize, to_rate as usize, CHUNK_SIZE, 1, FixedSync::Both);
        let fft = (from_rate != to_rate).then(create_fft).transpose().ok()?;
        Some(Self {
            remaining_delay: fft.as_ref().map_or(0, Fft::output_delay),
            fft,
            from_rate: from_rate.into(),
            to_rate: to_rate.into(),
            pending_input: Vec::new(),
            input_count: 0,
            output_count: 0,
        })
    }

    /// Appends to `output` the samples that `input` completes.
    pub fn push(&mut self, input: &[f32], output: &mut Vec<f32>) {
        let initial_length = output.len();
        self.input_count += input.len() as u64;
        match &mut self.fft {
            None => output.extend_from_slice(input),
            Some(fft) => {
                self.pending_input.extend_from_slice(input);
                let (input_size, output_size) = (fft.input_frames_next(), fft.output_frames_next());
                for chunk in self.pending_input.chunks_exact(input_size) {
                    let start = output.len();
                    output.resize(start + output_size, 0.0);
                    let source = InterleavedSlice::new(chunk, 1, input_size);
                    let target = InterleavedSlice::new_mut(&mut output[start..], 1, output_size);
                    let (source, mut target) = source.ok().zip(target.ok()).expect("exact sizes");
                    fft.process_into_buffer(&source, &mut target, None).expect("exact sizes");
                }
                self.pending_input.drain(..self.pending_input.len() / input_size * input_size);
            }
        }
        let discarded_count = self.remaining_delay.min(output.len() - initial_length);
        output.drain(initial_length..initial_length + discarded_count);
        self.remaining_delay -= discarded_count;
        self.output_count += (output.len() - initial_length) as u64;
    }

    /// Appends the remaining samples to `output`.
    pub fn finish(mut self, output: &mut Vec<f32>) {
        let expected_count = (self.input_count * self.to_rate).div_ceil(self.from_rate);
        while self.output_count < expected_count {
            self.push(&[0.0; CHUNK_SIZE], output);
        }
        output.truncate(output.len() - (self.output_count - expected_count) as usize);
    }
}
