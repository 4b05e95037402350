//! The stage's sound settings, and the operands that sound statements share with them.

use std::sync::Arc;

use super::Program;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::files::resolve_relative_path;
use crate::base::sound::Music;
use crate::base::source::Span;
use crate::base::ticks::Ticks;
use crate::base::voice::Voice;
use crate::value::Value;

const MAX_VOLUME: f64 = 4.0;

#[derive(Clone, Debug, Default)]
pub struct SoundSettings {
    /// Indexed by language.
    pub voices: Vec<Option<Voice>>,
    /// The span of the value of `voice`.
    pub voice_span: Span,
    pub speech_rate: f64,
    pub narration_gap: Ticks,
    pub music: Option<Music>,
}

impl Program {
    /// The path in `Files` of `relative`, which is written at `span`.
    pub fn resolve_path(&self, relative: &str, span: Span) -> Arc<str> {
        resolve_relative_path(&self.sources.get(span.file).path, relative).into()
    }
}

/// The text for `language` in the value of `voice` or `audio`. The compiler turns a translated
/// text there into a list, so that a missing language is `none` and not the default language's.
pub fn select_translation(value: &Value, language: usize) -> Result<Option<&str>> {
    let value = match value {
        Value::List(items) if language < items.len() => &items[language],
        _ => value,
    };
    match value {
        Value::None => Ok(None),
        _ => Ok(Some(value.as_text()?.source(language)).filter(|text| !text.is_empty())),
    }
}

/// A linear gain.
pub fn coerce_volume(value: &Value) -> Result<f64> {
    let volume = value.as_number()?;
    if (0.0..=MAX_VOLUME).contains(&volume) {
        return Ok(volume);
    }
    let message =
        format!("a volume is from 0% to {}%, but is {}%", MAX_VOLUME * 100.0, volume * 100.0);
    Err(Diagnostic::error(DiagnosticCode::InvalidValue, message).help("write it as in `50%`"))
}
