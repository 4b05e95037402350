//! `row`, `column` and `grid`.

use std::borrow::Cow;

use glam::DVec2;
use kurbo::{Affine, Point, Rect, Vec2};
use smallvec::SmallVec;

use super::copy::CopyElem;
use super::group;
use super::surround::SurroundElem;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::display_list::Geometry;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{Element, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::{self, LocalGeometry, anchor_point};
use crate::scene_graph::node::{Node, NodeId, Reveal};
use crate::scene_graph::transform::{WorldTransform, invert};
use crate::scene_graph::tree::SceneTree;
use crate::schema::{
    Alignment, Anchored, ChildSpace, Common, ElementKind, Font, PropertyId, properties,
};
use crate::value::Value;

pub const ELEMENTS: &[ElementKind] = &[RowElem::KIND, ColumnElem::KIND, GridElem::KIND];

properties! {
    /// The properties of `row`, `column` and `grid`.
    pub struct LayoutProperties {
        /// The room between children.
        gap: Size = 16.0;
        /// Where each child stands in its own room. A row of only texts and formulas uses `baseline`.
        align: Alignment = center;
    }
}

element! {
    /// Lays its children out from left to right.
    pub struct RowElem: "row" {}
    include: [LayoutProperties, Font, Anchored];
    capabilities: { child_space: ChildSpace::Layout, passes_style: true };
}

element! {
    /// Lays its children out from top to bottom.
    pub struct ColumnElem: "column" {}
    include: [LayoutProperties, Font, Anchored];
    capabilities: { child_space: ChildSpace::Layout, passes_style: true };
}

element! {
    /// Lays its children out in rows.
    pub struct GridElem: "grid" {
        /// How many children make a row. By default it is square.
        columns: Integer;
    }
    include: [LayoutProperties, Font, Anchored];
    capabilities: { child_space: ChildSpace::Layout, passes_style: true };
}

/// A child is measured without these, so that they shift it from its cell.
const POSITION_PROPERTIES: [PropertyId; 2] = [Common::at.id(), Common::offset.id()];

/// What distinguishes the three layouts.
trait Layout: Sync {
    fn count_columns(node: &Node, child_count: usize) -> Result<usize>;
}

impl Layout for RowElem {
    fn count_columns(_: &Node, child_count: usize) -> Result<usize> {
        Ok(child_count.max(1))
    }
}

impl Layout for ColumnElem {
    fn count_columns(_: &Node, _: usize) -> Result<usize> {
        Ok(1)
    }
}

impl Layout for GridElem {
    fn count_columns(node: &Node, child_count: usize) -> Result<usize> {
        let Some(columns) = node.value(Self::columns) else {
            return Ok(((child_count as f64).sqrt().ceil() as usize).max(1));
        };
        let count = columns.as_integer().and_then(|count| match count {
            1.. => Ok(count as usize),
            _ => Err(Diagnostic::error(
                DiagnosticCode::InvalidValue,
                "a grid needs at least 1 column",
            )),
        });
        count.map_err(|error| node.attach_property_span(Self::columns, error))
    }
}

/// Columns from the left and rows from the top, each as large as its largest cell.
pub struct GridTracks {
    pub size: DVec2,
    /// The start and length of each column and each row.
    tracks: [Vec<(f64, f64)>; 2],
}

impl GridTracks {
    /// `sizes` go row by row.
    pub fn new(sizes: impl Iterator<Item = DVec2>, columns: usize, gap: DVec2) -> Self {
        let mut tracks = [Vec::new(), Vec::new()];
        for (index, size) in sizes.enumerate() {
            for (axis, track) in [index % columns, index / columns].into_iter().enumerate() {
                match tracks[axis].get_mut(track) {
                    Some((_, length)) => *length = size[axis].max(*length),
                    None => tracks[axis].push((0.0, size[axis])),
                }
            }
        }
        let mut size = DVec2::ZERO;
        for (axis, tracks) in tracks.iter_mut().enumerate() {
            for (index, (start, length)) in tracks.iter_mut().enumerate() {
                *start = if index == 0 { 0.0 } else { size[axis] + gap[axis] };
                size[axis] = *start + *length;
            }
        }
        Self { size: size.max(DVec2::ZERO), tracks }
    }

    /// One cell, when all of them fill `frame`.
    pub fn cell_rect(&self, frame: Rect, row: usize, column: usize) -> Rect {
        let ((left, width), (top, height)) = (self.tracks[0][column], self.tracks[1][row]);
        Rect::from_origin_size((frame.x0 + left, frame.y1 - top - height), (width, height))
    }
}

impl<L: Layout> Element for L {
    fn arrange(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let mut geometry = builder.partial.geometry(builder.budget);
        let (tree, mut child_bounds) = (geometry.tree, Vec::new());
        let measuring_transform = compute_measuring_transform(&mut geometry, id)?;
        for &child in
            tree[id].children.iter().filter(|&&child| participates_in_layout(&tree[child]))
        {
            let bounds = measure_cell_bounds(&mut geometry, child, &measuring_transform)?;
            child_bounds.push((child, bounds.unwrap_or_default()));
        }
        let node = &tree[id];
        let columns = L::count_columns(node, child_bounds.len())?;
        let is_text = |&(child, _): &(NodeId, Rect)| tree[child].kind.capabilities.has_baseline;
        let is_text_row = node.kind == RowElem::KIND && child_bounds.iter().all(is_text);
        let align = match node.get(LayoutProperties::align) {
            Alignment::Baseline if node.kind == ColumnElem::KIND => {
                let message = "the children of a `column` have no common baseline";
                let error = Diagnostic::error(DiagnosticCode::InvalidValue, message)
                    .help("use `left`, `center` or `right`, or put them in a `row`");
                return Err(node.attach_property_span(LayoutProperties::align, error));
            }
            Alignment::Anchor(anchor) if node.has(LayoutProperties::align) || !is_text_row => {
                anchor
            }
            _ => {
                for row in child_bounds.chunks_mut(columns) {
                    let baseline = |&(child, bounds): &(NodeId, Rect)| {
                        Ok(measure_baseline(&mut geometry, child, &measuring_transform)?
                            .unwrap_or(bounds.y0))
                    };
                    let baselines: Vec<_> = row.iter().map(baseline).collect::<Result<_>>()?;
                    align_baselines(row, &baselines);
                }
                DVec2::ZERO
            }
        };
        let sizes =
            child_bounds.iter().map(|(_, bounds)| DVec2::new(bounds.width(), bounds.height()));
        // In a plot a given gap is in its units, and the default in pixels.
        let gap = node.explicit(LayoutProperties::gap).unwrap_or_else(|| {
            let [a, b, c, d, ..] = measuring_transform.pixel_transform.as_coeffs().map(f64::abs);
            node.get(LayoutProperties::gap) * DVec2::new(a + c, b + d)
        });
        let grid = GridTracks::new(sizes, columns, gap);
        let frame = node.anchored_rect(grid.size);
        for (index, (child, bounds)) in child_bounds.into_iter().enumerate() {
            let cell = grid.cell_rect(frame, index / columns, index % columns);
            builder.node_mut(child).layout_offset =
                anchor_point(cell, align) - anchor_point(bounds, align);
        }
        builder.node_mut(id).extent = Some(grid.size);
        builder.partial.invalidate_geometry(id);
        Ok(())
    }

    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let node = &geometry.tree[id];
        let Some(rect) = node.extent.map(|size| node.anchored_rect(size)) else {
            return Ok(LocalGeometry::None);
        };
        Ok(match geometry.tree.enclosing_plot(id) {
            Some(_) => LocalGeometry::Shape(Geometry::Rect(rect, 0.0)),
            None => LocalGeometry::from_pixel_rect(rect),
        })
    }

    /// Children are relative to the anchor, so that an entering one does not drift as the box grows.
    fn content_transform(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
        own: WorldTransform,
    ) -> Result<WorldTransform> {
        Ok(if geometry.tree.enclosing_plot(id).is_some() {
            own
        } else {
            own.with_pixel_units(Point::ZERO)
        })
    }
}

