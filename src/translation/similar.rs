//! Finds the texts that may be similar to another, without comparing it with them all.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;

pub const MAX_CANDIDATES: usize = 16;
/// How many entries of the index a search reads.
const MAX_POSTINGS: usize = 256;

type Trigram = [char; 3];

pub struct SimilarTexts {
    text_count: usize,
    /// The indices of the texts that contain each trigram.
    postings: FxHashMap<Trigram, Vec<usize>>,
}

fn list_trigrams(text: &str) -> BTreeSet<Trigram> {
    Vec::from_iter(text.chars()).array_windows().copied().collect()
}

impl SimilarTexts {
    pub fn new<'a>(texts: impl Iterator<Item = &'a str>) -> Self {
        let mut index = Self { text_count: 0, postings: FxHashMap::default() };
        for text in texts {
            for trigram in list_trigrams(text) {
                index.postings.entry(trigram).or_default().push(index.text_count);
            }
            index.text_count += 1;
        }
        index
    }

    /// The indices of the texts that have most of the rarest trigrams of `text`.
    pub fn find_candidates(&self, text: &str) -> BTreeSet<usize> {
        if self.text_count <= MAX_CANDIDATES {
            return (0..self.text_count).collect();
        }
        let mut lists =
            Vec::from_iter(list_trigrams(text).iter().filter_map(|it| self.postings.get(it)));
        lists.sort_by_key(|list| list.len());
        let mut counts = FxHashMap::<usize, usize>::default();
        let postings = lists.into_iter().flatten().take(MAX_POSTINGS);
        postings.for_each(|&index| *counts.entry(index).or_default() += 1);
        let mut ranked = Vec::from_iter(counts);
        ranked.sort_unstable_by_key(|&(index, count)| (Reverse(count), index));
        ranked.into_iter().take(MAX_CANDIDATES).map(|(index, _)| index).collect()
    }
}
