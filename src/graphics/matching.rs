//! Sequence matching, which pairs the glyphs or lines of consecutive versions.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Above this table size, the longest common subsequence search is skipped.
const MAX_LCS_CELLS: usize = 250_000;

/// For each item of `after`, the index of an equal item of `before`. The longest common
/// subsequence is matched first, and the remaining items out of order.
pub fn match_sequences<K: Hash + Eq>(before: &[K], after: &[K]) -> Vec<Option<usize>> {
    let mut sources = vec![None; after.len()];
    let width = after.len() + 1;
    if before.len().saturating_mul(width) <= MAX_LCS_CELLS {
        // The length of the longest common subsequence of each two tails.
        let mut common = vec![0_u16; (before.len() + 1) * width];
        for (i, old) in before.iter().enumerate().rev() {
            for (j, new) in after.iter().enumerate().rev() {
                let cell = i * width + j;
                common[cell] = match old == new {
                    true => common[cell + width + 1] + 1,
                    false => common[cell + width].max(common[cell + 1]),
                };
            }
        }
        let (mut i, mut j) = (0, 0);
        while i < before.len() && j < after.len() {
            if before[i] == after[j] {
                sources[j] = Some(i);
                (i, j) = (i + 1, j + 1);
            } else if common[(i + 1) * width + j] >= common[i * width + j + 1] {
                i += 1;
            } else {
                j += 1;
            }
        }
    }
    let mut unmatched: FxHashMap<&K, VecDeque<usize>> = FxHashMap::default();
    for index in find_unmatched(&sources, before.len()) {
        unmatched.entry(&before[index]).or_default().push_back(index);
    }
    for (source, key) in sources.iter_mut().zip(after) {
        *source = source.or_else(|| unmatched.get_mut(key)?.pop_front());
    }
    sources
}

/// Tracks items through `versions`. A track is its first version and its index in each from there.
pub fn track_items<K: Hash + Eq>(versions: &[Vec<K>]) -> Vec<(usize, Vec<usize>)> {
    let (mut tracks, mut active_tracks, mut before) = (Vec::new(), Vec::new(), &[][..]);
    for (version, keys) in versions.iter().enumerate() {
        let extend_track = |(index, source): (usize, Option<usize>)| {
            let track = source.map_or(tracks.len(), |source| active_tracks[source]);
            if source.is_none() {
                tracks.push((version, Vec::new()));
            }
            tracks[track].1.push(index);
            track
        };
        active_tracks =
            match_sequences(before, keys).into_iter().enumerate().map(extend_track).collect();
        before = keys;
    }
    tracks
}

/// The indices below `count` that do not occur in `sources`.
pub fn find_unmatched(sources: &[Option<usize>], count: usize) -> Vec<usize> {
    let mut used = vec![false; count];
    sources.iter().flatten().for_each(|&index| used[index] = true);
    (0..count).filter(|&index| !used[index]).collect()
}

#[cfg(test)]
mod tests {
    use super::match_sequences;

    #[test]
    fn matches_the_longest_common_subsequence_first() {
        assert_eq!(match_sequences(b"x+ax", b"ax"), [Some(2), Some(3)]);
        assert_eq!(match_sequences(b"abc", b"cabd"), [Some(2), Some(0), Some(1), None]);
    }
}
