//! A thread-safe map with a byte capacity, which evicts the least recently used entries.
//!
//! Frames reuse the working set of the current scene and then abandon it. A frequency-based policy
//! such as S3-FIFO retains the previous scene's entries, and so decodes new photos repeatedly.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;

/// The bytes that an entry takes besides its value: the map's bucket, the slot and their headers.
const ENTRY_OVERHEAD: usize = 160;

/// A hit takes only a read lock, and values are computed outside the lock.
pub struct LruCache<V> {
    state: RwLock<State<V>>,
    byte_capacity: usize,
}

struct State<V> {
    entries: FxHashMap<u128, Entry<V>>,
    byte_size: usize,
    /// Advances with each insertion.
    clock: u64,
}

struct Entry<V> {
    slot: Arc<Slot<V>>,
    byte_size: usize,
    last_used: AtomicU64,
}

struct Slot<V> {
    value: OnceLock<V>,
    /// Held while `value` is computed, so that other threads wait instead of repeating the work.
    computation: Mutex<()>,
}

impl<V: Clone> LruCache<V> {
    pub fn new(byte_capacity: usize) -> Self {
        let state = State { entries: FxHashMap::default(), byte_size: 0, clock: 0 };
        Self { state: RwLock::new(state), byte_capacity }
    }

    /// `compute` returns the value and its size in bytes. An error is not cached.
    pub fn get_or_compute<E>(
        &self,
        key: u128,
        compute: impl FnOnce() -> Result<(V, usize), E>,
    ) -> Result<V, E> {
        if let Some(value) = self.get(key) {
            return Ok(value);
        }
        let slot = self.reserve_slot(key);
        let _guard = slot.computation.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(value) = slot.value.get() {
            return Ok(value.clone());
        }
        let (value, byte_size) = compute()?;
        slot.value.get_or_init(|| value.clone());
        // Without this cap, an oversized value and any other would evict each other in each frame.
        let byte_size = byte_size.min(self.byte_capacity / 2);
        let mut state = self.state.write().unwrap_or_else(PoisonError::into_inner);
        state.insert(key, slot.clone(), byte_size, self.byte_capacity);
        Ok(value)
    }

    fn get(&self, key: u128) -> Option<V> {
        let state = self.state.read().unwrap_or_else(PoisonError::into_inner);
        let entry = state.entries.get(&key)?;
        entry.last_used.store(state.clock, Ordering::Relaxed);
        entry.slot.value.get().cloned()
    }

    fn reserve_slot(&self, key: u128) -> Arc<Slot<V>> {
        let mut state = self.state.write().unwrap_or_else(PoisonError::into_inner);
        if let Some(entry) = state.entries.get(&key) {
            return entry.slot.clone();
        }
        let slot = Arc::new(Slot { value: OnceLock::new(), computation: Mutex::default() });
        state.insert(key, slot.clone(), 0, self.byte_capacity);
        slot
    }
}

impl<V> State<V> {
    fn insert(&mut self, key: u128, slot: Arc<Slot<V>>, value_bytes: usize, byte_capacity: usize) {
        self.clock += 1;
        let byte_size = ENTRY_OVERHEAD + value_bytes;
        let entry = Entry { slot, byte_size, last_used: AtomicU64::new(self.clock) };
        self.byte_size += byte_size;
        self.byte_size -= self.entries.insert(key, entry).map_or(0, |replaced| replaced.byte_size);
        if self.byte_size > byte_capacity {
            self.evict(byte_capacity);
        }
    }

    /// Removes at least an eighth of the entries, which amortizes the cost of sorting them.
    fn evict(&mut self, byte_capacity: usize) {
        let ages = self.entries.iter_mut().map(|(&key, entry)| (*entry.last_used.get_mut(), key));
        let mut oldest_first = Vec::from_iter(ages);
        oldest_first.sort_unstable();
        let min_count = oldest_first.len() / 8;
        for (index, (_, key)) in oldest_first.into_iter().enumerate() {
            if index >= min_count && self.byte_size <= byte_capacity {
                break;
            }
            self.byte_size -= self.entries.remove(&key).map_or(0, |entry| entry.byte_size);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Barrier;
    use std::sync::atomic::AtomicUsize;

    use super::*;

    /// Requests each of `keys` as a value of 10,000 bytes, and returns the number of misses.
    fn count_misses(cache: &LruCache<()>, keys: impl Iterator<Item = u128>) -> usize {
        let mut miss_count = 0;
        for key in keys {
            let Ok(()) = cache.get_or_compute::<!>(key, || {
                miss_count += 1;
                Ok(((), 10_000))
            });
        }
        miss_count
    }

    #[test]
    fn a_new_working_set_replaces_stale_entries_in_one_pass() {
        let cache = LruCache::new(85_000);
        count_misses(&cache, (100..130).flat_map(|key| [key; 3]));
        assert_eq!([(); 2].map(|()| count_misses(&cache, 0..8)), [8, 0]);
    }

    #[test]
    fn an_entry_that_is_in_use_outlives_newer_ones() {
        let cache = LruCache::new(85_000);
        assert_eq!(count_misses(&cache, (1..100).flat_map(|key| [0, key])), 100);
        assert_eq!(count_misses(&cache, 1..2), 1);
    }

    #[test]
    fn an_error_is_not_cached() {
        let cache = LruCache::new(85_000);
        assert_eq!(cache.get_or_compute(0, || Err("cancelled")), Err("cancelled"));
        assert_eq!(count_misses(&cache, [0, 0].into_iter()), 1);
    }

    #[test]
    fn concurrent_requests_compute_once() {
        let (cache, call_count) = (LruCache::new(85_000), AtomicUsize::new(0));
        let barrier = Barrier::new(4);
        let request = || {
            barrier.wait();
            cache.get_or_compute::<!>(0, || {
                std::thread::sleep(std::time::Duration::from_millis(20));
                Ok((call_count.fetch_add(1, Ordering::Relaxed), 1))
            })
        };
        std::thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(request)));
        assert_eq!(call_count.into_inner(), 1);
    }
}
