//! The node-link diagram that `graph` and `diagram` expand to.

use std::sync::Arc;

use glam::DVec2;
use kurbo::{CubicBez, Point, Size};
use rustc_hash::FxHashMap;

use super::group::GroupElem;
use super::line::{ArrowElem, ControlPoints, Endpoints, LineElem};
use super::rect::RectElem;
use super::text::{self, TextElem};
use crate::base::colour::Colour;
use crate::base::diagnostic::Result;
use crate::base::rich_text::RichText;
use crate::base::symbol::Symbol;
use crate::scene_graph::FrameContext;
use crate::scene_graph::build::{Builder, PartKey};
use crate::scene_graph::graph_layout::{self, Edge, Graph, Layout, LayoutStyle};
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::transform::{to_point, to_vector};
use crate::schema::{Common, ElementKind, Font, PropertyId};
use crate::value::Value;

const FONT_SIZE: f64 = 22.0;
/// The font size for which layout units are pixels. Other sizes scale the layout.
const EM: f64 = 17.0;
const NODE_HEIGHT: f64 = 38.0;
const RING_INSET: f64 = 4.0;
const CONTAINER_CORNER: f64 = 14.0;
/// The space around a container's title, on both sides together.
const TITLE_PADDING: Size = Size::new(24.0, 10.0);
const COST_PER_ITEM: usize = 3_000;

pub struct Vertex {
    pub key: Value,
    pub label: RichText,
    /// A position in the element's pixels that overrides the layout.
    pub at: Option<DVec2>,
    pub has_ring: bool,
    pub paint: Vec<(PropertyId, Value)>,
    /// The earlier vertex that is drawn as a box around this one.
    pub parent: Option<usize>,
}

pub struct Link {
    pub from: usize,
    pub to: usize,
    pub label: RichText,
    pub label_colour: Colour,
    pub paint: Vec<(PropertyId, Value)>,
}

pub struct NodeLinkDiagram {
    pub vertices: Vec<Vertex>,
    pub links: Vec<Link>,
    pub entry: Option<usize>,
    pub is_directed: bool,
    /// The box that the layout fills, in pixels.
    pub size: Option<DVec2>,
    /// The part identity of a label within its node or edge.
    pub label_part: PartKey<'static>,
}

/// A layout, and its mapping to the element's pixels.
pub struct ScaledLayout {
    graph: Graph,
    layout: Arc<Layout>,
    /// The point of the layout that lies at the element's centre.
    centre: Point,
    /// Pixels for each unit of the layout, before it shrinks to fit.
    unit: f64,
    /// At most 1.
    pub fit: f64,
    extent: Option<DVec2>,
}

fn compute_unit(node: &Node) -> f64 {
    node.explicit(Font::font_size).unwrap_or(FONT_SIZE).clamp(0.1, 1e4) / EM
}

impl ScaledLayout {
    /// The font size after scaling to fit.
    pub fn font_size(&self) -> f64 {
        EM * self.unit * self.fit
    }

    fn to_pixels(&self, at: Point) -> DVec2 {
        (to_vector(at) - to_vector(self.centre)) * self.unit
    }

    /// Opens a line or an arrow along `curve`, which is in layout units.
    fn open_edge(
        &self,
        builder: &mut Builder,
        kind: ElementKind,
        key: PartKey,
        curve: CubicBez,
        paint: &[(PropertyId, Value)],
    ) -> Result<()> {
        let [from, first, second, to] =
            [curve.p0, curve.p1, curve.p2, curve.p3].map(|at| self.to_pixels(at));
        let endpoints = [Endpoints::from.with(from), Endpoints::to.with(to)];
        let id = builder.open_part(kind, key, &[&endpoints, paint].concat())?;
        builder.node_mut(id).set_state(LineElem::STATE, ControlPoints([first, second]));
        Ok(())
    }
}

impl NodeLinkDiagram {
    /// The colour and thickness of the lines that have none of their own.
    pub fn get_default_stroke(node: &Node, context: FrameContext) -> (Colour, f64) {
        let colour = node.explicit(Common::stroke);
        let thickness = node.explicit(Common::thickness);
        (
            colour.unwrap_or(context.foreground().mix(context.background(), 0.3)),
            thickness.unwrap_or(1.3 * compute_unit(node)),
        )
    }

