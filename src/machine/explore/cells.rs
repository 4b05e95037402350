//! A machine's state as bits, and the view of it that an event or a rule runs on.

use std::rc::Rc;

/// A run of bits within one word of a state.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Field {
    pub word: u32,
    pub shift: u8,
    pub bits: u8,
}

impl Field {
    #[inline(always)]
    pub fn get(self, state: &[u64]) -> u64 {
        (state[self.word as usize] >> self.shift) & ((1 << self.bits) - 1)
    }

    pub fn mask(self) -> u64 {
        ((1 << self.bits) - 1) << self.shift
    }

    fn set(self, state: &mut [u64], value: u64) {
        let word = &mut state[self.word as usize];
        *word = *word & !self.mask() | value << self.shift;
    }

    pub fn is_within(self, masks: &[u64]) -> bool {
        masks.get(self.word as usize).is_some_and(|mask| self.mask() & !mask == 0)
    }
}

/// Gathers some bits of a state into a number.
#[derive(Default)]
pub struct BitIndex {
    /// Most indices need only the first run of bits.
    first_run: Field,
    more_runs: Vec<Field>,
}

impl BitIndex {
    /// `masks` has the bits of each word, of which there are fewer than 64 in all.
    pub fn new(masks: &[u64]) -> Self {
        let mut runs = Vec::new();
        for (word, &(mut mask)) in (0..).zip(masks) {
            while mask != 0 {
                let shift = mask.trailing_zeros() as u8;
                let run = Field { word, shift, bits: (mask >> shift).trailing_ones() as u8 };
                runs.push(run);
                mask &= !run.mask();
            }
        }
        Self { first_run: runs.pop().unwrap_or_default(), more_runs: runs }
    }

    #[inline(always)]
    pub fn get(&self, state: &[u64]) -> usize {
        let append = |index: u64, run: &Field| index << run.bits | run.get(state);
        self.more_runs.iter().fold(self.first_run.get(state), append) as usize
    }
}

/// Where each cell lies in a state. A cell is a variable, or one item of an array, and holds the
/// index of its value.
#[derive(Debug)]
pub struct Packing {
    pub(super) fields: Vec<Field>,
    pub words: usize,
    /// Up to the end of the last cell.
    pub bits: usize,
}

impl Packing {
    /// A packing for cells with the given numbers of values, each at most 2⁶³.
    pub fn new(sizes: impl IntoIterator<Item = u64>) -> Self {
        let (mut word, mut used) = (0, 0);
        let allocate_field = |size: u64| {
            let bits = size.next_power_of_two().trailing_zeros() as u8;
            if used + bits > 64 {
                (word, used) = (word + 1, 0);
            }
            used += bits;
            Field { word, shift: (used - bits) % 64, bits }
        };
        let fields = sizes.into_iter().map(allocate_field).collect();
        Self { fields, words: word as usize + 1, bits: word as usize * 64 + usize::from(used) }
    }

    pub fn pack(&self, cells: &[u64]) -> Vec<u64> {
        let mut state = vec![0; self.words];
        self.fields.iter().zip(cells).for_each(|(field, &value)| field.set(&mut state, value));
        state
    }

    pub fn unpack(&self, state: &[u64]) -> Vec<u64> {
        self.fields.iter().map(|field| field.get(state)).collect()
    }
}

/// One state, which records the reads and writes of a run.
pub struct Cells {
    packing: Rc<Packing>,
    /// The state, followed by the one before it when a transition is tested.
    pub(super) state: Vec<u64>,
    /// The same, as it was before the run.
    original: Vec<u64>,
    read: Vec<u64>,
    pub(super) written: Vec<u64>,
    pub(super) reads: Vec<Field>,
}

impl Cells {
    pub(super) fn new(packing: Rc<Packing>) -> Self {
        Self {
            packing,
            state: vec![],
            original: vec![],
            read: vec![],
            written: vec![],
            reads: vec![],
        }
    }

    pub(super) fn reset(&mut self, state: &[u64]) {
        state.clone_into(&mut self.state);
        state.clone_into(&mut self.original);
        for masks in [&mut self.read, &mut self.written] {
            masks.clear();
            masks.resize(state.len(), 0);
        }
        self.reads.clear();
    }

    pub fn read(&mut self, cell: usize) -> u64 {
        self.record_read(self.packing.fields[cell])
    }

    /// The cell before the transition that is being tested, or as it is if there is none.
    pub fn previous(&mut self, cell: usize) -> u64 {
        let field = self.packing.fields[cell];
        let before = (self.state.len() - self.packing.words) as u32;
        self.record_read(Field { word: field.word + before, ..field })
    }

    pub fn write(&mut self, cell: usize, value: u64) {
        let field = self.packing.fields[cell];
        field.set(&mut self.state, value);
        self.written[field.word as usize] |= field.mask();
    }

    /// Reverts all writes. Reads stay recorded, as the rest of the run may depend on them.
    pub fn undo(&mut self) {
        self.state.copy_from_slice(&self.original);
        self.written.fill(0);
    }

    fn record_read(&mut self, field: Field) -> u64 {
        if !field.is_within(&self.read) && !field.is_within(&self.written) {
            self.read[field.word as usize] |= field.mask();
            self.reads.push(field);
        }
        field.get(&self.state)
    }
}
