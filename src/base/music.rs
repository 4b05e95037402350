//! The gain envelope of the background music.

use std::ops::Range;

/// The music's gain during speech: about −9 dB.
const DUCK_GAIN: f64 = 0.35;
const DUCK_ATTACK_SECONDS: f64 = 0.25;
const DUCK_RELEASE_SECONDS: f64 = 0.75;
const FADE_OUT_SECONDS: f64 = 2.0;

/// Ducks the music under speech and fades it out. All times are in seconds.
pub struct MusicEnvelope {
    /// Sorted, and far enough apart that their ramps do not overlap.
    speech: Vec<Range<f64>>,
    music: Range<f64>,
}

impl MusicEnvelope {
    /// `speech` may overlap and be in any order. The fade ends at `music.end`.
    pub fn new(mut speech: Vec<Range<f64>>, music: Range<f64>) -> Self {
        speech.sort_by(|a, b| a.start.total_cmp(&b.start));
        // Merging also keeps the music from swelling between sentences.
        speech.dedup_by(|next, previous| {
            let is_adjacent =
                next.start - previous.end < DUCK_ATTACK_SECONDS + DUCK_RELEASE_SECONDS;
            if is_adjacent {
                previous.end = previous.end.max(next.end);
            }
            is_adjacent
        });
        Self { speech, music }
    }

    /// The linear gain, from 0 to 1.
    pub fn gain_at(&self, time: f64) -> f64 {
        if !self.music.contains(&time) {
            return 0.0;
        }
        let index = self.speech.partition_point(|speech| speech.end + DUCK_RELEASE_SECONDS <= time);
        let recovery = self.speech.get(index).map_or(1.0, |speech| {
            let before = (speech.start - time) / DUCK_ATTACK_SECONDS;
            before.max((time - speech.end) / DUCK_RELEASE_SECONDS).clamp(0.0, 1.0)
        });
        let fade_duration = FADE_OUT_SECONDS.min((self.music.end - self.music.start) / 2.0);
        let fade = ((self.music.end - time) / fade_duration).min(1.0);
        (1.0 - (1.0 - DUCK_GAIN) * (1.0 - recovery)) * fade
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn music_is_ducked_across_short_gaps_and_fades_out() {
        let envelope = MusicEnvelope::new(vec![7.5..9.0, 5.0..7.0, 5.5..6.0], 0.0..20.0);
        let cases = [
            (-1.0, 0.0),
            (4.75, 1.0),
            (4.875, 0.675),
            (5.0, 0.35),
            (7.25, 0.35),
            (9.375, 0.675),
            (9.75, 1.0),
            (19.0, 0.5),
            (20.0, 0.0),
        ];
        for (time, expected) in cases {
            assert!((envelope.gain_at(time) - expected).abs() < 1e-9, "at {time}s");
        }
    }
}
