//! MP4 and QuickTime files, with the index first so that they play while they download.

mod atoms;
mod audio;
mod text;
mod track;

use std::io::{self, BufWriter, Read, Write};

use atoms::{Movie, encode_atom, wrap_atom};
use mp4_atom::{Avcc, AvccExt, Colr, Ftyp, SttsEntry, Visual};
use track::{Track, TrackKind, interleave_chunks};

use super::audio_tracks::AudioTrack;
use super::frame_rate::FrameRate;
use super::job::ExportJob;
use super::settings::Format;
use super::stills;
use super::video::{self, ParameterSets};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::fs::atomic::AtomicFile;

pub fn write(job: &ExportJob, audio_tracks: &[AudioTrack]) -> Result<()> {
    let output = AtomicFile::create(&job.settings.path)?;
    let (text_tracks, text) = text::build_tracks(job)?;

    // Samples are spooled to one temporary file per track, because `moov` must precede them.
    let spools = (0..=audio_tracks.len()).map(|_| AtomicFile::create(&job.settings.path));
    let spools = spools.collect::<Result<Vec<_>>>()?;
    let is_quicktime = job.settings.format == Format::Mov;
    let mut tracks = vec![spool_video(job, &spools[0])?];
    for (index, (audio, spool)) in audio_tracks.iter().zip(&spools[1..]).enumerate() {
        tracks.push(Track {
            is_enabled: index == 0,
            ..audio::spool_audio(audio, job.cache.as_ref(), spool, is_quicktime)?
        });
    }
    tracks.extend(text_tracks);

    let movie = Movie {
        is_quicktime,
        title: job.title(),
        size: (job.width as u16, job.height as u16),
        chunks: interleave_chunks(&tracks),
        tracks,
    };
    let brands: &[&[u8; 4]] = if is_quicktime { &[b"qt  "] } else { &[b"mp42", b"isom", b"avc1"] };
    let file_type = encode_atom(&Ftyp {
        major_brand: brands[0].into(),
        minor_version: 0,
        compatible_brands: brands.iter().map(|&brand| brand.into()).collect(),
    });
    // A size of 1 says that a 64-bit one follows, which counts these 16 bytes too.
    let data_size = 16 + movie.chunks.iter().map(|chunk| chunk.byte_count).sum::<u64>();
    let data_header = [&1u32.to_be_bytes()[..], b"mdat", &data_size.to_be_bytes()].concat();
    let moov = movie
        .encode_moov((file_type.len() + movie.encode_moov(0).len() + data_header.len()) as u64);
    let spooled_files = spools.iter().map(AtomicFile::open).collect::<Result<Vec<_>>>()?;
    output.write_with(|file| {
        [file_type, moov, data_header, text].iter().try_for_each(|part| file.write_all(part))?;
        for chunk in movie.chunks.iter().filter(|chunk| chunk.interval.is_some()) {
            io::copy(&mut (&spooled_files[chunk.track_index]).take(chunk.byte_count), file)?;
        }
        Ok(())
    })?;
    output.commit()
}

fn spool_video(job: &ExportJob, spool: &AtomicFile) -> Result<Track> {
    let (mut file, mut sizes, mut keys) = (BufWriter::new(spool.open()?), Vec::new(), Vec::new());
    let mut add_sample = |sample: &[u8], is_key: bool| {
        sizes.push(sample.len() as u32);
        keys.extend(is_key.then_some(sizes.len() as u32));
        file.write_all(sample).map_err(|error| spool.error(&error))
    };
    let (width, height) = (job.width as u16, job.height as u16);
    let visual = Visual { data_reference_index: 1, width, height, ..Visual::default() };
    let description = if job.settings.transparent {
        stills::for_each_png(job, |png| add_sample(png, true))?;
        wrap_atom(b"png ", &[encode_atom(&Visual { depth: 32, ..visual })])
    } else {
        h264_description(job, &visual, &video::encode(job, add_sample)?)?
    };
    file.flush().map_err(|error| spool.error(&error))?;
    Ok(Track {
        kind: TrackKind::Video,
        is_enabled: true,
        language: ("und", None),
        description,
        timescale: job.rate.frames,
        durations: vec![SttsEntry {
            sample_count: sizes.len() as u32,
            sample_delta: FrameRate::SECONDS,
        }],
        sizes,
        key_frames: Some(keys),
    })
}

fn h264_description(job: &ExportJob, visual: &Visual, sets: &ParameterSets) -> Result<Vec<u8>> {
    let mut configuration = Avcc::new(&sets.sequence, &sets.picture).map_err(|error| {
        Diagnostic::error(DiagnosticCode::Export, format!("the encoder gave no video: {error}"))
    })?;
    // The High profile's record also names the sample format, which is the default 8-bit 4:2:0.
    const HIGH_PROFILE: u8 = 100;
    configuration.ext =
        (configuration.avc_profile_indication == HIGH_PROFILE).then(AvccExt::default);
    // H.273 code points: BT.709's primaries and matrix, and sRGB's transfer function.
    let (colour_primaries, transfer_characteristics, matrix_coefficients) = (1, 13, 1);
    let colour = if job.settings.format == Format::Mov {
        Colr::Nclc { colour_primaries, transfer_characteristics, matrix_coefficients }
    } else {
        let full_range_flag = false;
        Colr::Nclx {
            colour_primaries,
            transfer_characteristics,
            matrix_coefficients,
            full_range_flag,
        }
    };
    Ok(wrap_atom(
        b"avc1",
        &[encode_atom(visual), encode_atom(&configuration), encode_atom(&colour)],
    ))
}
