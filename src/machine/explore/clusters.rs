//! Merges memos that access few of the same bits, so that one lookup replaces many.
//!
//! A cluster's table is indexed by all the bits that its members access. For events, an entry lists
//! only the successors that differ from the state, so rejections and self-loops cost nothing.

use std::cmp::Reverse;

use super::cells::BitIndex;
use super::memo::Memo;
use super::{ExploreError, Explorer};

/// By this state, the memos have usually seen which bits they access.
pub const FIRST_CLUSTERED_STATE: usize = 2_048;
const CLUSTER_BITS: u32 = 12;
/// These bound the quadratic grouping, and the tables at 64 MiB.
const MAX_MEMOS: usize = 512;
const MAX_WORDS: usize = 4;

pub struct Cluster<Entry> {
    index: BitIndex,
    masks: Vec<u64>,
    /// Indices into the list of memos.
    pub members: Vec<usize>,
    entries: Vec<Option<Entry>>,
}

fn count_union_bits(first: &[u64], second: &[u64]) -> u32 {
    first.iter().zip(second).map(|(first, second)| (first | second).count_ones()).sum()
}

impl<Entry: Copy> Cluster<Entry> {
    /// Groups `memos` greedily. Also returns the indices of those that join no other.
    pub fn partition(memos: &[&Memo]) -> (Vec<Self>, Vec<usize>) {
        let mut order = Vec::from_iter(0..memos.len());
        if memos.len() > MAX_MEMOS || memos.iter().any(|memo| memo.accessed.len() > MAX_WORDS) {
            return (Vec::new(), order);
        }
        order.sort_by_key(|&member| {
            Reverse(count_union_bits(&memos[member].accessed, &[0; MAX_WORDS]))
        });
        let mut groups = Vec::<(Vec<u64>, Vec<usize>)>::new();
        for member in order {
            let accessed = &memos[member].accessed;
            let fitting = groups
                .iter_mut()
                .filter(|(masks, _)| count_union_bits(masks, accessed) <= CLUSTER_BITS);
            match fitting.min_by_key(|(masks, _)| {
                count_union_bits(masks, accessed) - count_union_bits(masks, masks)
            }) {
                Some((masks, members)) => {
                    masks.iter_mut().zip(accessed).for_each(|(mask, bits)| *mask |= bits);
                    members.push(member);
                }
                None => groups.push((accessed.clone(), vec![member])),
            }
        }
        let singles = groups.extract_if(.., |(_, members)| members.len() == 1);
        let mut singles = Vec::from_iter(singles.map(|(_, members)| members[0]));
        singles.sort_unstable();
        let clusters = groups.into_iter().map(|(masks, mut members)| {
            members.sort_unstable();
            let entries = vec![None; 1 << count_union_bits(&masks, &masks)];
            Self { index: BitIndex::new(&masks), masks, members, entries }
        });
        (clusters.collect(), singles)
    }

    #[inline(always)]
    pub fn find(&self, state: &[u64]) -> Option<Entry> {
        self.entries[self.index.get(state)]
    }

    /// Records what the members' `memos` gave in `state`, unless one has accessed further bits.
    /// Returns whether it did.
    pub fn record<'a>(
        &mut self,
        state: &[u64],
        entry: Entry,
        mut memos: impl Iterator<Item = &'a Memo>,
    ) -> bool {
        let is_valid = memos.all(|memo| {
            memo.accessed.iter().zip(&self.masks).all(|(bits, mask)| bits & !mask == 0)
        });
        self.entries[self.index.get(state)] = is_valid.then_some(entry);
        is_valid
    }
}

/// What a cluster of events does in one state.
#[derive(Clone, Copy)]
pub struct EventEntry {
    /// An offset into [`EventClusters::deltas`].
    pub start: u32,
    pub changed_count: u16,
    pub accepted_count: u16,
}

#[derive(Default)]
pub struct EventClusters {
    pub clusters: Vec<Cluster<EventEntry>>,
    /// The positions of the events that are in no cluster.
    pub singles: Vec<usize>,
    /// For each successor of each entry, the bits in which it differs from the state.
    pub deltas: Vec<u64>,
    /// Whether the events should be grouped anew.
    pub is_stale: bool,
}

impl Explorer<'_> {
    #[cold]
    pub(super) fn cluster_events(&mut self) {
        let (clusters, singles) = Cluster::partition(&Vec::from_iter(&self.memos));
        self.events = EventClusters { clusters, singles, ..EventClusters::default() };
    }

    /// Fires the events of a cluster one by one in the state `number`, and records the entry.
    #[cold]
    pub(super) fn evaluate_cluster(
        &mut self,
        cluster: usize,
        number: usize,
    ) -> Result<EventEntry, ExploreError> {
        let state = self.store.state(number).to_vec();
        let mut after = state.clone();
        let mut entry = EventEntry {
            start: self.events.deltas.len() as u32,
            changed_count: 0,
            accepted_count: 0,
        };
        for position in self.events.clusters[cluster].members.clone() {
            entry.accepted_count += u16::from(self.step(position, number, &state, &mut after)?);
            if after != state {
                entry.changed_count += 1;
                self.events
                    .deltas
                    .extend(after.iter().zip(&state).map(|(after, before)| after ^ before));
            }
        }
        let cluster = &mut self.events.clusters[cluster];
        let memos = Vec::from_iter(cluster.members.iter().map(|&position| &self.memos[position]));
        self.events.is_stale |= !cluster.record(&state, entry, memos.into_iter());
        Ok(entry)
    }
}
