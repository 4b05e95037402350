//! Builds a movie's `moov` atom from its tracks.

use mp4_atom::{
    Co64, Dinf, Dref, DrefEntry, Encode, Mdhd, Mvhd, Nmhd, Smhd, Stsc, StscEntry, Stss, Stsz,
    StszSamples, Stts, Tkhd, TrackReferenceTypeBox, Tref, Url, Vmhd,
};

use super::track::{Chunk, MILLISECONDS, Track, TrackKind};

pub struct Movie {
    pub is_quicktime: bool,
    pub title: Option<String>,
    pub size: (u16, u16),
    /// The video track is first.
    pub tracks: Vec<Track>,
    /// The contents of `mdat`, in order.
    pub chunks: Vec<Chunk>,
}

#[derive(Clone)]
struct ChunkLocation {
    offset: u64,
    sample_count: u32,
}

impl Movie {
    /// The `moov` atom for sample data at file offset `data_start`. Its length does not depend on
    /// `data_start`.
    pub fn encode_moov(&self, data_start: u64) -> Vec<u8> {
        let header = Mvhd {
            timescale: MILLISECONDS,
            duration: self.tracks[0].duration_ms(),
            rate: 1.into(),
            volume: 1.into(),
            next_track_id: self.tracks.len() as u32 + 1,
            ..Mvhd::default()
        };
        let mut parts = vec![encode_header(&header, 4)];
        let (mut locations, mut offset) = (vec![Vec::new(); self.tracks.len()], data_start);
        for chunk in &self.chunks {
            locations[chunk.track_index]
                .push(ChunkLocation { offset, sample_count: chunk.sample_count });
            offset += chunk.byte_count;
        }
        for ((id, track), chunks) in (1..).zip(&self.tracks).zip(&locations) {
            parts.push(self.encode_track(id, track, chunks));
        }
        parts.extend(self.title.as_deref().map(encode_title));
        wrap_atom(b"moov", &parts)
    }

    fn encode_track(&self, id: u32, track: &Track, chunks: &[ChunkLocation]) -> Vec<u8> {
        let is_audio = track.kind == TrackKind::Audio;
        let (width, height) = if is_audio { (0, 0) } else { self.size };
        let header = Tkhd {
            track_id: id,
            duration: track.duration_ms(),
            // Captions lie in front of the video.
            layer: if track.kind == TrackKind::Captions { u16::MAX } else { 0 },
            // A player plays one track of each group.
            alternate_group: match track.kind {
                TrackKind::Video | TrackKind::Chapters => 0,
                TrackKind::Captions => 1,
                TrackKind::Audio => 2,
            },
            volume: u8::from(is_audio).into(),
            enabled: track.is_enabled,
            in_movie: true,
            width: width.into(),
            height: height.into(),
            ..Tkhd::default()
        };
        let mut parts = vec![encode_header(&header, 8)];
        parts.extend(is_audio.then(|| encode_edit_list(track)));
        let chapters = self.tracks.iter().position(|track| track.kind == TrackKind::Chapters);
        if let Some(chapters) = chapters.filter(|_| track.kind == TrackKind::Video) {
            let track_ids = vec![chapters as u32 + 1];
            let reference = TrackReferenceTypeBox { reference_type: b"chap".into(), track_ids };
            parts.push(encode_atom(&Tref { track_reference_type_boxes: vec![reference] }));
        }
        parts.push(self.encode_media(track, chunks));
        wrap_atom(b"trak", &parts)
    }

    fn encode_media(&self, track: &Track, chunks: &[ChunkLocation]) -> Vec<u8> {
        let (code, tag) = &track.language;
        let header = Mdhd {
            timescale: track.timescale,
            duration: track.media_duration(),
            language: (*code).into(),
            ..Mdhd::default()
        };
        let (role, name, media_header) = match track.kind {
            TrackKind::Video => (b"vide", "Video", encode_atom(&Vmhd::default())),
            TrackKind::Audio => (b"soun", "Audio", encode_atom(&Smhd::default())),
            TrackKind::Captions => (b"sbtl", "Captions", encode_atom(&Nmhd {})),
            TrackKind::Chapters => (b"text", "Chapters", encode_base_media_header()),
        };
        let mut parts = vec![
            encode_header(&header, 4),
            self.encode_handler(b"mhlr", role, tag.unwrap_or(name)),
        ];
        parts.extend(tag.iter().map(|tag| wrap_atom(b"elng", &[&[0; 4], tag.as_bytes(), &[0]])));

        let mut information = vec![media_header];
        information
            .extend(self.is_quicktime.then(|| self.encode_handler(b"dhlr", b"url ", "Data")));
        let this_file = DrefEntry::Url(Url { location: String::new() });
        information.push(encode_atom(&Dinf { dref: Dref { entries: vec![this_file] } }));
        information.push(encode_sample_table(track, chunks));
        parts.push(wrap_atom(b"minf", &information));
        wrap_atom(b"mdia", &parts)
    }

    /// QuickTime names the kind of component and counts the name's bytes; MP4 ends it with a zero.
    fn encode_handler(&self, component: &[u8; 4], role: &[u8; 4], name: &str) -> Vec<u8> {
        let name = &name.as_bytes()[..name.floor_char_boundary(255)];
        if self.is_quicktime {
            wrap_atom(b"hdlr", &[&[0; 4][..], component, role, &[0; 12], &[name.len() as u8], name])
        } else {
            wrap_atom(b"hdlr", &[&[0; 8][..], role, &[0; 12], name, &[0]])
        }
    }
}

