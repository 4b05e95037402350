//! ALSA configurations that replace the sound card with files.

use std::f64::consts::TAU;

use crate::support::TempProject;

pub const SAMPLE_RATE: usize = 48_000;
/// Canal opens the virtual device with two channels of `f32`.
const FRAME_BYTES: usize = 8;

/// Returns a value for `ALSA_CONFIG_PATH`. The microphone delivers `input`.
pub fn configure_device(project: &TempProject, input: &[f32]) -> String {
    let frames = input.iter().flat_map(|sample| [sample.to_le_bytes(); 2]);
    project.write("input.raw", Vec::from_iter(frames.flatten()));
    let [input, output] = ["input.raw", "output.raw"].map(|name| project.path(name));
    let config = format!(
        "pcm.!default {{ type asym
           playback.pcm {{ type file slave.pcm {{ type null }} file {output:?} }}
           capture.pcm {{ type file slave.pcm {{ type null }} file \"/dev/null\" infile {input:?} }}
         }}"
    );
    project.write("alsa.conf", config);
    project.path("alsa.conf").display().to_string()
}

/// The left channel of everything that has been played since the device was opened.
pub fn read_output(project: &TempProject) -> Vec<f32> {
    let bytes = std::fs::read(project.path("output.raw")).unwrap_or_default();
    let (frames, _) = bytes.as_chunks::<FRAME_BYTES>();
    frames.iter().map(|&[a, b, c, d, ..]| f32::from_le_bytes([a, b, c, d])).collect()
}

/// A sine wave of amplitude 0.25. A `frequency` of 0 gives silence.
pub fn create_tone(frequency: f64, seconds: f64) -> Vec<f32> {
    let phases =
        (0..(seconds * SAMPLE_RATE as f64) as usize).map(|i| i as f64 / SAMPLE_RATE as f64);
    phases.map(|time| (0.25 * (TAU * frequency * time).sin()) as f32).collect()
}

pub fn write_wav(project: &TempProject, name: &str, samples: &[f32]) {
    let (sample_rate, sample_format) = (SAMPLE_RATE as u32, hound::SampleFormat::Float);
    let spec = hound::WavSpec { channels: 1, sample_rate, bits_per_sample: 32, sample_format };
    let mut writer = hound::WavWriter::create(project.path(name), spec).unwrap();
    samples.iter().for_each(|&sample| writer.write_sample(sample).unwrap());
}

/// Whether some 0.1 s of `samples` has the fundamental `frequency`, by its zero crossings.
pub fn contains_tone(samples: &[f32], frequency: f64) -> bool {
    samples.as_chunks::<{ SAMPLE_RATE / 10 }>().0.iter().any(|chunk| {
        let cycle_count = chunk.windows(2).filter(|pair| pair[0] < 0.0 && pair[1] >= 0.0).count();
        (cycle_count as f64 - frequency / 10.0).abs() <= 1.0
    })
}
