//! Finds the captions that cannot be read in their time.

use super::findings::FindingSet;
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::graphemes::count_graphemes;
use crate::base::source::Span;
use crate::base::ticks::Ticks;
use crate::graphics::maths::convert_to_plain_text;
use crate::player::captions::evaluate_caption;
use crate::scene_graph::FrameContext;
use crate::syntax::AllowList;
use crate::timeline::{Caption, CaptionEvent, Timeline};

const MAX_CHARACTERS_PER_SECOND: f64 = 25.0;

/// Checks the scene and language of `context`.
pub fn check_captions(
    context: FrameContext,
    allow_list: &AllowList,
    findings: &mut FindingSet,
    budget: &mut Budget,
) -> Result<()> {
    let (timeline, scene_span) = (context.timeline(), context.program.scenes[context.scene].span);
    let mut report = |time: Ticks, span: Span, warning: Diagnostic| {
        if !allow_list.allows_any(warning.code, [span, scene_span].into_iter()) {
            let context = FrameContext { time, ..context };
            findings.add_warning(
                warning.at(span).with_occurrence(context.describe_occurrence()),
                context,
            );
        }
    };
    let never_shown = |reason: &str| {
        let message = format!("this caption is never shown, because {reason} at once");
        Diagnostic::warning(DiagnosticCode::CaptionNeverShown, message)
            .help("`say` takes no time; follow it with `wait 2s` or an animation")
    };
    let mut texts = Vec::new();
    for event in timeline.captions.iter().take_while(|event| event.time <= timeline.length) {
        texts.push((event, evaluate_plain_text(event, context, budget)?));
        // A `say` at the start of a `narrate` block is meant to replace the line's caption.
        let lines =
            &timeline.narrations[timeline.narrations.partition_point(|it| it.start < event.time)..];
        let narration = lines.first().map(|line| line.span);
        for &span in event.replaced.iter().filter(|&&span| Some(span) != narration) {
            if !has_wait_point(timeline, event.time, event.time) {
                let warning = never_shown("it is replaced");
                let related = Some(event.span).filter(|&it| it != span).into_iter();
                report(
                    event.time,
                    span,
                    related.fold(warning, |it, span| it.related(span, "by this")),
                );
            }
        }
    }
    texts.dedup_by(|next, previous| next.1 == previous.1);
    for (index, (event, text)) in texts.iter().enumerate() {
        let end = texts.get(index + 1).map_or(timeline.length, |(next, _)| next.time);
        let is_last = index + 1 == texts.len();
        if text.is_empty()
            || is_last && timeline.is_open
            || has_wait_point(timeline, event.time, if is_last { end } else { end - Ticks(1) })
        {
            continue;
        }
        let (length, seconds) = (count_graphemes(text), (end - event.time).seconds());
        let required_seconds = length as f64 / MAX_CHARACTERS_PER_SECOND;
        if seconds == 0.0 {
            report(event.time, event.span, never_shown("the scene ends"));
        } else if seconds < required_seconds - 1e-6 {
            let rounded = (seconds * 100.0).round() / 100.0;
            let message =
                format!("this caption has {length} characters and lasts only {rounded} s");
            let help = format!(
                "at {MAX_CHARACTERS_PER_SECOND} characters a second it needs {required_seconds} s; \
                 add a `wait`, or shorten it"
            );
            let warning = Diagnostic::warning(DiagnosticCode::CaptionTooShort, message).help(help);
            report(event.time, event.span, warning);
        }
    }
    Ok(())
}

/// The caption as it first appears, with maths as Unicode.
fn evaluate_plain_text(
    event: &CaptionEvent,
    context: FrameContext,
    budget: &mut Budget,
) -> Result<String> {
    let slots = match event.caption {
        Caption::Live(_) => context.timeline().slots_at(event.time, context.program, budget)?,
        Caption::None | Caption::Fixed(_) => Vec::new(),
    };
    let text = evaluate_caption(FrameContext { time: event.time, ..context }, &slots, budget)?.text;
    Ok(text
        .map_or_default(|text| convert_to_plain_text(&text, &context.program.macros).trim().into()))
}

/// Whether a `pause` or an `await` gives the viewer time between `start` and `end`, inclusive.
fn has_wait_point(timeline: &Timeline, start: Ticks, end: Ticks) -> bool {
    let later =
        &timeline.wait_points[timeline.wait_points.partition_point(|it| it.start < start)..];
    later.first().is_some_and(|wait_point| wait_point.start <= end)
}
