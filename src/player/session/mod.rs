//! One viewer's playback of a presentation: the playhead and the recorded inputs.

mod inputs;
mod replay;
mod seeking;
mod snapshot;
mod takeover;

use std::sync::Arc;

pub use snapshot::SessionSnapshot;

use super::chapters::ChapterIndex;
use super::frame::{Frame, FrameOptions};
use super::presentation::{Playhead, Presentation, Selection};
use crate::base::budget::{Budget, CancelToken};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::files::MemoryFiles;
use crate::base::ticks::Ticks;
use crate::scene_graph::FrameContext;
use crate::scene_graph::cache::SceneTreeCache;
use crate::scene_graph::trails;
use crate::timeline::input::RecordedInput;
use crate::timeline::{Timeline, WaitPoint};

/// How much history an open scene retains. Seeking further back runs the scene again.
const RETAINED_HISTORY: Ticks = Ticks::from_seconds(30.0);

pub struct PlaybackSession {
    pub presentation: Presentation,
    pub chapter_index: ChapterIndex,
    pub language: usize,
    pub(super) tree_cache: SceneTreeCache,
    /// The last error of a script that was run again.
    pub(super) script_error: Option<Diagnostic>,
    /// Whether playback has passed a rejected event.
    pub(super) bell_pending: bool,
    playhead: Playhead,
    /// Indexed by scene; each list is in time order.
    inputs: Vec<Vec<RecordedInput>>,
    /// Incremented on each change to `inputs`.
    input_revision: u64,
    /// How far each scene's timers have been run.
    simulated_until: Vec<Ticks>,
    /// Whether each scene must be run again before it is displayed.
    is_stale: Vec<bool>,
    /// How many of the scene's rejections precede the playhead.
    seen_rejection_count: usize,
}

impl PlaybackSession {
    pub fn new(presentation: Presentation) -> Self {
        let scene_count = presentation.timelines.len();
        Self {
            chapter_index: ChapterIndex::new(&presentation),
            playhead: Playhead { scene: presentation.scenes.start, time: Ticks::ZERO },
            presentation,
            language: 0,
            tree_cache: SceneTreeCache::default(),
            script_error: None,
            bell_pending: false,
            inputs: vec![Vec::new(); scene_count],
            input_revision: 0,
            simulated_until: vec![Ticks::ZERO; scene_count],
            is_stale: vec![false; scene_count],
            seen_rejection_count: 0,
        }
    }

    /// An empty stage, displayed behind a message until a file has loaded.
    pub fn blank() -> Self {
        let files =
            MemoryFiles::default().with("-", "stage { background: #2b2e35 }\nscene canal {}");
        let loaded = Presentation::load(
            Arc::new(files),
            "-",
            &Selection::default(),
            &CancelToken::default(),
        );
        Self::new(loaded.presentation.expect("an empty scene loads"))
    }

    /// Lets another thread cancel a long-running script or frame.
    pub fn set_cancel(&mut self, cancel: &CancelToken) {
        self.tree_cache.cancel = cancel.clone();
    }

    pub fn playhead(&self) -> Playhead {
        self.playhead
    }

