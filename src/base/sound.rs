//! Audio clips and timed cues, as plain data. Decoding and synthesis happen outside the core.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use super::source::Span;
use super::ticks::Ticks;
use super::voice::Voice;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum ClipId {
    /// A path in `Files`: an `audio`, `sound` or `music` file, or a recording.
    File(#[serde(with = "shared")] Arc<str>),
    Speech(#[serde(with = "shared")] Arc<Utterance>),
}

/// Serialises an `Arc` as its contents.
mod shared {
    use std::sync::Arc;

    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    pub fn serialize<T: Serialize + ?Sized, S: Serializer>(
        value: &Arc<T>,
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        T::serialize(value, serializer)
    }

    pub fn deserialize<'de, T: ?Sized, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Arc<T>, D::Error>
    where
        Box<T>: Deserialize<'de>,
    {
        Box::deserialize(deserializer).map(Arc::from)
    }
}

/// The input of one synthesis: a line, or its part between marks and sentence boundaries.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Utterance {
    pub voice: Voice,
    /// `stage.speech_rate`, in percent.
    pub rate_percent: u32,
    pub text: String,
}

impl Utterance {
    /// A platform-independent hash of all fields.
    pub fn cache_key(&self) -> u128 {
        xxh3_128(format!("{}\n{}\n{}", self.voice, self.rate_percent, self.text).as_bytes())
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct SoundCue {
    pub clip: ClipId,
    /// When the clip's first sample plays.
    pub start: Ticks,
    /// When playback is cut off; [`Ticks::NEVER`] if the clip plays to its end.
    pub end: Ticks,
    /// A linear factor, applied after loudness normalisation.
    pub gain: f64,
    pub role: SoundRole,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SoundRole {
    /// Normalised to one loudness; the music is ducked under it.
    Speech,
    Effect,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Music {
    pub clip: ClipId,
    /// A linear factor.
    pub volume: f64,
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ClipInfo {
    pub duration: Ticks,
    /// The offsets of the marks that were set while recording.
    pub marks: BTreeMap<String, Ticks>,
}

/// The clips that are ready to play. A line whose clips are absent has an estimated duration.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<(ClipId, ClipInfo)>", into = "Vec<(ClipId, ClipInfo)>")]
pub struct ClipTable(BTreeMap<ClipId, ClipInfo>);

impl ClipTable {
    pub fn get(&self, clip: &ClipId) -> Option<&ClipInfo> {
        self.0.get(clip)
    }

    pub fn insert(&mut self, clip: ClipId, info: ClipInfo) {
        self.0.insert(clip, info);
    }

    pub fn iter(&self) -> impl Iterator<Item = (&ClipId, &ClipInfo)> {
        self.0.iter()
    }
}

impl From<Vec<(ClipId, ClipInfo)>> for ClipTable {
    fn from(entries: Vec<(ClipId, ClipInfo)>) -> Self {
        Self(entries.into_iter().collect())
    }
}

impl From<ClipTable> for Vec<(ClipId, ClipInfo)> {
    fn from(table: ClipTable) -> Self {
        table.0.into_iter().collect()
    }
}

/// Where a narrated line's audio comes from, in descending priority.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum ClipSource {
    File,
    Recording,
    Synthesis,
    /// The line is silent and lasts its reading time.
    Estimate,
}

/// The path of the recording of `spoken_text`, beside the scene file `main_path`.
pub fn recording_path(main_path: &str, language: impl fmt::Display, spoken_text: &str) -> String {
    const MAX_SLUG_LENGTH: usize = 40;
    // ASCII only, because file systems differ in how they normalise other characters.
    let words = spoken_text.split(|c: char| !c.is_ascii_alphanumeric()).filter(|w| !w.is_empty());
    let mut slug = String::new();
    for word in words {
        if slug.len() + word.len() > MAX_SLUG_LENGTH {
            break;
        }
        slug.extend([&word.to_ascii_lowercase(), "-"]);
    }
    let stem = main_path.strip_suffix(".scene").unwrap_or(main_path);
    let hash = xxh3_64(spoken_text.as_bytes()) >> 16;
    format!("{stem}.recordings/{language}/{slug}{hash:012x}.wav")
}

/// The path of the JSON object that maps a recording's marks to their offsets in seconds.
pub fn marks_path(recording_path: &str) -> String {
    format!("{}.marks.json", recording_path.trim_end_matches(".wav"))
}
