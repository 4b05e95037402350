//! Standard output and exit codes. `println!` panics on a closed pipe, so it is not used.

use std::fmt::Display;
use std::io::{self, ErrorKind, Write};
use std::process::ExitCode;

use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::report;
use crate::base::source::Sources;
use crate::fs::stderr::{print_diagnostic, print_stderr};

pub type CommandResult = Result<(), Failure>;

#[derive(Debug)]
pub enum Failure {
    /// An error in the user's files that is printed without a source excerpt. Exit code 1.
    Error(Diagnostic),
    /// Errors that the command has already printed. Exit code 1.
    Reported,
    /// Invalid arguments. Exit code 2.
    Usage(Diagnostic),
    /// The reader closed standard output, as `head` does. Exit code 0.
    ClosedPipe,
}

impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Error(diagnostic)
    }
}

/// For errors on standard output only. Convert file errors to a [`Diagnostic`] that names the file.
impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            ErrorKind::BrokenPipe => Self::ClosedPipe,
            _ => Self::Error(Diagnostic::error(
                DiagnosticCode::Environment,
                format!("cannot write to standard output: {error}"),
            )),
        }
    }
}

/// Writes a line to standard output. A closed pipe is ignored, so that the exit code still
/// reflects errors in the input.
pub fn print(result: impl Display) -> CommandResult {
    match writeln!(io::stdout().lock(), "{result}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// Prints `error` with its source excerpt and returns [`Failure::Reported`].
pub fn report_failure(error: Diagnostic, sources: &Sources) -> Failure {
    print_diagnostic(&error, sources);
    Failure::Reported
}

/// Prints the failure, if any, and returns the process's exit code.
pub fn report_exit_code(result: CommandResult) -> ExitCode {
    let (diagnostic, code) = match result {
        Ok(()) | Err(Failure::ClosedPipe) => return ExitCode::SUCCESS,
        Err(Failure::Reported) => return ExitCode::from(1),
        Err(Failure::Error(diagnostic)) => (diagnostic, 1),
        Err(Failure::Usage(diagnostic)) => (diagnostic, 2),
    };
    // The help text can quote a name from the scene, so it is escaped too.
    let help = diagnostic.help.as_ref().map(|help| format!("\n  help: {help}")).unwrap_or_default();
    print_stderr(report::escape_control_characters(&format!(
        "error: {}{help}",
        diagnostic.message
    )));
    ExitCode::from(code)
}
