//! Captions and chapters relative to the export's start, and the WebVTT and SubRip formats.

use super::job::ExportJob;
use super::settings::CaptionMode;
use crate::base::diagnostic::Result;
use crate::base::ticks::Ticks;
use crate::player::Cue;

/// A cue in whole milliseconds from the export's start, with non-empty text and duration.
#[derive(Clone, Debug, PartialEq)]
pub struct TimedText {
    pub start: u64,
    pub end: u64,
    pub text: String,
}

pub struct SubtitleTrack {
    /// BCP 47.
    pub tag: &'static str,
    pub cues: Vec<TimedText>,
    /// Whether players enable the track by default.
    pub is_default: bool,
}

/// The three-letter ISO 639-2/T code that containers require, for a BCP 47 `tag`.
pub fn to_language_code(tag: &str) -> &'static str {
    let language = tag.split('-').next().unwrap_or_default().to_ascii_lowercase();
    let known = isolang::Language::from_639_1(&language);
    known.or_else(|| isolang::Language::from_639_3(&language)).map_or("und", |it| it.to_639_3())
}

/// One track per language, the selected one first. Empty if captions are absent or disabled.
pub fn build_tracks(job: &ExportJob) -> Result<Vec<SubtitleTrack>> {
    let (languages, chosen) = (&job.presentation.program.languages, job.settings.language);
    let order = [chosen].into_iter().chain((0..languages.len()).filter(|&other| other != chosen));
    let mut tracks = Vec::new();
    for language in order.filter(|_| job.settings.captions != CaptionMode::None) {
        tracks.push(SubtitleTrack {
            tag: languages[language].tag.as_str(),
            cues: collect_captions(job, language)?,
            is_default: language == chosen && job.settings.captions != CaptionMode::Burned,
        });
    }
    if tracks.iter().all(|track| track.cues.is_empty()) {
        tracks.clear();
    }
    Ok(tracks)
}

pub fn collect_captions(job: &ExportJob, language: usize) -> Result<Vec<TimedText>> {
    let cues = job.presentation.collect_cues(language, job.rate.start(1))?;
    Ok(clip_cues(&cues, job.settings.from, job.settings.to))
}

pub fn collect_chapters(job: &ExportJob) -> Vec<TimedText> {
    let chapters = job.presentation.scenes.clone().map(|scene| Cue {
        start: job.presentation.scene_start(scene),
        end: job.presentation.scene_start(scene + 1),
        text: job.presentation.scene_title(scene, job.settings.language),
    });
    clip_cues(&Vec::from_iter(chapters), job.settings.from, job.settings.to)
}

pub fn to_milliseconds(time: Ticks) -> u64 {
    let millisecond = Ticks::SECOND.0 / 1000;
    ((time.0 + millisecond / 2) / millisecond) as u64
}

fn clip_cues(cues: &[Cue], from: Ticks, to: Ticks) -> Vec<TimedText> {
    let offset = |time: Ticks| to_milliseconds(time.clamp(from, to) - from);
    // An empty line would end the cue in a subtitle file.
    let text = |cue: &Cue| {
        let lines = cue.text.split(['\n', '\r']).filter(|line| !line.trim().is_empty());
        Vec::from_iter(lines).join("\n")
    };
    cues.iter()
        .map(|cue| TimedText { start: offset(cue.start), end: offset(cue.end), text: text(cue) })
        .filter(|cue| cue.start < cue.end && !cue.text.is_empty())
        .collect()
}

pub fn format_vtt(cues: &[TimedText]) -> String {
    let blocks = cues.iter().map(|cue| {
        let text = escape_backslashes(&cue.text)
            .replace('&', "&amp;")
            .replace('<', "&lt;")
            .replace('>', "&gt;");
        format!(
            "\n{} --> {}\n{text}\n",
            format_timestamp(cue.start, '.'),
            format_timestamp(cue.end, '.')
        )
    });
    format!("WEBVTT\n{}", String::from_iter(blocks))
}

