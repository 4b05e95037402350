//! `bullets`.

use glam::DVec2;
use kurbo::Point;

use super::circle::DotElem;
use super::label::get_part_key;
use super::layout::RowElem;
use super::margins::get_content_rect;
use super::text::TextElem;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::scene_graph::build::{Builder, PartKey};
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::NodeId;
use crate::scene_graph::transform::WorldTransform;
use crate::schema::{Anchored, Common, ElementKind, Font};
use crate::value::Value;

pub const ELEMENTS: &[ElementKind] = &[BulletsElem::KIND];

element! {
    /// A list. Its children are `item[i]`, counted from 0 in reading order over all levels.
    pub struct BulletsElem: "bullets" {
        /// A list of texts. A list inside it is one level deeper.
        items: Any, required, translatable;
        /// Whether the items have numbers in place of dots.
        numbered: Bool = false;
        /// Its greatest width in pixels, at which lines break. By default that of a slide, or half in a `row`.
        wrap: Number;
        /// The room between items, in pixels. By default it follows the font size.
        gap: Number;
    }
    include: [Font, Anchored];
    capabilities: {
        generates_children: true,
        passes_style: true,
        has_baseline: true,
        rejected_properties: &["thickness", "dash"],
        aliases: &["bulletedlist", "list"],
    };
}

const MAX_DEPTH: usize = 8;
/// In em: the room between items, and the indentation of a level with dots.
const GAP: f64 = 0.55;
const INDENT: f64 = 1.1;
/// The font size of nested items, relative to that of the list.
const NESTED_SCALE: f64 = 0.85;
/// The fraction of the available width that a list in a `row` takes.
const ROW_SHARE: f64 = 0.48;

struct Item {
    content: Value,
    depth: usize,
    /// From 1, among the items of its level.
    number: usize,
}

fn flatten_items(
    list: &Value,
    depth: usize,
    items: &mut Vec<Item>,
    builder: &mut Builder,
) -> Result<()> {
    let Value::List(entries) = list else { return Err(list.type_error("a list of texts")) };
    if depth == MAX_DEPTH {
        let message = format!("this passes the limit of {MAX_DEPTH} levels in a list");
        return Err(Diagnostic::error(DiagnosticCode::Limit, message).help("nest fewer lists"));
    }
    builder.budget.charge(100 * entries.len())?;
    let mut number = 0;
    for entry in entries.iter() {
        if let Value::List(_) = entry {
            flatten_items(entry, depth + 1, items, builder)?;
        } else {
            number += 1;
            let content = TextElem::content.info.value_type.coerce(entry.clone())?;
            items.push(Item { content, depth, number });
        }
    }
    Ok(())
}

/// `1.`, and `a.` on every second level as far as the alphabet goes.
fn format_number(&Item { depth, number, .. }: &Item) -> String {
    match ('a'..='z').nth(number - 1).filter(|_| depth % 2 == 1) {
        Some(letter) => format!("{letter}."),
        None => format!("{number}."),
    }
}

/// Whether the first letter is of a script such as Hebrew or Arabic.
pub fn starts_right_to_left(text: &str) -> bool {
    let first_letter = text.chars().find(|character| character.is_alphabetic());
    matches!(first_letter, Some('\u{590}'..='\u{8ff}' | '\u{fb1d}'..='\u{fefc}'))
}

/// The size of the text part `id`, and the distance from its top to its first baseline.
fn measure_text(builder: &mut Builder, id: NodeId) -> Result<(DVec2, f64)> {
    let font_size = builder.node(id).get(Font::font_size);
    Ok(match builder.partial.geometry(builder.budget).local_geometry(id)? {
        LocalGeometry::Text(block, rect) => (
            DVec2::new(rect.width(), rect.height()),
            rect.height() / 2.0 - block.baseline * font_size,
        ),
        _ => Default::default(),
    })
}

