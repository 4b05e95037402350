//! Fits a dash pattern to an outline.

use kurbo::PathEl;

use crate::graphics::display_list::Stroke;
use crate::graphics::path_ops::measure_path;

/// Whether `subpath` ends where it starts, as a full arc or a periodic curve does.
pub fn is_closed(subpath: &[PathEl]) -> bool {
    let [PathEl::MoveTo(start), _, .., last] = subpath else { return false };
    last.end_point().is_none_or(|end| end.distance(*start) < 1e-3)
}

/// `stroke` with its pattern scaled to a whole number of periods if `subpath` is closed, so that the
/// last dash does not merge with the first. Round caps are subtracted from the dashes.
pub fn fit_dashes(stroke: &Stroke, subpath: &[PathEl]) -> Stroke {
    let Some(lengths) = stroke.dash_pattern() else { return stroke.clone() };
    let mut pattern = lengths.repeat(1 + lengths.len() % 2);
    if stroke.has_dots() {
        for [dash, gap] in pattern.as_chunks_mut().0 {
            let cap_length = stroke.width.min(*dash);
            (*dash, *gap) = (*dash - cap_length, *gap + cap_length);
        }
    }
    if is_closed(subpath) {
        let period_count = measure_path(subpath, 1e-3) / pattern.iter().sum::<f64>();
        if period_count.is_normal() {
            let scale = period_count / period_count.round().max(1.0);
            pattern.iter_mut().for_each(|length| *length *= scale);
        }
    }
    Stroke { dash: Some(pattern.into()), ..stroke.clone() }
}
