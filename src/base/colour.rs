//! Colours, and blending them in Oklab with premultiplied alpha.

use color::{AlphaColor, ColorSpace, Oklab, PremulColor, Srgb};
use csscolorparser::NAMED_COLORS;

/// sRGB with straight alpha; each of red, green, blue and alpha runs from 0 to 1.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Colour(pub [f32; 4]);

impl Colour {
    pub const TRANSPARENT: Self = Self([0.0; 4]);
    pub const BLACK: Self = Self::hex(0x000000);
    pub const WHITE: Self = Self::hex(0xffffff);

    /// An opaque colour from `0xRRGGBB`.
    pub const fn hex(rgb: u32) -> Self {
        let [_, r, g, b] = rgb.to_be_bytes();
        Self([r as f32 / 255.0, g as f32 / 255.0, b as f32 / 255.0, 1.0])
    }

    pub fn from_rgba8(rgba: [u8; 4]) -> Self {
        Self(rgba.map(|component| f32::from(component) / 255.0))
    }

    /// A colour of any space, clipped to sRGB.
    pub fn from_clipped<Space: ColorSpace>(colour: AlphaColor<Space>) -> Self {
        let clamp_unit =
            |component: f32| if component.is_nan() { 0.0 } else { component.clamp(0.0, 1.0) };
        Self(colour.convert::<Srgb>().components.map(clamp_unit))
    }

    /// `#` and three, four, six or eight hex digits.
    pub fn from_hex(text: &str) -> Option<Self> {
        let parsed = text.starts_with('#').then(|| color::parse_color(text))?;
        Some(Self(parsed.ok()?.components))
    }

    /// A CSS colour name, in lower case.
    pub fn from_name(name: &str) -> Option<Self> {
        match NAMED_COLORS.get_entry(name.into()) {
            Some((known, &[r, g, b])) if known.as_str() == name => {
                Some(Self::hex(u32::from_be_bytes([0, r, g, b])))
            }
            _ => (name == "transparent").then_some(Self::TRANSPARENT),
        }
    }

    /// Every name that [`Colour::from_name`] accepts.
    pub fn names() -> impl Iterator<Item = &'static str> {
        NAMED_COLORS.keys().map(|name| name.as_str()).chain(["transparent"])
    }

    pub const fn alpha(self) -> f32 {
        self.0[3]
    }

    pub const fn with_alpha(mut self, alpha: f32) -> Self {
        self.0[3] = alpha;
        self
    }

    /// The colour with its alpha multiplied by `opacity`.
    pub fn multiply_alpha(self, opacity: f64) -> Self {
        self.with_alpha(self.alpha() * opacity.clamp(0.0, 1.0) as f32)
    }

    /// This colour composited over white.
    pub fn over_white(self) -> Self {
        let alpha = self.alpha();
        Self(self.0.map(|component| component * alpha + (1.0 - alpha))).with_alpha(1.0)
    }

    pub fn to_rgba8(self) -> [u8; 4] {
        self.to_srgb().to_rgba8().to_u8_array()
    }

    pub fn to_srgb(self) -> AlphaColor<Srgb> {
        AlphaColor::new(self.0)
    }

    /// `#rrggbb`, with two more digits unless it is opaque.
    pub fn to_hex(self) -> String {
        format!("{:x}", self.to_srgb().to_rgba8())
    }

    /// The weighted sum of colours. Weights add up to 1, and may be negative.
    pub fn blend(terms: impl IntoIterator<Item = (f64, Colour)>) -> Self {
        let mut sum = PremulColor::<Oklab>::new([0.0; 4]);
        for (weight, colour) in terms {
            sum = sum + colour.to_srgb().convert::<Oklab>().premultiply() * weight as f32;
        }
        Self::from_clipped(sum.un_premultiply())
    }

    pub fn mix(self, other: Colour, u: f64) -> Self {
        match u {
            0.0 => self,
            1.0 => other,
            _ => Self::blend([(1.0 - u, self), (u, other)]),
        }
    }

    pub fn is_dark(self) -> bool {
        // Black and white have equal contrast against this luminance.
        self.alpha() > 0.0 && self.to_srgb().discard_alpha().relative_luminance() < 0.179
    }

    /// The contrast ratio of WCAG 2, from 1 to 21. It ignores alpha.
    pub fn compute_contrast(self, other: Self) -> f32 {
        let [a, b] =
            [self, other].map(|it| it.to_srgb().discard_alpha().relative_luminance() + 0.05);
        a.max(b) / a.min(b)
    }

    /// A text and stroke colour that is legible on this background.
    pub fn contrasting_foreground(self) -> Self {
        if self.is_dark() { Self::hex(0xf2f4f8) } else { Self::hex(0x1b1f27) }
    }
}

#[cfg(test)]
mod tests {
    use super::Colour;

    #[test]
    fn halfway_from_black_to_white_is_half_as_light() {
        // Oklab lightness 0.5 is luminance 0.125, which sRGB encodes as 99.
        assert_eq!(Colour::BLACK.mix(Colour::WHITE, 0.5).to_rgba8(), [99, 99, 99, 255]);
    }

    #[test]
    fn fading_to_transparent_keeps_the_hue() {
        assert_eq!(
            Colour::hex(0xff0000).mix(Colour::TRANSPARENT, 0.5).to_rgba8(),
            [255, 0, 0, 128]
        );
    }

    #[test]
    fn names_are_those_of_css_and_case_matters() {
        assert_eq!(Colour::from_name("Tomato"), None);
        assert_eq!(Colour::from_name("tomato").map(Colour::to_hex).as_deref(), Some("#ff6347"));
    }
}
