//! `contours`.

use std::sync::Arc;

use super::field::isolines::ScalarGrid;
use super::field::{Field, FieldKind, FieldRanges, Region};
use super::plot::PlotElem;
use super::sampled_function::SampledFunction;
use crate::base::budget::Budget;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::display_list::Geometry;
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{DataExtent, Element, InspectedField, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::{LocalGeometry, Polyline, SampledCurve};
use crate::scene_graph::node::{Node, NodeId};
use crate::scene_graph::paint::{EffectState, Painter, ShapeStyle};
use crate::scene_graph::transform::invert;
use crate::schema::{Blending, DefaultPaint, ElementKind, Series, require_finite};
use crate::value::Value;

pub const ELEMENTS: &[ElementKind] = &[ContoursElem::KIND];

const MAX_LEVELS: usize = 1000;

element! {
    /// The curves along which a function of x and y has the same value.
    pub struct ContoursElem: "contours" {
        /// A function of x and y that gives a number.
        value: Function, required, parameters("(x, y)");
        /// A list of values, or how many to space evenly between the least and the greatest.
        levels: Any = 10.0, blending(Blending::Sum);
        /// Colours the curves by their level, instead of by `stroke`.
        colormap: Colormap;
    }
    include: [FieldRanges, Series];
    state: SampledFunction<Vec<Contour>>;
    capabilities: { default_paint: DefaultPaint::Stroked, is_series: true, aliases: &["contour"] };
}

#[derive(Clone, PartialEq)]
struct Contour {
    /// Its level, as a fraction of the way from the lowest to the highest.
    fraction: f64,
    pieces: Vec<Polyline>,
}

#[derive(Debug)]
enum Levels {
    Count(usize),
    Listed(Vec<f64>),
}

fn read_levels(node: &Node, budget: &mut Budget) -> Result<Levels> {
    let levels = match node.get(ContoursElem::levels) {
        &Value::Number(count) if count >= 0.0 => Levels::Count(count.round() as usize),
        list @ (Value::List(_) | Value::Range(..)) => {
            let items = list.items(budget)?;
            Levels::Listed(
                items.iter().map(|it| require_finite(it.as_number()?)).collect::<Result<_>>()?,
            )
        }
        other => return Err(other.type_error("a count or a list of values")),
    };
    let count = match &levels {
        Levels::Count(count) => *count,
        Levels::Listed(values) => values.len(),
    };
    if count > MAX_LEVELS {
        let message = format!("this passes the limit of {MAX_LEVELS} levels");
        return Err(Diagnostic::error(DiagnosticCode::Limit, message).help("use a `heatmap`"));
    }
    // Each level scans the grid.
    budget.charge(count * 20_000)?;
    Ok(levels)
}

fn trace_contours(region: &Region, levels: &Levels, field: &mut Field) -> Result<Vec<Contour>> {
    let grid = ScalarGrid::sample(region, field)?;
    let levels = match levels {
        Levels::Listed(levels) => levels.clone(),
        &Levels::Count(count) => {
            let (low, high) = grid.compute_value_range().unwrap_or_default();
            let fractions = (1..=count).map(|index| index as f64 / (count + 1) as f64);
            fractions.map(|u| low * (1.0 - u) + high * u).filter(|_| low < high).collect()
        }
    };
    let low = levels.iter().copied().fold(f64::INFINITY, f64::min);
    let high = levels.iter().copied().fold(low, f64::max);
    let trace = |&level: &f64| {
        let fraction = if low < high { (level - low) / (high - low) } else { 0.5 };
        Ok(Contour { fraction, pieces: grid.trace(level, field)? })
    };
    levels.iter().map(trace).collect()
}

fn blend_contours(geometry: &mut GeometryContext, id: NodeId) -> Result<Vec<Contour>> {
    let (node, region) = (&geometry.tree[id], Region::from_node(geometry, id)?);
    let (states, levels) = (node.states(ContoursElem::STATE), read_levels(node, geometry.budget));
    // An ease that overshoots can make a count negative.
    let levels = levels.unwrap_or(Levels::Count(0));
    let contours = FieldKind::Scalar
        .blend(geometry, &states, |field| trace_contours(&region, &levels, field))?;
    Ok(contours.unwrap_or_default())
}

impl Element for ContoursElem {
    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        if PlotElem::defer_until_fitted(&builder.partial.tree, id) {
            return Ok(());
        }
        let region = Region::from_node(&mut builder.partial.geometry(builder.budget), id)?;
        let node = &builder.partial.tree[id];
        let levels = read_levels(node, builder.budget)
            .map_err(|error| node.attach_property_span(Self::levels, error))?;
        let state =
            FieldKind::Scalar.capture(builder, id, Self::value, &(region, &levels), |field| {
                trace_contours(&region, &levels, field)
            })?;
        builder.node_mut(id).set_state(Self::STATE, state);
        Ok(())
    }

    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        let contours = blend_contours(geometry, id)?.into_iter();
        let visible = Vec::from_iter(contours.flat_map(|contour| contour.pieces));
        Ok(LocalGeometry::Curve(Arc::new(SampledCurve {
            segments: visible.clone().into(),
            visible,
        })))
    }

    fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        let (node, world) = (&painter.geometry.tree[id], painter.geometry.world_transform(id)?);
        let (Some(to_pixels), Some(stroke)) =
            (invert(world.pixel_transform), ShapeStyle::from_node(node).stroke)
        else {
            return Ok(());
        };
        let contours = match (node.get(Self::colormap), painter.geometry.local_geometry(id)?) {
            (None, LocalGeometry::Curve(curve)) => {
                vec![Contour { fraction: 0.0, pieces: curve.visible.clone() }]
            }
            _ => blend_contours(&mut painter.geometry, id)?,
        };
        for Contour { fraction, pieces } in contours {
            let mut stroke = stroke.clone();
            if let Some(colormap) = node.get(Self::colormap) {
                stroke.paint = colormap.get_colour(fraction).into();
            }
            for piece in pieces {
                let path =
                    Polyline::to_path(&[piece], |local| to_pixels * world.project_to_stage(local));
                let style = ShapeStyle { fill: None, stroke: Some(stroke.clone()) };
                painter.paint_shape(
                    Geometry::Path(Arc::new(path)),
                    world.pixel_transform,
                    style,
                    effects,
                );
            }
        }
        Ok(())
    }

    fn inspect(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
    ) -> Result<Vec<(&'static str, InspectedField)>> {
        let count = blend_contours(geometry, id)?.iter().map(|contour| contour.pieces.len()).sum();
        Ok(vec![("pieces", InspectedField::Count(count))])
    }

    fn data_extent(
        &self,
        builder: &mut Builder,
        id: NodeId,
        x_range: Option<(f64, f64)>,
    ) -> Result<Option<DataExtent>> {
        Ok(Some(FieldRanges::get_extent(builder.node(id), x_range)))
    }
}
