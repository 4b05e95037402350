//! Encodes a mix as AAC-LC, in constant memory.
//!
//! Each run of sound between silences is encoded alone, so that its packets stay the same when it
//! moves by whole packets. `rusty_aac` buffers its whole input, so a long run is encoded in
//! overlapping segments. A packet depends on its neighbours only through the shape of its MDCT
//! window, so two segments join without an artefact at any packet for which both chose the same window.

use std::ops::Range;

use rusty_aac::{AacEncoder, AacEncoderConfig, WindowShape};
use xxhash_rust::xxh3::xxh3_128;

use crate::audio::{Mixer, SAMPLE_RATE};
use crate::base::diagnostic::Result;
use crate::fs::segment_cache::{Packet, SegmentCache};

pub const BITRATE: u32 = 128_000;
/// The samples per packet, and also the encoder's delay.
pub const PACKET_SAMPLES: usize = 1024;
/// About 11 seconds.
const SEGMENT_PACKETS: usize = 512;
/// The packets that consecutive segments share, among which they are joined.
const OVERLAP_PACKETS: usize = 12;
/// The packets that are discarded at each end of a segment, where the encoder lacks context.
const MARGIN_PACKETS: usize = 4;
/// The silent packets at each end of a run, in which the window returns to its long shape.
const PADDING_PACKETS: i64 = 2;
/// Encoding a shorter segment costs about as much as a cache entry.
const MIN_CACHED_PACKETS: i64 = 32;

/// Passes each raw packet to `write_packet`. The first one only primes the decoder.
pub fn encode(
    mixer: &Mixer,
    range: Range<i64>,
    cache: Option<&SegmentCache>,
    mut write_packet: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let silent_packet = encode_samples(&[0.0; (2 * MARGIN_PACKETS + 1) * PACKET_SAMPLES]).remove(0);
    // Packet `n` covers the blocks of samples `n - 1` and `n`.
    let get_block_start = |block: i64| range.start + block * PACKET_SAMPLES as i64;
    let is_silent = |&packet: &i64| {
        let (first, last) = (packet - 1 - PADDING_PACKETS, packet + PADDING_PACKETS);
        mixer.is_silent(&(get_block_start(first)..get_block_start(last + 1)))
    };
    let packet_count = 1 + ((range.end - range.start) as usize).div_ceil(PACKET_SAMPLES) as i64;
    let mut start = 0;
    while start < packet_count {
        let end = (start..packet_count).find(is_silent).unwrap_or(packet_count);
        if end == start {
            write_packet(&silent_packet)?;
        }
        let encode_segment = |packets: Range<usize>| {
            let packets = start + packets.start as i64..end.min(start + packets.end as i64);
            let blocks = packets.start - MARGIN_PACKETS as i64..packets.end + MARGIN_PACKETS as i64;
            let get_offset = |block: i64| (block - blocks.start) as usize * PACKET_SAMPLES;
            let mut samples = vec![0.0; get_offset(blocks.end)];
            // The margins omit the neighbouring runs.
            let mixed = blocks.start.max(start - 1)..blocks.end.min(end);
            let target = &mut samples[get_offset(mixed.start)..get_offset(mixed.end)];
            mixer.fill(get_block_start(mixed.start), target)?;
            let is_cached = packets.end - packets.start >= MIN_CACHED_PACKETS;
            Ok(load_or_encode(&samples, cache.filter(|_| is_cached)))
        };
        join_segments((end - start) as usize, SEGMENT_PACKETS, encode_segment, &mut write_packet)?;
        start = end.max(start + 1);
    }
    Ok(())
}

fn load_or_encode(samples: &[f32], cache: Option<&SegmentCache>) -> Vec<Packet> {
    let Some(cache) = cache else { return encode_samples(samples) };
    let key = xxh3_128(bytemuck::cast_slice(samples));
    cache.load(key).unwrap_or_else(|| {
        let packets = encode_samples(samples);
        cache.store(key, &packets);
        packets
    })
}

