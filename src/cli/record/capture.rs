//! Records one take with its marks, and saves it.

use std::fs::{self, File};
use std::io::{self, BufWriter, Seek, Write};
use std::path::Path;
use std::sync::mpsc::TryRecvError;

use hound::{SampleFormat, WavSpec, WavWriter};

use super::PendingLine;
use super::console::Console;
use super::trim::find_speech_range;
use crate::base::diagnostic::Result;
use crate::base::symbol::Symbol;
use crate::cli::output::{Failure, print};
use crate::device::InputStream;
use crate::fs::atomic::{AtomicFile, write_error};

/// Ends a take that the user has forgotten to stop.
const MAX_TAKE_MINUTES: usize = 30;
const CLIPPING_THRESHOLD: f32 = 0.999;

pub struct Recording {
    pub samples: Vec<f32>,
    pub sample_rate: u32,
    /// Each mark with its sample index.
    marks: Vec<(Symbol, usize)>,
}

/// Returns `None`, and saves nothing, if the take is silent.
pub fn capture_take(line: &PendingLine, console: &Console) -> Result<Option<Recording>, Failure> {
    let microphone = InputStream::open()?;
    let (recording, backup_path) = {
        let (file, path) = create_backup_file(&line.wav_path)?;
        (read_microphone(microphone, line, console, (file, &path))?, path)
    };
    let recording = recording.trim_silence();
    match &recording {
        Some(recording) => {
            recording.save(line)?;
            let seconds = recording.to_seconds(recording.samples.len());
            print(format_args!("Saved {seconds:.1} s in {}", line.take.recording_path))?;
            if recording.samples.iter().any(|sample| sample.abs() >= CLIPPING_THRESHOLD) {
                print("The take is clipped. Lower the microphone's input volume and retake it.")?;
            }
        }
        None => print("The take is silent and was not saved. Is the microphone muted?")?,
    }
    let _ = fs::remove_file(backup_path);
    Ok(recording)
}

/// Creates `NAME.interrupted-N.wav`, which receives the samples until the take has been saved.
fn create_backup_file(wav_path: &Path) -> Result<(File, std::path::PathBuf)> {
    let directory = wav_path.parent().unwrap_or(wav_path);
    fs::create_dir_all(directory).map_err(|error| write_error(directory, &error))?;
    let mut number = 1;
    loop {
        let path = wav_path.with_extension(format!("interrupted-{number}.wav"));
        match File::create_new(&path) {
            Ok(file) => return Ok((file, path)),
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => number += 1,
            Err(error) => return Err(write_error(&path, &error)),
        }
    }
}

/// Records until Enter has been pressed once for each mark and once more.
fn read_microphone(
    microphone: InputStream,
    line: &PendingLine,
    console: &Console,
    (backup_file, backup_path): (File, &Path),
) -> Result<Recording, Failure> {
    let sample_rate = microphone.sample_rate;
    let to_diagnostic = |error| write_error(backup_path, &io::Error::other(error));
    let mut backup =
        create_wav_writer(BufWriter::new(backup_file), sample_rate).map_err(to_diagnostic)?;
    let (mut samples, mut marks) = (Vec::new(), Vec::new());
    let mut needs_prompt = true;
    while samples.len() < MAX_TAKE_MINUTES * 60 * sample_rate as usize {
        let block = microphone.read_block()?;
        write_samples(&mut backup, &block).map_err(to_diagnostic)?;
        samples.extend(block);
        let next_mark = line.take.marks.get(marks.len());
        if std::mem::take(&mut needs_prompt) {
            console.print_prompt(&match next_mark {
                Some(mark) => format!("Recording. Enter: set the mark [{mark}]"),
                None => "Recording. Enter: stop".into(),
            })?;
        }
        match (console.poll_line(), next_mark) {
            (Err(TryRecvError::Empty), _) => {}
            (Ok(_), Some(&mark)) => {
                marks.push((mark, samples.len()));
                needs_prompt = true;
            }
            (Ok(_), None) | (Err(TryRecvError::Disconnected), _) => break,
        }
    }
    Ok(Recording { samples, sample_rate, marks })
}

fn create_wav_writer<W: Write + Seek>(output: W, sample_rate: u32) -> hound::Result<WavWriter<W>> {
    let sample_format = SampleFormat::Int;
    WavWriter::new(output, WavSpec { channels: 1, sample_rate, bits_per_sample: 16, sample_format })
}

/// Also updates the header, so that the file is valid if the process is killed.
fn write_samples(writer: &mut WavWriter<impl Write + Seek>, samples: &[f32]) -> hound::Result<()> {
    samples.iter().try_for_each(|sample| writer.write_sample((sample * 32768.0).round() as i16))?;
    writer.flush()
}

impl Recording {
    fn trim_silence(mut self) -> Option<Self> {
        let range = find_speech_range(&self.samples, self.sample_rate)?;
        for (_, index) in &mut self.marks {
            *index = (*index).clamp(range.start, range.end) - range.start;
        }
        Some(Self { samples: self.samples[range].to_vec(), ..self })
    }

    fn to_seconds(&self, sample_count: usize) -> f64 {
        (sample_count as u64 * 1000 / u64::from(self.sample_rate)) as f64 / 1000.0
    }

    /// Replaces the marks and the audio together.
    fn save(&self, line: &PendingLine) -> Result<()> {
        let wav = AtomicFile::create(&line.wav_path)?;
        wav.write_with(|file| {
            let writer = create_wav_writer(&mut *file, self.sample_rate);
            let written = writer.and_then(|mut writer| write_samples(&mut writer, &self.samples));
            written.map_err(io::Error::other)?;
            file.get_ref().sync_data()
        })?;
        if self.marks.is_empty() && !line.marks_path.exists() {
            return wav.commit();
        }
        let marks = self.marks.iter().map(|(mark, index)| (mark.as_str(), self.to_seconds(*index)));
        let json = format!("{:#}\n", serde_json::Value::from_iter(marks));
        AtomicFile::commit_all(&[AtomicFile::with_contents(&line.marks_path, json)?, wav])
    }
}
