//! Property types, and the coercion of values to them.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::anchor::ALIGNMENTS;
use super::decoration::{self, ARROWHEADS, Shadow};
use super::movement::{Effect, Route};
use super::{ANCHORS, anchor_direction};
use crate::base::budget::Budget;
use crate::base::colormap::Colormap;
use crate::base::colour::Colour;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::ease::Ease;
use crate::base::number_format::format_exact;
use crate::base::suggest::format_alternatives;
use crate::base::theme::THEME_NAMES;
use crate::syntax::tree::Unit;
pub use crate::value::require_finite;
use crate::value::{Value, text};

const EFFECTS: &[&str] = &["fade", "draw", "grow", "write", "slide"];
pub const EMPHASES: &[&str] = &["pulse", "flash", "circumscribe", "wiggle"];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PropertyType {
    Number,
    /// A number that is not interpolated.
    Integer,
    Angle,
    Time,
    /// A 2D or 3D vector.
    Point,
    /// A vector, or one number for all its parts.
    Size,
    /// A point, or an element for its outline.
    Endpoint,
    /// An earlier element.
    Element,
    /// An earlier element, or a list of them.
    Elements,
    Points,
    Range,
    /// A range, or the word `auto`, which the element replaces.
    AutoRange,
    Affine,
    /// A colour or a gradient; `none` becomes a clear colour.
    Paint,
    /// A [`Paint`](Self::Paint), or a list of colours.
    Paints,
    /// A number, or a function that gives one.
    Level,
    /// A number, or a list of widths along an outline.
    Thickness,
    /// A range of fractions, or a number for the range from 0.
    Portion,
    /// Becomes a record with all its fields.
    Shadow,
    /// Becomes the sizes of the two heads.
    Arrowheads,
    /// Like [`Size`](Self::Size), but a side may be infinite. The scale that it gives is blended.
    SizeLimit,
    /// A list of lengths.
    Dash,
    /// A text; a number or word is printed.
    Text,
    Bool,
    Options(&'static [&'static str]),
    /// `true`, `false`, or one of these words.
    BoolOr(&'static [&'static str]),
    /// The name of a colour map; a text becomes a word.
    Colormap,
    /// Becomes a direction from the centre.
    Anchor,
    /// An [`Anchor`](Self::Anchor), or the word `baseline`.
    Alignment,
    /// Becomes a number.
    Weight,
    Ease,
    Repeat,
    /// The name of a built-in theme, or a record of settings.
    Theme,
    Function,
    /// How an element appears or disappears.
    Effect,
    /// The way between two points.
    Route,
    Event,
    Machine,
    Motion,
    /// A variable that the viewer sets.
    Variable,
    /// Any value; the element validates it.
    Any,
}

/// How a property is interpolated in a step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Blending {
    /// By a weighted sum, or by a cross-fade if these values have none.
    Sum,
    CrossFade,
    /// It takes the new value at once.
    Switch,
}

