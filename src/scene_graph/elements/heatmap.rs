//! `heatmap`.

use std::borrow::Cow;
use std::sync::Arc;

use glam::DVec2;
use kurbo::Affine;

use super::field::cells::{Cells, invalid_value};
use super::field::{FieldKind, FieldRanges, Region};
use super::plot::PlotElem;
use super::sampled_function::{PointFunction, SampledFunction};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::display_list::Item;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{DataExtent, Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{EffectState, Painter};
use crate::schema::{Blending, ElementKind};
use crate::value::Value;

pub const ELEMENTS: &[ElementKind] = &[HeatmapElem::KIND];

/// In pixels: the default size of the longer side of `rows` outside a plot.
const DEFAULT_SIDE: f64 = 480.0;

element! {
    /// A number at each point, shown as a colour. It is clear where that is undefined or `none`.
    pub struct HeatmapElem: "heatmap" {
        /// A function of x and y that gives a number.
        value: Function, parameters("(x, y)");
        /// A list of rows of numbers, from the top.
        rows: Any, keep_variants;
        /// A function of x and y that gives a colour.
        colour: Function, parameters("(x, y)");
        /// The numbers that get the first and last colour; by default the least and the greatest.
        over: Range, blending(Blending::Switch);
        /// The colours of the numbers.
        colormap: Colormap = viridis;
        /// Whether cells blend into each other. By default a function's do, and `rows` do not.
        smooth: Bool;
        /// How many samples of a function there are across and upwards; by default one in 4 pixels.
        resolution: Size, blending(Blending::Switch);
    }
    include: [FieldRanges];
    state: SampledFunction<Cells>;
    capabilities: {
        rejected_properties: &["fill", "stroke", "thickness", "dash"],
        aliases: &["heat_map", "imshow"],
    };
}

/// The cells to paint, each with its opacity: one grid, unless those of a step cannot blend.
fn blend_cells<'a>(
    geometry: &mut GeometryContext<'a>,
    id: NodeId,
) -> Result<Vec<(f64, Cow<'a, Cells>)>> {
    let node = &geometry.tree[id];
    let mut states = node.states(HeatmapElem::STATE);
    states.retain(|(weight, _)| *weight != 0.0);
    let grids = || states.iter().map(|&(weight, state)| (weight, &state.result));
    let separate = || grids().map(|(weight, cells)| (weight, Cow::Borrowed(cells))).collect();
    let Some((_, latest)) = grids().next_back().filter(|_| states.len() > 1) else {
        return Ok(separate());
    };
    let mut blended = None;
    if grids().all(|(_, cells)| (cells.counts, cells.source) == (latest.counts, latest.source)) {
        geometry.budget.charge(latest.numbers.len() * states.len())?;
        let numbers = &mut blended.insert(latest.clone()).numbers;
        for (weight, cells) in grids().rev().skip(1) {
            for ((sum, own), base) in numbers.iter_mut().zip(&cells.numbers).zip(&latest.numbers) {
                if (own - base).is_finite() {
                    *sum += (own - base) * weight;
                } else if weight > 0.5 {
                    *sum = *own;
                }
            }
        }
    } else if let Some((kind, _)) = latest.source
        && grids().all(|(_, cells)| cells.source.is_some_and(|(other, _)| other == kind))
    {
        let region = Region::from_node(geometry, id)?;
        let functions = states.iter().map(|&(weight, state)| (weight, &state.captured));
        blended = kind.sample_blend(geometry, functions, |field| {
            Cells::sample(node.get(HeatmapElem::resolution), kind, region, field)
        })?;
    }
    let over = grids().map(|(weight, cells)| cells.over * weight).sum();
    Ok(blended.map_or_else(separate, |cells| vec![(1.0, Cow::Owned(Cells { over, ..cells }))]))
}

impl HeatmapElem {
    /// Gives `rows` one unit for each cell on an `auto` axis, and square cells outside a plot.
    fn set_default_ranges(builder: &mut Builder, id: NodeId, counts: [usize; 2]) {
        let tree = &builder.partial.tree;
        let (plot, is_in_space) = (tree.enclosing_plot(id), tree.enclosing_space(id).is_some());
        let is_auto =
            [0, 1].map(|axis| plot.is_some_and(|plot| PlotElem::is_auto(&tree[plot], axis)));
        let counts = DVec2::from(counts.map(|count| count.max(1) as f64));
        let half_size = counts / counts.max_element() * DEFAULT_SIDE / 2.0;
        for (axis, key) in [FieldRanges::x, FieldRanges::y].into_iter().enumerate() {
            let range = match plot {
                _ if builder.node(id).has(key) || is_in_space => continue,
                None => Value::Range(-half_size[axis], half_size[axis], false),
                Some(_) if is_auto[axis] => Value::Range(0.0, counts[axis], false),
                Some(_) => continue,
            };
            builder.node_mut(id).set(key, range);
        }
    }

