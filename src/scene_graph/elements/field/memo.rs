//! Keeps what an element has sampled while nothing that its function reads changes, so that a
//! still field costs nothing beside something that moves.

use std::any::Any;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;

use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::graphics::resources::Resource;
use crate::scene_graph::build::Builder;
use crate::scene_graph::node::NodeId;
use crate::value::{Slot, Value};
use crate::vm::evaluate::Evaluator;
use crate::vm::host::{DefinitionCache, ElementField, Host};

/// The latest reusable result of one element.
#[derive(Default)]
struct Memo(Mutex<Option<Arc<Entry>>>);

impl Resource for Memo {
    /// An estimate, since the entry is replaced: a heat map of 500 × 500 cells.
    fn byte_size(&self) -> usize {
        2 << 20
    }
}

struct Entry {
    callee: Value,
    /// Everything else that the result depends on.
    parameters: String,
    variables: FxHashMap<Slot, Value>,
    operation_count: u64,
    result: Box<dyn Any + Send + Sync>,
}

/// Passes reads on, and records them.
struct RecordingHost<'a> {
    inner: &'a mut dyn Host,
    variables: FxHashMap<Slot, Value>,
    /// Whether `time` or an element has been read.
    is_volatile: bool,
    /// Its own, since a hit in that of `inner` would hide what the definition has read.
    definitions: DefinitionCache,
}

impl Host for RecordingHost<'_> {
    fn read_variable(&mut self, slot: Slot) -> Result<Value> {
        if let Some(value) = self.variables.get(&slot) {
            return Ok(value.clone());
        }
        let value = self.inner.read_variable(slot)?;
        self.variables.insert(slot, value.clone());
        Ok(value)
    }

    fn time(&mut self) -> Result<f64> {
        self.is_volatile = true;
        self.inner.time()
    }

    fn definition_cache(&mut self) -> Option<&mut DefinitionCache> {
        Some(&mut self.definitions)
    }

    fn read_element_field(&mut self, field: ElementField, budget: &mut Budget) -> Result<Value> {
        self.is_volatile = true;
        self.inner.read_element_field(field, budget)
    }
}

/// Whether two values are interchangeable. A closure is created anew for each tree.
fn is_identical(a: &Value, b: &Value) -> bool {
    let is_same = |a: &Value, b: &Value| match (a, b) {
        // 0 and -0 are equal, but `atan2` tells them apart.
        (Value::Number(a), Value::Number(b)) => a.to_bits() == b.to_bits(),
        _ => a.shallow_equals(b),
    };
    match (a, b) {
        (Value::Function(a), Value::Function(b)) => {
            a.code == b.code && a.captures.iter().zip(b.captures.iter()).all(|(a, b)| is_same(a, b))
        }
        _ => is_same(a, b),
    }
}

/// Calls `compute`, which may call `callee` and must otherwise depend only on `parameters`, unless
/// node `id` has a result for the same inputs. The budget is charged the same in both cases.
pub fn compute_memoised<T: Any + Clone + Send + Sync>(
    builder: &mut Builder,
    id: NodeId,
    callee: &Value,
    parameters: String,
    compute: impl FnOnce(&mut Evaluator) -> Result<T>,
) -> Result<T> {
    let (context, slots) = (builder.partial.frame, &builder.partial.slots);
    let key = (context.timeline().revision, builder.node(id).identity);
    let memo = context.resources.get_or_compute(key, Memo::default);
    let lock = || memo.0.lock().unwrap_or_else(PoisonError::into_inner);
    let latest = lock().clone();
    if let Some(entry) = latest
        && entry.parameters == parameters
        && is_identical(&entry.callee, callee)
        && entry.variables.iter().all(|(slot, value)| is_identical(value, &slots[slot.index()]))
        && let Some(result) = entry.result.downcast_ref::<T>()
    {
        builder.budget.charge(entry.operation_count as usize)?;
        return Ok(result.clone());
    }
    let (variables, definitions) = Default::default();
    let mut host =
        RecordingHost { inner: &mut builder.partial, variables, is_volatile: false, definitions };
    let start = builder.budget.spent();
    let result = compute(&mut Evaluator::new(context.program, &mut host, builder.budget))?;
    if !host.is_volatile {
        *lock() = Some(Arc::new(Entry {
            callee: callee.clone(),
            parameters,
            variables: host.variables,
            operation_count: builder.budget.spent() - start,
            result: Box::new(result.clone()),
        }));
    }
    Ok(result)
}
