//! `slide`.

use glam::DVec2;
use kurbo::Rect;
use rustc_hash::FxHashSet;

use super::bullets::{BulletsElem, starts_right_to_left};
use super::label::get_part_key;
use super::layout::{measure_cell_bounds, participates_in_layout};
use super::margins::{get_content_rect, get_stage_unit};
use super::rect::add_filled_rect;
use super::text::TextElem;
use crate::base::diagnostic::Result;
use crate::graphics::text::LINE_HEIGHT;
use crate::scene_graph::FrameContext;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::{LocalGeometry, anchor_point};
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::transform::WorldTransform;
use crate::scene_graph::tree::SceneTree;
use crate::schema::settings::ThemeSettings;
use crate::schema::{Anchored, Common, ElementKind, Font, PropertyId};
use crate::timeline::Caption;
use crate::value::Value;
use crate::vm::program::title_or;

pub const ELEMENTS: &[ElementKind] = &[SlideElem::KIND];

element! {
    /// Fills the stage with a `heading`, and under it a column of its children, which shrink if they do not fit above the caption.
    pub struct SlideElem: "slide" {
        /// The heading: by default the scene's title, and none if it is `""`.
        title: Text, content, translatable;
        /// The room between children. By default the theme's `spacing`, on a stage 720 high.
        gap: Number;
        /// Where the children stand. By default `center`, but with `bullets`, text starts at the top left.
        align: Anchor;
    }
    include: [Font];
    state: Body;
    capabilities: { generates_children: true, passes_style: true, lays_out_labels: true };
}

/// The area for the author's children, which follow `part_count` parts.
struct Body {
    rect: Rect,
    part_count: usize,
}

/// In pixels of a stage whose shorter side is 720.
const FONT_SIZE: f64 = 34.0;
const RULE_SIZE: DVec2 = DVec2::new(72.0, 5.0);

fn get_theme_size(context: FrameContext, key: PropertyId) -> f64 {
    let Value::Record(theme) = &context.program.stage.theme_record else { return 0.0 };
    let field = theme.fields().find(|(name, _)| PropertyId::from_name(name.as_str()) == key);
    field.and_then(|(_, value)| value.as_number().ok()).unwrap_or_default()
}

/// The height at the bottom of the stage that the scene's longest caption may cover. It allows for
/// two lines even without captions, so that adding one moves nothing.
fn estimate_caption_height(builder: &mut Builder) -> Result<f64> {
    let context = builder.partial.frame;
    let (stage, captions) = (&context.program.stage, &context.timeline().captions);
    builder.budget.charge(captions.len())?;
    let texts = captions.iter().filter_map(|event| match &event.caption {
        Caption::Fixed(text) => Some(text.source(context.language)),
        Caption::None | Caption::Live(_) => None,
    });
    let longest = texts.max_by_key(|text| text.len()).unwrap_or_default();
    let em = stage.captions.font_size;
    // A mean glyph is about half an em wide.
    let line_count = (0.55 * em * longest.chars().count() as f64 / (0.88 * stage.size.x)).ceil();
    let height = 0.025 * stage.size.y + (line_count.max(2.0) * LINE_HEIGHT + 0.8) * em;
    Ok(height.min(stage.size.y / 2.0))
}

/// The side on which lines start, from the title: -1 for left, or 1 for right.
fn get_start_side(node: &Node, context: FrameContext) -> f64 {
    let title = node.get(SlideElem::title);
    if title.is_some_and(|it| starts_right_to_left(it.source(context.language))) {
        1.0
    } else {
        -1.0
    }
}

fn measure(builder: &mut Builder, id: NodeId) -> Result<Rect> {
    let mut geometry = builder.partial.geometry(builder.budget);
    Ok(measure_cell_bounds(&mut geometry, id, &WorldTransform::STAGE)?.unwrap_or_default())
}

/// Adds the heading and its rule at the top of `rect`, and returns the y of the body's top.
fn add_heading(builder: &mut Builder, id: NodeId, title: Value, rect: Rect) -> Result<f64> {
    let (node, context) = (builder.node(id), builder.partial.frame);
    let (unit, side) = (get_stage_unit(context), get_start_side(node, context));
    let theme_font_size = get_theme_size(context, Font::font_size.id());
    let scale =
        node.explicit(Font::font_size).unwrap_or(FONT_SIZE * unit) / theme_font_size.max(1e-3);
    let properties = [
        TextElem::content.with(title),
        Font::font_size.with(scale * get_theme_size(context, ThemeSettings::title_size.id())),
        Font::weight.with(700.0),
        Anchored::anchor.with(DVec2::new(side, 1.0)),
    ];
    let heading =
        builder.open_part(TextElem::KIND, get_part_key(node, "heading", &[]), &properties)?;
    let (height, size) = (measure(builder, heading)?.height(), RULE_SIZE * unit);
    let at = DVec2::new(-side * size.x / 2.0, -height - 2.0 * size.y);
    add_filled_rect(builder, 0, at, size, size.y / 2.0, context.theme().primary)?;
    builder.close()?;
    builder.node_mut(heading).layout_offset = anchor_point(rect, DVec2::new(side, 1.0));
    Ok(rect.y1 + at.y - 1.5 * get_theme_size(context, ThemeSettings::spacing.id()) * unit)
}

