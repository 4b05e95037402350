//! `transitions`: a machine's table, with a row for each state.

mod grid;

use glam::DVec2;

use self::grid::{Grid, HEADING_WEIGHT, build_headings, measure_grid};
use super::line::{Endpoints, LineElem};
use super::machine_view::{MachineView, MachineViewProperties};
use super::rect::{RectElem, add_filled_rect};
use super::state_graph::{GraphKind, StateGraph};
use super::state_highlights::Highlights;
use super::state_labels::{LabelStyle, MIN_LEGIBLE_FONT_SIZE, StateLabels, format_set, join_items};
use super::text::{self, TextElem};
use crate::base::colour::Colour;
use crate::base::diagnostic::Result;
use crate::base::rich_text::RichText;
use crate::base::symbol::Symbol;
use crate::graphics::text::{Align, TextStyle};
use crate::scene_graph::build::{Builder, PartKey};
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::node::NodeId;
use crate::schema::{Anchored, Common, ElementKind, Font};
use crate::value::Value;
use crate::value::text::format_brief;

pub const ELEMENTS: &[ElementKind] = &[TransitionsElem::KIND];

element! {
    /// A machine's table, which follows it as it runs.
    pub struct TransitionsElem: "transitions" {}
    include: [MachineViewProperties, Font, Anchored];
    capabilities: { generates_children: true, passes_style: true };
}

const FONT_SIZE: f64 = 22.0;
/// How far columns and rows may grow to fill an explicit `size`.
const MAX_STRETCH: DVec2 = DVec2::new(1.8, 1.4);
/// The characters in a line of a heading, tried in turn.
const LINE_LENGTHS: [usize; 4] = [usize::MAX, 16, 11, 8];

impl Element for TransitionsElem {
    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let view = MachineView::new(builder, id)?;
        let graph = StateGraph::for_machine(builder, &view, false)?;
        let (context, node) = (builder.partial.frame, builder.node(id));
        let size = node.get(MachineViewProperties::size).map(DVec2::abs);
        let available_size = size.unwrap_or(context.program.stage.size - 60.0);
        let preferred_font_size = node.explicit(Font::font_size).unwrap_or(FONT_SIZE).max(0.0);
        let font = TextStyle { align: Align::Centre, ..text::get_text_style(node, context) };

        let labels = StateLabels::new(&view, &graph, context.language);
        let variables = if labels.has_names { &[][..] } else { &graph.varying };
        let has_empty_moves =
            graph.transitions.iter().any(|it| it.event == view.event_indices.len());
        let event_count = view.event_indices.len() + usize::from(has_empty_moves);
        builder.budget.charge(graph.values.len() * event_count * 100)?;
        let rows = format_rows(&graph, &labels, variables, event_count);
        let mut cell_sizes = vec![DVec2::ONE; rows[0].len()];
        for (column, cell) in rows.iter().flat_map(|row| row.iter().enumerate()) {
            let size = text::typeset(context.resources, cell, &font, builder.budget)?.size;
            cell_sizes[column] = cell_sizes[column].max(DVec2::new(size.width, size.height));
        }

        // Headings wrap as far as that lets the text grow. Keys alone are the last resort.
        let font_size =
            |grid: &Grid| (available_size / grid.size).min_element().min(preferred_font_size);
        let mut best: Option<Grid> = None;
        for (line_length, has_titles) in
            LINE_LENGTHS.map(|line_length| (line_length, true)).into_iter().chain([(0, false)])
        {
            let best_font_size = best.as_ref().map(font_size);
            if best_font_size.is_some_and(|size| {
                size >= if has_titles {
                    preferred_font_size
                } else {
                    MIN_LEGIBLE_FONT_SIZE.min(preferred_font_size)
                }
            }) {
                break;
            }
            let headings =
                build_headings(builder, &view, variables, event_count, line_length, has_titles);
            let grid = measure_grid(builder, headings, &cell_sizes, rows.len(), &font)?;
            if best_font_size.is_none_or(|size| font_size(&grid) > size * 1.02) {
                best = Some(grid);
            }
        }
        let grid = best.expect("the first grid is always kept");
        let em = font_size(&grid);
        let scale = size.map_or(DVec2::splat(em), |size| (size / grid.size).min(MAX_STRETCH * em));
        builder.node_mut(id).extent = Some(size.unwrap_or(grid.size * scale));
        TransitionTable { grid, scale, em, first_event: 1 + variables.len() }
            .add_parts(builder, id, &view, &graph, &rows)
    }
}

