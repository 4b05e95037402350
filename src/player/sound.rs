//! A presentation's sound cues, and its narration's diagnostics.

use std::sync::Arc;

use super::presentation::Presentation;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::sound::{ClipId, ClipSource, Music, SoundCue};
use crate::base::source::{Sources, Span};
use crate::timeline::Timeline;
use crate::timeline::narration::{NarratedLine, UnspokenFormula};
use crate::value::Value;

/// A presentation whose scripts have run with the clips that are available.
pub struct Prepared {
    pub presentation: Presentation,
    /// Why other clips are not. Their lines have estimated durations.
    pub errors: Vec<Diagnostic>,
}

impl Presentation {
    /// The music and the effects, also those of events that only a viewer fires. A path may repeat.
    pub fn list_sound_files(&self) -> Vec<(Arc<str>, Span)> {
        let (program, mut files) = (&self.program, Vec::new());
        if let Some(Music { clip: ClipId::File(path), span, .. }) = &program.stage.sound.music {
            files.push((path.clone(), *span));
        }
        for effect in self.selected_timelines().iter().flat_map(|it| &it.sound_effects) {
            files.extend(effect.paths.iter().map(|path| (path.clone(), effect.span)));
        }
        for event in program.machines.iter().flat_map(|machine| &machine.instances) {
            if let Some((Value::Text(file), span)) = &event.sound {
                let resolve =
                    |language| (program.resolve_path(file.source(language), *span), *span);
                files.extend((0..program.languages.len()).map(resolve));
            }
        }
        files
    }

    /// The timelines of the scenes that play.
    pub fn selected_timelines(&self) -> &[Timeline] {
        &self.timelines[self.scenes.clone()]
    }

    pub fn narrated_lines(&self) -> impl Iterator<Item = &NarratedLine> {
        self.selected_timelines().iter().flat_map(|timeline| &timeline.narrations)
    }

    /// The speech and the effects of `language` in presentation time, sorted by start.
    pub fn collect_sound_cues(&self, language: usize) -> Vec<SoundCue> {
        let mut cues = Vec::new();
        for scene in self.scenes.clone() {
            let (timeline, offset) = (&self.timelines[scene], self.scene_start(scene));
            // Timers may have fired after the scene's end.
            let played = timeline.sound_cues(language).into_iter();
            cues.extend(played.filter(|cue| cue.start <= timeline.length).map(|cue| SoundCue {
                start: cue.start + offset,
                end: cue.end + offset,
                ..cue
            }));
        }
        cues
    }

    /// The languages in which any line has audio.
    pub fn narrated_languages(&self) -> Vec<usize> {
        let has_audio = |&language: &usize| {
            self.narrated_lines().any(|line| !line.takes[language].clips.is_empty())
        };
        (0..self.program.languages.len()).filter(has_audio).collect()
    }

    /// An error for each line that needs synthesis but has a formula without `\spoken`.
    pub fn check_spoken_formulas(&self) -> Vec<Diagnostic> {
        let mut errors = Vec::new();
        for line in self.narrated_lines() {
            let takes = line.takes.iter();
            let takes = takes.filter(|it| it.file.is_none() && it.source == ClipSource::Estimate);
            let formulas = takes.filter_map(|take| take.unspoken_formula.as_ref());
            errors.extend(formulas.map(|it| report_formula(it, line.span, &self.program.sources)));
        }
        errors
    }
}

fn report_formula(formula: &UnspokenFormula, line: Span, sources: &Sources) -> Diagnostic {
    let written = format!("`{}`", formula.latex);
    let replacement = format!("\\spoken{{{written}}}{{in words}}");
    let message = format!("a voice cannot read the formula {written}");
    let error = Diagnostic::error(DiagnosticCode::UnspokenFormula, message)
        .help(format!("say how to read it, as in {replacement}"));
    match locate_formula(&written, &formula.prefix, line, sources) {
        Some(span) => error.at(span).fix("Add `\\spoken`", span, replacement),
        None => error.at(line),
    }
}

/// Finds `written` after `prefix` in the statement at `line` or, for a text that is defined
/// elsewhere, in any source. The prefix differs in the source if it has values or escapes.
fn locate_formula(written: &str, prefix: &str, line: Span, sources: &Sources) -> Option<Span> {
    let find_in = |scope: Span, prefix: &str| {
        let text = sources.text(scope);
        let mut offsets = text.match_indices(written).map(|(offset, _)| offset);
        let offset = offsets.find(|&offset| {
            text[..offset].ends_with(prefix) && !text[..offset].ends_with("\\spoken{")
        })?;
        let start = scope.start as usize + offset;
        Some(Span::new(scope.file, start..start + written.len()))
    };
    let files = sources.iter().map(|(file, source)| Span::new(file, 0..source.text.len()));
    let mut files = files.filter(|_| !prefix.is_empty());
    find_in(line, prefix)
        .or_else(|| files.find_map(|file| find_in(file, prefix)))
        .or_else(|| find_in(line, ""))
}
