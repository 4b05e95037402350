//! Converts the HTML in a `<foreignObject>` to SVG text. draw.io and Mermaid write labels so.
//!
//! The nested elements that wrap all of the text determine one box. The rest is styled lines.

mod lines;
mod style;

use std::collections::BTreeSet;

use kurbo::Rect;
use resvg::usvg::roxmltree::Node;

use self::lines::LineBreaker;
pub use self::style::LabelStyle;
use self::style::{parse_alignment, parse_length};
use super::cascade::{Cascade, ComputedStyle};
use crate::base::stack::ensure_stack;
use crate::graphics::Resources;

/// The SVG elements that replace the children of `foreign_object`.
pub fn convert_label(
    resources: &Resources,
    cascade: &Cascade,
    foreign_object: Node,
    computed: &ComputedStyle,
    style: &LabelStyle,
    omissions: &mut BTreeSet<String>,
) -> Result<String, String> {
    let root = foreign_object.document().root_element();
    let view_box = root.attribute("viewBox").unwrap_or_default();
    let view_box = Vec::from_iter(view_box.split([' ', ',']).filter(|it| !it.is_empty()));
    let [viewport_width, viewport_height] = [(2, "width"), (3, "height")].map(|(index, name)| {
        let length = view_box.get(index).copied().or_else(|| root.attribute(name));
        length.and_then(|length| parse_length(length, 0.0)).unwrap_or(0.0)
    });
    let get_length = |name, reference| {
        foreign_object.attribute(name).and_then(|it| parse_length(it, reference)).unwrap_or(0.0)
    };
    let bounds = Rect::from_origin_size(
        (get_length("x", viewport_width), get_length("y", viewport_height)),
        (get_length("width", viewport_width), get_length("height", viewport_height)),
    );
    let lines = LineBreaker::new(resources, bounds);
    let mut converter = LabelConverter { cascade, omissions, lines, alignment: (None, 0.0) };
    converter.add_children(foreign_object, computed, style, true)?;
    Ok(converter.lines.write_svg(converter.alignment))
}

struct LabelConverter<'a> {
    cascade: &'a Cascade<'a>,
    omissions: &'a mut BTreeSet<String>,
    lines: LineBreaker<'a>,
    /// The horizontal and vertical alignment of the whole text in its box.
    alignment: (Option<f64>, f64),
}

impl LabelConverter<'_> {
    /// `is_wrapper` means that `parent` contains all of the label.
    fn add_children(
        &mut self,
        parent: Node,
        computed: &ComputedStyle,
        style: &LabelStyle,
        is_wrapper: bool,
    ) -> Result<(), String> {
        let has_content = |node: &Node| {
            node.is_element() || (node.is_text() && node.text().map(str::trim) != Some(""))
        };
        let is_wrapper = is_wrapper && parent.children().filter(has_content).count() == 1;
        for child in parent.children() {
            if child.is_element() {
                ensure_stack(|| self.add_element(child, computed, style, is_wrapper))?;
            } else if child.is_text() {
                self.lines.add_text(child.text().unwrap_or_default(), style);
            }
        }
        Ok(())
    }

    fn add_element(
        &mut self,
        node: Node,
        parent_computed: &ComputedStyle,
        parent_style: &LabelStyle,
        is_wrapper: bool,
    ) -> Result<(), String> {
        let computed = self.cascade.compute_style(node, parent_computed, self.omissions)?;
        let (tag, mut style) = (node.tag_name().name(), parent_style.inherit(node, &computed));
        if computed.get("display") == Some("none") || matches!(tag, "style" | "script") {
            return Ok(());
        }
        let background = computed.get("background-color").or(computed.get("background"));
        let is_visible = |it: &&str| color::parse_color(it).is_ok_and(|it| it.components[3] > 0.0);
        style.background = background.filter(is_visible).map(Into::into).or(style.background);
        if is_wrapper {
            self.apply_box_properties(&computed, &style);
        }
        let is_block = matches!(
            tag,
            "div"
                | "p"
                | "li"
                | "tr"
                | "pre"
                | "blockquote"
                | "center"
                | "h1"
                | "h2"
                | "h3"
                | "h4"
                | "h5"
                | "h6"
        );
        if is_block {
            self.lines.end_block();
        }
        match tag {
            "br" => self.lines.break_line(&style),
            "hr" => self.lines.add_rule(&style),
            "td" | "th" => self.lines.add_text(" ", &style),
            "li" if node.parent().is_some_and(|list| list.has_tag_name("ol")) => {
                let number = node.prev_siblings().filter(|it| it.has_tag_name("li")).count();
                self.lines.add_text(&format!("{number}. "), &style);
            }
            "li" => self.lines.add_text("• ", &style),
            "table" | "math" => {
                self.omissions.insert(format!("the layout of `<{tag}>` in an HTML label"));
            }
            "img" | "svg" | "canvas" | "video" | "iframe" | "object" | "input" | "select" => {
                self.omissions.insert(format!("`<{tag}>` in an HTML label"));
                return Ok(());
            }
            _ => {}
        }
        self.add_children(node, &computed, &style, is_wrapper)?;
        if is_block {
            self.lines.end_block();
        }
        Ok(())
    }

    /// Narrows the text's box to the content box of a wrapper.
    fn apply_box_properties(&mut self, computed: &ComputedStyle, style: &LabelStyle) {
        let get_length = |name: &str, reference| parse_length(computed.get(name)?, reference);
        // The shorthands list the sides clockwise from the top, and repeat opposite ones.
        let get_inset = |index: usize, side: &str| -> f64 {
            let insets = ["margin", "padding"].into_iter().filter_map(|property| {
                get_length(&format!("{property}-{side}"), style.font_size).or_else(|| {
                    let values = Vec::from_iter(computed.get(property)?.split_whitespace());
                    let value = values.get(index).or(values.get(index % 2)).or(values.first())?;
                    parse_length(value, style.font_size)
                })
            });
            insets.sum()
        };
        let outer = self.lines.bounds;
        let (x0, y0) = (outer.x0 + get_inset(3, "left"), outer.y0 + get_inset(0, "top"));
        let width = get_length("width", outer.width());
        let height = get_length("height", outer.height());
        let x1 = width.map_or(outer.x1 - get_inset(1, "right"), |width| x0 + width);
        let y1 = height.map_or(outer.y1 - get_inset(2, "bottom"), |height| y0 + height);
        self.lines.bounds = Rect::new(x0, y0, x1, y1);
        let get_alignment = |name| computed.get(name).and_then(parse_alignment);
        match computed.get("display") {
            Some("flex") => {
                let vertical = get_alignment("align-items").unwrap_or(0.0);
                self.alignment = (get_alignment("justify-content"), vertical);
            }
            // Mermaid sizes the box to the text, so a substitute font should overflow it evenly.
            Some("inline-block" | "table-cell") if !style.wraps && self.alignment.0.is_none() => {
                self.alignment.0 = Some(0.5);
            }
            _ => {}
        }
    }
}
