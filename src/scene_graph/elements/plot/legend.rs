//! A plot's legend: a symbol and a label for each of its series.

use std::sync::Arc;

use glam::DVec2;
use kurbo::{Affine, BezPath, ParamCurve, PathEl, Point, Rect};

use super::area::PlotArea;
use super::axes::paint_labels;
use crate::base::diagnostic::Result;
use crate::graphics::display_list::Geometry;
use crate::graphics::text::TextBlock;
use crate::scene_graph::element::InternalLabel;
use crate::scene_graph::elements::text;
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::{LocalGeometry, anchor_point};
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{EffectState, Painter, ShapeStyle};
use crate::scene_graph::transform::{invert, to_point};
use crate::schema::{DefaultPaint, Series, anchor_direction};

/// In order of preference.
pub const CORNERS: [&str; 4] = ["top_right", "top_left", "bottom_right", "bottom_left"];

/// In em: the width of a symbol, the space around and between the parts, and that to the plot's edge.
const SYMBOL_WIDTH: f64 = 1.5;
const PADDING: f64 = 0.5;
const INSET: f64 = 0.7;
/// The emptiest corner is estimated from about this many points of each series.
const MAX_PROBES: usize = 256;

struct Entry {
    block: Arc<TextBlock>,
    symbol: (Geometry, ShapeStyle),
    /// From 0 to 1, as its series appears. It scales the row's height and opacity.
    presence: f64,
}

pub struct Legend {
    entries: Vec<Entry>,
    /// In the plot's own pixels.
    rect: Rect,
    font_size: f64,
}

/// The descendants that are in the units of `plot`, in order, each with its presence.
fn list_members(geometry: &GeometryContext, plot: NodeId) -> Vec<(NodeId, f64)> {
    let (tree, mut members, mut stack) = (geometry.tree, Vec::new(), vec![(plot, 1.0)]);
    while let Some((id, presence)) = stack.pop() {
        members.extend((id != plot).then_some((id, presence)));
        for &child in tree[id].children.iter().rev() {
            let (reveal, opacity) = (tree[child].reveal, tree[child].opacity());
            let progress = (4.0 * reveal.draw * reveal.write * reveal.grow).min(1.0);
            let own =
                reveal.fade * progress * (10.0 * opacity).min(1.0) * f64::from(!reveal.is_hidden);
            if tree.enclosing_plot(child) == Some(plot) {
                stack.push((child, presence * own));
            }
        }
    }
    members
}

fn build_symbol(node: &Node, font_size: f64) -> (Geometry, ShapeStyle) {
    if let Some(symbol) = node.element().legend_symbol(node, font_size) {
        return symbol;
    }
    let style = ShapeStyle::from_node(node);
    if node.kind.capabilities.default_paint == DefaultPaint::Filled || style.stroke.is_none() {
        return (Geometry::Ellipse(0.3 * font_size, 0.3 * font_size), style);
    }
    let end = Point::new(SYMBOL_WIDTH * font_size / 2.0, 0.0);
    let line = BezPath::from_vec(vec![PathEl::MoveTo((-end.x, 0.0).into()), PathEl::LineTo(end)]);
    (Geometry::Path(Arc::new(line)), ShapeStyle { fill: None, ..style })
}

impl Legend {
    /// `None` if no child has a label. `anchor` is the direction of its corner.
    pub fn new(
        geometry: &mut GeometryContext,
        plot: NodeId,
        area: PlotArea,
        anchor: DVec2,
    ) -> Result<Option<Self>> {
        let members = list_members(geometry, plot);
        Self::from_members(geometry, plot, area, anchor, &members)
    }

    fn from_members(
        geometry: &mut GeometryContext,
        plot: NodeId,
        area: PlotArea,
        anchor: DVec2,
        members: &[(NodeId, f64)],
    ) -> Result<Option<Self>> {
        let (context, font_size) = (geometry.frame, 1.1 * area.font_size);
        let style = text::get_text_style(&geometry.tree[plot], context);
        let mut entries = Vec::<Entry>::new();
        for &(id, presence) in members {
            let node = &geometry.tree[id];
            let presence = presence * node.reveal.cross_fade_weight;
            let is_listed = node.kind.capabilities.is_series && presence > 0.0;
            let Some(label) = node.explicit(Series::label).filter(|_| is_listed) else { continue };
            geometry.budget.charge(entries.len())?;
            let block = text::typeset(
                context.resources,
                label.get(context.language),
                &style,
                geometry.budget,
            )
            .map_err(|error| node.attach_property_span(Series::label, error))?;
            match entries.iter_mut().find(|entry| entry.block.content == block.content) {
                Some(entry) => entry.presence = (entry.presence + presence).min(1.0),
                None => {
                    entries.push(Entry { block, symbol: build_symbol(node, font_size), presence })
                }
            }
        }
        let sizes = entries.iter().map(|entry| {
            DVec2::new(entry.block.size.width, entry.block.size.height) * entry.presence
        });
        let Some(content) = sizes.reduce(|all, size| DVec2::new(all.x.max(size.x), all.y + size.y))
        else {
            return Ok(None);
        };
        let size = (content + DVec2::new(SYMBOL_WIDTH + 3.0 * PADDING, 1.5 * PADDING)) * font_size;
        let mut legend = Self { entries, rect: Rect::new(0.0, 0.0, size.x, size.y), font_size };
        legend.rect = legend.position_rect(area, anchor);
        Ok(Some(legend))
    }

