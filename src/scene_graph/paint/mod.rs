//! Converts a scene tree to display list items.

mod dashes;
mod emphasis;
mod filters;
mod gradient_box;
mod long_lines;
mod leaves;
mod morph;
mod outline;
pub mod range_clip;
mod seams;
mod shape;
mod style;
mod text_origins;
mod warp;

use std::borrow::Cow;
use std::sync::Arc;

use kurbo::{Affine, PathEl, Size};
use smallvec::SmallVec;
pub use style::{EffectState, ShapeStyle};

pub use self::filters::has_filters;
use self::gradient_box::GradientBox;
pub use self::leaves::{LAYER_RANGE, Leaf};
use self::morph::MorphPairs;
pub use self::text_origins::{TextOrigin, TextOrigins, paint_tree_with_origins};
use super::geometry::GeometryContext;
use super::node::NodeId;
use super::tree::ROOT;
use super::view::{compute_view_transform, resolve_node_view};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::source::Span;
use crate::base::stack::ensure_stack;
use crate::graphics::display_list::{Geometry, Item};
use crate::graphics::text::TextBlock;
use crate::render::cpu::CostEstimator;
use crate::schema::ChildSpace;

pub struct Painter<'a> {
    pub geometry: GeometryContext<'a>,
    /// From the stage to what the camera shows.
    pub view: Affine,
    items: Vec<Item>,
    /// Each painted node after the index of its first item, while inside a plot.
    owners: Vec<(usize, NodeId)>,
    open_plot_count: usize,
    /// The node for which others are painted a second time, where `fixed` does not apply.
    copy_node: Option<NodeId>,
    text_observer: Option<&'a mut TextObserver<'a>>,
    morphs: MorphPairs,
    /// The box that was measured last, and its node.
    gradient_box: Option<(NodeId, GradientBox)>,
    cost_estimator: CostEstimator,
    /// The estimated rasterisation time, in nanoseconds, of the items not yet charged.
    pending_cost: f64,
}

/// Receives the block of each text item before it is added, and may replace it with an equal one.
type TextObserver<'a> = dyn FnMut(&mut Arc<TextBlock>, TextOrigin) + 'a;

pub fn paint_tree(geometry: GeometryContext) -> Result<Vec<Item>> {
    paint_observed_tree(geometry, None)
}

fn paint_observed_tree<'a>(
    mut geometry: GeometryContext<'a>,
    text_observer: Option<&'a mut TextObserver<'a>>,
) -> Result<Vec<Item>> {
    let view = compute_view_transform(&mut geometry)?;
    let items = Vec::with_capacity(geometry.tree.nodes.len());
    let morphs = morph::find_pairs(geometry.tree);
    let stage = &geometry.frame.program.stage;
    let cost_estimator = CostEstimator::new(Size::new(stage.size.x, stage.size.y), stage.pixel_art);
    let mut painter = Painter {
        geometry,
        view,
        items,
        owners: Vec::new(),
        open_plot_count: 0,
        copy_node: None,
        text_observer,
        morphs,
        gradient_box: None,
        cost_estimator,
        pending_cost: 0.0,
    };
    painter.paint_node(ROOT, EffectState::NONE)?;
    emphasis::paint_emphases(&mut painter)?;
    if !stage.pixel_art {
        seams::close_seams(&mut painter.items);
    }
    Ok(painter.items)
}

/// Whether an element has painted its children itself, or leaves them to the default order.
pub enum ChildPainting {
    Custom,
    Default,
}

/// A node whose children are being painted.
struct PaintFrame<'a> {
    id: NodeId,
    /// The effects for its children; `own` holds those for its own content.
    effects: EffectState,
    own: EffectState,
    is_layer: bool,
    has_filters: bool,
    /// The index of its first item inside its layer.
    start: usize,
    /// The painter's state before the node, which is restored after it.
    outer_view: Affine,
    outer_reader: NodeId,
    /// The index of the item that begins its clip.
    clip_index: Option<usize>,
    children: Cow<'a, [NodeId]>,
    painted_count: usize,
}

