//! Text as a list of spans: plain text and inline maths, with styles.
//!
//! The spans share one buffer, so plain text costs no more than a `String`. The buffer is the
//! source form, with each formula in backticks, because that is what the scene language's `len`,
//! `chars` and indexing see. Only the recorded ranges are maths: any other backtick is plain text.

use std::borrow::Cow;
use std::cmp::Ordering;
use std::ops::Range;

use super::hash;
use super::symbol::Symbol;
use super::text_style::{RunStyle, SpanStyle, StyledSpan, flatten_spans};
use super::ticks::Ticks;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextSpan<'a> {
    Plain(&'a str),
    /// LaTeX, without its delimiters.
    Maths(&'a str),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct RichText {
    source: String,
    /// The byte range of each formula in `source`, including its backticks, in order.
    maths: Vec<Range<usize>>,
    /// In order and disjoint. Only `narrate` reads them.
    annotations: Vec<Annotation>,
    /// Properly nested, in pre-order.
    styles: Vec<StyledSpan>,
}

/// The end of a [`RichText`] at the time when a styled span was opened.
#[derive(Clone, Copy)]
pub struct SpanStart {
    offset: usize,
    style_index: usize,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Annotation {
    /// The bytes of the source that it covers; empty for a mark.
    pub range: Range<usize>,
    pub kind: AnnotationKind,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum AnnotationKind {
    Mark(Mark),
    /// What `\spoken` says instead of the range.
    Spoken(RichText),
}

/// `\mark{name}` or `\mark{name = time}`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mark {
    pub name: Symbol,
    /// The offset in the line's audio file or recording.
    pub time: Option<Ticks>,
}

/// A borrowed [`RichText`]. A `&str` converts to a single plain span.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct RichStr<'a> {
    source: &'a str,
    maths: &'a [Range<usize>],
    styles: &'a [StyledSpan],
}

impl<'a> RichStr<'a> {
    /// The text with each formula in backticks.
    pub fn source(self) -> &'a str {
        self.source
    }

    /// The spans in order. Plain spans are never empty or adjacent.
    pub fn spans(self) -> impl Iterator<Item = TextSpan<'a>> {
        let Self { source, maths, .. } = self;
        let mut start = 0;
        let tail = TextSpan::Plain(&source[maths.last().map_or(0, |last| last.end)..]);
        let spans = maths.iter().flat_map(move |range| {
            let before = &source[std::mem::replace(&mut start, range.end)..range.start];
            [TextSpan::Plain(before), TextSpan::Maths(&source[range.start + 1..range.end - 1])]
        });
        spans.chain([tail]).filter(|span| *span != TextSpan::Plain(""))
    }

    /// Like [`Self::spans`], but also split where the style changes. `base` is the style outside
    /// every styled span.
    pub fn list_runs(self, base: RunStyle) -> Vec<(TextSpan<'a>, RunStyle)> {
        let (mut runs, mut formulas) = (Vec::new(), self.maths.iter().peekable());
        for (Range { mut start, end }, style) in flatten_spans(self.styles, self.source.len(), base)
        {
            while let Some(formula) = formulas.next_if(|formula| formula.start < end) {
                runs.push((TextSpan::Plain(&self.source[start..formula.start]), style));
                runs.push((
                    TextSpan::Maths(&self.source[formula.start + 1..formula.end - 1]),
                    style,
                ));
                start = formula.end;
            }
            runs.push((TextSpan::Plain(&self.source[start..end]), style));
        }
        runs.retain(|(span, _)| *span != TextSpan::Plain(""));
        runs
    }

    pub fn has_maths(self) -> bool {
        !self.maths.is_empty()
    }

    /// The text before the first line ending. A formula that the line ending splits becomes plain.
    pub fn first_line(self) -> Self {
        let source = self.source.lines().next().unwrap_or_default();
        let count = self.maths.partition_point(|range| range.end <= source.len());
        Self { source, maths: &self.maths[..count], ..self }
    }
}

impl RichText {
    pub fn from_maths(latex: &str) -> Self {
        let mut text = Self::default();
        text.push_maths(latex);
        text
    }

