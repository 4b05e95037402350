//! Spatial hash of the boxes and lines that are already laid out.

use std::cell::Cell;

use kurbo::{CubicBez, ParamCurve, Point, Rect};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::limits::NANOSECONDS;

/// Cell size of the grid in which lines are recorded.
const LINE_CELL_SIZE: f64 = 4.0;
/// Maximum samples per line; a longer line is sampled sparsely.
const MAX_SAMPLES: f64 = 100.0;

/// Estimated cost of one cell lookup, and of one box test.
const CELL_COST_NANOS: f64 = 12.0;
const BOX_COST_NANOS: f64 = 3.0;

pub struct Obstacles<'a> {
    /// Accumulated cost. Past the time limit queries find no obstacle, so that routing terminates.
    cost_nanos: &'a Cell<f64>,
    cell_size: f64,
    boxes: FxHashMap<(i64, i64), Vec<Rect>>,
    line_cells: FxHashSet<(i64, i64)>,
}

fn cell_at(point: Point, cell_size: f64) -> (i64, i64) {
    ((point.x / cell_size).floor() as i64, (point.y / cell_size).floor() as i64)
}

fn cells_in(rect: Rect, cell_size: f64) -> impl Iterator<Item = (i64, i64)> {
    let (low, high) =
        (cell_at(rect.origin(), cell_size), cell_at(Point::new(rect.x1, rect.y1), cell_size));
    (low.0..=high.0).flat_map(move |x| (low.1..=high.1).map(move |y| (x, y)))
}

/// Points along `curve`, about `spacing` apart.
pub fn sample_curve(curve: CubicBez, spacing: f64) -> impl Iterator<Item = Point> {
    let CubicBez { p0, p1, p2, p3 } = curve;
    let length = (p1 - p0).length() + (p2 - p1).length() + (p3 - p2).length();
    let count = (length / spacing).ceil().clamp(1.0, MAX_SAMPLES);
    (0..=count as usize).map(move |step| curve.eval(step as f64 / count))
}

impl<'a> Obstacles<'a> {
    /// For boxes whose sides are at most `longest`.
    pub fn new(longest: f64, cost_nanos: &'a Cell<f64>) -> Self {
        Self {
            cost_nanos,
            cell_size: (longest / 4.0).max(64.0),
            boxes: FxHashMap::default(),
            line_cells: FxHashSet::default(),
        }
    }

    /// Adds `nanos` to the cost, and returns whether it was still within the time limit.
    fn try_charge(&self, nanos: f64) -> bool {
        self.cost_nanos.replace(self.cost_nanos.get() + nanos) <= NANOSECONDS
    }

    pub fn add_box(&mut self, rect: Rect) {
        cells_in(rect, self.cell_size)
            .for_each(|cell| self.boxes.entry(cell).or_default().push(rect));
    }

    pub fn add_line(&mut self, curve: CubicBez) {
        for point in sample_curve(curve, LINE_CELL_SIZE) {
            if !self.try_charge(4.0 * CELL_COST_NANOS) {
                break;
            }
            self.line_cells.insert(cell_at(point, LINE_CELL_SIZE));
        }
    }

    /// Whether `rect` overlaps a box other than those in `except`.
    pub fn intersects_box(&self, rect: Rect, except: &[Rect]) -> bool {
        let cells =
            cells_in(rect, self.cell_size).take_while(|_| self.try_charge(4.0 * CELL_COST_NANOS));
        let near = cells.filter_map(|cell| self.boxes.get(&cell)).flatten();
        near.take_while(|_| self.try_charge(BOX_COST_NANOS))
            .any(|other| other.overlaps(rect) && !except.contains(other))
    }

    /// The number of cells in `rect` that contain a line. A huge `rect` is cropped to its centre.
    pub fn count_line_cells(&self, rect: Rect) -> usize {
        let middle = rect.intersect(Rect::from_center_size(rect.center(), (400.0, 100.0)));
        let cells =
            cells_in(middle, LINE_CELL_SIZE).take_while(|_| self.try_charge(CELL_COST_NANOS));
        cells.filter(|cell| self.line_cells.contains(cell)).count()
    }
}
