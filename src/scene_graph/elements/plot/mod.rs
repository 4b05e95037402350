//! `plot`: a box whose children are positioned in data units.

mod area;
mod axes;
mod fit;
mod legend;
mod overlap;
mod polar;
mod ticks;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use glam::DVec2;
use kurbo::{Affine, Rect};

pub use self::area::PlotArea;
pub(super) use self::axes::merge_weights;
pub use self::axes::paint_labels;
use self::axes::{Axes, AxesStyle};
use self::legend::Legend;
pub(super) use self::ticks::{Tick, TickGenerator};
use super::range::validate_range;
use super::text;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::display_list::Geometry;
use crate::graphics::text::TextBlock;
use crate::scene_graph::FrameContext;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{Element, InternalLabel, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{EffectState, Painter};
use crate::scene_graph::scale::AxisScale;
use crate::scene_graph::transform::WorldTransform;
use crate::scene_graph::tree::SceneTree;
use crate::schema::{Anchored, Blending, ChildSpace, ElementKind, Font, PropertyKey, types};
use crate::value::Value;

pub const ELEMENTS: &[ElementKind] = &[PlotElem::KIND];

element! {
    /// Axes. Its children are placed in data units, and clipped where they leave its ranges.
    pub struct PlotElem: "plot" {
        /// The range across. `auto` fits the data, and is the default on a `log` scale.
        x: AutoRange = (-5.0..5.0);
        /// The range upwards. `auto` fits the data, and is the default on a `log` scale.
        y: AutoRange = (-5.0..5.0);
        /// How values are spaced across.
        x_scale: Options(&["linear", "log"]) = linear, blending(Blending::Switch);
        /// How values are spaced upwards.
        y_scale: Options(&["linear", "log"]) = linear, blending(Blending::Switch);
        /// Its width and height, in pixels.
        size: Size = (800.0, 500.0);
        /// Whether the axes are drawn, and where they cross. `true` is `edge` around a heat map or
        /// bars, and otherwise `origin`.
        axes: BoolOr(&["origin", "edge"]) = true;
        /// Whether there is a line at each tick, or a circle.
        grid: BoolOr(&["polar"]) = false;
        /// The colour of the axes and their ticks.
        axis_stroke: Paint;
        /// The colour of the grid.
        grid_stroke: Paint;
        /// Whether its children's `label`s are listed, and where. `true` is the emptiest corner.
        legend: BoolOr(&legend::CORNERS) = false;
        /// Whether what leaves its ranges is cut off.
        clip: Bool = true;
        /// The name of the x axis.
        x_label: Text, translatable;
        /// The name of the y axis.
        y_label: Text, translatable;
        /// The step between ticks (a factor on a `log` scale), a list of them, or a map from places
        /// to labels.
        x_ticks: Any;
        /// The step between ticks (a factor on a `log` scale), a list of them, or a map from places
        /// to labels.
        y_ticks: Any;
    }
    include: [Font, Anchored];
    state: PlotState;
    capabilities: {
        child_space: ChildSpace::Data,
        passes_style: true,
        aliases: &["axes", "chart"],
    };
}

const RANGES: [PropertyKey<types::AutoRange>; 2] = [PlotElem::x, PlotElem::y];
/// The range of an `auto` axis until the children are built. It suits both scales.
const PLACEHOLDER_RANGE: (f64, f64) = (1.0, 10.0);

#[derive(Default)]
struct PlotState {
    is_auto: [bool; 2],
    /// Present while an `auto` range is a placeholder. It is set once a child depends on the range.
    placeholder_use: Option<AtomicBool>,
    /// Present once the children are built.
    layout: Option<PlotLayout>,
}

struct PlotLayout {
    scales: [AxisScale; 2],
    ticks: [Vec<Tick>; 2],
    has_edge_axes: bool,
    /// The direction of the legend's corner from the centre.
    legend_anchor: DVec2,
}

impl PlotElem {
    /// Its box, in its own pixels.
    pub fn get_rect(node: &Node) -> Rect {
        node.anchored_rect(node.get(Self::size))
    }

    pub fn get_area(node: &Node) -> PlotArea {
        Self::record_range_use(node);
        let scales = [0, 1].map(|axis| Self::get_scale(node, axis));
        PlotArea::with_scales(Self::get_rect(node), scales, node.explicit(Font::font_size))
    }

    /// Whether the range of `axis` follows the data.
    pub fn is_auto(node: &Node, axis: usize) -> bool {
        node.state(Self::STATE).is_some_and(|state| state.is_auto[axis])
    }

    /// Whether node `id` is in a plot whose ranges are still unknown. If so, the tree will be built
    /// again, and the node can skip the work that depends on them.
    pub fn defer_until_fitted(tree: &SceneTree, id: NodeId) -> bool {
        tree.enclosing_plot(id).is_some_and(|plot| Self::record_range_use(&tree[plot]))
    }

    /// Returns whether a range is a placeholder.
    fn record_range_use(node: &Node) -> bool {
        let flag = node.state(Self::STATE).and_then(|state| state.placeholder_use.as_ref());
        flag.inspect(|flag| flag.store(true, Ordering::Relaxed)).is_some()
    }

    fn is_log(node: &Node, axis: usize) -> bool {
        node.get([Self::x_scale, Self::y_scale][axis]) == "log"
    }

    /// The layouts of the states of a step that have a weight.
    fn list_layouts(node: &Node) -> impl Iterator<Item = (f64, &PlotLayout)> {
        let states = node.states(Self::STATE).into_iter().filter(|(weight, _)| *weight != 0.0);
        states.filter_map(|(weight, state)| Some((weight, state.layout.as_ref()?)))
    }

    /// During a step, linear and logarithmic ranges blend separately, each in its own scale.
    fn get_scale(node: &Node, axis: usize) -> AxisScale {
        let scales = || Self::list_layouts(node).map(|(weight, it)| (weight, it.scales[axis]));
        let Some((_, first)) = scales().next() else {
            return AxisScale::new(node.get(RANGES[axis]), Self::is_log(node, axis));
        };
        if scales().all(|(_, scale)| scale == first) {
            return first;
        }
        let (mut sums, mut weights) = ([DVec2::ZERO; 2], [0.0; 2]);
        for (weight, scale) in scales() {
            let part = usize::from(!scale.is_linear());
            sums[part] += DVec2::from([scale.linear, scale.logarithmic][part]) * weight;
            weights[part] += weight;
        }
        let [linear, logarithmic] = [0, 1].map(|part| (sums[part] / weights[part]).into());
        match weights {
            [_, ..=0.0] => AxisScale::new(linear, false),
            [..=0.0, _] => {
                AxisScale::new((libm::exp(logarithmic.0), libm::exp(logarithmic.1)), true)
            }
            [_, log_weight] => AxisScale { linear, logarithmic, log_weight },
        }
    }

    fn get_axes(node: &Node) -> Axes<'_> {
        let layouts = || Self::list_layouts(node);
        let style = AxesStyle {
            has_axis_lines: node.get(Self::axes) != "false",
            grid: node.get(Self::grid),
            edge_weight: layouts().map(|(weight, it)| weight * f64::from(it.has_edge_axes)).sum(),
            axis_colour: node.get(Self::axis_stroke),
            grid_colour: node.get(Self::grid_stroke),
        };
        let ticks = layouts().map(|(weight, layout)| (weight, &layout.ticks)).collect();
        Axes::new(Self::get_area(node), ticks, style)
    }

    fn typeset_titles(
        geometry: &mut GeometryContext,
        id: NodeId,
    ) -> Result<[Option<Arc<TextBlock>>; 2]> {
        let (node, context) = (&geometry.tree[id], geometry.frame);
        let [x_title, y_title] = [Self::x_label, Self::y_label].map(|key| {
            let Some(title) = node.get(key) else { return Ok(None) };
            let style = text::get_text_style(node, context);
            text::typeset(context.resources, title.get(context.language), &style, geometry.budget)
                .map(Some)
                .map_err(|error| node.attach_property_span(key, error))
        });
        Ok([x_title?, y_title?])
    }

    fn lay_out_axis_labels(
        geometry: &mut GeometryContext,
        id: NodeId,
    ) -> Result<Vec<InternalLabel>> {
        let titles = Self::typeset_titles(geometry, id)?;
        Self::get_axes(&geometry.tree[id]).lay_out_labels(geometry.budget, titles)
    }

    fn build_legend(geometry: &mut GeometryContext, id: NodeId) -> Result<Option<Legend>> {
        let node = &geometry.tree[id];
        if node.get(Self::legend) == "false" {
            return Ok(None);
        }
        let anchor = Self::list_layouts(node).map(|(weight, it)| it.legend_anchor * weight).sum();
        Legend::new(geometry, id, Self::get_area(node), anchor)
    }

    fn validate_scale(node: &Node, axis: usize) -> Result<()> {
        validate_range(node, RANGES[axis])?;
        let ((start, end), name) = (node.get(RANGES[axis]), RANGES[axis].name());
        let error = |message: String| Diagnostic::error(DiagnosticCode::InvalidValue, message);
        if Self::is_log(node, axis) && start.min(end) <= 0.0 {
            let error = error(format!("on a `log` scale, the range of `{name}` must lie above 0"));
            return Err(
                node.attach_property_span(RANGES[axis], error.help("write `1..1000`, or `auto`"))
            );
        }
        if Self::is_log(node, axis) && node.get(Self::grid) == "polar" {
            let error = error(format!("a `polar` grid needs a `linear` scale for `{name}`"));
            return Err(node.attach_property_span(Self::grid, error.help("write `grid: true`")));
        }
        Ok(())
    }

    /// Sets the `auto` ranges. If the children depend on them, the tree is built again.
    fn fit_ranges(builder: &mut Builder, id: NodeId) -> Result<()> {
        let node = builder.node(id);
        let Some(PlotState { is_auto, placeholder_use: Some(flag), .. }) = node.state(Self::STATE)
        else {
            return Ok(());
        };
        let (is_auto, mut needs_rebuild) = (*is_auto, flag.load(Ordering::Relaxed));
        let mut properties = Vec::new();
        for axis in (0..2).filter(|&axis| is_auto[axis]) {
            // A tween starts from the fitted range.
            needs_rebuild |= builder.node(id).get(RANGES[axis]) != PLACEHOLDER_RANGE;
            let x_range = (axis == 1).then(|| builder.node(id).get(Self::x));
            let is_log = Self::is_log(builder.node(id), axis);
            let (start, end) = fit::fit_range(builder, id, x_range, is_log)?;
            builder.node_mut(id).set(RANGES[axis], Value::Range(start, end, false));
            validate_range(builder.node(id), RANGES[axis])?;
            properties.push(RANGES[axis].with(Value::Range(start, end, false)));
        }
        (id..builder.partial.tree.nodes.len())
            .for_each(|id| builder.partial.invalidate_geometry(id));
        if needs_rebuild {
            builder.request_rebuild(id, properties);
        }
        Ok(())
    }
}

