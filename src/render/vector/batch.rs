//! The items that paint some pieces of one primitive.

use std::sync::Arc;

use kurbo::{Affine, BezPath, Point, Shape, Vec2};

use super::{LinePiece, Part, PartKind, SEAM_OVERLAP};
use crate::base::colour::Colour;
use crate::graphics::depth::{DepthGroup, DepthShape, Lines, Triangle};
use crate::graphics::display_list::{Geometry, Item, Paint, Stroke};
use crate::graphics::path_ops::polygon_path;

/// `batch` holds ascending indices into `parts`.
pub fn paint_batch(group: &DepthGroup, parts: &[Part], batch: &[usize]) -> Vec<Item> {
    let primitive = &group.primitives[parts[batch[0]].0];
    let (mut triangles, mut runs) = (Vec::new(), Vec::<LinePiece>::new());
    for &index in batch {
        match (parts[index].1, runs.last_mut()) {
            (PartKind::Whole, _) => return primitive.items.clone(),
            (PartKind::Triangle(triangle), _) => triangles.push(triangle),
            (PartKind::Line(piece), Some(run))
                if (run.segment_index, run.ends[1]) == (piece.segment_index, piece.ends[0]) =>
            {
                (run.ends[1], run.extensions[1]) = (piece.ends[1], piece.extensions[1]);
            }
            (PartKind::Line(piece), _) => runs.push(piece),
        }
    }
    match &primitive.shape {
        DepthShape::Lines(lines) => paint_line_runs(lines, &primitive.items, &runs),
        _ => paint_triangles(&triangles),
    }
}

fn create_path_item(path: BezPath, fill: Option<Paint>, stroke: Option<Stroke>) -> Item {
    Item::Shape {
        geometry: Geometry::Path(Arc::new(path)),
        transform: Affine::IDENTITY,
        fill,
        stroke,
    }
}

/// The colour of `items`, if they are just one plain stroke along all of `lines`.
fn find_plain_stroke(lines: &Lines, items: &[Item]) -> Option<Colour> {
    let [Item::Shape { geometry, transform, fill: None, stroke: Some(stroke) }] = items else {
        return None;
    };
    let Stroke { paint: Paint::Solid(colour), dash: None, .. } = *stroke else { return None };
    let length: f64 = lines.segments.iter().map(|[from, to]| (to - from).truncate().length()).sum();
    let is_whole = ((*transform * geometry.to_path()).perimeter(0.01) - length).abs() < 0.5;
    is_whole.then_some(colour)
}

/// Strokes `runs`, or else clips all `items` to them, which keeps dashes and arrowheads in place.
fn paint_line_runs(lines: &Lines, items: &[Item], runs: &[LinePiece]) -> Vec<Item> {
    let mut path = BezPath::new();
    if let Some(colour) = find_plain_stroke(lines, items) {
        for &LinePiece { ends: [from, to], .. } in runs {
            if path.current_position().is_none_or(|last| last.distance(from) > 1e-6) {
                path.move_to(from);
            }
            path.line_to(to);
        }
        return vec![create_path_item(path, None, Some(Stroke::new(colour, 2.0 * lines.radius)))];
    }
    for &LinePiece { ends: [from, to], extensions: [back, on], .. } in runs {
        let along = if from == to { Vec2::new(1.0, 0.0) } else { (to - from).normalize() };
        let (from, to, side) =
            (from - along * back, to + along * on, along.turn_90() * (lines.extent + 0.5));
        path.extend(polygon_path([from - side, to - side, to + side, from + side]));
    }
    let clip = Some((Geometry::Path(Arc::new(path)), Affine::IDENTITY));
    [&[Item::BeginGroup { opacity: 1.0, clip }], items, &[Item::EndGroup]].concat()
}

/// Each triangle has its mean colour. Their strokes overlap, so they fade as one layer.
fn paint_triangles(triangles: &[Triangle]) -> Vec<Item> {
    let sum_channel = |triangle: &Triangle, channel: usize| {
        triangle.colours.iter().map(|colour| f32::from(colour[channel])).sum::<f32>()
    };
    let mut items = Vec::new();
    for run in triangles.chunk_by(|a, b| sum_channel(a, 3) == sum_channel(b, 3)) {
        let alpha = sum_channel(&run[0], 3);
        let (opacity, is_layer) = (alpha / (3.0 * 255.0), alpha < 3.0 * 255.0);
        items.extend(is_layer.then_some(Item::BeginGroup { opacity, clip: None }));
        items.extend(run.iter().filter(|_| alpha > 0.0).map(|triangle| {
            let colour = Colour([0, 1, 2, 3].map(|channel| sum_channel(triangle, channel) / alpha));
            let corners =
                triangle.corners.map(|corner| Point::new(corner.x.into(), corner.y.into()));
            let stroke = Some(Stroke::new(colour, 2.0 * SEAM_OVERLAP));
            create_path_item(polygon_path(corners), Some(colour.into()), stroke)
        }));
        items.extend(is_layer.then_some(Item::EndGroup));
    }
    items
}
