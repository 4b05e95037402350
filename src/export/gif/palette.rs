//! Colour quantisation for GIF frames.
//!
//! Flat colours must stay exact: each delta frame has its own palette, so a colour that differed
//! between two frames would reveal the delta's rectangle. This is median cut without dithering,
//! in which a dominant colour represents its box.

use rustc_hash::FxHashMap;

pub type Rgb = [u8; 3];

/// The palette index reserved for transparent pixels.
pub const TRANSPARENT_INDEX: u8 = 0;
const MAX_COLOURS: usize = 255;

/// A palette of red, green and blue bytes, and an index into it for each pixel.
pub fn quantise(pixels: &[Option<Rgb>]) -> (Vec<u8>, Vec<u8>) {
    let runs = || pixels.chunk_by(|a, b| a == b).map(|run| (run[0], run.len()));
    let mut counts = FxHashMap::<Rgb, usize>::default();
    for (colour, length) in runs() {
        if let Some(colour) = colour {
            *counts.entry(colour).or_default() += length;
        }
    }
    let mut colours: Vec<ColourCount> =
        counts.into_iter().map(|(colour, count)| ColourCount { colour, count }).collect();
    colours.sort_unstable_by_key(|entry| entry.colour);

    let mut palette = vec![0; 3];
    let mut indices = FxHashMap::default();
    for (index, group) in (1..=u8::MAX).zip(median_cut(&mut colours)) {
        palette.extend(group.representative());
        indices.extend(group.colours.iter().map(|entry| (entry.colour, index)));
    }
    let mut indexed = Vec::with_capacity(pixels.len());
    for (colour, length) in runs() {
        indexed.resize(
            indexed.len() + length,
            colour.map_or(TRANSPARENT_INDEX, |colour| indices[&colour]),
        );
    }
    (palette, indexed)
}

struct ColourCount {
    colour: Rgb,
    count: usize,
}

struct ColourBox<'a> {
    colours: &'a mut [ColourCount],
    mean: [f64; 3],
    /// The channel that varies most, and its sum of squared errors.
    widest: (usize, f64),
}

impl<'a> ColourBox<'a> {
    fn new(colours: &'a mut [ColourCount]) -> Self {
        let sum = |term: &dyn Fn(Rgb) -> f64| -> f64 {
            colours.iter().map(|entry| entry.count as f64 * term(entry.colour)).sum()
        };
        let pixels = sum(&|_| 1.0);
        let mean = [0, 1, 2].map(|channel| sum(&|colour| colour[channel].into()) / pixels);
        let errors = (0..3).map(|channel| {
            (channel, sum(&|colour| (f64::from(colour[channel]) - mean[channel]).powi(2)))
        });
        let widest = errors.max_by(|a, b| a.1.total_cmp(&b.1)).expect("three channels");
        Self { colours, mean, widest }
    }

    fn split(self) -> [Self; 2] {
        let channel = self.widest.0;
        self.colours.sort_by_key(|entry| entry.colour[channel]);
        let middle = self
            .colours
            .partition_point(|entry| f64::from(entry.colour[channel]) <= self.mean[channel]);
        let (low, high) = self.colours.split_at_mut(middle);
        [Self::new(low), Self::new(high)]
    }

    fn representative(&self) -> Rgb {
        let pixels: usize = self.colours.iter().map(|entry| entry.count).sum();
        let flat = self.colours.iter().find(|entry| entry.count * 3 > pixels);
        flat.map_or(self.mean.map(|channel_value| channel_value.round() as u8), |entry| {
            entry.colour
        })
    }
}

fn median_cut(colours: &mut [ColourCount]) -> Vec<ColourBox<'_>> {
    let mut groups = Vec::from_iter((!colours.is_empty()).then(|| ColourBox::new(colours)));
    while groups.len() < MAX_COLOURS {
        let mixed = (0..groups.len()).filter(|&at| groups[at].colours.len() > 1);
        let worst = mixed.max_by(|&a, &b| groups[a].widest.1.total_cmp(&groups[b].widest.1));
        let Some(worst) = worst else { break };
        let halves = groups.swap_remove(worst).split();
        groups.extend(halves);
    }
    groups
}

#[cfg(test)]
mod tests {
    use super::*;

    fn round_trip(pixels: &[Option<Rgb>]) -> Vec<Option<Rgb>> {
        let (palette, indices) = quantise(pixels);
        let colour = |index: u8| {
            (index != TRANSPARENT_INDEX).then(|| palette.as_chunks().0[usize::from(index)])
        };
        indices.into_iter().map(colour).collect()
    }

    #[test]
    fn up_to_255_colours_are_exact() {
        let pixels = Vec::from_iter(
            (0..255)
                .map(|channel_value| Some([channel_value, 7, 255 - channel_value]))
                .chain([None]),
        );
        assert_eq!(round_trip(&pixels), pixels);
    }

    #[test]
    fn among_many_colours_a_flat_one_is_exact_and_the_rest_are_near() {
        let flat = Some([101, 102, 0]);
        let ramp = (0..4096).map(|at: u32| Some([(at % 64 * 4) as u8, (at / 64 * 4) as u8, 0]));
        let pixels = Vec::from_iter([flat; 500].into_iter().chain(ramp));
        let actual = round_trip(&pixels);
        assert_eq!(actual[0], flat);
        // 255 boxes over a square of 256 are about 16 wide.
        for (actual, expected) in actual.iter().flatten().zip(pixels.iter().flatten()) {
            assert!((0..3).all(|channel| actual[channel].abs_diff(expected[channel]) <= 24));
        }
    }
}
