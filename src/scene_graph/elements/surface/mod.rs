//! `surface`.

mod grid;
mod triangles;

use std::sync::Arc;

use glam::{DVec2, DVec3};

use self::grid::{Grid, GridOptions, UNDEFINED};
use super::call_inputs::fingerprint_inputs;
use super::range::validate_range;
use super::sampled_function::{BlendedFunction, CapturedFunction, PointFunction};
use super::solid::{estimate_pixels_per_unit, paint_mesh, set_default_paint};
use crate::base::colour::Colour;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::resources::Resource;
use crate::scene_graph::FrameContext;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{EffectState, Painter};
use crate::scene_graph::solid_mesh::SolidMesh;
use crate::schema::{ElementKind, PropertyInfo, PropertyKey, types};
use crate::value::Value;
use crate::vm::evaluate::Evaluator;

pub const ELEMENTS: &[ElementKind] = &[SurfaceElem::KIND];

element! {
    /// A shaded surface in a `space`: the graph of `z`, or the points that `point` gives.
    pub struct SurfaceElem: "surface" {
        /// The height, as a function of x and y.
        z: Function, parameters("(x, y)");
        /// The range of x, for `z`.
        x: Range = (-1.0..1.0);
        /// The range of y, for `z`.
        y: Range = (-1.0..1.0);
        /// A function of u and v that gives a vector.
        point: Function, parameters("(u, v)");
        /// The range of u, for `point`.
        u: Range = (0.0..1.0);
        /// The range of v, for `point`.
        v: Range = (0.0..1.0);
        /// Its cells along each side. By default they are as fine as it bends.
        resolution: Size, blending(crate::schema::Blending::Switch);
        /// Its colour, or a function from a point to a colour.
        fill: Paint, inherited, accepts_function, keep_variants;
        /// The width of the lines of its net, whose colour is `stroke`.
        thickness: Thickness = 1.0, inherited, non_negative;
    }
    state: SampledSurface;
    capabilities: { aliases: &["parametricsurface", "torus"] };
}

const MAX_RESOLUTION: f64 = 500.0;

/// A surface in one state of the timeline.
struct SampledSurface {
    captured: CapturedFunction,
    options: GridOptions,
    fill: Value,
    mesh: Arc<SolidMesh>,
}

impl Resource for SolidMesh {
    fn byte_size(&self) -> usize {
        2 * size_of_val(&*self.points) + size_of_val(&*self.colours) + size_of_val(&*self.triangles)
    }
}

type RangeKeys = [PropertyKey<types::Range>; 2];

/// The surface's function, the property that holds it, and the properties of its ranges.
fn get_function(node: &Node) -> Result<(PointFunction, &'static PropertyInfo, RangeKeys)> {
    use SurfaceElem as S;
    let (callee, property, ranges, unused) = match (node.get(S::z), node.get(S::point)) {
        (Some(z), None) => (z, S::z.info, [S::x, S::y], [S::u, S::v]),
        (None, Some(point)) => (point, S::point.info, [S::u, S::v], [S::x, S::y]),
        _ => {
            let error = Diagnostic::error(
                DiagnosticCode::MissingProperty,
                "a `surface` needs either `z` or `point`",
            )
            .help("write `z: (x, y) => x * y`, or `point: (u, v) => (cos(u), sin(u), v)`");
            return Err(node.attach_property_span(S::point, error));
        }
    };
    if let Some(key) = unused.into_iter().find(|&key| node.has(key)) {
        let message =
            format!("a `surface` with `{}` has no use for `{}`", property.name(), key.name());
        let help = format!("its ranges are `{}` and `{}`", ranges[0].name(), ranges[1].name());
        return Err(node.attach_property_span(
            key,
            Diagnostic::error(DiagnosticCode::Semantic, message).help(help),
        ));
    }
    ranges.into_iter().try_for_each(|key| validate_range(node, key))?;
    Ok((PointFunction { callee: callee.clone(), is_graph: node.has(S::z) }, property, ranges))
}

fn get_resolution(node: &Node) -> Result<Option<[usize; 2]>> {
    match node.get(SurfaceElem::resolution).map(DVec2::round) {
        Some(cells) if cells.min_element() < 1.0 || cells.max_element() > MAX_RESOLUTION => {
            let message = format!("`resolution` must be from 1 to {MAX_RESOLUTION}");
            let error = Diagnostic::error(DiagnosticCode::InvalidValue, message);
            Err(node.attach_property_span(SurfaceElem::resolution, error))
        }
        cells => Ok(cells.map(|cells| cells.to_array().map(|count| count as usize))),
    }
}

fn is_function(fill: &Value) -> bool {
    matches!(fill, Value::Function(_) | Value::Builtin(_))
}

