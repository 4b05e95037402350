//! Checks `always possible`, and `leads to` under weak fairness for each event.
//!
//! A run is fair unless some event is allowed from some point on and never fires. So a fair run
//! can stay in a component exactly if each event is rejected somewhere in it or fires within it.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::components::{Component, ComponentSearch};
use super::{ExploreError, Explorer};

/// A state, and the position of an event in the explorer's alphabet.
type Transition = (u32, usize);

/// A run from the state `start`.
pub struct Lasso {
    pub start: usize,
    pub transitions: Vec<Transition>,
    /// The transitions from this index on repeat forever. If there are none, the run ends.
    pub loop_start: usize,
}

impl Explorer<'_> {
    /// The nearest state from which no state that satisfies the condition `goal` can be reached.
    pub fn find_trapped_state(&mut self, goal: usize) -> Result<Option<usize>, ExploreError> {
        let is_goal = self.test_all_states(goal)?;
        let mut search = ComponentSearch::new(self, &is_goal)?;
        for state in 0..is_goal.len() {
            search.search_from(self, state, |_, _| Ok(None::<()>))?;
            if search.is_trapped(state) {
                return Ok(Some(state));
            }
        }
        Ok(None)
    }

    /// A fair run on which the condition `response` never holds, from the nearest state that has
    /// one and satisfies the condition `trigger`.
    pub fn find_unanswered_run(
        &mut self,
        trigger: usize,
        response: usize,
    ) -> Result<Option<Lasso>, ExploreError> {
        let (is_trigger, is_response) =
            (self.test_all_states(trigger)?, self.test_all_states(response)?);
        let mut search = ComponentSearch::new(self, &is_response)?;
        for start in (0..is_trigger.len()).filter(|&state| is_trigger[state]) {
            let lasso = search.search_from(self, start, |explorer, component| {
                match component.is_recurrent && explorer.is_fair(&component)? {
                    true => explorer.build_lasso(start, &is_response, &component).map(Some),
                    false => Ok(None),
                }
            })?;
            if lasso.is_some() {
                return Ok(lasso);
            }
        }
        Ok(None)
    }

    /// The number of the state after a transition, unless it is rejected.
    fn find_target(&mut self, (state, position): Transition) -> Result<Option<u32>, ExploreError> {
        let [mut before, mut after] = std::mem::take(&mut self.buffers);
        self.store.state(state as usize).clone_into(&mut before);
        after.resize(before.len(), 0);
        let is_accepted = self.step(position, state as usize, &before, &mut after)?;
        let target = if is_accepted { Some(self.store.intern(&after, 0)?) } else { None };
        self.charge(4 * before.len())?;
        self.buffers = [before, after];
        Ok(target)
    }

    /// Whether a run that visits the transition's state can be fair to its event in `component`.
    fn can_serve(
        &mut self,
        transition: Transition,
        component: &Component,
    ) -> Result<bool, ExploreError> {
        Ok(self.find_target(transition)?.is_none_or(|target| component.contains(target)))
    }

    fn is_fair(&mut self, component: &Component) -> Result<bool, ExploreError> {
        'events: for position in 0..self.event_indices.len() {
            for &state in component.states {
                if self.can_serve((state, position), component)? {
                    continue 'events;
                }
            }
            return Ok(false);
        }
        Ok(true)
    }

    /// A shortest path from `start` into the fair `component`, and a fair loop in that.
    fn build_lasso(
        &mut self,
        start: usize,
        is_response: &[bool],
        component: &Component,
    ) -> Result<Lasso, ExploreError> {
        let is_inside = |state| component.contains(state);
        let (mut transitions, entry) = self.find_path(
            start as u32,
            &|state| !is_response[state as usize],
            &mut |_, state| Ok(is_inside(state)),
        )?;
        let (loop_start, mut current) = (transitions.len(), entry);
        'events: for position in 0..self.event_indices.len() {
            for &(state, fired) in &transitions[loop_start..] {
                if fired == position || self.find_target((state, position))?.is_none() {
                    continue 'events;
                }
            }
            let (path, state) = self.find_path(current, &is_inside, &mut |this, state| {
                this.can_serve((state, position), component)
            })?;
            transitions.extend(path);
            let target = self.find_target((state, position))?;
            transitions.extend(target.map(|_| (state, position)));
            current = target.unwrap_or(state);
        }
        transitions
            .extend(self.find_path(current, &is_inside, &mut |_, state| Ok(state == entry))?.0);
        Ok(Lasso { start, transitions, loop_start })
    }

    /// A shortest path from `start` through allowed states to a target, which must exist, and that.
    fn find_path(
        &mut self,
        start: u32,
        is_allowed: &dyn Fn(u32) -> bool,
        is_target: &mut dyn FnMut(&mut Self, u32) -> Result<bool, ExploreError>,
    ) -> Result<(Vec<Transition>, u32), ExploreError> {
        let mut arrivals = FxHashMap::from_iter([(start, None)]);
        let mut queue = VecDeque::from([start]);
        while let Some(state) = queue.pop_front() {
            if is_target(self, state)? {
                let back = std::iter::successors(arrivals[&state], |(from, _)| arrivals[from]);
                let mut path = Vec::from_iter(back);
                path.reverse();
                return Ok((path, state));
            }
            for position in 0..self.event_indices.len() {
                if let Some(next) =
                    self.find_target((state, position))?.filter(|&it| is_allowed(it))
                {
                    if arrivals.len() == arrivals.capacity() {
                        let bytes = 96 * arrivals.len() as u64;
                        self.memory_limit().check_allocation(bytes, bytes)?;
                    }
                    arrivals.entry(next).or_insert_with(|| {
                        queue.push_back(next);
                        Some((state, position))
                    });
                }
            }
        }
        unreachable!("the component search has shown that a target is reachable")
    }
}
