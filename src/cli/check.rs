//! `canal check`.

use std::path::PathBuf;

use super::options::RootArgument;
use super::output::{CommandResult, Failure, print};
use super::progress::ExploreArguments;
use crate::base::diagnostic::Severity;
use crate::base::report;
use crate::base::source::Sources;
use crate::compiler;
use crate::fs::scene_files::SceneFiles;
use crate::fs::stderr::print_diagnostic;
use crate::fs::threads::create_parallel_executor;
use crate::graphics::Resources;
use crate::player::check::check_compiled;
use crate::player::frame_check::FrameCheckOptions;
use crate::scene_graph::elements::LIBRARY;
use crate::speech::prepare_for_check;

const EXAMPLES: &str = "\
Examples:
  canal check lock.scene
  canal check scenes/*.scene --format json --deny-warnings";

/// Find every error and warning, without a window
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Messages on standard error, or one JSON list on standard output
    #[arg(long, value_enum, default_value = "text")]
    format: Format,
    /// Check the frame at every change, however long that takes
    #[arg(long)]
    full: bool,
    /// Exit with 1 if there is a warning
    #[arg(long)]
    deny_warnings: bool,
    #[command(flatten)]
    explore: ExploreArguments,
    #[command(flatten)]
    root: RootArgument,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Format {
    Text,
    Json,
}

pub fn run(arguments: Arguments) -> CommandResult {
    let (mut entries, mut has_failed) = (Vec::new(), false);
    let min_severity = if arguments.deny_warnings { Severity::Warning } else { Severity::Error };
    let shared = Resources::default();
    let frame_options = FrameCheckOptions {
        executor: create_parallel_executor(),
        operation_limit: arguments.full.then_some(u64::MAX),
    };
    for file in &arguments.files {
        let files = arguments.root.open(file).map(|disk| SceneFiles::new(disk, &shared));
        let (sources, diagnostics) = match files {
            Ok(files) => arguments.explore.run_with_progress(|options| {
                let cancel = &options.cancel;
                let compiled =
                    compiler::compile(&files.resources, files.main_path(), &LIBRARY, cancel);
                check_compiled(
                    compiled,
                    files.resources.clone(),
                    options,
                    frame_options,
                    |presentation| prepare_for_check(presentation, &files, cancel),
                )
            }),
            Err(error) => (Sources::default(), vec![error]),
        };
        has_failed |= diagnostics.iter().any(|it| it.severity <= min_severity);
        for diagnostic in &diagnostics {
            match arguments.format {
                Format::Text => print_diagnostic(diagnostic, &sources),
                Format::Json => {
                    let mut entry = report::to_json(diagnostic, &sources);
                    entry.location.file.get_or_insert_with(|| file.display().to_string());
                    entries.push(entry);
                }
            }
        }
    }
    if arguments.format == Format::Json {
        print(serde_json::to_string_pretty(&entries).expect("diagnostics are serialisable"))?;
    }
    if has_failed { Err(Failure::Reported) } else { Ok(()) }
}
