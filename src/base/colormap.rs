//! The named maps from a fraction to a colour.

use super::colour::Colour;

/// An index into [`Colormap::NAMES`].
#[derive(Clone, Copy)]
pub struct Colormap(usize);

impl Colormap {
    pub const NAMES: &[&str] = &["viridis", "magma", "cividis", "red_blue"];
    pub const VIRIDIS: Self = Self(0);

    pub fn from_name(name: &str) -> Option<Self> {
        Self::NAMES.iter().position(|&known| known == name).map(Self)
    }

    /// Whether its middle is a neutral colour, which stands for 0.
    pub fn is_diverging(self) -> bool {
        Self::NAMES[self.0] == "red_blue"
    }

    /// The colour at `fraction`, which is clamped to 0..=1.
    pub fn get_colour(self, fraction: f64) -> Colour {
        let gradients = [colorous::VIRIDIS, colorous::MAGMA, colorous::CIVIDIS, colorous::RED_BLUE];
        let [red, green, blue] = gradients[self.0].eval_continuous(fraction).into_array();
        Colour::hex(u32::from_be_bytes([0, red, green, blue]))
    }
}
