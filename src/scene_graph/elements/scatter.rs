//! `scatter`.

use std::f64::consts::FRAC_PI_4;
use std::ops::Range;
use std::sync::Arc;

use glam::DVec3;
use kurbo::{Affine, Point, Rect};

use super::plot::PlotElem;
use super::series::{get_symbol_style, read_fill_list, set_default_fill};
use crate::base::colour::Colour;
use crate::base::diagnostic::Result;
use crate::graphics::display_list::{Geometry, Item};
use crate::graphics::markers::MarkerBatch;
use crate::scene_graph::FrameContext;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{Element, InspectedField, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::{LocalGeometry, MarkerSet, polygon_path};
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{EffectState, Painter, ShapeStyle};
use crate::scene_graph::transform::invert;
use crate::schema::{ElementKind, Series};
use crate::value::Value;

pub const ELEMENTS: &[ElementKind] = &[ScatterElem::KIND];

/// Up to this many markers are separate shapes, so that only those that change are repainted.
const MAX_SEPARATE_MARKERS: usize = 500;

element! {
    /// A marker at each of many points. In a plot, those outside its ranges are left out.
    pub struct ScatterElem: "scatter" {
        /// The markers' centres.
        points: Points, required, position, keep_variants;
        /// The markers' radius, in pixels. By default 5, and less for over 200 points.
        radius: Number, non_negative;
        /// The markers' shape.
        marker: Options(&["circle", "square", "diamond", "triangle", "plus", "cross"]) = circle;
        /// Their colour, or a list with one for each point.
        fill: Paints, inherited, keep_variants;
    }
    include: [Series];
    capabilities: { is_series: true, aliases: &["points", "dots"] };
}

fn build_marker(name: &str, radius: f64) -> Geometry {
    let polygon = |transform: Affine, corners: &[(f64, f64)]| {
        let transform = transform.then_scale(radius);
        Geometry::Path(Arc::new(polygon_path(
            corners.iter().map(|&at| transform * Point::from(at)),
        )))
    };
    let (long, short) = (1.2, 0.3);
    let arm = [(long, -short), (long, short), (short, short)];
    let plus = [(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)]
        .map(|(cos, sin)| arm.map(|(x, y)| (x * cos - y * sin, x * sin + y * cos)));
    let diagonal = libm::cos(FRAC_PI_4);
    // The sizes give each shape about the visual weight of the circle.
    match name {
        "square" => Geometry::Rect(Rect::ZERO.inflate(0.9 * radius, 0.9 * radius), 0.0),
        "diamond" => {
            polygon(Affine::scale(1.25), &[(1.0, 0.0), (0.0, 1.0), (-1.0, 0.0), (0.0, -1.0)])
        }
        "triangle" => polygon(Affine::scale(1.35), &[(0.0, 1.0), (-0.866, -0.5), (0.866, -0.5)]),
        "plus" => polygon(Affine::IDENTITY, plus.as_flattened()),
        "cross" => {
            let rotation = Affine::new([diagonal, diagonal, -diagonal, diagonal, 0.0, 0.0]);
            polygon(rotation, plus.as_flattened())
        }
        _ => Geometry::Ellipse(radius, radius),
    }
}

/// The runs of indices that the same states of a step have, each with the sum of their weights.
fn list_runs(node: &Node) -> Vec<(Range<usize>, f64)> {
    let lists = node.variants(ScatterElem::points);
    let mut ends = Vec::from_iter(lists.iter().map(|(_, list)| list.len()).chain([0]));
    ends.sort_unstable();
    ends.dedup();
    let run = |&[start, end]: &[usize; 2]| {
        let weights = lists.iter().filter(|(_, list)| list.len() >= end).map(|(weight, _)| weight);
        (start..end, weights.sum())
    };
    ends.array_windows().map(run).collect()
}

/// The colour of the marker at `index`, from the weighted values of `fill`.
fn blend_colour(fills: &[(f64, &Value)], index: usize) -> Colour {
    let mut colours = fills.iter().filter_map(|&(weight, fill)| match fill {
        Value::List(colours) => Some((weight, colours.get(index)?.as_colour().ok()?)),
        _ => Some((weight, fill.as_colour().ok()?)),
    });
    let (mut total, mut blended) = colours.next().unwrap_or_default();
    for (weight, colour) in colours {
        total += weight;
        if colour != blended && total != 0.0 {
            blended = blended.mix(colour, weight / total);
        }
    }
    blended
}

impl Element for ScatterElem {
    fn prepare(&self, node: &mut Node, context: FrameContext) {
        set_default_fill(node, context);
        if !node.has(Self::radius) {
            let count = node.get(Self::points).map_or(0, <[Value]>::len) as f64;
            node.set(Self::radius, (5.0 * (200.0 / count).sqrt().sqrt()).clamp(1.25, 5.0));
        }
    }

    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let node = builder.node(id);
        read_fill_list(node, node.get(Self::points).map_or(0, <[Value]>::len)).map(drop)
    }

    /// During a step, a point is the weighted mean of the states that have its index.
    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let node = &geometry.tree[id];
        let (lists, mut points) = (node.variants(Self::points), Vec::new());
        for (run, total_weight) in list_runs(node) {
            geometry.budget.charge(run.len() * lists.len())?;
            let mut lists = lists.iter().filter(|(_, list)| list.len() >= run.end);
            let read = |point: &Value| point.as_vec3().unwrap_or(DVec3::ZERO);
            let Some((_, base)) = lists.next() else { continue };
            points.extend(base[run.clone()].iter().map(read));
            for (weight, list) in lists.filter(|_| total_weight > 0.0) {
                for index in run.clone() {
                    points[index] +=
                        (read(&list[index]) - read(&base[index])) * (weight / total_weight);
                }
            }
        }
        let radius = node.get(Self::radius).unwrap_or_default().max(0.0);
        let marker = build_marker(node.get(Self::marker), radius);
        Ok(LocalGeometry::Markers(Arc::new(MarkerSet { points, marker })))
    }

    fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        let (tree, world) = (painter.geometry.tree, painter.geometry.world_transform(id)?);
        let (LocalGeometry::Markers(markers), Some(to_pixels)) =
            (painter.geometry.local_geometry(id)?, invert(world.pixel_transform))
        else {
            return Ok(());
        };
        let mut range_box = None;
        if let Some(plot) = tree.enclosing_plot(id).filter(|&plot| tree[plot].get(PlotElem::clip)) {
            let from_stage = invert(painter.geometry.world_transform(plot)?.pixel_transform);
            range_box = from_stage.zip(Some(PlotElem::get_rect(&tree[plot]).inflate(1e-3, 1e-3)));
        }
        let locate = |index: usize| {
            let on_stage = world.project_to_stage(markers.points[index]);
            let is_inside =
                range_box.is_none_or(|(to_plot, rect)| rect.contains(to_plot * on_stage));
            (is_inside && on_stage.is_finite()).then(|| (index, to_pixels * on_stage))
        };
        let (node, style) = (&tree[id], ShapeStyle::from_node(&tree[id]));
        let fills = node.variants(Self::fill);
        let has_list = fills.iter().any(|(_, fill)| matches!(fill, Value::List(_)));
        // `draw` reveals the points in order.
        let drawn_count = (effects.progress() * markers.points.len() as f64).round() as usize;
        for (run, presence) in list_runs(node).into_iter().filter(|(_, presence)| *presence > 0.0) {
            let opacity = effects.opacity * presence.min(1.0);
            let visible = (run.start..run.end.min(drawn_count)).filter_map(locate);
            if markers.points.len() <= MAX_SEPARATE_MARKERS {
                for (index, position) in visible {
                    let mut style = style.clone();
                    if has_list {
                        style.fill = Some(blend_colour(&fills, index).into());
                    }
                    let transform = world.pixel_transform.pre_translate(position.to_vec2());
                    let effects = EffectState { opacity, ..EffectState::NONE };
                    painter.paint_shape(markers.marker.clone(), transform, style, effects);
                }
                continue;
            }
            let (mut positions, mut colours) = (Vec::with_capacity(run.len()), Vec::new());
            for (index, position) in visible {
                positions.push(position);
                colours
                    .extend(has_list.then(|| blend_colour(&fills, index).multiply_alpha(opacity)));
            }
            if !has_list {
                colours.push(node.fill().unwrap_or_default().multiply_alpha(opacity));
            }
            let stroke = node.stroke().zip(style.stroke.as_ref());
            let stroke =
                stroke.map(|(colour, stroke)| (colour.multiply_alpha(opacity), stroke.width));
            if let Some(batch) =
                MarkerBatch::new(markers.marker.clone(), positions, colours, stroke)
            {
                let transform = painter.view * world.pixel_transform;
                painter.push(Item::Markers { batch: Arc::new(batch), transform });
            }
        }
        Ok(())
    }

    fn inspect(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
    ) -> Result<Vec<(&'static str, InspectedField)>> {
        let LocalGeometry::Markers(markers) = geometry.local_geometry(id)? else {
            return Ok(Vec::new());
        };
        let transform = geometry.world_transform(id)?;
        let points = markers.points.iter().map(|&point| transform.project_to_stage(point));
        Ok(vec![("points", InspectedField::Points(points.collect()))])
    }

    fn legend_symbol(&self, node: &Node, font_size: f64) -> Option<(Geometry, ShapeStyle)> {
        Some((build_marker(node.get(Self::marker), 0.3 * font_size), get_symbol_style(node)))
    }
}
