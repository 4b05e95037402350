//! Validates the stage's sound settings.

use super::Linker;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::sound::{ClipId, Music};
use crate::base::ticks::Ticks;
use crate::base::voice::Voice;
use crate::schema::PropertyValues;
use crate::schema::settings::StageSettings;
use crate::value::Value;
use crate::vm::sound::{SoundSettings, coerce_volume, select_translation};

impl Linker {
    pub(super) fn link_sound(&self, stage: &PropertyValues) -> Result<SoundSettings> {
        let speech_rate = stage.get(StageSettings::speech_rate);
        // eSpeak NG clamps rates outside this range.
        if !(0.5..=2.5).contains(&speech_rate) {
            let message = format!("`speech_rate` is from 0.5 to 2.5, but is {speech_rate}");
            return Err(Diagnostic::error(DiagnosticCode::InvalidValue, message)
                .at(stage.span(StageSettings::speech_rate).unwrap_or_default())
                .help("try `speech_rate: 1.1`"));
        }
        let voice_span = stage.span(StageSettings::voice).unwrap_or_default();
        let voice = stage.value(StageSettings::voice).unwrap_or(&Value::None);
        let voices = self.program.languages.iter().enumerate().map(|(index, language)| {
            let text = select_translation(voice, index)?;
            text.map(|text| Voice::parse(text, language.tag.as_str())).transpose()
        });
        Ok(SoundSettings {
            voices: voices.collect::<Result<_>>().map_err(|error| error.at(voice_span))?,
            voice_span,
            speech_rate,
            narration_gap: Ticks::from_seconds(stage.get(StageSettings::narration_gap)),
            music: self.link_music(stage)?,
        })
    }

    fn link_music(&self, stage: &PropertyValues) -> Result<Option<Music>> {
        let volume_span = stage.span(StageSettings::music_volume).unwrap_or_default();
        let volume = coerce_volume(&stage.get(StageSettings::music_volume).into())
            .map_err(|error| error.at(volume_span))?;
        let Some(file) = stage.get(StageSettings::music) else { return Ok(None) };
        let span = stage.span(StageSettings::music).unwrap_or_default();
        if file.is_translated() {
            let message = "`music` is one file for all languages";
            return Err(Diagnostic::error(DiagnosticCode::InvalidValue, message)
                .at(span)
                .help("write `music: \"calm.ogg\"`"));
        }
        let clip = ClipId::File(self.program.resolve_path(file.source(0), span));
        Ok(Some(Music { clip, volume, span }))
    }
}
