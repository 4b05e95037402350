//! Lays out ratex's parse tree, with the results of KaTeX.
//!
//! ratex's own layout loses fonts inside other constructs, spaces no operators inside a font, and
//! misplaces accents and root indices. So this walks the tree, and lays out rows, symbols, text,
//! accents, roots and delimiters itself. Every other construct goes to ratex one level at a time, with a
//! placeholder for each child (`delegate.rs`).

mod arrays;
mod context;
mod decorations;
mod delegate;
mod delimiters;
mod fragment;
mod items;
mod rows;
mod scripts;
mod symbols;
mod text;

use ratex_parser::{Mode, ParseNode};

pub use self::context::Context;
pub use self::fragment::{FormulaGlyph, Fragment};
use super::error::MathsError;
use super::markers::{self, Marker};
use crate::base::stack::ensure_stack;
use crate::base::symbol::Symbol;
use crate::graphics::Resources;
use crate::graphics::fonts::FontData;

/// Nested `\pmb` doubles the glyphs at each level, and nested `\middle` the work.
const MAX_GLYPHS: usize = 200_000;
const MAX_NODE_VISITS: usize = 300_000;

type LayoutResult<T = Fragment> = Result<T, MathsError>;

pub struct Typesetter<'a> {
    resources: &'a Resources,
    language: Symbol,
    pub missing_characters: Vec<char>,
    pub fonts: Vec<FontData>,
    visit_count: usize,
    /// Whether a `\middle` was laid out before its height was known.
    has_unsized_delimiter: bool,
}

impl<'a> Typesetter<'a> {
    pub fn new(resources: &'a Resources, language: Symbol) -> Self {
        let (missing_characters, fonts, visit_count, has_unsized_delimiter) = Default::default();
        Self { resources, language, missing_characters, fonts, visit_count, has_unsized_delimiter }
    }

    fn layout_node(&mut self, node: &ParseNode, context: &Context) -> LayoutResult {
        let fragment = ensure_stack(|| self.dispatch_node(node, context))?;
        self.visit_count += 1;
        if self.visit_count > MAX_NODE_VISITS || fragment.glyphs.len() > MAX_GLYPHS {
            return Err(MathsError::too_large());
        }
        Ok(fragment)
    }

    fn dispatch_node(&mut self, node: &ParseNode, context: &Context) -> LayoutResult {
        use ParseNode::*;
        if let Some(Marker { kind: markers::MULTLINE, body: [array], .. }) = Marker::from_node(node)
        {
            return self.layout_array(array, true, context);
        }
        let axis = context.metrics().axis_height * context.scale();
        Ok(match node {
            MathOrd { .. } | TextOrd { .. } | Atom { .. } => self.layout_symbol(node, context)?,
            SpacingNode { text, .. } if !text.ends_with("break") => symbols::layout_space(context),
            // Only `mu` shrinks in a script.
            Kern { dimension, .. } if dimension.unit != "mu" => {
                self.delegate_node(node, &context.with_style(context.style.text()))?
            }
            OrdGroup { body, .. } | MClass { body, .. } | HBox { body, .. } => {
                self.layout_row(body, context)?
            }
            Text { body, font, .. } => {
                self.layout_row(body, &context.with_font(font.as_deref().unwrap_or("text")))?
            }
            Styling { mode: Mode::Text, style, body, .. } => {
                self.layout_row(body, &context.with_style(items::convert_style(*style)))?
            }
            SupSub { .. }
            | Font { .. }
            | Color { .. }
            | Styling { .. }
            | Sizing { .. }
            | Href { .. }
            | HtmlMathMl { .. }
            | MathChoice { .. } => self.layout_row(std::slice::from_ref(node), context)?,
            Tag { tag, .. } => self.layout_row(tag, &context.with_font("textnormal"))?,
            Op { symbol: false, .. } | OperatorName { .. } => {
                self.layout_operator(node, context)?
            }
            Accent { .. } => self.layout_accent(node, context)?,
            Sqrt { body, index, .. } => self.layout_root(body, index.as_deref(), context)?,
            Overline { body, .. } => self.layout_line(body, true, context)?,
            Underline { body, .. } => self.layout_line(body, false, context)?,
            LeftRight { body, left, right, .. } => {
                self.layout_delimited(body, [left, right], context)?
            }
            Middle { delim, .. } => self.layout_delimiter(delim, context)?,
            Array { .. } => self.layout_array(node, false, context)?,
            GenFrac { .. } => self.layout_fraction(node, context)?,
            DelimSizing { .. } => {
                self.delegate_node(node, &context.with_style(context.style.text()))?
            }
            Phantom { body, .. } => {
                Fragment { glyphs: Vec::new(), ..self.layout_row(body, context)? }
            }
            VPhantom { body, .. } => {
                let Fragment { height, depth, .. } = self.layout_node(body, context)?;
                Fragment { height, depth, ..Fragment::default() }
            }
            Smash { body, smash_height, smash_depth, .. } => {
                let body = self.layout_node(body, context)?;
                let height = if *smash_height { 0.0 } else { body.height };
                Fragment { height, depth: if *smash_depth { 0.0 } else { body.depth }, ..body }
            }
            VCenter { body, .. } => {
                let body = self.layout_node(body, context)?;
                let shift = axis - (body.height - body.depth) / 2.0;
                body.translate(0.0, shift)
            }
            _ => self.delegate_node(node, context)?,
        })
    }
}
