//! `bars`.

use glam::DVec2;
use kurbo::Rect;

use super::plot::PlotElem;
use super::rect::RectElem;
use super::series::{get_symbol_style, read_fill_list, set_default_fill};
use crate::base::diagnostic::Result;
use crate::base::symbol::Symbol;
use crate::graphics::display_list::Geometry;
use crate::scene_graph::FrameContext;
use crate::scene_graph::build::{Builder, PartKey};
use crate::scene_graph::element::{DataExtent, Element, element};
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::ShapeStyle;
use crate::schema::{Anchored, Blending, ChildSpace, Common, ElementKind, Series, require_finite};
use crate::value::Value;

pub const ELEMENTS: &[ElementKind] = &[BarsElem::KIND];

/// In pixels: the width of a bar with its gap, outside a plot.
const DEFAULT_PITCH: f64 = 60.0;

element! {
    /// A bar chart or a histogram. Its children are `bar[i]`.
    pub struct BarsElem: "bars" {
        /// The heights: a list, or a map whose keys label the x axis. `none` leaves a bar out.
        values: Any, required, blending(Blending::Sum);
        /// The range of x that they fill. By default the plot's, or one unit each if that is `auto`.
        over: Range;
        /// The space between two bars: below 1 a fraction of their spacing, and otherwise pixels.
        gap: Number = 0.12, non_negative;
        /// Their colour, or a list with one for each.
        fill: Paints, inherited;
    }
    include: [Series];
    state: Categories;
    capabilities: {
        child_space: ChildSpace::Transparent,
        generates_children: true,
        passes_style: true,
        is_series: true,
        aliases: &["barchart", "bar_chart", "histogram"],
    };
}

/// The x and the label of each bar, if `values` is a map.
struct Categories(Vec<(Value, Value)>);

/// The height of each bar, or `None` for one that is left out.
fn read_heights(builder: &mut Builder, id: NodeId) -> Result<Vec<Option<f64>>> {
    let read = |height: &Value| match height {
        Value::None => Ok(None),
        _ => require_finite(height.as_number()?).map(Some),
    };
    let node = &builder.partial.tree[id];
    let heights = match node.get(BarsElem::values) {
        Some(Value::Map(map)) => map.0.values().map(read).collect(),
        Some(list) => list.items(builder.budget).and_then(|items| items.iter().map(read).collect()),
        None => Ok(Vec::new()),
    };
    heights.map_err(|error| node.attach_property_span(BarsElem::values, error))
}

impl Element for BarsElem {
    fn prepare(&self, node: &mut Node, context: FrameContext) {
        set_default_fill(node, context);
    }

    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        let heights = read_heights(builder, id)?;
        let (tree, count) = (&builder.partial.tree, heights.len() as f64);
        let (node, plot) = (&tree[id], tree.enclosing_plot(id).map(|plot| &tree[plot]));
        let (start, end) = match (node.get(Self::over), plot) {
            (Some(over), _) => over,
            (None, Some(plot)) if PlotElem::is_auto(plot, 0) => (0.0, count),
            (None, Some(plot)) => plot.get(PlotElem::x),
            (None, None) => (-DEFAULT_PITCH * count / 2.0, DEFAULT_PITCH * count / 2.0),
        };
        let (pitch, gap) = ((end - start) / count, node.get(Self::gap).max(0.0));
        let get_centre = |index: usize| start + pitch * (index as f64 + 0.5);
        let area = plot.filter(|_| gap >= 1.0).map(PlotElem::get_area);
        let get_width = |index: usize| {
            let unit = area.map_or(1.0, |area| {
                area.size().x * area.scales[0].compute_slope(get_centre(index))
            });
            let fraction = if gap < 1.0 { gap } else { (gap / (pitch * unit).abs()).min(0.9) };
            pitch.abs() * (1.0 - fraction)
        };
        let categories = match node.get(Self::values) {
            Some(Value::Map(map)) => {
                let keys = map.0.keys().enumerate();
                keys.map(|(index, key)| (get_centre(index).into(), key.value().clone())).collect()
            }
            _ => Vec::new(),
        };
        let fills = read_fill_list(node, heights.len())?.map(<[Value]>::to_vec);
        let name = Symbol::new("bar");
        for (index, height) in heights.into_iter().enumerate() {
            let Some(height) = height else { continue };
            let mut properties = vec![
                Common::at.with(DVec2::new(get_centre(index), 0.0)),
                RectElem::size.with(DVec2::new(get_width(index), height)),
                Anchored::anchor.with(DVec2::NEG_Y),
            ];
            properties.extend(fills.as_ref().map(|fills| Common::fill.with(fills[index].clone())));
            builder.add_part(RectElem::KIND, PartKey::Named(name, &[index.into()]), &properties)?;
        }
        let node = builder.node_mut(id);
        node.set(Self::over, Value::Range(start, end, false));
        node.set_state(Self::STATE, Categories(categories));
        Ok(())
    }

    fn data_extent(
        &self,
        builder: &mut Builder,
        id: NodeId,
        _: Option<(f64, f64)>,
    ) -> Result<Option<DataExtent>> {
        let (start, end) = builder.node(id).get(Self::over).unwrap_or_default();
        let points = [start, end].map(|x| DVec2::new(x, 0.0).extend(0.0)).into();
        Ok(Some(DataExtent { points, is_tight: [true; 2] }))
    }

    fn edge_axis_labels<'a>(&self, node: &'a Node) -> Option<&'a [(Value, Value)]> {
        node.state(Self::STATE).map(|labels| &labels.0[..])
    }

    fn legend_symbol(&self, node: &Node, font_size: f64) -> Option<(Geometry, ShapeStyle)> {
        let square = Rect::ZERO.inflate(0.4 * font_size, 0.4 * font_size);
        Some((Geometry::Rect(square, 0.0), get_symbol_style(node)))
    }
}
