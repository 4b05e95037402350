//! Flattens a row through the commands that only change the context, so that they add no spacing.

use ratex_parser::parse_node::StyleStr;
use ratex_parser::{Mode, ParseNode};
use ratex_types::color::Color;
use ratex_types::math_style::MathStyle;

use super::LayoutResult;
use super::context::Context;
use crate::graphics::maths::error::MathsError;
use crate::graphics::maths::markers::{self, Marker};

/// The factors of `\tiny` to `\Huge`.
const SIZES: [f64; 11] = [0.5, 0.6, 0.7, 0.8, 0.9, 1.0, 1.2, 1.44, 1.728, 2.074, 2.488];

pub static EMPTY_GROUP: ParseNode =
    ParseNode::OrdGroup { mode: Mode::Math, body: Vec::new(), semisimple: None, loc: None };

/// A node with its scripts, each of which may lie in a different `\part`.
pub struct Item<'a> {
    pub node: &'a ParseNode,
    pub context: Context,
    pub superscript: Option<(&'a ParseNode, Context)>,
    pub subscript: Option<(&'a ParseNode, Context)>,
}

impl<'a> Item<'a> {
    fn new(node: &'a ParseNode, context: &Context) -> Self {
        Self { node, context: context.clone(), superscript: None, subscript: None }
    }

    pub fn has_scripts(&self) -> bool {
        self.superscript.is_some() || self.subscript.is_some()
    }
}

pub fn flatten_row<'a>(nodes: &'a [ParseNode], context: &Context) -> LayoutResult<Vec<Item<'a>>> {
    let mut items = Vec::with_capacity(nodes.len());
    append_items(nodes, context, &mut items)?;
    Ok(items)
}

fn append_items<'a>(
    nodes: &'a [ParseNode],
    context: &Context,
    items: &mut Vec<Item<'a>>,
) -> LayoutResult<()> {
    use ParseNode::*;
    for node in nodes {
        let (body, inner): (&[_], _) = match node {
            OrdGroup { body, mode, .. }
                if *mode == Mode::Text || markers::is_transparent_group(node) =>
            {
                (body, context.clone())
            }
            Color { color, body, .. } => match apply_marker(node, color, context)? {
                Some(inner) => (body, inner),
                None => {
                    items.push(Item::new(node, context));
                    continue;
                }
            },
            Font { font, body, .. } => (std::slice::from_ref(body), context.with_font(font)),
            Text { mode: Mode::Text, font, body, .. } => {
                (body, context.with_font(font.as_deref().unwrap_or("text")))
            }
            Styling { mode: Mode::Math, style, body, .. } => {
                (body, context.with_style(convert_style(*style)))
            }
            Sizing { size, body, .. } => {
                let size = SIZES[usize::from(*size).clamp(1, SIZES.len()) - 1];
                (body, Context { size, ..context.with_style(context.style.text()) })
            }
            HtmlMathMl { html: body, .. } | Href { body, .. } => (body, context.clone()),
            MathChoice { display, text, script, scriptscript, .. } => {
                let choices = [text, script, scriptscript];
                let choice = choices[context.style.size_index()];
                (if context.style.is_display() { display } else { choice }, context.clone())
            }
            SupSub { base, sup, sub, .. } => {
                append_scripts(base.as_deref(), sup.as_deref(), sub.as_deref(), context, items)?;
                continue;
            }
            _ => {
                items.push(Item::new(node, context));
                continue;
            }
        };
        append_items(body, &inner, items)?;
    }
    Ok(())
}

/// The context inside the colour node `node`, or `None` if the node has a layout of its own.
fn apply_marker(
    node: &ParseNode,
    colour: &str,
    context: &Context,
) -> LayoutResult<Option<Context>> {
    let mut inner = context.clone();
    match Marker::from_node(node).map(|marker| (marker.kind, marker.argument)) {
        Some((markers::PART, name)) => inner.parts.push(markers::parse_part_name(name)?),
        Some((markers::COLOUR | markers::COLOUR_SWITCH, expression)) => {
            inner.colour = Some(markers::parse_colour(expression)?);
        }
        Some((markers::DOUBLE_STRUCK, _)) => inner = context.with_font(markers::DOUBLE_STRUCK),
        Some((markers::MULTLINE, _)) => return Ok(None),
        Some((markers::MULTICOLUMN, _)) => {
            let message = "`\\multicolumn` must be the whole cell of an array or matrix";
            return Err(MathsError::at_token(r"\multicolumn", message));
        }
        _ => {
            let parsed = Color::parse(colour).map(markers::convert_colour);
            inner.colour = Some(parsed.map_or_else(|| markers::parse_colour(colour), Ok)?);
        }
    }
    Ok(Some(inner))
}

/// Attaches scripts to the last item of their base, as if no `\part` or `\textcolor` were there.
fn append_scripts<'a>(
    base: Option<&'a ParseNode>,
    superscript: Option<&'a ParseNode>,
    subscript: Option<&'a ParseNode>,
    context: &Context,
    items: &mut Vec<Item<'a>>,
) -> LayoutResult<()> {
    let start = items.len();
    match base {
        Some(base) if markers::is_transparent_group(base) => {
            append_items(std::slice::from_ref(base), context, items)?
        }
        Some(base) => items.push(Item::new(base, context)),
        None => {}
    }
    let is_vacant = items.last().is_some_and(|last| {
        (superscript.is_none() || last.superscript.is_none())
            && (subscript.is_none() || last.subscript.is_none())
    });
    if !is_vacant {
        items.truncate(start);
        items.push(Item::new(base.unwrap_or(&EMPTY_GROUP), context));
    }
    if let Some(last) = items.last_mut() {
        let style = last.context.style;
        if let Some(node) = superscript {
            last.superscript = Some((node, context.with_style(style.superscript())));
        }
        if let Some(node) = subscript {
            last.subscript = Some((node, context.with_style(style.subscript())));
        }
    }
    Ok(())
}

pub fn convert_style(style: StyleStr) -> MathStyle {
    match style {
        StyleStr::Display => MathStyle::Display,
        StyleStr::Text => MathStyle::Text,
        StyleStr::Script => MathStyle::Script,
        StyleStr::Scriptscript => MathStyle::ScriptScript,
    }
}