impl Element for SlideElem {
    fn prepare(&self, node: &mut Node, context: FrameContext) {
        let scene = &context.program.scenes[context.scene];
        node.set_default(Self::title, title_or(&scene.title, scene.name.as_str()));
    }

    fn style_text(&self, tree: &mut SceneTree, id: NodeId, text: NodeId, context: FrameContext) {
        let start_side = get_start_side(&tree[id], context);
        let side = tree[id].get(Self::align).map_or(start_side, |align| align.x.clamp(-1.0, 1.0));
        let node = &mut tree[text];
        node.set_default(Font::font_size, FONT_SIZE * get_stage_unit(context));
        if node.kind == TextElem::KIND && node.parent == id {
            node.set_default(TextElem::wrap, get_content_rect(context).width());
            let side = ["left", "center", "right"][(side + 1.5) as usize];
            node.set_default(TextElem::align, Value::word(side));
        }
    }

    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let context = builder.partial.frame;
        let (mut rect, size) = (get_content_rect(context), context.program.stage.size);
        let node = builder.node(id);
        if node.get(Self::title).is_some_and(|title| !title.source(context.language).is_empty()) {
            let title = node.value(Self::title).cloned().unwrap_or_default();
            rect.y1 = add_heading(builder, id, title, rect)?;
        }
        rect.y0 = (estimate_caption_height(builder)? - size.y / 2.0).min(rect.y1 - size.y / 8.0);
        let node = builder.node_mut(id);
        node.set_state(Self::STATE, Body { rect, part_count: node.children.len() });
        Ok(())
    }

    fn arrange(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let node = builder.node(id);
        let Some(&Body { rect, part_count }) = node.state(Self::STATE) else { return Ok(()) };
        let mut children = node.children[part_count..].to_vec();
        children.retain(|&child| participates_in_layout(builder.node(child)));
        let tree = &builder.partial.tree;
        let lists = (id..tree.nodes.len()).filter(|&it| tree[it].kind == BulletsElem::KIND);
        let find_child = |list| tree.ancestors(list).find(|&it| tree[it].parent == id);
        let with_lists = FxHashSet::from_iter(lists.filter_map(find_child));
        let has_list = !with_lists.is_empty();
        let context = builder.partial.frame;
        let spacing =
            get_theme_size(context, ThemeSettings::spacing.id()) * get_stage_unit(context);
        let gap = node.get(Self::gap).unwrap_or(spacing);
        let (align, start_side) = (node.get(Self::align), get_start_side(node, context));
        let get_side = |child: NodeId, node: &Node| {
            let is_text = with_lists.contains(&child) || node.kind == TextElem::KIND;
            align.map_or(if has_list && is_text { start_side } else { 0.0 }, |align| align.x)
        };

        let mut size = DVec2::new(0.0, gap * children.len().saturating_sub(1) as f64);
        for &child in &children {
            let bounds = measure(builder, child)?;
            size = DVec2::new(size.x.max(bounds.width()), size.y + bounds.height());
        }
        let scale = (rect.width() / size.x).min(rect.height() / size.y.max(0.0)).min(1.0);
        let height_fraction = align.map_or(if has_list { 1.0 } else { 0.0 }, |align| align.y);
        let mut top = rect.y1 - (rect.height() - scale * size.y) * (1.0 - height_fraction) / 2.0;
        for child in children {
            let node = builder.node_mut(child);
            if scale < 1.0 {
                node.set(Common::scale, node.get(Common::scale) * scale);
            }
            let corner = DVec2::new(get_side(child, node), 1.0);
            let bounds = measure(builder, child)?;
            builder.node_mut(child).layout_offset =
                anchor_point(Rect { y1: top, ..rect }, corner) - anchor_point(bounds, corner);
            top -= bounds.height() + scale * gap;
        }
        builder.partial.invalidate_geometry(id);
        Ok(())
    }

    fn local_geometry(&self, geometry: &mut GeometryContext, _: NodeId) -> Result<LocalGeometry> {
        let size = geometry.frame.program.stage.size;
        Ok(LocalGeometry::from_pixel_rect(Rect::from_center_size((0.0, 0.0), (size.x, size.y))))
    }
}