fn evaluate_fill(fill: &Value, point: DVec3, evaluator: &mut Evaluator) -> Result<Colour> {
    if !is_function(fill) {
        return Ok(SurfaceElem::fill.read(Some(fill)).unwrap_or_default());
    }
    evaluator.budget.charge(40)?;
    match evaluator.call(fill, &[point.into()])? {
        Value::None => Ok(Colour::TRANSPARENT),
        colour => colour.as_colour(),
    }
}

impl Element for SurfaceElem {
    fn prepare(&self, node: &mut Node, context: FrameContext) {
        set_default_paint(node, context, Colour::BLACK.multiply_alpha(0.2));
    }

    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        // Rounding keeps the samples, and their cache entry, through small changes of size.
        let pixels_per_unit =
            estimate_pixels_per_unit(&mut builder.partial.geometry(builder.budget), id)?;
        let pixels_per_unit = libm::exp2((2.0 * libm::log2(pixels_per_unit) + 0.1).ceil() / 2.0);
        let (node, context) = (builder.node(id).clone(), builder.partial.frame);
        let (function, property, range_keys) = get_function(&node)?;
        let (ranges, resolution) = (range_keys.map(|key| node.get(key)), get_resolution(&node)?);
        let options = GridOptions { ranges, resolution, pixels_per_unit };
        let fill = node.value(Self::fill).cloned().unwrap_or_default();
        let has_colours = is_function(&fill);
        let callees = [&function.callee, if has_colours { &fill } else { &Value::None }];
        let inputs =
            fingerprint_inputs(context.program, &callees, builder.partial.slots, builder.budget)?;
        let mut sample = || {
            let mut evaluator = builder.evaluator();
            let grid = Grid::sample(options, &mut |parameters| {
                let point = function.evaluate(parameters.to_array(), &mut evaluator);
                let point = point.map_err(|error| node.attach_property_span(property.id, error))?;
                let Some(point) = point else { return Ok(UNDEFINED) };
                let colour = if has_colours {
                    evaluate_fill(&fill, point, &mut evaluator)
                } else {
                    Ok(Colour::BLACK)
                };
                Ok((point, colour.map_err(|error| node.attach_property_span(Self::fill, error))?))
            })?;
            Ok(triangles::build_mesh(&grid, has_colours, pixels_per_unit))
        };
        // The tree is built again in each frame in which the view turns, but the surface is the same.
        let mesh = match inputs {
            Some(inputs) => {
                let numbers = [ranges[0].0, ranges[0].1, ranges[1].0, ranges[1].1, pixels_per_unit]
                    .map(f64::to_bits);
                let key =
                    (context.timeline().revision, inputs, function.is_graph, numbers, resolution);
                context.resources.try_get_or_compute(key, sample)?
            }
            None => Arc::new(sample()?),
        };
        let sampled = SampledSurface { captured: function.capture(builder)?, options, fill, mesh };
        builder.node_mut(id).set_state(Self::STATE, sampled);
        Ok(())
    }

    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let mut states = geometry.tree[id].states(Self::STATE);
        states.retain(|(weight, _)| *weight != 0.0);
        let Some(&(_, latest)) = states.last() else { return Ok(LocalGeometry::None) };
        if states
            .iter()
            .all(|(_, state)| Arc::ptr_eq(&state.mesh, &latest.mesh) || state.mesh == latest.mesh)
        {
            return Ok(LocalGeometry::Mesh(latest.mesh.clone()));
        }
        let ranges = [0, 1].map(|axis| {
            let ends = states
                .iter()
                .map(|(weight, state)| DVec2::from(state.options.ranges[axis]) * *weight);
            ends.sum::<DVec2>().into()
        });
        let has_colours = states.iter().any(|(_, state)| is_function(&state.fill));
        let captured = states.iter().map(|(weight, state)| (*weight, &state.captured));
        let mut blended = BlendedFunction::new(geometry.frame, captured);
        let grid = Grid::sample(GridOptions { ranges, ..latest.options }, &mut |parameters| {
            let Some((point, _)) = blended.evaluate(parameters.to_array(), geometry.budget)? else {
                return Ok(UNDEFINED);
            };
            let colours = states.iter().enumerate().filter(|_| has_colours).map(
                |(index, (weight, state))| {
                    let colour = evaluate_fill(
                        &state.fill,
                        point,
                        &mut blended.create_evaluator(index, geometry.budget),
                    );
                    (*weight, colour.unwrap_or_default())
                },
            );
            Ok((point, if has_colours { Colour::blend(colours) } else { Colour::BLACK }))
        })?;
        let mesh = triangles::build_mesh(&grid, has_colours, latest.options.pixels_per_unit);
        // A function that reads other elements can be called only while its tree is built.
        Ok(LocalGeometry::Mesh(if mesh.triangles.is_empty() {
            latest.mesh.clone()
        } else {
            Arc::new(mesh)
        }))
    }

    fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        paint_mesh(painter, id, effects)
    }
}
