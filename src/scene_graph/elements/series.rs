//! The fill of `scatter` and `bars`: one colour, or one for each item.

use crate::base::colour::Colour;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::scene_graph::FrameContext;
use crate::scene_graph::node::Node;
use crate::scene_graph::paint::ShapeStyle;
use crate::schema::Common;
use crate::value::Value;

pub fn set_default_fill(node: &mut Node, context: FrameContext) {
    if !node.has(Common::fill) {
        node.set(Common::fill, node.stroke().unwrap_or(context.theme().primary));
    }
    // With both always set, a step can interpolate between any two styles.
    if !node.has(Common::stroke) {
        node.set(Common::stroke, Colour::TRANSPARENT);
    }
}

/// The colours, if `fill` is a list. It must have `item_count` of them.
pub fn read_fill_list(node: &Node, item_count: usize) -> Result<Option<&[Value]>> {
    match node.explicit_value(Common::fill) {
        Some(Value::List(colours)) if colours.len() == item_count => Ok(Some(colours)),
        Some(Value::List(colours)) => {
            let message = format!("`fill` has {} colours for {item_count} items", colours.len());
            let error = Diagnostic::error(DiagnosticCode::InvalidValue, message)
                .help("give one colour, or a list with one for each item");
            Err(node.attach_property_span(Common::fill, error))
        }
        _ => Ok(None),
    }
}

/// The style of the symbol in a legend. A list of colours is represented by its first.
pub fn get_symbol_style(node: &Node) -> ShapeStyle {
    let mut style = ShapeStyle::from_node(node);
    if let Some(Value::List(colours)) = node.explicit_value(Common::fill) {
        style.fill = colours.first().and_then(|colour| colour.as_colour().ok()).map(Into::into);
    }
    style
}
