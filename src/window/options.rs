//! The window's startup options.

use std::path::PathBuf;

use super::surface::Backend;
use crate::base::ticks::Ticks;
use crate::compiler::CompileOptions;

#[derive(Clone)]
pub struct WindowOptions {
    pub file: PathBuf,
    /// A directory that the scene may read in addition to its own.
    pub root: Option<PathBuf>,
    /// The name of the only scene to play.
    pub scene: Option<String>,
    /// A language tag.
    pub language: Option<String>,
    pub compile: CompileOptions,
    pub start_time: Ticks,
    pub is_paused: bool,
    pub is_full_screen: bool,
    /// Whether the presenter has a second window.
    pub has_presenter: bool,
    /// `None` selects [`Backend::detect`].
    pub backend: Option<Backend>,
}
