//! Layered and tree layouts: rank assignment, ordering within a rank, and coordinates.

use kurbo::{Point, Size};

use super::graph::{Edge, Graph, LOOP_HEIGHT, NODE_GAP, Node, Side};

/// Minimum length of an edge between two layers, excluding its label.
const LAYER_GAP: f64 = 44.0;
const SWEEPS: usize = 4;
const COMPACTION_ROUNDS: usize = 16;

#[derive(Clone, Copy, PartialEq)]
pub enum Flow {
    Right,
    Down,
}

impl Flow {
    /// The extent along the flow, and across it.
    fn split(self, size: Size) -> (f64, f64) {
        if self == Self::Right { (size.width, size.height) } else { (size.height, size.width) }
    }
}

pub fn compute_layered_positions(graph: &Graph, flow: Flow) -> Vec<Point> {
    let neighbours = build_adjacency(graph);
    let traversal = BreadthFirstTraversal::new(graph, &neighbours, graph.entry.as_slice());
    let ranks = compute_forward_ranks(graph).unwrap_or(traversal.depths);
    let mut layers = vec![Vec::new(); ranks.iter().max().map_or(0, |last| last + 1)];
    traversal.order.iter().for_each(|&node| layers[ranks[node]].push(node));
    let breadths = compute_breadths(graph, flow);
    let mut across = vec![0.0; ranks.len()];
    layers
        .iter()
        .for_each(|layer| compact_layer(layer, &vec![0.0; layer.len()], &breadths, &mut across));

    // Each node moves towards the barycentre of its neighbours. The first rounds reorder a layer,
    // which reduces crossings; the later ones keep the order, which straightens the edges.
    for round in 0..=2 * SWEEPS + COMPACTION_ROUNDS {
        let (reorders, forwards) = (round <= 2 * SWEEPS, round % 2 == 0);
        for step in 0..layers.len() {
            let rank = if forwards { step } else { layers.len() - 1 - step };
            let is_attracting = |other: &&usize| {
                ranks[**other] != rank && (!reorders || (ranks[**other] < rank) == forwards)
            };
            let barycentre = |&node: &usize| {
                let positions =
                    neighbours[node].iter().filter(is_attracting).map(|&other| across[other]);
                let (sum, count) =
                    positions.fold((0.0, 0.0), |(sum, count), at| (sum + at, count + 1.0));
                (node, if count > 0.0 { sum / count } else { across[node] })
            };
            let mut targets: Vec<_> = layers[rank].iter().map(barycentre).collect();
            if reorders {
                targets.sort_by(|a, b| a.1.total_cmp(&b.1));
            }
            let (layer, targets): (Vec<_>, Vec<_>) = targets.into_iter().unzip();
            compact_layer(&layer, &targets, &breadths, &mut across);
            layers[rank] = layer;
        }
    }
    assign_coordinates(graph, flow, &ranks, &across)
}

/// A tree in which each child with a side has a sibling on the other, which may be invisible.
pub fn compute_sided_tree_positions(graph: &Graph, roots: &[usize], sides: &[Side]) -> Vec<Point> {
    if sides.iter().all(|&side| side == Side::Middle) {
        return compute_tree_positions(graph, roots);
    }
    let parents = BreadthFirstTraversal::new(graph, &build_adjacency(graph), roots).parents;
    let (mut nodes, mut edges) = (graph.nodes.clone(), Vec::new());
    // For each node, its numbers of children on each side.
    let (mut counts, mut has_parent_edge) =
        (vec![[0_usize; 3]; nodes.len()], vec![false; nodes.len()]);
    for (&edge, &side) in graph.edges.iter().zip(sides) {
        let (from, to) = if parents[edge.from] == Some(edge.to) {
            (edge.to, edge.from)
        } else {
            (edge.from, edge.to)
        };
        if from == to {
            edges.push((Side::Middle, edge));
        } else if parents[to] == Some(from) && !std::mem::replace(&mut has_parent_edge[to], true) {
            counts[from][side as usize] += 1;
            edges.push((side, Edge { from, to, ..edge }));
        }
    }
    for (from, [left, middle, right]) in counts.into_iter().enumerate() {
        for (side, own, opposite) in [(Side::Left, left, right), (Side::Right, right, left)] {
            for _ in own + middle..opposite {
                edges.push((side, Edge { from, to: nodes.len(), label: Size::ZERO }));
                nodes.push(graph.nodes[from]);
            }
        }
    }
    edges.sort_by_key(|(side, _)| *side);
    let padded =
        Graph { nodes, edges: edges.into_iter().map(|(_, edge)| edge).collect(), entry: None };
    let mut positions = compute_tree_positions(&padded, roots);
    positions.truncate(graph.nodes.len());
    positions
}

