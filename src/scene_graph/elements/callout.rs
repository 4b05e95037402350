//! `callout`.

use std::sync::Arc;

use glam::DVec2;
use kurbo::{ParamCurve, ParamCurveNearest, Point, Rect};

use super::label::{add_label, measure_label};
use super::target::{TargetLocator, blend_rects};
use super::text::TextElem;
use crate::base::diagnostic::Result;
use crate::graphics::boolean::{BinaryOp, combine_areas};
use crate::graphics::display_list::Geometry;
use crate::scene_graph::FrameContext;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{Element, InspectedField, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::{LocalGeometry, anchor_point, polygon_path};
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{EffectState, Painter, ShapeStyle};
use crate::scene_graph::transform::{WorldTransform, invert, to_point, to_vector};
use crate::scene_graph::view::compute_view_correction;
use crate::schema::{Anchored, Common, DefaultPaint, ElementKind, Endpoint, Font};

pub const ELEMENTS: &[ElementKind] = &[CalloutElem::KIND];

element! {
    /// A text in a bubble with a pointer. Without `at` it stays beside its target, which its `anchor` then faces. Its child is `label`.
    pub struct CalloutElem: "callout" {
        /// What it points at: a point, or an element's outline.
        target: Endpoint, required, position, keep_variants;
        /// What it says.
        content: Text, required, content, translatable;
        /// The width in pixels at which lines break. By default 14 times the font size.
        wrap: Number;
    }
    include: [Font, Anchored];
    capabilities: {
        default_paint: DefaultPaint::Filled,
        generates_children: true,
        is_annotation: true,
    };
}

/// In em: around the text, the corner radius, and half the pointer's width at its base.
const PADDING: DVec2 = DVec2::new(0.6, 0.3);
const CORNER: f64 = 0.4;
const POINTER_HALF_WIDTH: f64 = 0.45;
/// In em, between the target and a bubble without `at`.
const DEFAULT_DISTANCE: f64 = 0.9;
/// In pixels, between the tip and an element, and between the bubble and the stage's edge.
const TIP_GAP: f64 = 4.0;
const STAGE_MARGIN: f64 = 8.0;

fn get_font_size(node: &Node) -> f64 {
    node.get(Font::font_size).max(0.0)
}

/// The centre of a bubble of `size` beside the target, and on the stage if that is possible.
fn position_bubble(geometry: &mut GeometryContext, id: NodeId, size: DVec2) -> Result<Point> {
    let node = &geometry.tree[id];
    let locator = TargetLocator::new(geometry, id)?;
    let variants = node.variants(CalloutElem::target);
    let target = blend_rects(variants, |it| locator.measure_endpoint(geometry, it))?;
    let target = target.unwrap_or_default();
    let position_at = |anchor: DVec2| {
        let distance = size / 2.0 + DEFAULT_DISTANCE * get_font_size(node);
        to_point(anchor_point(target, -anchor) - anchor * distance)
    };
    if let Some(anchor) = node.explicit(Anchored::anchor) {
        return Ok(position_at(anchor));
    }
    let stage_size = geometry.frame.program.stage.size - 2.0 * STAGE_MARGIN;
    let stage = Rect::from_center_size(Point::ZERO, (stage_size.x, stage_size.y));
    let stage = locator.from_stage.transform_rect_bbox(stage);
    let above = position_at(DVec2::NEG_Y);
    // A target outside the stage is seen through a camera, or not at all.
    if !stage.overlaps(target.inflate(STAGE_MARGIN, STAGE_MARGIN)) {
        return Ok(above);
    }
    let centres = stage.inflate(-size.x / 2.0, -size.y / 2.0);
    let y = if above.y > centres.y1 { position_at(DVec2::Y).y } else { above.y };
    Ok(Point::new(above.x.min(centres.x1).max(centres.x0), y))
}

/// The bubble without the pointer, unless its target depends on it.
fn get_bubble(geometry: &mut GeometryContext, id: NodeId) -> Result<Option<(Rect, f64)>> {
    Ok(match geometry.local_geometry(id)? {
        LocalGeometry::PixelShape(Geometry::Rect(rect, corner)) => Some((rect, corner)),
        _ => None,
    })
}

/// The bubble and the pointer as one outline.
fn attach_pointer(
    geometry: &mut GeometryContext,
    (rect, corner): (Rect, f64),
    tip: Point,
    half_width: f64,
) -> Result<Geometry> {
    let inner = rect.inflate(-(corner + half_width).min(rect.width() / 2.0), -rect.height() / 2.0);
    let base = Point::new(tip.x.min(inner.x1).max(inner.x0), inner.center().y);
    let bubble = Geometry::Rect(rect, corner);
    // The pointer widens to `half_width` where it leaves the bubble, as far as that has room.
    let hidden_length = (rect.height() / 2.0).min(0.5 * tip.distance(base));
    let half_width = half_width * tip.distance(base) / (tip.distance(base) - hidden_length);
    let side = (tip - base).normalize().turn_90() * half_width.min(0.4 * rect.size().min_side());
    if rect.contains(tip) || !side.is_finite() {
        return Ok(bubble);
    }
    let areas = vec![bubble.to_path(), polygon_path([base - side, tip, base + side])];
    Ok(Geometry::Path(Arc::new(combine_areas(areas, BinaryOp::Union, geometry.budget)?)))
}

impl Element for CalloutElem {
    fn set_default_style(&self, node: &mut Node, context: FrameContext) {
        let theme = context.theme();
        node.set_default(
            Common::fill,
            if node.stroke().is_some() { theme.surface } else { theme.primary },
        );
    }

    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let (node, theme) = (builder.node(id), builder.partial.frame.theme());
        let properties = [
            Common::fill.with(theme.choose_foreground(node.fill().unwrap_or(theme.background))),
            TextElem::wrap.with(node.get(Self::wrap).unwrap_or(14.0 * get_font_size(node))),
        ];
        add_label(builder, id, Self::content.id(), &properties)
    }

    fn arrange(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        measure_label(builder, id)
    }

    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let node = &geometry.tree[id];
        let size = node.extent.unwrap_or_default() + 2.0 * PADDING * get_font_size(node);
        let rect = match node.has(Common::at) {
            true => node.anchored_rect(size),
            false => Rect::from_center_size(position_bubble(geometry, id, size)?, (size.x, size.y)),
        };
        Ok(LocalGeometry::PixelShape(Geometry::Rect(rect, CORNER * get_font_size(node))))
    }

    fn content_transform(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
        own: WorldTransform,
    ) -> Result<WorldTransform> {
        Ok(own.with_pixel_units(get_bubble(geometry, id)?.unwrap_or_default().0.center()))
    }

    fn locate_pointer(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<Option<Point>> {
        let node = &geometry.tree[id];
        let Some((bubble, _)) = get_bubble(geometry, id)? else { return Ok(None) };
        let centre = geometry.world_transform(id)?.pixel_transform * bubble.center();
        let mut tip = DVec2::ZERO;
        for (weight, target) in node.variants(Self::target) {
            let point = match target {
                Endpoint::Point(point) => {
                    geometry.content_transform(node.parent)?.project_to_stage(point)
                }
                Endpoint::Element(identity) => {
                    let Some(target) = geometry.find_by_identity(identity) else { return Ok(None) };
                    let outline = compute_view_correction(geometry, id, target)?
                        * geometry.stage_outline(target)?;
                    let nearest = outline.segments().map(|it| it.eval(it.nearest(centre, 1e-6).t));
                    let nearest =
                        nearest.min_by(|a, b| a.distance(centre).total_cmp(&b.distance(centre)));
                    let Some(nearest) = nearest else { return Ok(None) };
                    nearest.lerp(centre, (TIP_GAP / nearest.distance(centre)).min(1.0))
                }
            };
            tip += to_vector(point) * weight;
        }
        Ok(Some(to_point(tip)).filter(|tip| tip.is_finite()))
    }

    fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        let geometry = &mut painter.geometry;
        let (node, transform) = (&geometry.tree[id], geometry.world_transform(id)?.pixel_transform);
        let Some(bubble) = get_bubble(geometry, id)? else { return Ok(()) };
        let shape = match self.locate_pointer(geometry, id)?.zip(invert(transform)) {
            Some((tip, from_stage)) => {
                let half_width = POINTER_HALF_WIDTH * get_font_size(node);
                attach_pointer(geometry, bubble, from_stage * tip, half_width)?
            }
            None => Geometry::Rect(bubble.0, bubble.1),
        };
        painter.paint_shape(shape, transform, ShapeStyle::from_node(node), effects);
        Ok(())
    }

    fn inspect(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
    ) -> Result<Vec<(&'static str, InspectedField)>> {
        let tip = self.locate_pointer(geometry, id)?;
        Ok(vec![("points", InspectedField::Points(tip.into_iter().collect()))])
    }
}
