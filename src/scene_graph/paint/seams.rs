//! Closes the seams between abutting fills.
//!
//! Two antialiased edges that each cover half of a pixel leave a quarter of it to the background. So
//! the shared sides of axis-aligned rectangles snap to device pixels, and any other opaque polygon
//! extends under the neighbours that are painted after it.

use std::sync::Arc;

use kurbo::{Affine, PathEl, Point, Rect};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::graphics::display_list::{Geometry, Item};
use crate::scene_graph::local_geometry::polygon_path;

/// In stage pixels: the distance up to which two edges coincide.
const TOLERANCE: f64 = 1e-3;
/// In stage pixels: how far a polygon extends under its neighbour.
const UNDERLAP: f64 = 1.5;
/// More shapes than this are searched only if two consecutive ones share a vertex, as in any tiling
/// that a loop generates. A crowd of separate shapes then costs one pass.
const MAX_UNCONDITIONAL_SHAPES: usize = 64;
const MAX_VERTICES: usize = 64;

type Vertices = SmallVec<Point, 4>;

pub fn close_seams(items: &mut [Item]) {
    let (mut previous, mut shape_count) = (Vertices::new(), 0);
    let has_contact = items.iter().filter_map(list_vertices).any(|vertices| {
        shape_count += 1;
        let is_shared =
            |a: &Point| previous.iter().any(|b| a.distance_squared(*b) < TOLERANCE.powi(2));
        let has_contact = vertices.iter().any(is_shared);
        previous = vertices;
        has_contact
    });
    if has_contact || (2..=MAX_UNCONDITIONAL_SHAPES).contains(&shape_count) {
        snap_rectangles(items);
        // A neighbour in another group may be translucent or clipped.
        items
            .split_mut(|item| matches!(item, Item::BeginGroup { .. } | Item::EndGroup))
            .for_each(extend_polygons);
    }
}

/// The vertices on the stage, if `item` is a filled polygon without a stroke.
fn list_vertices(item: &Item) -> Option<Vertices> {
    let Item::Shape { geometry, transform, fill: Some(_), stroke: None } = item else {
        return None;
    };
    match geometry {
        &Geometry::Rect(Rect { x0, y0, x1, y1 }, 0.0) => {
            let corners = [(x0, y0), (x1, y0), (x1, y1), (x0, y1)];
            Some(Vertices::inline(corners.map(|corner| *transform * Point::from(corner))))
        }
        Geometry::Path(path) if path.elements().len() <= MAX_VERTICES => {
            let [PathEl::MoveTo(first), sides @ .., PathEl::ClosePath] = path.elements() else {
                return None;
            };
            let ends = sides.iter().map(|side| match side {
                PathEl::LineTo(end) => Some(*transform * *end),
                _ => None,
            });
            [Some(*transform * *first)].into_iter().chain(ends).collect()
        }
        _ => None,
    }
}

/// One side of an axis-aligned rectangle.
struct Side {
    coordinate: f64,
    start: f64,
    end: f64,
    rect_index: usize,
    /// Its index in x0, y0, x1, y1.
    side_index: usize,
}

