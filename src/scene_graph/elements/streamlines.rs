//! `streamlines`.

use std::sync::Arc;

use glam::DVec3;
use kurbo::{BezPath, Point};

use super::field::trajectories::{Trajectory, trace_trajectories};
use super::field::{
    FieldKind, FieldRanges, Region, choose_reference_magnitude, get_magnitude_colour, read_spacing,
};
use super::plot::PlotElem;
use crate::base::diagnostic::{Diagnostic, DiagnosticCode, Result};
use crate::graphics::display_list::{Geometry, Item};
use crate::scene_graph::build::Builder;
use crate::scene_graph::element::{DataExtent, Element, InspectedField, element};
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::{LocalGeometry, polygon_path};
use crate::scene_graph::node::NodeId;
use crate::scene_graph::paint::{EffectState, Painter, ShapeStyle};
use crate::scene_graph::transform::invert;
use crate::schema::{Blending, Common, ElementKind};

pub const ELEMENTS: &[ElementKind] = &[StreamlinesElem::KIND];

/// In pixels.
const DEFAULT_SPACING: f64 = 32.0;
const MIN_SPACING: f64 = 4.0;
/// Magnitudes are rounded to this many colours, each of which is one path.
const COLOUR_COUNT: usize = 32;
/// A curve has an arrowhead in about each so many of its points.
const POINTS_PER_HEAD: usize = 80;

element! {
    /// Evenly spaced curves that follow a vector field, coloured by its magnitude.
    pub struct StreamlinesElem: "streamlines" {
        /// A function of a point that gives a vector.
        vector: Function, required, parameters("p");
        /// The distance between curves, in units. From 8 up, if fewer than 4 would fit, in pixels.
        spacing: Number, blending(Blending::Switch);
        /// The colours of the magnitudes. `stroke` gives all curves one colour instead.
        colormap: Colormap;
    }
    include: [FieldRanges];
    state: Flow;
    capabilities: { rejected_properties: &["fill"], aliases: &["streamplot", "stream_lines"] };
}

#[derive(PartialEq)]
struct Flow {
    trajectories: Vec<Trajectory>,
    reference_magnitude: f64,
    is_coloured: bool,
}

impl Flow {
    /// For each colour, its parts of the curves and its arrowheads, in pixels.
    fn build_paths(
        &self,
        progress: f64,
        width: f64,
        map: impl Fn(DVec3) -> Point,
    ) -> Vec<[BezPath; 2]> {
        let mut paths = vec![<[BezPath; 2]>::default(); COLOUR_COUNT];
        let last_colour = if self.is_coloured { COLOUR_COUNT - 1 } else { 0 } as f64;
        for trajectory in &self.trajectories {
            let drawn_count = (progress * trajectory.len() as f64) as usize;
            let period = trajectory.len() / trajectory.len().div_ceil(POINTS_PER_HEAD);
            let mut previous_colour = None;
            for (index, &[(from, magnitude), (to, _)]) in
                trajectory[..drawn_count].array_windows().enumerate()
            {
                let colour = ((magnitude / self.reference_magnitude).min(1.0) * last_colour).round()
                    as usize;
                let ([lines, heads], from, to) = (&mut paths[colour], map(from), map(to));
                if previous_colour.replace(colour) != Some(colour) {
                    lines.move_to(from);
                }
                lines.line_to(to);
                let along = (to - from).normalize() * (3.0 + 1.4 * width);
                if index % period == period / 2 && along.is_finite() {
                    let side = along.turn_90() * 0.8;
                    heads.extend(polygon_path([
                        to + along,
                        to - along + side,
                        to - along * 0.5,
                        to - along - side,
                    ]));
                }
            }
        }
        paths
    }
}

