//! Decodes and validates the bytes of a source file.

use crate::base::diagnostic::{Diagnostic, DiagnosticCode};
use crate::base::limits::SOURCE_BYTES;
use crate::base::source::{FileId, Span};

/// The text without its byte-order mark. Bytes that are not UTF-8 become `U+FFFD`, and the
/// diagnostic points at the first of them.
pub fn decode(file: FileId, bytes: &[u8]) -> (String, Option<Diagnostic>) {
    let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
    if let Some(size_error) = check_size_limit(file, bytes.len()) {
        return (String::new(), Some(size_error));
    }
    match str::from_utf8(bytes) {
        Ok(text) => (text.into(), check_line_endings(file, text)),
        Err(utf8_error) => {
            let at = utf8_error.valid_up_to();
            let byte = bytes[at];
            let message = format!("this file is not UTF-8: the byte 0x{byte:02X} is no character");
            let error = Diagnostic::error(DiagnosticCode::Encoding, message)
                .at(Span::new(file, at..at + char::REPLACEMENT_CHARACTER.len_utf8()))
                .help("save it again with the encoding UTF-8, not Latin-1, Windows-1252 or UTF-16");
            (String::from_utf8_lossy(bytes).into_owned(), Some(error))
        }
    }
}

/// Rejects CR-only line endings, with which a `//` comment would extend to the end of the file.
fn check_line_endings(file: FileId, text: &str) -> Option<Diagnostic> {
    let at = text.trim_end().find('\r').filter(|_| !text.contains('\n'))?;
    let error = Diagnostic::error(
        DiagnosticCode::Encoding,
        "the lines of this file end in a carriage return (CR) alone",
    );
    Some(error.at(Span::new(file, at..at + 1)).help("save it again with LF or CRLF line ends"))
}

pub fn check_size_limit(file: FileId, length: usize) -> Option<Diagnostic> {
    (length > SOURCE_BYTES).then(|| {
        let message = format!("this file is larger than the limit of {} MiB", SOURCE_BYTES >> 20);
        Diagnostic::error(DiagnosticCode::Limit, message)
            .at(Span::new(file, 0..0))
            .help("split it, and `use` the parts")
    })
}
