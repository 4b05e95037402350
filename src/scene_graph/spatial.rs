//! Queries and checks for elements that have 3D positions.

use glam::{DMat4, DVec3};
use kurbo::{BezPath, PathEl, Point, Rect};
use smallvec::SmallVec;

use super::geometry::GeometryContext;
use super::local_geometry::{LocalGeometry, scale_independent_path};
use super::node::{Node, NodeId};
use super::transform::{MIN_W, WorldTransform, to_vector};
use super::tree::SceneTree;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::depth::clip_polygon;
use crate::schema::{ChildSpace, Common, PropertyInfo};
use crate::value::Value;

#[derive(Clone, Copy)]
pub struct Bounds3 {
    pub low: DVec3,
    pub high: DVec3,
    /// Whether it is a single point that anchors something measured in pixels.
    pub is_billboard: bool,
}

impl Bounds3 {
    pub fn centre(&self) -> DVec3 {
        self.low.midpoint(self.high)
    }

    fn union(self, other: Self) -> Self {
        let (low, high) = (self.low.min(other.low), self.high.max(other.high));
        Self { low, high, is_billboard: self.is_billboard && other.is_billboard && low == high }
    }
}

/// The box around an element of a space, in the units that `from_stage` maps to.
pub fn compute_extent(
    geometry: &mut GeometryContext,
    id: NodeId,
    from_stage: DMat4,
) -> Result<Option<Bounds3>> {
    let (tree, mut stack, mut all) = (geometry.tree, SmallVec::<_, 1>::inline([id]), None);
    while let Some(id) = stack.pop() {
        match geometry.local_geometry(id)? {
            LocalGeometry::None
                if tree[id].kind.capabilities.child_space == ChildSpace::Transparent =>
            {
                stack.extend(&tree[id].children)
            }
            local => {
                let own =
                    compute_geometry_extent(&local, &geometry.world_transform(id)?, from_stage);
                all = all.into_iter().chain(own).reduce(Bounds3::union);
            }
        }
    }
    Ok(all)
}

fn compute_geometry_extent(
    local: &LocalGeometry,
    world: &WorldTransform,
    from_stage: DMat4,
) -> Option<Bounds3> {
    let units = world.units.filter(|units| units.is_spatial)?;
    let transform = from_stage * units.without_screen_offset();
    let enclose = |points: &mut dyn Iterator<Item = &DVec3>, is_billboard| {
        let points =
            points.map(|&point| transform.project_point3(point)).filter(|at| at.is_finite());
        points.map(|at| Bounds3 { low: at, high: at, is_billboard }).reduce(Bounds3::union)
    };
    match local {
        LocalGeometry::Points(points, _) | LocalGeometry::Solid(points) => {
            enclose(&mut points.iter(), false)
        }
        LocalGeometry::Markers(markers) => enclose(&mut markers.points.iter(), false),
        LocalGeometry::Mesh(mesh) => enclose(&mut mesh.points.iter(), false),
        LocalGeometry::Curve(curve) => {
            enclose(&mut curve.visible.iter().flat_map(|polyline| &polyline.points), false)
        }
        LocalGeometry::Shape(geometry) => {
            enclose(&mut rect_corners(geometry.bounds()).iter(), false)
        }
        _ => enclose(&mut [DVec3::ZERO].iter(), true),
    }
}

/// The depth of an element, increasing towards the eye; 0 outside a space.
pub fn compute_depth(geometry: &mut GeometryContext, id: NodeId) -> Result<f64> {
    Ok(compute_extent(geometry, id, DMat4::IDENTITY)?.map_or(0.0, |extent| extent.centre().z))
}

pub fn rect_corners(Rect { x0, y0, x1, y1 }: Rect) -> [DVec3; 4] {
    [(x0, y0), (x1, y0), (x1, y1), (x0, y1)].map(|(x, y)| DVec3::new(x, y, 0.0))
}

/// A chain of points, and whether the last joins the first.
pub type Outline = (Vec<DVec3>, bool);

