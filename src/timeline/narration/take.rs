//! One language's audio for a narrated line: which clips it uses, and how long each segment lasts.

use std::sync::Arc;

use unicode_width::UnicodeWidthStr;

use super::segments::{Segment, SegmentedLine, UnspokenFormula, collapse_whitespace};
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::rich_text::RichText;
use crate::base::sound::{ClipId, ClipInfo, ClipSource, ClipTable, Utterance, recording_path};
use crate::base::source::FileId;
use crate::base::symbol::Symbol;
use crate::base::ticks::Ticks;
use crate::vm::Program;

/// The reading speed, in columns of text, at a `speech_rate` of 1.
const COLUMNS_PER_SECOND: f64 = 15.0;
const MIN_ESTIMATE: Ticks = Ticks::SECOND;
/// The pauses between synthesised segments, whose own silence is trimmed.
const SENTENCE_PAUSE: Ticks = Ticks::from_seconds(0.35);
const CLAUSE_PAUSE: Ticks = Ticks::from_seconds(0.15);

#[derive(Clone, Debug)]
pub struct Take {
    /// The whole line as it is captioned, with maths in backticks.
    pub caption: String,
    pub spoken_text: String,
    /// In the order in which they are spoken.
    pub marks: Vec<Symbol>,
    /// The byte offset in `spoken_text` of each of `marks`.
    pub mark_offsets: Vec<usize>,
    pub source: ClipSource,
    /// The path that `audio` gives.
    pub file: Option<Arc<str>>,
    /// Where its recording is or would be.
    pub recording_path: Arc<str>,
    /// What to synthesise if it has neither a file nor a recording. Empty without a voice.
    pub utterances: Vec<Arc<Utterance>>,
    /// If set, the line cannot be synthesised. `None` without a voice.
    pub unspoken_formula: Option<UnspokenFormula>,
    /// Each clip with its offset from the line's start. Empty for an estimate.
    pub clips: Vec<(Ticks, ClipId)>,
}

/// A [`Take`] before it is aligned with the other languages.
pub struct UnalignedTake {
    pub take: Take,
    pub segments: Vec<Segment>,
    /// For each segment, its duration and the clip that starts with it.
    pub timings: Vec<(Ticks, Option<ClipId>)>,
}

impl UnalignedTake {
    pub fn new(
        text: &RichText,
        file: Option<Arc<str>>,
        language: usize,
        program: &Program,
        clips: &ClipTable,
    ) -> Result<Self> {
        let line = SegmentedLine::new(text);
        let (spoken_text, settings) = (line.spoken_text(), &program.stage.sound);
        let mark_offsets = line.compute_mark_offsets();
        let SegmentedLine { segments, unspoken_formula } = line;
        let main_path = &program.sources.get(FileId::default()).path;
        let recording: Arc<str> =
            recording_path(main_path, program.languages[language].tag, &spoken_text).into();
        let voice = settings.voices[language].as_ref();
        let rate_percent = (settings.speech_rate * 100.0).round() as u32;
        let utterances = Vec::from_iter(list_synthesis_texts(&segments).map(|text| {
            Some(Arc::new(Utterance { voice: voice?.clone(), rate_percent, text: text? }))
        }));
        let clip = ClipId::File(file.clone().unwrap_or_else(|| recording.clone()));
        let synthesized = match (&file, &unspoken_formula) {
            (None, None) => time_synthesis(&segments, &utterances, clips),
            _ => None,
        };
        let (source, timings) = match (clips.get(&clip), synthesized) {
            (Some(info), _) => (
                if file.is_some() { ClipSource::File } else { ClipSource::Recording },
                time_recording(&segments, clip, info)?,
            ),
            (None, Some(timings)) => (ClipSource::Synthesis, timings),
            (None, None) => (ClipSource::Estimate, estimate(&segments, settings.speech_rate)),
        };
        let take = Take {
            caption: text.source().into(),
            spoken_text,
            marks: segments.iter().filter_map(|segment| Some(segment.mark?.name)).collect(),
            mark_offsets,
            source,
            file,
            recording_path: recording,
            utterances: utterances.into_iter().flatten().collect(),
            unspoken_formula: unspoken_formula.filter(|_| voice.is_some()),
            clips: Vec::new(),
        };
        Ok(Self { take, segments, timings })
    }
}

