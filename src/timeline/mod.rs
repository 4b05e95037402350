//! Runs a scene's script ahead of playback and records the result as a `Timeline`.

mod column;
mod element_history;
pub mod element_tracks;
pub mod initial_visibility;
pub mod input;
pub mod intervals;
pub mod log;
pub mod narration;
pub mod pose_track;
pub mod property_track;
pub mod route;
mod recorder;
pub mod sample;
pub mod scheduler;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use self::element_history::ElementHistory;
use self::element_tracks::ElementTracks;
use self::initial_visibility::FirstChanges;
use self::intervals::{Activity, Intervals};
use self::log::{Log, LogIndex};
use self::narration::{NarratedLine, SoundEffect};
use crate::base::diagnostic::Result;
use crate::base::source::Span;
use crate::base::ticks::Ticks;
use crate::schema::movement::Route;
use crate::value::text::Text;
use crate::value::{Place, Value};
use crate::vm::evaluate::Evaluator;
use crate::vm::machine::MachineId;

/// How long pruning keeps a sound effect, which may still be playing.
const EFFECT_RETENTION: Ticks = Ticks::from_seconds(60.0);
/// How many earlier firings pruning keeps, which a `sequence_diagram` may still show.
const RETAINED_FIRING_COUNT: usize = 48;
/// Bounds [`CaptionEvent::replaced`] in a loop that takes no time.
const MAX_REPLACED_CAPTIONS: usize = 16;

/// Everything that happens in one scene. Times count from the scene's start.
#[derive(Clone, Debug, Default)]
pub struct Timeline {
    /// Unique to each run of the scheduler; caches use it as a key.
    pub revision: u64,
    /// Duration in a movie. In interactive playback an open scene continues past it.
    pub length: Ticks,
    /// Whether the scene has no end: it has no script or `duration`, or it waits for the viewer.
    pub is_open: bool,
    /// When the viewer stopped the script.
    pub takeover_time: Option<Ticks>,
    /// Earlier times have been pruned; showing one requires running the scene again.
    pub retained_from: Ticks,
    pub log: Log,
    pub steps: Intervals<Step>,
    pub tweens: Intervals<Tween>,
    /// The script's animations of elements, keyed by path hash.
    pub elements: IndexMap<u64, ElementTracks, FxBuildHasher>,
    /// What it inherits of those from the scenes that it continues.
    pub history: ElementHistory,
    /// Outlives the run, so that viewer input does not change which elements start hidden.
    pub first_changes: FirstChanges,
    pub captions: Vec<CaptionEvent>,
    /// The presenter's notes, each from its time on.
    pub notes: Vec<(Ticks, Option<Arc<Text>>)>,
    pub firings: Intervals<Firing>,
    pub rejections: Vec<RejectedEvent>,
    pub wait_points: Vec<WaitPoint>,
    /// The intervals in which any of the fields above changes.
    pub activity: Activity,
    /// The intervals in which anything in `elements` changes.
    pub element_activity: Activity,
    pub narrations: Vec<NarratedLine>,
    pub sound_effects: Vec<SoundEffect>,
}

/// A time interval and its easing function.
#[derive(Clone, Debug)]
pub struct Timing {
    pub start: Ticks,
    pub end: Ticks,
    pub ease: Value,
}

impl Timing {
    /// Starts `delay` later, and ends at the same time.
    pub fn with_delay(&self, delay: Ticks) -> Self {
        Self { start: self.end.min(self.start + delay), ..self.clone() }
    }

    /// The eased progress at `time`; exactly 1 from `end` on.
    pub fn progress(&self, time: Ticks, evaluator: &mut Evaluator) -> Result<f64> {
        match time >= self.end {
            true => Ok(1.0),
            false => evaluator.ease(&self.ease, time.fraction(self.start, self.end)),
        }
    }
}

/// An interpolation between the scene's states at two log indices.
#[derive(Clone, Debug)]
pub struct Step {
    pub before: LogIndex,
    pub after: LogIndex,
    pub timing: Timing,
}

