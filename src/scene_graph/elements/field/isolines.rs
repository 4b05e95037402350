//! The curves along which a function has one value, by marching squares.

use glam::{DVec2, DVec3};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{Field, Region};
use crate::base::diagnostic::{Diagnostic, Result};
use crate::scene_graph::local_geometry::Polyline;

/// In pixels. A smaller closed curve can lie inside one cell.
const CELL_SIZE: f64 = 5.0;
const MAX_CELLS_PER_SIDE: f64 = 320.0;
/// A crossing is bisected this often at least, and at most.
const MIN_BISECTIONS: u32 = 2;
const MAX_BISECTIONS: u32 = 16;
/// A sharper turn across one segment may be a corner.
const MAX_CORNER_COSINE: f64 = 0.8;
const NO_NEIGHBOUR: u32 = u32::MAX;

/// The values of a function at the corners of cells, row by row. NaN is undefined.
pub struct ScalarGrid {
    region: Region,
    coordinates: [Vec<f64>; 2],
    values: Vec<f64>,
}

/// A point of a curve on the side of a cell.
struct Crossing {
    point: DVec3,
    neighbours: [u32; 2],
}

impl ScalarGrid {
    pub fn sample(region: &Region, field: &mut Field) -> Result<Self> {
        let coordinates = [0, 1].map(|axis| {
            let count = (region.size[axis] / CELL_SIZE).ceil().clamp(16.0, MAX_CELLS_PER_SIDE);
            // The slight and uneven excess includes a curve on the boundary, and misses round numbers.
            let fraction = |index: u32| f64::from(index) / count * (1.0 + 2.7e-7) - 1e-7;
            Vec::from_iter((0..=count as u32).map(|i| region.scales[axis].to_value(fraction(i))))
        });
        let mut values = Vec::with_capacity(coordinates[0].len() * coordinates[1].len());
        for &y in &coordinates[1] {
            for &x in &coordinates[0] {
                values.push(field(DVec3::new(x, y, 0.0))?.map_or(f64::NAN, |result| result.x));
            }
        }
        Ok(Self { region: *region, coordinates, values })
    }

    /// The least and greatest value, or if there is a pole the range of all but the outer 2%.
    pub fn compute_value_range(&self) -> Option<(f64, f64)> {
        let mut values =
            Vec::from_iter(self.values.iter().copied().filter(|value| !value.is_nan()));
        let last = values.len().checked_sub(1)?;
        let [full, wide, inner] = [0, last / 1000, last / 50].map(|skipped| {
            [skipped, last - skipped]
                .map(|index| *values.select_nth_unstable_by(index, f64::total_cmp).1)
        });
        let get_length = |[low, high]: [f64; 2]| high - low;
        // A narrow peak on a plain has no inner range to speak of.
        let has_pole = get_length(full) > 5.0 * get_length(inner)
            && get_length(inner) > 0.01 * get_length(wide);
        Some(if has_pole { inner } else { full }.into())
    }

    fn get_corner(&self, index: usize) -> DVec2 {
        let width = self.coordinates[0].len();
        DVec2::new(self.coordinates[0][index % width], self.coordinates[1][index / width])
    }

    /// The point between two adjacent corners at which `field` is `level`, or `None` if it has a
    /// pole or a jump there instead.
    fn find_crossing(
        &self,
        corners: [usize; 2],
        level: f64,
        field: &mut Field,
    ) -> Result<Option<DVec3>> {
        let mut ends = corners.map(|corner| (self.get_corner(corner), self.values[corner] - level));
        let initial_gap = (ends[0].1 - ends[1].1).abs();
        for step in 1..=MAX_BISECTIONS {
            let middle = ends[0].0.midpoint(ends[1].0);
            let Some(value) = field(middle.extend(0.0))?.map(|result| result.x - level) else {
                break;
            };
            ends[usize::from((value < 0.0) != (ends[0].1 < 0.0))] = (middle, value);
            let [(from, before), (to, after)] = ends;
            if step >= MIN_BISECTIONS && (before - after).abs() < 0.35 * initial_gap {
                return Ok(Some(from.lerp(to, before / (before - after)).extend(0.0)));
            }
        }
        Ok(None)
    }

