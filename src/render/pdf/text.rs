//! Writes text as glyphs of embedded fonts, so that it can be selected and searched.

use std::sync::Arc;

use krilla::geom::Point;
use krilla::text::{Font, GlyphId, KrillaGlyph, Tag};
use kurbo::Affine;
use rustc_hash::FxHashMap;

use super::PageWriter;
use super::convert::{convert_fill, convert_stroke};
use crate::graphics::display_list::{Geometry, Paint, Stroke};
use crate::graphics::glyph::{BOLD_EXPANSION, FontInstance, GlyphSource};
use crate::graphics::text::{PositionedGlyph, TextBlock};

/// Text is set at this size and scaled down, since viewers draw tiny fonts coarsely.
const FONT_SIZE: f64 = 100.0;

/// By the font's data, its index and its coordinates.
pub type FontCache = FxHashMap<(u64, u32, Vec<i16>), Option<Font>>;

impl PageWriter<'_, '_> {
    pub(super) fn write_text(&mut self, block: &TextBlock, transform: Affine, paint: &Paint) {
        for run in block.glyphs.chunk_by(is_same_run) {
            let (first, paint) = (&run[0], paint.resolve_glyph_paint(run[0].colour));
            let source = first.glyph.source.as_ref();
            match source.and_then(|source| Some((source, self.load_font(&source.instance)?))) {
                _ if !paint.is_visible() => {}
                Some((source, font)) => self.write_run(run, source, font, transform, &paint),
                None => {
                    let outline = run.iter().flat_map(PositionedGlyph::outline).collect();
                    self.write_shape(
                        &Geometry::Path(Arc::new(outline)),
                        transform,
                        Some(&paint),
                        None,
                    );
                }
            }
        }
    }

    fn load_font(
        &mut self,
        FontInstance { font, variations, coordinates }: &FontInstance,
    ) -> Option<Font> {
        let load = || {
            let variations =
                Vec::from_iter(variations.iter().map(|(axis, value)| (Tag::new(axis), *value)));
            let data: Arc<dyn AsRef<[u8]> + Send + Sync> = Arc::new(font.data.clone());
            Font::new_variable(data.into(), font.index, &variations)
        };
        self.fonts
            .entry((font.data.id(), font.index, coordinates.clone()))
            .or_insert_with(load)
            .clone()
    }

    fn write_run(
        &mut self,
        run: &[PositionedGlyph],
        source: &GlyphSource,
        font: Font,
        transform: Affine,
        paint: &Paint,
    ) {
        // krilla's text has y down, and its advances are in em.
        let to_block = run[0].transform * Affine::FLIP_Y.pre_scale(1.0 / FONT_SIZE);
        let to_em = run[0].transform.inverse();
        let (mut text, mut glyphs) = (String::new(), Vec::<KrillaGlyph>::new());
        let mut pen_x = 0.0;
        for (positioned, source) in
            run.iter().filter_map(|it| Some((it, it.glyph.source.as_ref()?)))
        {
            let position = to_em * positioned.transform.translation().to_point();
            let start = text.len();
            text.push_str(&source.text);
            // The glyphs of one cluster share its characters.
            let range = match glyphs.last_mut() {
                Some(previous) => {
                    previous.x_advance =
                        (position.x - std::mem::replace(&mut pen_x, position.x)) as f32;
                    if source.text.is_empty() {
                        previous.text_range.clone()
                    } else {
                        start..text.len()
                    }
                }
                None => start..text.len(),
            };
            glyphs.push(KrillaGlyph::new(
                GlyphId::new(source.id),
                0.0,
                0.0,
                position.y as f32,
                0.0,
                range,
                None,
            ));
        }
        let paint = paint.apply_transform(to_block.inverse());
        let bold = source
            .is_emboldened
            .then(|| Stroke::new(paint.clone(), 2.0 * BOLD_EXPANSION * FONT_SIZE));
        self.surface.set_fill(Some(convert_fill(&paint)));
        self.surface.set_stroke(bold.as_ref().map(convert_stroke));
        self.with_transform(transform * to_block, |writer| {
            writer.surface.draw_glyphs(
                Point::from_xy(0.0, 0.0),
                &glyphs,
                font,
                &text,
                FONT_SIZE as f32,
                false,
            );
        });
    }
}

/// Whether two glyphs differ only in shape and position, and are on about one line.
fn is_same_run(a: &PositionedGlyph, b: &PositionedGlyph) -> bool {
    let (first, second) = (a.transform.as_coeffs(), b.transform.as_coeffs());
    let is_same_font = match (&a.glyph.source, &b.glyph.source) {
        (Some(a), Some(b)) => a.instance == b.instance && a.is_emboldened == b.is_emboldened,
        (a, b) => a.is_none() && b.is_none(),
    };
    is_same_font
        && a.colour == b.colour
        && first[..4] == second[..4]
        && (first[5] - second[5]).abs() < 0.5
}
