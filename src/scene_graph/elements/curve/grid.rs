//! The parameters at which a curve is first evaluated.

use std::f64::consts::GOLDEN_RATIO;

use glam::DVec2;

/// The width in pixels of a graph's cells. A narrower isolated spike can lie between two samples.
const CELL_WIDTH: f64 = 2.0;
const MIN_CELLS: f64 = 64.0;
const MAX_CELLS: f64 = 4096.0;
const PARAMETRIC_CELLS: f64 = 512.0;

pub struct SampleGrid {
    /// At least three, from the start of the range to its end.
    pub parameters: Vec<f64>,
    /// Maximum number of subdivisions of a cell.
    pub max_depth: u32,
}

impl SampleGrid {
    pub fn for_parametric_curve((start, end): (f64, f64)) -> Self {
        let mut grid = Self { parameters: vec![start], max_depth: 7 };
        grid.extend_to(end, PARAMETRIC_CELLS);
        grid
    }

    /// Dense inside a viewport of `half_size`, and sparse elsewhere. `from` and `to` are the
    /// positions of the ends of the range, from the viewport's centre.
    pub fn for_graph((start, end): (f64, f64), [from, to]: [DVec2; 2], half_size: DVec2) -> Self {
        let (length, radius) = (from.distance(to), half_size.length());
        let centre = -from.dot(to - from) / length;
        let [enter, exit] = [-radius, radius].map(|side| (centre + side) / length);
        let mut grid = Self { parameters: vec![start], max_depth: 5 };
        if 0.0 < enter && enter < 1.0 {
            grid.extend_to(start + (end - start) * enter, MIN_CELLS);
        }
        let cell_count = (length.min(2.0 * radius) / CELL_WIDTH).clamp(MIN_CELLS, MAX_CELLS);
        if 0.0 < exit && exit < 1.0 {
            grid.extend_to(start + (end - start) * exit, cell_count);
            grid.extend_to(end, MIN_CELLS);
        } else {
            grid.extend_to(end, cell_count);
        }
        grid
    }

    /// Appends about `cell_count` cells. The midpoint, where symmetric functions peak, is exact.
    fn extend_to(&mut self, end: f64, cell_count: f64) {
        let start = self.parameters[self.parameters.len() - 1];
        let cell_count = 2 * (cell_count / 2.0).ceil() as u32;
        self.parameters.extend((1..cell_count).map(|cell| {
            // Evenly spaced samples would alias a periodic function. These have two spacings that
            // differ by half a cell, and no period divides both.
            let from_middle = f64::from(cell) - f64::from(cell_count / 2);
            let jitter = ((from_middle * GOLDEN_RATIO + 0.5).rem_euclid(1.0) - 0.5) / 2.0;
            start + (end - start) * ((f64::from(cell) + jitter) / f64::from(cell_count))
        }));
        self.parameters.push(end);
    }
}
