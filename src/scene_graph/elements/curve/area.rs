//! The area between a curve and its `under`.

use std::sync::Arc;

use glam::DVec3;

use crate::scene_graph::local_geometry::Polyline;

/// What bounds the area on the side away from the curve.
pub enum Baseline {
    Level(f64),
    /// The pieces of a function's graph.
    Graph(Arc<[Polyline]>),
}

/// The part of the graph `points` whose x is from `low` to `high`, in ascending order.
pub fn slice_graph(points: &[DVec3], (low, high): (f64, f64)) -> Vec<DVec3> {
    let mut points = points.to_vec();
    if points.first().zip(points.last()).is_some_and(|(first, last)| first.x > last.x) {
        points.reverse();
    }
    let start = points.partition_point(|point| point.x < low);
    let end = points.partition_point(|point| point.x <= high);
    let find_cut = |index: usize, x: f64| {
        let (a, b) = (points.get(index.checked_sub(1)?)?, points.get(index)?);
        Some(a.lerp(*b, (x - a.x) / (b.x - a.x)))
    };
    let inner = points[start..end.max(start)].iter().copied();
    find_cut(start, low).into_iter().chain(inner).chain(find_cut(end, high)).collect()
}

fn get_x_range(points: &[DVec3]) -> Option<(f64, f64)> {
    let (first, last) = (points.first()?.x, points.last()?.x);
    Some((first.min(last), first.max(last)))
}

impl Baseline {
    /// The outlines of the area between it and one piece of a curve, where both are defined. Only
    /// a graph has a graph as its baseline.
    pub fn build_outlines(&self, points: &[DVec3]) -> Vec<Vec<DVec3>> {
        let Some((low, high)) = get_x_range(points) else { return Vec::new() };
        let (first, last) = (points[0], points[points.len() - 1]);
        let pieces = match self {
            &Self::Level(y) => return vec![[points, &[last.with_y(y), first.with_y(y)]].concat()],
            Self::Graph(pieces) => pieces,
        };
        let build_outline = |piece: &Polyline| {
            let (start, end) = get_x_range(&piece.points)?;
            let shared = Some((low.max(start), high.min(end))).filter(|(low, high)| low < high)?;
            let bottom = slice_graph(&piece.points, shared).into_iter().rev();
            Some(slice_graph(points, shared).into_iter().chain(bottom).collect())
        };
        pieces.iter().filter_map(build_outline).collect()
    }
}
