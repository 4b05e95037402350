//! The `auto` range of an axis, from the extents of a plot's children.

use glam::DVec3;
use kurbo::Affine;

use crate::base::diagnostic::Result;
use crate::graphics::display_list::Geometry;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::DataExtent;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::NodeId;
use crate::scene_graph::scale::AxisScale;
use crate::scene_graph::spatial::rect_corners;
use crate::scene_graph::transform::WorldTransform;
use crate::schema::ChildSpace;
use crate::value::Value;

/// The margin on each side of the data, as a fraction of its extent.
const MARGIN: f64 = 0.05;

/// The range of x, or of y for the data within `x_range` if that is given.
pub fn fit_range(
    builder: &mut Builder,
    plot: NodeId,
    x_range: Option<(f64, f64)>,
    is_log: bool,
) -> Result<(f64, f64)> {
    let axis = usize::from(x_range.is_some());
    let x_scale = x_range.map(|range| AxisScale::new(range, false));
    // The extents of what needs a margin, and of what does not.
    let mut extents = [(f64::INFINITY, f64::NEG_INFINITY); 2];
    let data_units = WorldTransform::planar(Affine::IDENTITY, Affine::IDENTITY);
    let mut stack = Vec::from_iter(builder.node(plot).children.iter().map(|&id| (id, data_units)));
    while let Some((id, parent)) = stack.pop() {
        let DataExtent { points, is_tight } =
            match builder.node(id).element().data_extent(builder, id, x_range)? {
                Some(extent) => extent,
                None => DataExtent { points: list_vertices(builder, id)?, is_tight: [false; 2] },
            };
        let geometry = &mut builder.partial.geometry(builder.budget);
        let node = &geometry.tree[id];
        let transform = geometry.world_transform_as(id, node, &parent)?;
        if node.kind.capabilities.child_space == ChildSpace::Transparent {
            stack.extend(node.children.iter().map(|&child| (child, transform)));
        }
        geometry.budget.charge(2 * points.len())?;
        let Some(to_data) = transform.units.map(|units| units.without_screen_offset()) else {
            continue;
        };
        let (low, high) = &mut extents[usize::from(is_tight[axis])];
        let points = || points.iter().map(|&point| to_data.transform_point3(point));
        let is_visible = |point: &DVec3| {
            x_scale.is_none_or(|scale| (scale.to_fraction(point.x) - 0.5).abs() <= 0.5 + 1e-9)
        };
        // A line may cross the range without a vertex in it.
        let has_point_beyond = |side: f64| {
            let is_beyond = |x, scale: AxisScale| (scale.to_fraction(x) - 0.5) * side > 0.5;
            x_scale.is_some_and(|scale| points().any(|point| is_beyond(point.x, scale)))
        };
        let is_crossing = !points().any(|point| is_visible(&point))
            && has_point_beyond(-1.0)
            && has_point_beyond(1.0);
        for value in points().filter(|it| is_crossing || is_visible(it)).map(|point| point[axis]) {
            if value.is_finite() && (value > 0.0 || !is_log) {
                (*low, *high) = (low.min(value), high.max(value));
            }
        }
    }
    Ok(add_margins(extents, is_log))
}

/// The points that bound a shape, in its local units. Texts, annotations and connectors are not data.
fn list_vertices(builder: &mut Builder, id: NodeId) -> Result<Vec<DVec3>> {
    let (entries, kind) = (&builder.node(id).properties, builder.node(id).kind);
    if kind.capabilities.is_annotation
        || entries.iter().any(|entry| matches!(entry.value, Value::Node(_) | Value::Element(_)))
    {
        return Ok(Vec::new());
    }
    Ok(match builder.partial.geometry(builder.budget).local_geometry(id)? {
        LocalGeometry::Points(points, _) => points.to_vec(),
        LocalGeometry::Markers(markers) => markers.points.clone(),
        LocalGeometry::Curve(curve) => {
            curve.segments.iter().flat_map(|piece| &piece.points).copied().collect()
        }
        LocalGeometry::Shape(Geometry::Path(path)) if path.is_empty() => Vec::new(),
        LocalGeometry::Shape(shape) => rect_corners(shape.bounds()).into(),
        LocalGeometry::PixelShape(Geometry::Ellipse(..)) => vec![DVec3::ZERO],
        _ => Vec::new(),
    })
}

fn add_margins([padded, tight]: [(f64, f64); 2], is_log: bool) -> (f64, f64) {
    let (low, high) = (padded.0.min(tight.0), padded.1.max(tight.1));
    if low > high {
        return if is_log { (1.0, 100.0) } else { (-5.0, 5.0) };
    }
    if high - low <= 1e-12 * high.abs() {
        let radius = if low == 0.0 { 1.0 } else { low.abs() / 2.0 };
        return if is_log { (low / 10.0, high * 10.0) } else { (low - radius, high + radius) };
    }
    let scale = AxisScale::new((low, high), is_log);
    let mut start = if padded.0 < tight.0 { scale.to_value(-MARGIN) } else { low };
    let mut end = if padded.1 > tight.1 { scale.to_value(1.0 + MARGIN) } else { high };
    // A margin does not cross 0, so that bars and areas stand on the axis.
    if low >= 0.0 {
        start = start.max(0.0);
    } else if high <= 0.0 {
        end = end.min(0.0);
    }
    (start, end)
}