fn compute_tree_positions(graph: &Graph, roots: &[usize]) -> Vec<Point> {
    let BreadthFirstTraversal { order, parents, depths } =
        BreadthFirstTraversal::new(graph, &build_adjacency(graph), roots);
    let mut own = compute_breadths(graph, Flow::Down);
    for edge in graph.links() {
        let child = if depths[edge.from] > depths[edge.to] { edge.from } else { edge.to };
        own[child] = own[child].max(edge.label.width + NODE_GAP);
    }
    // The roots are the children of a virtual node at index `top`.
    let top = order.len();
    let mut below = vec![0.0; top + 1];
    for &node in order.iter().rev() {
        below[parents[node].unwrap_or(top)] += own[node].max(below[node]);
    }
    let (mut across, mut next_child) = (vec![0.0; top], vec![0.0; top + 1]);
    for &node in &order {
        let (start, breadth) =
            (&mut next_child[parents[node].unwrap_or(top)], own[node].max(below[node]));
        across[node] = *start + breadth / 2.0;
        *start += breadth;
        next_child[node] = across[node] - below[node] / 2.0;
    }
    let mut children = vec![None; top];
    for &node in order.iter().rev() {
        if let Some((first, last)) = children[node] {
            let slack = (below[node] - own[node]).max(0.0) / 2.0;
            across[node] =
                f64::midpoint(first, last).clamp(across[node] - slack, across[node] + slack);
        }
        if let Some(parent) = parents[node] {
            children[parent].get_or_insert((across[node], across[node])).0 = across[node];
        }
    }
    assign_coordinates(graph, Flow::Down, &depths, &across)
}

/// For each node, its successors followed by its predecessors.
fn build_adjacency(graph: &Graph) -> Vec<Vec<usize>> {
    let mut neighbours = vec![Vec::new(); graph.nodes.len()];
    graph.links().for_each(|edge| neighbours[edge.from].push(edge.to));
    graph.links().for_each(|edge| neighbours[edge.to].push(edge.from));
    neighbours
}

/// Ignores edge direction, so that no edge skips a layer.
struct BreadthFirstTraversal {
    order: Vec<usize>,
    parents: Vec<Option<usize>>,
    depths: Vec<usize>,
}

impl BreadthFirstTraversal {
    fn new(graph: &Graph, neighbours: &[Vec<usize>], roots: &[usize]) -> Self {
        let count = neighbours.len();
        let mut is_source = vec![true; count];
        graph.links().for_each(|edge| is_source[edge.to] = false);
        let roots = roots.iter().copied().chain((0..count).filter(|&node| is_source[node]));
        let mut traversal =
            Self { order: Vec::new(), parents: vec![None; count], depths: vec![0; count] };
        let (mut seen, mut done) = (vec![false; count], 0);
        for root in roots.chain(0..count) {
            if !std::mem::replace(&mut seen[root], true) {
                traversal.order.push(root);
            }
            while let Some(&node) = traversal.order.get(done) {
                for &next in &neighbours[node] {
                    if !std::mem::replace(&mut seen[next], true) {
                        (traversal.parents[next], traversal.depths[next]) =
                            (Some(node), traversal.depths[node] + 1);
                        traversal.order.push(next);
                    }
                }
                done += 1;
            }
        }
        traversal
    }
}

