//! Path operations: trimming, centroids and ray intersection.

use std::ops::Range;

use kurbo::common::GAUSS_LEGENDRE_COEFFS_16;
use kurbo::{
    BezPath, CubicBez, Line, ParamCurve, ParamCurveArclen, ParamCurveDeriv, PathEl, PathSeg, Point,
    Vec2,
};

/// From this many lines on, a chain of them is sliced by a search, and copied in one piece.
const MIN_LONG_POLYLINE: usize = 256;

/// The elements from each `MoveTo` up to the next.
pub fn subpaths(path: &BezPath) -> impl Iterator<Item = &[PathEl]> {
    path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)))
}

/// kurbo subdivides a curve a million times in pursuit of an accuracy below its rounding error.
fn clamp_accuracy(segment: PathSeg, accuracy: f64) -> f64 {
    let CubicBez { p0, p1, p2, p3 } = segment.to_cubic();
    let magnitude: f64 = [p0, p1, p2, p3].iter().map(|it| it.x.abs() + it.y.abs()).sum();
    accuracy.max(magnitude * 1e-13).max(1e-100)
}

/// The length of `segment`, in bounded time. It is infinite if its square would not be finite.
pub fn measure_segment(segment: PathSeg, accuracy: f64) -> f64 {
    if let PathSeg::Line(line) = segment {
        return line.length();
    }
    match clamp_accuracy(segment, accuracy) {
        accuracy @ ..1e130 if segment.is_finite() => segment.arclen(accuracy),
        _ => f64::INFINITY,
    }
}

pub fn measure_path(elements: &[PathEl], accuracy: f64) -> f64 {
    kurbo::segments(elements.iter().copied()).map(|it| measure_segment(it, accuracy)).sum()
}

/// The nanoseconds to convert huge arcs in SVG path `data` to curves, at most. Their count is about
/// the sixth root of the radius, which kurbo may first scale by the distance between the ends.
pub fn estimate_arc_cost(data: &str) -> f64 {
    let Some(start) = data.find(['a', 'A']) else { return 0.0 };
    let (mut digit_count, mut exponent) = (0, 0.0f64);
    for digits in data.split(|c: char| !c.is_ascii_digit()).filter(|it| !it.is_empty()) {
        let before = &data[..digits.as_ptr().addr() - data.as_ptr().addr()];
        if before.strip_suffix('+').unwrap_or(before).ends_with(['e', 'E']) {
            exponent = exponent.max(digits.parse().unwrap_or(f64::INFINITY));
        } else if !before.ends_with('.') {
            digit_count = digit_count.max(digits.len());
        }
    }
    let magnitude = digit_count as f64 + exponent;
    // The bound is far too high for ordinary numbers, which minifiers also join to an arc's flags.
    let curves_per_arc = if magnitude > 7.0 { libm::exp10(magnitude / 3.0 + 1.0) } else { 0.0 };
    // An arc takes about ten bytes or more, and a curve 20 ns.
    (data.len() - start) as f64 * 2.0 * curves_per_arc
}

/// The first `fraction` of the path's length. Subpaths that are complete stay closed.
pub fn trim_path(path: &BezPath, fraction: f64) -> BezPath {
    slice_path(path, 0.0..fraction)
}

/// The part between two fractions of the path's length. Subpaths that are complete stay closed.
pub fn slice_path(path: &BezPath, fractions: Range<f64>) -> BezPath {
    if fractions.start <= 0.0 && fractions.end >= 1.0 {
        return path.clone();
    }
    if let [PathEl::MoveTo(_), lines @ ..] = path.elements()
        && lines.len() >= MIN_LONG_POLYLINE
        && lines.iter().all(|element| matches!(element, PathEl::LineTo(_)))
    {
        return slice_polyline(path.elements(), fractions);
    }
    let accuracy = path.control_box().size().max_side() * 1e-7;
    let length = |segment: PathSeg| measure_segment(segment, accuracy);
    let total_length: f64 = path.segments().map(length).sum();
    // The distances from the current position to both ends of the slice.
    let (mut start, mut end) = (fractions.start * total_length, fractions.end * total_length);
    let mut slice = BezPath::new();
    for subpath in subpaths(path) {
        if end <= start.max(0.0) || !end.is_finite() {
            break;
        }
        let segments = || kurbo::segments(subpath.iter().copied());
        let subpath_length: f64 = segments().map(length).sum();
        if start <= 0.0 && subpath_length <= end {
            slice.extend(subpath.iter().copied());
            end -= subpath_length;
            continue;
        }
        let mut is_started = false;
        for segment in segments() {
            let segment_length = length(segment);
            if start < segment_length && end > 0.0 {
                let mut part = segment;
                if start > 0.0 || end < segment_length {
                    let accuracy = clamp_accuracy(segment, accuracy);
                    let [from, to] =
                        [start, end].map(|distance| segment.inv_arclen(distance, accuracy));
                    part = segment.subsegment(from.max(0.0)..to.min(1.0));
                }
                if !std::mem::replace(&mut is_started, true) {
                    slice.move_to(part.start());
                }
                slice.push(part.as_path_el());
            }
            (start, end) = (start - segment_length, end - segment_length);
        }
    }
    slice
}

