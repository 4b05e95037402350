//! Tarjan's search for strongly connected components, among the states that are not goals.
//!
//! No transition is stored: successors are recomputed from the memos, and numbered by the store.

use super::{ExploreError, Explorer, Successors};

const UNVISITED: u32 = 0;
/// A goal, or a state in a finished component from which a goal can be reached.
const ESCAPES: u32 = u32::MAX;
/// A state in any other finished component.
const TRAPPED: u32 = u32::MAX - 1;

struct Frame {
    /// The mark of its state.
    mark: u32,
    /// The lowest mark that it is known to reach.
    low_link: u32,
    /// How many of the last `pending` states are its successors.
    pending_count: u32,
    escapes: bool,
    /// Whether no event changes its state.
    is_stationary: bool,
}

pub struct ComponentSearch {
    /// For each state, one of the constants or its position in `stack` plus one.
    marks: Vec<u32>,
    /// The visited states whose components are not finished.
    stack: Vec<u32>,
    frames: Vec<Frame>,
    /// The successors that the frames have yet to visit.
    pending: Vec<u32>,
    successors: Successors,
    no_successors: Successors,
}

/// A finished component.
pub struct Component<'a> {
    pub states: &'a [u32],
    /// Whether a run can stay in it forever, or end in it.
    pub is_recurrent: bool,
    marks: &'a [u32],
    first_mark: u32,
}

impl Component<'_> {
    pub fn contains(&self, state: u32) -> bool {
        (self.first_mark..TRAPPED).contains(&self.marks[state as usize])
    }
}

impl ComponentSearch {
    /// The explorer must be numbered, and have found every state.
    pub fn new(explorer: &Explorer, is_goal: &[bool]) -> Result<Self, ExploreError> {
        let bytes = is_goal.len() as u64 * (8 + size_of::<Frame>() as u64);
        explorer.memory_limit().check_allocation(bytes, bytes)?;
        // Pages are committed only as deep as the search goes.
        let (mut stack, mut frames) = (Vec::new(), Vec::new());
        stack.try_reserve_exact(is_goal.len())?;
        frames.try_reserve_exact(is_goal.len())?;
        Ok(Self {
            marks: is_goal
                .iter()
                .map(|&is_goal| if is_goal { ESCAPES } else { UNVISITED })
                .collect(),
            stack,
            frames,
            pending: Vec::new(),
            successors: explorer.new_successors(),
            no_successors: explorer.new_successors(),
        })
    }

    /// Whether a finished search has shown that no goal can be reached from `state`.
    pub fn is_trapped(&self, state: usize) -> bool {
        self.marks[state] == TRAPPED
    }

    /// Finishes the new components that `root` reaches, until `inspect` gives a result for one.
    /// After a result, the search cannot be used again.
    pub fn search_from<T>(
        &mut self,
        explorer: &mut Explorer,
        root: usize,
        mut inspect: impl FnMut(&mut Explorer, Component) -> Result<Option<T>, ExploreError>,
    ) -> Result<Option<T>, ExploreError> {
        if self.marks[root] == UNVISITED {
            self.enter_state(explorer, root as u32)?;
        }
        while let Some(frame) = self.frames.last_mut() {
            if frame.pending_count > 0 {
                frame.pending_count -= 1;
                let next = self.pending.pop().expect("the frame has a pending successor");
                // If an earlier successor has reached it, that has passed its findings on.
                if self.marks[next as usize] == UNVISITED {
                    self.enter_state(explorer, next)?;
                }
                continue;
            }
            let Frame { mark, low_link, escapes, is_stationary, .. } = *frame;
            self.frames.pop();
            if let Some(parent) = self.frames.last_mut() {
                parent.low_link = parent.low_link.min(low_link);
                parent.escapes |= escapes;
            }
            if low_link == mark {
                let states = &self.stack[mark as usize - 1..];
                let is_recurrent = is_stationary || states.len() > 1;
                let component =
                    Component { states, is_recurrent, marks: &self.marks, first_mark: mark };
                if let Some(result) = inspect(explorer, component)? {
                    return Ok(Some(result));
                }
                for state in self.stack.drain(mark as usize - 1..) {
                    self.marks[state as usize] = if escapes { ESCAPES } else { TRAPPED };
                }
            }
        }
        Ok(None)
    }

    fn enter_state(&mut self, explorer: &mut Explorer, state: u32) -> Result<(), ExploreError> {
        self.stack.push(state);
        let mark = self.stack.len() as u32;
        self.marks[state as usize] = mark;
        explorer.expand(state as usize, &mut self.successors, &self.no_successors)?;
        let (count, words, first) =
            (self.successors.changed_count, explorer.packing.words, self.pending.len());
        if self.pending.capacity() - first < count {
            let additional = first / 4 + count;
            explorer
                .memory_limit()
                .check_allocation(4 * (first + additional) as u64, 4 * additional as u64)?;
            self.pending.try_reserve_exact(additional)?;
        }
        for after in self.successors.after[..count * words].chunks_exact(words) {
            self.pending.push(explorer.store.intern(after, 0)?);
        }
        // A separate pass without branches, so that the cache misses overlap.
        let (mut low_link, mut escapes, mut end) = (mark, false, first);
        for index in first..first + count {
            let next = self.pending[index];
            let next_mark = self.marks[next as usize];
            self.pending[end] = next;
            end += usize::from(next_mark == UNVISITED);
            low_link = low_link.min(if next_mark == UNVISITED { mark } else { next_mark });
            escapes |= next_mark == ESCAPES;
        }
        self.pending.truncate(end);
        let pending_count = (end - first) as u32;
        self.frames.push(Frame {
            mark,
            low_link,
            pending_count,
            escapes,
            is_stationary: count == 0,
        });
        Ok(())
    }
}
