//! Text layout: font selection, shaping, line breaking and alignment.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use kurbo::{Size, Vec2};
use parley::fontique::Language;
use parley::{
    BaseDirection, FontFamily, FontFamilyName, FontFeatures, FontStyle, FontWeight, GenericFamily,
    InlineBox, Layout, Line, LineHeight, OverflowWrap, PositionedLayoutItem, StyleProperty,
    VerticalAlign,
};
use unicode_segmentation::UnicodeSegmentation;

use super::placement::{EM, LinePlacer, MATHS_SCALE, find_run_style};
use super::{
    Align, PositionedGlyph, TextBlock, TextStyle, compute_ink_bounds, expand_tabs_from,
    is_right_to_left_character, shape,
};
use crate::base::colour::Colour;
use crate::base::rich_text::{RichStr, TextSpan};
use crate::base::text_style::RunStyle;
use crate::graphics::Resources;
use crate::graphics::fonts::{self, FontData, FontDatabase};
use crate::graphics::maths::{self, Formula};

/// Bounds the per-character font search. More missing characters indicate a missing script.
const MAX_FALLBACK_SEARCHES: usize = 64;
const MAX_RUN_GRAPHEMES: usize = 100;

/// `family` stands for the font of `style`, which may be a file.
pub(super) fn typeset(
    resources: &Resources,
    content: RichStr,
    style: &TextStyle,
    family: Option<&str>,
) -> TextBlock {
    let mut block = TextBlock::from_glyphs(content, Size::ZERO, Vec::new());
    let (text, runs, formulas) = Default::default();
    let mut source = Paragraph { resources, text, runs, formulas, style, family };
    let mut column = 0;
    for (span, run_style) in
        content.list_runs(RunStyle { is_italic: style.is_italic, ..RunStyle::PLAIN })
    {
        let (text, is_maths) = match span {
            TextSpan::Plain(text) => (text, false),
            TextSpan::Maths(latex) => (latex, true),
        };
        // Tab stops are columns of the source, where a formula has a backtick on each side.
        column += usize::from(is_maths);
        let run = &expand_tabs_from(text, &mut column);
        column += usize::from(is_maths);
        if run.is_empty() {
            continue;
        }
        let start = source.text.len();
        match is_maths.then(|| maths::inline_formula(resources, run, style.language)) {
            Some(Ok(formula)) => {
                block.missing_characters.extend(&formula.missing_characters);
                for font in &formula.fonts {
                    resources.fonts().record_used_font(&mut block.fonts, font);
                }
                source.formulas.push((start, formula));
                source.text.push('\u{fffc}');
            }
            failure => {
                block.errors.extend(failure.and_then(Result::err));
                source.text.push_str(run);
            }
        }
        match source.runs.last_mut() {
            Some((range, previous)) if *previous == run_style => range.end = source.text.len(),
            _ => source.runs.push((start..source.text.len(), run_style)),
        }
    }
    let mut layout = source.layout_with_fallback(&mut block);
    let hyphen = source.fit_hyphens(&mut layout, &mut block);
    source.position_glyphs(&layout, hyphen.as_deref(), &mut block);
    block
}

struct Paragraph<'a> {
    resources: &'a Resources,
    text: String,
    /// A partition of `text`.
    runs: Vec<(Range<usize>, RunStyle)>,
    /// Each with the offset of its placeholder character in `text`.
    formulas: Vec<(usize, Arc<Formula>)>,
    style: &'a TextStyle,
    family: Option<&'a str>,
}

