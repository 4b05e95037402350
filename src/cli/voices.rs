//! `canal voices`.

use super::output::{CommandResult, Failure, print};
use crate::base::voice::{Engine, Voice};
use crate::fs::stderr::print_stderr;
use crate::speech::{espeak, piper};

const EXAMPLES: &str = "\
Examples:
  canal voices
  canal voices install en_US-ljspeech-medium";

/// List the voices that `narrate` can use, or download one
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Download a voice for Piper
    Install {
        /// The voice, as in en_US-ljspeech-medium
        name: String,
    },
}

pub fn run(arguments: Arguments) -> CommandResult {
    match arguments.action {
        Some(Action::Install { name }) => install_voice(&name),
        None => list_voices(),
    }
}

fn install_voice(name: &str) -> CommandResult {
    let name = name.strip_prefix("piper:").unwrap_or(name);
    let voice = Voice::new(Engine::Piper, name).map_err(Failure::Usage)?;
    let url = piper::get_voice_url(name).map_err(Failure::Usage)?;
    if !piper::is_voice_installed(name) {
        print_stderr(format!("Downloading {name}. Its licence is in {url}/MODEL_CARD"));
        piper::install_voice(name, &url)?;
    }
    if piper::find_program().is_none() {
        print_stderr(format!("Piper is not installed: {}", piper::INSTALL_HELP));
    }
    print(voice)
}

fn list_voices() -> CommandResult {
    match (piper::find_program(), piper::list_voices()) {
        (None, _) => print_stderr(format!("Piper is not installed: {}", piper::INSTALL_HELP)),
        (_, names) if names.is_empty() => {
            print_stderr("Piper has no voice: run `canal voices install en_US-ljspeech-medium`");
        }
        (_, names) => names.iter().try_for_each(|name| print(format!("piper:{name}")))?,
    }
    let Some(voices) = espeak::list_voices() else {
        print_stderr(format!("eSpeak NG is not installed: {}", espeak::INSTALL_HELP));
        return Ok(());
    };
    voices.iter().try_for_each(|(name, title)| print(format!("espeak-ng:{name:20} {title}")))
}
