//! Checks conditions in every state and across every transition.

use super::clusters::{Cluster, FIRST_CLUSTERED_STATE};
use super::memo::Memo;
use super::{COST_PER_RUN, ExploreError, Explorer, MEMO_BYTES, Successors, TraceLocation};

/// A property of one of the [`super::TransitionSystem`]'s conditions, by index.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CheckedProperty {
    /// It holds in every state.
    Always(usize),
    /// It holds across every transition, and may read the state before.
    AlwaysOnTransition(usize),
    /// It holds in every state that accepts no event.
    AlwaysWhenBlocked(usize),
    /// It holds in some state.
    Possible(usize),
}

/// The result of checking a list of properties.
pub struct VerificationResult {
    /// For each property, the nearest location that decides it: a counterexample to an invariant,
    /// or a state in which a `Possible` holds.
    pub witnesses: Vec<Option<TraceLocation>>,
    /// Why the exploration is incomplete.
    pub error: Option<ExploreError>,
}

/// A property without a witness so far.
struct PendingProperty {
    index: usize,
    condition: usize,
    /// The value of the condition that decides the property.
    witness_value: bool,
    memo: Memo,
}

/// Properties of states, with the combinations of their bits that have been tested.
type PropertyCluster = (Cluster<()>, Vec<PendingProperty>);

/// Moves the properties that can share a cluster out of `pending`.
fn cluster_properties(pending: &mut Vec<PendingProperty>) -> Vec<PropertyCluster> {
    let (clusters, _) = Cluster::partition(&Vec::from_iter(pending.iter().map(|it| &it.memo)));
    let mut remaining = Vec::from_iter(pending.drain(..).map(Some));
    let clusters = Vec::from_iter(clusters.into_iter().map(|cluster| {
        let members = cluster.members.iter().filter_map(|&index| remaining[index].take()).collect();
        (cluster, members)
    }));
    pending.extend(remaining.into_iter().flatten());
    clusters
}

