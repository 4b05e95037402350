//! The WebAssembly endpoint: a `Player` behind the requests of `protocol`, and the playground's
//! `editor`.

mod controls;
mod editor;
mod exports;
mod metadata;
#[cfg(any(feature = "web", test))]
mod page_contents;
pub mod page_needs;
pub mod page_notes;
mod protocol;
mod sound;
#[cfg(test)]
mod tests;
mod view;

use std::sync::Arc;

#[cfg(feature = "web")]
pub use self::page_contents::{
    EmbeddedClip, EmbeddedFile, EmbeddedFont, GrammarSet, PageContents, PlayerPatch, WebRuntime,
};
pub use self::protocol::FontRole;
use self::protocol::{PlayerRequest, PlayerResponse, RequestMessage};
#[cfg(feature = "web")]
pub use self::sound::format_clip_key;
use self::view::PlayerView;
use crate::base::budget::CancelToken;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::files::MemoryFiles;
use crate::base::report;
use crate::base::sound::ClipTable;
use crate::base::ticks::Ticks;
use crate::compiler::CompileOptions;
use crate::graphics::Resources;
use crate::graphics::fonts::Fonts;
use crate::player::{Player, Presentation, Selection};

/// Bounds a `seek` request, so that `Ticks` arithmetic cannot overflow.
const MAX_SEEK_SECONDS: f64 = 1e9;

#[derive(Default)]
struct WebPlayer {
    files: MemoryFiles,
    fonts: Fonts,
    clips: ClipTable,
    /// The built-in sans font, kept until the monospace font arrives.
    sans_font: Vec<u8>,
    /// The revision of the last editor request, whose cache the next one reuses.
    editor_resources: Option<Resources>,
    /// `None` until a file is open.
    view: Option<PlayerView>,
}

impl WebPlayer {
    /// Maps a `RequestMessage` to a `Result<PlayerResponse, String>`, both as JSON.
    fn handle_json(&mut self, json: &[u8], payload: &[u8]) -> Vec<u8> {
        let result = match serde_json::from_slice(json) {
            Ok(message) => self.handle(message, payload).map_err(|error| error.message.clone()),
            Err(error) => Err(format!("invalid request: {error}")),
        };
        serde_json::to_vec(&result).expect("every map in a response has string keys")
    }

    fn handle(&mut self, message: RequestMessage, payload: &[u8]) -> Result<PlayerResponse> {
        let now = Ticks::from_seconds(message.now / 1000.0);
        match message.request {
            PlayerRequest::AddFile(path) => _ = self.files.0.insert(path, payload.into()),
            PlayerRequest::AddFont(role) => self.add_font(role, payload),
            PlayerRequest::SetClipTable(()) => {
                let clips = serde_json::from_slice(payload);
                self.clips = clips.map_err(|_| protocol_error("the clip table is invalid"))?;
            }
            PlayerRequest::Open { main, scene, languages, theme } => {
                return self.open(&main, scene, &CompileOptions { languages, theme });
            }
            PlayerRequest::Render(viewport) => {
                let state = self.view_at(now)?.render(&viewport, now);
                return Ok(PlayerResponse::Render(Box::new(state)));
            }
            PlayerRequest::Inspect(()) => {
                return Ok(PlayerResponse::Inspect(Box::new(self.player_at(now)?.inspect()?)));
            }
            PlayerRequest::Describe(()) => {
                return Ok(PlayerResponse::Describe(controls::describe_frame(
                    self.player_at(now)?,
                )));
            }
            PlayerRequest::UpdateSound(()) => {
                let state = sound::update_sound(self.player_at(now)?, now);
                return Ok(PlayerResponse::UpdateSound(state));
            }
            PlayerRequest::SetMuted(is_muted) => self.player_at(now)?.set_muted(is_muted),
            PlayerRequest::Seek(seconds) => {
                let seconds =
                    seconds.ok_or_else(|| protocol_error("`seek` needs a number as its time"))?;
                let time = Ticks::from_seconds(seconds.clamp(0.0, MAX_SEEK_SECONDS));
                self.player_at(now)?.seek(time);
            }
            PlayerRequest::SetPlaying(true) => self.player_at(now)?.play(),
            PlayerRequest::SetPlaying(false) => self.player_at(now)?.set_paused(true),
            PlayerRequest::SetScrubbing(is_held) => self.player_at(now)?.set_scrubbing(is_held),
            PlayerRequest::ChooseScene(index) => self.view_at(now)?.choose_scene(index),
            PlayerRequest::TogglePlayback(()) => self.player_at(now)?.toggle_playback(),
            PlayerRequest::SetLanguage(index) => self.player_at(now)?.set_language(index),
            PlayerRequest::FireEvent(index) => self.view_at(now)?.fire_event(index),
            PlayerRequest::Press(name) => self.view_at(now)?.press(&name)?,
            PlayerRequest::KeyDown(name) => {
                return Ok(PlayerResponse::KeyDown(self.player_at(now)?.press_key(&name)));
            }
            PlayerRequest::Pointer(phase, at) => self.view_at(now)?.handle_pointer(phase, &at),
            PlayerRequest::FindTarget(at) => {
                return Ok(PlayerResponse::FindTarget(self.view_at(now)?.find_target(&at)));
            }
            PlayerRequest::OperateControl(id, operation) => {
                controls::operate_control(self.player_at(now)?, &id, operation);
            }
        }
        Ok(PlayerResponse::Empty)
    }

    fn add_font(&mut self, role: FontRole, bytes: &[u8]) {
        match role {
            FontRole::Sans => self.sans_font = bytes.into(),
            FontRole::Monospace => {
                self.fonts = Fonts::with_built_in(std::mem::take(&mut self.sans_font), bytes.into())
            }
            FontRole::SansItalic => self.fonts.register_italic(false, bytes.to_vec()),
            FontRole::MonospaceItalic => self.fonts.register_italic(true, bytes.to_vec()),
            FontRole::Serif => _ = self.fonts.register_serif(bytes.into()),
            FontRole::Other => _ = self.fonts.register(bytes.into()),
        }
    }

    fn open(
        &mut self,
        main: &str,
        scene: Option<String>,
        options: &CompileOptions,
    ) -> Result<PlayerResponse> {
        let selection = Selection { scene, ..Selection::default() };
        let files = Arc::new(std::mem::take(&mut self.files));
        let resources = Resources::with_fonts(files, std::mem::take(&mut self.fonts))
            .with_clips(std::mem::take(&mut self.clips));
        let loaded = Presentation::load_with_options(
            resources,
            main,
            options,
            &selection,
            &CancelToken::default(),
        );
        let presentation = loaded.presentation.ok_or_else(|| {
            let errors = loaded.diagnostics.iter().filter(|diagnostic| diagnostic.is_error());
            let errors = errors.map(|error| report::render(error, &loaded.sources, false));
            Diagnostic::error(DiagnosticCode::Import, String::from_iter(errors))
        })?;
        let view = self.view.insert(PlayerView::new(presentation));
        Ok(PlayerResponse::Open(metadata::describe_presentation(view.player.session())))
    }

    /// The open view, after advancing its player to the clock time `now`.
    fn view_at(&mut self, now: Ticks) -> Result<&mut PlayerView> {
        let view = self.view.as_mut().ok_or_else(|| protocol_error("no file is open"))?;
        view.player.tick(now);
        Ok(view)
    }

    fn player_at(&mut self, now: Ticks) -> Result<&mut Player> {
        Ok(&mut self.view_at(now)?.player)
    }
}

fn protocol_error(message: &str) -> Diagnostic {
    Diagnostic::error(DiagnosticCode::Protocol, message)
}