    pub fn with_capacity(bytes: usize) -> Self {
        String::with_capacity(bytes).into()
    }

    /// The text with each formula in backticks.
    #[inline]
    pub fn source(&self) -> &str {
        &self.source
    }

    /// The source, if it has no formula, style or annotation.
    #[inline]
    pub fn as_plain(&self) -> Option<&str> {
        let Self { source, maths, annotations, styles } = self;
        (maths.is_empty() && annotations.is_empty() && styles.is_empty()).then_some(source)
    }

    pub fn into_source(self) -> String {
        self.source
    }

    pub fn spans(&self) -> impl Iterator<Item = TextSpan<'_>> {
        RichStr::from(self).spans()
    }

    pub fn has_maths(&self) -> bool {
        !self.maths.is_empty()
    }

    /// The contents of all spans, without the backticks around formulas.
    pub fn without_delimiters(&self) -> String {
        self.spans().map(|(TextSpan::Plain(text) | TextSpan::Maths(text))| text).collect()
    }

    /// The text as one formula, in which each styled span is a command again.
    pub fn to_latex(&self) -> String {
        if self.styles.is_empty() {
            return self.without_delimiters();
        }
        // Each edit is an offset, a rank among the edits there, the bytes to skip and an insertion.
        let mut edits = Vec::new();
        for StyledSpan { range, style } in &self.styles {
            edits.push((range.end, 0, 0, "}".into()));
            edits.push((range.start, 1, 0, style.to_command() + "{"));
        }
        let delimiters = self.maths.iter().flat_map(|range| [range.start, range.end - 1]);
        edits.extend(delimiters.map(|offset| (offset, 2, 1, String::new())));
        edits.sort_by_key(|edit| (edit.0, edit.1));
        let (mut latex, mut copied_until) = (String::new(), 0);
        for (offset, _, skipped, insertion) in edits {
            latex.extend([&self.source[copied_until..offset], &insertion]);
            copied_until = offset + skipped;
        }
        latex + &self.source[copied_until..]
    }

    pub fn styles(&self) -> &[StyledSpan] {
        &self.styles
    }

    pub fn begin_span(&self) -> SpanStart {
        SpanStart { offset: self.source.len(), style_index: self.styles.len() }
    }

    /// Gives `style` to what has been appended since `start`.
    pub fn end_span(&mut self, start: SpanStart, style: SpanStyle) {
        let range = start.offset..self.source.len();
        if !range.is_empty() {
            self.styles.insert(start.style_index, StyledSpan { range, style });
        }
    }

    pub fn push_str(&mut self, plain: &str) {
        self.source.push_str(plain);
    }

    pub fn push_maths(&mut self, latex: &str) {
        let start = self.source.len();
        self.source.extend(["`", latex, "`"]);
        self.maths.push(start..self.source.len());
    }

    pub fn append(&mut self, other: &Self) {
        let offset = self.source.len();
        self.source.push_str(&other.source);
        if other.as_plain().is_some() {
            return;
        }
        self.maths.extend(other.maths.iter().map(|range| range.start + offset..range.end + offset));
        self.styles.extend(other.styles.iter().map(|&StyledSpan { ref range, style }| {
            StyledSpan { range: range.start + offset..range.end + offset, style }
        }));
        self.annotations.extend(other.annotations.iter().map(|Annotation { range, kind }| {
            Annotation { range: range.start + offset..range.end + offset, kind: kind.clone() }
        }));
    }

    pub fn annotations(&self) -> &[Annotation] {
        &self.annotations
    }

    pub fn push_mark(&mut self, mark: Mark) {
        let range = self.source.len()..self.source.len();
        self.annotations.push(Annotation { range, kind: AnnotationKind::Mark(mark) });
    }

    /// Appends `shown`, which is narrated as `said`. The annotations of both are dropped.
    pub fn push_spoken(&mut self, mut shown: Self, mut said: Self) {
        said.annotations.clear();
        let (range, kind) = (0..shown.source.len(), AnnotationKind::Spoken(said));
        shown.annotations = vec![Annotation { range, kind }];
        self.append(&shown);
    }

    /// Whether the byte `offset` is neither inside a formula nor inside an annotation.
    pub fn can_split_at(&self, offset: usize) -> bool {
        let formula = self.maths.get(self.maths.partition_point(|range| range.end <= offset));
        let annotation = self.annotations.partition_point(|it| it.range.end <= offset);
        let annotation = self.annotations.get(annotation).map(|it| &it.range);
        formula.into_iter().chain(annotation).all(|range| range.start >= offset)
    }

    /// The `bytes` of the source, which must not split a formula, without annotations.
    pub fn slice(&self, bytes: Range<usize>) -> Self {
        if let Some(plain) = self.as_plain() {
            return plain[bytes].into();
        }
        let first = self.maths.partition_point(|range| range.start < bytes.start);
        let maths = self.maths[first..].iter().take_while(|range| range.end <= bytes.end);
        let maths = maths.map(|range| range.start - bytes.start..range.end - bytes.start).collect();
        let styles = self.styles.iter().filter_map(|&StyledSpan { ref range, style }| {
            let [start, end] =
                [range.start, range.end].map(|it| it.clamp(bytes.start, bytes.end) - bytes.start);
            (start < end).then_some(StyledSpan { range: start..end, style })
        });
        let styles = styles.collect();
        Self { source: self.source[bytes].into(), maths, annotations: Vec::new(), styles }
    }

    /// Inserts `plain` at the byte `offset` of the source, which must not be inside a formula or a
    /// styled span.
    pub fn insert_str(&mut self, offset: usize, plain: &str) {
        self.source.insert_str(offset, plain);
        let annotated = self.annotations.iter_mut().map(|annotation| &mut annotation.range);
        let is_later = |range: &&mut Range<usize>| range.start >= offset;
        let formulas = self.maths.iter_mut().rev().take_while(is_later);
        let styled = self.styles.iter_mut().map(|span| &mut span.range).rev().take_while(is_later);
        for range in formulas.chain(styled).chain(annotated.rev().take_while(is_later)) {
            *range = range.start + plain.len()..range.end + plain.len();
        }
    }

    /// The text with `convert` applied to everything but its formulas.
    pub fn map_plain(&self, convert: fn(&str) -> String) -> Self {
        let mut output = self.clone();
        let annotated = output.annotations.iter_mut().map(|annotation| &mut annotation.range);
        let styled = output.styles.iter_mut().map(|span| &mut span.range);
        let ranges = output.maths.iter_mut().chain(annotated).chain(styled);
        let mut offsets = Vec::from_iter(ranges.flat_map(|Range { start, end }| [start, end]));
        offsets.sort();
        let (mut source, mut start, mut length) = (String::new(), 0, self.source.len());
        for offset in offsets.into_iter().chain([&mut length]) {
            let part = &self.source[start..*offset];
            let formula = self.maths.get(self.maths.partition_point(|range| range.end <= start));
            match formula.is_some_and(|range| range.start <= start) {
                true => source.push_str(part),
                false => source.push_str(&convert(part)),
            }
            start = std::mem::replace(offset, source.len());
        }
        Self { source, ..output }
    }

    /// Substring search, in which a formula's delimiters match only those of a formula.
    pub fn contains(&self, needle: &Self) -> bool {
        if !self.has_maths() {
            return !needle.has_maths() && self.source.contains(&needle.source);
        }
        memchr::memmem::find(&self.collation_key(), &needle.collation_key()).is_some()
    }

    /// A platform-independent hash. Scripts observe it through `random` and `shuffle`.
    pub fn stable_hash(&self) -> u64 {
        hash::hash_bytes(&self.collation_key())
    }

    /// The bytes of the source, with each delimiter replaced by its collation weight.
    fn collation_key(&self) -> Cow<'_, [u8]> {
        if !self.has_maths() {
            return self.source.as_bytes().into();
        }
        let mut key = Vec::with_capacity(self.source.len() + 4 * self.maths.len());
        for span in self.spans() {
            match span {
                TextSpan::Plain(text) => key.extend(text.as_bytes()),
                TextSpan::Maths(latex) => {
                    key.extend(START_WEIGHT.iter().chain(latex.as_bytes()).chain(&END_WEIGHT));
                }
            }
        }
        key.into()
    }
}

