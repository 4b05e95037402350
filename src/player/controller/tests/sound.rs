//! A simulated host executes the sound commands, and the tests compare what it plays with the
//! playhead.

use std::collections::BTreeMap;

use super::{Player, Ticks, load_session};
use crate::base::budget::CancelToken;
use crate::base::sound::{ClipId, ClipInfo, ClipTable};
use crate::player::{PlaybackSession, Presentation, ScheduledVoice, Selection, SoundCommand};

/// The lines start at 1 s and 6 s, and the second scene at 10 s.
const LECTURE: &str = r#"
languages en, de
stage { narration_gap: 0s }
scene first { script {
  wait 1s
  narrate { en "One." de "Eins." } audio { en "one.wav" de "eins.wav" }
  wait 1s
  narrate { en "Two." de "Zwei." } audio { en "two.wav" de "zwei.wav" }
} }
scene second { script { sound "click.wav"; wait 10s } }
"#;

const DOOR: &str = r#"
machine door {
  var n: 0..=9 = 0
  event knock { key: K, sound: "click.wav"; require n < 9; n += 1 }
}
"#;

/// Each clip lasts 4 s, except `click.wav`, which lasts 1 s.
fn load_with_clips(source: &str) -> PlaybackSession {
    let Presentation { program, resources, .. } = load_session(source).presentation;
    let mut clips = ClipTable::default();
    for name in ["one", "eins", "two", "zwei", "music", "click"] {
        let duration = Ticks::from_seconds(if name == "click" { 1.0 } else { 4.0 });
        let info = ClipInfo { duration, ..ClipInfo::default() };
        clips.insert(ClipId::File(format!("{name}.wav").into()), info);
    }
    let (selection, cancel) = (&Selection::default(), &CancelToken::default());
    let presentation = Presentation::new(program, resources.with_clips(clips), selection, cancel);
    PlaybackSession::new(presentation.unwrap())
}

struct Host {
    player: Player,
    voices: BTreeMap<u64, ScheduledVoice>,
    envelope: Vec<(Ticks, f64)>,
    start_count: usize,
}

impl Host {
    fn new(source: &str) -> Self {
        let player = Player::new(load_with_clips(source), Ticks::from_seconds(100.0));
        let mut host =
            Self { player, voices: BTreeMap::new(), envelope: Vec::new(), start_count: 0 };
        host.execute_commands();
        host
    }

    fn execute_commands(&mut self) -> &mut Self {
        for command in self.player.take_sound_commands() {
            match command {
                SoundCommand::Start(id, voice) => {
                    self.start_count += 1;
                    assert!(self.voices.insert(id, voice).is_none());
                }
                SoundCommand::Stop(id) => assert!(self.voices.remove(&id).is_some()),
                SoundCommand::SetEnvelope(_, points) => self.envelope = points,
            }
        }
        self
    }

    /// Wakes only when the player requests it, as a hidden window does.
    fn wait(&mut self, seconds: f64) -> &mut Self {
        let end = self.player.now + Ticks::from_seconds(seconds);
        while let Some(due) = self.player.next_sound_update_time().filter(|&due| due <= end) {
            assert!(due > self.player.now, "the host would spin");
            self.player.tick(due);
            self.execute_commands();
        }
        self.player.tick(end);
        self
    }

    fn press(&mut self, key: &str) -> &mut Self {
        assert!(self.player.press_key(key));
        self.execute_commands()
    }

    fn seek(&mut self, seconds: f64) -> &mut Self {
        self.player.seek(Ticks::from_seconds(seconds));
        self.execute_commands()
    }

    fn reload(&mut self, source: &str) -> &mut Self {
        self.player.reload(load_with_clips(source));
        self.execute_commands()
    }

    /// Each audible clip with its offset in seconds, as in `one@1.5 click@0`.
    fn describe_output(&self) -> String {
        let descriptions = self.voices.values().filter_map(|voice| {
            let ClipId::File(path) = &voice.clip else { return None };
            let offset = self.player.now - voice.origin;
            let is_audible = offset >= Ticks::ZERO && (voice.is_looping || offset < voice.duration);
            is_audible.then(|| format!("{}@{}", path.trim_end_matches(".wav"), offset.seconds()))
        });
        Vec::from_iter(descriptions).join(" ")
    }

    fn get_music_gain(&self) -> f64 {
        self.envelope.iter().find(|(time, _)| *time == self.player.now).unwrap().1
    }
}

