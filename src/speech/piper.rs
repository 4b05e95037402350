//! The engine `piper`, and its downloadable voices.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::{env, fs};

use super::process::{ProcessError, run_command};
use super::{cache, escape_markup};
use crate::base::budget::CancelToken;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::sound::Utterance;
use crate::base::voice::Voice;
use crate::fs::atomic::{AtomicFile, write_error};
use crate::fs::installation;

/// Not `piper`, which is also the name of a mouse utility.
const PROGRAM: &str = "piper-tts";
pub const INSTALL_HELP: &str = "run `pip install piper-tts` or `pipx install piper-tts`";
const MODEL_EXTENSIONS: [&str; 2] = [".onnx.json", ".onnx"];

fn get_data_directory() -> PathBuf {
    dirs::data_local_dir().unwrap_or_else(env::temp_dir).join("canal")
}

/// The directories of the user's downloaded voices and of the wheel's voice, in search order.
fn list_voice_directories() -> impl Iterator<Item = PathBuf> {
    let roots = [get_data_directory()].into_iter().chain(installation::get_share_directory());
    roots.map(|root| root.join("voices"))
}

/// The model file of the voice `name`, if its configuration is installed too.
fn find_model(name: &str) -> Option<PathBuf> {
    list_voice_directories().find_map(|directory| {
        let [config, model] = MODEL_EXTENSIONS.map(|it| directory.join(format!("{name}{it}")));
        (config.is_file() && model.is_file()).then_some(model)
    })
}

/// The installed program, or else that of the virtual environment that `scripts/setup` creates.
pub fn find_program() -> Option<PathBuf> {
    let fallback = get_data_directory().join("piper/bin").join(PROGRAM);
    installation::find_program(PROGRAM).or_else(|| fallback.is_file().then_some(fallback))
}

pub fn is_voice_installed(name: &str) -> bool {
    find_model(name).is_some()
}

/// The names of the installed voices.
pub fn list_voices() -> BTreeSet<String> {
    let entries = list_voice_directories().flat_map(fs::read_dir).flatten().flatten();
    let names =
        entries.filter_map(|it| Some(it.file_name().to_str()?.strip_suffix(".onnx")?.into()));
    names.filter(|name: &String| is_voice_installed(name)).collect()
}

/// Caches `utterances`, which have one voice and rate, with one process: loading a model takes
/// over a second.
pub fn synthesize(utterances: &[Arc<Utterance>], cancel: &CancelToken) -> Result<()> {
    let Utterance { voice, rate_percent, .. } = &*utterances[0];
    let (program, model) = find_program_and_model(voice)?;
    let run = || -> Result<(), ProcessError> {
        let directory = tempfile::tempdir()?;
        let (input, output) = (directory.path().join("in.txt"), directory.path().join("out"));
        let lines = utterances.iter().map(|utterance| escape_markup(&utterance.text) + "\n");
        fs::write(&input, String::from_iter(lines))?;
        fs::create_dir(&output)?;
        let mut command = Command::new(program);
        command.arg("-m").arg(model);
        command.arg("-i").arg(&input).arg("-d").arg(&output);
        command.args(["--length-scale", &(100.0 / f64::from(*rate_percent)).to_string()]);
        // Without noise, the same text has the same duration in every cache.
        command.args(["--noise-scale", "0", "--noise-w-scale", "0"]);
        let result = run_command(&mut command, cancel);
        let mut clips = list_in_numeric_order(&output)?;
        if result.is_err() {
            // The earlier clips are complete, so a later run need not repeat them.
            clips.pop();
        } else if clips.len() != utterances.len() {
            let reason = format!("it wrote {} clips for {} lines", clips.len(), utterances.len());
            return Err(ProcessError::Failed(reason));
        }
        let mut pairs = utterances.iter().zip(&clips);
        pairs.try_for_each(|(utterance, clip)| cache::store_clip(utterance, clip))?;
        result
    };
    run().map_err(|it| it.into_diagnostic(PROGRAM, &format!("speak with `{voice}`"), INSTALL_HELP))
}

/// Fails with every command that is needed to use `voice`.
fn find_program_and_model(voice: &Voice) -> Result<(PathBuf, PathBuf)> {
    let install_voice = format!("run `canal voices install {}`", voice.name);
    let (missing, help) = match (find_program(), find_model(&voice.name)) {
        (Some(program), Some(model)) => return Ok((program, model)),
        (Some(_), None) => ("the voice", install_voice),
        (None, Some(_)) => ("`piper-tts`", INSTALL_HELP.into()),
        (None, None) => ("`piper-tts`", format!("{INSTALL_HELP}, and then {install_voice}")),
    };
    let message = format!("cannot speak with `{voice}`: {missing} is not installed");
    Err(Diagnostic::error(DiagnosticCode::MissingVoice, message).help(help))
}

/// Piper names its outputs with increasing timestamps.
fn list_in_numeric_order(directory: &Path) -> std::io::Result<Vec<PathBuf>> {
    let mut paths: Vec<_> =
        fs::read_dir(directory)?.map(|it| Ok(it?.path())).collect::<std::io::Result<_>>()?;
    paths.sort_by_key(|path| (path.as_os_str().len(), path.clone()));
    Ok(paths)
}

/// The URL of the directory with the files of the voice `name`, which is `ll_CC-speaker-quality`.
pub fn get_voice_url(name: &str) -> Result<String> {
    let parts = Vec::from_iter(name.split('-'));
    if let [locale, speaker, quality] = parts[..]
        && let Some((language, _)) = locale.split_once('_')
    {
        let hub = env::var("HF_ENDPOINT").unwrap_or_else(|_| "https://huggingface.co".into());
        let repository = format!("{}/rhasspy/piper-voices", hub.trim_end_matches('/'));
        return Ok(format!("{repository}/resolve/main/{language}/{locale}/{speaker}/{quality}"));
    }
    Err(Diagnostic::error(DiagnosticCode::Usage, format!("`{name}` is not a Piper voice")).help(
        "a name is like `en_US-ljspeech-medium`; see https://rhasspy.github.io/piper-samples",
    ))
}

/// Downloads the voice `name` from `url`. A failed download installs nothing.
pub fn install_voice(name: &str, url: &str) -> Result<()> {
    let directory = get_data_directory().join("voices");
    fs::create_dir_all(&directory).map_err(|error| write_error(&directory, &error))?;
    let files = MODEL_EXTENSIONS.into_iter().map(|extension| {
        let file = AtomicFile::create(&directory.join(format!("{name}{extension}")))?;
        let mut command = Command::new("curl");
        command.args(["--fail", "--location", "--silent", "--show-error"]);
        command.args(["--connect-timeout", "30", "--speed-time", "60", "--speed-limit", "1"]);
        command.arg("--output").arg(file.temp_path());
        command.arg("--url").arg(format!("{url}/{name}{extension}"));
        run_command(&mut command, &CancelToken::default()).map_err(|error| {
            let task = format!("download the voice `{name}`");
            let error = error.into_diagnostic("curl", &task, "install it from https://curl.se");
            match error.help {
                Some(_) => error,
                None => error.help("check its name at https://rhasspy.github.io/piper-samples"),
            }
        })?;
        Ok(file)
    });
    AtomicFile::commit_all(&files.collect::<Result<Vec<_>>>()?)
}
