//! Colour gradients, independent of the box that they span.

use super::colour::Colour;
use super::hash;

/// The number of sRGB segments that approximate one that is interpolated in Oklab.
const SRGB_SEGMENTS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ColourStop {
    /// From 0 to 1.
    pub offset: f32,
    pub colour: Colour,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Gradient {
    /// The direction of a linear gradient, anticlockwise from left-to-right.
    pub angle: f64,
    /// 0 is linear and 1 is radial. Between them the centre recedes, so the two blend continuously.
    pub curvature: f64,
    /// At least one, sorted by offset.
    stops: Vec<ColourStop>,
    mean_colour: Colour,
}

impl Gradient {
    /// `stops` must not be empty.
    pub fn new(angle: f64, curvature: f64, mut stops: Vec<ColourStop>) -> Self {
        stops.sort_by(|a, b| a.offset.total_cmp(&b.offset));
        // Each stop covers the interval between the midpoints to its neighbours.
        let get_boundary = |index: usize| match index {
            0 => 0.0,
            _ => stops.get(index).map_or(1.0, |next| (stops[index - 1].offset + next.offset) / 2.0),
        };
        let mean_colour = Colour::blend(stops.iter().enumerate().map(|(index, stop)| {
            (f64::from(get_boundary(index + 1) - get_boundary(index)), stop.colour)
        }));
        Self { angle, curvature, stops, mean_colour }
    }

    /// A gradient that has `colour` everywhere.
    pub fn from_colour(colour: Colour) -> Self {
        Self::new(0.0, 0.0, vec![ColourStop { offset: 0.0, colour }])
    }

    pub fn stops(&self) -> &[ColourStop] {
        &self.stops
    }

    /// The colour that represents the gradient where only one can be used.
    pub fn mean_colour(&self) -> Colour {
        self.mean_colour
    }

    /// Whether `colour` is [`Self::mean_colour`] at any opacity.
    pub fn is_represented_by(&self, colour: Colour) -> bool {
        colour.0[..3] == self.mean_colour.0[..3]
    }

    pub fn sample_colour(&self, offset: f32) -> Colour {
        let index = self.stops.partition_point(|stop| stop.offset <= offset);
        let before = self.stops[index.saturating_sub(1)];
        match self.stops.get(index).filter(|_| index > 0) {
            Some(after) => {
                let fraction = (offset - before.offset) / (after.offset - before.offset);
                before.colour.mix(after.colour, fraction.into())
            }
            None => before.colour,
        }
    }

    pub fn map_colours(&self, map: impl Fn(Colour) -> Colour) -> Self {
        let stops = self.stops.iter().map(|stop| ColourStop { colour: map(stop.colour), ..*stop });
        Self::new(self.angle, self.curvature, stops.collect())
    }

    /// Stops that give this gradient when they are interpolated in sRGB, as back ends do.
    pub fn to_srgb_stops(&self) -> Vec<ColourStop> {
        let segment_count = (16 * SRGB_SEGMENTS / self.stops.len()).clamp(1, SRGB_SEGMENTS);
        let mut stops = Vec::with_capacity(self.stops.len() * (segment_count + 1));
        for &[from, to] in self.stops.array_windows() {
            for index in 0..=segment_count {
                let fraction = index as f32 / segment_count as f32;
                let mut colour = from.colour.mix(to.colour, fraction.into());
                // SVG does not premultiply, so a transparent end needs the hue of the other end.
                if colour.alpha() == 0.0 {
                    colour = from.colour.mix(to.colour, 0.5).with_alpha(0.0);
                }
                let offset = (from.offset + (to.offset - from.offset) * fraction).min(to.offset);
                stops.push(ColourStop { offset, colour });
            }
        }
        stops.dedup();
        if stops.is_empty() { self.stops.clone() } else { stops }
    }

    /// A platform-independent hash of the stops.
    pub fn hash_stops(&self) -> u64 {
        let numbers =
            self.stops.iter().flat_map(|stop| stop.colour.0.into_iter().chain([stop.offset]));
        numbers.fold(0, |all, number| hash::combine_number(all, number.into()))
    }

    /// The weighted sum of gradients. Weights add up to 1, and may be negative.
    pub fn blend(terms: &[(f64, &Self)]) -> Self {
        // A single colour has no shape, and a radial gradient has no angle.
        let shaped = || terms.iter().filter(|(_, term)| term.stops.len() > 1);
        let curvature = compute_weighted_mean(shaped().map(|(w, term)| (*w, term.curvature)));
        let linear = shaped().filter(|(_, term)| term.curvature < 1.0);
        let angle = compute_weighted_mean(linear.map(|(weight, term)| (*weight, term.angle)));
        let stop_count = terms[0].1.stops.len();
        let stops = if terms.iter().all(|(_, term)| term.stops.len() == stop_count) {
            let blend_stop = |index: usize| {
                let stops = || terms.iter().map(|(weight, term)| (*weight, term.stops[index]));
                let offset: f32 = stops().map(|(weight, stop)| weight as f32 * stop.offset).sum();
                let colour = Colour::blend(stops().map(|(weight, stop)| (weight, stop.colour)));
                ColourStop { offset: offset.clamp(0.0, 1.0), colour }
            };
            (0..stop_count).map(blend_stop).collect()
        } else {
            let stops = shaped().flat_map(|(_, term)| &term.stops);
            let mut offsets = Vec::from_iter(stops.map(|stop| stop.offset));
            offsets.sort_by(f32::total_cmp);
            offsets.dedup();
            let blend_stop = |offset| {
                let samples =
                    terms.iter().map(|(weight, term)| (*weight, term.sample_colour(offset)));
                ColourStop { offset, colour: Colour::blend(samples) }
            };
            offsets.into_iter().map(blend_stop).collect()
        };
        Self::new(angle, curvature.clamp(0.0, 1.0), stops)
    }
}

/// The first value if the weights add up to 0, and 0 if there are no terms.
fn compute_weighted_mean(mut terms: impl Iterator<Item = (f64, f64)>) -> f64 {
    let Some((first_weight, first)) = terms.next() else { return 0.0 };
    let (total, sum) = terms.fold((first_weight, 0.0), |(total, sum), (weight, value)| {
        (total + weight, sum + weight * (value - first))
    });
    if total.abs() < 1e-9 { first } else { first + sum / total }
}
