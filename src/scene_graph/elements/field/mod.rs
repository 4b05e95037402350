//! What the elements that show a function of a point share: its region, and its blending in a step.

pub mod cells;
pub mod isolines;
mod memo;
mod region;
pub mod trajectories;

use std::any::Any;
use std::fmt::Debug;

use glam::{DVec3, DVec4};

pub use self::region::{FieldRanges, Region};
use super::sampled_function::{
    BlendedFunction, CapturedFunction, PointFunction, SampledFunction, call_partial,
};
use crate::base::colormap::Colormap;
use crate::base::colour::Colour;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::scene_graph::FrameContext;
use crate::scene_graph::build::Builder;
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::node::{Node, NodeId};
use crate::schema::{Optional, PropertyKey, types};
use crate::value::Value;
use crate::vm::evaluate::Evaluator;

/// A function of a point, whose result is `None` where it is undefined.
pub type Field<'a> = dyn FnMut(DVec3) -> Result<Option<DVec4>> + 'a;

/// The signature of a scene's function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FieldKind {
    /// From x and y to a number, which is the result's x.
    Scalar,
    /// From x and y to a colour, whose components are the result.
    Colour,
    /// From a point to a vector.
    Vector2,
    Vector3,
}

impl FieldKind {
    #[inline]
    pub fn evaluate(
        self,
        callee: &Value,
        point: DVec3,
        evaluator: &mut Evaluator,
    ) -> Result<Option<DVec4>> {
        if matches!(callee, Value::None) {
            return Ok(None);
        }
        evaluator.budget.charge(15)?;
        let result = match self {
            Self::Vector2 => call_partial(callee, &[point.truncate().into()], evaluator)?,
            Self::Vector3 => call_partial(callee, &[point.into()], evaluator)?,
            _ => call_partial(callee, &[point.x.into(), point.y.into()], evaluator)?,
        };
        let result = match self {
            _ if matches!(result, Value::None) => return Ok(None),
            Self::Scalar => DVec4::new(result.as_number()?, 0.0, 0.0, 0.0),
            Self::Colour => result.as_colour()?.0.map(f64::from).into(),
            Self::Vector2 => result.as_vec2()?.extend(0.0).extend(0.0),
            Self::Vector3 => result.as_vec3()?.extend(0.0),
        };
        Ok(result.is_finite().then_some(result))
    }

    /// Like [`Self::sample`], and keeps the function for [`Self::blend`]. The result is reused
    /// while the function and `parameters`, which are all other inputs of `compute`, stay the same.
    pub fn capture<T: Any + Clone + Send + Sync>(
        self,
        builder: &mut Builder,
        id: NodeId,
        property: PropertyKey<types::Function, Optional>,
        parameters: &dyn Debug,
        compute: impl FnOnce(&mut Field) -> Result<T>,
    ) -> Result<SampledFunction<T>> {
        let callee = builder.node(id).get(property).cloned().unwrap_or_default();
        let parameters = format!("{self:?} {parameters:?}");
        let result = memo::compute_memoised(builder, id, &callee, parameters, |evaluator| {
            compute(&mut |point| self.evaluate(&callee, point, evaluator))
        });
        let result =
            result.map_err(|error| builder.node(id).attach_property_span(property, error))?;
        Ok(SampledFunction {
            captured: PointFunction { callee, is_graph: false }.capture(builder)?,
            result,
        })
    }

    /// Calls `compute` with the function in `property`, in the state that is being built.
    pub fn sample<T>(
        self,
        builder: &mut Builder,
        id: NodeId,
        property: PropertyKey<types::Function, Optional>,
        compute: impl FnOnce(&mut Field) -> Result<T>,
    ) -> Result<T> {
        let callee = builder.node(id).get(property).cloned().unwrap_or_default();
        let mut evaluator = builder.evaluator();
        let result = compute(&mut |point| self.evaluate(&callee, point, &mut evaluator));
        result.map_err(|error| builder.node(id).attach_property_span(property, error))
    }

    /// Calls `compute` with the weighted sum of `functions`. Returns `None` if that is undefined
    /// everywhere, as is a function that reads other elements once its tree is built.
    pub fn sample_blend<'a, T>(
        self,
        geometry: &mut GeometryContext<'a>,
        functions: impl Iterator<Item = (f64, &'a CapturedFunction)>,
        compute: impl FnOnce(&mut Field) -> Result<T>,
    ) -> Result<Option<T>> {
        let (mut blend, mut is_defined) = (BlendedFunction::new(geometry.frame, functions), false);
        let result = compute(&mut |point| {
            let mean = blend.evaluate_with(geometry.budget, |function, evaluator| {
                self.evaluate(&function.callee, point, evaluator)
            })?;
            is_defined |= mean.is_some();
            Ok(mean.map(|(mean, _)| mean))
        })?;
        Ok(is_defined.then_some(result))
    }

    /// The result of `states`, which is computed again from their blended function if they differ.
    pub fn blend<'a, T: Clone + PartialEq>(
        self,
        geometry: &mut GeometryContext<'a>,
        states: &[(f64, &'a SampledFunction<T>)],
        compute: impl FnOnce(&mut Field) -> Result<T>,
    ) -> Result<Option<T>> {
        let states = || states.iter().filter(|(weight, _)| *weight != 0.0);
        let Some(&(_, latest)) = states().next_back() else { return Ok(None) };
        if states().rev().skip(1).any(|(_, state)| state.result != latest.result) {
            let functions = states().map(|&(weight, state)| (weight, &state.captured));
            if let Some(blended) = self.sample_blend(geometry, functions, compute)? {
                return Ok(Some(blended));
            }
        }
        Ok(Some(latest.result.clone()))
    }
}

/// The magnitude that has the last colour and the full length. It leaves out the largest few, which
/// near a pole would make all others look alike.
pub fn choose_reference_magnitude(magnitudes: impl Iterator<Item = f64>) -> f64 {
    let mut magnitudes = Vec::from_iter(magnitudes.filter(|&magnitude| magnitude > 0.0));
    if magnitudes.is_empty() {
        return 1.0;
    }
    let index = magnitudes.len() * 19 / 20;
    *magnitudes.select_nth_unstable_by(index, f64::total_cmp).1
}

/// The colour of a line at `fraction` of the reference magnitude. Without `colormap`, it is from
/// the part of viridis that contrasts with the background.
pub fn get_magnitude_colour(
    colormap: Option<Colormap>,
    fraction: f64,
    context: FrameContext,
) -> Colour {
    let (start, end) = match colormap {
        Some(_) => (0.0, 1.0),
        None if context.background().is_dark() => (0.3, 1.0),
        None => (0.0, 0.8),
    };
    colormap.unwrap_or(Colormap::VIRIDIS).get_colour(start + (end - start) * fraction.min(1.0))
}

/// The value of a `spacing` property, which must be positive.
pub fn read_spacing(node: &Node, key: PropertyKey<types::Number, Optional>) -> Result<Option<f64>> {
    match node.get(key) {
        Some(..=0.0) => {
            let error =
                Diagnostic::error(DiagnosticCode::InvalidValue, "`spacing` must be above 0");
            Err(node.attach_property_span(key, error))
        }
        spacing => Ok(spacing),
    }
}
