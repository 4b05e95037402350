//! What is drawn over, under or around a body: accents, lines and roots.

use kurbo::{Affine, Rect};
use ratex_font::FontId;
use ratex_parser::{Mode, ParseNode};
use ratex_types::math_style::MathStyle;

use super::delegate::{Placeholders, create_group};
use super::items::flatten_row;
use super::{Context, Fragment, LayoutResult, Typesetter};
use crate::graphics::maths::tree::{find_symbol, is_symbol, unwrap_groups};

/// The arrow of `\vec` is a combining character, which lies this far left of its origin.
const VECTOR_ARROW_WIDTH: f64 = 0.471;
/// The fonts of the radical signs, with each sign's total height and advance.
const RADICALS: [(FontId, f64, f64); 5] = [
    (FontId::MainRegular, 1.0, 0.833),
    (FontId::Size1Regular, 1.2, 1.0),
    (FontId::Size2Regular, 1.8, 1.0),
    (FontId::Size3Regular, 2.4, 1.0),
    (FontId::Size4Regular, 3.0, 1.0),
];
/// A taller radical sign is the glyph `⎷` and a stem, whose left edge is at this x.
const TALL_RADICAL_STEM: f64 = 0.702;
const TALL_RADICAL_ADVANCE: f64 = 1.056;

