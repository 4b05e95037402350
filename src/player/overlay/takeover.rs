//! The notice that the viewer has stopped the script, which is also the button that resumes it.

use kurbo::{Point, Rect};

use super::OverlayBuilder;
use crate::translation::Labels;

const EM: f64 = 15.0;
const HEIGHT: f64 = 40.0;
const MARGIN: f64 = 10.0;
const PADDING: f64 = 16.0;

/// Draws it in the top right corner and returns its bounds.
pub fn draw(builder: &mut OverlayBuilder, labels: &Labels, mentions_space: bool) -> Rect {
    let max_width = (builder.area.width() / 2.0 - 2.0 * PADDING) / EM;
    let key = if mentions_space { " (Space)" } else { "" };
    let notice = builder.shape_truncated(labels.get("You are in control."), 450.0, max_width);
    let action = format!("{}{key}", labels.get("Resume the lesson"));
    let action = builder.shape_truncated(&action, 650.0, max_width);
    let width = (notice.size.width + action.size.width) * EM + 3.0 * PADDING;
    let corner = Point::new(builder.area.x1 - MARGIN, builder.area.y1 - MARGIN);
    let panel = Rect::from_points(corner, corner - (width, HEIGHT));
    builder.add_panel(panel, builder.theme.primary);
    let action_left = panel.x1 - PADDING - action.size.width * EM;
    builder.add_text(
        notice,
        Point::new(panel.x0 + PADDING, panel.center().y),
        EM,
        builder.theme.foreground,
    );
    builder.add_text(action, Point::new(action_left, panel.center().y), EM, builder.theme.primary);
    panel
}