#[derive(Clone, Debug)]
pub struct Tween {
    pub place: Place,
    pub from: Value,
    pub to: Value,
    pub route: Option<Route>,
    pub timing: Timing,
    /// `timing.end`, or the time at which a later write interrupted the tween.
    pub stop: Ticks,
    /// The log indices at which the log lacks the tweened value; the last change writes it.
    pub log_range: std::ops::Range<LogIndex>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct CaptionEvent {
    pub time: Ticks,
    pub caption: Caption,
    pub span: Span,
    /// The statements whose captions it has replaced at their start.
    pub replaced: Vec<Span>,
}

#[derive(Clone, Debug)]
pub enum Caption {
    None,
    Fixed(Arc<Text>),
    /// A function that returns the text; evaluated on each frame.
    Live(Value),
}

/// An accepted event, or a `reset` if `event_index` is `None`.
#[derive(Clone, Debug)]
pub struct Firing {
    pub machine: MachineId,
    pub event_index: Option<usize>,
    /// The machine whose event sent this one. Its firing comes earlier, and has the same times.
    pub sender: Option<MachineId>,
    /// The machine's variables before the event.
    pub from: Vec<Value>,
    pub start: Ticks,
    pub end: Ticks,
}

#[derive(Clone, Debug)]
pub struct RejectedEvent {
    pub machine: MachineId,
    pub event_index: usize,
    pub reason: Option<Arc<Text>>,
    pub start: Ticks,
    /// When `reason` stops being displayed.
    pub end: Ticks,
}

/// A `pause` or an `await`.
#[derive(Clone, Debug)]
pub struct WaitPoint {
    pub is_pause: bool,
    /// `None` for a `pause`.
    pub goal: Option<Arc<AwaitGoal>>,
    /// Whether playback has entered it. Otherwise it ends without input, as in a movie.
    pub is_interactive: bool,
    pub start: Ticks,
    /// [`Ticks::NEVER`] while it waits.
    pub end: Ticks,
}

#[derive(Clone, Debug)]
pub struct AwaitGoal {
    pub condition: Value,
    /// The machines that `condition` reads.
    pub machines: Vec<MachineId>,
    /// The value of every slot at the start of the `await`.
    pub slots: Vec<Value>,
}

impl WaitPoint {
    pub fn is_waiting(&self) -> bool {
        self.end == Ticks::NEVER
    }
}

impl Timeline {
    /// The last `say` at or before `time`.
    pub fn caption_at(&self, time: Ticks) -> Option<&CaptionEvent> {
        self.captions[..self.captions.partition_point(|event| event.time <= time)].last()
    }

    /// The presenter's note at `time`.
    pub fn note_at(&self, time: Ticks) -> Option<&Text> {
        let started = &self.notes[..self.notes.partition_point(|&(start, _)| start <= time)];
        started.last()?.1.as_deref()
    }

    /// Appends `event`, which replaces a caption that has the same time.
    fn push_caption(&mut self, mut event: CaptionEvent) {
        if let Some(last) = self.captions.pop_if(|last| last.time == event.time) {
            let is_lost = match (&last.caption, &event.caption) {
                (Caption::Fixed(old), Caption::Fixed(new)) if old.equals(new) => false,
                (Caption::Fixed(text), _) => !text.source(0).trim().is_empty(),
                (caption, _) => matches!(caption, Caption::Live(_)),
            };
            event.replaced = last.replaced;
            if is_lost && event.replaced.len() < MAX_REPLACED_CAPTIONS {
                event.replaced.push(last.span);
            }
        }
        self.activity.add(event.time, event.time);
        self.captions.push(event);
    }

    /// The rejection whose reason is displayed at `time`.
    pub fn rejection_at(&self, time: Ticks) -> Option<&RejectedEvent> {
        self.rejections_until(time).last().filter(|last| time < last.end)
    }

    /// The first time after `time` at which a variable is written or starts a tween.
    pub fn next_state_change(&self, time: Ticks) -> Ticks {
        self.log.next_change_time(time).min(self.tweens.next_start(time))
    }

    /// Whether a tween changes a variable at `time`, continuously and without log entries.
    pub fn has_active_tween(&self, time: Ticks) -> bool {
        self.tweens.active_at(time).any(|tween| time < tween.stop)
    }

    /// Drops the records that only times before `time` need. Timers add records without bound.
    pub fn prune_before(&mut self, time: Ticks) {
        self.steps.prune_before(time);
        let oldest = self.firings.started_by(time).nth_back(RETAINED_FIRING_COUNT);
        self.firings.prune_before(oldest.map_or(Ticks::ZERO, |firing| firing.start));
        self.activity.prune_before(time);
        self.sound_effects.retain(|effect| effect.start + EFFECT_RETENTION > time);
        let starts = self.steps.started_by(Ticks::NEVER).map(|step| step.before);
        self.log.prune_before(starts.fold(self.log.index_at(time), LogIndex::min));
        self.retained_from = time;
    }

    /// The rejections at or before `time`.
    pub fn rejections_until(&self, time: Ticks) -> &[RejectedEvent] {
        &self.rejections[..self.rejections.partition_point(|rejection| rejection.start <= time)]
    }
}
