//! Superscripts, subscripts, limits, and the named operators that take them.

use ratex_parser::parse_node::AtomFamily;
use ratex_parser::{Mode, ParseNode};

use super::delegate::{Placeholders, wrap_unless_character};
use super::items::{Item, flatten_row};
use super::{Context, Fragment, LayoutResult, Typesetter};
use crate::graphics::maths::tree::{is_symbol, unwrap_groups};

impl Typesetter<'_> {
    pub(super) fn layout_scripts(&mut self, item: &Item) -> LayoutResult {
        let (node, context) = (item.node, &item.context);
        let (mut placeholders, mut italic) = (Placeholders::default(), 0.0);
        let base = match node {
            ParseNode::Op { symbol: true, .. } | ParseNode::HorizBrace { .. } => {
                self.replace_children(node, context, &mut placeholders)?
            }
            _ => {
                let fragment = self.layout_node(node, context)?;
                // An accent does not move the scripts of a single character.
                let nucleus = if let ParseNode::Accent { base, .. } = node { base } else { node };
                if is_symbol(unwrap_groups(nucleus)) {
                    italic = fragment.symbol.map_or(0.0, |symbol| symbol.italic);
                }
                let placeholder = placeholders.insert(fragment, context)?;
                match has_limits(node, context) {
                    true => create_operator_with_limits(placeholder),
                    false => wrap_unless_character(placeholder, nucleus),
                }
            }
        };
        let mut layout_script = |script: &Option<(&ParseNode, Context)>, kern: f64| {
            let Some((node, context)) = script else { return Ok(None) };
            let fragment = self.layout_node(node, context)?.pad(kern, 0.0);
            placeholders.insert(fragment, context).map(|placeholder| Some(Box::new(placeholder)))
        };
        let (sup, sub) =
            (layout_script(&item.superscript, 0.0)?, layout_script(&item.subscript, -italic)?);
        let scripts =
            ParseNode::SupSub { mode: Mode::Math, base: Some(Box::new(base)), sup, sub, loc: None };
        self.delegate(&[scripts], &placeholders, context)
    }

    /// `\sin`, `\operatorname{…}` or `\mathop{…}`.
    pub(super) fn layout_operator(&mut self, node: &ParseNode, context: &Context) -> LayoutResult {
        match node {
            ParseNode::OperatorName { body, .. } => {
                let letters = Vec::from_iter(body.iter().map(convert_to_letter));
                self.layout_row(&letters, &context.with_font("mathrm"))
            }
            ParseNode::Op { body: Some(body), suppress_base_shift, .. } => {
                let fragment = self.layout_row(body, context)?;
                let is_character = matches!(flatten_row(body, context)?.as_slice(), [only] if is_symbol(only.node) && !only.has_scripts());
                let axis = context.metrics().axis_height * context.scale();
                let shift = axis - (fragment.height - fragment.depth) / 2.0;
                Ok(fragment.translate(
                    0.0,
                    if is_character && *suppress_base_shift != Some(true) { shift } else { 0.0 },
                ))
            }
            _ => {
                let name =
                    if let ParseNode::Op { name: Some(name), .. } = node { name } else { "" };
                let mut row = Fragment::default();
                for letter in name.trim_start_matches('\\').chars() {
                    // As an operator, the letter is upright in every alphabet.
                    let (mode, family) = (Mode::Math, AtomFamily::Inner);
                    row.push(&self.layout_symbol(
                        &ParseNode::Atom { mode, family, text: letter.into(), loc: None },
                        context,
                    )?);
                }
                Ok(row)
            }
        }
    }
}

/// In an operator's name, `-` and `*` are a hyphen and an asterisk, with no space around them.
fn convert_to_letter(node: &ParseNode) -> ParseNode {
    match node.symbol_text().filter(|_| is_symbol(node)) {
        Some(text @ ("-" | "*")) => {
            ParseNode::TextOrd { mode: Mode::Text, text: text.into(), loc: None }
        }
        Some(text) => ParseNode::TextOrd { mode: node.mode(), text: text.into(), loc: None },
        None => node.clone(),
    }
}

fn has_limits(node: &ParseNode, context: &Context) -> bool {
    let is_display = context.style.is_display();
    match *node {
        ParseNode::Op { limits, always_handle_sup_sub, .. } => {
            limits && (is_display || always_handle_sup_sub == Some(true))
        }
        ParseNode::OperatorName { limits, always_handle_sup_sub, .. } => {
            always_handle_sup_sub && (is_display || limits)
        }
        _ => false,
    }
}

fn create_operator_with_limits(body: ParseNode) -> ParseNode {
    ParseNode::Op {
        mode: Mode::Math,
        limits: true,
        always_handle_sup_sub: Some(true),
        suppress_base_shift: Some(true),
        parent_is_sup_sub: true,
        symbol: false,
        name: None,
        body: Some(vec![body]),
        loc: None,
    }
}
