//! Gives a depth to the items that an element of a space has painted.

use glam::{DMat4, DVec3};
use kurbo::{Affine, Point, Rect};

use crate::base::diagnostic::Result;
use crate::graphics::depth::{
    Billboard, DepthShape, Face, Faces, Lines, Plane, Primitive, ProjectedMesh, Triangle,
    compute_normal, enclose_points,
};
use crate::graphics::display_list::{Item, Paint};
use crate::render::cpu::item_bounds;
use crate::scene_graph::elements::projection::{
    compute_depth_view, compute_eye, project_outline, project_triangles,
};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::{LocalGeometry, convex_hull};
use crate::scene_graph::node::NodeId;
use crate::scene_graph::paint::Leaf;
use crate::scene_graph::spatial::{Outline, list_outlines};
use crate::scene_graph::transform::to_vector;
use crate::scene_graph::tree::SceneTree;
use crate::schema::{Common, DefaultPaint};

/// In pixels: how far the corners of a filled shape can be from one plane while it counts as flat.
const FLATNESS: f64 = 0.25;
/// The depth of a billboard that nothing hides.
const NEAREST_DEPTH: f64 = 1e9;
/// In pixels. It brings an axis in front of a plane that contains it, but not of a line along it.
const AXIS_DEPTH_BIAS: f64 = 0.3;

/// `None` if `items` paint nothing.
pub fn compute_item_bounds(items: &[Item]) -> Option<Rect> {
    let painting = items.iter().filter(|item| !matches!(item, Item::BeginGroup { .. }));
    let bounds = painting.filter_map(|item| item_bounds(item, Affine::IDENTITY));
    bounds.reduce(|a, b| a.union(b)).filter(Rect::is_finite)
}

/// The shape of something that stands upright at the local `point`.
pub fn create_billboard(to_depth: DMat4, point: DVec3) -> DepthShape {
    let anchor = project_outline(&[point], false, to_depth).first().copied();
    let step = 1.0 / to_depth.x_axis.length();
    let ground = [point, point + DVec3::X * step, point + DVec3::Y * step];
    DepthShape::Billboard(Billboard {
        anchor: anchor.unwrap_or(DVec3::Z * NEAREST_DEPTH),
        ground: Plane::from_polygon(&project_outline(&ground, true, to_depth)),
        depth_bias: 0.0,
    })
}

/// Appends the primitives of `leaf`.
pub fn collect_primitives(
    geometry: &mut GeometryContext,
    mut leaf: Leaf,
    primitives: &mut Vec<Primitive>,
) -> Result<()> {
    let local = geometry.local_geometry(leaf.id)?;
    let own = match &local {
        LocalGeometry::Solid(_) | LocalGeometry::Mesh(_) => {
            extract_primitives(&mut leaf.items, &mut split_depth_item)
        }
        LocalGeometry::Markers(markers) => {
            let Some(units) = geometry.world_transform(leaf.id)?.units else { return Ok(()) };
            let to_depth = compute_depth_view(leaf.view) * units.to_stage;
            let mut billboards =
                markers.points.iter().map(|&point| create_billboard(to_depth, point));
            extract_primitives(&mut leaf.items, &mut |item| {
                split_marker_item(item, &mut billboards)
            })
        }
        _ => Vec::new(),
    };
    if let Some(bounds) = compute_item_bounds(&leaf.items)
        && let Some(shape) = derive_shape(geometry, &leaf, &local, bounds)?
    {
        primitives.push(Primitive { shape, items: leaf.items, bounds });
    }
    primitives.extend(own);
    Ok(())
}

/// The depth at `pointer` of node `id`, or of the layout that holds it, where `view` is its view.
pub fn measure_depth(
    geometry: &mut GeometryContext,
    id: NodeId,
    view: Affine,
    pointer: Point,
) -> Result<Option<f64>> {
    let tree = geometry.tree;
    for id in tree.ancestors(id) {
        let leaf = Leaf { id, layer: 0.0, view, items: Vec::new() };
        let local = geometry.local_geometry(id)?;
        if let Some(shape) = derive_shape(geometry, &leaf, &local, Rect::ZERO.with_origin(pointer))?
        {
            return Ok(shape.measure_depth(to_vector(pointer), 0.5));
        }
    }
    Ok(None)
}

