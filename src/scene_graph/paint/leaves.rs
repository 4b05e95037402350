//! Paints the descendants of a space one by one, so that it can order them across groups.

use kurbo::Affine;
use smallvec::SmallVec;

use super::filters::has_filters;
use super::{ChildPainting, EffectState, Painter, is_finite};
use crate::base::diagnostic::Result;
use crate::graphics::display_list::Item;
use crate::scene_graph::node::NodeId;
use crate::scene_graph::view::resolve_node_view;
use crate::schema::{ChildSpace, Common};

/// In a space, how many of a child's layers make one of its parent's.
pub const LAYER_RANGE: f64 = 4096.0;

/// An element's own items, with the opacity, clips and filters of its ancestors in the space.
pub struct Leaf {
    pub id: NodeId,
    /// Its `layer`, as a fraction below those of its ancestors.
    pub layer: f64,
    /// The painter's view for this element.
    pub view: Affine,
    pub items: Vec<Item>,
}

/// What a node takes from its ancestors.
#[derive(Clone)]
struct Inherited {
    effects: EffectState,
    view: Affine,
    layer: f64,
    /// The weight of the node's own `layer`.
    layer_weight: f64,
    /// The ancestors that have a clip or a filter, outermost first, each with its clip's first item.
    wrappers: SmallVec<(NodeId, Option<Item>), 0>,
}

impl Painter<'_> {
    /// Runs `paint`, and returns its items instead of keeping them.
    pub fn capture_items(
        &mut self,
        paint: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<Vec<Item>> {
        let start = self.items.len();
        paint(self)?;
        Ok(self.take_items(start))
    }

    /// Adds captured items again. Their gradients are placed and their cost is counted already.
    pub fn restore_items(&mut self, items: Vec<Item>) {
        for item in items {
            match item {
                Item::Depth { .. } => self.push(item),
                _ => self.items.push(item),
            }
        }
    }

    /// The leaves of `roots`, which are children of a space, in source order.
    pub fn paint_leaves(&mut self, roots: &[NodeId], effects: EffectState) -> Result<Vec<Leaf>> {
        let (tree, view, reader) = (self.geometry.tree, self.view, self.geometry.cache.reader);
        let root =
            Inherited { effects, view, layer: 0.0, layer_weight: 1.0, wrappers: SmallVec::new() };
        let mut stack = Vec::from_iter(roots.iter().rev().map(|&id| (id, root.clone())));
        let mut leaves = Vec::new();
        while let Some((id, mut inherited)) = stack.pop() {
            let node = &tree[id];
            if node.reveal.is_hidden {
                continue;
            }
            inherited.layer += inherited.layer_weight * node.get(Common::layer);
            inherited.layer_weight /= LAYER_RANGE;
            self.view = inherited.view;
            if self.copy_node.is_none() {
                inherited.view = resolve_node_view(node, inherited.view);
            }
            let start = self.items.len();
            if !self.has_spatial_children(id)? {
                self.paint_node(id, inherited.effects)?;
            } else if let ChildPainting::Default =
                self.paint_own_content(id, &mut inherited).map_err(|error| error.at(node.span))?
            {
                stack.extend(node.children.iter().rev().map(|&child| (child, inherited.clone())));
            }
            if self.items.len() == start {
                continue;
            }
            for (wrapper, clip) in inherited.wrappers.into_iter().rev() {
                if let Some(clip) = clip {
                    self.push(clip);
                    self.items[start..].rotate_right(1);
                    self.push(Item::EndGroup);
                }
                self.apply_filters(wrapper, start)?;
            }
            self.charge_pending_cost(node.span)?;
            leaves.push(Leaf {
                id,
                layer: inherited.layer,
                view: inherited.view,
                items: self.take_items(start),
            });
        }
        (self.view, self.geometry.cache.reader) = (view, reader);
        Ok(leaves)
    }

    /// Whether the children of node `id` have depths of their own, as those of a row have not.
    fn has_spatial_children(&mut self, id: NodeId) -> Result<bool> {
        let node = &self.geometry.tree[id];
        Ok(!node.children.is_empty()
            && matches!(
                node.kind.capabilities.child_space,
                ChildSpace::Local | ChildSpace::Transparent
            )
            && !self.morphs.contains_key(&id)
            && !self.geometry.local_geometry(id)?.is_in_pixels()
            && self.geometry.content_transform(id)?.units.is_some_and(|units| units.is_spatial))
    }

    /// Paints node `id` without the children that it leaves to the caller, and updates `inherited`.
    fn paint_own_content(
        &mut self,
        id: NodeId,
        inherited: &mut Inherited,
    ) -> Result<ChildPainting> {
        let node = &self.geometry.tree[id];
        inherited.effects = inherited.effects.combined_with(node, node.reveal.fade);
        (self.view, self.geometry.cache.reader) = (inherited.view, id);
        let (element, effects) = (node.element(), inherited.effects);
        let clip = element.clip(&mut self.geometry, id)?;
        let clip = clip.map(|(geometry, transform)| (geometry, self.view * transform));
        if effects.opacity == 0.0 || clip.as_ref().is_some_and(|(shape, at)| !is_finite(shape, *at))
        {
            return Ok(ChildPainting::Custom);
        }
        if clip.is_some() || has_filters(node) {
            let clip = clip.map(|clip| Item::BeginGroup { opacity: 1.0, clip: Some(clip) });
            inherited.wrappers.push((id, clip));
        }
        let own =
            EffectState { opacity: effects.opacity * node.reveal.cross_fade_weight, ..effects };
        element.paint(self, id, own)?;
        let child_painting = element.paint_children(self, id, effects)?;
        element.paint_above(self, id, own)?;
        Ok(child_painting)
    }
}
