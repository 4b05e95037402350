//! The sound devices: live output for the window, and the microphone.
//!
//! Only `canal-play` may reach this module. The linker then drops it from `canal`, which must
//! start without ALSA's shared library.

mod clock;
mod mixer;
mod output;
mod sources;
mod streams;

pub use self::output::SoundOutput;
pub use self::streams::{InputStream, play_samples};
