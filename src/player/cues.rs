//! Captions as timed cues, for subtitle files and tracks.

use super::captions::evaluate_caption;
use super::presentation::{Playhead, Presentation};
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::ticks::Ticks;
use crate::graphics::maths::convert_to_plain_text;
use crate::timeline::Caption;

/// A live caption keeps each text at least this long, so that it can be read.
const MIN_LIVE_CUE_DURATION: Ticks = Ticks::from_seconds(0.5);

/// A caption, with times relative to the presentation's start.
#[derive(Clone, Debug, PartialEq)]
pub struct Cue {
    pub start: Ticks,
    pub end: Ticks,
    /// With maths converted to Unicode.
    pub text: String,
}

impl Presentation {
    /// Every caption of non-zero duration. A live one changes on a multiple of `frame_duration`,
    /// or `MIN_LIVE_CUE_DURATION` after its previous change.
    pub fn collect_cues(&self, language: usize, frame_duration: Ticks) -> Result<Vec<Cue>> {
        let mut cues: Vec<Cue> = Vec::new();
        for scene in self.scenes.clone() {
            let (timeline, offset, mut time) =
                (&self.timelines[scene], self.scene_start(scene), Ticks::ZERO);
            while time < timeline.length {
                let (budget, context) = (
                    &mut Budget::default(),
                    self.frame_context(Playhead { scene, time }, language),
                );
                let next_index = timeline.captions.partition_point(|event| event.time <= time);
                let mut end =
                    timeline.captions.get(next_index).map_or(timeline.length, |next| next.time);
                let is_live = timeline
                    .caption_at(time)
                    .is_some_and(|event| matches!(event.caption, Caption::Live(_)));
                let slots = if is_live {
                    timeline.slots_at(time, &self.program, budget)?
                } else {
                    Vec::new()
                };
                let caption = evaluate_caption(context, &slots, budget)?;
                let (start, text) = (
                    offset + time,
                    caption
                        .text
                        .as_ref()
                        .map(|text| convert_to_plain_text(text, &self.program.macros)),
                );
                let continued = cues
                    .last_mut()
                    .filter(|last| last.end == start && Some(&last.text) == text.as_ref());
                if is_live {
                    let cue_start = continued.as_ref().map_or(start, |cue| cue.start) - offset;
                    let static_until = if caption.reads_time {
                        time
                    } else {
                        timeline.activity.static_range_at(time).end
                    };
                    let next_frame =
                        Ticks(((offset + time).0 / frame_duration.0 + 1) * frame_duration.0)
                            - offset;
                    end = end
                        .min(static_until.max(next_frame).max(cue_start + MIN_LIVE_CUE_DURATION));
                }
                time = end.min(timeline.length);
                match continued {
                    Some(last) => last.end = offset + time,
                    None => cues.extend(text.map(|text| Cue { start, end: offset + time, text })),
                }
            }
        }
        Ok(cues)
    }
}
