//! Executes the player's sound commands on a thread that owns the output device.

use std::io::Write;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::clock::{AudioClock, StreamPosition};
use super::mixer::{LiveMixer, MixerVoice};
use super::sources::{create_bell, spawn_decoder};
use super::streams::open_output_stream;
use crate::audio::{ClipStore, SAMPLE_RATE, to_ticks};
use crate::base::ticks::Ticks;
use crate::fs::scene_files::SceneFiles;
use crate::player::{MAX_EFFECT_DELAY, SoundCommand};

/// The device is released after this long without a voice.
const IDLE_TIMEOUT: Duration = Duration::from_secs(10);
/// The minimum interval between attempts to open a device that is unavailable.
const RETRY_INTERVAL: Duration = Duration::from_secs(2);
/// The player's voice ids start at 1.
const BELL_VOICE_ID: u64 = 0;

enum OutputMessage {
    Commands(Vec<SoundCommand>, SceneFiles),
    RingBell,
    StopAll,
    StreamFailed,
}

/// No method blocks. Without a device, commands are ignored and `clock` is the monotonic clock.
pub struct SoundOutput {
    pub clock: AudioClock,
    sender: Sender<OutputMessage>,
}

impl SoundOutput {
    pub fn start() -> Self {
        let ((sender, messages), clock) = (channel(), AudioClock::start());
        let output = Self { clock: clock.clone(), sender: sender.clone() };
        std::thread::spawn(move || {
            let (mixer, store, stream, failed_at) = Default::default();
            OutputThread { clock, sender, mixer, store, stream, failed_at }.run(&messages);
        });
        output
    }

    /// New voices are read from `files`.
    pub fn execute(&self, commands: Vec<SoundCommand>, files: &SceneFiles) {
        if !commands.is_empty() {
            let _ = self.sender.send(OutputMessage::Commands(commands, files.clone()));
        }
    }

    /// Without a device, this rings the terminal's bell.
    pub fn ring_bell(&self) {
        let _ = self.sender.send(OutputMessage::RingBell);
    }

    /// Also stops the voices that the player does not track: the bell and paused inputs' effects.
    pub fn stop_all(&self) {
        let _ = self.sender.send(OutputMessage::StopAll);
    }
}

struct OutputThread {
    clock: AudioClock,
    sender: Sender<OutputMessage>,
    mixer: Arc<Mutex<LiveMixer>>,
    store: ClipStore,
    stream: Option<cpal::Stream>,
    /// When the device last failed to open.
    failed_at: Option<Instant>,
}

fn lock_mixer(mixer: &Mutex<LiveMixer>) -> MutexGuard<'_, LiveMixer> {
    mixer.lock().unwrap_or_else(PoisonError::into_inner)
}

impl OutputThread {
    fn run(mut self, messages: &Receiver<OutputMessage>) {
        loop {
            let timeout = if self.stream.is_some() { IDLE_TIMEOUT } else { Duration::MAX };
            match messages.recv_timeout(timeout) {
                Ok(message) => self.handle_message(message),
                Err(RecvTimeoutError::Timeout) => {
                    if lock_mixer(&self.mixer).is_idle() {
                        self.stream = None;
                    }
                }
                Err(RecvTimeoutError::Disconnected) => return,
            }
        }
    }

    fn handle_message(&mut self, message: OutputMessage) {
        match message {
            OutputMessage::Commands(commands, files) => {
                commands.into_iter().for_each(|command| self.execute(command, &files))
            }
            OutputMessage::RingBell => {
                if self.ensure_stream() {
                    let (blocks, now) = (create_bell(), self.clock.now());
                    let bell = MixerVoice::new(BELL_VOICE_ID, blocks, now, MAX_EFFECT_DELAY, 1.0);
                    lock_mixer(&self.mixer).add_voice(bell);
                } else {
                    let _ = std::io::stderr().write_all(b"\x07");
                }
            }
            OutputMessage::StopAll => lock_mixer(&self.mixer).stop_all(),
            OutputMessage::StreamFailed => {
                // The voices continue on the new default device, if there is one.
                self.stream = None;
                if !self.ensure_stream() {
                    *lock_mixer(&self.mixer) = LiveMixer::default();
                }
                self.failed_at = Some(Instant::now());
            }
        }
    }

    fn execute(&mut self, command: SoundCommand, files: &SceneFiles) {
        match command {
            SoundCommand::Start(id, voice) => {
                if self.ensure_stream() {
                    let (origin, max_delay, gain) = (voice.origin, voice.max_delay, voice.gain);
                    let blocks =
                        spawn_decoder(files.clone(), self.store.clone(), voice, self.clock.clone());
                    let voice = MixerVoice::new(id, blocks, origin, max_delay, gain);
                    lock_mixer(&self.mixer).add_voice(voice);
                }
            }
            SoundCommand::Stop(id) => lock_mixer(&self.mixer).stop_voice(id),
            SoundCommand::SetEnvelope(id, points) => {
                lock_mixer(&self.mixer).set_envelope(id, &points)
            }
        }
    }

    /// Opens the default device if necessary, and returns whether it is open.
    fn ensure_stream(&mut self) -> bool {
        let may_retry = self.failed_at.is_none_or(|time| time.elapsed() > RETRY_INTERVAL);
        if self.stream.is_none() && may_retry {
            let (mixer, clock, sender) =
                (self.mixer.clone(), self.clock.clone(), self.sender.clone());
            let mut position = StreamPosition::default();
            let fill = move |buffer: &mut [f32], latency: Duration| {
                let audible_at = clock.now() + Ticks::from_seconds(latency.as_secs_f64());
                let (time, adjustment) =
                    position.advance(audible_at, to_ticks(buffer.len() as i64));
                clock.adjust(adjustment);
                lock_mixer(&mixer).fill(buffer, time);
            };
            // A failed stream may report its error repeatedly until it is dropped.
            let once = Arc::new(std::sync::Once::new());
            let on_failure =
                move || once.call_once(|| _ = sender.send(OutputMessage::StreamFailed));
            self.stream = open_output_stream(SAMPLE_RATE, fill, on_failure).ok();
            self.failed_at = self.stream.is_none().then(Instant::now);
        }
        self.stream.is_some()
    }
}
