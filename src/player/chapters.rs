//! The scenes and wait points of a presentation in movie time, as the timeline bar shows them.
//!
//! Waiting for the viewer makes session time run ahead of movie time. Wait points align the two.

use super::presentation::Presentation;
use crate::base::ticks::Ticks;
use crate::timeline::WaitPoint;

#[derive(Clone, Debug)]
pub struct ChapterIndex {
    /// One for each scene that plays.
    pub chapters: Vec<Chapter>,
}

#[derive(Clone, Debug)]
pub struct Chapter {
    pub scene: usize,
    pub act: Option<usize>,
    /// Relative to the presentation's start.
    pub start: Ticks,
    pub length: Ticks,
    /// Their times count from the scene's start.
    pub wait_points: Vec<WaitPoint>,
}

impl ChapterIndex {
    /// `presentation` must not have received any input.
    pub fn new(presentation: &Presentation) -> Self {
        let chapter = |scene: usize| Chapter {
            scene,
            act: presentation.program.scenes[scene].act,
            start: presentation.scene_start(scene),
            length: presentation.timelines[scene].length,
            wait_points: presentation.timelines[scene].wait_points.clone(),
        };
        Self { chapters: presentation.scenes.clone().map(chapter).collect() }
    }

    pub fn duration(&self) -> Ticks {
        self.chapters.last().map_or(Ticks::ZERO, |last| last.start + last.length)
    }

    pub fn chapter(&self, scene: usize) -> &Chapter {
        &self.chapters[scene - self.chapters[0].scene]
    }

    /// The chapter at `time` since the presentation's start.
    pub fn chapter_at(&self, time: Ticks) -> &Chapter {
        &self.chapters[self.chapters.partition_point(|chapter| chapter.start <= time).max(1) - 1]
    }
}

impl Chapter {
    /// Converts the session time `time` to movie time. `played` is the session's wait points.
    pub fn to_movie_time(&self, played: &[WaitPoint], time: Ticks) -> Ticks {
        map_time(time, played, &self.wait_points)
    }

    pub fn to_session_time(&self, played: &[WaitPoint], movie_time: Ticks) -> Ticks {
        map_time(movie_time, &self.wait_points, played)
    }
}

/// Maps `time` from the timeline with the wait points `from` to the one with `to`.
fn map_time(time: Ticks, from: &[WaitPoint], to: &[WaitPoint]) -> Ticks {
    let started_count = from.partition_point(|wait_point| wait_point.start <= time).min(to.len());
    let mapped = match started_count.checked_sub(1).map(|last| (&from[last], &to[last])) {
        None => time,
        Some((from, to)) if from.is_waiting() || to.is_waiting() => to.start,
        Some((from, to)) if time < from.end => {
            (to.start + (time - from.start)).min(to.end - Ticks(1)).max(to.start)
        }
        Some((from, to)) => to.end + (time - from.end),
    };
    to.get(started_count).map_or(mapped, |next| mapped.min(next.start))
}
