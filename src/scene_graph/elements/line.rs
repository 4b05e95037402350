//! `line` and `arrow`.

use std::f64::consts::PI;
use std::sync::Arc;

use glam::{DMat4, DVec2, DVec3};
use kurbo::{Affine, BezPath, PathEl, Point, Shape};

use super::arc::build_unit_arc;
use super::polygon::inspect_vertices;
use crate::base::diagnostic::Result;
use crate::graphics::path_ops;
use crate::scene_graph::element::{Element, InspectedField, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::{LocalGeometry, Polyline, SampledCurve};
use crate::scene_graph::node::{Node, NodeId, Weighted};
use crate::scene_graph::spatial::compute_depth;
use crate::scene_graph::transform::{invert, to_point, to_vector};
use crate::schema::{Common, DefaultPaint, ElementKind, Endpoint, OpenOutline, Series, properties};

pub const ELEMENTS: &[ElementKind] = &[LineElem::KIND, ArrowElem::KIND];

properties! {
    /// The properties of `line` and `arrow`.
    pub struct Endpoints {
        /// Its start: a point, or an element's outline.
        from: Endpoint = (0.0, 0.0), position, keep_variants;
        /// Its end: a point, or an element's outline.
        to: Endpoint, required, position, keep_variants;
        /// How far it sets off to the left of the straight line.
        bend: Angle = 0.0;
    }
}

element! {
    /// A line between two points or elements.
    pub struct LineElem: "line" {}
    include: [Endpoints, OpenOutline, Series];
    state: pub ControlPoints;
    capabilities: { default_paint: DefaultPaint::Stroked, is_series: true };
}

impl Element for LineElem {
    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        build_geometry(geometry, id)
    }

    fn inspect(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
    ) -> Result<Vec<(&'static str, InspectedField)>> {
        inspect_ends(geometry, id)
    }
}

element! {
    /// A line with a head at its end.
    pub struct ArrowElem: "arrow" {
        /// The ends of its outline that have an arrowhead.
        arrowheads: Arrowheads = end;
    }
    include: [Endpoints];
    capabilities: { default_paint: DefaultPaint::Stroked, aliases: &["vector"] };
}

impl Element for ArrowElem {
    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        build_geometry(geometry, id)
    }

    fn inspect(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
    ) -> Result<Vec<(&'static str, InspectedField)>> {
        inspect_ends(geometry, id)
    }
}

/// The inner control points of a line or arrow that is a cubic Bézier curve, as a graph's edge is.
pub struct ControlPoints(pub [DVec2; 2]);

/// One variant of an endpoint: a point, or the centre and outline of an element.
struct ResolvedEnd {
    weight: f64,
    centre: DVec3,
    outline: Option<BezPath>,
}

fn build_geometry(geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
    let node = &geometry.tree[id];
    if let Some(path) = build_cubic(node) {
        return Ok(LocalGeometry::from_path(path));
    }
    let bend = node.get(Endpoints::bend).clamp(-0.99 * PI, 0.99 * PI);
    // In a space, on a log scale, and for a bend in a plot, the line is computed on the stage, with a depth.
    let parent = geometry.content_transform(node.parent)?;
    let is_spatial = parent.stage_to_space().is_some();
    let nonlinear = parent.get_nonlinear_units();
    let projection = parent.units.filter(|_| {
        is_spatial || (bend != 0.0 || nonlinear.is_some()) && invert(parent.matrix()).is_some()
    });
    let position = node.get(Common::at) + node.layout_offset.extend(0.0);
    let projection = projection.map(|units| units.to_stage * DMat4::from_translation(position));
    let project = |at: DVec3| match (projection, nonlinear) {
        (Some(_), Some(units)) => to_vector(units.project((at + position).truncate())).extend(0.0),
        _ => projection.unwrap_or_default().project_point3(at),
    };
    let local = |at: DVec3| match (projection, nonlinear) {
        (Some(_), Some(units)) => {
            to_vector(units.unproject(to_point(at.truncate()))).extend(0.0) - position
        }
        _ => projection.map_or(at, |projection| projection.inverse().project_point3(at)),
    };
    let is_on_stage = projection.is_some();
    let (from, to) = (
        resolve_endpoints(geometry, id, node.variants(Endpoints::from), is_on_stage, &project)?,
        resolve_endpoints(geometry, id, node.variants(Endpoints::to), is_on_stage, &project)?,
    );
    let centre =
        |ends: &[ResolvedEnd]| ends.iter().map(|end| end.centre * end.weight).sum::<DVec3>();
    let (start, end) =
        (find_exit_point(&from, centre(&to), bend), find_exit_point(&to, centre(&from), -bend));
    let chord = (end - start).truncate();
    // Between overlapping elements the line has zero length.
    if bend == 0.0 && chord.dot((centre(&to) - centre(&from)).truncate()) < 0.0 {
        return Ok(LocalGeometry::Points([local(start.midpoint(end)); 2].into(), false));
    }
    if bend.abs() < 1e-6 || chord.length() == 0.0 {
        return Ok(LocalGeometry::Points([start, end].map(local).into(), false));
    }
    // An arc that leaves the chord from (-1, 0) to (1, 0) at this angle.
    let (sin, cos) = libm::sincos(bend);
    let to_unit_chord = Affine::translate((0.0, -cos / sin)) * Affine::scale(1.0 / sin);
    let (half, middle) = (chord / 2.0, start.midpoint(end));
    let to_chord = Affine::new([half.x, half.y, -half.y, half.x, middle.x, middle.y]);
    let to_arc = to_chord * to_unit_chord;
    if !is_spatial && nonlinear.is_none() {
        let to_stage = parent.matrix().pre_translate((position.x, position.y).into());
        let to_local = projection.map_or(to_arc, |_| to_stage.inverse() * to_arc);
        return Ok(LocalGeometry::from_path(
            to_local * build_unit_arc(PI / 2.0 + bend, -2.0 * bend),
        ));
    }
    let points = (0..=64).map(|step| f64::from(step) / 64.0).map(|fraction| {
        let (sin, cos) = libm::sincos(PI / 2.0 + bend - 2.0 * bend * fraction);
        local(to_vector(to_arc * Point::new(cos, sin)).extend(start.lerp(end, fraction).z))
    });
    let visible = vec![Polyline { points: points.collect(), opacity: 1.0 }];
    Ok(LocalGeometry::Curve(Arc::new(SampledCurve { segments: visible.clone().into(), visible })))
}

