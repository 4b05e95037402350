//! Decodes a whole file as a stream, in constant memory.

use std::fs::File;

use super::codec::PacketDecoder;
use super::container::Container;
use super::edit_list::read_presented_range;
use super::resample::Resampler;
use super::{SAMPLE_RATE, to_ticks};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::files::Files;
use crate::base::limits::AUDIO_FILE_SECONDS;
use crate::base::panic::contain_panic;
use crate::base::ticks::Ticks;
use crate::fs::scene_files::SceneFiles;
use crate::graphics::resources::Resource;

/// How much shorter than its header declares a file may be, for encoder delay and padding.
const TRUNCATION_TOLERANCE_SECONDS: f64 = 0.25;

struct SampleCount(u64);

impl Resource for SampleCount {
    fn byte_size(&self) -> usize {
        0
    }
}

/// The duration of the audio file at `path`. It is decoded in full, because headers are unreliable
/// and damage must be reported early. An error has no span.
pub fn measure_duration(files: &SceneFiles, path: &str) -> Result<Ticks> {
    let (file, fingerprint) = files.open_stream(path)?;
    let count = files.resources.try_get_or_compute(fingerprint, || {
        decode_file(&file, &files.resources.display_name(path), |_| Ok(())).map(SampleCount)
    })?;
    Ok(to_ticks(count.0 as i64))
}

/// Passes consecutive blocks of samples to `consume`, and returns the sample count, which is not 0.
/// `name` is the file's name in errors.
pub fn decode_file(
    file: &File,
    name: &str,
    consume: impl FnMut(&[f32]) -> Result<()>,
) -> Result<u64> {
    let source = AudioFile { file, name };
    if file.metadata().is_ok_and(|metadata| metadata.len() == 0) {
        return Err(source.invalid_error("it is empty"));
    }
    // Some damaged input makes the decoding libraries panic.
    contain_panic(|| source.check_timestamps().and_then(|()| source.decode(consume)))
        .unwrap_or_else(|| Err(source.invalid_error("it is damaged")))
}

struct AudioFile<'a> {
    file: &'a File,
    name: &'a str,
}

impl AudioFile<'_> {
    /// Rejects a file that exceeds the duration limit without decoding it.
    fn check_timestamps(&self) -> Result<()> {
        let invalid = |reason: String| self.invalid_error(&reason);
        let mut container = Container::open(self.file).map_err(invalid)?;
        self.check_duration(container.declared_seconds().unwrap_or_default())?;
        let mut first_timestamp = None;
        while let Some(packet) = container.read_packet().map_err(invalid)? {
            let timestamp = packet.pts.get() as f64;
            let elapsed = timestamp - *first_timestamp.get_or_insert(timestamp);
            self.check_duration(container.to_seconds(elapsed))?;
        }
        Ok(())
    }

    fn decode(&self, mut consume: impl FnMut(&[f32]) -> Result<()>) -> Result<u64> {
        let invalid = |reason: String| self.invalid_error(&reason);
        let container = Container::open(self.file).map_err(invalid)?;
        let decoder = PacketDecoder::new(&container).map_err(invalid)?;
        let edit = container.is_mp4().then(|| read_presented_range(self.file, container.track.id));
        let mut presented = edit.flatten().unwrap_or(0..u64::MAX);
        presented.start = presented.start.max(decoder.pre_skip());

        let (mut position, mut presented_count) = (0, 0);
        self.decode_packets(decoder, |block| {
            let to_index = |bound: u64| bound.saturating_sub(position).min(block.len() as u64);
            let range = to_index(presented.start) as usize..to_index(presented.end) as usize;
            position += block.len() as u64;
            presented_count += range.len() as u64;
            consume(block.get(range).unwrap_or_default())
        })?;
        let decoded_seconds = position as f64 / f64::from(SAMPLE_RATE);
        match container.declared_seconds() {
            Some(declared) if decoded_seconds < declared - TRUNCATION_TOLERANCE_SECONDS => {
                Err(invalid(format!(
                    "it is truncated or damaged: only {decoded_seconds:.1}s of {declared:.1}s are present"
                )))
            }
            _ if presented_count == 0 => Err(self.invalid_error("it has no samples")),
            _ => Ok(presented_count),
        }
    }

    /// Passes all resampled blocks to `consume`, including the encoder's delay and padding.
    fn decode_packets(
        &self,
        mut decoder: PacketDecoder,
        mut consume: impl FnMut(&[f32]) -> Result<()>,
    ) -> Result<()> {
        let invalid = |reason: String| self.invalid_error(&reason);
        let mut container = Container::open(self.file).map_err(invalid)?;
        let (mut decoded, mut resampled, mut seconds) = (Vec::new(), Vec::new(), 0.0);
        let mut stream = None;
        while let Some(packet) = container.read_packet().map_err(invalid)? {
            let rate = (decoder.decode(&packet, &mut decoded))
                .map_err(|reason| invalid(format!("it is damaged at {seconds:.1}s ({reason})")))?;
            let (initial_rate, resampler) =
                stream.get_or_insert_with(|| (rate, Resampler::new(rate, SAMPLE_RATE)));
            let resampler =
                resampler.as_mut().filter(|_| rate == *initial_rate).ok_or_else(|| {
                    invalid(format!(
                        "its sample rate of {rate} Hz at {seconds:.1}s is not supported"
                    ))
                })?;
            seconds += decoded.len() as f64 / f64::from(rate);
            self.check_duration(seconds)?;
            resampler.push(&decoded, &mut resampled);
            consume(&resampled)?;
            resampled.clear();
        }
        if let Some((_, Some(resampler))) = stream {
            resampler.finish(&mut resampled);
        }
        consume(&resampled)
    }

    fn check_duration(&self, seconds: f64) -> Result<()> {
        if seconds <= AUDIO_FILE_SECONDS + TRUNCATION_TOLERANCE_SECONDS {
            return Ok(());
        }
        let (name, hours) = (self.name, AUDIO_FILE_SECONDS / 3600.0);
        let message =
            format!("`{name}` is longer than the limit of {hours} hours for an audio file");
        Err(Diagnostic::error(DiagnosticCode::Limit, message)
            .help("trim or split it; `music` loops, so a few minutes are enough"))
    }

    fn invalid_error(&self, reason: &str) -> Diagnostic {
        let message = format!("cannot decode `{}`: {reason}", self.name);
        Diagnostic::error(DiagnosticCode::InvalidAudio, message)
            .help("export it again as wav, mp3, m4a, flac, ogg, opus or webm")
    }
}
