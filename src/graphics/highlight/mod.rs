//! Syntax highlighting and layout of source code.

pub mod syntaxes;

use std::sync::Arc;

use kurbo::{Size, Vec2};
use syntect::parsing::{ParseState, Scope, ScopeStack, SyntaxSet};

use self::syntaxes::{Syntax, find_syntax};
use super::fonts::MONOSPACE;
use super::glyph_interpolation::GlyphRuns;
use super::resources::Resources;
use super::text::{self, PositionedGlyph, TextBlock, TextStyle};
use crate::base::colour::Colour;
use crate::base::hash;
use crate::base::optional_code::{HIGHLIGHTING, run_optional};
use crate::base::symbol::Symbol;

/// Beyond these sizes highlighting would be too slow, so the remaining code is plain.
const MAX_HIGHLIGHTED_LINE_BYTES: usize = 1000;
const MAX_HIGHLIGHTED_BYTES: usize = 100_000;
/// The distance between baselines, and the margin around the code, in em.
pub const LINE_PITCH: f64 = 1.4;
pub const MARGIN: Vec2 = Vec2::new(0.9, 0.6);
/// The width of a character of the built-in font, in em.
const COLUMN_WIDTH: f64 = 0.6;

/// Scopes with their colours on light and dark backgrounds. The first match wins.
const THEME: [(&str, u32, u32); 7] = [
    ("comment punctuation.definition.comment", 0x5f6b7a, 0x98a3b3),
    ("string punctuation.definition.string", 0x18703a, 0x8fd9a0),
    ("constant support.constant", 0xa14a00, 0xffb870),
    (
        "keyword.operator.logical keyword.operator.word keyword.control keyword.other keyword.declaration storage",
        0x8a2bb5,
        0xd9a6ff,
    ),
    ("entity.name.function variable.function support.function support.macro", 0x1558c0, 0x8ab8ff),
    ("entity.name entity.other support.type support.class", 0x006d77, 0x6fdbe0),
    ("variable.language markup.heading", 0xb3264a, 0xff9db2),
];

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct HighlightOptions {
    /// A name that [`find_syntax`] finds; without one the code is plain.
    pub syntax: Option<String>,
    pub on_dark: bool,
    /// The human language, which chooses the fonts of other scripts.
    pub language: Symbol,
}

/// The code inside its margins, with a run for each line.
pub fn highlight_code(
    resources: &Resources,
    code: &str,
    options: HighlightOptions,
) -> Arc<GlyphRuns> {
    let compute = || run_optional::<HIGHLIGHTING, _>(|| typeset(resources, code, &options));
    resources.get_or_compute((code, &options), compute)
}

fn typeset(resources: &Resources, code: &str, options: &HighlightOptions) -> GlyphRuns {
    let style = TextStyle { font: Some(MONOSPACE.into()), ..TextStyle::new(options.language) };
    let syntax = options.syntax.as_deref().and_then(|name| find_syntax(resources, name));
    let mut highlighter = syntax.map(Highlighter::new);
    let (mut glyphs, mut runs, mut missing, mut fonts) = (vec![], vec![], vec![], vec![]);
    let (mut bytes, mut width) = (0, 0.0_f64);
    for line in text::expand_tabs(code).trim_end().lines() {
        highlighter
            .take_if(|_| line.len() > MAX_HIGHLIGHTED_LINE_BYTES || bytes > MAX_HIGHLIGHTED_BYTES);
        let changes = highlighter
            .as_mut()
            .and_then(|highlighter| highlighter.highlight_line(line, options.on_dark));
        let indent = line.len() - line.trim_start_matches(' ').len();
        // U+200E forces left-to-right order on a line that starts with Arabic or Hebrew.
        let mark = if line.is_ascii() { "" } else { "\u{200e}" };
        let block = text::shape(resources, &format!("{mark}{}", line[indent..].trim_end()), &style);
        let (left, top) = (indent as f64 * COLUMN_WIDTH, runs.len() as f64 * LINE_PITCH);
        let centre = Vec2::new(left + block.size.width / 2.0, -top - LINE_PITCH / 2.0);
        runs.push((
            hash::hash_str(block.content.source()),
            glyphs.len()..glyphs.len() + block.glyphs.len(),
        ));
        glyphs.extend(block.glyphs.iter().map(|glyph| {
            let column = indent + glyph.offset.saturating_sub(mark.len());
            let colour = changes.as_ref().and_then(|changes| {
                changes[changes.partition_point(|change| change.0 <= column) - 1].1
            });
            let transform = glyph.transform.then_translate(centre);
            PositionedGlyph { colour, transform, offset: bytes + column, ..glyph.clone() }
        }));
        missing.extend(&block.missing_characters);
        block.fonts.iter().for_each(|font| resources.fonts().record_used_font(&mut fonts, font));
        (bytes, width) = (bytes + line.len() + 1, width.max(left + block.size.width));
    }
    let size = Size::new(width, runs.len().max(1) as f64 * LINE_PITCH);
    for glyph in &mut glyphs {
        glyph.transform = glyph.transform.then_translate(Vec2::new(-size.width, size.height) / 2.0);
    }
    let mut block = TextBlock::from_glyphs(code, size + MARGIN.to_size() * 2.0, glyphs);
    (block.missing_characters, block.fonts) = (missing, fonts);
    GlyphRuns { block: Arc::new(block), runs }
}

