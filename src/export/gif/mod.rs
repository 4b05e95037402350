//! Looping GIFs, in which each frame holds only the pixels that changed.

mod palette;

use std::io::{self, BufWriter, Write};
use std::ops::Range;

use gif::{DisposalMethod, EncodingError, Frame};
use palette::Rgb;

use super::frame_rate::FrameRate;
use super::frame_renderer::FrameRenderer;
use super::job::ExportJob;
use super::schedule::FrameSchedule;
use crate::base::diagnostic::Result;
use crate::base::ticks::Ticks;
use crate::fs::atomic::AtomicFile;
use crate::render::cpu::PixelRect;

/// In centiseconds. Browsers replace shorter delays with 10 centiseconds.
const MIN_DELAY: i64 = 2;
pub const MAX_FPS: f64 = 100.0 / MIN_DELAY as f64;

/// Writes the GIF to a temporary file, for the caller to commit.
pub fn write(job: &ExportJob) -> Result<AtomicFile> {
    let output = AtomicFile::create(&job.settings.path)?;
    let fail = |error| match error {
        EncodingError::Io(error) => output.error(&error),
        other => output.error(&io::Error::other(other)),
    };
    let delays = compute_delays(job.rate, job.duration());
    let last = job.settings.from + job.rate.start(delays.len() - 1);
    let schedule = job.schedule_until(delays.len(), last);

    let (file, width, height) =
        (BufWriter::new(output.open()?), job.width as u16, job.height as u16);
    let mut encoder = gif::Encoder::new(file, width, height, &[]).map_err(fail)?;
    encoder.set_repeat(gif::Repeat::Infinite).map_err(fail)?;
    let mut delays = delays.into_iter();
    job.workers.run(
        schedule.split_into_batches(16),
        || FrameRenderer::new(job),
        |renderer, batch| encode_batch(job, &schedule, renderer, batch),
        |frames| {
            frames.into_iter().zip(&mut delays).try_for_each(|(frame, delay)| {
                encoder.write_lzw_pre_encoded_frame(&Frame { delay, ..frame }).map_err(fail)
            })
        },
    )?;
    encoder.into_inner().map_err(fail)?.flush().map_err(|error| output.error(&error))?;
    Ok(output)
}

/// Each frame's delay in centiseconds. The delays sum to `length`.
fn compute_delays(rate: FrameRate, length: Ticks) -> Vec<u16> {
    let centiseconds = |time: Ticks| (time.0 + Ticks::SECOND.0 / 200) / (Ticks::SECOND.0 / 100);
    let end = centiseconds(length).max(MIN_DELAY);
    let starts = (0..rate.count(length)).map(|frame| centiseconds(rate.start(frame)));
    let bounds = Vec::from_iter(starts.filter(|start| start + MIN_DELAY <= end).chain([end]));
    bounds.windows(2).map(|pair| (pair[1] - pair[0]).try_into().unwrap_or(u16::MAX)).collect()
}

fn encode_batch(
    job: &ExportJob,
    schedule: &FrameSchedule,
    renderer: &mut FrameRenderer,
    batch: Range<usize>,
) -> Result<Vec<Frame<'static>>> {
    let full_area = PixelRect::full(job.width, job.height);
    // The frame before this batch. The initial transparent pixels match no opaque pixel.
    let mut displayed = vec![[0; 4]; job.width as usize * job.height as usize];
    if batch.start > 0 {
        renderer.render(schedule.time(batch.start - 1))?;
        displayed.copy_from_slice(renderer.cpu.pixels().as_chunks().0);
    }
    let mut frames: Vec<Frame> = Vec::new();
    for frame in batch {
        let changed = renderer.render(schedule.time(frame))?;
        frames.push(match (job.settings.transparent, frames.last()) {
            (false, _) => {
                encode_delta_frame(job.width, renderer.cpu.pixels(), changed, &mut displayed)
            }
            (true, Some(before)) if changed.is_none() => before.clone(),
            (true, _) => {
                // A delta frame cannot make a pixel transparent again, so encode the full frame.
                let pixels = renderer.cpu.straight_pixels();
                let solid = |&[r, g, b, a]: &[u8; 4]| (a >= 128).then_some([r, g, b]);
                let pixels = Vec::from_iter(pixels.as_chunks().0.iter().map(solid));
                Frame {
                    dispose: DisposalMethod::Background,
                    ..encode_indexed_frame(&pixels, full_area)
                }
            }
        });
        job.progress.inc(1);
    }
    Ok(frames)
}

/// Encodes the smallest frame that turns `displayed` into `pixels`, which differ only within
/// `changed`.
fn encode_delta_frame(
    width: u32,
    pixels: &[u8],
    changed: Option<PixelRect>,
    displayed: &mut [[u8; 4]],
) -> Frame<'static> {
    let pixels: &[[u8; 4]] = pixels.as_chunks().0;
    let rows = |area: PixelRect| {
        (area.y..area.y + area.height).map(move |y| {
            let start = y as usize * width as usize + area.x as usize;
            (y, start..start + area.width as usize)
        })
    };
    let (mut min, mut max) = ((u32::MAX, u32::MAX), (0, 0));
    for (y, row) in changed.into_iter().flat_map(rows) {
        let differs = |&at: &usize| pixels[at] != displayed[at];
        if pixels[row.clone()] != displayed[row.clone()] {
            for at in [row.clone().find(differs), row.clone().rfind(differs)].into_iter().flatten()
            {
                let x = (at % width as usize) as u32;
                (min, max) = ((min.0.min(x), min.1.min(y)), (max.0.max(x), y));
            }
        }
    }
    let (x, y) = min.min(max);
    let area = PixelRect { x, y, width: max.0 - x + 1, height: max.1 - y + 1 };
    let mut new = Vec::with_capacity(area.width as usize * area.height as usize);
    for (_, row) in rows(area) {
        let (pixels, displayed) = (&pixels[row.clone()], &mut displayed[row]);
        let fresh = |(now, before): (&[u8; 4], &[u8; 4])| {
            (now != before).then_some([now[0], now[1], now[2]])
        };
        new.extend(pixels.iter().zip(&*displayed).map(fresh));
        displayed.copy_from_slice(pixels);
    }
    encode_indexed_frame(&new, area)
}

fn encode_indexed_frame(pixels: &[Option<Rgb>], area: PixelRect) -> Frame<'static> {
    let (palette, indices) = palette::quantise(pixels);
    let (width, height) = (area.width as u16, area.height as u16);
    let mut frame = Frame::from_palette_pixels(
        width,
        height,
        indices,
        palette,
        Some(palette::TRANSPARENT_INDEX),
    );
    (frame.left, frame.top) = (area.x as u16, area.y as u16);
    frame.make_lzw_pre_encoded();
    frame
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn delays_are_at_least_two_hundredths_and_add_up_to_the_length() {
        for fps in [50.0, 49.0, 30.0, 24.0, 7.0] {
            for centiseconds in 2..120 {
                let delays = compute_delays(
                    FrameRate::new(fps),
                    Ticks::from_seconds(f64::from(centiseconds) / 100.0),
                );
                assert!(delays.iter().all(|&delay| delay >= 2), "{delays:?}");
                assert_eq!(delays.iter().sum::<u16>(), centiseconds, "{fps} fps");
            }
        }
    }
}
