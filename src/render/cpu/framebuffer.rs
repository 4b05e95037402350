//! A framebuffer that is retained between frames, and repainted band by band where items changed.

use std::ops::Range;

use kurbo::Affine;
use vello_common::fearless_simd::dispatch;
use vello_cpu::Level;

use super::area::Area;
use super::band::Band;
use super::commands::{CommandEncoder, DrawCommand};
use super::diff::{self, Entry};
use super::executor::Executor;
use super::surface::{Surface, pack_colour};
use crate::graphics::display_list::{Item, Paint};

const BAND_ROWS: usize = 32;
/// Draw commands beyond this many bytes are painted in batches and then dropped.
const BATCH_BYTES: usize = if cfg!(test) { 1 << 14 } else { 96 << 20 };
/// Waking other threads costs more than repainting fewer pixels than this.
const MIN_PARALLEL_PIXELS: usize = if cfg!(test) { 1 } else { 200_000 };
/// The number of entries that a worker encodes per task.
const ENTRIES_PER_TASK: usize = 16;

#[derive(Clone, PartialEq)]
pub struct FrameParameters {
    pub view: Affine,
    pub stage: Area,
    pub background: Paint,
}

pub struct Framebuffer {
    pub width: u32,
    pub height: u32,
    pub pixels: Vec<u32>,
    /// The parameters of the last frame, and whether it was painted over pixel art.
    last_parameters: Option<(FrameParameters, bool)>,
    entries: Vec<Entry>,
    previous_entries: Vec<Entry>,
    executor: Executor,
    workers: Vec<WorkerState>,
    level: Level,
}

/// The scratch state of one worker thread.
struct WorkerState {
    encoder: CommandEncoder,
    scratch_band: Band,
    /// In this frame: the size of the commands that it encoded, and the pixels that it changed.
    encoded_bytes: usize,
    changed: Area,
}

/// The part of one band that is to be repainted.
#[derive(Default)]
struct DirtyRegion {
    area: Area,
    /// The indices of the entries of this batch that intersect `area`.
    indices: Vec<u32>,
    /// What earlier batches painted.
    partial_band: Option<Band>,
}

impl Framebuffer {
    pub fn new(width: u32, height: u32, aliased: bool, executor: Executor) -> Self {
        let level = Level::try_detect().unwrap_or(Level::baseline());
        let worker = |_| WorkerState {
            encoder: CommandEncoder::new(width, height, level, aliased),
            scratch_band: Band::default(),
            encoded_bytes: 0,
            changed: Area::EMPTY,
        };
        Self {
            width,
            height,
            pixels: vec![0; width as usize * height as usize],
            last_parameters: None,
            entries: Vec::new(),
            previous_entries: Vec::new(),
            executor,
            workers: (0..executor.thread_count.max(1)).map(worker).collect(),
            level,
        }
    }

    pub fn area(&self) -> Area {
        Area::new(0, 0, self.width as i32, self.height as i32)
    }

