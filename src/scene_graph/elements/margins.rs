//! The part of the stage that slides and lists fill.

use glam::DVec2;
use kurbo::Rect;

use crate::scene_graph::FrameContext;

/// In units of [`get_stage_unit`].
const MARGIN: DVec2 = DVec2::new(80.0, 48.0);

/// One pixel of a stage whose shorter side is 720.
pub fn get_stage_unit(context: FrameContext) -> f64 {
    context.program.stage.size.min_element() / 720.0
}

/// The stage without its margins.
pub fn get_content_rect(context: FrameContext) -> Rect {
    let size = context.program.stage.size - 2.0 * MARGIN * get_stage_unit(context);
    Rect::from_center_size((0.0, 0.0), (size.x, size.y))
}
