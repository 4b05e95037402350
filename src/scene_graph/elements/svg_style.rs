//! Paints one item of an SVG `image`: recoloured by `fill` and `stroke`, and traced by `draw`.

use std::sync::Arc;

use glam::DVec2;
use kurbo::{Affine, Vec2};

use crate::base::diagnostic::Result;
use crate::graphics::display_list::{Blur, BlurKind, Geometry, Item, Paint, Stroke};
use crate::graphics::image::{ShapeRole, SvgItem};
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{EffectState, Painter, ShapeStyle};
use crate::scene_graph::transform::invert;
use crate::schema::Common;

/// How much of the file's fills and strokes those of `node` replace. A paint that the source does
/// not set is transparent, so a tween's alpha is its progress.
pub fn get_recolouring_weights(node: &Node) -> DVec2 {
    DVec2::from_array([Common::fill, Common::stroke].map(|key| match node.property_span(key) {
        span if span == node.span => node.get_paint(key).map_or(0.0, |it| it.max_alpha().into()),
        _ => 1.0,
    }))
}

/// A paint in stage coordinates, and its weight against the paint that it replaces.
#[derive(Clone)]
struct Replacement(Paint, f64);

impl Replacement {
    /// The result keeps the opacity of `original`.
    fn apply(&self, original: &Paint) -> Paint {
        match self.0.multiply_alpha(original.max_alpha().into()) {
            paint if self.1 >= 1.0 => paint,
            paint => original.mix(&paint, self.1),
        }
    }
}

/// What the `fill` and `stroke` of an image or a part do to the items inside it.
pub struct Recolouring {
    fill: Option<Replacement>,
    stroke: Option<Replacement>,
    /// If the items have no strokes, each fill gets this one.
    added_stroke: Option<Stroke>,
    /// The width and the dashes for all strokes, if `thickness` is set.
    stroke_shape: Option<Stroke>,
}

impl Recolouring {
    /// `None` if node `id`, which holds `items`, recolours nothing.
    pub fn new(
        painter: &mut Painter,
        id: NodeId,
        weights: DVec2,
        items: &[SvgItem],
    ) -> Result<Option<Self>> {
        if weights.max_element() <= 0.0 {
            return Ok(None);
        }
        painter.geometry.budget.charge(items.len())?;
        let node = &painter.geometry.tree[id];
        let scale =
            painter.geometry.world_transform(id)?.pixel_transform.determinant().abs().sqrt();
        let outline = ShapeStyle::from_node(node).stroke.map(|mut stroke| {
            painter.place_gradient(id, &mut stroke.paint, painter.view);
            let dash = stroke.dash.map(|lengths| lengths.iter().map(|it| it * scale).collect());
            Stroke { width: stroke.width * scale, dash, ..stroke }
        });
        let [fill, mut stroke] =
            [(Common::fill, weights.x), (Common::stroke, weights.y)].map(|(key, weight)| {
                let mut paint = node.get_paint(key).map_or(Paint::TRANSPARENT, |paint| {
                    paint.normalise_alpha().multiply_alpha(f64::from(paint.max_alpha()) / weight)
                });
                painter.place_gradient(id, &mut paint, painter.view);
                (weight > 0.0).then_some(Replacement(paint, weight))
            });
        let has_fills = items.iter().any(|it| matches!(it.role, ShapeRole::Fill));
        let has_strokes = items.iter().any(|it| matches!(it.role, ShapeRole::Stroke { .. }));
        // A line icon has only strokes for `fill` to colour.
        if !has_fills && stroke.is_none() {
            stroke = fill.clone().filter(|fill| fill.0.is_visible());
        }
        let added_stroke = outline.clone().filter(|_| !has_strokes);
        let stroke_shape =
            outline.filter(|_| node.has_any([Common::thickness.id(), Common::dash.id()]));
        Ok(Some(Self { fill, stroke, added_stroke, stroke_shape }))
    }
}

/// `to_stage` maps the coordinates of the file. `recolourings` apply in order.
pub fn paint_item(
    painter: &mut Painter,
    SvgItem { item, role }: &SvgItem,
    to_stage: Affine,
    recolourings: &[Recolouring],
    effects: EffectState,
) {
    let is_plain = recolourings.is_empty() && effects.progress() >= 1.0;
    let (false, Item::Shape { geometry, transform, fill: Some(paint), .. }) = (is_plain, item)
    else {
        return push_item(painter, item.clone(), to_stage, recolourings, effects);
    };
    let transform = to_stage * *transform;
    let (mut paint, mut outline) = (paint.apply_transform(transform), None);
    for recolouring in recolourings {
        let (replacement, stroke) = match role {
            ShapeRole::Stroke { .. } => (&recolouring.stroke, &recolouring.stroke_shape),
            _ => (&recolouring.fill, &recolouring.added_stroke),
        };
        if let Some(replacement) = replacement {
            paint = replacement.apply(&paint);
        }
        outline = stroke.clone().or(outline);
    }
    let (path, style) = match role {
        ShapeRole::Stroke { centre_line, width }
            if outline.is_some() || effects.progress() < 1.0 =>
        {
            let stroke = match outline {
                Some(outline) => Stroke { paint, ..outline },
                None => Stroke::new(paint, width * transform.determinant().abs().sqrt()),
            };
            (transform * &**centre_line, ShapeStyle { fill: None, stroke: Some(stroke) })
        }
        _ => (transform * geometry.to_path(), ShapeStyle { fill: Some(paint), stroke: outline }),
    };
    painter.paint_shape(Geometry::Path(Arc::new(path)), Affine::IDENTITY, style, effects);
}

/// Pushes an item whose outline stays as it is. A bitmap fades during `draw`, and `fill` tints it.
fn push_item(
    painter: &mut Painter,
    mut item: Item,
    to_stage: Affine,
    recolourings: &[Recolouring],
    effects: EffectState,
) {
    item.apply_transform(painter.view * to_stage);
    if item.transform_mut().is_some_and(|transform| invert(*transform).is_none()) {
        // A group must stay balanced, so it hides its items instead.
        let Item::BeginGroup { .. } = item else { return };
        item = Item::BeginGroup { opacity: 0.0, clip: None };
    }
    let Item::Image { opacity, .. } = &mut item else { return painter.push(item) };
    *opacity *= effects.progress() as f32;
    let fills = || recolourings.iter().filter_map(|recolouring| recolouring.fill.as_ref());
    if fills().all(|fill| fill.1 < 1.0) {
        painter.push(item.clone());
    }
    for Replacement(paint, weight) in fills() {
        let (items, kind) = (vec![item.clone()], BlurKind::Shadow(paint.to_colour()));
        let tinted =
            Blur { items, kind, std_deviation: 0.0, offset: Vec2::ZERO, opacity: *weight as f32 };
        // As content, the silhouette casts shadows and is not taken for one.
        let items = vec![Item::Blur(Arc::new(tinted.clone()))];
        painter.push(Item::Blur(Arc::new(Blur {
            items,
            kind: BlurKind::Content,
            opacity: 1.0,
            ..tinted
        })));
    }
}
