//! Linear algebra on lists of rows.

use glam::{DVec2, DVec3};

use super::{compute_binary_scale, invalid_value, subtract_snapping};
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::value::{Builtin, CallContext, Value, require_finite};

/// Above this condition number, rounding error can change every digit of a solution.
const MAX_CONDITION: f64 = 1.0 / f64::EPSILON;

pub const ALL: &[Builtin] = &[
    Builtin::new(
        "matmul",
        &["a", "b"],
        "The product of two matrices, or of a matrix and a vector or a list of numbers.",
        matmul,
    ),
    Builtin::new("transpose", &["a"], "A matrix with its rows as columns.", |cx, a| {
        let (cells, column_count) = read_cells(&a[0], cx.budget())?;
        let column = |index| cells.iter().skip(index).step_by(column_count).cloned().collect();
        Ok(Value::list((0..column_count).map(column).map(Value::list).collect()))
    }),
    Builtin::new("determinant", &["a"], "The determinant of a square matrix.", |cx, a| {
        let matrix = Matrix::read(&a[0], cx.budget())?;
        let determinant = Factorisation::new(&matrix, cx.budget())?.compute_determinant();
        let is_integer = matrix.cells.iter().all(|cell| cell.fract() == 0.0);
        Ok((if is_integer { determinant.round() } else { determinant } + 0.0).into())
    }),
    Builtin::new("inverse", &["a"], "The inverse of a square matrix.", |cx, a| {
        let matrix = Matrix::read(&a[0], cx.budget())?;
        Ok(solve(&matrix, &Matrix::identity(matrix.row_count), cx.budget())?.to_value())
    }),
    Builtin::new(
        "solve_linear",
        &["a", "b"],
        "The x for which `matmul(a, x)` is `b`: a vector, a list of numbers or a matrix.",
        |cx, a| {
            let matrix = Matrix::read(&a[0], cx.budget())?;
            let right_side = Matrix::read_operand(&a[1], cx.budget())?;
            Ok(solve(&matrix, &right_side, cx.budget())?.to_value_like(&a[1]))
        },
    ),
];

/// The numbers of a vector, or the items of a list.
fn read_row(row: &Value) -> Result<Vec<Value>> {
    Ok(match row {
        Value::List(items) => items.to_vec(),
        Value::Vec3(vector) => vector.to_array().map(Value::from).into(),
        _ => {
            let vector = row.as_vec2().map_err(|_| row.type_error("a row such as `[1, 2]`"))?;
            vector.to_array().map(Value::from).into()
        }
    })
}

/// The cells row by row, and the number of columns.
fn read_cells(matrix: &Value, budget: &mut Budget) -> Result<(Vec<Value>, usize)> {
    let Value::List(rows) = matrix else {
        return Err(matrix.type_error("a list of rows, such as `[[1, 2], [3, 4]]`"));
    };
    let (mut cells, mut column_count) = (Vec::new(), 0);
    for (index, row) in rows.iter().enumerate() {
        let row = read_row(row)?;
        if index == 0 {
            column_count = row.len();
            budget.charge_allocation(rows.len().saturating_mul(column_count + 1))?;
        } else if row.len() != column_count {
            let message =
                format!("row {index} has {} items, but row 0 has {column_count}", row.len());
            return Err(invalid_value(message).help("give all rows of a matrix the same length"));
        }
        cells.extend(row);
    }
    Ok((cells, column_count))
}

fn is_vector(value: &Value) -> bool {
    match value {
        Value::List(items) => matches!(items.first(), Some(Value::Number(_))),
        _ => value.as_vec3().is_ok(),
    }
}

#[derive(Clone)]
struct Matrix {
    row_count: usize,
    column_count: usize,
    /// Row by row.
    cells: Vec<f64>,
}

impl Matrix {
    fn read(value: &Value, budget: &mut Budget) -> Result<Self> {
        let (cells, column_count) = read_cells(value, budget)?;
        let cells = cells.iter().map(Value::as_number).collect::<Result<_>>()?;
        Ok(Self { row_count: value.length()?, column_count, cells })
    }

    /// A matrix, or a vector as one column.
    fn read_operand(value: &Value, budget: &mut Budget) -> Result<Self> {
        if !is_vector(value) {
            return Self::read(value, budget);
        }
        Ok(Self::read(&Value::list(vec![value.clone()]), budget)?.transpose_vector())
    }

