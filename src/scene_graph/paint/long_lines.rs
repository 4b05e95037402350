//! Reduces a line with far more points than pixels, and splits it so that the parts of a growing
//! line that stay the same are not rasterised again.

use std::sync::Arc;

use kurbo::{Affine, BezPath, PathEl, Point};

use super::Painter;
use crate::graphics::display_list::{Geometry, Item, Paint, Stroke};

/// A shorter line is painted as it is.
const MIN_POINTS: usize = 4096;
const POINTS_PER_PART: usize = 1024;
/// In stage pixels. Of consecutive points in so narrow a column, only the extremes are kept.
const COLUMN_WIDTH: f64 = 0.3;

impl Painter<'_> {
    /// Paints `stroke` along `path` and returns true, if that is one long, plain chain of lines.
    pub(super) fn try_push_long_line(
        &mut self,
        path: &BezPath,
        transform: Affine,
        stroke: &Stroke,
    ) -> bool {
        let [PathEl::MoveTo(_), rest @ ..] = path.elements() else { return false };
        let is_plain = stroke.dash.is_none() && matches!(stroke.paint, Paint::Solid(_));
        if rest.len() < MIN_POINTS
            || !is_plain
            || !rest.iter().all(|it| matches!(it, PathEl::LineTo(_)))
        {
            return false;
        }
        // The parts overlap, so they are opaque and fade as one layer.
        let opacity = stroke.paint.max_alpha();
        let stroke = Stroke { paint: stroke.paint.normalise_alpha(), ..stroke.clone() };
        if opacity < 1.0 {
            self.push(Item::BeginGroup { opacity, clip: None });
        }
        for start in (0..rest.len()).step_by(POINTS_PER_PART) {
            let part = &path.elements()[start..=rest.len().min(start + POINTS_PER_PART)];
            let reduced = reduce_points(part.iter().filter_map(PathEl::end_point), transform);
            let geometry = Geometry::Path(Arc::new(reduced));
            self.push(Item::Shape {
                geometry,
                transform,
                fill: None,
                stroke: Some(stroke.clone()),
            });
        }
        if opacity < 1.0 {
            self.push(Item::EndGroup);
        }
        true
    }
}

/// Keeps the first and the last of `points`, and the ends and extremes of each run in one column.
fn reduce_points(mut points: impl Iterator<Item = Point>, to_stage: Affine) -> BezPath {
    let mut path = BezPath::new();
    let Some(first) = points.next() else { return path };
    path.move_to(first);
    // Each is an index, a point and its position on the stage.
    let mut kept = (0, first, to_stage * first);
    let [mut lowest, mut highest, mut latest] = [kept; 3];
    let mut left = kept.2.x;
    let mut keep = |mut run: [(usize, Point, Point); 3]| {
        if run[0].0 > run[1].0 {
            run.swap(0, 1);
        }
        for point in run {
            if point.0 > kept.0 && point.2.distance_squared(kept.2) > COLUMN_WIDTH * COLUMN_WIDTH {
                path.line_to(point.1);
                kept = point;
            }
        }
    };
    for (index, point) in (1..).zip(points) {
        let next = (index, point, to_stage * point);
        if (next.2.x - left).abs() > COLUMN_WIDTH {
            keep([lowest, highest, latest]);
            keep([next; 3]);
            (left, lowest, highest) = (next.2.x, next, next);
        } else if next.2.y < lowest.2.y {
            lowest = next;
        } else if next.2.y > highest.2.y {
            highest = next;
        }
        latest = next;
    }
    keep([lowest, highest, latest]);
    if kept.0 < latest.0 {
        path.line_to(latest.1);
    }
    path
}
