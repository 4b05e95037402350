//! Loads one version of the files on a background thread, then prepares its clips and runs the
//! slow checks.

use std::sync::Arc;
use std::time::Duration;

use super::options::WindowOptions;
use crate::base::budget::CancelToken;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, sort_and_deduplicate};
use crate::base::sound::ClipTable;
use crate::base::source::Sources;
use crate::compiler;
use crate::fs::scene_files::SceneFiles;
use crate::fs::watch::Revision;
use crate::graphics::Resources;
use crate::machine::{Counterexample, ExploreOptions, verify};
use crate::player::frame_check::check_frames_and_layout;
use crate::player::{PlaybackSession, Presentation, Selection, SessionSnapshot};
use crate::render::cpu::Executor;
use crate::scene_graph::elements::LIBRARY;
use crate::speech::{Synthesis, prepare_clips};
use crate::syntax::AllowList;
use crate::vm::Program;

/// Errors are delayed by this long, in case the file is only partly written.
const PARTIAL_WRITE_DELAY: Duration = Duration::from_millis(400);
/// The longer delay for an empty or missing file, which is almost always a save in progress.
const EMPTY_FILE_DELAY: Duration = Duration::from_secs(3);
/// The slow checks start after this delay, so that they do not compete with the first frame.
const CHECK_DELAY: Duration = Duration::from_millis(100);

pub enum LoadEvent {
    /// A session whose playhead is already at the time to display.
    Loaded(Box<PlaybackSession>, SceneFiles),
    /// The same version, timed by its clips instead of estimates.
    ClipsPrepared(Box<PlaybackSession>),
    /// Further diagnostics for this version.
    Diagnostics(Vec<Diagnostic>, Sources),
    /// The model checker's counterexamples, before their diagnostics.
    Counterexamples(Vec<Counterexample>),
    /// An option names a scene or language that the file does not have.
    UsageError(Diagnostic),
}

pub struct LoadTask {
    pub options: WindowOptions,
    pub files: Revision,
    /// The playback state to restore, if an earlier version has loaded.
    pub snapshot: Option<SessionSnapshot>,
    /// The previous version's clips, with which unchanged lines keep their timing.
    pub clips: ClipTable,
    pub is_first: bool,
    pub cancel: CancelToken,
}

impl LoadTask {
    pub fn run(self, send: impl Fn(LoadEvent) + Sync) {
        let (mut diagnostics, mut sources) = (Vec::new(), Sources::default());
        let loaded = self.files.clone().map_err(|error| vec![error]).and_then(|files| {
            let compiled = compiler::compile_with_options(
                &files.resources,
                files.main_path(),
                &LIBRARY,
                &self.options.compile,
                &self.cancel,
            );
            if let Some(error) = compiled.find_usage_error() {
                return Err(vec![error.clone()]);
            }
            (diagnostics, sources) = (compiled.diagnostics, compiled.sources);
            let session =
                self.create_session(Arc::new(compiled.program.ok_or(Vec::new())?), &files)?;
            Ok((session, files))
        });
        match loaded {
            Ok((session, files)) => {
                let program = session.presentation.program.clone();
                let resources = session.presentation.resources.clone();
                send(LoadEvent::Loaded(Box::new(session), files.clone()));
                self.run_slow_checks(program, diagnostics, resources, &files, send);
            }
            Err(errors) => match &errors[..] {
                [usage] if self.is_first && usage.span.is_none() => {
                    send(LoadEvent::UsageError(usage.clone()))
                }
                _ => {
                    std::thread::sleep(self.error_delay());
                    send(LoadEvent::Diagnostics([errors, diagnostics].concat(), sources));
                }
            },
        }
    }

    fn create_presentation(
        &self,
        program: Arc<Program>,
        resources: Resources,
    ) -> Result<Presentation, Vec<Diagnostic>> {
        Presentation::new(program, resources, &self.selection(), &self.cancel)
    }

    fn selection(&self) -> Selection {
        Selection { scene: self.options.scene.clone(), ..Selection::default() }
    }

