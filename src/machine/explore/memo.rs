//! Memoises the runs of one event or rule, keyed by the state bits that they read.
//!
//! A run is determined by the sequence of values that it reads. The runs therefore form a decision
//! tree, and one run gives the result for every state that agrees on those bits. A lookup table
//! on the first `TABLE_BITS` bits read leads directly to a leaf or, for code that reads more, to
//! an inner node.

use super::cells::{BitIndex, Cells, Field};

const TABLE_BITS: u32 = 12;
/// A wider cell is read in pieces, so that a node has few children.
const BRANCH_BITS: u8 = 4;
/// A memo may exceed its budget by this much, so that each of very many events records a short run.
const FREE_PATH_BYTES: usize = 512;

/// A link in the tree: nothing yet, the index of a node, or a leaf.
type Link = u32;
const UNKNOWN: Link = 0;
const LEAF: Link = 1 << 31;

/// The result of a run: a boolean outcome and the index of its effect.
#[derive(Clone, Copy)]
pub struct Leaf(Link);

impl Leaf {
    const NO_EFFECT: usize = 0;
    /// The effect of the latest run that did not fit in the memo.
    const TRANSIENT_EFFECT: usize = 1;

    fn new(outcome: bool, effect: usize) -> Self {
        Self(LEAF | (effect as Link) << 1 | Link::from(outcome))
    }

    /// Whether the event was accepted, or the rule held.
    #[inline(always)]
    pub fn is_true(self) -> bool {
        self.0 & 1 == 1
    }
}

/// An upper bound on the size of the nodes that read `field`.
fn estimate_node_bytes(field: Field) -> usize {
    let node_bytes = size_of::<u32>() * (2 + (1 << field.bits.min(BRANCH_BITS)));
    usize::from(field.bits.div_ceil(BRANCH_BITS)) * node_bytes
}

pub struct Memo {
    table_index: BitIndex,
    table: Vec<Link>,
    /// The bits of `table_index`, as a mask for each word.
    indexed: Vec<u64>,
    /// The root's link, then nodes: each is a word, a shift and width, and a link for each value.
    tree: Vec<u32>,
    /// For each effect and each word of the state, the bits to keep and the bits to set.
    effects: Vec<[u64; 2]>,
    words: usize,
    budget_bytes: usize,
    /// Tree lookups that hit, minus those that missed.
    hit_balance: i64,
    /// Every bit that any run has read.
    pub read: Vec<u64>,
    /// Every bit that any run has read, or any accepted one has written.
    pub accessed: Vec<u64>,
    pub ever_true: bool,
}

impl Memo {
    /// A memo for states of `words` words, which stops recording at `budget_bytes`.
    pub fn new(words: usize, budget_bytes: usize) -> Self {
        Self {
            table_index: BitIndex::default(),
            table: vec![UNKNOWN],
            indexed: vec![0; words],
            tree: vec![UNKNOWN],
            effects: vec![[!0, 0]; 2 * words],
            words,
            budget_bytes,
            hit_balance: 0,
            read: vec![0; words],
            accessed: vec![0; words],
            ever_true: false,
        }
    }

    #[inline(always)]
    pub fn find(&mut self, state: &[u64]) -> Option<Leaf> {
        let index = self.table_index.get(state);
        let link = self.table[index];
        if link >= LEAF { Some(Leaf(link)) } else { self.descend(index, state) }
    }

    /// Writes to `after` the result of applying the effect of `leaf` to `state`.
    #[inline(always)]
    pub fn apply(&self, leaf: Leaf, state: &[u64], after: &mut [u64]) {
        let start = ((leaf.0 & !LEAF) >> 1) as usize * state.len();
        let effect = &self.effects[start..start + state.len()];
        for ((after, before), [keep, set]) in after.iter_mut().zip(state).zip(effect) {
            *after = before & keep | set;
        }
    }

