//! Messages on standard error. `eprintln!` panics on a closed pipe, so it is not used.

use std::fmt::Display;
use std::io::{self, Write};

use crate::base::diagnostic::Diagnostic;
use crate::base::report;
use crate::base::source::Sources;

/// Writes a line to standard error.
pub fn print_stderr(message: impl Display) {
    let _ = writeln!(io::stderr().lock(), "{message}");
}

/// Writes a diagnostic with its excerpts to standard error, in colour on a terminal.
pub fn print_diagnostic(diagnostic: &Diagnostic, sources: &Sources) {
    // On Windows, this call also enables the console's escape sequences.
    print_stderr(report::render(diagnostic, sources, console::colors_enabled_stderr()));
}