/// The text to synthesise for each segment that is not silent.
fn list_synthesis_texts(segments: &[Segment]) -> impl Iterator<Item = Option<String>> {
    let last_index = segments.iter().rposition(|segment| !segment.is_silent());
    segments.iter().enumerate().map(move |(index, segment)| {
        let mut text = collapse_whitespace(&segment.spoken_text);
        // Without a comma, a voice would end the sentence at a mark.
        if Some(index) != last_index && text.ends_with(char::is_alphanumeric) {
            text.push(',');
        }
        (!segment.is_silent()).then_some(text)
    })
}

/// Returns `None` unless there is speech and all of it is in `clips`.
fn time_synthesis(
    segments: &[Segment],
    utterances: &[Option<Arc<Utterance>>],
    clips: &ClipTable,
) -> Option<Vec<(Ticks, Option<ClipId>)>> {
    let last_index = utterances.iter().rposition(Option::is_some)?;
    let timings =
        segments.iter().zip(utterances).enumerate().map(|(index, (segment, utterance))| {
            let Some(utterance) = utterance else { return Some((Ticks::ZERO, None)) };
            let clip = ClipId::Speech(utterance.clone());
            let pause = match segment.spoken_text.trim_end().chars().next_back() {
                _ if index == last_index => Ticks::ZERO,
                Some('.' | '!' | '?' | '…' | '。' | '！' | '？') => SENTENCE_PAUSE,
                Some(last) if !last.is_alphanumeric() => CLAUSE_PAUSE,
                _ => Ticks::ZERO,
            };
            Some((clips.get(&clip)?.duration + pause, Some(clip)))
        });
    timings.collect()
}

/// Divides one clip among `segments`: at the marks that have a time, and between those by
/// character count.
fn time_recording(
    segments: &[Segment],
    clip: ClipId,
    info: &ClipInfo,
) -> Result<Vec<(Ticks, Option<ClipId>)>> {
    let mut anchors = vec![(0, Ticks::ZERO)];
    for (index, mark) in segments.iter().enumerate().filter_map(|(i, it)| Some((i, it.mark?))) {
        let earliest = anchors[anchors.len() - 1].1;
        if let Some(time) = mark.time.filter(|time| !(earliest..=info.duration).contains(time)) {
            let message = format!(
                "the mark `{}` is at {}s, but must be from {:.2}s to the audio's end at {:.2}s",
                mark.name,
                time.seconds(),
                earliest.seconds(),
                info.duration.seconds()
            );
            return Err(Diagnostic::error(DiagnosticCode::InvalidValue, message)
                .help("a mark's time counts from the start of the line's audio"));
        }
        let time = mark.time.or_else(|| info.marks.get(mark.name.as_str()).copied());
        anchors.extend(time.map(|time| (index, time.clamp(earliest, info.duration))));
    }
    anchors.push((segments.len(), info.duration));
    let mut timings = Vec::with_capacity(segments.len());
    for (&(first, start), &(end_index, end)) in anchors.iter().zip(&anchors[1..]) {
        let counts = segments[first..end_index].iter().map(|it| it.spoken_text.chars().count());
        timings.extend(divide_duration(end - start, counts.collect()));
    }
    timings[0].1 = Some(clip);
    Ok(timings)
}

fn estimate(segments: &[Segment], speech_rate: f64) -> Vec<(Ticks, Option<ClipId>)> {
    let widths = Vec::from_iter(segments.iter().map(|segment| segment.spoken_text.width()));
    let seconds = widths.iter().sum::<usize>() as f64 / (COLUMNS_PER_SECOND * speech_rate);
    divide_duration(Ticks::from_seconds(seconds).max(MIN_ESTIMATE), widths).collect()
}

/// Divides `total` in proportion to `weights`. If all are 0, the last gets all of it.
fn divide_duration(
    total: Ticks,
    mut weights: Vec<usize>,
) -> impl Iterator<Item = (Ticks, Option<ClipId>)> {
    if let (0, Some(last)) = (weights.iter().sum::<usize>(), weights.last_mut()) {
        *last = 1;
    }
    let (weight_sum, mut cumulative) = (weights.iter().sum::<usize>() as i128, 0);
    let to_offset = move |weight: i128| Ticks((i128::from(total.0) * weight / weight_sum) as i64);
    weights.into_iter().map(move |weight| {
        let start = to_offset(cumulative);
        cumulative += weight as i128;
        (to_offset(cumulative) - start, None)
    })
}
