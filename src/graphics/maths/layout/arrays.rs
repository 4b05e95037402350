//! Arrays, with `\multicolumn` and `multline`, which ratex lacks.

use std::ops::Range;

use kurbo::Rect;
use ratex_layout::LayoutBox;
use ratex_layout::layout_box::BoxContent;
use ratex_parser::ParseNode;
use ratex_parser::parse_node::ArrayTag;
use ratex_types::display_item::DisplayItem;

use super::context::Alphabet;
use super::delegate::{Placeholders, create_display_list};
use super::items::{EMPTY_GROUP, convert_style};
use super::{Context, Fragment, LayoutResult, Typesetter};
use crate::graphics::maths::error::MathsError;
use crate::graphics::maths::markers::{self, Marker};

const MAX_SPAN_COLUMNS: usize = 100;
/// How much wider a `multline` is than its longest line, in em.
const MULTLINE_INDENT: f64 = 2.0;
/// The space between a column and its rule, and the thickness of that rule, in em.
const COLUMN_PADDING: f64 = 0.5;
const RULE_THICKNESS: f64 = 0.04;

/// A `\multicolumn`. Its cells hold blank placeholders, and its content is added afterwards.
struct Span {
    row: usize,
    columns: Range<usize>,
    /// Such as `|c|`.
    specification: String,
    content: Fragment,
}

/// Where a [`Span`] lies, in the units of ratex's layout with y up.
#[derive(Default)]
struct Cell {
    bounds: Rect,
    baseline: f64,
}

impl Typesetter<'_> {
    pub(super) fn layout_array(
        &mut self,
        node: &ParseNode,
        is_multline: bool,
        context: &Context,
    ) -> LayoutResult {
        // As in LaTeX, each cell is a new formula, which only `\boldsymbol` reaches.
        let mut context = context.clone();
        context.font.alphabet.take_if(|alphabet| *alphabet != Alphabet::BoldSymbol);
        let context = &context;
        let (mut array, mut placeholders) = (node.clone(), Placeholders::default());
        let ParseNode::Array { body, tags, is_cd, .. } = &mut array else {
            return self.layout_node(node, context);
        };
        for tag in tags.iter_mut().flatten() {
            if let ArrayTag::Explicit(nodes) = tag
                && !nodes.is_empty()
            {
                let context = context.with_font("textnormal").with_style(context.style.text());
                *nodes = vec![placeholders.insert(self.layout_row(nodes, &context)?, &context)?];
            }
        }
        if *is_cd == Some(true) {
            for cell in body.iter_mut().flatten() {
                self.replace_diagram_cell(cell, context, &mut placeholders)?;
            }
            return self.delegate(&[array], &placeholders, context);
        }
        if is_multline {
            // A line that starts with `+` continues the previous one, so the sign is binary.
            for line in body.iter_mut().skip(1).flatten() {
                prepend_operand(line);
            }
        }
        let (mut rows, spans) = self.layout_cells(body, context)?;
        if is_multline {
            indent_multline(&mut rows, context);
        }
        let mut root = compute_array_layout(&mut array, rows, &mut placeholders, context)?;
        if widen_columns(&mut array, &root, &spans, &mut placeholders, context)? {
            root = placeholders.compute_layout(&[array], context)?;
        }
        let cells = Vec::from_iter(spans.iter().map(|span| locate_span(&root, span)));
        let extents = [root.width, root.height, root.depth];
        let mut list = create_display_list(root);
        for (span, Cell { bounds: cell, .. }) in spans.iter().zip(&cells) {
            // The rule on a column's left belongs to the previous column.
            let left = cell.x0 + if span.columns.start == 0 { -2.0 * COLUMN_PADDING } else { 0.0 };
            let area = Rect::new(
                left,
                list.height - cell.y1,
                cell.x1 + COLUMN_PADDING + RULE_THICKNESS,
                list.height - cell.y0,
            );
            list.items =
                list.items.into_iter().flat_map(|item| cut_column_rule(item, area)).collect();
        }
        let mut fragment = self.convert_display_list(&list, extents, &placeholders, context);
        for (span, cell) in spans.iter().zip(cells) {
            add_span(&mut fragment, span, cell, context);
        }
        Ok(fragment)
    }

    fn layout_cells(
        &mut self,
        body: &[Vec<ParseNode>],
        context: &Context,
    ) -> LayoutResult<(Vec<Vec<Fragment>>, Vec<Span>)> {
        let (mut rows, mut spans) = (Vec::new(), Vec::new());
        for (row, nodes) in body.iter().enumerate() {
            let mut cells = Vec::new();
            for node in nodes {
                let Some((marker, cell_context)) = find_multicolumn(node, context) else {
                    cells.push(self.layout_node(node, context)?);
                    continue;
                };
                let (count, specification) = marker.argument.split_once(' ').unwrap_or_default();
                let count =
                    count.parse().ok().filter(|count| (1..=MAX_SPAN_COLUMNS).contains(count));
                let count: usize = count.ok_or_else(|| {
                    let message = format!("write it as `\\multicolumn{{2}}{{c}}{{…}}`, with 1 to {MAX_SPAN_COLUMNS} columns");
                    MathsError::at_token(r"\multicolumn", message)
                })?;
                let (content, columns) = (
                    self.layout_row(marker.body, &cell_context)?,
                    cells.len()..cells.len() + count,
                );
                let (height, depth) = (content.height, content.depth);
                cells.resize_with(columns.end, || Fragment {
                    height,
                    depth,
                    ..Fragment::default()
                });
                spans.push(Span {
                    row,
                    columns,
                    specification: specification.trim().into(),
                    content,
                });
            }
            rows.push(cells);
        }
        Ok((rows, spans))
    }

    /// ratex stretches the arrows of a commutative diagram, so they must remain arrows.
    fn replace_diagram_cell(
        &mut self,
        cell: &mut ParseNode,
        context: &Context,
        placeholders: &mut Placeholders,
    ) -> LayoutResult<()> {
        match cell {
            ParseNode::CdArrow { .. } => {
                *cell = self.replace_children(cell, context, placeholders)?
            }
            ParseNode::Styling { body, .. } | ParseNode::OrdGroup { body, .. }
                if body.len() <= 1 =>
            {
                for child in body {
                    self.replace_diagram_cell(child, context, placeholders)?;
                }
            }
            _ => *cell = placeholders.insert(self.layout_node(cell, context)?, context)?,
        }
        Ok(())
    }
}

