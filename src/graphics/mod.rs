//! The display list and what it is made of: paths, text, maths and images.

pub mod bitmap;
pub mod boolean;
pub mod cache;
pub mod depth;
pub mod display_list;
pub mod font_file;
pub mod fonts;
pub mod glyph;
pub mod glyph_interpolation;
pub mod highlight;
pub mod image;
mod matching;
pub mod markers;
pub mod maths;
pub mod morph;
mod paint;
pub mod path_ops;
pub mod photo;
pub mod resources;
pub mod taper;
pub mod text;
pub mod transition;
pub mod xml;

#[cfg(test)]
pub(crate) mod tests;

pub use self::resources::Resources;
