//! Dashing and stroking polylines. Offsetting these costs a fraction of offsetting curves.

use std::ops::Range;

use kurbo::{Affine, Point, Rect, Vec2};

use super::polylines::Polylines;

/// In one stroke, counting the gaps.
pub const MAX_DASHES: u32 = 200_000;

/// Replaces `dashes` with those of `lines` that `transform` puts in `view`.
/// Returns false if there are more than `MAX_DASHES`.
pub fn dash_polylines(
    lines: &Polylines,
    pattern: &[f64],
    transform: Affine,
    view: Rect,
    dashes: &mut Polylines,
) -> bool {
    let mut budget = MAX_DASHES;
    let period: f64 = pattern.iter().sum();
    dashes.clear();
    for (points, closed) in lines.iter() {
        let mut phase = 0.0;
        let ends = points[1..].iter().chain(closed.then_some(&points[0]));
        for (&a, &b) in points.iter().zip(ends) {
            let length = a.distance(b);
            let range = visible_range(transform * a, transform * b, view);
            let (mut position, end) = (range.start * length, range.end * length);
            if range.start > 0.0 || range.is_empty() {
                dashes.end(false);
            }
            let mut past = (phase + position) % period;
            for (index, &dash_length) in pattern.iter().enumerate().cycle() {
                if position >= end || !past.is_finite() {
                    break;
                }
                budget -= 1;
                if budget == 0 {
                    return false;
                }
                if past >= dash_length {
                    past -= dash_length;
                    continue;
                }
                let next = (position + dash_length - past).min(end);
                if index % 2 == 0 {
                    dashes.push(a.lerp(b, position / length));
                    dashes.push(a.lerp(b, next / length));
                } else {
                    dashes.end(false);
                }
                (position, past) = (next, 0.0);
            }
            phase = (phase + length) % period;
        }
        dashes.end(false);
    }
    true
}

/// The fractions of the way from `a` to `b` that lie in `view`.
fn visible_range(a: Point, b: Point, view: Rect) -> Range<f64> {
    let mut range = 0.0..1.0_f64;
    for (from, to, low, high) in [(a.x, b.x, view.x0, view.x1), (a.y, b.y, view.y0, view.y1)] {
        let (enter, leave) = ((low - from) / (to - from), (high - from) / (to - from));
        range = enter.min(leave).max(range.start)..enter.max(leave).min(range.end);
    }
    range
}

/// Strokes polylines with round joins.
pub struct Stroker {
    radius: f64,
    /// The cosine and sine of one step along an arc.
    step: Vec2,
}

impl Stroker {
    pub fn new(width: f64, tolerance: f64) -> Self {
        let half_cosine = (1.0 - 2.0 * tolerance / width).clamp(0.95, 0.99998);
        let cosine = 2.0 * half_cosine * half_cosine - 1.0;
        Self { radius: width / 2.0, step: Vec2::new(cosine, (1.0 - cosine * cosine).sqrt()) }
    }

    /// Replaces `outline` with polygons whose non-zero fill is the stroke of `lines`.
    pub fn stroke(&self, lines: &Polylines, round_caps: bool, outline: &mut Polylines) {
        outline.clear();
        for (points, closed) in lines.iter() {
            let last = points.len() - 1;
            self.offset_left_side(
                |index| points[index],
                last,
                closed,
                round_caps,
                &mut outline.points,
            );
            if closed {
                outline.end(true);
            }
            self.offset_left_side(
                |index| points[last - index],
                last,
                closed,
                round_caps,
                &mut outline.points,
            );
            outline.end(true);
        }
    }

    fn offset_left_side(
        &self,
        point: impl Fn(usize) -> Point,
        last: usize,
        closed: bool,
        round_cap: bool,
        out: &mut Vec<Point>,
    ) {
        let segment = |from: usize, to: usize| {
            let along = point(to) - point(from);
            let length = along.hypot2().sqrt();
            (along.turn_90() / length, length)
        };
        let mut before = segment(0, 1);
        if closed {
            self.join(point(0), segment(last, 0), before, out);
        } else {
            out.push(point(0) + before.0 * self.radius);
        }
        for index in 1..last {
            let after = segment(index, index + 1);
            self.join(point(index), before, after, out);
            before = after;
        }
        if closed {
            self.join(point(last), before, segment(last, 0), out);
        } else if round_cap {
            self.arc(point(last), before.0, -before.0, out);
        } else {
            out.push(point(last) + before.0 * self.radius);
        }
    }

    /// `before` and `after` are the left normal and the length of the adjacent segments.
    fn join(&self, vertex: Point, before: (Vec2, f64), after: (Vec2, f64), out: &mut Vec<Point>) {
        let (from, to) = (before.0, after.0);
        let (sine, cosine) = (from.cross(to), from.dot(to));
        let inner = sine > 0.0;
        let edges_meet = match inner {
            true => 2.0 * self.radius * sine < before.1.min(after.1) * (1.0 + cosine),
            false => cosine > self.step.x,
        };
        if edges_meet {
            out.push(vertex + (from + to) * (self.radius / (1.0 + cosine)));
        } else if inner {
            out.extend([vertex + from * self.radius, vertex, vertex + to * self.radius]);
        } else {
            self.arc(vertex, from, to, out);
        }
    }

    fn arc(&self, centre: Point, mut from: Vec2, to: Vec2, out: &mut Vec<Point>) {
        out.push(centre + from * self.radius);
        for _ in 0..256 {
            if from.dot(to) >= self.step.x {
                break;
            }
            from = from * self.step.x - from.turn_90() * self.step.y;
            out.push(centre + from * self.radius);
        }
        out.push(centre + to * self.radius);
    }
}
