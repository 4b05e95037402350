//! Distributes a container's entrance or exit over its descendants, by `delay` or `stagger`.

use super::node::NodeId;
use super::tree::SceneTree;
use crate::base::stack::ensure_stack;
use crate::base::ticks::Ticks;
use crate::schema::{ChildSpace, Common, DefaultPaint};
use crate::value::address::Path;

/// A node that takes the effect, and its delay. `None` is the container's delay.
pub type StaggerTarget = (NodeId, Option<Ticks>);

impl SceneTree {
    pub fn get_delay(&self, id: NodeId) -> Option<Ticks> {
        self[id].explicit(Common::delay).map(Ticks::from_seconds)
    }

    /// Whether a node shows nothing but its children.
    fn is_container(&self, id: NodeId) -> bool {
        let child_space = self[id].kind.capabilities.child_space;
        matches!(child_space, ChildSpace::Transparent | ChildSpace::Layout)
    }

    /// Like [`Self::is_container`], and also true for an element that is made only of parts.
    pub fn shows_only_children(&self, id: NodeId) -> bool {
        let capabilities = &self[id].kind.capabilities;
        self.is_container(id)
            || capabilities.generates_children
                && capabilities.default_paint == DefaultPaint::None
                && capabilities.child_space == ChildSpace::Local
    }

    /// The identities of the nodes that a `stagger` over `paths` starts in turn, and whether they
    /// are the children of a lone target.
    pub fn list_stagger_identities(&self, paths: &[Path]) -> (Vec<u64>, bool) {
        let selected = self.select_nodes(paths);
        let mut targets = &selected[..];
        // A component often wraps its items in one layout.
        while let &[only] = targets
            && !self[only].children.is_empty()
            && (self.shows_only_children(only) || only == selected[0])
        {
            targets = &self[only].children;
        }
        (targets.iter().map(|&id| self[id].identity).collect(), targets != selected)
    }

    /// The nodes that take an effect in place of `id`. Empty if no descendant has a `delay`.
    pub fn find_stagger_targets(&self, id: NodeId) -> Vec<StaggerTarget> {
        let mut targets = Vec::new();
        if !self.collect_stagger_targets(id, None, &mut targets) {
            targets.clear();
        }
        targets
    }

    /// Appends the targets of the subtree at `id`. Returns whether a descendant has a `delay`.
    fn collect_stagger_targets(
        &self,
        id: NodeId,
        delay: Option<Ticks>,
        targets: &mut Vec<StaggerTarget>,
    ) -> bool {
        let is_container = self.is_container(id);
        let (first, mut has_delay) = (targets.len(), false);
        for &child in &self[id].children {
            let (child_first, own_delay) = (targets.len(), self.get_delay(child));
            let is_staggered =
                ensure_stack(|| self.collect_stagger_targets(child, own_delay.or(delay), targets));
            let is_delayed = is_staggered || own_delay.is_some();
            if !is_delayed && !is_container {
                targets.truncate(child_first);
            }
            has_delay |= is_delayed;
        }
        if !has_delay {
            targets.truncate(first);
        }
        // An element with its own content, such as a plot, still needs the effect itself.
        if !(has_delay && is_container) {
            targets.push((id, delay));
        }
        has_delay
    }
}
