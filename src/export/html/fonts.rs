//! Records the fonts that a presentation uses, and subsets them to its characters.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use read_fonts::FontRef;
use read_fonts::collections::IntSet;
use skera::{Plan, SubsetFlags};

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::font_file::is_font_file;
use crate::graphics::resources::{FontUsage, Resources};
use crate::graphics::text::{self, TextStyle};
use crate::wasm::FontRole;
use crate::wasm::page_needs::PLAYER_CHARACTERS;

/// The characters beyond ASCII in which numbers are printed.
const NUMBER_CHARACTERS: &str = "−·∞⁻⁰¹²³⁴⁵⁶⁷⁸⁹’\u{a0}\u{202f}";

pub struct Subset {
    pub bytes: Vec<u8>,
    pub role: FontRole,
}

pub fn subset_fonts(resources: &Resources, usage: &FontUsage) -> Result<Vec<Subset>> {
    let is_serif = |style: &&TextStyle| {
        style.font.as_ref().is_some_and(|name| name.eq_ignore_ascii_case("serif"))
    };
    let serifs = usage.styles.iter().filter(is_serif);
    let serifs =
        Vec::from_iter(serifs.flat_map(|style| text::shape(resources, "a", style).fonts.clone()));
    let all: BTreeSet<_> =
        PLAYER_CHARACTERS.into_iter().flatten().chain(usage.characters.clone()).collect();
    let built_in = |monospace| resources.fonts().built_in(monospace).data();
    let embedded = [
        (FontRole::Sans, built_in(false), 0, all.clone()),
        (FontRole::Monospace, built_in(true), 0, all.clone()),
    ];
    let installed = usage.installed.iter().map(|(font, characters)| {
        let is_italic =
            |monospace| resources.fonts().find_built_in_italic(monospace).as_ref() == Some(font);
        if is_italic(false) || is_italic(true) {
            let role =
                if is_italic(true) { FontRole::MonospaceItalic } else { FontRole::SansItalic };
            let characters =
                (' '..='~').chain(usage.characters.iter().copied()).chain(characters.clone());
            return (
                role,
                font.data.data(),
                font.index,
                characters.chain(NUMBER_CHARACTERS.chars()).collect(),
            );
        }
        let role = if serifs.contains(font) { FontRole::Serif } else { FontRole::Other };
        // Numbers and names can be computed while the page plays.
        (role, font.data.data(), font.index, (' '..='~').chain(characters.clone()).collect())
    });
    let subsets = embedded.into_iter().chain(installed).map(|(role, file, index, characters)| {
        let bytes = subset_font(file, index, &characters).map_err(|reason| {
            let sample = String::from_iter(characters.iter().rev().take(8));
            Diagnostic::error(
                DiagnosticCode::Export,
                format!("cannot put the font of `{sample}` into a page: {reason}"),
            )
            .help("choose another with `font:`")
        })?;
        Ok(Subset { bytes, role })
    });
    subsets.collect()
}

/// Subsets the scene's own font files, which the player reads like any other file, and removes
/// them from the installed fonts of `usage`.
pub fn subset_font_files(files: &mut BTreeMap<String, Arc<[u8]>>, usage: &mut FontUsage) {
    let characters =
        PLAYER_CHARACTERS.into_iter().flatten().chain(usage.characters.clone()).collect();
    for (_, bytes) in files.iter_mut().filter(|(path, _)| is_font_file(path)) {
        usage.installed.retain(|(font, _)| font.data.data() != &bytes[..]);
        // A subset has one face, so a collection stays whole, as does a font that cannot be subset.
        if !bytes.starts_with(b"ttcf")
            && let Ok(subset) = subset_font(bytes, 0, &characters)
        {
            *bytes = subset.into();
        }
    }
}

/// Subsets a font file to `characters` and every glyph that shaping can substitute for them.
pub fn subset_font(
    file: &[u8],
    index: u32,
    characters: &BTreeSet<char>,
) -> Result<Vec<u8>, String> {
    let font = FontRef::from_index(file, index).map_err(|error| error.to_string())?;
    let plan = Plan::new(
        &IntSet::empty(),
        &characters.iter().map(|&character| u32::from(character)).collect(),
        &font,
        SubsetFlags::SUBSET_FLAGS_NO_HINTING | SubsetFlags::SUBSET_FLAGS_NOTDEF_OUTLINE,
        &skera::DEFAULT_DROP_TABLES.iter().copied().collect(),
        &IntSet::all(),
        &skera::DEFAULT_LAYOUT_FEATURES.iter().copied().collect(),
        // The name table contains the copyright and the licence.
        &IntSet::all(),
        &IntSet::all(),
    );
    skera::subset_font(&font, &plan).map_err(|error| error.to_string())
}
