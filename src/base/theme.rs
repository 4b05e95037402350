//! The built-in themes, from which every default colour comes.

use std::borrow::Cow;

use super::colour::Colour;

pub const THEME_NAMES: [&str; 3] = ["light", "dark", "paper"];

#[derive(Clone, Debug, PartialEq)]
pub struct Theme {
    /// Opaque.
    pub background: Colour,
    pub foreground: Colour,
    pub muted: Colour,
    /// The fill of panels.
    pub surface: Colour,
    pub primary: Colour,
    pub secondary: Colour,
    pub accent: Colour,
    pub success: Colour,
    pub error: Colour,
    /// Never empty.
    pub palette: Cow<'static, [Colour]>,
}

const fn build_palette(rgb: [u32; 7]) -> [Colour; 7] {
    let (mut palette, mut index) = ([Colour::BLACK; 7], 0);
    while index < rgb.len() {
        palette[index] = Colour::hex(rgb[index]);
        index += 1;
    }
    palette
}

/// Each named colour has a contrast of 4.5:1 on its background, and each of a palette 3:1.
/// A palette's colours differ in lightness as well as in hue, so that dichromats can tell them apart.
impl Theme {
    pub const LIGHT: Self = Self {
        background: Colour::WHITE,
        foreground: Colour::hex(0x1b1f27),
        muted: Colour::hex(0x5f6b7a),
        surface: Colour::hex(0xf2f4f7),
        primary: Colour::hex(0x1f6fd0),
        secondary: Colour::hex(0xa3338c),
        accent: Colour::hex(0xc25200),
        success: Colour::hex(0x157f4b),
        error: Colour::hex(0xc62828),
        palette: Cow::Borrowed(
            &const {
                build_palette([
                    0x1f6fd0, 0xe16800, 0x00a771, 0x9e2162, 0x402292, 0x6a420e, 0xa684c0,
                ])
            },
        ),
    };

    pub const DARK: Self = Self {
        background: Colour::hex(0x14171e),
        foreground: Colour::hex(0xf2f4f8),
        muted: Colour::hex(0xa3abba),
        surface: Colour::hex(0x232833),
        primary: Colour::hex(0x6cb6ff),
        secondary: Colour::hex(0xee94d8),
        accent: Colour::hex(0xffc24d),
        success: Colour::hex(0x5fd69a),
        error: Colour::hex(0xff7b72),
        palette: Cow::Borrowed(
            &const {
                build_palette([
                    0x6cb6ff, 0xfca735, 0x2cdfb6, 0xe55295, 0xf1f67b, 0x8a78f0, 0xbaeefc,
                ])
            },
        ),
    };

    pub const PAPER: Self = Self {
        background: Colour::hex(0xfaf5ea),
        foreground: Colour::hex(0x2b2620),
        muted: Colour::hex(0x6f6558),
        surface: Colour::hex(0xf0e8d8),
        primary: Colour::hex(0x245fa6),
        secondary: Colour::hex(0x8c3870),
        accent: Colour::hex(0xad4f08),
        success: Colour::hex(0x3a7438),
        error: Colour::hex(0xb3261e),
        palette: Cow::Borrowed(
            &const {
                build_palette([
                    0x245fa6, 0xcc6410, 0x0f986d, 0x941f58, 0x3d1570, 0x5b370e, 0xa877b8,
                ])
            },
        ),
    };

    /// The theme for one of [`THEME_NAMES`].
    pub fn from_name(name: &str) -> Option<Self> {
        let mut themes = THEME_NAMES.into_iter().zip([Self::LIGHT, Self::DARK, Self::PAPER]);
        themes.find_map(|(known, theme)| (known == name).then_some(theme))
    }

    /// This theme on another opaque `background`. If only one of the two backgrounds is dark, the
    /// colours are those of the opposite theme, so that they stay legible.
    pub fn with_background(self, background: Colour) -> Self {
        if background == self.background {
            return self;
        }
        let base = match (self.background.is_dark(), background.is_dark()) {
            (false, true) => Self::DARK,
            (true, false) => Self::LIGHT,
            _ => self,
        };
        let surface = match background.is_dark() {
            true => background.mix(base.foreground, 0.1),
            false => background.mix(base.foreground, 0.045),
        };
        Self { background, muted: base.foreground.mix(background, 0.33), surface, ..base }
    }

    /// The palette's colour at `index`, modulo its length.
    pub fn get_palette_colour(&self, index: usize) -> Colour {
        self.palette[index % self.palette.len()]
    }

    /// A colour for text on `fill`, which may be translucent.
    pub fn choose_foreground(&self, fill: Colour) -> Colour {
        let backdrop = self.background.mix(fill.with_alpha(1.0), fill.alpha().into());
        match backdrop.is_dark() == self.background.is_dark() {
            true => self.foreground,
            false => backdrop.contrasting_foreground(),
        }
    }
}

impl Default for Theme {
    fn default() -> Self {
        Self::LIGHT
    }
}