/// For each state: its name, its `variables`, and the targets of each event.
fn format_rows(
    graph: &StateGraph,
    labels: &StateLabels,
    variables: &[usize],
    event_count: usize,
) -> Vec<Vec<RichText>> {
    let names =
        Vec::from_iter((0..graph.values.len()).map(|it| labels.format(it, LabelStyle::Cell)));
    let mut transitions = graph.transitions.iter().peekable();
    let format_row = |(state, values): (usize, &Vec<Value>)| {
        let mut row = vec![names[state].clone()];
        row.extend(
            variables.iter().map(|&variable| RichText::from(format_brief(&values[variable]))),
        );
        for event in 0..event_count {
            let cell = std::iter::from_fn(|| {
                transitions.next_if(|it| (it.from, it.event) == (state, event))
            });
            let targets = Vec::from_iter(cell.map(|it| names[it.to].clone()));
            row.push(match graph.kind {
                _ if targets.is_empty() => "–".into(),
                GraphKind::Nondeterministic => format_set(targets, usize::MAX),
                _ => join_items(targets, usize::MAX),
            });
        }
        row
    };
    graph.values.iter().enumerate().map(format_row).collect()
}

struct TransitionTable {
    grid: Grid,
    /// Pixels for each unit of the grid.
    scale: DVec2,
    em: f64,
    first_event: usize,
}

impl TransitionTable {
    /// A point measured from the grid's top left corner.
    fn to_pixels(&self, x: f64, y: f64) -> DVec2 {
        (DVec2::new(x, y) - self.grid.size / 2.0) * self.scale * DVec2::new(1.0, -1.0)
    }

    fn add_panel(
        &self,
        builder: &mut Builder,
        number: u64,
        centre: DVec2,
        size: DVec2,
        fill: Colour,
    ) -> Result<()> {
        add_filled_rect(
            builder,
            number,
            self.to_pixels(centre.x, centre.y),
            size * self.scale,
            0.3 * self.em,
            fill,
        )
    }

