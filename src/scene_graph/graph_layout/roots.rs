//! Chooses the roots of a tree layout.

/// The nodes of one connected component that could be its root.
struct Candidates {
    first: usize,
    /// The only node without incoming edges, and the only one without outgoing edges.
    source: Option<usize>,
    sink: Option<usize>,
    has_explicit_root: bool,
}

/// One root for each connected component: `explicit_root`, or else the node that all `edges` lead
/// from or to, or else its first node. Unless `is_directed`, edge directions are only a hint.
pub fn choose_roots(
    node_count: usize,
    edges: &[(usize, usize)],
    explicit_root: Option<usize>,
    is_directed: bool,
) -> Vec<usize> {
    let mut neighbours = vec![Vec::new(); node_count];
    let [mut has_incoming, mut has_outgoing, mut has_loop, mut is_visited] =
        std::array::from_fn(|_| vec![false; node_count]);
    for &(from, to) in edges {
        if from == to {
            has_loop[from] = true;
            continue;
        }
        (has_outgoing[from], has_incoming[to]) = (true, true);
        neighbours[from].push(to);
        neighbours[to].push(from);
    }
    let mut components = Vec::new();
    for first in 0..node_count {
        let (mut members, mut stack) = (Vec::new(), vec![first]);
        while let Some(node) = stack.pop() {
            if !std::mem::replace(&mut is_visited[node], true) {
                members.push(node);
                stack.extend(&neighbours[node]);
            }
        }
        let find_only = |has_edge: &[bool]| {
            let mut nodes = members.iter().copied().filter(|&node| !has_edge[node]);
            nodes.next().filter(|_| nodes.next().is_none())
        };
        components.extend((!members.is_empty()).then(|| Candidates {
            first,
            source: find_only(&has_incoming),
            sink: find_only(&has_outgoing).filter(|_| is_directed),
            has_explicit_root: explicit_root.is_some_and(|root| members.contains(&root)),
        }));
    }

    // A path has both a source and a sink, and follows the branching trees of its forest.
    let has_out_tree = components.iter().any(|each| each.source.is_some() && each.sink.is_none());
    let has_in_tree = components.iter().any(|each| each.source.is_none() && each.sink.is_some());
    let is_leaf = |node: usize| neighbours[node].len() < 2;
    let choose = |&Candidates { first, source, sink, has_explicit_root }: &Candidates| match (
        explicit_root.filter(|_| has_explicit_root),
        source,
        sink,
    ) {
        (Some(root), ..) => root,
        (_, Some(_), Some(sink))
            if has_loop[sink] || !has_out_tree && (has_in_tree || sink == first) =>
        {
            sink
        }
        (_, Some(source), _) if is_directed || !is_leaf(source) || is_leaf(first) => source,
        _ => sink.unwrap_or(first),
    };
    let mut roots = Vec::from_iter(components.iter().map(choose));
    roots.sort_unstable();
    roots
}
