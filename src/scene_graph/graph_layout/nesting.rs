//! Sizes and positions for a graph whose nodes contain other nodes.

use kurbo::{Point, Size, Vec2};

use super::graph::{Edge, Graph, Layout, Node};

/// Distance between a container's outline and its contents.
const PADDING: f64 = 16.0;
/// Further padding at the bottom, for an edge between a container and its own descendant.
const INNER_EDGE_LENGTH: f64 = 34.0;

/// Lays out the children of each container, innermost first, and then the top level.
/// `lay_out_level` receives a flat graph, and whether it is the top level. Returns the graph with
/// its containers sized, and the position of each node.
pub fn arrange_levels(
    graph: &Graph,
    mut lay_out_level: impl FnMut(&Graph, bool) -> Layout,
) -> (Graph, Vec<Point>) {
    // The top level is that of a virtual container at index `top`.
    let top = graph.nodes.len();
    let get_level = |node: usize| graph.nodes[node].parent.unwrap_or(top);
    let (mut children, mut local_indices) = (vec![Vec::new(); top + 1], Vec::new());
    for node in 0..top {
        local_indices.push(children[get_level(node)].len());
        children[get_level(node)].push(node);
    }

    // An edge counts in the level in which the ancestors of its ends are siblings.
    let (mut edges, mut bottom_paddings) = (vec![Vec::new(); top + 1], vec![0.0f64; top]);
    for edge in &graph.edges {
        let [from, to] = [edge.from, edge.to].map(|end| Vec::from_iter(graph.list_ancestry(end)));
        let siblings = from.iter().rev().zip(to.iter().rev()).find(|(a, b)| a != b);
        match siblings.or((edge.from == edge.to).then_some((&edge.from, &edge.to))) {
            Some((&a, &b)) => edges[get_level(a)].push(Edge {
                from: local_indices[a],
                to: local_indices[b],
                label: edge.label,
            }),
            None => {
                let padding = &mut bottom_paddings[edge.from.min(edge.to)];
                *padding = padding.max(INNER_EDGE_LENGTH.max(edge.label.height + 12.0));
            }
        }
    }

    let (mut sized, mut offsets) = (graph.clone(), vec![Vec2::ZERO; top]);
    for level in (0..top).rev().filter(|&node| !children[node].is_empty()).chain([top]) {
        let flatten = |&node: &usize| Node { parent: None, title: None, ..sized.nodes[node] };
        let nodes = children[level].iter().map(flatten).collect();
        let flat = Graph { nodes, edges: std::mem::take(&mut edges[level]), entry: Some(0) };
        let layout = lay_out_level(&flat, level == top);
        let mut centre = layout.bounds.center();
        if let Some(container) = sized.nodes.get_mut(level) {
            let (title, bottom) = (container.title.unwrap_or_default(), bottom_paddings[level]);
            container.size = Size::new(
                title.width.max(layout.bounds.width() + 2.0 * PADDING),
                title.height + layout.bounds.height() + 1.5 * PADDING + bottom,
            );
            centre.y += (title.height - 0.5 * PADDING - bottom) / 2.0;
        }
        children[level]
            .iter()
            .zip(layout.nodes)
            .for_each(|(&node, at)| offsets[node] = at - centre);
    }
    let mut positions = Vec::<Point>::new();
    for (node, offset) in graph.nodes.iter().zip(offsets) {
        positions.push(node.parent.map_or(Point::ZERO, |parent| positions[parent]) + offset);
    }
    (sized, positions)
}
