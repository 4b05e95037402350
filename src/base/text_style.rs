//! Styled spans, such as that of `\textbf{…}`, and their combined effect on a run of text.

use std::ops::Range;

use super::limits::NESTING;
use super::symbol::Symbol;

/// The size of a superscript or a subscript, relative to the text around it.
const SCRIPT_SCALE: f32 = 0.7;
const MIN_SCALE: f32 = 0.2;
/// The shifts of the baseline, in em of the text around the script.
const SUPERSCRIPT_RISE: f32 = 0.36;
const SUBSCRIPT_RISE: f32 = -0.16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum SpanStyle {
    Bold,
    Italic,
    /// Italic in upright text, and upright in italic text.
    Emphasis,
    Monospace,
    Underline,
    Superscript,
    Subscript,
    /// sRGB and straight alpha.
    Colour([u8; 4]),
    Part(Symbol),
}

/// The commands whose only argument is the span.
const COMMANDS: [(&str, SpanStyle); 7] = [
    (r"\textbf", SpanStyle::Bold),
    (r"\textit", SpanStyle::Italic),
    (r"\emph", SpanStyle::Emphasis),
    (r"\texttt", SpanStyle::Monospace),
    (r"\underline", SpanStyle::Underline),
    (r"\textsuperscript", SpanStyle::Superscript),
    (r"\textsubscript", SpanStyle::Subscript),
];

impl SpanStyle {
    /// The style of a command that has one argument. `command` includes its backslash.
    pub fn from_command(command: &str) -> Option<Self> {
        COMMANDS.iter().find(|entry| entry.0 == command).map(|entry| entry.1)
    }

    /// The LaTeX before the span's opening brace.
    pub fn to_command(self) -> String {
        match self {
            Self::Colour(rgba) => format!(r"\textcolor{{#{:08x}}}", u32::from_be_bytes(rgba)),
            Self::Part(name) => format!(r"\part{{{name}}}"),
            _ => COMMANDS.iter().filter(|entry| entry.1 == self).map(|entry| entry.0).collect(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct StyledSpan {
    /// Bytes of the text's source. It is not empty, and splits no formula.
    pub range: Range<usize>,
    pub style: SpanStyle,
}

/// The combined effect of the spans around a run of text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RunStyle {
    pub is_bold: bool,
    pub is_italic: bool,
    pub is_monospace: bool,
    pub is_underlined: bool,
    /// The font size and the shift of the baseline, in em of the whole text.
    pub scale: f32,
    pub rise: f32,
    pub colour: Option<[u8; 4]>,
    /// The names of the parts around it, outermost first, joined by [`PART_SEPARATOR`].
    pub part_path: Option<Symbol>,
}

pub const PART_SEPARATOR: char = '.';

impl RunStyle {
    pub const PLAIN: Self = Self {
        is_bold: false,
        is_italic: false,
        is_monospace: false,
        is_underlined: false,
        scale: 1.0,
        rise: 0.0,
        colour: None,
        part_path: None,
    };

    /// The style inside a span of `style` that lies in this run.
    pub fn with_span(mut self, style: SpanStyle) -> Self {
        match style {
            SpanStyle::Bold => self.is_bold = true,
            SpanStyle::Italic => self.is_italic = true,
            SpanStyle::Emphasis => self.is_italic = !self.is_italic,
            SpanStyle::Monospace => self.is_monospace = true,
            SpanStyle::Underline => self.is_underlined = true,
            SpanStyle::Superscript => self.enter_script(SUPERSCRIPT_RISE),
            SpanStyle::Subscript => self.enter_script(SUBSCRIPT_RISE),
            SpanStyle::Colour(rgba) => self.colour = Some(rgba),
            SpanStyle::Part(name) => {
                self.part_path = Some(match self.part_path {
                    // Concatenation can nest without limit; deeper parts merge into their ancestor.
                    Some(path) if path.as_str().matches(PART_SEPARATOR).count() >= NESTING => path,
                    Some(path) => Symbol::new(&format!("{path}{PART_SEPARATOR}{name}")),
                    None => name,
                });
            }
        }
        self
    }

    fn enter_script(&mut self, rise: f32) {
        self.rise += rise * self.scale;
        self.scale = (self.scale * SCRIPT_SCALE).max(MIN_SCALE);
    }
}

/// Partitions `0..length` into non-empty ranges of one style. `spans` are in pre-order.
pub fn flatten_spans(
    spans: &[StyledSpan],
    length: usize,
    base: RunStyle,
) -> Vec<(Range<usize>, RunStyle)> {
    let (mut runs, mut open, mut start) = (Vec::new(), vec![(length, base)], 0);
    let mut spans = spans.iter().peekable();
    while let Some(&(end, style)) = open.last() {
        let inner = spans.next_if(|span| span.range.start < end);
        let run_end = inner.map_or(end, |span| span.range.start);
        if start < run_end {
            runs.push((start..run_end, style));
            start = run_end;
        }
        match inner {
            Some(span) => open.push((span.range.end.min(end), style.with_span(span.style))),
            None => drop(open.pop()),
        }
    }
    runs
}
