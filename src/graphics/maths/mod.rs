//! LaTeX maths as positioned glyphs, or as plain Unicode. Only this module depends on ratex.

mod error;
mod layout;
mod macros;
mod markers;
mod outlines;
mod packages;
mod source;
mod tokens;
mod tree;
mod unicode;

use std::sync::Arc;

use kurbo::{Rect, Size, Vec2};
use ratex_types::math_style::MathStyle;
use rustc_hash::FxHashMap;

pub use self::error::MathsError;
pub use self::layout::FormulaGlyph;
use self::layout::{Context, Fragment, Typesetter};
pub use self::markers::parse_colour;
pub use self::unicode::convert_to_plain_text;
use super::fonts::FontData;
use super::resources::{Resource, Resources};
use crate::base::optional_code::{MATHS, run_optional};
use crate::base::stack::ensure_stack;
use crate::base::symbol::Symbol;

/// How far, in em, ink may leave a formula's box without enlarging it, as the head of `→` does.
const MAX_OVERSHOOT: f64 = 0.16;

/// In em units, centred on the origin with y up.
#[derive(Debug)]
pub struct Formula {
    pub size: Size,
    /// The y of the baseline.
    pub baseline: f64,
    pub glyphs: Vec<FormulaGlyph>,
    /// Characters that no font has.
    pub missing_characters: Vec<char>,
    /// The fonts in use that are not built in.
    pub fonts: Vec<FontData>,
}

type FormulaResult = Result<Arc<Formula>, MathsError>;

/// An error is cached too, because a formula is as slow to reject as to accept.
impl Resource for FormulaResult {
    fn byte_size(&self) -> usize {
        match self {
            Ok(formula) => {
                size_of::<Formula>() + formula.glyphs.capacity() * size_of::<FormulaGlyph>()
            }
            Err(error) => error.message.len(),
        }
    }
}

/// Lays out `latex` in display style. `language` chooses the fonts of text in other scripts.
pub fn formula(resources: &Resources, latex: &str, language: Symbol) -> FormulaResult {
    typeset_cached(resources, latex, language, true)
}

/// Lays out `latex` in inline style.
pub(super) fn inline_formula(
    resources: &Resources,
    latex: &str,
    language: Symbol,
) -> FormulaResult {
    typeset_cached(resources, latex, language, false)
}

/// Parses `latex` without laying it out.
pub fn validate_syntax(latex: &str, macros: &str) -> Result<(), MathsError> {
    run_maths(|| source::parse(latex, macros).map(drop))
}

/// Checks that `macros` holds only definitions.
pub fn validate_macros(macros: &str) -> Result<(), MathsError> {
    match run_maths(|| source::parse_macros(macros))?.is_empty() {
        true => Ok(()),
        false => Err(MathsError::new("`macros` can hold only definitions, such as `\\newcommand`")),
    }
}

/// Wraps each call into the parser and the layout.
fn run_maths<T>(body: impl FnOnce() -> T) -> T {
    run_optional::<MATHS, _>(|| ensure_stack(body))
}

fn typeset_cached(
    resources: &Resources,
    latex: &str,
    language: Symbol,
    display: bool,
) -> FormulaResult {
    let style = if display { MathStyle::Display } else { MathStyle::Text };
    let compute = || run_maths(|| typeset(resources, latex, language, style)).map(Arc::new);
    Arc::unwrap_or_clone(
        resources.get_or_compute((latex, resources.macros(), language, display), compute),
    )
}

fn typeset(
    resources: &Resources,
    latex: &str,
    language: Symbol,
    style: MathStyle,
) -> Result<Formula, MathsError> {
    let mut typesetter = Typesetter::new(resources, language);
    let context = Context::new(style);
    let mut root = typesetter.layout_row(&source::parse(latex, resources.macros())?, &context)?;
    if let Some(nodes) = source::parse_with_chemistry_markers(latex, resources.macros()) {
        copy_parts_and_colours(typesetter.layout_row(&nodes?, &context)?, &mut root);
    }
    let bounds = compute_bounds(&root);
    let mut glyphs = root.glyphs;
    for glyph in &mut glyphs {
        glyph.transform = glyph.transform.then_translate(Vec2::ZERO - bounds.center().to_vec2());
    }
    if !bounds.is_finite() || glyphs.iter().any(|glyph| !glyph.transform.is_finite()) {
        return Err(MathsError::too_large());
    }
    let Typesetter { missing_characters, fonts, .. } = typesetter;
    let (size, baseline) = (bounds.size(), -bounds.center().y);
    Ok(Formula { size, baseline, glyphs, missing_characters, fonts })
}

/// Pairs the glyphs of two layouts of one formula by their keys, in reading order.
fn copy_parts_and_colours(source: Fragment, target: &mut Fragment) {
    let mut glyphs_by_key = FxHashMap::<u64, Vec<FormulaGlyph>>::default();
    for glyph in source.glyphs.into_iter().rev() {
        glyphs_by_key.entry(glyph.key).or_default().push(glyph);
    }
    for glyph in &mut target.glyphs {
        if let Some(marked) = glyphs_by_key.get_mut(&glyph.key).and_then(Vec::pop) {
            (glyph.parts, glyph.colour) = (marked.parts, marked.colour);
        }
    }
}

/// The box of `root`, enlarged by ink that takes no space, such as that of `\smash` or `\cancel`.
fn compute_bounds(root: &Fragment) -> Rect {
    let logical = Rect::new(0.0, -root.depth, root.width.max(0.0), root.height);
    let ink =
        root.glyphs.iter().map(|glyph| glyph.transform.transform_rect_bbox(glyph.glyph.bounds));
    let union = ink.fold(logical, |union, bounds| union.union(bounds));
    let select =
        |logical: f64, ink: f64| if (ink - logical).abs() > MAX_OVERSHOOT { ink } else { logical };
    // Italic letters overhang their box, which must not change the spacing of inline maths.
    let horizontal = if logical.width() < 0.01 { union } else { logical };
    Rect { y0: select(logical.y0, union.y0), y1: select(logical.y1, union.y1), ..horizontal }
}
