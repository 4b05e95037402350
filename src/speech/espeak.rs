//! The engine `espeak-ng`.

use std::fs;
use std::process::{Command, Stdio};
use std::sync::Arc;

use super::process::{ProcessError, run_command};
use super::{cache, escape_markup};
use crate::base::budget::CancelToken;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::sound::Utterance;

const PROGRAM: &str = "espeak-ng";
const DEFAULT_WORDS_PER_MINUTE: u32 = 175;
pub const INSTALL_HELP: &str = if cfg!(target_os = "macos") {
    "run `brew install espeak-ng`"
} else if cfg!(windows) {
    "run `winget install eSpeak-NG.eSpeak-NG`"
} else {
    "run `sudo apt install espeak-ng`, or your system's equivalent"
};

/// Caches `utterances`, which have one voice. The program starts in milliseconds, and has no
/// batch mode.
pub fn synthesize(utterances: &[Arc<Utterance>], cancel: &CancelToken) -> Result<()> {
    let voice = &utterances[0].voice;
    let run = || -> Result<(), ProcessError> {
        let directory = tempfile::tempdir()?;
        let (input, output) = (directory.path().join("in.txt"), directory.path().join("out.wav"));
        for utterance in utterances {
            fs::write(&input, escape_markup(&utterance.text))?;
            let speed = DEFAULT_WORDS_PER_MINUTE * utterance.rate_percent / 100;
            let mut command = Command::new(PROGRAM);
            // `-b 1` selects UTF-8.
            command.args(["-b", "1", "-v", &voice.name, "-s", &speed.to_string()]);
            run_command(command.arg("-f").arg(&input).arg("-w").arg(&output), cancel)?;
            cache::store_clip(utterance, &output)?;
            fs::remove_file(&output)?;
        }
        Ok(())
    };
    run().map_err(|error| match error {
        ProcessError::Failed(reason) if reason.contains("voice does not exist") => {
            let message = format!("`{PROGRAM}` has no voice `{}`", voice.name);
            Diagnostic::error(DiagnosticCode::MissingVoice, message)
                .help("`canal voices` lists the voices")
        }
        _ => error.into_diagnostic(PROGRAM, &format!("speak with `{voice}`"), INSTALL_HELP),
    })
}

/// Each voice's name and description, or `None` if the program is not installed.
pub fn list_voices() -> Option<Vec<(String, String)>> {
    let output = Command::new(PROGRAM).arg("--voices").stdin(Stdio::null()).output().ok()?;
    let table = String::from_utf8_lossy(&output.stdout);
    let voices = table.lines().skip(1).filter_map(|row| {
        // The columns are priority, language, gender, name and file.
        let mut cells = row.split_whitespace();
        Some((cells.nth(1)?.into(), cells.nth(1)?.replace('_', " ")))
    });
    Some(voices.collect())
}
