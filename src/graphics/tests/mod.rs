//! Tests of text shaping, maths layout and path operations, and helpers that `render` shares.

mod maths;
mod paths;
mod text;

use std::sync::{Arc, LazyLock};

use kurbo::{BezPath, Size};

use super::Resources;
use super::text::{TextBlock, TextStyle};
use crate::base::colour::Colour;
use crate::base::files::MemoryFiles;
use crate::base::rich_text::RichStr;
use crate::base::symbol::Symbol;

pub const RED: Colour = Colour::hex(0xff0000);

pub static RESOURCES: LazyLock<Resources> =
    LazyLock::new(|| Resources::new(Arc::new(MemoryFiles::default())));

pub fn shape<'a>(content: impl Into<RichStr<'a>>, style: &TextStyle) -> Arc<TextBlock> {
    super::text::shape(&RESOURCES, content, style)
}

pub fn english_style() -> TextStyle {
    TextStyle::new(Symbol::new("en"))
}

pub fn path(data: &str) -> BezPath {
    BezPath::from_svg(data).unwrap()
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64, tolerance: f64) {
    assert!(
        (actual - expected).abs() <= tolerance,
        "{actual} is not within {tolerance} of {expected}"
    );
}
