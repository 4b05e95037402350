//! Clipping a curve to its visible region.

use glam::{DVec2, DVec3};
use kurbo::Affine;

use crate::base::diagnostic::Result;
use crate::scene_graph::elements::plot::PlotElem;
use crate::scene_graph::geometry::GeometryContext;
use crate::scene_graph::local_geometry::Polyline;
use crate::scene_graph::node::NodeId;
use crate::scene_graph::scale::AxisScale;
use crate::scene_graph::transform::{WorldTransform, invert, to_vector};

/// Outside a plot, the viewport extends this many stage sizes each way, for camera movement.
const STAGE_MULTIPLE: f64 = 8.0;

#[derive(Clone, Copy)]
pub struct Viewport {
    world_transform: WorldTransform,
    /// From the stage to pixels relative to the viewport's centre.
    from_stage: Affine,
    pub half_size: DVec2,
}

impl Viewport {
    /// The box of the plot that clips node `id`, or else a very large box.
    pub fn new(
        geometry: &mut GeometryContext,
        id: NodeId,
        world_transform: WorldTransform,
    ) -> Result<Self> {
        if let Some(plot) = geometry.tree.enclosing_plot(id)
            && geometry.tree[plot].get(PlotElem::clip)
            && let Some(to_plot) = invert(geometry.world_transform(plot)?.pixel_transform)
        {
            let rect = PlotElem::get_rect(&geometry.tree[plot]);
            let from_stage = to_plot.then_translate(-rect.center().to_vec2());
            let half_size = DVec2::new(rect.width(), rect.height()) / 2.0 + 1e-10;
            return Ok(Self { world_transform, from_stage, half_size });
        }
        let half_size = geometry.frame.program.stage.size * STAGE_MULTIPLE;
        Ok(Self { world_transform, from_stage: Affine::IDENTITY, half_size })
    }

    pub fn inflate(self, pixels: f64) -> Self {
        Self { half_size: self.half_size + pixels, ..self }
    }

    pub fn project(&self, local: DVec3) -> DVec2 {
        to_vector(self.from_stage * self.world_transform.project_to_stage(local))
    }

    pub fn get_nonlinear_x_scale(&self) -> Option<AxisScale> {
        let units = self.world_transform.get_nonlinear_units()?;
        Some(units.scales[0]).filter(|scale| !scale.is_linear())
    }

    /// The position of `x` on a line that crosses the viewport: y = 0, or the middle of a log scale.
    pub fn project_x(&self, x: f64) -> DVec2 {
        let units = self.world_transform.get_nonlinear_units();
        self.project(DVec3::new(x, units.map_or(0.0, |units| units.scales[1].to_value(0.5)), 0.0))
    }

    /// The point at `fraction` of the line that is drawn between two points.
    fn interpolate(&self, from: DVec3, to: DVec3, fraction: f64) -> DVec3 {
        let Some(units) = self.world_transform.get_nonlinear_units() else {
            return from + (to - from) * fraction;
        };
        let [from, to] = [from, to].map(|point| units.project(point.truncate()));
        to_vector(units.unproject(from.lerp(to, fraction))).extend(0.0)
    }

    /// The parts of `polylines` inside the viewport.
    pub fn clip_polylines(&self, polylines: &[Polyline]) -> Vec<Polyline> {
        let mut all: Vec<Polyline> = Vec::new();
        for polyline in polylines {
            let mut last_end = None;
            let ends: Vec<_> = polyline.points.iter().map(|&at| (at, self.project(at))).collect();
            for [from, to] in
                ends.windows(2).filter_map(|pair| self.clip_segment([pair[0], pair[1]]))
            {
                match all.last_mut().filter(|_| last_end == Some(from)) {
                    Some(last) => last.points.push(to),
                    None => {
                        all.push(Polyline { points: vec![from, to], opacity: polyline.opacity })
                    }
                }
                last_end = Some(to);
            }
        }
        all
    }

    fn clip_segment(&self, mut ends: [(DVec3, DVec2); 2]) -> Option<[DVec3; 2]> {
        for (axis, side) in [(1, 1.0), (1, -1.0), (0, 1.0), (0, -1.0)] {
            let overshoot = ends.map(|(_, screen)| screen[axis] * side - self.half_size[axis]);
            let outer = usize::from(overshoot[1] > overshoot[0]);
            if overshoot[1 - outer] > 0.0 {
                return None;
            }
            if overshoot[outer] > 0.0 {
                // Interpolated from the inner end, since the outer one may be nearly infinite.
                let (from, to) = (ends[1 - outer], ends[outer]);
                let fraction = overshoot[1 - outer] / (overshoot[1 - outer] - overshoot[outer]);
                ends[outer] =
                    (self.interpolate(from.0, to.0, fraction), from.1 + (to.1 - from.1) * fraction);
            }
        }
        Some(ends.map(|(local, _)| local))
    }

    /// The closed `outline`, clipped to the viewport.
    pub fn clip_area(&self, mut outline: Vec<DVec3>) -> Vec<DVec3> {
        for (axis, side) in [(1, 1.0), (1, -1.0), (0, 1.0), (0, -1.0)] {
            let overshoot = |local| self.project(local)[axis] * side - self.half_size[axis];
            let corners: Vec<_> =
                outline.drain(..).map(|local| (local, overshoot(local))).collect();
            for (&a, &b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
                outline.extend((a.1 <= 0.0).then_some(a.0));
                if (a.1 <= 0.0) != (b.1 <= 0.0) {
                    let (from, to) = if a.1 <= 0.0 { (a, b) } else { (b, a) };
                    outline.push(self.interpolate(from.0, to.0, from.1 / (from.1 - to.1)));
                }
            }
        }
        outline
    }
}
