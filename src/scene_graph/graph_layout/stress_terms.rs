//! The pairs of nodes whose distances a force layout tries to preserve.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::graph::Graph;
use crate::base::hash;

/// A graph of up to this many nodes has a term for each pair, and a larger one as many for each node.
pub const TERMS_PER_NODE: usize = PIVOT_COUNT + NEIGHBOUR_COUNT;
const PIVOT_COUNT: usize = 40;
const NEIGHBOUR_COUNT: usize = 40;

#[derive(Clone, Copy)]
pub struct Term {
    pub nodes: [u32; 2],
    /// The number of edges between them.
    pub distance: f32,
    /// How strongly it moves each of them, relative to an ordinary term.
    pub weights: [f32; 2],
}

/// In a large graph, each node is paired with those nearest to it, and with a few pivots that stand
/// for all the others.
pub fn list_terms(graph: &Graph) -> Vec<Term> {
    let count = graph.nodes.len();
    let mut neighbours = vec![Vec::new(); count];
    for edge in graph.links() {
        neighbours[edge.from].push(edge.to);
        neighbours[edge.to].push(edge.from);
    }
    let mut terms = Vec::new();
    for source in 0..count {
        if count <= TERMS_PER_NODE {
            let distances = compute_distances(&neighbours, source);
            terms.extend((0..source).map(|it| Term::new(source, it, distances[it], [1.0; 2])));
        } else {
            add_neighbour_terms(&neighbours, source, &mut terms);
        }
    }
    if count > TERMS_PER_NODE {
        add_pivot_terms(&neighbours, &mut terms);
    }
    // Two nodes that no path connects are slightly farther apart than is typical.
    let diameter =
        terms.iter().map(|it| it.distance).filter(|it| it.is_finite()).fold(0.0, f32::max);
    let gap = (0.75 * diameter + 1.0).max((count as f32).sqrt() / 2.0);
    terms.iter_mut().filter(|it| it.distance.is_infinite()).for_each(|it| it.distance = gap);
    terms
}

impl Term {
    fn new(first: usize, second: usize, distance: f32, weights: [f32; 2]) -> Self {
        Self { nodes: [first as u32, second as u32], distance, weights }
    }
}

fn compute_distances(neighbours: &[Vec<usize>], source: usize) -> Vec<f32> {
    let (mut distances, mut queue) =
        (vec![f32::INFINITY; neighbours.len()], VecDeque::from([source]));
    distances[source] = 0.0;
    while let Some(node) = queue.pop_front() {
        for &next in &neighbours[node] {
            if distances[next].is_infinite() {
                distances[next] = distances[node] + 1.0;
                queue.push_back(next);
            }
        }
    }
    distances
}

fn add_neighbour_terms(neighbours: &[Vec<usize>], source: usize, terms: &mut Vec<Term>) {
    let (mut distances, mut queue) =
        (FxHashMap::from_iter([(source, 0.0)]), VecDeque::from([source]));
    while let Some(node) = queue.pop_front() {
        // Each source starts at another index, so that the neighbours of a hub repel each other evenly.
        let (earlier, later) = neighbours[node].split_at(source % neighbours[node].len().max(1));
        let distance = distances[&node] + 1.0;
        for &next in later.iter().chain(earlier) {
            if distances.len() > NEIGHBOUR_COUNT && node != source {
                return;
            }
            distances.entry(next).or_insert_with(|| {
                terms.push(Term::new(source, next, distance, [0.5; 2]));
                queue.push_back(next);
                distance
            });
        }
    }
    // The whole component is visited. Arbitrary other nodes keep it apart from the rest.
    for index in distances.len()..=NEIGHBOUR_COUNT {
        let other = (hash::combine(source as u64, index as u64) % neighbours.len() as u64) as usize;
        if !distances.contains_key(&other) {
            terms.push(Term::new(source, other, f32::INFINITY, [1.0; 2]));
        }
    }
}

/// Each pivot is the node farthest from the earlier ones, and stands for the nodes nearest to it.
fn add_pivot_terms(neighbours: &[Vec<usize>], terms: &mut Vec<Term>) {
    let count = neighbours.len();
    // For each node, the distance and index of the nearest pivot.
    let (mut nearest, mut pivots) = (vec![(f32::INFINITY, None); count], Vec::new());
    for index in 0..PIVOT_COUNT {
        // Ties are broken from a different node each time, which spreads them over the components.
        let nodes = (0..count).map(|offset| (offset + index * count / PIVOT_COUNT) % count);
        let pivot = nodes.max_by(|&a, &b| nearest[a].0.total_cmp(&nearest[b].0)).unwrap_or(0);
        let distances = compute_distances(neighbours, pivot);
        for (nearest, &distance) in nearest.iter_mut().zip(&distances).filter(|it| *it.1 < it.0.0) {
            *nearest = (distance, Some(index));
        }
        pivots.push((pivot, distances));
    }
    for (index, (pivot, distances)) in pivots.into_iter().enumerate() {
        let region = nearest.iter().filter(|it| it.1 == Some(index));
        let mut radii = Vec::from_iter(region.map(|&(distance, _)| distance));
        radii.sort_by(f32::total_cmp);
        for (node, &distance) in distances.iter().enumerate().filter(|&(node, _)| node != pivot) {
            // A node within the region is not repelled on behalf of the nodes around itself.
            let weight = radii.partition_point(|&radius| radius <= distance / 2.0) as f32;
            terms.push(Term::new(node, pivot, distance, [weight, 0.0]));
        }
    }
}
