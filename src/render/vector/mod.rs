//! Converts a depth group to ordinary items, for back ends that have no depth buffer.

mod batch;

use std::sync::Arc;

use glam::DVec3;
use kurbo::{Affine, Point, Rect, Size, Vec2};

use self::batch::paint_batch;
use super::cpu::CpuRenderer;
use crate::graphics::bitmap::Bitmap;
use crate::graphics::depth::{
    DepthGroup, DepthShape, Faces, Lines, Order, Primitive, Triangle, compare_primitives,
    enclose_points, find_components, list_overlaps,
};
use crate::graphics::display_list::{DisplayList, Item, Paint};

/// In stage pixels: lines are ordered in pieces of this length, so they can pass through a surface.
const PIECE_LENGTH: f64 = 2.0;
/// In stage pixels: how far neighbouring triangles and pieces overlap, so that no seam shows.
const SEAM_OVERLAP: f64 = 0.35;
const MIN_TRIANGLE_HEIGHT: f64 = 0.75;
const MAX_PIECES: usize = 300_000;
const MAX_OVERLAPS_PER_PIECE: usize = 100;
/// The pixels of a bitmap along one pixel of the output, and along its longer side at most.
const BITMAP_OVERSAMPLING: f64 = 2.0;
const MAX_BITMAP_SIDE: f64 = 4096.0;

/// The items that paint [`Item::Depth`] inside `visible`, on a stage that the output enlarges by
/// `scale`. They are shapes if its triangles, faces and lines have an exact paint order, and otherwise
/// one bitmap. They may hold further depth groups.
pub fn flatten_depth_group(
    group: &Arc<DepthGroup>,
    transform: Affine,
    visible: Rect,
    scale: f64,
) -> Vec<Item> {
    let visible = transform.inverse().transform_rect_bbox(visible).intersect(group.bounds);
    if visible.is_zero_area() || !visible.is_finite() {
        return Vec::new();
    }
    let scale = scale * transform.determinant().abs().sqrt();
    let items = split_primitives(group, visible).and_then(|(pieces, parts)| {
        let batches = sort_pieces(&pieces, &parts)?;
        Some(batches.iter().flat_map(|batch| paint_batch(group, &parts, batch)).collect())
    });
    let mut items = items.unwrap_or_else(|| vec![rasterise_group(group, visible, scale)]);
    items.iter_mut().for_each(|item| item.apply_transform(transform));
    items
}

/// The index of a piece's primitive, and the part of that primitive which it is.
type Part = (usize, PartKind);

#[derive(Clone, Copy)]
enum PartKind {
    Whole,
    Triangle(Triangle),
    Line(LinePiece),
}

#[derive(Clone, Copy)]
struct LinePiece {
    segment_index: usize,
    ends: [Point; 2],
    /// How far its clip extends past each end, which covers a join or a cap.
    extensions: [f64; 2],
}

/// Whether `triangle` is too thin on the stage for its order to show.
fn is_sliver(triangle: &Triangle) -> bool {
    let [a, b, c] = triangle.corners.map(|corner| corner.truncate());
    f64::from((b - a).perp_dot(c - a).abs())
        < MIN_TRIANGLE_HEIGHT * triangle.compute_bounds().size().max_side()
}

/// `None` if there are too many pieces.
fn split_primitives(group: &DepthGroup, visible: Rect) -> Option<(Vec<Primitive>, Vec<Part>)> {
    let (mut pieces, mut parts) = (Vec::new(), Vec::new());
    for (index, primitive) in group.primitives.iter().enumerate() {
        let mut add = |shape, bounds: Rect, kind| {
            if bounds.overlaps(visible) {
                pieces.push(Primitive { shape, items: Vec::new(), bounds });
                parts.push((index, kind));
            }
            (pieces.len() <= MAX_PIECES).then_some(())
        };
        match &primitive.shape {
            DepthShape::Mesh(mesh) if primitive.items.is_empty() => {
                for &triangle in mesh.triangles.iter() {
                    let Some(face) = triangle.to_face() else { continue };
                    let bounds = enclose_points(face.corners.iter().copied());
                    let faces = Faces { faces: vec![face], margin: 0.0, tolerance: mesh.tolerance };
                    add(DepthShape::Faces(faces), bounds, PartKind::Triangle(triangle))?;
                }
            }
            DepthShape::Lines(lines) => {
                for segment_index in 0..lines.segments.len() {
                    for (ends, extensions) in split_segment(lines, segment_index) {
                        let bounds = enclose_points(ends).inflate(lines.extent, lines.extent);
                        let piece = DepthShape::Lines(Lines { segments: vec![ends], ..*lines });
                        let ends = ends.map(|end| Point::new(end.x, end.y));
                        add(
                            piece,
                            bounds,
                            PartKind::Line(LinePiece { segment_index, ends, extensions }),
                        )?;
                    }
                }
            }
            shape => add(shape.clone(), primitive.bounds, PartKind::Whole)?,
        }
    }
    Some((pieces, parts))
}

