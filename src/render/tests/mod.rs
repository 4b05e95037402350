//! Tests of both back ends, and helpers for building and rendering display lists.

pub mod cpu;
mod images;
mod svg;
mod text;

use std::sync::Arc;

use kurbo::{Affine, BezPath, Size};

use super::cpu::CpuRenderer;
use crate::base::colour::Colour;
use crate::base::rich_text::RichStr;
use crate::graphics::display_list::{DisplayList, Geometry, Item, Stroke};
use crate::graphics::tests::{RED, RESOURCES, assert_near, english_style, path, shape};
use crate::graphics::text::TextStyle;

pub fn geometry(data: &str) -> Geometry {
    Geometry::Path(Arc::new(path(data)))
}

pub fn filled_item(geometry: Geometry, transform: Affine, colour: Colour) -> Item {
    Item::Shape { geometry, transform, fill: Some(colour.into()), stroke: None }
}

pub fn stroked_item(geometry: Geometry, width: f64, dash: &[f64]) -> Item {
    let stroke = Stroke { paint: RED.into(), width, dash: (!dash.is_empty()).then(|| dash.into()) };
    Item::Shape { geometry, transform: Affine::IDENTITY, fill: None, stroke: Some(stroke) }
}

pub fn text_item<'a>(content: impl Into<RichStr<'a>>, transform: Affine) -> Item {
    Item::Text { block: shape(content, &english_style()), transform, paint: Colour::BLACK.into() }
}

/// A square stage with a transparent background.
pub fn display_list(side: u32, items: Vec<Item>) -> DisplayList {
    let size = Size::new(side.into(), side.into());
    DisplayList {
        size,
        background: Colour::TRANSPARENT.into(),
        pixel_art: false,
        items,
        overlay: Vec::new(),
    }
}

pub fn render(display_list: &DisplayList) -> CpuRenderer {
    let mut renderer =
        CpuRenderer::new(display_list.size.width as u32, display_list.size.height as u32);
    renderer.draw(display_list);
    renderer
}

pub fn pixels(renderer: &CpuRenderer) -> &[[u8; 4]] {
    renderer.pixels().as_chunks().0
}

pub fn pixel(renderer: &CpuRenderer, x: u32, y: u32) -> [u8; 4] {
    pixels(renderer)[(y * renderer.width() + x) as usize]
}

/// The sum of all alpha values, in pixels.
pub fn covered_area(renderer: &CpuRenderer) -> f64 {
    pixels(renderer).iter().map(|pixel| f64::from(pixel[3]) / 255.0).sum()
}
