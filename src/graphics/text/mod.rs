//! Shaped text. A block is in em units, so one block serves every font size.

mod placement;
mod typeset;

use std::sync::Arc;

use kurbo::{Affine, BezPath, Rect, Shape, Size};

use super::font_file::{is_font_file, load_font_file};
use super::fonts::FontData;
use super::glyph::Glyph;
use super::maths::MathsError;
use super::resources::{Resource, Resources};
use crate::base::colour::Colour;
use crate::base::rich_text::{RichStr, RichText};
use crate::base::symbol::Symbol;

/// The default distance between baselines, in em.
pub const LINE_HEIGHT: f64 = 1.25;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Align {
    /// Left, or right for text that reads from the right.
    #[default]
    Start,
    Left,
    Centre,
    Right,
}

#[derive(Clone, Debug, PartialEq)]
pub struct TextStyle {
    /// A family name or the path of a font file; by default the built-in Inter.
    pub font: Option<Arc<str>>,
    pub weight: f32,
    pub is_italic: bool,
    /// The distance between baselines, in em.
    pub line_height: f64,
    pub align: Align,
    /// The longest line, in em.
    pub wrap: Option<f64>,
    /// A BCP 47 tag.
    pub language: Symbol,
}

impl TextStyle {
    pub fn new(language: Symbol) -> Self {
        Self {
            font: None,
            weight: 400.0,
            is_italic: false,
            line_height: LINE_HEIGHT,
            align: Align::Start,
            wrap: None,
            language,
        }
    }
}

/// Lines of text, centred on the origin with y up.
#[derive(Clone, Debug)]
pub struct TextBlock {
    /// The longest line by the height of all lines.
    pub size: Size,
    /// Characters that no font has, each once.
    pub missing_characters: Vec<char>,
    /// Whether the style names a font that is not installed.
    pub missing_font: bool,
    /// Errors in the inline maths, which is then shown as its source.
    pub errors: Vec<MathsError>,
    /// The fonts in use that are not built in.
    pub fonts: Vec<FontData>,
    /// The y of the first line's baseline.
    pub baseline: f64,
    /// The bounding box of all glyphs, which may exceed `size`.
    pub ink_bounds: Rect,
    /// In reading order, without spaces.
    pub glyphs: Vec<PositionedGlyph>,
    pub content: RichText,
}

#[derive(Clone, Debug)]
pub struct PositionedGlyph {
    pub glyph: Arc<Glyph>,
    pub transform: Affine,
    /// Overrides the colour of the text item.
    pub colour: Option<Colour>,
    /// Where its characters start in the content, once tabs are expanded and maths is taken out.
    pub offset: usize,
    /// Equal for glyphs that may be matched when two texts are interpolated.
    pub key: u64,
    /// The innermost `\part` of a formula that contains it, or in a text, `RunStyle::part_path`.
    pub part: Option<Symbol>,
}

impl PartialEq for PositionedGlyph {
    fn eq(&self, other: &Self) -> bool {
        (self.transform, self.colour) == (other.transform, other.colour)
            && self.glyph == other.glyph
    }
}

impl PartialEq for TextBlock {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other) || (self.content == other.content && self.glyphs == other.glyphs)
    }
}

// With this, an `Arc` of a block compares by pointer first.
impl Eq for TextBlock {}

impl PositionedGlyph {
    /// The glyph's own colour with the alpha of `text_colour`, or else `text_colour`.
    pub fn resolve_colour(&self, text_colour: Colour) -> Colour {
        self.colour.map_or(text_colour, |colour| colour.multiply_alpha(text_colour.alpha().into()))
    }

    pub fn bounds(&self) -> Rect {
        self.transform.transform_rect_bbox(self.glyph.bounds)
    }

    /// The outline in the block's units. That of a colour glyph is a disc of about its size.
    pub fn outline(&self) -> BezPath {
        match self.glyph.colour_bitmap {
            Some(_) => self.transform * kurbo::Circle::new((0.62, 0.35), 0.55).to_path(1e-3),
            None => self.transform * &*self.glyph.outline,
        }
    }
}

impl TextBlock {
    /// A block of glyphs that are already positioned.
    pub fn from_glyphs(
        content: impl Into<RichText>,
        size: Size,
        glyphs: Vec<PositionedGlyph>,
    ) -> Self {
        let ink_bounds = compute_ink_bounds(&glyphs);
        let (missing_characters, errors, fonts, content) =
            (Vec::new(), Vec::new(), Vec::new(), content.into());
        let (missing_font, baseline) = (false, 0.0);
        Self {
            size,
            missing_characters,
            missing_font,
            errors,
            fonts,
            baseline,
            ink_bounds,
            glyphs,
            content,
        }
    }

    pub fn outline(&self) -> BezPath {
        self.glyphs.iter().flat_map(PositionedGlyph::outline).collect()
    }
}

/// The bounding box of `glyphs`.
pub fn compute_ink_bounds<'a>(glyphs: impl IntoIterator<Item = &'a PositionedGlyph>) -> Rect {
    glyphs.into_iter().map(PositionedGlyph::bounds).reduce(|a, b| a.union(b)).unwrap_or_default()
}

impl Resource for TextBlock {
    fn byte_size(&self) -> usize {
        self.content.source().len() + self.glyphs.capacity() * size_of::<PositionedGlyph>()
    }
}

/// Lays out the spans of `content` as one paragraph.
pub fn shape<'a>(
    resources: &Resources,
    content: impl Into<RichStr<'a>>,
    style: &TextStyle,
) -> Arc<TextBlock> {
    let content = content.into();
    let TextStyle { font, weight, is_italic, line_height, align, wrap, language } = style;
    let file = font.as_deref().filter(|font| is_font_file(font));
    let file_family = file.and_then(|path| load_font_file(resources, path).ok());
    let family = file_family.as_deref().or(font.as_deref());
    let macros = content.has_maths().then(|| resources.macros());
    let metrics = (weight.to_bits(), line_height.to_bits(), wrap.map(f64::to_bits));
    let key = (content, macros, family, is_italic, metrics, align, language);
    resources.get_or_compute(key, || {
        let mut block = typeset::typeset(resources, content, style, family);
        block.glyphs.shrink_to_fit();
        resources.record_font_usage(|usage| usage.record(&block, style));
        block
    })
}

/// Whether `character` is in the blocks of Hebrew, Arabic and the scripts between them.
pub(super) fn is_right_to_left_character(character: char) -> bool {
    ('\u{590}'..='\u{8ff}').contains(&character)
}

/// The text with plain line ends, and with each tab as spaces up to the next fourth column.
pub fn expand_tabs(text: &str) -> String {
    expand_tabs_from(text, &mut 0)
}

/// [`expand_tabs`] for `text` that starts at `column`, which is advanced to its end.
fn expand_tabs_from(text: &str, column: &mut usize) -> String {
    let mut expanded = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\r' => continue,
            '\t' => {
                expanded.push_str(&"    "[*column % 4..]);
                *column = 0;
                continue;
            }
            '\n' => *column = 0,
            _ => *column += 1,
        }
        expanded.push(character);
    }
    expanded
}