impl Element for PlotElem {
    fn prepare(&self, node: &mut Node, _: FrameContext) {
        let is_auto = [0, 1].map(|axis| match node.explicit_value(RANGES[axis]) {
            Some(range) => matches!(range, Value::Word(_)),
            None => Self::is_log(node, axis),
        });
        for axis in (0..2).filter(|&axis| is_auto[axis]) {
            node.set(RANGES[axis], Value::Range(PLACEHOLDER_RANGE.0, PLACEHOLDER_RANGE.1, false));
        }
        node.set_state(Self::STATE, PlotState { is_auto, ..PlotState::default() });
    }

    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        (0..2).try_for_each(|axis| Self::validate_scale(builder.node(id), axis))?;
        let is_auto = [0, 1].map(|axis| Self::is_auto(builder.node(id), axis));
        if is_auto.contains(&true) && !builder.is_rebuilding(id) {
            let state = PlotState { is_auto, placeholder_use: Some(false.into()), layout: None };
            builder.node_mut(id).set_state(Self::STATE, state);
        }
        Ok(())
    }

    fn arrange(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        Self::fit_ranges(builder, id)?;
        let (tree, context) = (&builder.partial.tree, builder.partial.frame);
        let members = (id + 1..tree.nodes.len()).map(|member| &tree[member]);
        let categories =
            Vec::from_iter(members.filter_map(|member| member.element().edge_axis_labels(member)));
        let node = &tree[id];
        let (area, style) = (Self::get_area(node), text::get_text_style(node, context));
        let mut ticks = [Vec::new(), Vec::new()];
        for (axis, key) in [Self::x_ticks, Self::y_ticks].into_iter().enumerate() {
            let generator = TickGenerator::new(&area, axis, &style, context);
            let labels = categories.iter().copied().flatten();
            ticks[axis] = match node.get(key) {
                None if axis == 0 && labels.clone().next().is_some() => generator
                    .build_listed_ticks(labels.map(|(x, label)| (x, label)), builder.budget),
                specification => generator.build_ticks(specification, builder.budget),
            }
            .map_err(|error| node.attach_property_span(key, error))?;
        }
        let has_edge_axes = match node.get(Self::axes) {
            "true" => !categories.is_empty(),
            position => position == "edge",
        };
        let is_auto = [0, 1].map(|axis| Self::is_auto(node, axis));
        let corner = node.get(Self::legend);
        let legend_anchor =
            legend::choose_anchor(&mut builder.partial.geometry(builder.budget), id, area, corner)?;
        let layout = Some(PlotLayout { scales: area.scales, ticks, has_edge_axes, legend_anchor });
        let node = builder.node_mut(id);
        node.set_state(Self::STATE, PlotState { is_auto, placeholder_use: None, layout });
        // A step interpolates the layout, so these properties must not cross-fade.
        node.remove(Self::x_ticks);
        node.remove(Self::y_ticks);
        if node.get(Self::axes) != "false" {
            node.remove(Self::axes);
        }
        if corner != "false" {
            node.set(Self::legend, true);
        }
        Ok(())
    }

    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        Ok(LocalGeometry::from_pixel_rect(Self::get_rect(&geometry.tree[id])))
    }

    fn outer_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let titles = Self::typeset_titles(geometry, id)?;
        let rect = Self::get_axes(&geometry.tree[id]).estimate_outer_rect(titles);
        Ok(LocalGeometry::from_pixel_rect(rect))
    }

    fn content_transform(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
        own: WorldTransform,
    ) -> Result<WorldTransform> {
        Ok(Self::get_area(&geometry.tree[id]).compute_content_transform(own.pixel_transform))
    }

    fn clip(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
    ) -> Result<Option<(Geometry, Affine)>> {
        if geometry.tree[id].get(Self::clip) { geometry.stage_shape(id) } else { Ok(None) }
    }

    fn internal_labels(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
    ) -> Result<Vec<InternalLabel>> {
        let mut labels = Self::lay_out_axis_labels(geometry, id)?;
        labels.extend(Self::build_legend(geometry, id)?.iter().flat_map(Legend::list_labels));
        Ok(labels)
    }

    fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        let transform = painter.geometry.world_transform(id)?.pixel_transform;
        Self::get_axes(&painter.geometry.tree[id]).paint(painter, transform, effects);
        Ok(())
    }

    fn paint_above(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        let transform = painter.geometry.world_transform(id)?.pixel_transform;
        let mut labels = Self::lay_out_axis_labels(&mut painter.geometry, id)?;
        overlap::fade_covered_labels(&mut painter.geometry, id, &mut labels)?;
        axes::paint_labels(painter, labels, transform, effects)?;
        match Self::build_legend(&mut painter.geometry, id)? {
            Some(legend) => legend.paint(painter, transform, effects),
            None => Ok(()),
        }
    }
}
