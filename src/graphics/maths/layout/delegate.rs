//! Has ratex lay out one node, whose children are already laid out.
//!
//! Each child becomes an unassigned character with the child's extents as its metrics. Where ratex
//! draws that character, the child's glyphs are inserted.

use std::collections::HashMap;
use std::sync::Arc;

use kurbo::Affine;
use ratex_layout::{FallbackGlyphMetrics, LayoutBox, LayoutOptions};
use ratex_parser::parse_node::ProofBranch;
use ratex_parser::{Mode, ParseNode};
use ratex_types::color::Color;
use ratex_types::display_item::{DisplayItem, DisplayList};

use super::items::EMPTY_GROUP;
use super::{Context, FormulaGlyph, Fragment, LayoutResult, Typesetter};
use crate::graphics::maths::error::MathsError;
use crate::graphics::maths::markers::convert_colour;
use crate::graphics::maths::outlines::{item_colour, item_key, item_outline, maths_glyph};
use crate::graphics::maths::tree::{is_symbol, unwrap_groups};

/// The start of Unicode's unassigned planes.
const FIRST_PLACEHOLDER: u32 = 0x40000;
/// Sentinel for the colour of the context.
const INHERITED: Color = Color::rgb(-1.0, 0.0, 0.0);

#[derive(Default)]
pub struct Placeholders {
    /// Each with the font size at which it was laid out.
    fragments: Vec<(Fragment, f64)>,
    metrics: Arc<HashMap<char, FallbackGlyphMetrics>>,
}

impl Placeholders {
    /// Returns the node that stands for `fragment`, which was laid out in `context`.
    pub fn insert(&mut self, fragment: Fragment, context: &Context) -> LayoutResult<ParseNode> {
        let code = FIRST_PLACEHOLDER + self.fragments.len() as u32;
        let (character, scale) =
            (char::from_u32(code).ok_or_else(MathsError::too_large)?, context.scale());
        let [width, height, depth] =
            [fragment.width, fragment.height, fragment.depth].map(|extent| extent / scale);
        Arc::make_mut(&mut self.metrics)
            .insert(character, FallbackGlyphMetrics { width, height, depth });
        self.fragments.push((fragment, scale));
        Ok(ParseNode::TextOrd { mode: Mode::Text, text: character.into(), loc: None })
    }

    /// In units of `context.scale()`.
    pub fn compute_layout(
        &self,
        nodes: &[ParseNode],
        context: &Context,
    ) -> LayoutResult<LayoutBox> {
        let options = LayoutOptions {
            style: context.style,
            color: INHERITED,
            leftright_delim_height: context.delimiter_height.map(|height| height / context.scale()),
            ..Default::default()
        };
        let root =
            ratex_layout::layout_with_fallback_metrics(nodes, &options, self.metrics.clone());
        ratex_layout::validate_layout(&root).map_err(|_| MathsError::too_large())?;
        Ok(root)
    }

    fn get(&self, code: u32) -> Option<&(Fragment, f64)> {
        self.fragments.get(code.checked_sub(FIRST_PLACEHOLDER)? as usize)
    }
}

/// Scripts and `\cancel` treat a single character specially, so `placeholder` must be one only if
/// `original` is.
pub fn wrap_unless_character(placeholder: ParseNode, original: &ParseNode) -> ParseNode {
    if is_symbol(unwrap_groups(original)) { placeholder } else { create_group(placeholder, 2) }
}

/// A group of `length` nodes, which are empty apart from `first`.
pub fn create_group(first: ParseNode, length: usize) -> ParseNode {
    let mut body = vec![first];
    body.resize(length.max(1), EMPTY_GROUP.clone());
    ParseNode::OrdGroup { mode: Mode::Math, body, semisimple: None, loc: None }
}

/// The items of `root`. The baseline is at y = `height` of the result.
pub fn create_display_list(root: LayoutBox) -> DisplayList {
    // ratex would shift the items of a box that has no width.
    ratex_layout::to_display_list(&LayoutBox {
        width: 1.0,
        ..ratex_layout::hbox::make_hbox(vec![root])
    })
}

