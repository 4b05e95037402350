//! A uniform grid that finds the rectangles near a point.

use std::ops::RangeInclusive;

use kurbo::{Point, Rect};

pub struct SpatialGrid {
    area: Rect,
    /// The number of rows, and of columns.
    side: usize,
    /// The indices of the rectangles that touch each cell, in insertion order.
    cells: Vec<Vec<usize>>,
}

impl SpatialGrid {
    /// A grid over `area` for about `entry_count` rectangles, with at most `max_side` rows.
    pub fn new(area: Rect, entry_count: usize, max_side: usize) -> Self {
        let side = (entry_count.isqrt() / 2).clamp(1, max_side);
        Self { area, side, cells: vec![Vec::new(); side * side] }
    }

    pub fn insert(&mut self, index: usize, bounds: Rect) {
        self.iterate_cell_indices(bounds).for_each(|cell| self.cells[cell].push(index));
    }

    pub fn get_cell(&self, point: Point) -> &[usize] {
        let (column, row) = self.locate_cell(point);
        &self.cells[row * self.side + column]
    }

    pub fn iterate_cells(&self, bounds: Rect) -> impl Iterator<Item = &[usize]> {
        self.iterate_cell_indices(bounds).map(|cell| &self.cells[cell][..])
    }

    fn iterate_cell_indices(&self, bounds: Rect) -> impl Iterator<Item = usize> + use<> {
        let (first_column, first_row) = self.locate_cell(bounds.origin());
        let (last_column, last_row) = self.locate_cell(Point::new(bounds.x1, bounds.y1));
        let side = self.side;
        (first_row..=last_row).flat_map(move |row| -> RangeInclusive<usize> {
            row * side + first_column..=row * side + last_column
        })
    }

    /// The column and row of the cell nearest to `point`.
    fn locate_cell(&self, point: Point) -> (usize, usize) {
        let to_index = |fraction: f64| ((fraction * self.side as f64) as usize).min(self.side - 1);
        let offset = point - self.area.origin();
        (to_index(offset.x / self.area.width()), to_index(offset.y / self.area.height()))
    }
}