impl Paragraph<'_> {
    fn layout_with_fallback(&self, block: &mut TextBlock) -> Layout<()> {
        let mut fonts = self.resources.fonts().lock();
        let fallbacks = fonts.fallback_families(self.style.language.as_str());
        let mut families: Vec<_> = fallbacks.into_iter().map(named_family).collect();
        let mut system = self.text.contains('\u{fe0f}');
        if let Some(name) = self.family {
            let (family, needs_system) = match name.to_lowercase().as_str() {
                "monospace" | "jetbrains mono" => (named_family(fonts::MONOSPACE.into()), false),
                "sans-serif" => (named_family(fonts::SANS.into()), false),
                "serif" => (FontFamilyName::Generic(GenericFamily::Serif), true),
                _ => {
                    let is_registered = fonts.has_family(name, false);
                    block.missing_font = !is_registered && !fonts.has_family(name, true);
                    (named_family(name.into()), !is_registered)
                }
            };
            families.insert(0, family);
            system |= needs_system;
        }
        let mut layout = self.build_layout(&mut fonts, system, &families);
        let mut missing = self.find_missing_characters(&layout);
        if !system && !missing.is_empty() {
            layout = self.build_layout(&mut fonts, true, &families);
            (missing, system) = (self.find_missing_characters(&layout), true);
        }
        let searches = missing.iter().take(MAX_FALLBACK_SEARCHES);
        let mut found: BTreeSet<_> =
            searches.filter_map(|&c| fonts.find_family_covering(c)).collect();
        if system && !matches!(families[0], FontFamilyName::Generic(_)) {
            found.extend(self.find_sans_replacements(&layout, &mut fonts));
        }
        if !found.is_empty() {
            families.extend(found.into_iter().map(named_family));
            layout = self.build_layout(&mut fonts, true, &families);
            missing = self.find_missing_characters(&layout);
        }
        missing.extend(block.missing_characters.drain(..));
        block.missing_characters.extend(missing);
        layout
    }

    /// The sans-serif families for the runs that the system's fallback set in another style.
    fn find_sans_replacements(&self, layout: &Layout<()>, fonts: &mut FontDatabase) -> Vec<String> {
        let mut samples = Vec::<(FontData, char)>::new();
        for run in layout.lines().flat_map(|line| line.runs()) {
            if samples.iter().all(|(font, _)| font != run.font()) {
                let letter = self.text[run.text_range()]
                    .chars()
                    .find(|c| c.is_alphabetic() && !c.is_ascii());
                samples.extend(letter.map(|letter| (run.font().clone(), letter)));
            }
        }
        samples
            .iter()
            .filter_map(|(font, letter)| fonts.find_sans_replacement(font, *letter))
            .collect()
    }

    /// Whether the line was wrapped at a soft hyphen.
    fn is_hyphenated(&self, line: &Line<()>) -> bool {
        let end = line.text_range().end;
        end < self.text.len() && self.text[..end].ends_with('\u{ad}')
    }

    /// The hyphen for the lines that need one. Wraps `layout` again if one does not fit.
    fn fit_hyphens(
        &self,
        layout: &mut Layout<()>,
        block: &mut TextBlock,
    ) -> Option<Arc<TextBlock>> {
        let wrap = self.style.wrap?;
        let lines = layout.lines().filter(|line| self.is_hyphenated(line));
        let longest = lines.map(|line| measure_line(&line)).reduce(f64::max)?;
        let hyphen = shape(self.resources, "-", &TextStyle { wrap: None, ..self.style.clone() });
        for font in &hyphen.fonts {
            self.resources.fonts().record_used_font(&mut block.fonts, font);
        }
        if longest + hyphen.size.width > wrap {
            layout.break_all_lines(Some(((wrap - hyphen.size.width).max(0.0) * EM) as f32));
        }
        Some(hyphen)
    }

    fn build_layout(
        &self,
        fonts: &mut FontDatabase,
        system: bool,
        families: &[FontFamilyName],
    ) -> Layout<()> {
        let (font_context, layout_context) = fonts.contexts(system);
        let mut builder = layout_context.ranged_builder(font_context, &self.text, 1.0, false);
        let weight = FontWeight::new(self.style.weight.clamp(1.0, 1000.0));
        builder.push_default(FontFamily::List(families.into()));
        builder.push_default(StyleProperty::FontSize(EM as f32));
        builder.push_default(StyleProperty::FontWeight(weight));
        builder.push_default(LineHeight::FontSizeRelative(self.style.line_height as f32));
        builder.push_default(StyleProperty::OverflowWrap(OverflowWrap::Anywhere));
        let language = Language::parse(self.style.language.as_str()).ok();
        builder.push_default(StyleProperty::Locale(language));
        // Ligatures would render `!=` as `≠`.
        let without_ligatures = || FontFeatures::Source("\"calt\" 0".into());
        if families[0] == named_family(fonts::MONOSPACE.into()) {
            builder.push_default(without_ligatures());
        }
        for (range, run_style) in &self.runs {
            let mut push = |property: StyleProperty<()>| builder.push(property, range.clone());
            if run_style.is_bold {
                push(StyleProperty::FontWeight(FontWeight::new(weight.value().max(700.0))));
            }
            if run_style.is_italic {
                push(StyleProperty::FontStyle(FontStyle::Italic));
            }
            if run_style.scale != 1.0 {
                push(StyleProperty::FontSize(EM as f32 * run_style.scale));
            }
            if run_style.is_monospace {
                let monospace = [&[named_family(fonts::MONOSPACE.into())], families].concat();
                push(FontFamily::List(monospace.into()).into());
                push(without_ligatures().into());
            }
        }
        for range in self.list_run_breaks() {
            builder.push(FontFeatures::Source("\"calt\" 0, \"kern\" 0".into()), range);
        }
        let emoji = [&[FontFamilyName::Generic(GenericFamily::Emoji)], families].concat();
        for range in self.emoji_ranges() {
            builder.push(FontFamily::List((&*emoji).into()), range);
        }
        if self.is_right_to_left() {
            builder.set_base_direction(BaseDirection::Rtl);
        }
        for (id, (index, formula)) in self.formulas.iter().enumerate() {
            let scale = MATHS_SCALE * EM * f64::from(find_run_style(&self.runs, *index).scale);
            let size = formula.size * scale;
            let ascent = size.height / 2.0 - formula.baseline * scale;
            builder.push_inline_box(InlineBox {
                id: id as u64,
                index: *index,
                width: size.width as f32,
                height: size.height as f32,
                baseline: Some(ascent as f32),
                vertical_align: VerticalAlign::BASELINE,
            });
        }
        let mut layout = builder.build(&self.text);
        layout.break_all_lines(self.style.wrap.map(|wrap| (wrap.clamp(0.0, 1e9) * EM) as f32));
        layout
    }

    /// The graphemes at which a long word's shaping run must end. To wrap inside kerned letters,
    /// parley shapes the rest of their run again for each line, which takes quadratic time.
    fn list_run_breaks(&self) -> impl Iterator<Item = Range<usize>> {
        let words = self.style.wrap.into_iter().flat_map(|_| self.text.split_ascii_whitespace());
        words.filter(|word| word.len() > MAX_RUN_GRAPHEMES).flat_map(|word| {
            let start = word.as_ptr().addr() - self.text.as_ptr().addr();
            let breaks = word.grapheme_indices(true).step_by(MAX_RUN_GRAPHEMES).skip(1);
            breaks.map(move |(offset, grapheme)| start + offset..start + offset + grapheme.len())
        })
    }

    /// Characters with the emoji presentation selector, which a text font may also cover.
    fn emoji_ranges(&self) -> impl Iterator<Item = Range<usize>> {
        self.text.match_indices('\u{fe0f}').filter_map(|(index, selector)| {
            Some(self.text[..index].char_indices().next_back()?.0..index + selector.len())
        })
    }

    /// An Arabic or Hebrew sentence reads from the right even if it starts with a Latin word.
    fn is_right_to_left(&self) -> bool {
        let language = self.style.language.as_str().split('-').next().unwrap_or_default();
        ["ar", "ckb", "dv", "fa", "he", "ps", "sd", "ug", "ur", "yi"].contains(&language)
            && self.text.contains(is_right_to_left_character)
    }

    fn find_missing_characters(&self, layout: &Layout<()>) -> BTreeSet<char> {
        let clusters = layout.lines().flat_map(|line| line.runs()).flat_map(|run| run.clusters());
        clusters
            .filter(|cluster| cluster.glyphs().any(|glyph| glyph.id == 0))
            .flat_map(|cluster| self.text[cluster.text_range()].chars())
            .filter(|&c| c != '\n' && c != '\u{fffc}')
            .collect()
    }

    fn position_glyphs(
        &self,
        layout: &Layout<()>,
        hyphen: Option<&TextBlock>,
        block: &mut TextBlock,
    ) {
        let get_hyphen = |line: &Line<()>| hyphen.filter(|_| self.is_hyphenated(line));
        let width_of = |line: &Line<()>| {
            measure_line(line) + get_hyphen(line).map_or(0.0, |hyphen| hyphen.size.width)
        };
        let width = layout.lines().map(|line| width_of(&line)).fold(0.0, f64::max);
        let height = (f64::from(layout.height()) / EM).max(self.style.line_height);
        let align_factor = match (self.style.align, layout.is_rtl()) {
            (Align::Left, _) | (Align::Start, false) => 0.0,
            (Align::Centre, _) => 0.5,
            (Align::Right, _) | (Align::Start, true) => 1.0,
        };
        block.size = Size::new(width, height);
        block.baseline = height / 2.0 - f64::from(layout.first_baseline().unwrap_or(0.0)) / EM;
        for line in layout.lines() {
            let metrics = line.metrics();
            let hanging = if layout.is_rtl() { metrics.hanging_advance } else { 0.0 };
            let mut left = (width - width_of(&line)) * align_factor - width / 2.0;
            if let Some(hyphen) = get_hyphen(&line) {
                let advance = hyphen.size.width;
                let x = left + if layout.is_rtl() { 0.0 } else { measure_line(&line) };
                let y = height / 2.0 - f64::from(metrics.baseline) / EM;
                let origin = Vec2::new(x + advance / 2.0, y - hyphen.baseline);
                let offset = line.text_range().end - '\u{ad}'.len_utf8();
                let RunStyle { colour, part_path, .. } = find_run_style(&self.runs, offset);
                block.glyphs.extend(hyphen.glyphs.iter().map(|glyph| PositionedGlyph {
                    transform: glyph.transform.then_translate(origin),
                    offset,
                    colour: colour.map(Colour::from_rgba8),
                    part: part_path,
                    ..glyph.clone()
                }));
                left += if layout.is_rtl() { advance } else { 0.0 };
            }
            let shift = left - f64::from(metrics.offset + hanging) / EM;
            let to_block = |x: f32, y: f32| {
                Vec2::new(f64::from(x) / EM + shift, height / 2.0 - f64::from(y) / EM)
            };
            let mut placer = LinePlacer::new(self.resources, &self.text, &self.runs, block);
            let mut last_run = None;
            for item in line.items() {
                match item {
                    // Parley yields a run once for each style in it.
                    PositionedLayoutItem::GlyphRun(part) => {
                        if last_run.replace(part.run().index()) != Some(part.run().index()) {
                            placer.place_run(part.run(), to_block(part.offset(), part.baseline()));
                        }
                    }
                    PositionedLayoutItem::InlineBox(inline_box) => {
                        let (offset, formula) = &self.formulas[inline_box.id as usize];
                        placer.place_formula(
                            formula,
                            *offset,
                            to_block(inline_box.x, metrics.baseline),
                        );
                    }
                }
            }
            let baseline = to_block(0.0, metrics.baseline).y;
            placer.place_underlines(left..left + measure_line(&line), baseline);
        }
        block.glyphs.sort_by_key(|glyph| glyph.offset);
        block.ink_bounds = compute_ink_bounds(&block.glyphs);
    }
}

/// The width of `line` in em, without its trailing spaces.
fn measure_line(line: &Line<()>) -> f64 {
    f64::from(line.metrics().advance - line.metrics().hanging_advance).max(0.0) / EM
}

fn named_family(family: String) -> FontFamilyName<'static> {
    FontFamilyName::Named(family.into())
}