impl PropertyType {
    pub fn options(self) -> &'static [&'static str] {
        match self {
            Self::Options(options) | Self::BoolOr(options) => options,
            Self::AutoRange => &["auto"],
            Self::Effect => EFFECTS,
            Self::Colormap => Colormap::NAMES,
            Self::Anchor => &ANCHORS,
            Self::Alignment => &ALIGNMENTS,
            Self::Arrowheads => ARROWHEADS,
            Self::Weight => &["normal", "bold"],
            Self::Ease => &Ease::NAMES,
            Self::Repeat => &["forever"],
            Self::Theme => &THEME_NAMES,
            _ => &[],
        }
    }

    pub fn unit(self) -> Option<Unit> {
        match self {
            Self::Angle => Some(Unit::Angle),
            Self::Time => Some(Unit::Time),
            _ => None,
        }
    }

    pub const fn blending(self) -> Blending {
        use PropertyType::*;
        match self {
            Number | Angle | Point | Size | Endpoint | Points | Range | Affine | Paint => {
                Blending::Sum
            }
            Anchor | Alignment | Weight | Dash => Blending::Sum,
            Thickness | Portion | Arrowheads | PropertyType::Shadow => Blending::Sum,
            AutoRange | Paints | Level => Blending::Sum,
            BoolOr(_) => Blending::CrossFade,
            SizeLimit => Blending::Switch,
            Effect | Route => Blending::Switch,
            Text | Bool | Options(_) | Element | Elements | Theme | Colormap | Any => {
                Blending::CrossFade
            }
            Integer | Time | Ease | Repeat | Function | Event | Machine | Motion | Variable => {
                Blending::Switch
            }
        }
    }

    /// The description in the reference and in error messages.
    pub fn describe(self) -> String {
        match self {
            Self::Number => "a number",
            Self::Integer => "a whole number",
            Self::Angle => "an angle",
            Self::Time => "a time",
            Self::Point => "a vector",
            Self::Size => "a vector or a number",
            Self::Endpoint => "a vector or an element",
            Self::Element => "an element",
            Self::Elements => "an element or a list of elements",
            Self::Points => "a list of vectors",
            Self::Range => "a range",
            Self::AutoRange => "a range or `auto`",
            Self::Paints => "a colour, a gradient, a list of colours or `none`",
            Self::Level => "a number or a function",
            Self::BoolOr(options) => {
                return format_alternatives(["true", "false"].iter().chain(options));
            }
            Self::Affine => "an affine transformation",
            Self::Paint => "a colour, a gradient or `none`",
            Self::Thickness => "a number or a list of numbers",
            Self::Portion => "a number or a range",
            Self::Shadow => "`true`, `false` or `{ offset, blur, colour }`",
            Self::SizeLimit => "a vector or a number, which may be `inf`",
            Self::Dash => "a list of lengths",
            Self::Text => "a text",
            Self::Bool => "`true` or `false`",
            Self::Options(_)
            | Self::Anchor
            | Self::Alignment
            | Self::Arrowheads
            | Self::Colormap => {
                return format_alternatives(self.options());
            }
            Self::Weight => "`normal`, `bold` or a number",
            Self::Ease => "an ease or a function",
            Self::Repeat => "a number or `forever`",
            Self::Theme => "`light`, `dark`, `paper` or a record",
            Self::Effect => "`fade`, `draw`, `grow`, `write`, `slide(offset)` or `grow(point)`",
            Self::Route => "`arc(angle)` or a function",
            Self::Function => "a function",
            Self::Event => "an event",
            Self::Machine => "a machine",
            Self::Motion => "a motion",
            Self::Variable => "a `var`",
            Self::Any => "a value",
        }
        .into()
    }

    /// Whether the bare name of an element is a value of this type.
    pub fn accepts_element(self) -> bool {
        matches!(self, Self::Endpoint | Self::Element | Self::Elements)
    }

    /// Whether `none` leaves the property unset.
    pub fn is_optional(self) -> bool {
        !matches!(self, Self::Paint | Self::Paints | Self::Dash | Self::Arrowheads)
    }

    /// The coerced `values` in one form that has a weighted sum, if their forms differ.
    pub fn promote_mixed<'a>(
        self,
        values: impl Iterator<Item = &'a Value> + Clone,
    ) -> Option<Vec<Value>> {
        match self {
            Self::Size => promote_sizes(values),
            Self::Portion => decoration::promote_portions(values),
            Self::Thickness => decoration::promote_thicknesses(values),
            _ => None,
        }
    }

    pub fn coerce(self, value: Value) -> Result<Value> {
        use Value as V;
        Ok(match (self, &value) {
            (Self::Number | Self::Integer | Self::Angle | Self::Weight, V::Number(number)) => {
                require_finite(*number)?.into()
            }
            (Self::Time | Self::Repeat, &V::Number(number)) if require_finite(number)? < 0.0 => {
                return Err(Diagnostic::error(
                    DiagnosticCode::InvalidValue,
                    format!("this cannot be negative, but is {}", format_exact(number)),
                ));
            }
            (Self::Time | Self::Repeat, V::Number(_)) => value,
            (Self::Point | Self::Size | Self::Endpoint, V::Vec2(_) | V::Vec3(_)) => {
                require_all_finite(&value.as_vec3()?.to_array())?;
                value
            }
            (Self::Point | Self::Endpoint, V::Complex(_)) => {
                self.coerce(value.as_vec2()?.into())?
            }
            (Self::Size, V::Number(number)) => DVec2::splat(require_finite(*number)?).into(),
            (Self::Points, V::List(points)) => coerce_points(points)?.unwrap_or(value),
            (Self::Colormap, V::Text(name)) if Colormap::NAMES.contains(&name.source(0)) => {
                V::word(name.source(0))
            }
            (Self::Elements, V::List(items)) => {
                items.iter().try_for_each(|item| Self::Element.coerce(item.clone()).map(drop))?;
                value
            }
            (Self::Range | Self::AutoRange, &V::Range(start, end, _)) => {
                require_all_finite(&[start, end])?;
                value
            }
            (Self::Affine, V::Affine(affine)) => {
                require_all_finite(&affine.coefficients())?;
                value
            }
            (Self::Thickness | Self::Portion | Self::Level, V::Number(number)) => {
                require_finite(*number)?.into()
            }
            (Self::Thickness, V::List(widths)) => {
                decoration::check_widths(widths)?;
                value
            }
            (Self::Portion, V::Range(..)) => Self::Range.coerce(value)?,
            (Self::Shadow, _) => Shadow::coerce(&value)?,
            (Self::Arrowheads, _) => decoration::coerce_arrowheads(&value)?,
            (Self::SizeLimit, _) => decoration::coerce_size_limit(&value)?,
            (Self::Paints, V::List(colours))
                if colours.iter().all(|it| matches!(it, V::Colour(_))) =>
            {
                value
            }
            (Self::Paints, V::List(colours)) => V::list(
                colours.iter().map(|it| Self::Paint.coerce(it.clone())).collect::<Result<_>>()?,
            ),
            (Self::Paints, _) => Self::Paint.coerce(value)?,
            // `polar` and `cross` are options and functions.
            (Self::Options(options) | Self::BoolOr(options), V::Builtin(builtin))
                if options.contains(&builtin.name) =>
            {
                V::word(builtin.name)
            }
            (Self::Paint, V::Gradient(_)) => value,
            (Self::Paint, V::None) => Colour::TRANSPARENT.into(),
            (Self::Paint, _) => value.as_colour()?.into(),
            (Self::Dash, V::None) => V::list(Vec::new()),
            (Self::Dash, V::Number(_)) => self.coerce(V::list(vec![value.clone(), value]))?,
            (Self::Dash, V::Vec2(v)) => self.coerce(V::list(vec![v.x.into(), v.y.into()]))?,
            (Self::Dash, V::List(lengths)) => {
                lengths
                    .iter()
                    .try_for_each(|length| Self::Time.coerce(length.clone()).map(drop))?;
                value
            }
            (Self::Text, &V::Number(number)) if number.is_nan() => require_finite(number)?.into(),
            (Self::Text, V::Number(_) | V::Word(_) | V::Bool(_)) => {
                text::to_text(&value, &text::NoProgram, &mut Budget::default())?.into()
            }
            (Self::Anchor | Self::Alignment, V::Word(word))
                if let Some(side) = anchor_direction(word.as_str()) =>
            {
                side.into()
            }
            (Self::Anchor | Self::Alignment, V::Vec2(_)) => Self::Point.coerce(value)?,
            (Self::Weight, V::Word(word)) if word == "normal" => V::Number(400.0),
            (Self::Weight, V::Word(word)) if word == "bold" => V::Number(700.0),
            (Self::Ease, V::Word(word)) if let Some(ease) = Ease::named(word.as_str()) => {
                V::Ease(Arc::new(ease))
            }
            (_, V::Word(word)) if self.options().contains(&word.as_str()) => value,
            // An option such as `grow` or `cross` may evaluate to the function of its name.
            (_, V::Builtin(builtin)) if self.options().contains(&builtin.name) => {
                V::word(builtin.name)
            }
            (Self::Effect, V::Record(_)) if Effect::from_value(&value).is_some() => value,
            (Self::Route, _) if Route::from_value(&value).is_some() => value,
            (Self::Event, V::Event(_, None)) => {
                return Err(Diagnostic::error(
                    DiagnosticCode::Arity,
                    "this event needs its arguments",
                )
                .help("give them in brackets, as in `hanoi.move(0, 2)`"));
            }
            (
                Self::Function | Self::Ease | Self::Level,
                V::Function(_) | V::Builtin(_) | V::Ease(_) | V::Computed(_),
            )
            | (Self::Endpoint | Self::Element | Self::Elements, V::Element(_) | V::Node(_))
            | (Self::Text, V::Text(_))
            | (Self::Theme, V::Record(_))
            | (Self::Bool | Self::BoolOr(_), V::Bool(_))
            | (Self::Event, V::Event(..))
            | (Self::Machine, V::Machine(_))
            | (Self::Motion, V::Motion(_))
            | (Self::Variable, V::Place(_))
            | (Self::Any, _) => value,
            (Self::Point, V::Element(_)) => {
                return Err(value.type_error("a vector").help("add `.center`, `.top` or the like"));
            }
            _ => return Err(value.type_error(&self.describe())),
        })
    }
}