    #[inline(never)]
    fn descend(&mut self, index: usize, state: &[u64]) -> Option<Leaf> {
        let is_node = |link| link != UNKNOWN && link < LEAF;
        let mut link = self.table[index];
        if link == UNKNOWN {
            link = self.tree[0];
            while is_node(link) && self.branch_field(link).is_within(&self.indexed) {
                link = self.tree[self.child_slot(link, state)];
            }
            self.table[index] = link;
        }
        while is_node(link) {
            link = self.tree[self.child_slot(link, state)];
        }
        self.hit_balance += if link == UNKNOWN { -1 } else { 1 };
        (link != UNKNOWN).then_some(Leaf(link))
    }

    #[inline(always)]
    fn branch_field(&self, node: Link) -> Field {
        let (word, packed) = (self.tree[node as usize], self.tree[node as usize + 1]);
        Field { word, shift: (packed >> 8) as u8, bits: packed as u8 }
    }

    /// The index in `tree` of the link that `state` follows from `node`.
    #[inline(always)]
    fn child_slot(&self, node: Link, state: &[u64]) -> usize {
        node as usize + 2 + self.branch_field(node).get(state) as usize
    }

    /// Records a run on `state` that [`Self::find`] missed.
    pub fn record(&mut self, state: &[u64], run: &Cells, outcome: bool) -> Leaf {
        self.ever_true |= outcome;
        for &field in &run.reads {
            if !field.is_within(&self.read) {
                self.read[field.word as usize] |= field.mask();
                self.extend_table_index(field);
            }
        }
        for ((accessed, read), written) in
            self.accessed.iter_mut().zip(&self.read).zip(&run.written)
        {
            *accessed |= read | if outcome { *written } else { 0 };
        }
        // One path can be far larger than the budget, so it counts before it is inserted.
        let has_capacity = self.budget_bytes > 0 && {
            let path_bytes: usize = run.reads.iter().map(|&it| estimate_node_bytes(it)).sum();
            size_of_val(&*self.tree)
                + size_of_val(&*self.effects)
                + path_bytes.saturating_sub(FREE_PATH_BYTES)
                < self.budget_bytes
        };
        let effect = run.written.iter().zip(&run.state).map(|(mask, word)| [!mask, word & mask]);
        let number = if !outcome || run.written.iter().all(|&mask| mask == 0) {
            Leaf::NO_EFFECT
        } else if has_capacity {
            self.effects.extend(effect);
            self.effects.len() / self.words - 1
        } else {
            self.effects[self.words..].iter_mut().zip(effect).for_each(|(old, new)| *old = new);
            Leaf::TRANSIENT_EFFECT
        };
        let leaf = Leaf::new(outcome, number);
        if has_capacity {
            let end = run.reads.iter().fold(0, |link, &field| self.insert_path(link, field, state));
            self.tree[end] = leaf.0;
        } else if self.hit_balance < 0 && self.budget_bytes > 0 {
            // Walking a full tree that mostly misses costs more than it saves.
            (self.tree, self.budget_bytes) = (vec![UNKNOWN], 0);
            self.table.iter_mut().filter(|link| **link < LEAF).for_each(|link| *link = UNKNOWN);
        }
        leaf
    }

    /// Follows the link at `slot` through the nodes that read `field`, inserting missing ones.
    fn insert_path(&mut self, mut slot: usize, field: Field, state: &[u64]) -> usize {
        for done in (0..field.bits).step_by(BRANCH_BITS.into()) {
            if self.tree[slot] == UNKNOWN {
                let (shift, bits) = (field.shift + done, BRANCH_BITS.min(field.bits - done));
                self.tree[slot] = self.tree.len() as Link;
                self.tree.extend([field.word, u32::from(shift) << 8 | u32::from(bits)]);
                self.tree.resize(self.tree.len() + (1 << bits), UNKNOWN);
            }
            slot = self.child_slot(self.tree[slot], state);
        }
        slot
    }

    /// Adds `field` to the table's index, if the table stays within its limits.
    fn extend_table_index(&mut self, field: Field) {
        let bits = self.table.len().ilog2() + u32::from(field.bits);
        if bits > TABLE_BITS || size_of::<Link>() << bits > self.budget_bytes {
            return;
        }
        self.indexed[field.word as usize] |= field.mask();
        self.table = vec![UNKNOWN; 1 << bits];
        self.table_index = BitIndex::new(&self.indexed);
    }
}
