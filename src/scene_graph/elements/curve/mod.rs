//! `curve`.

mod area;
mod extent;
mod grid;
mod sample;
mod shape;
mod viewport;

use std::sync::Arc;

use glam::DVec3;

use self::area::{Baseline, slice_graph};
use self::extent::sample_extent;
use self::shape::{Pieces, blend_curves, sample_curve, trace_zeros};
use self::viewport::Viewport;
use super::field::{FieldKind, Region};
use super::plot::PlotElem;
use super::sampled_function::{PointFunction, SampledFunction};
use crate::base::colour::Colour;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::display_list::Geometry;
use crate::graphics::path_ops;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{DataExtent, Element, InspectedField, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::{LocalGeometry, Polyline, SampledCurve};
use crate::scene_graph::node::{Node, NodeId, Weighted};
use crate::scene_graph::paint::{EffectState, Painter, ShapeStyle};
use crate::scene_graph::scale::AxisScale;
use crate::scene_graph::spatial::require_space_for_z;
use crate::scene_graph::transform::{invert, needs_origin};
use crate::schema::{Common, DefaultPaint, ElementKind, OpenOutline, PropertyInfo, Series};
use crate::value::Value;

pub const ELEMENTS: &[ElementKind] = &[CurveElem::KIND];

element! {
    /// The graph of a function, broken at poles and where it is undefined.
    pub struct CurveElem: "curve" {
        /// A function of x.
        y: Function, parameters("x");
        /// A function of t that gives a vector.
        point: Function, parameters("t");
        /// A function of x and y. The curve is where it passes through 0.
        implicit: Function, parameters("(x, y)");
        /// The range of x or t. By default the plot's x, or else 0..1.
        over: Range;
        /// The y down to which the area is filled, or a function of x for the area between two graphs.
        under: Level, parameters("x");
        /// The width of its line, in pixels. A list of widths tapers along it.
        thickness: Thickness = 3.0, inherited, non_negative;
    }
    include: [OpenOutline, Series];
    state: CurveState;
    capabilities: { default_paint: DefaultPaint::Outlined, is_open_path: true, is_series: true };
}

/// A curve in one state of the timeline.
struct CurveState {
    line: SampledFunction<Pieces>,
    /// Present if `under` is a function.
    baseline: Option<SampledFunction<Pieces>>,
    is_implicit: bool,
}

/// The curve's function, and the property that holds it.
fn get_function(node: &Node) -> Result<(&'static PropertyInfo, PointFunction)> {
    let keys = [CurveElem::y, CurveElem::point, CurveElem::implicit];
    let mut given = keys.into_iter().filter_map(|key| Some((key.info, node.get(key)?.clone())));
    let (Some((property, callee)), None) = (given.next(), given.next()) else {
        let error = Diagnostic::error(
            DiagnosticCode::MissingProperty,
            "a `curve` needs one of `y`, `point` and `implicit`",
        )
        .help("write `y: x => x^2`, or `point: t => (cos(t), sin(t))`");
        return Err(node.attach_property_span(CurveElem::point, error));
    };
    Ok((property, PointFunction { callee, is_graph: node.has(CurveElem::y) }))
}

/// `under`, if it is a function.
fn get_baseline_function(node: &Node) -> Option<PointFunction> {
    let callee = node.get(CurveElem::under).filter(|under| !matches!(under, Value::Number(_)))?;
    Some(PointFunction { callee: callee.clone(), is_graph: true })
}

/// The range of the parameter, unless it follows the plot or has no better default.
fn get_own_range(node: &Node, function: &PointFunction) -> Option<(f64, f64)> {
    node.get(CurveElem::over).or(match &function.callee {
        Value::Computed(solution) => Some(solution.domain()),
        _ => node.has(CurveElem::point).then_some((0.0, 1.0)),
    })
}

/// The viewport with the transform origin at (0, 0), since the barycentre is not yet known.
fn estimate_viewport(geometry: &mut GeometryContext, id: NodeId) -> Result<Viewport> {
    let node = &geometry.tree[id];
    let world_transform = geometry.content_transform(node.parent)?.child(node, DVec3::ZERO, false);
    Viewport::new(geometry, id, world_transform)
}

/// Adds a margin, since a step or a rotation can bring more of the curve into view.
fn pad_viewport(viewport: Viewport) -> Viewport {
    viewport.inflate(2.0 * viewport.half_size.max_element())
}

/// Samples the function in `property`, in the state that is being built.
fn sample_function(
    builder: &mut Builder,
    id: NodeId,
    (property, function): (&PropertyInfo, PointFunction),
    over: (f64, f64),
) -> Result<SampledFunction<Pieces>> {
    let viewport =
        pad_viewport(estimate_viewport(&mut builder.partial.geometry(builder.budget), id)?);
    let mut evaluator = builder.evaluator();
    let pieces = sample_curve(function.is_graph, over, &viewport, |t| {
        Ok(function.evaluate([t], &mut evaluator)?.map(|point| (point, 1.0)))
    });
    let result =
        pieces.map_err(|error| builder.node(id).attach_property_span(property.id, error))?;
    if result.iter().flat_map(|piece| &piece.points).any(|point| point.z != 0.0) {
        require_space_for_z(&builder.partial.tree, id, property)?;
    }
    Ok(SampledFunction { captured: function.capture(builder)?, result })
}

fn blend_line(geometry: &mut GeometryContext, id: NodeId, viewport: &Viewport) -> Result<Pieces> {
    let node = &geometry.tree[id];
    let (states, is_implicit) = (node.states(CurveElem::STATE), node.has(CurveElem::implicit));
    let states =
        states.iter().filter(|(weight, it)| *weight != 0.0 && it.is_implicit == is_implicit);
    let lines = Weighted::from_iter(states.map(|&(weight, state)| (weight, &state.line)));
    let over = node.get(CurveElem::over);
    if !is_implicit {
        return blend_curves(geometry, &lines, over.unwrap_or_default(), viewport);
    }
    let region = Region::new(geometry, id, [over, None])?;
    let pieces = FieldKind::Scalar.blend(geometry, &lines, |field| trace_zeros(&region, field))?;
    Ok(pieces.unwrap_or_default())
}

/// `None` without `under`. Between a number and a function, the function's graph is scaled.
fn blend_baseline(geometry: &mut GeometryContext, id: NodeId) -> Result<Option<Baseline>> {
    let node = &geometry.tree[id];
    let Some(&Value::Number(level)) = node.get(CurveElem::under) else { return Ok(None) };
    let states = node.states(CurveElem::STATE).into_iter().filter(|(weight, _)| *weight != 0.0);
    let graphs = Weighted::from_iter(
        states.filter_map(|(weight, it)| Some((weight, it.baseline.as_ref()?))),
    );
    if graphs.is_empty() {
        return Ok(Some(Baseline::Level(level)));
    }
    let (viewport, weight) =
        (pad_viewport(estimate_viewport(geometry, id)?), graphs.iter().map(|it| it.0).sum::<f64>());
    let mut pieces =
        blend_curves(geometry, &graphs, node.get(CurveElem::over).unwrap_or_default(), &viewport)?;
    if level != 0.0 || weight < 1.0 {
        let points = Arc::make_mut(&mut pieces).iter_mut().flat_map(|piece| &mut piece.points);
        points.for_each(|point| point.y = point.y * weight + level);
    }
    Ok(Some(Baseline::Graph(pieces)))
}

impl Element for CurveElem {
    fn inspect(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
    ) -> Result<Vec<(&'static str, InspectedField)>> {
        let LocalGeometry::Curve(curve) = geometry.local_geometry(id)? else {
            return Ok(Vec::new());
        };
        Ok(vec![("pieces", InspectedField::Count(curve.segments.len()))])
    }

    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let ((property, function), tree) = (get_function(builder.node(id))?, &builder.partial.tree);
        let (node, is_implicit) = (&tree[id], tree[id].has(Self::implicit));
        let baseline_function = get_baseline_function(node);
        if is_implicit && node.has(Self::under) || !function.is_graph && baseline_function.is_some()
        {
            let message =
                format!("this `under` does not apply to a curve with `{}`", property.name());
            let error = Diagnostic::error(DiagnosticCode::InvalidValue, message)
                .help("give the curve as `y: x => …`, or fill a closed one with `fill`");
            return Err(node.attach_property_span(Self::under, error));
        }
        if PlotElem::defer_until_fitted(tree, id) {
            return Ok(());
        }
        let plot_range = tree.enclosing_plot(id).map(|plot| tree[plot].get(PlotElem::x));
        let over = get_own_range(node, &function).or(plot_range).unwrap_or((0.0, 1.0));
        let line = if is_implicit {
            let over = node.get(Self::over);
            let region =
                Region::new(&mut builder.partial.geometry(builder.budget), id, [over, None])?;
            FieldKind::Scalar.capture(builder, id, Self::implicit, &region, |field| {
                trace_zeros(&region, field)
            })?
        } else {
            builder.node_mut(id).set(Self::over, Value::Range(over.0, over.1, true));
            sample_function(builder, id, (property, function), over)?
        };
        let baseline = baseline_function
            .map(|function| sample_function(builder, id, (Self::under.info, function), over))
            .transpose()?;
        let node = builder.node_mut(id);
        if baseline.is_some() {
            // A step blends the function through the state, and adds this blended number to it.
            node.set(Self::under, 0.0);
        }
        match (node.fill(), node.stroke(), node.has(CurveElem::under)) {
            (None, Some(stroke), true) => node.set(Common::fill, stroke.multiply_alpha(0.22)),
            // A graph without `under` has no interior.
            (Some(_), stroke, false) if node.has(Self::y) => {
                let key = if stroke.is_some() { Common::stroke } else { Common::fill };
                node.set(Common::stroke, node.value(key).cloned().unwrap_or_default());
                node.set(Common::fill, Colour::TRANSPARENT);
            }
            _ => {}
        }
        node.set_state(Self::STATE, CurveState { line, baseline, is_implicit });
        Ok(())
    }

    fn data_extent(
        &self,
        builder: &mut Builder,
        id: NodeId,
        x_range: Option<(f64, f64)>,
    ) -> Result<Option<DataExtent>> {
        let (node, tree) = (builder.node(id), &builder.partial.tree);
        let (property, function) = get_function(node)?;
        let (own_range, is_graph) = (get_own_range(node, &function), function.is_graph);
        let mut extent =
            DataExtent { points: Vec::new(), is_tight: [!node.has(Self::point), false] };
        let sort = |(start, end): (f64, f64)| (start.min(end), start.max(end));
        let (low, high) = match (own_range.map(sort), x_range.map(sort)) {
            (Some(own), _) if node.has(Self::point) => own,
            (Some((low, high)), None) => {
                extent.points = vec![DVec3::X * low, DVec3::X * high];
                return Ok(Some(extent));
            }
            (Some(own), Some(visible)) if is_graph => (own.0.max(visible.0), own.1.min(visible.1)),
            (None, Some(visible)) if is_graph => visible,
            _ => return Ok(Some(extent)),
        };
        if low > high {
            return Ok(Some(extent));
        }
        let is_log =
            tree.enclosing_plot(id).is_some_and(|plot| tree[plot].get(PlotElem::x_scale) == "log");
        let scale = AxisScale::new((low, high), is_graph && is_log && low > 0.0);
        if let Some(&Value::Number(level)) = node.get(Self::under).filter(|_| x_range.is_some()) {
            extent.points.extend(x_range.map(|(start, _)| DVec3::new(start, level, 0.0)));
        }
        let baseline = get_baseline_function(node).map(|function| (Self::under.info, function));
        for (property, function) in [(property, function)].into_iter().chain(baseline) {
            let mut evaluator = builder.evaluator();
            let points =
                sample_extent(&mut |t| function.evaluate([scale.to_value(t)], &mut evaluator));
            extent.points.extend(
                points
                    .map_err(|error| builder.node(id).attach_property_span(property.id, error))?,
            );
        }
        Ok(Some(extent))
    }

    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let (node, viewport) = (&geometry.tree[id], estimate_viewport(geometry, id)?);
        let pieces = blend_line(geometry, id, &pad_viewport(viewport))?;
        geometry.budget.charge(pieces.iter().map(|piece| 10 * piece.points.len()).sum())?;
        let viewport = if needs_origin(node) { pad_viewport(viewport) } else { viewport };
        let visible = match blend_baseline(geometry, id)? {
            None => viewport.clip_polylines(&pieces),
            Some(baseline) => {
                let outlines =
                    pieces.iter().flat_map(|piece| baseline.build_outlines(&piece.points));
                outlines
                    .map(|it| Polyline { points: viewport.clip_area(it), opacity: 1.0 })
                    .collect()
            }
        };
        Ok(LocalGeometry::Curve(Arc::new(SampledCurve { segments: pieces, visible })))
    }

    fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        let (node, world_transform) =
            (&painter.geometry.tree[id], painter.geometry.world_transform(id)?);
        let (LocalGeometry::Curve(curve), Some(to_pixels)) =
            (painter.geometry.local_geometry(id)?, invert(world_transform.pixel_transform))
        else {
            return Ok(());
        };
        let ShapeStyle { fill, stroke } = ShapeStyle::from_node(node);
        let viewport = Viewport::new(&mut painter.geometry, id, world_transform)?;
        let lines =
            viewport.inflate(node.get(Self::thickness).abs()).clip_polylines(&curve.segments);
        let map = |local| to_pixels * world_transform.project_to_stage(local);
        let (drawn, baseline) = (effects.progress(), blend_baseline(&mut painter.geometry, id)?);
        let faded =
            |opacity: f64| EffectState { opacity: effects.opacity * opacity, ..EffectState::NONE };
        let mut shape = |path, paint, effects| {
            painter.paint_shape(
                Geometry::Path(Arc::new(path)),
                world_transform.pixel_transform,
                paint,
                effects,
            )
        };

        // While a graph is being drawn, its area follows the tip.
        let find_x = |fraction: f64| {
            let tip = path_ops::trim_path(&Polyline::to_path(&lines, map), fraction)
                .current_position()?;
            Some(world_transform.unproject(world_transform.pixel_transform * tip)?.x)
        };
        let range = effects.get_drawn_range();
        let [tail_x, tip_x] = [range.start, range.end].map(|fraction| {
            (drawn < 1.0 && node.has(CurveElem::y)).then(|| find_x(fraction)).flatten()
        });
        for piece in curve.segments.iter().filter(|_| fill.is_some() && drawn > 0.0) {
            let (outlines, opacity) = match (&baseline, tip_x.zip(node.get(Self::over))) {
                (Some(baseline), Some((tip_x, (start, _)))) => {
                    let tail_x = tail_x.unwrap_or(start);
                    let swept = slice_graph(&piece.points, (tail_x.min(tip_x), tail_x.max(tip_x)));
                    (baseline.build_outlines(&swept), 1.0)
                }
                (Some(baseline), None) => (baseline.build_outlines(&piece.points), drawn),
                (None, _) => (vec![piece.points.clone()], (2.0 * drawn - 1.0).max(0.0)),
            };
            let clip = |points| Polyline {
                points: if baseline.is_some() { viewport.clip_area(points) } else { points },
                opacity,
            };
            let area = Polyline::to_path(&Vec::from_iter(outlines.into_iter().map(clip)), map);
            shape(
                area,
                ShapeStyle { fill: fill.clone(), stroke: None },
                faded(opacity * piece.opacity),
            );
        }
        for run in lines.chunk_by(|a, b| a.opacity == b.opacity) {
            let effects = EffectState { opacity: effects.opacity * run[0].opacity, ..effects };
            shape(
                Polyline::to_path(run, map),
                ShapeStyle { fill: None, stroke: stroke.clone() },
                effects,
            );
        }
        Ok(())
    }
}
