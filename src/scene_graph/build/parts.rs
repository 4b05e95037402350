//! Opens elements: the author's, and the parts that a composite element generates.

use super::Builder;
use super::partial_tree::Scope;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::source::Span;
use crate::base::symbol::Symbol;
use crate::base::{hash, limits};
use crate::scene_graph::node::{Node, NodeId};
use crate::schema::{ElementKind, PropertyId};
use crate::value::Value;
use crate::value::address::{LoopKey, Path};

/// Identifies a part among its siblings across states.
#[derive(Clone, Copy)]
pub enum PartKey<'a> {
    /// A name and keys, by which the author can refer to it, as in `edge[from][to]`.
    Named(Symbol, &'a [Value]),
    /// A name, keys, and the 1-based occurrence among the parts with these keys.
    Repeated(Symbol, &'a [Value], u32),
    /// Any number. Parts with equal numbers match in order.
    Unnamed(u64),
}

impl Builder<'_> {
    pub(super) fn open(
        &mut self,
        kind: ElementKind,
        local_identity: u64,
        path: Option<Path>,
        span: Span,
    ) -> Result<NodeId> {
        self.budget.charge(60)?;
        if self.partial.tree.nodes.len() > limits::ELEMENTS {
            return Err(Diagnostic::error(
                DiagnosticCode::Limit,
                "this passes the limit of 1 million elements in a frame",
            )
            .at(span)
            .help("use fewer, or draw many points as one `polyline` or `curve`"));
        }
        let identity = hash::combine(self.partial.scope().identity, local_identity);
        let address = path.clone().map_or_else(|| self.partial.scope().address.clone(), Into::into);
        // A loop's elements have equally many properties, so this avoids a reallocation.
        let previous = self.partial.top().children.last().map(|&previous| self.node(previous));
        let count =
            previous.filter(|node| node.span == span).map_or(0, |node| node.properties.len());
        let (properties, parent) = (Vec::with_capacity(count), self.partial.top_id());
        let node =
            Node { is_open: true, properties, ..Node::new(kind, identity, path, span, parent) };
        let id = self.partial.tree.add(node);
        self.partial.open.push(id);
        self.partial.scopes.push(Scope { address, identity });
        self.partial.pending = Some(id);
        Ok(id)
    }

    /// Opens a part inside the open element; add its own parts, then call [`Builder::close`]. It
    /// inherits style, and is animated and interpolated like any element.
    pub fn open_part(
        &mut self,
        kind: ElementKind,
        part_key: PartKey,
        properties: &[(PropertyId, Value)],
    ) -> Result<NodeId> {
        let (local_identity, path) = match part_key {
            PartKey::Unnamed(number) => (number, None),
            PartKey::Named(name, keys) => {
                return self.open_part(kind, PartKey::Repeated(name, keys, 1), properties);
            }
            PartKey::Repeated(name, keys, occurrence) => {
                let mut path = self.partial.scope().address.child(name);
                for (index, key) in keys.iter().enumerate() {
                    let occurrence = if index + 1 == keys.len() { occurrence } else { 1 };
                    path = path.with_key(LoopKey {
                        occurrence,
                        ..LoopKey::new(key.clone(), self.budget)?
                    });
                }
                (path.hash(), Some(path))
            }
        };
        let span = self.partial.top().span;
        let id = self.open(
            kind,
            hash::combine(local_identity, hash::hash_str(kind.name())),
            path,
            span,
        )?;
        for (id, value) in properties {
            let property = kind.property(*id).expect("a part's element declares its properties");
            let value = self.restore_gradient(value).unwrap_or_else(|| value.clone());
            self.set_property(property, value, span)?;
        }
        self.begin_children()?;
        Ok(id)
    }

    /// Names the parts inside the open part as if they were its siblings.
    pub fn share_parent_namespace(&mut self) {
        if let [.., outer, inner] = &mut self.partial.scopes[..] {
            inner.address = outer.address.clone();
        }
    }

    /// A part with no parts of its own.
    pub fn add_part(
        &mut self,
        kind: ElementKind,
        part_key: PartKey,
        properties: &[(PropertyId, Value)],
    ) -> Result<NodeId> {
        self.open_part(kind, part_key, properties)?;
        self.close()
    }

    pub fn node(&self, id: NodeId) -> &Node {
        &self.partial.tree[id]
    }

    pub fn node_mut(&mut self, id: NodeId) -> &mut Node {
        &mut self.partial.tree[id]
    }
}