fn require_all_finite(numbers: &[f64]) -> Result<()> {
    numbers.iter().try_for_each(|&number| require_finite(number).map(drop))
}

/// Converts a size or scale to 3D. Equal x and y come from a scalar, which applies to z too.
pub fn to_size_3d(size: Option<&Value>) -> DVec3 {
    match size {
        Some(Value::Vec2(size)) => size.extend(if size.x == size.y { size.x } else { 1.0 }),
        Some(Value::Vec3(size)) => **size,
        _ => DVec3::ONE,
    }
}

/// `sizes` in 3D, if some are 2D and some 3D. A plain sum would take the missing z as 0.
fn promote_sizes<'a>(sizes: impl Iterator<Item = &'a Value> + Clone) -> Option<Vec<Value>> {
    let is_mixed = sizes.clone().any(|size| matches!(size, Value::Vec3(_)))
        && sizes.clone().any(|size| matches!(size, Value::Vec2(_)));
    is_mixed.then(|| sizes.map(|size| to_size_3d(Some(size)).into()).collect())
}

/// Checks that `points` are finite. If some are not vectors, returns a list in which all are.
fn coerce_points(points: &[Value]) -> Result<Option<Value>> {
    if points.iter().all(|point| matches!(point, Value::Vec2(point) if point.is_finite())) {
        return Ok(None);
    }
    if points.iter().all(|point| matches!(point, Value::Vec3(point) if point.is_finite())) {
        return Ok(None);
    }
    let coerce = |point: &Value| match point {
        Value::List(pair) if let [x, y] = &pair[..] => {
            PropertyType::Point.coerce(DVec2::new(x.as_number()?, y.as_number()?).into())
        }
        _ => point.as_vec3().and_then(|_| PropertyType::Point.coerce(point.clone())),
    };
    Ok(Some(Value::list(points.iter().map(coerce).collect::<Result<_>>()?)))
}
