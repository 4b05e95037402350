//! A single-threaded cache of bounded size, with approximate LRU eviction.
//!
//! It is for state that has one owner, such as a renderer. Shared values belong in `Resources`.

use std::hash::Hash;

use rustc_hash::FxHashMap;

/// Two generations: when the young one is full it becomes the old one, and the old one is dropped.
pub struct GenerationalCache<K, V> {
    young: FxHashMap<K, (V, usize)>,
    old: FxHashMap<K, (V, usize)>,
    young_bytes: usize,
    generation_bytes: usize,
}

impl<K: Hash + Eq, V: Clone> GenerationalCache<K, V> {
    pub fn new(generation_bytes: usize) -> Self {
        let (young, old) = Default::default();
        Self { young, old, young_bytes: 0, generation_bytes }
    }

    pub fn get(&mut self, key: &K) -> Option<V> {
        if let Some((value, _)) = self.young.get(key) {
            return Some(value.clone());
        }
        let (key, (value, bytes)) = self.old.remove_entry(key)?;
        Some(self.insert(key, value, bytes))
    }

    /// Stores and returns `value`, whose approximate heap size is `bytes`.
    pub fn insert(&mut self, key: K, value: V, bytes: usize) -> V {
        if self.young_bytes > self.generation_bytes {
            self.old = std::mem::take(&mut self.young);
            self.young_bytes = 0;
        }
        self.young_bytes += bytes + size_of::<(K, V)>();
        self.young.insert(key, (value.clone(), bytes));
        value
    }
}

#[cfg(test)]
mod tests {
    use super::GenerationalCache;

    #[test]
    fn evicts_only_entries_that_are_not_in_use() {
        let mut cache = GenerationalCache::new(10_000);
        cache.insert(0, 'a', 1000);
        for key in 1..1000 {
            cache.insert(key, 'b', 1000);
            assert_eq!(cache.get(&0), Some('a'));
        }
        assert_eq!(cache.get(&1), None);
        assert!(cache.young.len() + cache.old.len() <= 22);
    }
}
