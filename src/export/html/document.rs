//! Fills the HTML template with the style sheet, the script and the compressed assets.

use std::io::Write;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::write::GzEncoder;
use indexmap::IndexMap;

use super::assets::PageAssets;
use super::player_code::{UNPACKER, select_player_code};
use crate::base::diagnostic::Result;
use crate::export::job::ExportJob;
use crate::export::settings::CaptionMode;
use crate::graphics::highlight::syntaxes::{DEFAULT_SYNTAXES_PATH, PACKED_SYNTAXES_PATH};
use crate::wasm::page_needs::find_features;
use crate::wasm::{EmbeddedClip, EmbeddedFile, EmbeddedFont, PageContents};

const TEMPLATE: &str = include_str!("../../../web/page.html");
const STYLE: &str = include_str!("../../../web/page.css");
const LICENCES: &str = include_str!("../../../web/licences.txt");
/// In dependency order.
const MODULES: [&str; 13] = [
    include_str!("../../../web/dom.js"),
    include_str!("../../../web/language.js"),
    include_str!("../../../web/wasm-player.js"),
    include_str!("../../../web/sound.js"),
    include_str!("../../../web/mute.js"),
    include_str!("../../../web/stage.js"),
    include_str!("../../../web/picture-controls.js"),
    include_str!("../../../web/timeline.js"),
    include_str!("../../../web/panel.js"),
    include_str!("../../../web/pointer.js"),
    include_str!("../../../web/input.js"),
    include_str!("../../../web/page.js"),
    include_str!("../../../web/main.js"),
];

pub fn build_html(
    job: &ExportJob,
    assets: &PageAssets,
    clips: Vec<EmbeddedClip>,
) -> Result<String> {
    let (program, settings) = (&job.presentation.program, job.settings);
    let files =
        assets.files.iter().map(|(path, bytes)| EmbeddedFile { path, gzip: compress(bytes) });
    let fonts = assets
        .fonts
        .iter()
        .map(|font| EmbeddedFont { role: font.role, gzip: compress(&font.bytes) });
    let contents = PageContents {
        main: &assets.main,
        scene: assets.selection.scene.as_deref(),
        languages: program.languages.iter().map(|language| language.tag.as_str()).collect(),
        language: settings.is_language_chosen.then_some(settings.language),
        theme: program.stage.theme_override.map(|name| name.as_str()),
        start: settings.from.seconds(),
        captions: settings.captions != CaptionMode::None,
        files: files.collect(),
        fonts: fonts.collect(),
        clip_table: job.presentation.resources.clips(),
        clips,
        unpacker: compress(UNPACKER),
        player: select_player_code(find_features(program, &assets.files)),
    };
    let contents = serde_json::to_string(&contents).expect("`PageContents` has no map");
    let name = assets.main.rsplit_once('.').map_or(&*assets.main, |(stem, _)| stem);
    let has_grammars = |path: &str| assets.files.contains_key(path);
    Ok(fill_template(
        program.languages[settings.language].tag.as_str(),
        job.title().as_deref().unwrap_or(name),
        &format_grammar_licences(has_grammars),
        &contents,
    ))
}

/// `contents` is the JSON of a `PageContents`.
pub fn fill_template(
    language: &str,
    title: &str,
    grammar_licences: &str,
    contents: &str,
) -> String {
    // A single pass, so that substituted text is never parsed as a placeholder.
    let pieces = TEMPLATE.split('§').enumerate().map(|(index, piece)| match piece {
        _ if index % 2 == 0 => piece.into(),
        "language" => escape_html(language),
        "title" => escape_html(title),
        "licences" => escape_html(&(LICENCES.to_owned() + grammar_licences)),
        "style" => STYLE.into(),
        // Escaping `<` keeps the data from closing the script element or opening a comment.
        "contents" => contents.replace('<', r"\u003c"),
        "script" => concatenate_modules(),
        _ => unreachable!("the template has no other placeholder"),
    });
    pieces.collect()
}

/// The modules as one script, without imports, indentation and lines that hold only a comment.
fn concatenate_modules() -> String {
    let is_comment = |line: &str| {
        let starts_comment = ["//", "/**", "* ", "*/"].iter().any(|it| line.starts_with(it));
        starts_comment && line.split_once("*/").is_none_or(|(_, code)| code.trim().is_empty())
    };
    let lines = MODULES.iter().flat_map(|module| module.split_inclusive('\n'));
    let lines = lines.map(str::trim_start);
    lines.filter(|line| !line.starts_with("import ") && !is_comment(line)).collect()
}

/// The licences of the grammars in the files whose paths satisfy `has_file`, each text once.
pub fn format_grammar_licences(has_file: impl Fn(&str) -> bool) -> String {
    let (listing, mut paths_by_text) = (two_face::acknowledgement::listing(), IndexMap::new());
    for licence in listing.for_syntaxes() {
        let is_default = licence.rel_path.starts_with("syntaxes/01_Packages");
        if has_file(if is_default { DEFAULT_SYNTAXES_PATH } else { PACKED_SYNTAXES_PATH }) {
            let paths = paths_by_text.entry(licence.text.trim()).or_insert_with(String::new);
            *paths += &format!(" {}", licence.rel_path.display());
        }
    }
    paths_by_text.iter().map(|(text, paths)| format!("\n===={paths}\n\n{text}\n")).collect()
}

pub fn compress(bytes: &[u8]) -> String {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    let compressed = encoder.write_all(bytes).and_then(|()| encoder.finish());
    BASE64_STANDARD.encode(compressed.expect("writing to memory cannot fail"))
}

fn escape_html(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;")
}
