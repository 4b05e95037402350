//! Platform-independent hashes, for element identities and for `random`.

/// SplitMix64's output function, applied to both parts in order.
pub const fn combine(first: u64, second: u64) -> u64 {
    let mut z = (first.rotate_left(23) ^ second).wrapping_add(0x9e37_79b9_7f4a_7c15);
    z = (z ^ (z >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    z = (z ^ (z >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    z ^ (z >> 31)
}

/// Combines `first` with `number`; 0.0 and -0.0 hash alike.
pub fn combine_number(first: u64, number: f64) -> u64 {
    combine(first, (number + 0.0).to_bits())
}

pub fn hash_str(text: &str) -> u64 {
    hash_bytes(text.as_bytes())
}

pub fn hash_bytes(bytes: &[u8]) -> u64 {
    bytes.chunks(8).fold(bytes.len() as u64, |all, chunk| {
        combine(all, chunk.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)))
    })
}

/// A map whose clones share their entries, so that a scene extends its predecessor's in O(log n).
pub type PersistentMap<K, V> =
    rpds::HashTrieMapSync<K, V, std::hash::BuildHasherDefault<rustc_hash::FxHasher>>;
