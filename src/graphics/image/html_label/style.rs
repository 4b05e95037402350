//! The text properties that an HTML label inherits.

use std::rc::Rc;

use resvg::usvg::roxmltree::Node;

use crate::graphics::image::cascade::ComputedStyle;

#[derive(Clone, Copy, PartialEq)]
pub enum LineHeight {
    Relative(f64),
    Pixels(f64),
}

#[derive(Clone, PartialEq)]
pub struct LabelStyle {
    pub colour: Rc<str>,
    pub background: Option<Rc<str>>,
    pub font_family: Rc<str>,
    pub font_size: f64,
    pub weight: f32,
    pub is_italic: bool,
    /// A value of `text-decoration`.
    pub decoration: &'static str,
    /// In pixels, upwards.
    pub baseline_shift: f64,
    pub line_height: LineHeight,
    /// 0 for left, 0.5 for centre and 1 for right.
    pub alignment: Option<f64>,
    pub wraps: bool,
    pub preserves_newlines: bool,
}

impl Default for LabelStyle {
    fn default() -> Self {
        Self {
            colour: "black".into(),
            background: None,
            font_family: "sans-serif".into(),
            font_size: 16.0,
            weight: 400.0,
            is_italic: false,
            decoration: "none",
            baseline_shift: 0.0,
            line_height: LineHeight::Relative(1.2),
            alignment: None,
            wraps: true,
            preserves_newlines: false,
        }
    }
}

/// A length in pixels. `em` and `%` are relative to `reference`.
pub fn parse_length(value: &str, reference: f64) -> Option<f64> {
    let number = value.trim().trim_end_matches(|c: char| c.is_ascii_alphabetic() || c == '%');
    let unit = match &value.trim()[number.len()..] {
        "" | "px" => 1.0,
        "pt" => 4.0 / 3.0,
        "rem" => 16.0,
        "em" => reference,
        "%" => reference / 100.0,
        _ => return None,
    };
    Some(number.parse::<f64>().ok()? * unit).filter(|length| length.is_finite())
}

/// The fraction of free space that precedes content which is aligned by the keyword in `value`.
pub fn parse_alignment(value: &str) -> Option<f64> {
    match value.rsplit(' ').next()? {
        "left" | "start" | "flex-start" => Some(0.0),
        "center" => Some(0.5),
        "right" | "end" | "flex-end" => Some(1.0),
        _ => None,
    }
}

impl LabelStyle {
    /// The style of `node`, a child of the element that has this style.
    pub fn inherit(&self, node: Node, computed: &ComputedStyle) -> Self {
        let mut style = self.clone();
        style.apply_tag(node);
        let get = |name| {
            let value = computed.get(name).or_else(|| node.attribute(name));
            value.filter(|value| !matches!(*value, "" | "inherit" | "currentColor"))
        };
        if let Some(colour) = get("color") {
            style.colour = colour.into();
        }
        if let Some(family) = get("font-family").or_else(|| node.attribute("face")) {
            style.font_family = family.into();
        }
        if let Some(size) = get("font-size").and_then(|size| parse_length(size, self.font_size)) {
            style.font_size = size.max(0.0);
        }
        style.weight = match get("font-weight") {
            Some("bold" | "bolder") => 700.0,
            Some("normal") => 400.0,
            weight => weight.and_then(|weight| weight.parse().ok()).unwrap_or(style.weight),
        };
        style.is_italic = get("font-style").map_or(style.is_italic, |value| value != "normal");
        let decoration = get("text-decoration").or(get("text-decoration-line")).unwrap_or_default();
        let lines = ["underline", "line-through"].into_iter();
        style.decoration = { lines }.find(|it| decoration.contains(it)).unwrap_or(style.decoration);
        if let Some(value) = get("line-height") {
            style.line_height = match (value.parse(), parse_length(value, style.font_size)) {
                (Ok(factor), Some(_)) => LineHeight::Relative(factor),
                (_, Some(pixels)) => LineHeight::Pixels(pixels),
                _ => Self::default().line_height,
            };
        }
        let alignment = get("text-align").or_else(|| node.attribute("align"));
        style.alignment = alignment.and_then(parse_alignment).or(style.alignment);
        if let Some(value) = get("white-space") {
            style.wraps = !matches!(value, "nowrap" | "pre");
            style.preserves_newlines = !matches!(value, "nowrap" | "normal");
        }
        style
    }

    /// Applies a browser's default style sheet.
    fn apply_tag(&mut self, node: Node) {
        let size = self.font_size;
        match node.tag_name().name() {
            "b" | "strong" | "th" | "h4" | "h5" | "h6" => self.weight = 700.0,
            "h1" => (self.weight, self.font_size) = (700.0, 2.0 * size),
            "h2" => (self.weight, self.font_size) = (700.0, 1.5 * size),
            "h3" => (self.weight, self.font_size) = (700.0, 1.17 * size),
            "i" | "em" | "cite" | "var" => self.is_italic = true,
            "u" | "ins" => self.decoration = "underline",
            "s" | "strike" | "del" => self.decoration = "line-through",
            "code" | "tt" | "kbd" => self.font_family = "monospace".into(),
            "pre" => {
                self.font_family = "monospace".into();
                (self.wraps, self.preserves_newlines) = (false, true);
            }
            "center" => self.alignment = Some(0.5),
            "small" => self.font_size = size / 1.2,
            "sub" => (self.font_size, self.baseline_shift) = (size / 1.2, -size / 5.0),
            "sup" => (self.font_size, self.baseline_shift) = (size / 1.2, size / 3.0),
            "font" => {
                const SIZES: [f64; 7] = [10.0, 13.0, 16.0, 18.0, 24.0, 32.0, 48.0];
                let number = node.attribute("size").and_then(|it| it.parse::<usize>().ok());
                self.font_size = number.map_or(size, |number| SIZES[number.clamp(1, 7) - 1]);
            }
            _ => {}
        }
    }

    pub fn line_height_pixels(&self) -> f64 {
        match self.line_height {
            LineHeight::Relative(factor) => factor * self.font_size,
            LineHeight::Pixels(pixels) => pixels,
        }
    }
}
