//! Splits a narrated text at its marks and, if it is long, at its sentence boundaries.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::base::rich_text::{AnnotationKind, Mark, RichText, TextSpan};

/// A caption up to this width, which is two lines of a subtitle, is not split.
const MAX_CAPTION_WIDTH: usize = 84;
const GREEK_LETTERS: &str = "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu \
                             xi pi rho sigma tau upsilon phi chi psi omega";
/// A full stop after one of these, or after a single letter, does not end a sentence.
const ABBREVIATIONS: [&str; 12] =
    ["Dr", "Mr", "Mrs", "Ms", "Prof", "St", "Fig", "Nr", "vs", "bzw", "ca", "Sig"];

#[derive(Debug, Default)]
pub struct Segment {
    /// The mark at its start.
    pub mark: Option<Mark>,
    /// The caption that appears at its start.
    pub caption: Option<RichText>,
    pub spoken_text: String,
}

impl Segment {
    pub fn is_silent(&self) -> bool {
        !self.spoken_text.contains(char::is_alphanumeric)
    }
}

/// A formula that has no `\spoken` and is more than a letter or a number.
#[derive(Clone, Debug)]
pub struct UnspokenFormula {
    pub latex: String,
    /// The plain text directly before it, which locates it in the source.
    pub prefix: String,
}

pub struct SegmentedLine {
    /// Never empty. The first has a caption and no mark.
    pub segments: Vec<Segment>,
    pub unspoken_formula: Option<UnspokenFormula>,
}

impl SegmentedLine {
    pub fn new(text: &RichText) -> Self {
        let mut line = Self { segments: vec![Segment::default()], unspoken_formula: None };
        let mut sentences = split_sentences(text).into_iter().peekable();
        let mut append_range = |line: &mut Self, mut range: Range<usize>| {
            while let Some(sentence) = sentences.next_if(|sentence| sentence.start <= range.end) {
                line.append_speech(&text.slice(range.start..sentence.start));
                range.start = sentence.start;
                if !line.current().is_silent() {
                    line.segments.push(Segment::default());
                }
                line.current().caption = Some(text.slice(sentence));
            }
            line.append_speech(&text.slice(range));
        };
        let mut offset = 0;
        for annotation in text.annotations() {
            append_range(&mut line, offset..annotation.range.start);
            offset = annotation.range.end;
            match &annotation.kind {
                &AnnotationKind::Mark(mark) => {
                    line.segments.push(Segment { mark: Some(mark), ..Segment::default() });
                }
                AnnotationKind::Spoken(said) => line.append_speech(said),
            }
        }
        append_range(&mut line, offset..text.source().len());
        // A mark at the start of a sentence takes the caption with it, so that both wait together.
        for index in 1..line.segments.len() - 1 {
            if line.segments[index].is_silent() && line.segments[index + 1].caption.is_none() {
                line.segments[index + 1].caption = line.segments[index].caption.take();
            }
        }
        line
    }

    /// All that is said, with runs of whitespace collapsed. It does not depend on the marks.
    pub fn spoken_text(&self) -> String {
        collapse_whitespace(&String::from_iter(self.segments.iter().map(|it| &it.spoken_text[..])))
    }

    /// The byte offset of each mark in [`SegmentedLine::spoken_text`].
    pub fn compute_mark_offsets(&self) -> Vec<usize> {
        let (mut length, mut has_pending_space, mut offsets) = (0, false, Vec::new());
        for segment in &self.segments {
            offsets.extend(segment.mark.map(|_| length));
            for character in segment.spoken_text.chars() {
                if !character.is_whitespace() {
                    length += usize::from(has_pending_space) + character.len_utf8();
                }
                has_pending_space = character.is_whitespace() && length > 0;
            }
        }
        offsets
    }

    fn current(&mut self) -> &mut Segment {
        self.segments.last_mut().expect("`segments` is never empty")
    }

    fn append_speech(&mut self, text: &RichText) {
        let mut prefix = "";
        for span in text.spans() {
            match span {
                TextSpan::Plain(plain) => {
                    self.append_plain(plain);
                    prefix = plain;
                }
                TextSpan::Maths(latex) => {
                    let speech = read_simple_formula(latex);
                    if speech.is_none() && self.unspoken_formula.is_none() {
                        let (latex, prefix) = (latex.into(), prefix.into());
                        self.unspoken_formula = Some(UnspokenFormula { latex, prefix });
                    }
                    self.current().spoken_text.push_str(speech.as_deref().unwrap_or(latex));
                }
            }
        }
    }

    /// Punctuation directly after a mark goes to the previous segment, whose intonation it sets.
    fn append_plain(&mut self, mut plain: &str) {
        if let [.., previous, current] = &mut self.segments[..]
            && current.spoken_text.is_empty()
        {
            let rest = plain.trim_start_matches(['.', ',', ';', ':', '!', '?', '…']);
            previous.spoken_text.push_str(&plain[..plain.len() - rest.len()]);
            plain = rest;
        }
        self.current().spoken_text.push_str(plain);
    }
}

pub fn collapse_whitespace(text: &str) -> String {
    Vec::from_iter(text.split_whitespace()).join(" ")
}

/// The speech for a formula that is one letter or one number.
fn read_simple_formula(latex: &str) -> Option<String> {
    let text = latex.trim().replace("{,}", ",");
    if let Some(command) = text.strip_prefix('\\') {
        let name = command.strip_prefix("var").unwrap_or(command).to_ascii_lowercase();
        return GREEK_LETTERS.split(' ').any(|letter| letter == name).then_some(name);
    }
    let is_letter = text.chars().count() == 1 && text.starts_with(char::is_alphabetic);
    let mut digit_groups = text.strip_prefix('-').unwrap_or(&text).split(['.', ',']);
    let is_number =
        digit_groups.all(|group| !group.is_empty() && group.bytes().all(|b| b.is_ascii_digit()));
    (is_letter || is_number).then_some(text)
}

/// The byte range of each caption, without trailing whitespace. There is at least one.
fn split_sentences(text: &RichText) -> Vec<Range<usize>> {
    let source = text.source();
    let mut starts = vec![0];
    if source.width() > MAX_CAPTION_WIDTH {
        let offsets = source.split_sentence_bound_indices().map(|(offset, _)| offset);
        starts.extend(
            offsets.filter(|&offset| ends_sentence(&source[..offset]) && text.can_split_at(offset)),
        );
    }
    let ends = starts[1..].iter().map(|&next| source[..next].trim_end().len());
    let ends = ends.chain([source.len()]);
    starts.iter().zip(ends).map(|(&start, end)| start..end.max(start)).collect()
}

/// Rejects the Unicode sentence boundaries that follow a bare line break or an abbreviation.
fn ends_sentence(before: &str) -> bool {
    let before = before.trim_end();
    match before.strip_suffix('.') {
        Some(rest) => {
            let word = rest.rsplit(|c: char| !c.is_alphanumeric()).next().unwrap_or_default();
            let is_initial = word.chars().count() == 1 && word.starts_with(char::is_alphabetic);
            !is_initial && !ABBREVIATIONS.contains(&word)
        }
        None => before.ends_with(|c: char| !c.is_alphanumeric() && !",;:".contains(c)),
    }
}
