//! Edge routing and label positioning, for nodes with known positions.

use std::cell::Cell;
use std::f64::consts::FRAC_PI_4;

use indexmap::IndexMap;
use kurbo::{CubicBez, ParamCurve, ParamCurveExtrema, Point, QuadBez, Rect, Shape, Size, Vec2};

use super::graph::{
    Graph, LABEL_MARGIN, LOOP_HEIGHT, LOOP_STEP, Layout, Node, Route, normalize_or_x, union_rects,
    unit_vector_at,
};
use super::labels::{LabelCandidate, half_extent_along, list_label_candidates, pad_label_rect};
use super::obstacles::{Obstacles, sample_curve};

/// Distance between the midpoints of parallel edges.
const LANE_SPACING: f64 = 24.0;
/// Minimum distance between an edge and a node.
const CLEARANCE: f64 = 8.0;
/// Above this edge count only one bend is tried, since wider ones hit other nodes.
const DENSE_EDGE_COUNT: usize = 500;
const ENTRY_LENGTH: f64 = 32.0;
/// Sides of a node in eighths of a turn, best first.
const LOOP_SIDES: [u8; 8] = [2, 6, 0, 4, 1, 3, 7, 5];
const ENTRY_SIDES: [u8; 8] = [4, 2, 3, 5, 6, 1, 7, 0];

struct Router<'a> {
    graph: &'a Graph,
    boxes: Vec<Rect>,
    obstacles: Obstacles<'a>,
    /// The boxes of containers, which only the edges of other nodes must avoid.
    containers: Option<Obstacles<'a>>,
    /// Lines matter only to labels, loops and the entry.
    tracks_lines: bool,
}

pub fn route_edges(graph: &Graph, nodes: Vec<Point>, cost_nanos: &Cell<f64>) -> Layout {
    let rect = |(&at, node): (&Point, &Node)| Rect::from_center_size(at, node.size);
    let boxes: Vec<_> = nodes.iter().zip(&graph.nodes).map(rect).collect();
    let leaves = graph.nodes.iter().filter(|node| node.title.is_none());
    let sizes = leaves.map(|node| node.size).chain(graph.edges.iter().map(|edge| edge.label));
    let mut obstacles = Obstacles::new(sizes.map(Size::max_side).fold(0.0, f64::max), cost_nanos);
    let mut containers = None;
    for (node, &rect) in graph.nodes.iter().zip(&boxes) {
        obstacles.add_box(node.get_title_rect(rect.center()).unwrap_or(rect));
        if node.title.is_some() {
            rect.path_segments(1.0).for_each(|side| obstacles.add_line(side.to_cubic()));
            let longest = || boxes.iter().map(|it| it.size().max_side()).fold(0.0, f64::max);
            containers.get_or_insert_with(|| Obstacles::new(longest(), cost_nanos)).add_box(rect);
        }
    }
    let tracks_lines = graph.entry.is_some()
        || graph.edges.iter().any(|edge| edge.from == edge.to || !edge.label.is_zero_area());
    let mut router = Router { graph, boxes, obstacles, containers, tracks_lines };

    let mut bundles = IndexMap::<_, Vec<_>>::new();
    for (index, edge) in graph.edges.iter().enumerate() {
        bundles.entry((edge.from.min(edge.to), edge.from.max(edge.to))).or_default().push(index);
    }
    let unrouted = CubicBez::new(Point::ZERO, Point::ZERO, Point::ZERO, Point::ZERO);
    let mut edges = vec![Route { curve: unrouted, label: Point::ZERO }; graph.edges.len()];
    let (loops, links): (Vec<_>, Vec<_>) = bundles.into_iter().partition(|((a, b), _)| a == b);
    links.into_iter().for_each(|(ends, bundle)| router.route_bundle(ends, bundle, &mut edges));
    let first_children =
        (1..nodes.len()).filter(|&node| graph.nodes[node].parent == Some(node - 1));
    let entries = graph.entry.into_iter().chain(first_children);
    let entries = Vec::from_iter(entries.map(|node| router.route_entry(node)));
    loops.iter().for_each(|((node, _), bundle)| router.route_loops(*node, bundle, &mut edges));
    for (edge, route) in graph.edges.iter().zip(&mut edges).filter(|(edge, _)| edge.from != edge.to)
    {
        route.label =
            router.position_label(edge.label, list_label_candidates(route.curve, edge.label));
    }

    let curves = edges.iter().map(|route| route.curve).chain(entries.iter().copied());
    let labels = graph
        .edges
        .iter()
        .zip(&edges)
        .map(|(edge, route)| Rect::from_center_size(route.label, edge.label));
    let curves = curves.map(|curve| ParamCurveExtrema::bounding_box(&curve));
    let bounds = union_rects(router.boxes.into_iter().chain(curves).chain(labels));
    let sizes = graph.nodes.iter().map(|node| node.size).collect();
    Layout { nodes, sizes, edges, entries, bounds, cost_nanos: cost_nanos.get() }
}

