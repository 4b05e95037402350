//! Seeking, which moves the playhead without ringing the bell.

use super::PlaybackSession;
use crate::base::ticks::Ticks;
use crate::player::Playhead;
use crate::timeline::WaitPoint;
use crate::timeline::input::InputEvent;

impl PlaybackSession {
    /// The movie time since the presentation's start.
    pub fn elapsed(&self) -> Ticks {
        let chapter = self.chapter_index.chapter(self.playhead.scene);
        let time = chapter.to_movie_time(&self.timeline().wait_points, self.playhead.time);
        let is_unbounded = self.timeline().is_open && self.next_scene().is_none();
        chapter.start + if is_unbounded { time } else { time.min(chapter.length) }
    }

    /// Seeks to the movie time `time` since the presentation's start.
    pub fn seek(&mut self, time: Ticks) {
        let chapter = self.chapter_index.chapter_at(time).clone();
        let time = (time - chapter.start).max(Ticks::ZERO);
        self.enter_scene(chapter.scene);
        let is_passed = |(played, planned): (&WaitPoint, &WaitPoint)| {
            played.is_waiting()
                && time > planned.start
                && (time >= planned.end || !planned.is_pause)
        };
        if self.timeline().wait_points.iter().zip(&chapter.wait_points).any(is_passed) {
            self.skip_wait_points(chapter.scene);
        }
        let time = chapter.to_session_time(&self.timeline().wait_points, time);
        self.set_time(if self.timeline().is_open {
            time
        } else {
            time.min(self.timeline().length)
        });
    }

    /// Clears all inputs and seeks to the start.
    pub(in crate::player) fn restart(&mut self) {
        self.start_scene(self.presentation.scenes.start);
    }

    /// Seeks to the start of `scene`, and clears its inputs and those of later scenes.
    pub(in crate::player) fn start_scene(&mut self, scene: usize) {
        if self.inputs[scene..].iter().any(|inputs| !inputs.is_empty()) {
            self.clear_inputs_from(scene);
        }
        self.enter_scene(scene);
    }

    /// Seeks forward past any wait point. An open scene ends after its last recorded change.
    pub(in crate::player) fn skip_forward(&mut self, distance: Ticks) {
        match self.active_wait_point() {
            Some(wait_point) if wait_point.is_pause => _ = self.apply_input(InputEvent::Resume),
            Some(_) => self.skip_await(),
            None => {}
        }
        let Playhead { scene, time } = self.playhead;
        let (is_waiting, length) = (self.active_wait_point().is_some(), self.timeline().length);
        let is_over = self.timeline().is_open && time + distance >= length;
        let waits_ahead =
            !is_waiting && self.timeline().wait_points.iter().any(WaitPoint::is_waiting);
        if waits_ahead && time + distance > length {
            self.skip_wait_points(scene);
        } else if is_over && self.next_scene().is_some() {
            return self.leave_scene();
        }
        self.seek_by(distance);
    }

    /// Seeks backward from the last change, which skips any idle time before the playhead.
    pub(in crate::player) fn rewind(&mut self, distance: Ticks, static_since: Ticks) {
        self.playhead.time = self.time_without_idle(static_since);
        self.seek_by(Ticks::ZERO - distance);
    }

    /// The playhead's time, less any idle time at a wait point or past the scene's end.
    fn time_without_idle(&self, static_since: Ticks) -> Ticks {
        let timeline = self.timeline();
        let since = match self.active_wait_point() {
            Some(wait_point) => wait_point.start,
            None if timeline.is_open => timeline.takeover_time.unwrap_or_default(),
            None => timeline.length,
        };
        self.playhead.time.min(since.max(static_since))
    }

    /// Moves the playhead by `distance` in session time, across scene boundaries if needed.
    pub(in crate::player) fn seek_by(&mut self, distance: Ticks) {
        let mut time = self.playhead.time + distance;
        while time < Ticks::ZERO && self.playhead.scene > self.presentation.scenes.start {
            self.enter_scene(self.playhead.scene - 1);
            time += self.timeline().length;
        }
        while time >= self.auto_advance_time() {
            time = time - self.auto_advance_time();
            self.enter_scene(self.playhead.scene + 1);
        }
        if !self.timeline().is_open {
            time = time.min(self.timeline().length.max(self.playhead.time));
        }
        self.set_time(time.max(Ticks::ZERO));
    }