    fn validate_properties(node: &Node) -> Result<()> {
        let sources = [Self::value.id(), Self::rows.id(), Self::colour.id()];
        if sources.into_iter().filter(|&source| node.has(source)).count() != 1 {
            let message = "a `heatmap` needs one of `value`, `rows` and `colour`";
            return Err(Diagnostic::error(DiagnosticCode::MissingProperty, message)
                .help("write `value: (x, y) => x * y`, or `rows: [[1, 2], [3, 4]]`"));
        }
        for (property, source) in [
            (Self::over.info, Self::colour.info),
            (Self::colormap.info, Self::colour.info),
            (Self::resolution.info, Self::rows.info),
        ] {
            if node.has(property.id) && node.has(source.id) {
                let message =
                    format!("`{}` does not apply to `{}`", property.name(), source.name());
                return Err(
                    node.attach_property_span(property.id, invalid_value(message, "remove it"))
                );
            }
        }
        Ok(())
    }
}

impl Element for HeatmapElem {
    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let node = &builder.partial.tree[id];
        Self::validate_properties(node)?;
        let (key, kind) = match node.has(Self::colour) {
            true => (Self::colour, FieldKind::Colour),
            false => (Self::value, FieldKind::Scalar),
        };
        let mut state = if let Some(rows) = node.get(Self::rows) {
            let cells = Cells::from_rows(rows, builder.budget)
                .map_err(|error| node.attach_property_span(Self::rows, error))?;
            Self::set_default_ranges(builder, id, cells.counts);
            let function = PointFunction { callee: Value::None, is_graph: false };
            SampledFunction { captured: function.capture(builder)?, result: cells }
        } else if PlotElem::defer_until_fitted(&builder.partial.tree, id) {
            return Ok(());
        } else {
            let resolution = node.get(Self::resolution);
            let region = Region::from_node(&mut builder.partial.geometry(builder.budget), id)?;
            kind.capture(builder, id, key, &(region, resolution), |field| {
                Cells::sample(resolution, kind, region, field)
            })?
        };
        let (node, cells) = (builder.node(id), &mut state.result);
        cells.over = match node.get(Self::over) {
            Some(over) => over.into(),
            None => cells.choose_value_range(node.get(Self::colormap).is_diverging()),
        };
        builder.node_mut(id).set_state(Self::STATE, state);
        Ok(())
    }

    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        Ok(Region::from_node(geometry, id)?.to_geometry())
    }

    fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        let (node, world) = (&painter.geometry.tree[id], painter.geometry.world_transform(id)?);
        let region = Region::from_node(&mut painter.geometry, id)?;
        let [origin, right, top] = [DVec2::ZERO, DVec2::X, DVec2::Y]
            .map(|corner| world.project_to_stage(region.to_point(corner)));
        let (across, up) = (right - origin, top - origin);
        let centre = origin + (across + up) / 2.0;
        let mut total_weight = 0.0;
        for (weight, cells) in blend_cells(&mut painter.geometry, id)? {
            painter.geometry.budget.charge(cells.numbers.len())?;
            let bitmap = Arc::new(cells.to_bitmap(node.get(Self::colormap)));
            let (x, y) = (across / f64::from(bitmap.width), up / f64::from(bitmap.height));
            let transform = painter.view * Affine::new([x.x, x.y, y.x, y.y, centre.x, centre.y]);
            // Each grid fades in over the earlier ones, so that the background does not show.
            total_weight += weight.max(0.0);
            let opacity = (effects.fallback_opacity() * weight / total_weight) as f32;
            let smooth = node.get(Self::smooth).unwrap_or(cells.source.is_some());
            if opacity > 0.0 && transform.is_finite() && transform.determinant() != 0.0 {
                painter.push(Item::Image {
                    source: bitmap.rect(),
                    bitmap,
                    transform,
                    opacity,
                    smooth,
                });
            }
        }
        Ok(())
    }

    fn data_extent(
        &self,
        builder: &mut Builder,
        id: NodeId,
        x_range: Option<(f64, f64)>,
    ) -> Result<Option<DataExtent>> {
        Ok(Some(FieldRanges::get_extent(builder.node(id), x_range)))
    }

    fn edge_axis_labels<'a>(&self, _: &'a Node) -> Option<&'a [(Value, Value)]> {
        Some(&[])
    }
}