    /// Paints `items` over the background, or over pixel art of which some area has just changed.
    /// Returns the area that changed.
    pub fn draw<'a>(
        &mut self,
        parameters: &FrameParameters,
        items: impl Iterator<Item = &'a Item>,
        pixel_art: Option<(&Framebuffer, Area)>,
    ) -> Area {
        let mut regions: Vec<_> = band_range(self.area()).map(|_| DirtyRegion::default()).collect();
        let full_area = self.area();
        let mut damage = |area: Area| {
            for band in band_range(area) {
                let top = (band * BAND_ROWS) as i32;
                let rows = Area { y0: top, y1: top + BAND_ROWS as i32, ..full_area };
                regions[band].area = regions[band].area.union(area.intersect(rows));
            }
        };
        std::mem::swap(&mut self.entries, &mut self.previous_entries);
        diff::build_entries(items, parameters.view, parameters.stage, &mut self.entries);
        let previous = self.last_parameters.replace((parameters.clone(), pixel_art.is_some()));
        if previous == self.last_parameters {
            diff::diff_entries(&mut self.previous_entries, &mut self.entries, &mut damage);
        } else {
            damage(full_area);
        }
        self.previous_entries.clear();
        if let Some((pixel_art, changed)) = pixel_art.filter(|(_, changed)| !changed.is_empty()) {
            let upscaled =
                pixel_art.upscale_transform(parameters).transform_rect_bbox(changed.rect());
            damage(Area::enclosing(upscaled).intersect(full_area));
        }
        let changed =
            self.repaint(&mut regions, parameters, pixel_art.map(|(pixel_art, _)| pixel_art));
        if previous.is_none() { full_area } else { changed }
    }

    fn repaint(
        &mut self,
        regions: &mut [DirtyRegion],
        parameters: &FrameParameters,
        pixel_art: Option<&Framebuffer>,
    ) -> Area {
        let pixels = regions.iter().map(|region| region.area.width() * region.area.height());
        let worker_count =
            if pixels.sum::<usize>() < MIN_PARALLEL_PIXELS { 1 } else { self.workers.len() };
        self.workers
            .iter_mut()
            .for_each(|worker| (worker.encoded_bytes, worker.changed) = (0, Area::EMPTY));
        if worker_count > 1 {
            self.encode_in_parallel(regions, parameters.view);
        }
        let mut start = 0;
        loop {
            let end = self.prepare_batch(start, regions, parameters.view);
            let (is_last, width) = (end == self.entries.len(), self.width as usize);
            let bands = regions.iter_mut().zip(self.pixels.chunks_mut(BAND_ROWS * width.max(1)));
            let bands = bands.filter(|(region, _)| !region.area.is_empty());
            self.executor.for_each_task(
                &mut self.workers[..worker_count],
                bands,
                |worker, (region, rows)| {
                    let mut band = region.partial_band.take().unwrap_or_else(|| {
                        let mut band = std::mem::take(&mut worker.scratch_band);
                        match &parameters.background {
                            Paint::Solid(colour) => {
                                band.surface.reset(region.area, pack_colour(*colour))
                            }
                            Paint::Gradient(placed, opacity) => {
                                let ramps = &mut worker.encoder.ramps;
                                let shader = ramps.create_shader(placed, *opacity, parameters.view);
                                dispatch!(self.level, _simd => shader.fill(&mut band.surface, region.area));
                            }
                        }
                        pixel_art.inspect(|pixel_art| {
                            pixel_art.upscale_into(parameters, &mut band.surface)
                        });
                        band
                    });
                    dispatch!(self.level, _simd => band.paint(&self.entries, &region.indices));
                    region.indices.clear();
                    if is_last {
                        worker.changed =
                            worker.changed.union(store_band(&mut band.surface, rows, width));
                        worker.scratch_band = band;
                    } else {
                        region.partial_band = Some(band);
                    }
                },
            );
            if is_last {
                return self
                    .workers
                    .iter()
                    .fold(Area::EMPTY, |all, worker| all.union(worker.changed));
            }
            self.entries[start..end].iter_mut().for_each(|entry| entry.commands = None);
            start = end;
        }
    }

    /// Encodes up to a batch of commands. Skips images, so that only worker 0 caches them.
    fn encode_in_parallel(&mut self, regions: &[DirtyRegion], view: Affine) {
        let areas = Vec::from_iter(regions.iter().map(|region| region.area));
        let bytes_per_worker = BATCH_BYTES / self.workers.len();
        self.executor.for_each_task(
            &mut self.workers,
            // A photo is enough work for a task of its own.
            self.entries
                .split_inclusive_mut(|entry| matches!(entry.item, Item::Photo { .. }))
                .flat_map(|entries| entries.chunks_mut(ENTRIES_PER_TASK)),
            |worker, entries| {
                for Entry { item, area, commands } in entries {
                    if commands.is_none()
                        && worker.encoded_bytes < bytes_per_worker
                        && !matches!(item, Item::Image { .. })
                        && areas[band_range(*area)]
                            .iter()
                            .any(|part| !part.intersect(*area).is_empty())
                    {
                        let encoded =
                            commands.insert(worker.encoder.encode_item(item, view, *area));
                        worker.encoded_bytes +=
                            encoded.iter().map(DrawCommand::byte_size).sum::<usize>();
                    }
                }
            },
        );
    }

    /// Encodes the entries from `start` that intersect `regions`. Returns the end of the batch.
    fn prepare_batch(&mut self, start: usize, regions: &mut [DirtyRegion], view: Affine) -> usize {
        let (encoder, mut bytes) = (&mut self.workers[0].encoder, 0);
        for (index, entry) in self.entries.iter_mut().enumerate().skip(start) {
            if bytes > BATCH_BYTES {
                return index;
            }
            for region in &mut regions[band_range(entry.area)] {
                if !region.area.intersect(entry.area).is_empty() {
                    region.indices.push(index as u32);
                    entry
                        .commands
                        .get_or_insert_with(|| encoder.encode_item(&entry.item, view, entry.area));
                }
            }
            bytes += entry.commands.iter().flatten().map(DrawCommand::byte_size).sum::<usize>();
        }
        self.entries.len()
    }

    /// From this framebuffer's pixels to those of one that shows the stage with `parameters`.
    fn upscale_transform(&self, parameters: &FrameParameters) -> Affine {
        parameters.view
            * self
                .last_parameters
                .as_ref()
                .map_or(Affine::IDENTITY, |(last, _)| last.view.inverse())
    }

    fn upscale_into(&self, parameters: &FrameParameters, band: &mut Surface) {
        let [scale, _, _, _, left, top] = self.upscale_transform(parameters).as_coeffs();
        let source = |pixel: i32, start: f64, count: u32| {
            (((f64::from(pixel) + 0.5 - start) / scale) as usize).min(count as usize - 1)
        };
        let area = band.area.intersect(parameters.stage);
        let columns: Vec<_> = (area.x0..area.x1).map(|x| source(x, left, self.width)).collect();
        let (mut row, mut row_index) = (Vec::new(), None);
        for y in area.y0..area.y1 {
            let index = source(y, top, self.height);
            if row_index.replace(index) != Some(index) {
                let pixels = &self.pixels[index * self.width as usize..];
                row.clear();
                row.extend(columns.iter().map(|&column| pixels[column]));
            }
            band.row(area, y).copy_from_slice(&row);
        }
    }
}

