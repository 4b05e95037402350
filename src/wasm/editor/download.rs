//! Prepares the playground's download. The script assembles the page from the `WebRuntime`.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::protocol::PreparedPage;
use crate::base::budget::CancelToken;
use crate::base::diagnostic::{Diagnostic, Result};
use crate::graphics::Resources;
use crate::player::frame_check::check_frames;
use crate::player::{PlaybackSession, Presentation, Selection};
use crate::render::cpu::Executor;
use crate::syntax::strip_comments;
use crate::wasm::metadata::describe_presentation;
use crate::wasm::page_needs::{ITALIC_MARKERS, PLAYER_CHARACTERS, find_features};
use crate::wasm::page_notes::strip_notes;

/// `files` are those that `resources` reads, by path.
pub fn prepare_page(
    resources: &Resources,
    main: &str,
    mut files: BTreeMap<String, Arc<[u8]>>,
) -> Result<PreparedPage> {
    let (resources, cancel) = (resources.with_font_tracking(), &CancelToken::default());
    let mut loaded = Presentation::load(resources.clone(), main, &Selection::default(), cancel);
    if let Some(presentation) = &loaded.presentation {
        loaded.diagnostics = check_frames(presentation, Executor::SEQUENTIAL.into(), cancel);
    }
    loaded.diagnostics.into_iter().find(Diagnostic::is_error).map_or(Ok(()), Err)?;
    let presentation = loaded.presentation.expect("only an error prevents loading");
    let program = presentation.program.clone();
    let paths = program.sources.iter().map(|(_, source)| &source.path);
    let paths = Vec::from_iter(paths.filter(|path| !path.ends_with(".po")));
    for &path in &paths {
        let text = strip_comments(&String::from_utf8_lossy(&files[path]));
        files.insert(path.clone(), text.as_bytes().into());
    }
    strip_notes(&mut files, &presentation)?;
    let read_source = |path: &String| (path.clone(), String::from_utf8_lossy(&files[path]).into());
    let sources: BTreeMap<String, String> = paths.into_iter().map(read_source).collect();
    let has_marker = |marker: &str| sources.values().any(|text| text.contains(marker));
    let manifest = resources.manifest();
    let texts = files.values().filter_map(|bytes| str::from_utf8(bytes).ok());
    let mut characters = texts.flat_map(str::chars).chain(manifest.fonts.characters);
    let is_basic = |character: char| {
        character.is_control() || PLAYER_CHARACTERS.iter().any(|range| range.contains(&character))
    };
    Ok(PreparedPage {
        features: find_features(&program, &files),
        needs_grammars: [
            program.has_element(|kind| kind.capabilities.highlights_code),
            !manifest.extra_syntaxes.is_empty(),
        ],
        needs_italics: ITALIC_MARKERS.into_iter().any(has_marker)
            || manifest.fonts.styles.iter().any(|style| style.is_italic),
        needs_whole_fonts: has_marker(r"\u{") || !characters.all(is_basic),
        sources,
        metadata: describe_presentation(&PlaybackSession::new(presentation)),
    })
}