    fn create_session(
        &self,
        program: Arc<Program>,
        files: &SceneFiles,
    ) -> Result<PlaybackSession, Vec<Diagnostic>> {
        let resources = files.resources.with_clips(self.clips.clone());
        let mut presentation = self.create_presentation(program.clone(), resources)?;
        if self.snapshot.is_none() {
            // Playback starts with the existing clips, so that the first words are not lost.
            let (selection, cancel) = (&self.selection(), &self.cancel);
            presentation =
                prepare_clips(presentation, files, selection, Synthesis::Disabled, cancel)?
                    .presentation;
        }
        let mut session = PlaybackSession::new(presentation);
        session.set_cancel(&self.cancel);
        if let Some(snapshot) = &self.snapshot {
            session.restore(snapshot);
        } else {
            let tag = self.options.language.as_ref().map(|tag| program.find_language(tag));
            session.language = tag.unwrap_or(Ok(0)).map_err(|error| vec![error])?;
            session.seek(self.options.start_time);
        }
        // A version that fails to render must not replace a working one.
        session.validate_frame().map_err(|error| vec![error])?;
        Ok(session)
    }

    fn error_delay(&self) -> Duration {
        let has_empty_file = |resources: &Resources| {
            let mut records = resources.manifest().files.into_values();
            records.any(|record| record.contents.is_ok_and(|bytes| bytes.is_empty()))
        };
        match &self.files {
            _ if self.is_first => Duration::ZERO,
            Ok(files) if !has_empty_file(&files.resources) => PARTIAL_WRITE_DELAY,
            _ => EMPTY_FILE_DELAY,
        }
    }

    /// Verifies machines and checks frames. The player owns the presentation, so this builds another.
    fn run_slow_checks(
        &self,
        program: Arc<Program>,
        compiler_warnings: Vec<Diagnostic>,
        resources: Resources,
        files: &SceneFiles,
        send: impl Fn(LoadEvent) + Sync,
    ) {
        std::thread::sleep(CHECK_DELAY);
        if self.cancel.is_cancelled() {
            return;
        }
        let allow_list = &AllowList::new(&program.sources);
        let report = |mut diagnostics| {
            allow_list.remove_allowed(&mut diagnostics);
            sort_and_deduplicate(&mut diagnostics);
            send(LoadEvent::Diagnostics(diagnostics, program.sources.clone()))
        };
        report([compiler_warnings, allow_list.warnings.clone()].concat());
        std::thread::scope(|scope| {
            scope.spawn(|| {
                let verification = verify(&program, &ExploreOptions::new(&self.cancel));
                send(LoadEvent::Counterexamples(verification.counterexamples));
                report(verification.diagnostics);
            });
            let Ok(presentation) = self.create_presentation(program.clone(), resources) else {
                return;
            };
            match self.update_clips(presentation, files, &send) {
                Ok(presentation) => {
                    let options = Executor::SEQUENTIAL.into();
                    report(check_frames_and_layout(
                        &presentation,
                        allow_list,
                        options,
                        &self.cancel,
                    ))
                }
                Err(errors) => report(errors),
            }
        });
    }

    /// Synthesises the missing clips, and sends a new session if any clip has changed.
    fn update_clips(
        &self,
        presentation: Presentation,
        files: &SceneFiles,
        send: &impl Fn(LoadEvent),
    ) -> Result<Presentation, Vec<Diagnostic>> {
        let (program, previous) = (presentation.program.clone(), presentation.resources.clone());
        let prepared = prepare_clips(
            presentation,
            files,
            &self.selection(),
            Synthesis::Enabled,
            &self.cancel,
        )?;
        let resources = &prepared.presentation.resources;
        if resources.clips() != previous.clips() {
            let presentation = self.create_presentation(program.clone(), resources.clone())?;
            send(LoadEvent::ClipsPrepared(Box::new(PlaybackSession::new(presentation))));
        }
        let diagnostics = prepared.errors.into_iter().map(|error| {
            if error.code != DiagnosticCode::MissingVoice {
                return error;
            }
            let consequence = "until then, its lines are silent and have estimated lengths";
            let help = format!("{}\n{consequence}", error.help.as_deref().unwrap_or_default());
            error.help(help).into_warning()
        });
        send(LoadEvent::Diagnostics(diagnostics.collect(), program.sources.clone()));
        Ok(prepared.presentation)
    }
}