    /// Without `style`, vertices use their own positions if all have one, and otherwise layers.
    pub fn compute_layout(
        &self,
        builder: &mut Builder,
        id: NodeId,
        style: Option<LayoutStyle>,
    ) -> Result<ScaledLayout> {
        builder.budget.charge(COST_PER_ITEM * (self.vertices.len() + self.links.len()))?;
        let (node, context) = (&builder.partial.tree[id], builder.partial.frame);
        let unit = compute_unit(node);
        let font = text::get_text_style(node, context);
        let mut measure_label = |label: &RichText| -> Result<Size> {
            Ok(if label.source().is_empty() {
                Size::ZERO
            } else {
                text::typeset(context.resources, label, &font, builder.budget)?.size * EM
            })
        };
        let mut graph = Graph { entry: self.entry, ..Graph::default() };
        let mut is_container = vec![false; self.vertices.len()];
        self.vertices
            .iter()
            .filter_map(|it| it.parent)
            .for_each(|parent| is_container[parent] = true);
        for (vertex, is_container) in self.vertices.iter().zip(is_container) {
            let label = measure_label(&vertex.label)?;
            let height = NODE_HEIGHT.max(label.height + 14.0);
            let width = if label.width + 12.0 <= height { height } else { label.width + 24.0 };
            let ring_width = if vertex.has_ring { 2.0 * RING_INSET } else { 0.0 };
            graph.nodes.push(graph_layout::Node {
                size: Size::new(width + ring_width, height + ring_width),
                corner: if is_container {
                    CONTAINER_CORNER
                } else {
                    (NODE_HEIGHT + ring_width) / 2.0
                },
                parent: vertex.parent,
                title: is_container.then(|| label + TITLE_PADDING),
            });
        }
        for &Link { from, to, ref label, .. } in &self.links {
            graph.edges.push(Edge { from, to, label: measure_label(label)? });
        }

        let size = self.size.map(DVec2::abs);
        let positions: Option<Vec<_>> =
            self.vertices.iter().map(|vertex| Some(to_point(vertex.at? / unit))).collect();
        if let (None, Some(positions)) = (&style, positions) {
            let layout = graph.lay_out_cached(
                &LayoutStyle::Fixed(positions),
                None,
                context.resources,
                builder.budget,
            )?;
            return Ok(ScaledLayout {
                graph,
                layout,
                centre: Point::ZERO,
                unit,
                fit: 1.0,
                extent: size,
            });
        }
        // The margin is for strokes and arrowheads.
        let available_size =
            size.unwrap_or(context.program.stage.size * DVec2::new(0.9, 0.72)) / unit - 4.0;
        let available_size = Size::new(available_size.x.max(1.0), available_size.y.max(1.0));
        let layout = graph.lay_out_cached(
            &style.unwrap_or(LayoutStyle::Layered),
            Some(available_size),
            context.resources,
            builder.budget,
        )?;
        graph.nodes.iter_mut().zip(&layout.sizes).for_each(|(node, &size)| node.size = size);
        let (fit, bounds) = (layout.compute_fit_scale(available_size), layout.bounds);
        let extent = size.or(Some(DVec2::new(bounds.width(), bounds.height()) * unit * fit));
        Ok(ScaledLayout { graph, layout, centre: bounds.center(), unit, fit, extent })
    }