    /// The transpose of a single row or column.
    fn transpose_vector(self) -> Self {
        Self { row_count: self.column_count, column_count: self.row_count, ..self }
    }

    fn identity(size: usize) -> Self {
        let cells = (0..size * size).map(|index| f64::from(index % (size + 1) == 0)).collect();
        Self { row_count: size, column_count: size, cells }
    }

    fn row(&self, index: usize) -> &[f64] {
        &self.cells[index * self.column_count..][..self.column_count]
    }

    fn column(&self, index: usize) -> impl Iterator<Item = f64> {
        self.cells.iter().copied().skip(index).step_by(self.column_count)
    }

    fn describe_size(&self) -> String {
        format!("{} × {}", self.row_count, self.column_count)
    }

    /// The largest sum of the absolute values in a row.
    fn compute_norm(&self) -> f64 {
        let sums = (0..self.row_count).map(|row| self.row(row).iter().map(|x| x.abs()).sum());
        sums.fold(0.0, |norm, sum: f64| if sum.is_nan() { f64::INFINITY } else { norm.max(sum) })
    }

    fn divide_rows(&mut self, divisors: &[f64]) {
        let rows = self.cells.chunks_mut(self.column_count.max(1));
        for (row, divisor) in rows.zip(divisors) {
            row.iter_mut().for_each(|cell| *cell /= divisor);
        }
    }

    fn swap_rows(&mut self, first: usize, second: usize) {
        for column in 0..self.column_count {
            self.cells
                .swap(first * self.column_count + column, second * self.column_count + column);
        }
    }

    /// Subtracts `factor` times row `source` from row `target`, from `first_column` on.
    fn subtract_row(&mut self, target: usize, source: usize, factor: f64, first_column: usize) {
        for column in first_column..self.column_count {
            let product = factor * self.cells[source * self.column_count + column];
            let cell = &mut self.cells[target * self.column_count + column];
            *cell = subtract_snapping(*cell, product);
        }
    }

    fn to_value(&self) -> Value {
        let row = |index| Value::list(self.row(index).iter().map(|x| (x + 0.0).into()).collect());
        Value::list((0..self.row_count).map(row).collect())
    }

    /// In the form of `operand`: a matrix, a list of numbers or a vector.
    fn to_value_like(&self, operand: &Value) -> Value {
        match (operand, &self.cells[..]) {
            _ if !is_vector(operand) => self.to_value(),
            (Value::Vec2(_) | Value::Vec3(_) | Value::Complex(_), &[x, y]) => {
                DVec2::new(x, y).into()
            }
            (Value::Vec2(_) | Value::Vec3(_), &[x, y, z]) => DVec3::new(x, y, z).into(),
            (_, cells) => Value::list(cells.iter().map(|&cell| cell.into()).collect()),
        }
    }
}

fn matmul(context: &mut dyn CallContext, arguments: &[Value]) -> Result<Value> {
    let budget = context.budget();
    let mut left = Matrix::read_operand(&arguments[0], budget)?;
    if is_vector(&arguments[0]) {
        left = left.transpose_vector();
    }
    let right = Matrix::read_operand(&arguments[1], budget)?;
    if left.column_count != right.row_count {
        let (left, right) = (left.describe_size(), right.describe_size());
        return Err(invalid_value(format!("cannot multiply a {left} matrix by a {right} one"))
            .help("`a` needs as many columns as `b` has rows"));
    }
    let (row_count, column_count) = (left.row_count, right.column_count);
    budget.charge_allocation(row_count.saturating_mul(column_count))?;
    let mut cells = vec![0.0; row_count * column_count];
    for (index, output) in cells.chunks_mut(column_count.max(1)).enumerate() {
        budget.charge(right.cells.len() / 4)?;
        for (inner, factor) in left.row(index).iter().enumerate() {
            output.iter_mut().zip(right.row(inner)).for_each(|(sum, cell)| *sum += factor * cell);
        }
    }
    let product = Matrix { row_count, column_count, cells };
    Ok(match [0, 1].map(|index| is_vector(&arguments[index])) {
        [true, true] => product.cells[0].into(),
        [true, false] => product.to_value_like(&arguments[0]),
        [false, _] => product.to_value_like(&arguments[1]),
    })
}

/// The LU factorisation, with partial pivoting, of a matrix whose rows and columns are equilibrated.
struct Factorisation {
    /// L below the diagonal, and U on and above it.
    factors: Matrix,
    /// For each row in turn, the row that it was exchanged with.
    pivots: Vec<usize>,
    row_scales: Vec<f64>,
    column_scales: Vec<f64>,
    /// The norm of the equilibrated matrix.
    norm: f64,
}

