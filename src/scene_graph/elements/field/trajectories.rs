//! Evenly spaced curves that follow a vector field. Lengths and positions are in pixels.

use glam::{DVec2, DVec3};

use super::{Field, Region};
use crate::base::diagnostic::Result;

/// As fractions of the spacing: the free distance that a seed needs, and at which a curve ends.
const SEED_CLEARANCE: f64 = 0.95;
const END_CLEARANCE: f64 = 0.5;
const MAX_STEP: f64 = 4.0;

/// A point in local units, and the field's magnitude there.
pub type Trajectory = Vec<(DVec3, f64)>;

/// A traced point: its position, its curve, and its signed number of steps from the seed.
type Mark = (DVec2, usize, i32);

struct Tracer<'a, 'f> {
    region: &'a Region,
    field: &'a mut Field<'f>,
    spacing: f64,
    step: f64,
    /// The points so far, in square cells of `spacing`, row by row.
    cells: Vec<Vec<Mark>>,
    column_count: usize,
}

impl Tracer<'_, '_> {
    /// The unit direction on the screen and the magnitude, unless the field is undefined or 0.
    fn evaluate(&mut self, position: DVec2) -> Result<Option<(DVec2, f64)>> {
        let point = self.region.to_point(position / self.region.size);
        let Some(vector) = (self.field)(point)?.map(|it| it.truncate().truncate()) else {
            return Ok(None);
        };
        let direction =
            (vector / vector.abs().max_element() * self.region.measure_unit(point)).try_normalize();
        Ok(direction.map(|direction| (direction, vector.length())))
    }

    /// The cells have a border, so that each position has all eight neighbours.
    fn get_cell_index(&self, position: DVec2) -> usize {
        let cell = position / self.spacing + 1.0;
        cell.y as usize * self.column_count + cell.x as usize
    }

    fn is_near(&self, position: DVec2, clearance: f64, counts: impl Fn(&Mark) -> bool) -> bool {
        let (index, limit) = (self.get_cell_index(position), (clearance * self.spacing).powi(2));
        let rows = [index - self.column_count, index, index + self.column_count];
        let mut marks =
            rows.into_iter().flat_map(|middle| &self.cells[middle - 1..=middle + 1]).flatten();
        marks.any(|mark| mark.0.distance_squared(position) < limit && counts(mark))
    }

    /// The positions and magnitudes from `seed` along the field, or against it if `sign` is -1, and
    /// whether the curve has closed.
    fn follow(
        &mut self,
        seed: DVec2,
        curve: usize,
        sign: i32,
    ) -> Result<(Vec<(DVec2, f64)>, bool)> {
        let (mut points, mut position) = (Vec::new(), seed);
        let (step, window) = (self.step * f64::from(sign), (1.5 * self.spacing / self.step) as i32);
        let mut index = 0;
        while let Some((direction, magnitude)) = self.evaluate(position)? {
            points.push((position, magnitude));
            let cell = self.get_cell_index(position);
            self.cells[cell].push((position, curve, index));
            if sign > 0 && index > window && position.distance(seed) < 0.75 * self.step {
                points.push(points[0]);
                return Ok((points, true));
            }
            // The midpoint method. A sharp turn is a sink, a saddle or a pole.
            let middle = self.evaluate(position + direction * step / 2.0)?;
            let Some((slope, _)) = middle.filter(|(slope, _)| slope.dot(direction) > 0.7) else {
                break;
            };
            (position, index) = (position + slope * step, index + sign);
            // The curve's start does not count while it may still close.
            let counts = |&(_, other, steps): &Mark| {
                other != curve || (steps - index).abs() > window && (sign < 0 || steps > window / 2)
            };
            if position.clamp(DVec2::ZERO, self.region.size) != position
                || self.is_near(position, END_CLEARANCE, counts)
            {
                break;
            }
        }
        Ok((points, false))
    }
}

/// Curves that stay about `spacing` apart, each in the direction of the field.
pub fn trace_trajectories(
    region: &Region,
    spacing: f64,
    field: &mut Field,
) -> Result<Vec<Trajectory>> {
    let cell_counts = (region.size / spacing).floor() + 4.0;
    let cells = vec![Vec::new(); cell_counts.element_product() as usize];
    let (step, column_count) = (MAX_STEP.min(spacing / 5.0), cell_counts.x as usize);
    let mut tracer = Tracer { region, field, spacing, step, cells, column_count };
    // From the centre outwards, so that a small change of the field moves few curves.
    let counts = (region.size / spacing * 3.0).ceil();
    let seed = |index: u32| {
        let cell = DVec2::new((index % counts.x as u32).into(), (index / counts.x as u32).into());
        (cell + 0.5) / counts * region.size
    };
    let mut seeds = Vec::from_iter((0..counts.element_product() as u32).map(seed));
    seeds.sort_by_key(|seed| seed.distance_squared(region.size / 2.0) as u64);
    let mut trajectories = Vec::new();
    for (curve, seed) in seeds.into_iter().enumerate() {
        if tracer.is_near(seed, SEED_CLEARANCE, |_| true) {
            continue;
        }
        let (mut points, is_closed) = tracer.follow(seed, curve, 1)?;
        if !is_closed {
            points.splice(..0, tracer.follow(seed, curve, -1)?.0.into_iter().skip(1).rev());
        }
        let extent = points.iter().map(|(position, _)| position.distance(seed)).fold(0.0, f64::max);
        if points.len() as f64 * step >= 1.5 * spacing && extent > END_CLEARANCE * spacing {
            let locate = |(position, magnitude): (DVec2, f64)| {
                (region.to_point(position / region.size), magnitude)
            };
            trajectories.push(points.into_iter().map(locate).collect());
            continue;
        }
        for (position, _) in points {
            let cell = tracer.get_cell_index(position);
            tracer.cells[cell].retain(|mark| mark.1 != curve);
        }
    }
    Ok(trajectories)
}
