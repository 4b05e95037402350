//! A laid-out piece of a formula.

use std::sync::Arc;

use kurbo::{Affine, BezPath, Rect, Shape};
use ratex_font::FontId;

use super::context::Context;
use crate::base::colour::Colour;
use crate::base::symbol::Symbol;
use crate::graphics::glyph::Glyph;
use crate::graphics::maths::outlines::compute_rule_key;
use crate::graphics::text::PositionedGlyph;

/// A glyph or a rule.
#[derive(Clone, Debug)]
pub struct FormulaGlyph {
    pub glyph: Arc<Glyph>,
    /// From the glyph's coordinates to the formula's.
    pub transform: Affine,
    /// Equal for glyphs that may be matched when two formulas are interpolated.
    pub key: u64,
    pub colour: Option<Colour>,
    /// The names of the `\part`s that contain it, outermost first.
    pub parts: Vec<Symbol>,
}

impl FormulaGlyph {
    pub(super) fn new(glyph: Arc<Glyph>, transform: Affine, key: u64, context: &Context) -> Self {
        Self { glyph, transform, key, colour: context.colour, parts: context.parts.clone() }
    }

    pub(super) fn from_outline(outline: BezPath, key: u64, context: &Context) -> Self {
        Self::new(Arc::new(Glyph::from_outline(outline)), Affine::IDENTITY, key, context)
    }

    /// Converts it to a glyph of a block; `transform` maps the formula into that block.
    pub fn to_positioned(&self, transform: Affine, offset: usize) -> PositionedGlyph {
        let Self { key, colour, .. } = *self;
        let (glyph, part) = (self.glyph.clone(), self.parts.last().copied());
        PositionedGlyph { glyph, transform: transform * self.transform, colour, offset, key, part }
    }
}

/// In the em of the whole formula, with y up and the origin at the left end of the baseline.
#[derive(Default)]
pub struct Fragment {
    pub width: f64,
    pub height: f64,
    pub depth: f64,
    /// In reading order.
    pub glyphs: Vec<FormulaGlyph>,
    /// Present if it is a single character of a maths font.
    pub symbol: Option<SymbolMetrics>,
}

#[derive(Clone, Copy)]
pub struct SymbolMetrics {
    pub font: FontId,
    /// The italic correction, which is included in the width.
    pub italic: f64,
    /// How far right of the centre an accent goes.
    pub skew: f64,
}

impl Fragment {
    pub fn from_space(width: f64) -> Self {
        Self { width, ..Self::default() }
    }

    /// Adds `other` with its origin at (`x`, `y`), which may change all extents but the width.
    pub fn overlay(&mut self, other: &Self, x: f64, y: f64) {
        self.height = self.height.max(other.height + y);
        self.depth = self.depth.max(other.depth - y);
        self.add_glyphs(other, Affine::translate((x, y)));
    }

    /// Adds the glyphs of `other` without changing the extents.
    pub fn add_glyphs(&mut self, other: &Self, transform: Affine) {
        self.glyphs.extend(
            other.glyphs.iter().map(|glyph| FormulaGlyph {
                transform: transform * glyph.transform,
                ..glyph.clone()
            }),
        );
    }

    /// Adds `other` on the right.
    pub fn push(&mut self, other: &Self) {
        self.overlay(other, self.width, 0.0);
        self.width += other.width;
    }

    /// Adds a filled rectangle without changing the extents.
    pub fn add_rule(&mut self, rule: Rect, context: &Context) {
        self.glyphs.push(FormulaGlyph::from_outline(
            rule.to_path(0.0),
            compute_rule_key(),
            context,
        ));
    }

    /// Moves the glyphs, with the height and the depth. The width stays.
    pub fn translate(mut self, x: f64, y: f64) -> Self {
        for glyph in &mut self.glyphs {
            glyph.transform = glyph.transform.then_translate((x, y).into());
        }
        Self { height: self.height + y, depth: self.depth - y, ..self }
    }

    pub fn pad(self, left: f64, right: f64) -> Self {
        Self { width: left + self.width + right, ..self.translate(left, 0.0) }
    }
}
