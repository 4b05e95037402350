//! What a plot needs from the builder: palette colours for its series, and a second pass.

use super::Builder;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::scene_graph::node::NodeId;
use crate::schema::{Common, DefaultPaint, PropertyId, Series};
use crate::value::Value;

impl Builder<'_> {
    /// Gives a series with a label and without a colour the next of the palette. Those with one
    /// label share a colour.
    pub(super) fn assign_series_colour(&mut self, id: NodeId) {
        let tree = &mut self.partial.tree;
        let has_colour = tree[id].has(Common::fill) || tree[id].has(Common::stroke);
        let (Some(label), Some(plot), false) =
            (tree[id].explicit(Series::label), tree.enclosing_plot(id), has_colour)
        else {
            return;
        };
        let labels = self.series_labels.entry(plot).or_default();
        let (index, _) = labels.insert_full(label.get(0).stable_hash());
        let colour = self.partial.frame.theme().get_palette_colour(index);
        match tree[id].kind.capabilities.default_paint {
            DefaultPaint::Outlined | DefaultPaint::Stroked => tree[id].set(Common::stroke, colour),
            _ => tree[id].set(Common::fill, colour),
        }
    }

    pub(super) fn reject_label_outside_plot(&self, id: NodeId) -> Result<()> {
        let node = self.node(id);
        let has_label = node.kind.capabilities.is_series && node.has(Series::label);
        if !has_label || self.partial.tree.enclosing_plot(id).is_some() {
            return Ok(());
        }
        let message = "`label` is a name for the `legend` of a plot, but this is not in a plot";
        let error = Diagnostic::error(DiagnosticCode::Semantic, message);
        Err(node.attach_property_span(Series::label, error.help("place a `text` beside it")))
    }

    /// Builds the tree once more after this pass, in which node `id` starts with `properties`.
    pub fn request_rebuild(&mut self, id: NodeId, properties: Vec<(PropertyId, Value)>) {
        self.measured_properties.insert(self.node(id).identity, properties);
    }

    /// Whether this is the pass that node `id` has requested.
    pub fn is_rebuilding(&self, id: NodeId) -> bool {
        self.measured_properties.contains_key(&self.node(id).identity)
    }

    pub(super) fn apply_measured_properties(&mut self, id: NodeId) {
        let node = &mut self.partial.tree[id];
        for (property, value) in self.measured_properties.get(&node.identity).into_iter().flatten()
        {
            node.set(*property, value.clone());
        }
    }
}
