//! A scene tree under construction, which is also the VM's host for the picture's code.

use rustc_hash::FxHashMap;

use super::outline::CachedOutline;
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::symbol::Symbol;
use crate::scene_graph::FrameContext;
use crate::scene_graph::element::RootElem;
use crate::scene_graph::geometry::{GeometryCache, GeometryContext};
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::tree::{ROOT, SceneTree};
use crate::timeline::intervals::instant;
use crate::value::Value;
use crate::value::address::{Address, Path};
use crate::vm::bytecode::Slot;
use crate::vm::host::{DefinitionCache, ElementField, Host, Variables};

pub struct PartialTree<'a> {
    pub frame: FrameContext<'a>,
    pub slots: &'a [Value],
    pub tree: SceneTree,
    /// The open elements, innermost last.
    pub(super) open: Vec<NodeId>,
    /// The innermost open element, while its properties are still being set.
    pub(super) pending: Option<NodeId>,
    /// One for each open element and each loop iteration.
    pub(super) scopes: Vec<Scope>,
    /// The closed elements by the hashes of their paths; of two with one path, the later.
    pub(super) named: FxHashMap<u64, NodeId>,
    /// The arguments of the instances of standard library components, which are read like properties.
    pub(super) arguments: FxHashMap<(NodeId, Symbol), Value>,
    pub(super) geometry_cache: GeometryCache,
    pub(super) outlines: FxHashMap<NodeId, CachedOutline>,
    definitions: DefinitionCache,
}

/// The prefix of the next element's path and identity.
#[derive(Clone, Default)]
pub struct Scope {
    pub address: Address,
    pub identity: u64,
}

impl<'a> PartialTree<'a> {
    pub(super) fn new(frame: FrameContext<'a>, slots: &'a [Value]) -> Self {
        let mut tree = SceneTree::new(RootElem::KIND);
        tree.restrict_validity(frame.timeline().element_activity.static_range_at(frame.time));
        let (named, arguments, geometry_cache, definitions) = Default::default();
        let (open, scopes) = (vec![ROOT], vec![Scope::default()]);
        Self {
            frame,
            slots,
            tree,
            open,
            pending: None,
            scopes,
            named,
            arguments,
            geometry_cache,
            outlines: FxHashMap::default(),
            definitions,
        }
    }

    pub(super) fn scope(&self) -> &Scope {
        &self.scopes[self.scopes.len() - 1]
    }

    pub(super) fn top_id(&self) -> NodeId {
        self.open[self.open.len() - 1]
    }

    pub(super) fn top(&self) -> &Node {
        &self.tree[self.top_id()]
    }

    pub(super) fn top_mut(&mut self) -> &mut Node {
        let id = self.top_id();
        &mut self.tree[id]
    }

    pub(super) fn close(&mut self, id: NodeId) {
        self.open.pop();
        self.scopes.pop();
        let node = &mut self.tree[id];
        node.is_open = false;
        self.named.extend(node.path.as_ref().map(|path| (path.hash(), id)));
        if !node.children.is_empty() {
            self.geometry_cache.invalidate(id);
        }
    }

    /// The closed element with this path.
    pub fn find_earlier(&self, path: &Path) -> Result<NodeId> {
        self.named.get(&path.hash()).copied().ok_or_else(|| {
            Diagnostic::error(DiagnosticCode::MissingElement, format!("there is no element `{path}` in the picture before this point"))
                .help("an element can read only one that stands earlier and is present; check the order and any key")
        })
    }

    /// The identities of an element or a list of them. A path without its last keys, such as `bar`,
    /// stands for each `bar[i]`.
    pub(super) fn resolve_elements(&self, value: &Value, budget: &mut Budget) -> Result<Value> {
        let mut nodes = Vec::new();
        let items =
            if let Value::List(items) = value { &items[..] } else { std::slice::from_ref(value) };
        for item in items {
            let Value::Element(address) = item else {
                nodes.push(item.clone());
                continue;
            };
            let hash = address.path.hash();
            let first = nodes.len();
            if !self.named.contains_key(&hash) {
                budget.charge(4 * self.tree.nodes.len())?;
                let selected = self.tree.nodes.iter().filter(|node| {
                    !node.is_open && node.path.iter().flat_map(Path::selectors).any(|it| it == hash)
                });
                nodes.extend(selected.map(|node| Value::Node(node.identity)));
            }
            if nodes.len() == first {
                nodes.push(Value::Node(self.tree[self.find_earlier(&address.path)?].identity));
            }
        }
        Ok(Value::list(nodes))
    }

    /// Restricts the tree's validity to the current instant.
    pub fn mark_time_dependent(&mut self) {
        self.tree.restrict_validity(instant(self.frame.time));
    }

    /// Queries the tree so far. After changing a node, call [`Self::invalidate_geometry`].
    pub fn geometry<'m>(&'m mut self, budget: &'m mut Budget) -> GeometryContext<'m> {
        GeometryContext {
            frame: self.frame,
            tree: &self.tree,
            cache: &mut self.geometry_cache,
            budget,
        }
    }

    pub fn invalidate_geometry(&mut self, id: NodeId) {
        self.geometry_cache.invalidate(id);
    }
}

impl Host for PartialTree<'_> {
    fn get_variables(&mut self) -> Variables<'_> {
        Variables::Readable(self.slots)
    }

    fn read_variable(&mut self, slot: Slot) -> Result<Value> {
        Ok(self.slots[slot.index()].clone())
    }

    fn time(&mut self) -> Result<f64> {
        self.mark_time_dependent();
        Ok(self.frame.time.seconds())
    }

    fn definition_cache(&mut self) -> Option<&mut DefinitionCache> {
        Some(&mut self.definitions)
    }

    fn read_element_field(&mut self, field: ElementField, budget: &mut Budget) -> Result<Value> {
        self.read_field(field, budget)
    }
}
