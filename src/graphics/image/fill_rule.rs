//! Converts an even-odd fill to the non-zero one that a display list has.

use kurbo::{BezPath, ParamCurveExtrema, PathEl};
use linesweeper::{BinaryOp, FillRule};

use crate::base::panic::contain_panic;
use crate::graphics::path_ops::subpaths;

/// The search for segments that may cross is quadratic.
const MAX_SEGMENTS: usize = 2000;
/// Nanoseconds per segment, and per pair of segments whose bounds overlap.
const SEGMENT_COST: f64 = 4_000.0;
const PAIR_COST: f64 = 4_000.0;

/// The path whose non-zero fill is the even-odd fill of `path`. The estimated time is subtracted
/// from `remaining_cost`; if it is more, or the path is degenerate, the result is `None`.
pub fn convert_even_odd(path: &BezPath, remaining_cost: &mut f64) -> Option<BezPath> {
    let close = |subpath: &[PathEl]| {
        let is_open = subpath.last() != Some(&PathEl::ClosePath);
        Vec::from_iter(subpath.iter().copied().chain(is_open.then_some(PathEl::ClosePath)))
    };
    let closed: BezPath = subpaths(path).flat_map(close).collect();
    let boxes = Vec::from_iter(closed.segments().map(|segment| segment.bounding_box()));
    let mut cost = SEGMENT_COST * boxes.len() as f64;
    if boxes.len() > MAX_SEGMENTS || cost > *remaining_cost {
        return None;
    }
    for (index, bounds) in boxes.iter().enumerate() {
        cost += PAIR_COST * boxes[..index].iter().filter(|it| it.overlaps(*bounds)).count() as f64;
    }
    *remaining_cost -= cost.min(*remaining_cost);
    if *remaining_cost == 0.0 {
        return None;
    }
    let contours = contain_panic(|| {
        linesweeper::binary_op(&closed, &BezPath::new(), FillRule::EvenOdd, BinaryOp::Union)
    })?;
    Some(contours.ok()?.contours().flat_map(|contour| contour.path.iter()).collect())
}