    fn position_rect(&self, area: PlotArea, anchor: DVec2) -> Rect {
        let (size, inset) = (self.rect.size(), INSET * self.font_size);
        let centres = area.rect.inflate(-inset - size.width / 2.0, -inset - size.height / 2.0);
        Rect::from_center_size(to_point(anchor_point(centres, anchor)), size)
    }

    /// Each entry with the y of its centre.
    fn list_rows(&self) -> impl Iterator<Item = (&Entry, f64)> {
        let mut top = self.rect.y1 - 0.75 * PADDING * self.font_size;
        self.entries.iter().map(move |entry| {
            let height = entry.block.size.height * self.font_size * entry.presence;
            top -= height;
            (entry, top + height / 2.0)
        })
    }

    pub fn list_labels(&self) -> Vec<InternalLabel> {
        let label = |(entry, y): (&Entry, f64)| {
            let offset = SYMBOL_WIDTH + 2.0 * PADDING + entry.block.size.width / 2.0;
            InternalLabel {
                block: entry.block.clone(),
                transform: Affine::translate((self.rect.x0 + offset * self.font_size, y)),
                font_size: self.font_size,
                opacity: entry.presence.powi(3),
            }
        };
        self.list_rows().map(label).collect()
    }

    /// `transform` maps the plot's pixels to the stage.
    pub fn paint(
        &self,
        painter: &mut Painter,
        transform: Affine,
        effects: EffectState,
    ) -> Result<()> {
        let context = painter.geometry.frame;
        let faded = |opacity: f64| EffectState {
            opacity: effects.fallback_opacity() * opacity,
            ..EffectState::NONE
        };
        let panel = ShapeStyle {
            fill: Some(context.background().with_alpha(0.9).into()),
            ..ShapeStyle::stroked(context.foreground().with_alpha(0.25), 1.0)
        };
        let presence = self.entries.iter().map(|entry| entry.presence).fold(0.0, f64::max);
        let outline = Geometry::Rect(self.rect, 0.3 * self.font_size);
        painter.paint_shape(outline, transform, panel, faded(presence));
        let x = self.rect.x0 + (PADDING + SYMBOL_WIDTH / 2.0) * self.font_size;
        for (Entry { symbol: (shape, style), presence, .. }, y) in self.list_rows() {
            let transform = transform * Affine::translate((x, y));
            painter.paint_shape(shape.clone(), transform, style.clone(), faded(presence.powi(3)));
        }
        paint_labels(painter, self.list_labels(), transform, effects)
    }
}

/// The direction of the corner that `setting` names, or for `true` of the one that covers least.
/// Hidden series count too, so that the legend stays where it is when they are shown.
pub fn choose_anchor(
    geometry: &mut GeometryContext,
    plot: NodeId,
    area: PlotArea,
    setting: &str,
) -> Result<DVec2> {
    let corners = CORNERS.map(|corner| anchor_direction(corner).unwrap_or_default());
    if setting != "true" {
        return Ok(anchor_direction(setting).unwrap_or(corners[0]));
    }
    let members = Vec::from_iter(list_members(geometry, plot).into_iter().map(|(id, _)| (id, 1.0)));
    let legend = Legend::from_members(geometry, plot, area, corners[0], &members)?;
    let (Some(legend), Some(from_stage)) =
        (legend, invert(geometry.world_transform(plot)?.pixel_transform))
    else {
        return Ok(corners[0]);
    };
    let mut probes = Vec::new();
    for (id, _) in members {
        probes.extend(sample_outline(geometry, id)?.into_iter().map(|point| from_stage * point));
    }
    let count_covered = |&anchor: &DVec2| {
        let rect = legend.position_rect(area, anchor).inflate(4.0, 4.0);
        probes.iter().filter(|&&point| rect.contains(point)).count()
    };
    Ok(corners.into_iter().min_by_key(count_covered).unwrap_or_default())
}

/// Points on the stage that represent node `id`.
fn sample_outline(geometry: &mut GeometryContext, id: NodeId) -> Result<Vec<Point>> {
    if let LocalGeometry::Markers(markers) = geometry.local_geometry(id)? {
        let transform = geometry.world_transform(id)?;
        let points = markers.points.iter().step_by(markers.points.len() / MAX_PROBES + 1);
        return Ok(points.map(|&point| transform.project_to_stage(point)).collect());
    }
    let Some((shape, transform)) = geometry.stage_shape(id)? else { return Ok(Vec::new()) };
    let path = shape.to_path();
    let count = path.elements().len();
    let steps = (MAX_PROBES / 4 / count.max(1)).max(1);
    geometry.budget.charge(count + MAX_PROBES)?;
    let segments = path.segments().step_by(count / MAX_PROBES + 1);
    let sample = |segment: kurbo::PathSeg| {
        (0..steps).map(move |step| transform * segment.eval(step as f64 / steps as f64))
    };
    Ok(segments.flat_map(sample).collect())
}
