//! Encodes each clip that a page may play as Ogg Opus, which the browser decodes.

use std::collections::BTreeMap;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rayon::prelude::*;

use crate::audio::{ClipStore, Mixer, Soundtrack};
use crate::base::budget::CancelToken;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::sound::{ClipId, SoundRole};
use crate::base::source::Span;
use crate::base::ticks::Ticks;
use crate::export::opus;
use crate::fs::scene_files::SceneFiles;
use crate::player::Presentation;
use crate::wasm::{EmbeddedClip, format_clip_key};

/// A browser holds a decoded clip in memory, at 11.5 MB a minute.
const MAX_CLIP_MINUTES: i64 = 30;
const SPEECH_BITRATE: u32 = 32_000;
const EFFECT_BITRATE: u32 = 64_000;

pub fn encode_clips(presentation: &Presentation, files: &SceneFiles) -> Result<Vec<EmbeddedClip>> {
    let store = ClipStore::default();
    let encode_clip = |((clip, role), span): ((ClipId, SoundRole), Span)| {
        let key = format_clip_key(&clip, role);
        check_duration(presentation, &clip).map_err(|error| error.at(span))?;
        let soundtrack = Soundtrack::from_clip(clip, role, span);
        let mixer = Mixer::new(&soundtrack, &store, files, &CancelToken::default())?;
        let bitrate = if role == SoundRole::Speech { SPEECH_BITRATE } else { EFFECT_BITRATE };
        let mut ogg = Vec::new();
        opus::write_ogg(&mixer, 0..mixer.end(), bitrate, &mut ogg)?;
        Ok(EmbeddedClip { key, ogg: BASE64_STANDARD.encode(ogg) })
    };
    // Collecting all results first makes the reported error deterministic.
    let results: Vec<_> = collect_clips(presentation).into_par_iter().map(encode_clip).collect();
    results.into_iter().collect()
}

/// The clips of all languages, including those that only a viewer's input plays.
fn collect_clips(presentation: &Presentation) -> BTreeMap<(ClipId, SoundRole), Span> {
    let languages = 0..presentation.program.languages.len();
    let cues = languages.flat_map(|language| presentation.collect_sound_cues(language));
    let mut clips = BTreeMap::from_iter(cues.map(|cue| ((cue.clip, cue.role), cue.span)));
    for (path, span) in presentation.list_sound_files() {
        clips.insert((ClipId::File(path), SoundRole::Effect), span);
    }
    clips
}

fn check_duration(presentation: &Presentation, clip: &ClipId) -> Result<()> {
    let info = presentation.resources.clips().get(clip);
    if info.is_some_and(|info| info.duration > Ticks(MAX_CLIP_MINUTES * 60 * Ticks::SECOND.0)) {
        let message = format!("a page cannot play a clip of more than {MAX_CLIP_MINUTES} minutes");
        return Err(Diagnostic::error(DiagnosticCode::File, message)
            .help("shorten or split the audio file, or pass `--no-audio`"));
    }
    Ok(())
}
