use kurbo::{ParamCurve, Point, Rect, Size};
use proptest::prelude::*;

use super::*;
use crate::base::seeded_config;

const DISC: Node = Node { size: Size::new(40.0, 40.0), corner: 20.0, parent: None, title: None };

fn build_graph(nodes: usize, edges: &[(usize, usize)], label: Size) -> Graph {
    let edges = edges.iter().map(|&(from, to)| Edge { from: from % nodes, to: to % nodes, label });
    Graph { nodes: vec![DISC; nodes], edges: edges.collect(), entry: None }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..seeded_config() })]

    #[test]
    fn nothing_overlaps_and_edges_join_their_outlines(
        nodes in 1..9usize,
        edges in prop::collection::vec((0..9usize, 0..9usize), 0..16),
        width in 8.0..90.0,
        style in prop::sample::select(vec![LayoutStyle::Layered, LayoutStyle::Tree(vec![0], Vec::new()), LayoutStyle::Circle, LayoutStyle::Force]),
    ) {
        let graph = build_graph(nodes, &edges, Size::new(width, 18.0));
        let layout = graph.lay_out(&style, Some(Size::new(900.0, 500.0)));
        let discs = layout.nodes.iter().map(|&at| Rect::from_center_size(at, DISC.size));
        let labels = layout.edges.iter().map(|route| Rect::from_center_size(route.label, (width, 18.0)));
        let boxes: Vec<_> = discs.chain(labels).collect();
        for (index, &rect) in boxes.iter().enumerate() {
            prop_assert!(layout.bounds.contains_rect(rect));
            prop_assert!(!boxes[..index].iter().any(|other| other.overlaps(rect)));
        }
        for (index, (edge, route)) in graph.edges.iter().zip(&layout.edges).enumerate() {
            prop_assert!((route.curve.p0.distance(layout.nodes[edge.from]) - 20.0).abs() < 0.1);
            prop_assert!((route.curve.p3.distance(layout.nodes[edge.to]) - 20.0).abs() < 0.1);
            for (other, other_route) in graph.edges.iter().zip(&layout.edges).take(index) {
                if [(other.from, other.to), (other.to, other.from)].contains(&(edge.from, edge.to)) {
                    prop_assert!(other_route.curve.eval(0.5).distance(route.curve.eval(0.5)) > 10.0);
                }
            }
        }
    }
}

#[test]
fn acyclic_edges_point_right_and_avoid_nodes() {
    let graph = build_graph(3, &[(2, 1), (1, 0), (2, 0)], Size::ZERO);
    let layout = graph.lay_out(&LayoutStyle::Layered, None);
    assert!(layout.nodes[2].x < layout.nodes[1].x && layout.nodes[1].x < layout.nodes[0].x);
    assert!(layout.edges[2].curve.eval(0.5).distance(layout.nodes[1]) > 25.0);
}

#[test]
fn parent_is_centred_above_its_ordered_children() {
    let graph = build_graph(5, &[(0, 2), (0, 1), (2, 3), (2, 4)], Size::ZERO);
    let at = graph.lay_out(&LayoutStyle::Tree(vec![0], Vec::new()), None).nodes;
    assert!(at[2].x < at[1].x && at[3].x < at[4].x && at[0].y > at[2].y && at[2].y > at[3].y);
    assert!((at[0].x - at[1].midpoint(at[2]).x).abs() < 1e-9);
    assert!((at[2].x - at[3].midpoint(at[4]).x).abs() < 1e-9);
}

#[test]
fn long_chain_flows_down_to_fit_a_tall_size() {
    let chain: Vec<_> = (0..7).map(|node| (node, node + 1)).collect();
    let available_size = Size::new(200.0, 700.0);
    assert_eq!(
        build_graph(8, &chain, Size::ZERO)
            .lay_out(&LayoutStyle::Layered, Some(available_size))
            .compute_fit_scale(available_size),
        1.0
    );
}

#[test]
fn empty_graphs_and_coincident_nodes_give_finite_layouts() {
    assert_eq!(
        Graph::default().lay_out(&LayoutStyle::Layered, Some(Size::new(9.0, 9.0))).bounds,
        Rect::ZERO
    );
    let coincident = LayoutStyle::Fixed(vec![Point::ZERO; 2]);
    assert!(
        build_graph(2, &[(0, 1), (1, 1)], DISC.size).lay_out(&coincident, None).bounds.is_finite()
    );
}
