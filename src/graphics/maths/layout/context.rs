//! What a node inherits from the nodes around it.

use ratex_font::{FontId, MathConstants, get_global_metrics};
use ratex_types::math_style::MathStyle;

use crate::base::colour::Colour;
use crate::base::symbol::Symbol;

#[derive(Clone)]
pub struct Context {
    pub style: MathStyle,
    /// The factor of a command such as `\large`.
    pub size: f64,
    pub font: Font,
    pub colour: Option<Colour>,
    pub parts: Vec<Symbol>,
    /// The height that a `\middle` delimiter covers, once the enclosing `\left` is measured.
    pub delimiter_height: Option<f64>,
}

impl Context {
    pub fn new(style: MathStyle) -> Self {
        let (font, parts) = Default::default();
        Self { style, size: 1.0, font, colour: None, parts, delimiter_height: None }
    }

    /// The font size, in the em of the whole formula.
    pub fn scale(&self) -> f64 {
        self.size * self.style.size_multiplier()
    }

    /// TeX's parameters, in units of [`Self::scale`].
    pub fn metrics(&self) -> &'static MathConstants {
        get_global_metrics(self.style.size_index())
    }

    pub fn with_style(&self, style: MathStyle) -> Self {
        Self { style, ..self.clone() }
    }

    /// Applies a font command, such as `mathbf` or `\textit`.
    pub fn with_font(&self, command: &str) -> Self {
        Self { font: self.font.apply_command(command.trim_start_matches('\\')), ..self.clone() }
    }
}

/// The maths alphabet replaces the enclosing one, whereas the attributes of text combine.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Font {
    pub alphabet: Option<Alphabet>,
    pub family: Family,
    pub is_bold: bool,
    pub is_italic: bool,
    pub is_small_caps: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Alphabet {
    Face(FontId),
    /// `\boldsymbol`: the bold version of each symbol's own face.
    BoldSymbol,
    /// `\mathds`, which unlike `\mathbb` has digits and lowercase letters.
    DoubleStruck,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Family {
    #[default]
    Serif,
    Sans,
    Monospace,
}

impl Font {
    fn apply_command(self, command: &str) -> Self {
        let text = Self { alphabet: None, ..self };
        let face = match command {
            "mathrm" => FontId::MainRegular,
            "mathbf" => FontId::MainBold,
            "mathit" => FontId::MainItalic,
            "mathnormal" => FontId::MathItalic,
            "mathsf" => FontId::SansSerifRegular,
            "mathsfit" => FontId::SansSerifItalic,
            "mathtt" => FontId::TypewriterRegular,
            "mathbb" => FontId::AmsRegular,
            "mathcal" => FontId::CaligraphicRegular,
            "mathfrak" => FontId::FrakturRegular,
            "mathscr" => FontId::ScriptRegular,
            "boldsymbol" => return Self { alphabet: Some(Alphabet::BoldSymbol), ..self },
            "mathds" => return Self { alphabet: Some(Alphabet::DoubleStruck), ..self },
            "textnormal" => return Self::default(),
            "textrm" => return Self { family: Family::Serif, ..text },
            "textsf" => return Self { family: Family::Sans, ..text },
            "texttt" => return Self { family: Family::Monospace, ..text },
            "textbf" | "textmd" => return Self { is_bold: command == "textbf", ..text },
            "textit" | "textsl" => return Self { is_italic: true, ..text },
            "textup" => return Self { is_italic: false, is_small_caps: false, ..text },
            "emph" => return Self { is_italic: !self.is_italic, ..text },
            "textsc" => return Self { is_small_caps: true, ..text },
            _ => return text,
        };
        Self { alphabet: Some(Alphabet::Face(face)), ..self }
    }

    /// The maths font that is closest to the attributes of text.
    pub fn select_text_face(self) -> FontId {
        match (self.family, self.is_bold, self.is_italic) {
            (Family::Serif, false, false) => FontId::MainRegular,
            (Family::Serif, false, true) => FontId::MainItalic,
            (Family::Serif, true, false) => FontId::MainBold,
            (Family::Serif, true, true) => FontId::MainBoldItalic,
            (Family::Sans, false, false) => FontId::SansSerifRegular,
            (Family::Sans, false, true) => FontId::SansSerifItalic,
            (Family::Sans, true, _) => FontId::SansSerifBold,
            (Family::Monospace, ..) => FontId::TypewriterRegular,
        }
    }

    /// The attributes of text that are closest to the alphabet, for characters that it lacks.
    pub fn resolve_alphabet(self) -> Self {
        let plain = Self::default();
        match self.alphabet {
            None => self,
            Some(Alphabet::BoldSymbol | Alphabet::Face(FontId::MainBold)) => {
                Self { is_bold: true, ..plain }
            }
            Some(Alphabet::Face(FontId::MainItalic | FontId::SansSerifItalic)) => {
                Self { is_italic: true, ..plain }
            }
            Some(Alphabet::Face(FontId::TypewriterRegular)) => {
                Self { family: Family::Monospace, ..plain }
            }
            Some(_) => plain,
        }
    }
}
