//! Decides which sounds play at which times of the host's clock, for the window and the page.
//!
//! Each update derives the required voices from the playhead and compares them with the active
//! ones. During playback a voice's origin on the host's clock is constant, so a seek, a pause, a
//! language change or a reload restarts exactly the voices that it affects.

use super::session::PlaybackSession;
use crate::base::music::MusicEnvelope;
use crate::base::sound::{ClipId, SoundCue, SoundRole};
use crate::base::ticks::Ticks;

/// Voices are scheduled this far ahead, which gives the host time to decode them.
const LOOKAHEAD: Ticks = Ticks::from_seconds(3.0);
const UPDATE_INTERVAL: Ticks = Ticks::from_seconds(0.5);
/// The update interval while an input's effect plays out in a paused player.
const PLAY_OUT_INTERVAL: Ticks = Ticks::from_seconds(0.02);
/// A voice that is started within this time of its origin may be delayed instead of truncated.
const FRESH_START_THRESHOLD: Ticks = Ticks::from_seconds(0.1);
const MAX_SPEECH_DELAY: Ticks = Ticks::from_seconds(0.1);
pub const MAX_EFFECT_DELAY: Ticks = Ticks::from_seconds(0.5);
/// The spacing of the points of the music's gain envelope.
const ENVELOPE_STEP: Ticks = Ticks::from_seconds(0.05);
/// Bounds the host's decoders. The earliest cues have priority.
const MAX_VOICES: usize = 64;

/// An instruction to the host. All times are on the host's clock.
#[derive(Clone, Debug, PartialEq)]
pub enum SoundCommand {
    Start(u64, ScheduledVoice),
    Stop(u64),
    /// Replaces a voice's gain with a linear interpolation of `(time, gain)` points.
    SetEnvelope(u64, Vec<(Ticks, f64)>),
}

/// One playback of a clip.
#[derive(Clone, Debug, PartialEq)]
pub struct ScheduledVoice {
    pub clip: ClipId,
    pub role: SoundRole,
    /// The time of the clip's first sample. If it is in the past, the host starts at an offset.
    pub origin: Ticks,
    /// The clip's duration.
    pub duration: Ticks,
    pub gain: f64,
    pub is_looping: bool,
    /// How much the host may add to `origin` so that its latency does not truncate the clip.
    pub max_delay: Ticks,
}