/// The delimiters of a formula sort after letters and before emoji.
const START_WEIGHT: [u8; 3] = [0xef, 0xb7, 0x90];
const END_WEIGHT: [u8; 3] = [0xef, 0xb7, 0x91];

impl Ord for RichText {
    fn cmp(&self, other: &Self) -> Ordering {
        self.collation_key().cmp(&other.collation_key())
    }
}

impl PartialOrd for RichText {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

/// A `&str` is a single plain span.
impl PartialEq<&str> for RichText {
    fn eq(&self, plain: &&str) -> bool {
        RichStr::from(self) == RichStr::from(*plain)
    }
}

impl From<String> for RichText {
    fn from(source: String) -> Self {
        Self { source, ..Self::default() }
    }
}

impl From<&str> for RichText {
    fn from(plain: &str) -> Self {
        plain.to_owned().into()
    }
}

impl From<&String> for RichText {
    fn from(plain: &String) -> Self {
        plain.clone().into()
    }
}

impl From<&RichText> for RichText {
    fn from(text: &RichText) -> Self {
        text.clone()
    }
}

impl From<RichStr<'_>> for RichText {
    fn from(text: RichStr) -> Self {
        let styles = text.styles.into();
        let whole = Self {
            source: text.source.into(),
            maths: text.maths.into(),
            annotations: Vec::new(),
            styles,
        };
        // The spans of a first line may extend past its end.
        if whole.styles.is_empty() { whole } else { whole.slice(0..text.source.len()) }
    }
}