/// The transform under which a layout's children are measured, in the layout's units.
pub fn compute_measuring_transform(
    geometry: &mut GeometryContext,
    id: NodeId,
) -> Result<WorldTransform> {
    if geometry.tree.enclosing_plot(id).is_none() {
        return Ok(WorldTransform::STAGE);
    }
    let outer = geometry.content_transform(geometry.tree[id].parent)?;
    let from_pixels =
        invert(outer.matrix()).map_or(Affine::IDENTITY, |inverse| inverse * outer.pixel_transform);
    Ok(WorldTransform::planar(from_pixels.with_translation(Default::default()), Affine::IDENTITY))
}

/// Cameras, and lines and annotations that are attached to an element, occupy no cell.
pub fn participates_in_layout(node: &Node) -> bool {
    let is_attached = node.properties.iter().any(|entry| match &entry.value {
        Value::List(_) => entry.id == SurroundElem::target.id(),
        value => matches!(value, Value::Node(_)) && entry.id != CopyElem::source.id(),
    });
    !node.kind.capabilities.is_camera && !is_attached
}

/// The bounds by which a layout positions its child `id`.
pub fn measure_cell_bounds(
    geometry: &mut GeometryContext,
    id: NodeId,
    parent: &WorldTransform,
) -> Result<Option<Rect>> {
    let tree = geometry.tree;
    let includes_labels = tree.ancestors(id).any(|it| tree[it].kind.capabilities.lays_out_labels);
    measure_rest_bounds(geometry, id, parent, &POSITION_PROPERTIES, includes_labels)
}

