//! Path interpolation that avoids twisting.

use kurbo::{BezPath, PathEl, Point, Rect, Shape, Vec2};

use super::path_ops::subpaths;

/// The outline at fraction `u` of the way from `from` to `to`; exactly those at 0 and 1.
///
/// Regions are paired from left to right, and holes only with holes. An unpaired contour shrinks
/// to a point or grows from one.
pub fn morph_paths(from: &BezPath, to: &BezPath, u: f64) -> BezPath {
    if u == 0.0 || u == 1.0 {
        return if u == 0.0 { from.clone() } else { to.clone() };
    }
    let (mut path, boxes) = (BezPath::new(), (from.bounding_box(), to.bounding_box()));
    for (a, b) in
        pair_by_position(extract_regions(from), extract_regions(to), |region| &region.boundary)
    {
        let (a, b) = match (a, b) {
            (Some(a), Some(b)) => (a, b),
            (Some(a), None) => (a.clone(), a.collapse_into(boxes.0, boxes.1)),
            (None, Some(b)) => (b.collapse_into(boxes.1, boxes.0), b),
            (None, None) => continue,
        };
        interpolate_contours(&a.boundary, &b.boundary, u, &mut path);
        for (hole_a, hole_b) in pair_by_position(a.holes, b.holes, |hole| hole) {
            let hole_a = hole_a.unwrap_or_else(|| a.boundary.collapsed());
            interpolate_contours(
                &hole_a,
                &hole_b.unwrap_or_else(|| b.boundary.collapsed()),
                u,
                &mut path,
            );
        }
    }
    path
}

/// The estimated nanoseconds that `path` adds to [`morph_paths`].
pub fn estimate_cost(path: &BezPath) -> f64 {
    let element_cost = |element: &PathEl| match element {
        PathEl::MoveTo(_) => 25_000.0,
        PathEl::QuadTo(..) | PathEl::CurveTo(..) => 2_000.0,
        PathEl::LineTo(_) | PathEl::ClosePath => 200.0,
    };
    path.elements().iter().map(element_cost).sum()
}

/// A polyline whose last point, if it is closed, repeats the first.
#[derive(Clone)]
struct Contour {
    points: Vec<Point>,
    /// The fraction of the total length up to each point.
    fractions: Vec<f64>,
    closed: bool,
    bounds: Rect,
}

impl Contour {
    fn new(points: Vec<Point>, closed: bool) -> Self {
        let (mut fractions, mut length) = (vec![0.0], 0.0);
        for pair in points.windows(2) {
            length += pair[0].distance(pair[1]);
            fractions.push(length);
        }
        fractions.iter_mut().for_each(|fraction| *fraction /= length.max(f64::MIN_POSITIVE));
        let first = Rect::from_points(points[0], points[0]);
        let bounds = points.iter().fold(first, |bounds, &point| bounds.union_pt(point));
        Self { points, fractions, closed, bounds }
    }

    fn collapsed(&self) -> Self {
        Self::new(vec![self.bounds.center()], self.closed)
    }

    fn reversed(&self) -> Self {
        Self::new(self.points.iter().rev().copied().collect(), self.closed)
    }

    fn point_at(&self, fraction: f64) -> Point {
        let next = self.fractions.partition_point(|&sample| sample <= fraction).max(1);
        let Some(&end) = self.fractions.get(next) else { return self.points[next - 1] };
        let start = self.fractions[next - 1];
        self.points[next - 1].lerp(self.points[next], (fraction - start) / (end - start))
    }

    /// The point at `fraction` of the length after `start`, wrapping around.
    fn point_after(&self, start: f64, fraction: f64) -> Point {
        self.point_at(if start + fraction > 1.0 {
            start + fraction - 1.0
        } else {
            start + fraction
        })
    }
}

/// An anticlockwise boundary with clockwise holes, or an open polyline.
#[derive(Clone)]
struct Region {
    boundary: Contour,
    holes: Vec<Contour>,
}

impl Region {
    /// Collapses the region to the point of `target_bounds` that corresponds to its centre in
    /// `source_bounds`, so that it moves with the rest. It stays if `target_bounds` is empty.
    fn collapse_into(&self, source_bounds: Rect, target_bounds: Rect) -> Self {
        let mut point = self.boundary.bounds.center();
        if target_bounds != Rect::ZERO {
            let fraction = |offset: f64, length: f64| offset / length.max(f64::MIN_POSITIVE);
            let Vec2 { x, y } = point - source_bounds.center();
            let (x, y) = (
                fraction(x, source_bounds.width()) * target_bounds.width(),
                fraction(y, source_bounds.height()) * target_bounds.height(),
            );
            point = target_bounds.center() + Vec2::new(x, y);
        }
        Self { boundary: Contour::new(vec![point], self.boundary.closed), holes: Vec::new() }
    }
}