/// Moves the items for which `split` returns primitives out of `items`. Each primitive keeps the groups
/// that were around its item.
fn extract_primitives(
    items: &mut Vec<Item>,
    split: &mut dyn FnMut(&Item) -> Option<Vec<Primitive>>,
) -> Vec<Primitive> {
    let (mut open_groups, mut primitives) = (Vec::new(), Vec::new());
    items.retain(|item| {
        match item {
            Item::BeginGroup { .. } => open_groups.push(item.clone()),
            Item::EndGroup => drop(open_groups.pop()),
            _ => {}
        }
        let Some(parts) = split(item) else { return true };
        for mut part in parts {
            if !open_groups.is_empty() {
                let content = if part.items.is_empty() { vec![item.clone()] } else { part.items };
                part.items =
                    [open_groups.clone(), content, vec![Item::EndGroup; open_groups.len()]]
                        .concat();
            }
            primitives.push(part);
        }
        false
    });
    primitives
}

/// The primitives that a solid has made itself.
fn split_depth_item(item: &Item) -> Option<Vec<Primitive>> {
    match item {
        Item::Depth { group, transform: Affine::IDENTITY } => Some(group.primitives.clone()),
        _ => None,
    }
}

/// One primitive for each marker of `item`. `billboards` are those of all points in order, of which
/// some may not be painted.
fn split_marker_item(
    item: &Item,
    billboards: &mut impl Iterator<Item = DepthShape>,
) -> Option<Vec<Primitive>> {
    let markers = match item {
        Item::Markers { batch, transform } => batch.to_items(*transform).collect(),
        Item::Shape { .. } => vec![item.clone()],
        _ => return None,
    };
    let primitives = markers.into_iter().filter_map(|mut marker| {
        let position = to_vector(marker.transform_mut()?.translation().to_point());
        let shape = billboards.find(|shape| {
            matches!(shape, DepthShape::Billboard(it) if it.anchor.truncate().distance(position) < 1e-3 || it.anchor.z == NEAREST_DEPTH)
        })?;
        let items = vec![marker];
        Some(Primitive { shape, bounds: compute_item_bounds(&items)?, items })
    });
    Some(primitives.collect())
}

/// The depth of the items of `leaf`, from its `local` geometry.
fn derive_shape(
    geometry: &mut GeometryContext,
    leaf: &Leaf,
    local: &LocalGeometry,
    bounds: Rect,
) -> Result<Option<DepthShape>> {
    let (node, world) = (&geometry.tree[leaf.id], geometry.world_transform(leaf.id)?);
    let Some(units) = world.units else { return Ok(None) };
    // An annotation is laid out around its target on the stage, so it has no depth of its own.
    if geometry.tree.ancestors(leaf.id).any(|id| geometry.tree[id].kind.capabilities.is_annotation)
    {
        let anchor = DVec3::new(bounds.center().x, bounds.center().y, NEAREST_DEPTH);
        return Ok(Some(DepthShape::Billboard(Billboard {
            anchor,
            ground: None,
            depth_bias: 0.0,
        })));
    }
    let to_view = compute_depth_view(leaf.view);
    let to_depth = to_view * units.to_stage;
    // An element that paints its own content, as a heatmap does, covers its whole shape.
    let has_content = node.kind.capabilities.default_paint == DefaultPaint::None
        && matches!(local, LocalGeometry::Shape(_));
    let is_filled = has_content || node.fill().is_some();
    let outlines = match local {
        LocalGeometry::Mesh(mesh) => {
            let projected = project_triangles(mesh, to_depth, mesh.triangles.len(), |_, _| [0; 4]);
            return Ok(projected.map(DepthShape::Mesh));
        }
        LocalGeometry::Solid(_) => {
            let faces = node.element().visible_faces(node, compute_eye(units.to_stage));
            Some(faces.into_iter().map(|corners| (corners.to_vec(), true)).collect())
        }
        _ => list_outlines(local, to_depth),
    };
    let Some(mut outlines) = outlines else {
        return Ok(Some(create_billboard(to_view * units.without_screen_offset(), DVec3::ZERO)));
    };
    for (points, is_closed) in &mut outlines {
        *points = project_outline(points, *is_closed || is_filled, to_depth);
        if is_axis(geometry.tree, leaf.id) {
            points.iter_mut().for_each(|point| point.z += AXIS_DEPTH_BIAS);
        }
    }
    geometry.budget.charge(outlines.iter().map(|(points, _)| 20 * points.len()).sum())?;

    let scale = (leaf.view * world.pixel_transform).determinant().abs().sqrt();
    let width = node.stroke().map_or(0.0, |_| node.get(Common::thickness).max(0.0));
    // A glow, a shadow or a morph paints outside the geometry.
    let inner = enclose_points(outlines.iter().flat_map(|(points, _)| points.iter().copied()));
    let overhangs =
        [inner.x0 - bounds.x0, inner.y0 - bounds.y0, bounds.x1 - inner.x1, bounds.y1 - inner.y1];
    let has_overhang =
        node.morph.is_some() || leaf.items.iter().any(|item| matches!(item, Item::Blur(_)));
    let radius = width * scale / 2.0;
    let margin = overhangs.into_iter().filter(|_| has_overhang).fold(radius, f64::max).min(1e4);
    if is_filled {
        let items = if has_overhang || has_content { &[] } else { &leaf.items[..] };
        let faces = match local {
            LocalGeometry::Solid(_) => {
                let faces =
                    outlines.iter().flat_map(|(points, _)| Face::from_corners(points[..].into()));
                let faces = Vec::from_iter(faces);
                let items = if faces.len() == outlines.len() { items } else { &[] };
                Some(create_faces(faces, margin, items))
            }
            _ => create_area(&outlines, margin, items),
        };
        if faces.is_some() {
            return Ok(faces);
        }
    }
    let has_arrowhead =
        leaf.items.iter().any(|item| matches!(item, Item::Shape { fill: Some(_), .. }));
    let extent = margin.max(if has_arrowhead { (4.0 + 1.1 * width) * scale } else { 0.0 });
    Ok(Some(DepthShape::Lines(Lines { segments: list_segments(&outlines), radius, extent })))
}

