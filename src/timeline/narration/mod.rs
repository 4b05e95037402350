//! Narrated lines and sound effects, and the cues that play them.

pub mod align;
mod segments;
pub mod take;

use std::sync::Arc;

pub use self::segments::UnspokenFormula;
pub use self::take::Take;
use super::Timeline;
use crate::base::sound::{ClipId, SoundCue, SoundRole};
use crate::base::source::Span;
use crate::base::ticks::Ticks;

/// One execution of a `narrate` statement.
#[derive(Clone, Debug)]
pub struct NarratedLine {
    pub start: Ticks,
    /// That of the longest language, without `stage.narration_gap`.
    pub duration: Ticks,
    /// Indexed by language.
    pub takes: Vec<Take>,
    /// The span of the text and the `audio` clause.
    pub span: Span,
}

/// One execution of a `sound` statement, or one firing of an event that has a `sound`.
#[derive(Clone, Debug)]
pub struct SoundEffect {
    pub start: Ticks,
    /// Indexed by language.
    pub paths: Vec<Arc<str>>,
    pub gain: f64,
    pub span: Span,
}

impl Timeline {
    /// The line that is being spoken at `time`.
    pub fn narration_at(&self, time: Ticks) -> Option<&NarratedLine> {
        let started =
            &self.narrations[..self.narrations.partition_point(|line| line.start <= time)];
        let is_stopped = self.takeover_time.is_some_and(|takeover| takeover <= time);
        started.iter().rfind(|line| time < line.start + line.duration).filter(|_| !is_stopped)
    }

    /// The speech and the effects of `language`, sorted by start.
    pub fn sound_cues(&self, language: usize) -> Vec<SoundCue> {
        let end = self.takeover_time.unwrap_or(Ticks::NEVER);
        let speech = self.narrations.iter().flat_map(|line| {
            line.takes[language].clips.iter().map(move |(offset, clip)| SoundCue {
                clip: clip.clone(),
                start: line.start + *offset,
                end,
                gain: 1.0,
                role: SoundRole::Speech,
                span: line.span,
            })
        });
        let effects = self.sound_effects.iter().map(|effect| SoundCue {
            clip: ClipId::File(effect.paths[language].clone()),
            start: effect.start,
            end: Ticks::NEVER,
            gain: effect.gain,
            role: SoundRole::Effect,
            span: effect.span,
        });
        let mut cues = Vec::from_iter(speech.chain(effects).filter(|cue| cue.start < cue.end));
        cues.sort_by_key(|cue| cue.start);
        cues
    }
}
