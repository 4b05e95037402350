//! The set of visited states, stored in one flat list in order of discovery.

use super::cells::Packing;
use super::{ExploreError, MemoryLimit};

/// States of up to this many bits use a bitmap, whose pages the OS commits on first write.
const BITMAP_BITS: usize = 27;
/// How many states ahead a rebuild of the index prefetches.
const PREFETCH_DISTANCE: usize = 16;

/// The representation of the membership index.
#[derive(Clone, Copy, PartialEq)]
enum IndexKind {
    /// One bit for every possible state.
    Bitmap,
    /// An open hash table of blocks: the states that differ only in this many low bits. A slot has
    /// their other bits above one bit for each of them, so a dense set needs few slots.
    Blocks(u32),
    /// An open hash table of state numbers, each plus one, under the low half of the state's hash.
    Numbers,
}

pub struct StateStore {
    words: usize,
    states: Vec<u64>,
    /// For each state, the one from which it was first reached.
    parents: Vec<u32>,
    index: IndexKind,
    slots: Vec<u64>,
    used_slot_count: usize,
    max_states: usize,
    pub memory_limit: MemoryLimit,
}

#[inline(always)]
fn hash(state: &[u64]) -> u64 {
    state.iter().fold(0, |hash, word| {
        let mixed = (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        (mixed ^ mixed >> 32).wrapping_mul(0xd6e8_feb8_6659_fd93)
    })
}

impl StateStore {
    /// Only a `numbered` store can map a state to its number.
    pub fn new(packing: &Packing, numbered: bool, max_states: u64) -> Self {
        let (index, slots) = match packing.bits {
            ..=BITMAP_BITS if !numbered => {
                (IndexKind::Bitmap, (1usize << packing.bits).div_ceil(64))
            }
            bits @ ..64 if !numbered => {
                let fits_in_slot = |&low_bits: &u32| bits as u32 - low_bits + (1 << low_bits) <= 64;
                (IndexKind::Blocks((0..=5).rfind(fits_in_slot).unwrap_or(0)), 64)
            }
            _ => (IndexKind::Numbers, 64),
        };
        Self {
            words: packing.words,
            states: Vec::new(),
            parents: Vec::new(),
            index,
            slots: vec![0; slots],
            used_slot_count: 0,
            max_states: max_states.min(u64::from(u32::MAX - 1)) as usize,
            memory_limit: MemoryLimit::for_states(max_states),
        }
    }

    pub fn len(&self) -> usize {
        self.parents.len()
    }

    pub fn state(&self, number: usize) -> &[u64] {
        &self.states[number * self.words..][..self.words]
    }

    pub fn parent(&self, number: usize) -> Option<usize> {
        (number > 0).then(|| self.parents[number] as usize)
    }

    pub fn into_states(self) -> Vec<u64> {
        self.states
    }

    /// Adds those of `states`, each of `words` words, that are new.
    #[inline(always)]
    pub fn add_all(
        &mut self,
        states: &[u64],
        words: usize,
        parent: usize,
    ) -> Result<(), ExploreError> {
        match self.index {
            IndexKind::Bitmap => {
                for state in states {
                    let (slot, bit) = (&mut self.slots[(state / 64) as usize], 1 << (state % 64));
                    if *slot & bit == 0 {
                        *slot |= bit;
                        self.push(&[*state], parent)?;
                    }
                }
            }
            IndexKind::Blocks(low_bits) => {
                for &state in states {
                    if self.insert_into_block(state, low_bits) {
                        self.push(&[state], parent)?;
                    }
                }
            }
            IndexKind::Numbers => {
                for state in states.chunks_exact(words) {
                    self.intern(state, parent)?;
                }
            }
        }
        Ok(())
    }

    /// Prefetches the index slots that adding `states` will probe.
    #[inline(always)]
    pub fn prefetch(&self, states: &[u64], words: usize) {
        for state in states.chunks_exact(words) {
            let slot_index = match self.index {
                IndexKind::Bitmap => state[0] as usize / 64,
                IndexKind::Blocks(low_bits) => self.home_slot(hash(&[state[0] >> low_bits])),
                IndexKind::Numbers => self.home_slot(hash(state)),
            };
            prefetch_index::prefetch_index(&self.slots, slot_index);
        }
    }

    /// Returns whether `state` is new.
    #[inline(always)]
    fn insert_into_block(&mut self, state: u64, low_bits: u32) -> bool {
        let (key, block_size) = (state >> low_bits, 1u64 << low_bits);
        let bit = 1 << (state & (block_size - 1));
        let slot_index = self.find_slot(hash(&[key]), |slot| slot >> block_size == key);
        let slot = self.slots[slot_index];
        if slot & bit != 0 {
            return false;
        }
        self.used_slot_count += usize::from(slot == 0);
        self.slots[slot_index] |= key << block_size | bit;
        true
    }

    /// The number of `state` in a numbered store, which adds it if it is new.
    #[inline(always)]
    pub fn intern(&mut self, state: &[u64], parent: usize) -> Result<u32, ExploreError> {
        debug_assert!(self.index == IndexKind::Numbers);
        let hash = hash(state);
        let slot_index = self.find_slot(hash, |slot| {
            slot >> 32 == hash & 0xffff_ffff
                && self.state(slot as u32 as usize - 1).iter().eq(state)
        });
        if let Some(number) = (self.slots[slot_index] as u32).checked_sub(1) {
            return Ok(number);
        }
        self.set_number(slot_index, hash, self.len());
        self.push(state, parent)?;
        Ok(self.len() as u32 - 1)
    }

    fn set_number(&mut self, slot_index: usize, hash: u64, number: usize) {
        self.slots[slot_index] = hash << 32 | (number as u64 + 1);
        self.used_slot_count += 1;
    }

    /// The index of the first slot for `hash` that is empty or satisfies `is_match`.
    #[inline(always)]
    fn find_slot(&self, hash: u64, is_match: impl Fn(u64) -> bool) -> usize {
        let mut slot_index = self.home_slot(hash);
        while self.slots[slot_index] != 0 && !is_match(self.slots[slot_index]) {
            slot_index = (slot_index + 1) & (self.slots.len() - 1);
        }
        slot_index
    }

    #[inline(always)]
    fn home_slot(&self, hash: u64) -> usize {
        (hash >> (64 - self.slots.len().trailing_zeros())) as usize
    }

    fn push(&mut self, state: &[u64], parent: usize) -> Result<(), ExploreError> {
        if self.len() >= self.max_states {
            return Err(ExploreError::TooManyStates);
        }
        if self.len() == self.parents.capacity() {
            let additional = (self.len() / 4 + 1).min(self.max_states - self.len());
            self.check_growth(self.len() + additional, self.slots.len())?;
            self.parents.try_reserve_exact(additional)?;
            self.states.try_reserve_exact(additional * self.words)?;
        }
        self.states.extend_from_slice(state);
        self.parents.push(parent as u32);
        if self.used_slot_count > self.slots.len() / 8 * 5 {
            self.double_index()?;
        }
        Ok(())
    }

    /// Checks the memory limit for growing to `states` states and `slots` slots.
    fn check_growth(&self, states: usize, slots: usize) -> Result<(), ExploreError> {
        let bytes = |states, slots| states as u64 * (self.words as u64 * 8 + 4) + slots as u64 * 8;
        let grown = bytes(states, slots);
        self.memory_limit.check_allocation(
            grown,
            grown.saturating_sub(bytes(self.parents.capacity(), self.slots.len())),
        )
    }

    #[cold]
    fn double_index(&mut self) -> Result<(), ExploreError> {
        let size = self.slots.len() * 2;
        self.check_growth(self.parents.capacity(), size)?;
        // The index is rebuilt from `states`, so free the old one first.
        self.slots = Vec::new();
        self.slots.try_reserve_exact(size)?;
        self.slots.resize(size, 0);
        self.used_slot_count = 0;
        for number in 0..self.len() {
            self.prefetch(self.state((number + PREFETCH_DISTANCE).min(self.len() - 1)), self.words);
            if let IndexKind::Blocks(low_bits) = self.index {
                self.insert_into_block(self.states[number], low_bits);
            } else {
                let hash = hash(self.state(number));
                self.set_number(self.find_slot(hash, |_| false), hash, number);
            }
        }
        Ok(())
    }
}
