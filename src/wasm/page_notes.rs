//! Keeps the presenter's notes out of a page, which the audience can read.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::source::STDLIB_SOURCE;
use crate::player::Presentation;
use crate::timeline::{Caption, CaptionEvent};
use crate::{syntax, translation};

/// Strips the notes from the sources and PO files among `files`, which have no comments.
pub fn strip_notes(
    files: &mut BTreeMap<String, Arc<[u8]>>,
    presentation: &Presentation,
) -> Result<()> {
    let is_catalog = |path: &str| path.to_lowercase().ends_with(".po");
    let paths = presentation.program.sources.iter().map(|(_, source)| &source.path);
    let paths = Vec::from_iter(paths.filter(|path| !is_catalog(path)));
    let mut texts = Vec::from_iter(
        paths.iter().map(|&path| String::from_utf8_lossy(&files[path]).into_owned()),
    );
    let original_text = texts.concat();
    syntax::strip_notes(&mut texts);
    let all_text = (texts.concat() + &STDLIB_SOURCE.text).replace("\r\n", "\n");
    let has_literal = |text: &str| {
        ['"', '`'].iter().any(|quote| all_text.contains(&format!("{quote}{text}{quote}")))
    };
    reject_remaining_notes(presentation, |note| {
        // If a literal has gone, those that remain merely have the same text.
        let literal = format!("\"{note}\"");
        all_text.matches(&literal).count() >= original_text.matches(&literal).count().max(1)
    })?;
    for (path, text) in paths.into_iter().zip(texts) {
        files.insert(path.clone(), text.as_bytes().into());
    }
    for (_, bytes) in files.iter_mut().filter(|(path, _)| is_catalog(path)) {
        *bytes = translation::retain_entries(&String::from_utf8_lossy(bytes), has_literal)
            .as_bytes()
            .into();
    }
    Ok(())
}

/// A note that arrives through a parameter or a variable cannot be removed from the source.
fn reject_remaining_notes(
    presentation: &Presentation,
    is_untouched: impl Fn(&str) -> bool,
) -> Result<()> {
    for (timeline, scene) in presentation.timelines.iter().zip(&presentation.program.scenes) {
        let notes = timeline.notes.iter().filter_map(|(_, note)| Some(note.as_ref()?.source(0)));
        let is_public = |note: &str| {
            let is_same = |event: &CaptionEvent| matches!(&event.caption, Caption::Fixed(text) if text.source(0) == note);
            note.trim().is_empty() || timeline.captions.iter().any(is_same)
        };
        let mut remaining = notes.filter(|note| is_untouched(note) && !is_public(note));
        if let Some(note) = remaining.next() {
            let message = format!("a page cannot leave out the note \"{note}\"");
            let help = "write the text directly after `note`, or in a `let` that only notes use";
            return Err(Diagnostic::error(DiagnosticCode::Export, message)
                .at(scene.span)
                .help(help));
        }
    }
    Ok(())
}
