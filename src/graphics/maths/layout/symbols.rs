//! Single characters, and the choice of their font.

use kurbo::{Affine, Stroke, StrokeOpts};
use ratex_font::{FontId, SymbolFont, get_char_metrics};
use ratex_parser::{Mode, ParseNode};

use super::context::Alphabet;
use super::fragment::SymbolMetrics;
use super::{Context, FormulaGlyph, Fragment, LayoutResult, Typesetter};
use crate::graphics::glyph::Glyph;
use crate::graphics::maths::outlines::{compute_glyph_key, maths_glyph};
use crate::graphics::maths::tree::{convert_mode, find_symbol, resolve_character};

/// Makes italics of a font that has none: a slant of 14°, as in the italic maths fonts.
pub const SLANT: Affine = Affine::new([1.0, 0.0, 0.25, 1.0, 0.0, 0.0]);
const SMALL_CAPS_SCALE: f64 = 0.8;
/// The line width of the outlined characters that stand in for double-struck ones, in em.
const DOUBLE_STRUCK_LINE_WIDTH: f64 = 0.03;
/// Symbols that ratex draws as paths.
const COMPOSITE_SYMBOLS: [char; 4] = ['≘', '≞', '⊶', '⊷'];

impl Typesetter<'_> {
    pub(super) fn layout_symbol(&mut self, node: &ParseNode, context: &Context) -> LayoutResult {
        let (name, mode) = (node.symbol_text().unwrap_or_default(), node.mode());
        let is_small_capital =
            context.font.is_small_caps && name.len() == 1 && name.starts_with(char::is_lowercase);
        if is_small_capital && mode == Mode::Text {
            let capital = ParseNode::TextOrd { mode, text: name.to_uppercase(), loc: None };
            let size = context.size * SMALL_CAPS_SCALE;
            return self.layout_symbol(&capital, &Context { size, ..context.clone() });
        }
        if ratex_font::get_symbol_render_spec(name, convert_mode(mode)).is_some() {
            return self.delegate_node(node, context);
        }
        let Some((font, character)) = self.select_glyph(node, context) else {
            return match resolve_character(name, mode) {
                Some(character) if COMPOSITE_SYMBOLS.contains(&character) => {
                    self.delegate_node(node, context)
                }
                _ => Ok(self.shape_nodes(&[(node, context)])),
            };
        };
        let mut fragment = self.layout_glyph(font, character, context);
        let is_math_italic = context.font.alphabet == Some(Alphabet::Face(FontId::MainItalic));
        if let Some(symbol) =
            fragment.symbol.as_mut().filter(|_| mode == Mode::Text || is_math_italic)
        {
            fragment.width -= std::mem::take(&mut symbol.italic);
        }
        for glyph in &mut fragment.glyphs {
            let has_no_italics = matches!(font, FontId::SansSerifBold | FontId::TypewriterRegular);
            if context.font.resolve_alphabet().is_italic && has_no_italics {
                glyph.transform *= SLANT;
            }
            if context.font.alphabet == Some(Alphabet::DoubleStruck) && font == FontId::MainBold {
                let stroke = Stroke::new(DOUBLE_STRUCK_LINE_WIDTH);
                let outline = kurbo::stroke(
                    glyph.glyph.outline.iter(),
                    &stroke,
                    &StrokeOpts::default(),
                    1e-3,
                );
                glyph.glyph = Glyph::from_outline(outline).into();
                glyph.key = compute_glyph_key(FontId::AmsRegular.as_str(), character.into());
            }
        }
        Ok(fragment)
    }

    /// The first maths font that has the symbol `node`, in KaTeX's order of preference.
    pub(super) fn select_glyph(
        &self,
        node: &ParseNode,
        context: &Context,
    ) -> Option<(FontId, char)> {
        let (name, mode) = (node.symbol_text()?, node.mode());
        let character = resolve_character(name, mode)?;
        if let Some((font, code)) =
            ratex_font::font_and_metric_for_mathematical_alphanumeric(character.into())
        {
            return Some((font, char::from_u32(code)?))
                .filter(|&(font, c)| self.has_glyph(font, c));
        }
        let (is_operator, is_variable) =
            (matches!(node, ParseNode::Atom { .. }), matches!(node, ParseNode::MathOrd { .. }));
        let requested: &[FontId] = match context.font.alphabet {
            Some(Alphabet::BoldSymbol) if is_variable => {
                &[FontId::MathBoldItalic, FontId::MainBold]
            }
            Some(Alphabet::BoldSymbol) => &[FontId::MainBold],
            _ if is_operator => &[],
            Some(Alphabet::DoubleStruck) if character.is_ascii_alphanumeric() => {
                &[FontId::AmsRegular, FontId::MainBold]
            }
            Some(Alphabet::Face(font)) => &[font],
            None if mode == Mode::Text => &[context.font.select_text_face()],
            _ => &[],
        };
        let default = match find_symbol(name, mode).map(|symbol| symbol.font) {
            Some(SymbolFont::Ams) => FontId::AmsRegular,
            _ if is_operator => FontId::MainRegular,
            _ if is_variable => FontId::MathItalic,
            _ => super::context::Font { family: Default::default(), ..context.font }
                .select_text_face(),
        };
        let last_resort = (mode == Mode::Math).then_some(FontId::MathItalic);
        let mut fonts =
            requested.iter().copied().chain([default, FontId::MainRegular]).chain(last_resort);
        fonts.find(|&font| self.has_glyph(font, character)).map(|font| (font, character))
    }

    fn has_glyph(&self, font: FontId, character: char) -> bool {
        get_char_metrics(font, character.into()).is_some()
            && maths_glyph(self.resources, font.as_str(), character.into()).is_some()
    }

    /// One character of `font`, with its italic correction. It is empty if `font` lacks it.
    pub(super) fn layout_glyph(
        &self,
        font: FontId,
        character: char,
        context: &Context,
    ) -> Fragment {
        let (code, scale) = (character.into(), context.scale());
        let Some(metrics) = get_char_metrics(font, code) else { return Fragment::default() };
        let glyph =
            maths_glyph(self.resources, font.as_str(), code).filter(|glyph| !glyph.is_blank());
        let key = compute_glyph_key(font.as_str(), code);
        Fragment {
            width: (metrics.width + metrics.italic) * scale,
            height: metrics.height * scale,
            depth: metrics.depth * scale,
            glyphs: Vec::from_iter(
                glyph.map(|glyph| FormulaGlyph::new(glyph, Affine::scale(scale), key, context)),
            ),
            symbol: Some(SymbolMetrics {
                font,
                italic: metrics.italic * scale,
                skew: metrics.skew * scale,
            }),
        }
    }
}

/// The space between two words.
pub fn layout_space(context: &Context) -> Fragment {
    let metrics = get_char_metrics(context.font.resolve_alphabet().select_text_face(), 0xa0);
    Fragment::from_space(metrics.map_or(0.25, |metrics| metrics.width) * context.scale())
}
