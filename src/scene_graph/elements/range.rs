//! Validation of the axis ranges of `plot` and `surface`.

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::scene_graph::node::Node;
use crate::schema::{PropertyKey, types};

/// Rejects a range whose length is zero or not finite.
pub fn validate_range<T, P>(node: &Node, key: PropertyKey<T, P>) -> Result<()>
where
    T: for<'a> types::ValueType<Output<'a> = (f64, f64)>,
{
    let Some((start, end)) = node.try_get(key) else { return Ok(()) };
    if (end - start).is_normal() {
        return Ok(());
    }
    let problem = if (end - start).is_finite() { "has no length" } else { "is too long" };
    let error = Diagnostic::error(
        DiagnosticCode::InvalidValue,
        format!("the range of `{}` {problem}", key.info.name()),
    );
    Err(node.attach_property_span(key, error.help("give it two different ends, as in `-5..5`")))
}