/// Copies a finished band into its `rows`, and returns the bounds of the changed pixels.
fn store_band(band: &mut Surface, rows: &mut [u32], width: usize) -> Area {
    let (area, mut changed) = (band.area, Area::EMPTY);
    for y in area.y0..area.y1 {
        let start = y as usize % BAND_ROWS * width + area.x0 as usize;
        let (old, new) = (&mut rows[start..][..area.width()], band.row(area, y));
        if old != new {
            let (before, after) =
                (count_equal_pixels(old, new, false), count_equal_pixels(old, new, true));
            let differing = before..new.len() - after;
            old[differing.clone()].copy_from_slice(&new[differing]);
            let row = Area::new(area.x0 + before as i32, y, area.x1 - after as i32, y + 1);
            changed = changed.union(row);
        }
    }
    changed
}

fn band_range(area: Area) -> Range<usize> {
    area.y0 as usize / BAND_ROWS..(area.y1 as usize).div_ceil(BAND_ROWS)
}

/// The length of the common prefix of two unequal rows, or of their common suffix if `end`.
fn count_equal_pixels(a: &[u32], b: &[u32], end: bool) -> usize {
    let mut count = 0;
    for step in [256, 16, 1] {
        while count + step <= a.len() {
            let start = if end { a.len() - count - step } else { count };
            if a[start..start + step] != b[start..start + step] {
                break;
            }
            count += step;
        }
    }
    count
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::colour::Colour;
    use crate::graphics::display_list::Geometry;

    #[test]
    fn a_group_that_spans_batches_fades_as_one() {
        let (geometry, fill) = (Geometry::Ellipse(90.0, 20.0), Some(Colour::WHITE.into()));
        let shape = Item::Shape { geometry, transform: Affine::IDENTITY, fill, stroke: None };
        let mut items = vec![Item::BeginGroup { opacity: 0.5, clip: None }];
        items.extend(vec![shape; 40]);
        let mut framebuffer =
            Framebuffer::new(64, 64, false, Executor { thread_count: 3, ..Executor::SEQUENTIAL });
        let view = Affine::translate((32.0, 32.0));
        framebuffer.draw(
            &FrameParameters { view, stage: framebuffer.area(), background: Paint::TRANSPARENT },
            items.iter(),
            None,
        );
        assert!(framebuffer.entries[1].commands.is_none(), "the first batch is dropped");
        assert_eq!([31, 32].map(|y| framebuffer.pixels[y * 64 + 32]), [0x8080_8080; 2]);
    }
}