    /// The curves at `level`. A closed one ends with its first point.
    pub fn trace(&self, level: f64, field: &mut Field) -> Result<Vec<Polyline>> {
        let width = self.coordinates[0].len();
        let mut crossings = Vec::<Crossing>::new();
        // By the two corners of a side, its index in `crossings`.
        let mut indices = FxHashMap::<[usize; 2], Option<u32>>::default();
        for row in 0..self.coordinates[1].len() - 1 {
            for first in row * width..(row + 1) * width - 1 {
                let corners = [first, first + 1, first + width + 1, first + width];
                let is_below = corners.map(|corner| self.values[corner] < level);
                if is_below == [is_below[0]; 4]
                    || corners.iter().any(|&it| self.values[it].is_nan())
                {
                    continue;
                }
                let mut ends = SmallVec::<u32, 4>::new();
                for side in (0..4).filter(|&side| is_below[side] != is_below[(side + 1) % 4]) {
                    let (a, b) = (corners[side], corners[(side + 1) % 4]);
                    let key = [a.min(b), a.max(b)];
                    let index = match indices.get(&key) {
                        Some(&index) => index,
                        None => self.find_crossing(key, level, field)?.map(|point| {
                            crossings.push(Crossing { point, neighbours: [NO_NEIGHBOUR; 2] });
                            crossings.len() as u32 - 1
                        }),
                    };
                    indices.insert(key, index);
                    ends.extend(index);
                }
                // At a saddle, the centre decides which two corners are connected.
                let mean = corners.iter().map(|&corner| self.values[corner] / 4.0).sum::<f64>();
                if ends.len() == 4 && (mean < level) != is_below[0] {
                    ends.rotate_left(1);
                }
                for &[a, b] in ends.as_chunks().0 {
                    for (from, to) in [(a, b), (b, a)] {
                        let neighbours = &mut crossings[from as usize].neighbours;
                        neighbours[usize::from(neighbours[0] != NO_NEIGHBOUR)] = to;
                    }
                }
            }
        }
        let mut polylines = link_crossings(&crossings);
        for polyline in &mut polylines {
            polyline.points = self.restore_corners(&polyline.points, level, field)?;
        }
        Ok(polylines)
    }

    /// A cell cuts off a corner or a self-intersection. This extends the adjacent segments to it.
    fn restore_corners(
        &self,
        points: &[DVec3],
        level: f64,
        field: &mut Field,
    ) -> Result<Vec<DVec3>> {
        let is_closed = points.first() == points.last();
        let mut restored = vec![points[0]];
        for (index, &[from, to]) in points.array_windows().enumerate() {
            let unit = self.region.measure_unit(from);
            let to_pixels = |point: &DVec3| (point - from).truncate() * unit;
            let end = to_pixels(&to);
            // The tangents are taken over at least a pixel, since crossings can nearly coincide.
            let wrap_count = if is_closed { points.len() } else { 0 };
            let earlier = points[..index].iter().rev().chain(points[..wrap_count].iter().rev());
            let later = points[index + 2..].iter().chain(&points[..wrap_count]);
            let incoming = earlier.take(4).map(|it| -to_pixels(it)).find(|it| it.length() > 1.0);
            let outgoing = later.take(4).map(|it| to_pixels(it) - end).find(|it| it.length() > 1.0);
            if let Some((incoming, outgoing)) = incoming.zip(outgoing)
                && incoming.normalize().dot(outgoing.normalize()) < MAX_CORNER_COSINE
                && let corner = incoming * end.perp_dot(outgoing) / incoming.perp_dot(outgoing)
                && corner.dot(incoming) > 0.0
                && (end - corner).dot(outgoing) > 0.0
                && corner.length() < 3.0 * CELL_SIZE
            {
                let corner = from + (corner / unit).extend(0.0);
                let mut get_error =
                    |at| Ok::<_, Diagnostic>(field(at)?.map(|it| (it.x - level).abs()));
                let errors = get_error(corner)?.zip(get_error(from.midpoint(to))?);
                restored.extend(errors.filter(|(new, old)| 2.0 * new < *old).map(|_| corner));
            }
            restored.push(to);
        }
        Ok(restored)
    }
}

/// Follows the chains of `crossings`: the open ones from their ends, and then the closed ones.
fn link_crossings(crossings: &[Crossing]) -> Vec<Polyline> {
    let (mut is_visited, mut polylines) = (vec![false; crossings.len()], Vec::new());
    let is_end = |index: &usize| crossings[*index].neighbours[1] == NO_NEIGHBOUR;
    for start in (0..crossings.len()).filter(is_end).chain(0..crossings.len()) {
        let (mut points, mut next) = (Vec::new(), Some(start).filter(|&start| !is_visited[start]));
        while let Some(index) = next {
            is_visited[index] = true;
            points.push(crossings[index].point);
            let neighbours =
                crossings[index].neighbours.into_iter().filter(|&it| it != NO_NEIGHBOUR);
            next = neighbours.map(|it| it as usize).find(|&it| !is_visited[it]);
        }
        if points.len() > 1 {
            points.extend((!is_end(&start)).then_some(crossings[start].point));
            polylines.push(Polyline { points, opacity: 1.0 });
        }
    }
    polylines
}
