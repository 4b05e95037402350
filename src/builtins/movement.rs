//! Effects and routes that take arguments, and points along an element's outline.

use glam::DVec3;

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::schema::PropertyType;
use crate::schema::movement::{Route, create_tagged};
use crate::value::{Builtin, CallContext, Value, require_finite};

pub const ALL: &[Builtin] = &[
    Builtin::new(
        "slide",
        &["offset"],
        "The effect that fades in from this offset in pixels, and out to it.",
        |_, a| create_effect("slide", &a[0]),
    ),
    Builtin::new(
        "grow",
        &["point"],
        "The effect that grows from this point, and shrinks into it.",
        |_, a| create_effect("grow", &a[0]),
    ),
    Builtin::new(
        "arc",
        &["angle"],
        "For `via`: an arc that turns anticlockwise by this angle, of less than a whole turn.",
        |_, a| {
            let route = create_tagged("arc", a[0].as_number()?.into());
            let message = "`angle` must be between -360deg and 360deg";
            match Route::from_value(&route) {
                Some(_) => Ok(route),
                None => Err(Diagnostic::error(DiagnosticCode::InvalidValue, message)),
            }
        },
    ),
];

/// The compiler lowers the special forms of these names to calls whose first argument is the
/// element's [`OUTLINE_FIELD`](crate::schema::OUTLINE_FIELD).
pub static POINT_AT: Builtin =
    Builtin::new("point_at", &["element", "u"], "The point on an outline.", |cx, a| {
        sample_outline(cx, a, |point, _| point)
    });

pub static TANGENT_AT: Builtin =
    Builtin::new("tangent_at", &["element", "u"], "The direction of an outline.", |cx, a| {
        sample_outline(cx, a, |_, direction| direction.normalize_or_zero())
    });

fn create_effect(name: &str, point: &Value) -> Result<Value> {
    Ok(create_tagged(name, PropertyType::Point.coerce(point.clone())?.as_vec2()?.into()))
}

/// Calls `select` with the point and direction at the fraction `u` of an outline's length. A closed
/// outline repeats beyond 0 to 1, and an open one stops at its ends.
fn sample_outline(
    context: &mut dyn CallContext,
    arguments: &[Value],
    select: fn(DVec3, DVec3) -> DVec3,
) -> Result<Value> {
    let (outline, u) = (arguments[0].items(context.budget())?, arguments[1].as_number()?);
    let u = require_finite(u)?;
    let (is_closed, pieces) = (outline[0].as_bool()?, outline[1..].as_chunks::<5>().0);
    let u = if is_closed && u != 1.0 { u.rem_euclid(1.0) } else { u.clamp(0.0, 1.0) };
    let get_end = |piece: &[Value; 5]| piece[0].as_number().unwrap_or_default();
    let length = u * pieces.last().map_or(0.0, get_end);
    let index = pieces.partition_point(|piece| get_end(piece) <= length).min(pieces.len() - 1);
    let start = index.checked_sub(1).map_or(0.0, |previous| get_end(&pieces[previous]));
    let t = (length - start) / (get_end(&pieces[index]) - start).max(f64::MIN_POSITIVE);
    let [_, a, b, c, d] = &pieces[index];
    let (p0, p1, p2, p3) = (a.as_vec3()?, b.as_vec3()?, c.as_vec3()?, d.as_vec3()?);
    // De Casteljau's last two points span the tangent.
    let middle = p1.lerp(p2, t);
    let (before, after) = (p0.lerp(p1, t).lerp(middle, t), middle.lerp(p2.lerp(p3, t), t));
    let direction = if before == after { p3 - p0 } else { after - before };
    let result = select(before.lerp(after, t), direction);
    Ok(if let Value::Vec2(_) = a { result.truncate().into() } else { result.into() })
}
