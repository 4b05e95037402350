//! Converts the player's sound commands for the page's script, which plays them with Web Audio.

use super::protocol::{PageVoice, SoundState};
use crate::base::sound::{ClipId, SoundRole};
use crate::base::ticks::Ticks;
use crate::player::{Player, SoundCommand};

/// Identifies an embedded clip. `role` is part of it because only speech is normalised.
pub fn format_clip_key(clip: &ClipId, role: SoundRole) -> String {
    match (clip, role) {
        (ClipId::Speech(utterance), _) => format!("synthesis:{:x}", utterance.cache_key()),
        (ClipId::File(path), SoundRole::Speech) => format!("speech:{path}"),
        (ClipId::File(path), SoundRole::Effect) => format!("effect:{path}"),
    }
}

fn to_milliseconds(time: Ticks) -> f64 {
    1000.0 * time.seconds()
}

pub fn update_sound(player: &mut Player, now: Ticks) -> SoundState {
    let commands = player.take_sound_commands();
    let mut state = SoundState {
        stopped_voices: Vec::new(),
        started_voices: Vec::new(),
        envelope: None,
        is_muted: player.is_muted(),
        next_update_delay: player.next_sound_update_time().map(|due| to_milliseconds(due - now)),
    };
    for command in commands {
        match command {
            SoundCommand::Stop(id) => state.stopped_voices.push(id as f64),
            SoundCommand::Start(id, voice) => state.started_voices.push(PageVoice {
                id: id as f64,
                clip: format_clip_key(&voice.clip, voice.role),
                origin: to_milliseconds(voice.origin),
                max_delay: to_milliseconds(voice.max_delay),
                gain: voice.gain,
                is_looping: voice.is_looping,
            }),
            SoundCommand::SetEnvelope(id, points) => {
                let points = points.into_iter().map(|(time, gain)| (to_milliseconds(time), gain));
                state.envelope = Some((id as f64, points.collect()));
            }
        }
    }
    state
}