fn extract_regions(path: &BezPath) -> Vec<Region> {
    let mut contours = Vec::new();
    for subpath in subpaths(path).filter(|subpath| subpath.len() > 1) {
        let mut points = Vec::new();
        let tolerance = (subpath.bounding_box().size().max_side() * 1e-4).max(1e-12);
        if tolerance.is_finite() {
            kurbo::flatten(subpath.iter().copied(), tolerance, |el| points.extend(el.end_point()));
            let closed = subpath.last() == Some(&PathEl::ClosePath);
            points.extend(closed.then_some(points[0]));
            contours
                .push((if closed { subpath.area() } else { 0.0 }, Contour::new(points, closed)));
        }
    }
    contours.sort_by(|a, b| b.0.abs().total_cmp(&a.0.abs()));
    let mut regions: Vec<(f64, Region)> = Vec::new();
    for (area, contour) in contours {
        let enclosing = regions.iter_mut().rev().take(1000).find(|(outer, region)| {
            outer * area < 0.0 && region.boundary.bounds.contains_rect(contour.bounds)
        });
        let contour =
            if (area < 0.0) == enclosing.is_some() { contour } else { contour.reversed() };
        match enclosing {
            Some((_, region)) => region.holes.push(contour),
            None => regions.push((area, Region { boundary: contour, holes: Vec::new() })),
        }
    }
    regions.into_iter().map(|(_, region)| region).collect()
}

/// Pairs the largest of two lists, which come sorted by size, from the top left on.
fn pair_by_position<T>(
    mut a: Vec<T>,
    mut b: Vec<T>,
    boundary: impl Fn(&T) -> &Contour,
) -> impl Iterator<Item = (Option<T>, Option<T>)> {
    let (pair_count, total_count) = (a.len().min(b.len()), a.len().max(b.len()));
    let order = |item: &T| boundary(item).bounds.center().x - boundary(item).bounds.center().y;
    for list in [&mut a, &mut b] {
        list[..pair_count].sort_by(|p, q| order(p).total_cmp(&order(q)));
    }
    let (mut a, mut b) = (a.into_iter(), b.into_iter());
    (0..total_count).map(move |_| (a.next(), b.next()))
}

fn interpolate_contours(a: &Contour, b: &Contour, u: f64, path: &mut BezPath) {
    // Only a closed contour can start anywhere.
    if a.closed && !b.closed {
        return interpolate_contours(b, a, 1.0 - u, path);
    }
    let backwards = (!a.closed).then(|| b.reversed());
    let candidates = [b].into_iter().chain(&backwards).map(|b| (b, find_best_start(a, b)));
    let Some((b, (_, start))) = candidates.min_by(|p, q| p.1.0.total_cmp(&q.1.0)) else { return };
    let b_fractions = b.fractions.iter().map(|fraction| (fraction - start).rem_euclid(1.0));
    let mut fractions: Vec<_> =
        a.fractions.iter().copied().chain(b_fractions).chain([1.0]).collect();
    fractions.sort_by(f64::total_cmp);
    fractions.dedup_by(|later, earlier| *later - *earlier < 1e-9);
    for (index, &fraction) in fractions.iter().enumerate() {
        let point = a.point_at(fraction).lerp(b.point_after(start, fraction), u);
        path.push(if index == 0 { PathEl::MoveTo(point) } else { PathEl::LineTo(point) });
    }
    if a.closed {
        path.close_path();
    }
}

/// The minimum sum of squared displacements, and the start fraction on `b` that gives it.
fn find_best_start(a: &Contour, b: &Contour) -> (f64, f64) {
    const SAMPLES: usize = 24;
    const STARTS: usize = 48;
    let fraction = |index: usize| (index as f64 + 0.5) / SAMPLES as f64;
    let samples: [Vec2; SAMPLES] =
        std::array::from_fn(|i| a.point_at(fraction(i)) - a.bounds.center());
    let cost_below = |start: f64, max_cost: f64| {
        let offset = |index| b.point_after(start, fraction(index)) - b.bounds.center();
        samples.iter().enumerate().try_fold(0.0, |sum, (index, &sample)| {
            Some(sum + (offset(index) - sample).hypot2()).filter(|&sum| sum < max_cost)
        })
    };
    // Corners come first, so that like shapes match corner to corner.
    let corners = b.fractions.iter().copied().step_by(b.fractions.len().div_ceil(STARTS));
    let starts = corners.chain((0..STARTS).map(|index| index as f64 / STARTS as f64));
    let has_choice = b.closed && a.points.len().min(b.points.len()) > 1;
    starts
        .take(if has_choice { usize::MAX } else { 1 })
        .fold((f64::INFINITY, 0.0), |best, start| {
            cost_below(start, best.0).map_or(best, |cost| (cost, start))
        })
}
