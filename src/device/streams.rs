//! Opens the default devices as mono streams.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, Error, ErrorKind, Stream, StreamConfig};

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};

/// The preferred buffer size in frames. Some devices have a default of several hundred ms.
const BUFFER_FRAMES: u32 = 1024;

/// Keeps a virtual device that has no clock, such as ALSA's `null`, at about real time.
struct RateLimiter {
    sample_rate: u32,
    frame_count: u64,
    start: Option<Instant>,
}

impl RateLimiter {
    fn new(sample_rate: u32) -> Self {
        Self { sample_rate, frame_count: 0, start: None }
    }

    /// Restarts the count after a stall. A virtual output device would otherwise consume the
    /// backlog at once, and advance the clock that follows it.
    fn discard_backlog(&mut self) {
        let streamed = Duration::from_secs(self.frame_count) / self.sample_rate;
        if self.start.is_some_and(|start| start.elapsed() > streamed) {
            *self = Self::new(self.sample_rate);
        }
    }

    /// Sleeps only if the stream is further ahead than a hardware clock can be.
    fn throttle(&mut self, frame_count: usize, latency: Duration) {
        let elapsed = self.start.get_or_insert_with(Instant::now).elapsed();
        let streamed = Duration::from_secs(self.frame_count) / self.sample_rate;
        let allowed = elapsed.mul_f64(1.002) + latency + Duration::from_millis(60);
        std::thread::sleep(streamed.saturating_sub(allowed));
        self.frame_count += frame_count as u64;
    }
}

/// ALSA otherwise prints a dozen lines on standard error for a missing device.
fn suppress_driver_messages() -> impl Sized {
    #[cfg(target_os = "linux")]
    alsa::Output::local_error_handler()
}

/// Whether the stream delivers no more data after `error`.
fn is_fatal(error: &Error) -> bool {
    !matches!(error.kind(), ErrorKind::Xrun | ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied)
}

fn start_stream(
    config: StreamConfig,
    build: impl Fn(StreamConfig) -> Result<Stream, Error>,
) -> Result<Stream, Error> {
    let preferred = StreamConfig { buffer_size: BufferSize::Fixed(BUFFER_FRAMES), ..config };
    let stream = build(preferred).or_else(|_| build(config))?;
    stream.play().map(|()| stream)
}

/// `fill` receives a mono buffer and the delay until that buffer is audible.
pub fn open_output_stream(
    sample_rate: u32,
    fill: impl FnMut(&mut [f32], Duration) + Clone + Send + 'static,
    on_failure: impl Fn() + Clone + Send + 'static,
) -> Result<Stream, Error> {
    let _guard = suppress_driver_messages();
    let device = cpal::default_host().default_output_device();
    let device = device.ok_or(Error::from(ErrorKind::DeviceNotAvailable))?;
    let config = StreamConfig { sample_rate, ..device.default_output_config()?.config() };
    let channel_count = usize::from(config.channels);
    start_stream(config, |config| {
        let (mut fill, on_failure) = (fill.clone(), on_failure.clone());
        let (mut mono, mut rate_limiter) = (Vec::new(), RateLimiter::new(sample_rate));
        let write_buffer = move |buffer: &mut [f32], info: &cpal::OutputCallbackInfo| {
            let latency = info.timestamp().playback.duration_since(info.timestamp().callback);
            mono.resize(buffer.len() / channel_count, 0.0);
            rate_limiter.discard_backlog();
            rate_limiter.throttle(mono.len(), latency);
            fill(&mut mono, latency);
            for (frame, &sample) in buffer.chunks_mut(channel_count).zip(&mono) {
                // Only the front left and right channels of a surround device are used.
                frame.fill(0.0);
                frame[..channel_count.min(2)].fill(sample);
            }
        };
        let handle_error = move |error: Error| {
            if is_fatal(&error) {
                on_failure();
            }
        };
        device.build_output_stream(config, write_buffer, handle_error, None)
    })
}

/// Plays `samples` on the default output device, and returns when they have ended.
pub fn play_samples(samples: &[f32], sample_rate: u32) -> Result<()> {
    let (finish, finished) = channel();
    let fail = finish.clone();
    let mut remaining = Vec::from(samples).into_iter();
    let fill = move |buffer: &mut [f32], latency| {
        if remaining.len() == 0 {
            let _ = finish.send(latency);
        }
        buffer.fill_with(|| remaining.next().unwrap_or(0.0));
    };
    let stream = open_output_stream(sample_rate, fill, move || _ = fail.send(Duration::ZERO));
    let _stream = stream.map_err(|error| create_device_error("output device", &error))?;
    std::thread::sleep(finished.recv().unwrap_or_default());
    Ok(())
}

/// The default microphone, which captures until this is dropped.
pub struct InputStream {
    pub sample_rate: u32,
    blocks: Receiver<Result<Vec<f32>, Error>>,
    _stream: Stream,
}

impl InputStream {
    pub fn open() -> Result<Self> {
        let (sender, blocks) = channel();
        let (_stream, sample_rate) = open_input_stream(&sender)
            .map_err(|error| create_device_error("microphone", &error))?;
        Ok(Self { sample_rate, blocks, _stream })
    }

    /// Waits for the next mono samples.
    pub fn read_block(&self) -> Result<Vec<f32>> {
        const TIMEOUT: Duration = Duration::from_secs(10);
        let block = self.blocks.recv_timeout(TIMEOUT);
        let block = block.unwrap_or_else(|_| Err(ErrorKind::DeviceNotAvailable.into()));
        block.map_err(|error| create_device_error("microphone", &error))
    }
}

fn open_input_stream(sender: &Sender<Result<Vec<f32>, Error>>) -> Result<(Stream, u32), Error> {
    let _guard = suppress_driver_messages();
    let device = cpal::default_host().default_input_device();
    let device = device.ok_or(Error::from(ErrorKind::DeviceNotAvailable))?;
    let config = device.default_input_config()?.config();
    let channel_count = usize::from(config.channels);
    let stream = start_stream(config, |config| {
        let (block_sender, error_sender) = (sender.clone(), sender.clone());
        let mut rate_limiter = RateLimiter::new(config.sample_rate);
        let read_buffer = move |buffer: &[f32], _: &cpal::InputCallbackInfo| {
            rate_limiter.throttle(buffer.len() / channel_count, Duration::ZERO);
            let downmix = |frame: &[f32]| frame.iter().sum::<f32>() / channel_count as f32;
            let _ = block_sender.send(Ok(buffer.chunks(channel_count).map(downmix).collect()));
        };
        let handle_error = move |error: Error| {
            if is_fatal(&error) {
                let _ = error_sender.send(Err(error));
            }
        };
        device.build_input_stream(config, read_buffer, handle_error, None)
    })?;
    Ok((stream, config.sample_rate))
}

fn create_device_error(device: &str, error: &Error) -> Diagnostic {
    Diagnostic::error(DiagnosticCode::Environment, format!("cannot use the {device}: {error}"))
        .help(format!(
            "connect the {device} and make it the default in the system's sound settings"
        ))
}
