//! Selects an export's audio tracks and creates their mixers.

use std::ops::Range;

use super::aac;
use super::job::ExportJob;
use super::settings::Format;
use crate::audio::{ClipStore, Mixer, Soundtrack, to_sample_index, to_ticks};
use crate::base::budget::CancelToken;
use crate::base::diagnostic::Result;
use crate::base::sound::{ClipId, ClipTable, SoundCue};
use crate::base::ticks::Ticks;
use crate::fs::scene_files::SceneFiles;

/// Synthesised clips that are closer than this keep their distance when they are aligned.
const MIN_ALIGNMENT_GAP: Ticks = Ticks::from_seconds(0.1);

pub struct AudioTrack {
    /// BCP 47; `None` if the track has no speech.
    pub tag: Option<&'static str>,
    pub mixer: Mixer,
    /// The sample indices to export.
    pub range: Range<i64>,
}

/// The tracks of a movie or a WAV file, of which the first is enabled. Empty without audio.
pub fn build_tracks(job: &ExportJob, files: &SceneFiles) -> Result<Vec<AudioTrack>> {
    let (presentation, settings) = (job.presentation, job.settings);
    let narrated = presentation.narrated_languages();
    let (mut languages, duration) = match settings.format {
        Format::Wav => (Vec::new(), job.duration()),
        Format::Mp4 | Format::Mov | Format::Webm if settings.has_audio => {
            (narrated.clone(), job.rate.start(job.rate.count(job.duration())))
        }
        _ => return Ok(Vec::new()),
    };
    languages.sort_by_key(|&language| language != settings.language);
    if languages.is_empty() {
        languages.push(settings.language);
    }
    let (store, mut tracks) = (ClipStore::default(), Vec::new());
    let start = to_sample_index(settings.from);
    for language in languages {
        let mut soundtrack = Soundtrack::from_presentation(presentation, language);
        if matches!(settings.format, Format::Mp4 | Format::Mov) {
            align_speech(&mut soundtrack.cues, presentation.resources.clips(), to_ticks(start));
        }
        if !soundtrack.is_empty() || settings.format == Format::Wav {
            let tag = presentation.program.languages[language].tag.as_str();
            tracks.push(AudioTrack {
                tag: narrated.contains(&language).then_some(tag),
                mixer: Mixer::new(&soundtrack, &store, files, &CancelToken::default())?,
                range: start..start + to_sample_index(duration).max(1),
            });
        }
    }
    Ok(tracks)
}

/// Moves each run of synthesised speech by at most 11 ms, to the nearest AAC packet boundary counted
/// from `origin`. Its cached packets then remain valid when an edit shifts it. `cues` are sorted.
fn align_speech(cues: &mut [SoundCue], clips: &ClipTable, origin: Ticks) {
    let packet = to_ticks(aac::PACKET_SAMPLES as i64).0;
    let (mut shift, mut run_end) = (Ticks::ZERO, Ticks::ZERO);
    for cue in cues.iter_mut().filter(|cue| matches!(cue.clip, ClipId::Speech(_))) {
        if cue.start >= run_end {
            shift = Ticks(packet / 2 - ((cue.start - origin).0 + packet / 2).rem_euclid(packet));
        }
        let duration = clips.get(&cue.clip).map_or(Ticks::ZERO, |clip| clip.duration);
        run_end = run_end.max(cue.start + duration + MIN_ALIGNMENT_GAP);
        cue.start += shift;
    }
}
