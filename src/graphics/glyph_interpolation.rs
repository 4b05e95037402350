//! Interpolates glyph positions between versions of a formula or a code listing.

use std::ops::Range;
use std::sync::Arc;

use kurbo::{Affine, Rect, Size, Vec2};

use super::matching;
use super::resources::Resource;
use super::text::{PositionedGlyph, TextBlock};
use crate::base::colour::Colour;

#[derive(Debug)]
pub struct GlyphRuns {
    pub block: Arc<TextBlock>,
    /// Ranges of glyphs that move together, each with a key that is equal for equal glyphs.
    pub runs: Vec<(u64, Range<usize>)>,
}

impl Resource for GlyphRuns {
    fn byte_size(&self) -> usize {
        self.block.byte_size() + size_of_val(&*self.runs)
    }
}

impl GlyphRuns {
    /// One run for each glyph.
    pub fn per_glyph(block: TextBlock) -> Self {
        let runs = block
            .glyphs
            .iter()
            .zip(0..)
            .map(|(glyph, index_in_list)| (glyph.key, index_in_list..index_in_list + 1))
            .collect();
        Self { block: Arc::new(block), runs }
    }
}

/// The weighted sum of `versions`, oldest first, aligned at `anchor` (components from -1 to 1).
/// Runs that some versions lack fade. `text_colour` applies to glyphs without their own colour.
pub fn interpolate_runs(
    versions: &[(f64, &GlyphRuns)],
    anchor: Vec2,
    text_colour: Colour,
) -> Arc<TextBlock> {
    let latest = &versions[versions.len() - 1].1.block;
    if versions.iter().all(|(_, version)| version.block == *latest) {
        return latest.clone();
    }
    let size = versions
        .iter()
        .fold(Size::ZERO, |sum, (weight, version)| sum + version.block.size * *weight);
    let keys = versions.iter().map(|(_, version)| version.runs.iter().map(|run| run.0).collect());
    let mut glyphs = Vec::new();
    for (first, runs) in matching::track_items(&keys.collect::<Vec<_>>()) {
        let present_in = &versions[first..first + runs.len()];
        let presence: f64 = present_in.iter().map(|version| version.0).sum();
        let count =
            present_in.iter().zip(&runs).map(|(version, &run)| version.1.runs[run].1.len()).min();
        for index in 0..count.filter(|_| presence > 0.0).unwrap_or(0) {
            // Before it enters and after it exits, a glyph keeps its first and last position.
            let states = versions.iter().enumerate().map(|(index_in_list, &(weight, _))| {
                let index_in_list = index_in_list.clamp(first, first + runs.len() - 1);
                let GlyphRuns { block, runs: all } = versions[index_in_list].1;
                let mut glyph =
                    block.glyphs[all[runs[index_in_list - first]].1.start + index].clone();
                let slack = (size - block.size).to_vec2() / 2.0;
                glyph.transform =
                    glyph.transform.then_translate((anchor.x * slack.x, anchor.y * slack.y).into());
                (weight, glyph)
            });
            glyphs.push(fade_glyph(
                interpolate_glyph(&states.collect::<Vec<_>>(), text_colour),
                presence,
                text_colour,
            ));
        }
    }
    Arc::new(TextBlock::from_glyphs(&latest.content, size, glyphs))
}

/// Scales alpha by `presence` squared, so that entering and exiting glyphs obscure moving ones less.
pub(super) fn fade_glyph(
    glyph: PositionedGlyph,
    presence: f64,
    text_colour: Colour,
) -> PositionedGlyph {
    let colour = glyph.colour.unwrap_or(text_colour.with_alpha(1.0));
    PositionedGlyph { colour: Some(colour.multiply_alpha(presence * presence)), ..glyph }
}

/// The weighted sum of glyphs with one key. Rules and brackets stretch from one size to the next.
pub(super) fn interpolate_glyph(
    states: &[(f64, PositionedGlyph)],
    text_colour: Colour,
) -> PositionedGlyph {
    let heaviest = &states.iter().max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or(&states[0]).1;
    let base = heaviest.transform.as_coeffs();
    let mut sum = base;
    for (weight, state) in states {
        let coefficients =
            (state.transform * map_rect(heaviest.glyph.bounds, state.glyph.bounds)).as_coeffs();
        sum =
            std::array::from_fn(|index| sum[index] + weight * (coefficients[index] - base[index]));
    }
    let colours = states
        .iter()
        .map(|(weight, state)| (*weight, state.colour.unwrap_or(text_colour.with_alpha(1.0))));
    let one_colour = states.iter().all(|(_, state)| state.colour == heaviest.colour);
    let colour = if one_colour { heaviest.colour } else { Some(Colour::blend(colours)) };
    PositionedGlyph { transform: Affine::new(sum), colour, ..heaviest.clone() }
}

fn map_rect(from: Rect, to: Rect) -> Affine {
    if from == to || from.area() == 0.0 {
        return Affine::IDENTITY;
    }
    Affine::translate(-from.center().to_vec2())
        .then_scale_non_uniform(to.width() / from.width(), to.height() / from.height())
        .then_translate(to.center().to_vec2())
}
