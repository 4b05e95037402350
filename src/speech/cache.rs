//! Reads and writes the user's cache of synthesised clips.

use std::fs;
use std::io;
use std::path::Path;

use hound::{WavReader, WavWriter};

use crate::base::sound::Utterance;
use crate::base::ticks::Ticks;
use crate::fs::speech_cache::cache_path;

/// Samples up to this amplitude, about −50 dBFS, are silence.
const SILENCE_THRESHOLD: u16 = 100;
/// Trimming keeps 1/25 s on each side, so that it cuts no soft consonant.
const MARGINS_PER_SECOND: u32 = 25;

/// The duration of the cached clip, unless it is absent or damaged.
pub fn read_duration(utterance: &Utterance) -> Option<Ticks> {
    let mut reader = WavReader::open(cache_path(utterance)).ok()?;
    let (sample_count, sample_rate) = (reader.duration(), reader.spec().sample_rate);
    reader.seek(sample_count.checked_sub(1)?).ok()?;
    reader.samples::<i16>().next()?.ok()?;
    Some(Ticks((i64::from(sample_count) * Ticks::SECOND.0).checked_div(sample_rate.into())?))
}

/// Caches the engine's output at `source` without its leading and trailing silence, so that a
/// mark is where its word starts.
pub fn store_clip(utterance: &Utterance, source: &Path) -> io::Result<()> {
    let reader = WavReader::open(source).map_err(io::Error::other)?;
    let spec = reader.spec();
    let mut samples: Vec<i16> =
        reader.into_samples().collect::<Result<_, _>>().map_err(io::Error::other)?;
    let margin = (spec.sample_rate / MARGINS_PER_SECOND) as usize;
    let is_audible = |sample: &i16| sample.unsigned_abs() > SILENCE_THRESHOLD;
    let start = samples.iter().position(is_audible).map_or(0, |first| first.saturating_sub(margin));
    let end = samples.iter().rposition(is_audible).map_or(samples.len(), |last| last + 1) + margin;
    samples.resize(end, 0);

    let path = cache_path(utterance);
    let directory = path.parent().expect("a cache path has a directory");
    let write = || -> hound::Result<()> {
        fs::create_dir_all(directory)?;
        let mut file = tempfile::NamedTempFile::new_in(directory)?;
        let mut writer = WavWriter::new(io::BufWriter::new(&mut file), spec)?;
        samples[start..].iter().try_for_each(|&sample| writer.write_sample(sample))?;
        writer.finalize()?;
        Ok(file.persist(&path).map(drop).map_err(io::Error::from)?)
    };
    write().map_err(|error| io::Error::other(format!("`{}`: {error}", directory.display())))
}
