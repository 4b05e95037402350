//! Runs an installed program to completion.

use std::io::{self, Read, Seek};
use std::process::{Command, Stdio};
use std::time::Duration;

use crate::base::budget::CancelToken;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};

const POLL_INTERVAL: Duration = Duration::from_millis(2);

pub enum ProcessError {
    NotInstalled,
    Cancelled,
    /// The last line of its standard error, or else its exit status or an I/O error.
    Failed(String),
}

impl From<io::Error> for ProcessError {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

impl ProcessError {
    /// `task` completes "cannot …". `install_help` says how to install `program`.
    pub fn into_diagnostic(self, program: &str, task: &str, install_help: &str) -> Diagnostic {
        match self {
            Self::NotInstalled => {
                let message = format!("cannot {task}: `{program}` is not installed");
                Diagnostic::error(DiagnosticCode::MissingVoice, message).help(install_help)
            }
            Self::Cancelled => Diagnostic::error(DiagnosticCode::Cancelled, "cancelled"),
            Self::Failed(reason) => {
                let message = format!("cannot {task}: `{program}` failed: {reason}");
                Diagnostic::error(DiagnosticCode::Environment, message)
            }
        }
    }
}

/// Runs `command` without standard input or output, and kills it on cancellation.
pub fn run_command(command: &mut Command, cancel: &CancelToken) -> Result<(), ProcessError> {
    // A pipe would block the child once it is full.
    let mut log = tempfile::tempfile()?;
    let spawned =
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(log.try_clone()?).spawn();
    let mut child = spawned.map_err(|error| match error.kind() {
        io::ErrorKind::NotFound => ProcessError::NotInstalled,
        _ => error.into(),
    })?;
    let status = loop {
        if let Some(status) = child.try_wait()? {
            break status;
        }
        if cancel.is_cancelled() {
            child.kill()?;
            child.wait()?;
            return Err(ProcessError::Cancelled);
        }
        std::thread::sleep(POLL_INTERVAL);
    };
    if status.success() {
        return Ok(());
    }
    let mut bytes = Vec::new();
    log.rewind()?;
    log.read_to_end(&mut bytes)?;
    let text = String::from_utf8_lossy(&bytes);
    let last_line = text.lines().rfind(|line| !line.trim().is_empty());
    Err(ProcessError::Failed(last_line.map_or(status.to_string(), str::to_owned)))
}
