//! Samples a curve's function, in one state or blended between those of a step.

use std::sync::Arc;

use glam::{DVec2, DVec3};

use super::grid::SampleGrid;
use super::sample::{SamplePoint, sample_adaptively};
use super::viewport::Viewport;
use crate::base::diagnostic::Result;
use crate::scene_graph::elements::field::isolines::ScalarGrid;
use crate::scene_graph::elements::field::{Field, Region};
use crate::scene_graph::elements::sampled_function::{BlendedFunction, SampledFunction};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::Polyline;
use crate::scene_graph::scale::AxisScale;

pub type Pieces = Arc<[Polyline]>;

/// Samples `at`, which gives points and their opacities.
pub fn sample_curve(
    is_graph: bool,
    over: (f64, f64),
    viewport: &Viewport,
    mut at: impl FnMut(f64) -> Result<Option<(DVec3, f64)>>,
) -> Result<Pieces> {
    // On a logarithmic axis, the parameter is the fraction of that axis.
    let scale = viewport.get_nonlinear_x_scale().filter(|_| is_graph);
    let to_x = |t: f64| scale.map_or(t, |scale| scale.to_value(t));
    let to_parameter =
        |x: f64| scale.map_or(x, |scale: AxisScale| scale.to_fraction(x).clamp(-3.0, 4.0));
    let over = (to_parameter(over.0), to_parameter(over.1));
    let grid = match is_graph {
        true => {
            let ends: [DVec2; 2] = [over.0, over.1].map(|t| viewport.project_x(to_x(t)));
            SampleGrid::for_graph(over, ends, viewport.half_size)
        }
        false => SampleGrid::for_parametric_curve(over),
    };
    let mut sample_point = |t| {
        let sample_point = at(to_x(t))?.map(|(local, opacity)| SamplePoint {
            local,
            screen: viewport.project(local),
            opacity,
        });
        Ok(sample_point.filter(|sample_point| sample_point.screen.length_squared() < 1e300))
    };
    Ok(sample_adaptively(&mut sample_point, &grid, viewport.half_size)?.into())
}

pub fn trace_zeros(region: &Region, field: &mut Field) -> Result<Pieces> {
    Ok(ScalarGrid::sample(region, field)?.trace(0.0, field)?.into())
}

/// Samples the weighted sum of the functions of `states` over the blended range, so that a graph
/// stays exact while its range changes. Parts that only some states define fade with their weight.
pub fn blend_curves<'a>(
    geometry: &mut GeometryContext<'a>,
    states: &[(f64, &'a SampledFunction<Pieces>)],
    over: (f64, f64),
    viewport: &Viewport,
) -> Result<Pieces> {
    let Some(&(_, latest)) = states.last() else { return Ok(Arc::default()) };
    if states.iter().rev().skip(1).all(|(_, state)| state.result == latest.result) {
        return Ok(latest.result.clone());
    }
    let functions = states.iter().map(|&(weight, state)| (weight, &state.captured));
    let mut blended_function = BlendedFunction::new(geometry.frame, functions);
    let pieces = sample_curve(latest.captured.function.is_graph, over, viewport, |t| {
        blended_function.evaluate([t], geometry.budget)
    })?;
    // A function that reads other elements can be called only while its tree is built.
    Ok(if pieces.is_empty() { latest.result.clone() } else { pieces })
}