impl<'a> Painter<'a> {
    /// Paints a node with its children.
    pub fn paint_node(&mut self, id: NodeId, outer: EffectState) -> Result<()> {
        let node = &self.geometry.tree[id];
        match self.morphs.get(&id) {
            None => self.paint_node_with_fade(id, outer, node.reveal.fade),
            Some(&Some(source)) => {
                // A morph paints into lists of its own, whose indices mean nothing in this one.
                self.record_owner(id);
                let owners = std::mem::take(&mut self.owners);
                morph::paint_morph(self, source, id, outer).map_err(|error| error.at(node.span))?;
                self.owners = owners;
                self.charge_pending_cost(node.span)
            }
            Some(None) => Ok(()),
        }
    }

    /// Paints `nodes` once more as the content of the current node, moved by `transform` on the stage.
    pub fn paint_again(
        &mut self,
        transform: Affine,
        nodes: impl Iterator<Item = NodeId>,
        effects: EffectState,
    ) -> Result<()> {
        let (view, owner_count) = (self.view, self.owners.len());
        self.view = view * transform;
        let outer_copy = self.copy_node;
        self.copy_node.get_or_insert(self.geometry.cache.reader);
        for id in nodes {
            ensure_stack(|| self.paint_node(id, effects))?;
        }
        (self.view, self.copy_node) = (view, outer_copy);
        self.owners.truncate(owner_count);
        Ok(())
    }

    pub fn push(&mut self, mut item: Item) {
        if let Item::Shape { transform, .. } | Item::Text { transform, .. } = item {
            item.edit_paints(|paint, _| {
                self.place_gradient(self.geometry.cache.reader, paint, transform)
            });
        }
        self.pending_cost += self.cost_estimator.estimate_item(&item);
        self.items.push(item);
    }

    /// Removes and returns the items from `start` on. What replaces them has the first one's owner.
    fn take_items(&mut self, start: usize) -> Vec<Item> {
        self.owners.truncate(self.owners.partition_point(|&(index, _)| index <= start));
        self.items.split_off(start)
    }

    fn record_owner(&mut self, id: NodeId) {
        if self.open_plot_count > 0 {
            self.owners.push((self.items.len(), id));
        }
    }

    /// Rasterisation cannot be interrupted, so its cost is charged in advance.
    fn charge_pending_cost(&mut self, span: Span) -> Result<()> {
        self.geometry.budget.reserve(std::mem::take(&mut self.pending_cost)).map_err(|error| {
            error.at(span).help("painting counts too; draw fewer or smaller things")
        })
    }

    fn paint_node_with_fade(&mut self, id: NodeId, outer: EffectState, fade: f64) -> Result<()> {
        let mut stack = SmallVec::<_, 2>::from_iter(self.begin_node(id, outer, fade)?);
        while let Some(parent) = stack.last_mut() {
            let Some(&child) = parent.children.get(parent.painted_count) else {
                self.finish_node(parent)?;
                stack.pop();
                continue;
            };
            parent.painted_count += 1;
            let (effects, fade) = (parent.effects, self.geometry.tree[child].reveal.fade);
            match self.morphs.contains_key(&child) {
                true => self.paint_node(child, effects)?,
                false => stack.extend(self.begin_node(child, effects, fade)?),
            }
        }
        Ok(())
    }