/// Adds the marker of the open item, on its baseline. `direction` is -1 in right-to-left text.
fn add_marker(
    builder: &mut Builder,
    item: &Item,
    list: NodeId,
    (font_size, ascent): (f64, f64),
    direction: f64,
) -> Result<NodeId> {
    let (node, theme) = (builder.node(list), builder.partial.frame.theme());
    let default_colour = if item.depth == 0 { theme.primary } else { theme.muted };
    let colour = node.explicit_value(Common::stroke).or(node.explicit_value(Common::fill));
    let fill = Common::fill.with(colour.cloned().unwrap_or(default_colour.into()));
    if !node.get(BulletsElem::numbered) {
        let properties = [
            fill,
            Common::stroke.with(Value::None),
            Common::at.with(DVec2::new(-0.75 * direction * font_size, 0.32 * font_size - ascent)),
            DotElem::radius.with(if item.depth == 0 { 0.17 } else { 0.14 } * font_size),
        ];
        return builder.add_part(DotElem::KIND, PartKey::Unnamed(0), &properties);
    }
    let properties = [
        fill,
        TextElem::content.with(Value::text(format_number(item))),
        Font::font_size.with(font_size),
        Font::weight.with(600.0),
        Anchored::anchor.with(DVec2::new(direction, 1.0)),
    ];
    let marker = builder.add_part(TextElem::KIND, PartKey::Unnamed(0), &properties)?;
    let own_ascent = measure_text(builder, marker)?.1;
    builder.node_mut(marker).layout_offset =
        DVec2::new(-0.4 * direction * font_size, own_ascent - ascent);
    Ok(marker)
}

impl Element for BulletsElem {
    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let (mut items, list) = (Vec::new(), builder.node(id).get(Self::items).cloned());
        flatten_items(&list.unwrap_or(Value::list(Vec::new())), 0, &mut items, builder)
            .map_err(|error| builder.node(id).attach_property_span(Self::items, error))?;
        let (node, context) = (builder.node(id), builder.partial.frame);
        let em = node.get(Font::font_size).max(0.0);
        let gap = node.get(Self::gap).unwrap_or(GAP * em);
        let tree = &builder.partial.tree;
        let row_count = tree.ancestors(id).filter(|&id| tree[id].kind == RowElem::KIND).count();
        let default_wrap =
            get_content_rect(context).width() * libm::pow(ROW_SHARE, row_count as f64);
        let wrap = node.get(Self::wrap).unwrap_or(default_wrap);
        let digit_count = items.iter().map(|item| item.number.ilog10() + 1).max().unwrap_or(1);
        let indent = em
            * if node.get(Self::numbered) { 0.75 + 0.65 * f64::from(digit_count) } else { INDENT };
        let is_right_to_left = items.first().is_some_and(|item| {
            item.content.as_text().is_ok_and(|it| starts_right_to_left(it.source(context.language)))
        });
        let direction = if is_right_to_left { -1.0 } else { 1.0 };

        let (mut size, mut parts) = (DVec2::ZERO, Vec::new());
        for (index, item) in items.iter().enumerate() {
            let font_size = if item.depth == 0 { em } else { NESTED_SCALE * em };
            let start = indent * (item.depth + 1) as f64;
            let properties = [
                TextElem::content.with(item.content.clone()),
                TextElem::wrap.with((wrap - start).max(font_size)),
                Font::font_size.with(font_size),
                Anchored::anchor.with(DVec2::new(-direction, 1.0)),
            ];
            let keys = [index.into()];
            let key = get_part_key(builder.node(id), "item", &keys);
            let part = builder.open_part(TextElem::KIND, key, &properties)?;
            let (text_size, ascent) = measure_text(builder, part)?;
            add_marker(builder, item, id, (font_size, ascent), direction)?;
            builder.close()?;
            if index > 0 {
                size.y += if item.depth == 0 { gap } else { gap / 2.0 };
            }
            parts.push((part, DVec2::new(direction * start, -size.y)));
            size = DVec2::new(size.x.max(start + text_size.x), size.y + text_size.y);
        }
        let frame = builder.node(id).anchored_rect(size);
        let corner = DVec2::new(if direction > 0.0 { frame.x0 } else { frame.x1 }, frame.y1);
        for (part, offset) in parts {
            builder.node_mut(part).layout_offset = corner + offset;
        }
        builder.node_mut(id).extent = Some(size);
        Ok(())
    }

    /// Items are relative to the anchor, so that they do not drift as the list grows.
    fn content_transform(
        &self,
        _: &mut GeometryContext,
        _: NodeId,
        own: WorldTransform,
    ) -> Result<WorldTransform> {
        Ok(own.with_pixel_units(Point::ZERO))
    }
}
