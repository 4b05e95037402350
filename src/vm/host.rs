//! The state that running code reads and writes.

use glam::DVec2;
use rustc_hash::FxHashMap;

use super::bytecode::{ChunkId, Slot};
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::source::Span;
use crate::base::symbol::Symbol;
use crate::schema;
use crate::value::address::Address;
use crate::value::edit::Edit;
use crate::value::{Value, select};

/// The values of the definitions evaluated since the state last changed.
pub type DefinitionCache = FxHashMap<ChunkId, Value>;

/// How instructions may access the variables of a [`Host`] without calling it. Each list is
/// indexed by slot, and has every variable that is in scope.
pub enum Variables<'a> {
    Hidden,
    Readable(&'a [Value]),
    /// A direct write is valid only where `is_writable`.
    Writable {
        values: &'a mut Vec<Value>,
        is_writable: &'a [bool],
    },
}

pub trait Host {
    /// The result must stay valid until [`Host::edit_variable`] is called.
    fn get_variables(&mut self) -> Variables<'_> {
        Variables::Hidden
    }

    fn read_variable(&mut self, slot: Slot) -> Result<Value>;

    fn read_variable_item(
        &mut self,
        slot: Slot,
        index: &Value,
        budget: &mut Budget,
    ) -> Result<Value> {
        select::get_item(&self.read_variable(slot)?, index, budget)
    }

    /// Mutates a variable for the statement at `span`, and returns the removed value.
    fn edit_variable(
        &mut self,
        _: Slot,
        _: &[Value],
        _: Edit,
        _span: Span,
        _: &mut Budget,
    ) -> Result<Value> {
        Err(Diagnostic::error(DiagnosticCode::Semantic, "a variable cannot be changed here"))
    }

    fn time(&mut self) -> Result<f64> {
        Err(not_constant_error("`time`"))
    }

    /// Starts or stops reading the state from before a transition.
    fn read_previous(&mut self, _previous: bool) {}

    /// The cache for definitions, if the host has one.
    fn definition_cache(&mut self) -> Option<&mut DefinitionCache> {
        None
    }

    /// `element.name`: a point, size or property of it, or else its child. With `on_stage`, the
    /// answer is in the stage's coordinates and not those of the element being built.
    fn read_element_field(&mut self, field: ElementField, _: &mut Budget) -> Result<Value> {
        match field.element {
            Some(_) => Err(Diagnostic::error(
                DiagnosticCode::Semantic,
                "there is no picture to read from yet",
            )
            .help("read an element in a property of a later one, or in the script")),
            None => read_stage_field(field.stage_size, field.name),
        }
    }
}

#[derive(Clone, Copy)]
pub struct ElementField<'a> {
    /// `None` is the stage.
    pub element: Option<&'a Address>,
    pub name: Symbol,
    pub on_stage: bool,
    /// The stage's size.
    pub stage_size: DVec2,
}

pub fn read_stage_field(size: DVec2, name: Symbol) -> Result<Value> {
    match schema::anchor_direction(name.as_str()) {
        Some(anchor) => Ok((anchor * size / 2.0).into()),
        None if name == *"size" => Ok(size.into()),
        None => Err(Diagnostic::error(DiagnosticCode::UnknownName, format!("the stage has no `{name}`"))
            .help("read `stage.title`, `stage.size`, or a point such as `stage.top` or `stage.bottom_left`")),
    }
}

fn not_constant_error(dependency: &str) -> Diagnostic {
    Diagnostic::error(
        DiagnosticCode::Semantic,
        format!("this must be a constant, so it cannot depend on {dependency}"),
    )
    .help("use a number, or a `let` that reads no variable")
}

/// The host of constants, which have no state.
pub struct ConstantHost;

impl Host for ConstantHost {
    fn read_variable(&mut self, _: Slot) -> Result<Value> {
        Err(not_constant_error("a variable"))
    }
}

/// A host with read-only state.
pub struct SnapshotHost<'a> {
    pub slots: &'a [Value],
    pub time: f64,
    pub has_read_time: bool,
    definition_cache: DefinitionCache,
}

impl<'a> SnapshotHost<'a> {
    pub fn new(slots: &'a [Value], time: f64) -> Self {
        Self { slots, time, has_read_time: false, definition_cache: DefinitionCache::default() }
    }
}

impl Host for SnapshotHost<'_> {
    fn get_variables(&mut self) -> Variables<'_> {
        Variables::Readable(self.slots)
    }

    fn read_variable(&mut self, slot: Slot) -> Result<Value> {
        Ok(self.slots[slot.index()].clone())
    }

    fn time(&mut self) -> Result<f64> {
        self.has_read_time = true;
        Ok(self.time)
    }

    fn definition_cache(&mut self) -> Option<&mut DefinitionCache> {
        Some(&mut self.definition_cache)
    }
}
