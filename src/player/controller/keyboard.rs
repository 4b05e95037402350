//! What each key does.

use super::{HostRequest, Player};
use crate::base::ticks::Ticks;
use crate::player::PlaybackSession;
use crate::timeline::input::InputEvent;
use crate::vm::machine::KeyName;

const SEEK_DISTANCE: Ticks = Ticks::from_seconds(2.0);
/// Within this time of a scene's start, PageUp goes to the previous scene.
const SCENE_START_THRESHOLD: Ticks = Ticks::SECOND;

impl Player {
    /// Handles a key press and returns whether the key is bound. `name` is a key name of the scene
    /// language, a typed character, `Home`, `PageUp`, `PageDown` or `Escape`; case is ignored.
    pub fn press_key(&mut self, name: &str) -> bool {
        let frame = Ticks::from_seconds(1.0 / self.session.presentation.program.stage.fps);
        if let Some(event) = self.find_bound_key(name) {
            self.apply_input(event);
            return true;
        }
        match KeyName::parse(name).map_or(name, |key| key.0.as_str()).to_lowercase().as_str() {
            "space" => self.toggle_playback(),
            "right" => self.seek_with(|session| session.skip_forward(SEEK_DISTANCE)),
            "left" => {
                let static_since = self.static_since();
                self.seek_with(|session| session.rewind(SEEK_DISTANCE, static_since));
            }
            "." => self.step_by(frame),
            "," => self.step_by(Ticks::ZERO - frame),
            "home" => self.seek_with(PlaybackSession::restart),
            "pagedown" => {
                if self.is_paused || !self.resume() {
                    self.seek_to_stop(PlaybackSession::seek_next_stop);
                }
            }
            "pageup" => {
                let static_since = self.static_since();
                let threshold = if self.is_paused { Ticks::ZERO } else { SCENE_START_THRESHOLD };
                self.seek_to_stop(|session| session.seek_previous_stop(threshold, static_since));
            }
            "l" => self.set_language(self.session.language + 1),
            "m" => self.set_muted(!self.is_muted),
            "c" | "f12" if !self.counterexamples.is_empty() => self.play_next_counterexample(),
            "h" | "?" => self.shows_help = !self.shows_help,
            "f11" => self.requests.push(HostRequest::FullScreen(!self.is_full_screen)),
            "escape" if self.shows_help => self.shows_help = false,
            "escape" if self.counterexample_playback.is_some() => _ = self.stop_counterexample(),
            "escape" if self.is_full_screen => self.requests.push(HostRequest::FullScreen(false)),
            "escape" => self.requests.push(HostRequest::Quit),
            _ => return false,
        }
        true
    }

    /// The input for the key `name`, if the current scene binds it.
    pub(super) fn find_bound_key(&self, name: &str) -> Option<InputEvent> {
        let (program, scene) = (&self.session.presentation.program, self.session.playhead().scene);
        let event = InputEvent::Key(KeyName::parse(name)?);
        (!event.find_targets(program, scene).is_empty()).then_some(event)
    }

    fn step_by(&mut self, distance: Ticks) {
        self.set_paused(true);
        self.session.seek_by(distance);
    }
}
