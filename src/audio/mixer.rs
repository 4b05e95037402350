//! Mixes speech, effects and music. Each sample is a function of its index alone.

use std::collections::hash_map::Entry;
use std::ops::Range;

use rustc_hash::FxHashMap;

use super::clip_store::{ClipStore, StoredClip};
use super::limiter::{self, BLOCK_SIZE};
use super::{to_sample_index, to_ticks};
use crate::base::budget::CancelToken;
use crate::base::diagnostic::Result;
use crate::base::music::MusicEnvelope;
use crate::base::sound::{ClipId, Music, SoundCue, SoundRole};
use crate::base::source::Span;
use crate::base::ticks::Ticks;
use crate::fs::scene_files::SceneFiles;
use crate::player::Presentation;

/// A cue that is cut off fades out over 5 ms, to avoid a click.
const CUT_FADE_SAMPLES: i64 = 240;
/// Keeps sums finite. The limiter makes larger gains indistinguishable.
const MAX_GAIN: f64 = 1e6;

pub struct Soundtrack {
    /// In any order.
    pub cues: Vec<SoundCue>,
    pub music: Option<Music>,
    /// From the start of the music's first loop to the end of its fade, in the cues' time base.
    pub music_range: Range<Ticks>,
}

impl Soundtrack {
    /// The whole presentation in one language, in presentation time.
    pub fn from_presentation(presentation: &Presentation, language: usize) -> Self {
        Self {
            cues: presentation.collect_sound_cues(language),
            music: presentation.program.stage.sound.music.clone(),
            music_range: Ticks::ZERO..presentation.duration(),
        }
    }

    /// One clip alone, starting at zero.
    pub fn from_clip(clip: ClipId, role: SoundRole, span: Span) -> Self {
        let cue = SoundCue { clip, start: Ticks::ZERO, end: Ticks::NEVER, gain: 1.0, role, span };
        Self { cues: vec![cue], music: None, music_range: Range::default() }
    }

    pub fn is_empty(&self) -> bool {
        self.cues.is_empty() && self.music.is_none()
    }
}

pub struct Mixer {
    store: ClipStore,
    /// Sorted by start.
    cues: Vec<ScheduledClip>,
    /// For each cue, the latest end of it and all earlier cues.
    latest_ends: Vec<i64>,
    music: Option<(ScheduledClip, MusicEnvelope)>,
}

struct ScheduledClip {
    clip: StoredClip,
    /// The sample indices of the mix during which it plays.
    range: Range<i64>,
    gain: f32,
}

impl ScheduledClip {
    fn new(clip: StoredClip, range: Range<i64>, gain: f64) -> Self {
        Self { clip, range, gain: clip.gain * gain.min(MAX_GAIN) as f32 }
    }
}

impl Mixer {
    /// Decodes the clips that `store` lacks. An error has the span of the clip's first cue.
    pub fn new(
        soundtrack: &Soundtrack,
        store: &ClipStore,
        files: &SceneFiles,
        cancel: &CancelToken,
    ) -> Result<Self> {
        let load_clip = |clip, role, span| {
            store.load_clip(clip, role, files, cancel).map_err(|error| error.at(span))
        };
        let (mut clips, mut cues, mut speech) = (FxHashMap::default(), Vec::new(), Vec::new());
        for cue in &soundtrack.cues {
            let clip = match clips.entry((&cue.clip, cue.role)) {
                Entry::Occupied(entry) => *entry.get(),
                Entry::Vacant(entry) => *entry.insert(load_clip(&cue.clip, cue.role, cue.span)?),
            };
            let start = to_sample_index(cue.start);
            let end = to_sample_index(cue.end).min(start + clip.sample_count);
            if start < end {
                cues.push(ScheduledClip::new(clip, start..end, cue.gain));
                if cue.role == SoundRole::Speech {
                    speech.push(to_seconds(start)..to_seconds(end));
                }
            }
        }
        cues.sort_by_key(|cue| cue.range.start);
        let latest_ends = cues.iter().scan(i64::MIN, |latest, cue| {
            *latest = cue.range.end.max(*latest);
            Some(*latest)
        });
        let music = soundtrack.music.as_ref().map(|music| {
            let clip = load_clip(&music.clip, SoundRole::Effect, music.span)?;
            let Range { start, end } = soundtrack.music_range;
            let (start, end) = (to_sample_index(start), to_sample_index(end));
            let envelope = MusicEnvelope::new(speech, to_seconds(start)..to_seconds(end));
            Result::Ok((ScheduledClip::new(clip, start..end, music.volume), envelope))
        });
        let music: Result<_> = music.transpose();
        Ok(Self { store: store.clone(), latest_ends: latest_ends.collect(), cues, music: music? })
    }

