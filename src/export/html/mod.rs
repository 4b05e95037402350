//! A self-contained HTML page that embeds the web player and the presentation's files and fonts.

#[cfg(feature = "web")]
mod assets;
#[cfg(feature = "web")]
mod clips;
#[cfg(any(feature = "web", test))]
mod comments;
#[cfg(any(feature = "web", test))]
mod data;
#[cfg(feature = "web")]
mod document;
#[cfg(feature = "web")]
mod fonts;
#[cfg(any(feature = "web", test))]
mod photo_metadata;
#[cfg(feature = "web")]
mod player_code;
#[cfg(feature = "web")]
pub mod runtime;

use super::job::ExportJob;
use crate::base::diagnostic::Result;
use crate::fs::scene_files::SceneFiles;

#[cfg(feature = "web")]
pub(super) fn write(job: &ExportJob, files: &SceneFiles) -> Result<()> {
    let collected = assets::collect_assets(job.presentation)?;
    let clips = match job.settings.has_audio {
        true => clips::encode_clips(job.presentation, files)?,
        false => Vec::new(),
    };
    crate::fs::atomic::write(&job.settings.path, document::build_html(job, &collected, clips)?)
}

#[cfg(not(feature = "web"))]
pub(super) fn write(_: &ExportJob, _: &SceneFiles) -> Result<()> {
    use crate::base::diagnostic::{Diagnostic, DiagnosticCode};

    let message = "this `canal` was built without the web player, which a page needs";
    Err(Diagnostic::error(DiagnosticCode::Environment, message).help(
        "use the `canal` of a release archive, or run these in Canal's source directory:\n  \
         rustup target add wasm32-unknown-unknown\n  \
         cargo install --locked --features web --path .",
    ))
}
