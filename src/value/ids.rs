//! Indexes into a compiled program, by which values refer to its parts.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct ChunkId(pub u32);

/// The index of a scene's or a machine's variable in a state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(pub u32);

impl Slot {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct MachineId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EventId {
    pub machine: MachineId,
    pub event: u32,
}
