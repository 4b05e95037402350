//! Runs of text. One with a letter that the maths fonts lack is shaped like any other text.

use kurbo::Affine;
use ratex_parser::{Mode, ParseNode};
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::context::Family;
use super::items::Item;
use super::symbols::{SLANT, layout_space};
use super::{Context, FormulaGlyph, Fragment, LayoutResult, Typesetter};
use crate::graphics::fonts::MONOSPACE;
use crate::graphics::maths::tree::unwrap_groups;
use crate::graphics::maths::unicode::convert_node;
use crate::graphics::text::{self, TextStyle};

type TextNode<'a> = (&'a ParseNode, &'a Context);

pub fn is_text(item: &Item) -> bool {
    let is_character = match item.node {
        ParseNode::TextOrd { .. } | ParseNode::SpacingNode { .. } => true,
        ParseNode::Accent { label, .. } => label != r"\textcircled",
        _ => false,
    };
    is_character && item.node.mode() == Mode::Text && !item.has_scripts()
}

fn is_space((node, _): &TextNode) -> bool {
    matches!(node, ParseNode::SpacingNode { .. })
}

impl Typesetter<'_> {
    /// Lays out consecutive items for which [`is_text`] holds, all in one typeface.
    pub(super) fn layout_text(&mut self, items: &[&Item]) -> LayoutResult {
        let nodes = Vec::from_iter(items.iter().map(|item| (item.node, &item.context)));
        let mut row = Fragment::default();
        if nodes.iter().any(|&(node, context)| self.needs_shaping(node, context)) {
            self.push_shaped_text(&nodes, &mut row);
            return Ok(row);
        }
        for &(node, context) in &nodes {
            let fragment = self.layout_node(node, context)?;
            if nodes.len() == 1 {
                return Ok(fragment);
            }
            row.push(&fragment);
        }
        Ok(row)
    }

    /// Other missing characters, such as `€`, fall back singly.
    fn needs_shaping(&self, node: &ParseNode, context: &Context) -> bool {
        match node {
            // TeX stacks two accents, where Vietnamese sets them side by side.
            ParseNode::Accent { base, .. } => match unwrap_groups(base) {
                ParseNode::Accent { .. } => true,
                base => self.needs_shaping(base, context),
            },
            ParseNode::TextOrd { text, .. } if !text.is_ascii() => {
                let is_joining = |c: char| {
                    c.is_alphabetic()
                        || is_combining_mark(c)
                        || matches!(c, '\u{200d}' | '\u{fe0f}' | '\u{1f1e6}'..='\u{1f1ff}' | '\u{1f3fb}'..='\u{1f3ff}')
                };
                text.contains(is_joining) && self.select_glyph(node, context).is_none()
            }
            _ => false,
        }
    }

    /// Shapes each span of one font separately, and orders the spans by the text's direction.
    fn push_shaped_text(&mut self, nodes: &[TextNode], row: &mut Fragment) {
        let (leading, words, trailing) = split_spaces(nodes);
        let mut spans = Vec::new();
        for span in words
            .chunk_by(|(_, left), (_, right)| (left.font, left.size) == (right.font, right.size))
        {
            let (before, span, after) = split_spaces(span);
            spans.extend([measure_spaces(before), self.shape_nodes(span), measure_spaces(after)]);
        }
        let is_right_to_left = is_right_to_left(words);
        let width: f64 = spans.iter().map(|span| span.width).sum();
        let (left, mut offset) = (row.width + measure_spaces(leading).width, 0.0);
        for span in &spans {
            let x = if is_right_to_left { width - offset - span.width } else { offset };
            row.overlay(span, left + x, 0.0);
            offset += span.width;
        }
        row.width = left + width + measure_spaces(trailing).width;
    }

    /// Shapes `nodes` in the fonts of text. They share a font and a size, but not a colour or a part.
    pub(super) fn shape_nodes(&mut self, nodes: &[TextNode]) -> Fragment {
        let Some(&(_, context)) = nodes.first() else { return Fragment::default() };
        let (mut content, mut offsets) = (String::new(), Vec::new());
        for (node, _) in nodes {
            offsets.push(content.len());
            content.extend(convert_node(node, false).nfc());
        }
        let (font, scale) = (context.font.resolve_alphabet(), context.scale());
        let style = TextStyle {
            font: (font.family == Family::Monospace).then(|| MONOSPACE.into()),
            weight: if font.is_bold { 700.0 } else { 400.0 },
            ..TextStyle::new(self.language)
        };
        let block = text::shape(self.resources, &content, &style);
        self.missing_characters.extend(&block.missing_characters);
        for font in &block.fonts {
            self.resources.fonts().record_used_font(&mut self.fonts, font);
        }
        let transform = Affine::scale(scale)
            * if font.is_italic { SLANT } else { Affine::IDENTITY }
            * Affine::translate((block.size.width / 2.0, -block.baseline));
        let glyphs = block.glyphs.iter().map(|glyph| {
            let (_, context) = nodes[offsets.partition_point(|&offset| offset <= glyph.offset) - 1];
            FormulaGlyph::new(glyph.glyph.clone(), transform * glyph.transform, glyph.key, context)
        });
        let ink = transform.transform_rect_bbox(block.ink_bounds);
        let (height, depth) = (ink.y1.max(0.0), (-ink.y0).max(0.0));
        Fragment {
            width: block.size.width * scale,
            height,
            depth,
            glyphs: glyphs.collect(),
            symbol: None,
        }
    }
}

/// Splits off the spaces at both ends, to which a shaped line gives no width.
fn split_spaces<'a, 'b>(
    nodes: &'a [TextNode<'b>],
) -> (&'a [TextNode<'b>], &'a [TextNode<'b>], &'a [TextNode<'b>]) {
    let (leading, rest) = nodes.split_at(nodes.iter().take_while(|node| is_space(node)).count());
    let (words, trailing) =
        rest.split_at(rest.iter().rposition(|node| !is_space(node)).map_or(0, |last| last + 1));
    (leading, words, trailing)
}

fn measure_spaces(spaces: &[TextNode]) -> Fragment {
    Fragment::from_space(spaces.iter().map(|(_, context)| layout_space(context).width).sum())
}

/// Whether the first letter belongs to a script that reads from the right.
fn is_right_to_left(nodes: &[TextNode]) -> bool {
    let first = nodes
        .iter()
        .find_map(|(node, _)| convert_node(node, false).chars().find(|c| c.is_alphabetic()));
    first.is_some_and(text::is_right_to_left_character)
}
