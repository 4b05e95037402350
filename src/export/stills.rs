//! PNG and SVG stills, and PNG sequences.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use png::{ColorType, Compression};

use super::frame_renderer::{FrameRenderer, for_each_frame};
use super::job::ExportJob;
use super::settings::{numbered_path, parse_frame_number};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::fs::atomic::AtomicFile;
use crate::render::svg;
use crate::scene_graph::cache::SceneTreeCache;

pub fn render_png(job: &ExportJob) -> Result<Vec<u8>> {
    let mut renderer = FrameRenderer::new(job);
    renderer.render(job.settings.to)?;
    encode_png(job, &renderer.cpu.straight_pixels(), Compression::Balanced)
}

pub fn render_svg(job: &ExportJob) -> Result<String> {
    let frame = job.build_frame(&mut SceneTreeCache::default(), job.settings.to)?;
    Ok(svg::render_svg(&frame.list, job.width, job.height))
}

/// The path of each frame of a PNG sequence.
pub fn list_frame_paths(job: &ExportJob) -> Vec<PathBuf> {
    let frames = 0..job.rate.count(job.duration());
    frames.filter_map(|frame| numbered_path(&job.settings.path, frame)).collect()
}

/// Fails if `pattern` matches a file past the last frame, which a video editor would import as
/// part of the sequence. Such a file may not be from a render, so it is never deleted.
pub fn reject_stale_frames(pattern: &Path, frame_count: usize) -> Result<()> {
    let directory = Path::new(".").join(pattern.parent().unwrap_or(pattern));
    // Writing the first frame reports an unusable directory.
    let entries = directory.read_dir().into_iter().flatten().flatten();
    let numbers =
        entries.filter_map(|entry| parse_frame_number(pattern, entry.file_name().to_str()?));
    let stale = BTreeSet::from_iter(numbers.filter(|&number| number >= frame_count));
    let format_path = |&number| Some(format!("`{}`", numbered_path(pattern, number)?.display()));
    let files = match (stale.first().and_then(format_path), stale.last().and_then(format_path)) {
        (Some(first), Some(last)) if first != last => format!("{first} to {last}"),
        (Some(only), _) => only,
        (None, _) => return Ok(()),
    };
    let message = format!("{files} would remain after the last frame of this sequence");
    Err(Diagnostic::error(DiagnosticCode::File, message)
        .help("delete the old frames, or choose another name or directory"))
}

/// Writes every frame to a temporary file for its path, for the caller to commit.
pub fn write_png_sequence(job: &ExportJob, paths: &[PathBuf]) -> Result<Vec<AtomicFile>> {
    let mut outputs = Vec::new();
    for_each_png(job, |bytes| {
        outputs.push(AtomicFile::with_contents(&paths[outputs.len()], bytes)?);
        Ok(())
    })?;
    Ok(outputs)
}

/// Passes each frame to `collect` in order, encoded as PNG.
pub fn for_each_png(job: &ExportJob, collect: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
    for_each_frame(job, |cpu| encode_png(job, &cpu.straight_pixels(), Compression::Fast), collect)
}

/// A PNG of the job's size, from RGBA with straight alpha.
pub fn encode_png(job: &ExportJob, pixels: &[u8], compression: Compression) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, job.width, job.height);
    encoder.set_color(ColorType::Rgba);
    encoder.set_compression(compression);
    // Rows of a drawing mostly repeat the one above, so trying other filters gains little.
    encoder.set_filter(png::Filter::Up);
    encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
    let written = encoder.write_header().and_then(|mut writer| writer.write_image_data(pixels));
    written.map_err(|error| {
        Diagnostic::error(DiagnosticCode::Export, format!("cannot make a PNG: {error}"))
    })?;
    Ok(bytes)
}