/// Whether node `id` is one of the arrows that its space adds as parts.
fn is_axis(tree: &SceneTree, id: NodeId) -> bool {
    tree.enclosing_space(id).is_some_and(|space| tree[space].span == tree[id].span)
}

/// An outline of one point has one segment, of no length.
pub fn list_segments(outlines: &[Outline]) -> Vec<[DVec3; 2]> {
    let segments = outlines.iter().flat_map(|(points, is_closed)| {
        let closing = points.last().zip(points.first()).filter(|_| *is_closed || points.len() == 1);
        let sides = points.windows(2).map(|side| [side[0], side[1]]);
        sides.chain(closing.map(|(&last, &first)| [last, first]))
    });
    segments.collect()
}

/// Each face takes the colour of its item, if `items` begin with plain fills of `faces`.
fn create_faces(mut faces: Vec<Face>, margin: f64, items: &[Item]) -> DepthShape {
    for (face, item) in faces.iter_mut().zip(items) {
        if let Item::Shape { fill: Some(Paint::Solid(colour)), .. } = item {
            face.colour = Some(*colour);
        }
    }
    DepthShape::Faces(Faces { faces, margin, tolerance: 0.0 })
}

/// The shape of filled `outlines`; `None` if they are so nearly edge-on that only a line shows.
fn create_area(outlines: &[Outline], margin: f64, items: &[Item]) -> Option<DepthShape> {
    let points = Vec::from_iter(outlines.iter().flat_map(|(points, _)| points.iter().copied()));
    // The areas of a figure of eight cancel, so the plane comes from three distant points.
    let &origin = points.first()?;
    let find_farthest = |distance: &dyn Fn(DVec3) -> f64| {
        points
            .iter()
            .copied()
            .max_by(|a, b| distance(*a - origin).total_cmp(&distance(*b - origin)))
    };
    let second = find_farthest(&|offset| offset.length_squared())?;
    let third = find_farthest(&|offset| offset.cross(second - origin).length_squared())?;
    let plane = Plane::from_polygon(&[origin, second, third]);
    let Some(plane) =
        plane.filter(|plane| points.iter().all(|&at| plane.distance_to(at).abs() < FLATNESS))
    else {
        return create_fan(outlines, &points).filter(|_| plane.is_some());
    };
    let hull = convex_hull(points.iter().map(|point| Point::new(point.x, point.y)).collect());
    let corners =
        hull.iter().map(|&Point { x, y }| DVec3::new(x, y, plane.depth_at((x, y).into())));
    let face = Face { corners: corners.collect(), plane, colour: None };
    let area = compute_normal(&face.corners).z / 2.0;
    if area <= margin.min(4.0) * enclose_points(points.iter().copied()).size().max_side() {
        return None;
    }
    let is_convex =
        outlines.len() == 1 && (compute_normal(&points).z.abs() / 2.0 - area).abs() < 1e-6 * area;
    Some(create_faces(vec![face], margin, if is_convex { items } else { &[] }))
}

/// The depth of filled `outlines` that are not flat: triangles from the mean of their `points`.
fn create_fan(outlines: &[Outline], points: &[DVec3]) -> Option<DepthShape> {
    let centre = points.iter().sum::<DVec3>() / points.len() as f64;
    let closed = Vec::from_iter(outlines.iter().map(|(points, _)| (points.clone(), true)));
    let triangles = list_segments(&closed).into_iter().map(|[from, to]| Triangle {
        corners: [centre, from, to].map(|corner| corner.as_vec3()),
        colours: Default::default(),
        patch: 0,
    });
    ProjectedMesh::new(triangles.collect(), FLATNESS).map(DepthShape::Mesh)
}
