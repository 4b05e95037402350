//! `via`: moves an element along its route in a step.

use crate::base::diagnostic::Result;
use crate::scene_graph::node::Node;
use crate::schema::Common;
use crate::schema::movement::Route;
use crate::timeline::route::compute_deviation;
use crate::value::Value;
use crate::vm::evaluate::Evaluator;

/// Moves `at` from the straight line onto the route that `via` gives. `moves` holds, for each
/// step, the node before it, the node after it, and the remaining fraction.
pub fn follow_route(
    node: &mut Node,
    moves: &[(&Node, &Node, f64)],
    evaluator: &mut Evaluator,
) -> Result<()> {
    let Some(route) = node.get(Common::via).and_then(Route::from_value) else { return Ok(()) };
    let mut at = node.get(Common::at);
    for &(before, after, remaining_fraction) in moves {
        // An arc needs no coordinates, so it also serves an element that a layout moves.
        let [from, to] = [before, after].map(|each| match route {
            Route::Arc(_) => (each.get(Common::at) + each.layout_offset.extend(0.0)).into(),
            Route::Waypoints(_) => each.value(Common::at).cloned().unwrap_or_default(),
        });
        at += compute_deviation(&route, [&from, &to], 1.0 - remaining_fraction, evaluator)
            .map_err(|error| node.attach_property_span(Common::via, error))?;
    }
    node.set(Common::at, if at.z == 0.0 { Value::from(at.truncate()) } else { at.into() });
    Ok(())
}
