//! Speech engines and voice names.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::diagnostic::{Diagnostic, DiagnosticCode, Result};

/// The voice that `"piper"` selects, by language.
const DEFAULT_PIPER_VOICES: [(&str, &str); 8] = [
    ("en-GB", "en_GB-cori-high"),
    ("en", "en_US-ljspeech-medium"),
    ("de", "de_DE-thorsten-medium"),
    ("es", "es_ES-davefx-medium"),
    ("fr", "fr_FR-siwis-medium"),
    ("it", "it_IT-paola-medium"),
    ("pt", "pt_BR-faber-medium"),
    ("pl", "pl_PL-gosia-medium"),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Engine {
    Piper,
    EspeakNg,
}

impl Engine {
    const ALL: [Self; 2] = [Self::Piper, Self::EspeakNg];

    pub fn name(self) -> &'static str {
        match self {
            Self::Piper => "piper",
            Self::EspeakNg => "espeak-ng",
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Voice {
    pub engine: Engine,
    /// Validated by [`Voice::new`], so it is neither a path nor a command-line option.
    pub name: String,
}

impl Voice {
    pub fn new(engine: Engine, name: &str) -> Result<Self> {
        let is_valid = name.starts_with(char::is_alphanumeric)
            && name.len() <= 100
            && name.chars().all(|c| c.is_alphanumeric() || "-_+".contains(c));
        if !is_valid {
            let message = format!("`{name}` is not a voice name");
            return Err(Diagnostic::error(DiagnosticCode::InvalidValue, message)
                .help("a name has only letters, digits, `-`, `_` and `+`; see `canal voices`"));
        }
        Ok(Self { engine, name: name.into() })
    }

    /// Parses `ENGINE:NAME`, or `ENGINE` for that engine's default voice for the tag `language`.
    pub fn parse(text: &str, language: &str) -> Result<Self> {
        let (engine_name, name) = text.split_once(':').map_or((text, None), |(a, b)| (a, Some(b)));
        let engine = Engine::ALL.into_iter().find(|engine| engine.name() == engine_name);
        let engine = engine.ok_or_else(|| {
            let message = format!("there is no speech engine `{engine_name}`");
            Diagnostic::error(DiagnosticCode::InvalidValue, message)
                .help("use `piper` or `espeak-ng`, as in `\"piper:en_US-ljspeech-medium\"`")
        })?;
        match (name, engine) {
            (Some(name), _) => Self::new(engine, name),
            (None, Engine::EspeakNg) => Self::new(engine, &language.to_ascii_lowercase()),
            (None, Engine::Piper) => Self::new(engine, find_default_piper_voice(language)?),
        }
    }
}

fn find_default_piper_voice(language: &str) -> Result<&'static str> {
    let primary_subtag = language.split('-').next();
    let mut defaults = DEFAULT_PIPER_VOICES.into_iter();
    let found = defaults.find(|&(tag, _)| tag == language || Some(tag) == primary_subtag);
    found.map(|(_, name)| name).ok_or_else(|| {
        let message = format!("`piper` has no default voice for `{language}`");
        Diagnostic::error(DiagnosticCode::InvalidValue, message)
            .help("name one, as in `\"piper:en_US-ljspeech-medium\"`, or use `\"espeak-ng\"`")
    })
}

impl fmt::Display for Voice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.engine.name(), self.name)
    }
}
