//! Reads an element's outline for `point_at` and `tangent_at`.

use glam::DMat4;
use kurbo::{BezPath, CubicBez, ParamCurve, PathEl, PathSeg, Point};

use super::PartialTree;
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::path_ops::measure_segment;
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::{LocalGeometry, scale_independent_path};
use crate::scene_graph::node::NodeId;
use crate::scene_graph::transform::{WorldTransform, to_vector};
use crate::scene_graph::tree::ROOT;
use crate::value::Value;

/// Within so small a part of a curve, its parameter is proportional to its length.
const PIECES_PER_CURVE: usize = 16;

/// The last outline that was read from an element.
pub struct CachedOutline {
    /// Its outermost closed ancestor, which may warp it, its transform, and the reader's.
    key: (Option<NodeId>, WorldTransform, WorldTransform),
    value: Value,
}

impl PartialTree<'_> {
    /// The value of [`OUTLINE_FIELD`](crate::schema::OUTLINE_FIELD). It is in the units of
    /// `reader`, to which `to_space` maps the stage if the reader is in a space.
    pub(super) fn read_outline(
        &mut self,
        id: NodeId,
        reader: WorldTransform,
        to_space: Option<DMat4>,
        budget: &mut Budget,
    ) -> Result<Value> {
        let closed = self.tree.ancestors(id).take_while(|&id| id != ROOT && !self.tree[id].is_open);
        let key = (closed.last(), self.geometry(budget).world_transform(id)?, reader);
        if let Some(cached) = self.outlines.get(&id).filter(|cached| cached.key == key) {
            return Ok(cached.value.clone());
        }
        let value = compute_outline(&mut self.geometry(budget), id, &reader, to_space)?;
        self.outlines.insert(id, CachedOutline { key, value: value.clone() });
        Ok(value)
    }
}

fn compute_outline(
    geometry: &mut GeometryContext,
    id: NodeId,
    reader: &WorldTransform,
    to_space: Option<DMat4>,
) -> Result<Value> {
    let units = geometry.world_transform(id)?.units.filter(|units| units.is_spatial);
    let to_space = to_space.zip(units).map(|(to, units)| to * units.without_screen_offset());
    let mut pieces = Vec::<(f64, [Value; 4])>::new();
    let mut add_polyline = |points: &mut dyn Iterator<Item = &glam::DVec3>, to_space: DMat4| {
        let points = Vec::from_iter(points.map(|&point| to_space.project_point3(point)));
        pieces.extend(points.array_windows().map(|&[from, to]| {
            (from.distance(to), [0.0, 1.0, 2.0, 3.0].map(|i| from.lerp(to, i / 3.0).into()))
        }));
    };
    let is_closed = match (geometry.local_geometry(id)?, to_space) {
        (LocalGeometry::Points(points, is_closed), Some(to_space)) => {
            let closing = points.first().filter(|_| is_closed);
            add_polyline(&mut points.iter().chain(closing), to_space);
            is_closed
        }
        (LocalGeometry::Curve(curve), Some(to_space)) => {
            curve.visible.iter().for_each(|it| add_polyline(&mut it.points.iter(), to_space));
            false
        }
        (LocalGeometry::Shape(shape), Some(to_space)) => {
            let map = |point| to_space.project_point3(to_vector(point).extend(0.0)).into();
            split_path(&scale_independent_path(&shape), map, &mut pieces)
        }
        _ => {
            let map = |point| reader.unproject(point).unwrap_or(to_vector(point)).into();
            split_path(&geometry.stage_outline(id)?, map, &mut pieces)
        }
    };
    geometry.budget.charge(20 * pieces.len())?;
    if pieces.is_empty() {
        return Err(Diagnostic::error(DiagnosticCode::InvalidValue, "this element has no outline")
            .help("give it at least two points, or read its `at`"));
    }
    if pieces.iter().any(|&(length, _)| length > 0.0) {
        pieces.retain(|&(length, _)| length > 0.0);
    }
    let (mut values, mut total_length) = (vec![is_closed.into()], 0.0);
    for (length, points) in pieces {
        total_length += length;
        values.push(total_length.into());
        values.extend(points);
    }
    Ok(Value::list(values))
}

/// Appends each piece's length and mapped control points. Returns whether `path` is closed.
fn split_path(
    path: &BezPath,
    map: impl Fn(Point) -> Value,
    pieces: &mut Vec<(f64, [Value; 4])>,
) -> bool {
    let accuracy = path.control_box().size().max_side() * 1e-9;
    for segment in path.segments() {
        let (count, cubic) = match segment {
            PathSeg::Line(line) => {
                (1, CubicBez::new(line.p0, line.eval(1.0 / 3.0), line.eval(2.0 / 3.0), line.p1))
            }
            _ => (PIECES_PER_CURVE, segment.to_cubic()),
        };
        for index in 0..count {
            let piece =
                cubic.subsegment(index as f64 / count as f64..(index + 1) as f64 / count as f64);
            pieces.push((
                measure_segment(piece.into(), accuracy),
                [piece.p0, piece.p1, piece.p2, piece.p3].map(&map),
            ));
        }
    }
    let ends = path.segments().next().zip(path.segments().last());
    path.elements().last() == Some(&PathEl::ClosePath)
        || ends.is_some_and(|(first, last)| first.start().distance(last.end()) <= accuracy)
}
