//! `canal new`.

use std::fs;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf, is_separator};

use super::output::{CommandResult, Failure, print};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::fs::atomic::write_error;
use crate::speech::{espeak, piper};

const EXAMPLES: &str = "\
Examples:
  canal new talk                      Writes talk.scene
  canal new talk --template lecture   The same, with narration
  canal new week1/sorting             Makes the directory too";

/// Start a scene to edit
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// The new file, with or without `.scene`. One that exists is never replaced
    name: PathBuf,
    /// The kind of lesson to start from
    #[arg(long, short, value_enum, default_value_t = Template::Basic)]
    template: Template,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Template {
    /// A plot, a formula and captions
    Basic,
    /// A narrated lecture, timed by its speech
    Lecture,
    /// Slides with pauses and notes, to present or print
    Slides,
    /// A data story, with its CSV file
    #[value(alias = "data-story")]
    Data,
    /// An algorithm at work beside its code
    Algorithm,
    /// A machine that the viewer operates, with proved rules
    Machine,
}

pub fn run(Arguments { name: mut path, template }: Arguments) -> CommandResult {
    if path.file_name().is_none() || path.to_string_lossy().ends_with(is_separator) {
        let error = Diagnostic::error(
            DiagnosticCode::Usage,
            format!("`{}` names a directory", path.display()),
        );
        return Err(Failure::Usage(error.help("add a name for the file, as in `canal new talk`")));
    }
    if path.extension().is_none_or(|extension| extension != "scene") {
        path.add_extension("scene");
    }
    let files = instantiate_template(template, path);
    create_all_or_none(&files)?;
    let names = Vec::from_iter(files.iter().map(|(path, _)| path.display().to_string()));
    print(format_args!(
        "Wrote {}. Open the scene with canal-play, and edit it while it plays.",
        names.join(" and ")
    ))
}

/// The paths and contents of the files of `template`, of which the first is the scene at `path`.
fn instantiate_template(template: Template, path: PathBuf) -> Vec<(PathBuf, String)> {
    let source = match template {
        Template::Basic => include_str!("templates/basic.scene").into(),
        Template::Lecture => include_str!("templates/lecture.scene")
            .replace("\"piper\"", &quote_text(&select_voice())),
        Template::Slides => include_str!("templates/slides.scene").into(),
        Template::Algorithm => include_str!("templates/algorithm.scene").into(),
        Template::Machine => include_str!("templates/machine.scene").into(),
        Template::Data => {
            let table_path = path.with_extension("csv");
            let name = quote_text(&table_path.file_name().unwrap_or_default().to_string_lossy());
            let source = include_str!("templates/data.scene").replace("\"data.csv\"", &name);
            return vec![(path, source), (table_path, include_str!("templates/data.csv").into())];
        }
    };
    vec![(path, source)]
}

/// An installed English voice, so that the lecture speaks at once. If there is none, Piper, whose
/// error then says how to install it.
fn select_voice() -> String {
    let piper_voices = piper::find_program().map(|_| piper::list_voices()).unwrap_or_default();
    match piper_voices.iter().find(|name| name.starts_with("en_")) {
        Some(name) => format!("piper:{name}"),
        None if espeak::list_voices().is_some() => "espeak-ng".into(),
        None => "piper".into(),
    }
}

/// A literal whose value is `text`.
fn quote_text(text: &str) -> String {
    let escape = |character: char| match "\"\\`{}".contains(character) || character.is_control() {
        true => character.escape_unicode().to_string(),
        false => character.to_string(),
    };
    format!("\"{}\"", String::from_iter(text.chars().map(escape)))
}

fn create_all_or_none(files: &[(PathBuf, String)]) -> Result<()> {
    let Some(((path, contents), rest)) = files.split_first() else { return Ok(()) };
    create_file(path, contents).map_err(|error| match error.kind() {
        ErrorKind::AlreadyExists if path.symlink_metadata().is_ok() => {
            Diagnostic::error(DiagnosticCode::File, format!("`{}` exists already", path.display()))
                .help("choose another name")
        }
        _ => write_error(path, &error),
    })?;
    create_all_or_none(rest).inspect_err(|_| drop(fs::remove_file(path)))
}

fn create_file(path: &Path, contents: &str) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let mut file = fs::File::create_new(path)?;
    file.write_all(contents.as_bytes()).inspect_err(|_| drop(fs::remove_file(path)))
}