    /// The index after the last sample of the last cue, ignoring the music.
    #[cfg(any(feature = "web", test))]
    pub fn end(&self) -> i64 {
        self.latest_ends.last().copied().unwrap_or_default()
    }

    /// Whether no clip plays within `range`.
    pub fn is_silent(&self, range: &Range<i64>) -> bool {
        let has_music =
            |(music, _): &(ScheduledClip, _)| !intersect(&music.range, range).is_empty();
        !self.music.as_ref().is_some_and(has_music) && self.find_cues(range).next().is_none()
    }

    /// Overwrites `output` with the samples from index `start`. It reads a file and mixes about
    /// 0.1 s of context, so it must not run in a device's callback.
    pub fn fill(&self, start: i64, output: &mut [f32]) -> Result<()> {
        let (before, after) = limiter::CONTEXT;
        let offset = before + start.rem_euclid(BLOCK_SIZE as i64) as usize;
        let mut mix = vec![0.0; (offset + output.len()).next_multiple_of(BLOCK_SIZE) + after];
        let mix_start = start - offset as i64;
        let range = mix_start..mix_start + mix.len() as i64;
        if !self.is_silent(&range) {
            self.write_music(&range, &mut mix)?;
            self.add_cues(&range, &mut mix)?;
            limiter::limit_peaks(&mut mix);
        }
        output.copy_from_slice(&mix[offset..][..output.len()]);
        Ok(())
    }

    fn find_cues(&self, range: &Range<i64>) -> impl Iterator<Item = &ScheduledClip> {
        let first_index = self.latest_ends.partition_point(|&end| end <= range.start);
        let started = self.cues[first_index..].iter().take_while(|cue| cue.range.start < range.end);
        started.filter(|cue| cue.range.end > range.start)
    }

    /// `mix` holds the samples of `range`, which is aligned to [`BLOCK_SIZE`].
    fn write_music(&self, range: &Range<i64>, mix: &mut [f32]) -> Result<()> {
        let Some((music, envelope)) = &self.music else { return Ok(()) };
        let Range { mut start, end } = intersect(&music.range, range);
        while start < end {
            let loop_position = (start - music.range.start) % music.clip.sample_count;
            let count = (end - start).min(music.clip.sample_count - loop_position);
            let target = &mut mix[(start - range.start) as usize..][..count as usize];
            self.store.read_samples(music.clip, loop_position, target)?;
            start += count;
        }
        let gain_at = |index| music.gain * envelope.gain_at(to_seconds(index)) as f32;
        let block_starts = range.clone().step_by(BLOCK_SIZE);
        for (block, start) in mix.as_chunks_mut::<BLOCK_SIZE>().0.iter_mut().zip(block_starts) {
            limiter::apply_ramp(block, gain_at(start), gain_at(start + BLOCK_SIZE as i64));
        }
        Ok(())
    }

    fn add_cues(&self, range: &Range<i64>, mix: &mut [f32]) -> Result<()> {
        let mut samples = Vec::new();
        for cue in self.find_cues(range) {
            let Range { start, end } = intersect(&cue.range, range);
            samples.resize((end - start) as usize, 0.0);
            self.store.read_samples(cue.clip, start - cue.range.start, &mut samples)?;
            if cue.range.end - cue.range.start < cue.clip.sample_count {
                for index in start.max(cue.range.end - CUT_FADE_SAMPLES)..end {
                    samples[(index - start) as usize] *=
                        (cue.range.end - index) as f32 / CUT_FADE_SAMPLES as f32;
                }
            }
            for (sum, sample) in mix[(start - range.start) as usize..].iter_mut().zip(&samples) {
                *sum += sample * cue.gain;
            }
        }
        Ok(())
    }
}

fn intersect(a: &Range<i64>, b: &Range<i64>) -> Range<i64> {
    a.start.max(b.start)..a.end.min(b.end)
}

fn to_seconds(sample_index: i64) -> f64 {
    to_ticks(sample_index).seconds()
}
