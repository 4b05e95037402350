//! Adaptive sampling of a function to screen precision, with discontinuity detection.

use std::ops::Range;

use glam::{DVec2, DVec3};

use super::grid::SampleGrid;
use crate::base::diagnostic::Result;
use crate::base::hash;
use crate::scene_graph::local_geometry::Polyline;

/// Maximum distance in pixels between the midpoint of an interval and its chord.
const FLATNESS_TOLERANCE: f64 = 0.2;
/// A gap of this many pixels that survives bisection is a discontinuity.
const DISCONTINUITY_THRESHOLD: f64 = 0.25;
/// A cell that is not smooth is subdivided at least this often, since three samples of a fast
/// oscillation can be collinear by chance.
const MIN_DEPTH: u32 = 2;
/// Maximum function calls for all discontinuity and extremum searches of one curve.
const MAX_SEARCH_CALLS: usize = 200_000;
/// Maximum number of smooth cells that one segment replaces.
const MAX_MERGED_CELLS: usize = 8;
/// A cell up to this many pixels wide with `MIN_BAND_REVERSALS` changes of direction is a band: only
/// its envelope is sampled, in `BAND_COLUMNS` columns.
const MAX_BAND_WIDTH: f64 = 4.0;
const MIN_BAND_REVERSALS: usize = 6;
const BAND_COLUMNS: usize = 3;
/// Maximum function calls for one point of a band's envelope.
const MAX_ENVELOPE_CALLS: usize = 36;

#[derive(Clone, Copy)]
pub struct SamplePoint {
    pub local: DVec3,
    /// In pixels, from the centre of the viewport.
    pub screen: DVec2,
    /// The weight of the states in which the function is defined here.
    pub opacity: f64,
}

/// A parameter value, and the function's result if it is defined there.
type Sample = (f64, Option<SamplePoint>);

struct Sampler<'a> {
    function: &'a mut dyn FnMut(f64) -> Result<Option<SamplePoint>>,
    /// Half the viewport's size. Outside it only discontinuities matter.
    half_size: DVec2,
    /// Parameter values closer than this are treated as equal.
    min_step: f64,
    remaining_calls: usize,
    /// An undefined sample separates two pieces.
    samples: Vec<Sample>,
    /// The index ranges of `samples` that are envelopes of bands, in ascending order.
    bands: Vec<Range<usize>>,
}

/// The continuous pieces of `function`, which is first evaluated at the parameters of `grid`.
pub fn sample_adaptively(
    function: &mut dyn FnMut(f64) -> Result<Option<SamplePoint>>,
    grid: &SampleGrid,
    half_size: DVec2,
) -> Result<Vec<Polyline>> {
    let (start, end) = (grid.parameters[0], grid.parameters[grid.parameters.len() - 1]);
    let min_step = ((end - start).abs() * 1e-15).max(start.abs().max(end.abs()) * 5e-16);
    let mut sampler = Sampler {
        function,
        half_size,
        min_step,
        remaining_calls: MAX_SEARCH_CALLS,
        samples: Vec::new(),
        bands: Vec::new(),
    };
    let initial: Vec<_> =
        grid.parameters.iter().map(|&t| sampler.evaluate(t)).collect::<Result<_>>()?;
    let is_flat = Vec::from_iter(
        initial.array_windows().map(|&[a, middle, b]| sampler.is_flat(a, middle, b)),
    );
    sampler.samples.push(initial[0]);
    let mut smooth_start = 0;
    for cell in 0..initial.len() - 1 {
        // A cell is smooth only if its neighbours are, which an aliased oscillation is not.
        if is_flat[cell.saturating_sub(2)..is_flat.len().min(cell + 2)].contains(&false) {
            sampler.add_smooth_cells(&initial[smooth_start..=cell]);
            let neighbourhood = initial.get(cell.wrapping_sub(2)..cell + 4).unwrap_or_default();
            if !sampler.try_add_resolved_cell(neighbourhood)? {
                sampler.refine_cell(initial[cell], initial[cell + 1], grid.max_depth)?;
            }
            smooth_start = cell + 1;
        }
    }
    sampler.add_smooth_cells(&initial[smooth_start..]);
    sampler.refine_extrema()?;
    Ok(sampler.split_pieces())
}

/// The distance from `point` to the part of the segment from `a` to `b` within `fractions`.
fn distance_to_chord(point: DVec2, a: DVec2, b: DVec2, fractions: Range<f64>) -> f64 {
    let fraction = (point - a).dot(b - a) / a.distance_squared(b);
    let nearest = a.lerp(b, fraction.clamp(fractions.start, fractions.end));
    point.distance(if nearest.is_finite() { nearest } else { a })
}

