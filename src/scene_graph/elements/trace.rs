//! `trace`.

use std::sync::Arc;

use crate::base::diagnostic::Result;
use crate::base::ticks::Ticks;
use crate::graphics::display_list::{Geometry, Stroke};
use crate::graphics::path_ops::split_polyline;
use crate::scene_graph::FrameContext;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{Element, InspectedField, TrailRequest, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::{LocalGeometry, SampledCurve};
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{EffectState, Painter, ShapeStyle};
use crate::scene_graph::trails::Trail;
use crate::schema::{Common, DefaultPaint, ElementKind, OpenOutline};
use crate::value::Value;

pub const ELEMENTS: &[ElementKind] = &[TraceElem::KIND];

element! {
    /// The way that an element's `at` has come. It lies under a target that is its sibling.
    pub struct TraceElem: "trace" {
        /// The element that it follows, also while that is hidden.
        target: Element, required;
        /// How far back it reaches. By default to the start of the scene, or of the scenes that it continues.
        duration: Time;
        /// Whether it fades towards its old end.
        fade: Bool = false;
        /// The width of the line, in pixels.
        thickness: Thickness = 3.0, inherited, non_negative;
    }
    include: [OpenOutline];
    state: Trail;
    capabilities: {
        default_paint: DefaultPaint::Stroked,
        has_trail: true,
        rejected_properties: &["fit", "max_size"],
        aliases: &["tracedpath", "trail"],
    };
}

/// The number of opacities in a fading trace.
const FADE_LEVEL_COUNT: usize = 40;

impl Element for TraceElem {
    fn set_default_style(&self, node: &mut Node, context: FrameContext) {
        if node.fill().is_none() {
            node.set_default(Common::stroke, context.theme().primary);
        }
    }

    /// A target must come first, but should not be covered by its own trace.
    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let tree = &mut builder.partial.tree;
        let (parent, target) = (tree[id].parent, tree[id].get(Self::target));
        let siblings = &tree[parent].children;
        if let Some(index) = siblings.iter().rposition(|&it| Some(tree[it].identity) == target) {
            builder.budget.charge(siblings.len() - index)?;
            tree[parent].children[index..].rotate_right(1);
        }
        Ok(())
    }

    fn request_trail(&self, node: &Node) -> Option<TrailRequest> {
        let duration = node.get(Self::duration).map_or(Ticks::NEVER, Ticks::from_seconds);
        Some(TrailRequest { target: node.get(Self::target)?, duration })
    }

    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        Ok(geometry.tree[id].state(Self::STATE).map_or_default(|Trail(polylines)| {
            let (segments, visible) = (polylines.clone().into(), polylines.clone());
            LocalGeometry::Curve(Arc::new(SampledCurve { segments, visible }))
        }))
    }

    fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        let node = &painter.geometry.tree[id];
        let Some((shape, transform)) = painter.geometry.stage_shape(id)? else { return Ok(()) };
        let style = ShapeStyle::from_node(node);
        let Some(stroke) = style.stroke.clone().filter(|_| node.get(Self::fade)) else {
            painter.paint_shape(shape, transform, style, effects);
            return Ok(());
        };
        // One endless dash has square ends, so that translucent pieces do not overlap.
        let stroke = Stroke { dash: stroke.dash.clone().or(Some([1e9, 1.0].into())), ..stroke };
        let widths = match node.value(Common::thickness) {
            Some(Value::List(widths)) => widths.iter().flat_map(Value::as_number).collect(),
            _ => vec![stroke.width],
        };
        let get_width = |index: usize| {
            let position = (index * (widths.len() - 1)) as f64 / FADE_LEVEL_COUNT as f64;
            let (low, high) = (widths[position as usize], widths[position.ceil() as usize]);
            (low + (high - low) * position.fract()).max(0.0)
        };
        let [start_head, end_head] = node.get(OpenOutline::arrowheads).to_array();
        for (index, piece) in
            split_polyline(&shape.to_path(), FADE_LEVEL_COUNT).into_iter().enumerate()
        {
            let opacity = effects.fallback_opacity() * (index + 1) as f64 / FADE_LEVEL_COUNT as f64;
            let effects = EffectState { opacity, ..EffectState::NONE };
            let (is_first, is_last) = (index == 0, index + 1 == FADE_LEVEL_COUNT);
            let heads = [start_head * f64::from(is_first), end_head * f64::from(is_last)];
            let stroke = Stroke { width: get_width(index + 1), ..stroke.clone() };
            if heads == [0.0; 2] {
                let (shape, style) = (
                    Geometry::Path(Arc::new(piece)),
                    ShapeStyle { fill: None, stroke: Some(stroke) },
                );
                painter.paint_plain_shape(shape, transform, style, effects);
            } else {
                let widths = [stroke.width];
                painter.paint_outline(&piece, transform, stroke, &widths, heads, effects);
            }
        }
        Ok(())
    }

    fn inspect(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
    ) -> Result<Vec<(&'static str, InspectedField)>> {
        let transform = geometry.world_transform(id)?;
        let polylines = geometry.tree[id].state(Self::STATE).into_iter().flat_map(|it| &it.0);
        let points = polylines.flat_map(|it| &it.points).map(|&at| transform.project_to_stage(at));
        Ok(vec![("points", InspectedField::Points(points.collect()))])
    }
}
