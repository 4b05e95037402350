//! Samples a function of two parameters on a grid, whose rows and columns are split where it bends.
//! Whole rows and columns are split, so neighbouring cells share their corners and leave no crack.

use glam::{DVec2, DVec3, Vec4};

use crate::base::colour::Colour;
use crate::base::diagnostic::Result;

/// The cells along each side before any is split.
const INITIAL_CELLS: usize = 36;
const MAX_REFINEMENTS: usize = 4;
const MAX_CELLS: usize = 40_000;
/// In pixels: how far a cell may be from the surface.
const MAX_ERROR: f64 = 0.25;
/// The error, in pixels, that counts like a colour channel that is wrong by its whole range.
const COLOUR_WEIGHT: f64 = 16.0;

/// A point of the surface, which is NaN where that is undefined, and its colour.
pub type Sample = (DVec3, Colour);
pub type SampleFunction<'a> = dyn FnMut(DVec2) -> Result<Sample> + 'a;

pub const UNDEFINED: Sample = (DVec3::NAN, Colour::TRANSPARENT);

#[derive(Clone, Copy)]
pub struct GridOptions {
    pub ranges: [(f64, f64); 2],
    /// The cells along each side, if they are fixed.
    pub resolution: Option<[usize; 2]>,
    pub pixels_per_unit: f64,
}

pub struct Grid {
    /// The first parameter of each column, and the second of each row.
    pub parameters: [Vec<f64>; 2],
    /// Row by row.
    pub samples: Vec<Sample>,
    /// For each parameter, the indices of the columns or rows that `stroke` paints.
    pub line_indices: [Vec<usize>; 2],
    /// In pixels: the estimated greatest distance of a cell from the surface.
    pub max_error: f64,
    /// The index of each sample that was moved onto the boundary of the domain, and of its neighbour inside.
    pub boundary_samples: Vec<[usize; 2]>,
}

impl Grid {
    pub fn sample(options: GridOptions, function: &mut SampleFunction) -> Result<Self> {
        let cells = options.resolution.unwrap_or([INITIAL_CELLS; 2]);
        let parameters = [0, 1].map(|axis| {
            let ((start, end), count) = (options.ranges[axis], cells[axis]);
            let fractions = (0..=count).map(|index| index as f64 / count as f64);
            Vec::from_iter(fractions.map(|fraction| start * (1.0 - fraction) + end * fraction))
        });
        let line_indices = cells.map(|count| {
            let lines = [12, 10, 8, 15, 14, 9, 11, 13].into_iter().find(|lines| count % lines == 0);
            let lines = lines.unwrap_or(count.min(12));
            (0..=lines).map(|line| (line * count + lines / 2) / lines).collect()
        });
        let points = parameters[1]
            .iter()
            .flat_map(|&v| parameters[0].iter().map(move |&u| DVec2::new(u, v)));
        let samples = points.map(&mut *function).collect::<Result<_>>()?;
        let mut grid = Self {
            parameters,
            samples,
            line_indices,
            max_error: 0.0,
            boundary_samples: Vec::new(),
        };
        for round in 0.. {
            let errors = grid.estimate_errors(options.pixels_per_unit);
            grid.max_error = errors.iter().flatten().copied().fold(0.0, f64::max);
            // If too many cells are too far from the surface, only the worst are split.
            let count_cells = |threshold: f64| {
                let count = |errors: &Vec<f64>| {
                    errors.len() + errors.iter().filter(|&&it| it > threshold).count()
                };
                errors.iter().map(count).product::<usize>()
            };
            let mut thresholds = (0..40).map(|power| MAX_ERROR * f64::from(power).exp2());
            match thresholds.find(|&threshold| count_cells(threshold) <= MAX_CELLS) {
                Some(threshold)
                    if options.resolution.is_none()
                        && round < MAX_REFINEMENTS
                        && threshold < grid.max_error =>
                {
                    grid.split_intervals(&errors, threshold, function)?;
                }
                _ => break,
            }
        }
        grid.move_undefined_samples(function)?;
        Ok(grid)
    }

    pub fn get_index(&self, column: usize, row: usize) -> usize {
        row * self.parameters[0].len() + column
    }

