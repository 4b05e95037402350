//! Builds a presentation's `ClipTable`, and runs its scripts again with the real durations.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::{Prepared, cache, espeak, piper};
use crate::audio::measure_duration;
use crate::base::budget::CancelToken;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result, sort_and_deduplicate};
use crate::base::files::Files;
use crate::base::sound::{ClipId, ClipInfo, ClipTable, Utterance, marks_path};
use crate::base::source::Span;
use crate::base::ticks::Ticks;
use crate::base::voice::Engine;
use crate::fs::scene_files::SceneFiles;
use crate::player::{Presentation, Selection};
use crate::timeline::narration::Take;

/// A text that reads `time` changes with the durations before it, and needs a further run.
const MAX_RUN_COUNT: usize = 50;
const MAX_MARKS_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
pub enum Synthesis {
    Enabled,
    /// Uses the cache, and runs no engine.
    Disabled,
}

/// Measures the audio files and recordings of `presentation`, and finds or synthesises its speech.
/// `selection` is the one that it was created with. Fails if a script fails with the new durations.
pub fn prepare_clips(
    mut presentation: Presentation,
    files: &SceneFiles,
    selection: &Selection,
    synthesis: Synthesis,
    cancel: &CancelToken,
) -> Result<Prepared, Vec<Diagnostic>> {
    let (clips, visited, errors) = Default::default();
    let mut builder = TableBuilder { files, synthesis, cancel, clips, visited, errors };
    for _ in 0..MAX_RUN_COUNT {
        builder.add_presentation(&presentation);
        if builder.clips == *presentation.resources.clips() {
            let mut errors = [builder.errors, presentation.check_spoken_formulas()].concat();
            sort_and_deduplicate(&mut errors);
            return Ok(Prepared { presentation, errors });
        }
        let resources = presentation.resources.with_clips(builder.clips.clone());
        presentation = Presentation::new(presentation.program, resources, selection, cancel)?;
    }
    let message =
        format!("the narrated texts still change after {MAX_RUN_COUNT} runs of the script");
    let span = presentation.narrated_lines().last().map(|line| line.span).unwrap_or_default();
    let error = Diagnostic::error(DiagnosticCode::Limit, message).at(span);
    Err(vec![error.help("do not put `time` or `narration.duration` into so many narrated texts")])
}

/// [`prepare_clips`] for `check` and the editor, which select every scene and never synthesise.
pub fn prepare_for_check(
    presentation: Presentation,
    files: &SceneFiles,
    cancel: &CancelToken,
) -> Result<Prepared, Vec<Diagnostic>> {
    prepare_clips(presentation, files, &Selection::default(), Synthesis::Disabled, cancel)
}

struct TableBuilder<'a> {
    files: &'a SceneFiles,
    synthesis: Synthesis,
    cancel: &'a CancelToken,
    clips: ClipTable,
    /// The clips that have been looked for, with or without success.
    visited: BTreeSet<ClipId>,
    errors: Vec<Diagnostic>,
}

impl TableBuilder<'_> {
    fn add_presentation(&mut self, presentation: &Presentation) {
        for (path, span) in presentation.list_sound_files() {
            self.add_file(&path, span);
        }
        let mut batches = BTreeMap::<_, Vec<_>>::new();
        for line in presentation.narrated_lines() {
            for take in &line.takes {
                if let Some(path) = &take.file {
                    self.add_file(path, line.span);
                } else if !self.add_recording(take, line.span) && take.unspoken_formula.is_none() {
                    for utterance in take.utterances.iter().filter(|it| self.needs_synthesis(it)) {
                        batches.entry(&utterance.voice).or_default().push(utterance.clone());
                    }
                }
            }
        }
        if self.synthesis == Synthesis::Disabled {
            return;
        }
        for (voice, utterances) in batches {
            let result = match voice.engine {
                Engine::Piper => piper::synthesize(&utterances, self.cancel),
                Engine::EspeakNg => espeak::synthesize(&utterances, self.cancel),
            };
            let span = presentation.program.stage.sound.voice_span;
            self.errors.extend(result.err().map(|error| error.at(span)));
            utterances.iter().for_each(|utterance| _ = self.add_cached(utterance));
        }
    }

    fn add_file(&mut self, path: &Arc<str>, span: Span) {
        self.add_measured(path, span, |_| Ok(BTreeMap::new()));
    }

    /// Returns whether `take` has a recording.
    fn add_recording(&mut self, take: &Take, span: Span) -> bool {
        let path = &take.recording_path;
        let has_recording = file_exists(self.files, path);
        if has_recording {
            self.add_measured(path, span, |files| read_marks(files, &marks_path(path)));
        }
        has_recording
    }

    fn add_measured(
        &mut self,
        path: &Arc<str>,
        span: Span,
        read_marks: impl FnOnce(&SceneFiles) -> Result<BTreeMap<String, Ticks>>,
    ) {
        let clip = ClipId::File(path.clone());
        if self.cancel.is_cancelled() || !self.visited.insert(clip.clone()) {
            return;
        }
        let info = measure_duration(self.files, path)
            .and_then(|duration| Ok(ClipInfo { duration, marks: read_marks(self.files)? }));
        match info {
            Ok(info) => self.clips.insert(clip, info),
            Err(error) => self.errors.push(error.at(span)),
        }
    }

    /// Whether this is the first request for `utterance`, and it is not cached.
    fn needs_synthesis(&mut self, utterance: &Arc<Utterance>) -> bool {
        self.visited.insert(ClipId::Speech(utterance.clone())) && !self.add_cached(utterance)
    }

    /// Returns whether `utterance` is cached.
    fn add_cached(&mut self, utterance: &Arc<Utterance>) -> bool {
        let Some(duration) = cache::read_duration(utterance) else { return false };
        let info = ClipInfo { duration, ..ClipInfo::default() };
        self.clips.insert(ClipId::Speech(utterance.clone()), info);
        true
    }
}

/// A missing file is added to the manifest, so that the watcher reports its creation.
fn file_exists(files: &SceneFiles, path: &str) -> bool {
    files.disk.locate(path).exists() || files.resources.read(path, usize::MAX).is_ok()
}

fn read_marks(files: &SceneFiles, path: &str) -> Result<BTreeMap<String, Ticks>> {
    if !file_exists(files, path) {
        return Ok(BTreeMap::new());
    }
    let bytes = files.resources.read(path, MAX_MARKS_BYTES)?;
    let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
    let seconds: BTreeMap<String, f64> = serde_json::from_slice(json).map_err(|error| {
        let message = format!("cannot read `{}`: {error}", files.disk.display_name(path));
        Diagnostic::error(DiagnosticCode::File, message)
            .help("it maps marks to seconds, as in `{\"gate\": 1.2}`")
    })?;
    Ok(seconds.into_iter().map(|(name, time)| (name, Ticks::from_seconds(time))).collect())
}
