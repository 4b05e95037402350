//! A hash of all the code and values that a chunk can reach, without their source locations.
//!
//! Two programs that give equal digests behave alike from that chunk on. A chunk is identified by
//! the order in which it is reached, so declarations elsewhere in the file do not matter.

use std::fmt::{self, Debug, Write};
use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use xxhash_rust::xxh3::Xxh3Default;

use super::Program;
use super::bytecode::{Chunk, ChunkId, Dependency, Slot};
use super::instruction::{Constructor, Op, Operand, Space};
use crate::builtins::READERS;
use crate::value::{Builtin, Value};

pub struct Digest<'a> {
    program: &'a Program,
    /// The initial value of each variable.
    slots: &'a [Value],
    hasher: Hasher,
    /// The chunks that can run, in the order in which they were reached.
    pub chunks: IndexSet<ChunkId, FxBuildHasher>,
    /// The variables that those chunks can read or write.
    pub variables: IndexSet<Slot, FxBuildHasher>,
    /// False if they depend on something that is not hashed: a machine or a data file.
    pub is_complete: bool,
    hashed_chunk_count: usize,
    pending_values: Vec<&'a Value>,
    /// The index of each container with several owners, by address, so that it is hashed once.
    shared_containers: FxHashMap<usize, usize>,
    container_count: usize,
}

struct Hasher(Xxh3Default);

impl Write for Hasher {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.update(text.as_bytes());
        Ok(())
    }
}

/// A hash of the `Debug` form of `value`.
pub fn hash_debug(value: impl Debug) -> u128 {
    xxhash_rust::xxh3::xxh3_128(format!("{value:?}").as_bytes())
}

impl<'a> Digest<'a> {
    pub fn new(program: &'a Program, slots: &'a [Value], root: Option<ChunkId>) -> Self {
        let mut digest = Self {
            program,
            slots,
            hasher: Hasher(Xxh3Default::new()),
            chunks: root.into_iter().collect(),
            variables: IndexSet::default(),
            is_complete: true,
            hashed_chunk_count: 0,
            pending_values: Vec::new(),
            shared_containers: FxHashMap::default(),
            container_count: 0,
        };
        loop {
            if let Some(value) = digest.pending_values.pop() {
                digest.add_value(value);
            } else if let Some(&id) = digest.chunks.get_index(digest.hashed_chunk_count) {
                digest.hashed_chunk_count += 1;
                digest.add_chunk(program.chunk(id));
            } else {
                return digest;
            }
        }
    }

    pub fn add(&mut self, part: impl Debug) {
        write!(self.hasher, "{part:?};").expect("hashing cannot fail");
    }

    pub fn finish(&self) -> u128 {
        self.hasher.0.digest128()
    }

    fn add_chunk(&mut self, chunk: &'a Chunk) {
        let Chunk {
            name,
            span,
            parameters,
            required_count,
            register_count,
            ops,
            constants,
            templates,
            records,
            motions,
            switches,
            sites,
            dependencies,
            slot_count: _,
            spans: _,
        } = chunk;
        // A path in a script is relative to its source file.
        self.add(&self.program.sources.get(span.file).path);
        self.add((name, parameters, required_count, register_count, ops.len(), constants.len()));
        self.add((templates, records, motions, switches, sites));
        self.pending_values.extend(constants);
        self.is_complete &=
            !dependencies.iter().any(|(it, _)| matches!(it, Dependency::Machine(_)));
        for mut op in ops.iter().copied() {
            op.visit_operands(|operand| self.add_operand(operand));
            match &mut op {
                Op::CallCode(_, id) => *id = self.reach_chunk(*id),
                // The timeline may hold a closure, so its `ChunkId` must stay the same.
                Op::Construct(_, Constructor::Closure(id)) => _ = self.reach_chunk(*id),
                Op::Construct(_, Constructor::Place(slot)) => self.reach_variable(*slot),
                Op::Field(_, _, name) | Op::ChainedField(_, _, name) if *name == *"theme" => {
                    self.pending_values.push(&self.program.stage.theme_record);
                }
                Op::CallBuiltin(_, builtin) => self.check_builtin(builtin),
                _ => {}
            }
            self.add(op);
        }
    }

    /// Replaces a definition's `ChunkId` by what identifies it in the digest.
    fn add_operand(&mut self, operand: &mut Operand) {
        if operand.is_in(Space::Variable) {
            self.reach_variable(Slot(operand.index()));
        } else if operand.is_in(Space::Definition) {
            let id = ChunkId(operand.index());
            let constant = self.program.constant(id).and_then(|constant| constant.get());
            self.pending_values.extend(constant);
            let index = if constant.is_some() { 0 } else { self.reach_chunk(id).0 + 1 };
            *operand = Operand::new(Space::Definition, index);
        }
    }

    /// Returns its index in `chunks`.
    fn reach_chunk(&mut self, id: ChunkId) -> ChunkId {
        ChunkId(self.chunks.insert_full(id).0 as u32)
    }

    fn reach_variable(&mut self, slot: Slot) {
        if self.variables.insert(slot) {
            self.pending_values.push(&self.slots[slot.index()]);
        }
    }

    fn check_builtin(&mut self, builtin: &Builtin) {
        self.is_complete &= !READERS.iter().any(|reader| reader.name == builtin.name);
    }

    /// Hashes a reference to `container` and returns true if it has been hashed already.
    fn is_repeated<T>(&mut self, container: &Arc<T>) -> bool {
        self.container_count += 1;
        if Arc::strong_count(container) == 1 {
            return false;
        }
        let address = Arc::as_ptr(container).addr();
        let first = *self.shared_containers.entry(address).or_insert(self.container_count);
        let is_repeated = first != self.container_count;
        if is_repeated {
            self.add(("repeated", first));
        }
        is_repeated
    }

    fn add_numbers(&mut self, numbers: &[f64]) {
        self.hasher.0.update(&[numbers.len() as u8]);
        self.hasher.0.update(bytemuck::cast_slice(numbers));
    }

    fn add_value(&mut self, value: &'a Value) {
        match value {
            Value::Number(number) => self.add_numbers(&[*number]),
            Value::Vec2(vector) => self.add_numbers(&vector.to_array()),
            Value::List(items) if !self.is_repeated(items) => {
                self.add(("list", items.len()));
                self.pending_values.extend(items.iter());
            }
            Value::Map(map) if !self.is_repeated(map) => {
                self.add(("map", map.0.len()));
                self.pending_values.extend(map.0.iter().flat_map(|(key, it)| [key.value(), it]));
            }
            Value::Record(record) if !self.is_repeated(record) => {
                self.add(&record.names);
                self.pending_values.extend(record.values.iter());
            }
            Value::Function(closure) if !self.is_repeated(closure) => {
                self.add((closure.code, closure.captures.len()));
                self.reach_chunk(closure.code);
                self.pending_values.extend(closure.captures.iter());
            }
            Value::Text(text) if !self.is_repeated(text) => self.add(text),
            Value::List(_)
            | Value::Map(_)
            | Value::Record(_)
            | Value::Function(_)
            | Value::Text(_) => {}
            Value::Motion(motion) => {
                self.add((&motion.animation, motion.eases.len()));
                self.pending_values.extend(&motion.eases);
            }
            Value::Stage => {
                let stage = &self.program.stage;
                self.add((stage.size, &stage.title));
            }
            Value::Element(address) => self.add(("element", address.path.hash())),
            Value::Machine(_) | Value::Event(..) => self.is_complete = false,
            _ => self.add(value),
        }
    }
}