    /// Paints the content below a node's children. Returns `None` if the node is invisible.
    fn begin_node(
        &mut self,
        id: NodeId,
        outer: EffectState,
        fade: f64,
    ) -> Result<Option<PaintFrame<'a>>> {
        let node = &self.geometry.tree[id];
        let opacity = node.opacity() * fade;
        if node.reveal.is_hidden || opacity == 0.0 {
            return Ok(None);
        }
        self.record_owner(id);
        let outer_view = self.view;
        // A copy is seen through its own view, even if its source is fixed.
        if self.copy_node.is_none() {
            self.view = resolve_node_view(node, outer_view);
        }
        let outer_reader = std::mem::replace(&mut self.geometry.cache.reader, id);
        // Children and shadows fade as one layer, so that they do not show through each other.
        let has_filters = has_filters(node);
        let is_layer = opacity < 1.0 && (has_filters || !node.children.is_empty());
        let effects = outer.combined_with(node, fade);
        let effects =
            if is_layer { EffectState { opacity: outer.opacity, ..effects } } else { effects };
        if is_layer {
            self.push(Item::BeginGroup { opacity: opacity as f32, clip: None });
        }
        let own =
            EffectState { opacity: effects.opacity * node.reveal.cross_fade_weight, ..effects };
        let (element, start) = (node.element(), self.items.len());
        element.paint(self, id, own).map_err(|error| error.at(node.span))?;
        let children = Cow::default();
        let mut frame = PaintFrame {
            id,
            effects,
            own,
            is_layer,
            has_filters,
            start,
            outer_view,
            outer_reader,
            clip_index: None,
            children,
            painted_count: 0,
        };
        if node.children.is_empty() {
            return Ok(Some(frame));
        }
        self.charge_pending_cost(node.span)?;
        let clip = element.clip(&mut self.geometry, id)?;
        if let Some((geometry, pixel_transform)) = clip {
            if !is_finite(&geometry, self.view * pixel_transform) {
                return Ok(Some(frame));
            }
            self.push(Item::BeginGroup {
                opacity: 1.0,
                clip: Some((geometry, self.view * pixel_transform)),
            });
            frame.clip_index = Some(self.items.len() - 1);
            self.open_plot_count +=
                usize::from(node.kind.capabilities.child_space == ChildSpace::Data);
        }
        match ensure_stack(|| element.paint_children(self, id, effects))? {
            ChildPainting::Default => {
                frame.children = self.geometry.tree.children_in_paint_order(id)
            }
            ChildPainting::Custom => {}
        }
        Ok(Some(frame))
    }

    fn finish_node(
        &mut self,
        &PaintFrame {
            id,
            own,
            is_layer,
            has_filters,
            start,
            outer_view,
            outer_reader,
            clip_index,
            ..
        }: &PaintFrame,
    ) -> Result<()> {
        let node = &self.geometry.tree[id];
        if self.geometry.tree.has_warp {
            let start = clip_index.map_or(start, |index| index + 1);
            self.apply_warp(id, start).map_err(|error| error.at(node.span))?;
        }
        if let Some(clip_index) = clip_index {
            self.push(Item::EndGroup);
            if node.kind.capabilities.child_space == ChildSpace::Data {
                self.open_plot_count -= 1;
                range_clip::exempt_nodes_in_range(self, id, clip_index)?;
            }
        }
        node.element().paint_above(self, id, own).map_err(|error| error.at(node.span))?;
        if has_filters {
            self.apply_filters(id, start).map_err(|error| error.at(node.span))?;
        }
        if is_layer {
            self.push(Item::EndGroup);
        }
        (self.view, self.geometry.cache.reader) = (outer_view, outer_reader);
        if self.cost_estimator.exceeds_layer_limit() {
            let message =
                "this passes the limit on memory for groups that fade or clip inside each other";
            let help = "give `opacity` to the shapes and not to each group, or nest fewer";
            return Err(Diagnostic::error(DiagnosticCode::Limit, message).at(node.span).help(help));
        }
        self.charge_pending_cost(node.span)
    }
}

/// Products of finite properties can still overflow, or give a singular transform.
pub fn is_finite(geometry: &Geometry, transform: Affine) -> bool {
    let is_valid = match geometry {
        Geometry::Rect(rect, corner) => rect.is_finite() && corner.is_finite(),
        Geometry::Tile(rect, _) => rect.is_finite(),
        Geometry::Ellipse(x, y) => (x + y).is_finite(),
        Geometry::Path(path) => path.elements().iter().all(PathEl::is_finite),
    };
    is_valid && transform.is_finite() && transform.determinant() != 0.0
}
