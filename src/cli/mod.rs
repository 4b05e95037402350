//! The command lines of `canal` and `canal-play`. Each command is a module with `Arguments` and
//! `run`.

mod check;
mod completions;
mod counterexample;
mod docs;
mod fmt;
mod inspect;
mod loading;
mod lsp;
mod machine;
mod new;
mod options;
mod output;
mod play;
mod progress;
mod record;
mod render;
mod time;
mod voices;
mod translate;
#[cfg(all(windows, target_env = "gnu"))]
mod wine;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use self::output::report_exit_code;

const EXAMPLES: &str = "\
Examples:
  canal new talk                        Start a scene
  canal-play talk.scene                 Play it, and reload it on every save
  canal check talk.scene                Find its errors
  canal render talk.scene -o talk.mp4   Make a movie
  canal docs tween                      Look up a name

Exit codes: 0 done, 1 an error in your files, 2 wrong usage.";

/// Checks, renders and examines animations that explain
#[derive(Parser)]
#[command(name = "canal", version, after_help = EXAMPLES)]
struct Canal {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Arguments),
    Render(render::Arguments),
    Record(record::Arguments),
    Inspect(inspect::Arguments),
    Machine(machine::Arguments),
    Translate(translate::Arguments),
    Voices(voices::Arguments),
    Fmt(fmt::Arguments),
    New(new::Arguments),
    Docs(docs::Arguments),
    Lsp(lsp::Arguments),
    Completions(completions::Arguments),
    /// Print the web player as JSON, for scripts/site
    #[cfg(feature = "web")]
    #[command(hide = true)]
    WebRuntime,
}

/// The entry point of `canal`.
pub fn run_canal() -> ExitCode {
    // Windows shells leave wildcards, as in `canal check *.scene`, to the program.
    report_exit_code(match Canal::parse_from(wild::args_os()).command {
        Command::Check(arguments) => check::run(arguments),
        Command::Render(arguments) => render::run(arguments),
        Command::Record(_) => record::delegate_to_player(),
        Command::Inspect(arguments) => inspect::run(arguments),
        Command::Machine(arguments) => machine::run(arguments),
        Command::Translate(arguments) => translate::run(arguments),
        Command::Voices(arguments) => voices::run(arguments),
        Command::Fmt(arguments) => fmt::run(arguments),
        Command::New(arguments) => new::run(arguments),
        Command::Docs(arguments) => docs::run(arguments),
        Command::Lsp(arguments) => lsp::run(arguments),
        #[cfg(feature = "web")]
        Command::WebRuntime => output::print(crate::export::format_web_runtime()),
        Command::Completions(arguments) => {
            completions::run(arguments, [play::Arguments::command(), Canal::command()])
        }
    })
}

/// The entry point of `canal-play`.
pub fn run_canal_play() -> ExitCode {
    if std::env::var_os(record::DELEGATION_VARIABLE).is_some()
        && let Command::Record(arguments) = Canal::parse().command
    {
        return report_exit_code(record::run(arguments));
    }
    report_exit_code(play::run(play::Arguments::parse()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_options_are_consistent() {
        Canal::command().debug_assert();
        play::Arguments::command().debug_assert();
    }
}
