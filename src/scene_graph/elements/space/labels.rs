//! Lays out the ticks and titles of a space's axes for the current view.

use std::sync::Arc;

use glam::DVec3;
use kurbo::{Affine, Line, Point, Rect, Shape, Size, Vec2};

use super::axes::get_font_size;
use super::declaration::SpaceElem;
use super::primitives::{compute_item_bounds, create_billboard};
use crate::base::diagnostic::Result;
use crate::graphics::depth::Primitive;
use crate::graphics::display_list::{Geometry, Item};
use crate::graphics::text::TextBlock;
use crate::scene_graph::element::InternalLabel;
use crate::scene_graph::elements::plot;
use crate::scene_graph::elements::projection::compute_depth_view;
use crate::scene_graph::node::NodeId;
use crate::scene_graph::paint::{EffectState, Painter, ShapeStyle};
use crate::scene_graph::transform::invert;

/// In pixels: half the length of a tick, and the gap around a label.
const TICK_RADIUS: f64 = 4.0;
const LABEL_GAP: f64 = 4.0;
/// In pixels: a foreshortened axis has no ticks closer than this.
const MIN_TICK_SPACING: f64 = 5.0;
/// The font size of a title, relative to that of a tick's label.
const TITLE_SCALE: f64 = 1.5;

/// The box of `block`, at `distance` from `point` in the unit `direction`.
fn position_label(
    block: &TextBlock,
    font_size: f64,
    point: Point,
    direction: Vec2,
    distance: f64,
) -> Rect {
    let size = Size::new(block.size.width, block.size.height.min(block.ink_bounds.height() + 0.2))
        * font_size;
    let half_extent = (direction.x.abs() * size.width + direction.y.abs() * size.height) / 2.0;
    Rect::from_center_size(point + direction * (distance + half_extent), size)
}

fn is_crossed_by(rect: Rect, line: Line) -> bool {
    let normal = (line.p1 - line.p0).turn_90();
    let half_extent = (normal.x.abs() * rect.width() + normal.y.abs() * rect.height()) / 2.0;
    line.bounding_box().overlaps(rect) && (rect.center() - line.p0).dot(normal).abs() <= half_extent
}

