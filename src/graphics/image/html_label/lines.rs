//! Breaks a label's styled text into lines, and writes them as SVG text.

use std::sync::Arc;

use kurbo::Rect;

use super::style::LabelStyle;
use crate::base::symbol::Symbol;
use crate::graphics::text::{self, TextStyle};
use crate::graphics::xml::Escaped;
use crate::graphics::{Resources, fonts};

/// From the middle of a line to its baseline, in em: half of a typical ascent minus descent.
const BASELINE_OFFSET: f64 = 0.35;
/// A label's box fits the exporter's font, so a slightly wider substitute may overflow it.
const WRAP_TOLERANCE: f64 = 1.1;

#[derive(Default)]
struct Line {
    runs: Vec<(String, LabelStyle)>,
    width: f64,
    height: f64,
    is_rule: bool,
}

pub struct LineBreaker<'a> {
    resources: &'a Resources,
    /// The box that the text is aligned in and wraps in.
    pub bounds: Rect,
    lines: Vec<Line>,
    current: Line,
    has_pending_space: bool,
}

impl<'a> LineBreaker<'a> {
    pub fn new(resources: &'a Resources, bounds: Rect) -> Self {
        let (lines, current) = Default::default();
        Self { resources, bounds, lines, current, has_pending_space: false }
    }

    pub fn add_text(&mut self, text: &str, style: &LabelStyle) {
        // Ideographs have no spaces between them, and a line may break after any.
        let is_ideograph = |c: char| matches!(c, '\u{3000}'..='\u{9fff}');
        for piece in text.split_inclusive(|c: char| c.is_ascii_whitespace() || is_ideograph(c)) {
            let word = piece.trim_ascii_end();
            if !word.is_empty() {
                self.add_word(word, style, word.starts_with(is_ideograph));
            }
            self.has_pending_space |= word.len() < piece.len();
            if piece.ends_with('\n') && style.preserves_newlines {
                self.break_line(style);
            }
        }
    }

    fn add_word(&mut self, word: &str, style: &LabelStyle, can_break: bool) {
        const SPACE_WIDTH: f64 = 0.28;
        let width = self.measure_text(word, style);
        let space_width = if self.has_pending_space { SPACE_WIDTH * style.font_size } else { 0.0 };
        let overflows =
            self.current.width + space_width + width > WRAP_TOLERANCE * self.bounds.width();
        if overflows && style.wraps && (can_break || self.has_pending_space) {
            self.end_block();
        }
        let line = &mut self.current;
        if std::mem::take(&mut self.has_pending_space)
            && let Some((text, _)) = line.runs.last_mut()
        {
            text.push(' ');
            line.width += space_width;
        }
        match line.runs.last_mut() {
            Some((text, last_style)) if last_style == style => text.push_str(word),
            _ => line.runs.push((word.into(), style.clone())),
        }
        (line.width, line.height) =
            (line.width + width, line.height.max(style.line_height_pixels()));
    }

    /// Uses the first available family, as `SvgFontResolver` does.
    fn measure_text(&self, text: &str, style: &LabelStyle) -> f64 {
        let names = style.font_family.split(',').map(|name| name.trim_matches([' ', '"', '\'']));
        let families = names.map(|name| match name {
            "monospace" => Some(fonts::MONOSPACE),
            "sans-serif" | "cursive" | "fantasy" => None,
            _ => Some(name),
        });
        let mut blocks = families.chain([None]).map(|family| {
            let mut text_style = TextStyle::new(Symbol::new("und"));
            (text_style.font, text_style.weight) = (family.map(Arc::from), style.weight);
            text::shape(self.resources, text, &text_style)
        });
        let block = blocks.find(|block| !block.missing_font);
        block.map_or(0.0, |block| block.size.width * style.font_size)
    }

    /// Ends the line, even if it is empty.
    pub fn break_line(&mut self, style: &LabelStyle) {
        self.current.height = self.current.height.max(style.line_height_pixels());
        self.lines.push(std::mem::take(&mut self.current));
    }

    /// Ends the line, unless it is empty.
    pub fn end_block(&mut self) {
        if !self.current.runs.is_empty() {
            self.lines.push(std::mem::take(&mut self.current));
        }
    }

    pub fn add_rule(&mut self, style: &LabelStyle) {
        self.end_block();
        self.lines.push(Line { height: style.font_size, is_rule: true, ..Line::default() });
    }

    /// `alignment` is the fraction of the free width and height that precedes the text.
    pub fn write_svg(mut self, alignment: (Option<f64>, f64)) -> String {
        self.end_block();
        let Rect { x0, x1, y0, .. } = self.bounds;
        let total_height: f64 = self.lines.iter().map(|line| line.height).sum();
        let mut top = y0 + alignment.1 * (self.bounds.height() - total_height);
        let (mut backgrounds, mut texts) = (String::new(), String::new());
        let widest = self.lines.iter().map(|line| line.width).fold(0.0, f64::max);
        for Line { runs, width, height, is_rule } in &self.lines {
            let middle = top + height / 2.0;
            if *is_rule {
                texts += &format!("<path d='M{x0} {middle}H{x1}' style='stroke:gray'/>");
            }
            if let Some((_, first_style)) = runs.first() {
                let fraction = first_style.alignment.or(alignment.0).unwrap_or(0.0);
                // A flex container positions the block, in which each line is then aligned.
                let offset = alignment.0.unwrap_or(fraction) * (x1 - x0 - widest);
                let x = x0 + offset + fraction * widest;
                let mut left = x - fraction * width;
                for (text, style) in runs {
                    let run_width =
                        if runs.len() == 1 { *width } else { self.measure_text(text, style) };
                    if let Some(fill) = &style.background {
                        backgrounds += &format!(
                            "<path d='M{left} {top}h{run_width}v{height}H{left}z' fill=\"{}\"/>",
                            Escaped(fill)
                        );
                    }
                    left += run_width;
                }
                let font_size = runs.iter().map(|run| run.1.font_size).fold(0.0, f64::max);
                let y = middle + BASELINE_OFFSET * font_size;
                let anchor = ["start", "middle", "end"][(2.0 * fraction) as usize];
                texts += &format!("<text x='{x}' y='{y}' text-anchor='{anchor}'>");
                texts.extend(runs.iter().map(|(text, style)| format_run(text, style)));
                texts += "</text>";
            }
            top += height;
        }
        // HTML does not inherit SVG's paint.
        format!("<g stroke='none' fill-opacity='1' xml:space='preserve'>{backgrounds}{texts}</g>")
    }
}

fn format_run(text: &str, style: &LabelStyle) -> String {
    let LabelStyle { font_size, decoration, baseline_shift, .. } = style;
    format!(
        "<tspan fill=\"{}\" font-family=\"{}\" font-size='{font_size}' font-weight='{}' \
         font-style='{}' text-decoration='{decoration}' baseline-shift='{baseline_shift}'>{}</tspan>",
        Escaped(&style.colour),
        Escaped(&style.font_family),
        (style.weight / 100.0).round() * 100.0,
        if style.is_italic { "italic" } else { "normal" },
        Escaped(text),
    )
}
