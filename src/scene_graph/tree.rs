//! The scene tree: the nodes of one picture.

use std::borrow::Cow;
use std::ops::{Index, IndexMut, Range};

use rustc_hash::FxHashMap;

use super::node::{Node, NodeId};
use crate::base::source::Span;
use crate::base::ticks::Ticks;
use crate::schema::{ChildSpace, Common, ElementKind};
use crate::value::address::Path;

/// The stage, which holds everything.
pub const ROOT: NodeId = 0;

#[derive(Clone, Debug)]
pub struct SceneTree {
    /// A parent comes before its children.
    pub nodes: Vec<Node>,
    /// The time range in which the same state gives this same tree.
    pub validity: Range<Ticks>,
    /// Whether a node may have a `warp`. Other trees skip the search for one.
    pub has_warp: bool,
}

impl SceneTree {
    pub fn new(root_kind: ElementKind) -> Self {
        let root = Node::new(root_kind, 0, None, Span::default(), ROOT);
        Self { nodes: vec![root], validity: Ticks::ZERO..Ticks::NEVER, has_warp: false }
    }

    /// Makes a node the last child of its parent.
    pub fn add(&mut self, node: Node) -> NodeId {
        let id = self.nodes.len();
        self.nodes[node.parent].children.push(id);
        self.nodes.push(node);
        id
    }

    /// A node, its parent, and so on up to the stage.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(id), |&id| (id != ROOT).then(|| self[id].parent))
    }

    /// The nodes that `paths` select, in the order of `paths` and then of the tree.
    pub fn select_nodes(&self, paths: &[Path]) -> Vec<NodeId> {
        let ranks = paths.iter().enumerate().rev().map(|(rank, path)| (path.hash(), rank));
        let ranks = FxHashMap::from_iter(ranks);
        let mut selected =
            Vec::from_iter(self.nodes.iter().enumerate().filter_map(|(id, node)| {
                Some((node.path.as_ref()?.selectors().filter_map(|it| ranks.get(&it)).min()?, id))
            }));
        selected.sort_unstable();
        selected.into_iter().map(|(_, id)| id).collect()
    }

    /// The plot in whose data units node `id` is placed.
    pub fn enclosing_plot(&self, id: NodeId) -> Option<NodeId> {
        self.find_container(id, ChildSpace::Data, &[ChildSpace::Transparent, ChildSpace::Layout])
    }

    /// The space in whose 3D units node `id` is placed.
    pub fn enclosing_space(&self, id: NodeId) -> Option<NodeId> {
        self.find_container(id, ChildSpace::Spatial, &[ChildSpace::Transparent])
    }

    /// The nearest ancestor that is no group or layout, unless it is a plot or a space.
    pub fn find_non_layout_ancestor(&self, id: NodeId) -> Option<NodeId> {
        self.find_container(id, ChildSpace::Local, &[ChildSpace::Transparent, ChildSpace::Layout])
    }

    /// The nearest ancestor whose child space is not in `skipped`, if that space is `expected`.
    fn find_container(
        &self,
        id: NodeId,
        expected: ChildSpace,
        skipped: &[ChildSpace],
    ) -> Option<NodeId> {
        let child_space = |id: NodeId| self[id].kind.capabilities.child_space;
        let nearest = self.ancestors(id).skip(1).find(|&id| !skipped.contains(&child_space(id)));
        nearest.filter(|&id| child_space(id) == expected)
    }

    /// A node's children from the back to the front: by `layer`, and then in order.
    pub fn children_in_paint_order(&self, id: NodeId) -> Cow<'_, [NodeId]> {
        let layer = |&child: &NodeId| self[child].get(Common::layer) + 0.0;
        let mut order = Cow::from(&self[id].children);
        if !order.is_sorted_by_key(layer) {
            order.to_mut().sort_by(|a, b| layer(a).total_cmp(&layer(b)));
        }
        order
    }

    /// Intersects `validity` with `times`.
    pub fn restrict_validity(&mut self, times: Range<Ticks>) {
        self.validity = self.validity.start.max(times.start)..self.validity.end.min(times.end);
    }

    /// Each node's opacity multiplied by its ancestors', or `None` if it is hidden.
    pub fn effective_opacities(&self) -> Vec<Option<f64>> {
        let mut opacities: Vec<Option<f64>> = Vec::with_capacity(self.nodes.len());
        for node in &self.nodes {
            let inherited = opacities.get(node.parent).copied().unwrap_or(Some(1.0));
            let own = node.opacity() * node.reveal.fade;
            opacities.push(
                inherited.filter(|_| !node.reveal.is_hidden).map(|inherited| inherited * own),
            );
        }
        opacities
    }
}

impl Index<NodeId> for SceneTree {
    type Output = Node;

    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl IndexMut<NodeId> for SceneTree {
    fn index_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.nodes[id]
    }
}
