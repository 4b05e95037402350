//! `canal record`. It runs in the `canal-play` program, so that `canal` needs no audio library.

mod capture;
mod console;
mod trim;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

use self::capture::{Recording, capture_take};
use self::console::Console;
use super::loading::{LoadArguments, MissingVoicePolicy};
use super::options::{LanguageArgument, RootArgument, SceneArguments};
use super::output::{CommandResult, Failure, print};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::report::escape_control_characters;
use crate::base::sound::{ClipSource, marks_path};
use crate::device::play_samples;
use crate::fs::installation::find_program;
use crate::fs::stderr::print_stderr;
use crate::player::Presentation;
use crate::timeline::narration::Take;

/// When this environment variable is set, `canal-play` parses its arguments as `canal` does.
pub const DELEGATION_VARIABLE: &str = "CANAL_DELEGATED_RECORD";

const EXAMPLES: &str = "\
Examples:
  canal record talk.scene                           Record the lines that have no recording
  canal record talk.scene --lang de --scene intro   Only the German lines of one scene";

/// Records narrated lines from the microphone
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    scene: SceneArguments,
    #[command(flatten)]
    language: LanguageArgument,
    #[command(flatten)]
    root: RootArgument,
}

/// Runs `canal-play` with this process's arguments.
pub fn delegate_to_player() -> CommandResult {
    const PLAYER: &str = "canal-play";
    let mut command = Command::new(find_program(PLAYER).unwrap_or(PLAYER.into()));
    command.args(std::env::args_os().skip(1)).env(DELEGATION_VARIABLE, "1");
    #[cfg(unix)]
    let error = std::os::unix::process::CommandExt::exec(&mut command);
    #[cfg(not(unix))]
    let error = match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    };
    let message = format!("cannot run `canal-play`, which operates the microphone: {error}");
    let error = Diagnostic::error(DiagnosticCode::Environment, message);
    Err(error.help("install `canal-play` in the same directory as `canal`").into())
}

/// A line to record, and the locations of its files.
struct PendingLine<'a> {
    take: &'a Take,
    wav_path: PathBuf,
    marks_path: PathBuf,
}

#[derive(PartialEq)]
enum Outcome {
    Recorded,
    Skipped,
    Quit { is_recorded: bool },
}

pub fn run(arguments: Arguments) -> CommandResult {
    let loaded = LoadArguments::without_voice(arguments.scene, arguments.language, arguments.root)
        .load(MissingVoicePolicy::Estimate)?;
    let takes = list_unrecorded_takes(&loaded.presentation, loaded.language);
    let lines = takes.map(|take| PendingLine {
        take,
        wav_path: loaded.files.disk.locate(&take.recording_path),
        marks_path: loaded.files.disk.locate(&marks_path(&take.recording_path)),
    });
    let lines = Vec::from_iter(lines);
    let tag = loaded.presentation.program.languages[loaded.language].tag;
    if lines.is_empty() {
        return print(format_args!("Nothing to record: no `narrate` line in `{tag}` lacks audio."));
    }
    let (console, mut recorded_count) = (Console::start(), 0);
    for (index, line) in lines.iter().enumerate() {
        let text = escape_control_characters(&format_script(line.take));
        print(format_args!("\nLine {} of {} ({tag}):\n\n  {text}\n", index + 1, lines.len()))?;
        let outcome = record_line(line, &console)?;
        if matches!(outcome, Outcome::Recorded | Outcome::Quit { is_recorded: true }) {
            recorded_count += 1;
        }
        if matches!(outcome, Outcome::Quit { .. }) {
            break;
        }
    }
    print(format_args!("\nRecorded {recorded_count} of {} lines.", lines.len()))
}

/// In playback order. Lines with the same text share one recording.
fn list_unrecorded_takes(
    presentation: &Presentation,
    language: usize,
) -> impl Iterator<Item = &Take> {
    let mut paths = BTreeSet::new();
    presentation.narrated_lines().map(move |line| &line.takes[language]).filter(move |take| {
        take.file.is_none()
            && take.source != ClipSource::Recording
            && !take.spoken_text.is_empty()
            && paths.insert(&take.recording_path)
    })
}

/// The spoken text, with each mark in brackets.
fn format_script(take: &Take) -> String {
    let mut script = take.spoken_text.clone();
    for (mark, &offset) in take.marks.iter().zip(&take.mark_offsets).rev() {
        let offset = take.spoken_text.len() - take.spoken_text[offset..].trim_start().len();
        script.insert_str(offset, &format!("[{mark}] "));
    }
    script
}

/// Each take is saved as soon as it ends, and a retake replaces it only once that has ended too.
fn record_line(line: &PendingLine, console: &Console) -> Result<Outcome, Failure> {
    let mut saved: Option<Recording> = None;
    loop {
        let answer = console.prompt(match saved {
            None => "Enter: record   s: skip   q: quit",
            Some(_) => "Enter: next line   l: listen   r: retake   q: quit",
        })?;
        match (answer.as_deref().unwrap_or("q"), &saved) {
            ("q", _) => return Ok(Outcome::Quit { is_recorded: saved.is_some() }),
            ("s", None) => return Ok(Outcome::Skipped),
            ("", Some(_)) => return Ok(Outcome::Recorded),
            ("l", Some(recording)) => {
                if let Err(error) = play_samples(&recording.samples, recording.sample_rate) {
                    print_stderr(format_args!("warning: {}", error.message));
                }
            }
            ("", None) if line.wav_path.exists() => {
                print("This line has been recorded in the meantime.")?;
                return Ok(Outcome::Skipped);
            }
            ("", None) | ("r", Some(_)) => saved = capture_take(line, console)?.or(saved),
            _ => {}
        }
    }
}
