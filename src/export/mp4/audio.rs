//! AAC tracks.

use std::io::{BufWriter, Write};

use mp4_atom::esds::{DecoderConfig, DecoderSpecific, EsDescriptor};
use mp4_atom::{Audio, Esds, SttsEntry};

use super::atoms::{encode_atom, wrap_atom};
use super::track::{Track, TrackKind};
use crate::audio::SAMPLE_RATE;
use crate::base::diagnostic::Result;
use crate::export::aac::{self, BITRATE, PACKET_SAMPLES};
use crate::export::audio_tracks::AudioTrack;
use crate::export::subtitles::to_language_code;
use crate::fs::atomic::AtomicFile;
use crate::fs::segment_cache::SegmentCache;

/// Encodes `audio` into `spool`. The returned track is disabled.
pub fn spool_audio(
    audio: &AudioTrack,
    cache: Option<&SegmentCache>,
    spool: &AtomicFile,
    is_quicktime: bool,
) -> Result<Track> {
    let (mut file, mut sizes) = (BufWriter::new(spool.open()?), Vec::new());
    aac::encode(&audio.mixer, audio.range.clone(), cache, |packet| {
        sizes.push(packet.len() as u32);
        file.write_all(packet).map_err(|error| spool.error(&error))
    })?;
    file.flush().map_err(|error| spool.error(&error))?;
    // The last packet's duration excludes its padding.
    let last_duration = (audio.range.end - audio.range.start - 1) as usize % PACKET_SAMPLES + 1;
    let durations = [(sizes.len() - 1, PACKET_SAMPLES), (1, last_duration)];
    let to_entry = |(count, duration): (usize, usize)| SttsEntry {
        sample_count: count as u32,
        sample_delta: duration as u32,
    };
    Ok(Track {
        kind: TrackKind::Audio,
        is_enabled: false,
        language: (audio.tag.map_or("und", to_language_code), audio.tag),
        description: encode_description(is_quicktime),
        timescale: SAMPLE_RATE,
        durations: durations.map(to_entry).into(),
        sizes,
        key_frames: None,
    })
}

fn encode_description(is_quicktime: bool) -> Vec<u8> {
    // ISO 14496's code points for MPEG-4 audio, AAC-LC, 48 kHz and mono.
    let dec_config = DecoderConfig {
        object_type_indication: 0x40,
        stream_type: 5,
        max_bitrate: BITRATE,
        dec_specific: Some(DecoderSpecific {
            profile: 2,
            freq_index: 3,
            chan_conf: 1,
            raw: vec![],
        }),
        ..Default::default()
    };
    let descriptor =
        encode_atom(&Esds { es_desc: EsDescriptor { dec_config, ..Default::default() } });
    let sample_rate = (SAMPLE_RATE as u16).into();
    let audio = Audio { data_reference_index: 1, channel_count: 1, sample_size: 16, sample_rate };
    let mut fields = encode_atom(&audio);
    if !is_quicktime {
        return wrap_atom(b"mp4a", &[fields, descriptor]);
    }
    // QuickTime's variable-rate audio needs version 1, compression ID −2 and a `wave` extension.
    fields[8..10].copy_from_slice(&1u16.to_be_bytes());
    fields[20..22].copy_from_slice(&(-2i16).to_be_bytes());
    fields.extend([PACKET_SAMPLES as u32, 0, 0, 2].map(u32::to_be_bytes).as_flattened());
    let extension = [
        wrap_atom(b"frma", &[&b"mp4a"[..]]),
        wrap_atom(b"mp4a", &[vec![0; 4]]),
        descriptor,
        wrap_atom(&[0; 4], &[Vec::new()]),
    ];
    wrap_atom(b"mp4a", &[fields, wrap_atom(b"wave", &extension)])
}