fn join_segments(
    packet_count: usize,
    segment_size: usize,
    encode_segment: impl Fn(Range<usize>) -> Result<Vec<Packet>>,
    mut write_packet: impl FnMut(&[u8]) -> Result<()>,
) -> Result<()> {
    let mut overlap = Vec::<Packet>::new();
    for start in (0..packet_count).step_by(segment_size) {
        let count = segment_size.min(packet_count - start);
        let mut packets = encode_segment(start..start + count + OVERLAP_PACKETS)?;
        for (previous, packet) in overlap.into_iter().zip(&mut packets) {
            if read_window_sequence(&previous) == read_window_sequence(packet) {
                break;
            }
            *packet = previous;
        }
        overlap = packets.split_off(count);
        packets.iter().try_for_each(|packet| write_packet(packet))?;
    }
    Ok(())
}

/// Encodes whole packets, and returns those between the margins.
fn encode_samples(samples: &[f32]) -> Vec<Packet> {
    // On pure tones, the default sine window's spectral leakage costs 5 to 9 dB of SNR.
    let window_shape = WindowShape::Kbd;
    let mut encoder = AacEncoder::new(AacEncoderConfig {
        bitrate_bps: BITRATE,
        window_shape,
        ..Default::default()
    });
    encoder.push_pcm(samples, 1, SAMPLE_RATE).expect("mono at 48 kHz is supported");
    encoder.finish();
    let packets = std::iter::from_fn(|| encoder.next_packet().ok().map(|packet| packet.data));
    packets.take(samples.len() / PACKET_SAMPLES - MARGIN_PACKETS).skip(MARGIN_PACKETS).collect()
}

/// In a single channel element, `window_sequence` follows 16 bits of identifiers and gain.
fn read_window_sequence(packet: &[u8]) -> u8 {
    packet[2] >> 6
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn aliasing_cancels_where_segments_disagree_about_transients() {
        const PACKET_COUNT: usize = 320;
        const SEGMENT_SIZE: usize = 16;
        // The encoder's transient threshold is relative to a segment's mean energy. So a quiet
        // onset at a seam is a transient only for the one of its segments without a loud burst.
        let sample = |index: usize| {
            let packet = (index / PACKET_SAMPLES).saturating_sub(MARGIN_PACKETS);
            let amplitude = match packet % (4 * SEGMENT_SIZE) {
                SEGMENT_SIZE => 0.005,
                6..10 => 0.8,
                _ => 0.0005,
            };
            amplitude * (index as f32 * 0.1).sin()
        };
        let samples = Vec::from_iter((0..(PACKET_COUNT + 32) * PACKET_SAMPLES).map(sample));
        let encode_segment = |packets: Range<usize>| {
            let end = packets.end + 2 * MARGIN_PACKETS;
            Ok(encode_samples(&samples[packets.start * PACKET_SAMPLES..end * PACKET_SAMPLES]))
        };
        let mut sequences = Vec::new();
        join_segments(PACKET_COUNT, SEGMENT_SIZE, encode_segment, |packet| {
            sequences.push(read_window_sequence(packet));
            Ok(())
        })
        .unwrap();
        // In ISO 14496-3, 0 is long, 1 is long to short, 2 is short and 3 is short to long.
        let count_mismatches = |sequences: &[u8]| {
            let is_mismatch = |[a, b]: &&[u8; 2]| matches!(a, 1 | 2) != matches!(b, 2 | 3);
            sequences.array_windows().filter(is_mismatch).count()
        };
        assert_eq!((sequences.len(), count_mismatches(&sequences)), (PACKET_COUNT, 0));

        let starts = (0..PACKET_COUNT).step_by(SEGMENT_SIZE);
        let concatenated = starts.flat_map(|start| {
            let packets = encode_segment(start..start + SEGMENT_SIZE + OVERLAP_PACKETS).unwrap();
            packets.into_iter().take(SEGMENT_SIZE).map(|packet| read_window_sequence(&packet))
        });
        assert_ne!(count_mismatches(&Vec::from_iter(concatenated)), 0, "the input is too easy");
    }
}
