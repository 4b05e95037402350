//! The extent of a curve, for a plot's `auto` range.

use glam::DVec3;

use crate::base::diagnostic::Result;

const INTERVALS: u32 = 400;
/// Beside a pole, this fraction of the samples lies outside the extent.
const POLE_FRACTION: f64 = 0.04;
/// The steps of the search for an extremum. If the second half of them still gains, it is a pole.
const SEARCH_STEPS: u32 = 24;

/// Points that span the curve `at` from 0 to 1, with its extrema and without its poles.
pub fn sample_extent(at: &mut dyn FnMut(f64) -> Result<Option<DVec3>>) -> Result<Vec<DVec3>> {
    let mut samples = Vec::new();
    for index in 0..=INTERVALS {
        let t = f64::from(index) / f64::from(INTERVALS);
        samples.extend(at(t)?.map(|point| (t, point)));
    }
    let outlier_count = (POLE_FRACTION * samples.len() as f64) as usize;
    for direction in [DVec3::Y, DVec3::NEG_Y, DVec3::X, DVec3::NEG_X] {
        let height = |sample: &(f64, DVec3)| direction.dot(sample.1);
        samples.sort_by(|a, b| height(a).total_cmp(&height(b)));
        let Some(&(mut peak)) = samples.last() else { break };
        let spread = height(&samples[samples.len() - 1 - outlier_count.min(samples.len() - 1)])
            - height(&samples[0]);
        let (mut step, mut early_height) = (1.0 / f64::from(INTERVALS), 0.0);
        for index in 0..SEARCH_STEPS {
            step /= 2.0;
            for t in [peak.0 - step, peak.0 + step].into_iter().filter(|t| (0.0..=1.0).contains(t))
            {
                let next = at(t)?.map(|point| (t, point));
                peak = next.filter(|next| height(next) > height(&peak)).unwrap_or(peak);
            }
            if index == SEARCH_STEPS / 2 {
                early_height = height(&peak);
            }
        }
        // A sample can also lie within rounding error of the pole, so that no search gains on it.
        let neighbour = at((peak.0 - step).abs())?.map_or(height(&peak), |it| direction.dot(it));
        let gain = height(&peak) - early_height.min(neighbour);
        if gain > 0.01 * (early_height.abs() + spread) {
            samples.truncate(samples.len().saturating_sub(outlier_count));
        } else {
            samples.push(peak);
        }
    }
    Ok(samples.into_iter().map(|(_, point)| point).collect())
}
