//! `canal translate`.

use std::path::PathBuf;

use icu_locale_core::LanguageIdentifier;

use super::options::RootArgument;
use super::output::{CommandResult, Failure, print, report_failure};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::files::Files;
use crate::compiler;
use crate::fs::atomic;
use crate::fs::stderr::print_diagnostic;
use crate::scene_graph::elements::LIBRARY;
use crate::translation::{get_catalog_path, list_missing_labels, update_catalog};

const EXAMPLES: &str = "\
Examples:
  canal translate talk.scene --lang fr    Write or update talk.fr.po";

/// Write or update the PO file in which a translator translates a scene's texts
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The .scene file
    file: PathBuf,
    /// The language to translate into, such as fr or pt-BR
    #[arg(long, value_name = "TAG")]
    lang: LanguageIdentifier,
    #[command(flatten)]
    root: RootArgument,
}

pub fn run(arguments: Arguments) -> CommandResult {
    let disk = arguments.root.open(&arguments.file)?;
    // Without the PO files, so that an outdated translation cannot prevent its own update.
    let mut parsed = compiler::parse_sources(&disk, disk.main_path());
    let mut messages = parsed.extract_messages(&LIBRARY).map_err(|errors| {
        errors.iter().for_each(|error| print_diagnostic(error, &parsed.sources));
        Failure::Reported
    })?;
    let (requested, listed) = (
        arguments.lang.to_string(),
        Vec::from_iter(parsed.iterate_language_names().map(|name| name.symbol)),
    );
    let index = listed.iter().position(|tag| tag.as_str().eq_ignore_ascii_case(&requested));
    if index == Some(0) {
        // The source language needs a PO file only for the player's labels.
        messages.clear();
    }
    if listed.is_empty() && requested == "en"
        || index == Some(0) && list_missing_labels(&requested).next().is_none()
    {
        let message = format!("`{requested}` is the language in which the file is written");
        let error = Diagnostic::error(DiagnosticCode::Usage, message);
        return Err(Failure::Usage(error.help("give `--lang` the language to translate into")));
    }
    let tag = index.map_or(requested.as_str(), |index| listed[index].as_str());
    let path = get_catalog_path(disk.main_path(), tag);
    let existing = parsed.read_catalog_source(&disk, &path);
    let update = existing
        .and_then(|file| update_catalog(&messages, tag, &parsed.sources, file))
        .map_err(|error| report_failure(error, &parsed.sources))?;
    atomic::write(&disk.locate(&path), &update.text)?;
    print(format_args!(
        "{}: {} translated, {} fuzzy, {} empty",
        disk.display_name(&path),
        update.translated_count,
        update.fuzzy_count,
        update.empty_count,
    ))?;
    match index {
        Some(_) => Ok(()),
        None => print(format_args!("To use it, add `{tag}` to the file's `languages`.")),
    }
}
