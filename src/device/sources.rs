//! Produces the blocks of a voice: a clip on a decoder thread, or the bell.

use std::f32::consts::TAU;
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};

use super::clock::AudioClock;
use super::mixer::Block;
use crate::audio::{ClipStore, Mixer, SAMPLE_RATE, Soundtrack, to_sample_index};
use crate::base::budget::CancelToken;
use crate::base::diagnostic::Result;
use crate::fs::scene_files::SceneFiles;
use crate::fs::stderr::print_stderr;
use crate::player::ScheduledVoice;

const BLOCK_LENGTH: i64 = 4800;
/// Each decoder runs at most this many blocks ahead of the mixer.
const QUEUE_LENGTH: usize = 10;

/// Decodes `voice` until its clip ends or the receiver is dropped.
pub fn spawn_decoder(
    files: SceneFiles,
    store: ClipStore,
    voice: ScheduledVoice,
    clock: AudioClock,
) -> Receiver<Block> {
    let (sender, blocks) = sync_channel(QUEUE_LENGTH);
    std::thread::spawn(move || {
        if let Err(error) = decode_voice(&files, &store, &voice, &clock, &sender) {
            print_stderr(format_args!("warning: cannot play a clip: {}", error.message));
        }
    });
    blocks
}

fn decode_voice(
    files: &SceneFiles,
    store: &ClipStore,
    voice: &ScheduledVoice,
    clock: &AudioClock,
    sender: &SyncSender<Block>,
) -> Result<()> {
    let soundtrack = Soundtrack::from_clip(voice.clip.clone(), voice.role, Default::default());
    let clip = Mixer::new(&soundtrack, store, files, &CancelToken::default())?;
    let mut offset = to_sample_index(clock.now() - voice.origin - voice.max_delay).max(0);
    let clip_length = to_sample_index(voice.duration).max(1);
    while voice.is_looping || offset < clip_length {
        let length = BLOCK_LENGTH.min(clip_length - offset % clip_length);
        let mut samples = vec![0.0; length as usize];
        clip.fill(offset % clip_length, &mut samples)?;
        if sender.send(Block { offset, samples }).is_err() {
            break;
        }
        offset += length;
    }
    Ok(())
}

/// A triangle wave of 330 Hz that decays over 0.25 s. `web/sound.js` plays the same tone.
pub fn create_bell() -> Receiver<Block> {
    let compute_sample = |index| {
        let seconds = index as f32 / SAMPLE_RATE as f32;
        let triangle = (TAU * 330.0 * seconds).sin().asin() * 4.0 / TAU;
        triangle * 0.25 * 0.004_f32.powf(seconds / 0.25)
    };
    let (sender, blocks) = sync_channel(1);
    let _ = sender
        .send(Block { offset: 0, samples: (0..SAMPLE_RATE / 4).map(compute_sample).collect() });
    blocks
}
