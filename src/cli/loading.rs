//! Loads a presentation for the commands that need one.

use std::io::{self, Read};
use std::sync::{Arc, LazyLock};

use super::counterexample::select_counterexample;
use super::options::{LanguageArgument, RootArgument, SceneArguments, ThemeArgument};
use super::output::{Failure, report_failure};
use super::time::parse_time;
use crate::base::budget::CancelToken;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Severity};
use crate::base::limits::SOURCE_BYTES;
use crate::base::ticks::Ticks;
use crate::compiler::{self, CompileOptions};
use crate::fs::disk::{DiskFiles, read_failure};
use crate::fs::scene_files::SceneFiles;
use crate::fs::stderr::print_diagnostic;
use crate::graphics::Resources;
use crate::player::{Playhead, Presentation, Selection};
use crate::scene_graph::elements::LIBRARY;
use crate::speech::{Prepared, Synthesis, prepare_clips};
use crate::syntax::AllowList;
use crate::vm::Program;

#[derive(clap::Args)]
pub struct LoadArguments {
    #[command(flatten)]
    scene: SceneArguments,
    #[command(flatten)]
    pub language: LanguageArgument,
    #[command(flatten)]
    pub theme: ThemeArgument,
    /// The moment, as in 2.5s, 2.5 or 1:05 [default: the end]
    #[arg(long, value_name = "TIME", value_parser = parse_time)]
    pub at: Option<Ticks>,
    /// Keys or events to play in place of the script, as in "F2 F9"
    #[arg(long)]
    pub keys: Option<String>,
    /// Play the events that break a rule in place of the script; NAME is the rule or `deadlock` [default: the first]
    #[arg(long, value_name = "NAME", conflicts_with = "keys", require_equals = true)]
    pub counterexample: Option<Option<String>>,
    /// Ignore the stage's voice: lines without audio are silent and last their reading time
    #[arg(long)]
    no_voice: bool,
    #[command(flatten)]
    root: RootArgument,
    /// Read FILE's text from standard input; its path still locates the files that it uses
    #[arg(long)]
    stdin: bool,
}

pub struct LoadedScene {
    pub presentation: Presentation,
    pub files: SceneFiles,
    pub language: usize,
    /// The playhead that `--at` selects.
    pub playhead: Playhead,
}

/// What a command does if a speech engine or voice is not installed.
#[derive(Clone, Copy, PartialEq)]
pub enum MissingVoicePolicy {
    Fail,
    /// Warns, and uses estimated durations.
    Estimate,
}

impl LoadArguments {
    /// Arguments with which loading runs no speech engine.
    pub fn without_voice(
        scene: SceneArguments,
        language: LanguageArgument,
        root: RootArgument,
    ) -> Self {
        Self {
            scene,
            language,
            theme: ThemeArgument::default(),
            at: None,
            keys: None,
            counterexample: None,
            no_voice: true,
            root,
            stdin: false,
        }
    }

    /// Loads the file and prints its diagnostics.
    pub fn load(&self, policy: MissingVoicePolicy) -> Result<LoadedScene, Failure> {
        let (program, files) = self.compile(&self.language.languages, Severity::Note)?;
        let language = self.find_language(&program)?.unwrap_or(0);
        self.run_scripts(program, files, language, policy)
    }

    /// Loads the file once for each of its languages, or for `--lang`, as if it had no other.
    pub fn load_each_language(&self) -> Result<Vec<LoadedScene>, Failure> {
        let (program, _) = self.compile(&self.language.languages, Severity::Note)?;
        let indices =
            self.find_language(&program)?.map_or(0..program.languages.len(), |it| it..it + 1);
        let scenes = program.languages[indices].iter().map(|language| {
            // The warnings have been printed above.
            let (program, files) = self.compile(&[language.tag.to_string()], Severity::Error)?;
            self.run_scripts(program, files, 0, MissingVoicePolicy::Fail)
        });
        scenes.collect()
    }