    /// Goes to the next `pause` or scene, or else to the end.
    pub(in crate::player) fn seek_next_stop(&mut self) {
        let mut after = self.playhead.time;
        if self.active_wait_point().is_some() {
            self.skip_await();
            after = self.playhead.time;
        }
        let mut pauses =
            self.timeline().wait_points.iter().filter(|wait_point| wait_point.is_pause);
        let timeline = self.timeline();
        match pauses.find(|pause| pause.start > after) {
            Some(pause) => self.set_time(pause.start),
            None if timeline
                .wait_points
                .iter()
                .any(|wait_point| wait_point.is_waiting() && wait_point.start > after) =>
            {
                self.skip_wait_points(self.playhead.scene);
                if !self.timeline().wait_points.iter().any(WaitPoint::is_waiting) {
                    self.seek_next_stop();
                }
            }
            None if self.next_scene().is_some() => self.leave_scene(),
            None => self.set_time(after.max(timeline.length)),
        }
    }

    /// Seeks to the previous `pause` or scene start, skipping a start within `threshold`.
    pub(in crate::player) fn seek_previous_stop(&mut self, threshold: Ticks, static_since: Ticks) {
        let (scene, now) = (self.playhead.scene, self.playhead.time);
        let last_pause = |wait_points: &[WaitPoint], before: Ticks| {
            wait_points
                .iter()
                .rfind(|wait_point| wait_point.is_pause && wait_point.start < before)
                .map(|wait_point| wait_point.start)
        };
        let wait_points = &self.timeline().wait_points;
        let inside = wait_points.iter().find(|wait_point| {
            wait_point.is_pause && (wait_point.start..wait_point.end).contains(&now)
        });
        let before = inside.map_or(self.time_without_idle(static_since), |pause| pause.start);
        let time = match last_pause(wait_points, before) {
            None if before <= threshold && scene > self.presentation.scenes.start => {
                self.enter_scene(scene - 1);
                last_pause(&self.timeline().wait_points, Ticks::NEVER)
            }
            found => found,
        };
        match time {
            Some(time) => self.set_time(time),
            None => self.start_scene(self.playhead.scene),
        }
    }

    /// Enters the next scene. An open scene ends at the playhead, for a continuation to inherit.
    fn leave_scene(&mut self) {
        let scene = self.playhead.scene;
        if self.timeline().is_open && self.playhead.time > self.timeline().length {
            self.apply_input(InputEvent::Resume);
        }
        self.start_scene(scene + 1);
    }

    /// Skips the active wait point and moves the playhead to its start.
    fn skip_await(&mut self) {
        let start =
            self.active_wait_point().map_or(self.playhead.time, |wait_point| wait_point.start);
        self.skip_wait_points(self.playhead.scene);
        self.playhead.time = start;
    }

    /// Makes the blocking wait points of `scene` end without input, as in a movie.
    fn skip_wait_points(&mut self, scene: usize) {
        if let Some(first) =
            self.presentation.timelines[scene].wait_points.iter().position(WaitPoint::is_waiting)
        {
            self.truncate_inputs(
                scene,
                self.inputs[scene].partition_point(|input| input.wait_point_count <= first),
            );
        }
    }

    /// Goes to a scene's start, once it and those before it are up to date.
    pub(super) fn enter_scene(&mut self, scene: usize) {
        for earlier in self.presentation.scenes.start..=scene {
            self.ensure_timeline(earlier, Ticks::ZERO);
            if earlier < scene {
                self.simulate_until(earlier, self.presentation.timelines[earlier].length);
                self.skip_wait_points(earlier);
            }
        }
        self.playhead.scene = scene;
        self.presentation.scene_without_fade = None;
        self.set_time(Ticks::ZERO);
    }

    pub(super) fn set_time(&mut self, time: Ticks) {
        self.simulate_until(self.playhead.scene, time);
        self.playhead.time = time;
        self.seen_rejection_count = self.timeline().rejections_until(time).len();
    }
}
