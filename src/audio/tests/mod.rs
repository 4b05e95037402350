mod decoding;
mod mixing;

use std::f64::consts::TAU;
use std::path::PathBuf;

use super::{ClipStore, Mixer, SAMPLE_RATE, Soundtrack};
use crate::base::diagnostic::Result;
use crate::fs::disk::DiskFiles;
use crate::fs::scene_files::SceneFiles;

/// A temporary directory with an empty main file.
struct Fixture {
    directory: tempfile::TempDir,
    files: SceneFiles,
    store: ClipStore,
}

impl Fixture {
    fn new() -> Self {
        let directory = tempfile::tempdir().unwrap();
        let main = directory.path().join("main.scene");
        std::fs::write(&main, "").unwrap();
        let files = SceneFiles::new(DiskFiles::open(&main, None).unwrap(), &Default::default());
        Self { directory, files, store: ClipStore::default() }
    }

    fn locate(&self, name: &str) -> PathBuf {
        self.directory.path().join(name)
    }

    fn write_wav(&self, name: &str, sample_rate: u32, samples: &[f32]) {
        let sample_format = hound::SampleFormat::Float;
        let format =
            hound::WavSpec { channels: 1, sample_rate, bits_per_sample: 32, sample_format };
        let mut writer = hound::WavWriter::create(self.locate(name), format).unwrap();
        samples.iter().for_each(|&sample| writer.write_sample(sample).unwrap());
        writer.finalize().unwrap();
    }

    fn create_mixer(&self, soundtrack: &Soundtrack) -> Result<Mixer> {
        Mixer::new(soundtrack, &self.store, &self.files, &Default::default())
    }
}

fn generate_sine(frequency: f64, amplitude: f64, seconds: f64) -> Vec<f32> {
    let rate = f64::from(SAMPLE_RATE);
    let sample = |index| (amplitude * (TAU * frequency * f64::from(index) / rate).sin()) as f32;
    (0..(seconds * rate) as u32).map(sample).collect()
}

fn read_mix(mixer: &Mixer, start: i64, count: usize) -> Vec<f32> {
    let mut samples = vec![f32::NAN; count];
    mixer.fill(start, &mut samples).unwrap();
    samples
}

fn measure_peak(samples: &[f32]) -> f32 {
    samples.iter().fold(0.0, |peak, sample| peak.max(sample.abs()))
}
