//! The moments that make slides: each `pause`, and each scene's end.

use super::frame::FADE_DURATION;
use super::presentation::{Playhead, Presentation};
use crate::base::ticks::Ticks;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Stop {
    /// When it is reached, since the presentation's start.
    pub time: Ticks,
    /// The moment that shows it.
    pub playhead: Playhead,
}

impl Presentation {
    /// In order. The presentation must not have received any input.
    pub fn list_stops(&self) -> Vec<Stop> {
        let mut stops = Vec::new();
        for scene in self.scenes.clone() {
            let (timeline, start) = (&self.timelines[scene], self.scene_start(scene));
            let fade_end =
                if self.program.scenes[scene].fades_in { FADE_DURATION } else { Ticks::ZERO };
            // A pause at the very start would otherwise show the scene before.
            let pauses = timeline.wait_points.iter().filter(|it| it.is_pause);
            let times = pauses.map(|it| (it.start, fade_end.min(it.end - Ticks(1)).max(it.start)));
            stops.extend(times.chain([(timeline.length, timeline.length)]).map(
                |(reached, time)| Stop {
                    time: start + reached,
                    playhead: Playhead { scene, time },
                },
            ));
        }
        stops
    }
}
