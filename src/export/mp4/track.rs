//! A movie's tracks, and how their samples are interleaved.

use std::iter::repeat_n;

use mp4_atom::SttsEntry;

use crate::export::aac;

/// The timescale of the movie header and of text tracks.
pub const MILLISECONDS: u32 = 1000;
const CHUNKS_PER_SECOND: u64 = 2;

#[derive(Clone, Copy, PartialEq)]
pub enum TrackKind {
    Video,
    Audio,
    Captions,
    Chapters,
}

pub struct Track {
    pub kind: TrackKind,
    pub is_enabled: bool,
    /// The ISO 639-2 code, and the full BCP 47 tag if there is one.
    pub language: (&'static str, Option<&'static str>),
    /// The encoded sample description.
    pub description: Vec<u8>,
    pub timescale: u32,
    pub durations: Vec<SttsEntry>,
    pub sizes: Vec<u32>,
    pub key_frames: Option<Vec<u32>>,
}

impl Track {
    /// In the track's timescale, including [`Self::priming_duration`].
    pub fn media_duration(&self) -> u64 {
        let runs = self.durations.iter();
        runs.map(|run| u64::from(run.sample_count) * u64::from(run.sample_delta)).sum()
    }

    /// The duration at the start that is decoded but not presented.
    pub fn priming_duration(&self) -> u32 {
        if self.kind == TrackKind::Audio { aac::PACKET_SAMPLES as u32 } else { 0 }
    }

    pub fn duration_ms(&self) -> u64 {
        let duration = self.media_duration() - u64::from(self.priming_duration());
        (duration * u64::from(MILLISECONDS)).div_ceil(self.timescale.into())
    }
}

/// Consecutive samples of one track that are contiguous in the file.
pub struct Chunk {
    pub track_index: usize,
    /// The index of the half second in which the samples start. `None` for a text track, which is
    /// one chunk before all others, because players read chapters when they open a file.
    pub interval: Option<u64>,
    pub sample_count: u32,
    pub byte_count: u64,
}

/// The chunks of all `tracks` in file order, so that a movie plays while it downloads.
pub fn interleave_chunks(tracks: &[Track]) -> Vec<Chunk> {
    let mut chunks = Vec::<Chunk>::new();
    for (track_index, track) in tracks.iter().enumerate() {
        let is_text = matches!(track.kind, TrackKind::Captions | TrackKind::Chapters);
        let runs = track.durations.iter();
        let durations = runs.flat_map(|run| repeat_n(run.sample_delta, run.sample_count as usize));
        let mut time = 0;
        for (duration, &size) in durations.zip(&track.sizes) {
            let interval =
                (!is_text).then(|| time * CHUNKS_PER_SECOND / u64::from(track.timescale));
            match chunks.last_mut() {
                Some(chunk) if (chunk.track_index, chunk.interval) == (track_index, interval) => {
                    chunk.sample_count += 1;
                    chunk.byte_count += u64::from(size);
                }
                _ => chunks.push(Chunk {
                    track_index,
                    interval,
                    sample_count: 1,
                    byte_count: size.into(),
                }),
            }
            time += u64::from(duration);
        }
    }
    chunks.sort_by_key(|chunk| chunk.interval);
    chunks
}