/// Encodes `mvhd`, `tkhd` or `mdhd` as version 0, the only one that QuickTime defines, unless the
/// duration needs 64 bits. `mp4_atom` always writes version 1. `field_bytes` is the distance from
/// the two timestamps to the duration.
fn encode_header(header: &impl Encode, field_bytes: usize) -> Vec<u8> {
    let bytes = encode_atom(header);
    let (kind, flags) = (bytes[4..].first_chunk().expect("an atom has a type"), &bytes[9..12]);
    let (fields, rest) = bytes[28..].split_at(field_bytes);
    match rest {
        [0, 0, 0, 0, 0..0x80, ..] => {
            wrap_atom(kind, &[&[0][..], flags, &[0; 8], fields, &rest[4..]])
        }
        _ => bytes,
    }
}

/// The `gmhd` atom that QuickTime requires of a `text` track.
fn encode_base_media_header() -> Vec<u8> {
    // Version and flags, the dither-copy graphics mode, its grey operand, and a centred balance.
    let information = [0u16, 0, 0x40, 0x8000, 0x8000, 0x8000, 0, 0].map(u16::to_be_bytes);
    let identity_matrix = [1u32 << 16, 0, 0, 0, 1 << 16, 0, 0, 0, 1 << 30].map(u32::to_be_bytes);
    let information = wrap_atom(b"gmin", &[information.as_flattened()]);
    wrap_atom(b"gmhd", &[information, wrap_atom(b"text", &[identity_matrix.as_flattened()])])
}

/// Wraps 32-bit `fields`, of which the first holds the version and the flags.
fn encode_fields(kind: &[u8; 4], fields: &[u32]) -> Vec<u8> {
    wrap_atom(kind, &[Vec::from_iter(fields.iter().flat_map(|field| field.to_be_bytes()))])
}

/// One edit at normal rate that skips the priming.
fn encode_edit_list(track: &Track) -> Vec<u8> {
    let fields = [0, 1, track.duration_ms() as u32, track.priming_duration(), 1 << 16];
    wrap_atom(b"edts", &[encode_fields(b"elst", &fields)])
}

/// Declares that each sample needs the previous one to decode. Without this group, Apple's players
/// assume a priming of 2,112 samples.
fn encode_roll_group(track: &Track) -> Vec<u8> {
    let (roll, version_1) = (u32::from_be_bytes(*b"roll"), 1 << 24);
    let header = [version_1, roll, 2, 1].map(u32::to_be_bytes);
    let description = wrap_atom(b"sgpd", &[header.as_flattened(), &(-1i16).to_be_bytes()]);
    [description, encode_fields(b"sbgp", &[0, roll, 1, track.sizes.len() as u32, 1])].concat()
}

fn encode_sample_table(track: &Track, chunks: &[ChunkLocation]) -> Vec<u8> {
    let mut runs = Vec::<StscEntry>::new();
    for (first_chunk, chunk) in (1..).zip(chunks) {
        let samples_per_chunk = chunk.sample_count;
        if runs.last().is_none_or(|run| run.samples_per_chunk != samples_per_chunk) {
            runs.push(StscEntry { first_chunk, samples_per_chunk, sample_description_index: 1 });
        }
    }
    let mut parts = vec![
        wrap_atom(b"stsd", &[&1u64.to_be_bytes()[..], &track.description]),
        encode_atom(&Stts { entries: track.durations.clone() }),
    ];
    parts.extend(track.key_frames.clone().map(|entries| encode_atom(&Stss { entries })));
    parts.push(encode_atom(&Stsc { entries: runs }));
    parts.push(encode_atom(&Stsz {
        samples: StszSamples::Different { sizes: track.sizes.clone() },
    }));
    parts.push(encode_atom(&Co64 { entries: chunks.iter().map(|chunk| chunk.offset).collect() }));
    parts.extend((track.kind == TrackKind::Audio).then(|| encode_roll_group(track)));
    wrap_atom(b"stbl", &parts)
}

fn encode_title(title: &str) -> Vec<u8> {
    const UTF_8: [u8; 8] = [0, 0, 0, 1, 0, 0, 0, 0];
    let name = wrap_atom(b"\xa9nam", &[wrap_atom(b"data", &[&UTF_8, title.as_bytes()])]);
    let handler = wrap_atom(b"hdlr", &[&[0; 8][..], b"mdirappl", &[0; 9]]);
    wrap_atom(b"udta", &[wrap_atom(b"meta", &[vec![0; 4], handler, wrap_atom(b"ilst", &[name])])])
}

pub fn encode_atom(value: &impl Encode) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.encode(&mut bytes).expect("the values fit their fields");
    bytes
}

/// Wraps `parts` in an atom header, for atoms that `mp4_atom` lacks or cannot extend.
pub fn wrap_atom(kind: &[u8; 4], parts: &[impl std::borrow::Borrow<[u8]>]) -> Vec<u8> {
    let body = parts.concat();
    [&(body.len() as u32 + 8).to_be_bytes()[..], kind, &body].concat()
}
