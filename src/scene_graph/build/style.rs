//! Inheritance and defaults of paint and font properties.

use super::Builder;
use crate::base::colour::Colour;
use crate::scene_graph::node::{NodeId, PropertyEntry};
use crate::scene_graph::tree::ROOT;
use crate::schema::{Common, DefaultPaint};
use crate::value::Value;

impl Builder<'_> {
    pub(super) fn resolve_style(&mut self, id: NodeId) {
        let (context, tree) = (self.partial.frame, &mut self.partial.tree);
        let (kind, mut source) = (tree[id].kind, tree[id].parent);
        while source != ROOT && !tree[source].kind.capabilities.passes_style {
            source = tree[source].parent;
        }
        let default_paint = kind.capabilities.default_paint;
        for index in 0..tree[source].properties.len() {
            let entry = &tree[source].properties[index];
            // A group's paint is meant for its shapes: it would make text illegible and box images.
            let is_for_shapes = match default_paint {
                DefaultPaint::Text => entry.id == Common::stroke.id(),
                DefaultPaint::Explicit => {
                    [Common::stroke.id(), Common::fill.id()].contains(&entry.id)
                }
                _ => false,
            };
            let is_inherited =
                kind.property(entry.id).is_some_and(|property| property.is_inherited);
            if is_inherited && !is_for_shapes && !tree[id].has(entry.id) {
                let entry = entry.clone();
                tree[id].properties.push(entry);
            }
        }

        if kind.capabilities.is_series {
            self.assign_series_colour(id);
        }
        let tree = &mut self.partial.tree;
        let node = &mut tree[id];
        for &(id, ref value, span) in &context.program.stage.theme_style {
            if kind.property(id).is_some_and(|property| property.is_inherited) && !node.has(id) {
                node.properties.push(PropertyEntry { id, value: value.clone(), span });
            }
        }
        node.element().set_default_style(node, context);
        // An annotation has no depth, so in a space it lies in front.
        if kind.capabilities.is_annotation && tree.enclosing_space(id).is_some() {
            tree[id].set_default(Common::layer, 1.0);
        }
        if kind.capabilities.has_baseline
            && let Some(container) = tree.find_non_layout_ancestor(id)
        {
            tree[container].element().style_text(tree, container, id, context);
        }

        let node = &mut tree[id];
        if let Some((_, dragged)) = node.get(Common::drag)
            && !node.has(Common::at)
        {
            node.set(Common::at, dragged.as_vec2().map_or_else(|_| dragged.clone(), Value::from));
        }
        let [fill, stroke] =
            [Common::fill, Common::stroke].map(|key| node.explicit_value(key).cloned());
        let keep_visible = |paint: &Option<Value>| {
            paint
                .clone()
                .filter(|paint| Common::fill.read(Some(paint)).is_some_and(|it| it.alpha() > 0.0))
        };
        let foreground = || Some(context.foreground().into());
        let (fill, stroke) = match default_paint {
            DefaultPaint::None => return,
            DefaultPaint::Outlined => {
                let stroke = stroke.or_else(|| keep_visible(&fill).is_none().then(foreground)?);
                (fill, stroke)
            }
            DefaultPaint::Stroked => (None, stroke.or(keep_visible(&fill)).or_else(foreground)),
            DefaultPaint::Filled => {
                (fill.or_else(|| keep_visible(&stroke)).or_else(foreground), stroke)
            }
            DefaultPaint::Explicit => (fill, stroke),
            DefaultPaint::Text => (fill.or_else(foreground), stroke),
        };
        // With both always set, a step can interpolate between any two styles.
        node.set(Common::fill, fill.unwrap_or(Colour::TRANSPARENT.into()));
        node.set(Common::stroke, stroke.unwrap_or(Colour::TRANSPARENT.into()));
    }

    /// A composite element reads its gradient as one colour.
    /// If `value`, for a property of the open part, is that colour, this returns the gradient.
    pub(super) fn restore_gradient(&self, value: &Value) -> Option<Value> {
        let (&Value::Colour(colour), tree) = (value, &self.partial.tree) else { return None };
        let span = self.partial.top().span;
        let owners = tree.ancestors(self.partial.top_id()).skip(1).map(|id| &tree[id]);
        let mut paints =
            owners.take_while(|owner| owner.span == span).flat_map(|it| &it.properties);
        let is_source = |entry: &&PropertyEntry| {
            entry.value.as_gradient().is_some_and(|gradient| gradient.mean_colour() == colour)
        };
        paints.find(is_source).map(|entry| entry.value.clone())
    }
}
