//! Contact sheets: a grid of frames in one image, each labelled with its time.

use kurbo::{Affine, Size};

use super::frame_renderer::FrameRenderer;
use super::job::ExportJob;
use super::stills;
use crate::base::colour::Colour;
use crate::base::diagnostic::Result;
use crate::base::limits::IMAGE_SIDE;
use crate::base::number_format::format_number;
use crate::base::symbol::Symbol;
use crate::base::ticks::Ticks;
use crate::graphics::Resources;
use crate::graphics::display_list::{DisplayList, Item};
use crate::graphics::text::{self, TextStyle};
use crate::render::cpu::CpuRenderer;

const BACKGROUND: Colour = Colour::hex(0x30343c);
/// The gap between tiles and the height of a label, as fractions of the cell width.
const GAP: f64 = 0.02;
const LABEL: f64 = 0.06;

/// Cell height divided by cell width. A cell contains a tile, its label and the gaps.
fn cell_aspect_ratio(stage: Size) -> f64 {
    (1.0 - GAP) * stage.height / stage.width + LABEL + GAP
}

/// The image size if `--size` is not given.
pub fn default_size(stage: Size, tile_count: u32) -> (u32, u32) {
    let columns = f64::from(tile_count).sqrt().ceil();
    let rows = (f64::from(tile_count) / columns).ceil();
    let cell = (1920.0 / columns).max(240.0);
    let side = |side: f64| (side.ceil() as u32).clamp(1, IMAGE_SIDE);
    (side(columns * cell), side(rows * cell * cell_aspect_ratio(stage)))
}

/// The grid that makes the cells largest, centred on the sheet.
struct Grid {
    columns: u32,
    cell: Size,
    margin: Size,
}

impl Grid {
    fn new(sheet: Size, stage: Size, tile_count: u32) -> Self {
        let grids = (1..=tile_count).map(|columns| {
            let (column_count, row_count) =
                (f64::from(columns), f64::from(tile_count.div_ceil(columns)));
            let width = (sheet.width / column_count)
                .min(sheet.height / row_count / cell_aspect_ratio(stage));
            let cell = Size::new(width, width * cell_aspect_ratio(stage));
            let margin =
                (sheet - Size::new(column_count * cell.width, row_count * cell.height)) / 2.0;
            Self { columns, cell, margin }
        });
        grids
            .max_by(|a, b| a.cell.width.total_cmp(&b.cell.width))
            .expect("`tile_count` is at least 1")
    }

    fn tile_size(&self) -> Size {
        self.cell - Size::new(GAP, GAP + LABEL) * self.cell.width
    }

    /// A tile's top left corner.
    fn tile_origin(&self, index: u32) -> (f64, f64) {
        let inset = GAP * self.cell.width / 2.0;
        let x = self.margin.width + f64::from(index % self.columns) * self.cell.width;
        let y = self.margin.height + f64::from(index / self.columns) * self.cell.height;
        (x + inset, y + inset)
    }
}

pub fn render_png(job: &ExportJob, tile_count: u32) -> Result<Vec<u8>> {
    let sheet = Size::new(job.width.into(), job.height.into());
    let grid = Grid::new(sheet, job.stage_size, tile_count);
    let time = |index: u32| {
        let before_end = i128::from(job.duration().0) * i128::from(tile_count - 1 - index);
        job.settings.to - Ticks((before_end / i128::from(tile_count - 1).max(1)) as i64)
    };

    let labels = (0..tile_count)
        .map(|index| create_label(&job.presentation.resources, sheet, &grid, index, time(index)))
        .collect();
    let background = if job.settings.transparent { Colour::TRANSPARENT } else { BACKGROUND };
    let mut label_renderer = CpuRenderer::new(job.width, job.height);
    let overlay = Vec::new();
    label_renderer.draw(&DisplayList {
        size: sheet,
        background: background.into(),
        pixel_art: false,
        items: labels,
        overlay,
    });
    let mut pixels = label_renderer.straight_pixels();

    // Match the stage's aspect ratio, so that the tile is not letterboxed.
    let height = (grid.tile_size().height as u32).max(1);
    let width = grid
        .tile_size()
        .width
        .min(f64::from(height) * job.stage_size.width / job.stage_size.height)
        .max(1.0) as u32;
    job.progress.set_length(tile_count.into());
    job.workers.run(
        0..tile_count,
        || FrameRenderer::with_size(job, width, height),
        |renderer, index| {
            renderer.render(time(index))?;
            Ok((grid.tile_origin(index), renderer.cpu.straight_pixels()))
        },
        |((x, y), tile)| {
            let rows = pixels.chunks_mut(job.width as usize * 4).skip(y as usize);
            for (row, line) in rows.zip(tile.chunks(width as usize * 4)) {
                row[x as usize * 4..][..line.len()].copy_from_slice(line);
            }
            job.progress.inc(1);
            Ok(())
        },
    )?;
    stills::encode_png(job, &pixels, png::Compression::Balanced)
}

fn create_label(resources: &Resources, sheet: Size, grid: &Grid, index: u32, time: Ticks) -> Item {
    let ((x, y), tile, height) =
        (grid.tile_origin(index), grid.tile_size(), LABEL * grid.cell.width);
    let centre =
        (x + (tile.width - sheet.width) / 2.0, sheet.height / 2.0 - y - tile.height - height / 2.0);
    Item::Text {
        block: text::shape(
            resources,
            &format!("{}s", format_number(time.seconds(), Some(2), ".")),
            &TextStyle::new(Symbol::new("en")),
        ),
        transform: Affine::translate(centre) * Affine::scale(0.65 * height),
        paint: BACKGROUND.contrasting_foreground().into(),
    }
}