impl Explorer<'_> {
    /// Explores every state, or with `stop_when_decided` only until all `properties` are decided.
    pub fn check_properties(
        &mut self,
        properties: &[CheckedProperty],
        stop_when_decided: bool,
    ) -> VerificationResult {
        let mut witnesses = vec![None; properties.len()];
        let error = self.find_witnesses(properties, stop_when_decided, &mut witnesses).err();
        VerificationResult { witnesses, error }
    }

    fn find_witnesses(
        &mut self,
        properties: &[CheckedProperty],
        stop_when_decided: bool,
        witnesses: &mut [Option<TraceLocation>],
    ) -> Result<(), ExploreError> {
        let words = self.packing.words;
        self.memory_limit().check_memo_allocation(properties.len(), 2 * words)?;
        let (mut in_states, mut across, mut when_blocked) = (Vec::new(), Vec::new(), Vec::new());
        for (index, &property) in properties.iter().enumerate() {
            let (list, condition, witness_value, words) = match property {
                CheckedProperty::Always(condition) => (&mut in_states, condition, false, words),
                CheckedProperty::Possible(condition) => (&mut in_states, condition, true, words),
                CheckedProperty::AlwaysWhenBlocked(condition) => {
                    (&mut when_blocked, condition, false, words)
                }
                CheckedProperty::AlwaysOnTransition(condition) => {
                    (&mut across, condition, false, 2 * words)
                }
            };
            let memo = Memo::new(words, MEMO_BYTES / properties.len());
            list.push(PendingProperty { index, condition, witness_value, memo });
        }
        let (mut successors, mut earlier, mut pair) =
            (self.new_successors(), self.new_successors(), vec![0; 2 * words]);
        let (mut tested, mut expanded, mut clusters) = (0, 0, Vec::<PropertyCluster>::new());
        loop {
            // Testing states on discovery instead of on expansion saves a search one level.
            while tested < self.store.len() {
                successors.state.copy_from_slice(self.store.state(tested));
                remove_decided(&mut in_states, witnesses, |pending| {
                    self.find_witness_state(pending, tested, &successors.state)
                })?;
                for (cluster, members) in &mut clusters {
                    if cluster.find(&successors.state).is_none() {
                        remove_decided(members, witnesses, |pending| {
                            self.find_witness_state(pending, tested, &successors.state)
                        })?;
                        cluster.record(&successors.state, (), members.iter().map(|it| &it.memo));
                    }
                }
                tested += 1;
            }
            if stop_when_decided
                && in_states.is_empty()
                && across.is_empty()
                && when_blocked.is_empty()
            {
                return Ok(());
            }
            if expanded == tested {
                let moves = std::mem::take(&mut earlier.changed_count);
                if moves == 0 {
                    return Ok(());
                }
                self.store.add_all(&earlier.after[..moves * words], words, expanded - 1)?;
                continue;
            }
            // Clusters reorder the successors, and a plan breaks ties by the order of the events.
            if expanded == FIRST_CLUSTERED_STATE && !stop_when_decided {
                self.cluster_events();
                clusters = cluster_properties(&mut in_states);
            }
            self.expand(expanded, &mut successors, &earlier)?;
            remove_decided(&mut across, witnesses, |pending| {
                self.find_witness_transition(pending, expanded, &successors, &mut pair)
            })?;
            if successors.changed_count == 0 && !successors.has_loop {
                remove_decided(&mut when_blocked, witnesses, |pending| {
                    self.find_witness_state(pending, expanded, &successors.state)
                })?;
            }
            std::mem::swap(&mut successors, &mut earlier);
            expanded += 1;
        }
    }

    /// The value of a condition in each state that has been found.
    pub fn test_all_states(&mut self, condition: usize) -> Result<Vec<bool>, ExploreError> {
        let memo = Memo::new(self.packing.words, MEMO_BYTES);
        let mut pending = PendingProperty { index: 0, condition, witness_value: true, memo };
        let (mut values, mut state) =
            (Vec::with_capacity(self.store.len()), vec![0; self.packing.words]);
        for number in 0..self.store.len() {
            state.copy_from_slice(self.store.state(number));
            values.push(self.find_witness_state(&mut pending, number, &state)?.is_some());
            self.charge(state.len())?;
        }
        Ok(values)
    }

    /// The state `number`, if it decides the property.
    #[inline(always)]
    fn find_witness_state(
        &mut self,
        pending: &mut PendingProperty,
        number: usize,
        state: &[u64],
    ) -> Result<Option<TraceLocation>, ExploreError> {
        let location = TraceLocation { state: number, event_index: None };
        let holds = self
            .evaluate_condition(pending, state)
            .map_err(|error| ExploreError::Evaluation(error, location))?;
        Ok((holds == pending.witness_value).then_some(location))
    }

    /// A transition in `successors` that decides the property.
    fn find_witness_transition(
        &mut self,
        pending: &mut PendingProperty,
        state: usize,
        successors: &Successors,
        pair: &mut [u64],
    ) -> Result<Option<TraceLocation>, ExploreError> {
        let words = successors.state.len();
        pair[..words].copy_from_slice(&successors.state);
        pair[words..].copy_from_slice(&successors.state);
        // The result for a self-loop also holds for a transition that changes no bit that is read.
        let needs_change = self
            .evaluate_condition(pending, pair)
            .is_ok_and(|holds| holds != pending.witness_value);
        let loops = (successors.has_loop && !needs_change).then_some(&*successors.state);
        for after in
            successors.after[..successors.changed_count * words].chunks_exact(words).chain(loops)
        {
            let changes = after.iter().zip(&successors.state).map(|(after, before)| after ^ before);
            if needs_change
                && changes.zip(&pending.memo.read).all(|(change, read)| change & read == 0)
            {
                continue;
            }
            pair[..words].copy_from_slice(after);
            let answer = self.evaluate_condition(pending, pair);
            if !matches!(answer, Ok(holds) if holds != pending.witness_value) {
                let location =
                    TraceLocation { state, event_index: Some(self.find_transition(state, after)?) };
                return answer
                    .map(|_| Some(location))
                    .map_err(|error| ExploreError::Evaluation(error, location));
            }
        }
        Ok(None)
    }

    #[inline(always)]
    fn evaluate_condition(
        &mut self,
        pending: &mut PendingProperty,
        state: &[u64],
    ) -> crate::base::diagnostic::Result<bool> {
        if let Some(leaf) = pending.memo.find(state) {
            return Ok(leaf.is_true());
        }
        self.cost += COST_PER_RUN;
        self.cells.reset(state);
        let holds = self.system.test(pending.condition, &mut self.cells)?;
        Ok(pending.memo.record(state, &self.cells, holds).is_true())
    }
}

/// Removes from `pending` each property for which `find` returns a witness.
#[inline(always)]
fn remove_decided(
    pending: &mut Vec<PendingProperty>,
    witnesses: &mut [Option<TraceLocation>],
    mut find: impl FnMut(&mut PendingProperty) -> Result<Option<TraceLocation>, ExploreError>,
) -> Result<(), ExploreError> {
    for at in (0..pending.len()).rev() {
        if let Some(location) = find(&mut pending[at])? {
            witnesses[pending.swap_remove(at).index] = Some(location);
        }
    }
    Ok(())
}
