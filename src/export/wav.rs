//! Writes a mix as 16-bit PCM.

use std::io::Write;
use std::path::Path;

use super::audio_tracks::AudioTrack;
use crate::audio::SAMPLE_RATE;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::fs::atomic::AtomicFile;
use crate::fs::stderr::print_stderr;

const BLOCK_SAMPLES: usize = 1 << 17;
/// RIFF's sizes have 32 bits.
const MAX_HOURS: i64 = 12;

pub fn write(path: &Path, AudioTrack { mixer, range, .. }: &AudioTrack) -> Result<()> {
    let sample_count = range.end - range.start;
    if sample_count > MAX_HOURS * 3600 * i64::from(SAMPLE_RATE) {
        let message =
            format!("`{}` would exceed a `wav`'s limit of {MAX_HOURS} hours", path.display());
        return Err(Diagnostic::error(DiagnosticCode::Limit, message)
            .help("select a part with `--scene`, or `--from` and `--to`"));
    }
    let output = AtomicFile::create(path)?;
    let mut file = output.open()?;
    let mut write_bytes =
        |bytes: &[u8]| file.write_all(bytes).map_err(|error| output.error(&error));
    write_bytes(&encode_header(2 * sample_count as u32))?;
    for start in range.clone().step_by(BLOCK_SAMPLES) {
        let count = BLOCK_SAMPLES.min((range.end - start) as usize);
        let mut integers = vec![0i16; count];
        if !mixer.is_silent(&(start..start + count as i64)) {
            let mut samples = vec![0.0; count];
            mixer.fill(start, &mut samples)?;
            for (integer, sample) in integers.iter_mut().zip(samples) {
                *integer = ((sample * 32768.0).round() as i16).to_le();
            }
        }
        write_bytes(bytemuck::cast_slice(&integers))?;
    }
    if mixer.is_silent(range) {
        let name = path.display();
        print_stderr(format_args!(
            "warning: `{name}` is silent: no speech, `sound` or `music` plays in it"
        ));
    }
    output.commit()
}

fn encode_header(data_size: u32) -> Vec<u8> {
    let (pcm_format, channel_count, frame_size, bit_depth) = (1u16, 1u16, 2u16, 16u16);
    let fields: [&[u8]; _] = [
        b"RIFF",
        &(36 + data_size).to_le_bytes(),
        b"WAVEfmt ",
        &16u32.to_le_bytes(),
        &pcm_format.to_le_bytes(),
        &channel_count.to_le_bytes(),
        &SAMPLE_RATE.to_le_bytes(),
        &(SAMPLE_RATE * u32::from(frame_size)).to_le_bytes(),
        &frame_size.to_le_bytes(),
        &bit_depth.to_le_bytes(),
        b"data",
        &data_size.to_le_bytes(),
    ];
    fields.concat()
}