/// The curve through the node's `ControlPoints`, if it has any.
fn build_cubic(node: &Node) -> Option<BezPath> {
    let states = node.states(LineElem::STATE);

    let first = states.first()?.1;
    // Summing differences leaves a point that does not move exactly unchanged.
    let [p1, p2] = [0, 1].map(|index| {
        let base = first.0[index];
        states.iter().fold(base, |sum, (weight, state)| sum + (state.0[index] - base) * *weight)
    });
    let (Endpoint::Point(from), Endpoint::Point(to)) =
        (node.get(Endpoints::from), node.get(Endpoints::to)?)
    else {
        return None;
    };
    let mut path = BezPath::new();
    path.move_to(to_point(from.truncate()));
    path.curve_to(to_point(p1), to_point(p2), to_point(to.truncate()));
    Some(path)
}

fn inspect_ends(
    geometry: &mut GeometryContext,
    id: NodeId,
) -> Result<Vec<(&'static str, InspectedField)>> {
    if let LocalGeometry::Points(..) = geometry.local_geometry(id)? {
        return inspect_vertices(geometry, id);
    }
    let path =
        geometry.stage_shape(id)?.map_or_default(|(shape, to_stage)| to_stage * shape.to_path());
    let ends = [path.elements().first(), path.elements().last()];
    let points = ends.into_iter().flatten().filter_map(PathEl::end_point).collect();
    Ok(vec![("points", InspectedField::Points(points))])
}

fn resolve_endpoints(
    geometry: &mut GeometryContext,
    id: NodeId,
    variants: Weighted<Endpoint>,
    is_on_stage: bool,
    project: &dyn Fn(DVec3) -> DVec3,
) -> Result<Vec<ResolvedEnd>> {
    let node = &geometry.tree[id];
    let end = |(weight, endpoint)| {
        let identity = match endpoint {
            Endpoint::Element(identity) => identity,
            Endpoint::Point(point) => {
                return Ok(ResolvedEnd { weight, centre: project(point), outline: None });
            }
        };
        let at = Affine::translate(
            to_point(node.get(Common::at).truncate() + node.layout_offset).to_vec2(),
        );
        let frame =
            invert(geometry.content_transform(node.parent)?.matrix() * at).unwrap_or_default();
        let target = geometry.find_by_identity(identity);
        let outline =
            target.map(|target| geometry.stage_outline(target)).transpose()?.unwrap_or_default();
        let (outline, depth) = match target.filter(|_| is_on_stage) {
            Some(_) if geometry.tree.enclosing_plot(id).is_some() => (outline, 0.0),
            Some(target) => (outline, compute_depth(geometry, target)?),
            None => (frame * outline, 0.0),
        };
        Ok(ResolvedEnd {
            weight,
            centre: to_vector(outline.bounding_box().center()).extend(depth),
            outline: Some(outline),
        })
    };
    variants.into_iter().map(end).collect()
}

/// The point at which a line leaves this endpoint, at angle `bend` from the direction `towards`.
fn find_exit_point(ends: &[ResolvedEnd], towards: DVec3, bend: f64) -> DVec3 {
    let exit = |end: &ResolvedEnd| {
        let Some(outline) = &end.outline else { return end.centre };
        let (centre, direction) =
            (to_point(end.centre.truncate()), to_point((towards - end.centre).truncate()));
        to_vector(path_ops::find_exit_point(
            outline,
            centre,
            centre + (Affine::rotate(bend) * direction).to_vec2(),
        ))
        .extend(end.centre.z)
    };
    ends.iter().map(|end| exit(end) * end.weight).sum()
}