pub fn format_srt(cues: &[TimedText]) -> String {
    let blocks = cues.iter().zip(1..).map(|(cue, number)| {
        let (start, end) = (format_timestamp(cue.start, ','), format_timestamp(cue.end, ','));
        format!("{number}\n{start} --> {end}\n{}\n\n", escape_srt_markup(&cue.text))
    });
    blocks.collect()
}

/// An invisible character that breaks up what a player would parse as markup.
const WORD_JOINER: char = '\u{2060}';

/// Appends a word joiner to each character for which `is_markup(character, rest)` is true.
fn insert_joiners(text: &str, is_markup: impl Fn(char, &str) -> bool) -> String {
    let mut escaped = String::with_capacity(text.len());
    for (index, character) in text.char_indices() {
        escaped.push(character);
        let rest = &text[index + character.len_utf8()..];
        escaped.extend(is_markup(character, rest).then_some(WORD_JOINER));
    }
    escaped
}

/// FFmpeg-based players convert every text track to ASS, in which these sequences are escapes.
fn escape_backslashes(text: &str) -> String {
    insert_joiners(text, |character, rest| {
        character == '\\' && rest.starts_with(['N', 'n', 'h', '{', '}'])
    })
}

/// Protects text that FFmpeg copies to ASS verbatim. ASS hides `{…}`, and other players would show
/// its escape `\{` literally, so such braces become their fullwidth forms.
pub fn escape_ass_markup(text: &str) -> String {
    if text.find('{').is_some_and(|open| text[open..].contains('}')) {
        escape_backslashes(&text.replace('{', "｛").replace('}', "｝"))
    } else {
        escape_backslashes(text)
    }
}

/// SubRip has no escapes, and players accept both HTML and ASS markup in it.
fn escape_srt_markup(text: &str) -> String {
    let text = escape_ass_markup(text);
    let after_last_close = text.rfind('>').map(|index| text.len() - index);
    insert_joiners(&text, |character, rest| match character {
        '<' => after_last_close.is_some_and(|length| rest.len() >= length),
        // FFmpeg discards an unclosed `{\b1` or MicroDVD `{y:` together with the following text.
        '{' => rest.starts_with('\\') || rest.get(1..2) == Some(":"),
        '-' => rest.starts_with("->"),
        _ => false,
    })
}

fn format_timestamp(milliseconds: u64, separator: char) -> String {
    let seconds = milliseconds / 1000;
    let (hours, minutes) = (seconds / 3600, seconds / 60 % 60);
    format!("{hours:02}:{minutes:02}:{:02}{separator}{:03}", seconds % 60, milliseconds % 1000)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn create_cues(start: f64, end: f64, text: &str) -> Vec<TimedText> {
        let (start, end) = (Ticks::from_seconds(start), Ticks::from_seconds(end));
        clip_cues(&[Cue { start, end, text: text.into() }], Ticks::ZERO, Ticks::NEVER)
    }

    #[test]
    fn rounding_carries_into_the_minute() {
        let cues = create_cues(59.9996, 3601.5, "a\n\nb");
        assert_eq!(format_vtt(&cues), "WEBVTT\n\n00:01:00.000 --> 01:00:01.500\na\nb\n");
        assert_eq!(format_srt(&cues), "1\n00:01:00,000 --> 01:00:01,500\na\nb\n\n");
    }

    #[test]
    fn cues_without_text_or_length_are_left_out() {
        assert_eq!([create_cues(1.0, 1.0001, "brief"), create_cues(1.0, 2.0, " ")], [[], []]);
    }

    #[test]
    fn subrip_text_changes_only_where_it_looks_like_markup() {
        assert_eq!(escape_srt_markup("a<b & 1 < 2, }x{"), "a<b & 1 < 2, }x{");
        assert_eq!(
            escape_srt_markup(r"<i> {\an8} -->").replace('\u{2060}', "|"),
            r"<|i> ｛\an8｝ -|->"
        );
    }

    #[test]
    fn tags_become_three_letter_codes() {
        assert_eq!(
            ["de", "PT-br", "fil", "x-own"].map(to_language_code),
            ["deu", "por", "fil", "und"]
        );
    }
}