impl Typesetter<'_> {
    pub(super) fn delegate_node(&mut self, node: &ParseNode, context: &Context) -> LayoutResult {
        let mut placeholders = Placeholders::default();
        let node = self.replace_children(node, context, &mut placeholders)?;
        self.delegate(&[node], &placeholders, context)
    }

    /// Lays out `nodes`, whose children are `placeholders`.
    pub(super) fn delegate(
        &mut self,
        nodes: &[ParseNode],
        placeholders: &Placeholders,
        context: &Context,
    ) -> LayoutResult {
        let root = placeholders.compute_layout(nodes, context)?;
        let extents = [root.width, root.height, root.depth];
        Ok(self.convert_display_list(&create_display_list(root), extents, placeholders, context))
    }

    /// `extents` are the width, height and depth, in the units of `list`.
    pub(super) fn convert_display_list(
        &mut self,
        list: &DisplayList,
        extents: [f64; 3],
        placeholders: &Placeholders,
        context: &Context,
    ) -> Fragment {
        let [width, height, depth] = extents.map(|extent| extent * context.scale());
        let mut fragment = Fragment { width, height, depth, ..Fragment::default() };
        let to_fragment = Affine::scale(context.scale()) * Affine::translate((0.0, list.height));
        for item in &list.items {
            let first = fragment.glyphs.len();
            if let DisplayItem::GlyphPath { x, y, scale, ref font, char_code, .. } = *item {
                let transform = to_fragment * Affine::translate((x, -y)) * Affine::scale(scale);
                if let Some((child, child_scale)) = placeholders.get(char_code) {
                    fragment.add_glyphs(child, transform.pre_scale(1.0 / child_scale));
                } else if let Some(glyph) = maths_glyph(self.resources, font, char_code) {
                    let glyph = FormulaGlyph::new(glyph, transform, item_key(item), context);
                    fragment.glyphs.extend((!glyph.glyph.is_blank()).then_some(glyph));
                } else if let Some(character) = char::from_u32(char_code) {
                    let node =
                        ParseNode::TextOrd { mode: Mode::Text, text: character.into(), loc: None };
                    fragment.add_glyphs(
                        &self.shape_nodes(&[(&node, context)]),
                        transform.pre_scale(1.0 / context.scale()),
                    );
                }
            } else {
                let glyph = FormulaGlyph::from_outline(
                    to_fragment * item_outline(item),
                    item_key(item),
                    context,
                );
                // A strut is a rule without width.
                fragment.glyphs.extend((glyph.glyph.bounds.area() != 0.0).then_some(glyph));
            }
            let colour = item_colour(item);
            if colour != INHERITED {
                for glyph in fragment.glyphs[first..]
                    .iter_mut()
                    .filter(|glyph| glyph.colour == context.colour)
                {
                    glyph.colour = Some(convert_colour(colour));
                }
            }
        }
        fragment
    }

    /// A copy of `node` in which each child is a placeholder.
    pub(super) fn replace_children(
        &mut self,
        node: &ParseNode,
        context: &Context,
        placeholders: &mut Placeholders,
    ) -> LayoutResult<ParseNode> {
        use ParseNode::*;
        let (mut copy, style) = (node.clone(), context.style);
        let (mut children, mut rows): (Vec<(&mut ParseNode, _)>, Vec<&mut Vec<ParseNode>>) =
            Default::default();
        let mut row_context = context.clone();
        match &mut copy {
            GenFrac { numer, denom, .. } => {
                children = vec![(numer, style.numerator()), (denom, style.denominator())]
            }
            // The position of the slash depends on the letter.
            Enclose { label, body, .. }
                if label == r"\slashed"
                    && is_symbol(unwrap_groups(body))
                    && context.font.alphabet.is_none() => {}
            Enclose { body, .. }
            | Lap { body, .. }
            | RaiseBox { body, .. }
            | HorizBrace { base: body, .. }
            | AccentUnder { base: body, .. } => children.push((body, style)),
            XArrow { body, below, .. } => {
                children.push((body, style.superscript()));
                children.extend(below.as_deref_mut().map(|below| (below, style.subscript())));
            }
            CdArrow { label_above, label_below, .. } => {
                let labels =
                    [label_above, label_below].into_iter().filter_map(|label| label.as_deref_mut());
                let labels = labels
                    .filter(|label| !matches!(label, OrdGroup { body, .. } if body.is_empty()));
                children.extend(labels.map(|label| (label, style.superscript())));
            }
            Pmb { body, .. } => rows.push(body),
            Html { attributes, body, .. } => {
                for (value, command) in [("bold", "mathbf"), ("italic", "mathit")] {
                    if attributes.get("style").is_some_and(|css| css.contains(value)) {
                        row_context = context.with_font(command);
                    }
                }
                rows.push(body);
            }
            ProofTree { tree, .. } => collect_proof_rows(tree, &mut rows),
            // The shift is zero in the maths fonts, and without this ratex pads the limits.
            Op { suppress_base_shift, .. } => *suppress_base_shift = Some(true),
            _ => {}
        }
        for (child, style) in children {
            let context = context.with_style(style);
            let placeholder = placeholders.insert(self.layout_node(child, &context)?, &context)?;
            *child = wrap_unless_character(placeholder, child);
        }
        for row in rows {
            *row = vec![placeholders.insert(self.layout_row(row, &row_context)?, context)?];
        }
        Ok(copy)
    }
}

fn collect_proof_rows<'a>(branch: &'a mut ProofBranch, rows: &mut Vec<&'a mut Vec<ParseNode>>) {
    rows.push(&mut branch.conclusion);
    rows.extend(branch.left_label.iter_mut().chain(&mut branch.right_label));
    for premise in &mut branch.premises {
        collect_proof_rows(premise, rows);
    }
}
