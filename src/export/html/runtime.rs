//! The whole web player with its fonts and grammars, for the site's playground and examples.

use super::document::{compress, fill_template, format_grammar_licences};
use super::fonts::subset_font;
use super::player_code::{UNPACKER, get_core, list_patches};
use crate::graphics::highlight::syntaxes::{
    DEFAULT_SYNTAXES_PATH, PACKED_SYNTAXES_PATH, pack_default_syntaxes,
};
use crate::wasm::page_needs::PLAYER_CHARACTERS;
use crate::wasm::{EmbeddedFile, EmbeddedFont, FontRole, GrammarSet, WebRuntime};

/// The JSON of a [`WebRuntime`].
pub fn format_web_runtime() -> String {
    let fonts = [
        (FontRole::Sans, damascene_fonts_inter::INTER_VARIABLE),
        (FontRole::Monospace, damascene_fonts_jetbrains_mono::JETBRAINS_MONO_VARIABLE),
        (FontRole::SansItalic, damascene_fonts_inter::INTER_VARIABLE_ITALIC),
        (FontRole::MonospaceItalic, damascene_fonts_jetbrains_mono::JETBRAINS_MONO_VARIABLE_ITALIC),
    ];
    let characters = PLAYER_CHARACTERS.into_iter().flatten().collect();
    let subset = |file| subset_font(file, 0, &characters).expect("a built-in font is valid");
    let grammars = [
        (DEFAULT_SYNTAXES_PATH, pack_default_syntaxes()),
        (PACKED_SYNTAXES_PATH, syntect::dumps::dump_binary(&two_face::syntax::extra_newlines())),
    ];
    let runtime = WebRuntime {
        unpacker: compress(UNPACKER),
        core: get_core(),
        patches: list_patches().collect(),
        fonts: fonts.map(|(role, file)| EmbeddedFont { role, gzip: compress(file) }).into(),
        basic_fonts: fonts
            .map(|(role, file)| EmbeddedFont { role, gzip: compress(&subset(file)) })
            .into(),
        grammars: grammars.map(|(path, bytes)| GrammarSet {
            file: EmbeddedFile { path, gzip: compress(&bytes) },
            licences: format_grammar_licences(|it| it == path),
        }),
        empty_page: fill_template("", "", "", ""),
    };
    serde_json::to_string(&runtime).expect("`WebRuntime` has no map")
}
