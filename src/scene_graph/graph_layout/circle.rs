//! Circular layout: evenly spaced nodes.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use kurbo::Point;

use super::graph::{Graph, NODE_GAP, unit_vector_at};

pub fn compute_positions(graph: &Graph) -> Vec<Point> {
    let count = graph.nodes.len() as f64;
    let max_of = |sizes: &mut dyn Iterator<Item = f64>| sizes.fold(0.0, f64::max);
    let node = max_of(&mut graph.nodes.iter().map(|node| node.size.to_vec2().length()));
    let label = max_of(&mut graph.edges.iter().map(|edge| edge.label.width));
    let chord = node + NODE_GAP + label / 2.0;
    let radius = if count > 1.0 { chord / (2.0 * libm::sin(PI / count)) } else { 0.0 };
    let position =
        |index| (unit_vector_at(FRAC_PI_2 - TAU * index as f64 / count) * radius).to_point();
    (0..graph.nodes.len()).map(position).collect()
}