fn find_multicolumn<'a>(cell: &'a ParseNode, context: &Context) -> Option<(Marker<'a>, Context)> {
    match cell {
        ParseNode::Styling { style, body, .. } if body.len() == 1 => {
            find_multicolumn(&body[0], &context.with_style(convert_style(*style)))
        }
        // An alignment starts every second cell with an empty group.
        ParseNode::OrdGroup { body, .. } => match body.as_slice() {
            [only] => find_multicolumn(only, context),
            [ParseNode::OrdGroup { body, .. }, last] if body.is_empty() => {
                find_multicolumn(last, context)
            }
            _ => None,
        },
        _ => Marker::from_node(cell)
            .filter(|marker| marker.kind == markers::MULTICOLUMN)
            .map(|marker| (marker, context.clone())),
    }
}

fn prepend_operand(cell: &mut ParseNode) {
    match cell {
        ParseNode::Styling { body, .. } => body.iter_mut().take(1).for_each(prepend_operand),
        ParseNode::OrdGroup { body, .. } => body.insert(0, EMPTY_GROUP.clone()),
        _ => {}
    }
}

/// Moves the first of the centred lines to the left edge, and the last to the right edge.
fn indent_multline(rows: &mut [Vec<Fragment>], context: &Context) {
    let width = rows.iter().flatten().map(|line| line.width).fold(0.0, f64::max)
        + MULTLINE_INDENT * context.scale();
    if let [first, .., last] = rows
        && let ([first], [last]) = (first.as_mut_slice(), last.as_mut_slice())
    {
        first.width = width;
        let indent = width - last.width;
        *last = std::mem::take(last).pad(indent, 0.0);
    }
}

