//! The canonical values of the properties that decorate an outline or an element.

use std::sync::{Arc, LazyLock};

use glam::DVec2;

use super::PropertyType;
use crate::base::colour::Colour;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::symbol::Symbol;
use crate::graphics::taper::sample_width;
use crate::value::{Items, Record, Value};

pub const ARROWHEADS: &[&str] = &["none", "start", "end", "both"];
/// Two lists of widths are blended at up to this many points, or at those of the longer.
const MAX_RESAMPLED_WIDTHS: usize = 256;

static SHADOW_FIELDS: LazyLock<Arc<[Symbol]>> =
    LazyLock::new(|| ["offset", "blur", "colour"].map(Symbol::new).into());

#[derive(Clone, Copy, Debug)]
pub struct Shadow {
    pub offset: DVec2,
    pub blur: f64,
    pub colour: Colour,
}

impl Shadow {
    const DEFAULT: Self =
        Self { offset: DVec2::new(0.0, -5.0), blur: 14.0, colour: Colour::BLACK.with_alpha(0.35) };

    /// Converts `value` to a record with all three fields, so that any two shadows blend.
    pub(super) fn coerce(value: &Value) -> Result<Value> {
        let mut shadow = Self::DEFAULT;
        match value {
            Value::Bool(true) => {}
            Value::Bool(false) => shadow.colour = Colour::TRANSPARENT,
            Value::Record(record) => {
                record.fields().try_for_each(|(name, value)| shadow.set_field(name, value))?
            }
            _ => return Err(value.type_error(&PropertyType::Shadow.describe())),
        }
        let values = Items(vec![shadow.offset.into(), shadow.blur.into(), shadow.colour.into()]);
        Ok(Value::Record(Arc::new(Record { names: SHADOW_FIELDS.clone(), values })))
    }

    fn set_field(&mut self, name: Symbol, value: &Value) -> Result<()> {
        match name.as_str() {
            "offset" => self.offset = PropertyType::Point.coerce(value.clone())?.as_vec2()?,
            "blur" => self.blur = require_non_negative(value)?,
            "colour" => self.colour = value.as_colour()?,
            _ => {
                let message = format!("a shadow has no field `{name}`");
                return Err(Diagnostic::error(DiagnosticCode::UnknownName, message)
                    .help("its fields are `offset`, `blur` and `colour`"));
            }
        }
        Ok(())
    }

    /// Reads a coerced record.
    pub(super) fn from_record(record: &Record) -> Option<Self> {
        let &[Value::Vec2(offset), Value::Number(blur), Value::Colour(colour)] = &record.values[..]
        else {
            return None;
        };
        Some(Self { offset, blur, colour })
    }
}

fn require_non_negative(value: &Value) -> Result<f64> {
    PropertyType::Time.coerce(value.as_number()?.into())?.as_number()
}

/// Converts an option to the sizes of the heads at the start and the end, so that a head can grow.
pub(super) fn coerce_arrowheads(value: &Value) -> Result<Value> {
    let sizes = match value {
        Value::None => DVec2::ZERO,
        Value::Word(word) if let Some(index) = ARROWHEADS.iter().position(|name| word == *name) => {
            [DVec2::ZERO, DVec2::X, DVec2::Y, DVec2::ONE][index]
        }
        &Value::Vec2(sizes) if sizes.cmpge(DVec2::ZERO).all() && sizes.cmple(DVec2::ONE).all() => {
            sizes
        }
        _ => return Err(value.type_error(&PropertyType::Arrowheads.describe())),
    };
    Ok(sizes.into())
}

pub(super) fn check_widths(widths: &[Value]) -> Result<()> {
    if widths.is_empty() {
        return Err(Diagnostic::error(DiagnosticCode::InvalidValue, "this list has no widths"));
    }
    widths.iter().try_for_each(|width| require_non_negative(width).map(drop))
}

pub(super) fn coerce_size_limit(value: &Value) -> Result<Value> {
    let size = match *value {
        Value::Number(side) => DVec2::splat(side),
        Value::Vec2(size) => size,
        _ => return Err(value.type_error(&PropertyType::SizeLimit.describe())),
    };
    if size.cmpge(DVec2::ZERO).all() {
        return Ok(size.into());
    }
    let message = "a side of this size is negative or undefined";
    Err(Diagnostic::error(DiagnosticCode::InvalidValue, message)
        .help("give a width and a height; `inf` leaves a side unlimited, as in `(400, inf)`"))
}

/// `portions` as ranges, if some are numbers and some ranges.
pub(super) fn promote_portions<'a>(
    portions: impl Iterator<Item = &'a Value> + Clone,
) -> Option<Vec<Value>> {
    let to_range = |portion: &Value| match *portion {
        Value::Number(end) => Value::Range(0.0, end, false),
        _ => portion.clone(),
    };
    let has_range = portions.clone().any(|portion| matches!(portion, Value::Range(..)));
    has_range.then(|| portions.map(to_range).collect())
}

/// `thicknesses` as lists of one length, if some are lists.
pub(super) fn promote_thicknesses<'a>(
    thicknesses: impl Iterator<Item = &'a Value> + Clone,
) -> Option<Vec<Value>> {
    let get_widths = |thickness: &'a Value| match thickness {
        Value::List(widths) => &widths[..],
        _ => std::slice::from_ref(thickness),
    };
    thicknesses.clone().find(|thickness| matches!(thickness, Value::List(_)))?;
    // A common multiple of the segment counts keeps every list's own points.
    let counts = thicknesses.clone().map(|thickness| (get_widths(thickness).len() - 1).max(1));
    let segment_count = counts.fold(1, |common: usize, count| match common.is_multiple_of(count) {
        true => common,
        false => common.saturating_mul(count).min(MAX_RESAMPLED_WIDTHS.max(common).max(count)),
    });
    let resample = |thickness| {
        let widths = Vec::from_iter(get_widths(thickness).iter().flat_map(Value::as_number));
        let sample = |index| sample_width(&widths, index as f64 / segment_count as f64).into();
        Value::list((0..=segment_count).map(sample).collect())
    };
    Some(thicknesses.map(resample).collect())
}
