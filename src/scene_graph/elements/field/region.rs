//! The rectangle in which a function of a point is sampled.

use glam::{DVec2, DVec3};
use kurbo::Rect;

use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::display_list::Geometry;
use crate::scene_graph::element::DataExtent;
use crate::scene_graph::elements::plot::PlotElem;
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::LocalGeometry;
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::scale::AxisScale;
use crate::scene_graph::transform::invert;
use crate::scene_graph::tree::SceneTree;
use crate::schema::{PropertyId, properties};
use crate::value::Value;

/// In a space whose axes have no ranges.
const DEFAULT_SPACE_RANGE: (f64, f64) = (-2.0, 2.0);
/// In pixels. A larger region is sampled as one of this size is.
const MAX_SIZE: f64 = 4096.0;

properties! {
    /// The properties of the elements that show a function of a point.
    pub struct FieldRanges {
        /// The range that it covers across; by default the plot's.
        x: Range;
        /// The range that it covers upwards; by default the plot's.
        y: Range;
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Region {
    /// Between local units and fractions of the region.
    pub scales: [AxisScale; 2],
    /// In pixels, and at least 1.
    pub size: DVec2,
}

impl Region {
    /// The region of an element that includes [`FieldRanges`].
    pub fn from_node(geometry: &mut GeometryContext, id: NodeId) -> Result<Self> {
        let node = &geometry.tree[id];
        Self::new(geometry, id, [FieldRanges::x, FieldRanges::y].map(|key| node.get(key)))
    }

    /// A range that is `None` is that of the enclosing plot or space, or else of the stage.
    pub fn new(
        geometry: &mut GeometryContext,
        id: NodeId,
        ranges: [Option<(f64, f64)>; 2],
    ) -> Result<Self> {
        let (tree, node) = (geometry.tree, &geometry.tree[id]);
        if let Some(index) =
            ranges.iter().position(|it| it.is_some_and(|(a, b)| !(b - a).is_normal()))
        {
            let message = format!("the range of {} has no length", ["x", "y"][index]);
            let error = Diagnostic::error(DiagnosticCode::InvalidValue, message);
            return Err(error.help("give it two different ends, as in `-5..5`").at(node.span));
        }
        if let Some(plot) = tree.enclosing_plot(id) {
            let area = PlotElem::get_area(&tree[plot]);
            let scales = [0, 1].map(|axis| match ranges[axis] {
                Some((start, end)) => AxisScale::new(
                    (start, end),
                    !area.scales[axis].is_linear() && start.min(end) > 0.0,
                ),
                None => area.scales[axis],
            });
            let fractions = [0, 1].map(|axis| {
                let (start, end) = scales[axis].range();
                area.scales[axis].to_fraction(end) - area.scales[axis].to_fraction(start)
            });
            return Ok(Self::with_size(scales, DVec2::from(fractions) * area.size()));
        }
        let matrix =
            geometry.content_transform(node.parent)?.child(node, DVec3::ZERO, false).matrix();
        let half_stage = geometry.frame.program.stage.size / 2.0;
        let stage = Rect::ZERO.inflate(half_stage.x, half_stage.y);
        let visible = invert(matrix).unwrap_or_default().transform_rect_bbox(stage);
        let defaults = match tree.enclosing_space(id) {
            Some(_) => ["x", "y"].map(|name| Self::get_space_range(tree, id, name)),
            None => [(visible.x0, visible.x1), (visible.y0, visible.y1)],
        };
        let ranges = [0, 1].map(|axis| ranges[axis].unwrap_or(defaults[axis]));
        let [a, b, c, d, ..] = matrix.as_coeffs();
        let lengths = DVec2::from(ranges.map(|(start, end)| end - start));
        let unit = DVec2::new(libm::hypot(a, b), libm::hypot(c, d));
        Ok(Self::with_size(ranges.map(|range| AxisScale::new(range, false)), lengths * unit))
    }

    /// The range of the axis `name` of the space around node `id`.
    pub fn get_space_range(tree: &SceneTree, id: NodeId, name: &str) -> (f64, f64) {
        match tree
            .enclosing_space(id)
            .and_then(|space| tree[space].value(PropertyId::from_name(name)))
        {
            Some(&Value::Range(start, end, _)) => (start, end),
            _ => DEFAULT_SPACE_RANGE,
        }
    }

    fn with_size(scales: [AxisScale; 2], size: DVec2) -> Self {
        // Rounding keeps cell counts the same when only rounding error differs.
        Self { scales, size: size.abs().round().max(DVec2::ONE).min(DVec2::splat(MAX_SIZE)) }
    }

    /// The point in local units at these `fractions` of the region.
    pub fn to_point(self, fractions: DVec2) -> DVec3 {
        DVec3::new(self.scales[0].to_value(fractions.x), self.scales[1].to_value(fractions.y), 0.0)
    }

    /// The size in pixels of a unit along each axis, at `point`. It is negative on a reversed axis.
    pub fn measure_unit(&self, point: DVec3) -> DVec2 {
        DVec2::from([0, 1].map(|axis| self.scales[axis].compute_slope(point[axis]))) * self.size
    }

    /// Whether `spacing` is in pixels: on a log scale, or from 8 up if fewer than 4 would fit in units.
    pub fn is_pixel_spacing(&self, spacing: f64) -> bool {
        let length = |scale: AxisScale| (scale.range().1 - scale.range().0).abs();
        spacing >= 8.0 && self.scales.iter().all(|&scale| length(scale) < 4.0 * spacing)
            || !self.scales.iter().all(AxisScale::is_linear)
    }

    pub fn to_geometry(self) -> LocalGeometry {
        let [(left, right), (bottom, top)] = self.scales.map(|scale| scale.range());
        LocalGeometry::Shape(Geometry::Rect(Rect::new(left, bottom, right, top).abs(), 0.0))
    }
}

impl FieldRanges {
    /// The ranges that `node` sets, for a plot to fit. An axis without one has no extent.
    pub fn get_extent(node: &Node, x_range: Option<(f64, f64)>) -> DataExtent {
        let unset = (f64::NAN, f64::NAN);
        let (left, right) = x_range.or(node.get(Self::x)).unwrap_or(unset);
        let (bottom, top) = x_range.map_or((0.0, 0.0), |_| node.get(Self::y).unwrap_or(unset));
        let points = vec![DVec3::new(left, bottom, 0.0), DVec3::new(right, top, 0.0)];
        DataExtent { points, is_tight: [true; 2] }
    }
}
