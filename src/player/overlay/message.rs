//! An error or a warning, as the terminal shows it, at the top of the stage.

use kurbo::{Point, Rect};

use super::OverlayBuilder;
use crate::graphics::fonts::MONOSPACE;
use crate::graphics::text::{TextStyle, shape};

const MAX_LINES: usize = 24;
const MARGIN: f64 = 16.0;
const PADDING: f64 = 20.0;
const HEADLINE_FONT_SIZE: f64 = 21.0;
const DETAILS_FONT_SIZE: f64 = 16.0;

/// Returns the panel's bounds.
pub fn draw(builder: &mut OverlayBuilder, text: &str, is_error: bool) -> Rect {
    let colour = if is_error { builder.theme.error } else { builder.theme.accent };
    let area = builder.area.inset(-MARGIN);
    let width = area.width().min(1100.0);
    let text_width = width - 2.0 * PADDING;
    let mut lines = text.lines().skip_while(|line| line.trim().is_empty());
    let headline = lines.next().unwrap_or_default().trim();
    let headline = shape(
        &builder.resources,
        headline,
        &TextStyle { wrap: Some(text_width / HEADLINE_FONT_SIZE), ..builder.text_style(600.0) },
    );
    let details: Vec<_> = lines.take(MAX_LINES).collect();
    let style = TextStyle {
        font: Some(MONOSPACE.into()),
        wrap: Some(text_width / DETAILS_FONT_SIZE),
        ..builder.text_style(400.0)
    };
    let details = shape(&builder.resources, details.join("\n").trim_end(), &style);

    let heights =
        [headline.size.height * HEADLINE_FONT_SIZE + 8.0, details.size.height * DETAILS_FONT_SIZE];
    let scale = ((area.height() - 2.0 * PADDING) / (heights[0] + heights[1])).clamp(0.1, 1.0);
    let height = (heights[0] + heights[1]) * scale + 1.7 * PADDING;
    let panel = Rect::new(-width / 2.0, area.y1 - height, width / 2.0, area.y1);
    builder.add_panel(panel, colour);
    let (left, top) = (panel.x0 + PADDING, panel.y1 - 0.7 * PADDING);
    let middle = |before: f64, block_height: f64| {
        Point::new(left, top - (before + block_height / 2.0) * scale)
    };
    builder.add_text(headline, middle(0.0, heights[0]), HEADLINE_FONT_SIZE * scale, colour);
    builder.add_text(
        details,
        middle(heights[0], heights[1]),
        DETAILS_FONT_SIZE * scale,
        builder.theme.foreground,
    );
    panel
}
