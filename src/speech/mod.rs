//! Finds, measures and synthesises the clips of a presentation. The speech engines are GPL, so
//! they run as installed programs.

mod cache;
pub mod espeak;
pub mod piper;
mod prepare;
mod process;

pub use self::prepare::{Synthesis, prepare_clips, prepare_for_check};
pub use crate::player::Prepared;

/// `text` as one line without engine markup: both engines read `[[…]]` as phonemes, and eSpeak NG
/// reads a control character as a command.
fn escape_markup(text: &str) -> String {
    let replace = |character| match character {
        '[' => '(',
        ']' => ')',
        _ if char::is_control(character) => ' ',
        _ => character,
    };
    text.chars().map(replace).collect()
}