#[test]
fn each_clip_starts_once_at_its_cue_across_scenes() {
    let host = &mut Host::new(LECTURE);
    assert_eq!(host.wait(0.75).describe_output(), "");
    assert_eq!(host.wait(0.25).describe_output(), "one@0");
    assert_eq!(host.wait(6.5).describe_output(), "two@1.5");
    assert_eq!(host.wait(2.75).describe_output(), "click@0.25");
    assert_eq!((host.wait(20.0).start_count, host.player.next_sound_update_time()), (3, None));
}

#[test]
fn a_seek_restarts_the_clip_at_the_playhead() {
    let host = &mut Host::new(LECTURE);
    assert_eq!(host.wait(2.0).seek(8.25).describe_output(), "two@2.25");
    assert_eq!(host.seek(2.0).describe_output(), "one@1");
    assert_eq!(host.press("Right").describe_output(), "one@3");
    assert_eq!(host.seek(5.5).describe_output(), "");
    assert_eq!(host.wait(1.0).describe_output(), "two@0.5");
}

#[test]
fn pausing_and_muting_stop_the_voices() {
    let host = &mut Host::new(LECTURE);
    assert_eq!(host.wait(2.0).press("Space").wait(60.0).voices.len(), 0);
    assert_eq!(host.press("Space").describe_output(), "one@1");
    assert_eq!(host.press("M").wait(2.0).voices.len(), 0);
    assert_eq!(host.press("M").describe_output(), "one@3");
}

#[test]
fn a_language_change_continues_at_the_same_offset() {
    let host = &mut Host::new(LECTURE);
    assert_eq!(host.wait(2.5).press("L").describe_output(), "eins@1.5");
    assert_eq!(host.wait(4.0).describe_output(), "zwei@0.5");
}

#[test]
fn a_reload_restarts_only_a_clip_that_has_moved() {
    let host = &mut Host::new(LECTURE);
    host.wait(2.5).reload(&format!("\n{LECTURE}"));
    assert_eq!((host.describe_output().as_str(), host.start_count), ("one@1.5", 1));
    host.reload(&LECTURE.replacen("wait 1s", "wait 2s", 1));
    assert_eq!(host.describe_output(), "one@0.5");
}

#[test]
fn nothing_after_a_pause_plays_until_the_viewer_continues() {
    let script = r#"wait 1s; sound "click.wav"; pause; narrate "One." audio "one.wav""#;
    let host = &mut Host::new(&format!("scene s {{ script {{ {script} }} }}"));
    assert_eq!(host.wait(1.5).describe_output(), "click@0.5");
    assert_eq!(host.wait(30.0).start_count, 1);
    assert_eq!(host.press("Space").wait(1.0).describe_output(), "one@1");
}

#[test]
fn an_event_sound_follows_the_input_and_a_takeover_cuts_the_speech() {
    let script = r#"narrate "One." audio "one.wav"; send door.knock"#;
    let host = &mut Host::new(&format!("scene s {{ script {{ {script} }} }}{DOOR}"));
    assert_eq!(host.wait(1.0).press("K").describe_output(), "click@0");
    assert_eq!(host.wait(0.5).press("K").describe_output(), "click@0.5 click@0");
}

#[test]
fn an_event_sound_plays_once_and_whole_while_paused() {
    let host = &mut Host::new(&format!("scene s {{ if door.n > 0 {{ dot {{}} }} }}{DOOR}"));
    assert_eq!(host.wait(1.0).press("Space").press("K").wait(0.75).describe_output(), "click@0.75");
    assert_eq!(host.wait(5.0).press("Space").wait(0.25).start_count, 1);
}

#[test]
fn the_music_is_continuous_ducked_under_speech_and_faded() {
    let host = &mut Host::new(&LECTURE.replace("stage {", r#"stage { music: "music.wav","#));
    for (delay, expected) in [(0.5, 0.2), (2.5, 0.2 * 0.35), (12.0, 0.2), (4.0, 0.1)] {
        assert!((host.wait(delay).get_music_gain() - expected).abs() < 1e-9, "after {delay}s");
    }
    assert_eq!((host.describe_output().as_str(), host.start_count), ("music@19", 4));
    assert_eq!(host.wait(2.0).voices.len(), 0);
}

#[test]
fn a_scene_that_binds_m_takes_precedence_and_muting_silences_the_bell() {
    let door = DOOR.replace("key: K", "key: M");
    let host = &mut Host::new(&format!("scene s {{ if door.n > 0 {{ dot {{}} }} }}{door}"));
    assert_eq!(host.press("M").describe_output(), "click@0");
    let host = &mut Host::new("scene s { if counter.n > 0 { dot {} } }");
    assert_eq!(host.press("M").press("D").player.take_requests(), []);
    // The window discards late key presses while there is a message, which the notice is not.
    assert_eq!(host.player.message(), None);
}
