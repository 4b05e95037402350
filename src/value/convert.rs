//! Conversions between values and Rust types, and the type errors that they report.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::Value;
use super::complex::{self, Complex64};
use super::text::Text;
use crate::base::affine::AffineTransformation;
use crate::base::colour::Colour;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::gradient::Gradient;
use crate::base::number_format::format_exact;

/// 1.5 × 2^52. Adding it rounds a number below 2^51 to an integer, which is then in the low bits.
/// That is faster than a saturating cast.
pub(super) const ROUNDING_SHIFT: f64 = (3u64 << 51) as f64;

impl Value {
    /// The name of this value's type in diagnostics.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::None | Self::Absent => "`none`",
            Self::Bool(_) => "a truth value",
            Self::Number(_) => "a number",
            Self::Vec2(_) => "a vector",
            Self::Complex(_) => "a complex number",
            Self::Vec3(_) => "a 3D vector",
            Self::Colour(_) => "a colour",
            Self::Gradient(_) => "a gradient",
            Self::Word(_) => "a word",
            Self::Range(..) => "a range",
            Self::Text(_) => "a text",
            Self::List(_) => "a list",
            Self::Map(_) => "a map",
            Self::Record(_) => "a record",
            Self::Affine(_) => "an affine transformation",
            Self::Ease(_) => "an ease",
            Self::Function(_) | Self::Builtin(_) | Self::Computed(_) => "a function",
            Self::Machine(_) => "a machine",
            Self::Event(..) => "an event",
            Self::Motion(_) => "a motion",
            Self::Element(_) | Self::Node(_) => "an element",
            Self::Stage => "the stage",
            Self::Place(_) | Self::Cell(_) => "a variable",
        }
    }

    /// The error for this value where `expected` is required.
    #[cold]
    pub fn type_error(&self, expected: &str) -> Diagnostic {
        let actual = match self {
            Self::Word(word) => format!("the word `{word}`"),
            _ => self.type_name().into(),
        };
        Diagnostic::error(
            DiagnosticCode::Type,
            format!("expected {expected}, but this is {actual}"),
        )
    }

    #[inline]
    pub fn as_number(&self) -> Result<f64> {
        match self {
            Self::Number(number) => Ok(*number),
            _ => Err(self.type_error("a number")),
        }
    }

    pub fn as_integer(&self) -> Result<i64> {
        let number = self.as_number()?;
        if number as i64 as f64 == number {
            return Ok(number as i64);
        }
        Err(Diagnostic::error(
            DiagnosticCode::Type,
            format!("expected a whole number, but this is {}", format_exact(number)),
        )
        .help("`floor(x)`, `round(x)` and `a div b` give whole numbers"))
    }

    #[inline]
    pub fn as_bool(&self) -> Result<bool> {
        match self {
            Self::Bool(boolean) => Ok(*boolean),
            _ => Err(self.type_error("`true` or `false`").help("compare it, as in `x != 0`")),
        }
    }

    pub fn as_vec2(&self) -> Result<DVec2> {
        match self {
            Self::Vec2(vector) => Ok(*vector),
            Self::Complex(number) => Ok(complex::to_vector(*number)),
            _ => Err(self.type_error("a vector such as `(10, 20)`")),
        }
    }

    /// A vector of either size; a 2D one has z = 0.
    pub fn as_vec3(&self) -> Result<DVec3> {
        match self {
            Self::Vec3(vector) => Ok(**vector),
            _ => Ok(self.as_vec2()?.extend(0.0)),
        }
    }

    pub fn as_colour(&self) -> Result<Colour> {
        let named = match self {
            Self::Colour(colour) => Some(*colour),
            Self::Word(word) => Colour::from_name(word.as_str()),
            // `tan` is a function and a colour.
            Self::Builtin(builtin) => Colour::from_name(builtin.name),
            _ => None,
        };
        named.ok_or_else(|| {
            self.type_error("a colour").help("write a name such as `tomato`, or `#ff8800`")
        })
    }

    pub fn as_gradient(&self) -> Option<&Arc<Gradient>> {
        match self {
            Self::Gradient(gradient) => Some(gradient),
            _ => None,
        }
    }

    pub fn as_text(&self) -> Result<&Text> {
        match self {
            Self::Text(text) => Ok(text),
            _ => Err(self.type_error("a text")),
        }
    }
}

/// Returns `number`, or an error if it is NaN or infinite.
#[inline]
pub fn require_finite(number: f64) -> Result<f64> {
    if number.is_finite() {
        return Ok(number);
    }
    let what = if number.is_nan() { "undefined (NaN)" } else { "infinite" };
    Err(Diagnostic::error(DiagnosticCode::InvalidValue, format!("a number here is {what}"))
        .help("look for a division by zero, or a root or logarithm of a negative number"))
}

impl From<f64> for Value {
    #[inline(always)]
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<usize> for Value {
    #[inline(always)]
    fn from(count: usize) -> Self {
        Self::Number(count as f64)
    }
}

impl From<bool> for Value {
    #[inline(always)]
    fn from(boolean: bool) -> Self {
        Self::Bool(boolean)
    }
}

impl From<DVec2> for Value {
    #[inline(always)]
    fn from(vector: DVec2) -> Self {
        Self::Vec2(vector)
    }
}

impl From<Complex64> for Value {
    fn from(number: Complex64) -> Self {
        Self::Complex(number)
    }
}

impl From<DVec3> for Value {
    #[inline]
    fn from(vector: DVec3) -> Self {
        Self::Vec3(Arc::new(vector))
    }
}

impl From<Colour> for Value {
    fn from(colour: Colour) -> Self {
        Self::Colour(colour)
    }
}

impl From<Gradient> for Value {
    fn from(gradient: Gradient) -> Self {
        Self::Gradient(Arc::new(gradient))
    }
}

impl From<Text> for Value {
    fn from(text: Text) -> Self {
        Self::Text(Arc::new(text))
    }
}

impl From<AffineTransformation> for Value {
    fn from(affine: AffineTransformation) -> Self {
        Self::Affine(Arc::new(affine))
    }
}