/// Converts the axis-aligned rectangles that share part of a side to [`Geometry::Tile`].
fn snap_rectangles(items: &mut [Item]) {
    let rects = items.iter_mut().filter_map(|item| {
        let Item::Shape { geometry, transform, fill: Some(fill), stroke: None } = item else {
            return None;
        };
        let Geometry::Rect(rect, 0.0) = *geometry else { return None };
        let [a, b, c, d, ..] = transform.as_coeffs().map(f64::abs);
        let Rect { x0, y0, x1, y1 } = transform.transform_rect_bbox(rect);
        let is_aligned = (b + c).min(a + d) <= 1e-9 * (a + b + c + d);
        is_aligned.then_some(((geometry, fill), transform, [x0, y0, x1, y1], [false; 4]))
    });
    let mut rects = Vec::from_iter(rects);
    for axis in 0..2 {
        let mut sides = Vec::with_capacity(2 * rects.len());
        for (rect_index, (_, _, bounds, _)) in rects.iter().enumerate() {
            sides.extend([axis, axis + 2].map(|side_index| Side {
                coordinate: bounds[side_index],
                start: bounds[1 - axis],
                end: bounds[3 - axis],
                rect_index,
                side_index,
            }));
        }
        sides.sort_unstable_by(|a, b| a.coordinate.total_cmp(&b.coordinate));
        for collinear in sides.chunk_by_mut(|a, b| b.coordinate - a.coordinate < TOLERANCE) {
            // One value for all, so that rounding errors cannot snap them to different pixels.
            let coordinate = collinear[0].coordinate;
            collinear.sort_unstable_by(|a, b| a.start.total_cmp(&b.start));
            // For each facing, the side so far that ends last.
            let mut longest: [Option<&Side>; 2] = [None; 2];
            for side in &*collinear {
                let facing = side.side_index / 2;
                let opposite = longest[1 - facing].filter(|other| {
                    other.end > side.start + TOLERANCE && other.rect_index != side.rect_index
                });
                for side in opposite.into_iter().flat_map(|other| [side, other]) {
                    let (_, _, bounds, is_snapped) = &mut rects[side.rect_index];
                    (bounds[side.side_index], is_snapped[side.side_index]) = (coordinate, true);
                }
                if longest[facing].is_none_or(|other| other.end < side.end) {
                    longest[facing] = Some(side);
                }
            }
        }
    }
    for ((geometry, fill), transform, [x0, y0, x1, y1], is_snapped) in rects {
        if is_snapped.contains(&true) {
            *geometry = Geometry::Tile(Rect::new(x0, y0, x1, y1), is_snapped);
            (*fill, *transform) = (fill.apply_transform(*transform), Affine::IDENTITY);
        }
    }
}

/// Extends each opaque polygon under the later ones with which it shares a whole edge.
fn extend_polygons(items: &mut [Item]) {
    // The offset keeps round coordinates away from the boundaries of the quantisation.
    let quantise =
        |point: Point| [point.x, point.y].map(|x| (x / TOLERANCE + 0.371).floor() as i64);
    // The anticlockwise edges of the later polygons, with the underlap that each can cover.
    let mut later_edges = FxHashMap::<[[i64; 2]; 2], f64>::default();
    // For each vertex, its polygons minus its shared edges: 0 once polygons surround it.
    let mut gap_counts = FxHashMap::<[i64; 2], i32>::default();
    for item in items.iter_mut().rev() {
        let Some(mut vertices) = list_vertices(item) else { continue };
        let Item::Shape { geometry, transform, fill: Some(fill), .. } = item else { continue };
        if !fill.is_opaque() {
            continue;
        }
        let count = vertices.len();
        let cross =
            |index: usize| vertices[index].to_vec2().cross(vertices[(index + 1) % count].to_vec2());
        let area = (0..count).map(cross).sum::<f64>() / 2.0;
        if area < 0.0 {
            vertices.reverse();
        }
        let edges = || (0..count).map(|index| [vertices[index], vertices[(index + 1) % count]]);
        let underlaps: SmallVec<_, 4> =
            edges().map(|[from, to]| later_edges.get(&[to, from].map(quantise)).copied()).collect();
        let is_surrounded = |index: usize| {
            let adjacent = [underlaps[index], underlaps[(index + count - 1) % count]];
            let gap_count = gap_counts.entry(quantise(vertices[index])).or_default();
            *gap_count += 1 - adjacent.iter().flatten().count() as i32;
            *gap_count == 0 && !adjacent.contains(&None)
        };
        let is_surrounded: SmallVec<_, 4> = (0..count).map(is_surrounded).collect();
        let mut extended = SmallVec::<Point, 12>::new();
        for (index, [from, to]) in edges().enumerate() {
            extended.extend((!is_surrounded[index]).then_some(from));
            if let Some(underlap) = underlaps[index] {
                // The extension covers a surrounded vertex, and tapers towards any other.
                let along = (to - from).normalize() * underlap;
                let inset =
                    |index: usize| if is_surrounded[index % count] { -along } else { along };
                let outwards = -along.turn_90();
                extended.extend([from + inset(index) + outwards, to - inset(index + 1) + outwards]);
            }
        }
        for [from, to] in edges().filter(|[from, to]| from.distance(*to) > TOLERANCE) {
            let length = from.distance(to);
            let underlap = UNDERLAP.min(length / 2.0).min(area.abs() / length / 4.0);
            later_edges.insert([from, to].map(quantise), underlap);
        }
        if underlaps.iter().any(Option::is_some) {
            *fill = fill.apply_transform(*transform);
            (*geometry, *transform) =
                (Geometry::Path(Arc::new(polygon_path(extended))), Affine::IDENTITY);
        }
    }
}
