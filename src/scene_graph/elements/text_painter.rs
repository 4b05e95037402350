//! Paints a block of glyphs, for every element that shows text.

use std::sync::Arc;

use glam::DVec2;
use kurbo::{Affine, Rect};

use crate::base::diagnostic::Result;
use crate::graphics::display_list::{Geometry, Item, Paint, Stroke};
use crate::graphics::path_ops::trim_path;
use crate::graphics::text::{PositionedGlyph, TextBlock};
use crate::scene_graph::paint::{EffectState, Painter, ShapeStyle, is_finite};

/// The size in pixels of a block at a font size.
pub fn compute_block_size(block: &TextBlock, font_size: f64) -> DVec2 {
    DVec2::new(block.size.width, block.size.height) * font_size
}

/// Progress of the `write` and `draw` effects. Glyphs appear in order, `window_size` at a time.
pub struct WriteProgress {
    /// In glyphs: where the drawn range starts and ends.
    start: f64,
    position: f64,
    window_size: f64,
}

impl WriteProgress {
    pub fn new(count: usize, effects: EffectState) -> Self {
        let (window_size, done) = ((count as f64 / 4.0).clamp(2.0, 40.0), effects.progress());
        let (range, length) = (effects.get_drawn_range(), count as f64 - 1.0 + window_size);
        let position = if done < 1.0 { range.end * length } else { f64::INFINITY };
        Self { start: range.start * length, position, window_size }
    }

    /// How much of `count` glyphs from the `first` on is written.
    pub fn progress(&self, first: usize, count: usize) -> f64 {
        let progress_at = |position: f64| {
            ((position - first as f64) / (count as f64 - 1.0 + self.window_size)).clamp(0.0, 1.0)
        };
        progress_at(self.position) - progress_at(self.start)
    }
}

/// Paints a text block centred on the origin of `transform`.
pub struct TextPainter {
    pub transform: Affine,
    pub font_size: f64,
    pub paint: ShapeStyle,
    pub effects: EffectState,
}

impl TextPainter {
    /// `progress` returns the write progress of the glyph at an index: first its outline is traced,
    /// and then it is filled.
    pub fn paint_block(
        &self,
        painter: &mut Painter,
        mut block: Arc<TextBlock>,
        progress: impl Fn(usize, &PositionedGlyph) -> f64,
    ) -> Result<()> {
        let Self { transform, font_size, ref paint, effects } = *self;
        if effects.progress() < 1.0 || paint.stroke.is_some() {
            // Charged in advance, since outlines take many times the memory of glyphs.
            let parts = block.glyphs.iter().map(|placed| placed.glyph.outline.elements().len());
            painter.geometry.budget.reserve(500.0 * parts.sum::<usize>() as f64)?;
        }
        let to_pixels = Affine::scale(font_size);
        let fill = paint.fill.clone().unwrap_or(Paint::TRANSPARENT);
        let fill_colour = fill.to_colour();
        let mut trace = |path, stroke| {
            let (geometry, paint) =
                (Geometry::Path(Arc::new(to_pixels * path)), ShapeStyle { fill: None, stroke });
            painter.paint_shape(
                geometry,
                transform,
                paint,
                EffectState { opacity: effects.opacity, ..EffectState::NONE },
            );
        };
        if effects.progress() < 1.0 {
            let mut filling = Vec::new();
            for (index, glyph) in block.glyphs.iter().enumerate() {
                let done = progress(index, glyph);
                let filled = (2.0 * done - 1.0).max(0.0);
                let colour = fill.resolve_glyph_paint(glyph.colour).multiply_alpha(1.0 - filled);
                let thin = || (done < 1.0).then_some(Stroke::new(colour, font_size / 40.0));
                if let Some(stroke) = paint.stroke.clone().or_else(thin).filter(|_| done > 0.0) {
                    trace(trim_path(&glyph.outline(), 1.5 * done), Some(stroke));
                }
                let colour =
                    Some(glyph.resolve_colour(fill_colour.with_alpha(1.0)).multiply_alpha(filled));
                filling.extend((filled > 0.0).then(|| PositionedGlyph { colour, ..glyph.clone() }));
            }
            block = Arc::new(TextBlock::from_glyphs(&block.content, block.size, filling));
        } else if paint.stroke.is_some() {
            trace(block.outline(), paint.stroke.clone());
        }
        painter.record_text_origin(&mut block, paint.stroke.as_ref());
        let (transform, paint) =
            (painter.view * transform * to_pixels, fill.multiply_alpha(effects.opacity));
        if paint.is_visible() && is_finite(&Geometry::Rect(Rect::ZERO, 0.0), transform) {
            painter.push(Item::Text { block, transform, paint });
        }
        Ok(())
    }
}
