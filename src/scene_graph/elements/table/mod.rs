//! `table`.

mod data;

use glam::DVec2;
use kurbo::{Point, Rect};

use self::data::{HEADING_WEIGHT, TableData};
use super::layout::GridTracks;
use super::line::{Endpoints, LineElem};
use super::rect::add_filled_rect;
use super::text::TextElem;
use crate::base::budget::Budget;
use crate::base::colour::Colour;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::base::symbol::Symbol;
use crate::graphics::text::LINE_HEIGHT;
use crate::scene_graph::build::{Builder, PartKey};
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::anchor_point;
use crate::scene_graph::node::NodeId;
use crate::scene_graph::transform::WorldTransform;
use crate::schema::{Anchored, Common, ElementKind, Font};
use crate::value::Value;

pub const ELEMENTS: &[ElementKind] = &[TableElem::KIND];

element! {
    /// Values in rows and columns. Its children are `cell[row][column]` and `heading[column]`.
    pub struct TableElem: "table" {
        /// A list of rows, each a list of values or a record.
        rows: Any, required;
        /// A list of headings, or `true` if the first row holds them. For records, the default is
        /// their field names.
        header: Any, translatable;
        /// A row's index or `(row, column)`, from 0, or a list of them.
        highlight: Any;
    }
    include: [Font, Anchored];
    capabilities: { generates_children: true, passes_style: true };
}

/// The padding around a cell's text, in em.
const PADDING: DVec2 = DVec2::new(0.7, 0.22);
/// A column of texts that is narrower than this, in em, is centred.
const NARROW_COLUMN_WIDTH: f64 = 3.0;

/// The row, and perhaps the column, of each highlight.
fn parse_highlights(value: Option<&Value>, budget: &mut Budget) -> Result<Vec<(i64, Option<i64>)>> {
    let one = |value: &Value| match value {
        Value::Number(_) => Ok((value.as_integer()?, None)),
        Value::Vec2(cell) => {
            Ok((Value::from(cell.x).as_integer()?, Some(Value::from(cell.y).as_integer()?)))
        }
        _ => Err(value.type_error("a row's index or `(row, column)`")),
    };
    match value {
        None => Ok(Vec::new()),
        Some(many @ (Value::List(_) | Value::Range(..))) => {
            many.items(budget)?.iter().map(one).collect()
        }
        Some(value) => Ok(vec![one(value)?]),
    }
}

fn add_panel(
    builder: &mut Builder,
    number: u64,
    rect: Rect,
    corner: f64,
    fill: Colour,
) -> Result<()> {
    let size = DVec2::new(rect.width(), rect.height());
    add_filled_rect(builder, number, anchor_point(rect, DVec2::ZERO), size, corner, fill)
}

impl Element for TableElem {
    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let (node, context) = (&builder.partial.tree[id], builder.partial.frame);
        let (table, em) = (
            TableData::new(node, [Self::rows, Self::header], context, builder.budget)?,
            node.get(Font::font_size).max(0.0),
        );
        let highlights = parse_highlights(node.get(Self::highlight), builder.budget);
        let highlights = highlights
            .map_err(|error: Diagnostic| node.attach_property_span(Self::highlight, error))?;
        let columns = table.measure_columns();
        builder.budget.charge(columns.len() * table.lines.len())?;
        let sizes = table.lines.iter().flat_map(|line| {
            columns.iter().enumerate().map(|(index, column)| {
                let min_size =
                    DVec2::new(column.integer_width + column.fraction_width, LINE_HEIGHT * em);
                line.get(index).map_or(min_size, |cell| cell.size.max(min_size))
                    + 2.0 * PADDING * em
            })
        });
        let cells = GridTracks::new(sizes, columns.len(), DVec2::ZERO);
        let (frame, foreground) =
            (node.anchored_rect(cells.size), node.fill().unwrap_or(context.foreground()));
        let (stroke, thickness) = (node.explicit(Common::stroke), node.explicit(Common::thickness));
        builder.node_mut(id).extent = Some(cells.size);
        if columns.is_empty() {
            return Ok(());
        }

        let row_rect = |line| Rect { x1: frame.x1, ..cells.cell_rect(frame, line, 0) };
        let body = usize::from(table.has_headings);
        for line in (body + 1..table.lines.len()).step_by(2) {
            add_panel(builder, 0, row_rect(line), 0.0, foreground.multiply_alpha(0.06))?;
        }
        // An index outside the table, such as a loop's final one, highlights nothing.
        for (row, column) in highlights {
            let rows = (table.lines.len() - table.first_row) as i64;
            if (0..rows).contains(&row) && (0..columns.len() as i64).contains(&column.unwrap_or(0))
            {
                let line = row as usize + table.first_row;
                let rect =
                    column.map_or(row_rect(line), |at| cells.cell_rect(frame, line, at as usize));
                add_panel(
                    builder,
                    1,
                    rect,
                    0.25 * em,
                    context.theme().primary.multiply_alpha(0.3),
                )?;
            }
        }
        let under_headings = table.has_headings.then(|| (row_rect(0).y0, 0.75));
        let rules = [(frame.y1, 0.3), (frame.y0, 0.3)].into_iter().chain(under_headings);
        for (y, opacity) in rules {
            let rule = [
                Endpoints::from.with(DVec2::new(frame.x0, y)),
                Endpoints::to.with(DVec2::new(frame.x1, y)),
                Common::stroke.with(stroke.unwrap_or(foreground.multiply_alpha(opacity))),
                Common::thickness.with(thickness.unwrap_or(em / 16.0)),
            ];
            builder.add_part(LineElem::KIND, PartKey::Unnamed(2), &rule)?;
        }

        let (cell_name, heading_name) = (Symbol::new("cell"), Symbol::new("heading"));
        for (line, row_cells) in table.lines.iter().enumerate() {
            for (index, (cell, column)) in row_cells.iter().zip(&columns).enumerate() {
                let content_rect =
                    cells.cell_rect(frame, line, index).inflate(-PADDING.x * em, 0.0);
                let left = match cell.integer_width.filter(|_| line >= body) {
                    Some(integer_width) => {
                        content_rect.center().x
                            + (column.integer_width - column.fraction_width) / 2.0
                            - integer_width
                    }
                    None if column.has_numbers || column.widest_text < NARROW_COLUMN_WIDTH * em => {
                        content_rect.center().x - cell.size.x / 2.0
                    }
                    None => content_rect.x0,
                };
                let at = DVec2::new(left + cell.size.x / 2.0, content_rect.center().y);
                let properties = [
                    Common::at.with(at),
                    TextElem::content.with(Value::text(&cell.content)),
                    Font::weight.with(if line < body {
                        f64::from(HEADING_WEIGHT).into()
                    } else {
                        Value::None
                    }),
                ];
                let keys = [line.saturating_sub(table.first_row).into(), index.into()];
                let part = match line < table.first_row {
                    true => PartKey::Named(heading_name, &keys[1..]),
                    false => PartKey::Named(cell_name, &keys),
                };
                builder.add_part(TextElem::KIND, part, &properties)?;
            }
        }
        Ok(())
    }

    /// Parts are relative to the anchor, so that a new row does not drift as the table grows.
    fn content_transform(
        &self,
        _: &mut GeometryContext,
        _: NodeId,
        own: WorldTransform,
    ) -> Result<WorldTransform> {
        Ok(own.with_pixel_units(Point::ZERO))
    }
}