/// The outlines of a flat shape or a line in its own units, accurate to a fraction of a pixel under
/// `to_stage`. `None` for any other geometry.
pub fn list_outlines(local: &LocalGeometry, to_stage: DMat4) -> Option<Vec<Outline>> {
    match local {
        LocalGeometry::Points(points, is_closed) => Some(vec![(points.to_vec(), *is_closed)]),
        LocalGeometry::Curve(curve) => {
            Some(curve.visible.iter().map(|line| (line.points.clone(), false)).collect())
        }
        LocalGeometry::Shape(geometry) => {
            let scale = to_stage.x_axis.length().max(to_stage.y_axis.length());
            let tolerance = (0.05 / scale).max(1e-6 * geometry.bounds().size().max_side());
            let mut outlines = Vec::<Outline>::new();
            kurbo::flatten(scale_independent_path(geometry), tolerance, |element| {
                if let PathEl::MoveTo(_) = element {
                    outlines.push(Outline::default());
                }
                if let Some((points, is_closed)) = outlines.last_mut() {
                    points.extend(element.end_point().map(|end| to_vector(end).extend(0.0)));
                    *is_closed = element == PathEl::ClosePath;
                }
            });
            Some(outlines)
        }
        _ => None,
    }
}

/// The part of an outline that is in front of the eye.
pub fn clip_at_eye(points: &[DVec3], is_closed: bool, to_stage: DMat4) -> Vec<DVec3> {
    let row = to_stage.row(3);
    clip_polygon(points, is_closed, |point| row.dot(point.extend(1.0)) - MIN_W).into_vec()
}

/// The path that `map` gives for the part of `local` in front of the eye, unless that is all of it.
pub fn clip_outlines_at_eye(
    local: &LocalGeometry,
    world: &WorldTransform,
    map: &dyn Fn(DVec3) -> Point,
) -> Option<BezPath> {
    let to_stage = world.units.filter(|units| units.is_spatial)?.to_stage;
    let is_behind = |point: &DVec3| to_stage.row(3).dot(point.extend(1.0)) < MIN_W;
    let has_point_behind = match local {
        LocalGeometry::Points(points, _) => points.iter().any(is_behind),
        LocalGeometry::Shape(geometry) => rect_corners(geometry.bounds()).iter().any(is_behind),
        _ => false,
    };
    let mut path = has_point_behind.then(BezPath::new)?;
    for (points, is_closed) in list_outlines(local, to_stage)? {
        if let [first, rest @ ..] = &clip_at_eye(&points, is_closed, to_stage)[..] {
            path.move_to(map(*first));
            path.extend(rest.iter().map(|&point| PathEl::LineTo(map(point))));
            path.extend(is_closed.then_some(PathEl::ClosePath));
        }
    }
    Some(path)
}

/// Rejects a position with a nonzero z outside a space.
pub fn reject_z_outside_space(tree: &SceneTree, id: NodeId) -> Result<()> {
    let has_z = |value: &Value| matches!(value, Value::Vec3(point) if point.z != 0.0);
    let node = &tree[id];
    let entries_with_z = node.properties.iter().filter(|entry| match &entry.value {
        Value::List(points) => points.iter().any(has_z),
        point => has_z(point),
    });
    let mut properties = entries_with_z.filter_map(|entry| node.kind.property(entry.id));
    match properties.find(|property| property.is_position) {
        Some(property) => require_space_for_z(tree, id, property),
        None if node.pose.as_ref().is_some_and(|pose| pose.lift() != 0.0) => {
            require_space_for_z(tree, id, Common::motion.info)
        }
        None => Ok(()),
    }
}

/// Returns an error at the property, which has a z, unless node `id` is in a space's units.
pub fn require_space_for_z(tree: &SceneTree, id: NodeId, property: &PropertyInfo) -> Result<()> {
    let has_own_units = |node: &&Node| {
        !matches!(node.kind.capabilities.child_space, ChildSpace::Local | ChildSpace::Transparent)
            || node.extent.is_some()
    };
    match tree.ancestors(id).skip(1).map(|ancestor| &tree[ancestor]).find(has_own_units) {
        Some(container) if container.kind.capabilities.child_space == ChildSpace::Spatial => Ok(()),
        _ => {
            let error = Diagnostic::error(DiagnosticCode::Semantic, format!("`{}` has a z, but this is in a flat picture", property.name()))
                .help("put the element in a `space`, or leave z out, as in `(p.x, p.y)`; `layer` brings it to the front");
            Err(tree[id].attach_property_span(property.id, error))
        }
    }
}