/// A path of straight lines as `count` consecutive pieces of equal length.
pub fn split_polyline(path: &BezPath, count: usize) -> Vec<BezPath> {
    let lines = || path.segments().map(|segment| Line::new(segment.start(), segment.end()));
    let piece_length = lines().map(Line::length).sum::<f64>() / count as f64;
    let (mut pieces, mut distance) = (vec![BezPath::new(); count], 0.0);
    for line in lines().filter(|line| line.length() > 0.0) {
        let get_index = |distance: f64| ((distance / piece_length) as usize).min(count - 1);
        let get_point =
            |index: usize| match (index as f64 * piece_length - distance) / line.length() {
                ..=0.0 => line.p0,
                1.0.. => line.p1,
                t => line.eval(t),
            };
        let last = get_index(distance + line.length());
        for (index, piece) in pieces.iter_mut().enumerate().take(last + 1).skip(get_index(distance))
        {
            if piece.current_position() != Some(get_point(index)) {
                piece.move_to(get_point(index));
            }
            piece.line_to(get_point(index + 1));
        }
        distance += line.length();
    }
    pieces
}

/// Like [`slice_path`], for a `MoveTo` that is followed only by at least one `LineTo`.
fn slice_polyline(elements: &[PathEl], fractions: Range<f64>) -> BezPath {
    let get_point = |index: usize| elements[index].end_point().unwrap_or_default();
    let mut total = 0.0;
    // The distance along the chain to the end of each line.
    let distances = Vec::from_iter((1..elements.len()).map(|index| {
        total += get_point(index).distance_squared(get_point(index - 1)).sqrt();
        total
    }));
    let (start, end) = (fractions.start.max(0.0) * total, fractions.end.min(1.0) * total);
    if end <= start || !end.is_finite() {
        return BezPath::new();
    }
    let first = distances.partition_point(|&distance| distance <= start);
    let last = distances.partition_point(|&distance| distance < end);
    let locate = |line: usize, distance: f64| {
        let before = line.checked_sub(1).map_or(0.0, |previous| distances[previous]);
        get_point(line).lerp(get_point(line + 1), (distance - before) / (distances[line] - before))
    };
    let ends = [PathEl::MoveTo(locate(first, start)), PathEl::LineTo(locate(last, end))];
    BezPath::from_vec([&ends[..1], &elements[first + 1..last + 1], &ends[1..]].concat())
}

/// The centroid of the area if the path is closed and has one, or else of the length.
/// A path with no length gives its point, and an empty one the origin.
pub fn compute_centroid(path: &BezPath) -> Point {
    let bounds = path.control_box();
    // Measuring from `middle` preserves precision for a small shape far from the origin.
    let middle = bounds.center();
    let (mut area, mut area_moment) = (0.0, Vec2::ZERO);
    let (mut length, mut length_moment) = (0.0, Vec2::ZERO);
    for segment in path.segments() {
        let mut add = |weight: f64, point: Point, velocity: Vec2| {
            let offset = point - middle;
            let (swept, step) = (weight * offset.cross(velocity) / 2.0, weight * velocity.length());
            (area, area_moment) = (area + swept, area_moment + offset * (swept * 2.0 / 3.0));
            (length, length_moment) = (length + step, length_moment + offset * step);
        };
        if let PathSeg::Line(line) = segment {
            add(1.0, line.midpoint(), line.p1 - line.p0);
            continue;
        }
        let (curve, velocity) = (segment.to_cubic(), segment.to_cubic().deriv());
        for (weight, node) in GAUSS_LEGENDRE_COEFFS_16 {
            let t = (node + 1.0) / 2.0;
            add(weight / 2.0, curve.eval(t), velocity.eval(t).to_vec2());
        }
    }
    let closed = subpaths(path).all(|subpath| subpath.last() == Some(&PathEl::ClosePath));
    let (area_centroid, length_centroid) =
        (middle + area_moment / area, middle + length_moment / length);
    // The lobes of a figure of eight cancel, which can throw the centroid far outside it.
    if closed && area.abs() > length * length * 1e-12 && bounds.contains(area_centroid) {
        area_centroid
    } else if length_centroid.is_finite() {
        length_centroid
    } else {
        middle
    }
}

/// Where the ray from `inside` through `towards` last crosses the outline, or else `inside`.
pub fn find_exit_point(path: &BezPath, inside: Point, towards: Point) -> Point {
    let bounds = path.control_box().union_pt(inside);
    let ray_length = 2.0 * (bounds.width() + bounds.height());
    let ray = Line::new(inside, inside + (towards - inside).normalize() * ray_length);
    if !ray.is_finite() || ray_length == 0.0 {
        return inside;
    }
    let crossings = path.segments().flat_map(|segment| segment.intersect_line(ray));
    ray.eval(crossings.map(|crossing| crossing.line_t).fold(0.0, f64::max))
}

pub fn polygon_path(corners: impl IntoIterator<Item = Point>) -> BezPath {
    let mut corners = corners.into_iter();
    let Some(first) = corners.next() else { return BezPath::new() };
    let sides = corners.map(PathEl::LineTo).chain([PathEl::ClosePath]);
    [PathEl::MoveTo(first)].into_iter().chain(sides).collect()
}