    /// For each interval of each parameter, the greatest error of its cells in pixels.
    fn estimate_errors(&self, pixels_per_unit: f64) -> [Vec<f64>; 2] {
        let [columns, rows] = self.parameters.each_ref().map(Vec::len);
        let mut errors = [vec![0.0f64; columns - 1], vec![0.0; rows - 1]];
        for (row, column) in (0..rows).flat_map(|row| (0..columns).map(move |column| (row, column)))
        {
            let index = self.get_index(column, row);
            let (point, colour) = self.samples[index];
            // `max` ignores the NaN of an undefined sample.
            for (axis, rank, stride) in [(0, column, 1), (1, row, columns)] {
                let Some(&[before, at, after]) =
                    self.parameters[axis].get(rank.wrapping_sub(1)..rank + 2)
                else {
                    continue;
                };
                let (previous, next) = (self.samples[index - stride], self.samples[index + stride]);
                let (chord, fraction) = (next.0 - previous.0, (at - before) / (after - before));
                // An offset along the chord is no error itself, but it reveals a narrow peak.
                let offset = point - previous.0.lerp(next.0, fraction);
                let distance =
                    offset.reject_from(chord).length().max(offset.length() / 2.0) * pixels_per_unit;
                let expected = Vec4::from(previous.1.0).lerp(Vec4::from(next.1.0), fraction as f32);
                let colour_error = f64::from((expected - Vec4::from(colour.0)).abs().max_element());
                let bend =
                    distance.max(COLOUR_WEIGHT * colour_error * f64::from(distance.is_finite()));
                // The error of a chord grows with the square of its length.
                let ratio = fraction / (1.0 - fraction);
                errors[axis][rank - 1] = errors[axis][rank - 1].max(bend * ratio / 4.0);
                errors[axis][rank] = errors[axis][rank].max(bend / ratio / 4.0);
            }
            if column + 1 < columns && row + 1 < rows {
                let [right, above, opposite] =
                    [1, columns, columns + 1].map(|offset| self.samples[index + offset].0);
                let normal = (opposite - point).cross(above - right).normalize();
                let twist =
                    (point + opposite - right - above).dot(normal).abs() / 4.0 * pixels_per_unit;
                errors[0][column] = errors[0][column].max(twist);
                errors[1][row] = errors[1][row].max(twist);
            }
        }
        errors
    }

    /// Halves the intervals whose `errors` exceed `threshold`.
    fn split_intervals(
        &mut self,
        errors: &[Vec<f64>; 2],
        threshold: f64,
        function: &mut SampleFunction,
    ) -> Result<()> {
        // Each new parameter, with its old index if it had one.
        let [columns, rows] = [0, 1].map(|axis| {
            let (old, mut new) = (&self.parameters[axis], Vec::new());
            for (index, &parameter) in old.iter().enumerate() {
                new.push((parameter, Some(index)));
                if errors[axis].get(index).is_some_and(|&error| error > threshold) {
                    new.push((parameter.midpoint(old[index + 1]), None));
                }
            }
            for line in &mut self.line_indices[axis] {
                *line += errors[axis][..*line].iter().filter(|&&error| error > threshold).count();
            }
            new
        });
        let pairs = rows.iter().flat_map(|row| columns.iter().map(move |column| (column, row)));
        let samples = pairs.map(|(&(u, column), &(v, row))| match column.zip(row) {
            Some((column, row)) => Ok(self.samples[self.get_index(column, row)]),
            None => function(DVec2::new(u, v)),
        });
        self.samples = samples.collect::<Result<_>>()?;
        self.parameters = [columns, rows].map(|list| list.into_iter().map(|it| it.0).collect());
        Ok(())
    }

    /// Moves each sample that is just outside the function's domain onto its boundary.
    fn move_undefined_samples(&mut self, function: &mut SampleFunction) -> Result<()> {
        let [columns, rows] = self.parameters.each_ref().map(Vec::len);
        let get_parameters = |index: usize| {
            DVec2::new(self.parameters[0][index % columns], self.parameters[1][index / columns])
        };
        let (mut moved, mut max_distance) = (Vec::new(), None);
        for index in (0..self.samples.len()).filter(|&index| !self.samples[index].0.is_finite()) {
            let offsets = [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (1, -1), (-1, 1), (-1, -1)];
            let neighbour = offsets.into_iter().find_map(|(x, y)| {
                let column = (index % columns).checked_add_signed(x).filter(|&it| it < columns)?;
                let row = (index / columns).checked_add_signed(y).filter(|&it| it < rows)?;
                Some(self.get_index(column, row)).filter(|&other| self.samples[other].0.is_finite())
            });
            let Some(neighbour) = neighbour else { continue };
            let (mut inside, mut outside, mut sample) =
                (get_parameters(neighbour), get_parameters(index), self.samples[neighbour]);
            for _ in 0..20 {
                let middle = inside.midpoint(outside);
                match function(middle)? {
                    nearer if nearer.0.is_finite() => (inside, sample) = (middle, nearer),
                    _ => outside = middle,
                }
            }
            // Near a pole there is no boundary, and the point runs off.
            let max_distance = *max_distance.get_or_insert_with(|| {
                let distances =
                    self.samples.iter().map(|other| other.0.distance(self.samples[neighbour].0));
                2.0 * distances.fold(0.0, f64::max)
            });
            if sample.0.distance(self.samples[neighbour].0) < max_distance {
                moved.push((index, sample));
                self.boundary_samples.push([index, neighbour]);
            }
        }
        moved.into_iter().for_each(|(index, sample)| self.samples[index] = sample);
        Ok(())
    }
}
