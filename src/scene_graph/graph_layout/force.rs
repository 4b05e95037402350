//! Force-directed layout: minimises the stress between drawn and graph distances, by stochastic
//! gradient descent in a fixed pseudo-random order.

use std::cell::Cell;

use kurbo::{Affine, Point, Rect, Size, Vec2};
use rustc_hash::FxHashMap;

use super::graph::{Graph, NODE_GAP, normalize_or_x, unit_vector_at};
use super::stress_terms::{TERMS_PER_NODE, Term, list_terms};
use crate::base::hash;
use crate::base::limits::NANOSECONDS;

const EPOCHS: u32 = 40;
/// The step size of the last epoch, for adjacent nodes.
const FINAL_STEP: f64 = 0.02;
const SEPARATION_ROUNDS: u32 = 40;
const MAX_ENLARGEMENT: f64 = 100.0;
/// A node is compared with at most this many in each cell, which bounds the work around a hub.
const MAX_CELL_NODES: usize = 12;
/// The estimated time for each term, in nanoseconds.
const TERM_COST: f64 = 20.0 * (EPOCHS + SEPARATION_ROUNDS) as f64;
/// A small graph is laid out this often, and the least stress wins.
const SMALL_GRAPH_ATTEMPTS: u64 = 6;
const MAX_SMALL_GRAPH_NODES: usize = 60;

/// Adds the estimated time to `time`. If that passes the limit, the positions are arbitrary.
pub fn compute_positions(graph: &Graph, time: &Cell<f64>) -> Vec<Point> {
    let count = graph.nodes.len();
    let term_count =
        count as f64 * count.min(TERMS_PER_NODE) as f64 + 2.0 * graph.edges.len() as f64;
    time.set(time.get() + TERM_COST * term_count);
    // A sunflower spiral, in units of an edge.
    let spiral =
        |index: usize| (unit_vector_at(2.4 * index as f64) * (index as f64).sqrt()).to_point();
    let start = Vec::from_iter((0..count).map(spiral));
    if time.get() > NANOSECONDS || count < 2 {
        return start;
    }
    let mut terms = list_terms(graph);
    let attempts = if count <= MAX_SMALL_GRAPH_NODES { SMALL_GRAPH_ATTEMPTS } else { 1 };
    let results = (0..attempts).map(|seed| minimise_stress(start.clone(), &mut terms, seed));
    // An earlier attempt wins a near tie, so that rounding error does not choose.
    let best = results.reduce(|best, next| if next.1 < 0.98 * best.1 { next } else { best });
    let mut positions = best.map_or_else(Vec::new, |(positions, _)| positions);

    let diameters = graph.nodes.iter().map(|node| node.size.max_side());
    let label_width = graph.edges.iter().map(|edge| edge.label.width).fold(0.0, f64::max);
    let edge_length = diameters.sum::<f64>() / count as f64 + 2.0 * NODE_GAP + label_width;
    let transform = Affine::scale(edge_length) * compute_alignment(&positions);
    positions.iter_mut().for_each(|position| *position = transform * *position);
    separate_nodes(graph, &mut positions);
    positions
}

/// The positions, and their stress.
fn minimise_stress(mut positions: Vec<Point>, terms: &mut [Term], seed: u64) -> (Vec<Point>, f64) {
    let first_step = terms.iter().map(|term| f64::from(term.distance).powi(2)).fold(1.0, f64::max);
    for epoch in 0..EPOCHS {
        let step = first_step
            * libm::pow(FINAL_STEP / first_step, f64::from(epoch) / f64::from(EPOCHS - 1));
        let shuffle_seed = hash::combine(seed, epoch.into());
        for last in 1..terms.len() {
            terms.swap(
                last,
                (hash::combine(shuffle_seed, last as u64) % (last as u64 + 1)) as usize,
            );
        }
        for &Term { nodes: [a, b], distance, weights } in &*terms {
            let (a, b, distance) = (a as usize, b as usize, f64::from(distance));
            let offset = positions[a] - positions[b];
            let (excess, direction) = (offset.length() - distance, normalize_or_x(offset));
            let [shift_a, shift_b] = weights.map(|weight| {
                direction * (excess * (f64::from(weight) * step / (distance * distance)).min(1.0))
                    / 2.0
            });
            (positions[a], positions[b]) = (positions[a] - shift_a, positions[b] + shift_b);
        }
    }
    let relative_error = |&Term { nodes: [a, b], distance, .. }: &Term| {
        (positions[a as usize] - positions[b as usize]).length() / f64::from(distance) - 1.0
    };
    let stress = terms.iter().map(|term| relative_error(term).powi(2)).sum();
    (positions, stress)
}