/// The pieces of a segment, each with its [`LinePiece::extensions`].
fn split_segment(lines: &Lines, index: usize) -> impl Iterator<Item = ([DVec3; 2], [f64; 2])> {
    let get_direction =
        |[from, to]: [DVec3; 2]| (to - from).truncate().normalize_or(glam::DVec2::X);
    let [from, to] = lines.segments[index];
    let direction = get_direction([from, to]);
    let previous = lines.segments[..index].last().filter(|other| other[1] == from);
    let following = lines.segments.get(index + 1).filter(|other| other[0] == to);
    let [back, on] = [previous, following].map(|other| {
        lines.extent * other.map_or(1.0, |&other| get_direction(other).distance(direction).min(1.0))
    });
    let count = ((to - from).truncate().length() / PIECE_LENGTH).ceil().clamp(1.0, 4000.0) as usize;
    (0..count).map(move |piece| {
        let ends = [piece, piece + 1].map(|step| from.lerp(to, step as f64 / count as f64));
        let (back, on) = (back * f64::from(piece == 0), on * f64::from(piece + 1 == count));
        (ends, [back + SEAM_OVERLAP, on + SEAM_OVERLAP])
    })
}

/// The indices of the pieces from far to near, in batches that belong to one primitive each and do
/// not overlap themselves. `None` if there is no such order.
fn sort_pieces(pieces: &[Primitive], parts: &[Part]) -> Option<Vec<Vec<usize>>> {
    let is_line = |index: usize| matches!(parts[index].1, PartKind::Line(..));
    let is_area = |index: usize| match &parts[index].1 {
        PartKind::Triangle(triangle) => !is_sliver(triangle),
        _ => matches!(pieces[index].shape, DepthShape::Faces(_) | DepthShape::Mesh(_)),
    };
    let mut predecessors = vec![Vec::new(); pieces.len()];
    for [first, second] in list_overlaps(pieces, MAX_OVERLAPS_PER_PIECE)? {
        if is_line(first) && parts[first].0 == parts[second].0 {
            continue;
        }
        match compare_primitives(&pieces[first], &pieces[second]) {
            Order::Behind | Order::Coincident => predecessors[second].push(first),
            Order::InFront => predecessors[first].push(second),
            // A piece of a line is short, and the slivers at the boundary of a surface may overlap.
            Order::Crossing if is_line(first) || is_line(second) => {}
            Order::Crossing
                if parts[first].0 == parts[second].0 && !(is_area(first) && is_area(second)) => {}
            Order::Crossing => return None,
            Order::Disjoint => {}
        }
    }
    // A line, a billboard or a sliver that lies on a fold can close a cycle; it then stays visible.
    for component in find_components(&predecessors).iter().filter(|component| component.len() > 1) {
        for &member in component {
            predecessors[member]
                .retain(|&other| is_area(other) || component.binary_search(&other).is_err());
        }
    }

    // Kahn's algorithm. Lines wait until nothing else is ready, since each batch repeats their items.
    let mut successors = vec![Vec::new(); pieces.len()];
    for (index, others) in predecessors.iter().enumerate() {
        others.iter().for_each(|&other| successors[other].push(index));
    }
    let mut in_degrees = Vec::from_iter(predecessors.iter().map(Vec::len));
    let (mut ready, mut batches) = ([Vec::new(), Vec::new()], Vec::new());
    for index in (0..pieces.len()).filter(|&index| in_degrees[index] == 0) {
        ready[usize::from(is_line(index))].push(index);
    }
    while let Some(mut wave) = ready.iter_mut().find(|wave| !wave.is_empty()).map(std::mem::take) {
        wave.sort_unstable();
        for &next in wave.iter().flat_map(|&index| &successors[index]) {
            in_degrees[next] -= 1;
            if in_degrees[next] == 0 {
                ready[usize::from(is_line(next))].push(next);
            }
        }
        batches.extend(wave.chunk_by(|&a, &b| parts[a].0 == parts[b].0).map(<[usize]>::to_vec));
    }
    in_degrees.iter().all(|&in_degree| in_degree == 0).then_some(batches)
}

fn rasterise_group(group: &Arc<DepthGroup>, visible: Rect, scale: f64) -> Item {
    let scale = (scale * BITMAP_OVERSAMPLING).min(MAX_BITMAP_SIDE / visible.size().max_side());
    let (size, centre): (Size, Vec2) =
        ((visible.size() * scale).ceil(), visible.center().to_vec2());
    let transform = Affine::scale(scale).pre_translate(-centre);
    let (width, height) = (size.width as u32, size.height as u32);
    let mut renderer = CpuRenderer::new(width, height);
    renderer.draw(&DisplayList {
        size,
        background: Paint::TRANSPARENT,
        pixel_art: false,
        items: vec![Item::Depth { group: group.clone(), transform }],
        overlay: Vec::new(),
    });
    let bitmap = Arc::new(Bitmap { width, height, pixels: renderer.pixels().to_vec() });
    Item::Image {
        source: bitmap.rect(),
        bitmap,
        transform: transform.inverse(),
        opacity: 1.0,
        smooth: true,
    }
}