/// Replaces the cells of `array` with placeholders for `rows`, and lays it out.
fn compute_array_layout(
    array: &mut ParseNode,
    rows: Vec<Vec<Fragment>>,
    placeholders: &mut Placeholders,
    context: &Context,
) -> LayoutResult<LayoutBox> {
    if let ParseNode::Array { body, .. } = array {
        for (nodes, cells) in body.iter_mut().zip(rows) {
            *nodes = cells
                .into_iter()
                .map(|cell| placeholders.insert(cell, context))
                .collect::<LayoutResult<_>>()?;
        }
    }
    placeholders.compute_layout(std::slice::from_ref(array), context)
}

/// Widens the last column of each span that does not fit, as TeX does. Returns whether any did not.
fn widen_columns(
    array: &mut ParseNode,
    root: &LayoutBox,
    spans: &[Span],
    placeholders: &mut Placeholders,
    context: &Context,
) -> LayoutResult<bool> {
    let (ParseNode::Array { body, .. }, mut is_changed) = (array, false) else { return Ok(false) };
    for span in spans {
        let (last, scale) = (span.columns.end - 1, context.scale());
        let missing = span.content.width - locate_span(root, span).bounds.width() * scale;
        if missing > 0.0
            && let BoxContent::Array { col_widths, .. } = get_array_content(root)
        {
            let Fragment { height, depth, .. } = span.content;
            let blank = Fragment {
                width: col_widths[last] * scale + missing,
                height,
                depth,
                ..Fragment::default()
            };
            body[span.row][last] = placeholders.insert(blank, context)?;
            is_changed = true;
        }
    }
    Ok(is_changed)
}

fn get_array_content(root: &LayoutBox) -> &BoxContent {
    match &root.content {
        BoxContent::HBox(children) if children.len() == 1 => &children[0].content,
        content => content,
    }
}

fn locate_span(root: &LayoutBox, span: &Span) -> Cell {
    let BoxContent::Array {
        col_widths,
        col_gaps,
        row_heights,
        row_depths,
        offset,
        content_x_offset,
        ..
    } = get_array_content(root)
    else {
        return Cell::default();
    };
    let sum = |lengths: &[f64], count: usize| lengths[..count].iter().sum::<f64>();
    let Range { start, end } = span.columns;
    let top = offset - sum(row_heights, span.row) - sum(row_depths, span.row);
    let baseline = top - row_heights[span.row];
    let left = content_x_offset + sum(col_widths, start) + sum(col_gaps, start);
    let right = content_x_offset + sum(col_widths, end) + sum(col_gaps, end - 1);
    Cell { bounds: Rect::new(left, baseline - row_depths[span.row], right, top), baseline }
}

/// Removes the part of a vertical rule that lies in `area`, which has y down.
fn cut_column_rule(item: DisplayItem, area: Rect) -> Vec<DisplayItem> {
    match item {
        DisplayItem::Rect { x, y, width, height, color } if (area.x0..area.x1).contains(&x) => {
            let pieces = [(y, area.y0.min(y + height)), (area.y1.max(y), y + height)];
            let pieces = pieces.into_iter().filter(|(top, bottom)| bottom - top > 1e-6);
            pieces
                .map(|(y, bottom)| DisplayItem::Rect { x, y, width, height: bottom - y, color })
                .collect()
        }
        _ => vec![item],
    }
}

fn add_span(array: &mut Fragment, span: &Span, cell: Cell, context: &Context) {
    let (scale, specification) = (context.scale(), span.specification.as_str());
    let bounds = cell.bounds.scale_from_origin(scale);
    let alignment = match specification.trim_matches('|') {
        "l" => 0.0,
        "r" => 1.0,
        _ => 0.5,
    };
    array.overlay(
        &span.content,
        bounds.x0 + (bounds.width() - span.content.width) * alignment,
        cell.baseline * scale,
    );
    let padded = bounds.inflate(COLUMN_PADDING * scale, 0.0);
    for (has_rule, x) in
        [(specification.starts_with('|'), padded.x0), (specification.ends_with('|'), padded.x1)]
    {
        if has_rule {
            array.add_rule(
                Rect::new(x, bounds.y0, x, bounds.y1).inflate(RULE_THICKNESS * scale / 2.0, 0.0),
                context,
            );
        }
    }
}