/// The screen position at `t` of the polynomial through `samples`, if they can all be joined.
fn predict_position(samples: &[Sample], t: f64) -> Option<DVec2> {
    let opacity = samples[0].1?.opacity;
    let term = |&(own, point): &Sample| {
        let others = samples.iter().map(|sample| sample.0).filter(|&other| other != own);
        let weight: f64 = others.map(|other| (t - other) / (own - other)).product();
        Some(point.filter(|point| point.opacity == opacity)?.screen * weight)
    };
    samples.iter().map(term).sum()
}

/// The screen positions of `samples`, if they oscillate faster than pixels can resolve.
fn detect_band(samples: &[(Sample, bool)]) -> Option<Vec<DVec2>> {
    let first = samples[0].0.1?;
    let position = |((_, point), _): &(Sample, bool)| {
        let point = point.filter(|point| point.opacity == first.opacity)?;
        ((point.screen.x - first.screen.x).abs() <= MAX_BAND_WIDTH).then_some(point.screen)
    };
    let points: Vec<_> = samples.iter().map(position).collect::<Option<_>>()?;
    let reversals = points.array_windows().filter(|[a, b, c]| (b.y - a.y) * (c.y - b.y) < 0.0);
    (reversals.count() >= MIN_BAND_REVERSALS).then_some(points)
}

/// The screen distance between two samples, or infinity if they cannot be joined.
fn screen_distance(a: Sample, b: Sample) -> f64 {
    match (a.1, b.1) {
        (Some(a), Some(b)) if a.opacity == b.opacity => {
            // Far from the viewport, rounding error alone moves a point by pixels.
            (a.screen - b.screen).abs().max_element() - 1e-9 * a.screen.abs().max_element()
        }
        (None, None) => 0.0,
        _ => f64::INFINITY,
    }
}