impl Typesetter<'_> {
    pub(super) fn layout_accent(&mut self, node: &ParseNode, context: &Context) -> LayoutResult {
        let ParseNode::Accent { mode, label, is_shifty, base, .. } = node else {
            return self.delegate_node(node, context);
        };
        let mut body = self.layout_node(base, &context.with_style(context.style.cramped()))?;
        let is_skewed = *is_shifty == Some(true) && is_symbol(unwrap_groups(base));
        let skew = body.symbol.filter(|_| is_skewed).map_or(0.0, |symbol| symbol.skew);
        // `é` in maths has a maths accent, and `\H` and `\c` exist only in text.
        let mode = [*mode, Mode::Text].into_iter().find(|&mode| find_symbol(label, mode).is_some());
        let (mut mark, mark_width) = match mode {
            _ if label == r"\vec" => {
                let width = VECTOR_ARROW_WIDTH * context.scale();
                (
                    self.layout_glyph(FontId::MainRegular, '\u{20d7}', context)
                        .translate(width, 0.0),
                    width,
                )
            }
            Some(mode) if label != r"\textcircled" && !label.ends_with("dddot") => {
                let mark = self.layout_symbol(
                    &ParseNode::TextOrd { mode, text: label.clone(), loc: None },
                    context,
                )?;
                let width = mark.width - mark.symbol.map_or(0.0, |symbol| symbol.italic);
                (mark, width)
            }
            _ => return self.layout_stretchy_accent(node, body, skew, context),
        };
        // The marks are designed for a letter of the x-height.
        let mut raise =
            (body.height - context.metrics().x_height * context.scale()).max(0.0) + mark.depth;
        if label == r"\c" {
            (raise, mark.height) = (-body.depth, 0.0);
        }
        body.overlay(&mark, (body.width - mark_width) / 2.0 + skew, raise);
        Ok(body)
    }

    fn layout_stretchy_accent(
        &mut self,
        node: &ParseNode,
        mut body: Fragment,
        skew: f64,
        context: &Context,
    ) -> LayoutResult {
        let (mut accent, mut placeholders) = (node.clone(), Placeholders::default());
        let ParseNode::Accent { label, base, .. } = &mut accent else { return Ok(body) };
        if !label.starts_with(r"\wide") {
            **base = placeholders.insert(body, context)?;
            return self.delegate(&[accent], &placeholders, context);
        }
        // The number of characters selects the shape.
        let length = match &**base {
            ParseNode::OrdGroup { body, .. } => flatten_row(body, context)?.len(),
            _ => 1,
        };
        let width = body.width - 2.0 * skew;
        let blank = Fragment { width, height: body.height, ..Fragment::default() };
        **base = create_group(placeholders.insert(blank, context)?, length);
        let mark = self.delegate(&[accent], &placeholders, context)?;
        // ratex has a minimum width.
        body.add_glyphs(
            &mark,
            Affine::scale_non_uniform(width / mark.width, 1.0)
                .then_translate((2.0 * skew, 0.0).into()),
        );
        Ok(Fragment { height: mark.height, ..body })
    }

    /// `\overline` if `is_above`, or else `\underline`.
    pub(super) fn layout_line(
        &mut self,
        body: &ParseNode,
        is_above: bool,
        context: &Context,
    ) -> LayoutResult {
        let style = if is_above { context.style.cramped() } else { context.style };
        let mut body = self.layout_node(body, &context.with_style(style))?;
        let thickness = context.metrics().default_rule_thickness * context.scale();
        let (extent, direction) =
            if is_above { (&mut body.height, 1.0) } else { (&mut body.depth, -1.0) };
        let [near, far] = [3.0, 4.0].map(|count| (*extent + count * thickness) * direction);
        *extent += 5.0 * thickness;
        body.add_rule(Rect::new(0.0, near, body.width, far).abs(), context);
        Ok(body)
    }

    pub(super) fn layout_root(
        &mut self,
        body: &ParseNode,
        index: Option<&ParseNode>,
        context: &Context,
    ) -> LayoutResult {
        let (metrics, scale) = (context.metrics(), context.scale());
        let mut body = self.layout_node(body, &context.with_style(context.style.cramped()))?;
        if body.height == 0.0 {
            body.height = metrics.x_height * scale;
        }
        let thickness = metrics.default_rule_thickness * scale;
        let gap = thickness
            + if context.style.is_display() { metrics.x_height * scale } else { thickness } / 4.0;
        let body_height = body.height + body.depth;
        let (sign, thickness) = self.layout_radical_sign(body_height + gap + thickness, context);
        // KaTeX reserves less for the bar in a script than it draws.
        let reserved = (metrics.sqrt_rule_thickness * scale).powi(2) / thickness;
        let gap = gap.max((gap + sign.depth - reserved - body_height) / 2.0);
        let top = body.height + gap + reserved;
        let mut root = sign.translate(0.0, top);
        root.add_rule(
            Rect::new(root.width, top - thickness, root.width + body.width, top),
            context,
        );
        root.push(&body);
        root.height = top + reserved;
        let Some(index) = index else { return Ok(root) };
        let index = self.layout_node(index, &context.with_style(MathStyle::ScriptScript))?;
        if index.width == 0.0 {
            return Ok(root);
        }
        let mu = scale / 18.0;
        let mut row =
            index.translate(0.0, 0.6 * (root.height - root.depth)).pad(5.0 * mu, -10.0 * mu);
        row.push(&root);
        Ok(row)
    }

    /// The smallest radical sign of at least `min_height`, hanging from y = 0, and its bar's thickness.
    fn layout_radical_sign(&self, min_height: f64, context: &Context) -> (Fragment, f64) {
        let (scale, rule) = (context.scale(), context.metrics().sqrt_rule_thickness);
        let with_scale = |size: f64| Context { size, ..context.with_style(MathStyle::Text) };
        let Some(&(font, height, advance)) =
            RADICALS.iter().find(|radical| radical.1 * context.size > min_height)
        else {
            let foot = self.layout_glyph(FontId::Size4Regular, '⎷', context);
            let shift = foot.depth - min_height;
            let mut sign =
                Fragment { width: TALL_RADICAL_ADVANCE * scale, ..foot.translate(0.0, shift) };
            let (left, thickness) = (TALL_RADICAL_STEM * scale, rule * scale);
            sign.add_rule(Rect::new(left, sign.height - thickness, left + thickness, 0.0), context);
            sign.add_rule(Rect::new(left, -thickness, sign.width, 0.0), context);
            return (Fragment { height: 0.0, symbol: None, ..sign }, thickness);
        };
        // Only the smallest sign shrinks in a script.
        let size = match (font, min_height / scale) {
            (FontId::MainRegular, ..1.0) => scale,
            (FontId::MainRegular, ..1.4) => scale / 0.7,
            _ => context.size,
        };
        let glyph = self.layout_glyph(font, '√', &with_scale(size));
        let shift = -glyph.height;
        let glyphs = glyph.translate(0.0, shift).glyphs;
        (
            Fragment {
                width: advance * size,
                height: 0.0,
                depth: height * size,
                glyphs,
                symbol: None,
            },
            rule * size,
        )
    }
}
