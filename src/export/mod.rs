//! Exports movies, audio, stills, slides, subtitles and HTML pages.
//!
//! [`export`] dispatches to one module per format. The formats build on `job`, `frame_renderer`,
//! `schedule`, `segments`, `workers` and `settings`, none of which imports a format.

mod aac;
mod audio_tracks;
mod chapters;
mod contact_sheet;
mod display_list_hash;
mod ffmpeg;
mod frame_rate;
mod frame_renderer;
mod gif;
mod h264;
mod html;
mod inputs;
mod job;
mod mp4;
mod opus;
mod schedule;
mod segments;
pub mod settings;
mod simulation;
mod slides;
mod stills;
mod string_literals;
mod subtitles;
mod video;
mod vp9;
mod wav;
mod webm;
mod workers;
mod x264;
mod yuv;

#[cfg(feature = "web")]
pub use html::runtime::format_web_runtime;
use job::ExportJob;
use settings::{ExportSettings, Format};

use crate::base::diagnostic::Result;
use crate::fs::atomic::{self, AtomicFile};
use crate::fs::scene_files::SceneFiles;
use crate::fs::segment_cache::SegmentCache;
use crate::player::Presentation;

/// Atomically writes the output that `settings` describes. `files` must be the revision that
/// `presentation` was loaded from; an output that would overwrite one of them is rejected.
pub fn export(
    presentation: &Presentation,
    settings: &ExportSettings,
    files: &SceneFiles,
) -> Result<()> {
    let (job, path) = (&create_job(presentation, settings)?, settings.path.as_path());
    // This opens the audio files, so it must precede the overwrite guard.
    let audio_tracks = audio_tracks::build_tracks(job, files)?;
    let is_sequence = settings.format == Format::PngSequence;
    let outputs = if is_sequence { stills::list_frame_paths(job) } else { vec![path.into()] };
    atomic::reject_input_overwrite(&outputs, || {
        inputs::find_inputs(&presentation.program, files, &outputs)
    })?;
    // Rendering can read a file that `find_inputs` did not predict.
    let check_reads =
        || atomic::reject_input_overwrite(&outputs, || files.requested_locations().collect());
    let write_still = |bytes| check_reads().and_then(|()| atomic::write(path, bytes));
    let captions = || subtitles::collect_captions(job, settings.language);
    match settings.format {
        Format::Mp4 | Format::Mov => mp4::write(job, &audio_tracks),
        Format::Webm => webm::write(job, &audio_tracks),
        Format::Wav => wav::write(path, &audio_tracks[0]),
        Format::Gif => {
            gif::write(job).and_then(|output| check_reads().and_then(|()| output.commit()))
        }
        Format::Png => write_still(stills::render_png(job)?),
        Format::PngSequence => {
            stills::reject_stale_frames(path, outputs.len())?;
            let frames = stills::write_png_sequence(job, &outputs)?;
            check_reads()?;
            AtomicFile::commit_all(&frames)
        }
        Format::ContactSheet(tile_count) => {
            write_still(contact_sheet::render_png(job, tile_count)?)
        }
        Format::Svg => write_still(stills::render_svg(job)?.into()),
        Format::Pdf => write_still(slides::render_pdf(job)?),
        Format::Html => html::write(job, files),
        Format::Vtt => atomic::write(path, subtitles::format_vtt(&captions()?)),
        Format::Srt => atomic::write(path, subtitles::format_srt(&captions()?)),
    }
}

/// Applies the format's constraints on the frame size and the frame rate.
fn create_job<'a>(
    presentation: &'a Presentation,
    settings: &'a ExportSettings,
) -> Result<ExportJob<'a>> {
    let stage_size = presentation.program.stage.size;
    let to_pixels = |side: f64| (side.round() as u32).max(1);
    let size = settings.size.unwrap_or((to_pixels(stage_size.x), to_pixels(stage_size.y)));
    let size = match settings.format {
        Format::ContactSheet(tile_count) if settings.size.is_none() => {
            contact_sheet::default_size((stage_size.x, stage_size.y).into(), tile_count)
        }
        Format::Mp4 | Format::Mov | Format::Webm => video::encodable_size(size),
        _ => size,
    };
    let max_fps = if settings.format == Format::Gif { gif::MAX_FPS } else { f64::INFINITY };
    let uses_cache = settings.uses_cache && settings.format.has_text_tracks();
    let cache = if uses_cache { SegmentCache::open()? } else { None };
    Ok(ExportJob::new(presentation, settings, size, max_fps, cache))
}
