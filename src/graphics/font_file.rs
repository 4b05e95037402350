//! Fonts that a scene names by the path of a file.

use super::Resources;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::files::Files;
use crate::base::limits::FONT_FILE_BYTES;

/// WOFF cannot be read, but must not pass for a family's name.
const EXTENSIONS: [&str; 6] = ["ttf", "otf", "ttc", "otc", "woff", "woff2"];

/// Whether the value of `font` is a path rather than a family's name.
pub fn is_font_file(font: &str) -> bool {
    let extension = font.rsplit_once('.').map_or("", |(_, extension)| extension);
    EXTENSIONS.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// Registers the font file at `path`, and returns a family name that identifies its contents.
pub fn load_font_file(resources: &Resources, path: &str) -> Result<String> {
    let bytes = resources.read(path, FONT_FILE_BYTES)?;
    let family = format!("file {:x}", resources.hash_contents(&bytes));
    if resources.fonts().register_file(&family, bytes) {
        return Ok(family);
    }
    let message = format!("`{}` is not a TrueType or OpenType font", resources.display_name(path));
    Err(Diagnostic::error(DiagnosticCode::InvalidValue, message)
        .help("use a `.ttf` or `.otf` file"))
}
