//! The outline of a stroke whose width varies along its length.

use std::f64::consts::PI;
use std::ops::Range;

use kurbo::{BezPath, ParamCurve, PathEl, Point, Vec2};

use crate::base::budget::Budget;
use crate::base::diagnostic::Result;

/// A pattern with more dashes than this is drawn as a continuous stroke.
const MAX_DASHES: f64 = 100_000.0;
/// The largest angle between two points of a round join or cap.
const ARC_STEP: f64 = PI / 16.0;
/// For each point of the centre line. This also bounds the outline to a few hundred megabytes.
const POINT_OPERATIONS: usize = 200;

/// A point of the centre line, and its distance from the start of the path.
#[derive(Clone, Copy)]
struct Vertex {
    point: Point,
    distance: f64,
}

/// A flattened path with a width at every distance along it.
pub struct TaperedPath<'a> {
    subpaths: Vec<Vec<Vertex>>,
    length: f64,
    /// Evenly spaced along the whole path; at least one.
    widths: &'a [f64],
}

/// The width at `fraction` of an outline along which `widths` are evenly spaced.
pub fn sample_width(widths: &[f64], fraction: f64) -> f64 {
    let position = fraction.clamp(0.0, 1.0) * (widths.len() - 1) as f64;
    let before = widths[position as usize];
    before + (widths.get(position as usize + 1).unwrap_or(&before) - before) * position.fract()
}

impl<'a> TaperedPath<'a> {
    pub fn new(
        path: &BezPath,
        widths: &'a [f64],
        tolerance: f64,
        budget: &mut Budget,
    ) -> Result<Self> {
        let (mut subpaths, mut length) = (Vec::<Vec<Vertex>>::new(), 0.0);
        // This bounds the number of points of a huge curve.
        let tolerance = tolerance.max(path.control_box().size().max_side() * 1e-6);
        budget.charge(POINT_OPERATIONS * widths.len())?;
        for segment in path.segments() {
            let mut point_count = 0;
            let elements = [PathEl::MoveTo(segment.start()), segment.as_path_el()];
            kurbo::flatten(elements, tolerance, |_| point_count += 1);
            budget.charge(POINT_OPERATIONS * point_count)?;
        }
        kurbo::flatten(path, tolerance, |element| match (element, subpaths.last_mut()) {
            (PathEl::MoveTo(point), _) => subpaths.push(vec![Vertex { point, distance: length }]),
            (_, Some(vertices)) => {
                let point = element.end_point().unwrap_or(vertices[0].point);
                length += point.distance(vertices[vertices.len() - 1].point);
                vertices.push(Vertex { point, distance: length });
            }
            (_, None) => {}
        });
        Ok(Self { subpaths, length, widths })
    }

    /// The path whose non-zero fill is the stroke between two `fractions` of the length.
    /// `dash` holds an even number of lengths, on and off in turn.
    pub fn build_outline(
        &self,
        fractions: Range<f64>,
        dash: &[f64],
        has_round_caps: bool,
    ) -> BezPath {
        let mut outline = BezPath::new();
        let period: f64 = dash.iter().sum();
        let is_dashed = self.length / period * dash.len() as f64 <= MAX_DASHES;
        for vertices in &self.subpaths {
            let start = vertices[0].distance.max(fractions.start * self.length);
            let end = vertices[vertices.len() - 1].distance.min(fractions.end * self.length);
            if !is_dashed {
                self.add_piece(vertices, start..end, true, &mut outline);
                continue;
            }
            let mut position = start;
            for &[on, off] in dash.as_chunks().0.iter().cycle() {
                if position >= end {
                    break;
                }
                // A dot needs a direction for its caps.
                let dash_end = (position + on.max(1e-3)).min(end);
                self.add_piece(vertices, position..dash_end, has_round_caps, &mut outline);
                position += on + off;
            }
        }
        outline
    }

    fn add_piece(
        &self,
        vertices: &[Vertex],
        range: Range<f64>,
        is_round: bool,
        outline: &mut BezPath,
    ) {
        if range.is_empty() {
            return;
        }
        let find_index = |distance| vertices.partition_point(|vertex| vertex.distance < distance);
        let inner = &vertices[find_index(range.start)..find_index(range.end)];
        let mut distances = Vec::from_iter(inner.iter().map(|vertex| vertex.distance));
        // The width has a corner at each of `widths`.
        let spacing = self.length / (self.widths.len() - 1).max(1) as f64;
        let knots = ((range.start / spacing).ceil() as usize..).map(|index| index as f64 * spacing);
        distances
            .extend(knots.take_while(|&knot| knot < range.end).chain([range.start, range.end]));
        distances.sort_by(f64::total_cmp);
        let sample = |distance: f64| {
            let index = find_index(distance).clamp(1, vertices.len() - 1);
            let (from, to) = (vertices[index - 1], vertices[index]);
            let fraction = (distance - from.distance) / (to.distance - from.distance).max(1e-12);
            (
                from.point.lerp(to.point, fraction),
                sample_width(self.widths, distance / self.length) / 2.0,
            )
        };
        let mut samples = Vec::from_iter(distances.into_iter().map(sample));
        samples.dedup_by(|a, b| a.0.distance(b.0) < 1e-6);
        if samples.len() < 2 {
            return;
        }
        let mut points = Vec::new();
        for _ in ["left", "right"] {
            offset_left_side(&samples, is_round, &mut points);
            samples.reverse();
        }
        outline.move_to(points[0]);
        outline.extend(points[1..].iter().map(|&it| PathEl::LineTo(it)).chain([PathEl::ClosePath]));
    }
}

/// Appends the left edge and the end cap of a stroke through `samples`: points with their radii.
fn offset_left_side(samples: &[(Point, f64)], is_round: bool, points: &mut Vec<Point>) {
    let get_segment = |index: usize| {
        let along = samples[index + 1].0 - samples[index].0;
        (along.normalize().turn_90(), along.length())
    };
    let mut before = get_segment(0);
    points.push(samples[0].0 + before.0 * samples[0].1);
    for (index, &(centre, radius)) in samples.iter().enumerate().take(samples.len() - 1).skip(1) {
        let after = get_segment(index);
        let (sine, cosine) = (before.0.cross(after.0), before.0.dot(after.0));
        let do_edges_meet = match sine > 0.0 {
            true => 2.0 * radius * sine < before.1.min(after.1) * (1.0 + cosine),
            false => cosine > 0.98,
        };
        if do_edges_meet {
            points.push(centre + (before.0 + after.0) * (radius / (1.0 + cosine)));
        } else if sine > 0.0 {
            points.extend([centre + before.0 * radius, centre, centre + after.0 * radius]);
        } else {
            add_arc(centre, before.0 * radius, libm::atan2(sine.abs(), cosine), points);
        }
        before = after;
    }
    let (centre, radius) = samples[samples.len() - 1];
    add_arc(centre, before.0 * radius, if is_round { PI } else { 0.0 }, points);
}

/// Appends the points from `centre + start`, clockwise through `angle`.
fn add_arc(centre: Point, start: Vec2, angle: f64, points: &mut Vec<Point>) {
    let step_count = (angle / ARC_STEP).ceil();
    points.extend((0..=step_count as u32).map(|step| {
        let (sin, cos) = libm::sincos(angle * f64::from(step) / step_count.max(1.0));
        centre + start * cos - start.turn_90() * sin
    }));
}
