//! `via`: the route between two points, in a tween or a step.

use glam::{DVec2, DVec3};

use crate::base::diagnostic::Result;
use crate::schema::PropertyType;
use crate::schema::movement::Route;
use crate::value::Value;
use crate::vm::evaluate::Evaluator;

/// Moves `value`, which is `fraction` of the straight way between `ends`, onto `route`. Anything
/// but a vector is left as it is.
pub fn bend_value(
    value: Value,
    route: Option<&Route>,
    ends: [&Value; 2],
    fraction: f64,
    evaluator: &mut Evaluator,
) -> Result<Value> {
    let Some(route) = route.filter(|_| fraction != 0.0 && fraction != 1.0) else {
        return Ok(value);
    };
    let Ok(point) = value.as_vec3() else { return Ok(value) };
    let point = point + compute_deviation(route, ends, fraction, evaluator)?;
    let is_flat = matches!(value, Value::Vec2(_)) && point.z == 0.0;
    Ok(if is_flat { point.truncate().into() } else { point.into() })
}

/// The offset from the straight line between `ends` to `route`, at `fraction` of both.
pub fn compute_deviation(
    route: &Route,
    ends: [&Value; 2],
    fraction: f64,
    evaluator: &mut Evaluator,
) -> Result<DVec3> {
    let (from, to) = (ends[0].as_vec3()?, ends[1].as_vec3()?);
    match route {
        _ if from == to => Ok(DVec3::ZERO),
        Route::Arc(angle) if angle.abs() < 1e-9 => Ok(DVec3::ZERO),
        Route::Arc(angle) => {
            // The chord to the current point is the whole chord, turned and shortened.
            let chord = (to - from).truncate();
            let length = libm::sin(angle * fraction / 2.0) / libm::sin(angle / 2.0);
            let (sin, cos) = libm::sincos(angle * (fraction - 1.0) / 2.0);
            Ok((DVec2::new(cos, sin).rotate(chord) * length - chord * fraction).extend(0.0))
        }
        Route::Waypoints(function) => {
            let waypoints = evaluator.call(function, &ends.map(Value::clone))?;
            let waypoints = PropertyType::Points.coerce(waypoints)?;
            let waypoints = waypoints.items(evaluator.budget)?;
            let inner = waypoints.iter().flat_map(Value::as_vec3);
            let points = Vec::from_iter([from].into_iter().chain(inner).chain([to]));
            Ok(point_along(&points, fraction) - from.lerp(to, fraction))
        }
    }
}

/// The point at a fraction of a polyline's length; past its ends, on their extensions.
fn point_along(route: &[DVec3], fraction: f64) -> DVec3 {
    let segments = || {
        route
            .windows(2)
            .map(|segment| (segment[0], segment[1], segment[0].distance(segment[1])))
            .filter(|segment| segment.2 > 0.0)
    };
    let mut remaining_length = fraction * segments().map(|(.., length)| length).sum::<f64>();
    let mut reached = route[0];
    for (from, to, length) in segments() {
        reached = from.lerp(to, remaining_length / length);
        if remaining_length <= length {
            break;
        }
        remaining_length -= length;
    }
    reached
}
