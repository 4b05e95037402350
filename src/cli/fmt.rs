//! `canal fmt`.

use std::path::{Path, PathBuf};

use super::output::{CommandResult, Failure, print};
use crate::base::files::Files;
use crate::base::limits::SOURCE_BYTES;
use crate::base::source::{FileId, Source, Sources};
use crate::fs::atomic;
use crate::fs::disk::DiskFiles;
use crate::fs::stderr::print_diagnostic;
use crate::syntax;

const EXAMPLES: &str = "\
Examples:
  canal fmt talk.scene
  canal fmt --check scenes/*.scene";

/// Format files in place, keeping their comments
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The files to format. One that has syntax errors is left as it is
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Change nothing: list the files that are not formatted, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
}

pub fn run(arguments: Arguments) -> CommandResult {
    let mut result = Ok(());
    for file in &arguments.files {
        match format_file(file, arguments.check) {
            Ok(()) => continue,
            Err(Failure::Error(error)) => print_diagnostic(&error, &Sources::default()),
            Err(_) => {}
        }
        result = Err(Failure::Reported);
    }
    result
}

fn format_file(file: &Path, check: bool) -> CommandResult {
    let disk = DiskFiles::open(file, None)?;
    let bytes = disk.read(disk.main_path(), SOURCE_BYTES)?;
    let (text, decode_error) = syntax::decode(FileId::default(), &bytes);
    let name = disk.display_name(disk.main_path());
    match decode_error.map_or_else(|| syntax::format(&text), |decode_error| Err(vec![decode_error]))
    {
        Ok(formatted) if formatted == text => Ok(()),
        Ok(_) if check => {
            print(format_args!("{name} is not formatted")).and(Err(Failure::Reported))
        }
        Ok(formatted) => {
            let byte_order_mark = &bytes[..bytes.len() - text.len()];
            Ok(atomic::rewrite_in_place(
                file,
                &bytes,
                &[byte_order_mark, formatted.as_bytes()].concat(),
            )?)
        }
        Err(errors) => {
            let mut sources = Sources::default();
            sources.add(Source { path: disk.main_path().into(), name, text: text.into() });
            errors.iter().for_each(|error| print_diagnostic(error, &sources));
            Err(Failure::Reported)
        }
    }
}
