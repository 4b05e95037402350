//! Finds the texts whose ink overlaps.

use kurbo::{Point, Rect, Shape};
use smallvec::SmallVec;

use super::grid::SpatialGrid;
use super::texts::{PaintedGlyph, PaintedText};
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;

/// A fainter glyph is a background, such as a watermark or a dimmed earlier step.
const MIN_OPACITY: f32 = 0.25;
/// These two bound the cost of each glyph where many texts lie on each other.
const MAX_PARTNERS: usize = 3;
const MAX_SCANNED_GLYPHS: usize = 128;
/// Two glyphs whose boxes share this fraction of the larger one are illegible even if their ink is apart.
const MIN_SHARED_BOX_FRACTION: f64 = 0.4;
/// In em²: the ink that two glyphs must share, about a pixel at the default size.
const MIN_SHARED_INK: f64 = 0.0015;
/// The rows and columns of points at which shared ink is measured.
const SAMPLES_PER_SIDE: u32 = 10;
/// In em: a repetition of a text within this distance is its shadow or its highlight.
const MAX_DUPLICATE_OFFSET: f64 = 0.12;

#[derive(Default)]
pub struct Overlaps {
    /// Indices of texts: the one in front, and the one behind.
    pub pairs: Vec<(usize, usize)>,
    /// For each text, whether a duplicate of it lies in front.
    pub is_duplicated: Vec<bool>,
}

pub fn find_overlaps(texts: &[PaintedText], stage: Rect, budget: &mut Budget) -> Result<Overlaps> {
    let mut overlaps = Overlaps { pairs: Vec::new(), is_duplicated: vec![false; texts.len()] };
    let mut grid =
        SpatialGrid::new(stage, 4 * texts.iter().map(|it| it.glyphs.len()).sum::<usize>(), 64);
    let mut earlier_glyphs = Vec::<(usize, &PaintedGlyph)>::new();
    for (index, text) in texts.iter().enumerate() {
        let glyphs = text.glyphs.iter().filter(|glyph| glyph.opacity >= MIN_OPACITY);
        let mut partners = SmallVec::<usize, MAX_PARTNERS>::new();
        'glyphs: for glyph in glyphs.clone() {
            let cells = grid.iterate_cells(glyph.bounds);
            for &entry in cells.flat_map(|cell| cell.iter().rev().take(MAX_SCANNED_GLYPHS)) {
                let (other_index, other_glyph) = earlier_glyphs[entry];
                budget.charge(1)?;
                if !glyph.bounds.overlaps(other_glyph.bounds) || partners.contains(&other_index) {
                    continue;
                }
                let other = &texts[other_index];
                if is_duplicate(text, other) {
                    overlaps.is_duplicated[other_index] = true;
                } else if have_shared_ink(
                    glyph,
                    other_glyph,
                    text.font_size.min(other.font_size),
                    budget,
                )? {
                    partners.push(other_index);
                    if partners.len() == MAX_PARTNERS {
                        break 'glyphs;
                    }
                }
            }
        }
        overlaps.pairs.extend(partners.into_iter().map(|other| (index, other)));
        // Where a text is partly covered, what covers it also collides with the rest.
        let has_legible_glyph = glyphs.clone().next().is_some();
        for glyph in glyphs.chain(text.covered_glyphs.iter().filter(|_| has_legible_glyph)) {
            grid.insert(earlier_glyphs.len(), glyph.bounds);
            earlier_glyphs.push((index, glyph));
        }
    }
    Ok(overlaps)
}

fn is_duplicate(text: &PaintedText, other: &PaintedText) -> bool {
    let (a, b) = (text.ink_bounds, other.ink_bounds);
    let offsets = [a.x0 - b.x0, a.y0 - b.y0, a.x1 - b.x1, a.y1 - b.y1];
    offsets.iter().all(|offset| offset.abs() <= MAX_DUPLICATE_OFFSET * text.font_size)
        && text.block.content.source() == other.block.content.source()
}

fn have_shared_ink(
    first: &PaintedGlyph,
    second: &PaintedGlyph,
    font_size: f64,
    budget: &mut Budget,
) -> Result<bool> {
    let (shared, min_area) =
        (first.bounds.intersect(second.bounds), MIN_SHARED_INK * font_size.powi(2));
    if shared.area() < min_area {
        return Ok(false);
    }
    if shared.area() >= MIN_SHARED_BOX_FRACTION * first.bounds.area().max(second.bounds.area()) {
        return Ok(true);
    }
    let sample_count = SAMPLES_PER_SIDE.pow(2);
    budget.charge(40 * sample_count as usize)?;
    let outlines = [first, second].map(|it| (&it.glyph.outline, it.transform.inverse()));
    let is_shared = |index: &u32| {
        let [x, y] = [index % SAMPLES_PER_SIDE, index / SAMPLES_PER_SIDE]
            .map(|it| (f64::from(it) + 0.5) / f64::from(SAMPLES_PER_SIDE));
        let point = Point::new(shared.x0 + x * shared.width(), shared.y0 + y * shared.height());
        // A colour glyph has no outline, and fills its box.
        outlines
            .iter()
            .all(|(outline, to_glyph)| outline.is_empty() || outline.contains(*to_glyph * point))
    };
    let required_count = (min_area / shared.area() * f64::from(sample_count)) as usize;
    Ok((0..sample_count).filter(is_shared).nth(required_count).is_some())
}