/// Centres `positions` with their longest direction across, and the first nodes at the upper left.
fn compute_alignment(positions: &[Point]) -> Affine {
    let centre =
        positions.iter().fold(Vec2::ZERO, |sum, at| sum + at.to_vec2()) / positions.len() as f64;
    let offsets = || positions.iter().map(|position| position.to_vec2() - centre);
    let doubled = offsets()
        .fold(Vec2::ZERO, |sum, Vec2 { x, y }| sum + Vec2::new(x * x - y * y, 2.0 * x * y));
    let mut across = unit_vector_at(libm::atan2(doubled.y, doubled.x) / 2.0);
    let mut up = across.turn_90();
    let trend = offsets()
        .enumerate()
        .fold(Vec2::ZERO, |sum, (index, offset)| sum + offset / (index + 1) as f64);
    across *= -trend.dot(across).signum();
    up *= trend.dot(up).signum();
    Affine::new([across.x, up.x, across.y, up.y, 0.0, 0.0]).pre_translate(-centre)
}

/// Pushes overlapping nodes apart, and enlarges the layout if some still overlap.
fn separate_nodes(graph: &Graph, positions: &mut [Point]) {
    // The factor by which the offset between two nodes must grow to leave a gap.
    let compute_factor = |positions: &[Point], a: usize, b: usize| {
        let extent = (graph.nodes[a].size + graph.nodes[b].size) / 2.0;
        let offset = Rect::from_points(positions[a], positions[b]).size();
        ((extent.width + NODE_GAP / 2.0) / offset.width)
            .min((extent.height + NODE_GAP / 2.0) / offset.height)
    };
    for _ in 0..SEPARATION_ROUNDS {
        let mut has_overlap = false;
        for (a, b) in list_near_pairs(graph, positions) {
            let factor = compute_factor(positions, a, b);
            if factor > 1.0 {
                let offset = positions[a] - positions[b];
                let distance =
                    if factor.is_finite() { offset.length() * (factor - 1.0) } else { NODE_GAP };
                let shift = normalize_or_x(offset) * (distance / 2.0 + 0.5);
                (positions[a], positions[b], has_overlap) =
                    (positions[a] + shift, positions[b] - shift, true);
            }
        }
        if !has_overlap {
            return;
        }
    }
    // A crowded cell may hide a closer pair, which the next round finds.
    let mut total_factor = 1.0;
    for _ in 0..SEPARATION_ROUNDS {
        let pairs = list_near_pairs(graph, positions).into_iter();
        let factor = pairs.map(|(a, b)| compute_factor(positions, a, b)).fold(1.0, f64::max);
        let factor = factor.min(MAX_ENLARGEMENT / total_factor);
        if factor < 1.0 + 1e-9 {
            return;
        }
        positions.iter_mut().for_each(|at| *at = (at.to_vec2() * factor).to_point());
        total_factor *= factor;
    }
}

/// All pairs of a small graph's nodes, or those of a large one that are in adjacent cells of a grid.
fn list_near_pairs(graph: &Graph, positions: &[Point]) -> Vec<(usize, usize)> {
    if positions.len() <= TERMS_PER_NODE {
        return (0..positions.len()).flat_map(|a| (0..a).map(move |b| (a, b))).collect();
    }
    let cell = graph.nodes.iter().fold(Size::ZERO, |max, node| max.max(node.size));
    let (mut grid, mut pairs) = (FxHashMap::<_, Vec<usize>>::default(), Vec::new());
    for (a, position) in positions.iter().enumerate() {
        let [column, row] = [(position.x, cell.width), (position.y, cell.height)]
            .map(|(at, side)| (at / (side + NODE_GAP / 2.0)).floor() as i32 as i64);
        let cells =
            (column - 1..=column + 1).flat_map(|x| (row - 1..=row + 1).map(move |y| (x, y)));
        let others = cells.filter_map(|cell| grid.get(&cell));
        pairs.extend(others.flat_map(|it| it.iter().rev().take(MAX_CELL_NODES)).map(|&b| (a, b)));
        grid.entry((column, row)).or_default().push(a);
    }
    pairs
}
