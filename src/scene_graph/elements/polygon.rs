//! `polygon` and `polyline`.

use glam::DVec3;

use crate::base::diagnostic::Result;
use crate::scene_graph::element::{Element, InspectedField, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::NodeId;
use crate::schema::{DefaultPaint, ElementKind, OpenOutline, Series, properties};
use crate::value::Value;

pub const ELEMENTS: &[ElementKind] = &[PolygonElem::KIND, PolylineElem::KIND];

properties! {
    /// The properties of `polygon` and `polyline`.
    pub struct Vertices {
        /// Its corners, in order.
        points: Points, required, position, keep_variants;
    }
}

element! {
    /// A closed shape with straight sides.
    pub struct PolygonElem: "polygon" {}
    include: [Vertices];
    capabilities: { default_paint: DefaultPaint::Outlined, aliases: &["triangle"] };
}

impl Element for PolygonElem {
    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        build_geometry(geometry, id, true)
    }

    fn inspect(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
    ) -> Result<Vec<(&'static str, InspectedField)>> {
        inspect_vertices(geometry, id)
    }
}

element! {
    /// An open chain of straight lines.
    pub struct PolylineElem: "polyline" {}
    include: [Vertices, OpenOutline, Series];
    capabilities: { default_paint: DefaultPaint::Outlined, is_open_path: true, is_series: true };
}

impl Element for PolylineElem {
    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        build_geometry(geometry, id, false)
    }

    fn inspect(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
    ) -> Result<Vec<(&'static str, InspectedField)>> {
        inspect_vertices(geometry, id)
    }
}

/// During a step, this is the weighted sum of vertex lists that may differ in length.
fn build_geometry(
    geometry: &mut GeometryContext,
    id: NodeId,
    is_closed: bool,
) -> Result<LocalGeometry> {
    let variants = geometry.tree[id].variants(Vertices::points);
    if let [(_, points)] = variants[..] {
        geometry.budget.charge(points.len() * 4)?;
        let points = points.iter().map(|point| point.as_vec3().unwrap_or_default());
        return Ok(LocalGeometry::Points(points.collect(), is_closed));
    }
    let lists: Vec<(f64, Vec<DVec3>)> = variants
        .into_iter()
        .map(|(weight, points)| (weight, points.iter().flat_map(Value::as_vec3).collect()))
        .collect();
    let longest =
        lists.iter().map(|(_, list)| &list[..]).max_by_key(|list| list.len()).unwrap_or_default();
    geometry.budget.charge(longest.len() * lists.len() * 4)?;
    let mut sum = vec![DVec3::ZERO; longest.len()];
    for (weight, list) in &lists {
        sum.iter_mut()
            .zip(pad_vertices(list, longest))
            .for_each(|(sum, vertex)| *sum += vertex * weight);
    }
    Ok(LocalGeometry::Points(sum.into(), is_closed))
}

/// The `points` field for geometry that is a list of vertices; no field for any other.
pub fn inspect_vertices(
    geometry: &mut GeometryContext,
    id: NodeId,
) -> Result<Vec<(&'static str, InspectedField)>> {
    let LocalGeometry::Points(points, _) = geometry.local_geometry(id)? else {
        return Ok(Vec::new());
    };
    let transform = geometry.world_transform(id)?;
    let points = points.iter().map(|&point| transform.project_to_stage(point)).collect();
    Ok(vec![("points", InspectedField::Points(points))])
}

/// `list` made as long as `longest`, by doubling the corner at which the two start to differ.
/// A new corner then grows out of its neighbour, and the others stay where they are.
fn pad_vertices<'a>(list: &'a [DVec3], longest: &'a [DVec3]) -> impl Iterator<Item = DVec3> + 'a {
    let shared = list.iter().zip(longest).take_while(|(a, b)| a == b).count();
    let doubled =
        list.get(shared.saturating_sub(1)).or(longest.first()).copied().unwrap_or_default();
    let (front, back) = list.split_at(shared);
    front
        .iter()
        .copied()
        .chain(std::iter::repeat_n(doubled, longest.len() - list.len()))
        .chain(back.iter().copied())
}