impl<'a> From<&'a RichText> for RichStr<'a> {
    fn from(text: &'a RichText) -> Self {
        Self { source: &text.source, maths: &text.maths, styles: &text.styles }
    }
}

impl<'a> From<&'a str> for RichStr<'a> {
    fn from(source: &'a str) -> Self {
        Self { source, maths: &[], styles: &[] }
    }
}

impl<'a> From<&'a String> for RichStr<'a> {
    fn from(plain: &'a String) -> Self {
        plain.as_str().into()
    }
}

#[cfg(test)]
mod tests {
    use super::TextSpan::{Maths, Plain};
    use super::*;

    fn build_text(spans: &[TextSpan]) -> RichText {
        let mut text = RichText::default();
        for span in spans {
            match span {
                Plain(plain) => text.push_str(plain),
                Maths(latex) => text.push_maths(latex),
            }
        }
        text
    }

    #[test]
    fn concatenation_merges_plain_spans_but_not_formulas() {
        let mut text = build_text(&[Maths("x"), Maths("y"), Plain("é")]);
        text.append(&build_text(&[Plain("`"), Maths("z")]));
        assert_eq!(Vec::from_iter(text.spans()), [Maths("x"), Maths("y"), Plain("é`"), Maths("z")]);
        assert_eq!(text.source(), "`x``y`é``z`");
        assert_eq!(text.without_delimiters(), "xyé`z");
    }

    #[test]
    fn insertion_shifts_later_formulas() {
        let mut text = build_text(&[Maths("x"), Maths("y")]);
        text.insert_str(3, "  ");
        assert_eq!(text, build_text(&[Maths("x"), Plain("  "), Maths("y")]));
    }

    #[test]
    fn literal_backticks_differ_from_delimiters() {
        let (formula, literal) = (RichText::from_maths("x"), RichText::from("`x`"));
        assert!(formula != literal && literal < formula);
        assert_ne!(formula.stable_hash(), literal.stable_hash());
        let sentence = build_text(&[Plain("a "), Maths("x")]);
        assert!(sentence.contains(&formula) && sentence.contains(&"x".into()));
        assert!(!sentence.contains(&literal) && !literal.contains(&formula));
    }

    #[test]
    fn first_line_keeps_only_complete_formulas() {
        let text = build_text(&[Maths("x"), Maths("y\nz")]);
        let line = RichStr::from(&text).first_line();
        assert_eq!(Vec::from_iter(line.spans()), [Maths("x"), Plain("`y")]);
    }
}
