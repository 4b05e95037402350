//! Graph layout: computes node positions, edge routes and label positions. The y axis points up.
//!
//! A `LayoutStyle` positions the nodes. Routing is shared: each edge is one cubic that avoids the
//! other nodes, and each label takes the nearest free position beside its edge.

mod circle;
mod force;
mod graph;
mod labels;
mod layers;
mod nesting;
mod obstacles;
mod roots;
mod routes;
mod stress_terms;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::sync::Arc;

use kurbo::{Point, Rect, Size, Vec2};

use self::graph::union_rects;
use self::layers::Flow;
use crate::base::budget::Budget;
use crate::base::diagnostic::Result;
use crate::base::hash;
use crate::base::limits::NANOSECONDS;
use crate::graphics::resources::{Resource, Resources};

pub use self::graph::{Edge, Graph, Layout, LayoutStyle, Node, Side};
pub use self::roots::choose_roots;

/// Maximum factor by which gaps grow to fill the available size.
const MAX_STRETCH: f64 = 2.6;

impl Resource for Layout {
    fn byte_size(&self) -> usize {
        2 * size_of_val(&*self.nodes) + size_of_val(&*self.edges)
    }
}

impl Graph {
    /// Looks the layout up in `resources`, or computes it. Its cost is charged to `budget` in both
    /// cases, so that the result does not depend on the cache.
    pub fn lay_out_cached(
        &self,
        style: &LayoutStyle,
        available_size: Option<Size>,
        resources: &Resources,
        budget: &mut Budget,
    ) -> Result<Arc<Layout>> {
        let nodes = self.nodes.iter().flat_map(|node| {
            let (parent, title) =
                (node.parent.map_or(-1.0, |it| it as f64), node.title.unwrap_or_default());
            [node.size.width, node.size.height, parent, title.width, title.height]
        });
        let edges = self.edges.iter().flat_map(|edge| {
            [edge.from as f64, edge.to as f64, edge.label.width, edge.label.height]
        });
        let parameters_hash =
            hash::hash_str(&format!("{:?}", (self.nodes.len(), self.entry, style, available_size)));
        let key = nodes.chain(edges).fold(parameters_hash, hash::combine_number);
        let layout = resources.get_or_compute(key, || self.lay_out(style, available_size));
        budget
            .reserve(layout.cost_nanos)
            .map_err(|error| error.help("draw fewer edges, or shorter labels"))?;
        Ok(layout)
    }

    /// No label overlaps another or a node. The nodes spread out to fill `available_size`; a larger
    /// graph keeps its own size, for the caller to scale.
    fn lay_out(&self, style: &LayoutStyle, available_size: Option<Size>) -> Layout {
        let time = Cell::new(0.0);
        let routed = |positions| routes::route_edges(self, positions, &time);
        let compact = match style {
            LayoutStyle::Fixed(positions) => return routed(positions.clone()),
            _ if self.nodes.iter().any(|node| node.parent.is_some()) => {
                let (sized, positions) = nesting::arrange_levels(self, |level, is_top| {
                    let layout = level.lay_out(style, available_size.filter(|_| is_top));
                    time.set(time.get() + layout.cost_nanos);
                    layout
                });
                return routes::route_edges(&sized, positions, &time);
            }
            LayoutStyle::Circle => routed(circle::compute_positions(self)),
            LayoutStyle::Force => routed(force::compute_positions(self, &time)),
            LayoutStyle::Tree(roots, sides) => {
                routed(layers::compute_sided_tree_positions(self, roots, sides))
            }
            LayoutStyle::Layered | LayoutStyle::Ordered => {
                let mut ranked = self.clone();
                if *style == LayoutStyle::Ordered {
                    for Edge { from, to, .. } in &mut ranked.edges {
                        (*from, *to) = ((*from).min(*to), (*from).max(*to));
                    }
                }
                let across = routed(layers::compute_layered_positions(&ranked, Flow::Right));
                match available_size
                    .filter(|&available_size| across.compute_fit_scale(available_size) < 0.9)
                {
                    None => across,
                    Some(available_size) => {
                        let down = routed(layers::compute_layered_positions(&ranked, Flow::Down));
                        if down.compute_fit_scale(available_size)
                            > across.compute_fit_scale(available_size) * 1.1
                        {
                            down
                        } else {
                            across
                        }
                    }
                }
            }
        };
        if time.get() > NANOSECONDS {
            return Layout { cost_nanos: time.get(), ..compact };
        }
        let span = union_rects(compact.nodes.iter().map(|&at| Rect::from_points(at, at))).size();
        let slack = match available_size {
            Some(available_size) => {
                available_size / compact.compute_fit_scale(available_size) - compact.bounds.size()
            }
            None => span * 0.3,
        };
        let factor = |slack: f64, span: f64| (1.0 + slack / span.max(1.0)).clamp(1.0, MAX_STRETCH);
        let mut stretch =
            Vec2::new(factor(slack.width, span.width), factor(slack.height, span.height));
        if matches!(style, LayoutStyle::Circle | LayoutStyle::Force) {
            stretch = Vec2::splat(stretch.x.min(stretch.y));
        }
        // Arcs and labels move with the nodes, so the full stretch may overshoot.
        let stretched = |fraction: f64| {
            let Vec2 { x, y } = Vec2::splat(1.0).lerp(stretch, fraction);
            routed(compact.nodes.iter().map(|at| Point::new(at.x * x, at.y * y)).collect())
        };
        let fits = |layout: &Layout| {
            available_size.is_none_or(|available_size| {
                layout.compute_fit_scale(available_size)
                    >= compact.compute_fit_scale(available_size) * 0.999
            })
        };
        let best = [1.0, 0.85, 0.5].into_iter().map(stretched).find(fits).unwrap_or(compact);
        Layout { cost_nanos: time.get(), ..best }
    }
}
