//! Runs an installed ffmpeg.

use std::ffi::OsString;
use std::fmt::Display;
use std::io::{self, ErrorKind, Read, Write};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use xxhash_rust::xxh3::xxh3_128;

use super::frame_rate::FrameRate;
use super::job::ExportJob;
use super::segments::SegmentFrames;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::fs::atomic::{self, AtomicFile};

pub const COLOUR_OPTIONS: &str =
    "-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";
/// The side of the frame with which an encoder is tested.
const PROBE_SIDE: u32 = 64;

/// Writes to ffmpeg's standard input.
pub type WriteInput<'a> = &'a mut dyn FnMut(&[u8]) -> Result<()>;

/// An ffmpeg command with `options`, which are separated by spaces.
pub fn create_command(options: &str) -> Command {
    let mut command = Command::new("ffmpeg");
    command.args(["-v", "error", "-y"]).args(options.split(' '));
    command
}

/// The options for an input of raw frames on standard input.
pub fn format_raw_input(
    pixel_format: &str,
    (width, height): (u32, u32),
    rate: FrameRate,
) -> String {
    let (frames, seconds) = (rate.frames, FrameRate::SECONDS);
    format!(
        "-f rawvideo -pixel_format {pixel_format} -video_size {width}x{height} \
         -framerate {frames}/{seconds} {COLOUR_OPTIONS} -i pipe:0"
    )
}

/// The temporary path with a `file:` prefix, so that it is not parsed as an option or protocol.
pub fn file_argument(file: &AtomicFile) -> OsString {
    OsString::from_iter(["file:".as_ref(), file.temp_path().as_os_str()])
}

pub struct Ffmpeg<'a> {
    pub job: &'a ExportJob<'a>,
    /// For errors: the output that needs ffmpeg.
    pub description: &'a str,
    /// For errors: how to do without ffmpeg.
    pub alternative: &'a str,
}

impl Ffmpeg<'_> {
    /// Checks that `library` can encode with the output `options`. Returns a hash of the options,
    /// of ffmpeg's version and of a test frame's encoding, in which x264 names its own version.
    pub fn fingerprint_encoder(&self, library: &str, options: &str) -> Result<u128> {
        let version = self.run(create_command("-version"), |_| Ok(()))?;
        let sample_count = PROBE_SIDE * PROBE_SIDE * 3 / 2;
        let frame = Vec::from_iter((0..sample_count).map(|index| (index * index / 7) as u8));
        let command = self.create_encoding_command((PROBE_SIDE, PROBE_SIDE), options);
        let stream = self.run(command, |write_input| write_input(&frame)).map_err(|error| {
            error.help(format!("install an ffmpeg that has {library}, or {}", self.alternative))
        })?;
        Ok(xxh3_128(&[options.as_bytes(), &version, &stream].concat()))
    }

    /// Returns the stream that the output `options` make of `frames`.
    pub fn encode_frames(&self, options: &str, frames: &mut SegmentFrames) -> Result<Vec<u8>> {
        let command = self.create_encoding_command((self.job.width, self.job.height), options);
        self.run(command, |write_input| {
            frames.for_each(|planes, _| {
                planes.as_slices().into_iter().try_for_each(&mut *write_input)
            })
        })
    }

    pub fn check_frame_count(&self, actual: usize, frames: &SegmentFrames) -> Result<()> {
        match frames.count() {
            expected if expected == actual => Ok(()),
            expected => {
                Err(self.create_error(&format!("it encoded {actual} of {expected} frames")))
            }
        }
    }

    fn create_encoding_command(&self, size: (u32, u32), options: &str) -> Command {
        let input = format_raw_input("yuv420p", size, self.job.rate);
        create_command(&format!("{input} {options} pipe:1"))
    }

    /// Runs `command` on the input that `produce_input` writes, and returns its standard output.
    pub fn run(
        &self,
        mut command: Command,
        produce_input: impl FnOnce(WriteInput) -> Result<()>,
    ) -> Result<Vec<u8>> {
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => Diagnostic::error(
                DiagnosticCode::Environment,
                format!("making {} needs ffmpeg, which is not installed", self.description),
            )
            .help(format!("install ffmpeg, or {}", self.alternative)),
            _ => self.create_error(&error),
        })?;
        let mut stdin = child.stdin.take().expect("it is piped");
        let stdout = read_in_background(child.stdout.take().expect("it is piped"));
        let stderr = read_in_background(child.stderr.take().expect("it is piped"));
        let child = Arc::new(Mutex::new(child));
        atomic::kill_on_interrupt(&child);
        let lock_child = || child.lock().unwrap_or_else(PoisonError::into_inner);

        let mut has_exited = false;
        let input_result = produce_input(&mut |bytes| {
            let result = stdin.write_all(bytes).inspect_err(|_| has_exited = true);
            result.map_err(|error| self.create_error(&error))
        });
        drop(stdin);
        let has_render_failed = input_result.is_err() && !has_exited;
        if has_render_failed {
            let _ = lock_child().kill();
        }
        let [stdout, stderr] = [stdout, stderr].map(|it| it.join().expect("reading cannot panic"));
        let status = lock_child().wait().map_err(|error| self.create_error(&error))?;
        // Some ffmpeg versions report a full disk on stderr and still exit with 0.
        match String::from_utf8_lossy(&stderr.unwrap_or_default()).lines().next() {
            _ if has_render_failed => input_result?,
            Some(first_line) => return Err(self.create_error(&first_line)),
            None if status.success() => input_result?,
            None => return Err(self.create_error(&status)),
        }
        stdout.map_err(|error| self.create_error(&error))
    }

    fn create_error(&self, reason: &dyn Display) -> Diagnostic {
        let message =
            format!("ffmpeg could not make `{}`: {reason}", self.job.settings.path.display());
        Diagnostic::error(DiagnosticCode::Export, message)
            .help(format!("to do without it, {}", self.alternative))
    }
}

fn read_in_background(
    mut pipe: impl Read + Send + 'static,
) -> thread::JoinHandle<io::Result<Vec<u8>>> {
    thread::spawn(move || {
        let mut bytes = Vec::new();
        pipe.read_to_end(&mut bytes).map(|_| bytes)
    })
}
