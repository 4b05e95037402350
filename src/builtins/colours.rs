//! Functions that make colours.

use color::{AlphaColor, ColorSpace, Hsl, Oklch, Srgb};

use crate::base::budget::Budget;
use crate::base::colormap::Colormap;
use crate::base::colour::Colour;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::gradient::{ColourStop, Gradient};
use crate::base::number_format::format_exact;
use crate::schema::PropertyType;
use crate::schema::types::{self, ValueType};
use crate::value::require_finite;
use crate::value::{Builtin, Value};

const MAX_GRADIENT_STOPS: usize = 1000;
const DEGREES: f64 = 180.0 / std::f64::consts::PI;

pub const ALL: &[Builtin] = &[
    Builtin::new(
        "rgb",
        &["red", "green", "blue", "alpha?"],
        "A colour from parts in 0..255, and an alpha in 0..1.",
        |_, a| colour_from_components::<Srgb>(a, [1.0 / 255.0; 3]),
    ),
    Builtin::new(
        "hsl",
        &["hue", "saturation", "lightness", "alpha?"],
        "A colour from an angle and two fractions: `hsl(120deg, 80%, 40%)`.",
        |_, a| colour_from_components::<Hsl>(a, [DEGREES, 100.0, 100.0]),
    ),
    Builtin::new(
        "oklch",
        &["lightness", "chroma", "hue", "alpha?"],
        "A colour whose lightness looks the same at every hue: `oklch(70%, 0.15, 250deg)`.",
        |_, a| colour_from_components::<Oklch>(a, [1.0, 1.0, DEGREES]),
    ),
    Builtin::new("alpha", &["colour", "a"], "The colour with this alpha, from 0 to 1.", |_, a| {
        let alpha = require_finite(a[1].as_number()?)?.clamp(0.0, 1.0) as f32;
        Ok(match &a[0] {
            Value::Gradient(gradient) => gradient.map_colours(|it| it.with_alpha(alpha)).into(),
            colour => colour.as_colour()?.with_alpha(alpha).into(),
        })
    }),
    Builtin::new(
        "linear_gradient",
        &["colours", "angle?"],
        "A gradient across an element's box; 0deg, the default, runs left to right. `colours` is \
         a list, or a map from fractions to colours.",
        |cx, a| {
            let angle = require_finite(a.get(1).map_or(Ok(0.0), Value::as_number)?)?;
            Ok(Gradient::new(angle, 0.0, read_stops(&a[0], cx.budget())?).into())
        },
    ),
    Builtin::new(
        "radial_gradient",
        &["colours"],
        "A gradient from the centre of an element's box to its sides. `colours` is a list, or a \
         map from fractions to colours.",
        |cx, a| Ok(Gradient::new(0.0, 1.0, read_stops(&a[0], cx.budget())?).into()),
    ),
    Builtin::new(
        "colormap",
        &["name", "u"],
        "The colour at the fraction `u` of `viridis`, `magma`, `cividis` or `red_blue`.",
        |_, a| {
            let name = PropertyType::Colormap.coerce(a[0].clone())?;
            let colormap = types::Colormap::read(&name).unwrap_or(Colormap::VIRIDIS);
            Ok(colormap.get_colour(require_finite(a[1].as_number()?.clamp(0.0, 1.0))?).into())
        },
    ),
];

/// A colour from arguments that, times `scales`, are its components in `Space`.
fn colour_from_components<Space: ColorSpace>(
    arguments: &[Value],
    scales: [f64; 3],
) -> Result<Value> {
    let mut components = [1.0; 4];
    for (index, argument) in arguments.iter().enumerate() {
        components[index] =
            (require_finite(argument.as_number()?)? * scales.get(index).unwrap_or(&1.0)) as f32;
    }
    Ok(Colour::from_clipped(AlphaColor::<Space>::new(components)).into())
}

/// The stops for a list of evenly spaced colours, or for a map from offsets to colours.
fn read_stops(colours: &Value, budget: &mut Budget) -> Result<Vec<ColourStop>> {
    let fail = |message: String| Diagnostic::error(DiagnosticCode::InvalidValue, message);
    let (Value::List(_) | Value::Map(_)) = colours else {
        return Err(colours.type_error("a list of colours, or a map from fractions to colours"));
    };
    let count = colours.length()?;
    if !(1..=MAX_GRADIENT_STOPS).contains(&count) {
        return Err(fail(format!(
            "a gradient has from 1 to {MAX_GRADIENT_STOPS} colours, but this has {count}"
        )));
    }
    budget.charge(40 * count)?;
    let create_stop = |offset: f64, colour: &Value| match colour {
        _ if !(0.0..=1.0).contains(&offset) => Err(fail(format!(
            "a gradient's fractions are from 0 to 1, but one is {}",
            format_exact(offset)
        ))),
        Value::None => Ok(ColourStop { offset: offset as f32, colour: Colour::TRANSPARENT }),
        _ => Ok(ColourStop { offset: offset as f32, colour: colour.as_colour()? }),
    };
    if let Value::Map(map) = colours {
        let entries = map.0.iter();
        return entries
            .map(|(key, colour)| create_stop(key.value().as_number()?, colour))
            .collect();
    }
    let (items, last_index) = (colours.items(budget)?, (count - 1).max(1) as f64);
    (0..count).map(|index| create_stop(index as f64 / last_index, &items[index])).collect()
}
