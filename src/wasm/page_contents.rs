//! The data that the HTML exporter embeds in a page for its script.

use serde::Serialize;

use super::FontRole;
use crate::base::sound::ClipTable;

/// `unpacker` and each `gzip` field hold gzip data in Base64.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PageContents<'a> {
    /// The path of the main scene file in `files`.
    pub main: &'a str,
    /// The only scene to play, or null for all.
    pub scene: Option<&'a str>,
    /// The tags of the languages to load, which `--languages` may have restricted.
    pub languages: Vec<&'a str>,
    /// An index into `languages`, or null for the browser's preferred one.
    pub language: Option<usize>,
    /// The name that `--theme` gave, or null for the file's theme.
    pub theme: Option<&'a str>,
    /// The initial movie time in seconds.
    pub start: f64,
    pub captions: bool,
    pub files: Vec<EmbeddedFile<'a>>,
    /// In the order in which the player must register them.
    pub fonts: Vec<EmbeddedFont>,
    /// The clips' durations and marks, which the script passes on to the player.
    #[cfg_attr(test, ts(type = "unknown"))]
    #[serde(rename = "clipTable")]
    pub clip_table: &'a ClipTable,
    /// Empty with `--no-audio`.
    pub clips: Vec<EmbeddedClip>,
    /// The WebAssembly module of `web/unpack`, which decompresses `player`.
    pub unpacker: String,
    /// The player's WebAssembly module and then its patches from `web/split`: each is LZMA in Z85,
    /// with `~` for `<`.
    pub player: Vec<&'a str>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct EmbeddedFile<'a> {
    pub path: &'a str,
    pub gzip: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct EmbeddedFont {
    pub role: FontRole,
    pub gzip: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct EmbeddedClip {
    pub key: String,
    /// Ogg Opus in Base64.
    pub ogg: String,
}

/// What `canal web-runtime` prints. The encodings are those of `PageContents`.
#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct WebRuntime<'a> {
    pub unpacker: String,
    pub core: &'a str,
    pub patches: Vec<PlayerPatch<'a>>,
    /// The built-in fonts, whole.
    pub fonts: Vec<EmbeddedFont>,
    /// The same fonts with only the characters that every page has.
    pub basic_fonts: Vec<EmbeddedFont>,
    /// The default grammars of programming languages, and the extra ones.
    pub grammars: [GrammarSet<'a>; 2],
    /// The HTML of a page without a language, a title and contents.
    pub empty_page: String,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct PlayerPatch<'a> {
    /// The bit masks of features with which a page needs this patch.
    pub feature_sets: Vec<usize>,
    pub code: &'a str,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct GrammarSet<'a> {
    pub file: EmbeddedFile<'a>,
    pub licences: String,
}