/// The bounds of an element without its motion, its effect and `ignored_properties`.
pub fn measure_rest_bounds(
    geometry: &mut GeometryContext,
    id: NodeId,
    parent: &WorldTransform,
    ignored_properties: &[PropertyId],
    includes_labels: bool,
) -> Result<Option<Rect>> {
    let (tree, mut all) = (geometry.tree, None::<Rect>);
    let mut stack = SmallVec::<_, 1>::inline([(id, *parent, ignored_properties)]);
    while let Some((id, parent, ignored_properties)) = stack.pop() {
        geometry.budget.charge(40)?;
        let node = strip_motion(&tree[id], ignored_properties);
        let transform = geometry.world_transform_as(id, &node, &parent)?;
        let local = match group::get_clip_geometry(&node) {
            Some(clip) => clip,
            None if includes_labels => node.element().outer_geometry(geometry, id)?,
            None => geometry.local_geometry(id)?,
        };
        if let Some(shape) = local.to_pixel_geometry(&transform) {
            let own = local_geometry::transformed_bounds(&shape, transform.pixel_transform);
            all = all.into_iter().chain(own).reduce(|all, own| all.union(own));
            if !node.kind.capabilities.is_annotation {
                continue;
            }
        }
        let inner = node.element().content_transform(geometry, id, transform)?;
        let children = node.children.iter().filter(|&&child| participates_in_layout(&tree[child]));
        stack.extend(children.map(|&child| (child, inner, &[][..])));
    }
    Ok(all)
}

/// The y of the first baseline of the first text in element `id`, in the coordinates of its bounds.
fn measure_baseline(
    geometry: &mut GeometryContext,
    id: NodeId,
    parent: &WorldTransform,
) -> Result<Option<f64>> {
    let tree = geometry.tree;
    let mut stack = SmallVec::<_, 1>::inline([(id, *parent, &POSITION_PROPERTIES[..])]);
    while let Some((id, parent, ignored_properties)) = stack.pop() {
        geometry.budget.charge(40)?;
        let node = strip_motion(&tree[id], ignored_properties);
        let transform = geometry.world_transform_as(id, &node, &parent)?;
        if node.kind.capabilities.has_baseline
            && let LocalGeometry::Text(block, rect) = geometry.local_geometry(id)?
        {
            let height = block.baseline * node.get(Font::font_size).max(0.0);
            let point = rect.center() + Vec2::new(0.0, height);
            return Ok(Some((transform.pixel_transform * point).y));
        }
        let inner = node.element().content_transform(geometry, id, transform)?;
        stack.extend(node.children.iter().rev().map(|&child| (child, inner, &[][..])));
    }
    Ok(None)
}

/// Extends the bounds in `row` to the same ascent above, and descent below, their `baselines`.
fn align_baselines(row: &mut [(NodeId, Rect)], baselines: &[f64]) {
    let (mut ascent, mut descent) = (f64::NEG_INFINITY, f64::NEG_INFINITY);
    for ((_, bounds), baseline) in row.iter().zip(baselines) {
        (ascent, descent) = (ascent.max(bounds.y1 - baseline), descent.max(baseline - bounds.y0));
    }
    for ((_, bounds), baseline) in row.iter_mut().zip(baselines) {
        (bounds.y0, bounds.y1) = (baseline - descent, baseline + ascent);
    }
}

/// The side, from -1 (left) to 1, on which the nearest column or grid around node `id` aligns it.
pub fn find_column_side(tree: &SceneTree, id: NodeId) -> f64 {
    let is_group = |node: &&Node| node.kind.capabilities.child_space == ChildSpace::Transparent;
    let mut containers = tree.ancestors(id).skip(1).map(|id| &tree[id]);
    let column = containers.find(|node| !is_group(node) && node.kind != RowElem::KIND);
    let column = column.filter(|node| node.kind.capabilities.child_space == ChildSpace::Layout);
    match column.map(|column| column.get(LayoutProperties::align)) {
        Some(Alignment::Anchor(anchor)) => anchor.x,
        _ => 0.0,
    }
}

fn strip_motion<'a>(node: &'a Node, ignored_properties: &[PropertyId]) -> Cow<'a, Node> {
    let mut node = Cow::Borrowed(node);
    if node.pose.is_some()
        || node.reveal != Reveal::COMPLETE
        || node.displacement.is_some()
        || ignored_properties.iter().any(|&id| node.has(id))
    {
        let resting = node.to_mut();
        (resting.pose, resting.reveal, resting.displacement) = (None, Reveal::COMPLETE, None);
        resting.properties.retain(|entry| !ignored_properties.contains(&entry.id));
    }
    node
}
