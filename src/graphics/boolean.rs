//! Unions, intersections and differences of areas.

use kurbo::{Affine, BezPath, PathEl, Point, Rect, Shape};
pub use linesweeper::BinaryOp;
use linesweeper::FillRule;
use linesweeper::topology::Contours;

use super::path_ops::subpaths;
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::panic::contain_panic;

/// The size to which operands are scaled, since linesweeper's tolerance is absolute.
const NORMALISED_SIZE: f64 = 1000.0;
/// A union of more operands is split by position.
const MAX_UNSORTED_OPERANDS: usize = 8;
/// In nanoseconds: for each segment, and for each pair of segments that may cross.
const SEGMENT_COST: f64 = 3_000.0;
const PAIR_COST: f64 = 500.0;

/// Combines the non-zero areas of paths. A difference takes the others from the first.
pub fn combine_areas(
    mut areas: Vec<BezPath>,
    operation: BinaryOp,
    budget: &mut Budget,
) -> Result<BezPath> {
    if operation == BinaryOp::Difference && areas.len() > 2 {
        let others = combine_areas(areas.split_off(1), BinaryOp::Union, budget)?;
        areas.push(others);
    }
    if operation == BinaryOp::Union && areas.len() > MAX_UNSORTED_OPERANDS {
        let mut operands = Vec::from_iter(
            areas.iter().filter(|it| !it.is_empty()).map(|it| (it.control_box().center(), it)),
        );
        return Ok(unite_spatially(&mut operands, budget)?.into_iter().flatten().collect());
    }
    // Merging neighbours in rounds takes each segment through a logarithmic number of sweeps.
    while areas.len() > 1 {
        let merge = |pair: &[BezPath]| match pair {
            [first, second] => {
                let (contours, transform) = combine_pair(first, second, operation, budget)?;
                Ok(transform * BezPath::from_iter(contours.into_contours().flat_map(|it| it.path)))
            }
            _ => Ok(pair[0].clone()),
        };
        areas = areas.chunks(2).map(merge).collect::<Result<_>>()?;
    }
    Ok(areas.pop().map_or_default(|area| close_subpaths(&area)))
}

/// The union of `operands`, each with its centre, as connected components. It halves them by
/// position, and sweeps only those components of one half that may touch the other.
fn unite_spatially(
    operands: &mut [(Point, &BezPath)],
    budget: &mut Budget,
) -> Result<Vec<BezPath>> {
    let (mut components, empty) = (Vec::new(), BezPath::new());
    let [first, second] = if operands.len() <= 2 {
        [0, 1].map(|index| operands.get(index).map_or(&empty, |it| it.1).clone())
    } else {
        let start = Rect::from_points(operands[0].0, operands[0].0);
        let extent = operands.iter().fold(start, |rect, it| rect.union_pt(it.0)).size();
        let get_key = |at: Point| if extent.width > extent.height { at.x } else { at.y };
        operands.sort_by(|a, b| get_key(a.0).total_cmp(&get_key(b.0)));
        let (low, high) = operands.split_at_mut(operands.len() / 2);
        let halves = [unite_spatially(low, budget)?, unite_spatially(high, budget)?];
        let [low_bounds, high_bounds] = halves.each_ref().map(|half| {
            half.iter().map(BezPath::control_box).reduce(|a, b| a.union(b)).unwrap_or_default()
        });
        let [low, high] = halves;
        [(low, high_bounds), (high, low_bounds)].map(|(mut half, other_bounds)| {
            components.extend(half.extract_if(.., |it| !it.control_box().overlaps(other_bounds)));
            half.into_iter().flatten().collect()
        })
    };
    let (contours, transform) = combine_pair(&first, &second, BinaryOp::Union, budget)?;
    components.extend(contours.grouped().into_iter().map(|group| {
        transform * BezPath::from_iter(group.into_iter().flat_map(|it| &contours[it].path))
    }));
    Ok(components)
}

fn close_subpaths(path: &BezPath) -> BezPath {
    let closed = subpaths(path).filter(|subpath| subpath.len() > 1).flat_map(|subpath| {
        let is_open = subpath.last() != Some(&PathEl::ClosePath);
        subpath.iter().copied().chain(is_open.then_some(PathEl::ClosePath))
    });
    closed.collect()
}

/// The contours of the result, and their transform to the operands' coordinates.
fn combine_pair(
    first: &BezPath,
    second: &BezPath,
    operation: BinaryOp,
    budget: &mut Budget,
) -> Result<(Contours, Affine)> {
    let create_error = || {
        Diagnostic::error(DiagnosticCode::InvalidValue, "these shapes are too large to combine")
            .help("check their `at`, `scale` and sizes")
    };
    let boxes =
        [first, second].into_iter().filter(|path| !path.is_empty()).map(BezPath::control_box);
    let bounds = boxes.reduce(|a, b| a.union(b)).unwrap_or_default();
    let extent = |length: f64| if length.is_normal() { length / NORMALISED_SIZE } else { 1.0 };
    let from_normalised =
        Affine::scale_non_uniform(extent(bounds.width()), extent(bounds.height()))
            .then_translate(bounds.center().to_vec2());
    let [first, second] =
        [first, second].map(|path| from_normalised.inverse() * close_subpaths(path));
    if !(first.is_finite() && second.is_finite()) {
        return Err(create_error());
    }
    // linesweeper panics on some curves that nearly coincide, and is more robust with lines.
    let result = match sweep_paths(&first, &second, operation, budget)? {
        None => sweep_paths(&flatten_path(&first), &flatten_path(&second), operation, budget)?,
        result => result,
    };
    Ok((result.ok_or_else(create_error)?, from_normalised))
}

fn flatten_path(path: &BezPath) -> BezPath {
    let mut lines = BezPath::new();
    kurbo::flatten(path, NORMALISED_SIZE * 2e-5, |element| lines.push(element));
    lines
}

/// Returns `None` if linesweeper fails.
fn sweep_paths(
    first: &BezPath,
    second: &BezPath,
    operation: BinaryOp,
    budget: &mut Budget,
) -> Result<Option<Contours>> {
    reserve_sweep(
        first.segments().chain(second.segments()).map(|it| it.bounding_box()).collect(),
        budget,
    )?;
    let sweep = || linesweeper::binary_op(first, second, FillRule::NonZero, operation).ok();
    Ok(contain_panic(sweep).flatten())
}

/// A sweep cannot be interrupted, so it is charged in advance from its segments' `boxes`.
fn reserve_sweep(mut boxes: Vec<Rect>, budget: &mut Budget) -> Result<()> {
    budget.reserve(SEGMENT_COST * boxes.len() as f64)?;
    boxes.sort_unstable_by(|a, b| a.y0.total_cmp(&b.y0));
    for (index, rect) in boxes.iter().enumerate() {
        let later = &boxes[index + 1..];
        let candidates = &later[..later.partition_point(|other| other.y0 <= rect.y1)];
        budget.charge(candidates.len())?;
        let pair_count = candidates.iter().filter(|other| other.overlaps(*rect)).count();
        budget.reserve(PAIR_COST * pair_count as f64)?;
    }
    Ok(())
}
