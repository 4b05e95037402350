//! Turns one laid-out line into positioned glyphs, with the styles of its spans.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use kurbo::{Affine, Rect, Shape, Vec2};
use parley::Run;
use rustc_hash::FxBuildHasher;

use super::{PositionedGlyph, TextBlock};
use crate::base::colour::Colour;
use crate::base::text_style::{RunStyle, SpanStyle};
use crate::graphics::Resources;
use crate::graphics::glyph::{FontInstance, Glyph};
use crate::graphics::maths::Formula;

/// The size at which all text is laid out.
pub const EM: f64 = 64.0;
/// Approximately matches the x-height of the maths fonts to that of the text font.
pub const MATHS_SCALE: f64 = 1.15;
/// The edges of an underline, in em above the baseline.
const UNDERLINE: Range<f64> = -0.19..-0.125;

/// The style at the byte `offset` of a text that `runs` partition.
pub fn find_run_style(runs: &[(Range<usize>, RunStyle)], offset: usize) -> RunStyle {
    let index = runs.partition_point(|(range, _)| range.end <= offset);
    runs.get(index).map_or(RunStyle::PLAIN, |run| run.1)
}

struct Underline {
    x_range: Range<f64>,
    /// The offset and the style of its first character.
    offset: usize,
    style: RunStyle,
}

pub struct LinePlacer<'a> {
    resources: &'a Resources,
    text: &'a str,
    runs: &'a [(Range<usize>, RunStyle)],
    block: &'a mut TextBlock,
    underlines: Vec<Underline>,
}

impl<'a> LinePlacer<'a> {
    pub fn new(
        resources: &'a Resources,
        text: &'a str,
        runs: &'a [(Range<usize>, RunStyle)],
        block: &'a mut TextBlock,
    ) -> Self {
        Self { resources, text, runs, block, underlines: Vec::new() }
    }

    /// `cursor` is the left end of the run's baseline.
    pub fn place_run(&mut self, run: &Run<()>, mut cursor: Vec2) {
        // A font without an italic or a bold face is slanted or thickened.
        let synthesis = run.synthesis();
        let variations = synthesis.variation_settings();
        let instance = FontInstance {
            font: run.font().clone(),
            variations: variations.map(|(axis, value)| (axis.to_bytes(), value)).collect(),
            coordinates: run.normalized_coords().iter().map(|c| c.to_bits()).collect(),
        };
        let slant = libm::tan(f64::from(synthesis.skew().unwrap_or(0.0)).to_radians());
        let shape = Affine::skew(slant, 0.0).then_scale(f64::from(run.font_size()) / EM);
        let mut clusters = run.visual_clusters();
        while let Some(cluster) = clusters.next() {
            let (left, offset) = (cursor.x, cluster.text_range().start);
            let style = find_run_style(self.runs, offset);
            for (index, shaped) in cluster.glyphs().enumerate() {
                // The other characters of a ligature have no glyphs of their own.
                let joined = clusters.clone().take_while(|next| next.is_ligature_continuation());
                let range = joined
                    .map(|next| next.text_range())
                    .fold(cluster.text_range(), |a, b| a.start.min(b.start)..a.end.max(b.end));
                let text = if index == 0 { &self.text[range] } else { "" };
                let glyph =
                    Glyph::load(self.resources, &instance, shaped.id, text, synthesis.embolden());
                let position = cursor + Vec2::new(shaped.x.into(), (-shaped.y).into()) / EM;
                cursor.x += f64::from(shaped.advance) / EM;
                if !glyph.is_blank() {
                    let transform =
                        shape.then_translate(position + Vec2::new(0.0, style.rise.into()));
                    let key = FxBuildHasher.hash_one((&self.text[cluster.text_range()], index));
                    self.push_glyph(glyph, transform, key, offset, style);
                }
            }
            self.extend_underline(left..cursor.x, offset, style);
        }
        self.resources.fonts().record_used_font(&mut self.block.fonts, run.font());
    }

    /// `origin` is the left end of the formula's baseline, and `offset` that of its placeholder.
    pub fn place_formula(&mut self, formula: &Formula, offset: usize, origin: Vec2) {
        let style = find_run_style(self.runs, offset);
        let scale = MATHS_SCALE * f64::from(style.scale);
        let transform = Affine::translate((formula.size.width / 2.0, -formula.baseline))
            .then_scale(scale)
            .then_translate(origin + Vec2::new(0.0, style.rise.into()));
        for glyph in &formula.glyphs {
            let parts = glyph.parts.iter().map(|&name| SpanStyle::Part(name));
            self.block.glyphs.push(PositionedGlyph {
                colour: glyph.colour.or(style.colour.map(Colour::from_rgba8)),
                part: parts.fold(style, RunStyle::with_span).part_path,
                ..glyph.to_positioned(transform, offset)
            });
        }
        self.extend_underline(origin.x..origin.x + formula.size.width * scale, offset, style);
    }

    /// Finishes the line, whose ink spans `x_range`. A space that hangs past it is not underlined.
    pub fn place_underlines(mut self, x_range: Range<f64>, baseline: f64) {
        for Underline { x_range: own, offset, style } in std::mem::take(&mut self.underlines) {
            let (left, right) = (own.start.max(x_range.start), own.end.min(x_range.end));
            if left < right {
                let rule = Rect::new(0.0, UNDERLINE.start, right - left, UNDERLINE.end);
                let glyph = Arc::new(Glyph::from_outline(rule.to_path(0.0)));
                let key = FxBuildHasher.hash_one(SpanStyle::Underline);
                self.push_glyph(glyph, Affine::translate((left, baseline)), key, offset, style);
            }
        }
    }

    fn push_glyph(
        &mut self,
        glyph: Arc<Glyph>,
        transform: Affine,
        key: u64,
        offset: usize,
        style: RunStyle,
    ) {
        let (colour, part) = (style.colour.map(Colour::from_rgba8), style.part_path);
        self.block.glyphs.push(PositionedGlyph { glyph, transform, colour, offset, key, part });
    }

    fn extend_underline(&mut self, x_range: Range<f64>, offset: usize, style: RunStyle) {
        match self.underlines.last_mut() {
            _ if !style.is_underlined => {}
            Some(last)
                if (last.x_range.end - x_range.start).abs() < 1e-3
                    && (last.style.colour, last.style.part_path)
                        == (style.colour, style.part_path) =>
            {
                last.x_range.end = x_range.end;
            }
            _ => self.underlines.push(Underline { x_range, offset, style }),
        }
    }
}
