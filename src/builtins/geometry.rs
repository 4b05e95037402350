//! Functions of vectors and transformations, and the eases that take arguments.

use std::sync::Arc;

use glam::DVec2;

use crate::base::affine::AffineTransformation;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::base::ease::Ease;
use crate::schema::PropertyType;
use crate::value::{Builtin, CallContext, Value, complex};

pub const ALL: &[Builtin] = &[
    Builtin::new("length", &["v"], "The length of a vector.", |_, a| match a[0] {
        Value::List(_) | Value::Text(_) => Err(a[0].type_error("a vector").help("use `len`")),
        _ => Ok(a[0].as_vec3()?.length().into()),
    }),
    Builtin::new(
        "normalize",
        &["v"],
        "The vector of length 1 along `v`; zero stays zero.",
        |_, a| {
            let vector = a[0].as_vec3()?;
            let unit = if vector.is_nan() { vector } else { vector.normalize_or_zero() };
            Ok(match a[0] {
                Value::Vec2(_) => unit.truncate().into(),
                Value::Complex(_) => complex::from_vector(unit.truncate()).into(),
                _ => unit.into(),
            })
        },
    ),
    Builtin::new("dot", &["a", "b"], "The dot product.", |_, a| {
        Ok(a[0].as_vec3()?.dot(a[1].as_vec3()?).into())
    }),
    Builtin::new(
        "cross",
        &["a", "b"],
        "The cross product: a number for two 2D vectors.",
        |_, a| {
            Ok(match a {
                [Value::Vec2(_) | Value::Complex(_), Value::Vec2(_) | Value::Complex(_)] => {
                    a[0].as_vec2()?.perp_dot(a[1].as_vec2()?).into()
                }
                _ => a[0].as_vec3()?.cross(a[1].as_vec3()?).into(),
            })
        },
    ),
    Builtin::new("polar", &["r", "angle"], "The point at this distance and angle.", |cx, a| {
        cx.budget().charge(4)?;
        let direction = complex::to_vector(complex::from_angle(a[1].as_number()?));
        Ok((direction * a[0].as_number()?).into())
    }),
    Builtin::new(
        "angle",
        &["v"],
        "The angle of a vector or a complex number, from -180deg to 180deg.",
        |_, a| {
            let vector = a[0].as_vec2()?;
            Ok(libm::atan2(vector.y + 0.0, vector.x + 0.0).into())
        },
    ),
    Builtin::new(
        "affine",
        &["scale", "angle?", "translation?"],
        "Scales, then rotates, then translates. Also `affine([[a, c, e], [b, d, f]])`.",
        affine,
    ),
    Builtin::new(
        "bezier",
        &["x1", "y1", "x2", "y2"],
        "The ease of CSS's `cubic-bezier`.",
        |_, a| {
            let [x1, y1, x2, y2] =
                [a[0].as_number()?, a[1].as_number()?, a[2].as_number()?, a[3].as_number()?];
            if !((0.0..=1.0).contains(&x1) && (0.0..=1.0).contains(&x2) && (y1 + y2).is_finite()) {
                return Err(Diagnostic::error(
                    DiagnosticCode::InvalidValue,
                    "both x of a `bezier` must be from 0 to 1",
                ));
            }
            Ok(Value::Ease(Arc::new(Ease::Bezier([x1, y1, x2, y2]))))
        },
    ),
    Builtin::new(
        "steps",
        &["n"],
        "The ease that jumps at the end of each of `n` parts.",
        |_, a| {
            let count = u32::try_from(a[0].as_integer()?).ok().filter(|&count| count > 0);
            let count = count.ok_or_else(|| {
                Diagnostic::error(DiagnosticCode::InvalidValue, "`steps` needs at least 1 step")
            })?;
            Ok(Value::Ease(Arc::new(Ease::Steps(count))))
        },
    ),
];

fn affine(context: &mut dyn CallContext, arguments: &[Value]) -> Result<Value> {
    context.budget().charge(20)?;
    if let [Value::List(rows)] = arguments {
        let numbers = |row: &Value| match row {
            Value::List(row) if row.len() <= 3 => row.iter().map(Value::as_number).collect(),
            _ => Err(row.type_error("a row of three numbers")),
        };
        let rows: Vec<Vec<f64>> = rows.iter().take(4).map(numbers).collect::<Result<_>>()?;
        let coefficients = match rows.iter().map(Vec::as_slice).collect::<Vec<_>>()[..] {
            [&[a, c, e], &[b, d, f]] | [&[a, c, e], &[b, d, f], &[0.0, 0.0, 1.0]] => {
                [a, b, c, d, e, f]
            }
            [&[a, c], &[b, d]] => [a, b, c, d, 0.0, 0.0],
            _ => {
                return Err(Diagnostic::error(
                    DiagnosticCode::InvalidValue,
                    "a matrix has two rows of three numbers",
                ));
            }
        };
        return Ok(AffineTransformation::from_coefficients(coefficients).into());
    }
    let scale = PropertyType::Size.coerce(arguments[0].clone())?.as_vec2()?;
    let angle = arguments.get(1).map_or(Ok(0.0), Value::as_number)?;
    let translation = arguments.get(2).map_or(Ok(DVec2::ZERO), Value::as_vec2)?;
    Ok(AffineTransformation::new(scale, angle, translation).into())
}
