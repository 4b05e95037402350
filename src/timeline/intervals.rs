//! Time intervals, stored in order of start time.

use std::ops::{Index, IndexMut, Range};

use crate::base::ticks::Ticks;

#[derive(Clone, Debug)]
pub struct Intervals<T> {
    entries: Vec<Entry<T>>,
}

#[derive(Clone, Debug)]
struct Entry<T> {
    start: Ticks,
    end: Ticks,
    /// The nearest earlier entry that ends later, which lets a search skip those between.
    skip_link: Option<u32>,
    value: T,
}

impl<T> Default for Intervals<T> {
    fn default() -> Self {
        Self { entries: Vec::new() }
    }
}

impl<T> Intervals<T> {
    /// Returns the new entry's index.
    pub fn push(&mut self, start: Ticks, end: Ticks, value: T) -> usize {
        let skip_link = self.last_ending_after(self.entries.len(), end).map(|index| index as u32);
        self.entries.push(Entry { start, end, skip_link, value });
        self.entries.len() - 1
    }

    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// Drops the entries that ended before `time`, and renumbers the others.
    pub fn prune_before(&mut self, time: Ticks) {
        for entry in std::mem::take(&mut self.entries).into_iter().filter(|e| e.end >= time) {
            self.push(entry.start, entry.end, entry.value);
        }
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.entries.iter_mut().map(|entry| &mut entry.value)
    }

    pub fn last_mut(&mut self) -> Option<&mut T> {
        self.entries.last_mut().map(|entry| &mut entry.value)
    }

    /// The last of the first `count` entries that ends after `time`.
    fn last_ending_after(&self, count: usize, time: Ticks) -> Option<usize> {
        let mut index = count.checked_sub(1)?;
        while self.entries[index].end <= time {
            index = self.entries[index].skip_link? as usize;
        }
        Some(index)
    }

    /// The entries that end after `from` and start at or before `to`, with their indices.
    pub fn overlapping(
        &self,
        from: Ticks,
        to: Ticks,
    ) -> impl DoubleEndedIterator<Item = (usize, &T)> {
        let first = self.last_ending_after(self.entries.partition_point(|e| e.start <= to), from);
        let indices: Vec<_> =
            std::iter::successors(first, |&index| self.last_ending_after(index, from)).collect();
        indices.into_iter().rev().map(|index| (index, &self.entries[index].value))
    }

    /// The entries whose interval contains `time`.
    pub fn active_at(&self, time: Ticks) -> impl DoubleEndedIterator<Item = &T> {
        self.overlapping(time, time).map(|(_, value)| value)
    }

    /// The entries that start at or before `time`.
    pub fn started_by(&self, time: Ticks) -> impl DoubleEndedIterator<Item = &T> {
        let count = self.entries.partition_point(|entry| entry.start <= time);
        self.entries[..count].iter().map(|entry| &entry.value)
    }

    pub fn next_start(&self, time: Ticks) -> Ticks {
        let count = self.entries.partition_point(|entry| entry.start <= time);
        self.entries.get(count).map_or(Ticks::NEVER, |entry| entry.start)
    }
}

impl<T> Index<usize> for Intervals<T> {
    type Output = T;

    fn index(&self, index: usize) -> &T {
        &self.entries[index].value
    }
}

impl<T> IndexMut<usize> for Intervals<T> {
    fn index_mut(&mut self, index: usize) -> &mut T {
        &mut self.entries[index].value
    }
}

/// Disjoint intervals in which something changes. An empty one is an instantaneous change.
#[derive(Clone, Debug, Default)]
pub struct Activity(Vec<Range<Ticks>>);

impl Activity {
    pub fn add(&mut self, start: Ticks, end: Ticks) {
        match self.0.last_mut() {
            Some(last) if start < last.end || start == last.start => last.end = last.end.max(end),
            _ => self.0.push(start..end),
        }
    }

    /// [`Self::add`] for an instantaneous change, at a `time` that may precede the last interval.
    pub fn insert_instant(&mut self, time: Ticks) {
        let count = self.0.partition_point(|interval| interval.start <= time);
        if self.0[..count].last().is_none_or(|last| last.end <= time && last.start != time) {
            self.0.insert(count, time..time);
        }
    }

    /// The largest range around `time` with no change; a single tick during a change.
    pub fn static_range_at(&self, time: Ticks) -> Range<Ticks> {
        let count = self.0.partition_point(|interval| interval.start <= time);
        match count.checked_sub(1).map_or(Ticks::ZERO, |last| self.0[last].end) {
            since if since > time => instant(time),
            since => since..self.0.get(count).map_or(Ticks::NEVER, |next| next.start),
        }
    }

    /// Keeps the last interval that starts by `time`, which `static_range_at` still needs.
    pub fn prune_before(&mut self, time: Ticks) {
        let started_count = self.0.partition_point(|interval| interval.start <= time);
        self.0 = self.0.split_off(started_count.saturating_sub(1));
    }

    pub fn intervals(&self) -> &[Range<Ticks>] {
        &self.0
    }

    /// The end of the last interval.
    pub fn end(&self) -> Ticks {
        self.0.last().map_or(Ticks::ZERO, |last| last.end)
    }
}

/// The one-tick interval that contains only `time`.
pub fn instant(time: Ticks) -> Range<Ticks> {
    time..time + Ticks(1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::hash;

    #[test]
    fn interval_query_matches_linear_scan() {
        let spans: Vec<_> =
            (0..200).map(|i| (i / 2, i / 2 + (hash::combine(1, i as u64) % 30) as i64)).collect();
        let mut intervals = Intervals::default();
        for &(start, end) in &spans {
            intervals.push(Ticks(start), Ticks(end), (start, end));
        }
        for time in 0..140 {
            let scanned: Vec<_> =
                spans.iter().filter(|&&(start, end)| start <= time && time < end).collect();
            assert_eq!(intervals.active_at(Ticks(time)).collect::<Vec<_>>(), scanned);
        }
    }
}
