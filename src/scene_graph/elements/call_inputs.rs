//! A cache key for the results of calling an author's functions.

use rustc_hash::FxHashSet;

use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::value::Value;
use crate::vm::Program;
use crate::vm::bytecode::Dependency;
use crate::vm::dependencies::collect_reachable;

/// A value's type and hash.
type Fingerprint = (std::mem::Discriminant<Value>, u64);

/// Fingerprints of `callees` and of all that they can read from `slots`. `None` if they can read
/// anything else that changes, such as the time or an element.
pub fn fingerprint_inputs(
    program: &Program,
    callees: &[&Value],
    slots: &[Value],
    budget: &mut Budget,
) -> Result<Option<Vec<Fingerprint>>> {
    let (mut pending, mut fingerprints, mut visited_slots) =
        (callees.to_vec(), Vec::new(), FxHashSet::default());
    while let Some(value) = pending.pop() {
        budget.charge(4)?;
        let fingerprint = match value {
            Value::Function(closure) => {
                budget.charge(program.chunks().len())?;
                for (dependency, _) in collect_reachable(program.chunks(), [closure.code]) {
                    let Dependency::Var(slot) = dependency else { return Ok(None) };
                    pending.extend(visited_slots.insert(slot).then(|| &slots[slot.index()]));
                }
                pending.extend(closure.captures.iter());
                closure.code.0.into()
            }
            Value::List(items) => {
                pending.extend(items.iter());
                items.len() as u64
            }
            Value::Builtin(builtin) => crate::base::hash::hash_str(builtin.name),
            Value::None
            | Value::Bool(_)
            | Value::Number(_)
            | Value::Vec2(_)
            | Value::Vec3(_)
            | Value::Colour(_)
            | Value::Word(_) => value.fingerprint(budget)?,
            _ => return Ok(None),
        };
        fingerprints.push((std::mem::discriminant(value), fingerprint));
    }
    Ok(Some(fingerprints))
}