    /// Prints the diagnostics that are at least as severe as `min_severity`.
    fn compile(
        &self,
        languages: &[String],
        min_severity: Severity,
    ) -> Result<(Program, SceneFiles), Failure> {
        let files = SceneFiles::new(self.open_files()?, &Resources::default());
        let (main, cancel) = (files.main_path(), &CancelToken::default());
        let options =
            CompileOptions { languages: languages.to_vec(), theme: self.theme.theme.clone() };
        let mut compiled =
            compiler::compile_with_options(&files.resources, main, &LIBRARY, &options, cancel);
        if let Some(error) = compiled.find_usage_error() {
            return Err(Failure::Usage(error.clone()));
        }
        AllowList::new(&compiled.sources).apply_to(&mut compiled.diagnostics);
        for diagnostic in compiled.diagnostics.iter().filter(|it| it.severity <= min_severity) {
            print_diagnostic(diagnostic, &compiled.sources);
        }
        let mut program = compiled.program.ok_or(Failure::Reported)?;
        if self.no_voice {
            program.stage.sound.voices.fill(None);
        }
        Ok((program, files))
    }

    fn open_files(&self) -> Result<DiskFiles, Diagnostic> {
        // The file is compiled once for each language, but standard input can be read only once.
        static CONTENTS: LazyLock<io::Result<Arc<[u8]>>> = LazyLock::new(|| {
            let mut bytes = Vec::new();
            io::stdin().take(SOURCE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
            Ok(bytes.into())
        });
        if !self.stdin {
            return self.root.open(&self.scene.file);
        }
        let contents = CONTENTS.as_ref().map_err(|error| read_failure("standard input", error))?;
        DiskFiles::with_main_contents(&self.scene.file, self.root.root.as_deref(), contents.clone())
    }

    /// The index of `--lang`.
    fn find_language(&self, program: &Program) -> Result<Option<usize>, Failure> {
        let index = self.language.lang.as_ref().map(|tag| program.find_language(tag));
        index.transpose().map_err(Failure::Usage)
    }

    fn run_scripts(
        &self,
        program: Program,
        files: SceneFiles,
        language: usize,
        policy: MissingVoicePolicy,
    ) -> Result<LoadedScene, Failure> {
        let (program, cancel) = (Arc::new(program), CancelToken::default());
        let selection = match &self.counterexample {
            Some(name) => {
                select_counterexample(&program, name.as_deref(), self.scene.scene.as_deref())
                    .map_err(Failure::Usage)?
            }
            None => {
                Selection { scene: self.scene.scene.clone(), keys: self.keys.clone(), events: None }
            }
        };
        let prepared =
            Presentation::new(program.clone(), files.resources.clone(), &selection, &cancel)
                .and_then(|it| prepare_clips(it, &files, &selection, Synthesis::Enabled, &cancel));
        let Prepared { mut presentation, errors } =
            prepared.map_err(|errors| match &errors[..] {
                // An error without a span refers to a command-line argument.
                [usage] if usage.span.is_none() => Failure::Usage(usage.clone()),
                _ => {
                    errors.iter().for_each(|error| print_diagnostic(error, &program.sources));
                    Failure::Reported
                }
            })?;
        let diagnostics =
            Vec::from_iter(errors.into_iter().map(|error| match (error.code, policy) {
                (DiagnosticCode::MissingVoice, MissingVoicePolicy::Estimate) => {
                    error.into_warning()
                }
                _ => error,
            }));
        diagnostics.iter().for_each(|diagnostic| print_diagnostic(diagnostic, &program.sources));
        if diagnostics.iter().any(Diagnostic::is_error) {
            return Err(Failure::Reported);
        }
        let mut playhead = presentation.playhead_at(self.at.unwrap_or(Ticks::NEVER));
        // An open-ended last scene is extended to `--at`, as it is in the window.
        if let Some(at) = self.at.filter(|&at| {
            at > presentation.duration() && presentation.timelines[playhead.scene].is_open
        }) {
            playhead.time = at - presentation.scene_start(playhead.scene);
            presentation
                .extend(playhead, &cancel)
                .map_err(|error| report_failure(error, &program.sources))?;
        }
        Ok(LoadedScene { presentation, files, language, playhead })
    }
}