/// Appends the ticks of space `id` to `primitives`, without the labels that would cover a title,
/// another label or an axis. Returns the items of the titles, which nothing hides.
pub fn paint_labels(
    painter: &mut Painter,
    id: NodeId,
    effects: EffectState,
    primitives: &mut Vec<Primitive>,
) -> Result<Vec<Item>> {
    let (node, world) = (&painter.geometry.tree[id], painter.geometry.content_transform(id)?);
    let states = node.states(SpaceElem::STATE);
    let (Some(&(_, axes)), Some(units), Some(to_pixels)) = (
        states.iter().max_by(|a, b| a.0.total_cmp(&b.0)),
        world.units,
        invert(world.pixel_transform),
    ) else {
        return Ok(Vec::new());
    };
    let presence: f64 = states.iter().map(|(weight, _)| weight).sum();
    let effects = EffectState {
        opacity: effects.fallback_opacity() * presence.clamp(0.0, 1.0),
        ..EffectState::NONE
    };
    let (font_size, transform) = (get_font_size(node), world.pixel_transform);
    let to_depth = compute_depth_view(painter.view) * units.to_stage;
    let project = |point: DVec3| to_pixels * world.project_to_stage(point);
    let lines = [0, 1, 2].map(|axis| {
        let blend = |end: usize| {
            states.iter().map(|(weight, it)| it.ends[axis][end] * *weight).sum::<DVec3>()
        };
        Line::new(project(blend(0) / presence), project(blend(1) / presence))
    });
    let paint_label =
        |painter: &mut Painter, block: &Arc<TextBlock>, rect: Rect, font_size: f64| {
            let centred = Affine::translate(rect.center().to_vec2());
            let label =
                InternalLabel { block: block.clone(), transform: centred, font_size, opacity: 1.0 };
            plot::paint_labels(painter, vec![label], transform, effects)
        };

    let (mut occupied, title_size) = (Vec::<Rect>::new(), TITLE_SCALE * font_size);
    let is_free = |occupied: &[Rect], rect: Rect| {
        !occupied.iter().any(|other| other.inflate(LABEL_GAP, LABEL_GAP).overlaps(rect))
    };
    let titles = painter.capture_items(|painter| {
        for (line, block) in lines.iter().zip(&axes.titles) {
            // A title moves to the side of its tip if an axis or another title lies beyond it.
            let outwards = Some(line.p1 - line.p0)
                .filter(|it| it.hypot() > 1e-6)
                .unwrap_or(Vec2::new(1.0, 1.0));
            let candidates = [0.0, 1.0, -1.0, 2.0, -2.0, 3.0, -3.0].map(|eighths: f64| {
                let turned = Affine::rotate(eighths * std::f64::consts::FRAC_PI_4)
                    * outwards.normalize().to_point();
                position_label(block, title_size, line.p1, turned.to_vec2(), 2.0 * LABEL_GAP)
            });
            let is_clear = |rect: &Rect| {
                is_free(&occupied, *rect) && !lines.iter().any(|&line| is_crossed_by(*rect, line))
            };
            let rect = candidates.into_iter().find(is_clear).unwrap_or(candidates[0]);
            occupied.push(rect);
            paint_label(painter, block, rect, title_size)?;
        }
        Ok(())
    })?;

    let is_right_handed = SpaceElem::get_view(node).to_pixels.determinant() > 0.0;
    let stroke = ShapeStyle::stroked(painter.geometry.frame.foreground(), 1.5);
    for (axis, ticks) in axes.ticks.iter().enumerate() {
        // Labels stay on one side as the view turns: outside the quadrant of positive x and y.
        let is_clockwise = axis == usize::from(!is_right_handed);
        let side = (lines[axis].p1 - lines[axis].p0).normalize().turn_90()
            * if is_clockwise { -1.0 } else { 1.0 };
        let mut ticks =
            Vec::from_iter(ticks.iter().map(|tick| (tick.value - axes.crossing[axis], tick)));
        ticks.sort_by(|a, b| a.0.abs().total_cmp(&b.0.abs()));
        let mut last_points = [project(axes.crossing); 2];
        let [low, high] = axes.ends[axis].map(|end| (end - axes.crossing)[axis]);
        for (offset, tick) in
            ticks.into_iter().filter(|(offset, _)| (low - 1e-9..=high).contains(offset))
        {
            let local = axes.crossing + DVec3::AXES[axis] * offset;
            let (point, last_point) = (project(local), &mut last_points[usize::from(offset > 0.0)]);
            if !side.is_finite() || point.distance(*last_point) < MIN_TICK_SPACING {
                continue;
            }
            *last_point = point;
            let items = painter.capture_items(|painter| {
                let mark =
                    Line::new(point - side * TICK_RADIUS, point + side * TICK_RADIUS).to_path(0.1);
                painter.paint_shape(
                    Geometry::Path(Arc::new(mark)),
                    transform,
                    stroke.clone(),
                    effects,
                );
                let Some(block) = &tick.label else { return Ok(()) };
                let rect = position_label(block, font_size, point, side, TICK_RADIUS + LABEL_GAP);
                if !is_free(&occupied, rect) || lines.iter().any(|&line| is_crossed_by(rect, line))
                {
                    return Ok(());
                }
                occupied.push(rect);
                paint_label(painter, block, rect, font_size)
            })?;
            let shape = create_billboard(to_depth, local);
            primitives.extend(compute_item_bounds(&items).map(|bounds| Primitive {
                shape,
                items,
                bounds,
            }));
        }
    }
    Ok(titles)
}
