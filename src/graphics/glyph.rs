//! One glyph of a font, in em units with y up, read once and shared.

use std::sync::Arc;

use kurbo::{Affine, BezPath, Diagonal2, Join, Rect, Shape, expand_path};
use skrifa::instance::{NormalizedCoord, Size};
use skrifa::outline::{DrawSettings, OutlinePen};
use skrifa::{FontRef, GlyphId, MetadataProvider};
use vello_cpu::{Pixmap, RenderContext};

use super::bitmap::Bitmap;
use super::fonts::FontData;
use super::resources::{Resource, Resources};

#[derive(Debug)]
pub struct Glyph {
    pub bounds: Rect,
    /// Empty for a space or a colour glyph.
    pub outline: Arc<BezPath>,
    /// A colour glyph, and the transform that an image item of it needs.
    pub colour_bitmap: Option<(Arc<Bitmap>, Affine)>,
    /// `None` for a rule or another outline that no font has.
    pub source: Option<GlyphSource>,
}

/// What a format with embedded fonts needs to write a glyph as text.
#[derive(Debug)]
pub struct GlyphSource {
    pub instance: FontInstance,
    pub id: u32,
    /// The characters that it stands for. Empty if an earlier glyph of its cluster has them.
    pub text: Box<str>,
    pub is_emboldened: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct FontInstance {
    pub font: FontData,
    /// Each axis of a variable font that is not at its default, and its value.
    pub variations: Vec<([u8; 4], f32)>,
    /// The same as normalised coordinates, for every axis.
    pub coordinates: Vec<i16>,
}

impl From<&FontData> for FontInstance {
    fn from(font: &FontData) -> Self {
        Self { font: font.clone(), variations: Vec::new(), coordinates: Vec::new() }
    }
}

/// In em, on each side of a stem of a synthetic bold.
pub const BOLD_EXPANSION: f64 = 0.02;

/// Glyphs are equal if they look the same, whichever font they come from.
impl PartialEq for Glyph {
    fn eq(&self, other: &Self) -> bool {
        (self.bounds, &self.outline, &self.colour_bitmap)
            == (other.bounds, &other.outline, &other.colour_bitmap)
    }
}

// With this, an `Arc` of a glyph compares by pointer first.
impl Eq for Glyph {}

impl Resource for Glyph {
    fn byte_size(&self) -> usize {
        size_of_val(self.outline.elements())
            + self.colour_bitmap.as_ref().map_or(0, |(bitmap, _)| bitmap.byte_size())
    }
}

impl Glyph {
    pub fn from_outline(outline: BezPath) -> Self {
        let bounds = outline.bounding_box();
        Self { bounds, outline: Arc::new(outline), colour_bitmap: None, source: None }
    }

    /// Glyph `id` of `instance`, which stands for `text`. A corrupt glyph is blank. With `is_bold`,
    /// it is thickened, for a font that has no bold face.
    pub(super) fn load(
        resources: &Resources,
        instance: &FontInstance,
        id: u32,
        text: &str,
        is_bold: bool,
    ) -> Arc<Self> {
        let FontInstance { font, coordinates, .. } = instance;
        resources.get_or_compute(
            (font.data.id(), font.index, id, coordinates, text, is_bold),
            || {
                let mut glyph = Self::read_from_font(font, id, coordinates)
                    .unwrap_or_else(|| Self::from_outline(BezPath::new()));
                let is_emboldened = is_bold && !glyph.outline.is_empty();
                if is_emboldened {
                    let expansion = Diagonal2::new(BOLD_EXPANSION, BOLD_EXPANSION);
                    glyph = Self::from_outline(expand_path(
                        &*glyph.outline,
                        expansion,
                        Join::Miter,
                        4.0,
                        1e-4,
                    ));
                }
                let source = GlyphSource {
                    instance: instance.clone(),
                    id,
                    text: text.into(),
                    is_emboldened,
                };
                Self { source: Some(source), ..glyph }
            },
        )
    }

    pub fn is_blank(&self) -> bool {
        self.outline.is_empty() && self.colour_bitmap.is_none()
    }

    fn read_from_font(data: &FontData, id: u32, coordinates: &[i16]) -> Option<Self> {
        let font = FontRef::from_index(data.data.data(), data.index).ok()?;
        let glyph = GlyphId::new(id);
        let outline = font.outline_glyphs().get(glyph);
        let strike = font.bitmap_strikes().glyph_for_size(Size::unscaled(), glyph);
        let is_colour = |strike: skrifa::bitmap::BitmapGlyph| {
            !matches!(strike.data, skrifa::bitmap::BitmapData::Mask(_))
        };
        if font.color_glyphs().get(glyph).is_some() || strike.is_some_and(is_colour) {
            return Self::rasterize_colour_glyph(data, id);
        }
        let location: Vec<_> = coordinates.iter().map(|&c| NormalizedCoord::from_bits(c)).collect();
        let mut builder = PathBuilder(BezPath::new());
        outline?.draw(DrawSettings::unhinted(Size::unscaled(), &*location), &mut builder).ok()?;
        let units = font.metrics(Size::unscaled(), &*location).units_per_em.max(1);
        Some(Self::from_outline(Affine::scale(1.0 / f64::from(units)) * builder.0))
    }

    /// Colour glyphs come in several formats, so all become a bitmap.
    fn rasterize_colour_glyph(font: &FontData, id: u32) -> Option<Self> {
        const EM: f64 = 128.0;
        const BOUNDS: Rect = Rect::new(-0.125, -0.375, 1.5, 1.125);
        let (width, height) = ((BOUNDS.width() * EM) as u16, (BOUNDS.height() * EM) as u16);
        let (mut context, mut resources) =
            (RenderContext::new(width, height), vello_cpu::Resources::new());
        let glyph =
            vello_cpu::Glyph { id, x: (-BOUNDS.x0 * EM) as f32, y: (BOUNDS.y1 * EM) as f32 };
        let run = context.glyph_run(&mut resources, font).font_size(EM as f32).hint(false);
        run.fill_glyphs([glyph].into_iter()).ok()?;
        context.flush();
        let mut pixmap = Pixmap::new(width, height);
        context.render(&mut pixmap, &mut resources);
        let pixels = pixmap.data_as_u8_slice().to_vec();
        let bitmap = Bitmap { width: width.into(), height: height.into(), pixels };
        let transform = Affine::scale(1.0 / EM).then_translate(BOUNDS.center().to_vec2());
        let colour_bitmap = Some((Arc::new(bitmap), transform));
        Some(Self { outline: Arc::default(), colour_bitmap, bounds: BOUNDS, source: None })
    }
}

struct PathBuilder(BezPath);

impl OutlinePen for PathBuilder {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.move_to((x, y));
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.0.line_to((x, y));
    }

    fn quad_to(&mut self, x1: f32, y1: f32, x: f32, y: f32) {
        self.0.quad_to((x1, y1), (x, y));
    }

    fn curve_to(&mut self, x1: f32, y1: f32, x2: f32, y2: f32, x: f32, y: f32) {
        self.0.curve_to((x1, y1), (x2, y2), (x, y));
    }

    fn close(&mut self) {
        self.0.close_path();
    }
}
