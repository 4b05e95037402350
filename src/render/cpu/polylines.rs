//! Paths as polylines, with no work spent on what lies far out of view.

use kurbo::{Affine, CubicBez, ParamCurve, PathEl, Point, QuadBez, Rect};

/// How far a polyline may stray from its curve, in pixels.
pub const TOLERANCE: f64 = 0.08;

/// A curve that needs more steps is subdivided, unless it is out of view.
pub const MAX_STEPS: f64 = 64.0;

/// Wang's bound on the number of even steps along a curve in pixels.
pub fn count_flatten_steps(CubicBez { p0, p1, p2, p3 }: CubicBez) -> f64 {
    let bend = ((p0 - p1) + (p2 - p1)).hypot2().max(((p1 - p2) + (p3 - p2)).hypot2()).sqrt();
    (0.75 * bend / TOLERANCE).sqrt()
}

#[derive(Default)]
pub struct Polylines {
    pub points: Vec<Point>,
    /// Where each polyline ends in `points`, and whether it is closed.
    ends: Vec<(usize, bool)>,
}

impl Polylines {
    pub fn clear(&mut self) {
        self.points.clear();
        self.ends.clear();
    }

    fn start(&self) -> usize {
        self.ends.last().map_or(0, |&(end, _)| end)
    }

    /// Adds a point, unless it repeats the one before.
    pub fn push(&mut self, point: Point) {
        if self.points[self.start()..].last().is_none_or(|&last| are_distinct(last, point)) {
            self.points.push(point);
        }
    }

    /// Ends the current polyline. One with a single point is dropped.
    pub fn end(&mut self, closed: bool) {
        let start = self.start();
        if let [first, .., last] = self.points[start..]
            && closed
            && !are_distinct(first, last)
        {
            self.points.pop();
        }
        match self.points.len() - start {
            0 | 1 => self.points.truncate(start),
            _ => self.ends.push((self.points.len(), closed)),
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[Point], bool)> {
        let mut start = 0;
        self.ends.iter().map(move |&(end, closed)| {
            (&self.points[std::mem::replace(&mut start, end)..end], closed)
        })
    }

    /// Replaces the contents with `path` in its own units, within `TOLERANCE` after `transform`.
    pub fn flatten(&mut self, path: &[PathEl], transform: Affine, view: Rect) {
        self.clear();
        let (mut first, mut last) = (Point::ZERO, Point::ZERO);
        for &element in path {
            match element {
                PathEl::MoveTo(point) => {
                    self.end(false);
                    self.push(point);
                    first = point;
                }
                PathEl::LineTo(point) => self.push(point),
                PathEl::QuadTo(a, b) => {
                    self.flatten_curve(QuadBez::new(last, a, b).raise(), transform, view, 0)
                }
                PathEl::CurveTo(a, b, c) => {
                    self.flatten_curve(CubicBez::new(last, a, b, c), transform, view, 0)
                }
                PathEl::ClosePath => {
                    self.end(true);
                    self.push(first);
                }
            }
            last = element.end_point().unwrap_or(first);
        }
        self.end(false);
    }

    fn flatten_curve(
        &mut self,
        flatten_curve: CubicBez,
        transform: Affine,
        view: Rect,
        depth: u32,
    ) {
        let transformed @ CubicBez { p0, p1, p2, p3 } = transform * flatten_curve;
        let mut steps = count_flatten_steps(transformed);
        if steps > MAX_STEPS {
            let hull = Rect::from_points(p0, p3).union_pt(p1).union_pt(p2);
            if depth < 40 && steps.is_finite() && hull.overlaps(view) {
                let (head, tail) = flatten_curve.subdivide();
                self.flatten_curve(head, transform, view, depth + 1);
                return self.flatten_curve(tail, transform, view, depth + 1);
            }
            steps = MAX_STEPS;
        }
        let steps = steps as u32 + 1;
        let start_bend =
            (flatten_curve.p1 - flatten_curve.p0) + (flatten_curve.p1 - flatten_curve.p2);
        let end_bend =
            (flatten_curve.p2 - flatten_curve.p1) + (flatten_curve.p2 - flatten_curve.p3);
        for step in 1..steps {
            let t = f64::from(step) / f64::from(steps);
            // Chords lie inside the curve. This outward offset compensates for the lost area.
            let outwards = (start_bend * (1.0 - t) + end_bend * t) / f64::from(2 * steps * steps);
            self.push(flatten_curve.eval(t) + outwards);
        }
        self.push(flatten_curve.p3);
    }

    /// Replaces the contents with `source` in pixels, clipped to a guard band around `view`.
    pub fn transform_and_clip(&mut self, source: &Self, transform: Affine, view: Rect) {
        self.clear();
        let guard_band = view.inflate(1024.0, 1024.0);
        for (points, _) in source.iter() {
            let start = self.points.len();
            self.points.extend(points.iter().map(|&point| transform * point));
            if !self.points[start..].iter().all(|&point| guard_band.contains(point)) {
                let mut polygon = self.points.split_off(start);
                for edge in [guard_band.x0, guard_band.y0, -guard_band.x1, -guard_band.y1] {
                    polygon = clip_and_rotate(&polygon, edge);
                }
                if polygon.iter().all(|point| point.is_finite()) {
                    let inside = |p: Point| {
                        (
                            p.x.clamp(guard_band.x0, guard_band.x1),
                            p.y.clamp(guard_band.y0, guard_band.y1),
                        )
                    };
                    self.points.extend(polygon.into_iter().map(|point| Point::from(inside(point))));
                }
            }
            self.end(true);
        }
    }
}

/// Whether the distance between `a` and `b` exceeds rounding error.
fn are_distinct(a: Point, b: Point) -> bool {
    (a - b).hypot2() > a.to_vec2().hypot2() * 1e-28
}

/// Clips `polygon` to x ≥ `edge`, and rotates it by 90° for the next side.
fn clip_and_rotate(polygon: &[Point], edge: f64) -> Vec<Point> {
    let mut clipped = Vec::with_capacity(polygon.len() + 4);
    for (&a, &b) in polygon.iter().zip(polygon.iter().cycle().skip(1)) {
        if a.x >= edge {
            clipped.push(Point::new(a.y, -a.x));
        }
        if (a.x >= edge) != (b.x >= edge) {
            let (inner, outer) = if a.x >= edge { (a, b) } else { (b, a) };
            let y = inner.y + (outer.y - inner.y) * ((edge - inner.x) / (outer.x - inner.x));
            clipped.push(Point::new(y, -edge));
        }
    }
    clipped
}
