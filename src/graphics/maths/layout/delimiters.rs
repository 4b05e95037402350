//! Delimiters that grow with their contents. Unlike symbols, they keep their sizes in a script.

use ratex_parser::{Mode, ParseNode};
use ratex_types::math_style::MathStyle;

use super::{Context, Fragment, LayoutResult, Typesetter};

/// The space beside a fraction, and the width of `\left.`, at every font size.
const NULL_DELIMITER_WIDTH: f64 = 0.12;
/// A delimiter that is taller than the largest glyph is built from pieces of this height.
const LARGEST_GLYPH_HEIGHT: f64 = 3.0;
const PIECE_HEIGHT: f64 = 0.6;

impl Typesetter<'_> {
    /// `\left…\right`, by TeX's rule that a delimiter covers 90% of the body or all but 5 pt.
    pub(super) fn layout_delimited(
        &mut self,
        body: &[ParseNode],
        [left, right]: [&str; 2],
        context: &Context,
    ) -> LayoutResult {
        let mut context = Context { delimiter_height: None, ..context.clone() };
        let outer = std::mem::take(&mut self.has_unsized_delimiter);
        let mut inner = self.layout_row(body, &context)?;
        let axis = context.metrics().axis_height * context.scale();
        let extent = 2.0 * (inner.height - axis).max(inner.depth + axis);
        context.delimiter_height = Some((0.901 * extent).max(extent - 0.5 * context.size));
        if self.has_unsized_delimiter {
            inner = self.layout_row(body, &context)?;
        }
        self.has_unsized_delimiter = outer;
        let mut row = self.layout_delimiter(left, &context)?;
        row.push(&inner);
        row.push(&self.layout_delimiter(right, &context)?);
        Ok(row)
    }

    /// The delimiter `name` of at least `context.delimiter_height`, centred on the axis.
    pub(super) fn layout_delimiter(&mut self, name: &str, context: &Context) -> LayoutResult {
        self.has_unsized_delimiter |= context.delimiter_height.is_none();
        if name == "." {
            return Ok(Fragment::from_space(NULL_DELIMITER_WIDTH));
        }
        let mut height = context.delimiter_height.unwrap_or(0.0) / context.size;
        // ratex draws whole pieces, but centres the delimiter by the height that it was given.
        let is_bar = name.ends_with("ert") || name.ends_with('|');
        if height > LARGEST_GLYPH_HEIGHT && !is_bar {
            height = (height / PIECE_HEIGHT).ceil() * PIECE_HEIGHT;
        }
        let styles = [context.style, MathStyle::Script].into_iter();
        let style = styles
            .filter(|style| style.size_index() <= context.style.size_index())
            .find(|style| style.size_multiplier() > height);
        let mut inner = context.with_style(style.unwrap_or(MathStyle::Text));
        inner.delimiter_height = context.delimiter_height.map(|_| height * context.size);
        let node = ParseNode::Middle { mode: Mode::Math, delim: name.into(), loc: None };
        let shift = context.metrics().axis_height * (context.scale() - inner.scale());
        let delimiter = self.delegate_node(&node, &inner)?.translate(0.0, shift);
        // KaTeX moves the box by the same number of em as the glyph, but in the script's em.
        let offset = shift * (context.scale() / inner.scale() - 1.0);
        Ok(Fragment {
            height: delimiter.height + offset,
            depth: delimiter.depth - offset,
            ..delimiter
        })
    }

    /// A fraction or a binomial coefficient.
    pub(super) fn layout_fraction(&mut self, node: &ParseNode, context: &Context) -> LayoutResult {
        let mut node = node.clone();
        let ParseNode::GenFrac { left_delim, right_delim, continued, .. } = &mut node else {
            return self.delegate_node(&node, context);
        };
        let (is_continued, names) = (*continued, [left_delim.take(), right_delim.take()]);
        let [left, right] = names.map(|name| name.filter(|name| !name.is_empty()));
        // ratex adds null delimiters that are scaled with the font.
        let padding = -NULL_DELIMITER_WIDTH * context.scale();
        let fraction = self.delegate_node(&node, context)?;
        let height = match context.style.size_index() {
            0 if context.style.is_display() => context.metrics().delim1,
            index => ratex_font::get_global_metrics(index.min(1)).delim2,
        };
        let context = Context { delimiter_height: Some(height * context.size), ..context.clone() };
        let mut row = self.layout_delimiter(left.as_deref().unwrap_or("."), &context)?;
        row.push(&fraction.pad(padding, if is_continued { 0.0 } else { padding }));
        if !is_continued {
            row.push(&self.layout_delimiter(right.as_deref().unwrap_or("."), &context)?);
        }
        Ok(row)
    }
}
