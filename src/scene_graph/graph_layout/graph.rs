//! The input and the output of a graph layout.

use kurbo::{CubicBez, Point, Rect, Size, Vec2};

/// Minimum distance between two nodes.
pub const NODE_GAP: f64 = 26.0;
/// Height of a node's first loop, and the increment for each further loop.
pub const LOOP_HEIGHT: f64 = 24.0;
pub const LOOP_STEP: f64 = 13.0;
/// Clearance around a label.
pub const LABEL_MARGIN: f64 = 3.0;

/// A rounded rectangle, or a circle at the maximum `corner` radius.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Node {
    pub size: Size,
    pub corner: f64,
    /// The earlier node that contains this one.
    pub parent: Option<usize>,
    /// For a container, the size of the title in its top left corner. The layout computes its `size`.
    pub title: Option<Size>,
}

impl Node {
    pub fn get_title_rect(&self, centre: Point) -> Option<Rect> {
        let (outline, title) = (Rect::from_center_size(centre, self.size), self.title?);
        Some(Rect::from_origin_size((outline.x0, outline.y1 - title.height), title))
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Edge {
    pub from: usize,
    pub to: usize,
    /// Zero for no label.
    pub label: Size,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Graph {
    pub nodes: Vec<Node>,
    pub edges: Vec<Edge>,
    /// The target of the entry arrow, which has no source node.
    pub entry: Option<usize>,
}

/// Where a child of a tree lies, relative to its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Left,
    Middle,
    Right,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LayoutStyle {
    /// In layers along the edges: from left to right, or downwards if only that fits.
    Layered,
    /// Like `Layered`, with each node in a later layer than its lower-numbered neighbours.
    Ordered,
    /// Downwards from these roots, each parent over the middle of its children. The sides are
    /// those of the edges, in order; missing ones are `Middle`.
    Tree(Vec<usize>, Vec<Side>),
    /// With distances as close as possible to the numbers of edges between the nodes.
    Force,
    /// Clockwise from the top.
    Circle,
    /// At these positions.
    Fixed(Vec<Point>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Route {
    /// From outline to outline.
    pub curve: CubicBez,
    /// The label's centre.
    pub label: Point,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub nodes: Vec<Point>,
    pub sizes: Vec<Size>,
    pub edges: Vec<Route>,
    /// The entry arrow of the graph, and that of each container's first child.
    pub entries: Vec<CubicBez>,
    /// Of all nodes, routes and labels.
    pub bounds: Rect,
    /// Estimated computation time. If it exceeds the time limit, the layout is incomplete.
    pub cost_nanos: f64,
}

impl Layout {
    /// The scale factor, at most 1, that fits `bounds` into `available_size`.
    pub fn compute_fit_scale(&self, available_size: Size) -> f64 {
        (available_size.width / self.bounds.width())
            .min(available_size.height / self.bounds.height())
            .min(1.0)
    }
}

impl Graph {
    /// For each node, the size of its loops and their labels, stacked above it.
    pub(super) fn compute_loop_sizes(&self) -> Vec<Size> {
        let mut sizes = vec![Size::ZERO; self.nodes.len()];
        for edge in self.edges.iter().filter(|edge| edge.from == edge.to) {
            let size = &mut sizes[edge.from];
            size.height += if size.height == 0.0 { LOOP_HEIGHT } else { LOOP_STEP };
            size.height += edge.label.height + 2.0 * LABEL_MARGIN;
            size.width = size.width.max(edge.label.width);
        }
        sizes
    }

    /// `node`, and then the containers around it from the inside out.
    pub(super) fn list_ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    pub(super) fn links(&self) -> impl Iterator<Item = &Edge> {
        self.edges.iter().filter(|edge| edge.from != edge.to)
    }
}

pub fn union_rects(rects: impl Iterator<Item = Rect>) -> Rect {
    rects.reduce(|all, rect| all.union(rect)).unwrap_or_default()
}

/// Uses `libm`, so that the result is the same on every platform.
pub fn unit_vector_at(angle: f64) -> Vec2 {
    Vec2::new(libm::cos(angle), libm::sin(angle))
}

pub fn normalize_or_x(vector: Vec2) -> Vec2 {
    if vector.length() > 0.0 { vector / vector.length() } else { Vec2::new(1.0, 0.0) }
}