impl Element for StreamlinesElem {
    fn expand(&self, builder: &mut Builder, id: NodeId) -> Result<()> {
        if PlotElem::defer_until_fitted(&builder.partial.tree, id) {
            return Ok(());
        }
        let region = Region::from_node(&mut builder.partial.geometry(builder.budget), id)?;
        let (node, context) = (builder.node(id), builder.partial.frame);
        let spacing = match read_spacing(node, Self::spacing)? {
            Some(spacing) if region.is_pixel_spacing(spacing) => spacing,
            Some(spacing) => spacing * region.measure_unit(DVec3::ZERO).abs().min_element(),
            None => DEFAULT_SPACING,
        };
        // A region that is collapsing to a point has no size for `spacing` to be too small in.
        if spacing < MIN_SPACING && region.size.max_element() > 200.0 * spacing {
            let message = format!("the curves would be under {MIN_SPACING} pixels apart");
            let error =
                Diagnostic::error(DiagnosticCode::Limit, message).help("increase `spacing`");
            return Err(node.attach_property_span(Self::spacing, error));
        }
        let is_coloured = node.has(Self::colormap) || !node.has(Common::stroke);
        builder.budget.charge((region.size / spacing).element_product() as usize * 500)?;
        let trajectories = FieldKind::Vector2
            .capture(builder, id, Self::vector, &(region, spacing), |field| {
                trace_trajectories(&region, spacing, field)
            })?
            .result;
        let reference_magnitude = choose_reference_magnitude(
            trajectories.iter().flatten().map(|(_, magnitude)| *magnitude),
        );
        let node = builder.node_mut(id);
        if !node.has(Common::stroke) {
            node.set(Common::stroke, context.foreground());
        }
        node.set_state(Self::STATE, Flow { trajectories, reference_magnitude, is_coloured });
        Ok(())
    }

    fn local_geometry(&self, geometry: &mut GeometryContext, id: NodeId) -> Result<LocalGeometry> {
        Ok(Region::from_node(geometry, id)?.to_geometry())
    }

    /// The curves of two fields do not correspond, so those of a step cross-fade.
    fn paint(&self, painter: &mut Painter, id: NodeId, effects: EffectState) -> Result<()> {
        let (node, world) = (&painter.geometry.tree[id], painter.geometry.world_transform(id)?);
        let (Some(to_pixels), Some(stroke)) =
            (invert(world.pixel_transform), ShapeStyle::from_node(node).stroke)
        else {
            return Ok(());
        };
        let mut flows = node.states(Self::STATE);
        if flows.iter().all(|(_, flow)| *flow == flows[0].1) {
            flows.truncate(1);
            flows.iter_mut().for_each(|(weight, _)| *weight = 1.0);
        }
        for (weight, flow) in flows.into_iter().filter(|(weight, _)| *weight > 0.0) {
            painter
                .geometry
                .budget
                .charge(flow.trajectories.iter().map(|it| 5 * it.len()).sum())?;
            // The parts overlap, so they are opaque and fade as one layer.
            let opacity = (effects.opacity * weight.min(1.0)) as f32 * stroke.paint.max_alpha();
            if opacity < 1.0 {
                painter.push(Item::BeginGroup { opacity, clip: None });
            }
            let map = |local| to_pixels * world.project_to_stage(local);
            for (index, paths) in
                flow.build_paths(effects.progress(), stroke.width, map).into_iter().enumerate()
            {
                let mut stroke = stroke.clone();
                stroke.paint = match flow.is_coloured {
                    true => {
                        let fraction = index as f64 / (COLOUR_COUNT - 1) as f64;
                        get_magnitude_colour(
                            node.get(Self::colormap),
                            fraction,
                            painter.geometry.frame,
                        )
                        .into()
                    }
                    false => stroke.paint.normalise_alpha(),
                };
                let head_style = ShapeStyle::filled(stroke.paint.clone());
                let styles = [ShapeStyle { fill: None, stroke: Some(stroke) }, head_style];
                for (path, style) in
                    paths.into_iter().zip(styles).filter(|(path, _)| !path.is_empty())
                {
                    let shape = Geometry::Path(Arc::new(path));
                    painter.paint_shape(shape, world.pixel_transform, style, EffectState::NONE);
                }
            }
            if opacity < 1.0 {
                painter.push(Item::EndGroup);
            }
        }
        Ok(())
    }

    fn inspect(
        &self,
        geometry: &mut GeometryContext,
        id: NodeId,
    ) -> Result<Vec<(&'static str, InspectedField)>> {
        let count = geometry.tree[id].state(Self::STATE).map_or(0, |flow| flow.trajectories.len());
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
