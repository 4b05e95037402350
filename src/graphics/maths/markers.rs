//! Commands that ratex lacks, carried through its parser as `\textcolor[argument]{kind}{body}`.
//!
//! The parser keeps the optional argument verbatim, and gives a colour node named `[argument]kind`.
//! It drops an empty argument, so a marker that needs none has `-`.

use ratex_parser::ParseNode;
use ratex_types::color::Color;

use super::error::MathsError;
use crate::base::colour::Colour;
use crate::base::symbol::Symbol;

/// The kind of `\part`.
pub const PART: &str = "part";
/// The kind of `\textcolor`.
pub const COLOUR: &str = "colour";
/// The kind of `\color`.
pub const COLOUR_SWITCH: &str = "switch";
pub const DOUBLE_STRUCK: &str = "mathds";
/// Its argument is the column count and the column specification, with a space between them.
pub const MULTICOLUMN: &str = "multicolumn";
/// Its body is a `gathered` environment.
pub const MULTLINE: &str = "multline";
/// Stands for the `#` of a hex colour, which inside a macro would start a parameter.
pub const HEX_PREFIX: &str = "0x";

pub struct Marker<'a> {
    pub kind: &'a str,
    pub argument: &'a str,
    pub body: &'a [ParseNode],
}

impl<'a> Marker<'a> {
    pub fn from_node(node: &'a ParseNode) -> Option<Self> {
        let ParseNode::Color { color, body, .. } = node else { return None };
        let (argument, kind) = color.strip_prefix('[')?.rsplit_once(']')?;
        Some(Self { kind, argument, body })
    }
}

/// Whether `node` is the group around a `\part` or `\textcolor`, which must not affect the layout.
pub fn is_transparent_group(node: &ParseNode) -> bool {
    let ParseNode::OrdGroup { body, .. } = node else { return false };
    let [only] = body.as_slice() else { return false };
    Marker::from_node(only).is_some_and(|marker| matches!(marker.kind, PART | COLOUR))
}

pub fn parse_part_name(name: &str) -> Result<Symbol, MathsError> {
    let is_name = name.starts_with(|c: char| c.is_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_alphanumeric() || c == '_');
    is_name.then(|| Symbol::new(name)).ok_or_else(|| {
        let advice = "use letters, digits and `_`, as in `\\part{lhs}{…}`";
        MathsError::at_token(name, format!("`{name}` cannot name a part; {advice}"))
    })
}

/// A name, a hex colour, or a mixture as in xcolor: `red!30!blue` is 30% red, and `red!30` is
/// mixed with white.
pub fn parse_colour(expression: &str) -> Result<Colour, MathsError> {
    let mut terms = expression.split('!').map(str::trim);
    let mut colour = parse_colour_name(terms.next().unwrap_or_default())?;
    while let Some(term) = terms.next() {
        let percentage = term.parse::<f32>().ok().filter(|value| (0.0..=100.0).contains(value));
        let weight = percentage.map(|value| value / 100.0).ok_or_else(|| {
            let message = format!("`{term}` is not a percentage from 0 to 100, as in `red!50`");
            MathsError::at_token(expression, message)
        })?;
        let other = parse_colour_name(terms.next().unwrap_or("white"))?;
        colour =
            Colour(std::array::from_fn(|i| colour.0[i] * weight + other.0[i] * (1.0 - weight)));
    }
    Ok(colour)
}

fn parse_colour_name(name: &str) -> Result<Colour, MathsError> {
    let name = name.strip_prefix(HEX_PREFIX).map_or(name.into(), |digits| format!("#{digits}"));
    Colour::from_name(&name)
        .or_else(|| Colour::from_hex(&name))
        .or_else(|| Color::parse(&name).map(convert_colour))
        .ok_or_else(|| {
            let advice = format!("use `red`, `#ff8800`, or `\\val{{{name}}}` for your own");
            MathsError::at_token(&name, format!("`{name}` is not a colour; {advice}"))
        })
}

pub fn convert_colour(colour: Color) -> Colour {
    Colour([colour.r, colour.g, colour.b, colour.a])
}