impl Router<'_> {
    /// Routes the edges between two nodes side by side, bent as little as clears the other nodes.
    fn route_bundle(
        &mut self,
        (a, b): (usize, usize),
        mut bundle: Vec<usize>,
        routes: &mut [Route],
    ) {
        let forwards = |edge: usize| self.graph.edges[edge].from == a;
        bundle.sort_by_key(|&edge| forwards(edge));
        let related = self.graph.list_ancestry(a).chain(self.graph.list_ancestry(b));
        let related = Vec::from_iter(related.map(|node| self.boxes[node]));
        let (is_inner, end) =
            (self.graph.list_ancestry(b).any(|it| it == a), self.boxes[b].center());
        let start = if is_inner { self.find_inner_start(a, b) } else { self.boxes[a].center() };
        let (left, length) = (normalize_or_x(end - start).turn_90(), (end - start).length());
        // The labels of inner edges lie between the lanes.
        let thickest =
            bundle.iter().map(|&edge| 2.0 * half_extent_along(self.graph.edges[edge].label, left));
        let lane = if bundle.len() > 2 {
            thickest.fold(LANE_SPACING / 2.0, f64::max) + LANE_SPACING / 2.0
        } else {
            LANE_SPACING
        };
        let curves = |bend: f64| -> Vec<CubicBez> {
            let arc = |index: usize| {
                let offset = bend + lane * (index as f64 - (bundle.len() - 1) as f64 / 2.0);
                let arc =
                    QuadBez::new(start, start.midpoint(end) + left * 2.0 * offset, end).raise();
                let (first, last) = (
                    if is_inner { 0.0 } else { self.find_exit_parameter(a, arc) },
                    1.0 - self.find_exit_parameter(b, reverse_cubic(arc)),
                );
                arc.subsegment(first..last.max(first))
            };
            (0..bundle.len()).map(arc).collect()
        };
        let is_clear = |curves: &Vec<CubicBez>| {
            !curves.iter().flat_map(|&curve| sample_curve(curve, 2.0 * CLEARANCE)).any(|point| {
                let near = Rect::from_center_size(point, (2.0 * CLEARANCE, 2.0 * CLEARANCE));
                self.obstacles.intersects_box(near, &[self.boxes[a], self.boxes[b]])
                    || self.containers.as_ref().is_some_and(|it| it.intersects_box(near, &related))
            })
        };
        let step = (length / 20.0).max(14.0);
        let max_steps = if self.graph.edges.len() > DENSE_EDGE_COUNT { 1 } else { 7 };
        let bends =
            (1..=max_steps).flat_map(|steps| [step, -step].map(|step| step * f64::from(steps)));
        let chosen = std::iter::once(0.0).chain(bends).map(curves).find(is_clear);
        for (&edge, curve) in bundle.iter().zip(chosen.unwrap_or_else(|| curves(0.0))) {
            routes[edge].curve = if forwards(edge) { curve } else { reverse_cubic(curve) };
            if self.tracks_lines {
                self.obstacles.add_line(curve);
            }
        }
    }

    /// Where an edge between `container` and its `descendant` meets the container: below the
    /// descendant, or above if only that is clear.
    fn find_inner_start(&self, container: usize, descendant: usize) -> Point {
        let (outer, inner) = (self.boxes[container], self.boxes[descendant]);
        let [below, above] = [outer.y0, outer.y1].map(|y| Point::new(inner.center().x, y));
        let is_clear = |start| {
            let corridor = Rect::from_points(start, inner.center()).inflate(CLEARANCE, 0.0);
            !self.obstacles.intersects_box(corridor, &[inner])
        };
        if !is_clear(below) && is_clear(above) { above } else { below }
    }

    /// The parameter at which `curve`, which starts inside `node`, crosses the outline.
    fn find_exit_parameter(&self, node: usize, curve: CubicBez) -> f64 {
        let outline = self.boxes[node].to_rounded_rect(self.graph.nodes[node].corner);
        let (mut inside, mut outside) = (0.0, 1.0);
        for _ in 0..24 {
            let middle = f64::midpoint(inside, outside);
            if outline.contains(curve.eval(middle)) { inside = middle } else { outside = middle }
        }
        outside
    }

    /// The point of the outline that lies in `direction` from the centre.
    fn find_boundary_point(&self, node: usize, direction: Vec2) -> Point {
        let rect = self.boxes[node];
        let ray = straight_cubic(rect.center(), rect.center() + direction * rect.size().max_side());
        ray.eval(self.find_exit_parameter(node, ray))
    }

    /// The first of `sides` on which `required_rects` overlap the fewest obstacles.
    fn find_clearest_side(
        &self,
        node: usize,
        sides: [u8; 8],
        required_rects: impl Fn(Vec2) -> Vec<Rect>,
    ) -> Vec2 {
        let directions = sides.map(|eighths| unit_vector_at(f64::from(eighths) * FRAC_PI_4));
        let cost = |&out: &Vec2| -> usize {
            let blocked =
                |rect| usize::from(self.obstacles.intersects_box(rect, &[self.boxes[node]]));
            required_rects(out)
                .into_iter()
                .map(|rect| 1000 * blocked(rect) + self.obstacles.count_line_cells(rect))
                .sum()
        };
        find_min_cost(directions.into_iter(), |out| Some(cost(out))).unwrap_or(directions[0])
    }

    fn route_entry(&mut self, node: usize) -> CubicBez {
        let arrow = |out| {
            straight_cubic(
                self.find_boundary_point(node, out) + out * ENTRY_LENGTH,
                self.find_boundary_point(node, out),
            )
        };
        let footprint = |out| {
            Rect::from_center_size(arrow(out).eval(0.4), (ENTRY_LENGTH * 0.8, ENTRY_LENGTH * 0.8))
        };
        let out = self.find_clearest_side(node, ENTRY_SIDES, |out| vec![footprint(out)]);
        let (arrow, footprint) = (arrow(out), footprint(out));
        self.obstacles.add_box(footprint);
        arrow
    }

    /// Nests the loops of `node` on its clearest side, with their labels stacked beyond them.
    fn route_loops(&mut self, node: usize, bundle: &[usize], routes: &mut [Route]) {
        let size = |edge: usize| self.graph.edges[edge].label;
        let height = |index: usize| LOOP_HEIGHT + LOOP_STEP * index as f64;
        let labels = |out: Vec2| -> Vec<Point> {
            let mut end = self.find_boundary_point(node, out) + out * height(bundle.len() - 1);
            let stack = |&edge: &usize| {
                let half = out * (half_extent_along(size(edge), out) + LABEL_MARGIN + 0.5);
                end += half * 2.0;
                end - half
            };
            bundle.iter().map(stack).collect()
        };
        let out = self.find_clearest_side(node, LOOP_SIDES, |out| {
            let ring = Rect::from_center_size(
                self.find_boundary_point(node, out) + out * LOOP_HEIGHT * 0.6,
                (26.0, 26.0),
            );
            let boxes =
                bundle.iter().zip(labels(out)).map(|(&edge, at)| pad_label_rect(at, size(edge)));
            boxes.chain([ring]).collect()
        });
        let (positions, top, left) =
            (labels(out), self.find_boundary_point(node, out), out.turn_90());
        for (index, (&edge, at)) in bundle.iter().zip(positions).enumerate() {
            let spread = (0.4 + 0.25 * index as f64).min(1.0);
            let endpoint = |side: f64| {
                self.find_boundary_point(node, normalize_or_x(out + left * side * spread))
            };
            let (start, end) = (endpoint(1.0), endpoint(-1.0));
            // A cubic rises three quarters of the way to its control points.
            let rise = (height(index) + (top - start.midpoint(end)).dot(out)) * 4.0 / 3.0;
            let flare = left * height(index) * 0.65;
            let curve =
                CubicBez::new(start, start + out * rise + flare, end + out * rise - flare, end);
            self.obstacles.add_line(curve);
            routes[edge] = Route {
                curve,
                label: self
                    .position_label(self.graph.edges[edge].label, vec![LabelCandidate { at, out }]),
            };
        }
    }

    /// Takes the free candidate with the lowest cost, or else a free position nearby.
    fn position_label(&mut self, size: Size, candidates: Vec<LabelCandidate>) -> Point {
        let best = candidates[0].at;
        if size.is_zero_area() {
            return best;
        }
        // A line through a label costs most; one close behind it could be misread as its edge.
        let cost = |&LabelCandidate { at, out }: &LabelCandidate| {
            let rect = Rect::from_center_size(at, size);
            (!self.obstacles.intersects_box(pad_label_rect(at, size), &[])).then(|| {
                let crowded =
                    self.obstacles.intersects_box(rect.inflate(CLEARANCE, CLEARANCE), &[]);
                let behind = self.obstacles.count_line_cells(rect + out * LANE_SPACING / 2.0);
                // Edges to a container and into it run close together, so the label's own edge,
                // which shares cells with `rect`, must not outweigh the other one.
                let core = if self.containers.is_some() { rect + out * 2.0 } else { rect };
                20 * self.obstacles.count_line_cells(core) + behind + 10 * usize::from(crowded)
            })
        };
        // The spiral grows exponentially, so it soon leaves even a dense graph.
        let spiral = (0..2000)
            .map(f64::from)
            .map(|turn| best + unit_vector_at(2.4 * turn) * 6.0 * libm::pow(1.04, turn));
        let nearby = || {
            spiral
                .into_iter()
                .find(|&at| !self.obstacles.intersects_box(pad_label_rect(at, size), &[]))
        };
        let at = find_min_cost(candidates.into_iter(), cost)
            .map(|candidate| candidate.at)
            .or_else(nearby)
            .unwrap_or(best);
        self.obstacles.add_box(Rect::from_center_size(at, size));
        at
    }
}

/// The first of `choices` with the minimum `cost`. Stops early at a cost of 0.
fn find_min_cost<T>(
    choices: impl Iterator<Item = T>,
    cost: impl Fn(&T) -> Option<usize>,
) -> Option<T> {
    let mut best = None;
    for choice in choices {
        match cost(&choice) {
            Some(0) => return Some(choice),
            Some(cost) if best.as_ref().is_none_or(|&(min_cost, _)| cost < min_cost) => {
                best = Some((cost, choice))
            }
            _ => {}
        }
    }
    best.map(|(_, choice)| choice)
}

fn straight_cubic(from: Point, to: Point) -> CubicBez {
    QuadBez::new(from, from.midpoint(to), to).raise()
}

fn reverse_cubic(CubicBez { p0, p1, p2, p3 }: CubicBez) -> CubicBez {
    CubicBez::new(p3, p2, p1, p0)
}
