//! A progress spinner for state-space exploration.

use std::time::Duration;

use indicatif::{HumanCount, ProgressBar, ProgressFinish};

use crate::base::budget::CancelToken;
use crate::base::limits;
use crate::machine::ExploreOptions;

/// The spinner appears only after this delay.
const DISPLAY_DELAY: Duration = Duration::from_millis(400);

/// The options of every command that explores machines.
#[derive(clap::Args)]
pub struct ExploreArguments {
    /// Explore machines of up to this many reachable states
    #[arg(long, value_name = "N", default_value_t = limits::STATES)]
    #[arg(value_parser = clap::value_parser!(u64).range(1..u64::from(u32::MAX)))]
    max_states: u64,
}

impl ExploreArguments {
    /// Runs `explore` with a spinner on standard error, which is cleared on return.
    pub fn run_with_progress<T>(&self, explore: impl FnOnce(&ExploreOptions) -> T) -> T {
        let spinner = ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear);
        explore(&ExploreOptions {
            max_states: self.max_states,
            cancel: CancelToken::default(),
            progress: &|machine, progress| {
                if spinner.elapsed() > DISPLAY_DELAY {
                    let states = HumanCount(progress.states as u64);
                    spinner.set_message(format!("exploring `{}`: {states} states", machine.name));
                    spinner.tick();
                }
            },
        })
    }
}