impl Sampler<'_> {
    fn evaluate(&mut self, t: f64) -> Result<Sample> {
        Ok((t, (self.function)(t)?))
    }

    /// The midpoint sample, or `None` if `min_step` or `remaining_calls` prevents it.
    fn bisect(&mut self, a: Sample, b: Sample) -> Result<Option<Sample>> {
        if self.remaining_calls == 0 || (a.0 - b.0).abs() <= self.min_step {
            return Ok(None);
        }
        self.remaining_calls -= 1;
        self.evaluate(a.0.midpoint(b.0)).map(Some)
    }

    /// Adds the samples after the first, except those that lie on a chord.
    fn add_smooth_cells(&mut self, samples: &[Sample]) {
        let [first, inner @ .., last] = samples else { return };
        let is_on_chord = |sample: &Sample| match (first.1, sample.1, last.1) {
            (Some(a), Some(point), Some(b)) => {
                distance_to_chord(point.screen, a.screen, b.screen, 0.0..1.0)
                    <= FLATNESS_TOLERANCE / 4.0
            }
            _ => true,
        };
        if inner.len() < MAX_MERGED_CELLS && inner.iter().all(is_on_chord) {
            return self.samples.push(*last);
        }
        self.add_smooth_cells(&samples[..=samples.len() / 2]);
        self.add_smooth_cells(&samples[samples.len() / 2..]);
    }

    /// Adds the middle and end of the central cell of six samples, if they predict that middle.
    /// Neither an aliased oscillation nor a jump is predictable, so a mere bend needs one call.
    fn try_add_resolved_cell(&mut self, neighbourhood: &[Sample]) -> Result<bool> {
        let &[_, _, a @ (_, Some(start)), b @ (_, Some(end)), _, _] = neighbourhood else {
            return Ok(false);
        };
        let t = a.0.midpoint(b.0);
        let (Some(quintic), Some(cubic)) =
            (predict_position(neighbourhood, t), predict_position(&neighbourhood[1..5], t))
        else {
            return Ok(false);
        };
        // Each half of a parabola strays a quarter as far from its chord.
        let is_resolved = quintic.distance(cubic) <= FLATNESS_TOLERANCE / 2.0
            && distance_to_chord(quintic, start.screen, end.screen, 0.3..0.7)
                <= 2.0 * FLATNESS_TOLERANCE;
        if !is_resolved {
            return Ok(false);
        }
        let middle = self.evaluate(t)?;
        let is_predicted = middle.1.is_some_and(|point| {
            point.opacity == start.opacity
                && point.screen.distance(quintic) <= FLATNESS_TOLERANCE / 4.0
        });
        self.samples.extend([middle, b].into_iter().filter(|_| is_predicted));
        Ok(is_predicted)
    }

    /// Adds what follows `a`, up to and including `b`.
    fn refine_cell(&mut self, a: Sample, b: Sample, max_depth: u32) -> Result<()> {
        let mut refined = vec![(a, true)];
        self.subdivide(a, b, 0, max_depth, &mut refined)?;
        if let Some(points) = detect_band(&refined) {
            return self.add_envelope(&refined, &points);
        }
        for &[(previous, _), (sample, is_flat)] in refined.array_windows() {
            match is_flat {
                true => self.samples.push(sample),
                false => self.find_discontinuity(previous, sample)?,
            }
        }
        Ok(())
    }

    /// Appends the samples after `a` to `output`, each with whether the interval before it is flat.
    fn subdivide(
        &mut self,
        a: Sample,
        b: Sample,
        depth: u32,
        max_depth: u32,
        output: &mut Vec<(Sample, bool)>,
    ) -> Result<()> {
        if depth == max_depth {
            output.push((b, false));
            return Ok(());
        }
        // Off centre by a pseudo-random amount, since exact halves would alias a periodic function.
        let fraction =
            0.43 + 0.14 * (hash::combine_number(depth.into(), a.0) as f64 / u64::MAX as f64);
        let middle = self.evaluate(a.0 + (b.0 - a.0) * fraction)?;
        // After a reversal in this cell, a flat interval may still hide whole cycles.
        let has_reversed = || {
            output.array_windows().any(|[(a, _), (b, _), (c, _)]| {
                let Some(((a, b), c)) = a.1.zip(b.1).zip(c.1) else { return false };
                (b.screen - a.screen).dot(c.screen - b.screen) < 0.0
            })
        };
        if depth >= MIN_DEPTH
            && self.is_flat(a, middle, b)
            && (depth > MIN_DEPTH + 1 || !has_reversed())
        {
            output.extend([(middle, true), (b, true)]);
            return Ok(());
        }
        self.subdivide(a, middle, depth + 1, max_depth, output)?;
        self.subdivide(middle, b, depth + 1, max_depth, output)
    }

    /// Adds the highest and lowest point of each column of a band, and its last sample.
    fn add_envelope(&mut self, samples: &[(Sample, bool)], points: &[DVec2]) -> Result<()> {
        let (start, last) = (self.samples.len(), samples.len() - 1);
        for column in 0..BAND_COLUMNS {
            let [from, to] = [column, column + 1].map(|side| 1 + side * (last - 1) / BAND_COLUMNS);
            for direction in [DVec2::Y, -DVec2::Y] {
                let height = |index: usize| direction.dot(points[index]);
                let peak = (from..to).max_by(|&a, &b| height(a).total_cmp(&height(b)));
                let Some(peak) = peak else { continue };
                let bracket = [peak - 1, peak, peak + 1].map(|index| samples[index].0);
                let extremum = self.refine_extremum(bracket, direction, MAX_ENVELOPE_CALLS)?;
                self.samples.extend(extremum.first());
            }
        }
        let sign = (samples[last].0.0 - samples[0].0.0).signum();
        self.samples[start..].sort_by(|a, b| (a.0 * sign).total_cmp(&(b.0 * sign)));
        self.bands.push(start..self.samples.len());
        self.samples.push(samples[last].0);
        Ok(())
    }

    fn is_flat(&self, a: Sample, middle: Sample, b: Sample) -> bool {
        if screen_distance(a, middle).max(screen_distance(middle, b)) == f64::INFINITY {
            return false;
        }
        let (Some(a), Some(middle), Some(b)) = (a.1, middle.1, b.1) else { return true };
        let (a, middle, b) = (a.screen, middle.screen, b.screen);
        let is_outside = a.min(middle).min(b).cmpgt(self.half_size).any()
            || a.max(middle).max(b).cmplt(-self.half_size).any();
        let tolerance =
            if is_outside { 0.25 * a.distance(b) + FLATNESS_TOLERANCE } else { FLATNESS_TOLERANCE };
        // Across a jump or a pole, the midpoint stays near one end.
        distance_to_chord(middle, a, b, 0.3..0.7) <= tolerance
    }

    /// Bisects towards the widest gap. For a steep but continuous curve the gap vanishes.
    fn find_discontinuity(&mut self, a: Sample, b: Sample) -> Result<()> {
        let (mut left, mut right) = (a, b);
        while screen_distance(left, right) > DISCONTINUITY_THRESHOLD {
            match self.bisect(left, right)? {
                Some(middle) if screen_distance(left, middle) > screen_distance(middle, right) => {
                    right = middle
                }
                Some(middle) => left = middle,
                None if self.remaining_calls == 0 => break,
                None => {
                    self.samples.extend([left, (left.0, None), right]);
                    break;
                }
            }
        }
        self.samples.push(b);
        Ok(())
    }

    /// Refines each local extremum. An unbounded one is a pole whose two sides have the same sign.
    fn refine_extrema(&mut self) -> Result<()> {
        let samples = std::mem::take(&mut self.samples);
        for (index, &current) in samples.iter().enumerate() {
            let band = self.bands.get(self.bands.partition_point(|band| band.end < index));
            let around = samples.get(index.wrapping_sub(1)).zip(samples.get(index + 1));
            let around = around.filter(|_| band.is_none_or(|band| index < band.start));
            let Some((&before @ (_, Some(a)), &after @ (_, Some(b)), Some(point))) =
                around.map(|(before, after)| (before, after, current.1))
            else {
                self.samples.push(current);
                continue;
            };
            let is_peak = |direction: &DVec2| {
                direction.dot(point.screen - a.screen) > 0.0
                    && direction.dot(point.screen - b.screen) >= 0.0
            };
            let mut added =
                match [DVec2::Y, -DVec2::Y, DVec2::X, -DVec2::X].into_iter().find(is_peak) {
                    Some(direction) => {
                        self.refine_extremum([before, current, after], direction, usize::MAX)?
                    }
                    None => Vec::new(),
                };
            let is_later = |t: f64| (t - current.0) * (after.0 - before.0) > 0.0;
            let insert_index =
                added.iter().position(|other| is_later(other.0)).unwrap_or(added.len());
            if insert_index == 0 || insert_index == added.len() {
                added.insert(insert_index, current);
            }
            self.samples.extend(added);
        }
        Ok(())
    }

    /// The extremum, or the two sides of a pole with a discontinuity between them.
    fn refine_extremum(
        &mut self,
        [mut a, mut top, mut b]: [Sample; 3],
        direction: DVec2,
        max_calls: usize,
    ) -> Result<Vec<Sample>> {
        let height =
            |sample: Sample| sample.1.map_or(f64::INFINITY, |point| direction.dot(point.screen));
        for _ in 0..max_calls {
            let is_unresolved =
                height(top) - height(a).min(height(b)) > 0.01 + 1e-9 * height(a).abs();
            if !is_unresolved {
                break;
            }
            let is_left = (top.0 - a.0).abs() > (b.0 - top.0).abs();
            match self.bisect(top, if is_left { a } else { b })? {
                Some(next) if height(next) > height(top) => {
                    (a, top, b) = if is_left { (a, next, top) } else { (top, next, b) }
                }
                Some(next) if is_left => a = next,
                Some(next) => b = next,
                None if self.remaining_calls > 0
                    && screen_distance(a, top).max(screen_distance(top, b))
                        > DISCONTINUITY_THRESHOLD =>
                {
                    return Ok(vec![a, (top.0, None), b]);
                }
                None => break,
            }
        }
        Ok(vec![top])
    }

    fn split_pieces(&self) -> Vec<Polyline> {
        let (mut pieces, mut last) = (Vec::<Polyline>::new(), None::<Sample>);
        for run in self.samples.split(|sample| sample.1.is_none()) {
            let (Some(&first @ (_, Some(point))), Some(&end)) = (run.first(), run.last()) else {
                continue;
            };
            if (end.0 - first.0).abs() <= 1e3 * self.min_step {
                continue;
            }
            // A removable singularity, as in sin(x) / x, does not split a piece.
            let is_joined = |last: Sample| {
                (first.0 - last.0).abs() <= 1e3 * self.min_step
                    && screen_distance(last, first) <= DISCONTINUITY_THRESHOLD
            };
            let mut points: Vec<_> =
                run.iter().filter_map(|sample| Some(sample.1?.local)).collect();
            points.dedup();
            match pieces.last_mut().filter(|_| last.is_some_and(is_joined)) {
                Some(piece) => piece.points.extend(points),
                None => pieces.push(Polyline { points, opacity: point.opacity }),
            }
            last = Some(end);
        }
        pieces
    }
}
