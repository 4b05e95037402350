//! Playing, pausing, replaying and choosing a scene.

use super::Player;
use crate::base::ticks::Ticks;
use crate::player::PlaybackSession;

/// What the play button does.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum PlaybackAction {
    Play,
    Pause,
    /// Ends the `pause` that is waiting.
    Continue,
    /// Returns the scene to its script after a takeover.
    Resume,
    Replay,
}

impl Player {
    pub fn playback_action(&mut self) -> PlaybackAction {
        if self.session.takeover_time().is_some() {
            PlaybackAction::Resume
        } else if self.session.active_wait_point().is_some_and(|wait_point| wait_point.is_pause) {
            PlaybackAction::Continue
        } else if self.has_ended() {
            PlaybackAction::Replay
        } else if self.is_paused {
            PlaybackAction::Play
        } else {
            PlaybackAction::Pause
        }
    }

    /// A motion or a timer that outlasts the end can still be paused.
    fn has_ended(&mut self) -> bool {
        self.session.is_at_end()
            && self.session.active_wait_point().is_none()
            && (self.is_paused || self.is_frame_final())
    }

    /// Performs the [`Player::playback_action`]. Space does this unless the scene binds it.
    pub fn toggle_playback(&mut self) {
        match self.playback_action() {
            PlaybackAction::Pause => self.set_paused(true),
            PlaybackAction::Continue => _ = self.resume(),
            PlaybackAction::Resume => {
                self.session.resume_script();
                self.set_paused(false);
            }
            PlaybackAction::Play | PlaybackAction::Replay => self.play(),
        }
    }

    /// Plays from the playhead, or from the start if the presentation has ended.
    pub fn play(&mut self) {
        if self.has_ended() {
            self.session.restart();
        }
        self.set_paused(false);
    }

    /// Starts `scene` without the viewer's earlier inputs.
    pub fn choose_scene(&mut self, scene: usize) {
        self.seek_to_stop(|session| session.start_scene(scene));
    }

    /// Paused at the start of a scene that fades in, the picture would be the previous scene's.
    pub(super) fn seek_to_stop(&mut self, seek: impl FnOnce(&mut PlaybackSession)) {
        self.seek_with(seek);
        let playhead = self.session.playhead();
        if self.is_paused && playhead.time == Ticks::ZERO {
            self.session.presentation.scene_without_fade = Some(playhead.scene);
        }
    }

    /// Holds playback while the viewer holds the knob of a timeline.
    pub fn set_scrubbing(&mut self, is_scrubbing: bool) {
        self.is_scrubbing = is_scrubbing;
        self.tick(self.now);
    }
}
