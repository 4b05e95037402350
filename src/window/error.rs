//! The errors that close the window.

use std::fmt::Display;

use crate::base::diagnostic::{Diagnostic, DiagnosticCode};

pub type WindowResult = Result<(), WindowError>;

pub enum WindowError {
    /// An option names a scene or language that the file does not have.
    InvalidOption(Diagnostic),
    /// The window could not be created or presented.
    Platform(Diagnostic),
}

impl WindowError {
    pub fn platform(cause: impl Display) -> Self {
        let message = format!("cannot show a window: {cause}");
        Self::Platform(Diagnostic::error(DiagnosticCode::Environment, message).help(
            "`canal render FILE -o movie.mp4` makes a movie, a still or a web page without one",
        ))
    }
}