    fn add_parts(
        &self,
        builder: &mut Builder,
        id: NodeId,
        view: &MachineView,
        graph: &StateGraph,
        rows: &[Vec<RichText>],
    ) -> Result<()> {
        let highlights = Highlights::new(builder, view, graph)?;
        let labels = StateLabels::new(view, graph, builder.partial.frame.language);
        let Grid { headings, widths, heading_height, row_height, size } = &self.grid;
        let (context, node) = (builder.partial.frame, builder.node(id));
        let (foreground, background, accent) = (
            node.fill().unwrap_or(context.foreground()),
            context.background(),
            context.theme().primary,
        );
        let stroke = node.explicit(Common::stroke).unwrap_or(foreground.mix(background, 0.45));
        let thickness = node.explicit(Common::thickness).unwrap_or(self.em / 14.0);
        let lefts = Vec::from_iter(
            widths.iter().scan(0.0, |x, width| Some(std::mem::replace(x, *x + width))),
        );
        let centre = |row: usize, column: usize| {
            DVec2::new(
                lefts[column] + widths[column] / 2.0,
                heading_height + row_height * (row as f64 + 0.5),
            )
        };

        for (row, &is_active) in highlights.is_active.iter().enumerate() {
            let stripe = foreground.multiply_alpha(if row % 2 == 1 { 0.05 } else { 0.0 });
            let fill = if is_active { accent.multiply_alpha(0.25) } else { stripe };
            self.add_panel(
                builder,
                0,
                centre(row, 0).with_x(size.x / 2.0),
                DVec2::new(size.x, *row_height),
                fill,
            )?;
        }
        let mut cells =
            Vec::from_iter(highlights.transitions.iter().map(|it| (it.from, it.event, accent)));
        cells.dedup_by_key(|&mut (row, event, _)| (row, event));
        let current = highlights.is_active.iter().position(|&is_active| is_active);
        cells.extend(
            current
                .zip(highlights.rejected_event)
                .map(|(row, event)| (row, event, context.theme().error)),
        );
        for (row, event, highlight) in cells {
            let column = self.first_event + event;
            self.add_panel(
                builder,
                1,
                centre(row, column),
                DVec2::new(widths[column], *row_height),
                highlight.multiply_alpha(0.5 * highlights.intensity),
            )?;
        }
        let divider = lefts.get(self.first_event).map(|&x| [(x, 0.0), (x, size.y)]);
        for [from, to] in
            divider.into_iter().chain([[(0.0, *heading_height), (size.x, *heading_height)]])
        {
            let rule = [
                Endpoints::from.with(self.to_pixels(from.0, from.1)),
                Endpoints::to.with(self.to_pixels(to.0, to.1)),
                Common::stroke.with(stroke),
                Common::thickness.with(thickness),
            ];
            builder.add_part(LineElem::KIND, PartKey::Unnamed(2), &rule)?;
        }

        let text_properties = |content: Value, at: DVec2, fill: Colour| {
            vec![
                Common::at.with(at),
                TextElem::content.with(content),
                Font::font_size.with(self.em),
                Common::fill.with(fill),
            ]
        };
        for (column, heading) in headings.iter().enumerate().skip(1) {
            let event = column.checked_sub(self.first_event);
            let fill = if event.is_some() { foreground } else { foreground.mix(background, 0.3) };
            let mut properties = text_properties(
                Value::text(heading),
                self.to_pixels(centre(0, column).x, heading_height - 0.15),
                fill,
            );
            properties.extend([
                Anchored::anchor.with(Value::word("bottom")),
                Font::weight.with(f64::from(HEADING_WEIGHT)),
            ]);
            let event_index = event.and_then(|event| view.event_indices.get(event).copied());
            let external = event_index.filter(|&it| !view.machine.event_of(it).is_internal);
            properties
                .extend(external.map(|it| Common::click.with(view.machine.instance_value(it))));
            builder.add_part(
                TextElem::KIND,
                PartKey::Named(Symbol::new("heading"), &[column.into()]),
                &properties,
            )?;
        }
        for (row, cells) in rows.iter().enumerate() {
            for (column, cell) in cells.iter().enumerate() {
                let is_variable = (1..self.first_event).contains(&column);
                let fill = if is_variable { foreground.mix(background, 0.2) } else { foreground };
                let DVec2 { x, y } = centre(row, column);
                let mut properties = text_properties(Value::text(cell), self.to_pixels(x, y), fill);
                properties
                    .extend((column == 0).then(|| Font::weight.with(f64::from(HEADING_WEIGHT))));
                let keys = [labels.get_key(row), column.into()];
                builder.add_part(
                    TextElem::KIND,
                    PartKey::Named(Symbol::new("cell"), &keys),
                    &properties,
                )?;
            }
            if graph.accepting[row] {
                let DVec2 { x, y } = centre(row, 0);
                let ring = [
                    Common::at.with(self.to_pixels(x, y)),
                    RectElem::size.with(DVec2::new(
                        (widths[0] - 0.2) * self.em,
                        (row_height - 0.2) * self.em,
                    )),
                    RectElem::corner.with(self.em),
                    Common::fill.with(Value::None),
                    Common::stroke.with(foreground),
                    Common::thickness.with(self.em / 14.0),
                ];
                builder.add_part(RectElem::KIND, PartKey::Unnamed(3), &ring)?;
            }
        }
        Ok(())
    }
}
