//! Outlines of the items of a ratex layout.

use std::hash::BuildHasher;
use std::sync::Arc;

use kurbo::{Affine, BezPath, Cap, Rect, Shape, Stroke, StrokeOpts};
use parley::fontique::Blob;
use ratex_font::{FontId, katex_ttf_glyph_char};
use ratex_types::color::Color;
use ratex_types::display_item::DisplayItem;
use ratex_types::path_command::PathCommand;
use rustc_hash::FxBuildHasher;
use skrifa::{FontRef, MetadataProvider};

use crate::graphics::fonts::FontData;
use crate::graphics::glyph::Glyph;
use crate::graphics::resources::{Resource, Resources};

/// Cached for its `Blob` id, which is part of the cache key of each glyph.
struct MathsFont(FontData);

impl Resource for MathsFont {
    /// The file is linked into the program.
    fn byte_size(&self) -> usize {
        0
    }
}

/// The glyph for the character `code` in the maths font named `font`, if it has one.
pub fn maths_glyph(resources: &Resources, font: &str, code: u32) -> Option<Arc<Glyph>> {
    let id = FontId::parse(font)?;
    let load_font = || -> Result<_, ()> {
        let bytes = ratex_katex_fonts::ttf_bytes(&format!("KaTeX_{font}.ttf")).ok_or(())?;
        Ok(MathsFont(FontData::new(Blob::new(Arc::new(bytes)), 0)))
    };
    let MathsFont(data) = &*resources.try_get_or_compute(id, load_font).ok()?;
    let glyph = FontRef::new(data.data.data()).ok()?.charmap().map(katex_ttf_glyph_char(id, code));
    let id = glyph.filter(|glyph| glyph.to_u32() != 0)?.to_u32();
    Some(Glyph::load(resources, &data.into(), id, &String::from_iter(char::from_u32(code)), false))
}

pub fn item_colour(item: &DisplayItem) -> Color {
    match item {
        DisplayItem::GlyphPath { color, .. }
        | DisplayItem::Line { color, .. }
        | DisplayItem::Rect { color, .. }
        | DisplayItem::Path { color, .. } => *color,
    }
}

/// Equal for the same character at any size, and for all rules.
pub fn item_key(item: &DisplayItem) -> u64 {
    match item {
        DisplayItem::GlyphPath { font, char_code, .. } => compute_glyph_key(font, *char_code),
        DisplayItem::Line { .. } | DisplayItem::Rect { .. } => compute_rule_key(),
        DisplayItem::Path { commands, .. } => compute_glyph_key("path", commands.len() as u32),
    }
}

pub fn compute_glyph_key(font: &str, code: u32) -> u64 {
    FxBuildHasher.hash_one((if font.starts_with("Size") { "Main-Regular" } else { font }, code))
}

pub fn compute_rule_key() -> u64 {
    compute_glyph_key("rule", 0)
}

/// The outline of a rule or a stretched sign, with y up. Glyphs have none.
pub fn item_outline(item: &DisplayItem) -> BezPath {
    let stroked = |path: BezPath, stroke: Stroke| {
        kurbo::stroke(path, &stroke.with_caps(Cap::Butt), &StrokeOpts::default(), 1e-3)
    };
    let y_down_path = match *item {
        DisplayItem::GlyphPath { .. } => BezPath::new(),
        DisplayItem::Line { x, y, width, thickness, dashed: true, .. } if width < 1e3 => {
            let line = kurbo::Line::new((x, y), (x + width, y)).to_path(0.0);
            stroked(line, Stroke::new(thickness).with_dashes(0.0, [0.16, 0.12]))
        }
        DisplayItem::Line { x, y, width, thickness, .. } => {
            Rect::new(x, y - thickness / 2.0, x + width, y + thickness / 2.0).to_path(0.0)
        }
        DisplayItem::Rect { x, y, width, height, .. } => {
            Rect::new(x, y, x + width, y + height).to_path(0.0)
        }
        DisplayItem::Path { x, y, ref commands, fill, .. } => {
            let path = Affine::translate((x, y)) * convert_path(commands);
            if fill { path } else { stroked(path, Stroke::new(0.046)) }
        }
    };
    Affine::FLIP_Y * y_down_path
}

fn convert_path(commands: &[PathCommand]) -> BezPath {
    let mut path = BezPath::new();
    for command in commands.iter().skip_while(|c| !matches!(c, PathCommand::MoveTo { .. })) {
        match *command {
            PathCommand::MoveTo { x, y } => path.move_to((x, y)),
            PathCommand::LineTo { x, y } => path.line_to((x, y)),
            PathCommand::QuadTo { x1, y1, x, y } => path.quad_to((x1, y1), (x, y)),
            PathCommand::CubicTo { x1, y1, x2, y2, x, y } => {
                path.curve_to((x1, y1), (x2, y2), (x, y));
            }
            PathCommand::Close => path.close_path(),
        }
    }
    path
}
