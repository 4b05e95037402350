//! Playback of a compiled file: frames, captions, viewer sessions, `check` and `inspect`.

pub mod bindings;
pub mod captions;
mod chapters;
pub mod check;
pub mod frame_check;
mod controller;
mod cues;
mod frame;
mod inspect;
mod inspected_value;
pub mod keys;
mod layout_check;
mod lints;
mod overlay;
mod presentation;
mod session;
mod sound;
mod sound_scheduler;
#[cfg(not(target_family = "wasm"))]
mod stops;
#[cfg(test)]
mod tests;

pub use controller::{Cursor, HostRequest, OverlayOptions, PlaybackAction, Player};
pub use cues::Cue;
pub use frame::{Frame, FrameOptions};
pub use inspect::Inspection;
pub use presentation::{Playhead, Presentation, Selection};
pub use session::{PlaybackSession, SessionSnapshot};
pub use sound::Prepared;
pub use sound_scheduler::{MAX_EFFECT_DELAY, ScheduledVoice, SoundCommand};
#[cfg(not(target_family = "wasm"))]
pub use stops::Stop;
