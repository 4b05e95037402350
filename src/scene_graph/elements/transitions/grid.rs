//! The headings and dimensions of a transition table, in em.

use glam::DVec2;

use crate::base::diagnostic::Result;
use crate::base::rich_text::RichText;
use crate::graphics::text::TextStyle;
use crate::scene_graph::build::Builder;
use crate::scene_graph::elements::machine_view::MachineView;
use crate::scene_graph::elements::state_labels::{self, EMPTY_MOVE};
use crate::scene_graph::elements::text;

/// This and the paddings are in em.
const MIN_ROW_HEIGHT: f64 = 1.5;
const ROW_PADDING: f64 = 0.25;
const PADDING: f64 = 0.8;
pub const HEADING_WEIGHT: f32 = 600.0;

/// The first column names the state, the next show its variables, and the rest are events.
pub struct Grid {
    pub headings: Vec<RichText>,
    pub widths: Vec<f64>,
    pub heading_height: f64,
    pub row_height: f64,
    pub size: DVec2,
}

pub fn build_headings(
    builder: &Builder,
    view: &MachineView,
    variables: &[usize],
    event_count: usize,
    line_length: usize,
    has_titles: bool,
) -> Vec<RichText> {
    let variable = |&index: &usize| {
        wrap_words(
            view.machine.variables[index].name.as_str().replace('_', " ").into(),
            line_length,
        )
    };
    let event = |event: usize| {
        if event == view.event_indices.len() {
            return EMPTY_MOVE.into();
        }
        let mut title =
            wrap_words(state_labels::format_event_title(builder, view, event, false), line_length);
        match state_labels::find_unique_key(view, event) {
            Some(key) if key.eq_ignore_ascii_case(title.source()) => title,
            Some(key) if has_titles => {
                title.push_str(&format!("\n{key}"));
                title
            }
            Some(key) => key.into(),
            None => title,
        }
    };
    let events = (0..event_count).map(event);
    [RichText::default()].into_iter().chain(variables.iter().map(variable)).chain(events).collect()
}

/// Breaks `text` between words into lines of about `line_length` characters.
fn wrap_words(text: RichText, line_length: usize) -> RichText {
    // A line break inside a formula would invalidate it, and splitting would drop the styles.
    if text.has_maths() || !text.styles().is_empty() {
        return text;
    }
    let mut lines: Vec<String> = Vec::new();
    for word in text.source().split(' ') {
        let fits = |last: &&mut String| last.chars().count() + word.chars().count() < line_length;
        match lines.last_mut().filter(fits) {
            Some(last) => *last += &format!(" {word}"),
            None => lines.push(word.into()),
        }
    }
    lines.join("\n").into()
}

/// `cells` holds the greatest width and height of the cells in each column.
pub fn measure_grid(
    builder: &mut Builder,
    headings: Vec<RichText>,
    cells: &[DVec2],
    rows: usize,
    font: &TextStyle,
) -> Result<Grid> {
    let bold = TextStyle { weight: HEADING_WEIGHT, ..font.clone() };
    let (mut widths, mut heading_height) = (Vec::new(), MIN_ROW_HEIGHT);
    for (heading, cell) in headings.iter().zip(cells) {
        let size =
            text::typeset(builder.partial.frame.resources, heading, &bold, builder.budget)?.size;
        widths.push(size.width.max(cell.x) + PADDING);
        heading_height = heading_height.max(size.height + 0.3);
    }
    let row_height = cells.iter().map(|cell| cell.y + ROW_PADDING).fold(MIN_ROW_HEIGHT, f64::max);
    let size = DVec2::new(widths.iter().sum(), heading_height + row_height * rows as f64);
    Ok(Grid { headings, widths, heading_height, row_height, size })
}
