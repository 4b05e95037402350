//! Tests of the player, driven by a fake clock.

mod pointer;
mod reloading;
mod seeking;
mod sound;
mod takeover;
mod wait_points;

use std::sync::Arc;

use kurbo::Point;
use serde_json::Value as Json;

use super::{HostRequest, Player};
use crate::base::budget::CancelToken;
use crate::base::files::MemoryFiles;
use crate::base::report;
use crate::base::ticks::Ticks;
use crate::player::{PlaybackSession, Presentation, Selection};

/// A counter from 0 to 3, whose events take a second.
const COUNTER: &str = r#"
machine counter {
  var n: 0..=3 = 0
  event up { key: U, label: "More", takes: 1s; require n < 3 else "Full."; n += 1 }
  event down { key: D, takes: 1s; require n > 0 else "Empty."; n -= 1 }
}
"#;

fn load_session(scenes: &str) -> PlaybackSession {
    let files = MemoryFiles::default().with("main.scene", format!("{scenes}\n{COUNTER}"));
    let loaded = Presentation::load(
        Arc::new(files),
        "main.scene",
        &Selection::default(),
        &CancelToken::default(),
    );
    let messages = loaded
        .diagnostics
        .iter()
        .map(|diagnostic| report::render(diagnostic, &loaded.sources, false));
    PlaybackSession::new(
        loaded.presentation.unwrap_or_else(|| panic!("{}", messages.collect::<String>())),
    )
}

struct Viewer(Player);

impl Viewer {
    fn new(scenes: &str) -> Self {
        let mut viewer = Self(Player::new(load_session(scenes), Ticks::ZERO));
        viewer.wait(0.0);
        viewer
    }

    fn wait(&mut self, seconds: f64) -> &mut Self {
        self.0.tick(self.0.now + Ticks::from_seconds(seconds));
        self.0.frame();
        self
    }

    fn press(&mut self, keys: &str) -> &mut Self {
        keys.split(' ').for_each(|key| assert!(self.0.press_key(key), "{key} means nothing"));
        self.wait(0.0)
    }

    fn drag(&mut self, from: (f64, f64), to: (f64, f64)) -> &mut Self {
        self.0.pointer_pressed(Point::from(from));
        self.0.pointer_moved(Point::from(to));
        self.0.pointer_released();
        self.wait(0.0)
    }

    fn click(&mut self, x: f64, y: f64) -> &mut Self {
        self.drag((x, y), (x, y))
    }

    /// The scene's index and its own time.
    fn playhead(&self) -> (usize, f64) {
        let playhead = self.0.session.playhead();
        (playhead.scene, playhead.time.seconds())
    }

    fn inspect(&mut self) -> Json {
        serde_json::to_value(self.0.inspect().unwrap()).unwrap()
    }

    fn variable(&mut self, name: &str) -> Json {
        self.inspect()["vars"][name].take()
    }

    fn counter_value(&mut self) -> Json {
        self.inspect()["machines"]["counter"]["n"].take()
    }

    fn bell_count(&mut self) -> usize {
        self.0.take_requests().iter().filter(|request| **request == HostRequest::Bell).count()
    }

    /// In seconds from now.
    fn sleep_time(&self) -> Option<f64> {
        self.0.next_frame_time().map(|due| (due - self.0.now).seconds())
    }
}
