//! `number_line`.

use std::sync::Arc;

use glam::DVec2;
use kurbo::{Affine, Line, Rect, Shape};

use super::open_stroke::stroke_path;
use super::plot::{PlotArea, Tick, TickGenerator, merge_weights};
use super::range::validate_range;
use super::text::{TextPainter, compute_block_size, get_text_style, typeset};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::display_list::Geometry;
use crate::graphics::text::{LINE_HEIGHT, TextBlock};
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{Element, InternalLabel, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{EffectState, Painter, ShapeStyle};
use crate::scene_graph::transform::WorldTransform;
use crate::schema::{Common, DefaultPaint, ElementKind, Font};

pub const ELEMENTS: &[ElementKind] = &[NumberLineElem::KIND];

element! {
    /// An axis. A child's x is in its units, and its y in pixels above it.
    pub struct NumberLineElem: "number_line" {
        /// The range from left to right.
        over: Range = (-5.0..5.0);
        /// The step between ticks, a list of them, or a map from places to labels.
        ticks: Any;
        /// The length of that range, in pixels.
        length: Number = 900.0;
        /// The name at its tip.
        label: Text, translatable;
        /// The size of its numbers, in pixels.
        font_size: Number = 24.0, inherited, non_negative;
    }
    include: [Font];
    state: Vec<Tick>;
    capabilities: { default_paint: DefaultPaint::Stroked, aliases: &["numberline"] };
}

/// In pixels: half a tick's length, the line's extension past its range, and the gap to a label.
const TICK_HALF_LENGTH: f64 = 8.0;
const OVERSHOOT: f64 = 30.0;
const GAP: f64 = 4.0;

fn get_area(node: &Node) -> PlotArea {
    let rect = Rect::from_center_size((0.0, 0.0), (node.get(NumberLineElem::length), 2.0));
    let ranges = [node.get(NumberLineElem::over), (-1.0, 1.0)];
    PlotArea::new(rect, ranges, Some(node.get(Font::font_size)))
}

/// The x in pixels, the weight in a step and the label of each tick that is in range.
fn list_ticks(node: &Node) -> Vec<(f64, f64, Option<&Arc<TextBlock>>)> {
    let (area, mut all) = (get_area(node), Vec::new());
    let [scale, .., offset, _] = area.compute_data_transform().as_coeffs();
    for (weight, ticks) in node.states(NumberLineElem::STATE) {
        all.extend(ticks.iter().map(|it| (scale * it.value + offset, weight, it.label.as_ref())));
    }
    all.retain(|(x, ..)| x.abs() <= area.rect.x1 + 1e-3);
    merge_weights(all, |a, b| a == b)
}

impl Element for NumberLineElem {
    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let (node, context) = (&mut builder.partial.tree[id], builder.partial.frame);
        validate_range(node, Self::over)?;
        if node.get(Self::length) <= 0.0 {
            let error = Diagnostic::error(DiagnosticCode::InvalidValue, "`length` must be above 0");
            return Err(node.attach_property_span(Self::length, error));
        }
        let ticks = TickGenerator::new(&get_area(node), 0, &get_text_style(node, context), context)
            .build_ticks(node.get(Self::ticks), builder.budget)
            .map_err(|error| node.attach_property_span(Self::ticks, error))?;
        // A step interpolates the computed ticks, so the property must not cross-fade.
        node.remove(Self::ticks);
        node.set_state(Self::STATE, ticks);
        Ok(())
    }

    /// The range, with the ticks and their labels.
    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let node = &geometry.tree[id];
        let PlotArea { rect, font_size, .. } = get_area(node);
        let bottom = -TICK_HALF_LENGTH - GAP - LINE_HEIGHT * font_size;
        Ok(LocalGeometry::from_pixel_rect(Rect { y0: bottom, y1: TICK_HALF_LENGTH, ..rect }))
    }

    fn content_transform(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
        own: WorldTransform,
    ) -> Result<WorldTransform> {
        let to_pixels = get_area(&geometry.tree[id]).compute_data_transform();
        Ok(WorldTransform::planar(own.pixel_transform, own.pixel_transform * to_pixels))
    }

    fn internal_labels(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
    ) -> Result<Vec<InternalLabel>> {
        let (node, context) = (&geometry.tree[id], geometry.frame);
        let PlotArea { rect, font_size, .. } = get_area(node);
        let create_label = |block: &Arc<TextBlock>, font_size, at: DVec2, side: DVec2, opacity| {
            let centre = at + side * (compute_block_size(block, font_size) / 2.0 + GAP);
            let transform = Affine::translate((centre.x, centre.y));
            InternalLabel { block: block.clone(), transform, font_size, opacity }
        };
        let mut labels =
            Vec::from_iter(list_ticks(node).into_iter().filter_map(|(x, weight, block)| {
                Some(create_label(
                    block?,
                    font_size,
                    DVec2::new(x, -TICK_HALF_LENGTH),
                    DVec2::NEG_Y,
                    weight,
                ))
            }));
        if let Some(title) = node.get(Self::label) {
            let style = get_text_style(node, context);
            let block =
                typeset(context.resources, title.get(context.language), &style, geometry.budget)
                    .map_err(|error| node.attach_property_span(Self::label, error))?;
            let tip = DVec2::new(rect.x1 + OVERSHOOT + GAP, 0.0);
            labels.push(create_label(&block, 1.2 * font_size, tip, DVec2::X, 1.0));
        }
        Ok(labels)
    }

    fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        let node = &painter.geometry.tree[id];
        let transform = painter.geometry.world_transform(id)?.pixel_transform;
        let (style, half_length) = (ShapeStyle::from_node(node), node.get(Self::length) / 2.0);
        let line = Line::new((-half_length - OVERSHOOT / 2.0, 0.0), (half_length + OVERSHOOT, 0.0));
        let (start, end) = node.get(Self::over);
        stroke_path(painter, &line.to_path(0.0), transform, style.clone(), start < end, effects);
        // While the line is drawn, each tick appears as the tip passes it.
        let get_effects = |x: f64, weight: f64| {
            let passed =
                (effects.progress() * (line.length() + OVERSHOOT) + line.p0.x - x) / OVERSHOOT;
            let passed = if effects.progress() < 1.0 { passed.clamp(0.0, 1.0) } else { 1.0 };
            EffectState { opacity: effects.opacity * weight * passed, ..EffectState::NONE }
        };
        for (x, weight, _) in list_ticks(node) {
            let tick = Line::new((x, -TICK_HALF_LENGTH), (x, TICK_HALF_LENGTH)).to_path(0.0);
            let tick = Geometry::Path(Arc::new(tick));
            painter.paint_shape(tick, transform, style.clone(), get_effects(x, weight));
        }
        let colour = node.explicit(Common::stroke).filter(|colour| colour.alpha() > 0.0);
        let paint = ShapeStyle::filled(colour.unwrap_or(painter.geometry.frame.foreground()));
        for label in self.internal_labels(&mut painter.geometry, id)? {
            let text_painter = TextPainter {
                transform: transform * label.transform,
                font_size: label.font_size,
                paint: paint.clone(),
                effects: get_effects(label.transform.translation().x.min(line.p1.x), label.opacity),
            };
            text_painter.paint_block(painter, label.block, |_, _| 1.0)?;
        }
        Ok(())
    }
}