/// Ranks in which every edge points forwards, or `None` if the graph has a cycle.
fn compute_forward_ranks(graph: &Graph) -> Option<Vec<usize>> {
    let count = graph.nodes.len();
    let (mut targets, mut in_degrees) = (vec![Vec::new(); count], vec![0; count]);
    for edge in graph.links() {
        targets[edge.from].push(edge.to);
        in_degrees[edge.to] += 1;
    }
    let mut ready: Vec<_> = (0..count).filter(|&node| in_degrees[node] == 0).collect();
    let (sources, mut ranks) = (ready.clone(), vec![0; count]);
    while let Some(node) = ready.pop() {
        for &next in &targets[node] {
            ranks[next] = ranks[next].max(ranks[node] + 1);
            in_degrees[next] -= 1;
            if in_degrees[next] == 0 {
                ready.push(next);
            }
        }
    }
    if in_degrees.iter().any(|&edges| edges > 0) {
        return None;
    }
    for source in sources {
        ranks[source] = targets[source].iter().map(|&next| ranks[next] - 1).min().unwrap_or(0);
    }
    Some(ranks)
}

/// The extent of each node within its layer, including its loops and `NODE_GAP`.
fn compute_breadths(graph: &Graph, flow: Flow) -> Vec<f64> {
    let breadth = |(node, loops): (&Node, Size)| {
        let loop_extent = if flow == Flow::Down && loops.height > 0.0 {
            loops.width + LOOP_HEIGHT
        } else {
            loops.height
        };
        flow.split(node.size).1 + NODE_GAP + loop_extent
    };
    graph.nodes.iter().zip(graph.compute_loop_sizes()).map(breadth).collect()
}

/// Moves the nodes of `layer` as close to `targets` as their order and `breadths` allow, by
/// pooling adjacent violators: a run of touching nodes shifts by its mean displacement.
fn compact_layer(layer: &[usize], targets: &[f64], breadths: &[f64], across: &mut [f64]) {
    let mut runs: Vec<(f64, usize)> = Vec::new();
    let mut end = 0.0;
    for (&node, barycentre) in layer.iter().zip(targets) {
        across[node] = end + breadths[node] / 2.0;
        end += breadths[node];
        let (mut sum, mut count) = (barycentre - across[node], 1);
        while let Some(last) = runs.pop_if(|last| last.0 / last.1 as f64 > sum / count as f64) {
            (sum, count) = (sum + last.0, count + last.1);
        }
        runs.push((sum, count));
    }
    let shifts =
        runs.iter().flat_map(|&(sum, count)| std::iter::repeat_n(sum / count as f64, count));
    layer.iter().zip(shifts).for_each(|(&node, shift)| across[node] += shift);
}

/// Spaces the layers so that the labels fit between them.
fn assign_coordinates(graph: &Graph, flow: Flow, ranks: &[usize], across: &[f64]) -> Vec<Point> {
    let layers = ranks.iter().max().map_or(0, |last| last + 1);
    let (mut depths, mut labels) = (vec![0.0f64; layers], vec![0.0f64; layers]);
    for ((node, loops), &rank) in graph.nodes.iter().zip(graph.compute_loop_sizes()).zip(ranks) {
        let overhang = if flow == Flow::Right { loops.width - LAYER_GAP } else { 0.0 };
        depths[rank] = depths[rank].max(flow.split(node.size).0).max(overhang);
    }
    for edge in graph.links() {
        let rank = ranks[edge.from].min(ranks[edge.to]);
        labels[rank] = labels[rank].max(flow.split(edge.label).0);
    }
    let mut end = 0.0;
    let middle = |(depth, label): (&f64, f64)| {
        let middle = end + depth / 2.0;
        end += depth + label + LAYER_GAP;
        middle
    };
    let along: Vec<_> = depths.iter().zip(labels).map(middle).collect();
    let position = |(&rank, &across): (&usize, &f64)| match flow {
        Flow::Right => Point::new(along[rank], -across),
        Flow::Down => Point::new(across, -along[rank]),
    };
    ranks.iter().zip(across).map(position).collect()
}