struct Highlighter<'a> {
    set: &'a SyntaxSet,
    state: ParseState,
    stack: ScopeStack,
    theme: Vec<(Scope, u32, u32)>,
}

impl<'a> Highlighter<'a> {
    fn new(Syntax { set, grammar }: Syntax<'a>) -> Self {
        let theme = THEME.iter().flat_map(|&(scopes, light, dark)| {
            scopes.split(' ').filter_map(move |scope| Some((Scope::new(scope).ok()?, light, dark)))
        });
        Self {
            set,
            state: ParseState::new(grammar),
            stack: ScopeStack::new(),
            theme: theme.collect(),
        }
    }

    /// The offsets in the next line at which the colour changes, from 0 on.
    fn highlight_line(
        &mut self,
        highlight_line: &str,
        on_dark: bool,
    ) -> Option<Vec<(usize, Option<Colour>)>> {
        let mut changes = vec![(0, self.current_colour(on_dark))];
        for (offset, change) in
            self.state.parse_line(&format!("{highlight_line}\n"), self.set).ok()?
        {
            self.stack.apply(&change).ok()?;
            changes.push((offset, self.current_colour(on_dark)));
        }
        Some(changes)
    }

    fn current_colour(&self, on_dark: bool) -> Option<Colour> {
        let themed = |&scope: &Scope| self.theme.iter().find(|entry| entry.0.is_prefix_of(scope));
        let &(_, light, dark) = self.stack.as_slice().iter().rev().find_map(themed)?;
        Some(Colour::hex(if on_dark { dark } else { light }))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::files::MemoryFiles;

    #[test]
    fn theme_colours_meet_wcag_contrast() {
        let luminance =
            |rgb| Colour::hex(rgb).to_srgb().discard_alpha().relative_luminance() + 0.05;
        for (scopes, light, dark) in THEME {
            assert!(luminance(0xf6f1e7) / luminance(light) > 4.5, "{scopes}");
            assert!(luminance(dark) / luminance(0x2a2f3a) > 4.5, "{scopes}");
        }
    }

    #[test]
    fn scopes_span_line_breaks_and_indentation() {
        let options = HighlightOptions {
            syntax: Some("C".into()),
            on_dark: false,
            language: Symbol::new("en"),
        };
        let resources = Resources::new(Arc::new(MemoryFiles::default()));
        let code = highlight_code(&resources, "/* a\n\tb */ x = 1;\n", options);
        let colours = Vec::from_iter(code.block.glyphs[3..].iter().map(|glyph| glyph.colour));
        let (comment, number) = (Some(Colour::hex(THEME[0].1)), Some(Colour::hex(THEME[2].1)));
        assert_eq!(colours, [comment, comment, comment, None, None, number, None]);
        let left = |index: usize| code.block.glyphs[index].transform.translation().x;
        assert!(code.runs.len() == 2 && (left(3) - left(0) - 4.0 * COLUMN_WIDTH).abs() < 1e-4);
        let names = syntaxes::list_languages(&resources);
        assert!(names.iter().all(|name| find_syntax(&resources, name).is_some()));
    }

    /// Each has a keyword or a key, a string, a number and a comment.
    const SAMPLES: [(&str, &str); 4] = [
        ("kotlin", r#"if (x) f("text", 12) // note"#),
        ("swift", r#"if x { f("text", 12) } // note"#),
        ("julia", r#"if x f("text", 12) end # note"#),
        ("toml", r#"if = ["text", 12] # note"#),
    ];

    fn find_token_colours(syntax: Syntax, line: &str) -> [Option<Colour>; 4] {
        let changes = Highlighter::new(syntax).highlight_line(line, false).unwrap();
        ["if", "text", "12", "note"].map(|token| {
            changes.iter().rfind(|change| change.0 <= line.find(token).unwrap()).unwrap().1
        })
    }

    #[test]
    fn extra_languages_are_coloured_and_a_page_carries_only_those_in_use() {
        let resources = Resources::default().with_font_tracking();
        let colours = SAMPLES
            .map(|(name, line)| find_token_colours(find_syntax(&resources, name).unwrap(), line));
        assert!(find_syntax(&resources, "python").is_some());
        let names = resources.manifest().extra_syntaxes;
        assert_eq!(Vec::from_iter(&names), ["julia", "kotlin", "swift", "toml"]);

        let packed = syntaxes::pack_extra_syntaxes(&names);
        assert!(packed.len() < 200_000, "{} bytes", packed.len());
        let subset: SyntaxSet = syntect::dumps::from_reader(&*packed).unwrap();
        assert!(Syntax::find_in(&subset, "zig").is_none());
        for ((name, line), colours) in SAMPLES.into_iter().zip(colours) {
            let theme_indices = [if name == "toml" { 5 } else { 3 }, 1, 2, 0];
            assert_eq!(
                colours,
                theme_indices.map(|index| Some(Colour::hex(THEME[index].1))),
                "{name}"
            );
            assert_eq!(find_token_colours(Syntax::find_in(&subset, name).unwrap(), line), colours);
        }
    }
}
