//! A separable Gaussian filter in 16-bit integers, which the compiler vectorises.
//!
//! vello_cpu's filter is scalar, and takes most of the time of a frame whose shadows change.

/// Blurs premultiplied `pixels`, whose rows of `stride` pixels each end in at least
/// `3 * std_deviation` transparent ones. `std_deviation` must be positive.
pub fn apply_gaussian(pixels: &mut [u32], stride: usize, std_deviation: f64) {
    let radius = (3.0 * std_deviation).ceil() as usize;
    let get_density = |distance: usize| libm::exp(-0.5 * (distance as f64 / std_deviation).powi(2));
    let total = 1.0 + 2.0 * (1..=radius).map(get_density).sum::<f64>();
    let get_weight = |distance| (256.0 * get_density(distance) / total).round() as u16;
    let weights = Vec::from_iter((1..=radius).map(get_weight));
    // The weights add up to exactly 256, so that a flat area keeps its colour.
    let centre_weight = 256 - 2 * weights.iter().sum::<u16>();
    let bytes: &mut [u8] = bytemuck::cast_slice_mut(pixels);
    let mut sums = Vec::with_capacity(bytes.len());
    for step in [4 * stride, 4] {
        sums.extend(bytes.iter().map(|&byte| 128 + centre_weight * u16::from(byte)));
        for (index, &weight) in weights.iter().enumerate() {
            let shift = ((index + 1) * step).min(bytes.len());
            add_weighted(&mut sums[shift..], bytes, weight);
            add_weighted(&mut sums, &bytes[shift..], weight);
        }
        bytes.iter_mut().zip(&sums).for_each(|(byte, sum)| *byte = (sum >> 8) as u8);
        sums.clear();
    }
}

fn add_weighted(sums: &mut [u16], bytes: &[u8], weight: u16) {
    sums.iter_mut().zip(bytes).for_each(|(sum, &byte)| *sum += weight * u16::from(byte));
}