    pub fn frame_context(&self) -> FrameContext<'_> {
        self.presentation.frame_context(self.playhead, self.language)
    }

    pub fn timeline(&self) -> &Timeline {
        &self.presentation.timelines[self.playhead.scene]
    }

    /// Builds the current frame and returns its error, if any.
    pub fn validate_frame(&mut self) -> Result<()> {
        self.build_frame(true, &mut self.tree_cache.create_budget()).map(drop)
    }

    pub(super) fn build_frame(&mut self, captions: bool, budget: &mut Budget) -> Result<Frame> {
        let options = FrameOptions { language: self.language, captions, transparent: false };
        let mut frame = self.presentation.build_frame_with_budget(
            &mut self.tree_cache,
            self.playhead,
            options,
            budget,
        )?;
        frame.valid_until =
            frame.valid_until.min(self.presentation.next_event_time(self.playhead.scene));
        // Prune after building the frame, which advances the motion clocks past the cutoff.
        let traced = trails::find_longest_duration(&frame.scene.tree).unwrap_or_default();
        let cutoff =
            Playhead { time: self.playhead.time - (RETAINED_HISTORY + traced), ..self.playhead };
        if cutoff.time > Ticks::ZERO && self.presentation.prune_history(cutoff) {
            self.tree_cache.discard_before(cutoff.time);
        }
        Ok(frame)
    }

    /// The `pause` or `await` that currently waits for the viewer. A `pause` has priority.
    pub fn active_wait_point(&self) -> Option<&WaitPoint> {
        let started = self
            .timeline()
            .wait_points
            .iter()
            .filter(|wait_point| wait_point.start <= self.playhead.time);
        started
            .filter(|wait_point| wait_point.is_waiting())
            .min_by_key(|wait_point| !wait_point.is_pause)
    }

    /// Whether the playhead is at the end of the last scene, and the viewer is not working in it.
    pub(super) fn is_at_end(&self) -> bool {
        let timeline = self.timeline();
        self.next_scene().is_none()
            && self.playhead.time >= timeline.length
            && (!timeline.is_open || self.scene_inputs().is_empty())
    }

    fn scene_inputs(&self) -> &[RecordedInput] {
        &self.inputs[self.playhead.scene]
    }

    fn next_scene(&self) -> Option<usize> {
        Some(self.playhead.scene + 1).filter(|next| self.presentation.scenes.contains(next))
    }

    /// The scene time at which playback advances to the next scene without input.
    fn auto_advance_time(&self) -> Ticks {
        let ends = !self.timeline().is_open && self.next_scene().is_some();
        if ends { self.timeline().length } else { Ticks::NEVER }
    }

    /// The scene time of the next wait point, takeover, scene end or scene change.
    pub(super) fn next_transition_time(&self) -> Ticks {
        let timeline = self.timeline();
        let transitions = timeline
            .wait_points
            .iter()
            .map(|wait_point| wait_point.start)
            .chain(timeline.takeover_time)
            .chain([timeline.length]);
        transitions
            .filter(|&transition| transition > self.playhead.time)
            .fold(self.auto_advance_time(), Ticks::min)
    }

    /// Advances the playhead by `duration`, entering wait points and following scenes.
    pub(super) fn advance(&mut self, mut duration: Ticks) {
        loop {
            let time = self.playhead.time + duration;
            self.play_to(time);
            self.update_bell();
            if time < self.auto_advance_time() {
                return self.resume_at_reached_goal();
            }
            duration = time - self.auto_advance_time();
            self.start_scene(self.playhead.scene + 1);
            self.seen_rejection_count = 0;
        }
    }

    fn play_to(&mut self, time: Ticks) {
        let Playhead { scene, time: from } = self.playhead;
        // Playing across an earlier takeover discards it, so the script controls the scene again.
        if let Some(takeover_time) =
            self.timeline().takeover_time.filter(|&at| from < at && at <= time)
        {
            self.truncate_inputs(scene, self.input_count_until(takeover_time - Ticks(1)));
        }
        self.simulate_until(scene, time.min(self.auto_advance_time()));
        let mut index = 0;
        while let Some(wait_point) =
            self.timeline().wait_points.get(index).filter(|wait_point| wait_point.start <= time)
        {
            let is_ahead =
                wait_point.start > from || wait_point.start == from && !wait_point.is_interactive;
            let is_inside =
                wait_point.is_pause && from < wait_point.end && !wait_point.is_waiting();
            if is_ahead || is_inside {
                self.enter_wait_point(
                    index,
                    if is_ahead { wait_point.start.max(from) } else { from },
                );
                self.simulate_until(scene, time.min(self.auto_advance_time()));
            }
            index += 1;
        }
        self.playhead.time = time.min(self.auto_advance_time());
    }

    fn update_bell(&mut self) {
        let count = self.timeline().rejections_until(self.playhead.time).len();
        self.bell_pending |= count > self.seen_rejection_count;
        self.seen_rejection_count = count;
    }
}