impl ScheduledVoice {
    fn has_same_output(&self, other: &Self) -> bool {
        Self { max_delay: other.max_delay, ..self.clone() } == *other
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Transport {
    Playing,
    /// Paused after an input at this presentation time, whose effect may still be playing out.
    PausedAfterInput {
        input_position: Ticks,
        is_running: bool,
    },
    Stopped,
}

#[derive(Default)]
pub(super) struct SoundScheduler {
    active: Vec<(u64, ScheduledVoice)>,
    last_voice_id: u64,
    /// The effects that were started while paused. They play to their end and are not resumed.
    played_effects: Vec<SoundCue>,
    /// The last envelope that was sent for the music's voice.
    envelope: Vec<(Ticks, f64)>,
    /// When [`SoundScheduler::update`] must be called again if no input arrives.
    pub next_update_time: Option<Ticks>,
}

impl PlaybackSession {
    /// The playhead's presentation time, which includes the time spent at wait points.
    pub(super) fn sound_position(&self) -> Ticks {
        self.presentation.scene_start(self.playhead().scene) + self.playhead().time
    }

    /// The presentation time from which cues are provisional, because playback may wait there.
    fn sound_horizon(&self) -> Ticks {
        let (presentation, playhead) = (&self.presentation, self.playhead());
        let find_stop = |scene: usize| {
            let timeline = &presentation.timelines[scene];
            let starts = timeline.wait_points.iter().map(|wait_point| wait_point.start);
            let stop = starts
                .chain(timeline.takeover_time)
                .filter(|&time| scene > playhead.scene || time > playhead.time)
                .min();
            stop.map(|time| presentation.scene_start(scene) + time)
        };
        (playhead.scene..presentation.scenes.end).find_map(find_stop).unwrap_or(Ticks::NEVER)
    }

    /// The cues that playback can reach without input: none of a scene after an open one.
    fn collect_reachable_cues(&self) -> Vec<SoundCue> {
        let (presentation, horizon) = (&self.presentation, self.sound_horizon());
        let mut cues = Vec::new();
        for scene in presentation.scenes.clone() {
            let (timeline, offset) =
                (&presentation.timelines[scene], presentation.scene_start(scene));
            if offset > self.sound_position() + LOOKAHEAD {
                break;
            }
            let is_past = scene < self.playhead().scene;
            let scene_cues = timeline.sound_cues(self.language).into_iter();
            cues.extend(
                scene_cues.filter(|cue| !is_past || cue.start <= timeline.length).map(|cue| {
                    SoundCue { start: cue.start + offset, end: cue.end + offset, ..cue }
                }),
            );
            if timeline.is_open && !is_past {
                break;
            }
        }
        cues.retain(|cue| cue.start < horizon);
        cues
    }

    fn clip_duration(&self, clip: &ClipId) -> Option<Ticks> {
        self.presentation.resources.clips().get(clip).map(|info| info.duration)
    }

    /// The presentation time at which the music ends, which it never does in an open scene.
    fn music_end(&self) -> Ticks {
        let presentation = &self.presentation;
        let remaining = &presentation.timelines[self.playhead().scene..presentation.scenes.end];
        let is_open = remaining.iter().any(|timeline| timeline.is_open);
        if is_open { Ticks::NEVER } else { presentation.duration() }
    }
}

impl SoundScheduler {
    pub fn update(
        &mut self,
        session: &PlaybackSession,
        transport: Transport,
        now: Ticks,
    ) -> Vec<SoundCommand> {
        let (mut commands, position) = (Vec::new(), session.sound_position());
        let has_clips = session.presentation.resources.clips().iter().next().is_some();
        let cues = match transport {
            _ if !has_clips => Vec::new(),
            Transport::Stopped => Vec::new(),
            _ => session.collect_reachable_cues(),
        };
        let mut required = self.select_voices(session, &cues, transport, now, &mut commands);
        let music = create_music_voice(session, now).filter(|_| transport == Transport::Playing);
        required.truncate(MAX_VOICES);
        required.extend(music);
        self.reconcile_voices(required, now, &mut commands);
        self.update_envelope(session, &cues, now, &mut commands);

        self.next_update_time = match transport {
            _ if !has_clips => None,
            Transport::Playing => {
                let scene_start = position - session.playhead().time;
                let next_event = session.presentation.next_event_time(session.playhead().scene);
                let transition = scene_start + session.next_transition_time().min(next_event);
                let cuts = cues.iter().map(|cue| cue.end).filter(|&end| end > position);
                let change = cuts.fold(transition, Ticks::min);
                let is_finished = change == Ticks::NEVER
                    && self.active.is_empty()
                    && position >= session.presentation.duration()
                    && cues.iter().all(|cue| cue.start < position);
                (!is_finished).then(|| now + (change - position).min(UPDATE_INTERVAL))
            }
            Transport::PausedAfterInput { is_running: true, .. } => Some(now + PLAY_OUT_INTERVAL),
            _ => None,
        };
        commands
    }

    /// The voices that `cues` require. The effects of a paused input are started directly.
    fn select_voices(
        &mut self,
        session: &PlaybackSession,
        cues: &[SoundCue],
        transport: Transport,
        now: Ticks,
        commands: &mut Vec<SoundCommand>,
    ) -> Vec<ScheduledVoice> {
        let position = session.sound_position();
        let is_current = |cue: &SoundCue, duration: Ticks| {
            position < cue.end.min(cue.start + duration + MAX_EFFECT_DELAY)
        };
        self.played_effects.retain(|cue| {
            let duration = session.clip_duration(&cue.clip).unwrap_or_default();
            cue.start <= position && is_current(cue, duration)
        });
        let (mut unmatched_effects, mut voices) = (self.played_effects.clone(), Vec::new());
        for cue in cues.iter().filter(|cue| cue.start <= position + LOOKAHEAD) {
            let duration = session.clip_duration(&cue.clip);
            let Some(duration) = duration.filter(|&duration| is_current(cue, duration)) else {
                continue;
            };
            if let Some(index) = unmatched_effects.iter().position(|played| played == cue) {
                unmatched_effects.swap_remove(index);
                continue;
            }
            let voice = create_voice(cue, duration, now, position);
            match (transport, cue.role) {
                (Transport::PausedAfterInput { input_position, .. }, SoundRole::Effect) => {
                    if (input_position..=position).contains(&cue.start) {
                        self.played_effects.push(cue.clone());
                        let voice =
                            ScheduledVoice { origin: now, max_delay: MAX_EFFECT_DELAY, ..voice };
                        commands.push(SoundCommand::Start(self.allocate_voice_id(), voice));
                    }
                }
                (Transport::PausedAfterInput { is_running: false, .. }, _) => {}
                _ => voices.push(voice),
            }
        }
        voices
    }

    fn allocate_voice_id(&mut self) -> u64 {
        self.last_voice_id += 1;
        self.last_voice_id
    }

    /// Stops the active voices that are not in `required`, and starts the others of `required`.
    fn reconcile_voices(
        &mut self,
        mut required: Vec<ScheduledVoice>,
        now: Ticks,
        commands: &mut Vec<SoundCommand>,
    ) {
        self.active.retain(|(id, active)| {
            let index = required.iter().position(|voice| voice.has_same_output(active));
            match index {
                Some(index) => drop(required.remove(index)),
                None => commands.push(SoundCommand::Stop(*id)),
            }
            index.is_some()
        });
        for voice in required {
            if voice.is_looping {
                self.envelope.clear();
            } else if now >= voice.origin + voice.duration + voice.max_delay {
                continue;
            }
            let id = self.allocate_voice_id();
            self.active.push((id, voice.clone()));
            commands.push(SoundCommand::Start(id, voice));
        }
    }

    /// Sends the music's envelope if it has changed, or if half of the last one has elapsed.
    fn update_envelope(
        &mut self,
        session: &PlaybackSession,
        cues: &[SoundCue],
        now: Ticks,
        commands: &mut Vec<SoundCommand>,
    ) {
        let music = session.presentation.program.stage.sound.music.as_ref();
        let active = self.active.iter().find(|(_, voice)| voice.is_looping);
        let (Some(music), Some((id, voice))) = (music, active) else { return };
        let speech = cues.iter().filter(|cue| cue.role == SoundRole::Speech).filter_map(|cue| {
            let end = cue.end.min(cue.start + session.clip_duration(&cue.clip)?);
            Some(cue.start.seconds()..end.seconds())
        });
        let gain_curve = MusicEnvelope::new(speech.collect(), 0.0..session.music_end().seconds());
        let first_index = (now - voice.origin).0 / ENVELOPE_STEP.0;
        let points = (first_index..=first_index + LOOKAHEAD.0 / ENVELOPE_STEP.0).map(|index| {
            let position = Ticks(index * ENVELOPE_STEP.0);
            (voice.origin + position, music.volume * gain_curve.gain_at(position.seconds()))
        });
        let points = Vec::from_iter(points);
        let near_points = &points[..points.len() / 2];
        if !self.envelope.windows(near_points.len()).any(|sent| sent == near_points) {
            self.envelope.clone_from(&points);
            commands.push(SoundCommand::SetEnvelope(*id, points));
        }
    }
}

fn create_voice(cue: &SoundCue, duration: Ticks, now: Ticks, position: Ticks) -> ScheduledVoice {
    ScheduledVoice {
        clip: cue.clip.clone(),
        role: cue.role,
        origin: now - position + cue.start,
        duration,
        gain: cue.gain,
        is_looping: false,
        max_delay: match cue.role {
            _ if position - cue.start > FRESH_START_THRESHOLD => Ticks::ZERO,
            SoundRole::Speech => MAX_SPEECH_DELAY,
            SoundRole::Effect => MAX_EFFECT_DELAY,
        },
    }
}

/// The music's gain comes from its envelope, so a change of volume does not restart it.
fn create_music_voice(session: &PlaybackSession, now: Ticks) -> Option<ScheduledVoice> {
    let (stage, position) = (&session.presentation.program.stage, session.sound_position());
    let music = stage.sound.music.as_ref().filter(|_| position < session.music_end())?;
    Some(ScheduledVoice {
        clip: music.clip.clone(),
        role: SoundRole::Effect,
        origin: now - position,
        duration: session.clip_duration(&music.clip).filter(|&duration| duration > Ticks::ZERO)?,
        gain: 0.0,
        is_looping: true,
        max_delay: Ticks::ZERO,
    })
}