    /// Adds the parts `node[key]` and `edge[from][to]`.
    pub fn add_parts(
        &self,
        builder: &mut Builder,
        id: NodeId,
        scaled: &ScaledLayout,
    ) -> Result<()> {
        builder.node_mut(id).extent = scaled.extent;
        let (context, node) = (builder.partial.frame, builder.node(id));
        let (stroke, thickness) = Self::get_default_stroke(node, context);
        let fill = node.explicit(Common::fill);
        let shared = [
            Common::scale.with(scaled.fit),
            Font::font_size.with(EM * scaled.unit),
            Common::fill
                .with(fill.unwrap_or(context.background().mix(context.theme().primary, 0.1))),
            Common::stroke.with(stroke),
            Common::thickness.with(thickness),
        ];
        builder.open_part(GroupElem::KIND, PartKey::Unnamed(0), &shared)?;
        let mut positions = Vec::new();
        for ((vertex, node), &layout_position) in
            self.vertices.iter().zip(&scaled.graph.nodes).zip(&scaled.layout.nodes)
        {
            let at = vertex.at.map_or(scaled.to_pixels(layout_position), |at| at / scaled.fit);
            let at = self.add_vertex(builder, vertex, node, at, scaled.unit)?;
            let has_moved = at.distance(scaled.to_pixels(layout_position)) > 1e-9;
            positions.push(if has_moved {
                to_point(at / scaled.unit + to_vector(scaled.centre))
            } else {
                layout_position
            });
        }
        // Edges are routed again if the author or the script has moved a node.
        let layout = match positions == scaled.layout.nodes {
            true => scaled.layout.clone(),
            false => scaled.graph.lay_out_cached(
                &LayoutStyle::Fixed(positions),
                None,
                context.resources,
                builder.budget,
            )?,
        };

        for &entry in &layout.entries {
            scaled.open_edge(builder, ArrowElem::KIND, PartKey::Unnamed(1), entry, &[])?;
            builder.close()?;
        }
        let kind = if self.is_directed { ArrowElem::KIND } else { LineElem::KIND };
        let mut counts = FxHashMap::default();
        for (link, route) in self.links.iter().zip(&layout.edges) {
            let keys = [link.from, link.to].map(|end| self.vertices[end].key.clone());
            let occurrence =
                *counts.entry((link.from, link.to)).and_modify(|count| *count += 1).or_insert(1);
            let name = PartKey::Repeated(Symbol::new("edge"), &keys, occurrence);
            scaled.open_edge(builder, kind, name, route.curve, &link.paint)?;
            self.add_label(builder, &link.label, scaled.to_pixels(route.label), link.label_colour)?;
            builder.close()?;
        }
        builder.close().map(drop)
    }

    /// Returns the vertex's position after the script's tweens.
    fn add_vertex(
        &self,
        builder: &mut Builder,
        vertex: &Vertex,
        node: &graph_layout::Node,
        at: DVec2,
        unit: f64,
    ) -> Result<DVec2> {
        let outline = |inset: f64| {
            let size = DVec2::new(node.size.width, node.size.height) - 2.0 * inset;
            vec![
                RectElem::size.with(size * unit),
                RectElem::corner.with((node.corner - inset) * unit),
            ]
        };
        let name = PartKey::Named(Symbol::new("node"), std::slice::from_ref(&vertex.key));
        let properties = [outline(0.0), vec![Common::at.with(at)], vertex.paint.clone()].concat();
        let id = builder.open_part(RectElem::KIND, name, &properties)?;
        let (theme, at) =
            (builder.partial.frame.theme(), builder.node(id).get(Common::at).truncate());
        let fill = builder.node(id).fill().unwrap_or(Colour::TRANSPARENT);
        let foreground = theme.choose_foreground(fill);
        if vertex.has_ring {
            let paint = vec![
                Common::fill.with(Value::None),
                Common::stroke.with(foreground.multiply_alpha(0.75)),
            ];
            builder.add_part(
                RectElem::KIND,
                PartKey::Unnamed(1),
                &[outline(RING_INSET), paint].concat(),
            )?;
        }
        let label_position = node.get_title_rect(Point::ZERO).map_or(Point::ZERO, |it| it.center());
        self.add_label(builder, &vertex.label, to_vector(label_position) * unit, foreground)?;
        builder.close().map(|_| at)
    }

    fn add_label(
        &self,
        builder: &mut Builder,
        label: &RichText,
        at: DVec2,
        colour: Colour,
    ) -> Result<()> {
        if !label.source().is_empty() {
            let properties = [
                Common::at.with(at),
                TextElem::content.with(Value::text(label)),
                Common::fill.with(colour),
            ];
            builder.add_part(TextElem::KIND, self.label_part, &properties)?;
        }
        Ok(())
    }
}
