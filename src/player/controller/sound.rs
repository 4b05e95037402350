//! The player's sound commands, and muting.

use super::{Message, Player};
use crate::base::ticks::Ticks;
use crate::player::sound_scheduler::{SoundCommand, Transport};

const MUTE_NOTICE_DISPLAY_TIME: Ticks = Ticks::from_seconds(1.5);

impl Player {
    /// Returns the commands that synchronise the host's voices with the playhead. A host calls it
    /// after each input and at [`Player::next_sound_update_time`], even while it renders no frames.
    pub fn take_sound_commands(&mut self) -> Vec<SoundCommand> {
        let transport = match self.paused_input_position {
            _ if self.is_muted || self.is_scrubbing => Transport::Stopped,
            _ if !self.is_paused => Transport::Playing,
            Some(input_position) => {
                Transport::PausedAfterInput { input_position, is_running: self.is_running() }
            }
            None => Transport::Stopped,
        };
        self.sound_scheduler.update(&self.session, transport, self.now)
    }

    /// The clock time of the next [`Player::take_sound_commands`] if no input arrives.
    pub fn next_sound_update_time(&self) -> Option<Ticks> {
        self.sound_scheduler.next_update_time
    }

    pub fn is_muted(&self) -> bool {
        self.is_muted
    }

    pub fn set_muted(&mut self, is_muted: bool) {
        (self.is_muted, self.paused_input_position) = (is_muted, None);
        // A host that displays messages itself also displays the mute state.
        self.notice = self.overlays.messages.then(|| Message {
            text: if is_muted { "Sound off" } else { "Sound on" }.into(),
            is_error: false,
            until: self.now + MUTE_NOTICE_DISPLAY_TIME,
        });
    }
}
