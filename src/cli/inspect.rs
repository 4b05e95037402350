//! `canal inspect`.

use super::loading::{LoadArguments, LoadedScene, MissingVoicePolicy};
use super::output::{CommandResult, print, report_failure};
use crate::scene_graph::cache::SceneTreeCache;

const EXAMPLES: &str = "\
Examples:
  canal inspect lock.scene --at 2.5s
  canal inspect lock.scene --scene free_play --keys \"F2 F9\"";

/// Print the variables, machines and elements at one moment, as JSON
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    input: LoadArguments,
}

pub fn run(arguments: Arguments) -> CommandResult {
    let LoadedScene { presentation, language, playhead, .. } =
        arguments.input.load(MissingVoicePolicy::Estimate)?;
    let state = presentation.inspect(&mut SceneTreeCache::default(), playhead, language);
    print(state.map_err(|error| report_failure(error, &presentation.program.sources))?)
}
