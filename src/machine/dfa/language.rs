//! Two normal forms in which a rejection equals a state that can never accept.

use super::{Dfa, REJECTED};
use crate::machine::explore::{ExploreError, MemoryLimit};

impl Dfa {
    /// Turns each transition to a state that can never accept into a rejection. Returns the old
    /// numbers of the remaining states, which always include the initial one.
    pub fn remove_dead_states(&mut self) -> Vec<usize> {
        let (entries, starts) = self.index_incoming_entries();
        let mut is_live = self.accepting.clone();
        let mut pending = Vec::from_iter(self.accepting_states());
        while let Some(state) = pending.pop() {
            for &entry in &entries[starts[state] as usize..starts[state + 1] as usize] {
                let source = entry as usize / self.event_count;
                if !std::mem::replace(&mut is_live[source], true) {
                    pending.push(source);
                }
            }
        }
        let kept = Vec::from_iter((0..is_live.len()).filter(|&state| state == 0 || is_live[state]));
        let mut numbers = vec![REJECTED; is_live.len()];
        for (new, &old) in (0..).zip(&kept).filter(|&(_, &old)| is_live[old]) {
            numbers[old] = new;
        }
        let rows = kept.iter().flat_map(|&state| self.row(state));
        self.table = rows.map(|to| to.map_or(REJECTED, |to| numbers[to])).collect();
        self.accepting = kept.iter().map(|&state| self.accepting[state]).collect();
        kept
    }

    /// Turns each rejection into a transition to a new last state that never accepts. The result
    /// has an event for each item of `has_event`: its own in order, and others that lead there too.
    pub fn complete(
        self,
        has_event: &[bool],
        memory_limit: MemoryLimit,
    ) -> Result<Self, ExploreError> {
        let (sink, event_count) = (self.state_count(), has_event.len());
        let bytes = 4 * (sink as u64 + 1) * event_count as u64;
        memory_limit.check_allocation(bytes, bytes)?;
        let mut table = Vec::with_capacity((sink + 1) * event_count);
        for state in 0..sink {
            let mut row = self.row(state);
            let targets = has_event.iter().map(|&is_own| if is_own { row.next()? } else { None });
            table.extend(targets.map(|to| to.unwrap_or(sink) as u32));
        }
        table.resize((sink + 1) * event_count, sink as u32);
        let mut accepting = self.accepting;
        accepting.push(false);
        Ok(Self { event_count, table, accepting })
    }
}
