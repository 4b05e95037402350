//! `brace`.

use std::sync::Arc;

use kurbo::{Affine, BezPath, Point, Vec2};

use super::label::{add_stroke_label, compute_label_clearance, measure_label};
use super::target::{TargetLocator, blend_point_pairs, blend_rects};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::display_list::Geometry;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{Element, InspectedField, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::{LocalGeometry, anchor_point};
use crate::scene_graph::node::NodeId;
use crate::scene_graph::paint::{EffectState, Painter, ShapeStyle};
use crate::scene_graph::transform::{WorldTransform, to_point};
use crate::schema::{DefaultPaint, ElementKind, Font, anchor_direction};

pub const ELEMENTS: &[ElementKind] = &[BraceElem::KIND];

element! {
    /// A curly brace along a side of an element, or between two points. Its child is `label`.
    pub struct BraceElem: "brace" {
        /// What it spans.
        target: Elements, keep_variants;
        /// The side of `target` on which it lies.
        side: Options(&["bottom", "top", "left", "right"]) = bottom, keep_variants;
        /// Its start, in place of a `target`.
        from: Endpoint, position, keep_variants;
        /// Its end. Without a `side`, it lies to the right of the way from `from` to here.
        to: Endpoint, position, keep_variants;
        /// The text at its tip.
        label: Text, content, translatable;
        /// Its distance from what it spans, in pixels.
        padding: Number = 6.0;
        /// The width of its arms, in pixels.
        thickness: Thickness = 3.5, inherited, non_negative;
    }
    include: [Font];
    capabilities: {
        default_paint: DefaultPaint::Stroked,
        generates_children: true,
        is_annotation: true,
        rejected_properties: &["dash"],
    };
}

/// In the brace's pixels.
struct Placement {
    start: Point,
    /// The unit vectors along it, and towards its tip.
    tangent: Vec2,
    normal: Vec2,
    length: f64,
    depth: f64,
}

impl Placement {
    fn compute(geometry: &mut GeometryContext, id: NodeId) -> Result<Option<Self>> {
        let node = &geometry.tree[id];
        let Some([from, to]) = locate_ends(geometry, id)? else { return Ok(None) };
        let length = from.distance(to);
        let tangent = if length > 0.0 { (to - from) / length } else { Vec2::new(1.0, 0.0) };
        let normal = -tangent.turn_90();
        let depth = (11.0 + 2.5 * node.get(BraceElem::thickness).max(0.0)).min(length / 2.5);
        let start = from + normal * node.get(BraceElem::padding);
        Ok(Some(Self { start, tangent, normal, length, depth }))
    }

    fn get_point(&self, along: f64, across: f64) -> Point {
        self.start + self.tangent * along + self.normal * across
    }

    fn get_tip(&self) -> Point {
        self.get_point(self.length / 2.0, self.depth)
    }

    /// The outline of a pen stroke that is `thickness` wide in the arms and thin in the curls.
    fn build_outline(&self, thickness: f64) -> BezPath {
        let Self { length, depth, .. } = *self;
        let (middle, curl) = (length / 2.0, (0.9 * depth).min(length / 4.0));
        let half_width = thickness.clamp(0.0, depth / 3.0) / 2.0;
        let mut path = BezPath::new();
        path.move_to((0.0, 0.0));
        // The outer edge from the start, then the inner edge back.
        for (sign, inset, tip) in [(1.0, 0.0, depth), (-1.0, 0.6 * half_width, 0.68 * depth)] {
            let arm = depth / 2.0 + sign * half_width;
            let x = |distance: f64| middle + sign * (distance - middle);
            let bend = 0.12 * curl + 1.5 * inset;
            path.line_to((x(inset), 0.0));
            path.quad_to((x(bend), arm), (x(curl), arm));
            path.line_to((x(middle - curl), arm));
            path.quad_to((x(middle - bend), arm), (middle, tip));
            path.quad_to((x(middle + bend), arm), (x(middle + curl), arm));
            path.line_to((x(length - curl), arm));
            path.quad_to((x(length - bend), arm), (x(length - inset), 0.0));
        }
        path.close_path();
        let Self { tangent, normal, start, .. } = self;
        Affine::new([tangent.x, tangent.y, normal.x, normal.y, start.x, start.y]) * path
    }
}

/// The two points that it spans, with its tip on the right of the way from the first.
fn locate_ends(geometry: &mut GeometryContext, id: NodeId) -> Result<Option<[Point; 2]>> {
    let node = &geometry.tree[id];
    let locator = TargetLocator::new(geometry, id)?;
    let target = blend_rects(node.variants(BraceElem::target), |it| locator.measure(geometry, it))?;
    let from = locator.locate(geometry, node.variants(BraceElem::from))?;
    let to = locator.locate(geometry, node.variants(BraceElem::to))?;
    blend_point_pairs(node.variants(BraceElem::side), |side| {
        let side = anchor_direction(side).unwrap_or_default();
        if let Some(rect) = target {
            let corners = [side - side.perp(), side + side.perp()];
            return Ok(Some(corners.map(|corner| to_point(anchor_point(rect, corner)))));
        }
        Ok(from.zip(to).map(|(from, to)| {
            let is_on_left = (to - from).cross(to_point(side).to_vec2()) > 0.0;
            if is_on_left && node.has(BraceElem::side) { [to, from] } else { [from, to] }
        }))
    })
}

impl Element for BraceElem {
    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let node = builder.node(id);
        match (node.has(Self::target), node.has(Self::from), node.has(Self::to)) {
            (true, false, false) | (false, true, true) => {
                add_stroke_label(builder, id, Self::label.id())
            }
            _ => Err(Diagnostic::error(
                DiagnosticCode::MissingProperty,
                "a `brace` needs either `target`, or both `from` and `to`",
            )
            .help("write `target: name`, or `from: (0, 0), to: (200, 0)`")),
        }
    }

    fn arrange(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        measure_label(builder, id)
    }

    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let thickness = geometry.tree[id].get(Self::thickness);
        Ok(Placement::compute(geometry, id)?.map_or_default(|placement| {
            LocalGeometry::PixelShape(Geometry::Path(Arc::new(placement.build_outline(thickness))))
        }))
    }

    fn content_transform(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
        own: WorldTransform,
    ) -> Result<WorldTransform> {
        // `local_geometry` detects a cycle of targets, which a step can contain.
        if let LocalGeometry::None = geometry.local_geometry(id)? {
            return Ok(own);
        }
        let centre = Placement::compute(geometry, id)?.map_or_default(|it| {
            it.get_tip() + it.normal * compute_label_clearance(&geometry.tree[id], it.normal)
        });
        Ok(own.with_pixel_units(centre))
    }

    fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        if let Some((shape, transform)) = painter.geometry.stage_shape(id)?
            && let Some(stroke) = ShapeStyle::from_node(&painter.geometry.tree[id]).stroke
        {
            painter.paint_shape(shape, transform, ShapeStyle::filled(stroke.paint), effects);
        }
        Ok(())
    }

    fn inspect(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
    ) -> Result<Vec<(&'static str, InspectedField)>> {
        let Some(it) = Placement::compute(geometry, id)? else { return Ok(Vec::new()) };
        let transform = geometry.world_transform(id)?.pixel_transform;
        let points = [it.start, it.get_tip(), it.get_point(it.length, 0.0)];
        Ok(vec![("points", InspectedField::Points(points.map(|point| transform * point).into()))])
    }
}
