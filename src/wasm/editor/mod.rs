//! The playground's requests: reloading, checking, and the features of `ide`.

mod convert;
mod download;
pub mod protocol;

use std::sync::Arc;

use self::convert::{
    list_highlights, to_byte_offset, to_completions, to_diagnostic, to_utf16_range,
};
use self::protocol::{
    EditorDiagnostic, EditorHover, EditorMessage, EditorRequest, EditorResponse, LoadOutcome,
};
use super::metadata::describe_presentation;
use super::view::PlayerView;
use super::{WebPlayer, protocol_error};
use crate::base::budget::CancelToken;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::sound::{ClipId, ClipSource};
use crate::graphics::Resources;
use crate::ide::Analysis;
use crate::ide::completion::complete;
use crate::machine::ExploreOptions;
use crate::player::check::check_compiled;
use crate::player::{PlaybackSession, Prepared, Presentation, Selection};
use crate::render::cpu::Executor;
use crate::scene_graph::elements::LIBRARY;
use crate::{compiler, syntax};

impl WebPlayer {
    /// Maps an `EditorMessage` to a `Result<EditorResponse, String>`, both as JSON.
    pub(super) fn handle_editor_json(&mut self, json: &[u8], payload: &[u8]) -> Vec<u8> {
        let result = serde_json::from_slice(json)
            .map_err(|error| protocol_error(&format!("invalid request: {error}")))
            .and_then(|message| self.handle_editor_request(message, payload))
            .map_err(|error| error.message.clone());
        serde_json::to_vec(&result).expect("every map in a response has string keys")
    }

    fn handle_editor_request(
        &mut self,
        EditorMessage { main, request }: EditorMessage,
        payload: &[u8],
    ) -> Result<EditorResponse> {
        let text = str::from_utf8(payload).map_err(|_| protocol_error("the text is not UTF-8"))?;
        self.files.0.insert(main.clone(), payload.into());
        Ok(match request {
            EditorRequest::Load(()) => EditorResponse::Load(self.load_file(&main, text)),
            EditorRequest::Check(()) => EditorResponse::Check(self.check_file(&main, text)),
            EditorRequest::PreparePage(()) => {
                let (resources, files) = (self.create_revision(), self.files.0.clone());
                EditorResponse::PreparePage(download::prepare_page(&resources, &main, files)?)
            }
            EditorRequest::Highlight(()) => EditorResponse::Highlight(list_highlights(text)),
            EditorRequest::Complete(offset) => {
                let offset = to_byte_offset(text, offset);
                let list = complete(&Analysis::new(&self.files, &main, &LIBRARY), text, offset);
                EditorResponse::Complete(to_completions(list, text, offset))
            }
            EditorRequest::Hover(offset) => {
                let analysis = Analysis::new(&self.files, &main, &LIBRARY);
                let hover = analysis.hover(to_byte_offset(text, offset));
                EditorResponse::Hover(hover.map(|(span, description)| {
                    let (from, to) = to_utf16_range(text, span);
                    EditorHover { from, to, heading: description.heading, doc: description.doc }
                }))
            }
            EditorRequest::Format(()) => EditorResponse::Format(syntax::format(text).ok()),
        })
    }

    /// The current files, with the cache of earlier requests.
    fn create_revision(&mut self) -> Resources {
        let files = Arc::new(self.files.clone());
        let resources = match &self.editor_resources {
            Some(previous) => previous.reload(files),
            None => Resources::with_fonts(files, std::mem::take(&mut self.fonts))
                .with_clips(std::mem::take(&mut self.clips)),
        };
        self.editor_resources.insert(resources).clone()
    }

    fn load_file(&mut self, main: &str, text: &str) -> LoadOutcome {
        let (selection, cancel) = (Selection::default(), CancelToken::default());
        let loaded = Presentation::load(self.create_revision(), main, &selection, &cancel);
        let metadata = loaded.presentation.map(|presentation| {
            let view = match self.view.take() {
                Some(mut view) => {
                    view.player.reload(PlaybackSession::new(presentation));
                    view
                }
                None => PlayerView::new(presentation),
            };
            describe_presentation(self.view.insert(view).player.session())
        });
        let diagnostics = loaded.diagnostics.iter();
        let diagnostics = diagnostics.map(|it| to_diagnostic(it, &loaded.sources, text)).collect();
        LoadOutcome { metadata, diagnostics }
    }

    fn check_file(&mut self, main: &str, text: &str) -> Vec<EditorDiagnostic> {
        let (resources, cancel) = (self.create_revision(), &CancelToken::default());
        let (sources, diagnostics) = check_compiled(
            compiler::compile(&resources, main, &LIBRARY, cancel),
            resources,
            &ExploreOptions::new(cancel),
            Executor::SEQUENTIAL.into(),
            |presentation| {
                Ok(Prepared { errors: report_missing_clips(&presentation), presentation })
            },
        );
        diagnostics.iter().map(|it| to_diagnostic(it, &sources, text)).collect()
    }
}

/// A browser has only the clips of the example that was opened, and synthesises no speech.
fn report_missing_clips(presentation: &Presentation) -> Vec<Diagnostic> {
    let takes = presentation.narrated_lines();
    let takes = takes.flat_map(|line| line.takes.iter().map(|take| (take, line.span)));
    let takes = Vec::from_iter(takes);
    let speech_files = takes.iter().filter_map(|(take, span)| Some((take.file.clone()?, *span)));
    let files = presentation.list_sound_files().into_iter().chain(speech_files);
    let clips = presentation.resources.clips();
    let missing = files.filter(|(path, _)| clips.get(&ClipId::File(path.clone())).is_none());
    let warnings = missing.map(|(path, span)| {
        let message = format!("the playground has no audio file `{path}`");
        Diagnostic::warning(DiagnosticCode::FileNotFound, message).at(span)
    });
    let unspoken = takes
        .iter()
        .find(|(take, _)| take.source == ClipSource::Estimate && !take.utterances.is_empty());
    let note = unspoken.map(|(_, span)| {
        let message = "the playground has no voices, so a new line is silent";
        Diagnostic::note(DiagnosticCode::MissingVoice, message).at(*span)
    });
    let help = "`canal-play` and `canal render` play it";
    warnings.chain(note).map(|diagnostic| diagnostic.help(help)).collect()
}
