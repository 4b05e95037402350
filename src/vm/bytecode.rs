//! Chunks of bytecode, and the requests that they yield.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::instruction::Op;
use super::machine::MachineId;
use super::motion::MotionDescriptor;
use crate::base::source::Span;
use crate::base::symbol::Symbol;
use crate::schema::{ElementKind, PropertyInfo};
use crate::value::template::Template;
pub use crate::value::{ChunkId, Slot};
use crate::value::{Key, Value};

/// A function, definition, script, picture or event.
#[derive(Debug, Default)]
pub struct Chunk {
    pub name: Option<Symbol>,
    pub span: Span,
    pub parameters: Vec<Symbol>,
    /// How many arguments a call must give.
    pub required_count: usize,
    /// The size of a frame. Parameters come first among the registers.
    pub register_count: usize,
    /// Every variable that the chunk names has a slot below this.
    pub slot_count: usize,
    pub ops: Vec<Op>,
    /// The span of each operation.
    pub spans: Vec<Span>,
    pub constants: Vec<Value>,
    pub templates: Vec<Template>,
    pub records: Vec<Arc<[Symbol]>>,
    pub motions: Vec<MotionDescriptor>,
    /// Jump tables, with offsets relative to the end of their `Op::Switch`.
    pub switches: Vec<FxHashMap<Key, i32>>,
    pub sites: Vec<ElementSite>,
    pub dependencies: Vec<(Dependency, Span)>,
}

/// An external dependency of a chunk.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Dependency {
    Chunk(ChunkId),
    Var(Slot),
    Machine(MachineId),
    /// It sends events to this machine, or to one that is not known until it runs.
    Drives(Option<MachineId>),
    Time,
    Elements,
    Previous,
    /// It gives an element a motion that has a `while`.
    GatedMotion,
}

/// An element's declaration in the source.
#[derive(Clone, Copy, Debug)]
pub struct ElementSite {
    pub kind: ElementKind,
    pub name: Option<Symbol>,
    /// A hash of the name and kind, or else of the source position.
    pub identity: u64,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EditKind {
    Set,
    Push,
    Pop,
    Insert,
    Remove,
}

/// What a coroutine yields to its caller. It pops the operands, last first.
#[derive(Clone, Copy, Debug)]
pub enum Request {
    /// Rejects an event. The operand is the reason or `none`.
    Reject,
    Draw(DrawRequest),
    Script(ScriptRequest),
}

#[derive(Clone, Copy, Debug)]
pub enum DrawRequest {
    /// Starts the element at this index in [`Chunk::sites`].
    Open(u32),
    /// A property's value.
    Set(&'static PropertyInfo),
    /// The same, unless the component's caller gave that property.
    SetDefault(&'static PropertyInfo),
    /// The condition of `motion: … while`.
    Gate,
    /// The locals of the running component hold its arguments, which a tween may replace.
    Arguments,
    /// Like `Arguments`, before a default that may read the earlier ones. Pushes `true`.
    EarlierArguments,
    /// The element's properties are complete, and its children follow.
    Children,
    Close,
    /// Starts a loop whose keys may repeat.
    BeginKeys,
    EndKeys,
    /// An iteration's key, and whether it may repeat.
    BeginIteration(bool),
    /// An address. Starts a `children {}`, whose elements have paths relative to that address.
    BeginSlot,
    /// Ends an iteration or a `children {}`.
    EndScope,
    /// Pushes the current address in the scene graph.
    CurrentAddress,
}

#[derive(Clone, Copy, Debug)]
pub enum ScriptRequest {
    /// The text, or with `live` a function that makes it.
    Say {
        live: bool,
    },
    /// The text, or `none`.
    Note,
    /// A function that is one branch of a `together`.
    Branch,
    Join,
    /// A condition, as a function. Pushes the list of events.
    Plan,
    /// The action's operands, then its duration and its ease, each of which may be absent.
    Timed(Action),
    Sound(SoundRequest),
}

#[derive(Clone, Copy, Debug)]
pub enum SoundRequest {
    /// The text, then the audio files or `none`. Starts a line, which the branch is then inside.
    Narrate,
    /// Waits for the end of the line and of the gap after it.
    WaitForEnd,
    /// The name of a mark in the line, as a word.
    WaitUntil,
    /// Pushes the record `narration`.
    ReadNarration,
    /// A file and a volume.
    Effect,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Step,
    Wait,
    Pause,
    /// A list of changes. Each lists a place and `none`, or an element and a list of the property's
    /// name and any fields; then the value to reach, and a route or `none`.
    Tween,
    /// A list of elements; then an effect, a stagger and a source element, each of which may be `none`.
    Show,
    Hide,
    Indicate,
    /// Two elements.
    Morph,
    /// A motion and an element.
    Play,
    /// An event.
    Send,
    TrySend,
    /// A condition, as a function.
    Reach,
    Await,
    /// A list of targets. Each lists a machine or an element, and a property as in `Tween` or `none`.
    Reset,
}
