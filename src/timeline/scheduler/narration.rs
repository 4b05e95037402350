//! Runs `narrate`, `wait until` and `sound`.

use std::sync::Arc;

use super::Scheduler;
use super::branches::BranchId;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::source::Span;
use crate::base::suggest::format_alternatives;
use crate::base::symbol::Symbol;
use crate::base::ticks::Ticks;
use crate::schema::PropertyType;
use crate::timeline::narration::align::{AlignedLine, MarkOffsets, align_takes};
use crate::timeline::narration::take::UnalignedTake;
use crate::timeline::narration::{NarratedLine, SoundEffect};
use crate::timeline::{Caption, CaptionEvent};
use crate::value::text::to_text;
use crate::value::{Items, Record, Value};
use crate::vm::bytecode::SoundRequest;
use crate::vm::evaluate::Coroutine;
use crate::vm::sound::{coerce_volume, select_translation};

/// The line of the innermost `narrate` that a branch is in.
#[derive(Debug)]
pub struct ActiveNarration {
    start: Ticks,
    duration: Ticks,
    marks: MarkOffsets,
}

impl Scheduler<'_, '_> {
    /// Returns whether the branch has to wait.
    pub(super) fn run_sound_request(
        &mut self,
        id: BranchId,
        request: SoundRequest,
        coroutine: &mut Coroutine,
    ) -> Result<bool> {
        let span = coroutine.span(self.cx.program);
        match request {
            SoundRequest::Narrate => {
                let (audio, text) = (coroutine.pop(), coroutine.pop());
                let line = self.align_line(&text, &audio, span)?;
                let narration = self.record_line(line, span)?;
                self.state.branches.get_mut(id).narration = Some(Arc::new(narration));
            }
            SoundRequest::WaitForEnd => {
                let ActiveNarration { start, duration, .. } = *self.get_narration(id)?;
                let end = start + duration + self.cx.program.stage.sound.narration_gap;
                return Ok(self.sleep_until(id, end));
            }
            SoundRequest::WaitUntil => {
                let Value::Word(mark) = coroutine.pop() else { unreachable!("a mark is a word") };
                let time = self.get_narration(id)?.find_mark(mark, span)?;
                return Ok(self.sleep_until(id, time));
            }
            SoundRequest::ReadNarration => {
                let values = Items(vec![self.get_narration(id)?.duration.seconds().into()]);
                let record = Record { names: [Symbol::new("duration")].into(), values };
                coroutine.push(Value::Record(Arc::new(record)));
            }
            SoundRequest::Effect => {
                let (volume, file) = (coroutine.pop(), coroutine.pop());
                self.record_sound_effect(&file, coerce_volume(&volume)?, span)?;
            }
        }
        Ok(false)
    }

    fn align_line(&mut self, text: &Value, audio: &Value, span: Span) -> Result<AlignedLine> {
        let program = self.cx.program;
        if let Value::None = text {
            return Err(text.type_error("a text").help("`say none` clears the caption"));
        }
        let text = to_text(text, program, self.cx.budget)?;
        let takes = (0..program.languages.len()).map(|language| {
            self.cx.budget.charge(500 + 20 * text.source(language).len())?;
            let file = select_translation(audio, language)?;
            let file = file.map(|file| program.resolve_path(file, span));
            UnalignedTake::new(text.get(language), file, language, program, self.cx.clips)
        });
        align_takes(takes.collect::<Result<_>>()?)
    }

    fn record_line(
        &mut self,
        AlignedLine { takes, duration, marks, captions }: AlignedLine,
        span: Span,
    ) -> Result<ActiveNarration> {
        self.checked_end_time(duration + self.cx.program.stage.sound.narration_gap)?;
        let start = self.state.now;
        let events = captions.into_iter().map(|(offset, text)| CaptionEvent {
            time: start + offset,
            caption: Caption::Fixed(Arc::new(text)),
            span,
            replaced: Vec::new(),
        });
        self.state.pending_captions = events.collect();
        self.record_due_captions();
        self.timeline().narrations.push(NarratedLine { start, duration, takes, span });
        Ok(ActiveNarration { start, duration, marks })
    }

    /// Moves the narrated sentences that have started by now into the timeline.
    pub(super) fn record_due_captions(&mut self) {
        let now = self.state.now;
        while let Some(event) = self.state.pending_captions.pop_front_if(|event| event.time <= now)
        {
            self.timeline().push_caption(event);
        }
    }

    pub(super) fn record_sound_effect(
        &mut self,
        file: &Value,
        gain: f64,
        span: Span,
    ) -> Result<()> {
        let (program, file) = (self.cx.program, PropertyType::Text.coerce(file.clone())?);
        let (file, languages) = (file.as_text()?, 0..program.languages.len());
        self.cx.budget.charge(100 * languages.len())?;
        let paths = languages.map(|index| program.resolve_path(file.source(index), span)).collect();
        let start = self.state.now;
        self.timeline().sound_effects.push(SoundEffect { start, paths, gain, span });
        Ok(())
    }

    fn get_narration(&mut self, id: BranchId) -> Result<&ActiveNarration> {
        self.state.branches.get_mut(id).narration.as_deref().ok_or_else(|| {
            Diagnostic::error(DiagnosticCode::Semantic, "this is not inside a `narrate` block")
                .help("move it into one, as in `narrate \"Now \\mark{go}go.\" { wait until go }`")
        })
    }

    /// Returns whether `time` is in the future.
    fn sleep_until(&mut self, id: BranchId, time: Ticks) -> bool {
        let is_future = time > self.state.now;
        if is_future {
            self.state.branches.wake(id, time);
        }
        is_future
    }
}

impl ActiveNarration {
    fn find_mark(&self, name: Symbol, span: Span) -> Result<Ticks> {
        self.marks.get(&name).map(|&offset| self.start + offset).ok_or_else(|| {
            let names = || self.marks.keys().map(|name| name.as_str());
            let help = match self.marks.is_empty() {
                true => {
                    format!("write `\\mark{{{name}}}` in the text, before the word to wait for")
                }
                false => format!("use {}", format_alternatives(names())),
            };
            let message = format!("the narrated line has no mark `{name}`");
            let error = Diagnostic::error(DiagnosticCode::UnknownName, message);
            error.at(span).help(help).suggest(name.as_str(), names())
        })
    }
}