impl Factorisation {
    fn new(matrix: &Matrix, budget: &mut Budget) -> Result<Self> {
        let (size, mut factors) = (matrix.row_count, matrix.clone());
        if matrix.column_count != size {
            let size = matrix.describe_size();
            return Err(invalid_value(format!("the matrix must be square, but is {size}")));
        }
        matrix.cells.iter().try_for_each(|&cell| require_finite(cell).map(drop))?;
        let row_scales =
            Vec::from_iter((0..size).map(|i| compute_binary_scale(matrix.row(i).iter().copied())));
        factors.divide_rows(&row_scales);
        let column_scales =
            Vec::from_iter((0..size).map(|index| compute_binary_scale(factors.column(index))));
        let cells = factors.cells.iter_mut();
        cells.zip(column_scales.iter().cycle()).for_each(|(cell, scale)| *cell /= scale);
        let (norm, mut pivots) = (factors.compute_norm(), Vec::new());
        for step in 0..size {
            budget.charge((size - step).pow(2) / 2)?;
            let magnitude = |row: usize| factors.row(row)[step].abs();
            let pivot = (step..size).rev().max_by(|&a, &b| magnitude(a).total_cmp(&magnitude(b)));
            pivots.extend(pivot);
            factors.swap_rows(step, pivots[step]);
            let diagonal = factors.row(step)[step];
            for row in (step + 1..size).filter(|_| diagonal != 0.0) {
                let factor = factors.row(row)[step] / diagonal;
                factors.cells[row * size + step] = factor;
                factors.subtract_row(row, step, factor, step + 1);
            }
        }
        Ok(Self { factors, pivots, row_scales, column_scales, norm })
    }

    fn compute_determinant(&self) -> f64 {
        // The exponent is kept apart, since a partial product may overflow.
        let (mut mantissa, mut exponent) = (1.0, 0);
        for (index, &pivot) in self.pivots.iter().enumerate() {
            let diagonal = self.factors.row(index)[index] * if pivot == index { 1.0 } else { -1.0 };
            for factor in [diagonal, self.row_scales[index], self.column_scales[index]] {
                let (fraction, power) = libm::frexp(mantissa * factor);
                (mantissa, exponent) = (fraction, exponent + power);
            }
        }
        libm::ldexp(mantissa, exponent)
    }

    /// Solves the equilibrated system in place.
    fn substitute(&self, right_side: &mut Matrix, budget: &mut Budget) -> Result<()> {
        let size = self.pivots.len();
        self.pivots.iter().enumerate().for_each(|(row, &pivot)| right_side.swap_rows(row, pivot));
        for row in 0..size {
            budget.charge(right_side.cells.len() / 2)?;
            (0..row).for_each(|i| right_side.subtract_row(row, i, self.factors.row(row)[i], 0));
        }
        for row in (0..size).rev() {
            let (factors, width) = (self.factors.row(row), right_side.column_count);
            (row + 1..size).for_each(|i| right_side.subtract_row(row, i, factors[i], 0));
            right_side.cells[row * width..][..width].iter_mut().for_each(|x| *x /= factors[row]);
        }
        Ok(())
    }
}

fn solve(matrix: &Matrix, right_side: &Matrix, budget: &mut Budget) -> Result<Matrix> {
    let factorisation = Factorisation::new(matrix, budget)?;
    if right_side.row_count != matrix.row_count {
        let (expected, actual) = (matrix.row_count, right_side.row_count);
        return Err(invalid_value(format!("`a` has {expected} rows, but `b` has {actual}")));
    }
    let mut inverse = Matrix::identity(matrix.row_count);
    factorisation.substitute(&mut inverse, budget)?;
    if factorisation.norm * inverse.compute_norm() > MAX_CONDITION
        || inverse.compute_norm().is_infinite()
    {
        return Err(invalid_value("the matrix is singular, or too ill-conditioned to solve").help(
            "one row is a combination of the others; test `abs(determinant(a)) > 1e-9` first",
        ));
    }
    let mut solution = right_side.clone();
    solution.divide_rows(&factorisation.row_scales);
    factorisation.substitute(&mut solution, budget)?;
    solution.divide_rows(&factorisation.column_scales);
    Ok(solution)
}
