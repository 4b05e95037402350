//! Captions and chapters as 3GPP timed text.

use mp4_atom::{FontEntry, Ftab, RgbaColor, SttsEntry, Tx3g};

use super::atoms::{encode_atom, wrap_atom};
use super::track::{MILLISECONDS, Track, TrackKind};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::export::job::ExportJob;
use crate::export::subtitles::{self, TimedText, escape_ass_markup};

const UTF_8_ENCODING: &[u8] = &[0, 0, 1, 0];

/// The movie's text tracks and their concatenated sample data.
pub fn build_tracks(job: &ExportJob) -> Result<(Vec<Track>, Vec<u8>)> {
    let length = subtitles::to_milliseconds(job.rate.start(job.rate.count(job.duration())));
    let (mut tracks, mut data) = (Vec::new(), Vec::new());
    for captions in subtitles::build_tracks(job)? {
        tracks.push(Track {
            is_enabled: captions.is_default,
            language: (subtitles::to_language_code(captions.tag), Some(captions.tag)),
            ..build_track(job, TrackKind::Captions, &captions.cues, length, &mut data)?
        });
    }
    let chapters = subtitles::collect_chapters(job);
    if !chapters.is_empty() {
        tracks.push(build_track(job, TrackKind::Chapters, &chapters, length, &mut data)?);
    }
    Ok((tracks, data))
}

fn build_track(
    job: &ExportJob,
    kind: TrackKind,
    cues: &[TimedText],
    length: u64,
    data: &mut Vec<u8>,
) -> Result<Track> {
    let (mut durations, mut sizes, mut now) = (Vec::new(), Vec::new(), 0);
    let is_chapters = kind == TrackKind::Chapters;
    // Without this atom, QuickTime decodes a `text` sample as Mac OS Roman.
    let suffix = if is_chapters { wrap_atom(b"encd", &[UTF_8_ENCODING]) } else { Vec::new() };
    // Samples are contiguous in time, so a gap between cues is an empty sample.
    let mut push_sample = |text: &str, until: u64| -> Result<()> {
        let until = until.min(length);
        if until > now {
            let bytes = u16::try_from(text.len()).map_err(|_| {
                Diagnostic::error(
                    DiagnosticCode::Limit,
                    "a caption or title is longer than a text track's 65,535 bytes",
                )
                .help("split it, or leave the captions out with `--no-captions`")
            })?;
            data.extend(bytes.to_be_bytes().iter().chain(text.as_bytes()).chain(&suffix));
            sizes.push(2 + u32::from(bytes) + suffix.len() as u32);
            durations.push(SttsEntry { sample_count: 1, sample_delta: (until - now) as u32 });
            now = until;
        }
        Ok(())
    };
    for cue in cues {
        push_sample("", cue.start)?;
        let text = if is_chapters { cue.text.clone() } else { escape_ass_markup(&cue.text) };
        push_sample(&text, cue.end)?;
    }
    if !is_chapters {
        push_sample("", length)?;
    }
    Ok(Track {
        kind,
        is_enabled: false,
        language: ("und", None),
        description: if is_chapters {
            encode_chapter_description()
        } else {
            encode_description(job)
        },
        timescale: MILLISECONDS,
        durations,
        sizes,
        key_frames: None,
    })
}

/// A `text` sample description with the body of an empty `tx3g`, as FFmpeg writes for chapters.
fn encode_chapter_description() -> Vec<u8> {
    let description = encode_atom(&Tx3g {
        data_reference_index: 1,
        display_flags: 1,
        horizontal_justification: 0,
        vertical_justification: 0,
        bg_color_rgba: RgbaColor { red: 0, green: 0, blue: 0, alpha: 0 },
        box_record: [0; 4],
        style_record: [0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 0, 0],
        ftab: Some(Ftab { font_entries: vec![FontEntry { font_id: 1, font: String::new() }] }),
        ..Tx3g::default()
    });
    wrap_atom(b"text", &[&description[8..]])
}

fn encode_description(job: &ExportJob) -> Vec<u8> {
    let style = &job.presentation.program.stage.captions;
    let scale = (f64::from(job.width) / job.stage_size.width)
        .min(f64::from(job.height) / job.stage_size.height);
    let size = (style.font_size * scale).round().max(1.0) as u8;
    let font = style.font.as_ref().map_or("Sans-Serif", |font| font.source(job.settings.language));
    let font = FontEntry { font_id: 1, font: font[..font.floor_char_boundary(255)].into() };
    let [red, green, blue, alpha] = style.background.to_rgba8();
    let [r, g, b, a] = style.fill.to_rgba8();
    encode_atom(&Tx3g {
        data_reference_index: 1,
        bg_color_rgba: RgbaColor { red, green, blue, alpha },
        box_record: [0, 0, job.height as i16, job.width as i16],
        // From character 0 to 0, font 1, and no face flags.
        style_record: [0, 0, 0, 0, 0, 1, 0, size, r, g, b, a],
        ftab: Some(Ftab { font_entries: vec![font] }),
        ..Tx3g::default()
    })
}
