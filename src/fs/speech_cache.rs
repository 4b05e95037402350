//! The location of synthesised clips in the user's cache.

use std::path::PathBuf;

use super::user_cache::get_cache_directory;
use crate::base::sound::Utterance;

/// The path of the mono 16-bit WAV file for `utterance`, whether or not it exists.
pub fn cache_path(utterance: &Utterance) -> PathBuf {
    let root = get_cache_directory().unwrap_or_else(|| std::env::temp_dir().join("canal"));
    root.join("speech").join(format!("{:032x}.wav", utterance.cache_key()))
}
