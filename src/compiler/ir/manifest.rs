//! The structure of a program apart from its functions, which is the linker's input.
//! A value that must be evaluated at link time appears as the `ChunkId` that computes it.

use std::ops::Range;

use crate::base::source::Span;
use crate::base::symbol::Symbol;
use crate::schema::PropertySpans;
use crate::syntax::tree::Name;
use crate::value::Value;
use crate::vm::bytecode::{ChunkId, Slot};
use crate::vm::machine::{Arrow, Choices, Construction, KeyName, MachineId, Rule};
use crate::vm::program::{Language, PlaybackSlots, SceneVariable, VisibilityStatement};

#[derive(Default)]
pub struct Manifest {
    pub languages: Vec<Language>,
    pub macros: String,
    pub playback_slots: PlaybackSlots,
    pub stage: Settings,
    /// The built-in theme that replaces the stage's.
    pub theme_override: Option<Symbol>,
    /// The top-level variables of all files.
    pub variables: Vec<SceneVariable>,
    /// Every `let` of a file, act or scene, and every motion without parameters.
    pub definitions: Vec<ChunkId>,
    pub machines: Vec<Machine>,
    pub acts: Vec<Act>,
    pub scenes: Vec<Scene>,
}

/// Constant properties.
#[derive(Default)]
pub struct Settings {
    pub properties: PropertySpans,
    /// Returns the list of their values. `None` if there are no properties.
    pub values: Option<ChunkId>,
}

pub struct Act {
    pub name: Symbol,
    pub settings: Settings,
    pub variables: Vec<SceneVariable>,
}

pub struct Scene {
    pub name: Name,
    pub act: Option<usize>,
    pub continues: Option<usize>,
    pub settings: Settings,
    pub picture: ChunkId,
    pub script: Option<ChunkId>,
    pub visibility_statements: Vec<VisibilityStatement>,
    pub slot_count: u32,
    /// This and the next two fields list only what the scene itself declares.
    pub variables: Vec<SceneVariable>,
    pub definitions: Vec<ChunkId>,
    pub machines: Vec<MachineId>,
}

pub struct Machine {
    pub name: Name,
    pub first_slot: Slot,
    pub variables: Vec<MachineVariable>,
    pub definitions: Vec<(Symbol, ChunkId)>,
    pub events: Vec<Event>,
    pub rules: Vec<Rule>,
    pub final_conditions: Vec<ChunkId>,
    pub states: Vec<State>,
    pub arrows: Vec<Arrow>,
    /// Indices into `states`, of leaves only.
    pub accepting_states: Vec<usize>,
    pub is_nondeterministic: bool,
    pub construction: Option<Construction>,
}

pub struct State {
    pub name: Value,
    pub span: Span,
    pub descendants: Range<usize>,
    pub settings: Settings,
}

pub struct MachineVariable {
    pub name: Name,
    pub domain: Domain,
    pub initial: Option<(ChunkId, Span)>,
}

pub struct Event {
    pub name: Name,
    pub parameters: Vec<(Symbol, Domain)>,
    pub keys: Vec<KeyName>,
    /// Its function takes the event's parameters.
    pub settings: Settings,
    pub body: ChunkId,
    pub is_internal: bool,
}

pub enum Domain {
    Bool,
    Choices(Choices),
    Range(ChunkId, Span),
    /// The domain of each item, and the length.
    Array(Box<Domain>, ChunkId, Span),
    List {
        item: Box<Domain>,
        bound: ChunkId,
        is_inclusive: bool,
        span: Span,
    },
    Subset(Choices),
}
