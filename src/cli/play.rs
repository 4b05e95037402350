//! `canal-play`.

use super::options::{LanguageArgument, RootArgument, SceneArguments, ThemeArgument};
use super::output::{CommandResult, Failure};
use super::time::parse_time;
use crate::base::ticks::Ticks;
use crate::compiler::CompileOptions;
use crate::window::{self, Backend, WindowError, WindowOptions};

/// Plays a .scene file in a window, and reloads it whenever it is saved
#[derive(clap::Parser)]
#[command(name = "canal-play", version, after_help = "Press H in the window for its keys.")]
pub struct Arguments {
    #[command(flatten)]
    scene: SceneArguments,
    /// The moment to start at, as in 2.5s, 2.5 or 1:05
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    at: Option<Ticks>,
    #[command(flatten)]
    language: LanguageArgument,
    #[command(flatten)]
    theme: ThemeArgument,
    /// Start paused
    #[arg(long)]
    paused: bool,
    /// Start on the full screen
    #[arg(long)]
    fullscreen: bool,
    /// Open a second window with the note, the next stop and a clock
    #[arg(long)]
    presenter: bool,
    #[command(flatten)]
    root: RootArgument,
    /// How frames reach the screen [default: pixels with a graphics card, else softbuffer]
    #[arg(long, value_enum)]
    backend: Option<Backend>,
}

pub fn run(arguments: Arguments) -> CommandResult {
    // An unreadable main file fails here. After the window opens, it only waits for a save.
    arguments.root.open(&arguments.scene.file)?;
    let options = WindowOptions {
        file: arguments.scene.file,
        root: arguments.root.root,
        scene: arguments.scene.scene,
        language: arguments.language.lang,
        compile: CompileOptions {
            languages: arguments.language.languages,
            theme: arguments.theme.theme,
        },
        start_time: arguments.at.unwrap_or_default(),
        is_paused: arguments.paused,
        is_full_screen: arguments.fullscreen,
        has_presenter: arguments.presenter,
        backend: arguments.backend,
    };
    window::run(options).map_err(|error| match error {
        WindowError::InvalidOption(diagnostic) => Failure::Usage(diagnostic),
        WindowError::Platform(diagnostic) => Failure::Error(diagnostic),
    })
}
